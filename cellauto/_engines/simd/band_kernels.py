"""The kernel that steps a finite grid of bits, cut into horizontal strips that are called bands.

A row holds 64 cells to a word, lowest bit first. A band is small enough to stay in the processor's
cache, and runs several generations at a time, which is one round. For that it needs a halo: as many
rows from each neighbouring band as the round has generations.

In each round a thread copies one band into its scratch array, between the two halos. It runs the
round there, copies the band back, and publishes the band's rims: copies of its first and last rows,
which are its neighbours' next halos. A row in scratch starts after one spare vector (VECTOR_WORDS
words), whose last bit is the cell to the west of the row.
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
    """Set the cell just outside each end of rows `first` to `last - 1`.

    On a torus (`wraps`) it is a copy of the cell at the other end, and otherwise it is the state
    `beyond`. Only the lowest bits of `west` and `east` matter.
    """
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
    `scratch` is [buffer, y, word], and the generations alternate between its two buffers.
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
    stride = 8 * band.shape[1]  # the bytes from one row to the next
    vectors = -(-width // VECTOR_BITS)  # in a row, rounded up
    # Under a Generations rule, each row holds several planes of bits, this many bytes apart.
    plane_stride = VECTOR_BYTES * (vectors + 1)
    _fill_sides(band, 0, bottom + len(below), width, wraps, beyond[0])

    for done in range(len(beyond) - 1):
        # Step only the halo rows that can still affect the band in this round.
        generations_after = len(beyond) - 2 - done
        first = top - min(generations_after, len(above))
        last = bottom + min(generations_after, len(below))
        # With no halo, the row outside the band copies the opposite row on a torus. Otherwise it is
        # all in the state beyond the edge: negating 0 or 1 gives a whole word of that bit.
        for outside, opposite, halo in ((top - 1, bottom - 1, above), (bottom, top, below)):
            if len(halo) == 0:
                for i in range(band.shape[1]):
                    band[outside, i] = band[opposite, i] if wraps else -np.uint64(beyond[done])
        for y in range(first, last, _STRIP_ROWS):
            rows = min(_STRIP_ROWS, last - y)
            offset = y * stride + VECTOR_BYTES
            source = address_of(band) + offset
            target = address_of(following) + offset
            row_pairs = (rows + 1) // 2
            call_code(code, (source, target, stride, vectors, row_pairs, plane_stride))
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
    halo_rows = rims.shape[3]
    round_length = halo_rows or generations + 1  # a single band has no halo, and needs one round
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
            # At a dead edge there is no halo, and `words[:0]` is an empty one.
            above = published[up, _BOTTOM] if wraps or band > 0 else words[:0]
            below = published[down, _TOP] if wraps or band < bands - 1 else words[:0]
            beyond_in_round = beyond[first_generation : first_generation + round_length + 1]
            _run_band(code, rows, above, below, scratch, width, wraps, beyond_in_round)
        _publish_rims(rows, rims[round_ % 2, band])
        increment(counters, band)
