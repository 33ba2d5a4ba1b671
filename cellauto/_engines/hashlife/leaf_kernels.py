"""Stepping a square of four leaves, which is where HashLife's recursion ends.

A *leaf* is the smallest square of the quadtree. Leaves are stored once each in a hash table, whose
*pool* is the array of their words, and are named by their numbers in it. A *pair* is two 32-bit
values in one word, west in the `low` half and east in the `high` half; usually two leaf numbers.

Two-state leaves are 16x16 bits, and are stepped by machine code made for the rule. Any other leaf
is 4x4 bytes in two words, and is stepped here, by walking the rule's tree once for each cell.
Numba compiles these functions. `low` is also applied to indices, to spare its check of their sign.
"""

from typing import Any

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.hashlife.table_kernels import (
    LEAF_WORDS,
    POOL,
    TableArrays,
    find_leaf,
    high,
    low,
    pair_of,
)
from cellauto._engines.native.jit import address_of, call_code, helper, subroutine

# (stepping_code, centring_code, offsets, tree). Two-state leaves use the first two: the addresses
# of the code that steps four leaves, and of the code that only takes their middle. For byte leaves
# those are 0, `offsets` has each neighbour's offset in an 8x8 block, and `tree` is the rule's
# decision tree as one array, in which each step of a walk is `tree[node + state]`.
LeafRule = tuple[int, int, Array, Array]


# The same memory as words and as bytes. The new leaf comes first, and then two blocks of 8x8 bytes,
# in which a row is a word.
LeafScratch = tuple[Array, Array]
BLOCK_SIDE = 8
_FIRST_BLOCK = 8  # the word at which it starts
_SECOND_BLOCK = 16
_SCRATCH_WORDS = 24


def new_leaf_scratch() -> LeafScratch:
    """Allocate the memory that `middle_leaf` works in."""
    words = np.zeros(_SCRATCH_WORDS, np.int64)
    return words, words.view(np.uint8)


@subroutine
def middle_leaf(
    leaves: TableArrays,
    rule: LeafRule,
    north: int,
    south: int,
    generations: int,
    scratch: LeafScratch,
) -> int:
    """Step a 2x2 square of leaves by 0 or more generations, and return its middle as a leaf number.

    `north` and `south` are the square's upper and lower pair of leaves.
    """
    new_leaf = scratch[0]
    stepping_code, centring_code, _, _ = rule
    code = stepping_code if generations else centring_code
    if code:
        pool = address_of(leaves[POOL])
        size = 8 * LEAF_WORDS  # bytes in a leaf
        north_west = pool + size * low(north)
        north_east = pool + size * high(north)
        south_west = pool + size * low(south)
        south_east = pool + size * high(south)
        call_code(
            code,
            (north_west, north_east, south_west, south_east, generations, address_of(new_leaf)),
        )
    else:
        _step_byte_leaves(leaves[POOL], rule, north, south, generations, scratch)
    return find_leaf(leaves, new_leaf)


@helper
def _step_byte_leaves(
    pool: Array, rule: LeafRule, north: int, south: int, generations: int, scratch: LeafScratch
) -> None:
    """Lay four 4x4 leaves out as an 8x8 block, step its shrinking middle, and keep the last 4x4."""
    words, cells = scratch
    for row in range(BLOCK_SIDE):
        pair = north if row < 4 else south
        # A word of a leaf holds two of its rows.
        word = row // 2 % 2
        shift = 32 * (row % 2)
        west = pool[LEAF_WORDS * low(pair) + word]
        east = pool[LEAF_WORDS * high(pair) + word]
        words[_FIRST_BLOCK + row] = pair_of(low(west >> shift), low(east >> shift))

    block = _FIRST_BLOCK
    next_block = _SECOND_BLOCK
    # Each generation computes one cell less on every side. The last leaves a margin of 2, so 4x4.
    for margin in range(3 - generations, 3):
        for y in range(margin, BLOCK_SIDE - margin):
            for cell in range(BLOCK_SIDE * y + margin, BLOCK_SIDE * (y + 1) - margin, 2):
                west_state, east_state = _walk_tree(rule, cells, BLOCK_SIDE * block + cell)
                target = low(BLOCK_SIDE * next_block + cell)
                cells[target] = west_state
                cells[target + 1] = east_state
        block, next_block = next_block, block

    for word in range(2):  # the new leaf is the middle four bytes of rows 2 to 5
        upper = block + 2 + 2 * word
        words[word] = pair_of(low(words[upper] >> 16), low(words[upper + 1] >> 16))


@helper
def _walk_tree(rule: LeafRule, cells: Array, west_cell: int) -> tuple[Any, Any]:
    """The next states of two cells side by side, walked together so that their look-ups overlap."""
    _, _, offsets, tree = rule
    west = east = tree[len(tree) - 1]  # the root
    for offset in offsets:
        neighbour = low(west_cell + offset)
        west = tree[low(west + cells[neighbour])]
        east = tree[low(east + cells[neighbour + 1])]
    return west, east
