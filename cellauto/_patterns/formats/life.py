"""Life 1.05 (blocks of pictures), and Life 1.06 or any other list of coordinate pairs."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern, Source
from cellauto._patterns.formats.layout import TextLayout, bounds_the_rest, layout_of
from cellauto._patterns.formats.lines import (
    integer,
    require_two_states,
    time_notes,
    with_time_notes,
)
from cellauto._patterns.formats.pictures import mark_legend, states_of
from cellauto._patterns.formats.rows import (
    LIVE_MARKS,
    PAIR,
    PAIR_HEADING,
    is_binary_pair,
    is_comment,
    pair_in,
)
from cellauto._patterns.formats.sniffing import LIFE_SIGNATURE, text_format
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn

extensions = (".lif", ".life")

_CELLS_AT_ONCE = 2**20
_RULE = re.compile(r"(?im)^[ \t]*#(?:R[ \t]+(\S.*)|N[ \t]*$)")  # N is the normal rule, Life
_INCLUDE = re.compile(r"#I\s+\S+(?:\s+-?[0-9]+)*")  # XLife's
_BLOCK = re.compile(r"(?im)^[ \t]*#P")
_LEGEND = mark_legend(LIVE_MARKS)


def recognises(source: Source) -> bool:
    return text_format(source) == "life"


def read(source: Source) -> RawPattern:
    signature = LIFE_SIGNATURE.search(source.text)
    layout = TextLayout(source.text) if signature else layout_of(source.text)
    _refuse_narrow_picture(layout)
    _refuse_size_or_cell(layout)
    cells = _cells(layout, signature and signature[1])
    batches = iter(lambda: list(islice(cells, _CELLS_AT_ONCE)), [])
    plane = Plane.union(map(_plane_of, batches))
    _check_count(layout, plane.store.population)
    rule = layout.rule
    if plane.box is None and re.search(r"(?m)^[ \t]*#P.*\n[ \t]*#+[ \t]*$", source.text):
        raise CellautoError("the file has no cells. If its # signs are cells, draw them with *.")
    for found in _RULE.finditer(source.text):
        if not PAIR.fullmatch(found[1] or ""):
            rule = found[1].strip() if found[1] else "B3/S23"
    return with_time_notes(RawPattern(Pattern(plane), rule), source.text)


def _refuse_narrow_picture(layout: TextLayout) -> None:
    """Refuse two columns of 0 and 1 that are as likely to be a picture as to be coordinates."""
    if not layout.sample or layout.numbers:
        return
    first, *rest = layout.sample
    if not all(map(is_binary_pair, rest)):
        return
    if layout.list_start is None:
        size = pair_in(first)
        sides = sorted(["2", str(len(rest))])
        unclear = len(rest) > 1 and size is not None and sorted(size.groups()) == sides
    else:
        in_tuples = "(" in layout.text[layout.list_start :]
        unclear = is_binary_pair(first) and not in_tuples
    if unclear:
        number = next(number for number, line in layout.lines() if line.strip() == first)
        raise CellautoError(
            f"line {number}: the rows from here on may be coordinates, or a picture two cells "
            "wide. Put one pair on each line below `x y`, or draw the picture in . and O."
        )


def _refuse_size_or_cell(layout: TextLayout) -> None:
    """Refuse a bare first pair that is larger each way than all the others."""
    if layout.numbers or layout.list_start is not None or not bounds_the_rest(layout.sample):
        return
    first = layout.sample[0]
    number = next(number for number, line in layout.lines() if line.strip() == first)
    raise CellautoError(
        f"line {number}: {first} may be the grid's size or a cell. If it is the size, delete it "
        "or put a blank line below it. If it is a cell, put the line `x y` above it."
    )


def _check_count(layout: TextLayout, population: int) -> None:
    """The last number above a list of coordinates counts them."""
    is_size_alone = len(layout.numbers) == 2
    if layout.numbers and layout.numbers[-1] != population and not is_size_alone:
        raise layout.wrong_numbers(f"the number of cells is {population}")


def _cells(layout: TextLayout, version: str | None) -> Iterator[tuple[int, int]]:
    has_rows = version == "5" or (version is None and bool(_BLOCK.search(layout.text)))
    left = y = dx = dy = 0
    for number, padded in layout.lines():
        line = padded.strip()
        if found := pair_in(line):
            if len(line) < 100:  # the usual case, a million times over
                yield int(found[1]) + dx, int(found[2]) + dy
            else:
                yield _pair(number, found[0], dx, dy)
        elif not line:
            continue
        elif line[0] == "#" and is_comment(line):
            if version != "6" and line[:2].upper() == "#P":
                left, y = _pair(number, line[2:].strip() or "0 0")
            elif line[:2].upper() == "#R" and PAIR.fullmatch(line[2:]):  # XLife's origin
                dx, dy = _pair(number, line[2:])
            elif version is None and _INCLUDE.fullmatch(line):
                raise CellautoError(f"line {number}: #I includes another pattern. Paste it in.")
        elif has_rows and line[0] in ".#*OoXx" and not PAIR_HEADING.fullmatch(line):
            for x, state in enumerate(states_of(line, _LEGEND, number), left):
                if state:
                    yield x, y
            y += 1
        elif line[0] != "!" and line.strip(",; \t") and not PAIR_HEADING.fullmatch(line):
            raise CellautoError(
                f"line {number}: expected x and y, two whole numbers"
                f"{', or a row of . and *' if has_rows else ''}, not {short_repr(line)}."
            )


def _plane_of(cells: list[tuple[int, int]]) -> Plane:
    numbers = list(chain.from_iterable(cells))
    vast = max(-min(numbers), max(numbers)) >= 2**61
    return Plane.from_points(*np.array(numbers, object if vast else np.int64).reshape(-1, 2).T)


def _pair(number: int, text: str, dx: int = 0, dy: int = 0) -> tuple[int, int]:
    with errors_at(f"line {number}"):
        if not (found := PAIR.fullmatch(text)):
            raise CellautoError(f"expected x and y, two whole numbers, not {short_repr(text)}.")
        return integer(found[1]) + dx, integer(found[2]) + dy


def write(raw: RawPattern) -> bytes:
    require_two_states(raw, "Life 1.06")
    lines = ["#Life 1.06", *time_notes("#D", raw)]
    if raw.rule and raw.rule != "B3/S23":
        lines.append(f"#R {raw.rule}")
    if raw.generation % 2 and (raw.rule or "").startswith("B0"):
        warn("Other programs read no generation from Life 1.06, and B0 rules need it. Use .rle.")
    file = io.StringIO()
    file.writelines(f"{line}\n" for line in lines)
    file.writelines(f"{x} {y}\n" for x, y, _ in raw.cells.cells())
    return file.getvalue().encode()
