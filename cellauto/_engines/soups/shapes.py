"""What becomes of a group of cells when it is alone, and a memory of the answers."""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import helper, subroutine, widened
from cellauto._engines.simd.tile_kernels import SIDE, has_room
from cellauto._engines.soups.groups import box_of
from cellauto._engines.soups.tile_buffers import TileBuffer, read_cells, refill, run_round

# A record. Places are counted from the shape's first cell. The box holds all of one period.
KEY, TRIED, PERIOD, DX, DY, LEFT, TOP, RIGHT, BOTTOM = range(9)
POPULATIONS, FIRST_OBJECT, END_OBJECT, SEEN, FIRST_SOUP, _FIELDS = range(9, 15)
RECORDS, NUMBERS, OBJECTS, DIGITS, FULL = range(5)  # how much of each is used
LARGEST_BOX = 2**20  # cells
_WIDEST = 1024
_NEVER = 2**62


class ObjectWorkspace(NamedTuple):
    """Where shapes are run alone. Empty space is `ground`, or alternates if it `flips`."""

    dish: TileBuffer
    cells: Array
    ground: int
    flips: int


class ShapeCache(NamedTuple):
    """When it is FULL, entries go to the spare half of an array, and the soup must be run again."""

    slots: Array  # an open-addressed hash from keys to records
    records: Array
    numbers: Array  # the population of each phase
    objects: Array  # [object, (period, moves, population, first digit, end digit)]
    digits: Array  # of apgcodes
    used: Array

    @classmethod
    def with_room(cls, records: int) -> "ShapeCache":
        return cls(
            np.zeros(2 * records, np.int32),
            np.zeros((2 * records, _FIELDS), np.int64),
            np.empty(16 * records, np.int64),
            np.empty((4 * records, 5), np.int64),
            np.empty(128 * records, np.uint8),
            np.array([1, 0, 0, 0, 0]),
        )


@helper
def claim(used: Array, which: int, length: int, amount: int) -> int:
    """Where that many new entries go, in an array of that length."""
    first: int = used[which]
    if first + amount > length // 2:
        used[FULL] = 1
        return length // 2
    used[which] += amount
    return first


@helper
def _key_of(cells: Array) -> int:
    """A hash of 64 bits, the same wherever the cells lie, which stands for their shape."""
    key = len(cells)
    for i in range(len(cells)):
        place = cells[i, 0] - cells[0, 0] + (cells[i, 1] - cells[0, 1] << 24)
        key = (key ^ place) * 0x2545F4914F6CDD1D
        key ^= key >> 29 & 2**35 - 1
    return key


@subroutine
def lay(bench: ObjectWorkspace, cells: Array) -> tuple[int, int]:
    """Put cells on the bench, and say where the first of them is."""
    left, top, right, bottom = box_of(cells)
    dx, dy = (SIDE - left - right) // 2, (SIDE - top - bottom) // 2  # to wake the fewest tiles
    refill(bench.dish, cells, dx, dy)
    return cells[0, 0] + dx, cells[0, 1] + dy


@subroutine
def step(bench: ObjectWorkspace, generation: int) -> int:
    """Make that generation, and give the cells gained."""
    after = bench.ground ^ generation & bench.flips
    return run_round(bench.dish, widened(1), after ^ bench.flips, after)


@subroutine
def recurrence(bench: ObjectWorkspace, cells: Array, longest: int) -> tuple[int, int, int]:
    """The period and displacement. The period is 0 if it is not yet known, and -1 for never."""
    left, top, right, bottom = box_of(cells)
    if max(right - left, bottom - top) > _WIDEST:
        return -1, 0, 0
    x, y = lay(bench, cells)
    population, key, most = len(cells), _key_of(cells), min(8 * len(cells) + 256, len(bench.cells))
    marked_population, marked_key = population, key  # Brent's method shows any other cycle
    for generation in range(1, longest + 1):
        if not has_room(bench.dish.tiles):
            return -1, 0, 0
        population += step(bench, generation)
        if not 0 < population <= most:
            return -1, 0, 0
        marks = generation & generation - 1 == 0
        wanted = marks or population in (len(cells), marked_population)
        if wanted and not generation & bench.flips:
            now = bench.cells[: read_cells(bench.dish, bench.cells)]
            now_key = _key_of(now)
            if now_key == key:
                return generation, now[0, 0] - x, now[0, 1] - y
            if now_key == marked_key:
                return -1, 0, 0
            if marks:
                marked_population, marked_key = population, now_key
    return 0, 0, 0


@subroutine
def _study(
    bench: ObjectWorkspace, memory: ShapeCache, record: Array, cells: Array, longest: int
) -> None:
    period, record[DX], record[DY] = recurrence(bench, cells, longest)
    record[TRIED] = _NEVER if period else longest
    if period <= 0:
        return
    first = claim(memory.used, NUMBERS, len(memory.numbers), period)
    x, y = lay(bench, cells)
    for generation in range(period + 1):
        if generation:
            step(bench, generation)
        now = bench.cells[: read_cells(bench.dish, bench.cells)]
        memory.numbers[first + generation % period] = len(now)
        left, top, right, bottom = box_of(now)
        record[LEFT], record[RIGHT] = min(record[LEFT], left - x), max(record[RIGHT], right - x)
        record[TOP], record[BOTTOM] = min(record[TOP], top - y), max(record[BOTTOM], bottom - y)
    if (record[RIGHT] - record[LEFT] + 5) * (record[BOTTOM] - record[TOP] + 5) <= LARGEST_BOX:
        record[PERIOD], record[POPULATIONS] = period, first


@subroutine
def recall(bench: ObjectWorkspace, memory: ShapeCache, cells: Array, longest: int) -> int:
    """The record of a shape that comes back within `longest` generations, or else 0.

    The answer never depends on what is remembered, so nor do a search's results.
    """
    key, mask = _key_of(cells), len(memory.slots) - 1
    at = key & mask
    while memory.slots[at] and memory.records[memory.slots[at], KEY] != key:
        at = at + 1 & mask
    if not memory.slots[at]:
        number = claim(memory.used, RECORDS, len(memory.records), 1)
        if memory.used[FULL]:
            return 0
        memory.slots[at], memory.records[number, KEY] = number, key
    number = widened(memory.slots[at])
    record = memory.records[number]
    if record[TRIED] < longest:
        _study(bench, memory, record, cells, longest)
    return number if 0 < record[PERIOD] <= longest else 0
