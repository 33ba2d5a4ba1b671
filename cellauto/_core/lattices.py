"""Lattices: how cells lie on the page, as squares, hexagons or triangles.

Engines run every rule on a square array, so a lattice only matters for drawing. It maps pixels to
cells for raster pictures, and gives each cell's outline for vector ones.

A picture is a rectangle of *tiles* in rows, and a tile is one cell as drawn. For squares and
triangles, tile (x, y) is cell (x, y). Hexagonal cells are sheared, so their rows slide. Lengths are
in widths of a tile. `scale` is pixels for each tile, and `zoom` is cells along each side of a tile
in a picture that is zoomed out.

Hexagons and triangles are drawn differently at odd and even places. So a `parity` argument, 0 or 1,
says which kind the picture's top-left tile is. `paper` is the colour outside every tile.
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
from cellauto._core.rule import Rule, neighbour_weights
from cellauto._core.store import SAFE_COORDINATE
from cellauto._core.symmetry import is_hexagonal

Length = int | Fraction  # exact, since a world can be wider than any float

_HEXAGON_ROW = Fraction(math.sqrt(3) / 2)  # from the middle of one row to that of the next
_TRIANGLE_ROW = 2 * _HEXAGON_ROW
_MAX_CELLS_FOR_EXACT_BOUNDS = 2**22  # a larger pattern is bounded by its box instead
_LEAST_SCALE_FOR_LINES = 3

# Outlines, clockwise, in each lattice's `corner_unit`.
_SQUARE_OUTLINE = [(0, 0), (1, 0), (1, 1), (0, 1)]
_HEXAGON_OUTLINE = [(0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)]  # from the middle
_TRIANGLE_OUTLINES = [[(0, 0), (2, 0), (1, 1)], [(1, 0), (2, 1), (0, 1)]]  # flat side up, down


@dataclass(frozen=True)
class Lattice:
    """The square lattice, and the base class of the others, which override what differs."""

    corner_unit: ClassVar[tuple[float, float]] = 1, 1  # the lengths that `corners` counts in
    # A pattern is drawn with the same shapes after a move by any multiple of this many cells.
    stride: ClassVar[int] = 1

    def parity(self, x: int, y: int) -> int:
        """The `parity` to give to `pixels` and `corners`, if the first tile is (x, y)."""
        return y % 2

    def bounds(self, pattern: Pattern) -> Box | None:
        """The bounding box of a pattern, in tiles."""
        return pattern.box

    def covering(self, cells: Box) -> Box:
        """The box of tiles that covers a box of cells."""
        return cells

    def framing(self, grid: Grid, tiles: Box) -> Box:
        """A box of tiles, stretched or cut to the whole grid along each bounded side."""
        return framing(grid, tiles)

    def cells_for(self, tiles: Box, zoom: int) -> Box:
        """The box of cells that must be read to draw a box of tiles."""
        return tiles

    def tiled(self, cells: Cells, tiles: Box, zoom: int) -> Cells:
        """Rearrange an array over `cells_for(tiles, zoom)` into one over the tiles."""
        return cells

    def offset(self, dx: Length, dy: Length) -> tuple[Length, Length]:
        """The distance on the page, in widths of a tile, of a move by (dx, dy) cells."""
        return dx, dy

    def size_of(self, columns: int, rows: int) -> tuple[Length, Length]:
        """The width and height on the page of a rectangle of tiles."""
        return columns, rows

    def tiles_in(self, width: Length, height: Length) -> tuple[int, int]:
        """How many whole columns and rows of tiles fit in a rectangle of the page."""
        return math.floor(width), math.floor(height)

    def pitch(self, scale: int) -> Length:
        """The width of a tile in pixels, at some scale."""
        return scale

    def pixels(self, tiles: Cells, parity: int, scale: int, paper: int, line: int | None) -> Cells:
        """Draw an array of the tiles' colours as an array of pixels.

        `paper` is the colour of pixels outside every tile, and `line` that of any grid lines.
        """
        if scale == 1:
            return tiles
        image = tiles.repeat(scale, axis=1).repeat(scale, axis=0)
        if line is not None and scale >= _LEAST_SCALE_FOR_LINES:
            image[::scale] = image[:, ::scale] = image[-1] = image[:, -1] = line
        return image

    def corners(self, columns: Array, rows: Array, parity: int) -> Array:
        """The outlines of some tiles, as [tile, corner, x or y], clockwise.

        They are whole numbers of `corner_unit`, so tiles that meet share their corners exactly.
        """
        return _outlines(columns, rows, _SQUARE_OUTLINE)


@dataclass(frozen=True)
class Hexagons(Lattice):
    """The hexagonal lattice, with a corner of each cell pointing up.

    Each row of cells lies half a cell left of the one above, so tile (x, y) is cell
    (x + y // 2, y). A world that wraps from left to right can be drawn as a rectangle rather than
    a parallelogram, since each of its rows is a ring. `ring_width` is then its width.
    """

    corner_unit = 0.5, float(_HEXAGON_ROW / 3)
    ring_width: int = 0

    def bounds(self, pattern: Pattern) -> Box | None:
        box = pattern.box
        plane = pattern._plane
        if box is None:
            return None
        if (
            pattern.population > _MAX_CELLS_FOR_EXACT_BOUNDS
            or max(plane.store.box or box) > SAFE_COORDINATE
        ):
            return self.covering(box)
        # Each live cell's tile column, x - y // 2. The plane's offset may not fit an int64, so
        # only its parity is used here, and the rest is added at the end.
        batches = [xs - (ys + plane.y % 2) // 2 for xs, ys, _ in plane.store.points()]
        first = min(int(columns.min()) for columns in batches)
        last = max(int(columns.max()) for columns in batches)
        return Box(plane.x - plane.y // 2 + first, box.y, last - first + 1, box.height)

    def covering(self, cells: Box) -> Box:
        left = cells.x - (cells.bottom - 1) // 2
        right = cells.right - cells.y // 2
        return Box(left, cells.y, right - left, cells.height)

    def framing(self, grid: Grid, tiles: Box) -> Box:
        box = framing(grid, tiles)
        return self.covering(box) if grid.width and not self.ring_width else box

    def cells_for(self, tiles: Box, zoom: int) -> Box:
        if self.ring_width:
            width = -(-self.ring_width // zoom) * zoom  # rounded up to a multiple of `zoom`
            return Box(0, tiles.y, width, tiles.height)
        # Every second row starts one cell further right, so the box needs this much extra width.
        slant = (tiles.height // zoom // 2 + 1) * zoom
        return Box(tiles.x + tiles.y // 2, tiles.y, tiles.width + slant, tiles.height)

    def tiled(self, cells: Cells, tiles: Box, zoom: int) -> Cells:
        width = tiles.width // zoom
        rows = np.arange(len(cells))
        first_row_parity = tiles.y % 2 // zoom  # always 0 when zoomed out
        starts = (rows + first_row_parity) // 2  # the column at which each row's tiles start
        if self.ring_width:
            starts += (tiles.x + tiles.y // 2) % self.ring_width // zoom
            starts %= cells.shape[1]
            # Repeat each row, so that a slice can run past its end and round the ring.
            laps = 1 + -(-width // cells.shape[1])
            cells = np.tile(cells, laps)
        # Row r of the result is cells[r, starts[r] : starts[r] + width].
        return np.lib.stride_tricks.sliding_window_view(cells, width, 1)[rows, starts]

    def offset(self, dx: Length, dy: Length) -> tuple[Length, Length]:
        return dx - Fraction(dy, 2), dy * _HEXAGON_ROW

    def size_of(self, columns: int, rows: int) -> tuple[Length, Length]:
        # Alternate rows stick out by half a tile, and a hexagon's points by a third of a row.
        return columns + Fraction(1, 2), (rows + Fraction(1, 3)) * _HEXAGON_ROW

    def tiles_in(self, width: Length, height: Length) -> tuple[int, int]:
        columns = math.floor(width - Fraction(1, 2))
        rows = math.floor(height / _HEXAGON_ROW - Fraction(1, 3))
        return columns, rows

    def pitch(self, scale: int) -> Length:
        # At one pixel a tile, rows would be less than a pixel apart, and some would not be drawn.
        return scale if scale > 1 else 1 / _HEXAGON_ROW

    def pixels(self, tiles: Cells, parity: int, scale: int, paper: int, line: int | None) -> Cells:
        has_lines = line is not None and scale > _LEAST_SCALE_FOR_LINES
        pixel_map = _hexagon_map(*tiles.shape, parity, self.pitch(scale), has_lines)
        return _colour_pixels(pixel_map, tiles, paper, line)

    def corners(self, columns: Array, rows: Array, parity: int) -> Array:
        # In `corner_unit`s, tiles are 2 apart along a row, and rows are 3 apart.
        middle_xs = 2 * columns + 2 - (rows + parity) % 2
        middle_ys = 3 * rows + 2
        return _outlines(middle_xs, middle_ys, _HEXAGON_OUTLINE)


@dataclass(frozen=True)
class Triangles(Lattice):
    """The triangular lattice. A tile is half a side wide, and flat side up if x + y is even."""

    corner_unit = 1, float(_TRIANGLE_ROW)
    stride = 2

    def parity(self, x: int, y: int) -> int:
        return (x + y) % 2

    def offset(self, dx: Length, dy: Length) -> tuple[Length, Length]:
        return dx, _TRIANGLE_ROW * dy

    def size_of(self, columns: int, rows: int) -> tuple[Length, Length]:
        return columns + 1, _TRIANGLE_ROW * rows

    def tiles_in(self, width: Length, height: Length) -> tuple[int, int]:
        return math.floor(width - 1), math.floor(height / _TRIANGLE_ROW)

    def pixels(self, tiles: Cells, parity: int, scale: int, paper: int, line: int | None) -> Cells:
        has_lines = line is not None and scale >= _LEAST_SCALE_FOR_LINES
        pixel_map = _triangle_map(*tiles.shape, parity, scale, has_lines)
        return _colour_pixels(pixel_map, tiles, paper, line)

    def corners(self, columns: Array, rows: Array, parity: int) -> Array:
        outlines = np.array(_TRIANGLE_OUTLINES)[(columns + rows + parity) % 2]
        return _outlines(columns, rows, outlines)


SQUARE = Lattice()


def _outlines(xs: Array, ys: Array, outline: Array | list[tuple[int, int]]) -> Array:
    """Place an outline at each point."""
    return np.asarray(np.c_[xs, ys][:, None] + outline)


# A pixel map gives the number of each pixel's tile, in reading order. The two numbers after the
# last tile stand for the paper and for a grid line. One map serves every frame of a film.


def _colour_pixels(pixel_map: Array, tiles: Cells, paper: int, line: int | None) -> Cells:
    colours: Cells = np.append(tiles, np.array([paper, line or 0], np.uint8))
    return colours.take(pixel_map)


@lru_cache(maxsize=4)
def _hexagon_map(rows: int, columns: int, parity: int, pitch: Length, has_lines: bool) -> Array:
    """The pixel map [y, x] of a rectangle of hexagons, worked out one horizontal band at a time.

    A pixel belongs to the hexagon whose middle is nearest, in the row above it or the row below.
    """
    width, height = (math.ceil(side * pitch) for side in Hexagons().size_of(columns, rows))
    paper = rows * columns
    pixel_map: Array = np.empty((height, width), np.int32)
    x = (np.arange(width) + 0.5) / float(pitch)
    for band in Box(0, 0, width, height).bands():
        pixel_ys = np.arange(band.y, band.bottom)[:, None] + 0.5
        y = pixel_ys / float(pitch * _HEXAGON_ROW) - 2 / 3  # in rows, from the first row's middle
        best_distance: Any = np.inf
        for row in (np.floor(y), np.floor(y) + 1):
            along = x - 1 + (row + parity) % 2 / 2  # in tiles, from the row's first middle
            column = np.floor(along + 0.5)
            distance = (along - column) ** 2 + ((y - row) * float(_HEXAGON_ROW)) ** 2
            inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
            tile = np.where(inside, row * columns + column, paper)
            is_nearer = distance < best_distance
            np.copyto(pixel_map[band.y : band.bottom], tile, casting="unsafe", where=is_nearer)
            best_distance = distance
    return _add_grid_lines(pixel_map, paper) if has_lines else pixel_map


@lru_cache(maxsize=4)
def _triangle_map(rows: int, columns: int, parity: int, pitch: int, has_lines: bool) -> Array:
    """The pixel map [y, x] of a rectangle of triangles, worked out one horizontal band at a time.

    Cut a row into upright strips, each half a side wide. A diagonal splits strip n between tile
    n - 1 on the left and tile n on the right. `along` and `down` place a pixel within its strip
    and its row, from 0 to 1.
    """
    width, height = (math.ceil(side * pitch) for side in Triangles().size_of(columns, rows))
    paper = rows * columns
    pixel_map: Array = np.empty((height, width), np.int32)
    strip, along = np.divmod((np.arange(width) + 0.5) / pitch, 1)
    for band in Box(0, 0, width, height).bands():
        pixel_ys = np.arange(band.y, band.bottom)[:, None] + 0.5
        row, down = np.divmod(pixel_ys / float(_TRIANGLE_ROW * pitch), 1)
        diagonal = np.where((strip + row + parity) % 2, 1 - down, down)
        column = strip - (along < diagonal)
        inside = (row < rows) & (column >= 0) & (column < columns)
        pixel_map[band.y : band.bottom] = np.where(inside, row * columns + column, paper)
    return _add_grid_lines(pixel_map, paper) if has_lines else pixel_map


def _add_grid_lines(pixel_map: Array, paper: int) -> Array:
    """Mark each pixel whose tile differs from that of the pixel on its left or above it."""
    padded = np.pad(pixel_map, ((1, 0), (1, 0)), constant_values=paper)
    is_edge = (pixel_map != padded[1:, :-1]) | (pixel_map != padded[:-1, 1:])
    pixel_map[is_edge] = paper + 1
    return pixel_map


# Choosing a lattice


def lattice_for(seed: Pattern, name: str | None, whole: bool = True) -> Lattice:
    """The lattice of that name, or by default the one that suits the pattern's rule.

    `whole` says that a finite grid is shown from edge to edge.
    """
    if name is None:
        name = _default_lattice(seed._rule)
    if name == "triangular":
        return Triangles()
    if name == "square":
        return SQUARE
    grid = seed.grid
    # Each row is a ring if the left and right edges join with no vertical shift.
    if whole and grid and grid.width and grid.edges == "wrap" and not grid.shift[1]:
        return Hexagons(ring_width=grid.width)
    return Hexagons()


def _default_lattice(rule: Rule | None) -> str:
    if rule is None:
        return "square"
    if rule._definition.has_triangles():
        return "triangular"
    return "hexagonal" if _has_hexagonal_neighbourhood(rule) else "square"


def _has_hexagonal_neighbourhood(rule: Rule) -> bool:
    """Whether a third of a turn of the hexagonal lattice takes the neighbours to themselves."""
    radius, reach_y = rule.form.reach
    if radius != reach_y:
        return False
    weights = neighbour_weights(rule)
    # A choice is judged by the first of its forms.
    form = next(filter(None, rule.form.forms)) if isinstance(rule.form, Choice) else rule.form
    if radius == 1 and isinstance(form, Tally) and form.reach == (1, 1):
        north_west, _, north_east = weights[0]
        if north_east and north_east != north_west:
            # The weights are like a MAP rule's, with a different power of two for each neighbour.
            # They cover all eight neighbours, so only the rule's table shows which ones matter.
            return is_hexagonal(form)
    ys, xs = np.argwhere(weights).T - radius
    turned_xs, turned_ys = -ys, xs - ys  # by 120 degrees, in the sheared coordinates
    has_neighbours = xs.any() or ys.any()
    in_reach = (abs(turned_ys) <= radius).all()
    return bool(
        has_neighbours and in_reach and weights[turned_ys + radius, turned_xs + radius].all()
    )
