"""`cellauto run`, which runs an experiment or a study and prints what came of it.

The flags for the options of outputs, such as --fps, are not listed here. They are declared with
those options, in `_outputs.options`.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cellauto._cli import options
from cellauto._cli.console import print_facts, print_json, print_table, report_errors
from cellauto._cli.options import FILES, MACHINE, WORLD, SectionedCommand, option, typed_flags
from cellauto._cli.progress import ProgressBar, format_duration
from cellauto._support.errors import CellautoError

if TYPE_CHECKING:
    from cellauto._jobs.run.result import RunResult

# The most that is printed of a study's table, or of a list of files.
_MOST_ROWS = 50
_MOST_MEASURES = 8
_COLUMNS_PER_MEASURE = 4  # a study's summary has this many for each measure; the first is the mean


class _RunCommand(SectionedCommand):
    """Adds the flags for the options of outputs, after --out-dir, when they are first needed.

    Every command loads this module, and only this one should pay for loading those options.
    """

    _has_output_flags = False

    @property
    def params(self) -> list[click.Parameter]:
        if not self._has_output_flags:
            place = [parameter.name for parameter in self._params].index("out_dir") + 1
            self._params[place:place] = _output_flags()
            self._has_output_flags = True
        return self._params

    @params.setter
    def params(self, declared: list[click.Parameter]) -> None:
        self._params = declared


def _output_flags() -> list[click.Parameter]:
    """Make a click option for each option of an output, such as --fps."""
    from cellauto._outputs.options import OPTION_FLAGS

    holder = click.Command(None)  # given a command, an option's decorator adds to its parameters
    for name, flag in OPTION_FLAGS.items():
        spelling = "--" + name.replace("_", "-")
        if flag.metavar is None:
            add = options.switch(FILES, spelling, flag.help)
        else:
            # A flag with a `bare_value` may be typed with no value, and then takes that one.
            bare = {"is_flag": False, "flag_value": flag.bare_value} if flag.bare_value else {}
            add = option(FILES, f"{spelling} {flag.metavar}", flag.help, **bare)
        add(holder)
    return holder.params


# An option's second argument has its flag, any short flag or Python name, and its placeholder.
@click.command(cls=_RunCommand, epilog="Example: cellauto run acorn -n 1000 --every 5 -o acorn.gif")
@click.argument("source")
@option(WORLD, "--rule RULE", "B36/S23, HighLife, 'Rule 30'...")
@option(WORLD, "--grid WxH", "A finite grid. Default: infinite.")
@option(WORLD, "--edges EDGES", "wrap, dead, klein, cross-surface or sphere.")
@option(WORLD, "--generations -n N", "How far to run: 300, 2^20 or settled. Default: 100.")
@option(WORLD, "--density D", "A soup's share of live cells.")
@option(WORLD, "--shares STATE=D,...", "A soup's share of each state: tree=0.6,fire=0.01.")
@option(WORLD, "--symmetry NAME", "A soup's symmetry, as Catagolue names it: C2_1, D4_+2, D8_1...")
@option(WORLD, "--random-seed N", "Seeds the soup, and a stochastic rule's choices. Default: 0.")
@option(
    WORLD,
    "--set assignments KEY=VALUE",
    "Set any key of the experiment, as in seed.soup.density=0.3.",
    multiple=True,
)
@options.outputs("A .gif, .mp4, .webp, .png, .svg, .pdf, .csv, or a pattern file; - prints RLE.")
@options.out_dir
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
    started = time.monotonic()
    with report_errors(), ProgressBar() as progress, _dash_as_stdout(output, as_json) as paths:
        from cellauto._engines.resources import Resources
        from cellauto._jobs.dispatch import run_document
        from cellauto._jobs.opening import open_source
        from cellauto._jobs.request import Request
        from cellauto._jobs.run.overrides import apply_flags
        from cellauto._outputs.options import OPTION_FLAGS

        output_options = typed_flags({name: flags.pop(name) for name in OPTION_FLAGS})
        document = open_source(source)
        apply_flags(document, typed_flags(flags), paths, output_options, assignments)
        request = Request(
            out_dir,
            Resources(threads=threads, memory=memory),
            checkpoint,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            keep_records=as_json,
        )
        result = run_document(document, request)
    seconds = time.monotonic() - started
    if "-" in output:  # standard output holds the pattern, and must hold nothing else
        for path in result.outputs:
            if path != paths[-1]:
                click.echo(f"wrote {path}", err=True)
    elif hasattr(result, "resumed"):  # only a study's result has this
        _print_study(result, as_json, seconds)
    else:
        wants_measures = "measures" in document.data or "average_from" in document.data
        _print_run(result, as_json, wants_measures, seconds)


@contextmanager
def _dash_as_stdout(paths: Sequence[str], as_json: bool) -> Iterator[Sequence[str]]:
    """Yield the paths to write. A - becomes a temporary .rle, put last, and printed at the end."""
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


def _print_study(result: Any, as_json: bool, seconds: float) -> None:
    summary = result.summary()
    if as_json:
        counts = {"rows": result.rows, "resumed": result.resumed, "outputs": result.outputs}
        print_json(counts | {"summary": summary, "records": result.records()})
        return
    _print_summary(summary, repeats=result.rows // len(summary))
    runs = f"{result.rows:,} runs" if result.rows > 1 else f"{result.rows} run"
    resumed = f", {result.resumed:,} of them from an earlier run" if result.resumed else ""
    errors = " Means, +/- their standard errors." if result.rows > len(summary) else ""
    click.echo(f"\n{runs}{resumed}, in {format_duration(seconds)}.{errors}")
    print_facts(_files_written(result.outputs))


def _print_summary(summary: list[dict[str, Any]], repeats: int) -> None:
    """Print the start of a study's summary: the varied keys, and then the mean of each measure."""
    names = list(summary[0])  # the varied keys, then "generation", then the measures' columns
    generation_at = names.index("generation")
    shown = names[:generation_at]
    ends_differ = len({row["generation"] for row in summary}) > 1
    # Unless the key `generations` was varied, different ends mean that the runs went until settled.
    if ends_differ and "generations" not in names:
        shown.append("generation")
    measures = names[generation_at + 1 :: _COLUMNS_PER_MEASURE]
    shown += measures[:_MOST_MEASURES]
    rows = ([_summary_cell(row, name, repeats) for name in shown] for row in summary[:_MOST_ROWS])
    print_table(shown, rows)
    if len(summary) > _MOST_ROWS or len(measures) > _MOST_MEASURES:
        click.echo("... An output with `view: summary` has the rest.")


def _summary_cell(row: dict[str, Any], name: str, repeats: int) -> str:
    """A value with any standard error, and with its count if only some runs had a value."""
    text = _format_value(row[name])
    error = row.get(f"{name}_sem")  # the standard error of the mean
    if error is not None:
        text += f" +/- {_format_value(error, digits=2)}"
    count = row.get(f"{name}_count", 0)
    if 0 < count < repeats:
        text += f" ({count:,} of {repeats:,})"
    return text


def _format_value(value: object, digits: int = 6) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        needs_exponent = abs(value) >= 10**digits - 0.5
        return f"{value:,.0f}" if needs_exponent else f"{value:.{digits}g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _files_written(paths: Sequence[str]) -> list[tuple[str, object]]:
    shown = list(paths[:_MOST_ROWS])
    if len(paths) > _MOST_ROWS:
        shown.append(f"and {len(paths) - _MOST_ROWS:,} more")
    return [("wrote", path) for path in shown]


def _print_run(result: RunResult, as_json: bool, wants_measures: bool, seconds: float) -> None:
    if as_json:
        print_json(result.record() | {"records": result.records()} if wants_measures else result)
        return
    generation = "generation", f"{result.generation:,}"
    facts: list[tuple[str, object]]
    if result.runs:  # several rules ran side by side
        rows = (
            (_short_rule(one.rule), one.verdict, f"{one.population:,}", _describe_box(one))
            for one in result.runs
        )
        print_table(["rule", "verdict", "population", "box"], rows)
        facts = [generation]
    else:
        facts = [
            ("rule", _short_rule(result.rule)),
            generation,
            ("population", f"{result.population:,}"),
            ("box", _describe_box(result)),
        ]
    if result.census is not None:
        from cellauto._objects.naming import format_object_counts

        facts.append(("lifespan", f"{result.lifespan:,}"))
        facts.append(("census", format_object_counts(result.census, result.names)))
    facts += (("probe", f"{name}: {count:,}") for name, count in result.probes.items())
    if wants_measures:
        for row in result.records():
            measures = _describe_measures(row)
            facts.append(("measures", f"{row['rule']}: {measures}" if result.runs else measures))
    facts.append(("engine", f"{result.engine}, {format_duration(seconds)}"))
    print_facts([*facts, *_files_written(result.outputs)])


def _describe_measures(row: dict[str, Any]) -> str:
    names = list(row)
    measures = names[names.index("generation") + 1 :]
    return ", ".join(f"{name} {_format_value(row[name])}" for name in measures)


def _short_rule(rule: str) -> str:
    """A rule's text, or only its name if the text is a whole definition in braces."""
    from cellauto._rules.names import caption_for_rule
    from cellauto._rules.parsing import parse_rule

    return caption_for_rule(parse_rule(rule), None) if rule.startswith("{") else rule


def _describe_box(result: RunResult) -> str:
    box = result.box
    return f"{box.width:,} x {box.height:,} at ({box.x}, {box.y})" if box else "empty"
