"""Reading our CSV tables back, after a kill or a visit to a spreadsheet."""

import csv
import io
import itertools
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from cellauto._support.errors import CellautoError

CSV_TEXT: dict[str, Any] = {"errors": "surrogateescape", "newline": ""}  # keeps notes intact
_SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars"}
_SAVE_AGAIN = "Save it as CSV in UTF-8, with commas between cells and points in decimals."
_MOST_ABOVE_HEADER = 20  # lines


def folded(name: str) -> str:
    return name.strip().lower()


class Sheet:
    """One reading of a file. The last of `columns` must be one that a cut cannot leave valid."""

    def __init__(
        self, path: Path, columns: Sequence[str], what: str, optional: Collection[str]
    ) -> None:
        self._path, self._ours, self._what = path, list(map(folded, columns)), what
        self._optional = optional
        self._columns = [name for name in self._ours if name not in optional]
        self.top: list[list[str]] = []  # the header, after any title
        self.names: list[str] = []
        self.line_end, self.ends_cleanly, self._last_line = "\n", True, ""

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header and its line, but for one that a kill cut short."""
        try:
            with self._path.open(encoding="utf-8-sig", **CSV_TEXT) as file:
                reader = csv.reader(self._watched(file), strict=True, skipinitialspace=True)
                self._find_header(reader)
                ended = reader.line_num
                gaps = [n for n, name in enumerate(self.names) if name in self._optional]
                for cells in reader:
                    if self.ends_cleanly and len(cells) == len(self.names) - len(gaps):
                        for gap in gaps:  # it was pasted in from a table without them
                            cells.insert(gap, "")
                    if self.ends_cleanly or self._is_whole(cells):
                        yield (ended := reader.line_num), cells
        except csv.Error as error:
            if not self.names:
                raise self._refusal() from None
            if self.ends_cleanly or reader.line_num > ended + 1:
                raise self.damaged(ended + 1, f"{error}; check its quotes") from None
        except OSError as error:
            raise CellautoError(f"cannot read {self._path}: {error.strerror}.") from None

    def damaged(self, line: int, cause: str) -> CellautoError:
        return CellautoError(
            f"{self._path}, line {line}: this row is damaged ({cause}). Delete the row."
        )

    def _watched(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            end = line[len(line.rstrip("\r\n")) :]
            self.line_end, self.ends_cleanly = end or self.line_end, bool(end)
            self._last_line = line
            yield line

    def _find_header(self, reader: Iterator[list[str]]) -> None:
        for _, cells in zip(range(_MOST_ABOVE_HEADER), reader):
            self.top.append(cells)
            names = list(map(folded, cells))
            if set(names) >= set(self._columns):
                if twice := [name for name in self._columns if names.count(name) > 1]:
                    raise CellautoError(f"{self._path} has two columns {twice[0]}. Delete one.")
                self.names = names
                return
        begun = folded("".join(map(",".join, self.top)))
        if not any(",".join(header).startswith(begun) for header in (self._ours, self._columns)):
            raise self._refusal()
        self.top = []  # the file is empty, or was cut inside its header

    def _is_whole(self, cells: list[str]) -> bool:
        """For a last row with no line end, which is how some editors save."""
        if len(cells) < len(self.names):
            return False
        noted = any(cell for name, cell in zip(self.names[:-1], cells) if name not in self._ours)
        last = self.names[-1]
        return noted or last not in self._columns or (last == self._columns[-1] and bool(cells[-1]))

    def _refusal(self) -> CellautoError:
        for line in (*map(",".join, self.top), self._last_line):
            text = line.lower()
            if (
                sum(name in text.replace("\0", "") for name in self._columns)
                < len(self._columns) / 2
            ):
                continue
            if "\0" in text:
                return CellautoError(f"{self._path} was saved as UTF-16. {_SAVE_AGAIN}")
            for mark, marks in _SEPARATORS.items():
                if mark in text:
                    return CellautoError(
                        f"{self._path} has {marks} between its cells. {_SAVE_AGAIN}"
                    )
            names = {cell.strip() for cell in text.split(",")}
            lost = ", ".join(name for name in self._columns if name not in names)
            return CellautoError(
                f"{self._path} lacks columns that {self._what} need: {lost}. "
                "Put them back, or choose another name."
            )
        return CellautoError(
            f"{self._path} exists, and is not a file of {self._what}. Choose another name."
        )


def read_rows(
    path: Path, columns: Sequence[str], what: str, optional: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells: by the names in `columns`, and any others in lower case."""
    sheet, names = Sheet(path, columns, what, optional), None
    needed = [name for name in columns if folded(name) not in optional]
    for line, cells in sheet.rows():
        names = names or spelt_as(columns, sheet.names)
        row = dict(zip(names, map(str.strip, cells)))
        if not any(map(row.get, columns)) or row.get(columns[0], "").lower() == columns[0].lower():
            continue  # a blank row, or the header of a second file joined on
        if not all(name in row for name in needed) or any(cells[len(names) :]):
            raise sheet.damaged(line, f"it has {len(cells)} cells, not {len(names)}")
        yield line, row


def spelt_as(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    ours = {folded(column): column for column in columns}
    return [ours.get(name, name) for name in names]


def require_no_results(path: Path, unless_has: str | None = None) -> None:
    """Refuse to write another kind of CSV over the table of a study, a sweep or a search.

    A table with the column `unless_has` is of the kind being written, and may be replaced.
    """
    if not os.path.isfile(path):
        return
    with suppress(OSError), path.open(encoding="utf-8-sig", **CSV_TEXT) as file:
        for line in itertools.islice(file, _MOST_ABOVE_HEADER):
            names = set(re.findall(r"\w+", line.lower()))  # whatever separates them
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
