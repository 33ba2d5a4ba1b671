"""Stores, which hold a pattern's cells, and the two dense kinds: `Raster` and `Bitmap`.

The sparse kind is in `quadtree.py`, and an engine may have one of its own. A store knows nothing of
position, background or rule: a `Plane` places it, and a `Pattern` gives it the rest.

Large areas are read in *bands*, the horizontal strips from `Box.bands`, to bound the memory used.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property, reduce
from typing import Any

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._support import limits

BLOCK = 8  # the side of the squares in which cells pass between stores and engines
SAFE_COORDINATE = 2**60  # below this, coordinates can be added as int64
# With more area than this for each live cell, listing the live cells beats reading every cell.
_SPARSE_AREA_PER_CELL = 256

Points = tuple[Array, Array, Cells]  # xs, ys, states


class Store(ABC):
    """Immutable cells at coordinates from (0, 0) up; zero everywhere else."""

    @cached_property
    @abstractmethod
    def box(self) -> Box | None:
        """The bounding box of the non-zero cells, or None if there are none."""

    @cached_property
    @abstractmethod
    def population(self) -> int:
        """The number of non-zero cells."""

    @cached_property
    @abstractmethod
    def top_state(self) -> int:
        """The highest state of any cell."""

    @property
    def plain(self) -> Store:
        """The same cells as a raster or a quadtree. An engine's own store unpacks itself here."""
        return self

    def live_in_both(self, other: Store, dx: int, dy: int) -> int | None:
        """Count the cells that are non-zero here and in a store whose corner is at (dx, dy).

        None means that this store has no quicker way than the general one in `Plane`.
        """
        return None

    @abstractmethod
    def window(self, box: Box) -> Cells:
        """A new array of the cells in any box."""

    @abstractmethod
    def blocks(self) -> Points:
        """The occupied 8x8 blocks: their columns and rows, counted in blocks, and their cells."""

    @abstractmethod
    def points(self) -> Iterator[Points]:
        """The non-zero cells in reading order, in batches of whole rows."""

    @abstractmethod
    def arrays(self) -> list[Array]:
        """The arrays in which it keeps its cells."""

    @abstractmethod
    def mirrored(self) -> Store:
        """A store with left and right swapped. The cells may end up at any offset."""

    @abstractmethod
    def transposed(self) -> Store:
        """A store with x and y swapped."""

    def density(self, box: Box, zoom: int) -> Array:
        """A zoomed-out view: the occupied share of each square of `zoom` cells a side.

        The squares must tile the box.
        """
        exact_type = np.float32 if zoom < BLOCK else np.float64
        shares: Array = np.zeros((box.height // zoom, box.width // zoom), exact_type)
        if self.box is None:
            return shares
        occupied = self.box.overlap(box)
        if occupied is None:
            return shares
        is_sparse = (
            not isinstance(self, Raster) and _SPARSE_AREA_PER_CELL * self.population < box.area
        )
        if zoom < BLOCK and is_sparse and max(self.box) < SAFE_COORDINATE:
            self._add_density_by_points(shares, box, occupied, zoom)
        elif zoom <= BLOCK:
            self._add_density_of_small_squares(shares, box, occupied, zoom)
        else:
            self._add_density_of_large_squares(shares, box, occupied, zoom)
        return shares

    def _add_density_by_points(self, shares: Array, box: Box, occupied: Box, zoom: int) -> None:
        """Fill in `shares` one live cell at a time. `occupied` is the part of `box` with cells."""
        one_cell = shares.dtype.type(1 / zoom**2)
        for xs, ys, _ in self.points():
            inside = occupied.holds(xs, ys)
            rows = (ys[inside] - box.y) // zoom
            columns = (xs[inside] - box.x) // zoom
            np.add.at(shares.reshape(-1), rows * shares.shape[1] + columns, one_cell)

    def _add_density_of_small_squares(
        self, shares: Array, box: Box, occupied: Box, zoom: int
    ) -> None:
        """Fill in `shares` from bands that hold whole squares, by adding rows and then columns."""
        for band in box.bands(zoom):
            if band.overlap(occupied):
                counts = _sum_row_groups(self.window(band) != 0, zoom)
                counts = _sum_row_groups(counts.T, zoom).T
                top = (band.y - box.y) // zoom
                shares[top : top + len(counts)] = counts * (1 / zoom**2)

    def _add_density_of_large_squares(
        self, shares: Array, box: Box, occupied: Box, zoom: int
    ) -> None:
        """Fill in `shares` from the occupied part alone, so a band may start or end mid-square."""
        for band in occupied.bands():
            counts: Array = self.window(band) != 0
            squares = []  # the slices of `shares` that the band touches, along y and along x
            for axis, offset in enumerate((band.y - box.y, band.x - box.x)):
                # The band's first square may be partial. The second starts this far into the band.
                second_start = -offset % zoom or zoom
                starts = [0, *range(second_start, counts.shape[axis], zoom)]
                counts = np.add.reduceat(counts, starts, axis=axis, dtype=np.int32)
                squares.append(slice(offset // zoom, offset // zoom + len(starts)))
            shares[tuple(squares)] += counts * (1 / zoom**2)


def _sum_row_groups(rows: Array, size: int) -> Array:
    """Add up each `size` rows of bytes. A few strided additions beat many short reductions."""
    return reduce(np.add, (rows[first::size].view(np.uint8) for first in range(size)))


def _span(flags: Array) -> tuple[int, int]:
    """The index of the first true flag, and the length from there through the last."""
    first = int(flags.argmax())
    end = len(flags) - int(flags[::-1].argmax())
    return first, end - first


class Raster(Store):
    """A store with one byte for each cell. `frame` is the box, from (0, 0), that its array covers.

    Nobody may change the array.
    """

    # If it is a soup, the arguments that drew it, which can be saved in place of the cells.
    soup: tuple[Any, ...] | None = None

    def __init__(self, cells: Cells) -> None:
        self.array = cells
        self.frame = Box(0, 0, cells.shape[1], cells.shape[0])

    def _cells_in(self, box: Box) -> Cells:
        """The cells of a box that lies inside the frame. The result may be a view."""
        return self.array[box.within(self.frame)]

    def _merged_rows(self) -> Cells:
        """One row that is non-zero in each column that has a cell."""
        merged: Cells = np.bitwise_or.reduce(self.array, axis=0)
        return merged

    @cached_property
    def box(self) -> Box | None:
        occupied_rows = np.bitwise_or.reduce(self.array, axis=1) != 0
        if not occupied_rows.any():
            return None
        x, width = _span(self._merged_rows() != 0)
        y, height = _span(occupied_rows)
        return Box(x, y, width, height)

    @cached_property
    def population(self) -> int:
        return int(np.count_nonzero(self.array))

    @cached_property
    def top_state(self) -> int:
        return int(self.array.max(initial=0))

    def window(self, box: Box) -> Cells:
        limits.ARRAY_CELLS.check(max(box.area, box.width, box.height))
        cells = np.zeros((box.height, box.width), np.uint8)
        if shared := box.overlap(self.frame):
            cells[shared.within(box)] = self._cells_in(shared)
        return cells

    def blocks(self) -> Points:
        columns = -(-self.frame.width // BLOCK)
        rows = -(-self.frame.height // BLOCK)
        cells = self.window(Box(0, 0, columns * BLOCK, rows * BLOCK))
        blocks = cells.reshape(rows, BLOCK, columns, BLOCK).swapaxes(1, 2)
        words = cells.view(np.uint64).reshape(rows, BLOCK, columns)  # a block's row is one word
        ys, xs = np.nonzero(words.any(axis=1))
        return xs, ys, blocks[ys, xs]

    def points(self) -> Iterator[Points]:
        for band in self.frame.bands():
            cells = self._cells_in(band)
            ys, xs = np.nonzero(cells)
            if len(xs):
                yield xs, ys + band.y, cells[ys, xs]

    def arrays(self) -> list[Array]:
        return [self.array]

    def mirrored(self) -> Store:
        return Raster(self.window(self.frame)[:, ::-1])

    def transposed(self) -> Store:
        return Raster(self.window(self.frame).T)


class Bitmap(Raster):
    """A raster with one bit for each cell, for large two-state grids.

    The lowest bit of a byte is its leftmost cell, and bits past `width` are zero.
    """

    def __init__(self, packed: Cells, width: int) -> None:
        self.array = packed
        self.frame = Box(0, 0, width, len(packed))

    def _cells_in(self, box: Box) -> Cells:
        packed = self.array[box.y : box.bottom, box.x // 8 : -(-box.right // 8)]
        left = box.x % 8
        return np.unpackbits(packed, axis=1, bitorder="little")[:, left : left + box.width]

    def _merged_rows(self) -> Cells:
        return np.unpackbits(super()._merged_rows(), count=self.frame.width, bitorder="little")

    @cached_property
    def population(self) -> int:
        strips = (self.array[band.y : band.bottom] for band in self.frame.bands())
        return sum(int(np.bitwise_count(strip).sum()) for strip in strips)

    @cached_property
    def top_state(self) -> int:
        return int(self.array.any())
