"""A small world that the compiled soup kernel can fill, step, read and empty without allocating.

It is made of the `simd` engine's tiles: squares of SIDE cells, each row of which is one word with
MARGIN spare bits at either end. A tile's number is its *slot*, and slot 0 stays empty. Tiles hold
state XOR background. They are stepped in *rounds* of up to eight generations, and a tile sleeps (is
skipped) while nothing near it changes. These are the arrays of `Tiles` that matter here:

    rows     [page, y]. Slot n has pages 2n and 2n + 1: its cells now, and room for the next round.
    pages    [slot], which of its two pages holds its cells now
    places   [slot, (column, row)], its position, in tiles
    links    [slot, direction], the slots of the 3x3 tiles round it
    slots    a hash table from places to slots, which `probe` searches
    totals   the COUNT of slots in use, and how many are AWAKE

Cells go in and out as arrays [cell, (x, y)], and come out in reading order: by y, then by x.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import (
    aligned_words,
    as_int64,
    helper,
    lowest_bit,
    popcount,
    subroutine,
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

MOST_TILES = 2**14


class TileBuffer(NamedTuple):
    """Room for a fixed number of tiles, with the population of each."""

    tiles: Tiles
    populations: Array  # [slot]
    occupied: Array  # scratch, for a list of slots
    newly_occupied: Array  # the slots that the last round gave their first cells; a 0 ends the list
    work: Array  # scratch, for `code`
    code: int  # the address of the machine code that steps tiles under the rule

    @classmethod
    def new(cls, code: int) -> "TileBuffer":
        """An empty buffer, to be stepped by the machine code at that address."""
        work = aligned_words(WORK_WORDS).view(np.int64)
        populations, occupied, newly_occupied = np.zeros((3, MOST_TILES), np.int64)
        return cls(Tiles.with_room(MOST_TILES), populations, occupied, newly_occupied, work, code)


@subroutine
def refill(buffer: TileBuffer, cells: Array, dx: int, dy: int) -> None:
    """Replace what a buffer holds by these cells, moved by (dx, dy)."""
    tiles = buffer.tiles
    # Remove the newest tile first, so that `probe` can still find the older ones in the hash table.
    for slot in range(tiles.totals[COUNT] - 1, 0, -1):
        tiles.slots[probe(tiles, tiles.places[slot, 0], tiles.places[slot, 1])] = 0
        tiles.pending_bands[slot] = 0  # none of its rows is waiting to be stepped
        buffer.populations[slot] = 0
        for y in range(SIDE):
            tiles.rows[2 * slot, y] = 0
        for direction in range(9):
            tiles.links[slot, direction] = 0
    tiles.totals[COUNT] = 1
    tiles.totals[AWAKE] = 0

    for i in range(len(cells)):
        column, x = divmod(cells[i, 0] + dx, SIDE)
        row, y = divmod(cells[i, 1] + dy, SIDE)
        slot = as_int64(tiles.slots[probe(tiles, column, row)])
        if not slot:
            slot = add_tile(tiles, column, row)
        tiles.rows[2 * slot, y] |= 1 << (MARGIN + x)
        buffer.populations[slot] += 1
    wake_live(tiles)


@helper
def run_round(buffer: TileBuffer, generations: int, before: int, after: int) -> int:
    """Advance by at most eight generations, and return the change in population.

    `before` and `after` are the states of the background at the start and at the end.
    """
    tiles = buffer.tiles
    count = begin_round(tiles)  # lists that many awake tiles in `tiles.stepped`
    step_tiles(tiles, as_int64(0), count, (buffer.code, generations, before, after), buffer.work)
    gained = 0
    newly_occupied = 0
    for i in range(count):
        if tiles.changes[i, 1]:  # column 1 says whether anything in the tile has changed
            slot = tiles.stepped[i]
            new_rows = tiles.rows[tiles.pages[slot] ^ 1]  # its other page, until `commit`
            population = 0
            for y in range(SIDE):
                population += popcount(new_rows[y])
            gained += population - buffer.populations[slot]
            # To spare a branch, every slot is written, and only one that was empty is kept.
            buffer.newly_occupied[newly_occupied] = slot
            newly_occupied += not buffer.populations[slot]
            buffer.populations[slot] = population
    buffer.newly_occupied[newly_occupied] = 0
    commit(tiles, count)
    if before != after:  # with a new background, a sleeping tile may change after all
        wake_live(tiles)
    return gained


@helper
def _row_and_column(places: Array, slot: int) -> tuple[int, int]:
    return places[slot, 1], places[slot, 0]


@helper
def _list_occupied(buffer: TileBuffer) -> int:
    """Fill `occupied` in reading order, by insertion sort, and return the number of tiles."""
    places = buffer.tiles.places
    occupied = buffer.occupied
    count = 0
    for slot in range(1, buffer.tiles.totals[COUNT]):
        if buffer.populations[slot]:
            place = _row_and_column(places, slot)
            position = count
            while position and _row_and_column(places, occupied[position - 1]) > place:
                occupied[position] = occupied[position - 1]
                position -= 1
            occupied[position] = slot
            count += 1
    return count


@helper
def read_row(tiles: Tiles, slot: int, y: int, into: Array, count: int) -> int:
    """Append one row of a tile to a list of `count` cells, and return its new length."""
    word = tiles.rows[tiles.pages[slot], y]
    while word:
        into[count, 0] = SIDE * tiles.places[slot, 0] + lowest_bit(word) - MARGIN
        into[count, 1] = SIDE * tiles.places[slot, 1] + y
        count += 1
        word &= word - 1  # clear the lowest set bit
    return count


@subroutine
def read_cells(buffer: TileBuffer, into: Array) -> int:
    """List all the live cells in reading order, and return their number."""
    tiles = buffer.tiles
    slots = buffer.occupied[: _list_occupied(buffer)]
    count = 0
    first = 0
    while first < len(slots):
        # The tiles of one row are read together, a line of cells at a time.
        row = tiles.places[slots[first], 1]
        end = first + 1
        while end < len(slots) and tiles.places[slots[end], 1] == row:
            end += 1
        for y in range(SIDE):
            for i in range(first, end):
                count = read_row(tiles, slots[i], y, into, count)
        first = end
    return count
