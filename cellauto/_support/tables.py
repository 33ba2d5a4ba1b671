"""Writing CSV tables, and reading ours back even if they were cut short or edited.

A job that is killed may leave half a row at the end of its table. A user who opens the table in a
spreadsheet may save it with a title above its header, other letter case, blank rows, other line
ends, or extra columns of their own, which are called notes here. `CsvReader` copes with all these.

A column's name is "folded" by stripping it and putting it in lower case.
"""

import csv
import io
import itertools
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from cellauto._support.errors import CellautoError

# How to open a CSV so that users' notes survive, whatever their encoding.
CSV_TEXT: dict[str, Any] = {"errors": "surrogateescape", "newline": ""}
_OTHER_SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars"}
_SAVE_AGAIN = "Save it as CSV in UTF-8, with commas between cells and points in decimals."
_MOST_ABOVE_HEADER = 20  # lines


@dataclass(frozen=True, slots=True)
class TableColumns:
    """The columns of one kind of table.

    The last column shows whether a row was written in full, so a truncated value in it must never
    look valid. A format number of one digit is suitable.
    """

    what: str  # the table's name in messages, such as "sweep results"
    names: Sequence[str]
    optional: Collection[str] = ()  # those of `names` that a file may lack, in lower case
    further: Sequence[str] = ()  # added after `names`, to any file that lacks them


def folded(name: str) -> str:
    """A column's name as it is compared."""
    return name.strip().lower()


def spelt_as(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    """Folded names, with those that are among `columns` in the spelling that they have there."""
    spellings = {folded(column): column for column in columns}
    return [spellings.get(name, name) for name in names]


class CsvReader:
    """One pass through a table. Its attributes describe the file as far as it has been read."""

    def __init__(self, path: Path, columns: TableColumns) -> None:
        self.top: list[list[str]] = []  # any title, and then the header
        self.names: list[str] = []  # of the file's columns, folded; empty if it has no header
        self.line_end = "\n"
        self.ends_cleanly = True  # whether the last line read has a line end
        self._path = path
        self._what = columns.what
        self._optional = columns.optional
        self._ours = [folded(name) for name in columns.names]  # as opposed to the user's notes
        self._required = [name for name in self._ours if name not in columns.optional]
        self._last_line = ""

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield (line number, cells) for each row below the header. A cut last row is left out."""
        last_whole_line = 0
        try:
            with self._path.open(encoding="utf-8-sig", **CSV_TEXT) as file:
                reader = csv.reader(
                    self._noting_line_ends(file), strict=True, skipinitialspace=True
                )
                self._find_header(reader)
                last_whole_line = reader.line_num
                optional_at = [n for n, name in enumerate(self.names) if name in self._optional]
                for cells in reader:
                    if self.ends_cleanly and len(cells) == len(self.names) - len(optional_at):
                        for index in optional_at:  # it was pasted in from a table without them
                            cells.insert(index, "")
                    if self.ends_cleanly or self._is_whole(cells):
                        last_whole_line = reader.line_num
                        yield last_whole_line, cells
        except csv.Error as error:
            if not self.names:
                raise self._not_our_table() from None
            was_cut = not self.ends_cleanly and reader.line_num <= last_whole_line + 1
            if not was_cut:
                raise self.damaged(last_whole_line + 1, f"{error}; check its quotes") from None
        except OSError as error:
            raise CellautoError(f"cannot read {self._path}: {error.strerror}.") from None

    def damaged(self, line: int, cause: str) -> CellautoError:
        """The error for a row that cannot be read."""
        return CellautoError(
            f"{self._path}, line {line}: this row is damaged ({cause}). Delete the row."
        )

    def _noting_line_ends(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            line_end = line[len(line.rstrip("\r\n")) :]
            self.line_end = line_end or self.line_end
            self.ends_cleanly = bool(line_end)
            self._last_line = line
            yield line

    def _find_header(self, reader: Iterator[list[str]]) -> None:
        for cells in itertools.islice(reader, _MOST_ABOVE_HEADER):
            self.top.append(cells)
            names = [folded(cell) for cell in cells]
            if set(names) >= set(self._required):
                if twice := [name for name in self._required if names.count(name) > 1]:
                    raise CellautoError(f"{self._path} has two columns {twice[0]}. Delete one.")
                self.names = names
                return
        # No header was found. That is acceptable only if the file holds the start of ours.
        start = folded("".join(",".join(cells) for cells in self.top))
        headers = ",".join(self._ours), ",".join(self._required)
        if not any(header.startswith(start) for header in headers):
            raise self._not_our_table()
        self.top = []  # the file is empty, or was cut inside its header

    def _is_whole(self, cells: list[str]) -> bool:
        """Whether a last row with no line end was saved so by an editor, rather than cut short."""
        if len(cells) < len(self.names):
            return False
        *earlier, last = self.names
        # Notes show that an editor saved the row. Otherwise its last needed cell must be filled.
        has_notes = any(cell for name, cell in zip(earlier, cells) if name not in self._ours)
        if has_notes or last not in self._required:
            return True
        return last == self._required[-1] and bool(cells[-1])

    def _not_our_table(self) -> CellautoError:
        """The error for a file without our header, with the cause if some line resembles it."""
        for line in (*(",".join(cells) for cells in self.top), self._last_line):
            text = line.lower()
            found = sum(name in text.replace("\0", "") for name in self._required)
            if 2 * found >= len(self._required):  # it has at least half of our columns' names
                return self._faulty_header(text)
        return CellautoError(
            f"{self._path} exists, and is not a file of {self._what}. Choose another name."
        )

    def _faulty_header(self, header: str) -> CellautoError:
        if "\0" in header:
            return CellautoError(f"{self._path} was saved as UTF-16. {_SAVE_AGAIN}")
        for separator, in_words in _OTHER_SEPARATORS.items():
            if separator in header:
                return CellautoError(
                    f"{self._path} has {in_words} between its cells. {_SAVE_AGAIN}"
                )
        names = {cell.strip() for cell in header.split(",")}
        lost = ", ".join(name for name in self._required if name not in names)
        return CellautoError(
            f"{self._path} lacks columns that {self._what} need: {lost}. "
            "Put them back, or choose another name."
        )


def read_rows(path: Path, columns: TableColumns) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line number, and its cells by column name.

    Our columns have our spelling, and any others are in lower case. Blank rows are skipped, and so
    are repeated headers.
    """
    reader = CsvReader(path, columns)
    required = [name for name in columns.names if folded(name) not in columns.optional]
    first_column = columns.names[0]
    names: list[str] = []
    for line, cells in reader.rows():
        names = names or spelt_as(columns.names, reader.names)
        row = dict(zip(names, map(str.strip, cells)))
        is_blank = not any(map(row.get, columns.names))
        is_header = row.get(first_column, "").lower() == first_column.lower()  # of a joined file
        if is_blank or is_header:
            continue
        if not all(name in row for name in required) or any(cells[len(names) :]):
            raise reader.damaged(line, f"it has {len(cells)} cells, not {len(names)}")
        yield line, row


def require_no_results(path: Path, unless_has: str | None = None) -> None:
    """Refuse to write another kind of CSV over the table of a study, a sweep or a search.

    A table with the column `unless_has` is of the kind being written, and may be replaced.
    """
    if not os.path.isfile(path):
        return
    with suppress(OSError), path.open(encoding="utf-8-sig", **CSV_TEXT) as file:
        for line in itertools.islice(file, _MOST_ABOVE_HEADER):
            names = set(re.findall(r"\w+", line.lower()))  # whatever separates them
            # All such tables have the column "format". A study's has "setup", the others "soups".
            if "format" in names and names & {"setup", "soups"} and unless_has not in names:
                raise CellautoError(
                    f"{path} holds the finished rows of a study, a sweep or a search, and this "
                    "output would replace them. Choose another name, or delete the file."
                )


def write_csv(file: IO[str], rows: Iterable[Iterable[Any]], line_end: str = "\n") -> None:
    """Write rows of cells to a file that was opened with `CSV_TEXT`. None is an empty cell."""
    csv.writer(file, lineterminator=line_end).writerows(rows)


def csv_bytes(rows: Iterable[Iterable[Any]], line_end: str = "\n") -> bytes:
    """Rows of cells as the content of a CSV file."""
    text = io.StringIO()
    write_csv(text, rows, line_end)
    return text.getvalue().encode(errors=CSV_TEXT["errors"])
