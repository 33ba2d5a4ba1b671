"""The layout of a text picture or a list of coordinates: its headings, and the rows below them.

A heading is a title, a line of numbers that give the size or count the cells, or a spreadsheet's
`sep=` line. Dropping a row as a heading would change the pattern, so a line that may be a faulty
row stays for the reader to name, and the numbers must agree with the rows.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile

from cellauto._patterns.formats.lines import lines_of, numbered
from cellauto._patterns.formats.lists import list_start, require_whole_list, rows_in_list
from cellauto._patterns.formats.rows import (
    LIVE_MARKS,
    MARKS,
    PAIR_HEADING,
    Lines,
    cells_of,
    is_comment,
    is_number,
    pair_in,
    trimmed,
)
from cellauto._support.errors import CellautoError

SAMPLE_CHARACTERS = 2**20
_SAMPLE_LINES = 100

_Line = tuple[int, str]
_Shape = tuple[str, int]  # how a row is written, and its length if all rows must share it
_MARKED: _Shape = "marks", 0
_PAIRED: _Shape = "separated", 2

_SEP_LINE = re.compile(r'(?i)\A(\s*+)"?sep=(.)"?[,;\t ]*+$', re.MULTILINE)
_MARK_ROW = re.compile(rf"[,;\s{MARKS}]+")
_HASH_RULE = re.compile(r"#[#_\s-]*")  # a row of cells, or a line drawn across a comment
_SIZE = re.compile(r"[1-9][0-9]{0,8}(?:[\s,;]++[1-9][0-9]{0,8}){0,2}")
_CROSSED_SIZE = re.compile(r"[0-9]++\s*+[xX*\u00d7]\s*+[0-9]++")
_RULE_HEADING = re.compile(r"(?i)rules?(?:\s*+[:=]\s*+|\s++(?=[0-9]++$|\S*/))(\S.*)")
_MISSING_VALUE = re.compile(r"(?i)\b(?:nan|n/?a|null|none|inf|true|false)\b|#[A-Z/0]+[!?]")
_COLUMN_NUMBER = re.compile(r"[A-Za-z_]*+[0-9]++|[A-Za-z]{1,2}")
_AXES = re.compile(r"(?i)(?:[xy]|rows?|col(?:umn)?s?)[\s,;]++(?:[xy]|rows?|col(?:umn)?s?)\b")
_ROW_FIRST = re.compile(r"(?i)\b(?:rows?[\s,;]++col(?:umn)?s?|y[\s,;]++x)\b")
_SIZE_WORD = re.compile(r"(?i)(?:size|grid|board|dim(?:ension)?s?)\b[\s:=]*+[0-9]")
_DELIMITER = re.compile(r"[,;\t]")
_WORD = re.compile(r"[A-Z][a-z]{2,}")
_SETTINGS = re.compile(r"(?im)^[ \t]*+(?:seed *:|n_states|num_states|@RULE)")  # experiment or rule
_RUNS = re.compile(r"[0-9bo.*$!\s]+|[^\s$]*+\$\S*+|[0-9hjkl]+@!?")  # of RLE or dblife


@dataclass(frozen=True, slots=True)
class TextLayout:
    """A text whose headings have been turned into comments, and what those headings said."""

    text: str
    sample: list[str] = field(default_factory=list)  # the first rows; empty if it has none
    has_headings: bool = False
    numbers: tuple[int, ...] = ()  # of the headings that are nothing but numbers
    numbers_line: int = 0
    rule: str | None = None
    list_start: int | None = None  # if the rows are in brackets

    def lines(self) -> Lines:
        """Every line or, if the rows are in brackets, every row."""
        if self.list_start is None:
            return enumerate(lines_of(self.text.rstrip()), 1)
        require_whole_list(self.text, self.list_start)
        return rows_in_list(self.text, self.list_start)

    def typical_row(self) -> str:
        """A row that has no faulty cell, if there is one."""
        return next(filter(_shape, self.sample), self.sample[0] if self.sample else "")

    def wrong_numbers(self, found: str) -> CellautoError:
        """The error for a size or count that disagrees with what was `found` below it."""
        numbers = " ".join(map(str, self.numbers))
        return CellautoError(
            f"line {self.numbers_line}: {numbers} looks like a size or a count, but below it "
            f"{found}. The file may be cut short; if it is whole, correct or delete the line."
        )


def layout_of(text: str) -> TextLayout:
    """Find the headings from the first lines. Every line keeps its number."""
    if _SETTINGS.search(text, 0, SAMPLE_CHARACTERS):
        return TextLayout(text)
    text = _without_sep_line(text)
    lines = _first_lines(text)
    above = list(takewhile(lambda line: list_start(line[1] + "\n0", 0) is None, lines))
    if len(above) < len(lines) and (listed := _list_layout(text, above, lines[len(above)][0])):
        return listed

    shapes = Counter(filter(None, (_shape(line) for _, line in reversed(lines))))
    if not shapes:
        rows = [line for _, line in lines]
        return TextLayout(text, rows if rows and _is_mostly_cells(rows[0]) else [])
    shape = shapes.most_common(1)[0][0]
    headings = _headings(lines, shape)
    rows = [line for _, line in lines[len(headings) :]]
    mostly_rows = 2 * sum(map(_is_mostly_cells, rows)) >= len(rows)
    # Prose may end in a line such as `...`, which is no picture.
    has_cells = len(rows) > 1 or re.search(f"[1#Ht{LIVE_MARKS}]|[0-9].[0-9]", "".join(rows))
    if not mostly_rows or (headings and not has_cells):
        return TextLayout(text)
    return _layout(_commented_out(text, headings), rows, headings)


def _layout(
    text: str, rows: list[str], headings: list[_Line], start: int | None = None
) -> TextLayout:
    sizes = [(number, line) for number, line in headings if _is_size(line)]
    numbers = tuple(int(digits) for _, line in sizes for digits in re.findall("[0-9]+", line))
    rules = (_RULE_HEADING.fullmatch(trimmed(line)) for _, line in headings)
    rule = next((found[1] for found in rules if found), None)
    if rule and rule.isdecimal():
        rule = f"Rule {rule}"
    return TextLayout(text, rows, bool(headings), numbers, sizes[0][0] if sizes else 0, rule, start)


def _list_layout(text: str, above: list[_Line], first_line: int) -> TextLayout | None:
    if not all(_is_size(line) or _is_title(line, "") for _, line in above):
        return None
    text = re.sub(r"(?m)^[ \t]*+[#!].*", "", _commented_out(text, above))
    position = sum(len(line) + 1 for line in islice(lines_of(text), first_line - 1))
    start = list_start(text, position)
    if start is None:
        return None
    rows = islice(rows_in_list(text[: start + SAMPLE_CHARACTERS], start), _SAMPLE_LINES)
    return _layout(text, [row for _, row in rows], above, start)


def _without_sep_line(text: str) -> str:
    found = _SEP_LINE.match(text)
    if not found:
        return text
    rest = text[found.end() :]
    return found[1] + (rest if found[2] in ",;\t " else rest.replace(found[2], ";"))


def _first_lines(text: str) -> list[_Line]:
    """The first lines that are not blank or comments."""
    wanted = (
        (number, line)
        for number, line in numbered(text[:SAMPLE_CHARACTERS])
        if line[0] != "!" and line.strip(",; \t") and (_is_marked(line) or not is_comment(line))
    )
    lines = list(islice(wanted, _SAMPLE_LINES))
    plain = [(number, line) for number, line in lines if not _HASH_RULE.fullmatch(line)]
    if not plain:
        return lines
    # Lines of # alone may be comments, so they are taken for rows only if there are no others.
    last_number, last = plain[-1]
    pairs = sum(bool(pair_in(line)) for _, line in plain)
    if pairs <= 1 and (_is_size(last) or not _shape(last)):
        return plain + [(number, line) for number, line in lines if number > last_number]
    return plain


def _is_marked(line: str) -> bool:
    return bool(_MARK_ROW.fullmatch(trimmed(line)))


def _shape(line: str) -> _Shape | None:
    """How a row is written, or None if the line is not wholly a row."""
    if PAIR_HEADING.fullmatch(line) or pair_in(line):
        return _PAIRED
    if _is_marked(line):
        return _MARKED
    cells = cells_of(line)
    if not cells or not all(is_number(cell) for cell in cells if cell):
        return None
    return "digits" if isinstance(cells, str) else "separated", len(cells)


def _is_mostly_cells(line: str) -> bool:
    cells = cells_of(line)
    good = sum(is_number(cell) or (len(cell) == 1 and cell in MARKS) for cell in cells)
    return bool(_shape(line)) or 2 * good > len(cells)


def _is_size(line: str) -> bool:
    line = trimmed(line)
    return bool(_SIZE.fullmatch(line)) and set(re.findall("[0-9]+", line)) != {"1"}


def _headings(lines: list[_Line], shape: _Shape) -> list[_Line]:
    """The lines above the first row, where most rows have this shape."""
    texts = [line for _, line in lines]
    row = next(line for line in texts if _shape(line) == shape)
    count = 0
    for index, line in enumerate(texts[:-1]):
        below = texts[index + 1 :]
        if shape == _PAIRED and trimmed(line) == "1" and len(below) == 1:
            is_heading = True  # the count of one cell
        elif shape == _PAIRED and index == 0 and _is_size_set_apart(lines):
            is_heading = True
        elif _is_size(line):
            # Among coordinates, a size is told from a cell only by a count that follows it.
            counted = shape == _PAIRED and trimmed(below[0]).isdigit() and _is_size(below[0])
            is_heading = _shape(line) != shape or counted
        elif re.fullmatch(r"-{3,}|_{3,}", line):
            is_heading = index > 0 and not any(line[0] in each for each in below)  # an underline
        else:
            is_heading = _is_title(line, row)
        if not is_heading:
            break
        count += 1
    return lines[:count]


def _is_size_set_apart(lines: list[_Line]) -> bool:
    """Whether the first line may be a size, and has the only blank line below it."""
    numbers = [number for number, _ in lines]
    gaps = [after - before > 1 for before, after in pairwise(numbers)]
    return gaps[0] and not any(gaps[1:]) and bounds_the_rest([line for _, line in lines])


def bounds_the_rest(rows: list[str]) -> bool:
    """Whether the first of some pairs is a size within which all the others lie."""
    pairs = [(int(found[1][:20]), int(found[2][:20])) for found in map(pair_in, rows) if found]
    if len(pairs) < 3 or not _is_size(rows[0]) or not pair_in(rows[0]):
        return False
    (width, height), *cells = pairs
    return all(0 <= x < width and 0 <= y < height for x, y in cells)


def _is_title(line: str, row: str) -> bool:
    """Whether a line above this row is words, and cannot be a row with a faulty cell."""
    line = trimmed(line)
    if _CROSSED_SIZE.fullmatch(line) or re.fullmatch(r"={3,}", line):
        return True
    if _shape(line) or _RUNS.fullmatch(line):
        return False
    if _WORD.fullmatch(line):
        return not _MISSING_VALUE.match(line)
    cells = cells_of(line)
    columns = cells_of(row)
    as_long = len(cells) == len(columns)
    if _holds_a_row(line, row) or (pair_in(row) and _ROW_FIRST.search(line)):
        return False
    if _AXES.match(line) and as_long:  # only `x y` says that the columns are as we read them
        return False
    delimiters = len(_DELIMITER.findall(trimmed(row)))
    if delimiters and delimiters == len(_DELIMITER.findall(line)) and not _SIZE_WORD.match(line):
        # It is a row of the table, and only a header that merely numbers the columns can go.
        named = all(_COLUMN_NUMBER.fullmatch(cell) and not is_number(cell) for cell in cells)
        return named and len(cells) > 2 and not _MISSING_VALUE.search(line)
    has_whole_row = isinstance(columns, list) and sum(map(is_number, cells)) >= len(columns)
    like_a_row = _is_mostly_cells(line) and (as_long or has_whole_row or isinstance(cells, str))
    if like_a_row and not _SIZE_WORD.match(line):
        return False
    letters = set(re.findall(r"[^\W\d_]", _MISSING_VALUE.sub("", line)))
    return len(letters - set(LIVE_MARKS)) >= 2


def _holds_a_row(line: str, row: str) -> bool:
    """Whether one of a line's words could be a row like this one, as in `Input: 010`."""
    row = trimmed(row)
    if len(row) < 2 or not isinstance(cells_of(row), str):
        return False
    alphabet = set(row) | (set("01") if row.isdecimal() else set(MARKS) - set("HhTt"))
    words = re.split(r"[\s:=]+", line)
    return any(len(word) == len(row) and set(word) <= alphabet for word in words)


def _commented_out(text: str, headings: list[_Line]) -> str:
    if not headings:
        return text
    lines = text.split("\n", headings[-1][0])
    for number, _ in headings:
        lines[number - 1] = "# heading"
    return "\n".join(lines)
