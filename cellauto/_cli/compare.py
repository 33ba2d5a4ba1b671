"""`cellauto compare`: classify a few rules, then put each to Conway's test.

Classifying runs random soups on a torus, and gives each rule a verdict. Conway's test is a short
soup search, which a rule passes if most soups settle or die, some take long to do so, and a
spaceship arises. Each step prints a table.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from cellauto._analysis.classify.settings import DEFAULT_SETTINGS, DEFAULT_SIDE, Settings
from cellauto._cli import options
from cellauto._cli.console import (
    print_facts,
    print_json,
    print_table,
    printable,
    public_fields,
    report_errors,
)
from cellauto._cli.options import FILES, SOUPS, SectionedCommand, option, typed_flags
from cellauto._cli.progress import ProgressBar

if TYPE_CHECKING:
    from cellauto._analysis.classify.compare import Comparison
    from cellauto._analysis.classify.verdicts import Classification
    from cellauto._analysis.search.conway import SoupStatistics

_FRACTION_MEASURES = "activity", "damage", "density", "entropy"  # shown to three decimals

_File = tuple[str, dict[str, str]]  # an output's path and options


@click.command(
    cls=SectionedCommand, epilog="Example: cellauto compare Life Seeds Maze -o report.html"
)
@click.argument("rules", metavar="RULE...", nargs=-1, required=True)
@option(SOUPS, "--size N", f"Side of the torus. Default: {DEFAULT_SIDE}, or to suit the rule.")
@option(SOUPS, "--density D", f"A soup's share of live cells. Default: {DEFAULT_SETTINGS.density}.")
@options.soup_generations
@options.soups
@option(SOUPS, "--random-seed N", f"Picks the soups. Default: {DEFAULT_SETTINGS.random_seed}.")
@options.outputs("A .gif or .mp4 of the rules side by side, .png plots, a .csv or an .html report.")
@option(
    FILES,
    "--butterfly FILE",
    "Film each soup beside a copy with a few cells flipped, and where the two differ.",
)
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
    files: list[_File] = [(path, {}) for path in output]
    if butterfly:
        files.append((butterfly, {"view": "butterfly"}))
    if each_soup:
        files.append((each_soup, {"view": "soups"}))
    with report_errors(), ProgressBar() as progress:
        settings = Settings(**typed_flags(flags))
        comparison = _classify_and_save(rules, settings, engine or "auto", files, progress)
    if not as_json:
        _print_verdicts(comparison)  # now, since Conway's test may wait for a kernel to compile
    with report_errors(), ProgressBar() as progress:
        searches = _run_conway_tests(comparison, progress)
    if as_json:
        _print_records(comparison, searches)
    else:
        _print_conway_tests(comparison, searches)
        print_facts(("wrote", path) for path, _ in files)


def _classify_and_save(
    rules: Sequence[str], settings: Settings, engine: str, files: list[_File], progress: ProgressBar
) -> Comparison:
    """Classify the rules and write the files, which are checked before any work is done."""
    from cellauto._analysis.classify.compare import compare_rules
    from cellauto._engines.resources import Resources

    if not files:
        return compare_rules(rules, settings, Resources(engine), progress)

    from cellauto._outputs.drafts import Drafts
    from cellauto._outputs.options import output_at
    from cellauto._reports.comparison import check_comparison_output, write_comparison

    outputs = [output_at(path, file_options) for path, file_options in files]
    for output in outputs:
        check_comparison_output(output)
    comparison = compare_rules(rules, settings, Resources(engine), progress)
    with Drafts() as drafts:
        write_comparison(comparison, outputs, drafts, progress=progress)
    return comparison


def _run_conway_tests(comparison: Comparison, progress: ProgressBar) -> list[SoupStatistics | None]:
    """A short search of each rule, or None for a rule that cannot be searched."""
    from cellauto._analysis.classify.verdicts import classification_data
    from cellauto._analysis.search.conway import quick_conway_test

    searches = []
    for done, result in enumerate(comparison):
        progress("Searching for ships", done, len(comparison))
        searches.append(quick_conway_test(classification_data(result).rule))
    return searches


def _print_verdicts(comparison: Comparison) -> None:
    from cellauto._analysis.classify.verdicts import describe_conditions

    headings = "rule", "verdict", *_FRACTION_MEASURES, "settles", "period", "growth"
    print_table(headings, map(_verdict_row, comparison))
    click.echo()
    for result in comparison:
        click.echo(printable(f"{result.name} ({result.verdict}): {result.reason}"))
    conditions = "; and of ".join(describe_conditions(comparison))
    click.echo(f"\nMedians of {conditions}. Beside each verdict: the soups that agree.")


def _verdict_row(result: Classification) -> list[object]:
    verdict = f"{result.verdict} {result.agreeing}/{result.settings.soups}"
    shares = [f"{getattr(result, name):.3f}" for name in _FRACTION_MEASURES]
    times = ["-" if time is None else time for time in (result.settle_time, result.period)]
    return [result.name, verdict, *shares, *times, f"{result.growth:.1f}x"]


def _print_conway_tests(comparison: Comparison, searches: list[SoupStatistics | None]) -> None:
    from cellauto._analysis.classify.verdicts import classification_data
    from cellauto._analysis.search.words import CONWAY_HEADINGS, conway_cells

    rows = [
        [result.name, result.verdict, *conway_cells(search, classification_data(result).rule)]
        for result, search in zip(comparison, searches)
    ]
    click.echo()
    print_table(("rule", "verdict", *CONWAY_HEADINGS), rows)
    click.echo(
        "\nThose are soups of 256 cells in endless space. `cellauto search RULE` tries more."
    )


def _print_records(comparison: Comparison, searches: list[SoupStatistics | None]) -> None:
    """Print JSON: each rule's classification, Langton's lambda, mean field and search."""
    from cellauto._analysis.classify.verdicts import theory_for

    records = [
        public_fields(result) | theory_for(result) | {"search": search}
        for result, search in zip(comparison, searches)
    ]
    print_json(records)
