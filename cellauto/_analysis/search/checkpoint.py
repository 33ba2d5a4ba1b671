"""Saving and resuming a search of one rule.

The search has two files. The "table" is a CSV of the objects found. It is for people, and is
written afresh at each save. The "record", NAME.search.json beside it, holds the counts that the
search resumes from. Before resuming, both are checked to be from this same search.
"""

import hashlib
import json
import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from cellauto._analysis.search.guns_and_puffers import GunOrPuffer
from cellauto._analysis.search.hauls import Haul, Occurrences, SoupSequence, SteadyGrowth
from cellauto._analysis.search.results import TABLE_COLUMNS, Findings
from cellauto._analysis.search.upgrades import format_for, upgraded_code, upgraded_layers
from cellauto._core.rule import Rule
from cellauto._engines.soups.fates import FATES
from cellauto._patterns.fingerprints import rule_digest
from cellauto._patterns.packing import pack_rule
from cellauto._rules.csv_cells import rule_from_cell
from cellauto._rules.for_analysis import rule_if_known
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn
from cellauto._support.fields import Count, Fields, Integer, Positive, ReadBy, errors_with_keys
from cellauto._support.files import read_bytes, require_writable, write_atomically
from cellauto._support.numbers import parse_integer, parse_integers
from cellauto._support.stored_format import StoredFormat
from cellauto._support.tables import TableColumns, read_rows

_REPEAT_OR_RENAME = "Repeat the first command to go on, or choose another file."
_COLUMNS = TableColumns("one rule's search results", TABLE_COLUMNS)
_MAX_HEADER_BYTES = 2**16

_Pair = Annotated[Any, ReadBy(lambda value: parse_integers(value, 2, "[1, 2]"))]
_Rows = list[tuple[int, dict[str, str]]]  # with their line numbers


class _StoredGunOrPuffer(Fields):
    """A `GunOrPuffer` as the record holds it."""

    period: Positive
    gain: Integer  # the cells that it adds in each period
    dx: Integer
    dy: Integer
    cells: str
    background: Count


class _StoredGrowth(Fields):
    """One rate at which soups grow steadily, and the guns and puffers that cause it."""

    period: Count
    gain: Count  # cells in each period
    seen: _Pair  # [how many soups grow so, the number of the first]
    growers: list[_StoredGunOrPuffer]


class _Record(Fields):
    """The content of NAME.search.json."""

    format: Count
    settings: dict[str, str]
    fates: dict[str, Count]  # how many soups ended in each way
    lifespans: list[_Pair]  # [lifespan, how many soups had it]
    longest: list[_Pair]  # [lifespan, soup number] of the longest-lived soups
    objects: dict[str, _Pair]  # by apgcode: [count, the number of the first soup that left it]
    growths: list[_StoredGrowth]

    def check(self) -> None:
        ended = sum(times for _, times in self.lifespans)
        has_every_fate = self.fates.keys() == set(FATES)
        adds_up = has_every_fate and ended == self.fates["die"] + self.fates["settle"]
        if not adds_up or bool(ended) != bool(self.longest):
            raise CellautoError("its counts of soups disagree.")


def _renumber_codes(record: _Record, rule: Rule) -> _Record:
    """Upgrade a record from format 1, whose apgcodes number a Generations rule's states plainly.

    Format 2 numbers them as Catagolue does.
    """
    if format_for(rule) > 1:
        record.objects = {upgraded_code(code, rule): seen for code, seen in record.objects.items()}
        for growth in record.growths:
            for stored in growth.growers:
                stored.cells = upgraded_layers(stored.cells, rule)
    return record


_FORMAT = StoredFormat("the record", _renumber_codes)


class SearchCheckpoint:
    """The two files of a search of one rule."""

    def __init__(self, table: Path) -> None:
        self._table = table
        self._record = table.with_suffix(".search.json")
        require_writable(self._table)
        require_writable(self._record)

    def save(self, findings: Findings) -> None:
        """Replace both files with what has been found so far."""
        table = findings.table()
        write_atomically(self._record, json.dumps(_as_record(findings)).encode())
        write_atomically(self._table, table)

    def earlier(self, soups: SoupSequence, total: int) -> Findings:
        """What an earlier run of these soups found. It is empty if the user has deleted the table.

        `total` is the number of soups that this run is to reach.
        """
        if not os.path.isfile(self._table):
            return Findings(soups)
        rows = self._read_table()
        if not os.path.isfile(self._record):
            self._require_replaceable(rows, soups, total)
            warn(f"{self._record.name} is missing, so the soups of {self._table} are run again.")
            return Findings(soups)
        record = self._read_record()
        self._require_same_search(record, soups)
        with errors_at(str(self._record)):
            _FORMAT.check(record.format, newest=format_for(soups.rule))
            record = _FORMAT.upgraded(record, record.format, soups.rule)
        findings = _as_findings(record, soups)
        self._require_at_most(findings.haul.soups, total)
        return findings

    def _read_table(self) -> _Rows:
        """The table's rows. It will be written afresh, so it must hold nothing of the user's."""
        with self._table.open("rb") as file:
            header = file.readline(_MAX_HEADER_BYTES)
        if b"conway" in header.lower():  # only a table of many rules has that column
            raise CellautoError(
                f"{self._table} is from a search of many rules. {_REPEAT_OR_RENAME}"
            )
        rows = list(read_rows(self._table, _COLUMNS))
        for line, row in rows:
            if added := [name for name in row if row[name] and name not in TABLE_COLUMNS]:
                raise CellautoError(
                    f"{self._table}, line {line}: the column {short_repr(added[0])} would be lost, "
                    "as the table is written afresh. Keep it in a copy, and take it out of this "
                    "file."
                )
        return rows

    def _read_record(self) -> _Record:
        try:
            stored = json.loads(read_bytes(self._record))
            version = parse_integer(stored.get("format")) if isinstance(stored, dict) else 0
            if version <= _FORMAT.version:  # a later one may have keys that are unknown here
                with errors_with_keys():
                    record = _Record.checked(stored)
        except (ValueError, RecursionError) as error:
            raise CellautoError(
                f"{self._record} is damaged: {str(error).rstrip('.')}. "
                f"Delete it and {self._table.name} to start afresh."
            ) from None
        with errors_at(str(self._record)):
            _FORMAT.check(version)
        return record

    def _require_same_search(self, record: _Record, soups: SoupSequence) -> None:
        for name, asked in _settings_of(soups).items():
            stored = record.settings.get(name, "")
            if stored == asked:
                continue
            if name != "definition":
                cause = f"its {name} is {short_repr(stored)}, and this one's is {short_repr(asked)}"
            elif stored == _older_digest(soups.rule):
                continue
            else:
                cause = "the rule has changed since, though not its name"
            raise CellautoError(
                f"{self._table} is from another search: {cause}. {_REPEAT_OR_RENAME}"
            )

    def _require_at_most(self, done: int, total: int) -> None:
        if done > total:
            raise CellautoError(
                f"{self._table} already counts {done:,} soups, and they cannot be taken out again. "
                "Ask for that many or more, or choose another file."
            )

    def _require_replaceable(self, rows: _Rows, soups: SoupSequence, total: int) -> None:
        """Refuse a table that has lost its record, unless this search covers all that it has."""
        source_prefix = soups.source(0).removesuffix("0")  # a soup's name is this and its number
        for line, row in rows:
            has_our_soup = row["soup"].removeprefix(source_prefix).isdecimal()
            if rule_from_cell(row["rule"]) != str(soups.rule) or not has_our_soup:
                raise CellautoError(
                    f"{self._table}, line {line}: this is from another search. {_REPEAT_OR_RENAME}"
                )
            with errors_at(f"{self._table}, line {line}: soups"):
                done = parse_integer(row["soups"])
            self._require_at_most(done, total)


def _settings_of(soups: SoupSequence) -> dict[str, str]:
    """What identifies a search in its record."""
    return {
        "rule": str(soups.rule),
        "definition": rule_digest(soups.rule),  # tells apart two rules that have one name
        "symmetry": soups.shape,
        "root": soups.root,  # the text that seeds the soups
    }


def _older_digest(rule: Rule) -> str:
    """The "definition" that an older release stored for this rule, which is still accepted.

    It differs from `rule_digest` only for a rule from a function or a plugin.
    """
    if rule._definition.file_text() is not None:
        return rule_digest(rule)
    if rule_if_known(str(rule)) == rule:
        return ""
    return hashlib.sha256(json.dumps(pack_rule(rule)).encode()).hexdigest()[:16]


def _as_record(findings: Findings) -> dict[str, Any]:
    haul = findings.haul
    growths = []
    for growth, seen in sorted(haul.growths.items()):
        growers = [_as_stored(gun_or_puffer) for gun_or_puffer in findings.growers[growth]]
        growths.append({**growth._asdict(), "seen": seen, "growers": growers})
    return {
        "format": format_for(findings.soups.rule),
        "settings": _settings_of(findings.soups),
        "fates": {fate: haul.fates[fate] for fate in FATES},
        "lifespans": sorted(haul.lifespans.items()),
        "longest": haul.longest,
        "objects": dict(sorted(haul.objects.items())),
        "growths": growths,
    }


def _as_stored(found: GunOrPuffer) -> dict[str, object]:
    dx, dy = found.displacement
    values = found.period, found.gain, dx, dy, found.cells, found.background
    return dict(zip(_StoredGunOrPuffer.keys, values))


def _as_findings(record: _Record, soups: SoupSequence) -> Findings:
    objects = {code: Occurrences(*seen) for code, seen in record.objects.items()}
    haul = Haul(Counter(record.fates), Counter(dict(record.lifespans)), record.longest, objects)
    findings = Findings(soups, haul)
    for stored in record.growths:
        growth = SteadyGrowth(stored.period, stored.gain)
        haul.growths[growth] = Occurrences(*stored.seen)
        findings.growers[growth] = [
            GunOrPuffer(one.period, one.gain, (one.dx, one.dy), one.cells, one.background)
            for one in stored.growers
        ]
    return findings
