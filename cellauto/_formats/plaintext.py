"""Pictures in text: `.` for a dead cell and `O` for a live one, below `!` comments."""

import re

import numpy as np

from cellauto import _limits
from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern, Source
from cellauto._errors import CellautoError, warn
from cellauto._formats.lines import first_line, require_two_states

extensions = (".cells", ".txt")

_ALIVE = "Oo*Xx"
_STRAY = re.compile(f"[^.{_ALIVE}]")


def recognises(source: Source) -> bool:
    if re.search(r"[$=]", re.sub(r"(?m)^[ \t]*[!#].*", "", source.text)):
        return False
    if re.match(r"(?i)\s*#(?:Life\s*1\.0|MCell)", source.text):
        return False
    row = first_line(source.text, "!#").rstrip()
    commented = re.match(r"\s*!\s*\S", source.text)
    return bool(commented or (row and not _STRAY.search(row)))


def read(source: Source) -> RawPattern:
    rows: list[tuple[int, str]] = []
    for number, line in enumerate(source.text.split("\n"), 1):
        line = line.strip()
        if not line.startswith(("!", "#")) and (line or rows):  # a blank line is an empty row
            rows.append((number, line))
    plane = read_picture(rows)
    size = max((len(row) for _, row in rows), default=0), sum(1 for _ in rows)
    while size[1] and not rows[size[1] - 1][1]:
        size = size[0], size[1] - 1
    rule = re.search(r"(?im)^[ \t]*![ \t]*rule:[ \t]*(\S.*)", source.text)
    return RawPattern(Pattern(plane), rule[1].strip() if rule else None, size=size)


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
    _limits.FILE_BYTES.check(box.area)
    picture = np.full((box.height, box.width + 1), ord("\n"), np.uint8)
    picture[:, :-1] = np.where(raw.cells.to_array(box), ord("O"), ord("."))
    if raw.rule in (None, "B3/S23"):
        return b"!Made with cellauto\n" + picture.tobytes()
    warn("Other programs read no rule or grid from a plaintext file. Use .rle to keep them.")
    return f"!Rule: {raw.rule}\n".encode() + picture.tobytes()
