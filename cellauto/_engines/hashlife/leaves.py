"""How the *leaves*, the smallest squares of HashLife's quadtree, hold their cells and are stepped.

Every leaf is four 64-bit words. Each class here converts between those words and arrays of cells,
and has a `rule`: the tuple that the compiled kernel needs in order to step such leaves.

A two-state leaf is 16x16 bits, and word j holds its rows j, j + 4, j + 8 and j + 12. The order
suits SIMD code. A 2x2 square of leaves is loaded as four vectors of 32-bit rows, and the row above
any row is then mostly at the same position in the previous vector.

A leaf with more states is 4x4 bytes in its first two words, and is stepped by walking a `Tree`.
"""

from functools import lru_cache

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import BLOCK_OFFSETS, Form, Tally, Tree, block_table
from cellauto._engines.hashlife.leaf_kernels import BLOCK_SIDE, LeafRule
from cellauto._engines.native.rule_code import rule_code


class BitLeaves:
    """The leaves of a two-state rule, which are stepped by machine code made for it."""

    side = 16

    def __init__(self, block_table: bytes) -> None:
        stepping = rule_code("leaves", block_table)
        centring = rule_code("leaves", None)  # takes the middle of four leaves, without stepping
        self._codes = stepping, centring  # which keeps their addresses valid
        no_offsets = np.zeros(0, np.int64)
        no_tree = np.zeros(0, np.uint32)
        self.rule: LeafRule = stepping.address, centring.address, no_offsets, no_tree

    def pack(self, cells: Cells) -> Array:
        """Convert cells [leaf, y, x] to words [leaf, word]."""
        # The axes are [leaf, y // 4, y % 4, byte of the row]. Swapping makes y % 4 pick the word.
        rows = np.packbits(cells, axis=2, bitorder="little").reshape(-1, 4, 4, 2)
        return np.ascontiguousarray(rows.swapaxes(1, 2)).reshape(-1, 32).view(np.int64)

    def unpack(self, words: Array) -> Cells:
        """Convert words [leaf, word] to cells [leaf, y, x]."""
        rows = words.view(np.uint8).reshape(-1, 4, 4, 2).swapaxes(1, 2).reshape(-1, 16, 2)
        return np.unpackbits(rows, axis=2, bitorder="little")


class ByteLeaves:
    """The leaves of a rule with more than two states, which are stepped by walking its tree."""

    side = 4

    def __init__(self, tree: Tree) -> None:
        # The kernel lays four leaves out as one block of bytes, BLOCK_SIDE wide.
        offsets = np.array([BLOCK_SIDE * dy + dx for dx, dy in tree.offsets])
        self.rule: LeafRule = 0, 0, offsets, _flatten(tree)  # the zeros mean no machine code

    def pack(self, cells: Cells) -> Array:
        """Convert cells [leaf, y, x] to words [leaf, word]."""
        return np.pad(cells.reshape(-1, 16), ((0, 0), (0, 16))).view(np.int64)

    def unpack(self, words: Array) -> Cells:
        """Convert words [leaf, word] to cells [leaf, y, x]."""
        return words.view(np.uint8)[:, :16].reshape(-1, 4, 4)


@lru_cache(maxsize=16)
def leaves_for(form: Form) -> BitLeaves | ByteLeaves:
    """Choose and prepare the kind of leaf that suits a rule."""
    table = block_table(form)
    if table is not None:
        return BitLeaves(table.tobytes())
    if isinstance(form, Tree):
        return ByteLeaves(form)
    assert isinstance(form, Tally)
    return ByteLeaves(_tally_as_tree(form))


def _flatten(tree: Tree) -> Array:
    """A tree as one array, level by level, so that each step of a walk is `array[link + state]`.

    A link is the position of its node, and the last level holds next states instead. The array's
    last entry links to the root.
    """
    levels: list[Array] = []
    level_nodes = np.array([len(tree.nodes) - 1])  # the root
    for _ in tree.offsets[:-1]:
        next_level_nodes, links = np.unique(tree.nodes[level_nodes], return_inverse=True)
        next_level_start = sum(map(len, levels)) + links.size
        levels.append(next_level_start + tree.states * links.ravel())
        level_nodes = next_level_nodes
    return np.concatenate([*levels, tree.nodes[level_nodes].ravel(), [0]]).astype(np.uint32)


def _tally_as_tree(form: Tally) -> Tree:
    """Convert a tally of range 1 to a tree over the neighbours that count.

    The cell itself comes last, so that until then only the sum need be remembered.
    """
    rx, ry = form.reach
    in_reach = [(dx, dy) for dx, dy in BLOCK_OFFSETS if abs(dx) <= rx and abs(dy) <= ry]
    neighbours = [(dx, dy) for dx, dy in in_reach if (dx or dy) and form.weights[ry + dy, rx + dx]]
    offsets = [*neighbours, (0, 0)]
    weights = [int(form.weights[ry + dy, rx + dx]) for dx, dy in offsets]
    values = list(map(int, form.values))

    def absorb(total: int, position: int, state: int) -> int:
        """Add one cell to the sum. After the last, look up the next state instead."""
        total += weights[position] * values[state]
        if position < len(neighbours):
            return total
        return int(form.table[state, form.columns[total - form.lowest]])

    return Tree.build(offsets, form.states, 0, absorb, int)
