"""`cellauto compare` and `cellauto sweep`."""

from __future__ import annotations

import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cellauto._cli.console import (
    AsJson,
    ProgressBar,
    duration,
    option,
    print_facts,
    print_json,
    print_table,
    printable,
    reporting,
)

if TYPE_CHECKING:
    from cellauto._analysis.classify import Comparison

_SOUPS, _FILES, _MACHINE = "Soups", "Outputs", "Machine"

Generations = Annotated[str | None, option(_SOUPS, "N", "Default: 1000.", "--generations", "-n")]
Soups = Annotated[str | None, option(_SOUPS, "N", "Soups for each rule. Default: 5.")]


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def compare(
    rules: Annotated[list[str], typer.Argument(metavar="RULE...", help="Names or notations.")],
    size: Annotated[
        str | None, option(_SOUPS, "N", "Side of the torus. Default: 131, or 401 in 1-D.")
    ] = None,
    density: Annotated[str | None, option(_SOUPS, "D", "Default: 0.5.")] = None,
    generations: Generations = None,
    soups: Soups = None,
    random_seed: Annotated[str | None, option(_SOUPS, "N", "Default: 0.")] = None,
    output: Annotated[
        list[str] | None,
        option(
            _FILES,
            "FILE",
            "A .gif or .mp4 side by side, .png plots, a .csv or an .html report.",
            "--output",
            "-o",
        ),
    ] = None,
    butterfly: Annotated[
        str | None, option(_FILES, "FILE", "Film each world, its twin and their difference.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether rules are chaotic, static or in between, and why."""
    with reporting(), ProgressBar() as progress:
        from cellauto._analysis.classify import compare_under
        from cellauto._analysis.trial import Settings

        settings = Settings(
            **_given(
                size=size,
                density=density,
                generations=generations,
                soups=soups,
                random_seed=random_seed,
            )
        )
        wanted = [{"path": path} for path in output or []]
        wanted += [{"path": butterfly, "view": "butterfly"}] if butterfly else []
        if wanted:
            from cellauto._render.options import Output
            from cellauto._reports.comparison import check_comparison_output, write_comparison

            outputs = [Output.from_arguments(arguments) for arguments in wanted]
            for each in outputs:
                check_comparison_output(each)
        comparison = compare_under(list(rules), settings, progress)
        if wanted:
            write_comparison(comparison, outputs, progress=progress)
    if as_json:
        print_json(comparison)
    else:
        print_comparison(comparison)
        print_facts(("wrote", arguments["path"]) for arguments in wanted)


def print_comparison(comparison: Comparison) -> None:
    def cells(result: Any) -> list[str]:
        shares = (
            f"{getattr(result, name):.3f}" for name in ("activity", "damage", "density", "entropy")
        )
        times = (
            "-" if value is None else str(value) for value in (result.settle_time, result.period)
        )
        verdict = f"{result.verdict} {result.agreeing}/{result.settings.soups}"
        return [result.name, verdict, *shares, *times, f"{result.growth:.1f}x"]

    headings = (
        "rule",
        "verdict",
        "activity",
        "damage",
        "density",
        "entropy",
        "settles",
        "period",
        "growth",
    )
    print_table(headings, map(cells, comparison))
    typer.echo()
    for result in comparison:
        typer.echo(printable(f"{result.name} ({result.verdict}): {result.reason}"))
    conditions = dict.fromkeys(
        r.settings._in_words(bool(r._rule and r._rule._one_dimensional)) for r in comparison
    )
    typer.echo(
        f"\nMedians of {'; and of '.join(conditions)}. Beside each verdict: the soups that agree."
    )


def sweep(
    space: Annotated[
        list[str],
        typer.Argument(
            metavar="SPACE...",
            help="life-like, elementary, catalogue, a range like B3/S23..B3678/S234678, "
            "around:RULE for its one-digit neighbours, rules, or an experiment file.",
        ),
    ],
    output: Annotated[
        list[str] | None,
        option(
            _FILES,
            "FILE",
            "A .csv of results, an .html atlas, or a .png map or phase diagram.",
            "--output",
            "-o",
        ),
    ] = None,
    sample: Annotated[str | None, option(_SOUPS, "N", "Take this many rules at random.")] = None,
    size: Annotated[
        str | None, option(_SOUPS, "N,...", "Sides of the torus. Default: 131.")
    ] = None,
    density: Annotated[
        str | None, option(_SOUPS, "D,...", "A list, or a range like 0.1..0.9.")
    ] = None,
    generations: Generations = None,
    soups: Soups = None,
    random_seed: Annotated[str | None, option(_SOUPS, "N,...", "Default: 0.")] = None,
    workers: Annotated[int | None, option(_MACHINE, "N", "Processes. Default: one a core.")] = None,
    scheduler: Annotated[
        str | None, option(_MACHINE, "ADDRESS", "Run on this Dask cluster.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Classify a whole space of rules. After a stop, the same command goes on from there."""
    started = time.monotonic()
    with reporting(), ProgressBar() as progress:
        from cellauto._experiment.sweeps import open_sweep, run_sweep

        flags = _given(
            sample=sample,
            sizes=size,
            densities=density,
            generations=generations,
            soups=soups,
            random_seeds=random_seed,
        )
        document, folder = open_sweep(space, flags, output or [])
        result = run_sweep(document, folder, Path(), workers, scheduler, progress)
    if as_json:
        print_json(result)
        return
    shares = Counter(result.verdicts).most_common()
    print_table(
        ("verdict", "rows", "share"), ((v, f"{n:,}", f"{n / result.rows:.1%}") for v, n in shares)
    )
    resumed = f", {result.resumed:,} of them from an earlier run" if result.resumed else ""
    typer.echo(f"\n{result.rows:,} rows{resumed}, in {duration(time.monotonic() - started)}.")
    print_facts(("wrote", path) for path in result.outputs)
