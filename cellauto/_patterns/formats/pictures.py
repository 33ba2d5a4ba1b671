"""The reader of text pictures, in which each line is a row of marks or of numbers.

A *mark* is a character that draws a cell, such as `.` or `O`. The picture comes as a `TextLayout`:
its text with any titles turned into comments, and a `sample` of its first rows.

The whole picture decides what its cells mean, such as whether `#` is a cell or starts a comment.
The result is a *legend*, from a cell's text to its state. Each row is then split into cells, and
each cell is looked up. There are three kinds of picture, and each has a section below:

| Kind | Rows like |
|---|---|
| Numbers: states, or Lenia's values | `0110`, `0,2,1`, `0.0 0.5 1.0` |
| WireWorld in letters | `tH...`, `#Ht#` |
| Two states in marks | `.OO.`, `_##_`, `- x x -` |

Where a picture could be read in two ways, it is refused with advice.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import dropwhile

from cellauto._core.arrays import TOP_STATE
from cellauto._patterns.formats.layout import TextLayout
from cellauto._patterns.formats.rows import (
    DEAD_MARKS,
    LIVE_MARKS,
    MARK_ROW,
    MARKS,
    TRUTH_VALUES,
    WIREWORLD_MARKS,
    Line,
    Lines,
    is_comment,
    is_number,
    split_cells,
    trim_row,
)
from cellauto._support.errors import CellautoError, short_repr

_CACHED_CELLS = 1024
_Rows = Iterator[tuple[int, Sequence[str]]]  # the cells of each, with its line's number

# A row with a live mark other than #, such as `..O`.
_LETTER_ROW = re.compile(rf"(?m)^[,; \t\"'\[{DEAD_MARKS}]*+[{LIVE_MARKS}]")
# A row with a dot, such as `O.O` or `#.#`, but not a comment with one.
_DOTTED_ROW = re.compile(r"(?m)^[ \t]*+(?![!#]).*\.|^[#,; \t]*+\.[#.,; \t]*+$")
# A row such as `x-x` or `#_#`, but not `#---`, which may be a line across a comment.
_DASHED_ROW = re.compile(
    rf"(?m)^(?![ \t]*+#[_-]++[ \t]*+$)[#,; \t\"'{LIVE_MARKS}]*+[_-][,; \t\"'{MARKS}]*+$"
)
_COMMENT_BORDER = re.compile(r"[#,;\s]*|\s*#(?:-+|_+)\s*")  # ###, #--- or a blank line
_ZERO_IN_FRONT = re.compile(r"0[0-9]")  # 0100
_LEAST_NUMBERED_COLUMNS = 4  # a shorter row that counts up is likely to be cells


@dataclass(frozen=True, slots=True)
class Legend:
    """What the cells of one picture mean."""

    state_of: Callable[[str], int | None]  # None for a faulty cell
    fix: str  # the advice in the error for a faulty cell


@dataclass(frozen=True, slots=True)
class RuleHints:
    """What the rule, if it is known, says about a picture's cells."""

    states: int | None = None
    is_lenia: bool = False
    is_wireworld: bool = False


def states_by_row(layout: TextLayout, hints: RuleHints) -> Iterator[bytes]:
    """The states of each row of the picture. Rows of marks may differ in length."""
    if _is_in_numbers(layout):
        legend = _number_legend(layout, hints)
        rows = _number_rows(layout)
    elif is_wireworld(layout, hints):
        legend = _wireworld_legend(layout)
        rows = _wireworld_rows(layout)
    else:
        text = _rows_text(layout)
        alive = LIVE_MARKS if _LETTER_ROW.search(text) else "#"
        dead = _dead_marks_in(text)
        legend = mark_legend(alive)
        rows = _mark_rows(layout, alive, dead)
    for index, (number, cells) in enumerate(rows):
        yield row_states(cells, legend, number, index)


def row_states(
    cells: Sequence[str], legend: Legend, number: int, index: int | None = None
) -> bytes:
    """The states of one row, which is on line `number` and is row `index` of its picture."""
    states = {cell: legend.state_of(cell) for cell in set(cells)}
    valid_states = {cell: state for cell, state in states.items() if state is not None}
    if len(valid_states) == len(states):
        if isinstance(cells, str):
            return cells.translate(str.maketrans(valid_states)).encode("latin-1")
        return bytes(map(valid_states.__getitem__, cells))
    faulty_cell = min(states.keys() - valid_states.keys())
    if faulty_cell.isspace():
        raise _unclear_spaces_error(number)
    row = "" if index is None else f"row {index + 1}, "
    column = cells.index(faulty_cell) + 1
    raise CellautoError(
        f"line {number}: {short_repr(faulty_cell)} is not a cell ({row}column {column}). "
        f"{legend.fix}"
    )


def _uncommented_lines(layout: TextLayout) -> Lines:
    """The lines that are not `!` comments. Above the picture, `#` comments may remain."""
    return ((number, line) for number, line in layout.lines() if not line.lstrip().startswith("!"))


def _rows_text(layout: TextLayout) -> str:
    """The text with one row on each line, even if the rows came in a list in brackets."""
    if layout.list_start is None:
        return layout.text
    return "\n".join(row for _, row in layout.lines())


def _is_blank_or_comment(line: Line) -> bool:
    _, text = line
    return is_comment(text) or not trim_row(text)


# Pictures in numbers


def _is_in_numbers(layout: TextLayout) -> bool:
    """Whether a typical row has at least as many numbers as marks."""
    cells = split_cells(layout.typical_row())
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= sum(cell in MARKS for cell in cells if cell)


def _number_rows(layout: TextLayout) -> _Rows:
    """Rows as typed, or as a spreadsheet or NumPy writes them. All are one length."""
    width = 0
    blank_line = 0  # the number of the first blank line, which is an error if a row follows it
    for number, line in dropwhile(_is_blank_or_comment, _uncommented_lines(layout)):
        cells = split_cells(line)
        if not cells:
            blank_line = blank_line or number
            continue
        if blank_line:
            raise CellautoError(
                f"line {blank_line}: this row is blank. Fill it with 0, or delete it."
            )
        if not width:
            _refuse_column_numbers(number, cells, layout.sample[1:])
            width = len(cells)
        yield number, cells  # first, since a faulty cell may be why the length is wrong
        if len(cells) != width:
            raise CellautoError(
                f"line {number}: this row has {len(cells)} cells, and the first has {width}. "
                "Fill the short rows with 0."
            )


def _refuse_column_numbers(number: int, cells: Sequence[str], below: list[str]) -> None:
    """Refuse a first row such as `0,1,2,3`, which may be a table's header.

    It passes for cells if a row `below` has its last number too. It never does if it starts with an
    empty cell, as in `,0,1,2`, which would lie above a column of row numbers.
    """
    if isinstance(cells, str) or len(cells) < _LEAST_NUMBERED_COLUMNS or not below:
        return
    labels = list(cells if cells[0] else cells[1:])
    first = 1 if labels[0] == "1" else 0
    if labels != [str(label) for label in range(first, first + len(labels))]:
        return
    if not cells[0] or not any(labels[-1] in split_cells(row) for row in below):
        raise CellautoError(
            f"line {number}: this row may number the columns. If so, save the table without its "
            "header and index. If these are cells, put a row of 0 above them."
        )


def _number_legend(layout: TextLayout, hints: RuleHints) -> Legend:
    if hints.is_lenia and _holds_values(layout):
        return Legend(lru_cache(_CACHED_CELLS)(_state_of_value), "Use values from 0 to 1.")
    states = hints.states or TOP_STATE + 1
    if hints.states is None:
        fix = (
            f"Use 0 for dead and 1 for alive, or whole states up to {TOP_STATE}. "
            "Values between 0 and 1 need the rule Lenia."
        )
    elif states == 2:
        fix = "Use 0 for dead and 1 for alive, or name the rule that the pattern was made for."
    else:
        fix = f"Use 0 for dead, and whole states up to {states - 1}."
    return Legend(lru_cache(_CACHED_CELLS)(partial(_whole_state, states=states)), fix)


def _holds_values(layout: TextLayout) -> bool:
    """Whether the numbers are values from 0 to 1. Whole numbers alone are states, as in arrays."""
    has_point = False
    highest = 0.0
    for _, cells in _number_rows(layout):
        for cell in set(cells):
            value = _value(cell) or 0.0
            if not value.is_integer() and 0 < value < 1:
                return True
            has_point = has_point or "." in cell
            highest = max(highest, value)
    return has_point and highest <= 1


def _value(cell: str) -> float | None:
    """The number in a cell, or None if it holds none."""
    if not is_number(cell) or _ZERO_IN_FRONT.match(cell):  # digits in groups, such as 0100 0000
        return None
    return TRUTH_VALUES[cell.lower()] if cell.isalpha() else float(cell)


def _whole_state(cell: str, states: int) -> int | None:
    value = _value(cell)
    if value is None or not value.is_integer() or not 0 <= value < states:
        return None
    return int(value)


def _state_of_value(cell: str) -> int | None:
    value = _value(cell)
    return round(TOP_STATE * value) if value is not None and 0 <= value <= 1 else None


# WireWorld in letters


def is_wireworld(layout: TextLayout, hints: RuleHints) -> bool:
    """Whether the picture is WireWorld, with H for an electron's head and t for its tail.

    Unless the rule is known to be WireWorld it needs both letters, since one alone may be a typo.
    """
    if _is_in_numbers(layout):
        return False
    text = _rows_text(layout)
    if not hints.is_wireworld and not re.search("[Hh]", text):
        return False
    marks = _marks_used(layout)
    if not marks.isdisjoint(LIVE_MARKS):
        return False
    if hints.is_wireworld:  # but # with no head or tail is an ordinary two-state picture
        return "#" not in marks or not marks.isdisjoint(WIREWORLD_MARKS)
    return not marks.isdisjoint("Hh") and not marks.isdisjoint("Tt")


def _marks_used(layout: TextLayout) -> set[str]:
    marks: set[str] = set()
    for _, cells in _wireworld_rows(layout):
        marks.update(cells)
    return marks


def _wireworld_legend(layout: TextLayout) -> Legend:
    wire = "#" if "#" in _marks_used(layout) else "."
    states = dict.fromkeys(["", " ", *DEAD_MARKS], 0) | {"H": 1, "h": 1, "t": 2, "T": 2, wire: 3}
    return Legend(
        states.get, f"Use H for a head, t for a tail, {wire} for wire and a space for empty."
    )


def _wireworld_rows(layout: TextLayout) -> _Rows:
    """The rows of a WireWorld picture. A space is an empty cell, so indentation counts."""

    def is_above_rows(line: Line) -> bool:
        _, text = line
        return _is_blank_or_comment(line) and not MARK_ROW.fullmatch(text.strip(" ,;\t"))

    for number, line in dropwhile(is_above_rows, _uncommented_lines(layout)):
        if re.search("[,;\t]", line):
            yield number, split_cells(line.replace("\t", ","))
        else:
            yield number, line.rstrip()


# Pictures of two states in marks


def mark_legend(alive: str) -> Legend:
    """The legend of a two-state picture whose live cells are any of these marks."""
    states = dict.fromkeys(DEAD_MARKS, 0) | dict.fromkeys(alive, 1)
    return Legend(states.get, "Use . for dead, and either O or # for alive throughout.")


def _dead_marks_in(text: str) -> str:
    """The marks that a picture draws its dead cells with, or "" if it shows no such mark."""
    if _DOTTED_ROW.search(text):
        return "."
    return "_-" if _DASHED_ROW.search(text) else ""


def _mark_rows(layout: TextLayout, alive: str, dead: str) -> _Rows:
    """The rows of a two-state picture, in which a blank line is an empty row.

    If it has no `dead` marks, then spaces or one of two letters might stand for dead cells. So its
    rows must all be indented alike, and use one letter.
    """
    if alive == "#":
        lines = _below_hash_comments(layout, dead or ".")
    else:
        lines = dropwhile(_is_blank_or_comment, _uncommented_lines(layout))
    indents: set[int] = set()
    letters: set[str] = set()
    for number, line in lines:
        row = trim_row(line)
        if " " in row and _is_hash_comment(row, dead or "."):
            raise CellautoError(f"line {number}: below the first row, start a comment with !.")
        if row and not dead:
            indents.add(len(line) - len(line.lstrip()))
            if len(indents) > 1:
                raise _unclear_spaces_error(number)
            letters.update(set(row.upper()).intersection(LIVE_MARKS))
            if len(letters) > 1:
                raise CellautoError(
                    f"line {number}: one of {' and '.join(sorted(letters))} may stand for "
                    "dead cells. Use . for dead and O for alive."
                )
        cells = split_cells(row) if dead or re.search("[,;]", line) else row
        if " " in row and _are_groups_of_marks(cells):
            cells = row  # so that the error names the spaces, rather than a group
        yield number, cells


def _are_groups_of_marks(cells: Sequence[str]) -> bool:
    """Whether a row was like `..OO ..O.`, whose spaces may be cells or only for the eye."""
    return all(MARK_ROW.fullmatch(cell) for cell in set(cells)) and max(map(len, cells)) > 1


def _is_hash_comment(line: str, dead: str) -> bool:
    """Whether a line starts with `#` and has something that is no cell, as `# Glider` does."""
    return bool(re.match(rf"[ \t]*+#[#,; \t{dead}]*+[^#,;\s{dead}]", line))


def _below_hash_comments(layout: TextLayout, dead: str) -> Lines:
    """The lines from the first row on, in a picture where `#` is also a live cell.

    A line such as `###` may be a row, or the border of a comment. It is a border if a comment
    follows it, or if it repeats the border above the comment.
    """
    lines = _uncommented_lines(layout)
    unsure: list[Line] = []  # the lines since the last comment that may be rows or borders
    has_comments = False
    top_border = ""
    first_sure_row: Line | None = None
    for number, line in lines:
        if _is_hash_comment(line, dead):
            if unsure:
                top_border = unsure[-1][1].strip()
            unsure = []
            has_comments = True
        elif not _COMMENT_BORDER.fullmatch(line):
            first_sure_row = number, line
            break
        elif top_border and line.strip() == top_border:
            top_border = ""
        elif trim_row(line) or unsure:
            unsure.append((number, line))
    if has_comments and not layout.numbers:  # a size above the rows would check them
        if first_sure_row is None:
            _require_more_than_comments(unsure)
        elif unsure:
            _require_same_width(unsure, layout.text, dead)
    yield from unsure
    if first_sure_row is not None:
        yield first_sure_row
        yield from lines


def _require_more_than_comments(unsure: list[Line]) -> None:
    """Refuse a file whose only possible rows are lone `#`s, which are likelier empty comments."""
    if all(len(line.strip()) < 2 for _, line in unsure):
        raise CellautoError(
            "the file is empty but for comments. If its # signs are cells, start each comment "
            "with ! instead."
        )


def _require_same_width(unsure: list[Line], text: str, dead: str) -> None:
    """Lines such as `###` below a comment pass for rows only if all rows have one width."""
    rows_with_dead_cells = re.finditer(rf"(?m)^[ \t]*+((?:[#,; \t]*+[{dead}])++[#,; \t]*+)$", text)
    widths = {len(row[1].rstrip()) for row in rows_with_dead_cells}
    widths |= {len(line.strip()) for _, line in unsure}
    if len(widths) > 1:
        number, _ = unsure[0]
        raise CellautoError(
            f"line {number}: this may be a comment or a row of cells. "
            "Start each comment with ! instead."
        )


def _unclear_spaces_error(number: int) -> CellautoError:
    return CellautoError(
        f"line {number}: the spaces may be dead cells or indentation. "
        "Use . for a dead cell, and indent all rows alike."
    )
