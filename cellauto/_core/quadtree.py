"""Sparse, huge or repetitive patterns, as a quadtree in which equal squares are one node.

Each level is an array, so every operation is a loop over levels with NumPy inside, and its cost
follows the number of distinct nodes rather than the area or the population.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.store import BLOCK, Points, Store
from cellauto._support import limits

_INT64_LEVELS = 28  # above this a node's population may not fit 63 bits


class Quadtree(Store):
    """Covers the square from (0, 0) whose side is `8 << depth`.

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
        leaves, renumber = distinct(leaves)
        kept = []
        for level in levels:
            nodes, renumber = distinct(renumber[level])
            kept.append(nodes)
        return cls(leaves, kept)

    @classmethod
    def from_blocks(cls, xs: Array, ys: Array, blocks: Cells) -> Quadtree:
        """Build from 8x8 blocks at distinct, non-negative columns and rows."""
        leaves, nodes = distinct(blocks)
        levels = []
        while xs.any() or ys.any():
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
        left, top = self._gap(lambda a: a), self._gap(lambda a: a.swapaxes(1, 2))
        right = self._gap(lambda a: a[:, :, ::-1])
        bottom = self._gap(lambda a: a.swapaxes(1, 2)[:, :, ::-1])
        return Box(left, top, self.side - left - right, self.side - top - bottom)

    def _gap(self, turn: Callable[[Array], Array]) -> int:
        """The number of empty columns on the left, once every node is turned."""
        gap, frontier = 0, np.array([self.root])
        for depth in reversed(range(self.depth)):
            children = turn(self.levels[depth][frontier])
            column = int(not children[:, :, 0].any())
            gap += column * (BLOCK << depth)
            frontier = np.unique(children[:, :, column])
        return gap + int(turn(self.leaves[frontier]).any(axis=(0, 1)).argmax())

    @cached_property
    def _populations(self) -> list[Array]:
        counts = [np.count_nonzero(self.leaves, axis=(1, 2))]
        for depth, level in enumerate(self.levels):
            below = counts[-1].astype(object) if depth == _INT64_LEVELS else counts[-1]
            counts.append(below[level].sum(axis=(1, 2)))
        return counts

    @cached_property
    def population(self) -> int:
        return int(self._populations[-1][self.root])

    @cached_property
    def top_state(self) -> int:
        return int(self.leaves.max())

    def _nodes(self, area: Box, depth: int) -> Array:
        """The numbers of the nodes at `depth` in an area that is measured in such nodes."""
        found = np.zeros((area.height, area.width), np.int32)
        nodes, held = np.full((1, 1), self.root), Box(0, 0, 1, 1)
        for above in range(self.depth - depth, -1, -1):
            x, y = area.x >> above, area.y >> above
            right, bottom = (area.right - 1 >> above) + 1, (area.bottom - 1 >> above) + 1
            if (wanted := held.overlap(Box(x, y, right - x, bottom - y))) is None:
                return found
            nodes, held = nodes[wanted.within(held)], wanted
            if above:
                nodes = mosaic(self.levels[depth + above - 1][nodes])
                held = Box(*(2 * number for number in held))
        found[held.within(area)] = nodes
        return found

    def window(self, box: Box) -> Cells:
        limits.ARRAY_CELLS.check(max(box.area, box.width, box.height))
        x, y = box.x // BLOCK, box.y // BLOCK
        area = Box(x, y, -(-box.right // BLOCK) - x, -(-box.bottom // BLOCK) - y)
        cells = mosaic(self.leaves[self._nodes(area, 0)])
        return np.ascontiguousarray(cells[box.within(Box(*(BLOCK * n for n in area)))])

    def density(self, box: Box, zoom: int) -> Array:
        """`zoom` is a power of two. A node counts wholly in the square that holds its middle."""
        if zoom < BLOCK:
            return super().density(box, zoom)
        depth = (zoom // BLOCK).bit_length() - 1
        tree = self.deepened(depth)
        x, y = (box.x + zoom // 2 - 1) // zoom, (box.y + zoom // 2 - 1) // zoom
        nodes = tree._nodes(Box(x, y, box.width // zoom, box.height // zoom), depth)
        shares: Array = (tree._populations[depth] / zoom**2).astype(float)
        return shares[nodes]

    def block_count(self) -> float:
        """How many blocks `blocks` would give."""
        counts = np.minimum(np.arange(len(self.leaves), dtype=float), 1)
        for level in self.levels:
            counts = np.minimum(counts[level].sum(axis=(1, 2)), 1e30)
        return float(counts[self.root])

    def blocks(self) -> Points:
        limits.ARRAY_CELLS.check(int(self.block_count()) * BLOCK**2)
        nodes = np.arange(self.root, 0, -1)[:1]
        xs = ys = np.zeros(len(nodes), np.int64 if self.depth < 58 else object)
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
        if depth <= self.depth:
            return self
        levels, root = list(self.levels), self.root
        while len(levels) < depth:
            levels.append(np.array([[[0, 0], [0, 0]], [[root, 0], [0, 0]]][: 1 + bool(root)]))
            root = min(root, 1)
        return Quadtree(self.leaves, levels)

    def square(self, x: int, y: int, depth: int) -> Quadtree:
        """The tree of the given depth whose corner lies at (x, y) of this one.

        Each new node lies across a 2x2 group of old ones, at the same offset throughout a level,
        so the distinct groups are the new nodes.
        """
        tree, side = self.deepened(depth), BLOCK << depth
        groups = tree._nodes(Box(x // side, y // side, 2, 2), depth)[None]
        levels = []
        for below in reversed(range(depth)):
            half = BLOCK << below
            across, down = x // half % 2, y // half % 2
            children = mosaic(tree.levels[below][groups])
            # Where the offset is nil, the second column or row of a group plays no part.
            used = np.outer([1, y % half != 0], [1, x % half != 0]).astype(np.int32)
            quarters = np.lib.stride_tricks.sliding_window_view(children, (2, 2), axis=(1, 2))
            quarters = quarters[:, down : down + 2, across : across + 2] * used
            groups, numbers = distinct(quarters.reshape(-1, 2, 2))
            levels.append(numbers.reshape(-1, 2, 2))
        leaves = mosaic(tree.leaves[groups])[:, y % BLOCK :, x % BLOCK :][:, :BLOCK, :BLOCK]
        return Quadtree.merged(leaves, levels[::-1])

    def combined(self, other: Quadtree, operation: Callable[[Cells, Cells], Cells]) -> Quadtree:
        """Apply a cell-wise operation to two trees of one depth. It must take (0, 0) to 0."""
        pairs = np.array([[self.root, other.root]])
        levels = []
        for mine, theirs in zip(reversed(self.levels), reversed(other.levels), strict=True):
            children = np.stack([mine[pairs[:, 0]], theirs[pairs[:, 1]]], axis=-1)
            pairs, numbers = distinct(children.reshape(-1, 2))
            levels.append(numbers.reshape(-1, 2, 2))
        leaves = operation(self.leaves[pairs[:, 0]], other.leaves[pairs[:, 1]])
        return Quadtree.merged(leaves, levels[::-1])


def as_quadtree(store: Store) -> Quadtree:
    return (
        own if isinstance(own := store.plain, Quadtree) else Quadtree.from_blocks(*store.blocks())
    )


def depth_for(side: int) -> int:
    """The least depth of a tree that is `side` cells across."""
    return (max(side - 1, 0) // BLOCK).bit_length()


def mosaic(squares: Array) -> Array:
    """Join an array [..., row, column, y, x] of small pictures into large ones."""
    *rest, rows, columns, height, width = squares.shape
    return squares.swapaxes(-3, -2).reshape(*rest, rows * height, columns * width)


def quartered(squares: Cells) -> tuple[Cells, Array]:
    """The distinct quarters of some squares, and a level of nodes that puts them together again."""
    half = squares.shape[1] // 2
    quarters = squares.reshape(-1, 2, half, 2, half).swapaxes(2, 3).reshape(-1, half, half)
    quarters, numbers = distinct(quarters)
    return quarters, numbers.reshape(-1, 2, 2)


def distinct(items: Array) -> tuple[Array, Array]:
    """The distinct items, with an all-zero one first, and the number of each item among them."""
    shape = items.shape[1:]
    padded = np.zeros((len(items) + 1, *shape), items.dtype)
    padded[1:] = items
    as_bytes = padded.reshape(len(padded), -1).view(f"V{padded[0].nbytes}").ravel()
    unique, numbers = np.unique(as_bytes, return_inverse=True)
    return unique.view(items.dtype).reshape(-1, *shape), numbers[1:].astype(np.int32)


def distinct_places(xs: Array, ys: Array) -> tuple[Array, Array, Array]:
    """The distinct points, and the number of each point among them."""
    order = np.lexsort((xs, ys))
    xs, ys = xs[order], ys[order]
    first = np.ones(len(xs), bool)
    first[1:] = (xs[1:] != xs[:-1]) | (ys[1:] != ys[:-1])
    numbers = np.empty(len(xs), np.intp)
    numbers[order] = np.cumsum(first) - 1
    return xs[first], ys[first], numbers
