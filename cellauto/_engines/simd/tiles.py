"""The infinite plane for two-state rules, as tiles of bits that sleep when nothing changes.

A tile is SIDE = 48 rows of 48 cells, with each row in the middle of a 64-bit word. With MARGIN = 8
more cells borrowed from each neighbour it is 64 cells square, and can run a round of eight
generations alone. A vector steps four tiles at once. Each strip of eight rows is stepped ("awake")
only if a cell within eight cells of it changed over the round before, so anything whose period
divides eight costs nothing. Tiles hold state XOR background.

The kernels in `tile_kernels` add tiles as the pattern spreads, but cannot allocate memory or remove
tiles. So they stop when room runs short, and the world copies the occupied tiles to new arrays.
"""

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.forms import Form, block_table, on_every_block
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.world import Job
from cellauto._engines.memory import out_of_memory
from cellauto._engines.native.jit import Call, aligned_words
from cellauto._engines.native.rule_code import rule_code
from cellauto._engines.pacing import PacedWorld
from cellauto._engines.simd.tile_kernels import (
    COUNT,
    MARGIN,
    MOST_NEW_NEIGHBOURS,
    PLAN_WORDS,
    SHARED_WORDS,
    SIDE,
    TOTALS_WORDS,
    WORK_WORDS,
    Tiles,
    add_tiles,
    collect_tiles,
    run_rounds,
    wake_all,
)
from cellauto._engines.simd.tile_packing import TileStore, pack_tiles
from cellauto._support.errors import RunError
from cellauto._support.threads import in_parallel

_BYTES_PER_TILE = 8 * (2 * SIDE + 20)  # two copies of its rows, and its entries in other arrays
_SECONDS_PER_ROUND = 2e-6
_SECONDS_PER_TILE = 4e-7  # in each round that steps it
_TILES_PER_THREAD = 100  # in each round, to repay waiting for a thread
_TILE_ROUNDS_PER_THREAD = 500  # in each call, to repay waking it
_TASKS_PER_THREAD = 4
_TILE_GENERATIONS_IN_FIRST_CALL = 2**20
_MOST_ROUNDS_PER_CALL = 2**40


def can_run(job: Job) -> bool:
    """Whether the job is a two-state rule of range 1 on the infinite plane."""
    return job.grid is None and block_table(job.form) is not None


def tile_loop_key(form: Form) -> tuple[str, bytes]:
    """The key with which `rule_code` fetches the machine code that steps this rule's tiles.

    The key is the name of the generator in `native.inner_loops`, and its argument: the next state
    for each of the 512 blocks of 3x3 cells.
    """
    return "tiles", on_every_block(form).tobytes()


class TileWorld(PacedWorld):
    """A world in tiles of bits."""

    _round_length = MARGIN

    def __init__(self, job: Job, seed: Pattern) -> None:
        self._job = job
        self._background = seed.background
        self._origin = seed._plane.x, seed._plane.y
        self._code = rule_code(*tile_loop_key(job.form))
        self._plan = np.zeros(PLAN_WORDS, np.int64)
        self._shared = np.zeros(SHARED_WORDS, np.int64)
        self._scratch = [aligned_words(WORK_WORDS).view(np.int64) for _ in range(job.threads)]
        self._lay_out(*pack_tiles(seed._plane))
        for _ in range(2):  # wakes the tiles and loads the kernels now, rather than in a step
            self._run_rounds(0, MARGIN)
        tile_count = int(self._tiles.totals[COUNT])
        self._generations_per_call = max(1, _TILE_GENERATIONS_IN_FIRST_CALL // (tile_count + 64))

    def _lay_out(self, columns: Array, rows: Array, words: Array) -> None:
        """Put these tiles in new arrays with room to grow, and bind the kernels to those.

        `columns` and `rows` are the tiles' places, and `words` is their cells as [tile, y].
        """
        count = len(words)
        if 2 * count * _BYTES_PER_TILE > self._job.memory:
            raise out_of_memory(self._job)
        room = 20 * count + 1024  # mostly never touched, but each tile might add eight at once
        try:
            self._tiles = Tiles.with_room(room)
        except MemoryError:
            raise RunError(
                "the pattern has outgrown the memory that this process may use."
            ) from None
        # Tile n has entries 2n and 2n + 1, for its cells and their next values. Tile 0 stays empty.
        self._tiles.rows[2::2][:count] = words
        add_tiles(self._tiles, np.ascontiguousarray(columns), np.ascontiguousarray(rows))
        # Past this many tiles, the arrays are rebuilt without the tiles that have become empty.
        self._tile_limit = min(3 * count, self._job.memory // _BYTES_PER_TILE) + 512
        self._last_round: tuple[int, int, int, int] | None = None

        self._thread_calls = [
            run_rounds.bind(self._tiles, self._plan, self._shared, scratch)
            for scratch in self._scratch
        ]
        self._wake_all = wake_all.bind(self._tiles)
        # `_collect()` fills these three, and returns the number of occupied tiles.
        self._places = np.empty((room, 2), np.int64)
        self._words = np.empty((room, SIDE), np.int64)
        self._totals = np.zeros(TOTALS_WORDS, np.int64)
        self._collect = collect_tiles.bind(self._tiles, self._places, self._words, self._totals)

    def _run(self, generations: int) -> int:
        done = 0
        try:
            while remaining := generations - done:
                length = min(remaining, MARGIN)
                done += length * self._run_rounds(remaining // length, length)
        except RunError:
            if not done:
                raise
        return done

    def _run_rounds(self, rounds: int, length: int) -> int:
        """Run at most that many rounds of `length` generations, and return how many were run.

        If the tiles first need new arrays or need waking, it does only that, and returns 0.
        """
        count, awake = self._tiles.totals.tolist()  # the numbers of all tiles and of awake ones
        next_background = self._job.form.background_after(self._background, length)
        this_round = self._code.address, length, self._background, next_background
        # A tile that the last round left unchanged is sure to stay so only in an identical round.
        may_sleep = this_round == self._last_round
        room_needed = count + MOST_NEW_NEIGHBOURS * (awake if may_sleep else count)
        capacity = len(self._tiles.pages)
        if count > self._tile_limit or room_needed > capacity:
            occupied = self._collect()
            columns, rows = self._places[:occupied].T
            self._lay_out(columns, rows, self._words[:occupied])
            return 0
        if not may_sleep:
            self._wake_all()
            self._last_round = this_round
            return 0

        rounds = min(rounds, _MOST_ROUNDS_PER_CALL if next_background == self._background else 1)
        useful_threads = min(awake // _TILES_PER_THREAD, awake * rounds // _TILE_ROUNDS_PER_THREAD)
        threads = max(1, min(self._job.threads, useful_threads))
        parts = 1 if threads == 1 else _TASKS_PER_THREAD * threads  # the tasks in each round
        self._plan[:] = *this_round, rounds, parts
        self._shared[:] = 0
        in_parallel(Call.__call__, self._thread_calls[:threads])
        *_, done, tiles_stepped = self._shared.tolist()  # the last two of the threads' counters
        busy_rounds = min(done, tiles_stepped)
        self.work_done += busy_rounds * _SECONDS_PER_ROUND + tiles_stepped * _SECONDS_PER_TILE
        if done:
            self._background = next_background
        return int(done)

    def snapshot(self) -> Pattern:
        count = self._collect()
        if not count:
            return Pattern(Plane.empty(), background=self._background)
        # `left` and `right` are the outermost columns of tiles, and `left_bits` and `right_bits`
        # are the OR of all rows in each. `top` and `bottom` are the outermost rows of cells.
        population, left, right, top, bottom, left_bits, right_bits = self._totals.tolist()
        lowest_bit = (left_bits & -left_bits).bit_length() - 1  # n & -n is the lowest set bit of n
        first_x = SIDE * left + lowest_bit - MARGIN
        end_x = SIDE * right + right_bits.bit_length() - MARGIN
        box = Box(first_x, top, end_x - first_x, bottom + 1 - top)
        store = TileStore(self._places[:count].copy(), self._words[:count].copy(), population, box)
        x = self._origin[0] + SIDE * store.corner_tile[0]
        y = self._origin[1] + SIDE * store.corner_tile[1]
        return Pattern(Plane(store, x, y), background=self._background)

    def population(self) -> int:
        self._collect()
        return int(self._totals[0])  # the first total is the population
