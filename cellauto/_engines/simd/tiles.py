"""The infinite plane for two-state rules, as tiles of bits that sleep when nothing changes.

A tile is 48 rows of 48 cells, a row in the middle of a word. With eight more cells borrowed from
each side it fills 64 words, and can run eight generations alone, four tiles to a vector. A tile
is woken only by a change within its sight since the round before, so anything whose period
divides eight costs nothing. Tiles hold state XOR background. Slot 0 is a tile that stays empty.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import Quadtree, distinct_places
from cellauto._core.world import Job
from cellauto._engines.circuits import Row, circuit_for
from cellauto._engines.jit import (
    address_of,
    aligned_words,
    call_code,
    copy_words,
    count_up,
    helper,
    kernel,
    wait_for,
    widened,
)
from cellauto._engines.machine_code import VECTOR_WORDS, Code, Value, step_down
from cellauto._engines.memory import out_of_memory
from cellauto._engines.pacing import PacedWorld
from cellauto._engines.threads import in_parallel
from cellauto._errors import RunError

SIDE, MARGIN = 48, 8
CORE = (1 << SIDE) - 1 << MARGIN
WEST, EAST = 0xFF << MARGIN, 0xFF << SIDE
COUNT, AWAKE = range(2)
NEXT_TASK, FINISHED_TASKS, STEPPED, ROUNDS_DONE = range(4)  # what threads share
BYTES_A_TILE = 8 * (2 * SIDE + 20)
_TILES_A_THREAD = 100


class Tiles(NamedTuple):
    rows: Array  # [slot, y]
    places: Array  # [slot, (column, row)]
    links: Array  # [slot, 3 * dy + dx + 4], the slots round each tile
    slots: Array  # an open-addressed hash from places to slots
    awake: Array  # slots to step in the next round
    stepped: Array  # those of this round
    listed: Array  # [slot], whether it is among the awake
    fresh: Array  # [position among the stepped, y], their new rows
    changes: Array  # [position among the stepped], as `_summarise` gives them
    totals: Array  # COUNT and AWAKE


def suits(job: Job) -> bool:
    return job.grid is None and job.form._block_table is not None


@lru_cache(maxsize=64)
def _code_for(block_table: bytes) -> Code:
    def read(at: Value) -> Row:
        cells = at.load()
        return Row.of(cells << 1, cells, cells >> 1)

    def emit(first: Value, pairs: Value) -> None:
        step_down(circuit_for(block_table).apply, read, first, first, 8 * VECTOR_WORDS, pairs)

    return Code(2, emit)


@helper
def _probe(tiles: Tiles, x: int, y: int) -> int:
    """The position in the hash that holds this place, or would."""
    mask = len(tiles.slots) - 1
    at: int = (x * 0x2545F4914F6CDD1D + y * 0x5851F42D4C957F2D) >> 32 & mask
    while tiles.slots[at]:
        place = tiles.places[tiles.slots[at]]
        if place[0] == x and place[1] == y:
            break
        at = at + 1 & mask
    return at


@kernel
def _add(tiles: Tiles, x: int, y: int) -> int:
    slot: int = tiles.totals[COUNT]
    tiles.totals[COUNT] += 1
    tiles.slots[_probe(tiles, x, y)] = slot
    tiles.places[slot, 0], tiles.places[slot, 1] = x, y
    for way in range(9):
        other = tiles.slots[_probe(tiles, x + way % 3 - 1, y + way // 3 - 1)]
        if other:
            tiles.links[slot, way], tiles.links[other, 8 - way] = other, slot
    return slot


@kernel
def _add_all(tiles: Tiles, xs: Array, ys: Array) -> None:
    for i in range(len(xs)):
        _add(tiles, xs[i], ys[i])


@helper
def _wake_around(tiles: Tiles, slot: int, changes: Array) -> None:
    """Wake, and if need be make, the tiles that can see these changes."""
    for dy, part in enumerate((changes[0], changes[1], changes[2])):
        for dx, columns in enumerate((WEST, CORE, EAST)):
            if part & columns:
                other = widened(tiles.links[slot, 3 * dy + dx])
                if not other:
                    other = _add(
                        tiles, tiles.places[slot, 0] + dx - 1, tiles.places[slot, 1] + dy - 1
                    )
                if not tiles.listed[other]:
                    tiles.listed[other] = True
                    tiles.awake[tiles.totals[AWAKE]] = other
                    tiles.totals[AWAKE] += 1


@helper
def _summarise(rows: Array, old: Array, into: Array) -> None:
    """The columns in which two tiles differ: near the top, anywhere, and near the bottom."""
    top = middle = bottom = 0
    for y in range(MARGIN):
        top |= rows[y] ^ old[y]
        bottom |= rows[SIDE - MARGIN + y] ^ old[SIDE - MARGIN + y]
    for y in range(MARGIN, SIDE - MARGIN):
        middle |= rows[y] ^ old[y]
    into[0], into[1], into[2] = top, top | middle | bottom, bottom


@kernel
def _wake_all(tiles: Tiles) -> None:
    """As if every live cell had just appeared."""
    for slot in range(1, tiles.totals[COUNT]):
        _summarise(tiles.rows[slot], tiles.rows[0], tiles.changes[0])
        _wake_around(tiles, slot, tiles.changes[0])


@kernel
def _commit(tiles: Tiles, count: int) -> None:
    """Store the stepped tiles' new rows, and wake whatever can see a difference."""
    for i in range(count):
        if tiles.changes[i, 1]:
            copy_words(tiles.rows[tiles.stepped[i]], tiles.fresh[i])
            _wake_around(tiles, widened(tiles.stepped[i]), tiles.changes[i])


@kernel
def _begin_round(tiles: Tiles) -> int:
    count: int = tiles.totals[AWAKE]
    for i in range(count):
        tiles.stepped[i] = tiles.awake[i]
        tiles.listed[tiles.awake[i]] = False
    tiles.totals[AWAKE] = 0
    return count


@helper
def _gather(
    tiles: Tiles, slot: int, way: int, first: int, count: int, into: Array, ground: int
) -> None:
    """Rows of three tiles side by side, as true states, into every fourth word."""
    links = tiles.links[slot]
    west, own, east = (
        tiles.rows[links[way], first:],
        tiles.rows[links[way + 1], first:],
        tiles.rows[links[way + 2], first:],
    )
    for y in range(count):
        into[VECTOR_WORDS * y] = (west[y] >> SIDE | own[y] | east[y] << SIDE) ^ ground


@kernel
def _step(
    tiles: Tiles, first: int, last: int, plan: tuple[int, int, int, int], work: Array
) -> None:
    """Fill `fresh` for some of the stepped tiles."""
    code, generations, before, after = plan
    for group in range(first, last, VECTOR_WORDS):
        lanes = min(VECTOR_WORDS, last - group)
        for lane in range(lanes):
            slot = tiles.stepped[group + lane]
            _gather(tiles, slot, 0, SIDE - MARGIN, MARGIN, work[lane:], -before)
            _gather(tiles, slot, 3, 0, SIDE, work[lane + VECTOR_WORDS * MARGIN :], -before)
            _gather(
                tiles, slot, 6, 0, MARGIN, work[lane + VECTOR_WORDS * (MARGIN + SIDE) :], -before
            )
        for spare in range(generations - 1, -1, -1):
            call_code(
                code, (address_of(work) + 8 * VECTOR_WORDS * (MARGIN - spare), SIDE // 2 + spare)
            )
        for lane in range(lanes):
            rows, result = tiles.fresh[group + lane], work[lane + VECTOR_WORDS * MARGIN :]
            for y in range(SIDE):
                rows[y] = (result[VECTOR_WORDS * y] ^ -after) & CORE
            _summarise(rows, tiles.rows[tiles.stepped[group + lane]], tiles.changes[group + lane])


@helper
def _has_room(tiles: Tiles) -> bool:
    """Each tile that steps might add eight."""
    return bool(tiles.totals[COUNT] + 8 * tiles.totals[AWAKE] <= len(tiles.rows))


@kernel
def _run_rounds(
    tiles: Tiles,
    rounds: int,
    parts: int,
    plan: tuple[int, int, int, int],
    shared: Array,
    work: Array,
) -> None:
    """Take tasks until the rounds are done or room runs short.

    A round is one task that commits the last round and begins this one, then `parts` that step.
    """
    while True:
        task = count_up(shared, NEXT_TASK)
        round_, part = divmod(task, parts + 1)
        wait_for(shared, FINISHED_TASKS, task if part == 0 else task - part + 1)
        if part == 0 and shared[STEPPED] >= 0:
            _commit(tiles, shared[STEPPED])
            shared[ROUNDS_DONE] = round_ if tiles.totals[AWAKE] else rounds
            go_on = shared[ROUNDS_DONE] < rounds and _has_room(tiles)
            shared[STEPPED] = _begin_round(tiles) if go_on else -1
        count = shared[STEPPED]
        if part and count > 0:
            _step(tiles, count * (part - 1) // parts, count * part // parts, plan, work)
        count_up(shared, FINISHED_TASKS)
        if count < 0:
            return


class TileWorld(PacedWorld):
    _unit = MARGIN

    def __init__(self, job: Job, seed: Pattern) -> None:
        table = job.form._block_table
        assert table is not None
        self._job, self._code, self._background = job, _code_for(table.tobytes()), seed.background
        self._origin = seed._plane.x, seed._plane.y
        self._work = [aligned_words(64 * VECTOR_WORDS).view(np.int64) for _ in range(job.threads)]
        xs, ys, blocks = seed._plane.narrow_blocks()
        columns, rows, tile = distinct_places(xs // 6, ys // 6)
        as_bytes = np.zeros((len(columns), 6, 8, 8), np.uint8)
        as_bytes[tile, ys % 6, :, xs % 6 + 1] = np.packbits(
            blocks.reshape(-1, 64), axis=1, bitorder="little"
        )
        self._lay_out(columns, rows, as_bytes.reshape(-1, 8 * SIDE).view(np.int64))
        for _ in range(2):  # wakes the tiles and loads the kernels now, rather than in a step
            self._run_rounds(0, MARGIN)
        self._batch = max(1, 2**20 // (len(columns) + 64))

    def _lay_out(self, columns: Array, rows: Array, content: Array) -> None:
        if 2 * len(content) * BYTES_A_TILE > self._job.memory:
            raise out_of_memory(self._job)
        size = 20 * len(content) + 1024  # mostly never touched: each tile might add eight at once
        self._tiles = Tiles(
            np.zeros((size, SIDE), np.int64),
            np.zeros((size, 2), np.int64),
            np.zeros((size, 9), np.uint32),
            np.zeros(2 << size.bit_length(), np.uint32),
            np.zeros(size, np.uint32),
            np.zeros(size, np.uint32),
            np.zeros(size, bool),
            np.zeros((size // 2, SIDE), np.int64),
            np.zeros((size // 2, 3), np.int64),
            np.array([1, 0]),
        )
        self._tiles.rows[1 : 1 + len(content)] = content
        _add_all(self._tiles, np.ascontiguousarray(columns), np.ascontiguousarray(rows))
        self._crowded = 3 * len(content) + 512
        self._plan: tuple[int, int, int, int] | None = None

    def _occupied(self) -> tuple[Array, Array, Array]:
        tiles = self._tiles
        slots = np.flatnonzero(tiles.rows[: tiles.totals[COUNT]].any(axis=1))
        return tiles.places[slots, 0], tiles.places[slots, 1], tiles.rows[slots]

    def _run(self, generations: int) -> int:
        done = 0
        try:
            while left := generations - done:
                length = min(left, MARGIN)
                done += length * self._run_rounds(left // length, length)
        except RunError:
            if not done:
                raise
        return done

    def _run_rounds(self, rounds: int, generations: int) -> int:
        tiles = self._tiles
        count, awake = tiles.totals.tolist()
        after = self._job.form._background_after(self._background, generations)
        plan = self._code.address, generations, self._background, after
        if count > self._crowded or count + 8 * (awake if plan == self._plan else count) > len(
            tiles.rows
        ):
            self._lay_out(*self._occupied())
            return 0
        if plan != self._plan:  # a tile's sleep holds only for rounds like the last
            _wake_all(tiles)
            self._plan = plan
            return 0
        threads = max(1, min(self._job.threads, awake // _TILES_A_THREAD))
        parts, shared = 1 if threads == 1 else 4 * threads, np.zeros(4, np.int64)
        rounds = min(rounds, 2**40 if after == self._background else 1)
        in_parallel(
            lambda work: _run_rounds(tiles, rounds, parts, plan, shared, work), self._work[:threads]
        )
        done = int(shared[ROUNDS_DONE])
        self._background = after if done else self._background
        return done

    def snapshot(self) -> Pattern:
        columns, rows, content = self._occupied()
        as_bytes = content.view(np.uint8).reshape(-1, 6, 8, 8)[..., 1:7]
        if len(content) and (np.ptp(columns) + 1.0) * (np.ptp(rows) + 1.0) > max(
            900, 4 * len(content)
        ):
            tile, j, i = np.nonzero(as_bytes.any(axis=2))
            blocks = np.unpackbits(as_bytes[tile, j, :, i], axis=1, bitorder="little").reshape(
                -1, 8, 8
            )
            left, top = int(columns.min()), int(rows.min())
            tree = Quadtree.from_blocks(
                6 * (columns[tile] - left) + i, 6 * (rows[tile] - top) + j, blocks
            )
            plane = Plane(tree, SIDE * left, SIDE * top)
        else:
            cells = np.unpackbits(as_bytes.reshape(-1, SIDE, 6), axis=2, bitorder="little")
            plane = Plane.from_tiles(columns, rows, cells)
        return Pattern(plane.moved(*self._origin), background=self._background)

    def population(self) -> int:
        return int(np.bitwise_count(self._tiles.rows[: self._tiles.totals[COUNT]]).sum())
