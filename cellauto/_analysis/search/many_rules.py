"""Searching many rules, into a CSV with a row for each."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cellauto._analysis.search.conway import SoupStatistics, statistics_of
from cellauto._analysis.search.hauls import Haul, Soups
from cellauto._analysis.search.running import haul_of
from cellauto._analysis.search.upgrades import FORMAT, format_for, upgraded_code
from cellauto._core.rule import Rule
from cellauto._patterns.fingerprints import rule_digest
from cellauto._rules.in_tables import DIGEST, looks_like_a_date, rule_from_cell, rule_to_cell
from cellauto._rules.judged import rule_if_known
from cellauto._rules.spaces import LIFE_LIKE, rule_in_space
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn
from cellauto._support.files import locked, spreadsheet_text
from cellauto._support.growing_table import Columns, GrowingTable, StoredRow
from cellauto._support.numbers import parse_integer, parse_number
from cellauto._support.progress import Progress
from cellauto._support.tables import read_rows
from cellauto._support.workers import parallel_map

_KINDS = {each.name: str(each.type) for each in fields(SoupStatistics)}
_COLUMNS = "rule", *_KINDS, "symmetry", "root", "format"
_WHAT = "search results for many rules"
_SOUPS_AT_ONCE = 500


class _Stored(NamedTuple):
    """One row of the table, as read."""

    row: StoredRow
    rule: str
    outlook: SoupStatistics | None  # None if this search cannot use it
    has_changed: bool = False


@dataclass(frozen=True, slots=True)
class MultiRuleSearch:
    """A search of many rules, which are given as canonical text."""

    rules: Sequence[str]
    soups: int
    symmetry: str
    root: str

    def run(
        self, path: Path, workers: int | None, scheduler: str | None, progress: Progress
    ) -> tuple[dict[str, SoupStatistics], int]:
        """Add the rows that the file lacks. Gives them all, and says how many it had."""
        others = (rule_in_space(text) for text in self.rules if not LIFE_LIKE.fullmatch(text))
        files = {str(rule): rule for rule in others if rule_digest(rule)}
        digests = {text: rule_digest(rule) for text, rule in files.items()}
        stored_in = partial(self._stored_in, digests)
        with locked(path):
            table = GrowingTable(path, Columns(_WHAT, _COLUMNS, further=[DIGEST] * bool(files)))
            found, to_upgrade = self._finished_in(table, stored_in)
            resumed = len(found)
            waiting = [text for text in self.rules if text not in found]
            work = partial(_outlook, self.soups, self.symmetry, self.root)
            # A rule from a file goes as it was read here, since a worker's file may differ.
            tasks = (files.get(text, text) for text in waiting)
            with table.growing(lambda file: (each.row for each in stored_in(file))) as new_rows:
                new_rows.append(self._cells(text, found[text], digests) for text in to_upgrade)
                progress("Searching rules", resumed, len(self.rules))
                for outlook, text in zip(parallel_map(work, tasks, workers, scheduler), waiting):
                    found[text] = outlook
                    new_rows.append([self._cells(text, outlook, digests)])
                    progress("Searching rules", len(found), len(self.rules))
        return {text: found[text] for text in self.rules}, resumed

    def record(self, rule: str, outlook: SoupStatistics) -> dict[str, Any]:
        """A rule's row, as Python values."""
        settings = {"symmetry": self.symmetry, "root": self.root, "format": _format_of(rule)}
        return {"rule": rule, **outlook.record(), **settings}

    def _cells(
        self, rule: str, outlook: SoupStatistics, digests: Mapping[str, str]
    ) -> dict[str, Any]:
        return self.record(rule, outlook) | {
            "rule": rule_to_cell(rule),
            "conway": "yes" if outlook.conway else "no",
            "root": spreadsheet_text(self.root),
            DIGEST: digests.get(rule, ""),
        }

    def _finished_in(
        self, table: GrowingTable, stored_in: Callable[[Path], Iterable[_Stored]]
    ) -> tuple[dict[str, SoupStatistics], list[str]]:
        """The outcomes that need no new search, and the rules whose rows are in an old format."""
        found: dict[str, SoupStatistics] = {}
        to_upgrade = []
        for file in table.files():
            for each in stored_in(file):
                if each.rule in found:
                    continue
                if each.has_changed:
                    warn(f"{each.rule} has changed, so it is searched again.")
                if each.outlook:
                    found[each.rule] = each.outlook
                if each.outlook and each.row.outdated:
                    to_upgrade.append(each.rule)
        return found, to_upgrade

    def _stored_in(self, digests: Mapping[str, str], file: Path) -> Iterator[_Stored]:
        """Each row. One for a rule that is not in this search is checked, and left alone."""
        wanted = set(self.rules)
        for line, cells in read_rows(file, _COLUMNS, _WHAT):
            with errors_at(f"{file}, line {line}"):
                self._require_alike(cells)
                outlook = _read(cells)
                rule = _rule_in(cells["rule"], wanted)
                if rule not in wanted:
                    yield _Stored(StoredRow(line, rule), rule, None)
                    continue
                has_changed = cells.get(DIGEST, "").lower() != digests.get(rule, "")
                if has_changed or outlook.soups < self.soups:
                    yield _Stored(StoredRow(line, rule, outdated=True), rule, None, has_changed)
                    continue
                version = _cell("format", "int", cells["format"])
                upgraded = _upgraded(outlook, rule, version)
            yield _Stored(StoredRow(line, rule, version < _format_of(rule)), rule, upgraded)

    def _require_alike(self, row: Mapping[str, str]) -> None:
        if (version := _cell("format", "int", row["format"])) > FORMAT:
            raise CellautoError(f"its format is {version}, from a later cellauto. Upgrade.")
        root, ours = row["root"].removeprefix("'"), self.root.strip().removeprefix("'")
        soup = (row["longest_soup"] or row["ship_soup"]).partition(":")[2].partition(":")[2]
        if root == ours.lstrip("0") and (soup or ours).startswith(ours):
            root = ours  # a spreadsheet has taken it for a number
        for name, its, own in (
            ("symmetry", row["symmetry"].upper(), self.symmetry.upper()),
            ("root", root, ours),
        ):
            if its != own:
                raise CellautoError(
                    f"this is from another search: its {name} is {short_repr(its)}, and this one's is "
                    f"{short_repr(own)}. Repeat the first command to go on, or choose another file."
                )


def _rule_in(cell: str, wanted: Collection[str]) -> str:
    """The canonical text of the rule in a cell, or the cell itself if it is no known rule."""
    text = rule_from_cell(cell)
    if text in wanted or LIFE_LIKE.fullmatch(text):
        return text
    rule = rule_if_known(text)
    canonical = str(rule) if rule else ""
    if canonical != text and canonical not in wanted and looks_like_a_date(text):
        raise CellautoError(
            f"a spreadsheet has turned its rule into the date {text}. "
            "Type the rule with letters, as in B3/S12/C4, or delete the row."
        )
    return canonical or text


def _upgraded(outlook: SoupStatistics, text: str, version: int) -> SoupStatistics:
    """The outcome with its ship's apgcode in today's format; itself if that is so already."""
    if version > _format_of(text):
        raise CellautoError(f"its format is {version}, from a later cellauto. Upgrade.")
    if version == _format_of(text):
        return outlook
    return replace(outlook, ship=outlook.ship and upgraded_code(outlook.ship, rule_in_space(text)))


def _format_of(text: str) -> int:
    return 1 if LIFE_LIKE.fullmatch(text) else format_for(rule_in_space(text))


def _outlook(total: int, symmetry: str, root: str, rule: Rule | str) -> SoupStatistics:
    soups, haul = (
        Soups(rule_in_space(rule) if isinstance(rule, str) else rule, symmetry, root),
        Haul(),
    )
    for first in range(0, total, _SOUPS_AT_ONCE):
        haul.add(haul_of(soups, range(first, min(first + _SOUPS_AT_ONCE, total))))
    return statistics_of(soups, haul)


def _read(row: Mapping[str, str]) -> SoupStatistics:
    return SoupStatistics(**{name: _cell(name, kind, row[name]) for name, kind in _KINDS.items()})


def _cell(name: str, kind: str, text: str) -> Any:
    """`kind` is its annotation."""
    try:
        if kind.startswith("bool"):
            return {"yes": True, "no": False}[text.lower()]
        if not text and kind.endswith("None"):
            return None
        if kind.startswith("str"):
            return text
        return parse_number(text, 0, 1) if kind == "float" else parse_integer(text, 0)
    except (KeyError, CellautoError):
        raise CellautoError(f"its {name} cannot be {short_repr(text)}. Delete the row.") from None


@dataclass(frozen=True, slots=True)
class RuleSearchResult:
    """How many rules were searched, which pass Conway's test, and the files that were written."""

    rows: int
    resumed: int  # rows that an earlier run had written
    passing: list[str]
    outputs: list[str]
    _records: list[dict[str, Any]] = field(repr=False)

    def records(self) -> list[dict[str, Any]]:
        """A flat row for each rule, as in the CSV and as `pandas.DataFrame` takes."""
        return list(map(dict, self._records))
