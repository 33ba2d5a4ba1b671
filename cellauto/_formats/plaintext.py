"""Pictures in text: `.` for a dead cell and `O` for a live one, below `!` comments."""

import io
import re
from collections.abc import Iterator

import numpy as np

from cellauto import _limits
from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.raw import RawPattern, Source
from cellauto._errors import CellautoError, warn
from cellauto._formats.lines import lines_of, require_two_states, time_notes, with_time_notes
from cellauto._formats.runs import read_runs
from cellauto._formats.sniffing import text_format

extensions = (".cells", ".txt")

_ALIVE = "Oo*Xx"
_AS_RUNS = str.maketrans(_ALIVE, "o" * len(_ALIVE))
_STRAY = re.compile(f"[^.{_ALIVE}]")


def recognises(source: Source) -> bool:
    return text_format(source) == "plaintext"


def read(source: Source) -> RawPattern:
    picture, width, height = io.StringIO(), 0, 0
    for row in _rows(source.text):
        picture.write(row + "$")
        width, height = max(width, len(row)), height + 1
    plane = read_runs(picture.getvalue().translate(_AS_RUNS), 1, "", multi_state=False)
    rule = re.search(r"(?im)^[ \t]*![ \t]*rule:[ \t]*(\S.*)", source.text)
    raw = RawPattern(Pattern(plane), rule[1].strip() if rule else None, size=(width, height))
    return with_time_notes(raw, source.text)


def _rows(text: str) -> Iterator[str]:
    """The picture's lines, stripped. A blank one is an empty row."""
    started, dotted = False, False
    indents: dict[int, int] = {}  # the first line that has each
    for number, line in enumerate(lines_of(text.rstrip()), 1):
        row = line.strip()
        # Inside the picture, # is likelier a live cell than a comment, and is not skipped.
        if row[:1] != "!" and (started or row[:1] not in ("", "#")):
            started, dotted = True, dotted or "." in row
            if row:
                indents.setdefault(line.index(row[0]), number)
            yield checked_row(number, row)
    if len(indents) > 1 and not dotted:
        raise _unclear_spaces(list(indents.values())[1])


def checked_row(number: int, row: str) -> str:
    if stray := _STRAY.search(row):
        if stray[0] == " " and "." not in row:
            raise _unclear_spaces(number)
        raise CellautoError(
            f"line {number}: {stray[0]!r} is not a cell. Use . for dead and O or * for alive."
        )
    return row


def _unclear_spaces(number: int) -> CellautoError:
    return CellautoError(
        f"line {number}: the spaces may be dead cells or indentation. "
        "Use . for a dead cell, and indent all rows alike."
    )


def write(raw: RawPattern) -> bytes:
    require_two_states(raw, "plaintext")
    box = raw.cells.box or Box(0, 0, 1, 1)
    if raw.size:
        box = Box(-(raw.size[0] // 2), -(raw.size[1] // 2), *raw.size)
    _limits.FILE_BYTES.check((box.width + 1) * box.height)
    picture = np.full((box.height, box.width + 1), ord("\n"), np.uint8)
    picture[:, :-1] = np.where(raw.cells.to_array(box), ord("O"), ord("."))
    comments = ["!Made with cellauto", *time_notes("!", raw)]
    if raw.rule not in (None, "B3/S23"):
        warn("Other programs read no rule or grid from a plaintext file. Use .rle to keep them.")
        comments.append(f"!Rule: {raw.rule}")
    return "\n".join([*comments, ""]).encode() + picture.tobytes()
