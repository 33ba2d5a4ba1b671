"""David Bell's dblife: `!` comments, a move of the cursor, then rows such as `.O12.4O`."""

import io
import re

from cellauto._core.pattern import Pattern
from cellauto._core.raw import RawPattern, Source
from cellauto._patterns.formats.lines import lines_of
from cellauto._patterns.formats.runs import read_runs
from cellauto._patterns.formats.sniffing import DBLIFE_MOVE, text_format
from cellauto._support.errors import CellautoError

extensions = (".l",)

_KEYS = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0)}  # as in vi
_STRAY = re.compile(r"[^0-9.Oo*]|[0-9]$")


def recognises(source: Source) -> bool:
    return text_format(source) == "dblife"


def read(source: Source) -> RawPattern:
    runs = io.StringIO()  # with a line for each of the file's, so that errors can name it
    x, y, started = 0, 0, False
    for number, line in enumerate(map(str.strip, lines_of(source.text)), 1):
        if not started and (move := DBLIFE_MOVE.fullmatch(line)):
            for count, key in re.findall("([0-9]*)(.)", move[1].lower()):
                x, y = x + int(count or 1) * _KEYS[key][0], y + int(count or 1) * _KEYS[key][1]
        elif not line.startswith("!") and (started or line[:1] not in ("", "#")):
            if stray := _STRAY.search(line):
                raise CellautoError(
                    f"line {number}: {stray[0]!r} is not a cell. Use . for dead and O for alive, "
                    "each after its count if it has one."
                )
            started = True
            runs.write(line.replace("O", "o") + "$")
        runs.write("\n")
    return RawPattern(Pattern(read_runs(runs.getvalue(), 1, "", multi_state=False).moved(x, y)))
