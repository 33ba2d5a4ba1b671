"""The kernels that step, wake and add the tiles of bits in which `simd` holds the infinite plane.

A tile is SIDE rows of SIDE cells, each row in the middle of a word, with MARGIN empty bits on
either side. With MARGIN more cells from each neighbour it can run up to MARGIN generations alone,
which is one round. Tiles hold state XOR background. A tile's slot is its index in the arrays of
`Tiles`. Slot 0 is a tile that stays empty, and stands in for every missing neighbour. Each tile has
two pages, which are copies of its rows: one for its cells now, and a spare for the next.

Changes are tracked by bands, which are strips of MARGIN rows. A set of bands is a bit mask, with
the top band in the lowest bit. A tile is awake if any of its bands lies near a change, and only
awake tiles are stepped. Four are stepped at once, each in one lane (one word) of a vector.

A round has three stages:

    begin_round   lists the tiles that are awake, and the rows of each that may change
    step_tiles    computes their next cells into spare pages; threads share this stage
    commit        switches to the new pages, and wakes every tile that can see a change
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import (
    VECTOR_BYTES,
    VECTOR_WORDS,
    Kernel,
    address_of,
    aligned_words,
    as_int64,
    call_code,
    deinterleave,
    differing_bits,
    helper,
    increment,
    interleave,
    lowest_bit,
    popcount,
    subroutine,
    wait_for,
)

SIDE = 48
MARGIN = 8
_PADDED_ROWS = SIDE + 2 * MARGIN
_BANDS = SIDE // MARGIN
_ALL_BANDS = (1 << _BANDS) - 1
_BAND_BYTES = 8 * MARGIN

# Masks for a row's word: all its cells, and those that the tiles to the west and east can see.
_CELLS = ((1 << SIDE) - 1) << MARGIN
_WEST_CELLS = 0xFF << MARGIN
_EAST_CELLS = 0xFF << SIDE

_WEST, _ANYWHERE, _EAST = range(3)  # the columns of `Tiles.changes`
_NORTH_WEST_LINK, _WEST_LINK, _SOUTH_WEST_LINK = range(0, 9, 3)  # each starts a row of three links
COUNT, AWAKE = range(2)  # the entries of `Tiles.totals`

# The counters that the threads in `run_rounds` share.
SHARED_WORDS = 5
NEXT_TASK, FINISHED_TASKS, ROUND_TILES, ROUNDS_DONE, TILES_STEPPED = range(SHARED_WORDS)
_STOP = -1  # in ROUND_TILES

# The lengths of the arrays `plan` and `work` of `run_rounds`, and `totals` of `collect_tiles`.
PLAN_WORDS = 6
WORK_WORDS = 2 * VECTOR_WORDS * _PADDED_ROWS
TOTALS_WORDS = 7
MOST_NEW_NEIGHBOURS = 8  # that stepping one tile can add


class Tiles(NamedTuple):
    """A set of tiles, as parallel arrays. A tile's position is its index in `stepped`."""

    rows: Array  # [page, y]. Slot n has pages 2n and 2n + 1: its cells now, and room for the next.
    pages: Array  # [slot]: the page that holds its cells now
    places: Array  # [slot, (column, row)]
    links: Array  # [slot, 3 * dy + dx + 4]: the slots of its neighbours and itself
    slots: Array  # an open-addressed hash table from places to slots
    awake: Array  # the slots to step in the next round
    stepped: Array  # the slots of this round
    # [slot]: the bands that may change in the next round; not 0 if the tile is awake
    pending_bands: Array
    spans: Array  # [position, (first row, number of rows)] that may change in this round
    changes: Array  # [position, (west, anywhere, east)]: the bands that changed there
    totals: Array  # the COUNT of slots in use, and how many are AWAKE

    @classmethod
    def with_room(cls, size: int) -> "Tiles":
        """An empty set with room for that many slots."""
        return cls(
            rows=aligned_words(2 * size, SIDE).view(np.int64),
            pages=np.zeros(size, np.uint32),
            places=np.zeros((size, 2), np.int64),
            links=np.zeros((size, 9), np.uint32),
            slots=np.zeros(2 << size.bit_length(), np.uint32),
            awake=np.zeros(size, np.uint32),
            stepped=np.zeros(size, np.uint32),
            pending_bands=np.zeros(size, np.uint8),
            spans=np.zeros((size + VECTOR_WORDS, 2), np.uint8),
            changes=np.zeros((size, 3), np.uint8),
            totals=np.array([1, 0]),
        )


@helper
def probe(tiles: Tiles, x: int, y: int) -> int:
    """The index in the hash table that holds the tile at this place, or that would hold it."""
    mask = len(tiles.slots) - 1
    # A multiplicative hash with two large odd constants, followed by linear probing.
    index: int = ((x * 0x2545F4914F6CDD1D + y * 0x5851F42D4C957F2D) >> 32) & mask
    while tiles.slots[index]:
        place = tiles.places[tiles.slots[index]]
        if place[0] == x and place[1] == y:
            break
        index = (index + 1) & mask
    return index


@subroutine
def add_tile(tiles: Tiles, x: int, y: int) -> int:
    """Give the next slot to a tile at this place, link it with its neighbours, and return it."""
    slot: int = tiles.totals[COUNT]
    tiles.totals[COUNT] += 1
    tiles.slots[probe(tiles, x, y)] = slot
    tiles.places[slot, 0] = x
    tiles.places[slot, 1] = y
    tiles.pages[slot] = 2 * slot
    for link in range(9):
        neighbour = tiles.slots[probe(tiles, x + link % 3 - 1, y + link // 3 - 1)]
        if neighbour:
            tiles.links[slot, link] = neighbour
            tiles.links[neighbour, 8 - link] = slot  # the link in the opposite direction
    return slot


@Kernel
def add_tiles(tiles: Tiles, xs: Array, ys: Array) -> None:
    """Add a tile at each of these places, in order."""
    for i in range(len(xs)):
        add_tile(tiles, xs[i], ys[i])


@helper
def _wake_around(tiles: Tiles, slot: int, changes: Array) -> None:
    """Wake the bands that can see a tile's changes, adding any tiles that are missing."""
    for column in range(3):  # the tiles to the west, in line, and to the east
        bands = as_int64(changes[column])
        # A change affects its own band and the two next to it. From the top band it reaches the
        # bottom band of the tile above, and from the bottom band the top band of the tile below.
        beside = (bands << 1 | bands | bands >> 1) & _ALL_BANDS
        above = (bands & 1) << (_BANDS - 1)
        below = bands >> (_BANDS - 1)
        for row, affected in enumerate((above, beside, below)):
            if affected:
                neighbour = as_int64(tiles.links[slot, 3 * row + column])
                if not neighbour:
                    x = tiles.places[slot, 0] + column - 1
                    y = tiles.places[slot, 1] + row - 1
                    neighbour = add_tile(tiles, x, y)
                # Append it without a branch: the list grows only if the tile was asleep.
                tiles.awake[tiles.totals[AWAKE]] = neighbour
                tiles.totals[AWAKE] += not tiles.pending_bands[neighbour]
                tiles.pending_bands[neighbour] |= affected


@helper
def _find_changes(new: Array, old: Array, changes: Array) -> None:
    """Record the bands in which two pages differ: near the west side, anywhere, and in the east."""
    west = anywhere = east = 0
    for band in range(_BANDS):
        offset = _BAND_BYTES * band
        # A bit for each column of cells that differs in any row of this band.
        columns = differing_bits(address_of(new) + offset, address_of(old) + offset)
        west |= ((columns & _WEST_CELLS) != 0) << band
        anywhere |= (columns != 0) << band
        east |= ((columns & _EAST_CELLS) != 0) << band
    changes[_WEST] = west
    changes[_ANYWHERE] = anywhere
    changes[_EAST] = east


@subroutine
def wake_live(tiles: Tiles) -> None:
    """Wake every band that can see a live cell, as if all had just appeared."""
    for slot in range(1, tiles.totals[COUNT]):
        # Compare with page 0, which is empty. `changes[0]` is only scratch here.
        _find_changes(tiles.rows[tiles.pages[slot]], tiles.rows[0], tiles.changes[0])
        _wake_around(tiles, slot, tiles.changes[0])


@Kernel
def wake_all(tiles: Tiles) -> None:
    """The entry to `wake_live` from Python."""
    wake_live(tiles)


@helper
def _row_span(bands: int) -> tuple[int, int]:
    """The first row of a set of bands, and the number of rows from there to its last."""
    first = lowest_bit(bands)
    # Set every bit below the highest of the six, so that counting bits gives the end of the span.
    # For example, 0b010100 becomes 0b011111, so the span ends after five bands.
    filled = bands | bands >> 1 | bands >> 2
    end = popcount(filled | filled >> 3)
    return MARGIN * first, MARGIN * (end - first)


@subroutine
def begin_round(tiles: Tiles) -> int:
    """Move the tiles that are awake to `stepped`, set their spans, and return how many there are.

    A tile's span is the run of rows that may change. Four tiles that share a vector each cost as
    much as the tallest span, so tall and short spans go to opposite ends of `stepped`.
    """
    count: int = tiles.totals[AWAKE]
    next_tall = 0
    next_short = count - 1
    for i in range(count):
        slot = tiles.awake[i]
        first, rows = _row_span(as_int64(tiles.pending_bands[slot]))
        is_tall = rows > SIDE // 2
        position = next_tall if is_tall else next_short
        next_tall = next_tall + is_tall
        next_short = next_short - (not is_tall)
        tiles.stepped[position] = slot
        tiles.spans[position, 0] = first
        tiles.spans[position, 1] = rows
        tiles.pending_bands[slot] = 0
    tiles.totals[AWAKE] = 0
    return count


@helper
def _gather(
    tiles: Tiles, slot: int, link: int, first: int, count: int, out: Array, background: int
) -> None:
    """Copy `count` rows of a tile, from row `first`, with the margins from the tiles beside it.

    The three tiles are those of `slot`'s links from `link` on. `background` has the background's
    state in every bit, so that XOR with it gives the cells' true states.
    """
    links = tiles.links[slot]
    west = tiles.rows[tiles.pages[links[link]], first:]
    middle = tiles.rows[tiles.pages[links[link + 1]], first:]
    east = tiles.rows[tiles.pages[links[link + 2]], first:]
    for y in range(count):
        out[y] = (west[y] >> SIDE | middle[y] | east[y] << SIDE) ^ background


@helper
def _first_row(tiles: Tiles, position: int, height: int) -> int:
    """The first of `height` rows that cover the span of a stepped tile and lie within the tile."""
    row: int = min(as_int64(tiles.spans[position, 0]), SIDE - height)
    return row


@helper
def _lane_addresses(tiles: Tiles, group: int, height: int, padded: Array) -> tuple[int, ...]:
    """The address of the `_first_row` of each of the four tiles from position `group` on.

    `padded` holds those tiles with their margins. A lane with no tile gets an arbitrary row.
    """
    start = address_of(padded)
    return (
        start + 8 * _first_row(tiles, group, height),
        start + 8 * (_PADDED_ROWS + _first_row(tiles, group + 1, height)),
        start + 8 * (2 * _PADDED_ROWS + _first_row(tiles, group + 2, height)),
        start + 8 * (3 * _PADDED_ROWS + _first_row(tiles, group + 3, height)),
    )


@subroutine
def step_tiles(
    tiles: Tiles, first: int, last: int, plan: tuple[int, int, int, int], work: Array
) -> None:
    """Fill the spare pages and the `changes` of the tiles at positions `first` to `last - 1`.

    `plan` is the address of the rule's inner loop, the generations in the round, and the background
    before and after it. Tiles go in groups of four. They are gathered, with their margins, one
    after another in the second half of `work`, and stepped in vector lanes in its first half.
    A background is 0 or 1, so negating it gives a word with that state in every bit.
    """
    code, generations, background, next_background = plan
    vectors = address_of(work)
    padded = work[VECTOR_WORDS * _PADDED_ROWS :]
    for group in range(first, last, VECTOR_WORDS):
        lanes = min(VECTOR_WORDS, last - group)
        height = SIDE * (background != next_background)  # a new background changes every row
        for lane in range(lanes):
            height = max(height, as_int64(tiles.spans[group + lane, 1]))

        for lane in range(lanes):
            slot = tiles.stepped[group + lane]
            tile = padded[_PADDED_ROWS * lane :]
            top = _first_row(tiles, group + lane, height)
            _gather(tiles, slot, _WEST_LINK, 0, SIDE, tile[MARGIN:], -background)
            if top == 0:
                _gather(tiles, slot, _NORTH_WEST_LINK, SIDE - MARGIN, MARGIN, tile, -background)
            if top + height == SIDE:
                lower_margin = tile[MARGIN + SIDE :]
                _gather(tiles, slot, _SOUTH_WEST_LINK, 0, MARGIN, lower_margin, -background)

        interleave(vectors, _lane_addresses(tiles, group, height, padded), height + 2 * MARGIN)
        # Each generation needs one row fewer of the margins above and below.
        for margin in range(generations - 1, -1, -1):
            first_vector = vectors + VECTOR_BYTES * (MARGIN - margin)
            row_pairs = height // 2 + margin
            call_code(code, (first_vector, row_pairs))
        results = _lane_addresses(tiles, group, height, padded[MARGIN:])
        deinterleave(vectors + VECTOR_BYTES * MARGIN, results, height)

        for lane in range(lanes):
            page = tiles.pages[tiles.stepped[group + lane]]
            spare_page = tiles.rows[page ^ 1]
            result = padded[_PADDED_ROWS * lane + MARGIN :]
            for y in range(SIDE):
                spare_page[y] = (result[y] ^ -next_background) & _CELLS
            _find_changes(spare_page, tiles.rows[page], tiles.changes[group + lane])


@subroutine
def commit(tiles: Tiles, count: int) -> None:
    """Switch the `count` stepped tiles to their new pages, and wake whatever can see a change."""
    for position in range(count):
        if tiles.changes[position, _ANYWHERE]:
            tiles.pages[tiles.stepped[position]] ^= 1
            _wake_around(tiles, as_int64(tiles.stepped[position]), tiles.changes[position])


@helper
def has_room(tiles: Tiles) -> bool:
    """Whether there are enough free slots for all the tiles that the next round might add."""
    slots_needed = tiles.totals[COUNT] + MOST_NEW_NEIGHBOURS * tiles.totals[AWAKE]
    return bool(slots_needed <= len(tiles.pages))


@Kernel
def run_rounds(tiles: Tiles, plan: Array, shared: Array, work: Array) -> None:
    """Run rounds until they are all done or room runs short. Each thread calls this once.

    `plan` is the four words that `step_tiles` takes, then the number of rounds, and then `parts`.
    Threads take numbered tasks. A round is one task that commits the last round and begins this
    one, followed by `parts` tasks that each step a share of the tiles.
    """
    round_plan = plan[0], plan[1], plan[2], plan[3]
    rounds = plan[4]
    parts = plan[5]
    while True:
        task = increment(shared, NEXT_TASK)
        round_, part = divmod(task, parts + 1)
        # The first task of a round waits for all before it, and the others only for the first.
        wait_for(shared, FINISHED_TASKS, task if part == 0 else task - part + 1)
        if part == 0 and shared[ROUND_TILES] >= 0:
            commit(tiles, shared[ROUND_TILES])
            shared[TILES_STEPPED] += shared[ROUND_TILES]
            # With nothing awake, the remaining rounds would change nothing.
            shared[ROUNDS_DONE] = round_ if tiles.totals[AWAKE] else rounds
            go_on = shared[ROUNDS_DONE] < rounds and has_room(tiles)
            shared[ROUND_TILES] = begin_round(tiles) if go_on else _STOP
        count = shared[ROUND_TILES]
        if part and count > 0:
            step_tiles(tiles, count * (part - 1) // parts, count * part // parts, round_plan, work)
        increment(shared, FINISHED_TASKS)
        if count < 0:
            return


@Kernel
def collect_tiles(tiles: Tiles, places: Array, words: Array, totals: Array) -> int:
    """Copy out the places and rows of the occupied tiles, and return how many there are.

    `totals` receives the population, the first and last column of tiles, the first and last row of
    cells, and the OR of all rows in the first and in the last column of tiles.
    """
    count = population = left_bits = right_bits = 0
    left = top = 2**62
    right = bottom = -(2**62)
    for slot in range(1, tiles.totals[COUNT]):
        rows = tiles.rows[tiles.pages[slot]]
        used_bits = 0
        for y in range(SIDE):
            used_bits |= rows[y]
        if not used_bits:
            continue
        column = tiles.places[slot, 0]
        first_y = SIDE * tiles.places[slot, 1]
        places[count, 0] = column
        places[count, 1] = tiles.places[slot, 1]
        for y in range(SIDE):
            words[count, y] = rows[y]
            population += popcount(rows[y])
        count += 1
        if column <= left:
            left_bits = used_bits | (left_bits if column == left else 0)
            left = column
        if column >= right:
            right_bits = used_bits | (right_bits if column == right else 0)
            right = column
        if first_y < top or first_y + SIDE > bottom:
            for y in range(SIDE):
                if rows[y]:
                    top = min(top, first_y + y)
                    bottom = max(bottom, first_y + y)
    for i, total in enumerate((population, left, right, top, bottom, left_bits, right_bits)):
        totals[i] = total
    return count
