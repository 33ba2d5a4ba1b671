"""`cellauto run`."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cellauto._cli import options
from cellauto._cli.console import print_facts, print_json, print_table, reporting
from cellauto._cli.options import FILES, MACHINE, WORLD, Command, given, option
from cellauto._cli.progress import ProgressBar, duration
from cellauto._support.errors import CellautoError

if TYPE_CHECKING:
    from cellauto._jobs.run.result import RunResult


_LOOKS = (
    *("fps", "every", "scale", "size", "palette", "window", "caption", "legend", "label"),
    *("lattice", "trail", "inset", "loop", "max_bytes", "sheet"),
)
_MOST_ROWS, _MOST_COLUMNS = 50, 8  # on the screen


@click.command(cls=Command, epilog="Example: cellauto run acorn -n 1000 --every 5 -o acorn.gif")
@click.argument("source")
@option(WORLD, "--rule RULE", "B36/S23, HighLife, 'Rule 30'...")
@option(WORLD, "--grid WxH", "A finite grid. Default: infinite.")
@option(WORLD, "--edges EDGES", "wrap, dead, klein, cross-surface or sphere.")
@option(WORLD, "--generations -n N", "How far to run: 300, 2^20 or settled. Default: 100.")
@option(WORLD, "--density D", "A soup's share of live cells.")
@option(WORLD, "--shares STATE=D,...", "Or its share of each state: tree=0.6,fire=0.01.")
@option(WORLD, "--symmetry NAME", "A soup's, as Catagolue names it: C2_1, D4_+2, D8_1...")
@option(WORLD, "--random-seed N", "Which soup, and which draws. Default: 0.")
@option(
    WORLD, "--set assignments KEY=VALUE", "Any key, as in seed.soup.density=0.3.", multiple=True
)
@options.outputs("A .gif, .mp4, .webp, .png, .svg, .pdf, .csv, or a pattern file; - prints RLE.")
@options.out_dir
@option(FILES, "--fps N", "Frames a second. Default: 20.")
@option(FILES, "--every N", "Generations between frames.")
@option(FILES, "--scale N", "Pixels a cell.")
@option(FILES, "--size WxH", "The exact frame, such as 1920x1080, or the world's longest side.")
@option(
    FILES, "--palette NAME", "See 'cellauto list palettes'. Or viridis, or 0=transparent,1=teal."
)
@option(FILES, "--window WINDOW", "fit, follow or X,Y,W,H.")
@option(FILES, "--caption TEXT", "A line below the picture.")
@options.switch(FILES, "--legend", "Show a key to the states.")
@options.switch(FILES, "--label", "Show the generation.")
@option(FILES, "--lattice NAME", "square, hexagonal or triangular. Default: the rule's own.")
@option(FILES, "--trail N", "Dead cells fade over N generations.")
@option(FILES, "--inset MEASURE", "Plot it beside the film.")
@option(FILES, "--loop [seamless]", "Film whole periods.", is_flag=False, flag_value="seamless")
@option(FILES, "--max-bytes SIZE", "Shrink the file to fit, as in 2MB.")
@option(FILES, "--sheet N,...", "Those generations side by side, in a still.")
@options.engine
@option(MACHINE, "--threads N", "Cores to use. Default: all.", type=int)
@options.memory
@option(MACHINE, "--checkpoint FILE", "Save the run here as it goes, and go on from it.", type=Path)
@options.workers
@options.scheduler
@options.json_flag
def run(
    source: str,
    assignments: Sequence[str],
    output: Sequence[str],
    out_dir: Path,
    threads: int | None,
    memory: str,
    checkpoint: Path | None,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    **flags: str | None,
) -> None:
    """Run an experiment file or study, a pattern or a soup. Flags override the file.

    SOURCE is an experiment file, 'soup', a pattern's name or file, an apgcode, RLE text, or - for
    a pattern on standard input.
    """
    started, printed = time.monotonic(), "-" in output
    with reporting(), ProgressBar() as progress, _printing(output, as_json) as output:
        from cellauto._engines.resources import Resources
        from cellauto._jobs.request import Request
        from cellauto._jobs.run.job import run_document
        from cellauto._jobs.run.overrides import apply_flags
        from cellauto._jobs.sources import open_source

        looks = given({name: flags.pop(name) for name in _LOOKS})
        apply_flags(document := open_source(source), given(flags), output, looks, assignments)
        resources = Resources(threads=threads, memory=memory)
        request = Request(
            out_dir,
            resources,
            checkpoint,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            keep_records=as_json,
        )
        result = run_document(document, request)
    if printed:
        click.echo(
            "".join(f"wrote {p}\n" for p in result.outputs if p != output[-1]), nl=False, err=True
        )
    elif hasattr(result, "resumed"):
        _report_study(result, as_json, time.monotonic() - started)
    else:
        asked = not {"measures", "average_from"}.isdisjoint(document.data)
        _report(result, as_json, asked, time.monotonic() - started)


@contextmanager
def _printing(paths: Sequence[str], as_json: bool) -> Iterator[Sequence[str]]:
    """An output called - becomes the last, a file that is then printed."""
    if "-" not in paths:
        yield paths
        return
    if as_json:
        raise CellautoError("-o - and --json would both print. Leave one out.")
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "printed.rle")
        try:
            yield [*(path for path in paths if path != "-"), str(file)]
        except CellautoError as error:
            raise type(error)(str(error).replace(str(file), "-")) from None
        click.echo(file.read_bytes(), nl=False)


def _report_study(result: Any, as_json: bool, seconds: float) -> None:
    summary = result.summary()
    if as_json:
        counts = {"rows": result.rows, "resumed": result.resumed, "outputs": result.outputs}
        print_json(counts | {"summary": summary, "records": result.records()})
        return
    names, repeats = list(summary[0]), result.rows // len(summary)
    start = names.index("generation")
    settled = len({row["generation"] for row in summary}) > 1 and "generations" not in names
    shown = [*names[: start + settled], *names[start + 1 :: 4][:_MOST_COLUMNS]]
    print_table(
        shown, ([_mean(row, name, repeats) for name in shown] for row in summary[:_MOST_ROWS])
    )
    if summary[_MOST_ROWS:] or names[start + 1 :: 4][_MOST_COLUMNS:]:
        click.echo("... An output with `view: summary` has the rest.")
    resumed = f", {result.resumed:,} of them from an earlier time" if result.resumed else ""
    errors = " Means, +/- their standard errors." * (result.rows > len(summary))
    runs = f"{result.rows:,} run{'s' * (result.rows > 1)}"
    click.echo(f"\n{runs}{resumed}, in {duration(seconds)}.{errors}")
    print_facts(_wrote(result.outputs))


def _mean(row: dict[str, Any], name: str, repeats: int) -> str:
    error, count = row.get(f"{name}_sem"), row.get(f"{name}_count", 0)
    words = _number(row[name]) + ("" if error is None else f" +/- {_number(error, 2)}")
    return f"{words} ({count:,} of {repeats:,})" if 0 < count < repeats else words


def _number(value: object, digits: int = 6) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 10**digits - 0.5 else f"{value:.{digits}g}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _wrote(paths: Sequence[str]) -> list[tuple[str, object]]:
    rest = [f"and {len(paths) - _MOST_ROWS:,} more"] * (len(paths) > _MOST_ROWS)
    return [("wrote", path) for path in (*paths[:_MOST_ROWS], *rest)]


def _report(result: RunResult, as_json: bool, measured: bool, seconds: float) -> None:
    if as_json:
        print_json(result.record() | {"records": result.records()} if measured else result)
        return
    facts: list[tuple[str, object]] = [("generation", f"{result.generation:,}")]
    if result.runs:
        print_table(
            ["rule", "verdict", "population", "box"],
            ((_brief(r.rule), r.verdict, f"{r.population:,}", _box(r)) for r in result.runs),
        )
    else:
        facts = [
            ("rule", _brief(result.rule)),
            *facts,
            ("population", f"{result.population:,}"),
            ("box", _box(result)),
        ]
    if result.census is not None:
        from cellauto._objects.naming import counts_in_words

        facts += [
            ("lifespan", f"{result.lifespan:,}"),
            ("census", counts_in_words(result.census, result.names)),
        ]
    facts += (("probe", f"{name}: {count:,}") for name, count in result.probes.items())
    for row in result.records() if measured else ():
        values = list(row.items())[list(row).index("generation") + 1 :]
        words = ", ".join(f"{name} {_number(value)}" for name, value in values)
        facts.append(("measures", f"{row['rule']}: {words}" if result.runs else words))
    facts.append(("engine", f"{result.engine}, {duration(seconds)}"))
    print_facts([*facts, *_wrote(result.outputs)])


def _brief(rule: str) -> str:
    """A written rule's whole text would fill the screen."""
    from cellauto._rules.parsing import name_for, parse_rule

    return name_for(parse_rule(rule), None) if rule.startswith("{") else rule


def _box(result: RunResult) -> str:
    box = result.box
    return f"{box.width:,} x {box.height:,} at ({box.x}, {box.y})" if box else "empty"
