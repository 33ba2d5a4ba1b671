"""What a search of one rule has found.

`Findings` is added to while the search runs, and makes its table. `SearchResult` is what the user
gets at the end.

A "growth" is the way in which a soup's population grows steadily: its period, and the cells gained
in each period. A "grower" is a gun or a puffer, which causes such growth.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from cellauto._analysis.search.conway import ships_in, statistics_of
from cellauto._analysis.search.guns_and_puffers import GunOrPuffer, guns_and_puffers_in
from cellauto._analysis.search.hauls import (
    Haul,
    Occurrences,
    SoupSequence,
    SteadyGrowth,
    add_occurrences,
    commonest_first,
)
from cellauto._analysis.search.names import common_names, speed_of
from cellauto._analysis.search.upgrades import format_for
from cellauto._engines.soups.fates import FATES
from cellauto._objects.naming import format_speed, kind_and_period
from cellauto._rules.csv_cells import rule_to_cell
from cellauto._support.interrupts import uninterrupted
from cellauto._support.results import TabularResult
from cellauto._support.tables import csv_bytes

_OBJECT_COLUMNS = "apgcode", "kind", "name", "period", "speed", "count", "soup"
TABLE_COLUMNS = *_OBJECT_COLUMNS, "rule", "soups", "format"
# The kinds of object, in the order in which they are shown.
KINDS = "spaceship", "gun", "puffer", "oscillator", "still-life", "unknown"


@dataclass(slots=True)
class Findings:
    """The state of a search: its haul so far, and the guns and puffers behind each growth."""

    soups: SoupSequence
    haul: Haul = field(default_factory=Haul)
    growers: dict[SteadyGrowth, list[GunOrPuffer]] = field(default_factory=dict)

    def add(self, later: Haul) -> None:
        """Merge in the haul of the next soups.

        Only the first soup with each growth is examined for guns and puffers. It stands for all
        the soups that grow in that way.
        """
        new_growers = {
            growth: guns_and_puffers_in(self.soups, seen.soup, growth)
            for growth, seen in later.growths.items()
            if growth not in self.growers
        }
        with uninterrupted():  # Ctrl-C saves the findings, which must not be half updated
            self.growers |= new_growers
            self.haul.add(later)

    def grower(self, code: str) -> GunOrPuffer | None:
        """The gun or puffer with this code, as it is in the first soup that has it."""
        for growth in sorted(self.growers, key=lambda growth: self.haul.growths[growth].soup):
            for grower in self.growers[growth]:
                if grower.code == code:
                    return grower
        return None

    def records(self) -> list[dict[str, Any]]:
        """A flat row for each object, commonest first. Guns and puffers are included."""
        objects = dict(self.haul.objects)
        for growth, growers in self.growers.items():
            for grower in growers:
                add_occurrences(objects, grower.code, self.haul.growths[growth])
        names = common_names(self.soups.rule, list(objects))
        return [
            self._record(code, names.get(code), objects[code]) for code in commonest_first(objects)
        ]

    def table(self) -> bytes:
        """The content of the search's CSV file."""
        rule = self.soups.rule
        in_every_row = rule_to_cell(str(rule)), self.haul.soups, format_for(rule)
        rows = [[*record.values(), *in_every_row] for record in self.records()]
        return csv_bytes([TABLE_COLUMNS, *rows])

    def _record(self, code: str, name: str | None, seen: Occurrences) -> dict[str, Any]:
        kind, period, object_speed = self._kind_period_and_speed(code)
        cells = code, kind, name, period, object_speed, seen.times, self.soups.source(seen.soup)
        return dict(zip(_OBJECT_COLUMNS, cells))

    def _kind_period_and_speed(self, code: str) -> tuple[str, int | None, str | None]:
        if periodic := kind_and_period(code):
            kind, period = periodic
            return kind, period, speed_of(code, self.soups.rule) if kind == "spaceship" else None
        if grower := self.grower(code):
            moves = grower.kind == "puffer"
            puffer_speed = format_speed(grower.displacement, grower.period) if moves else None
            return grower.kind, grower.period, puffer_speed
        return "unknown", None, None


@dataclass(frozen=True, slots=True)
class SearchResult(TabularResult):
    """What a rule's soups left. `records()` has a row for each object.

    census    how many there were of each object, by apgcode, commonest first
    ships     the apgcodes of the spaceships, commonest first
    fates     how many soups die, settle, grow, explode and linger
    longest   the lifespans of the longest-lived soups, by the soups' names
    conway    whether the rule passes Conway's test on these soups
    resumed   how many of the soups an earlier run had done
    outputs   the paths of the files that were written
    """

    rule: str
    soups: int
    symmetry: str
    root: str
    census: dict[str, int]
    ships: list[str]
    fates: dict[str, int]
    longest: dict[str, int]
    conway: bool
    resumed: int
    outputs: list[str]
    _findings: Findings = field(repr=False, compare=False)

    def summary(self) -> dict[str, Any]:
        """One flat row for the whole search, like the rule's row in a search of many rules."""
        statistics = statistics_of(self._findings.soups, self._findings.haul)
        return {"rule": self.rule, **statistics.record()}


def make_search_result(findings: Findings, resumed: int, outputs: list[str]) -> SearchResult:
    """Make the result of a finished search."""
    soups = findings.soups
    haul = findings.haul
    records = findings.records()
    return SearchResult(
        rule=str(soups.rule),
        soups=haul.soups,
        symmetry=soups.shape,
        root=soups.root,
        census={record["apgcode"]: record["count"] for record in records},
        ships=ships_in(haul),
        fates={fate: haul.fates[fate] for fate in FATES},
        longest={soups.source(number): lifespan for lifespan, number in haul.longest},
        conway=bool(statistics_of(soups, haul).conway),
        resumed=resumed,
        outputs=outputs,
        _findings=findings,
        _records=records,
    )
