"""What a pattern keeps its cells in, and the two dense ways to do it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property, reduce
from typing import Any

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._support import limits

BLOCK = 8  # the side of the squares in which cells pass between stores and engines
_SPARSE = 256  # cells for each live one, past which it is quicker to list the live ones

Points = tuple[Array, Array, Cells]  # xs, ys, states


class Store(ABC):
    """Immutable cells at coordinates from (0, 0) up; zero everywhere else."""

    @cached_property
    @abstractmethod
    def box(self) -> Box | None:
        """The least box round the non-zero cells."""

    @cached_property
    @abstractmethod
    def population(self) -> int: ...

    @cached_property
    @abstractmethod
    def top_state(self) -> int: ...

    @property
    def plain(self) -> Store:
        """As a raster or a quadtree, which an engine's own kind of store becomes when it must."""
        return self

    def live_in_both(self, other: Store, dx: int, dy: int) -> int | None:
        """With the other's corner at (dx, dy), if there is a quicker way than laying them out."""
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
        """All that it holds."""

    @abstractmethod
    def mirrored(self) -> Store:
        """With left and right swapped, about any axis."""

    @abstractmethod
    def transposed(self) -> Store: ...

    def density(self, box: Box, zoom: int) -> Array:
        """The occupied share of each square of `zoom` cells a side, which must tile the box."""
        exact = np.float32 if zoom < BLOCK else np.float64
        shares: Array = np.zeros((box.height // zoom, box.width // zoom), exact)
        if self.box is None or (seen := self.box.overlap(box)) is None:
            return shares
        counts: Array
        sparse = not isinstance(self, Raster) and _SPARSE * self.population < box.area
        if zoom < BLOCK and sparse and max(self.box) < 2**60:
            for xs, ys, _ in self.points():
                inside = seen.holds(xs, ys)
                pixels = (ys[inside] - box.y) // zoom * shares.shape[1] + (
                    xs[inside] - box.x
                ) // zoom
                np.add.at(shares.reshape(-1), pixels, exact(1 / zoom**2))
            return shares
        if zoom <= BLOCK:  # a few strided additions beat a reduction over many short runs
            for band in box.bands(zoom):
                if band.overlap(seen):
                    counts = reduce(np.add, _strides(self.window(band) != 0, zoom))
                    counts = reduce(np.add, _strides(counts.T, zoom)).T
                    shares[(band.y - box.y) // zoom :][: len(counts)] = counts * (1 / zoom**2)
            return shares
        for band in seen.bands():
            counts = self.window(band) != 0
            place = []
            for axis, offset in enumerate((band.y - box.y, band.x - box.x)):
                length = counts.shape[axis]
                cuts = [0, *range(-offset % zoom or zoom, length, zoom)]
                counts = np.add.reduceat(counts, cuts, axis=axis, dtype=np.int32)
                place.append(slice(offset // zoom, offset // zoom + len(cuts)))
            shares[tuple(place)] += counts * (1 / zoom**2)
        return shares


def _strides(rows: Array, step: int) -> Iterator[Array]:
    return (rows[first::step].view(np.uint8) for first in range(step))


def _span(marks: Array) -> tuple[int, int]:
    """The first mark, and the length from there to the last."""
    first = int(marks.argmax())
    return first, len(marks) - int(marks[::-1].argmax()) - first


class Raster(Store):
    """A byte a cell. It owns its array, which nobody may change afterwards."""

    soup: tuple[Any, ...] | None = None  # the arguments that drew it, if any

    def __init__(self, cells: Cells) -> None:
        self.array = cells
        self.frame = Box(0, 0, cells.shape[1], cells.shape[0])

    def _part(self, box: Box) -> Cells:
        """The cells of a box inside the frame; possibly a view."""
        return self.array[box.within(self.frame)]

    @cached_property
    def box(self) -> Box | None:
        in_row = np.bitwise_or.reduce(self.array, axis=1) != 0
        if not in_row.any():
            return None
        (x, width), (y, height) = _span(self._in_column() != 0), _span(in_row)
        return Box(x, y, width, height)

    def _in_column(self) -> Cells:
        """Non-zero for each column that has a cell."""
        merged: Cells = np.bitwise_or.reduce(self.array, axis=0)
        return merged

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
            cells[shared.within(box)] = self._part(shared)
        return cells

    def blocks(self) -> Points:
        width, height = (-(-side // BLOCK) * BLOCK for side in self.frame[2:])
        cells = self.window(Box(0, 0, width, height))
        squares = cells.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK).swapaxes(1, 2)
        rows_of_eight = cells.view(np.uint64).reshape(height // BLOCK, BLOCK, width // BLOCK)
        ys, xs = np.nonzero(rows_of_eight.any(axis=1))
        return xs, ys, squares[ys, xs]

    def points(self) -> Iterator[Points]:
        for band in self.frame.bands():
            cells = self._part(band)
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
    """A bit a cell, lowest bit first, for large two-state grids. Bits past `width` are zero."""

    def __init__(self, packed: Cells, width: int) -> None:
        self.array = packed
        self.frame = Box(0, 0, width, len(packed))

    def _part(self, box: Box) -> Cells:
        packed = self.array[box.y : box.bottom, box.x // 8 : -(-box.right // 8)]
        return np.unpackbits(packed, axis=1, bitorder="little")[:, box.x % 8 :][:, : box.width]

    def _in_column(self) -> Cells:
        return np.unpackbits(super()._in_column(), count=self.frame.width, bitorder="little")

    @cached_property
    def population(self) -> int:
        strips = (self.array[band.y : band.bottom] for band in self.frame.bands())
        return sum(int(np.bitwise_count(strip).sum()) for strip in strips)

    @cached_property
    def top_state(self) -> int:
        return int(self.array.any())
