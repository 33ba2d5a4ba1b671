"""Cells placed on the plane: a store and an offset, with the geometry that patterns need."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.quadtree import Quadtree, as_quadtree, depth_for, distinct_places, mosaic
from cellauto._core.store import BLOCK, Points, Raster, Store
from cellauto._support import limits


def _suits_raster(area: int, occupied: int) -> bool:
    return area <= max(2**21, 8 * occupied)


@dataclass(frozen=True, slots=True, eq=False)
class Plane:
    """A store whose own (0, 0) lies at (x, y). Zero stands for the background."""

    store: Store
    x: int = 0
    y: int = 0

    @classmethod
    def empty(cls) -> Plane:
        return cls(Raster(np.zeros((0, 0), np.uint8)))

    @classmethod
    def from_points(cls, xs: Array, ys: Array, states: Array | int = 1) -> Plane:
        """Coordinates too large for int64 may come as arrays of Python ints."""
        if not len(xs):
            return cls.empty()
        x, y = int(xs.min()), int(ys.min())
        xs, ys = xs - x, ys - y
        width, height = int(xs.max()) + 1, int(ys.max()) + 1
        if _suits_raster(width * height, 4 * len(xs)):
            cells = np.zeros((height, width), np.uint8)
            cells[np.asarray(ys, np.intp), np.asarray(xs, np.intp)] = states
            return cls(Raster(cells), x, y)
        columns, rows, block = distinct_places(xs // BLOCK, ys // BLOCK)
        blocks = np.zeros((len(columns), BLOCK, BLOCK), np.uint8)
        blocks[block, (ys % BLOCK).astype(np.uint8), (xs % BLOCK).astype(np.uint8)] = states
        return cls(Quadtree.from_blocks(columns, rows, blocks), x, y)

    @classmethod
    def from_runs(cls, xs: Array, ys: Array, lengths: Array, states: Cells) -> Plane:
        """Build from horizontal runs, in reading order, that start at (xs, ys)."""
        if not len(xs):
            return cls.empty()
        x, y = int(xs.min()), int(ys[0])
        width, height = int((xs + lengths).max()) - x, int(ys[-1]) - y + 1
        population = int(lengths.sum())
        if not _suits_raster(width * height, 4 * population):
            # Each cell costs tens of bytes here, so a few long runs could take all the memory.
            limits.SCATTERED_CELLS.check(population - 16 * len(lengths))
            xs = np.repeat(xs + lengths - np.cumsum(lengths), lengths)
            xs += np.arange(len(xs))
            return cls.from_points(xs, np.repeat(ys, lengths), np.repeat(states, lengths))
        # Runs and the gaps between them fill the raster with no coordinates for single cells.
        starts = (ys - y) * width + xs - x
        edges = np.stack([starts, starts + lengths], axis=1).ravel()
        values = np.zeros(len(edges) + 1, np.uint8)
        values[1::2] = states
        cells = np.repeat(values, np.diff(edges, prepend=0, append=width * height))
        return cls(Raster(cells.reshape(height, width)), x, y)

    @classmethod
    def from_tiles(cls, columns: Array, rows: Array, tiles: Cells) -> Plane:
        """Build from equal tiles at distinct places. Their sides, where repeated, divide by 8."""
        if not len(tiles):
            return cls.empty()
        _, height, width = tiles.shape
        left, top = int(columns.min()), int(rows.min())
        across, down = int(columns.max()) - left + 1, int(rows.max()) - top + 1
        if _suits_raster(across * down * width * height, tiles.size // 2):
            cells = np.zeros((down, height, across, width), np.uint8)
            cells[rows - top, :, columns - left] = tiles
            return cls(Raster(cells.reshape(down * height, -1)), left * width, top * height)
        tiles = np.pad(tiles, ((0, 0), (0, -height % BLOCK), (0, -width % BLOCK)))
        tall, wide = tiles.shape[1] // BLOCK, tiles.shape[2] // BLOCK
        tile, j, i = np.nonzero(tiles.view(np.uint64).reshape(-1, tall, BLOCK, wide).any(axis=2))
        blocks = tiles.reshape(-1, tall, BLOCK, wide, BLOCK)[tile, j, :, i]
        xs, ys = (columns[tile] - left) * wide + i, (rows[tile] - top) * tall + j
        return cls(Quadtree.from_blocks(xs, ys, blocks), left * width, top * height)

    @classmethod
    def union(cls, planes: Iterable[Plane]) -> Plane:
        """All their cells. Merging in pairs, then pairs of pairs, copies each only a few times."""
        waiting: list[Plane] = []
        for count, plane in enumerate(planes, 1):
            for _ in range((count & -count).bit_length() - 1):
                plane = plane.over(waiting.pop())
            waiting.append(plane)
        return reduce(Plane.over, reversed(waiting or [cls.empty()]))

    def narrow_blocks(self) -> Points:
        """The store's blocks, for engines whose coordinates are machine integers."""
        xs, ys, blocks = self.store.blocks()
        limits.TILED_SIDE.check(BLOCK * int(max(xs.max(initial=0), ys.max(initial=0))))
        return xs.astype(np.int64), ys.astype(np.int64), blocks

    def tiles(self, width: int, height: int) -> tuple[Array, Array, Cells]:
        """The occupied tiles, counted from the store's corner. Their sides divide by 8."""
        xs, ys, blocks = self.narrow_blocks()
        wide, tall = width // BLOCK, height // BLOCK
        columns, rows, tile = distinct_places(xs // wide, ys // tall)
        tiles = np.zeros((len(columns), tall, wide, BLOCK, BLOCK), np.uint8)
        tiles[tile, ys % tall, xs % wide] = blocks
        return columns, rows, mosaic(tiles)

    @property
    def box(self) -> Box | None:
        box = self.store.box
        return box and box.moved(self.x, self.y)

    def window(self, box: Box) -> Cells:
        return self.store.window(box.moved(-self.x, -self.y))

    def density(self, box: Box, zoom: int) -> Array:
        return self.store.density(box.moved(-self.x, -self.y), zoom)

    def population_in(self, box: Box) -> int:
        if (seen := self.box and box.overlap(self.box)) is None:
            return 0
        if seen == self.box:
            return self.store.population
        if isinstance(self.store.plain, Raster) or _suits_raster(seen.area, 0):
            return sum(int(np.count_nonzero(self.window(band))) for band in seen.bands())
        # One square cuts off what lies right and below, and a second what lies left and above.
        side = BLOCK << (depth := depth_for(max(seen.width, seen.height)))
        tree = self.square(seen.right - side, seen.bottom - side, depth)
        return tree.square(side - seen.width, side - seen.height, depth).population

    def square(self, x: int, y: int, depth: int) -> Quadtree:
        """The cells of one square, as a tree with its corner at (x, y)."""
        return as_quadtree(self.store).square(x - self.x, y - self.y, depth)

    def square_holding(self, box: Box) -> Quadtree:
        return self.square(box.x, box.y, depth_for(max(box.width, box.height)))

    def moved(self, dx: int, dy: int) -> Plane:
        return Plane(self.store, self.x + dx, self.y + dy)

    def placed(self, x: int, y: int) -> Plane:
        """With the top-left of its box at (x, y)."""
        box = self.store.box
        return Plane(self.store, x - box.x, y - box.y) if box else self

    def combined(self, other: Plane, operation: Callable[[Cells, Cells], Cells]) -> Plane:
        """Apply a cell-wise operation, which must take (0, 0) to 0."""
        box = self.box.union(other.box) if self.box else other.box
        if box is None:
            return self
        dense = sum(
            s.frame.area for s in (self.store.plain, other.store.plain) if isinstance(s, Raster)
        )
        if _suits_raster(box.area, dense // 4):
            return Plane(Raster(operation(self.window(box), other.window(box))), box.x, box.y)
        # Keeping this tree's alignment spares it the growth that a shift can cause.
        unit = BLOCK << depth_for(max(box.width, box.height))
        x, y = box.x - (box.x - self.x) % unit, box.y - (box.y - self.y) % unit
        depth = depth_for(max(box.right - x, box.bottom - y))
        return Plane(self.square(x, y, depth).combined(other.square(x, y, depth), operation), x, y)

    def live_in_both(self, other: Plane) -> int:
        count = self.store.live_in_both(other.store, other.x - self.x, other.y - self.y)
        if count is None:
            both = self.combined(other, lambda a, b: ((a != 0) & (b != 0)).view(np.uint8))
            count = both.store.population
        return count

    def over(self, other: Plane) -> Plane:
        """The cells of both, with these on top."""
        if not (self.box and other.box):
            return self if self.box else other
        return self.combined(other, lambda top, under: top | under * (top == 0))

    def same_cells(self, other: Plane) -> bool:
        box = self.box
        if box != other.box or self.store.population != other.store.population:
            return False
        if box and any(isinstance(plane.store.plain, Raster) for plane in (self, other)):
            return all(np.array_equal(self.window(b), other.window(b)) for b in box.bands())
        return self.combined(other, np.bitwise_xor).box is None
