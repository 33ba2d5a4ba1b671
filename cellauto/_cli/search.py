"""`cellauto search`: run random soups, and print what they leave behind.

`_jobs.search` does the work. For one rule, this prints the commonest objects and how the soups
ended. For several rules, it prints a row of statistics for each. Both say whether a rule passes
Conway's test: most soups settle or die, some take long to do so, and a spaceship arises.
"""

from __future__ import annotations

import shlex
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cellauto._cli import options
from cellauto._cli.console import (
    print_facts,
    print_json,
    print_table,
    printable,
    public_fields,
    report_errors,
)
from cellauto._cli.options import SOUPS, SectionedCommand, option
from cellauto._cli.progress import ProgressBar, print_work_done

if TYPE_CHECKING:
    from cellauto._analysis.search.many_rules import RuleSearchResult
    from cellauto._analysis.search.results import SearchResult

# How much is printed. The files and --json hold everything.
_OBJECTS_OF_EACH_KIND = 8
_MAX_RULES_SHOWN = 20
_LONGEST_LIVED_SOUPS_SHOWN = 3
_MAX_APGCODE_LENGTH = 28

_FILMED_AFTER_SETTLING = 8  # generations by which the suggested film outlasts its soup's lifespan


@click.command(
    cls=SectionedCommand, epilog="Example: cellauto search HighLife --soups 10000 -o finds.html"
)
@click.argument("space", nargs=-1, required=True)
@option(SOUPS, "--soups N", "How many soups to run under each rule. Default: 1,000.")
@option(
    SOUPS,
    "--symmetry NAME",
    "The soups' symmetry, as Catagolue names it: C2_1, D4_+2, D8_1... Default: C1, which is none.",
)
@option(
    SOUPS,
    "--root TEXT",
    "The random seed, as text. Each soup is a hash of this and its number. Default: cellauto.",
)
@option(SOUPS, "--sample N", "Search only N rules, picked at random from SPACE.")
@options.outputs(
    "A .csv table, or an .html page: a gallery of one rule's objects, or a map of many rules."
)
@options.out_dir
@options.workers
@options.scheduler
@options.json_flag
def search(
    space: Sequence[str],
    output: Sequence[str],
    out_dir: Path,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    **flags: str | None,
) -> None:
    """Run small soups, and count the still lifes, oscillators, ships and guns that they leave.

    SPACE is the rule or rules to search. Give one rule to list the objects that it makes. Give
    several rules, or a rule space such as life-like or B3/S23..B36/S238, to get a row of statistics
    for each rule. 'cellauto sweep --help' lists the rule spaces.

    Each rule is also put to Conway's test of whether it behaves like Life. It passes if most of its
    soups settle or die, some take long to do so, and a spaceship arises.

    With -o, the results are saved as the search goes. Run the same command again to resume a search
    that was stopped, or with a larger --soups to extend it.
    """
    started = time.monotonic()
    with report_errors(), ProgressBar() as progress:
        from cellauto._analysis.search.results import SearchResult
        from cellauto._jobs.run.overrides import flag_for
        from cellauto._jobs.search.job import open_search, run_search

        document = open_search(list(space), flags, list(output), flag_for)
        result = run_search(document, out_dir, workers, scheduler, progress)
    if as_json:
        summary = {"summary": result.summary()} if isinstance(result, SearchResult) else {}
        print_json(public_fields(result) | summary | {"records": result.records()})
        return
    if isinstance(result, SearchResult):
        _print_objects(result)
        _print_soups(result)
        noun = "soups" if result.soups > 1 else "soup"
        work = f"{result.soups:,} {noun} of {printable(result.rule)}"
    else:
        _print_rules(result)
        work = f"{len(result.passing):,} pass Conway's test, of {result.rows:,} rules"
    print_work_done(work, result.resumed, started)
    print_facts(("wrote", path) for path in result.outputs)


def _print_objects(result: SearchResult) -> None:
    """Print a table of the commonest objects of each kind, if any were found."""
    from cellauto._analysis.search.results import KINDS

    records = result.records()
    rows: list[list[object]] = []
    for kind in KINDS:
        of_kind = [record for record in records if record["kind"] == kind]
        rows += map(_object_row, of_kind[:_OBJECTS_OF_EACH_KIND])
        left_out = len(of_kind) - _OBJECTS_OF_EACH_KIND
        if left_out > 0:
            rows.append([kind, f"and {left_out:,} more"])
    if rows:
        print_table(("kind", "apgcode", "name", "period", "speed", "count", "soup"), rows)
        click.echo()


def _object_row(record: dict[str, Any]) -> list[object]:
    apgcode = record["apgcode"]
    if len(apgcode) > _MAX_APGCODE_LENGTH:
        apgcode = apgcode[: _MAX_APGCODE_LENGTH - 3] + "..."
    details = [record[key] or "" for key in ("name", "period", "speed")]
    return [record["kind"], apgcode, *details, f"{record['count']:,}", record["soup"]]


def _print_soups(result: SearchResult) -> None:
    """Print how the soups ended, which lived longest, Conway's test, and how to film a soup."""
    from cellauto._analysis.search.conway import statistics_of
    from cellauto._analysis.search.words import conway_outcome_in_words, fates_in_words

    findings = result._findings  # `soups` says which soups were run, and `haul` counts the outcomes
    longest_lived = list(result.longest.items())[:_LONGEST_LIVED_SOUPS_SHOWN]  # (name, lifespan)
    print_facts([("soups", fates_in_words(findings.haul))])
    print_facts(("longest", f"about {age:,} generations: {soup}") for soup, age in longest_lived)
    statistics = statistics_of(findings.soups, findings.haul)
    click.echo(
        printable(f"\nConway's test: {conway_outcome_in_words(statistics, findings.soups.rule)}")
    )
    if longest_lived:
        soup, age = longest_lived[0]
        command = shlex.join(["cellauto", "run", soup, "--rule", result.rule])
        generations = age + _FILMED_AFTER_SETTLING
        click.echo(printable(f"To film a soup: {command} -n {generations} -o soup.gif"))


def _print_rules(result: RuleSearchResult) -> None:
    """Print a row for each rule or, if there are many, for the most promising."""
    records = result.records()
    note = "The median and the longest are lifespans, in generations."
    if len(records) > _MAX_RULES_SHOWN:
        # First the rules that pass, then by their share of long-lived soups, then any with a ship.
        records.sort(key=lambda row: (not row["conway"], -row["long_lived"], not row["ship"]))
        note += f" These {_MAX_RULES_SHOWN} rules come first by Conway's test, then by long lives."
    headings = "rule", "Conway", "die", "settle", "explode", "other", "median", "longest", "kinds"
    print_table((*headings, "commonest ship"), map(_rule_row, records[:_MAX_RULES_SHOWN]))
    click.echo(f"\n{note}")


def _rule_row(record: dict[str, Any]) -> list[object]:
    """One rule's cells in the table that `_print_rules` prints."""
    from cellauto._analysis.search.words import percent

    conway = "passes" if record["conway"] else "fails"
    # The "other" soups grew steadily, or lingered: they were still active when they were stopped.
    other_share = record["grow"] + record["linger"]
    fates = record["die"], record["settle"], record["explode"], other_share
    lifespans = [
        "-" if lifespan is None else f"{lifespan:,}"
        for lifespan in (record["median_lifespan"], record["longest_lifespan"])
    ]
    distinct_objects = f"{record['kinds']:,}"
    commonest_ship = record["ship"]  # its apgcode, or None
    if commonest_ship:
        ship_cell = f"{commonest_ship} {record['ship_speed'] or ''}"
    else:  # the column "ships" then says "none can exist" or "none found in N soups"
        ship_cell = record["ships"]
    return [record["rule"], conway, *map(percent, fates), *lifespans, distinct_objects, ship_cell]
