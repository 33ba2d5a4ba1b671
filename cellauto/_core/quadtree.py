"""The store for sparse, huge or repetitive patterns: a quadtree whose equal squares are one node.

Each level is an array, so every operation is a loop over levels with NumPy inside, and its cost
follows the number of distinct nodes rather than the area or the population. A node's *depth* is its
height above the leaves, which are *blocks* of 8x8 cells (`BLOCK` is 8). So a node of depth d is
`8 << d` cells a side. A node's *number* is its index in the array of its level.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.store import BLOCK, Points, Store
from cellauto._support import limits

_INT64_POPULATION_DEPTH = 28  # above this depth, a node's population may not fit 63 bits
_INT64_COORDINATE_DEPTH = 58  # from this depth, the coordinates of cells may not fit an int64
_MOST_BLOCKS = 1e30  # counts are capped, so that they do not overflow a float


class Quadtree(Store):
    """A store that covers the square from (0, 0) whose side is `8 << depth`.

    `leaves[i]` is an 8x8 block. `levels[k][i]` is a 2x2 array of node numbers in the level below.
    In every level node 0 is the only empty node, and the last node of the top level is the root.
    """

    def __init__(self, leaves: Cells, levels: Sequence[Array]) -> None:
        self.leaves = leaves
        self.levels = list(levels)
        self.depth = len(levels)
        self.side = BLOCK << self.depth
        self.root = len(levels[-1] if levels else leaves) - 1

    @classmethod
    def merged(cls, leaves: Cells, levels: Sequence[Array]) -> Quadtree:
        """Build from levels that may hold repeats and empty nodes. The top holds the root alone."""
        leaves, new_numbers = distinct(leaves)
        merged_levels = []
        for level in levels:
            nodes, new_numbers = distinct(new_numbers[level])
            merged_levels.append(nodes)
        return cls(leaves, merged_levels)

    @classmethod
    def from_blocks(cls, xs: Array, ys: Array, blocks: Cells) -> Quadtree:
        """Build from 8x8 blocks at distinct, non-negative columns and rows."""
        leaves, nodes = distinct(blocks)
        levels = []
        while xs.any() or ys.any():  # each pass halves the coordinates, until only (0, 0) is left
            parent_xs, parent_ys, parent = distinct_places(xs >> 1, ys >> 1)
            children = np.zeros((len(parent_xs), 2, 2), np.int32)
            children[parent, (ys & 1).astype(np.uint8), (xs & 1).astype(np.uint8)] = nodes
            level, nodes = distinct(children)
            levels.append(level)
            xs, ys = parent_xs, parent_ys
        return cls(leaves, levels)

    @cached_property
    def box(self) -> Box | None:
        if not self.root:
            return None
        # Each margin is the left one of the tree after a transposition, a mirroring or both.
        left = self._left_margin(lambda nodes: nodes)
        top = self._left_margin(lambda nodes: nodes.swapaxes(1, 2))
        right = self._left_margin(lambda nodes: nodes[:, :, ::-1])
        bottom = self._left_margin(lambda nodes: nodes.swapaxes(1, 2)[:, :, ::-1])
        return Box(left, top, self.side - left - right, self.side - top - bottom)

    def _left_margin(self, turn: Callable[[Array], Array]) -> int:
        """The number of empty columns on the left, once `turn` has reoriented every node.

        `turn` takes and returns an array [node, y, x].
        """
        margin = 0
        leftmost = np.array([self.root])  # the nodes in the first column that is not empty
        for depth in reversed(range(self.depth)):
            children = turn(self.levels[depth][leftmost])
            column = 0 if children[:, :, 0].any() else 1
            margin += column * (BLOCK << depth)
            leftmost = np.unique(children[:, :, column])
        return margin + int(turn(self.leaves[leftmost]).any(axis=(0, 1)).argmax())

    @cached_property
    def _populations(self) -> list[Array]:
        """The population of every node, as [depth][node]."""
        counts = [np.count_nonzero(self.leaves, axis=(1, 2))]
        for depth, level in enumerate(self.levels):
            # Python's integers take over before an int64 could overflow.
            below = counts[-1].astype(object) if depth == _INT64_POPULATION_DEPTH else counts[-1]
            counts.append(below[level].sum(axis=(1, 2)))
        return counts

    @cached_property
    def population(self) -> int:
        return int(self._populations[-1][self.root])

    @cached_property
    def top_state(self) -> int:
        return int(self.leaves.max())

    def _nodes_in(self, area: Box, depth: int) -> Array:
        """The numbers [y, x] of the nodes at `depth` in an area that is measured in such nodes.

        It descends from the root, and at each level expands only the nodes that touch the area.
        """
        found = np.zeros((area.height, area.width), np.int32)
        nodes = np.full((1, 1), self.root)
        covered = Box(0, 0, 1, 1)  # the area that `nodes` covers, measured in nodes of their size
        for levels_left in range(self.depth - depth, -1, -1):
            x, y = area.x >> levels_left, area.y >> levels_left
            right = ((area.right - 1) >> levels_left) + 1
            bottom = ((area.bottom - 1) >> levels_left) + 1
            overlap = covered.overlap(Box(x, y, right - x, bottom - y))
            if overlap is None:
                return found
            nodes = nodes[overlap.within(covered)]
            covered = overlap
            if levels_left:
                nodes = mosaic(self.levels[depth + levels_left - 1][nodes])
                covered = _scale_box(covered, 2)
        found[covered.within(area)] = nodes
        return found

    def window(self, box: Box) -> Cells:
        limits.ARRAY_CELLS.check(max(box.area, box.width, box.height))
        x, y = box.x // BLOCK, box.y // BLOCK
        in_blocks = Box(x, y, -(-box.right // BLOCK) - x, -(-box.bottom // BLOCK) - y)
        cells = mosaic(self.leaves[self._nodes_in(in_blocks, 0)])
        return np.ascontiguousarray(cells[box.within(_scale_box(in_blocks, BLOCK))])

    def density(self, box: Box, zoom: int) -> Array:
        """The occupied share of each square of `zoom` cells a side. `zoom` is a power of two.

        It is read from the populations of the nodes of that size. The squares need not line up
        with the nodes, so a node counts wholly in the square that holds its middle.
        """
        if zoom < BLOCK:
            return super().density(box, zoom)
        depth = (zoom // BLOCK).bit_length() - 1
        tree = self.deepened(depth)
        x = (box.x + zoom // 2 - 1) // zoom
        y = (box.y + zoom // 2 - 1) // zoom
        nodes = tree._nodes_in(Box(x, y, box.width // zoom, box.height // zoom), depth)
        shares: Array = (tree._populations[depth] / zoom**2).astype(float)
        return shares[nodes]

    def block_count(self) -> float:
        """How many blocks `blocks` would give, found without listing them."""
        counts = np.ones(len(self.leaves))
        counts[0] = 0
        for level in self.levels:
            counts = np.minimum(counts[level].sum(axis=(1, 2)), _MOST_BLOCKS)
        return float(counts[self.root])

    def blocks(self) -> Points:
        limits.ARRAY_CELLS.check(int(self.block_count()) * BLOCK**2)
        nodes = np.array([self.root] if self.root else [], np.intp)
        coordinate_type = np.int64 if self.depth < _INT64_COORDINATE_DEPTH else object
        xs = ys = np.zeros(len(nodes), coordinate_type)
        for level in reversed(self.levels):
            children = level[nodes]
            parent, down, across = np.nonzero(children)
            nodes = children[parent, down, across]
            xs, ys = 2 * xs[parent] + across, 2 * ys[parent] + down
        return xs, ys, self.leaves[nodes]

    def points(self) -> Iterator[Points]:
        limits.LISTED_CELLS.check(self.population)
        columns, rows, blocks = self.blocks()
        block, down, across = np.nonzero(blocks)
        xs, ys = columns[block] * BLOCK + across, rows[block] * BLOCK + down
        order = np.lexsort((xs, ys))
        if len(order):
            yield xs[order], ys[order], blocks[block, down, across][order]

    def arrays(self) -> list[Array]:
        return [self.leaves, *self.levels]

    def mirrored(self) -> Quadtree:
        return Quadtree(self.leaves[:, :, ::-1], [level[:, :, ::-1] for level in self.levels])

    def transposed(self) -> Quadtree:
        return Quadtree(self.leaves.swapaxes(1, 2), [level.swapaxes(1, 2) for level in self.levels])

    def deepened(self, depth: int) -> Quadtree:
        """The same cells in a tree of at least that depth, with this one in its top-left corner."""
        if depth <= self.depth:
            return self
        levels = list(self.levels)
        root = self.root
        while len(levels) < depth:
            level = [[[0, 0], [0, 0]]]
            if root:
                level.append([[root, 0], [0, 0]])
                root = 1
            levels.append(np.array(level))
        return Quadtree(self.leaves, levels)

    def square(self, x: int, y: int, depth: int) -> Quadtree:
        """Cut out the tree of the given depth whose corner lies at (x, y) of this one.

        Each new node lies across a 2x2 group of old ones, at the same offset throughout a level,
        so the distinct groups are the new nodes.
        """
        tree = self.deepened(depth)
        side = BLOCK << depth
        groups = tree._nodes_in(Box(x // side, y // side, 2, 2), depth)[None]
        levels = []
        for child_depth in reversed(range(depth)):
            half = BLOCK << child_depth
            # A group has 4x4 children. Four overlapping 2x2 groups of those make its quarters.
            children = mosaic(tree.levels[child_depth][groups])
            child_groups = np.lib.stride_tricks.sliding_window_view(children, (2, 2), axis=(1, 2))
            left, top = x // half % 2, y // half % 2
            # If the cut falls between nodes along an axis, a group's second column or row plays
            # no part. It is set to 0, so that groups which differ only there are merged.
            used = np.outer([1, y % half != 0], [1, x % half != 0]).astype(np.int32)
            quarters = child_groups[:, top : top + 2, left : left + 2] * used
            groups, numbers = distinct(quarters.reshape(-1, 2, 2))
            levels.append(numbers.reshape(-1, 2, 2))
        left, top = x % BLOCK, y % BLOCK
        leaves = mosaic(tree.leaves[groups])[:, top : top + BLOCK, left : left + BLOCK]
        return Quadtree.merged(leaves, levels[::-1])

    def combined(self, other: Quadtree, operation: Callable[[Cells, Cells], Cells]) -> Quadtree:
        """Apply a cell-wise operation to two trees of one depth. It must take (0, 0) to 0.

        The new nodes are the distinct pairs of old ones that lie in the same place.
        """
        pairs = np.array([[self.root, other.root]])  # each row is (our node, the other's node)
        levels = []
        for first, second in zip(reversed(self.levels), reversed(other.levels), strict=True):
            children = np.stack([first[pairs[:, 0]], second[pairs[:, 1]]], axis=-1)
            pairs, numbers = distinct(children.reshape(-1, 2))
            levels.append(numbers.reshape(-1, 2, 2))
        leaves = operation(self.leaves[pairs[:, 0]], other.leaves[pairs[:, 1]])
        return Quadtree.merged(leaves, levels[::-1])


def _scale_box(box: Box, factor: int) -> Box:
    return Box(box.x * factor, box.y * factor, box.width * factor, box.height * factor)


def as_quadtree(store: Store) -> Quadtree:
    """Any store as a quadtree, converted only if it must be."""
    plain = store.plain
    return plain if isinstance(plain, Quadtree) else Quadtree.from_blocks(*store.blocks())


def depth_for(side: int) -> int:
    """The least depth of a tree that is `side` cells across."""
    return (max(side - 1, 0) // BLOCK).bit_length()


def mosaic(squares: Array) -> Array:
    """Join an array [..., row, column, y, x] of small squares into large ones [..., y, x]."""
    *rest, rows, columns, height, width = squares.shape
    return squares.swapaxes(-3, -2).reshape(*rest, rows * height, columns * width)


def split_into_quarters(squares: Cells) -> tuple[Cells, Array]:
    """Split squares into their distinct quarters, and a level of nodes that joins those again."""
    half = squares.shape[1] // 2
    quarters = squares.reshape(-1, 2, half, 2, half).swapaxes(2, 3).reshape(-1, half, half)
    quarters, numbers = distinct(quarters)
    return quarters, numbers.reshape(-1, 2, 2)


def distinct(items: Array) -> tuple[Array, Array]:
    """The distinct items, with an all-zero one first, and the number of each item among them."""
    shape = items.shape[1:]
    padded = np.zeros((len(items) + 1, *shape), items.dtype)
    padded[1:] = items
    # View each item as one opaque string of bytes, so that `np.unique` compares whole items.
    as_bytes = padded.reshape(len(padded), -1).view(f"V{padded[0].nbytes}").ravel()
    unique, numbers = np.unique(as_bytes, return_inverse=True)
    return unique.view(items.dtype).reshape(-1, *shape), numbers[1:].astype(np.int32)


def distinct_places(xs: Array, ys: Array) -> tuple[Array, Array, Array]:
    """The xs and ys of the distinct points, and the number of each point among them."""
    order = np.lexsort((xs, ys))
    xs, ys = xs[order], ys[order]
    is_new = np.ones(len(xs), bool)
    is_new[1:] = (xs[1:] != xs[:-1]) | (ys[1:] != ys[:-1])
    numbers = np.empty(len(xs), np.intp)
    numbers[order] = np.cumsum(is_new) - 1
    return xs[is_new], ys[is_new], numbers
