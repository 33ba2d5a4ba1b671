"""A finite two-state grid at 64 cells a word, stepped in bands that fit the cache.

Bit b of word i in a row is cell 64i + b. A band is copied out with k spare rows above and below,
runs k generations while the spare rows go stale from the outside in, and is copied back. So
threads meet once in k generations, and the grid needs no second copy.
"""

from functools import lru_cache

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Bitmap
from cellauto._core.world import Job
from cellauto._engines.circuits import Row, circuit_for
from cellauto._engines.jit import address_of, aligned_words, call_code, copy_words, helper, kernel
from cellauto._engines.machine_code import VECTOR_WORDS, Code, Value, step_columns
from cellauto._engines.pacing import PacedWorld
from cellauto._engines.threads import in_parallel, split

_BAND_BYTES = 160 * 2**10  # two copies should fit a core's second-level cache
_LEAST_BAND = 64  # rows
_STRIP = 24  # rows stepped together, which stay in the first-level cache
_CELLS_A_THREAD = 2**18

ONE, TOP_BIT = np.uint64(1), np.uint64(63)


def suits(job: Job) -> bool:
    grid = job.grid
    plain_edges = grid is not None and grid.edges in ("wrap", "dead") and not any(grid.shift)
    return job._finite and plain_edges and job.form._block_table is not None


@lru_cache(maxsize=64)
def _code_for(block_table: bytes) -> Code:
    def read(at: Value) -> Row:
        cells = at.load()
        return Row.of(cells << 1 | (at - 8).load() >> 63, cells, cells >> 1 | (at + 8).load() << 63)

    def emit(source: Value, target: Value, stride: Value, vectors: Value, pairs: Value) -> None:
        step_columns(circuit_for(block_table).apply, read, source, target, stride, vectors, pairs)

    return Code(5, emit)


@helper
def _close_sides(band: Array, first: int, last: int, width: int, wraps: bool, beyond: int) -> None:
    """Set the cell just outside each end of some rows. A row starts after a spare vector."""
    end, end_bit = np.uint64(VECTOR_WORDS + width // 64), np.uint64(width % 64)
    final, final_bit = np.uint64(VECTOR_WORDS + (width - 1) // 64), np.uint64((width - 1) % 64)
    west = east = np.uint64(beyond)
    for y in range(np.uint64(first), np.uint64(last)):
        if wraps:
            west, east = band[y, final] >> final_bit, band[y, VECTOR_WORDS]
        band[y, VECTOR_WORDS - 1] = west << TOP_BIT
        band[y, end] = band[y, end] & ((ONE << end_bit) - ONE) | east << end_bit


@kernel
def _run_band(
    code: int,
    words: Array,
    above: Array,
    below: Array,
    scratch: Array,
    width: int,
    wraps: bool,
    beyond: Array,
) -> None:
    """Step `words` once for each entry of `beyond`, the state past dead edges at that time.

    `above` and `below` are the spare rows. Where there are none, the grid's edge lies.
    """
    band, following = scratch[0], scratch[1]
    top = max(len(above), 1)
    bottom = top + len(words)
    for y in range(len(above)):
        copy_words(band[y, VECTOR_WORDS:], above[y])
    for y in range(len(words)):
        copy_words(band[top + y, VECTOR_WORDS:], words[y])
    for y in range(len(below)):
        copy_words(band[bottom + y, VECTOR_WORDS:], below[y])
    stride, vectors = 8 * band.shape[1], -(-words.shape[1] // VECTOR_WORDS)
    _close_sides(band, 0, bottom + len(below), width, wraps, beyond[0])

    for done in range(len(beyond) - 1):
        still_needed = len(beyond) - 2 - done
        first = top - min(still_needed, len(above))
        last = bottom + min(still_needed, len(below))
        for edge, opposite, spare in ((top - 1, bottom - 1, above), (bottom, top, below)):
            if len(spare) == 0:
                for i in range(band.shape[1]):
                    band[edge, i] = band[opposite, i] if wraps else -np.uint64(beyond[done])
        for y in range(first, last, _STRIP):
            rows, offset = min(_STRIP, last - y), y * stride + 8 * VECTOR_WORDS
            source, target = address_of(band) + offset, address_of(following) + offset
            call_code(code, (source, target, stride, vectors, (rows + 1) // 2))
            _close_sides(following, y, y + rows, width, wraps, beyond[done + 1])
        band, following = following, band

    for y in range(len(words)):
        copy_words(words[y], band[top + y, VECTOR_WORDS : VECTOR_WORDS + words.shape[1]])
        words[y, -1] &= ~np.uint64(0) >> np.uint64(-width % 64)


class BandWorld(PacedWorld):
    def __init__(self, job: Job, seed: Pattern) -> None:
        grid, table = job.grid, job.form._block_table
        assert grid and grid.width and grid.height and table is not None
        self._form, self._code = job.form, _code_for(table.tobytes())
        self._width, self._wraps, self._beyond = grid.width, grid.edges == "wrap", seed.background
        self._words = np.zeros((grid.height, -(-grid.width // 64)), np.uint64)
        for band in Box(0, 0, grid.width, grid.height).bands():
            packed = np.packbits(seed.to_array(band), axis=1, bitorder="little")
            self._words.view(np.uint8)[band.y : band.bottom, : packed.shape[1]] = packed

        # One word must follow each row; an odd number of vectors spreads rows over the cache.
        stride = VECTOR_WORDS * (self._words.shape[1] // VECTOR_WORDS + 2 | 1)
        threads = min(job.threads, grid.width * grid.height // _CELLS_A_THREAD)
        threads = max(1, min(threads, grid.height // _LEAST_BAND))
        fitting = max(_LEAST_BAND, _BAND_BYTES // (8 * stride))
        self._bands = split(0, grid.height, threads * -(-grid.height // (threads * fitting)))
        rows = -(-grid.height // len(self._bands))
        self._whole = len(self._bands) == 1
        self._at_once = 4096 if self._whole else max(4, rows // 16)
        spare = 1 if self._whole else self._at_once
        self._shares = [
            (self._bands[first:last], aligned_words(2, rows + 2 * spare + 2, stride))
            for first, last in split(0, len(self._bands), threads)
        ]
        self._batch = self._at_once if grid.width * grid.height < 2**28 else 4
        self._run_together(0)  # loads the kernel now, rather than in the first step

    def _rows(self, first: int, last: int) -> Array:
        """A copy of the spare rows from first to last, or none at an edge of the grid."""
        if self._whole or not (self._wraps or (first >= 0 and last <= len(self._words))):
            return self._words[:0]
        return self._words.take(np.arange(first, last), axis=0, mode="wrap")

    def _run(self, generations: int) -> None:
        for done in range(0, generations, self._at_once):
            self._run_together(min(self._at_once, generations - done))

    def _run_together(self, generations: int) -> None:
        orbit = [self._form._background_after(self._beyond, n) for n in range(3)]
        beyond = np.empty(generations + 1, np.int64)
        beyond[0], beyond[1::2], beyond[2::2] = orbit
        spare = {
            top: (self._rows(top - generations, top), self._rows(bottom, bottom + generations))
            for top, bottom in self._bands
        }

        def work(share: tuple[list[tuple[int, int]], Array]) -> None:
            bands, scratch = share
            for top, bottom in bands:
                words, (above, below) = self._words[top:bottom], spare[top]
                _run_band(
                    self._code.address,
                    words,
                    above,
                    below,
                    scratch,
                    self._width,
                    self._wraps,
                    beyond,
                )

        in_parallel(work, self._shares)
        self._beyond = int(beyond[-1])

    def snapshot(self) -> Pattern:
        bitmap = Bitmap(self._words.view(np.uint8).copy(), self._width)
        return Pattern(Plane(bitmap), _beyond=self._beyond)

    def population(self) -> int:
        return int(np.bitwise_count(self._words).sum())
