"""A dish is a small world of tiles that a kernel can fill, step, read and empty again.

Cells go in and out as arrays [cell, (x, y)], and come out in reading order.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import (
    aligned_words,
    bits_in,
    helper,
    lowest_bit,
    subroutine,
    widened,
)
from cellauto._engines.simd.tile_kernels import (
    AWAKE,
    COUNT,
    MARGIN,
    SIDE,
    WORK_WORDS,
    Tiles,
    add_tile,
    begin_round,
    commit,
    probe,
    step_tiles,
    wake_live,
)

TILES = 2**14


class TileBuffer(NamedTuple):
    tiles: Tiles
    populations: Array  # [slot]
    occupied: Array  # room for a list of slots
    arrivals: Array  # the slots that were empty before the last round and are not now; then 0
    work: Array
    code: int  # the address of the rule's loop

    @classmethod
    def new(cls, code: int) -> "TileBuffer":
        work = aligned_words(WORK_WORDS).view(np.int64)
        populations, occupied, arrivals = np.zeros((3, TILES), np.int64)
        return cls(Tiles.with_room(TILES), populations, occupied, arrivals, work, code)


@subroutine
def refill(dish: TileBuffer, cells: Array, dx: int, dy: int) -> None:
    """Replace what it holds by these cells, moved."""
    tiles = dish.tiles
    for slot in range(tiles.totals[COUNT] - 1, 0, -1):  # backwards keeps the hash's chains whole
        tiles.slots[probe(tiles, tiles.places[slot, 0], tiles.places[slot, 1])] = 0
        tiles.stirred[slot] = dish.populations[slot] = 0
        for y in range(SIDE):
            tiles.rows[2 * slot, y] = 0
        for way in range(9):
            tiles.links[slot, way] = 0
    tiles.totals[COUNT], tiles.totals[AWAKE] = 1, 0
    for i in range(len(cells)):
        (column, x), (row, y) = divmod(cells[i, 0] + dx, SIDE), divmod(cells[i, 1] + dy, SIDE)
        slot = widened(tiles.slots[probe(tiles, column, row)])
        if not slot:
            slot = add_tile(tiles, column, row)
        tiles.rows[2 * slot, y] |= 1 << MARGIN + x
        dish.populations[slot] += 1
    wake_live(tiles)


@helper
def run_round(dish: TileBuffer, generations: int, before: int, after: int) -> int:
    """Go on by eight generations at most, between those backgrounds. Gives the cells gained."""
    tiles, gained, arrived = dish.tiles, 0, 0
    count = begin_round(tiles)
    step_tiles(tiles, widened(0), count, (dish.code, generations, before, after), dish.work)
    for i in range(count):
        if tiles.changes[i, 1]:
            slot, population = tiles.stepped[i], 0
            rows = tiles.rows[tiles.pages[slot] ^ 1]
            for y in range(SIDE):
                population += bits_in(rows[y])
            gained += population - dish.populations[slot]
            dish.arrivals[arrived] = slot
            arrived += not dish.populations[slot]
            dish.populations[slot] = population
    dish.arrivals[arrived] = 0
    commit(tiles, count)
    if before != after:  # a tile's sleep holds only for rounds like the last
        wake_live(tiles)
    return gained


@helper
def _list_occupied(dish: TileBuffer) -> int:
    """In reading order."""
    places, count = dish.tiles.places, 0
    for slot in range(1, dish.tiles.totals[COUNT]):
        if dish.populations[slot]:
            at, place = count, (places[slot, 1], places[slot, 0])
            while (
                at and (places[dish.occupied[at - 1], 1], places[dish.occupied[at - 1], 0]) > place
            ):
                dish.occupied[at] = dish.occupied[at - 1]
                at -= 1
            dish.occupied[at] = slot
            count += 1
    return count


@helper
def read_row(tiles: Tiles, slot: int, y: int, into: Array, count: int) -> int:
    """Add one row of a tile to that many cells, and say how many there are then."""
    word = tiles.rows[tiles.pages[slot], y]
    while word:
        into[count, 0] = SIDE * tiles.places[slot, 0] + lowest_bit(word) - MARGIN
        into[count, 1] = SIDE * tiles.places[slot, 1] + y
        count, word = count + 1, word & word - 1
    return count


@subroutine
def read_cells(dish: TileBuffer, into: Array) -> int:
    """Gives their number."""
    tiles, slots = dish.tiles, dish.occupied[: _list_occupied(dish)]
    count = first = 0
    while first < len(slots):
        last, row = first + 1, tiles.places[slots[first], 1]
        while last < len(slots) and tiles.places[slots[last], 1] == row:
            last += 1
        for y in range(SIDE):
            for i in range(first, last):
                count = read_row(tiles, slots[i], y, into, count)
        first = last
    return count
