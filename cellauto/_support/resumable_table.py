"""A CSV that grows as a long job runs, and that the same job resumes from after a stop.

A job is made of tasks, each with a key and one or more rows. The job says what it makes of each
stored row, and the table works out which tasks are finished.

The table's rows are never deleted before their replacements exist. While some are outdated, new
rows go to a hidden file beside it, and the two are merged when the job succeeds. Users may add
columns of their own, called notes here, and a replacement row keeps the old row's notes.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from cellauto._support.errors import CellautoError, RunError
from cellauto._support.files import atomic_write, hidden_beside, locked, reporting_write_errors
from cellauto._support.tables import (
    CSV_TEXT,
    CsvReader,
    TableColumns,
    csv_bytes,
    folded,
    read_rows,
    spelt_as,
    write_csv,
)


class StoredRow(NamedTuple):
    """What a job makes of one row of its table."""

    key: Hashable | None  # of its task; None if the row is of no use and may be dropped
    outdated: bool = False  # whether it must be replaced
    value: Any = None  # anything that the job wants back from it
    part: Hashable = None  # tells apart the rows of one task, such as by their generation


class ResumableTable:
    """One job's table. Entering it locks it against other jobs, and reads what it holds.

    `identify` is given each stored row's cells. For a row of another job it raises a
    `CellautoError` to refuse the table, or gives a key that the job does not ask about to leave
    the row alone. `rows_of_task` gives how many rows a finished task has, if that must be exact.
    `choose_trusted` picks the files whose rows may be used, from those that exist, newest first.
    """

    def __init__(
        self,
        path: Path,
        columns: TableColumns,
        identify: Callable[[Mapping[str, str]], StoredRow],
        rows_of_task: Callable[[Any], int] | None = None,
        choose_trusted: Callable[[list[Path]], list[Path]] = list,
    ) -> None:
        self.path = path
        self.finished: dict[Any, Any] = {}  # the value of a row of each finished task, by key
        self.outdated: dict[Any, Any] = {}  # the same for tasks that have only outdated rows
        self._columns = columns
        self._identify = identify
        self._rows_of_task = rows_of_task
        self._choose_trusted = choose_trusted
        self._replacements = hidden_beside(path, "new")
        self._to_replace: set[Hashable] = set()  # the tasks whose rows in the table are outdated
        self._lines_to_drop: dict[Path, set[int]] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(locked(self.path))
            self._read()
            self._lock = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    def _read(self) -> None:
        if not os.path.isfile(self.path):  # to delete the table is to start afresh
            self._replacements.unlink(missing_ok=True)
        files = [file for file in (self._replacements, self.path) if os.path.isfile(file)]
        trusted = self._choose_trusted(files)
        for file in files:
            self._read_file(file, file in trusted)

    def _read_file(self, file: Path, is_trusted: bool) -> None:
        """Sort one file's tasks into finished, outdated and unusable, and note the lines to drop.

        The file of replacements is read before the table, so its finished tasks take precedence.
        """
        counts: Counter[Hashable] = Counter()
        values: dict[Hashable, Any] = {}
        outdated: set[Hashable] = set()
        for _, row in self._rows_in(file):
            counts[row.key] += 1
            values.setdefault(row.key, row.value)
            if row.outdated or not is_trusted:
                outdated.add(row.key)
        unusable = {key for key, count in counts.items() if not self._is_whole(key, count)}
        outdated -= unusable
        for key, value in values.items():
            if key in unusable or key in self.finished:
                continue
            if key in outdated:
                self.outdated[key] = value
            else:
                self.finished[key] = value
        if file == self.path:
            self._to_replace = outdated
        else:  # outdated replacements are dropped, since the table still has the original rows
            unusable |= outdated
            self.outdated.clear()
        if unusable:
            lines = {line for line, row in self._rows_in(file) if row.key in unusable}
            self._lines_to_drop[file] = lines

    def _is_whole(self, key: Hashable | None, count: int) -> bool:
        """Whether a task has exactly the number of rows that it should.

        A job that was killed may have left too few, and joining two files may have doubled them.
        """
        if key is None:
            return False
        return self._rows_of_task is None or count == self._rows_of_task(key)

    def _rows_in(self, file: Path) -> Iterator[tuple[int, StoredRow]]:
        for line, cells in read_rows(file, self._columns):
            try:
                yield line, self._identify(cells)
            except CellautoError as error:
                raise CellautoError(f"{file}, line {line}: {error}") from None

    @contextmanager
    def appending(self) -> Iterator["RowAppender"]:
        """Open the table for new rows. Outdated rows are replaced if the block succeeds."""
        table = self._appender(self.path)
        if not self._to_replace and not os.path.isfile(self._replacements):
            yield table
            return
        yield self._appender(self._replacements)
        self._merge()

    def _appender(self, file: Path) -> "RowAppender":
        return RowAppender(file, self._columns, self._lines_to_drop.get(file, ()))

    def _merge(self) -> None:
        """Move the replacements into the table."""
        new_rows = {line: (row.key, row.part) for line, row in self._rows_in(self._replacements)}
        replaced = self._to_replace | {key for key, _ in new_rows.values()}
        old_rows = {
            line: (row.key, row.part)
            for line, row in self._rows_in(self.path)
            if row.key in replaced
        }
        layout = _layout_of(self.path, self._columns)
        rows = self._merged_rows(layout.names, old_rows, new_rows)
        _rewrite(self.path, layout.top, rows, layout.line_end)
        self._replacements.unlink()

    def _merged_rows(
        self, names: list[str], old_rows: Mapping[int, Hashable], new_rows: Mapping[int, Hashable]
    ) -> Iterator[list[str]]:
        """The rows that stay, then the new ones with the user's notes from those they replace.

        `old_rows` identifies the table's rows that go, and `new_rows` the replacements, by line.
        """
        ours = {folded(name) for name in (*self._columns.names, *self._columns.further)}
        notes = {}
        for line, cells in CsvReader(self.path, self._columns).rows():
            if line not in old_rows:
                yield cells
            elif any(cell for name, cell in zip(names, cells) if name not in ours):
                notes[old_rows[line]] = cells
        replacements = CsvReader(self._replacements, self._columns)
        for line, cells in replacements.rows():
            values = dict(zip(replacements.names, cells))
            old_cells = _padded(notes.get(new_rows.get(line), []), len(names))
            yield [values.get(name, old_cell) for name, old_cell in zip(names, old_cells)]


class RowAppender:
    """Adds rows to the end of one file, in that file's own order of columns."""

    def __init__(self, path: Path, columns: TableColumns, lines_to_drop: Collection[int]) -> None:
        layout = _layout_of(path, columns)
        needed = columns.further if layout.names else [*columns.names, *columns.further]
        added = [name for name in needed if folded(name) not in layout.names]
        self._path = path
        self._names = spelt_as(columns.names, layout.names) + added
        self._line_end = layout.line_end
        # Before appending, rewrite the file if it needs new columns, or has bad or unfinished rows.
        if added or lines_to_drop or not layout.ends_cleanly:
            *title, header = layout.top or [[]]  # any rows above the header, and then the header
            stored = CsvReader(path, columns).rows() if layout.names else ()
            kept = (cells for line, cells in stored if line not in lines_to_drop)
            rows = (_padded(cells, len(self._names)) for cells in kept)
            _rewrite(path, [*title, header + added], rows, self._line_end)
        self._length = path.stat().st_size

    def append(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Write rows, whose cells go by the names of their columns."""
        data = csv_bytes((map(row.get, self._names) for row in rows), self._line_end)
        with reporting_write_errors(self._path), self._path.open("ab") as file:
            if file.tell() != self._length:
                raise RunError(
                    f"another program is writing to {self._path}. Run one at a time, "
                    "and save it from a spreadsheet only between runs."
                )
            self._length += file.write(data)


def _padded(cells: list[str], length: int) -> list[str]:
    return cells + [""] * (length - len(cells))


def _layout_of(path: Path, columns: TableColumns) -> CsvReader:
    """A reader that has been through the whole file, and so knows its header and line ends."""
    reader = CsvReader(path, columns)
    if path.exists():
        for _ in reader.rows():
            pass
    return reader


def _rewrite(path: Path, top: list[list[str]], rows: Iterable[list[str]], line_end: str) -> None:
    with (
        atomic_write(path) as draft,
        reporting_write_errors(path),
        draft.open("w", encoding="utf-8", **CSV_TEXT) as file,
    ):
        write_csv(file, top, line_end)
        write_csv(file, rows, line_end)
