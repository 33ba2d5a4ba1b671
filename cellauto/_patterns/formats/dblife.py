"""David Bell's dblife: `!` comments, a move of the cursor, then rows such as `.O12.4O`.

A move such as `5k3h@!` goes 5 up and 3 left, to the top-left cell. In a row, a count repeats the
cell after it, so `.O12.4O` is 1 dead, 1 live, 12 dead and 4 live cells. The rows are RLE in all but
spelling, so they are respelt and read as that.
"""

import io
import re

from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.pattern import Pattern
from cellauto._patterns.formats.guessing import DBLIFE_MOVE
from cellauto._patterns.formats.lines import split_lines
from cellauto._patterns.formats.runs import read_runs
from cellauto._patterns.formats.sniffing import text_format
from cellauto._support.errors import CellautoError

extensions = (".l",)

_DIRECTIONS = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0)}  # as in vi
_STEP = re.compile("([0-9]*)(.)")  # 5k
_STRAY = re.compile(r"[^0-9.Oo*]|[0-9]$")  # anything but a cell or its count


def recognises(source: Source) -> bool:
    """Whether it starts with a move of the cursor, or has rows of `.` and `O` with counts."""
    return text_format(source) == "dblife"


def read(source: Source) -> RawPattern:
    """Read the cells, at the place to which the moves lead. The format has no rule."""
    runs = io.StringIO()  # with a line for each of the file's, so that errors can name it
    x = y = 0
    in_rows = False
    for number, padded in enumerate(split_lines(source.text), 1):
        line = padded.strip()
        move = None if in_rows else DBLIFE_MOVE.fullmatch(line)
        # Blank lines and # comments are skipped only above the first row.
        is_skipped = line.startswith("!") or (not in_rows and line[:1] in ("", "#"))
        if move:
            x, y = _follow_move(move[1], x, y)
        elif not is_skipped:
            if stray := _STRAY.search(line):
                raise CellautoError(
                    f"line {number}: {stray[0]!r} is not a cell. Use . for dead and O for alive, "
                    "each after its count if it has one."
                )
            in_rows = True
            runs.write(line.replace("O", "o") + "$")
        runs.write("\n")
    plane = read_runs(runs.getvalue(), first_line=1, prefixes="", multi_state=False)
    return RawPattern(Pattern(plane.moved(x, y)))


def _follow_move(move: str, x: int, y: int) -> tuple[int, int]:
    for count, key in _STEP.findall(move.lower()):
        dx, dy = _DIRECTIONS[key]
        x += int(count or 1) * dx
        y += int(count or 1) * dy
    return x, y
