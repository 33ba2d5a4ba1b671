"""The part of the compiled soup kernel that works out an object's apgcode.

`add_object` runs one object alone, encodes each of its phases in each orientation, and keeps the
shortest code; a tie goes to the code that sorts first. The code's digits are appended to
`ShapeCache.digits`, and a new row of `ShapeCache.objects` points to them. Python later turns the
digits into text and adds the prefix, such as the `xq4_` of the glider's `xq4_153`.

To encode a phase, its bounding box is cut into strips of five rows. Each column of a strip is one
digit from 0 to 31, with the top cell as the lowest bit. `z` separates the strips. A run of empty
columns is written `0` for one, `w` for two, `x` for three, or `y` and a digit for 4 to 39.

Numba compiles these functions, so they allocate nothing and work in the arrays that they are given.
A list of cells is an array [cell, (x, y)].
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
_W, _X, _Y, _Z = range(32, 36)  # the values of these letters as base-36 digits
_LONGEST_GAP = 39  # the most empty columns that one `y` can stand for
_BEST, _CANDIDATE = range(2)  # the rows of `ApgcodeWorkspace.codes`


class ApgcodeWorkspace(NamedTuple):
    """What the kernel needs to write apgcodes under one rule."""

    symmetries: Array  # [orientation, 4], the 2x2 matrix of each rotation or reflection of the rule
    max_box_area: int  # a phase with a larger bounding box is not encoded
    columns: Array  # [strip * width + x], the five cells of a column as bits; zero between uses
    codes: Array  # [_BEST or _CANDIDATE, digit], the best code so far and the one being tried

    @classmethod
    def new(cls, symmetries: Array, max_box_area: int) -> "ApgcodeWorkspace":
        """Allocate the arrays for objects whose bounding box has at most that area."""
        columns = np.zeros(max_box_area, np.uint8)
        return cls(symmetries, max_box_area, columns, np.empty((2, 2 * max_box_area), np.uint8))


@subroutine
def add_object(
    scratch: ObjectWorkspace,
    cache: ShapeCache,
    encoder: ApgcodeWorkspace,
    cells: Array,
    max_period: int,
) -> None:
    """Run one object alone, and append it to `cache.objects` with its period and its code.

    If it does not come back within `max_period` generations, it is stored with a period of 0 or -1
    and an empty code, and the search counts it as unidentified. The code is also empty if every
    phase is too large to encode.
    """
    period, dx, dy = find_period(scratch, cells, max_period)
    load_shape(scratch, cells)
    length = as_int64(0)  # of the best code so far
    for generation in range(period):  # no passes if no period was found
        if generation:
            step_to(scratch, generation)
        # Under some B0 rules, all of empty space is alive in odd generations. An apgcode describes
        # cells on a dead background, so those generations are not encoded.
        is_background_flipped = scratch.alternates == 1 and generation % 2 == 1
        if not is_background_flipped:
            population = read_cells(scratch.buffer, scratch.cells)
            phase = scratch.cells[:population]
            for orientation in range(len(encoder.symmetries)):
                candidate_length = _encode(encoder, phase, encoder.symmetries[orientation])
                length = _keep_better_code(encoder.codes, length, candidate_length)

    first_digit = allocate(cache.used, DIGITS, len(cache.digits), length)
    for i in range(length):
        cache.digits[first_digit + i] = encoder.codes[_BEST, i]
    object_number = allocate(cache.used, OBJECTS, len(cache.objects), 1)
    row = cache.objects[object_number]
    row[OBJECT_PERIOD] = period
    is_spaceship = dx != 0 or dy != 0
    row[OBJECT_MOVES] = 1 if is_spaceship else 0
    row[OBJECT_POPULATION] = len(cells)
    row[FIRST_DIGIT] = first_digit
    row[END_DIGIT] = first_digit + length


@helper
def _transform(cells: Array, i: int, matrix: Array) -> tuple[int, int]:
    """The (x, y) of cell i after a rotation or reflection."""
    x, y = cells[i, 0], cells[i, 1]
    return matrix[0] * x + matrix[1] * y, matrix[2] * x + matrix[3] * y


@subroutine
def _encode(encoder: ApgcodeWorkspace, cells: Array, matrix: Array) -> int:
    """Encode one orientation of the cells into the _CANDIDATE row of `encoder.codes`.

    Returns the code's length, or 0 if the bounding box is too large.
    """
    left = top = 2**62
    right = bottom = -(2**62)
    for i in range(len(cells)):
        x, y = _transform(cells, i, matrix)
        left, top = min(left, x), min(top, y)
        right, bottom = max(right, x), max(bottom, y)
    width = right - left + 1
    if width * (bottom - top + 1) > encoder.max_box_area:
        return 0

    columns = encoder.columns
    for i in range(len(cells)):
        x, y = _transform(cells, i, matrix)
        strip, bit = divmod(y - top, _STRIP_HEIGHT)
        columns[strip * width + x - left] |= 1 << bit

    digits = encoder.codes[_CANDIDATE]
    length = as_int64(0)
    for strip in range((bottom - top) // _STRIP_HEIGHT + 1):
        gap = as_int64(0)  # empty columns not yet written; those that end a strip never are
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
def _keep_better_code(codes: Array, best_length: int, candidate_length: int) -> int:
    """Copy the candidate over the best code if it is shorter, or as long and sorts first.

    Returns the length of the code that is now the best. A length of 0 means that there is no code.
    """
    if not candidate_length:
        return best_length
    if best_length:
        i = 0  # for codes of equal length, the first digit that differs, or else the last digit
        if best_length == candidate_length:
            while i < best_length - 1 and codes[_BEST, i] == codes[_CANDIDATE, i]:
                i += 1
        if (best_length, codes[_BEST, i]) <= (candidate_length, codes[_CANDIDATE, i]):
            return best_length
    for i in range(candidate_length):
        codes[_BEST, i] = codes[_CANDIDATE, i]
    return candidate_length
