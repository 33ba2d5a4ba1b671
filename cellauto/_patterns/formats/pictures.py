"""The reader of text pictures, in which each line is a row of marks or of numbers.

The whole picture decides what its cells mean, such as whether `#` is a cell or starts a comment.
Each row is then split into cells, and each cell is looked up in that legend.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import dropwhile

from cellauto._patterns.formats.layout import TextLayout
from cellauto._patterns.formats.rows import (
    DEAD_MARKS,
    LIVE_MARKS,
    MARKS,
    TRUTH_VALUES,
    WIREWORLD_MARKS,
    Lines,
    cells_of,
    is_comment,
    is_number,
    trimmed,
)
from cellauto._support.errors import CellautoError, short_repr

_FULL = 255  # the state of a Lenia cell whose value is 1
_Rows = Iterator[tuple[int, Sequence[str]]]  # the cells of each, with its line's number

_LETTER_ROW = re.compile(rf"(?m)^[,; \t\"'\[{DEAD_MARKS}]*+[{LIVE_MARKS}]")
_DOTTED_ROW = re.compile(r"(?m)^[ \t]*+(?![!#]).*\.|^[#,; \t]*+\.[#.,; \t]*+$")
_DASHED_ROW = re.compile(
    rf"(?m)^(?![ \t]*+#[_-]++[ \t]*+$)[#,; \t\"'{LIVE_MARKS}]*+[_-][,; \t\"'{MARKS}]*+$"
)
_MARK_ROW = re.compile(rf"[,;\s{MARKS}]+")
_ZERO_IN_FRONT = re.compile(r"0[0-9]")


@dataclass(frozen=True, slots=True)
class Legend:
    """What the cells of one picture mean."""

    state_of: Callable[[str], int | None]  # None for a faulty cell
    fix: str  # for a faulty cell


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
        dead = "." if _DOTTED_ROW.search(text) else "_-" if _DASHED_ROW.search(text) else ""
        legend = mark_legend(alive)
        rows = _mark_rows(layout, alive, dead)
    for index, (number, cells) in enumerate(rows):
        yield states_of(cells, legend, number, index)


def states_of(cells: Sequence[str], legend: Legend, number: int, index: int | None = None) -> bytes:
    """The states of one row, which is on line `number` and is row `index` of its picture."""
    states = {cell: legend.state_of(cell) for cell in set(cells)}
    known = {cell: state for cell, state in states.items() if state is not None}
    if len(known) == len(states):
        if isinstance(cells, str):
            return cells.translate(str.maketrans(known)).encode("latin-1")
        return bytes(map(known.__getitem__, cells))
    wrong = min(states.keys() - known.keys())
    if wrong.isspace():
        raise _unclear_spaces(number)
    row = "" if index is None else f"row {index + 1}, "
    raise CellautoError(
        f"line {number}: {short_repr(wrong)} is not a cell ({row}column {cells.index(wrong) + 1}). "
        f"{legend.fix}"
    )


def _lines(layout: TextLayout) -> Lines:
    """Comments start with `!`, or above the picture with `#`. This leaves out the first kind."""
    return ((number, line) for number, line in layout.lines() if not line.lstrip().startswith("!"))


def _rows_text(layout: TextLayout) -> str:
    if layout.list_start is None:
        return layout.text
    return "\n".join(row for _, row in layout.lines())


def _is_above_rows(line: tuple[int, str]) -> bool:
    return is_comment(line[1]) or not trimmed(line[1])


# Pictures in numbers


def _is_in_numbers(layout: TextLayout) -> bool:
    cells = cells_of(layout.typical_row())
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= sum(cell in MARKS for cell in cells if cell)


def _number_rows(layout: TextLayout) -> _Rows:
    """Rows as typed, or as a spreadsheet or NumPy writes them. All are one length."""
    width = 0
    blank_line = 0
    for number, line in dropwhile(_is_above_rows, _lines(layout)):
        cells = cells_of(line)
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
    """A first row that counts up to a number which no other row has may be a table's header."""
    if isinstance(cells, str) or len(cells) < 4 or not below:
        return
    labels = list(cells if cells[0] else cells[1:])
    first = int(labels[0] == "1")
    if labels != [str(label) for label in range(first, first + len(labels))]:
        return
    if not cells[0] or not any(labels[-1] in cells_of(row) for row in below):
        raise CellautoError(
            f"line {number}: this row may number the columns. If so, save the table without its "
            "header and index. If these are cells, put a row of 0 above them."
        )


def _number_legend(layout: TextLayout, hints: RuleHints) -> Legend:
    if hints.is_lenia and _holds_values(layout):
        return Legend(lru_cache(1024)(_state_of_value), "Use values from 0 to 1.")
    states = hints.states or _FULL + 1
    if hints.states is None:
        fix = (
            f"Use 0 for dead and 1 for alive, or whole states up to {_FULL}. "
            "Values between 0 and 1 need the rule Lenia."
        )
    elif states == 2:
        fix = "Use 0 for dead and 1 for alive, or name the rule that the pattern was made for."
    else:
        fix = f"Use 0 for dead, and whole states up to {states - 1}."
    return Legend(lru_cache(1024)(partial(_whole_state, states=states)), fix)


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
    if not is_number(cell) or _ZERO_IN_FRONT.match(cell):  # digits in groups, such as 0100 0000
        return None
    return TRUTH_VALUES[cell.lower()] if cell.isalpha() else float(cell)


def _whole_state(cell: str, states: int) -> int | None:
    value = _value(cell)
    return int(value) if value is not None and value.is_integer() and 0 <= value < states else None


def _state_of_value(cell: str) -> int | None:
    value = _value(cell)
    return round(_FULL * value) if value is not None and 0 <= value <= 1 else None


# WireWorld in letters


def is_wireworld(layout: TextLayout, hints: RuleHints) -> bool:
    """Whether it is drawn in H for a head and t for a tail. One such letter alone may be a slip."""
    if _is_in_numbers(layout):
        return False
    text = _rows_text(layout)
    if not hints.is_wireworld and not re.search("[Hh]", text):
        return False
    marks = _marks_used(layout)
    if not marks.isdisjoint(LIVE_MARKS):
        return False
    if hints.is_wireworld:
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
    """A space is an empty cell, so indentation counts."""

    def is_above_rows(line: tuple[int, str]) -> bool:
        return _is_above_rows(line) and not _MARK_ROW.fullmatch(line[1].strip(" ,;\t"))

    for number, line in dropwhile(is_above_rows, _lines(layout)):
        separated = re.search("[,;\t]", line)
        yield number, cells_of(line.replace("\t", ",")) if separated else line.rstrip()


# Pictures of two states in marks


def mark_legend(alive: str) -> Legend:
    states = dict.fromkeys(DEAD_MARKS, 0) | dict.fromkeys(alive, 1)
    return Legend(states.get, "Use . for dead, and either O or # for alive throughout.")


def _mark_rows(layout: TextLayout, alive: str, dead: str) -> _Rows:
    """A blank line is an empty row. If `dead` is empty, a space might be a dead cell."""
    if alive == "#":
        lines = _below_hash_comments(layout, dead or ".")
    else:
        lines = dropwhile(_is_above_rows, _lines(layout))
    indents: set[int] = set()
    letters: set[str] = set()
    for number, line in lines:
        row = trimmed(line)
        if " " in row and _is_hash_comment(row, dead or "."):
            raise CellautoError(f"line {number}: below the first row, start a comment with !.")
        if row and not dead:
            indents.add(len(line) - len(line.lstrip()))
            if len(indents) > 1:
                raise _unclear_spaces(number)
            letters.update(set(row.upper()).intersection(LIVE_MARKS))
            if len(letters) > 1:
                raise CellautoError(
                    f"line {number}: one of {' and '.join(sorted(letters))} may stand for "
                    "dead cells. Use . for dead and O for alive."
                )
        cells = cells_of(row) if dead or re.search("[,;]", line) else row
        in_groups = " " in row and all(_MARK_ROW.fullmatch(cell) for cell in set(cells))
        yield number, row if in_groups and max(map(len, cells)) > 1 else cells


def _is_hash_comment(line: str, dead: str) -> bool:
    return bool(re.match(rf"[ \t]*+#[#,; \t{dead}]*+[^#,;\s{dead}]", line))


def _below_hash_comments(layout: TextLayout, dead: str) -> Lines:
    """The lines from the first row on, in a picture where `#` is also a live cell."""
    lines = _lines(layout)
    unsure: list[tuple[int, str]] = []  # lines such as ### or #---, which may frame a comment
    commented = False
    frame = ""
    for number, line in lines:
        if _is_hash_comment(line, dead):
            frame = unsure[-1][1].strip() if unsure else frame
            unsure = []
            commented = True
        elif not re.fullmatch(r"[#,;\s]*|\s*#(?:-+|_+)\s*", line):
            break
        elif frame and line.strip() == frame:
            frame = ""
        elif trimmed(line) or unsure:
            unsure.append((number, line))
    else:
        if commented and all(len(row.strip()) < 2 for _, row in unsure) and not layout.numbers:
            raise CellautoError(
                "the file is empty but for comments. If its # signs are cells, start each comment "
                "with ! instead."
            )
        yield from unsure
        return
    if commented and unsure and not layout.numbers:
        rows = re.finditer(rf"(?m)^[ \t]*+((?:[#,; \t]*+[{dead}])++[#,; \t]*+)$", layout.text)
        widths = {len(row[1].rstrip()) for row in rows} | {len(row.strip()) for _, row in unsure}
        if len(widths) > 1:
            raise CellautoError(
                f"line {unsure[0][0]}: this may be a comment or a row of cells. "
                "Start each comment with ! instead."
            )
    yield from unsure
    yield number, line
    yield from lines


def _unclear_spaces(number: int) -> CellautoError:
    return CellautoError(
        f"line {number}: the spaces may be dead cells or indentation. "
        "Use . for a dead cell, and indent all rows alike."
    )
