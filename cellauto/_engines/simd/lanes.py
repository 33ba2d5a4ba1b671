"""A batch of up to 64 Life-like rules at once: a word is one cell, with a bit for each rule.

A rule's bit position is called its lane. Neighbouring cells are neighbouring words, so stepping
needs no shifts. The rules are data, so nothing is compiled for them: each is written as a
polynomial over GF(2), an XOR of ANDs, in the cell and the four bits of the count of live cells in
its 3x3 block. One word holds the same coefficient of all 64 rules.

Each torus is stored with a border of one cell all round, which is copied from the opposite edge
before each step. Two spare rows lie below that, since the inner loop steps rows in pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Tally
from cellauto._core.frames import Frame
from cellauto._engines.batches import Batch
from cellauto._engines.native.jit import (
    VECTOR_WORDS,
    Kernel,
    address_of,
    aligned_words,
    call_code,
    copy_words,
)
from cellauto._engines.native.rule_code import rule_code

_LANES = 64
_TERMS = 20  # one for each count from 0 to 9 and each state of the cell
_LEFT = VECTOR_WORDS  # the word at which a row's cells start
_EXTRA_ROWS = 4  # the border above and below, and the two spare rows
_STRIP_ROWS = 12  # stepped together, so that they stay in the first-level cache
_COUNTERS = 80  # words that `_count_bits` adds side by side
_NIBBLE_MAX = 15
_BYTE_MAX = 255


def _coefficients(rules: Sequence[Tally]) -> Array:
    """The rules' polynomials, as a word for each term.

    The variables are the bits of `2 * count + state`, where the count includes the cell itself.
    Term i is the product of the variables whose bits are set in i.
    """
    terms = np.zeros((32, _LANES), np.uint8)
    for lane, rule in enumerate(rules):
        births, survivals = rule.table[:, rule.columns[:9]]
        # First a truth table, indexed by 2 * count + state. With n live neighbours, a dead cell is
        # at 2n and a live one at 2(n + 1) + 1.
        terms[0:18:2, lane] = births
        terms[3:20:2, lane] = survivals
    for bit in (1, 2, 4, 8, 16):  # the Moebius transform, from a truth table to a polynomial
        halves = terms.reshape(-1, 2, bit, _LANES)
        halves[:, 1] ^= halves[:, 0]
    return np.packbits(terms[:_TERMS], axis=1, bitorder="little").view("<u8").ravel()


@Kernel
def _step_worlds(
    code: int, worlds: Array, spare: Array, generations: int, width: int, terms: Array
) -> None:
    """Run each torus in turn for all the generations, alternating between its array and `spare`.

    `code` is the address of the inner loop, and `worlds` is [torus, y, word].
    """
    height = worlds.shape[1] - _EXTRA_ROWS
    stride = 8 * worlds.shape[2]  # the bytes from one row to the next
    for world in worlds:
        current = world
        following = spare
        for _ in range(generations):
            for y in range(1, height + 1):
                current[y, _LEFT - 1] = current[y, _LEFT + width - 1]
                current[y, _LEFT + width] = current[y, _LEFT]
            copy_words(current[0], current[height])
            copy_words(current[height + 1], current[1])
            for y in range(1, height + 1, _STRIP_ROWS):
                offset = y * stride + 8 * _LEFT
                pairs = (min(_STRIP_ROWS, height + 1 - y) + 1) // 2
                source = address_of(current) + offset
                target = address_of(following) + offset
                vectors = -(-width // VECTOR_WORDS)  # in a row, rounded up
                call_code(code, (source, target, stride, vectors, pairs, address_of(terms)))
            current, following = following, current
        if generations % 2:
            for y in range(1, height + 1):
                copy_words(world[y], spare[y])


@Kernel
def _count_bits(words: Array, counts: Array, nibbles: Array, bytes_: Array) -> None:
    """Add to `counts[b]` the number of words that have bit b set.

    Each pass counts every fourth bit, in the sixteen 4-bit fields of the words in `nibbles`. Before
    those can overflow they are added to the 8-bit fields of `bytes_`, and those to `counts`.
    `bytes_[0]` takes the even 4-bit fields, and `bytes_[1]` the odd ones.
    """
    every_fourth = np.uint64(0x1111111111111111)
    low_nibbles = np.uint64(0x0F0F0F0F0F0F0F0F)
    run = nibbles.shape[0]  # the words are taken in runs of this many, one for each counter
    for start in range(0, len(words), _BYTE_MAX * run):
        for bit in range(4):
            bytes_[:] = 0
            for group in range(start, min(start + _BYTE_MAX * run, len(words)), _NIBBLE_MAX * run):
                nibbles[:] = 0
                for first in range(group, min(group + _NIBBLE_MAX * run, len(words)), run):
                    part = words[first : first + run]
                    for i in range(len(part)):
                        nibbles[i] += (part[i] >> np.uint64(bit)) & every_fourth
                for i in range(run):
                    bytes_[0, i] += nibbles[i] & low_nibbles
                    bytes_[1, i] += (nibbles[i] >> np.uint64(4)) & low_nibbles
            for field in range(16):
                total = np.uint64(0)
                shift = np.uint64(8 * (field // 2))
                for i in range(run):
                    total += (bytes_[field % 2, i] >> shift) & np.uint64(_BYTE_MAX)
                counts[4 * field + bit] += total


class LaneBatch(Batch):
    """The same starting worlds under each of several Life-like rules."""

    def __init__(self, rules: Sequence[Tally], worlds: Cells) -> None:
        count, height, width = worlds.shape
        self._width = width
        self._rule_count = len(rules)
        self._terms = aligned_words(_TERMS, VECTOR_WORDS)
        self._terms[:] = _coefficients(rules)[:, None]
        # The words in a row. `| 1` makes the number of vectors odd, to spread rows over the cache.
        stride = VECTOR_WORDS * ((width // VECTOR_WORDS + 2) | 1)
        self._words = aligned_words(count, height + _EXTRA_ROWS, stride)
        self._spare = aligned_words(height + _EXTRA_ROWS, stride)
        self._cells = self._words[:, 1 : 1 + height, _LEFT : _LEFT + width]
        # Negating 1 sets all 64 bits, so a live cell starts alive under every rule.
        self._cells[:] = -worlds.astype(np.uint64)

    def step(self, generations: int) -> None:
        code = rule_code("lanes")
        _step_worlds(code.address, self._words, self._spare, generations, self._width, self._terms)

    def frame(self, worlds: slice = slice(None)) -> Frame:
        return _LaneFrame(self._cells[worlds].copy(), self._rule_count)


@dataclass
class _LaneFrame(Frame):
    """A snapshot of the batch, for measures. Its cells and masks have a bit for each rule.

    `cells` is [torus, y, x], and `count` gives [rule, torus].
    """

    cells: Array
    rule_count: int

    def live(self) -> Array:
        return self.cells

    def count(self, mask: Array) -> Array:
        counts = np.zeros((len(mask), _LANES), np.uint64)
        nibbles = np.zeros(_COUNTERS, np.uint64)
        bytes_ = np.zeros((2, _COUNTERS), np.uint64)
        for world, world_counts in zip(mask, counts):
            _count_bits(world.ravel(), world_counts, nibbles, bytes_)
        return counts.T[: self.rule_count].astype(np.int64)

    def count_by_state(self) -> Array:
        alive = self.population()
        return np.stack([self.area - alive, alive])

    def unlike(self, other: Frame) -> Array:
        return self.count(self.cells ^ other.cells)
