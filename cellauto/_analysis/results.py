"""The CSV of results that a sweep streams to, and goes on from."""

import codecs
import csv
import io
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from cellauto._analysis.verdicts import EVIDENCE, VERDICTS
from cellauto._errors import CellautoError, RunError
from cellauto._files import spreadsheet_text, writing

FORMAT = "1"  # covers the method too: rows measured in different ways must not be mixed
SETTINGS = ("size", "soup_density", "generations", "soups", "random_seed")
COLUMNS = (
    *("rule", "verdict", *EVIDENCE, "agreeing"),
    *(f"{name}_{end}" for name in EVIDENCE for end in ("min", "max")),
    *(*SETTINGS, "format"),
)
HEADER = (",".join(COLUMNS) + "\n").encode()


def csv_lines(records: Iterable[Mapping[str, Any]]) -> bytes:
    text = io.StringIO()
    rows = ({**r, "rule": spreadsheet_text(r["rule"]), "format": FORMAT} for r in records)
    csv.DictWriter(text, COLUMNS, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def read_results(path: Path) -> Iterator[dict[str, str]]:
    """The whole rows of a results file, as text. A kill can leave the last line cut short."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(line for line in file if line.endswith("\n"))
        try:
            yield from rows
        except csv.Error:
            raise _damaged(path, rows.line_num + 1) from None


def _damaged(path: Path, line: int) -> CellautoError:
    return CellautoError(f"{path}, line {line}: this row is damaged. Delete from there on.")


class ResultsFile:
    """Rows are written in the order of the sweep, so its progress is simply their number."""

    def __init__(self, path: Path, expected: Iterable[Mapping[str, str]]) -> None:
        """`expected` gives the rule and settings of each row that the sweep will have."""
        self._path, self.rows = path, 0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab+") as file:
                file.seek(0)
                content = file.read()
        except OSError as error:
            raise CellautoError(
                f"cannot write {path}: {error.strerror}. Choose another place."
            ) from None
        # An editor or git may have added a byte order mark, or changed the line endings.
        start = content[: 2 * len(HEADER)].removeprefix(codecs.BOM_UTF8).replace(b"\r", b"")
        if not HEADER.startswith(start[: len(HEADER)]):
            raise CellautoError(
                f"{path} exists, and is not a file of sweep results. Choose another name."
            )
        wanted = iter(expected)
        for self.rows, row in enumerate(read_results(path), 1):
            self._require_match(row, next(wanted, None))
        self._length = content.rfind(b"\n") + 1
        with writing(path):
            os.truncate(path, self._length)
        if not self._length:
            self.append(HEADER)

    def _require_match(self, row: Mapping[str, str], wanted: Mapping[str, str] | None) -> None:
        if None in row or None in row.values() or row["verdict"] not in VERDICTS:
            raise _damaged(self._path, self.rows + 1)
        if wanted is None:
            cause = "it has more rows than this sweep"
        elif key := next((k for k, v in {"format": FORMAT, **wanted}.items() if row[k] != v), None):
            cause = f"its {key} is {row[key]}, and this sweep's is {wanted.get(key, FORMAT)}"
        else:
            return
        raise CellautoError(
            f"{self._path}, line {self.rows + 1}: this is from a sweep with different settings: "
            f"{cause}. Repeat the first command to go on, or choose another file."
        )

    def append(self, lines: bytes) -> None:
        with writing(self._path), self._path.open("ab") as file:
            if file.tell() != self._length:
                raise RunError(
                    f"another program is writing to {self._path}. Run one sweep at a time."
                )
            file.write(lines)
        self._length += len(lines)
