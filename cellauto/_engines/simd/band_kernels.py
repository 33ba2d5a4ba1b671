"""The kernel that steps a finite grid of bits in bands. `bands` describes the layout.

In each round a thread copies one band into its scratch, between halo rows from the neighbouring
bands. It runs as many generations as the halo has rows, copies the band back, and publishes the
band's rims, which are its neighbours' next halos. A row in scratch starts after one spare vector.
"""

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import (
    VECTOR_BITS,
    VECTOR_BYTES,
    VECTOR_WORDS,
    Kernel,
    address_of,
    call_code,
    copy_words,
    helper,
    increment,
    wait_for,
)

_STRIP_ROWS = 32  # stepped together, so that they stay in the first-level cache
_TOP, _BOTTOM = range(2)  # a band's two rims
_ONE = np.uint64(1)
_HIGHEST_BIT = np.uint64(63)


@helper
def _fill_sides(band: Array, first: int, last: int, width: int, wraps: bool, beyond: int) -> None:
    """Set the cell just outside each end of rows `first` to `last - 1`."""
    outside_word = np.uint64(VECTOR_WORDS + width // 64)
    outside_bit = np.uint64(width % 64)
    final_word = np.uint64(VECTOR_WORDS + (width - 1) // 64)
    final_bit = np.uint64((width - 1) % 64)
    west = east = np.uint64(beyond)
    for y in range(np.uint64(first), np.uint64(last)):
        if wraps:
            west = band[y, final_word] >> final_bit
            east = band[y, VECTOR_WORDS]
        band[y, VECTOR_WORDS - 1] = west << _HIGHEST_BIT
        inside = band[y, outside_word] & ((_ONE << outside_bit) - _ONE)
        band[y, outside_word] = inside | east << outside_bit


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
    """Run the band `words` for one round, of `len(beyond) - 1` generations.

    `above` and `below` are the halo rows. Where there are none, the band ends at the grid's edge.
    """
    band = scratch[0]
    following = scratch[1]
    top = max(len(above), 1)
    bottom = top + len(words)
    for y in range(len(above)):
        copy_words(band[y, VECTOR_WORDS:], above[y])
    for y in range(len(words)):
        copy_words(band[top + y, VECTOR_WORDS:], words[y])
    for y in range(len(below)):
        copy_words(band[bottom + y, VECTOR_WORDS:], below[y])
    stride = 8 * band.shape[1]
    vectors = -(-width // VECTOR_BITS)
    plane_stride = VECTOR_BYTES * (vectors + 1)
    _fill_sides(band, 0, bottom + len(below), width, wraps, beyond[0])

    for done in range(len(beyond) - 1):
        # Step only the halo rows that can still affect the band in this round.
        generations_after = len(beyond) - 2 - done
        first = top - min(generations_after, len(above))
        last = bottom + min(generations_after, len(below))
        for outside, opposite, halo in ((top - 1, bottom - 1, above), (bottom, top, below)):
            if len(halo) == 0:
                for i in range(band.shape[1]):
                    band[outside, i] = band[opposite, i] if wraps else -np.uint64(beyond[done])
        for y in range(first, last, _STRIP_ROWS):
            rows = min(_STRIP_ROWS, last - y)
            offset = y * stride + VECTOR_BYTES
            source = address_of(band) + offset
            target = address_of(following) + offset
            call_code(code, (source, target, stride, vectors, (rows + 1) // 2, plane_stride))
            _fill_sides(following, y, y + rows, width, wraps, beyond[done + 1])
        band, following = following, band

    for y in range(len(words)):
        copy_words(words[y], band[top + y, VECTOR_WORDS : VECTOR_WORDS + words.shape[1]])


@helper
def _publish_rims(words: Array, rims: Array) -> None:
    """Copy a band's first and last rows to where its neighbours will read them."""
    depth = rims.shape[1]
    for y in range(depth):
        copy_words(rims[_TOP, y], words[y])
        copy_words(rims[_BOTTOM, y], words[len(words) - depth + y])


@Kernel
def run_bands(
    code: int,
    words: Array,
    boundaries: Array,
    rims: Array,
    counters: Array,
    scratch: Array,
    width: int,
    wraps: bool,
    beyond: Array,
) -> None:
    """Run the grid `words` for `len(beyond) - 1` generations. Each thread calls this once.

    Threads take numbered tasks until none is left. A task is one round of one band, and round 0
    only publishes rims. Counter b is the number of rounds that band b has finished, and the last
    counter is the next task.

    `code` is the address of the rule's inner loop. Band b is the rows from `boundaries[b]` up to
    the next boundary. `rims` is [round % 2, band, top or bottom, y, word]. `beyond` is the state
    beyond dead edges in each generation.
    """
    bands = len(boundaries) - 1
    generations = len(beyond) - 1
    round_length = rims.shape[3] or generations + 1  # a single band has no halo to go stale
    while True:
        round_, band = divmod(increment(counters, bands), bands)
        first_generation = (round_ - 1) * round_length
        if first_generation >= generations:
            return
        rows = words[boundaries[band] : boundaries[band + 1]]
        up = (band - 1) % bands
        down = (band + 1) % bands
        for neighbour in (up, band, down):
            wait_for(counters, neighbour, round_)
        if round_:
            published = rims[(round_ - 1) % 2]
            above = published[up, _BOTTOM] if wraps or band > 0 else words[:0]
            below = published[down, _TOP] if wraps or band < bands - 1 else words[:0]
            beyond_in_round = beyond[first_generation : first_generation + round_length + 1]
            _run_band(code, rows, above, below, scratch, width, wraps, beyond_in_round)
        _publish_rims(rows, rims[round_ % 2, band])
        increment(counters, band)
