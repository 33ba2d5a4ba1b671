"""One row of a text picture or of a list of coordinates: what it may hold, and how it splits.

A *mark* is a character that draws a cell, such as `.` or `O`. A row is marks or numbers, run
together or separated, and it may still have the quotes and brackets of the program that wrote it.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

Line = tuple[int, str]  # its number in the file, and its text
Lines = Iterator[Line]

# These go into character classes in regular expressions. So `-` comes last, where it is no range.
LIVE_MARKS = "Oo*Xx"
WIREWORLD_MARKS = "HhTt"
DEAD_MARKS = "._-"
MARKS = f"#{LIVE_MARKS}{WIREWORLD_MARKS}{DEAD_MARKS}"
MARK_ROW = re.compile(rf"[,;\s{MARKS}]+")  # .O. or .,O,.

TRUTH_VALUES = {"false": 0.0, "true": 1.0}
# 1, -0.5 or 1.0e+00
_NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
# Two whole numbers, as a program, a spreadsheet or Python prints them: `3 -1`, `(3.0, -1.0),`
PAIR = re.compile(
    r'[(\["\s]*+([+-]?[0-9]++)(?:\.0*+)?[\s,;"]++([+-]?[0-9]++)(?:\.0*+)?[)\]"\s,;]*+'
)
PAIR_HEADING = re.compile(r'(?i)"?x[\s,;"]++y[\s,;"]*+')  # x,y

_EXPONENT = re.compile(r"(?<![0-9.])[0-9](?:\.[0-9]{1,30})?[eE]\+[0-9]{1,2}(?![0-9])")  # 1.2e+01
_SEPARATOR = re.compile(r"[ \t]*+[,;][ \t]*+|[ \t]++")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")  # 0,5;0,25
_QUOTED_DECIMAL = re.compile(r'"([0-9]++),([0-9]++)"')  # "0,5","0,25"
_WRAPPING = str.maketrans("", "", "[]\"'")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])[,;\t]")  # #N/A,0,1
_ROW_WITH_HASHES = re.compile(f"[#.{LIVE_MARKS}]+")  # #.#


def trim_row(line: str) -> str:
    """The line without quotes, brackets, or the empty cells that a spreadsheet adds at its end."""
    return line.translate(_WRAPPING).strip().rstrip(",; \t")


def split_cells(line: str) -> Sequence[str]:
    """A row's cells: a list if separators part them, or else a string of one character each."""
    if not _QUOTED_DECIMAL.fullmatch(line.strip()):  # "0,1" alone is a whole row in quotes
        line = _QUOTED_DECIMAL.sub(r"\1.\2", line)
    row = trim_row(line)
    if ";" in row or "\t" in row:  # these separate the cells, so a comma is a decimal point
        row = _DECIMAL_COMMA.sub(".", row)
    cells = _SEPARATOR.split(row)
    return cells if len(cells) > 1 else row


def is_number(cell: str) -> bool:
    """Whether a cell is a number, or True or False."""
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in TRUTH_VALUES


def is_comment(line: str) -> bool:
    """Whether a line is blank or a `#` comment. A line such as `#.#` is a row of cells."""
    line = line.strip()
    if not line.startswith("#"):
        return not line
    is_row = "." in line and _ROW_WITH_HASHES.fullmatch(line)
    return not (is_row or _SPREADSHEET_ERROR.match(line))


def match_pair(line: str) -> re.Match[str] | None:
    """Match a line of two whole numbers, which may be written like NumPy's 1.200e+01."""
    return PAIR.fullmatch(line) or PAIR.fullmatch(_EXPONENT.sub(_without_exponent, line))


def is_binary_pair(line: str) -> bool:
    """Whether a line is two numbers that are 0 or 1, and so may be coordinates or cells."""
    found = match_pair(line)
    return found is not None and set(found.groups()) <= {"0", "1"}


def _without_exponent(number: re.Match[str]) -> str:
    return f"{Decimal(number[0]):f}"
