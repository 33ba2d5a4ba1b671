"""The CSV of classifications that a sweep writes and resumes from, and its older formats.

A row has a rule, its verdict, the median, least and greatest value of each measure over its soups,
and the settings. Its `format` column says which version of the method measured it:

    1  The default size of the torus ignores the rule's range. The verdict is that of the medians.
    2  The default size grows with the range. The verdict is the commonest among the soups.
    3  An elementary rule that is a mirror image or an inverse of a lower-numbered one gets
       "reflected" soups, which are mirrored or inverted too. Other rules are still written as 2.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from cellauto._analysis.classify.equivalents import UNCHANGED, reflection_of
from cellauto._analysis.classify.settings import DEFAULT_ROW_LENGTH, DEFAULT_SIDE, Settings
from cellauto._analysis.classify.theory import THEORY_COLUMNS
from cellauto._analysis.classify.verdicts import EVIDENCE, VERDICTS
from cellauto._rules.csv_cells import DIGEST_COLUMN, rule_from_cell, rule_to_cell
from cellauto._rules.for_analysis import rule_if_known
from cellauto._rules.spaces import LIFE_LIKE
from cellauto._support.errors import CellautoError, errors_at, short_repr
from cellauto._support.numbers import parse_integer
from cellauto._support.stored_format import StoredFormat
from cellauto._support.tables import TableColumns, csv_bytes, read_rows

NUMBERS = (*EVIDENCE, "agreeing")  # the measures, and how many soups got the rule's verdict
SETTINGS = "size", "soup_density", "generations", "soups", "random_seed"
_SPREADS = [f"{name}_{end}" for name in EVIDENCE for end in ("min", "max")]
_NAMES = ("rule", "verdict", *NUMBERS, *_SPREADS, *SETTINGS, *THEORY_COLUMNS, "format")
SWEEP_COLUMNS = TableColumns("sweep results", _NAMES, optional=THEORY_COLUMNS)
_WHOLE_NUMBERS = "settle_time", "period", "agreeing"
_BEFORE_REFLECTED_SOUPS = 2  # the format that every rule but some elementary ones still has


@dataclass(frozen=True, slots=True)
class SweepRow:
    """One stored row: a rule's verdict and measures under some settings."""

    rule: str
    verdict: str
    numbers: list[float | None]  # in the order of NUMBERS
    settings: Settings
    format: int
    digest: str  # of the content of a rule from a file or a plugin; empty for other rules
    cells: Mapping[str, str]  # the row's text, by column
    has_old_default_size: bool = False  # whether it is in format 1, with that format's default size
    is_by_old_method: bool = False  # whether measuring it again would give other numbers

    def record(self) -> dict[str, Any]:
        """The row as `Classification.record` gives it, with the format."""
        record: dict[str, Any] = {"rule": self.rule, "verdict": self.verdict}
        record |= dict(zip(NUMBERS, self.numbers))
        record |= {name: _number(name, self.cells[name]) for name in _SPREADS}
        record |= dict(zip(SETTINGS, astuple(self.settings)))
        for name in THEORY_COLUMNS:
            text = self.cells.get(name)
            record[name] = _number(name, text) if text else None
        return record | {"format": self.format}


def _note_old_default_size(row: SweepRow) -> SweepRow:
    """In format 1 the default size was the same whatever the rule's range."""
    old_default = DEFAULT_ROW_LENGTH if row.rule.startswith("Rule ") else DEFAULT_SIDE
    return replace(row, has_old_default_size=row.settings.size == old_default)


def _note_unreflected_soups(row: SweepRow) -> SweepRow:
    """In format 2, equivalent elementary rules did not get equivalent soups."""
    return replace(row, is_by_old_method=True) if _has_reflected_soups(row.rule) else row


_FORMAT = StoredFormat("this row", _note_old_default_size, _note_unreflected_soups)


def _has_reflected_soups(text: str) -> bool:
    rule = None if LIFE_LIKE.fullmatch(text) else rule_if_known(text)
    return rule is not None and reflection_of(rule) != UNCHANGED


def _format_for(rule: str) -> int:
    """The oldest format whose method gives a rule's row as it is measured now."""
    return _FORMAT.version if _has_reflected_soups(rule) else _BEFORE_REFLECTED_SOUPS


def as_row(record: Mapping[str, Any], digest: str = "") -> dict[str, Any]:
    """A classification's record as the cells of a CSV."""
    rule = record["rule"]
    return {
        **record,
        "rule": rule_to_cell(rule),
        "format": _format_for(rule),
        DIGEST_COLUMN: digest,
    }


def results_csv(records: Iterable[Mapping[str, Any]], columns: Sequence[str] = _NAMES) -> bytes:
    """The content of a CSV with a row for each classification's record."""
    rows = (map(as_row(record).get, columns) for record in records)
    return csv_bytes([columns, *rows])


def read_results(path: Path) -> Iterator[SweepRow]:
    """The finished rows. Of several for one rule and its settings, the first counts."""
    seen = set()
    for line, cells in read_rows(path, SWEEP_COLUMNS):
        try:
            row = parse_row(cells)
        except CellautoError as error:
            raise CellautoError(f"{path}, line {line}: {error}") from None
        key = row.rule, row.settings, row.digest
        if key not in seen:
            seen.add(key)
            yield row


def parse_row(cells: Mapping[str, str]) -> SweepRow:
    """Check and read one row, in any format."""
    verdict = cells["verdict"].lower()
    if verdict not in VERDICTS:
        raise CellautoError(
            f"this row is damaged: {short_repr(verdict)} is no verdict. Delete the row."
        )
    rule = rule_from_cell(cells["rule"])
    version = _parse_format(cells["format"])
    if version > _BEFORE_REFLECTED_SOUPS:
        _FORMAT.check(version, newest=_format_for(rule))
    row = SweepRow(
        rule,
        verdict,
        [_number(name, cells[name]) for name in NUMBERS],
        _parse_settings(tuple(cells[name] for name in SETTINGS)),
        version,
        cells.get(DIGEST_COLUMN, "").lower(),
        cells,
    )
    return _FORMAT.upgraded(row, version)


@lru_cache
def _parse_format(text: str) -> int:
    with errors_at("format"):
        return parse_integer(text, 1)


@lru_cache(maxsize=4096)
def _parse_settings(texts: Sequence[Any]) -> Settings:
    return Settings(*texts)


def _number(name: str, text: str) -> float | None:
    """The number in a cell of the column `name`. An empty settle time or period is None."""
    is_whole = name.startswith(_WHOLE_NUMBERS)  # which covers their _min and _max columns too
    if is_whole and not text:
        return None
    try:
        # A spreadsheet may have written 1200 as 1,200.
        return int(float(text.replace(",", ""))) if is_whole else float(text)
    except (ValueError, OverflowError):
        raise CellautoError(
            f"its {name} is {short_repr(text)}, not a number like 0.5. Mend it, or delete the row."
        ) from None
