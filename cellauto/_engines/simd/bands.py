"""A finite grid at 64 cells a word, stepped in bands that fit the cache.

Bit b of word i in a row is cell 64i + b. A band is copied out with k spare rows above and below,
runs k generations while the spare rows go stale from the outside in, and is copied back. So a band
waits for its neighbours once in k generations, and the grid needs no second copy.

Under a Generations rule those bits are the live cells, and more planes follow them in each row:
the bits of how long each cell has been dying, which is 0 if it is not.
"""

from functools import lru_cache, reduce
from operator import and_, or_

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.forms import Tally
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Bitmap, Raster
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
)
from cellauto._engines.machine_code import VECTOR_WORDS, Code, Value, step_columns
from cellauto._engines.pacing import PacedWorld
from cellauto._engines.threads import in_parallel, split

_BAND_BYTES = 100 * 2**10  # two copies should fit a core's second-level cache
_LEAST_BAND = 64  # rows
_STRIP = 32  # rows stepped together, which stay in the first-level cache
_CELLS_A_THREAD = 2**18

ONE, TOP_BIT = np.uint64(1), np.uint64(63)


def suits(job: Job) -> bool:
    grid = job.grid
    plain_edges = grid is not None and grid.edges in ("wrap", "dead") and not any(grid.shift)
    form = job.form
    fades = (
        isinstance(form, Tally)
        and form._fades
        and max(form.reach) == 1
        and not form._after_uniform[0]
    )
    return job._finite and plain_edges and (fades or form._block_table is not None)


@lru_cache(maxsize=64)
def _code_for(block_table: bytes, stages: int) -> Code:
    """`stages` is the number of generations that a cell takes to die."""

    def read(at: Value) -> Row:
        cells = at.load()
        return Row.of(cells << 1 | (at - 8).load() >> 63, cells, cells >> 1 | (at + 8).load() << 63)

    def emit(source: Value, target: Value, stride: Value, vectors: Value, pairs: Value) -> None:
        def write(old: Value, new: Value, alive: Value) -> None:
            planes = [
                (vectors + 1) * (8 * VECTOR_WORDS * n) for n in range(1, stages.bit_length() + 1)
            ]
            if ages := [(old + plane).load() for plane in planes]:
                dying = reduce(or_, ages)
                alive &= ~dying
                last = reduce(and_, (age for bit, age in enumerate(ages) if stages >> bit & 1))
                carry = dying | old.load() & ~alive
                for plane, age in zip(planes, ages):
                    (new + plane).store((age ^ carry) & ~last)
                    carry &= age
            new.store(alive)

        rule = circuit_for(block_table).apply
        step_columns(rule, read, source, target, stride, vectors, pairs, write)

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


@helper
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
    stride, vectors = 8 * band.shape[1], -(-width // (64 * VECTOR_WORDS))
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


@helper
def _publish(words: Array, rims: Array) -> None:
    """Copy a band's first and last rows to where its neighbours will read them."""
    depth = rims.shape[1]
    for y in range(depth):
        copy_words(rims[0, y], words[y])
        copy_words(rims[1, y], words[len(words) - depth + y])


@kernel
def _run_bands(
    code: int,
    words: Array,
    cuts: Array,
    rims: Array,
    counters: Array,
    scratch: Array,
    width: int,
    wraps: bool,
    beyond: Array,
) -> None:
    """Take tasks until none is left. A task is one round of one band; round 0 only publishes.

    `rims` is [round % 2, band, top or bottom, y]. Counter b is band b's finished rounds, and the
    last counter is the next task.
    """
    bands, generations = len(cuts) - 1, len(beyond) - 1
    at_once = rims.shape[3] or generations + 1
    while True:
        round_, band = divmod(count_up(counters, bands), bands)
        first = (round_ - 1) * at_once
        if first >= generations:
            return
        own, up, down = words[cuts[band] : cuts[band + 1]], (band - 1) % bands, (band + 1) % bands
        for other in (up, band, down):
            wait_for(counters, other, round_)
        if round_:
            ready = rims[(round_ - 1) % 2]
            above = ready[up, 1] if wraps or band > 0 else words[:0]
            below = ready[down, 0] if wraps or band < bands - 1 else words[:0]
            _run_band(
                code, own, above, below, scratch, width, wraps, beyond[first : first + at_once + 1]
            )
        _publish(own, rims[round_ % 2, band])
        count_up(counters, band)


class BandWorld(PacedWorld):
    def __init__(self, job: Job, seed: Pattern) -> None:
        grid, form = job.grid, job.form
        assert grid and grid.width and grid.height
        self._form, self._width = form, grid.width
        self._code = _code_for((form._on_every_block() == 1).tobytes(), form.states - 2)
        self._wraps, self._beyond = grid.edges == "wrap", seed.background
        plane_words = VECTOR_WORDS * (-(-grid.width // (64 * VECTOR_WORDS)) + 1)
        starts = [plane_words * n for n in range((form.states - 2).bit_length() + 1)]
        self._words = np.zeros((grid.height, starts[-1] + -(-grid.width // 64)), np.uint64)
        self._planes = [
            self._words[:, start:].view(np.uint8)[:, : -(-grid.width // 8)] for start in starts
        ]
        for band in Box(0, 0, grid.width, grid.height).bands():
            cells = seed.to_array(band)
            for n, plane in enumerate(self._planes):
                bits = np.maximum(cells, 1) - 1 & 1 << n - 1 if n else cells == 1
                plane[band.y : band.bottom] = np.packbits(bits, axis=1, bitorder="little")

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
        self._batch = max(1, 2**30 // (64 * stride * (grid.height + 16)))
        self._run(0)  # loads the kernel now, rather than in the first step

    def _run(self, generations: int) -> int:
        beyond = np.empty(generations + 1, np.int8)
        orbit = (self._form._background_after(self._beyond, n) for n in range(3))
        beyond[0], beyond[1::2], beyond[2::2] = orbit
        shared = self._code.address, self._words, self._cuts, self._rims, np.zeros_like(self._cuts)
        in_parallel(
            lambda scratch: _run_bands(*shared, scratch, self._width, self._wraps, beyond),
            self._scratch,
        )
        self._beyond = int(beyond[-1])
        for plane in self._planes:  # stepping leaves rubbish past the last cell
            plane[:, -1] &= 0xFF >> -self._width % 8
        return generations

    def snapshot(self) -> Pattern:
        if len(self._planes) == 1:
            return Pattern(Plane(Bitmap(self._planes[0].copy(), self._width)), _beyond=self._beyond)
        alive, *ages = (
            np.unpackbits(p, axis=1, count=self._width, bitorder="little") for p in self._planes
        )
        age = reduce(or_, (bits << n for n, bits in enumerate(ages)))
        return Pattern(Plane(Raster(alive + age + (age > 0))), _beyond=self._beyond)

    def population(self) -> int:
        strips = (
            reduce(or_, (plane[y : y + 1024] for plane in self._planes))
            for y in range(0, len(self._words), 1024)
        )
        return sum(int(np.bitwise_count(strip).sum()) for strip in strips)
