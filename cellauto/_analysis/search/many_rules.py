"""Searching many rules, into a CSV with a row for each that a stopped search resumes from.

Each rule runs the same soups in a worker, and its haul is reduced to one `SoupStatistics` row. The
soups are set by their symmetry and their root, which is the text that seeds them.

A stored row is reused unless it has too few soups or its rule has changed. A rule from a file, a
function or a plugin can change and keep its name, so its row also holds a digest of its content.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cellauto._analysis.search.conway import SoupStatistics, statistics_of
from cellauto._analysis.search.hauls import Haul, SoupSequence
from cellauto._analysis.search.running import haul_of
from cellauto._analysis.search.upgrades import format_for, upgraded_code
from cellauto._core.rule import Rule
from cellauto._patterns.fingerprints import rule_digest
from cellauto._rules.csv_cells import DIGEST_COLUMN, looks_like_a_date, rule_from_cell, rule_to_cell
from cellauto._rules.for_analysis import rule_if_known
from cellauto._rules.spaces import LIFE_LIKE, rule_in_space
from cellauto._support.errors import CellautoError, short_repr, warn
from cellauto._support.files import spreadsheet_text
from cellauto._support.numbers import parse_integer, parse_number
from cellauto._support.progress import Progress
from cellauto._support.results import Row, TabularResult
from cellauto._support.resumable_table import ResumableTable, StoredRow
from cellauto._support.stored_format import StoredFormat
from cellauto._support.tables import TableColumns
from cellauto._support.workers import parallel_map

# The type of each statistic as text, such as "int | None". It says how to parse that column.
_ANNOTATIONS = {field.name: str(field.type) for field in fields(SoupStatistics)}
_COLUMNS = TableColumns(
    "search results for many rules", ["rule", *_ANNOTATIONS, "symmetry", "root", "format"]
)
_SOUPS_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class RuleSearchResult(TabularResult):
    """The outcome of a search of many rules. `records()` has a row for each rule.

    rows      how many rules were searched
    resumed   how many of those an earlier run had done
    passing   the rules that pass Conway's test
    outputs   the files that were written
    """

    rows: int
    resumed: int
    passing: list[str]
    outputs: list[str]


class _StoredResult(NamedTuple):
    """What can be reused from a stored row."""

    statistics: SoupStatistics | None = None  # None if its rule must be searched again
    rule_has_changed: bool = False


def _renumber_ship(statistics: SoupStatistics, rule: str) -> SoupStatistics:
    """Upgrade a row from format 1, whose apgcodes number a Generations rule's states plainly.

    Format 2 numbers them as Catagolue does.
    """
    if statistics.ship is None or _format_for(rule) == 1:
        return statistics
    return replace(statistics, ship=upgraded_code(statistics.ship, rule_in_space(rule)))


_FORMAT = StoredFormat("this row", _renumber_ship)


def _format_for(rule: str) -> int:
    """The format in which a rule's row is written. A Life-like rule need not be parsed to tell."""
    return 1 if LIFE_LIKE.fullmatch(rule) else format_for(rule_in_space(rule))


class MultiRuleSearch:
    """A search of the same soups under many rules, which are given as canonical text."""

    def __init__(self, rules: Sequence[str], soups: int, symmetry: str, root: str) -> None:
        self._rules = dict.fromkeys(rules)
        self._soups = soups
        self._symmetry = symmetry
        self._root = root
        parsed = (rule_in_space(text) for text in rules if not LIFE_LIKE.fullmatch(text))
        # Only rules that their text does not fully define have a digest.
        self._loaded_rules = {str(rule): rule for rule in parsed if rule_digest(rule)}
        self._digests = {text: rule_digest(rule) for text, rule in self._loaded_rules.items()}

    def run(
        self, path: Path, workers: int | None, scheduler: str | None, progress: Progress
    ) -> tuple[dict[str, SoupStatistics], int]:
        """Search the rules that the table lacks, and add their rows.

        Return every rule's statistics, and the number of rules that were reused from the table.
        """
        columns = replace(_COLUMNS, further=[DIGEST_COLUMN] if self._digests else [])
        with ResumableTable(path, columns, self._identify) as table, table.appending() as new_rows:
            found = {
                rule: stored.statistics
                for rule, stored in table.finished.items()
                if stored.statistics
            }
            for rule, stored in table.outdated.items():
                if stored.rule_has_changed:
                    warn(f"{rule} has changed, so it is searched again.")
                elif stored.statistics:  # only its format is old
                    found[rule] = stored.statistics
                    new_rows.append([self._cells(rule, stored.statistics)])
            resumed = len(found)
            progress("Searching rules", resumed, len(self._rules))

            waiting = [rule for rule in self._rules if rule not in found]
            search = partial(_search_rule, self._soups, self._symmetry, self._root)
            # A rule from a file goes as it was read here, since a worker's file may differ.
            tasks = (self._loaded_rules.get(rule, rule) for rule in waiting)
            for statistics, rule in zip(parallel_map(search, tasks, workers, scheduler), waiting):
                found[rule] = statistics
                new_rows.append([self._cells(rule, statistics)])
                progress("Searching rules", len(found), len(self._rules))
        return {rule: found[rule] for rule in self._rules}, resumed

    def record(self, rule: str, statistics: SoupStatistics) -> Row:
        """A rule's row, as Python values."""
        settings = {"symmetry": self._symmetry, "root": self._root, "format": _format_for(rule)}
        return {"rule": rule, **statistics.record(), **settings}

    def _cells(self, rule: str, statistics: SoupStatistics) -> Row:
        """A rule's row, as the CSV has it."""
        return self.record(rule, statistics) | {
            "rule": rule_to_cell(rule),
            "conway": "yes" if statistics.conway else "no",
            "root": spreadsheet_text(self._root),
            DIGEST_COLUMN: self._digests.get(rule, ""),
        }

    def _identify(self, cells: Mapping[str, str]) -> StoredRow:
        """Judge whether a stored row is current or outdated, for `ResumableTable`.

        A row for a rule that is not in this search is checked, and then left alone.
        """
        version = _parse_cell("format", "int", cells["format"])
        _FORMAT.check(version)
        self._require_same_soups(cells)
        values = {name: _parse_cell(name, kind, cells[name]) for name, kind in _ANNOTATIONS.items()}
        statistics = SoupStatistics(**values)
        rule = self._rule_in(cells["rule"])
        if rule not in self._rules:
            return StoredRow(rule, value=_StoredResult())
        has_changed = cells.get(DIGEST_COLUMN, "").lower() != self._digests.get(rule, "")
        if has_changed or statistics.soups < self._soups:
            return StoredRow(rule, outdated=True, value=_StoredResult(rule_has_changed=has_changed))
        current_version = _format_for(rule)
        _FORMAT.check(version, current_version)
        upgraded = _FORMAT.upgraded(statistics, version, rule)
        return StoredRow(rule, outdated=version < current_version, value=_StoredResult(upgraded))

    def _require_same_soups(self, cells: Mapping[str, str]) -> None:
        """Refuse a row whose soups had another symmetry or root than this search's."""
        # A leading ' only keeps a spreadsheet from reading the root as a formula.
        stored_root = cells["root"].removeprefix("'")
        root = self._root.strip().removeprefix("'")
        # A spreadsheet turns the root 007 into 7, but not within a soup's name, as in soup:C1:0073.
        soup_name = cells["longest_soup"] or cells["ship_soup"]
        soup_text = soup_name.split(":", 2)[-1]  # the root, followed by the soup's number
        if stored_root == root.lstrip("0") and (soup_text or root).startswith(root):
            stored_root = root
        settings = {
            "symmetry": (cells["symmetry"].upper(), self._symmetry.upper()),
            "root": (stored_root, root),
        }
        for name, (stored, asked) in settings.items():
            if stored != asked:
                raise CellautoError(
                    f"this is from another search: its {name} is {short_repr(stored)}, and this "
                    f"one's is {short_repr(asked)}. Repeat the first command to go on, or choose "
                    "another file."
                )

    def _rule_in(self, cell: str) -> str:
        """The canonical text of the rule in a cell, or the cell itself if it is no known rule."""
        text = rule_from_cell(cell)
        if text in self._rules or LIFE_LIKE.fullmatch(text):
            return text
        rule = rule_if_known(text)
        canonical = str(rule) if rule else ""
        # A spreadsheet reads a rule such as 12/3/4 as a date, and may save it in another form.
        if canonical != text and canonical not in self._rules and looks_like_a_date(text):
            raise CellautoError(
                f"a spreadsheet has turned its rule into the date {text}. "
                "Type the rule with letters, as in B3/S12/C4, or delete the row."
            )
        return canonical or text


def _search_rule(count: int, symmetry: str, root: str, rule: Rule | str) -> SoupStatistics:
    """Run one rule's soups, here or in a worker."""
    soups = SoupSequence(rule_in_space(rule) if isinstance(rule, str) else rule, symmetry, root)
    haul = Haul()
    for first in range(0, count, _SOUPS_AT_ONCE):
        haul.add(haul_of(soups, range(first, min(first + _SOUPS_AT_ONCE, count))))
    return statistics_of(soups, haul)


def _parse_cell(name: str, annotation: str, text: str) -> Any:
    """A cell's value, as the type that its field is annotated with."""
    try:
        if annotation.startswith("bool"):
            return {"yes": True, "no": False}[text.lower()]
        if not text and annotation.endswith("None"):
            return None
        if annotation.startswith("str"):
            return text
        return parse_number(text, 0, 1) if annotation == "float" else parse_integer(text, 0)
    except (KeyError, CellautoError):
        raise CellautoError(f"its {name} cannot be {short_repr(text)}. Delete the row.") from None
