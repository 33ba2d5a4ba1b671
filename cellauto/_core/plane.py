"""`Plane`: a store of cells at an offset, with the geometry that patterns and engines need.

Moving a plane only changes its offset, which may be of any size. Whatever builds new cells picks
the store for them: a raster (a 2-D array) if they are small or dense enough, and otherwise a
quadtree.

Cells pass to and from stores as *blocks*, which are 8x8 squares (`BLOCK` is 8). Engines may use
larger rectangles of one size, called *tiles*. A quadtree of depth d is `BLOCK << d` cells a side.
Large areas are read in *bands*, the horizontal strips from `Box.bands`, to bound the memory used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.quadtree import Quadtree, as_quadtree, depth_for, distinct_places, mosaic
from cellauto._core.store import BLOCK, Points, Raster, Store
from cellauto._support import limits

_SMALL_AREA = 2**21  # a raster is always used up to this many cells
# A larger raster is used only if its area is at most one of these multiples of its input.
_AREA_PER_POINT = 32  # times the number of live cells
_AREA_PER_TILE_CELL = 4  # times the area of the tiles that it is made from
_AREA_PER_RASTER_CELL = 2  # times the area of the rasters that it combines

_FREE_CELLS_PER_RUN = 16  # cells of each run that do not count towards `limits.SCATTERED_CELLS`


def _suits_raster(area: int, allowed_area: int = 0) -> bool:
    """Whether to hold an area in a raster: it is small, or within what the caller allows."""
    return area <= max(_SMALL_AREA, allowed_area)


@dataclass(frozen=True, slots=True, eq=False)
class Plane:
    """A store whose own (0, 0) lies at (x, y). Zero stands for the background."""

    store: Store
    x: int = 0
    y: int = 0

    @classmethod
    def empty(cls) -> Plane:
        """A plane with no cells."""
        return cls(Raster(np.zeros((0, 0), np.uint8)))

    @classmethod
    def from_points(cls, xs: Array, ys: Array, states: Array | int = 1) -> Plane:
        """Build from single cells. Coordinates past int64 may come as arrays of Python ints."""
        if not len(xs):
            return cls.empty()
        x, y = int(xs.min()), int(ys.min())
        xs, ys = xs - x, ys - y
        width, height = int(xs.max()) + 1, int(ys.max()) + 1
        if _suits_raster(width * height, _AREA_PER_POINT * len(xs)):
            cells = np.zeros((height, width), np.uint8)
            cells[np.asarray(ys, np.intp), np.asarray(xs, np.intp)] = states
            return cls(Raster(cells), x, y)
        columns, rows, block = distinct_places(xs // BLOCK, ys // BLOCK)
        blocks = np.zeros((len(columns), BLOCK, BLOCK), np.uint8)
        blocks[block, (ys % BLOCK).astype(np.uint8), (xs % BLOCK).astype(np.uint8)] = states
        return cls(Quadtree.from_blocks(columns, rows, blocks), x, y)

    @classmethod
    def from_runs(cls, xs: Array, ys: Array, lengths: Array, states: Cells) -> Plane:
        """Build from runs: horizontal lines of cells in one state, given in reading order.

        Run i starts at (xs[i], ys[i]), and has `lengths[i]` cells in the state `states[i]`.
        """
        if not len(xs):
            return cls.empty()
        x, y = int(xs.min()), int(ys[0])
        width = int((xs + lengths).max()) - x
        height = int(ys[-1]) - y + 1
        population = int(lengths.sum())
        if not _suits_raster(width * height, _AREA_PER_POINT * population):
            # Each cell costs tens of bytes here, so a few long runs could take all the memory.
            limits.SCATTERED_CELLS.check(population - _FREE_CELLS_PER_RUN * len(lengths))
            # List every cell. Its x is its run's x plus its index within that run.
            cells_before = np.cumsum(lengths) - lengths
            xs = np.repeat(xs - cells_before, lengths)
            xs += np.arange(len(xs))
            return cls.from_points(xs, np.repeat(ys, lengths), np.repeat(states, lengths))
        # Read as one long row, the raster is a gap, a run, a gap, a run and so on. `edges` has the
        # indices at which one gives way to the next, and `values` the state of each.
        starts = (ys - y) * width + xs - x
        edges = np.stack([starts, starts + lengths], axis=1).ravel()
        values = np.zeros(len(edges) + 1, np.uint8)
        values[1::2] = states
        cells = np.repeat(values, np.diff(edges, prepend=0, append=width * height))
        return cls(Raster(cells.reshape(height, width)), x, y)

    @classmethod
    def from_tiles(cls, columns: Array, rows: Array, tiles: Cells) -> Plane:
        """Build from an array [tile, y, x] of tiles at distinct columns and rows.

        The tiles' width must divide by 8 unless they are all in one column, and their height
        unless they are all in one row.
        """
        if not len(tiles):
            return cls.empty()
        _, height, width = tiles.shape
        left, top = int(columns.min()), int(rows.min())
        x, y = left * width, top * height
        columns, rows = columns - left, rows - top
        across = int(columns.max()) + 1
        down = int(rows.max()) + 1
        if _suits_raster(across * down * width * height, _AREA_PER_TILE_CELL * tiles.size):
            cells = np.zeros((down, height, across, width), np.uint8)
            cells[rows, :, columns] = tiles
            return cls(Raster(cells.reshape(down * height, -1)), x, y)
        return cls(Quadtree.from_blocks(*_blocks_of_tiles(columns, rows, tiles)), x, y)

    @classmethod
    def union(cls, planes: Iterable[Plane]) -> Plane:
        """The cells of all the planes, with later ones on top.

        They are merged in pairs, then pairs of pairs, so that each is copied only a few times.
        """
        # As in a binary counter, the nth plane causes one merge for each factor of 2 in n.
        stack: list[Plane] = []
        for count, plane in enumerate(planes, 1):
            while count % 2 == 0:
                plane = plane.over(stack.pop())
                count //= 2
            stack.append(plane)
        return reduce(Plane.over, reversed(stack)) if stack else cls.empty()

    def int64_blocks(self) -> Points:
        """The occupied blocks, as (columns, rows, cells), with columns and rows as int64."""
        xs, ys, blocks = self.store.blocks()
        limits.TILED_SIDE.check(BLOCK * int(max(xs.max(initial=0), ys.max(initial=0))))
        return xs.astype(np.int64), ys.astype(np.int64), blocks

    def tiles(self, width: int, height: int) -> tuple[Array, Array, Cells]:
        """Cut into tiles whose sides divide by 8: the columns, rows and cells of the occupied ones.

        Columns and rows are counted in tiles, from the store's (0, 0). The cells are [tile, y, x].
        """
        xs, ys, blocks = self.int64_blocks()
        blocks_across = width // BLOCK
        blocks_down = height // BLOCK
        columns, rows, tile = distinct_places(xs // blocks_across, ys // blocks_down)
        tiles = np.zeros((len(columns), blocks_down, blocks_across, BLOCK, BLOCK), np.uint8)
        tiles[tile, ys % blocks_down, xs % blocks_across] = blocks
        return columns, rows, mosaic(tiles)

    @property
    def box(self) -> Box | None:
        """The bounding box of the non-zero cells, or None if there are none."""
        box = self.store.box
        return box and box.moved(self.x, self.y)

    def window(self, box: Box) -> Cells:
        """A new array of the cells in any box."""
        return self.store.window(box.moved(-self.x, -self.y))

    def density(self, box: Box, zoom: int) -> Array:
        """The occupied share of each square of `zoom` cells a side, which must tile the box."""
        return self.store.density(box.moved(-self.x, -self.y), zoom)

    def population_in(self, box: Box) -> int:
        """Count the non-zero cells in a box of any size."""
        bounds = self.box
        shared = bounds and box.overlap(bounds)
        if shared is None:
            return 0
        if shared == bounds:
            return self.store.population
        if isinstance(self.store.plain, Raster) or _suits_raster(shared.area):
            return sum(int(np.count_nonzero(self.window(band))) for band in shared.bands())
        # A quadtree can only be cut into squares. A square that ends at the box's bottom right
        # corner drops the cells to the right and below. A second, cut from that one and starting
        # at the box's top left corner, drops the cells to the left and above.
        depth = depth_for(max(shared.width, shared.height))
        side = BLOCK << depth
        tree = self.square(shared.right - side, shared.bottom - side, depth)
        return tree.square(side - shared.width, side - shared.height, depth).population

    def square(self, x: int, y: int, depth: int) -> Quadtree:
        """Cut out a square of `8 << depth` cells a side, as a tree with its corner at (x, y)."""
        return as_quadtree(self.store).square(x - self.x, y - self.y, depth)

    def square_holding(self, box: Box) -> Quadtree:
        """The smallest `square` that starts at a box's corner and covers the box."""
        return self.square(box.x, box.y, depth_for(max(box.width, box.height)))

    def moved(self, dx: int, dy: int) -> Plane:
        """The same cells, shifted right by `dx` and down by `dy`."""
        return Plane(self.store, self.x + dx, self.y + dy)

    def placed(self, x: int, y: int) -> Plane:
        """The same cells, with the top-left of their bounding box at (x, y)."""
        box = self.store.box
        return Plane(self.store, x - box.x, y - box.y) if box else self

    def combined(self, other: Plane, operation: Callable[[Cells, Cells], Cells]) -> Plane:
        """Apply a cell-wise operation to two planes. It must take (0, 0) to 0."""
        box = self.box.union(other.box) if self.box else other.box
        if box is None:
            return self
        stores = self.store.plain, other.store.plain
        raster_cells = sum(store.frame.area for store in stores if isinstance(store, Raster))
        if _suits_raster(box.area, _AREA_PER_RASTER_CELL * raster_cells):
            return Plane(Raster(operation(self.window(box), other.window(box))), box.x, box.y)
        # Put the result's corner a whole number of `unit`s from this plane's. Then this plane's
        # nodes stay whole, whereas cutting across them can multiply the number of distinct nodes.
        unit = BLOCK << depth_for(max(box.width, box.height))
        x = box.x - (box.x - self.x) % unit
        y = box.y - (box.y - self.y) % unit
        depth = depth_for(max(box.right - x, box.bottom - y))
        tree = self.square(x, y, depth).combined(other.square(x, y, depth), operation)
        return Plane(tree, x, y)

    def live_in_both(self, other: Plane) -> int:
        """Count the places that are non-zero in both planes."""
        count = self.store.live_in_both(other.store, other.x - self.x, other.y - self.y)
        if count is not None:
            return count
        both = self.combined(other, lambda a, b: ((a != 0) & (b != 0)).view(np.uint8))
        return both.store.population

    def over(self, other: Plane) -> Plane:
        """The cells of both planes, with these on top."""
        if not self.box:
            return other
        if not other.box:
            return self
        # Each cell is `top`, or `under` where `top` is 0.
        return self.combined(other, lambda top, under: top | under * (top == 0))

    def same_cells(self, other: Plane) -> bool:
        """Whether both have the same cells in the same places, however they store them."""
        box = self.box
        if box != other.box or self.store.population != other.store.population:
            return False
        if box and any(isinstance(plane.store.plain, Raster) for plane in (self, other)):
            bands = box.bands()
            return all(np.array_equal(self.window(band), other.window(band)) for band in bands)
        return self.combined(other, np.bitwise_xor).box is None


def _blocks_of_tiles(columns: Array, rows: Array, tiles: Cells) -> Points:
    """Cut tiles into 8x8 blocks, and return the occupied ones as (columns, rows, cells)."""
    _, height, width = tiles.shape
    tiles = np.pad(tiles, ((0, 0), (0, -height % BLOCK), (0, -width % BLOCK)))
    down = tiles.shape[1] // BLOCK
    across = tiles.shape[2] // BLOCK
    words = tiles.view(np.uint64).reshape(-1, down, BLOCK, across)  # a block's row is one word
    tile, row, column = np.nonzero(words.any(axis=2))
    blocks = tiles.reshape(-1, down, BLOCK, across, BLOCK)[tile, row, :, column]
    return columns[tile] * across + column, rows[tile] * down + row, blocks
