"""Pictures in text: `.` for a dead cell and `O` for a live one, below `!` comments."""

import re

import numpy as np

from cellauto import _limits
from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern, Source
from cellauto._errors import CellautoError, warn
from cellauto._formats.lines import require_two_states, time_notes, with_time_notes
from cellauto._formats.sniffing import text_format

extensions = (".cells", ".txt")

_ALIVE = "Oo*Xx"
_STRAY = re.compile(f"[^.{_ALIVE}]")


def recognises(source: Source) -> bool:
    return text_format(source) == "plaintext"


def read(source: Source) -> RawPattern:
    rows = _rows(source.text)
    size = max((len(row) for _, row in rows), default=0), len(rows)
    rule = re.search(r"(?im)^[ \t]*![ \t]*rule:[ \t]*(\S.*)", source.text)
    raw = RawPattern(Pattern(read_picture(rows)), rule[1].strip() if rule else None, size=size)
    return with_time_notes(raw, source.text)


def _rows(text: str) -> list[tuple[int, str]]:
    """The picture's lines with their numbers. A blank one is an empty row."""
    rows: list[tuple[int, str]] = []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        mark = line.lstrip()[:1]
        # Inside the picture, # is likelier a live cell than a comment, and is not skipped.
        if mark != "!" and (rows or mark not in ("", "#")):
            rows.append((number, line))
    if not any("." in row for _, row in rows):
        indents = [(number, len(row) - len(row.lstrip())) for number, row in rows if row.strip()]
        for number, indent in indents:
            if indent != indents[0][1]:
                raise CellautoError(
                    f"line {number}: the spaces may be dead cells or indentation. "
                    "Use . for a dead cell, or indent all rows alike."
                )
    return [(number, row.strip()) for number, row in rows]


def read_picture(rows: list[tuple[int, str]]) -> Plane:
    """From numbered lines, one a row."""
    for number, row in rows:
        if stray := _STRAY.search(row):
            raise CellautoError(
                f"line {number}: {stray[0]!r} is not a cell. Use . for dead and O or * for alive."
            )
    text = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8)
    starts = np.cumsum([0] + [len(row) for _, row in rows])
    live = np.flatnonzero(text != ord("."))
    ys = np.searchsorted(starts, live, side="right") - 1
    return Plane.from_points(live - starts[ys], ys)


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
