"""How cells lie on the page: a map from pixels to cells, and each cell's outline.

A picture is a rectangle of tiles in rows. On the square lattice, tile (x, y) is cell (x, y).
Lengths are in widths of a tile.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Tally
from cellauto._core.grid import Grid, framing
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule, weights_of
from cellauto._core.symmetry import is_hexagonal

Length = int | Fraction  # exact, since a world can be wider than any float

_ROW = Fraction(math.sqrt(3) / 2)
_MOST_POINTS = 2**22  # past which a pattern's box will do for its bounds
_LEAST_SCALE_FOR_LINES = 3


@dataclass(frozen=True)
class Lattice:
    """The square one. Others say how they differ."""

    corner_unit: ClassVar[tuple[float, float]] = 1, 1  # the lengths that `corners` counts in
    stride: ClassVar[int] = 1  # cells, by any multiple of which a pattern moves unchanged

    def parity(self, x: int, y: int) -> int:
        """What `pixels` and `corners` need to know of the first tile's place."""
        return y % 2

    def bounds(self, pattern: Pattern) -> Box | None:
        """The tiles round its cells."""
        return pattern.box

    def covering(self, cells: Box) -> Box:
        """The tiles round a box of cells."""
        return cells

    def framing(self, grid: Grid, tiles: Box) -> Box:
        return framing(grid, tiles)

    def cells_for(self, tiles: Box, zoom: int) -> Box:
        """The cells to read for those tiles."""
        return tiles

    def tiled(self, cells: Cells, tiles: Box, zoom: int) -> Cells:
        """From an array over `cells_for(tiles)` to one over the tiles."""
        return cells

    def offset(self, dx: Length, dy: Length) -> tuple[Length, Length]:
        """How far a move by so many cells goes."""
        return dx, dy

    def size_of(self, columns: int, rows: int) -> tuple[Length, Length]:
        return columns, rows

    def tiles_in(self, width: Length, height: Length) -> tuple[int, int]:
        """How many fit whole."""
        return math.floor(width), math.floor(height)

    def pitch(self, scale: int) -> Length:
        """Pixels a tile, for a scale."""
        return scale

    def pixels(self, tiles: Cells, parity: int, scale: int, paper: int, line: int | None) -> Cells:
        """`line` is the colour of any grid lines."""
        if scale == 1:
            return tiles
        image = tiles.repeat(scale, axis=1).repeat(scale, axis=0)
        if line is not None and scale >= _LEAST_SCALE_FOR_LINES:
            image[::scale] = image[:, ::scale] = image[-1] = image[:, -1] = line
        return image

    def corners(self, columns: Array, rows: Array, parity: int) -> Array:
        """[tile, corner, x or y], clockwise. Tiles that meet share their corners exactly."""
        return _round(np.c_[columns, rows], [(0, 0), (1, 0), (1, 1), (0, 1)])


@dataclass(frozen=True)
class Hexagons(Lattice):
    """Each row lies half a cell left of the one above, so tile (x, y) is cell (x + y // 2, y)."""

    corner_unit = 0.5, float(_ROW / 3)
    around: int = 0  # the width of a world whose rows are rings, and so are drawn as a rectangle

    def bounds(self, pattern: Pattern) -> Box | None:
        box, plane = pattern.box, pattern._plane
        if box is None or pattern.population > _MOST_POINTS or max(plane.store.box or box) > 2**60:
            return box and self.covering(box)
        columns = [xs - (ys + plane.y % 2) // 2 for xs, ys, _ in plane.store.points()]
        left, right = min(int(c.min()) for c in columns), max(int(c.max()) for c in columns)
        return Box(plane.x - plane.y // 2 + left, box.y, right - left + 1, box.height)

    def covering(self, cells: Box) -> Box:
        left = cells.x - (cells.bottom - 1) // 2
        return Box(left, cells.y, cells.right - cells.y // 2 - left, cells.height)

    def framing(self, grid: Grid, tiles: Box) -> Box:
        box = framing(grid, tiles)
        return self.covering(box) if grid.width and not self.around else box

    def cells_for(self, tiles: Box, zoom: int) -> Box:
        if self.around:
            return Box(0, tiles.y, -(-self.around // zoom) * zoom, tiles.height)
        slant = (tiles.height // zoom // 2 + 1) * zoom
        return Box(tiles.x + tiles.y // 2, tiles.y, tiles.width + slant, tiles.height)

    def tiled(self, cells: Cells, tiles: Box, zoom: int) -> Cells:
        first = (tiles.x + tiles.y // 2) % self.around // zoom if self.around else 0
        shifts = first + (np.arange(len(cells)) + tiles.y % 2 // zoom) // 2
        columns, rows = tiles.width // zoom, np.arange(len(cells))
        if self.around:
            shifts %= cells.shape[1]
            cells = np.tile(cells, 1 + -(-columns // cells.shape[1]))
        return np.lib.stride_tricks.sliding_window_view(cells, columns, 1)[rows, shifts]

    def offset(self, dx: Length, dy: Length) -> tuple[Length, Length]:
        return dx - Fraction(dy, 2), dy * _ROW

    def size_of(self, columns: int, rows: int) -> tuple[Length, Length]:
        return columns + Fraction(1, 2), (rows + Fraction(1, 3)) * _ROW

    def tiles_in(self, width: Length, height: Length) -> tuple[int, int]:
        return math.floor(width - Fraction(1, 2)), math.floor(height / _ROW - Fraction(1, 3))

    def pitch(self, scale: int) -> Length:
        return scale if scale > 1 else 1 / _ROW  # or some rows would have no pixels

    def pixels(self, tiles: Cells, parity: int, scale: int, paper: int, line: int | None) -> Cells:
        lined = line is not None and scale > _LEAST_SCALE_FOR_LINES
        colours = np.append(tiles, np.array([paper, line or 0], np.uint8))
        return colours.take(_nearest_hexagons(*tiles.shape, parity, self.pitch(scale), lined))

    def corners(self, columns: Array, rows: Array, parity: int) -> Array:
        centres = np.stack([2 * columns + 2 - (rows + parity) % 2, 3 * rows + 2], 1)
        return _round(centres, [(0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)])


@dataclass(frozen=True)
class Triangles(Lattice):
    """A tile is half a side wide, and has its flat side up if x + y is even."""

    corner_unit = 1, float(2 * _ROW)
    stride = 2

    def parity(self, x: int, y: int) -> int:
        return (x + y) % 2

    def offset(self, dx: Length, dy: Length) -> tuple[Length, Length]:
        return dx, 2 * _ROW * dy

    def size_of(self, columns: int, rows: int) -> tuple[Length, Length]:
        return columns + 1, 2 * _ROW * rows

    def tiles_in(self, width: Length, height: Length) -> tuple[int, int]:
        return math.floor(width - 1), math.floor(height / _ROW / 2)

    def pixels(self, tiles: Cells, parity: int, scale: int, paper: int, line: int | None) -> Cells:
        lined = line is not None and scale >= _LEAST_SCALE_FOR_LINES
        colours = np.append(tiles, np.array([paper, line or 0], np.uint8))
        return colours.take(_triangles_under(*tiles.shape, parity, scale, lined))

    def corners(self, columns: Array, rows: Array, parity: int) -> Array:
        shapes = np.array([[(0, 0), (2, 0), (1, 1)], [(1, 0), (2, 1), (0, 1)]])
        return np.asarray(np.c_[columns, rows][:, None] + shapes[(columns + rows + parity) % 2])


def _round(places: Array, offsets: list[tuple[int, int]]) -> Array:
    return np.asarray(places[:, None] + offsets)


@lru_cache(maxsize=4)
def _nearest_hexagons(rows: int, columns: int, parity: int, pitch: Length, lined: bool) -> Array:
    """Each pixel's tile, in reading order. The two numbers after those are paper and a line."""
    width, height = (math.ceil(side * pitch) for side in Hexagons().size_of(columns, rows))
    tile: Array = np.empty((height, width), np.int32)
    x = (np.arange(width) + 0.5) / float(pitch)
    for band in Box(0, 0, width, height).bands():
        y = (np.arange(band.y, band.bottom)[:, None] + 0.5) / float(pitch * _ROW) - 2 / 3
        nearest: Any = np.inf
        for row in (np.floor(y), np.floor(y) + 1):
            along = x - 1 + (row + parity) % 2 / 2
            column = np.floor(along + 0.5)
            distance = (along - column) ** 2 + ((y - row) * float(_ROW)) ** 2
            inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
            number = np.where(inside, row * columns + column, rows * columns)
            np.copyto(tile[band.y : band.bottom], number, "unsafe", distance < nearest)
            nearest = distance
    return _with_lines(tile, rows * columns) if lined else tile


@lru_cache(maxsize=4)
def _triangles_under(rows: int, columns: int, parity: int, pitch: int, lined: bool) -> Array:
    """As `_nearest_hexagons`. Each strip half a side wide is shared by two tiles."""
    width, height = (math.ceil(side * pitch) for side in Triangles().size_of(columns, rows))
    tile: Array = np.empty((height, width), np.int32)
    strip, along = np.divmod((np.arange(width) + 0.5) / pitch, 1)
    for band in Box(0, 0, width, height).bands():
        y = (np.arange(band.y, band.bottom)[:, None] + 0.5) / float(2 * _ROW * pitch)
        row, down = np.divmod(y, 1)
        column = strip - (along < np.where((strip + row + parity) % 2, 1 - down, down))
        inside = (row < rows) & (column >= 0) & (column < columns)
        tile[band.y : band.bottom] = np.where(inside, row * columns + column, rows * columns)
    return _with_lines(tile, rows * columns) if lined else tile


def _with_lines(tile: Array, paper: int) -> Array:
    around = np.pad(tile, ((1, 0), (1, 0)), constant_values=paper)
    tile[(tile != around[1:, :-1]) | (tile != around[:-1, 1:])] = paper + 1
    return tile


SQUARE = Lattice()


def lattice_for(seed: Pattern, name: str | None, whole: bool = True) -> Lattice:
    """By default the rule's own. `whole` says that a finite grid is shown from edge to edge."""
    rule, grid = seed._rule, seed.grid
    if name == "triangular" or (name is None and rule and rule._definition.has_triangles()):
        return Triangles()
    if name == "square" or (name is None and not (rule and _has_hexagons(rule))):
        return SQUARE
    rings = whole and grid and grid.edges == "wrap" and not grid.shift[1] and grid.width
    return Hexagons(rings or 0)


def _has_hexagons(rule: Rule) -> bool:
    weights, (rx, ry) = weights_of(rule), rule.form.reach
    if rx != ry:
        return False
    form = next(filter(None, rule.form.forms)) if isinstance(rule.form, Choice) else rule.form
    if (
        rx == 1
        and isinstance(form, Tally)
        and form.reach == (1, 1)
        and weights[0, 2]
        and weights[0, 2] != weights[0, 0]
    ):
        return is_hexagonal(form)  # its weights only tell the neighbours apart
    ys, xs = np.argwhere(weights).T - rx
    turned = abs(xs - ys) <= rx  # by a third
    return bool((xs | ys).any() and turned.all() and weights[xs - ys + rx, rx - ys].all())
