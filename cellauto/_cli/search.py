"""`cellauto search`."""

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
    reporting,
)
from cellauto._cli.options import SOUPS, Command, option
from cellauto._cli.progress import ProgressBar, duration

if TYPE_CHECKING:
    from cellauto._analysis.search.many_rules import RuleSearchResult
    from cellauto._analysis.search.results import SearchResult

_OF_EACH_KIND, _RULES_SHOWN, _SOUPS_SHOWN, _WIDEST_CODE = 8, 20, 3, 28
_AGES = "median_lifespan", "longest_lifespan"


@click.command(cls=Command, epilog="Example: cellauto search HighLife --soups 10000 -o finds.html")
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
    with reporting(), ProgressBar() as progress:
        from cellauto._analysis.search.results import SearchResult
        from cellauto._jobs.run.overrides import flag_for
        from cellauto._jobs.search.job import open_search, run_search

        document = open_search(list(space), flags, list(output), flag_for)
        result = run_search(document, out_dir, workers, scheduler, progress)
    if as_json:
        summary = {"summary": result.summary()} if isinstance(result, SearchResult) else {}
        print_json(public_fields(result) | summary | {"records": result.records()})
        return
    done = _print_finds(result) if isinstance(result, SearchResult) else _print_rules(result)
    resumed = f", {result.resumed:,} of them from an earlier run" if result.resumed else ""
    click.echo(f"\n{done}{resumed}, in {duration(time.monotonic() - started)}.")
    print_facts(("wrote", path) for path in result.outputs)


def _print_finds(result: SearchResult) -> str:
    from cellauto._analysis.search.conway import statistics_of
    from cellauto._analysis.search.results import KINDS
    from cellauto._analysis.search.words import fates_in_words, outlook_in_words

    records, rows = result.records(), []
    for kind in KINDS:
        own = [record for record in records if record["kind"] == kind]
        rows += list(map(_find, own[:_OF_EACH_KIND]))
        rows += [[kind, f"and {len(own) - _OF_EACH_KIND:,} more"]] * (len(own) > _OF_EACH_KIND)
    if rows:
        print_table(("kind", "apgcode", "name", "period", "speed", "count", "soup"), rows)
        click.echo()
    findings, longest = result._findings, list(result.longest.items())[:_SOUPS_SHOWN]
    print_facts([("soups", fates_in_words(findings.haul))])
    print_facts(("longest", f"about {age:,} generations: {soup}") for soup, age in longest)
    words = outlook_in_words(statistics_of(findings.soups, findings.haul), findings.soups.rule)
    click.echo(printable(f"\nConway's test: {words}"))
    if longest:
        command = shlex.join(["cellauto", "run", longest[0][0], "--rule", result.rule])
        click.echo(printable(f"To film a soup: {command} -n {longest[0][1] + 8} -o soup.gif"))
    return f"{result.soups:,} soup{'s' * (result.soups > 1)} of {printable(result.rule)}"


def _find(record: dict[str, Any]) -> list[object]:
    code = record["apgcode"]
    code = code if len(code) <= _WIDEST_CODE else code[: _WIDEST_CODE - 3] + "..."
    named = (record[key] or "" for key in ("name", "period", "speed"))
    return [record["kind"], code, *named, f"{record['count']:,}", record["soup"]]


def _print_rules(result: RuleSearchResult) -> str:
    from cellauto._analysis.search.words import percent

    def cells(row: dict[str, Any]) -> list[object]:
        shares = row["die"], row["settle"], row["explode"], row["grow"] + row["linger"]
        ages = (f"{row[key]:,}" if row[key] is not None else "-" for key in _AGES)
        ship = f"{row['ship']} {row['ship_speed'] or ''}" if row["ship"] else row["ships"]
        passes = "passes" if row["conway"] else "fails"
        return [row["rule"], passes, *map(percent, shares), *ages, f"{row['kinds']:,}", ship]

    rows = result.records()
    if cut := len(rows) > _RULES_SHOWN:
        rows.sort(key=lambda row: (not row["conway"], -row["long_lived"], not row["ship"]))
    headings = "rule", "Conway", "die", "settle", "explode", "other", "median", "longest", "kinds"
    print_table((*headings, "commonest ship"), map(cells, rows[:_RULES_SHOWN]))
    click.echo("\nThe median and the longest are lifespans, in generations.", nl=not cut)
    if cut:
        click.echo(f" These {_RULES_SHOWN} rules come first by Conway's test, then by long lives.")
    return f"{len(result.passing):,} pass Conway's test, of {result.rows:,} rules"
