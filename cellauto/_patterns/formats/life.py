"""Life 1.05 (blocks of pictures), and Life 1.06 or any other list of coordinate pairs.

    #Life 1.05        #Life 1.06        x,y
    #P -1 -1          0 -1              0,-1
    .*.               1 0               1,0
    ..*               -1 1              -1,1

In Life 1.05, each `#P x y` starts a picture whose top-left cell is there. A list with no signature
(the `#Life` line) may have headings above it: titles, a size or a count. `find_layout` finds those.
In its result, `numbers` has the numbers in the headings, `sample` the first rows below them, and
`list_start` the offset of the first bracket if the pairs are in a list such as `[(0, 1), (2, 3)]`.

Patterns are written as Life 1.06.
"""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from cellauto._core.arrays import LARGEST_INT64_COORDINATE
from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.rule import DEFAULT_RULE
from cellauto._patterns.formats.layout import TextLayout, find_layout, first_pair_bounds_the_rest
from cellauto._patterns.formats.lines import (
    parse_integer,
    require_two_states,
    time_notes,
    with_time_notes,
)
from cellauto._patterns.formats.pictures import mark_legend, row_states
from cellauto._patterns.formats.rows import (
    LIVE_MARKS,
    PAIR,
    PAIR_HEADING,
    is_binary_pair,
    is_comment,
    match_pair,
)
from cellauto._patterns.formats.sniffing import LIFE_SIGNATURE, text_format
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn

extensions = (".lif", ".life")

_CELLS_AT_ONCE = 2**20
_SHORT_LINE = 100  # a line with fewer characters cannot exceed the limit on a number's digits
_RULE = re.compile(r"(?im)^[ \t]*#(?:R[ \t]+(\S.*)|N[ \t]*$)")  # `#R 23/3`, or `#N` for Life
_INCLUDE = re.compile(r"#I\s+\S+(?:\s+-?[0-9]+)*")  # XLife's `#I glider 10 -5`
_BLOCK = re.compile(r"(?im)^[ \t]*#P")
_BLOCK_OF_HASHES = re.compile(r"(?m)^[ \t]*#P.*\n[ \t]*#+[ \t]*$")  # `#P 0 0` above `###`
_ROW_STARTS = f".#{LIVE_MARKS}"
_LEGEND = mark_legend(LIVE_MARKS)  # the state that each character of a picture stands for


def recognises(source: Source) -> bool:
    """Whether it has a `#Life` signature, `#P` blocks, or a pair of numbers on each line."""
    return text_format(source) == "life"


def read(source: Source) -> RawPattern:
    """Read either version. A list that could as well mean something else is refused."""
    signature = LIFE_SIGNATURE.search(source.text)
    version = signature[1] if signature else None  # "5" or "6"
    layout = TextLayout(source.text) if signature else find_layout(source.text)
    _refuse_narrow_picture(layout)
    _refuse_size_or_cell(layout)
    plane = Plane.union(_planes_in_batches(_live_cells(layout, version)))
    _check_count(layout, plane.store.population)
    if plane.box is None and _BLOCK_OF_HASHES.search(source.text):
        raise CellautoError("the file has no cells. If its # signs are cells, draw them with *.")
    rule = layout.rule
    for found in _RULE.finditer(source.text):
        rule_text = found[1]
        if not rule_text:  # #N
            rule = DEFAULT_RULE
        elif not PAIR.fullmatch(rule_text):  # in XLife, `#R x y` is an origin
            rule = rule_text.strip()
    return with_time_notes(RawPattern(Pattern(plane), rule), source.text)


def _refuse_narrow_picture(layout: TextLayout) -> None:
    """Refuse two columns of 0 and 1 that are as likely to be a picture as to be coordinates."""
    if not layout.sample or layout.numbers:
        return
    first, *rest = layout.sample
    if not all(map(is_binary_pair, rest)):
        return
    if layout.list_start is None:  # the first pair may be the size of a picture below it
        size = match_pair(first)
        sides = sorted(["2", str(len(rest))])  # of that picture, in either order
        is_unclear = len(rest) > 1 and size is not None and sorted(size.groups()) == sides
    else:  # [(0, 1), (1, 1)] is taken for coordinates, but [[0, 1], [1, 1]] could be either
        in_tuples = "(" in layout.text[layout.list_start :]
        is_unclear = is_binary_pair(first) and not in_tuples
    if is_unclear:
        raise CellautoError(
            f"line {_line_of_first_row(layout)}: the rows from here on may be coordinates, or a "
            "picture two cells wide. Put one pair on each line below `x y`, or draw the picture "
            "in . and O."
        )


def _refuse_size_or_cell(layout: TextLayout) -> None:
    """Refuse a first pair that may be the grid's size, since all the others would lie within it.

    There is no doubt if the list is in brackets, or has a size or a count above it already.
    """
    is_bare = not layout.numbers and layout.list_start is None
    if is_bare and first_pair_bounds_the_rest(layout.sample):
        raise CellautoError(
            f"line {_line_of_first_row(layout)}: {layout.sample[0]} may be the grid's size or a "
            "cell. If it is the size, delete it or put a blank line below it. If it is a cell, "
            "put the line `x y` above it."
        )


def _line_of_first_row(layout: TextLayout) -> int:
    return next(number for number, line in layout.lines() if line.strip() == layout.sample[0])


def _check_count(layout: TextLayout, population: int) -> None:
    """Check the last number in the headings, which counts the cells unless it ends a size `w h`."""
    is_size_alone = len(layout.numbers) == 2
    if layout.numbers and layout.numbers[-1] != population and not is_size_alone:
        raise layout.wrong_numbers(f"the number of cells is {population}")


def _live_cells(layout: TextLayout, version: str | None) -> Iterator[tuple[int, int]]:
    """The (x, y) of each live cell. `version` is the last digit of the signature, if any."""
    has_rows = version == "5" or (version is None and bool(_BLOCK.search(layout.text)))
    left = y = 0  # of the next row of a picture
    dx = dy = 0  # XLife's origin, which is added to coordinates
    for number, padded in layout.lines():
        line = padded.strip()
        if pair := match_pair(line):
            if len(line) < _SHORT_LINE:  # the common case, a million times over
                yield int(pair[1]) + dx, int(pair[2]) + dy
            else:
                long_x, long_y = _parse_pair(number, pair[0])
                yield long_x + dx, long_y + dy
        elif not line:
            continue
        elif line[0] == "#" and is_comment(line):
            tag = line[:2].upper()
            if tag == "#P" and version != "6":
                left, y = _parse_pair(number, line[2:].strip() or "0 0")
            elif tag == "#R" and PAIR.fullmatch(line[2:]):
                dx, dy = _parse_pair(number, line[2:])
            elif version is None and _INCLUDE.fullmatch(line):
                raise CellautoError(f"line {number}: #I includes another pattern. Paste it in.")
        elif line[0] == "!" or PAIR_HEADING.fullmatch(line):
            continue
        elif has_rows and line[0] in _ROW_STARTS:
            for x, state in enumerate(row_states(line, _LEGEND, number), left):
                if state:
                    yield x, y
            y += 1
        elif line.strip(",; \t"):
            or_a_row = ", or a row of . and *" if has_rows else ""
            raise CellautoError(
                f"line {number}: expected x and y, two whole numbers{or_a_row}, "
                f"not {short_repr(line)}."
            )


def _parse_pair(line_number: int, text: str) -> tuple[int, int]:
    with errors_at(f"line {line_number}"):
        pair = PAIR.fullmatch(text)
        if not pair:
            raise CellautoError(f"expected x and y, two whole numbers, not {short_repr(text)}.")
        return parse_integer(pair[1]), parse_integer(pair[2])


def _planes_in_batches(cells: Iterator[tuple[int, int]]) -> Iterator[Plane]:
    """A plane for each batch of cells, so that only one batch is held as Python numbers."""
    while numbers := list(chain.from_iterable(islice(cells, _CELLS_AT_ONCE))):
        is_vast = max(-min(numbers), max(numbers)) >= LARGEST_INT64_COORDINATE
        xs, ys = np.array(numbers, object if is_vast else np.int64).reshape(-1, 2).T
        yield Plane.from_points(xs, ys)


def write(raw: RawPattern) -> bytes:
    """Write Life 1.06: one pair of coordinates on each line."""
    require_two_states(raw, "Life 1.06")
    header = ["#Life 1.06", *time_notes("#D", raw)]
    if raw.rule and raw.rule != DEFAULT_RULE:
        header.append(f"#R {raw.rule}")
    if raw.generation % 2 and (raw.rule or "").startswith("B0"):
        warn("Other programs read no generation from Life 1.06, and B0 rules need it. Use .rle.")
    file = io.StringIO()
    file.writelines(f"{line}\n" for line in header)
    file.writelines(f"{x} {y}\n" for x, y, _ in raw.cells.cells())
    return file.getvalue().encode()
