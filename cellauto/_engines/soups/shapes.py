"""Running a group of cells alone to see whether it comes back, and a cache of the answers.

This is part of the compiled soup kernel, and `look_up_shape` is its main entry.

A *shape* is an arrangement of cells, regardless of its position. It is passed as an array
[cell, (x, y)], sorted by y and then by x. The cache knows it only by a hash of 64 bits, and keeps a
*record* for it: a row of integers that says what it does, which objects it holds, and how often
soups have left it. Record 0 stands for every shape that does not come back.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import as_int64, helper, subroutine
from cellauto._engines.simd.tile_kernels import SIDE, has_room
from cellauto._engines.soups.groups import bounding_box
from cellauto._engines.soups.tile_buffers import TileBuffer, read_cells, refill, run_round

# The fields of a record.
_HASH = 0
_GENERATIONS_TRIED = 1  # how long it has been run for; _FOR_EVER once the answer is final
PERIOD = 2  # 0 unless it comes back
DX, DY = range(3, 5)  # its displacement in one period
LEFT, TOP, RIGHT, BOTTOM = range(5, 9)  # the box round all phases, relative to its first cell
FIRST_POPULATION = 9  # where its phases start in `populations`
FIRST_OBJECT, END_OBJECT = range(10, 12)  # its rows of `objects`, once it has been split
TIMES_SEEN = 12  # how often soups have left it
FIRST_SOUP = 13  # the index of the first soup that did
_RECORD_FIELDS = 14

# The fields of an object. The last two give its apgcode, as a range of `digits`.
OBJECT_PERIOD, OBJECT_MOVES, OBJECT_POPULATION, FIRST_DIGIT, END_DIGIT, _OBJECT_FIELDS = range(6)

# The entries of `used`: how much of each array is in use, and whether any has run out.
RECORDS, POPULATIONS, OBJECTS, DIGITS, FULL = range(5)

LARGEST_BOX = 2**20  # the greatest area of a record's box, with a margin of BOX_MARGIN
BOX_MARGIN = 2
_MAX_SHAPE_SIDE = 1024
_GROWTH_FACTOR = 8  # a shape is given up once it has this many times its first population,
_GROWTH_ALLOWANCE = 256  # and this many cells more
_FOR_EVER = 2**62
_NEVER_RETURNS = -1  # in place of a period


class ObjectWorkspace(NamedTuple):
    """The memory in which one shape at a time is run alone."""

    buffer: TileBuffer  # a small world, made of square tiles of SIDE cells
    cells: Array  # scratch, for reading the buffer
    background: int  # the state of empty space in even generations
    alternates: int  # 1 if it has the other state in odd ones, as under some B0 rules


class ShapeCache(NamedTuple):
    """The records of the shapes seen so far.

    Only the first half of each array is used. An entry that does not fit sets `used[FULL]`, and is
    written to the second half, so that no caller need check for overflow. The soup under way must
    then be run again with a new cache.
    """

    slots: Array  # an open-addressed hash table of record numbers
    records: Array  # [record, field]
    populations: Array  # the population in each phase of each record
    objects: Array  # [object, field]
    digits: Array  # of apgcodes, as numbers from 0 to 35
    used: Array  # [RECORDS, POPULATIONS, OBJECTS, DIGITS or FULL]

    @classmethod
    def with_room(cls, records: int) -> "ShapeCache":
        """An empty cache for that many records, which must be a power of two."""
        return cls(
            slots=np.zeros(2 * records, np.int32),
            records=np.zeros((2 * records, _RECORD_FIELDS), np.int64),
            populations=np.empty(16 * records, np.int64),
            objects=np.empty((4 * records, _OBJECT_FIELDS), np.int64),
            digits=np.empty(128 * records, np.uint8),
            used=np.array([1, 0, 0, 0, 0]),  # record 0 is reserved
        )


@helper
def allocate(used: Array, which: int, length: int, amount: int) -> int:
    """Reserve `amount` entries in one of the cache's arrays, and return the index of the first.

    `which` is that array's entry in `used`, such as DIGITS, and `length` is its whole length.
    """
    first: int = used[which]
    if first + amount > length // 2:
        used[FULL] = 1
        return length // 2
    used[which] += amount
    return first


@helper
def size_with_margin(record: Array) -> tuple[int, int]:
    """The width and height of a record's box, with BOX_MARGIN more cells on each side."""
    extra = 1 + 2 * BOX_MARGIN
    return record[RIGHT] - record[LEFT] + extra, record[BOTTOM] - record[TOP] + extra


@helper
def _shape_hash(cells: Array) -> int:
    """A hash of 64 bits, which is the same wherever the cells lie."""
    hashed = len(cells)
    for i in range(len(cells)):
        x, y = cells[i, 0] - cells[0, 0], cells[i, 1] - cells[0, 1]
        hashed = (hashed ^ (x + (y << 24))) * 0x2545F4914F6CDD1D
        hashed ^= (hashed >> 29) & (2**35 - 1)  # the mask makes it an unsigned shift
    return hashed


@subroutine
def load_shape(scratch: ObjectWorkspace, cells: Array) -> tuple[int, int]:
    """Put cells in the workspace as generation 0, and return where the first of them now lies."""
    left, top, right, bottom = bounding_box(cells)
    # Centre them in a tile, so that the fewest neighbouring tiles need stepping.
    dx, dy = (SIDE - left - right) // 2, (SIDE - top - bottom) // 2
    refill(scratch.buffer, cells, dx, dy)
    return cells[0, 0] + dx, cells[0, 1] + dy


@subroutine
def step_to(scratch: ObjectWorkspace, generation: int) -> int:
    """Make that generation from the one before, and return the change in population."""
    is_background_flipped = generation & scratch.alternates  # 1 only in odd generations, if at all
    background_after = scratch.background ^ is_background_flipped
    background_before = background_after ^ scratch.alternates
    return run_round(scratch.buffer, as_int64(1), background_before, background_after)


@subroutine
def find_period(scratch: ObjectWorkspace, cells: Array, max_period: int) -> tuple[int, int, int]:
    """Run cells alone until they come back, and return their period, dx and dy.

    The period is 0 if they are still running after `max_period` generations. It is -1 if they die,
    grow too large, or turn into something else that repeats. Brent's method detects that last case:
    each generation is compared with a checkpoint, which moves on at every power of two.
    """
    left, top, right, bottom = bounding_box(cells)
    if max(right - left, bottom - top) > _MAX_SHAPE_SIDE:
        return _NEVER_RETURNS, 0, 0
    x, y = load_shape(scratch, cells)
    population = len(cells)
    most_cells = min(_GROWTH_FACTOR * len(cells) + _GROWTH_ALLOWANCE, len(scratch.cells))
    first_hash = _shape_hash(cells)
    checkpoint_population = population
    checkpoint_hash = first_hash
    for generation in range(1, max_period + 1):
        if not has_room(scratch.buffer.tiles):
            return _NEVER_RETURNS, 0, 0
        population += step_to(scratch, generation)
        if not 0 < population <= most_cells:
            return _NEVER_RETURNS, 0, 0
        is_checkpoint = generation & (generation - 1) == 0  # a power of two
        # Reading the cells is slow, and they can match only if their population and background do.
        worth_reading = is_checkpoint or population in (len(cells), checkpoint_population)
        is_background_flipped = generation & scratch.alternates
        if worth_reading and not is_background_flipped:
            phase = scratch.cells[: read_cells(scratch.buffer, scratch.cells)]
            hashed = _shape_hash(phase)
            if hashed == first_hash:
                return generation, phase[0, 0] - x, phase[0, 1] - y
            if hashed == checkpoint_hash:
                return _NEVER_RETURNS, 0, 0
            if is_checkpoint:
                checkpoint_population = population
                checkpoint_hash = hashed
    return 0, 0, 0


@subroutine
def _fill_record(
    scratch: ObjectWorkspace, cache: ShapeCache, record: Array, cells: Array, max_period: int
) -> None:
    """Look for a shape's period. If it has one, run it again for its box and its populations."""
    period, dx, dy = find_period(scratch, cells, max_period)
    record[DX] = dx
    record[DY] = dy
    record[_GENERATIONS_TRIED] = _FOR_EVER if period else max_period
    if period <= 0:
        return
    first = allocate(cache.used, POPULATIONS, len(cache.populations), period)
    x, y = load_shape(scratch, cells)
    for generation in range(period + 1):
        if generation:
            step_to(scratch, generation)
        phase = scratch.cells[: read_cells(scratch.buffer, scratch.cells)]
        cache.populations[first + generation % period] = len(phase)
        left, top, right, bottom = bounding_box(phase)
        record[LEFT] = min(record[LEFT], left - x)
        record[TOP] = min(record[TOP], top - y)
        record[RIGHT] = max(record[RIGHT], right - x)
        record[BOTTOM] = max(record[BOTTOM], bottom - y)
    width, height = size_with_margin(record)
    if width * height <= LARGEST_BOX:
        record[PERIOD] = period
        record[FIRST_POPULATION] = first


@subroutine
def look_up_shape(
    scratch: ObjectWorkspace, cache: ShapeCache, cells: Array, max_period: int
) -> int:
    """The number of a shape's record if it comes back within `max_period` generations, or else 0.

    The shape is run only if the cache cannot tell. A period above `max_period` gives 0 even if the
    cache knows it, so that a search's results do not depend on what was cached earlier.
    """
    hashed = _shape_hash(cells)
    mask = len(cache.slots) - 1
    slot = hashed & mask
    while cache.slots[slot] and cache.records[cache.slots[slot], _HASH] != hashed:
        slot = (slot + 1) & mask
    if not cache.slots[slot]:
        number = allocate(cache.used, RECORDS, len(cache.records), 1)
        if cache.used[FULL]:
            return 0
        cache.slots[slot] = number
        cache.records[number, _HASH] = hashed
    number = as_int64(cache.slots[slot])
    record = cache.records[number]
    if record[_GENERATIONS_TRIED] < max_period:
        _fill_record(scratch, cache, record, cells, max_period)
    return number if 0 < record[PERIOD] <= max_period else 0
