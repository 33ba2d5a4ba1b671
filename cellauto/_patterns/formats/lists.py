"""The rows of a list in brackets, as JSON, Python, NumPy, MATLAB or Mathematica prints it.

    [[0, 1], [1, 1]]      {{0, 1}, {1, 1}}      [0 1; 1 1]      grid = [".O", "OO"]

This only finds the text of each row. The readers of pictures and coordinates split it into cells.
"""

import re
from collections.abc import Iterator

from cellauto._patterns.formats.rows import Lines, match_pair
from cellauto._support.errors import CellautoError, short_repr

# All that comes before the first bracket, as in `board = np.array(`, if a cell follows that.
_OPENING = re.compile(
    r"""\s*+(?: \{\s*+"\w++"\s*+: | \w[\w \[\]]{0,80}+= )?  # an object's one key, or a variable
    \s*+(?: [\w.]{0,20}array\( )?
    \s*+(?= [\[{(][\s\[{(]*+ (?: ["'0-9.+-] | (?i:true|false|nan|null|none)\b ) )""",
    re.VERBOSE,
)
_BRACKET = re.compile(r"[\[\]{}()]")
_INNERMOST = re.compile(r"[\[{(]([^\[\]{}()]*+)[\]})]")  # [0, 1], with no brackets inside
_SECOND_LIST = re.compile(r"\]\s*+\][\s,]*+\[|\}\s*+\}[\s,]*+\{")  # ]] [
_STRAY = re.compile(r"[^\s,;\[\]{}()]++")  # anything but brackets and separators
_DTYPE = re.compile(r"dtype\s*+=\s*+[\w.]++")  # dtype=uint8
_FIRST_LINE_LENGTH = 200

# Inside a single pair of brackets, the rows are strings, or MATLAB's, or one on each line.
_STRINGS = re.compile(r"""\s*+(?:(["'])[^"'\n]{2,}+\1[\s,]*+)++""")  # ".O", "OO"
_STRING = re.compile(r"""["']([^"']*+)["']""")
_SEPARATED_NUMBERS = re.compile(r"[0-9][ ,]++[0-9]")  # 0 1
_MATLAB_ROW = re.compile(r"([^;\s][^;\n]*+)")  # up to a semicolon or the end of the line
_LINE = re.compile(r"(\S.*+)")


def find_list_start(text: str, position: int) -> int | None:
    """The offset of the first bracket, if a list starts at this position, and otherwise None."""
    opening = _OPENING.match(text, position)
    first_line = text[position : position + _FIRST_LINE_LENGTH].partition("\n")[0]
    # A line such as `(3, -1)` opens no list. It is the first of many lines of coordinates.
    if not opening or match_pair(first_line):
        return None
    return opening.end()


def rows_in_list(text: str, start: int) -> Lines:
    """The text of each row, with the line on which it starts."""
    number = 1
    counted_to = 0
    for position, row in _rows_with_offsets(text, start):
        number += text.count("\n", counted_to, position)
        counted_to = position
        yield number, " ".join(row.split())


def _rows_with_offsets(text: str, start: int) -> Iterator[tuple[int, str]]:
    """Each row's offset in the text, and the row.

    The rows are the innermost lists. If there is only one pair of brackets, its content is split
    into quoted strings, at MATLAB's semicolons, or into lines.
    """
    flat = _INNERMOST.match(text, start)  # the list, if it has no brackets inside it
    if flat and not _INNERMOST.search(text, flat.end()):
        if _STRINGS.fullmatch(flat[1]):
            row_pattern = _STRING
        elif _SEPARATED_NUMBERS.search(flat[1]):
            row_pattern = _MATLAB_ROW
        else:
            row_pattern = _LINE
        rows = row_pattern.finditer(text, *flat.span(1))
    else:
        rows = _INNERMOST.finditer(text, start)
    return ((row.start(), row[1]) for row in rows)


def require_whole_list(text: str, start: int) -> None:
    """Refuse a list that is cut short, is nested too deeply, or has anything between its rows."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] in "[{(" else -1
        if depth > 2:
            cause = "the lists are nested three deep. Save one list of rows."
            raise _error_at(text, bracket.start(), cause)
    if depth > 0:
        cause = "a bracket is never closed. The file may be cut short; if it is whole, close it."
        raise _error_at(text, len(text.rstrip()), cause)
    if _SECOND_LIST.search(text, start):
        raise _error_at(text, start, "there is more than one list of rows. Keep one.")

    end = start
    for group in _INNERMOST.finditer(text, start):
        _require_no_cells(text, end, group.start())
        end = group.end()
    dtype = _DTYPE.search(text, end)
    _require_no_cells(text, end, dtype.start() if dtype else len(text))


def _require_no_cells(text: str, start: int, end: int) -> None:
    if stray := _STRAY.search(text, start, end):
        cause = f"{short_repr(stray[0])} is outside the rows of the list. Delete it."
        raise _error_at(text, stray.start(), cause)


def _error_at(text: str, position: int, cause: str) -> CellautoError:
    number = text.count("\n", 0, position) + 1
    return CellautoError(f"line {number}: {cause}")
