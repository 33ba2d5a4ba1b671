"""The CSV of a study's rows, which grows as runs finish and which a stopped study resumes from.

A row has the labels (the value of each varied key), `random_seed`, `generation`, the measured
columns, `setup` and `format`. Its generation and measured columns together are called its record.

A row is matched to its run by `setup` and `random_seed`, since a spreadsheet may rewrite the
labels. The setup is a hash of the row's case, of the table's measures, and of its timing: the
generations at which each run gives a row. `ResumableTable` does the locking and the writing, and
calls back here to ask which run each stored row belongs to.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cellauto._jobs.request import Request
from cellauto._jobs.run.identity import plugin_digests
from cellauto._jobs.study.format_1 import Format1, StudyRow, upgrade_from_format_1
from cellauto._jobs.study.plan import Plan
from cellauto._jobs.study.reruns import Reruns
from cellauto._jobs.study.schema import StudySchema
from cellauto._jobs.study.setups import case_numbers, setups_for
from cellauto._jobs.study.tasks import TableSpec
from cellauto._measures.recorders import Record
from cellauto._measures.traits import traits_of
from cellauto._outputs.options import Output
from cellauto._patterns.fingerprints import fingerprint
from cellauto._rules.csv_cells import rule_to_cell
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, whole_number
from cellauto._support.fields import standard_key
from cellauto._support.files import spreadsheet_text
from cellauto._support.resumable_table import ResumableTable, StoredRow
from cellauto._support.stored_format import StoredFormat
from cellauto._support.tables import TableColumns, read_rows

BOOKKEEPING = "setup", "format"
_RULE_KEYS = "rule", "rule.name"

_FORMAT = StoredFormat("this row", upgrade_from_format_1)


class RunTable:
    """One of a study's tables. `reading` says which measures it takes, and at which generations.

    A `hidden` table is a working file that the user did not ask for. So rows in it from another
    study are dropped, where in the user's own file they would be an error.
    """

    def __init__(
        self, plan: Plan, schema: StudySchema, reading: TableSpec, request: Request
    ) -> None:
        self.reading = reading
        self.columns = [column for name in reading.measures for column in schema.columns[name]]
        names = [*(axis.key for axis in plan.axes), "random_seed", "generation", *self.columns]
        self._heading_of = {name: spreadsheet_text(name) for name in names}
        self.header = [*self._heading_of.values(), *BOOKKEEPING]
        # A table of other keys or measures must be read too, to say that it is another study's.
        optional = {name.lower() for name in self.header} - {
            "random_seed",
            "generation",
            *BOOKKEEPING,
        }
        self._table_columns = TableColumns("study results", self.header, optional)

        self._plan = plan
        self._lengths = schema.lengths
        self._resume = request.resume
        # "Own" measures are the user's functions. The others are built in or come from plugins.
        self._own_measures = [name for name in reading.measures if name in request.measures]
        registered_measures = [name for name in reading.measures if name not in self._own_measures]
        self._measures_never_empty = [
            name for name in registered_measures if traits_of(name).always_has_value
        ]

        measures = [
            sorted(registered_measures),
            sorted(self._own_measures),
            plugin_digests(registered_measures),
        ]
        digest = fingerprint([reading.timing, *measures])
        self._setups = setups_for(case_numbers(schema.digests), int(digest, 16))
        self._cases = {setup: case for case, setup in self._setups.items()}
        self._reruns = Reruns(plan, schema, reading, request.measures)
        self._format_1 = Format1(plan, reading, self._reruns, self._setups)

    @contextmanager
    def opened(self, path: Path, hidden: bool) -> Iterator[None]:
        """Lock the table at a path, and find which runs are `finished`. Nothing is written."""
        self.path = path
        self.hidden = hidden
        rows_of_case = cache(self._rows_of_case)
        self._table = ResumableTable(
            path,
            self._table_columns,
            self._identify,
            rows_of_task=lambda run: rows_of_case(self._plan.case_of(run)),
            choose_trusted=self._trusted_among,
        )
        with self._table:
            self.finished = np.zeros(self._plan.runs, bool)
            self.finished[list(self._table.finished)] = True
            yield

    @contextmanager
    def appending(self) -> Iterator[None]:
        """Let `add` be called. Outdated rows are replaced if the block succeeds."""
        with self._table.appending() as self._new_rows:
            yield

    def add(self, records: Mapping[int, Sequence[Record]]) -> None:
        """Write the rows of some runs, given by run number, unless the table has them already."""
        runs = [run for run in records if not self.finished[run]]
        self._new_rows.append(row for run in runs for row in self.rows_for(run, records[run]))

    def rows_for(self, run: int, records: Sequence[Record]) -> list[dict[str, Any]]:
        """A run's rows, as they are written."""
        shared = as_cells(self._plan.labels_of(run))
        shared |= {"setup": self._setups[self._plan.case_of(run)], "format": _FORMAT.version}
        return [
            shared | {self._heading_of[name]: value for name, value in record.items()}
            for record in records
        ]

    def records(self) -> Iterator[tuple[int, Record]]:
        """Each row of the finished table, with the number of its run."""
        return self._records_in(self.path)

    def _records_in(self, file: Path) -> Iterator[tuple[int, Record]]:
        for line, cells in read_rows(file, self._table_columns):
            with errors_at(f"{file}, line {line}"):
                found = self._run_and_row(cells)
            if found:
                run, row = found
                yield run, row.record

    def _rows_of_case(self, case: int) -> int:
        """How many rows each of a case's runs has."""
        timing = self.reading.timing
        if timing is None:
            return 1
        output = Output(every=timing.every, growth=timing.growth)
        return output.checked_count(self._lengths[case] or 0, limits.ROWS)

    def _trusted_among(self, files: list[Path]) -> list[Path]:
        """Choose the files whose values of the user's own measures can be used again.

        `files` is the table and, before it, any newer file of rows that were meant to replace it.
        A function may have changed unseen, so its values are kept only if the caller says `resume`.
        """
        if not self._own_measures:
            return files
        if not self._resume:
            return []
        if len(files) < 2:
            return files
        # A call was stopped while it replaced the rows. The present functions may be that call's,
        # or those that made the table. To tell, do again a run on which the two files differ.
        newer, older = files
        old_rows = {(run, row["generation"]): row for run, row in self._records_in(older)}
        for run, row in self._records_in(newer):
            if old_rows.get((run, row["generation"])) != row:
                case = self._plan.case_of(run)
                newer_is_right = self._reruns.reproduces(
                    case, self._plan.seed_of(run), row, self._own_measures
                )
                return [newer if newer_is_right else older]
        return [newer]

    def _identify(self, cells: Mapping[str, str]) -> StoredRow:
        """Say which run and generation a stored row is for. `StoredRow(None)` drops the row."""
        found = self._run_and_row(cells)
        if found is None:
            return StoredRow(None)
        run, row = found
        if any(row.record[name] is None for name in self._measures_never_empty):
            return StoredRow(None)  # a cell was cleared
        generation = row.record["generation"] if self.reading.timing else None
        return StoredRow(run, row.outdated, part=generation)

    def _run_and_row(self, cells: Mapping[str, str]) -> tuple[int, StudyRow] | None:
        """Parse a row, and return the number of its run with it.

        Another study's row is an error, except in a hidden table, where the result is None.
        """
        row = self._parse(cells)
        case = self._cases.get(row.setup)
        repeat = self._repeat_with(row.random_seed)
        if case is None or repeat is None:
            if self.hidden:
                return None
            cause = (
                "other settings or measures" if case is None else f"random_seed {row.random_seed}"
            )
            raise CellautoError(
                f"this row is from a run with {cause}, which is not in this study. "
                "Delete or move the file, or choose another with -o or --out-dir."
            )
        if not row.record:
            missing_column = next(name for name in self.header if name not in cells)
            raise CellautoError(
                f"the table lacks its column {missing_column}. Put it back, or delete the file."
            )
        return case * len(self._plan.seeds) + repeat, row

    def _repeat_with(self, random_seed: int) -> int | None:
        """The index of this random seed among the study's, or None if it is not one of them."""
        seeds = self._plan.seeds
        if isinstance(seeds, range):
            return seeds.index(random_seed) if random_seed in seeds else None
        return self._repeat_by_seed.get(random_seed)

    @cached_property
    def _repeat_by_seed(self) -> dict[int, int]:
        return {random_seed: repeat for repeat, random_seed in enumerate(self._plan.seeds)}

    def _parse(self, cells: Mapping[str, str]) -> StudyRow:
        """Read a row in any format. Its record is empty if the table lacks a column."""
        version = int(_number("format", cells["format"]))
        _FORMAT.check(version)
        setup = _number("setup", cells["setup"])
        if "e" in cells["setup"].lower():  # as in 1.23E+10
            raise CellautoError(
                f"a spreadsheet has rounded its setup to {cells['setup']}. Save the table with "
                "that column as whole numbers, or delete the row."
            )
        random_seed = whole_number(_number("random_seed", cells["random_seed"]), "its random_seed")
        labels = [cells.get(self._heading_of[axis.key], "") for axis in self._plan.axes]
        record: Record = {}
        if all(name in cells for name in self.header):
            record["generation"] = _number("generation", cells["generation"])
            for name in self.columns:
                text = cells[self._heading_of[name]]
                record[name] = _number(name, text) if text else None
        row = StudyRow(int(setup), random_seed, labels, record)
        return _FORMAT.upgraded(row, version, self._format_1)


def _number(name: str, text: str) -> float:
    """The finite number in a cell. A whole number stays an int, however large."""
    for kind in (int, float):
        with suppress(ValueError):
            number: float = kind(text)
            if abs(number) < math.inf:
                return number
    raise CellautoError(
        f"its {name} is {short_repr(text)}, not a number like 0.5. Mend it, or delete the row."
    )


def as_cells(row: Mapping[str, Any]) -> dict[str, Any]:
    """Escape a row, so that a spreadsheet will not read text as a formula or a rule as a date."""
    cells = {}
    for name, value in row.items():
        if isinstance(value, str):
            is_rule = standard_key(name) in _RULE_KEYS
            value = rule_to_cell(value) if is_rule else spreadsheet_text(value)
        cells[spreadsheet_text(name)] = value
    return cells
