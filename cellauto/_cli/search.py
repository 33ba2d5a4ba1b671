"""`cellauto search`: print the objects that one rule's soups leave, or a row for each rule."""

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
_RULES_SHOWN = 20
_SOUPS_SHOWN = 3
_WIDEST_APGCODE = 28

_FILMED_AFTER_SETTLING = 8  # generations


@click.command(
    cls=SectionedCommand, epilog="Example: cellauto search HighLife --soups 10000 -o finds.html"
)
@click.argument("space", nargs=-1, required=True)
@option(SOUPS, "--soups N", "For each rule. Default: 1,000.")
@option(SOUPS, "--symmetry NAME", "As Catagolue names it: C2_1, D4_+2, D8_1... Default: C1.")
@option(SOUPS, "--root TEXT", "Starts each soup's text. Default: cellauto.")
@option(SOUPS, "--sample N", "Take this many rules of a space at random.")
@options.outputs("A .csv, or an .html page of the finds or atlas of the rules.")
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

    SPACE is one rule, for a list of its objects; or several, or a space as for sweep, for a row a
    rule and Conway's test. With -o, the same command goes on after a stop, or to more soups.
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
    if len(apgcode) > _WIDEST_APGCODE:
        apgcode = apgcode[: _WIDEST_APGCODE - 3] + "..."
    details = [record[key] or "" for key in ("name", "period", "speed")]
    return [record["kind"], apgcode, *details, f"{record['count']:,}", record["soup"]]


def _print_soups(result: SearchResult) -> None:
    """Print the soups' fates, the longest-lived, Conway's test, and how to film a soup."""
    from cellauto._analysis.search.conway import statistics_of
    from cellauto._analysis.search.words import conway_outcome_in_words, fates_in_words

    findings = result._findings
    longest = list(result.longest.items())[:_SOUPS_SHOWN]
    print_facts([("soups", fates_in_words(findings.haul))])
    print_facts(("longest", f"about {age:,} generations: {soup}") for soup, age in longest)
    statistics = statistics_of(findings.soups, findings.haul)
    click.echo(
        printable(f"\nConway's test: {conway_outcome_in_words(statistics, findings.soups.rule)}")
    )
    if longest:
        soup, age = longest[0]
        command = shlex.join(["cellauto", "run", soup, "--rule", result.rule])
        generations = age + _FILMED_AFTER_SETTLING
        click.echo(printable(f"To film a soup: {command} -n {generations} -o soup.gif"))


def _print_rules(result: RuleSearchResult) -> None:
    """Print a row for each rule or, if there are many, for the most promising."""
    records = result.records()
    note = "The median and the longest are lifespans, in generations."
    if len(records) > _RULES_SHOWN:
        records.sort(key=lambda row: (not row["conway"], -row["long_lived"], not row["ship"]))
        note += f" These {_RULES_SHOWN} rules come first by Conway's test, then by long lives."
    headings = "rule", "Conway", "die", "settle", "explode", "other", "median", "longest", "kinds"
    print_table((*headings, "commonest ship"), map(_rule_row, records[:_RULES_SHOWN]))
    click.echo(f"\n{note}")


def _rule_row(record: dict[str, Any]) -> list[object]:
    from cellauto._analysis.search.words import percent

    conway = "passes" if record["conway"] else "fails"
    fates = record["die"], record["settle"], record["explode"], record["grow"] + record["linger"]
    lifespans = [
        "-" if lifespan is None else f"{lifespan:,}"
        for lifespan in (record["median_lifespan"], record["longest_lifespan"])
    ]
    ship = f"{record['ship']} {record['ship_speed'] or ''}" if record["ship"] else record["ships"]
    return [record["rule"], conway, *map(percent, fates), *lifespans, f"{record['kinds']:,}", ship]
