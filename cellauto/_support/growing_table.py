"""A CSV that grows as a long job runs, and that the same job goes on from after a stop.

The table's rows are never deleted before their replacements exist. While some are outdated,
new ones go to a hidden file beside it, and the two are merged when the job succeeds.
"""

import csv
import io
import os
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from cellauto._support.errors import RunError
from cellauto._support.files import atomic_write, hidden_beside, reporting_write_errors
from cellauto._support.tables import CSV_TEXT, Sheet, folded, spelt_as


@dataclass(frozen=True, slots=True)
class Columns:
    """The columns of one kind of table."""

    what: str  # its name in messages
    names: Sequence[str]
    optional: Collection[str] = ()  # among `names`, but not added to a file that lacks them
    further: Sequence[str] = ()  # added after `names`, to any file


class StoredRow(NamedTuple):
    """A stored row's line, its key, and whether it must be measured again."""

    line: int
    key: Hashable | None  # shared with the row that would replace it; None if it is of no use
    outdated: bool = False


class GrowingTable:
    """A table that takes rows in its own order of columns, and keeps the notes that users add.

    Hold `exclusive(path)` from before the first look at it until it is finished.
    """

    def __init__(self, path: Path, columns: Columns) -> None:
        self.path = path
        self._columns = columns
        self._replacements = hidden_beside(path, "new")
        if not os.path.isfile(path):  # to delete the table is to start afresh
            self._replacements.unlink(missing_ok=True)

    @property
    def is_being_replaced(self) -> bool:
        """Whether a job has measured some rows again, and has not finished."""
        return os.path.isfile(self._replacements)

    def files(self) -> list[Path]:
        """The files that hold its rows, with the newer first."""
        return [file for file in (self._replacements, self.path) if os.path.isfile(file)]

    @contextmanager
    def growing(self, rows_in: Callable[[Path], Iterable[StoredRow]]) -> Iterator["Appender"]:
        """Open the table for new rows. `rows_in` judges the rows in one of its `files`."""
        useless = set()
        has_outdated = False
        for row in rows_in(self.path) if os.path.isfile(self.path) else ():
            if row.key is None:
                useless.add(row.line)
            elif row.outdated:
                has_outdated = True
        table = Appender(self.path, self._columns, useless)
        if not (has_outdated or self.is_being_replaced):
            yield table
            return
        earlier = rows_in(self._replacements) if self.is_being_replaced else ()
        useless = {row.line for row in earlier if row.key is None or row.outdated}
        yield Appender(self._replacements, self._columns, useless)
        self._merge(rows_in)

    def _merge(self, rows_in: Callable[[Path], Iterable[StoredRow]]) -> None:
        """Put the new rows in the table, each with the notes of the row that it replaces."""
        new_keys = {row.line: row.key for row in rows_in(self._replacements)}
        replaced = set(new_keys.values())
        old_keys = {
            row.line: row.key for row in rows_in(self.path) if row.outdated or row.key in replaced
        }
        ours = set(map(folded, [*self._columns.names, *self._columns.further]))
        old = _sheet(self.path, self._columns)
        new = _sheet(self._replacements, self._columns)

        def merged() -> Iterator[list[str]]:
            notes = {}
            for line, cells in old.rows():
                if line not in old_keys:
                    yield cells
                elif any(cell for name, cell in zip(old.names, cells) if name not in ours):
                    notes[old_keys[line]] = cells
            for line, cells in new.rows():
                values = dict(zip(new.names, cells))
                old_cells = notes.get(new_keys.get(line), [])
                old_cells = old_cells + [""] * (len(old.names) - len(old_cells))
                yield [values.get(name, cell) for name, cell in zip(old.names, old_cells)]

        layout = _layout_of(self.path, self._columns)
        _rewrite(self.path, layout.top, merged(), layout.line_end)
        self._replacements.unlink()


class Appender:
    """Adds rows to the end of one file, after it has dropped the rows on the `dropped` lines."""

    def __init__(self, path: Path, columns: Columns, dropped: Collection[int]) -> None:
        layout = _layout_of(path, columns)
        needed = columns.further if layout.names else [*columns.names, *columns.further]
        added = [name for name in needed if folded(name) not in layout.names]
        self._path = path
        self._names = spelt_as(columns.names, layout.names) + added
        self._line_end = layout.line_end
        if added or dropped or not layout.ends_cleanly:
            *title, header = layout.top or [[]]
            stored = _sheet(path, columns).rows() if layout.names else ()
            kept = (self._padded(cells) for line, cells in stored if line not in dropped)
            _rewrite(path, [*title, header + added], kept, self._line_end)
        self._length = path.stat().st_size

    def _padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (len(self._names) - len(cells))

    def append(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Write rows, whose cells go by the names of their columns."""
        text = io.StringIO()
        table = csv.writer(text, lineterminator=self._line_end)
        table.writerows(map(row.get, self._names) for row in rows)
        with reporting_write_errors(self._path), self._path.open("ab") as file:
            if file.tell() != self._length:
                raise RunError(
                    f"another program is writing to {self._path}. Run one at a time, "
                    "and save it from a spreadsheet only between runs."
                )
            self._length += file.write(text.getvalue().encode(errors="surrogateescape"))


def _sheet(path: Path, columns: Columns) -> Sheet:
    return Sheet(path, columns.names, columns.what, columns.optional)


def _layout_of(path: Path, columns: Columns) -> Sheet:
    """A sheet that has been read to its end, and so knows the file's header and line ends."""
    sheet = _sheet(path, columns)
    if path.exists():
        for _ in sheet.rows():
            pass
    return sheet


def _rewrite(path: Path, top: list[list[str]], rows: Iterable[list[str]], line_end: str) -> None:
    with (
        atomic_write(path) as draft,
        reporting_write_errors(path),
        draft.open("w", encoding="utf-8", **CSV_TEXT) as file,
    ):
        table = csv.writer(file, lineterminator=line_end)
        table.writerows(top)
        table.writerows(rows)
