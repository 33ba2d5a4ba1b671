"""A search of one rule as a web page, with a card for each object that it found.

Each object is rebuilt from its apgcode and run, to get its picture, its RLE and the range of rules
in which it works. This module gathers what the cards show, and web/finds.html lays them out.
"""

import shlex
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from cellauto._analysis.search.any_rule import start_simulation
from cellauto._analysis.search.conway import statistics_of
from cellauto._analysis.search.guns_and_puffers import WARM_UP
from cellauto._analysis.search.hauls import SoupSequence
from cellauto._analysis.search.results import KINDS, Findings, SearchResult
from cellauto._analysis.search.running import haul_of
from cellauto._analysis.search.words import conway_outcome_in_words, fates_in_words
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._objects.naming import cycle_from_apgcode
from cellauto._objects.rule_ranges import format_rule_range, rule_range, rule_range_of_run
from cellauto._outputs.animation import data_uri
from cellauto._patterns.loading import load_pattern
from cellauto._reports.object_pictures import cycle_picture, gun_or_puffer_picture, phase_of
from cellauto._reports.pages import render_page
from cellauto._reports.style import shortened
from cellauto._rules.families.functions import TabulatedFunction
from cellauto._rules.names import catalogue_entries_for
from cellauto._support.progress import Progress

_MOST_CARDS = 1000  # of each kind
_GENERATIONS_IF_UNSETTLED = 1000  # in the film of a soup
_GENERATIONS_AFTER_SETTLING = 8
_KIND_HEADINGS = {
    "spaceship": "Spaceships",
    "gun": "Guns",
    "puffer": "Puffers",
    "oscillator": "Oscillators",
    "still-life": "Still lifes",
    "unknown": "Unidentified",
}


class _Details(NamedTuple):
    """What running an object shows. All are None if its code is not enough to rebuild it."""

    rle: str | None = None
    picture: str | None = None  # a data URI
    works_in: tuple[str, str] | None = None  # the least and the greatest rule


class _Card(NamedTuple):
    """Everything that the page shows of one object."""

    apgcode: str
    name: str | None
    facts: dict[str, Any]  # by heading; the page leaves out those that are None
    picture: str | None
    rle: str | None
    command: str  # which films the first soup that left it


class _Section(NamedTuple):
    """The cards for one kind of object."""

    kind: str
    heading: str
    total: int  # how many were found, which may be more than have cards
    cards: list[_Card]


def finds_page(result: SearchResult, title: str, progress: Progress) -> bytes:
    """The HTML file of a search of one rule."""
    findings = result._findings
    rule = findings.soups.rule
    command_for = cache(partial(_film_command, findings.soups))
    return render_page(
        "finds.html",
        title or _default_title(rule),
        result=result,
        fates=fates_in_words(findings.haul),
        csv=data_uri("text/csv", findings.table()),
        conway_outcome=conway_outcome_in_words(statistics_of(findings.soups, findings.haul), rule),
        sections=_sections(result, command_for, progress),
        longest=[(lifespan, command_for(soup)) for soup, lifespan in result.longest.items()],
    )


def _default_title(rule: Rule) -> str:
    """A title with the rule's name, if it has one, and its text."""
    names = [entry.name for entry in catalogue_entries_for(rule)][:1]
    text = shortened(str(rule))
    if text not in names:
        names.append(text)
    return f"What lives in {', '.join(names)}"


def _sections(
    result: SearchResult, command_for: Callable[[str], str], progress: Progress
) -> list[_Section]:
    """A section for each kind of object that was found."""
    records_by_kind = defaultdict(list)
    for record in result.records():
        records_by_kind[record["kind"]].append(record)
    card_count = sum(min(len(records), _MOST_CARDS) for records in records_by_kind.values())
    done = 0
    sections = []
    for kind in KINDS:
        records = records_by_kind[kind]
        cards = []
        for record in records[:_MOST_CARDS]:
            done += 1
            progress("Drawing the finds", done, card_count)
            cards.append(_card(result._findings, record, command_for(record["soup"])))
        if cards:
            sections.append(_Section(kind, _KIND_HEADINGS[kind], len(records), cards))
    return sections


def _card(findings: Findings, record: dict[str, Any], command: str) -> _Card:
    details = _details(findings, record["apgcode"])
    facts = {
        "Count": f"{record['count']:,}",
        "Period": None if record["kind"] == "still-life" else record["period"],
        "Speed": record["speed"],
        "Works in": format_rule_range(details.works_in) if details.works_in else None,
    }
    return _Card(record["apgcode"], record["name"], facts, details.picture, details.rle, command)


def _details(findings: Findings, code: str) -> _Details:
    """Rebuild an object from its code, and run it."""
    rule = findings.soups.rule
    if cycle := cycle_from_apgcode(code, rule.form):
        pattern = phase_of(cycle, 0, rule)
        phases = ((phase.points(), phase.shape.background) for phase in cycle.phases)
        return _Details(_rle(pattern), cycle_picture(cycle, rule), rule_range(rule, phases))
    # The code of a "grower", a gun or puffer, starts with "yl" and holds no cells. The search kept
    # those separately, encoded as in an apgcode, so any valid prefix serves to load them.
    grower = findings.grower(code) if code.startswith("yl") else None
    if grower is None:
        return _Details()
    seed = replace(load_pattern(f"xp1_{grower.cells}"), background=grower.background)
    sim = start_simulation(rule, seed)
    rle = _rle(sim.pattern)
    picture = gun_or_puffer_picture(seed, rule, grower.period)
    # The cells were cut out of a soup, and need WARM_UP generations to settle into their cycle.
    return _Details(rle, picture, rule_range_of_run(sim, WARM_UP + grower.period))


def _film_command(soups: SoupSequence, source: str) -> str:
    """The command that films the soup named `source` until it settles.

    If no command can name the rule, it is just the soup's name.
    """
    if _is_python_function(soups.rule):
        return source
    number = soups.number_of(source)
    # Run this one soup again. It has a lifespan only if it dies or settles.
    lifespans = haul_of(soups, range(number, number + 1)).lifespans
    if lifespans:
        generations = min(lifespans) + _GENERATIONS_AFTER_SETTLING
    else:
        generations = _GENERATIONS_IF_UNSETTLED
    flags = "--rule", str(soups.rule), "-n", str(generations), "-o", "soup.gif"
    return shlex.join(["cellauto", "run", source, *flags])


def _rle(pattern: Pattern) -> str:
    """The pattern in RLE, without its rule if a file cannot name that."""
    if _is_python_function(pattern._running_rule):
        pattern = replace(pattern, _rule=None)
    return pattern.to_rle().rstrip()


def _is_python_function(rule: Rule) -> bool:
    """Whether the rule came from a function, so that neither a command nor a file can name it."""
    return isinstance(rule._definition, TabulatedFunction)
