"""What a search of one rule has found."""

from __future__ import annotations

import csv
import io
from dataclasses import dataclass, field
from typing import Any

from cellauto._analysis.search.conway import ships_in, statistics_of
from cellauto._analysis.search.guns_and_puffers import GunOrPuffer, guns_and_puffers_in
from cellauto._analysis.search.hauls import Growth, Haul, Seen, Soups, commonest_first, together
from cellauto._analysis.search.names import names_under, speed_of
from cellauto._analysis.search.upgrades import format_for
from cellauto._objects.naming import kind_and_period, speed
from cellauto._rules.in_tables import rule_to_cell
from cellauto._support.interrupts import uninterrupted

COLUMNS = "apgcode", "kind", "name", "period", "speed", "count", "soup"
TABLE_COLUMNS = *COLUMNS, "rule", "soups", "format"
KINDS = "spaceship", "gun", "puffer", "oscillator", "still-life", "unknown"  # as they are shown


@dataclass(slots=True)
class Findings:
    """A haul, with what makes each of its steady growths."""

    soups: Soups
    haul: Haul = field(default_factory=Haul)
    growers: dict[Growth, list[GunOrPuffer]] = field(default_factory=dict)

    def add(self, later: Haul) -> None:
        """The first soup to grow in some way stands for all that do."""
        new = {
            growth: guns_and_puffers_in(self.soups, seen.soup, growth)
            for growth, seen in later.growths.items()
            if growth not in self.growers
        }
        with uninterrupted():
            self.growers |= new
            self.haul.add(later)

    def grower(self, code: str) -> GunOrPuffer | None:
        """As it is in the first soup that has it."""
        in_order = sorted(self.growers, key=lambda growth: self.haul.growths[growth].soup)
        return next(
            (g for growth in in_order for g in self.growers[growth] if g.code == code), None
        )

    def records(self) -> list[dict[str, Any]]:
        objects, rule = dict(self.haul.objects), self.soups.rule
        for growth, growers in self.growers.items():
            for grower in growers:
                objects[grower.code] = together(objects.get(grower.code), self.haul.growths[growth])
        names = names_under(rule, list(objects))
        return [
            self._record(code, names.get(code), objects[code]) for code in commonest_first(objects)
        ]

    def _record(self, code: str, name: str | None, seen: Seen) -> dict[str, Any]:
        kind, period = kind_and_period(code) or ("unknown", None)
        pace = speed_of(code, self.soups.rule) if kind == "spaceship" else None
        if grower := self.grower(code) if period is None else None:
            kind, period = grower.kind, grower.period
            pace = speed(grower.displacement, period) if kind == "puffer" else None
        cells = code, kind, name, period, pace, seen.times, self.soups.source(seen.soup)
        return dict(zip(COLUMNS, cells))

    def table(self) -> bytes:
        rule = self.soups.rule
        shared = rule_to_cell(str(rule)), self.haul.soups, format_for(rule)
        rows = csv.writer(text := io.StringIO(), lineterminator="\n")
        rows.writerow(TABLE_COLUMNS)
        rows.writerows([*row.values(), *shared] for row in self.records())
        return text.getvalue().encode()


@dataclass(frozen=True, slots=True)
class SearchResult:
    """What a rule's soups left.

    census    how many there were of each object, by apgcode, commonest first
    ships     the apgcodes of the spaceships, commonest first
    fates     how many soups die, settle, grow, explode and linger
    longest   the lifespans of the longest-lived soups, by their sources
    conway    whether the rule passes Conway's test on these soups
    resumed   how many of the soups an earlier run had done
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
    _records: list[dict[str, Any]] = field(repr=False)

    def records(self) -> list[dict[str, Any]]:
        """A flat row for each object, as in the CSV and as `pandas.DataFrame` takes."""
        return list(map(dict, self._records))

    def summary(self) -> dict[str, Any]:
        """The rule's row in a search of many."""
        return {
            "rule": self.rule,
            **statistics_of(self._findings.soups, self._findings.haul).record(),
        }


def result_of(findings: Findings, resumed: int, outputs: list[str]) -> SearchResult:
    soups, haul, records = findings.soups, findings.haul, findings.records()
    return SearchResult(
        str(soups.rule),
        haul.soups,
        soups.shape,
        soups.root,
        {row["apgcode"]: row["count"] for row in records},
        ships_in(haul),
        {fate: haul.fates[fate] for fate in haul.shares()},
        {soups.source(number): lifespan for lifespan, number in haul.longest},
        bool(statistics_of(soups, haul).conway),
        resumed,
        outputs,
        findings,
        records,
    )
