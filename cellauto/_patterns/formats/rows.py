"""One row of a text picture or of a list of coordinates: its marks, and how it splits."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

Lines = Iterator[tuple[int, str]]  # with their numbers

# In this order, each can stand last in a regular expression's character class.
LIVE_MARKS = "Oo*Xx"
WIREWORLD_MARKS = "HhTt"
DEAD_MARKS = "._-"
MARKS = f"#{LIVE_MARKS}{WIREWORLD_MARKS}{DEAD_MARKS}"

TRUTH_VALUES = {"false": 0.0, "true": 1.0}
NUMBER = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
# Two whole numbers, as a program, a spreadsheet or Python prints them.
PAIR = re.compile(
    r'[(\["\s]*+([+-]?[0-9]++)(?:\.0*+)?[\s,;"]++([+-]?[0-9]++)(?:\.0*+)?[)\]"\s,;]*+'
)
PAIR_HEADING = re.compile(r'(?i)"?x[\s,;"]++y[\s,;"]*+')

_EXPONENT = re.compile(r"(?<![0-9.])[0-9](?:\.[0-9]{1,30})?[eE]\+[0-9]{1,2}(?![0-9])")
_SEPARATOR = re.compile(r"[ \t]*+[,;][ \t]*+|[ \t]++")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_QUOTED_DECIMAL = re.compile(r'"([0-9]++),([0-9]++)"')
_WRAPPING = str.maketrans("", "", "[]\"'")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])[,;\t]")


def trimmed(line: str) -> str:
    """The line without quotes, brackets, or the empty cells that a spreadsheet adds at its end."""
    return line.translate(_WRAPPING).strip().rstrip(",; \t")


def cells_of(line: str) -> Sequence[str]:
    """A row's cells: a list if separators part them, or else a string of one character each."""
    if not _QUOTED_DECIMAL.fullmatch(line.strip()):
        line = _QUOTED_DECIMAL.sub(r"\1.\2", line)
    row = trimmed(line)
    if ";" in row or "\t" in row:
        row = _DECIMAL_COMMA.sub(".", row)
    cells = _SEPARATOR.split(row)
    return cells if len(cells) > 1 else row


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or cell.lower() in TRUTH_VALUES


def is_comment(line: str) -> bool:
    """Whether a line is blank or a `#` comment. A line such as `#.#` is a row of cells."""
    line = line.strip()
    cells = "." in line and re.fullmatch(f"[#.{LIVE_MARKS}]+", line)
    return line[:1] in ("", "#") and not (cells or _SPREADSHEET_ERROR.match(line))


def pair_in(line: str) -> re.Match[str] | None:
    """The two whole numbers of a line, which may be written like NumPy's 1.200e+01."""
    return PAIR.fullmatch(line) or PAIR.fullmatch(_EXPONENT.sub(_written_out, line))


def is_binary_pair(line: str) -> bool:
    """Whether a line is two numbers that are 0 or 1, and so may be coordinates or cells."""
    found = pair_in(line)
    return found is not None and set(found.groups()) <= {"0", "1"}


def _written_out(number: re.Match[str]) -> str:
    return f"{Decimal(number[0]):f}"
