"""A finite grid at 64 cells a word, stepped in bands: horizontal strips that fit the CPU's cache.

Bit b of word i in a row is cell 64i + b. Under a Generations rule those bits mark the live cells.
More planes of bits then follow them in each row, and count how long each cell has been dying.

In one round, a band is copied to a thread's scratch array with a halo: k rows of the band above and
k of the band below. It runs k generations there, while the halo goes stale from the outside in, and
is copied back. So a band waits for its neighbours once in k generations, and the grid needs no
second copy. The halo comes from the neighbours' rims: copies of their first and last k rows, which
each band publishes after each round.

This file packs the cells and sizes the bands. The kernel `run_bands` does the stepping.
"""

from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Bitmap, Raster
from cellauto._core.world import Job
from cellauto._engines.native.jit import VECTOR_BITS, VECTOR_WORDS, aligned_words
from cellauto._engines.native.rule_code import rule_code
from cellauto._engines.pacing import PacedWorld
from cellauto._engines.rounding import ceil_div
from cellauto._engines.simd.band_kernels import run_bands
from cellauto._engines.simd.bit_planes import (
    pack_plane,
    plane_count,
    row_loop_key,
    runs_as_bits,
    unpack_planes,
)
from cellauto._support.threads import in_parallel, split

_BAND_BYTES = 100 * 2**10  # two copies should fit a core's second-level cache
_LEAST_BAND_ROWS = 64
_LEAST_HALO_ROWS = 4
_BAND_ROWS_PER_HALO_ROW = 24
_CELLS_PER_THREAD = 2**18
_CELLS_IN_FIRST_CALL = 2**30  # cells times generations
_ROWS_TO_COUNT_AT_ONCE = 1024


def can_run(job: Job) -> bool:
    """Whether the rule fits bit planes, and the grid is a plain torus or has dead edges."""
    grid = job.grid
    plain_edges = grid is not None and grid.edges in ("wrap", "dead") and not any(grid.shift)
    return job.finite and plain_edges and runs_as_bits(job.form)


class BandWorld(PacedWorld):
    """A world in bands, in which every cell is stepped in every generation."""

    def __init__(self, job: Job, seed: Pattern) -> None:
        grid = job.grid
        assert grid and grid.width and grid.height
        self._form = job.form
        self._width, self._height = grid.width, grid.height
        self._wraps = grid.edges == "wrap"
        self._beyond = seed.background  # the state beyond dead edges
        self._code = rule_code(*row_loop_key(job.form))
        self._load(seed)
        self._divide_into_bands(job.threads)
        if run_bands.seconds_to_load():  # load it now, rather than in the first step
            self._run(0)

    def _load(self, seed: Pattern) -> None:
        """Pack the seed into `_words`. `_planes` has a view of each bit plane, as bytes."""
        width, height = self._width, self._height
        # Each plane takes whole vectors, and one spare vector separates it from the next.
        plane_words = VECTOR_WORDS * (ceil_div(width, VECTOR_BITS) + 1)
        starts = [plane_words * n for n in range(plane_count(self._form))]
        self._words = np.zeros((height, starts[-1] + ceil_div(width, 64)), np.uint64)
        self._planes = [
            self._words[:, start:].view(np.uint8)[:, : ceil_div(width, 8)] for start in starts
        ]
        for strip in Box(0, 0, width, height).bands():
            cells = seed.to_array(strip)
            for n, plane in enumerate(self._planes):
                plane[strip.y : strip.bottom] = pack_plane(cells, n)

    def _divide_into_bands(self, most_threads: int) -> None:
        """Choose the threads, bands and halo, and allocate the rims and each thread's scratch."""
        height, row_words = self._words.shape
        # `stride` is the words in a row of scratch. A vector precedes the cells and at least a word
        # follows them. `| 1` makes the number of vectors odd, which spreads rows over the cache.
        stride = VECTOR_WORDS * ((row_words // VECTOR_WORDS + 2) | 1)
        worthwhile_threads = self._width * height // _CELLS_PER_THREAD
        threads = max(1, min(most_threads, worthwhile_threads, height // _LEAST_BAND_ROWS))
        rows_that_fit = max(_LEAST_BAND_ROWS, _BAND_BYTES // (8 * stride))
        bands = split(0, height, threads * ceil_div(height, threads * rows_that_fit))
        self._boundaries = np.array([0, *(bottom for _, bottom in bands)])

        rows = ceil_div(height, len(bands))
        halo = max(_LEAST_HALO_ROWS, rows // _BAND_ROWS_PER_HALO_ROW) if len(bands) > 1 else 0
        # [round % 2, band, top or bottom, y, word]
        self._rims = np.zeros((2, len(bands), 2, halo, row_words), np.uint64)
        self._scratch = [aligned_words(2, rows + 2 * halo + 4, stride) for _ in range(threads)]
        self._round_length = max(halo, 1)
        self._generations_per_call = max(1, _CELLS_IN_FIRST_CALL // (64 * stride * (height + 16)))

    def _run(self, generations: int) -> int:
        beyond = self._states_beyond(generations)
        # The threads share these: the rounds that each band has finished, and then the next task.
        counters = np.zeros_like(self._boundaries)
        shared = self._code.address, self._words, self._boundaries, self._rims, counters
        in_parallel(
            lambda scratch: run_bands(*shared, scratch, self._width, self._wraps, beyond),
            self._scratch,
        )
        self._beyond = int(beyond[-1])
        unused_bits = -self._width % 8  # in the last byte of a row
        last_byte_mask = 0xFF >> unused_bits
        for plane in self._planes:  # stepping leaves rubbish past the last cell
            plane[:, -1] &= last_byte_mask
        return generations

    def _states_beyond(self, generations: int) -> Array:
        """The state beyond dead edges, now and after each generation. Its period is 1 or 2."""
        states = np.empty(generations + 1, np.int8)
        states[0] = self._beyond
        states[1::2] = self._form.background_after(self._beyond, 1)
        states[2::2] = self._form.background_after(self._beyond, 2)
        return states

    def snapshot(self) -> Pattern:
        store: Raster
        if len(self._planes) == 1:
            store = Bitmap(self._planes[0].copy(), self._width)
        else:
            store = Raster(unpack_planes(self._planes)[:, : self._width])
        return replace(Pattern(Plane(store)), _beyond=self._beyond)

    def population(self) -> int:
        total = 0
        for y in range(0, self._height, _ROWS_TO_COUNT_AT_ONCE):
            strips = (plane[y : y + _ROWS_TO_COUNT_AT_ONCE] for plane in self._planes)
            total += int(np.bitwise_count(reduce(or_, strips)).sum())
        return total
