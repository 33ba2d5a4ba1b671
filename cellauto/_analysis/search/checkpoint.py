"""A search's table of objects, and beside it the record that it goes on from."""

import hashlib
import json
import os
from collections import Counter
from dataclasses import astuple
from pathlib import Path
from typing import Annotated, Any

from cellauto._analysis.search.guns_and_puffers import GunOrPuffer
from cellauto._analysis.search.hauls import Growth, Haul, Seen, Soups
from cellauto._analysis.search.results import TABLE_COLUMNS, Findings
from cellauto._analysis.search.upgrades import FORMAT, format_for, upgraded_code, upgraded_layers
from cellauto._core.rule import Rule
from cellauto._engines.soups.fates import FATES
from cellauto._patterns.fingerprints import rule_digest
from cellauto._patterns.packing import pack_rule
from cellauto._rules.in_tables import rule_from_cell
from cellauto._rules.judged import rule_if_known
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn
from cellauto._support.fields import Count, Fields, Integer, Positive, ReadBy, errors_with_keys
from cellauto._support.files import read_bytes, require_writable, write_atomically
from cellauto._support.numbers import parse_integer, parse_integers
from cellauto._support.tables import read_rows

_AFRESH = "Repeat the first command to go on, or choose another file."
Pair = Annotated[Any, ReadBy(lambda value: parse_integers(value, 2, "[1, 2]"))]
_Rows = list[tuple[int, dict[str, str]]]


class _Grower(Fields):
    period: Positive
    gain: Integer
    dx: Integer
    dy: Integer
    cells: str
    background: Count


class _Growth(Fields):
    period: Count
    gain: Count
    seen: Pair
    growers: list[_Grower]


class _Record(Fields):
    format: Count
    settings: dict[str, str]
    fates: dict[str, Count]
    lifespans: list[Pair]
    longest: list[Pair]
    objects: dict[str, Pair]
    growths: list[_Growth]

    def check(self) -> None:
        ended = sum(times for _, times in self.lifespans)
        sound = (
            self.fates.keys() == set(FATES) and ended == self.fates["die"] + self.fates["settle"]
        )
        if not sound or bool(ended) != bool(self.longest):
            raise CellautoError("its counts of soups disagree.")


class SearchCheckpoint:
    def __init__(self, table: Path) -> None:
        self._table, self._record = table, table.with_suffix(".search.json")
        require_writable(self._table)
        require_writable(self._record)

    def save(self, findings: Findings) -> None:
        haul = findings.haul
        growths = [
            {
                **growth._asdict(),
                "seen": seen,
                "growers": list(map(_packed, findings.growers[growth])),
            }
            for growth, seen in sorted(haul.growths.items())
        ]
        record = {
            "format": format_for(findings.soups.rule),
            "settings": _settings(findings.soups),
            "fates": {fate: haul.fates[fate] for fate in FATES},
            "lifespans": sorted(haul.lifespans.items()),
            "longest": haul.longest,
            "objects": dict(sorted(haul.objects.items())),
            "growths": growths,
        }
        table = findings.table()
        write_atomically(self._record, json.dumps(record).encode())
        write_atomically(self._table, table)

    def earlier(self, soups: Soups, total: int) -> Findings:
        """What an earlier run found. To delete its table is to start afresh."""
        if not os.path.isfile(self._table):
            return Findings(soups)
        rows = self._rows()
        if not os.path.isfile(self._record):
            self._require_replaceable(rows, soups, total)
            return Findings(soups)
        record = self._read()
        if record.settings.get("definition") == _digest_before_fingerprints(soups.rule):
            record.settings["definition"] = rule_digest(soups.rule)
        for name, ours in _settings(soups).items():
            if (its := record.settings.get(name, "")) != ours:
                cause = f"its {name} is {short_repr(its)}, and this one's is {short_repr(ours)}"
                cause = (
                    "the rule has changed since, though not its name"
                    if name == "definition"
                    else cause
                )
                raise CellautoError(f"{self._table} is from another search: {cause}. {_AFRESH}")
        if record.format > format_for(soups.rule):
            raise self._from_later_release()
        if record.format < format_for(soups.rule):
            with errors_at(str(self._record)):
                _upgrade_codes(record, soups.rule)
        findings = _unpacked(record, soups)
        self._require_no_more(findings.haul.soups, total)
        return findings

    def _rows(self) -> _Rows:
        """The table will be written afresh, so it must be ours and hold nothing of the user's."""
        with self._table.open("rb") as file:
            if b"conway" in file.readline(2**16).lower():
                raise CellautoError(f"{self._table} is from a search of many rules. {_AFRESH}")
        rows = list(read_rows(self._table, TABLE_COLUMNS, "one rule's search results"))
        for line, row in rows:
            if added := [name for name in row if row[name] and name not in TABLE_COLUMNS]:
                raise CellautoError(
                    f"{self._table}, line {line}: the column {short_repr(added[0])} would be lost, as "
                    "the table is written afresh. Keep it in a copy, and take it out of this file."
                )
        return rows

    def _read(self) -> _Record:
        damaged = f"Delete it and {self._table.name} to start afresh."
        try:
            stored = json.loads(read_bytes(self._record))
            later = isinstance(stored, dict) and parse_integer(stored.get("format")) > FORMAT
            if not later:
                with errors_with_keys():
                    return _Record.checked(stored)
        except (ValueError, RecursionError) as error:
            cause = str(error).rstrip(".")
            raise CellautoError(f"{self._record} is damaged: {cause}. {damaged}") from None
        raise self._from_later_release()

    def _from_later_release(self) -> CellautoError:
        return CellautoError(f"{self._record} is from a later cellauto. Upgrade to go on with it.")

    def _require_no_more(self, done: int, total: int) -> None:
        if done > total:
            raise CellautoError(
                f"{self._table} already counts {done:,} soups, and they cannot be taken out again. "
                "Ask for that many or more, or choose another file."
            )

    def _require_replaceable(self, rows: _Rows, soups: Soups, total: int) -> None:
        """A table that has lost its record is made again, if that will cover all that it has."""
        for line, row in rows:
            number = row["soup"].removeprefix(soups.source(0)[:-1])
            if rule_from_cell(row["rule"]) != str(soups.rule) or not number.isdecimal():
                raise CellautoError(
                    f"{self._table}, line {line}: this is from another search. {_AFRESH}"
                )
            with errors_at(f"{self._table}, line {line}: soups"):
                done = parse_integer(row["soups"])
            self._require_no_more(done, total)
        warn(f"{self._record.name} is missing, so the soups of {self._table} are run again.")


def _settings(soups: Soups) -> dict[str, str]:
    return {
        "rule": str(soups.rule),
        "definition": rule_digest(soups.rule),
        "symmetry": soups.shape,
        "root": soups.root,
    }


def _digest_before_fingerprints(rule: Rule) -> str:
    """What a record may hold for a rule from a function or a plugin, in place of its digest."""
    if rule._definition.file_text() is not None:
        return rule_digest(rule)
    if rule_if_known(str(rule)) == rule:
        return ""
    return hashlib.sha256(json.dumps(pack_rule(rule)).encode()).hexdigest()[:16]


def _upgrade_codes(record: _Record, rule: Rule) -> None:
    record.objects = {upgraded_code(code, rule): seen for code, seen in record.objects.items()}
    for growth in record.growths:
        for grower in growth.growers:
            grower.cells = upgraded_layers(grower.cells, rule)


def _packed(grower: GunOrPuffer) -> dict[str, object]:
    period, gain, (dx, dy), cells, background = astuple(grower)
    return dict(zip(_Grower.keys, (period, gain, dx, dy, cells, background)))


def _unpacked(record: _Record, soups: Soups) -> Findings:
    objects = {code: Seen(*seen) for code, seen in record.objects.items()}
    haul = Haul(Counter(record.fates), Counter(dict(record.lifespans)), record.longest, objects)
    findings = Findings(soups, haul)
    for each in record.growths:
        haul.growths[growth := Growth(each.period, each.gain)] = Seen(*each.seen)
        findings.growers[growth] = [
            GunOrPuffer(g.period, g.gain, (g.dx, g.dy), g.cells, g.background) for g in each.growers
        ]
    return findings
