"""Writing an object's apgcode, less its prefix, into the cache of shapes.

The cells are cut into strips of five rows, and each column of a strip is one digit from 0 to 31.
`z` ends a strip. Empty columns are `0`, `w` for two, `x` for three, or `y` and a digit for 4 to 39.
The object's code is the shortest over all its phases and orientations, and then the first in order.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import as_int64, helper, subroutine
from cellauto._engines.soups.shapes import (
    DIGITS,
    END_DIGIT,
    FIRST_DIGIT,
    OBJECT_MOVES,
    OBJECT_PERIOD,
    OBJECT_POPULATION,
    OBJECTS,
    ObjectWorkspace,
    ShapeCache,
    allocate,
    find_period,
    load_shape,
    step_to,
)
from cellauto._engines.soups.tile_buffers import read_cells

_STRIP_HEIGHT = 5
_W, _X, _Y, _Z = range(32, 36)  # as digits
_LONGEST_GAP = 39  # that one `y` can stand for
_BEST, _LATEST = range(2)


class ApgcodeWorkspace(NamedTuple):
    """What the kernel needs to write apgcodes under one rule."""

    symmetries: Array  # [orientation, 4], the matrices that leave the rule unchanged
    largest: int  # cells in the bounding box of an object that gets a code
    columns: Array  # of five cells, strip by strip; all zero between uses
    codes: Array  # [_BEST or _LATEST, digit]

    @classmethod
    def new(cls, symmetries: Array, largest: int) -> "ApgcodeWorkspace":
        """Allocate the arrays for objects up to that size."""
        columns = np.zeros(largest, np.uint8)
        return cls(symmetries, largest, columns, np.empty((2, 2 * largest), np.uint8))


@subroutine
def add_object(
    scratch: ObjectWorkspace,
    cache: ShapeCache,
    encoder: ApgcodeWorkspace,
    cells: Array,
    longest: int,
) -> None:
    """Run one object alone, and append it to the cache's objects with its period and its code."""
    period, dx, dy = find_period(scratch, cells, longest)
    load_shape(scratch, cells)
    length = as_int64(0)  # of the best code so far
    for generation in range(period):
        if generation:
            step_to(scratch, generation)
        if not generation & scratch.alternates:  # a code is loaded into empty space
            phase = scratch.cells[: read_cells(scratch.buffer, scratch.cells)]
            for orientation in range(len(encoder.symmetries)):
                latest_length = _encode(encoder, phase, encoder.symmetries[orientation])
                length = _keep_better_code(encoder.codes, length, latest_length)
    first = allocate(cache.used, DIGITS, len(cache.digits), length)
    for i in range(length):
        cache.digits[first + i] = encoder.codes[_BEST, i]
    row = cache.objects[allocate(cache.used, OBJECTS, len(cache.objects), 1)]
    row[OBJECT_PERIOD] = period
    row[OBJECT_MOVES] = dx | dy
    row[OBJECT_POPULATION] = len(cells)
    row[FIRST_DIGIT] = first
    row[END_DIGIT] = first + length


@helper
def _transform(cells: Array, i: int, matrix: Array) -> tuple[int, int]:
    x, y = cells[i, 0], cells[i, 1]
    return matrix[0] * x + matrix[1] * y, matrix[2] * x + matrix[3] * y


@subroutine
def _encode(encoder: ApgcodeWorkspace, cells: Array, matrix: Array) -> int:
    """Write one orientation as the latest code. Returns its length, or 0 if it is too large."""
    left = top = 2**62
    right = bottom = -(2**62)
    for i in range(len(cells)):
        x, y = _transform(cells, i, matrix)
        left, top = min(left, x), min(top, y)
        right, bottom = max(right, x), max(bottom, y)
    width = right - left + 1
    if width * (bottom - top + 1) > encoder.largest:
        return 0

    columns = encoder.columns
    for i in range(len(cells)):
        x, y = _transform(cells, i, matrix)
        strip, bit = divmod(y - top, _STRIP_HEIGHT)
        columns[strip * width + x - left] |= 1 << bit

    digits = encoder.codes[_LATEST]
    length = as_int64(0)
    for strip in range((bottom - top) // _STRIP_HEIGHT + 1):
        gap = as_int64(0)
        for column in range(strip * width, (strip + 1) * width):
            if columns[column]:
                length = _append_gap(digits, length, gap)
                digits[length] = columns[column]
                length += 1
                columns[column] = 0
                gap = 0
            else:
                gap += 1
        digits[length] = _Z
        length += 1
    return int(length) - 1  # no `z` follows the last strip


@helper
def _append_gap(digits: Array, length: int, gap: int) -> int:
    """Append the digits for that many empty columns, and return the code's new length."""
    while gap:
        run = min(gap, _LONGEST_GAP)
        if run == 1:
            digits[length] = 0
        elif run == 2:
            digits[length] = _W
        elif run == 3:
            digits[length] = _X
        else:
            digits[length] = _Y
            length += 1
            digits[length] = run - 4
        length += 1
        gap -= run
    return length


@helper
def _keep_better_code(codes: Array, best_length: int, latest_length: int) -> int:
    """Make the latest code the best if it beats that, and return the length of the best."""
    if not latest_length:
        return best_length
    if best_length:
        i = 0  # the first digit at which codes of one length differ, or else their last
        if best_length == latest_length:
            while i < best_length - 1 and codes[_BEST, i] == codes[_LATEST, i]:
                i += 1
        if (best_length, codes[_BEST, i]) <= (latest_length, codes[_LATEST, i]):
            return best_length
    for i in range(latest_length):
        codes[_BEST, i] = codes[_LATEST, i]
    return latest_length
