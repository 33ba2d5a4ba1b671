"""The layout of a text picture or a list of coordinates: its headings, and the rows below them.

    Glider          a title
    Rule: B3/S23    a title that names the rule
    3 3             numbers that give the size, or count the cells
    .O.             the first row

Such files follow no standard. So `find_layout` takes the first hundred lines, and finds the *shape*
that most of them share. There are three sorts of shape:

- *marks*, the characters that draw cells, in rows of any length: `.O.`
- digits, in rows of one length: `010`
- separated numbers, in rows of one length: `0,1,0`

Rows in brackets, such as `[[0, 1], [1, 1]]`, are looked for before any of those.
The lines above the first row are headings if they cannot be rows. So is a spreadsheet's `sep=`.

Dropping a row as a heading would change the pattern. So a line that may be a faulty row is kept,
for the format's parser to report. A heading that gives a size or a count must agree with the rows.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from cellauto._patterns.formats.lines import SAMPLE_CHARACTERS, numbered_lines, split_lines
from cellauto._patterns.formats.lists import find_list_start, require_whole_list, rows_in_list
from cellauto._patterns.formats.rows import (
    LIVE_MARKS,
    MARK_ROW,
    MARKS,
    PAIR_HEADING,
    WIREWORLD_MARKS,
    Line,
    Lines,
    is_comment,
    is_number,
    match_pair,
    split_cells,
    trim_row,
)
from cellauto._support.errors import CellautoError

_SAMPLE_LINES = 100
_MOST_DIGITS = 20  # a longer coordinate is cut to this, and is still larger than any size


class _Shape(NamedTuple):
    """How a row is written."""

    style: str  # marks, digits or separated
    length: int  # in cells; 0 for marks, whose rows may differ


_MARKS_SHAPE = _Shape("marks", 0)
_PAIR_SHAPE = _Shape("separated", 2)

# Whole files of another kind: an experiment's `seed:`, or a rule table.
_OTHER_FILE = re.compile(r"(?im)^[ \t]*+(?:seed *:|n_states|num_states|@RULE)")
_SEP_LINE = re.compile(r'(?i)\A(\s*+)"?sep=(.)"?[,;\t ]*+$', re.MULTILINE)  # sep=|
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*+[#!].*")
_DELIMITER = re.compile(r"[,;\t]")

# Headings
_SIZE = re.compile(r"[1-9][0-9]{0,8}(?:[\s,;]++[1-9][0-9]{0,8}){0,2}")  # 5, `20 30` or `20 30 5`
_CROSSED_SIZE = re.compile(r"[0-9]++\s*+[xX*\u00d7]\s*+[0-9]++")  # 20 x 30
_SIZE_WORD = re.compile(r"(?i)(?:size|grid|board|dim(?:ension)?s?)\b[\s:=]*+[0-9]")  # Size: 20
# `Rule: HighLife`, `Rule 30` or `rule B3/S23`
_RULE_HEADING = re.compile(r"(?i)rules?(?:\s*+[:=]\s*+|\s++(?=[0-9]++$|\S*/))(\S.*)")
_WORD = re.compile(r"[A-Z][a-z]{2,}")  # Glider
_UNDERLINE = re.compile(r"-{3,}|_{3,}")  # which could also be a row of dead cells
_DOUBLE_UNDERLINE = re.compile(r"={3,}")
_COLUMN_LABEL = re.compile(r"[A-Za-z_]*+[0-9]++|[A-Za-z]{1,2}")  # col1, V2 or AB
_LETTER = re.compile(r"[^\W\d_]")

# Lines that may look like headings, but must not be dropped
_HASH_LINE = re.compile(r"#[#_\s-]*")  # #### is a row of cells, or a line drawn across a comment
_MISSING_VALUE = re.compile(r"(?i)\b(?:nan|n/?a|null|none|inf|true|false)\b|#[A-Z/0]+[!?]")  # #REF!
_AXES = re.compile(r"(?i)(?:[xy]|rows?|col(?:umn)?s?)[\s,;]++(?:[xy]|rows?|col(?:umn)?s?)\b")
_ROW_FIRST = re.compile(r"(?i)\b(?:rows?[\s,;]++col(?:umn)?s?|y[\s,;]++x)\b")  # `row, col`, `y x`
# 2bo$3o!, or dblife's 5k3h@!
_RUN_LENGTH_TEXT = re.compile(r"[0-9bo.*$!\s]+|[^\s$]*+\$\S*+|[0-9hjkl]+@!?")
# A live cell (H and t are Wireworld's head and tail), or two numbers.
_SIGN_OF_CELLS = re.compile(f"[1#Ht{LIVE_MARKS}]|[0-9].[0-9]")


@dataclass(frozen=True, slots=True)
class TextLayout:
    """A text whose headings have been turned into comments, and what those headings said."""

    text: str
    sample: list[str] = field(default_factory=list)  # the first rows; empty if it has none
    has_headings: bool = False
    numbers: tuple[int, ...] = ()  # from the headings that are only numbers, such as `3 3`
    numbers_line: int = 0  # the line number of the first of those headings
    rule: str | None = None
    list_start: int | None = None  # the offset of the first bracket, if the rows are in brackets

    def lines(self) -> Lines:
        """Every line or, if the rows are in brackets, every row."""
        if self.list_start is None:
            return enumerate(split_lines(self.text.rstrip()), 1)
        require_whole_list(self.text, self.list_start)
        return rows_in_list(self.text, self.list_start)

    def typical_row(self) -> str:
        """The first row that has no faulty cell or, failing that, the first row."""
        first = self.sample[0] if self.sample else ""
        return next(filter(_shape_of, self.sample), first)

    def wrong_numbers(self, found: str) -> CellautoError:
        """The error for a size or count that disagrees with what was `found` below it."""
        numbers = " ".join(map(str, self.numbers))
        return CellautoError(
            f"line {self.numbers_line}: {numbers} looks like a size or a count, but below it "
            f"{found}. The file may be cut short; if it is whole, correct or delete the line."
        )


def find_layout(text: str) -> TextLayout:
    """Find the headings from the first lines. Every line keeps its number."""
    if _OTHER_FILE.search(text, 0, SAMPLE_CHARACTERS):
        return TextLayout(text)
    text = _apply_sep_line(text)
    lines = _sample_lines(text)
    return _bracketed_layout(text, lines) or _plain_layout(text, lines)


def _bracketed_layout(text: str, lines: list[Line]) -> TextLayout | None:
    """The layout of rows in brackets, as in `grid = [[0, 1], [1, 1]]`, or None if they are not."""
    headings = list(takewhile(lambda line: not _opens_list(line[1]), lines))
    if len(headings) == len(lines):
        return None
    if not all(_is_size(line) or _is_title(line, "") for _, line in headings):
        return None
    first_line, _ = lines[len(headings)]
    text = _COMMENT_LINE.sub("", _comment_out(text, headings))
    offset = sum(len(line) + 1 for line in islice(split_lines(text), first_line - 1))
    start = find_list_start(text, offset)
    if start is None:
        return None
    rows = islice(rows_in_list(text[: start + SAMPLE_CHARACTERS], start), _SAMPLE_LINES)
    return _layout_with_headings(text, [row for _, row in rows], headings, start)


def _opens_list(line: str) -> bool:
    """Whether a list in brackets starts on this line.

    A list must have a cell after its bracket. One is added, so that `grid = [` alone counts too.
    """
    return find_list_start(line + "\n0", 0) is not None


def _plain_layout(text: str, lines: list[Line]) -> TextLayout:
    """The layout of a text with one row on each line."""
    # Counted from the bottom, so that a tie goes to the shape of the later lines.
    shapes = Counter(filter(None, (_shape_of(line) for _, line in reversed(lines))))
    if not shapes:
        rows = [line for _, line in lines]
        return TextLayout(text, rows if rows and _is_mostly_cells(rows[0]) else [])
    shape, _ = shapes.most_common(1)[0]
    headings = _find_headings(lines, shape)
    rows = [line for _, line in lines[len(headings) :]]
    are_mostly_rows = 2 * sum(map(_is_mostly_cells, rows)) >= len(rows)
    # Prose may end in a line such as `...`, which is no picture.
    has_cells = len(rows) > 1 or _SIGN_OF_CELLS.search("".join(rows))
    if not are_mostly_rows or (headings and not has_cells):
        return TextLayout(text)
    return _layout_with_headings(_comment_out(text, headings), rows, headings)


def _layout_with_headings(
    text: str, rows: list[str], headings: list[Line], list_start: int | None = None
) -> TextLayout:
    sizes = [(number, line) for number, line in headings if _is_size(line)]
    numbers = [int(digits) for _, line in sizes for digits in re.findall("[0-9]+", line)]
    return TextLayout(
        text,
        sample=rows,
        has_headings=bool(headings),
        numbers=tuple(numbers),
        numbers_line=sizes[0][0] if sizes else 0,
        rule=_rule_in_headings(headings),
        list_start=list_start,
    )


def _rule_in_headings(headings: list[Line]) -> str | None:
    for _, line in headings:
        if found := _RULE_HEADING.fullmatch(trim_row(line)):
            return f"Rule {found[1]}" if found[1].isdecimal() else found[1]
    return None


def _apply_sep_line(text: str) -> str:
    """Remove a first line such as `sep=|`, and replace a separator that we would not know."""
    found = _SEP_LINE.match(text)
    if not found:
        return text
    blank_lines, separator = found.groups()
    rest = text[found.end() :]
    return blank_lines + (rest if separator in ",;\t " else rest.replace(separator, ";"))


def _comment_out(text: str, headings: list[Line]) -> str:
    if not headings:
        return text
    last_number, _ = headings[-1]
    lines = text.split("\n", last_number)
    for number, _ in headings:
        lines[number - 1] = "# heading"
    return "\n".join(lines)


def _may_be_content(line: str) -> bool:
    """Whether a line is neither blank nor surely a comment. `#.#` may be a row of cells."""
    if line[0] == "!" or not line.strip(",; \t"):
        return False
    return _is_marks(line) or not is_comment(line)


def _sample_lines(text: str) -> list[Line]:
    """The first lines that are not blank or comments."""
    candidates = (
        (number, line)
        for number, line in numbered_lines(text[:SAMPLE_CHARACTERS])
        if _may_be_content(line)
    )
    lines = list(islice(candidates, _SAMPLE_LINES))
    # Lines of # alone may be comments, so they are taken for rows only if there are no others.
    other_lines = [(number, line) for number, line in lines if not _HASH_LINE.fullmatch(line)]
    if not other_lines:
        return lines
    # The others may all be headings, as in `Block`, `##`, `##`. Then the # lines below are rows.
    last_number, last_line = other_lines[-1]
    # One pair of numbers may be a size, but two are coordinates.
    pair_count = sum(bool(match_pair(line)) for _, line in other_lines)
    are_only_headings = pair_count <= 1 and (_is_size(last_line) or not _shape_of(last_line))
    if are_only_headings:
        return other_lines + [(number, line) for number, line in lines if number > last_number]
    return other_lines


# What one line is


def _is_marks(line: str) -> bool:
    return bool(MARK_ROW.fullmatch(trim_row(line)))


def _shape_of(line: str) -> _Shape | None:
    """How a row is written, or None if the line is not wholly a row."""
    if PAIR_HEADING.fullmatch(line) or match_pair(line):
        return _PAIR_SHAPE
    if _is_marks(line):
        return _MARKS_SHAPE
    cells = split_cells(line)
    if not cells or not all(is_number(cell) for cell in cells if cell):
        return None
    return _Shape("digits" if isinstance(cells, str) else "separated", len(cells))


def _is_mostly_cells(line: str) -> bool:
    """Whether a line is a row, or would be but for a few faults, as in `.O?.O`."""
    cells = split_cells(line)
    valid_count = sum(is_number(cell) or (len(cell) == 1 and cell in MARKS) for cell in cells)
    return bool(_shape_of(line)) or 2 * valid_count > len(cells)


def _is_size(line: str) -> bool:
    """Whether a line is one to three positive numbers. `1 1` is more likely a row."""
    line = trim_row(line)
    return bool(_SIZE.fullmatch(line)) and set(re.findall("[0-9]+", line)) != {"1"}


# Which lines are headings


def _find_headings(lines: list[Line], shape: _Shape) -> list[Line]:
    """The headings at the top of `lines`, given the rows' shape. The last line is never one."""
    row = next(line for _, line in lines if _shape_of(line) == shape)
    count = 0
    while count < len(lines) - 1 and _is_heading(lines, count, row, shape):
        count += 1
    return lines[:count]


def _is_heading(lines: list[Line], index: int, row: str, shape: _Shape) -> bool:
    """Whether one line is a heading, given that all above it are. `row` is a typical row."""
    _, line = lines[index]
    below = [text for _, text in lines[index + 1 :]]
    in_coordinates = shape == _PAIR_SHAPE
    if in_coordinates and trim_row(line) == "1" and len(below) == 1:
        return True  # the count of one cell
    if in_coordinates and index == 0 and _is_size_set_apart(lines):
        return True
    if _is_size(line):
        # Among coordinates, a size is told from a cell only by a count that follows it.
        precedes_count = in_coordinates and trim_row(below[0]).isdigit() and _is_size(below[0])
        return _shape_of(line) != shape or precedes_count
    if _UNDERLINE.fullmatch(line):  # it needs a title above, and no row may use its mark
        return index > 0 and not any(line[0] in text for text in below)
    return _is_title(line, row)


def _is_size_set_apart(lines: list[Line]) -> bool:
    """Whether the first line may be a size, and the only gap between lines comes just after it."""
    gaps = [after - before > 1 for (before, _), (after, _) in pairwise(lines)]
    rows = [line for _, line in lines]
    return gaps[0] and not any(gaps[1:]) and first_pair_bounds_the_rest(rows)


def first_pair_bounds_the_rest(rows: list[str]) -> bool:
    """Whether the first of some pairs is a size within which all the others lie."""
    pairs = [
        (int(pair[1][:_MOST_DIGITS]), int(pair[2][:_MOST_DIGITS]))
        for pair in map(match_pair, rows)
        if pair
    ]
    if len(pairs) < 3 or not _is_size(rows[0]) or not match_pair(rows[0]):
        return False
    (width, height), *cells = pairs
    return all(0 <= x < width and 0 <= y < height for x, y in cells)


def _is_title(line: str, row: str) -> bool:
    """Whether a line above this row is words, and cannot be a row with a faulty cell."""
    line = trim_row(line)
    if _CROSSED_SIZE.fullmatch(line) or _DOUBLE_UNDERLINE.fullmatch(line):  # 3x3, or =====
        return True
    if _shape_of(line) or _RUN_LENGTH_TEXT.fullmatch(line):  # .O., or 2bo$3o!
        return False
    if _WORD.fullmatch(line):  # Glider is a title, and NaN is a faulty cell
        return not _MISSING_VALUE.match(line)
    if _contains_a_row(line, row) or _names_other_axes(line, row):  # Input: 010, or y x
        return False
    if not _SIZE_WORD.match(line):  # a line that gives the size may look like a row of numbers
        if _has_same_columns(line, row):
            return _only_labels_columns(line)
        if _is_faulty_row(line, row):
            return False
    # Words have at least two different letters that cannot be live cells.
    letters = set(_LETTER.findall(_MISSING_VALUE.sub("", line)))
    return len(letters - set(LIVE_MARKS)) >= 2


def _contains_a_row(line: str, row: str) -> bool:
    """Whether one of a line's words could be a row like this one, as in `Input: 010`."""
    row = trim_row(row)
    if len(row) < 2 or not isinstance(split_cells(row), str):  # a str if it has no separators
        return False
    other_cells = set("01") if row.isdecimal() else set(MARKS) - set(WIREWORLD_MARKS)
    alphabet = set(row) | other_cells
    words = re.split(r"[\s:=]+", line)
    return any(len(word) == len(row) and set(word) <= alphabet for word in words)


def _names_other_axes(line: str, row: str) -> bool:
    """Whether the line names the columns, as `row, col` or `y x` does.

    We read a pair as x and then y, so dropping such a line could transpose the pattern.
    """
    if match_pair(row) and _ROW_FIRST.search(line):
        return True
    return bool(_AXES.match(line)) and len(split_cells(line)) == len(split_cells(row))


def _has_same_columns(line: str, row: str) -> bool:
    """Whether it has as many commas, semicolons or tabs as the row, and so is part of the table."""
    delimiters = len(_DELIMITER.findall(trim_row(row)))
    return delimiters > 0 and delimiters == len(_DELIMITER.findall(line))


def _only_labels_columns(line: str) -> bool:
    """Whether a table's first row is like `V1,V2,V3` or `A,B,C`, and so can be dropped."""
    cells = split_cells(line)
    are_labels = all(_COLUMN_LABEL.fullmatch(cell) and not is_number(cell) for cell in cells)
    return are_labels and len(cells) > 2 and not _MISSING_VALUE.search(line)


def _is_faulty_row(line: str, row: str) -> bool:
    """Whether it is mostly cells and could be a row like this one, as `0 1 q 1` could."""
    cells = split_cells(line)
    columns = split_cells(row)
    is_as_long = len(cells) == len(columns)
    has_enough_numbers = isinstance(columns, list) and sum(map(is_number, cells)) >= len(columns)
    has_no_separators = isinstance(cells, str)
    return _is_mostly_cells(line) and (is_as_long or has_enough_numbers or has_no_separators)
