"""Converting between a pattern's cells and the tiles of bits that `tiles` steps.

A tile is 48 words, one for each row. A row's 48 cells are the middle six bytes of its word, with
the first cell lowest. A tile's place is its (column, row), counted in tiles.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.plane import Plane
from cellauto._core.quadtree import Quadtree, distinct_places
from cellauto._core.store import BLOCK, Bitmap, Points, Raster, Store
from cellauto._engines.rounding import ceil_div
from cellauto._engines.simd.tile_kernels import SIDE

PlacedTiles = tuple[Array, Array, Array]  # columns, rows, and each tile's content

_BLOCKS = SIDE // BLOCK  # along a tile's side
_CELL_BYTES = np.s_[..., 1 : 1 + _BLOCKS]  # selects the bytes of a word that hold cells
# A snapshot unpacks to a bitmap if its box has no more tiles than one of these: in all, or for
# each occupied tile. Otherwise it unpacks to a quadtree.
_SMALL_BOX = 900
_SPARSEST_BITMAP = 4
_FEW_POINTS = 2**16  # up to this many live cells are listed straight from the tiles


def pack_tiles(plane: Plane) -> PlacedTiles:
    """A plane's occupied tiles as words [tile, y], placed from the corner of its store."""
    store = plane.store.plain
    if isinstance(store, Raster) and plane.box:
        bands = (_pack_band(store, band) for band in store.frame.bands(SIDE))
        columns, rows, as_bytes = map(np.concatenate, zip(*bands))
    else:
        xs, ys, blocks = plane.int64_blocks()
        columns, rows, tile = distinct_places(xs // _BLOCKS, ys // _BLOCKS)
        as_bytes = np.zeros((len(columns), _BLOCKS, BLOCK, 8), np.uint8)
        packed = np.packbits(blocks.reshape(-1, BLOCK**2), axis=1, bitorder="little")
        as_bytes[_CELL_BYTES][tile, ys % _BLOCKS, :, xs % _BLOCKS] = packed
    return columns, rows, as_bytes.reshape(-1, 8 * SIDE).view(np.int64)


def _pack_band(store: Raster, band: Box) -> PlacedTiles:
    """The occupied tiles in a band of whole rows, as bytes [tile, y, byte]."""
    across = ceil_div(band.width, SIDE)
    down = ceil_div(band.height, SIDE)
    cells = store.window(Box(0, band.y, SIDE * across, SIDE * down))
    packed = np.packbits(cells, axis=1, bitorder="little").reshape(down, SIDE, across, _BLOCKS)
    as_bytes = np.zeros((down, across, SIDE, 8), np.uint8)
    as_bytes[_CELL_BYTES] = packed.swapaxes(1, 2)
    rows, columns = np.nonzero(as_bytes.view(np.int64).any(axis=(2, 3)))
    return columns, rows + band.y // SIDE, as_bytes[rows, columns]


class TileStore(Store):
    """A snapshot that keeps its cells in tiles, so that taking and counting it are quick.

    Anything else unpacks it, once, into the ordinary store `plain`. Its cell (0, 0) is the first
    cell of `corner_tile`, the tile that holds the top left corner of its box.
    """

    box: Box = Box(0, 0, 0, 0)
    population = 0
    top_state = 1

    def __init__(self, places: Array, words: Array, population: int, box: Box) -> None:
        """`box` bounds the live cells, and is counted from the tile at place (0, 0)."""
        self.places = places
        self.words = words
        self.population = population
        self.corner_tile = box.x // SIDE, box.y // SIDE
        self.box = Box(box.x % SIDE, box.y % SIDE, box.width, box.height)

    @cached_property
    def plain(self) -> Store:
        columns, rows = (self.places - self.corner_tile).T
        as_bytes = self.words.view(np.uint8)
        across = int(columns.max()) + 1
        down = int(rows.max()) + 1
        if across * down <= max(_SMALL_BOX, _SPARSEST_BITMAP * len(columns)):
            packed = np.zeros((down, SIDE, across, _BLOCKS), np.uint8)
            packed[rows, :, columns] = as_bytes.reshape(-1, SIDE, 8)[_CELL_BYTES]
            return Bitmap(packed.reshape(SIDE * down, -1), SIDE * across)
        packed = as_bytes.reshape(-1, _BLOCKS, BLOCK, 8)[_CELL_BYTES]
        tile, block_y, block_x = np.nonzero(packed.any(axis=2))
        blocks = np.unpackbits(packed[tile, block_y, :, block_x], axis=1, bitorder="little")
        xs = _BLOCKS * columns[tile] + block_x
        ys = _BLOCKS * rows[tile] + block_y
        return Quadtree.from_blocks(xs, ys, blocks.reshape(-1, BLOCK, BLOCK))

    def live_in_both(self, other: Store, dx: int, dy: int) -> int | None:
        if not isinstance(other, TileStore):
            return None
        # Tiles can be compared only if equal places mean the same cells in both stores.
        aligned_dx = SIDE * (other.corner_tile[0] - self.corner_tile[0])
        aligned_dy = SIDE * (other.corner_tile[1] - self.corner_tile[1])
        if (dx, dy) != (aligned_dx, aligned_dy):
            return None
        if self.places.tobytes() == other.places.tobytes():
            in_both = self.words & other.words
        else:
            as_complex = (1, 1j)  # makes each place a single number
            _, ours, theirs = np.intersect1d(
                self.places @ as_complex,
                other.places @ as_complex,
                assume_unique=True,
                return_indices=True,
            )
            in_both = self.words[ours] & other.words[theirs]
        return int(np.add.reduce(np.bitwise_count(in_both), None, np.int64))

    def points(self) -> Iterator[Points]:
        if self.population > _FEW_POINTS:
            yield from self.plain.points()
            return
        tile, y = np.nonzero(self.words)
        as_bytes = self.words[tile, y, None].view(np.uint8)[_CELL_BYTES]
        word, x = np.nonzero(np.unpackbits(as_bytes, axis=1, bitorder="little"))
        places = (self.places - self.corner_tile)[tile[word]]
        xs, ys = SIDE * places.T + (x, y[word])
        order = np.lexsort((xs, ys))
        yield xs[order], ys[order], np.ones(len(xs), np.uint8)

    def density(self, box: Box, zoom: int) -> Array:
        return super().density(box, zoom) if zoom < BLOCK else self.plain.density(box, zoom)

    def window(self, box: Box) -> Cells:
        return self.plain.window(box)

    def blocks(self) -> Points:
        return self.plain.blocks()

    def arrays(self) -> list[Array]:
        return self.plain.arrays()

    def mirrored(self) -> Store:
        return self.plain.mirrored()

    def transposed(self) -> Store:
        return self.plain.transposed()
