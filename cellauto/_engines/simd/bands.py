"""A finite grid at 64 cells a word, stepped in bands that fit the cache.

Bit b of word i in a row is cell 64i + b. A band is copied out with k spare rows above and below,
runs k generations while the spare rows go stale from the outside in, and is copied back. So a band
waits for its neighbours once in k generations, and the grid needs no second copy.

Under a Generations rule those bits are the live cells, and more planes follow them in each row:
the bits of how long each cell has been dying, which is 0 if it is not.
"""

from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Bitmap, Raster
from cellauto._core.world import Job
from cellauto._engines.native.jit import VECTOR_WORDS, aligned_words
from cellauto._engines.native.rule_code import rule_code
from cellauto._engines.pacing import PacedWorld
from cellauto._engines.simd.band_kernels import run_bands
from cellauto._engines.simd.bit_planes import (
    as_bits,
    as_states,
    plane_count,
    row_loop,
    runs_as_bits,
)
from cellauto._support.threads import in_parallel, split

_BAND_BYTES = 100 * 2**10  # two copies should fit a core's second-level cache
_LEAST_BAND = 64  # rows
_CELLS_A_THREAD = 2**18


def suits(job: Job) -> bool:
    grid = job.grid
    plain_edges = grid is not None and grid.edges in ("wrap", "dead") and not any(grid.shift)
    return job.finite and plain_edges and runs_as_bits(job.form)


class BandWorld(PacedWorld):
    def __init__(self, job: Job, seed: Pattern) -> None:
        grid, form = job.grid, job.form
        assert grid and grid.width and grid.height
        self._form, self._width = form, grid.width
        self._code = rule_code(*row_loop(form))
        self._wraps, self._beyond = grid.edges == "wrap", seed.background
        plane_words = VECTOR_WORDS * (-(-grid.width // (64 * VECTOR_WORDS)) + 1)
        starts = [plane_words * n for n in range(plane_count(form))]
        self._words = np.zeros((grid.height, starts[-1] + -(-grid.width // 64)), np.uint64)
        self._planes = [
            self._words[:, start:].view(np.uint8)[:, : -(-grid.width // 8)] for start in starts
        ]
        for band in Box(0, 0, grid.width, grid.height).bands():
            cells = seed.to_array(band)
            for n, plane in enumerate(self._planes):
                plane[band.y : band.bottom] = as_bits(cells, n)

        # One word must follow each row; an odd number of vectors spreads rows over the cache.
        stride = VECTOR_WORDS * (self._words.shape[1] // VECTOR_WORDS + 2 | 1)
        threads = min(job.threads, grid.width * grid.height // _CELLS_A_THREAD)
        threads = max(1, min(threads, grid.height // _LEAST_BAND))
        fitting = max(_LEAST_BAND, _BAND_BYTES // (8 * stride))
        bands = split(0, grid.height, threads * -(-grid.height // (threads * fitting)))
        self._cuts = np.array([0, *(bottom for _, bottom in bands)])
        rows = -(-grid.height // len(bands))
        spare = max(4, rows // 24) if len(bands) > 1 else 0
        self._rims = np.zeros((2, len(bands), 2, spare, self._words.shape[1]), np.uint64)
        self._scratch = [aligned_words(2, rows + 2 * spare + 4, stride) for _ in range(threads)]
        self._unit = max(spare, 1)
        if run_bands.seconds_to_load():  # do it now, rather than in the first step
            self._run(0)
        self._batch = max(1, 2**30 // (64 * stride * (grid.height + 16)))

    def _run(self, generations: int) -> int:
        beyond = np.empty(generations + 1, np.int8)
        orbit = (self._form.background_after(self._beyond, n) for n in range(3))
        beyond[0], beyond[1::2], beyond[2::2] = orbit
        shared = self._code.address, self._words, self._cuts, self._rims, np.zeros_like(self._cuts)
        in_parallel(
            lambda scratch: run_bands(*shared, scratch, self._width, self._wraps, beyond),
            self._scratch,
        )
        self._beyond = int(beyond[-1])
        for plane in self._planes:  # stepping leaves rubbish past the last cell
            plane[:, -1] &= 0xFF >> -self._width % 8
        return generations

    def snapshot(self) -> Pattern:
        return replace(Pattern(Plane(self._store())), _beyond=self._beyond)

    def _store(self) -> Raster:
        if len(self._planes) == 1:
            return Bitmap(self._planes[0].copy(), self._width)
        return Raster(as_states(self._planes)[:, : self._width])

    def population(self) -> int:
        strips = (
            reduce(or_, (plane[y : y + 1024] for plane in self._planes))
            for y in range(0, len(self._words), 1024)
        )
        return sum(int(np.bitwise_count(strip).sum()) for strip in strips)
