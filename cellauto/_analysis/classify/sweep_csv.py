"""The CSV of results that a sweep streams to, and goes on from."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from cellauto._analysis.classify.equivalents import UNCHANGED, reflection_of
from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.theory import THEORY
from cellauto._analysis.classify.verdicts import EVIDENCE, VERDICTS
from cellauto._rules.in_tables import DIGEST, rule_from_cell, rule_to_cell
from cellauto._rules.judged import rule_if_known
from cellauto._rules.spaces import LIFE_LIKE
from cellauto._support.errors import CellautoError, errors_at, short_repr
from cellauto._support.growing_table import Columns, GrowingTable
from cellauto._support.numbers import parse_integer
from cellauto._support.tables import read_rows

FORMAT = 3  # of a row, and of the method that measured it; docs/analysis.md gives the differences
_USUAL_FORMAT = 2
NUMBERS = (*EVIDENCE, "agreeing")
SETTINGS = ("size", "soup_density", "generations", "soups", "random_seed")
COLUMNS = (
    *("rule", "verdict", *NUMBERS),
    *(f"{name}_{end}" for name in EVIDENCE for end in ("min", "max")),
    *(*SETTINGS, "format"),
)
_IN_NEW_FILES = *COLUMNS[:-1], *THEORY, "format"
_WHAT = "sweep results"


@dataclass(frozen=True, slots=True)
class Result:
    line: int
    rule: str
    verdict: str
    numbers: list[float | None]
    settings: Settings
    format: int
    digest: str
    cells: Mapping[str, str]

    def record(self) -> dict[str, Any]:
        """As `Classification.record`, with the format."""
        with errors_at(f"line {self.line}"):
            numbers = {name: _number(name, self.cells[name]) for name in COLUMNS[2:-6]}
            theory = {n: _number(n, text) if (text := self.cells.get(n)) else None for n in THEORY}
        settings = dict(zip(SETTINGS, astuple(self.settings)))
        named = {"rule": self.rule, "verdict": self.verdict}
        return {**named, **numbers, **settings, **theory, "format": self.format}


def format_for(text: str) -> int:
    """The oldest format whose method gives a rule's row as it is measured now."""
    rule = None if LIFE_LIKE.fullmatch(text) else rule_if_known(text)
    return FORMAT if rule and reflection_of(rule) != UNCHANGED else _USUAL_FORMAT


def as_row(record: Mapping[str, Any], digest: str = "") -> dict[str, Any]:
    """A classification's record as the cells of a CSV."""
    text = record["rule"]
    return {**record, "rule": rule_to_cell(text), "format": format_for(text), DIGEST: digest}


def results_csv(
    records: Iterable[Mapping[str, Any]], columns: Sequence[str] = _IN_NEW_FILES
) -> bytes:
    table = csv.DictWriter(
        text := io.StringIO(), columns, extrasaction="ignore", lineterminator="\n"
    )
    table.writeheader()
    table.writerows(map(as_row, records))
    return text.getvalue().encode()


def read_results(path: Path) -> Iterator[Result]:
    """The finished rows. Of several for one rule and its settings, the first counts."""
    seen = set()
    for result in every_result(path):
        key = result.rule, result.settings, result.digest
        if key not in seen:
            seen.add(key)
            yield result


def every_result(path: Path) -> Iterator[Result]:
    """The finished rows, repeats included."""
    for line, cells in read_rows(path, _IN_NEW_FILES, _WHAT, THEORY):
        try:
            yield _result(line, cells)
        except CellautoError as error:
            raise CellautoError(f"{path}, line {line}: {error}") from None


def results_table(path: Path, digests: bool) -> GrowingTable:
    """A sweep's table, with a column for the rules' digests if it needs one."""
    further = [DIGEST] if digests else []
    return GrowingTable(path, Columns(_WHAT, _IN_NEW_FILES, THEORY, further))


def _result(line: int, cells: Mapping[str, str]) -> Result:
    if (verdict := cells["verdict"].lower()) not in VERDICTS:
        raise CellautoError(
            f"this row is damaged: {short_repr(verdict)} is no verdict. Delete the row."
        )
    rule = rule_from_cell(cells["rule"])
    version = _format(cells["format"])
    if version > _USUAL_FORMAT and version > format_for(rule):
        raise CellautoError(f"its format is {version}, from a later cellauto. Upgrade to read it.")
    return Result(
        line,
        rule,
        verdict,
        [_number(name, cells[name]) for name in NUMBERS],
        _settings(tuple(cells[name] for name in SETTINGS)),
        version,
        cells.get(DIGEST, "").lower(),
        cells,
    )


@lru_cache
def _format(text: str) -> int:
    with errors_at("format"):
        return parse_integer(text, 1)


@lru_cache(maxsize=4096)
def _settings(texts: Sequence[Any]) -> Settings:
    return Settings(*texts)


def _number(name: str, text: str) -> float | None:
    whole = name.startswith(("settle_time", "period", "agreeing"))
    if whole and not text:
        return None
    try:
        return int(float(text.replace(",", ""))) if whole else float(text)  # as in 1,200
    except (ValueError, OverflowError):
        raise CellautoError(
            f"its {name} is {short_repr(text)}, not a number like 0.5. Mend it, or delete the row."
        ) from None
