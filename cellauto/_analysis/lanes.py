"""64 Life-like rules at once: each bit of a word is the same cell under a different rule.

Neighbours are then neighbouring words, so there are no shifts, and the rules are data, so nothing
is compiled for them. A rule is a polynomial over GF(2) in the cell and the four bits of its
3x3 block's count; a word holds one coefficient of all 64.
"""

from collections.abc import Sequence

import numpy as np

from cellauto._analysis.batches import Batch
from cellauto._core.box import Array, Cells
from cellauto._engines.jit import helper, kernel

LANES = 64


def coefficients(rules: Sequence[tuple[str, str]]) -> Array:
    """From each rule's birth and survival digits. Term 2 * count + own multiplies its set bits."""
    terms = np.zeros((32, LANES), np.uint8)
    for lane, (birth, survival) in enumerate(rules):
        terms[[2 * int(n) for n in birth] + [2 * int(n) + 3 for n in survival], lane] = 1
    for bit in (1, 2, 4, 8, 16):  # the Moebius transform, from a truth table to a polynomial
        halves = terms.reshape(-1, 2, bit, LANES)
        halves[:, 1] ^= halves[:, 0]
    return np.packbits(terms[:20], axis=1, bitorder="little").view("<u8").ravel()


@helper
def _full_add(a: Array, b: Array, c: Array) -> tuple[Array, Array]:
    odd = a ^ b
    return odd ^ c, (a & b) | (odd & c)


@helper
def _sum_across(row: Array, ones: Array, twos: Array) -> None:
    west, centre, east = row, row[1:], row[2:]
    for x in range(len(ones)):
        ones[x], twos[x] = _full_add(west[x], centre[x], east[x])


@helper
def _two_bits(c: Sequence[Array], first: int, own: Array, ones: Array) -> Array:
    return c[first] ^ own & c[first + 1] ^ ones & (c[first + 2] ^ own & c[first + 3])  # type: ignore[no-any-return]


@kernel
def _step(worlds: Array, generations: int, c: Sequence[Array], sums: Array) -> None:
    """Step each world in place. Row sums are taken a row ahead, and kept for three rows.

    A row has a halo word at each end, and is padded so that it is a whole number of vectors.
    """
    height, width = worlds.shape[1], worlds.shape[2] - 10
    for world in worlds:
        for _ in range(generations):
            for row in world:
                row[0], row[width + 1] = row[width], row[1]
            _sum_across(world[height - 1], sums[3, 0], sums[3, 1])
            _sum_across(world[0], sums[4, 0], sums[4, 1])
            above, level = sums[3], sums[4]
            for y in range(height):
                below = sums[y % 3] if y + 1 < height else sums[4]
                if y + 1 < height:
                    _sum_across(world[y + 1], below[0], below[1])
                cells = world[y, 1:]
                for x in range(sums.shape[2]):
                    ones, carry = _full_add(above[0, x], level[0, x], below[0, x])
                    pair, four = _full_add(above[1, x], level[1, x], below[1, x])
                    twos, more = pair ^ carry, pair & carry
                    own = cells[x]
                    cells[x] = (
                        _two_bits(c, 0, own, ones)
                        ^ twos & _two_bits(c, 4, own, ones)
                        ^ (four ^ more)
                        & (_two_bits(c, 8, own, ones) ^ twos & _two_bits(c, 12, own, ones))
                        ^ four & more & _two_bits(c, 16, own, ones)
                    )
                above, level = level, below


@kernel
def _count_bits(words: Array, counts: Array, nibbles: Array, bytes_: Array) -> None:
    """counts[b] = how many words have bit b set, adding in 4-bit fields and then in 8-bit ones."""
    every_fourth, low_nibbles = np.uint64(0x1111111111111111), np.uint64(0x0F0F0F0F0F0F0F0F)
    run = nibbles.shape[0]
    for start in range(0, len(words), 255 * run):
        for bit in range(4):
            bytes_[:] = 0
            for group in range(start, min(start + 255 * run, len(words)), 15 * run):
                nibbles[:] = 0
                for first in range(group, min(group + 15 * run, len(words)), run):
                    part = words[first : first + run]
                    for i in range(len(part)):
                        nibbles[i] += part[i] >> np.uint64(bit) & every_fourth
                for i in range(run):
                    bytes_[0, i] += nibbles[i] & low_nibbles
                    bytes_[1, i] += nibbles[i] >> np.uint64(4) & low_nibbles
            for field in range(16):
                total = np.uint64(0)
                for i in range(run):
                    total += bytes_[field % 2, i] >> np.uint64(8 * (field // 2)) & np.uint64(255)
                counts[4 * field + bit] += total


class LaneBatch(Batch):
    def __init__(self, rules: Sequence[tuple[str, str]], pairs: Cells) -> None:
        self._rules, self._width = len(rules), pairs.shape[-1]
        self._coefficients = tuple(coefficients(rules))
        self._words = np.pad(-pairs.astype(np.uint64), ((0, 0), (0, 0), (0, 0), (1, 9)))
        self._sums = np.zeros((5, 2, -(-self._width // 8) * 8), np.uint64)
        self._scratch = np.zeros(80, np.uint64), np.zeros((2, 80), np.uint64)

    def step(self, generations: int) -> None:
        worlds = self._words.reshape(-1, *self._words.shape[2:])
        _step(worlds, generations, self._coefficients, self._sums)

    def frame(self, twin: int = 0) -> Array:
        return self._words[:, twin, :, 1 : 1 + self._width].copy()

    def live(self, frame: Array) -> Array:
        return frame

    def count(self, mask: Array) -> Array:
        counts = np.zeros((len(mask), LANES), np.uint64)
        for world, totals in zip(mask, counts):
            _count_bits(world.ravel(), totals, *self._scratch)
        return counts.T[: self._rules].astype(np.int64)

    def differences(self, a: Array, b: Array) -> Array:
        return self.count(a ^ b)

    def census(self, frame: Array) -> Array:
        alive = self.count(frame)
        return np.stack([frame[0].size - alive, alive])
