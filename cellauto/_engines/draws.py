"""The random numbers of stochastic rules.

A cell's draw is 64 bits, hashed from the random seed, the generation and the cell's position. No
generator keeps state, so every engine and thread count gets the same draws.

The formula must never change, or old runs would not replay. It uses SplitMix64's `mix` and its odd
constant G, and all numbers are modulo 2^64:

    key   the first 8 bytes, lowest first, of the SHA-256 of "cellauto draws " and the random seed
    row   mix(mix(key + G * generation) + G * y)
    top   byte x mod 8 of mix(row + G * (x - x mod 8)), which is the draw's highest byte
    rest  the highest 56 bits of mix(~row + G * x)

The draw is `top` followed by `rest`. A rule compares it with a threshold, and the top byte alone
nearly always decides that. Eight cells take their top bytes from one hash, so a kernel hashes about
once for eight cells. The helpers here run in NumPy and in kernels alike.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import helper

G = np.uint64(0x9E3779B97F4A7C15)
# These are uint64 because mixing that type with a signed integer gives a float.
BYTE = np.uint64(8)  # bits in a byte, and also top bytes in a word
SEVEN = np.uint64(7)  # x & SEVEN is x mod 8
REST_BITS = np.uint64(56)  # the bits of a draw below its top byte


@helper
def mix(z: Any) -> Any:
    """SplitMix64's finaliser, which scrambles 64 bits."""
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


@helper
def row_hash(key: Any, generation: Any, y: Any) -> Any:
    """The hash that all draws in one row and generation start from: `row` in the formula."""
    return mix(mix(key + G * generation) + G * y)


@helper
def low_bits(row: Any, x: Any) -> Any:
    """The 56 bits of a draw below its top byte: `rest` in the formula."""
    return mix(~row + G * x) >> BYTE


def row_start_positions(
    corners: Sequence[tuple[int, int]], random_seeds: Sequence[int], rows: int
) -> Array:
    """The (key, x, y) of the first cell in each row of an array with that many rows.

    The array is a vertical stack of parts of equal height, and `corners` has the position of each
    part's first cell. The parts have a random seed each, or share one.
    """
    # The axes are [part, row of the part, (key, x, y)].
    places = np.empty((len(corners), rows // len(corners), 3), np.uint64)
    places[..., 0] = np.array([[_seed_key(seed)] for seed in random_seeds], np.uint64)
    places[..., 1:] = np.array([[(x % 2**64, y % 2**64)] for x, y in corners], np.uint64)
    places[..., 2] += np.arange(places.shape[1], dtype=np.uint64)
    return places.reshape(-1, 3)


def _seed_key(random_seed: int) -> int:
    digest = hashlib.sha256(f"cellauto draws {random_seed}".encode()).digest()
    return int.from_bytes(digest[:8], "little")


def draws_at(key: Array, generation: int, xs: Array, ys: Array) -> Array:
    """The whole draws for some cells. The arrays are uint64, and are broadcast together."""
    row = row_hash(key, np.array([generation % 2**64], np.uint64), ys)
    eight_top_bytes = mix(row + G * (xs & ~SEVEN))
    top = eight_top_bytes >> BYTE * (xs & SEVEN)  # the shift below drops all but its lowest byte
    draws: Array = top << REST_BITS | low_bits(row, xs)
    return draws
