"""`cellauto compare`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from cellauto._analysis.classify.settings import SIDE, USUAL, Settings
from cellauto._cli import options
from cellauto._cli.console import (
    print_facts,
    print_json,
    print_table,
    printable,
    public_fields,
    reporting,
)
from cellauto._cli.options import FILES, SOUPS, Command, given, option
from cellauto._cli.progress import ProgressBar

if TYPE_CHECKING:
    from cellauto._analysis.classify.compare import Comparison

_SHARES = "activity", "damage", "density", "entropy"


@click.command(cls=Command, epilog="Example: cellauto compare Life Seeds Maze -o report.html")
@click.argument("rules", metavar="RULE...", nargs=-1, required=True)
@option(SOUPS, "--size N", f"Side of the torus. Default: {SIDE}, or to suit the rule.")
@option(SOUPS, "--density D", f"Default: {USUAL.density}.")
@options.length
@options.soups
@option(SOUPS, "--random-seed N", f"Default: {USUAL.random_seed}.")
@options.outputs("A .gif or .mp4 side by side, .png plots, a .csv or an .html report.")
@option(FILES, "--butterfly FILE", "Film each world, its twin and their difference.")
@option(FILES, "--each-soup FILE", "Write a .csv with a row for each soup.")
@options.engine
@options.json_flag
def compare(
    rules: Sequence[str],
    output: Sequence[str],
    butterfly: str | None,
    each_soup: str | None,
    engine: str | None,
    as_json: bool,
    **flags: str | None,
) -> None:
    """Say whether rules are chaotic, static or in between, and why."""
    with reporting(), ProgressBar() as progress:
        from cellauto._analysis.classify.compare import compare_under
        from cellauto._analysis.classify.verdicts import data_of, theory_for
        from cellauto._engines.resources import Resources

        settings = Settings(**given(flags))
        wanted: list[tuple[str, dict[str, str]]] = [(path, {}) for path in output]
        wanted += [(butterfly, {"view": "butterfly"})] if butterfly else []
        wanted += [(each_soup, {"view": "soups"})] if each_soup else []
        if wanted:
            from cellauto._outputs.drafts import Drafts
            from cellauto._outputs.options import output_at
            from cellauto._reports.comparison import check_comparison_output, write_comparison

            for each in (outputs := [output_at(*arguments) for arguments in wanted]):
                check_comparison_output(each)
        comparison = compare_under(rules, settings, Resources(engine or "auto"), progress)
        if wanted:
            with Drafts() as drafts:
                write_comparison(comparison, outputs, drafts, progress=progress)
    if not as_json:
        _print_comparison(comparison)  # at once, since the first search waits for a compile
    with reporting(), ProgressBar() as progress:
        from cellauto._analysis.search.quick_test import quick_conway_test
        from cellauto._analysis.search.words import HEADINGS, glance_cells

        tests, outlooks = list[list[str]](), []
        for result in comparison:
            progress("Searching for ships", len(tests), len(comparison))
            outlooks.append(quick_conway_test(rule := data_of(result).rule))
            tests.append([result.name, result.verdict, *glance_cells(outlooks[-1], rule)])
    if as_json:
        pairs = zip(comparison, outlooks)
        print_json([public_fields(r) | theory_for(r) | {"search": found} for r, found in pairs])
        return
    click.echo()
    print_table(("rule", "verdict", *HEADINGS), tests)
    click.echo(
        "\nThose are soups of 256 cells in endless space. `cellauto search RULE` tries more."
    )
    print_facts(("wrote", path) for path, _ in wanted)


def _print_comparison(comparison: Comparison) -> None:
    from cellauto._analysis.classify.verdicts import conditions_of

    def cells(result: Any) -> list[str]:
        shares = (f"{getattr(result, name):.3f}" for name in _SHARES)
        times = (
            "-" if value is None else str(value) for value in (result.settle_time, result.period)
        )
        verdict = f"{result.verdict} {result.agreeing}/{result.settings.soups}"
        return [result.name, verdict, *shares, *times, f"{result.growth:.1f}x"]

    print_table(
        ("rule", "verdict", *_SHARES, "settles", "period", "growth"), map(cells, comparison)
    )
    click.echo()
    for result in comparison:
        click.echo(printable(f"{result.name} ({result.verdict}): {result.reason}"))
    conditions = "; and of ".join(conditions_of(comparison))
    click.echo(f"\nMedians of {conditions}. Beside each verdict: the soups that agree.")
