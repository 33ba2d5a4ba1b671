"""A CSV of a study's rows, which grows as runs finish and is what a stopped study goes on from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._jobs.request import Request
from cellauto._jobs.run.identity import plugin_digests
from cellauto._jobs.study.format_1 import Format1
from cellauto._jobs.study.plan import Plan
from cellauto._jobs.study.reruns import Reruns
from cellauto._jobs.study.schema import StudySchema
from cellauto._jobs.study.setups import case_numbers, setups_for
from cellauto._jobs.study.tasks import Reading
from cellauto._measures.meter import Number
from cellauto._measures.recorders import Record
from cellauto._outputs.options import Output
from cellauto._patterns.fingerprints import fingerprint
from cellauto._rules.in_tables import rule_to_cell
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, whole_number
from cellauto._support.fields import standard_key
from cellauto._support.files import spreadsheet_text
from cellauto._support.growing_table import Columns, GrowingTable, StoredRow
from cellauto._support.tables import read_rows

FORMAT = 2
BOOKKEEPING = "setup", "format"
_WHAT = "study results"
_RULE_KEYS = "rule", "rule.name"
_ALWAYS_KNOWN = {
    *("population", "density", "births", "deaths", "changed"),
    *("entropy", "difference", "clusters", "largest_cluster"),
}


class _Stored(NamedTuple):
    """One row of the table, as read."""

    line: int
    run: int | None  # None if the row is of no use
    generation: Number = None
    outdated: bool = False


class RunTable:
    """A study's rows for one reading.

    A row is known by its `setup` and `random_seed`, whatever a spreadsheet does to its labels.
    """

    def __init__(self, plan: Plan, survey: StudySchema, reading: Reading, request: Request) -> None:
        self.reading = reading
        self.columns = [column for name in reading.measures for column in survey.columns[name]]
        self._plan = plan
        self._survey = survey
        names = [*(axis.key for axis in plan.axes), "random_seed", "generation", *self.columns]
        self._cells_of = {name: spreadsheet_text(name) for name in names}
        self.header = [*self._cells_of.values(), *BOOKKEEPING]
        needed = {"random_seed", "generation", *BOOKKEEPING}
        self._optional = {name.lower() for name in self.header} - needed

        self._own = [name for name in reading.measures if name in request.measures]
        self._resume = request.resume
        others = [name for name in reading.measures if name not in self._own]
        self._never_empty = [name for name in others if name in _ALWAYS_KNOWN]
        digest = fingerprint(
            [reading.timing, sorted(others), sorted(self._own), plugin_digests(others)]
        )
        self._setups = setups_for(case_numbers(survey.digests), int(digest, 16))
        self._cases = {setup: case for case, setup in self._setups.items()}
        self._reruns = Reruns(plan, survey, reading, request.measures)
        self._format_1 = Format1(plan, reading, self._reruns)
        self._seeds = plan.seeds if isinstance(plan.seeds, range) else None
        self._seed_numbers = {} if self._seeds else {s: n for n, s in enumerate(plan.seeds)}

    def _rows_a_run(self, case: int) -> int:
        if not (timing := self.reading.timing):
            return 1
        output = Output(every=timing.every, growth=timing.growth)
        return output.checked_count(self._survey.lengths[case] or 0, limits.ROWS)

    def take_stock(self, path: Path, hidden: bool) -> None:
        """Find which runs are `finished`. Nothing is written until it is `growing`."""
        self.path = path
        self.hidden = hidden
        self._table = GrowingTable(path, Columns(_WHAT, self.header))
        files = self._table.files()
        trusted = self._trusted_among(files)
        rows_a_case = [self._rows_a_run(case) for case in range(self._plan.cases)]
        wanted = np.repeat(rows_a_case, len(self._plan.seeds))
        self.finished = np.zeros(self._plan.runs, bool)
        self._whole: dict[Path, Array] = {}  # for each file, the runs that it has once and in full
        self._outdated: dict[Path, Array | None] = {}
        for file in files:
            counts = np.zeros(self._plan.runs, np.int64)
            outdated = np.full(self._plan.runs, file not in trusted)
            for row in self._stored_in(file):
                if row.run is not None:
                    counts[row.run] += 1
                    outdated[row.run] |= row.outdated
            self._whole[file] = counts == wanted
            self._outdated[file] = outdated
            self.finished |= self._whole[file] & ~outdated

    def _trusted_among(self, files: list[Path]) -> list[Path]:
        """The files whose numbers hold for the user's own measures. The newer file is first."""
        if not self._own:
            return files
        if not self._resume:
            return []
        if len(files) < 2:
            return files
        # A call was stopped while it replaced the rows. The caller may mean that call's measures
        # or the table's, so a run on which the two differ decides.
        newer, older = files
        old_rows = {(run, row["generation"]): row for run, row in self._records_in(older)}
        for run, row in self._records_in(newer):
            if old_rows.get((run, row["generation"])) != row:
                job = self._plan.case_of(run), self._plan.seed_of(run)
                return [newer if self._reruns.give(*job, row, self._own) else older]
        return [newer]

    @contextmanager
    def growing(self) -> Iterator[None]:
        """Take new rows. Rows of a run that was cut short, or is there twice, are dropped."""
        with self._table.growing(self._judged) as self._new_rows:
            # What was cut short has been dropped, and so have any outdated replacements.
            self._whole.clear()
            self._outdated = {self.path: self._outdated.get(self.path)}
            yield

    def _judged(self, file: Path) -> Iterator[StoredRow]:
        whole = self._whole.get(file)
        outdated = self._outdated.get(file)
        for row in self._stored_in(file):
            if row.run is None or (whole is not None and not whole[row.run]):
                yield StoredRow(row.line, None)
                continue
            key = row.run, row.generation if self.reading.timing else None
            yield StoredRow(row.line, key, outdated is not None and bool(outdated[row.run]))

    def _stored_in(self, file: Path) -> Iterator[_Stored]:
        for line, cells in read_rows(file, self.header, _WHAT, self._optional):
            with errors_at(f"{file}, line {line}"):
                run = self._run_of(cells)
            if run is None:
                yield _Stored(line, None)
                continue
            with errors_at(f"{file}, line {line}"):
                record = self._record(cells)
            if any(record[name] is None for name in self._never_empty):  # a cell was cleared
                yield _Stored(line, None)
                continue
            outdated = self._number(cells, "format") == 1 and self._format_1.is_outdated(
                self._plan.case_of(run), self._number(cells, "setup"), record
            )
            yield _Stored(line, run, record["generation"], outdated)

    def _run_of(self, cells: Mapping[str, str]) -> int | None:
        """The number of a row's run. Another study's row is refused or, if hidden, has none."""
        seed = self._number(cells, "random_seed", needed=True)
        number = self._seed_numbers.get(seed)
        if self._seeds and seed in self._seeds:
            number = self._seeds.index(seed)
        case = self._case_of(cells)
        if case is not None and number is not None:
            return case * len(self._plan.seeds) + number
        if self.hidden:
            return None
        cause = "other settings or measures" if case is None else f"random_seed {seed}"
        raise CellautoError(
            f"this row is from a run with {cause}, which is not in this study. "
            "Delete or move the file, or choose another with -o or --out-dir."
        )

    def _case_of(self, cells: Mapping[str, str]) -> int | None:
        setup = self._number(cells, "setup", needed=True)
        version = self._number(cells, "format", needed=True)
        if version > FORMAT:
            raise CellautoError("it is from a later cellauto. Upgrade to read it.")
        if "e" in cells["setup"].lower():
            raise CellautoError(
                f"a spreadsheet has rounded its setup to {cells['setup']}. Save the table with "
                "that column as whole numbers, or delete the row."
            )
        if version == FORMAT:
            return self._cases.get(setup)
        case = self._format_1.case_with(setup)
        if case is not None or not all(name in cells for name in self.header):
            return case
        labels = [cells[self._cells_of[axis.key]] for axis in self._plan.axes]
        seed = whole_number(self._number(cells, "random_seed"), "its random_seed", 0)
        return self._format_1.case_by_rerunning(labels, seed, self._record(cells))

    def _number(self, cells: Mapping[str, str], name: str, needed: bool = False) -> Any:
        text = cells[self._cells_of.get(name, name)]
        if not (text or needed):
            return None
        for kind in (int, float):
            with suppress(ValueError):
                number = kind(text)
                if abs(number) < float("inf"):
                    return number
        raise CellautoError(
            f"its {name} is {short_repr(text)}, not a number like 0.5. Mend it, or delete the row."
        )

    def _record(self, cells: Mapping[str, str]) -> Record:
        if lost := [name for name in self.header if name not in cells]:
            raise CellautoError(
                f"the table lacks its column {lost[0]}. Put it back, or delete the file."
            )
        record: dict[str, Number] = {"generation": self._number(cells, "generation", needed=True)}
        return record | {name: self._number(cells, name) for name in self.columns}

    def rows_for(self, run: int, records: Sequence[Record]) -> list[dict[str, Any]]:
        """A run's rows, as they are written."""
        named = as_cells(self._plan.labels_of(run))
        named |= {"setup": self._setups[self._plan.case_of(run)], "format": FORMAT}
        return [named | {self._cells_of[k]: v for k, v in record.items()} for record in records]

    def add(self, records: Mapping[int, Sequence[Record]]) -> None:
        """Write the rows of some runs, by their numbers. Those that it has already are left out."""
        new = (self.rows_for(run, each) for run, each in records.items() if not self.finished[run])
        self._new_rows.append(row for rows in new for row in rows)

    def records(self) -> Iterator[tuple[int, Record]]:
        """Each row of the finished table, and the number of its run."""
        return self._records_in(self.path)

    def _records_in(self, file: Path) -> Iterator[tuple[int, Record]]:
        for line, cells in read_rows(file, self.header, _WHAT, self._optional):
            with errors_at(f"{file}, line {line}"):
                run = self._run_of(cells)
                record = None if run is None else self._record(cells)
            if run is not None and record is not None:
                yield run, record


def as_cells(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row in which a spreadsheet takes no text for a formula, and no rule for a date."""
    cells = {}
    for name, value in row.items():
        if isinstance(value, str):
            is_rule = standard_key(name) in _RULE_KEYS
            value = rule_to_cell(value) if is_rule else spreadsheet_text(value)
        cells[spreadsheet_text(name)] = value
    return cells
