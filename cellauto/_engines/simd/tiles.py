"""The infinite plane for two-state rules, as tiles of bits that sleep when nothing changes.

A tile is 48 rows of 48 cells, a row in the middle of a word. With eight more cells borrowed from
each side it fills 64 words, and can run eight generations alone, four tiles to a vector. A band of
eight rows is woken only by a change within its sight since the round before, so anything whose
period divides eight costs nothing. Tiles hold state XOR background. Slot 0 is a tile that stays
empty.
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
    PLAN_WORDS,
    SIDE,
    WORK_WORDS,
    Tiles,
    add_all,
    run_rounds,
    survey,
    wake_all,
)
from cellauto._engines.simd.tile_packing import TileStore, tiles_of
from cellauto._support.errors import RunError
from cellauto._support.threads import in_parallel

BYTES_A_TILE = 8 * (2 * SIDE + 20)
_SECONDS_A_ROUND, _SECONDS_A_TILE = 2e-6, 4e-7  # the second for each tile that it steps
_TILES_A_THREAD, _TILE_ROUNDS_A_THREAD = 100, 500  # to repay waiting for it, and waking it


def suits(job: Job) -> bool:
    return job.grid is None and block_table(job.form) is not None


def tile_loop(form: Form) -> tuple[str, bytes]:
    """The key of the code that steps tiles."""
    return "tiles", on_every_block(form).tobytes()


class TileWorld(PacedWorld):
    _unit = MARGIN

    def __init__(self, job: Job, seed: Pattern) -> None:
        self._job, self._background = job, seed.background
        self._code, self._shared = rule_code(*tile_loop(job.form)), np.zeros(5, np.int64)
        self._steps = np.zeros(PLAN_WORDS, np.int64)
        self._origin = seed._plane.x, seed._plane.y
        self._work = [aligned_words(WORK_WORDS).view(np.int64) for _ in range(job.threads)]
        self._lay_out(*tiles_of(seed._plane))
        for _ in range(2):  # wakes the tiles and loads the kernels now, rather than in a step
            self._run_rounds(0, MARGIN)
        self._batch = max(1, 2**20 // (int(self._tiles.totals[COUNT]) + 64))

    def _lay_out(self, columns: Array, rows: Array, content: Array) -> None:
        if 2 * len(content) * BYTES_A_TILE > self._job.memory:
            raise out_of_memory(self._job)
        try:  # mostly never touched: each tile might add eight at once
            self._tiles = Tiles.with_room(20 * len(content) + 1024)
        except MemoryError:
            raise RunError(
                "the pattern has outgrown the memory that this process may use."
            ) from None
        self._tiles.rows[2::2][: len(content)] = content
        add_all(self._tiles, np.ascontiguousarray(columns), np.ascontiguousarray(rows))
        self._crowded = min(3 * len(content), self._job.memory // BYTES_A_TILE) + 512
        self._plan: tuple[int, int, int, int] | None = None
        self._calls = [
            run_rounds.bound(self._tiles, self._steps, self._shared, w) for w in self._work
        ]
        self._wake_all = wake_all.bound(self._tiles)
        room = len(self._tiles.pages)
        self._found = np.empty((room, 2), np.int64), np.empty((room, SIDE), np.int64)
        self._totals = np.zeros(7, np.int64)
        self._survey = survey.bound(self._tiles, *self._found, self._totals)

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
        after = self._job.form.background_after(self._background, generations)
        plan = self._code.address, generations, self._background, after
        stepping = awake if plan == self._plan else count
        if count > self._crowded or count + 8 * stepping > len(tiles.pages):
            count, (places, words) = self._survey(), self._found
            self._lay_out(places[:count, 0], places[:count, 1], words[:count])
            return 0
        if plan != self._plan:  # a tile's sleep holds only for rounds like the last
            self._wake_all()
            self._plan = plan
            return 0
        rounds = min(rounds, 2**40 if after == self._background else 1)
        worth = min(awake // _TILES_A_THREAD, awake * rounds // _TILE_ROUNDS_A_THREAD)
        threads = max(1, min(self._job.threads, worth))
        self._steps[:], self._shared[:] = (*plan, rounds, 1 if threads == 1 else 4 * threads), 0
        in_parallel(Call.__call__, self._calls[:threads])
        *_, done, stepped = self._shared.tolist()
        self.work_done += min(done, stepped) * _SECONDS_A_ROUND + stepped * _SECONDS_A_TILE
        self._background = after if done else self._background
        return int(done)

    def snapshot(self) -> Pattern:
        if not (count := self._survey()):
            return Pattern(Plane.empty(), background=self._background)
        places, words = self._found[0][:count].copy(), self._found[1][:count].copy()
        population, left, right, top, bottom, west, east = self._totals.tolist()
        x, end = SIDE * left + (west & -west).bit_length() - 1, SIDE * right + east.bit_length()
        box = Box(x - MARGIN, top, end - x, bottom + 1 - top)
        store = TileStore(places, words, population, box)
        x, y = self._origin[0] + SIDE * store.first[0], self._origin[1] + SIDE * store.first[1]
        return Pattern(Plane(store, x, y), background=self._background)

    def population(self) -> int:
        self._survey()
        return int(self._totals[0])
