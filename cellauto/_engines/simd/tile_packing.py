"""Converting between a pattern's cells and the tiles of bits that the `simd` engine steps.

A tile is a square of SIDE = 48 cells, held as 48 words, one for each row. A row's cells are the
middle six bytes of its word, with the first cell lowest. A tile's place is its (column, row),
counted in tiles. Sparse patterns are converted by way of blocks, the squares of BLOCK = 8 cells
that a quadtree is made of, so a tile is 6 by 6 blocks and a row of a block is one byte.

`pack_tiles` makes tiles from a pattern. `TileStore` goes the other way, but only when it must.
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

_BLOCKS_PER_SIDE = SIDE // BLOCK  # of a tile
_CELL_BYTES = np.s_[..., 1 : 1 + _BLOCKS_PER_SIDE]  # selects the bytes of a word that hold cells
# A snapshot unpacks to a bitmap if its bounding box is small or well filled, and otherwise to a
# quadtree. These are the most tiles that the box may cover in each case.
_SMALL_BOX_TILES = 900
_BOX_TILES_PER_OCCUPIED_TILE = 4
_FEW_POINTS = 2**16  # up to this many live cells are listed straight from the tiles


def pack_tiles(plane: Plane) -> PlacedTiles:
    """A plane's occupied tiles as words [tile, y], placed from the corner of its store."""
    store = plane.store.plain
    if isinstance(store, Raster) and plane.box:
        bands = (_pack_band(store, band) for band in store.frame.bands(SIDE))
        columns, rows, as_bytes = map(np.concatenate, zip(*bands))
    else:
        xs, ys, blocks = plane.int64_blocks()
        # `xs` and `ys` are counted in blocks, and `tile` is the index of each block's tile.
        # `as_bytes` is [tile, row of blocks, y in the block, byte of the word].
        columns, rows, tile = distinct_places(xs // _BLOCKS_PER_SIDE, ys // _BLOCKS_PER_SIDE)
        as_bytes = np.zeros((len(columns), _BLOCKS_PER_SIDE, BLOCK, 8), np.uint8)
        packed = np.packbits(blocks.reshape(-1, BLOCK**2), axis=1, bitorder="little")
        as_bytes[_CELL_BYTES][tile, ys % _BLOCKS_PER_SIDE, :, xs % _BLOCKS_PER_SIDE] = packed
    return columns, rows, as_bytes.reshape(-1, 8 * SIDE).view(np.int64)


def _pack_band(store: Raster, band: Box) -> PlacedTiles:
    """The occupied tiles in a horizontal strip of a raster, as bytes [tile, y, byte]."""
    across = ceil_div(band.width, SIDE)
    down = ceil_div(band.height, SIDE)
    cells = store.window(Box(0, band.y, SIDE * across, SIDE * down))
    packed_rows = np.packbits(cells, axis=1, bitorder="little")
    packed = packed_rows.reshape(down, SIDE, across, _BLOCKS_PER_SIDE)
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
    top_state = 1  # the highest state that a cell can have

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
        if across * down <= max(_SMALL_BOX_TILES, _BOX_TILES_PER_OCCUPIED_TILE * len(columns)):
            packed = np.zeros((down, SIDE, across, _BLOCKS_PER_SIDE), np.uint8)
            packed[rows, :, columns] = as_bytes.reshape(-1, SIDE, 8)[_CELL_BYTES]
            return Bitmap(packed.reshape(SIDE * down, -1), SIDE * across)
        # [tile, row of blocks, y in the block, column of blocks]
        packed = as_bytes.reshape(-1, _BLOCKS_PER_SIDE, BLOCK, 8)[_CELL_BYTES]
        tile, block_y, block_x = np.nonzero(packed.any(axis=2))
        blocks = np.unpackbits(packed[tile, block_y, :, block_x], axis=1, bitorder="little")
        xs = _BLOCKS_PER_SIDE * columns[tile] + block_x
        ys = _BLOCKS_PER_SIDE * rows[tile] + block_y
        return Quadtree.from_blocks(xs, ys, blocks.reshape(-1, BLOCK, BLOCK))

    def live_in_both(self, other: Store, dx: int, dy: int) -> int | None:
        """Count the cells that are live both here and in a store whose corner is at (dx, dy).

        None means that the tiles do not line up, so the caller must count in another way.
        """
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
        """The live cells in reading order, as arrays of (xs, ys, states)."""
        if self.population > _FEW_POINTS:
            yield from self.plain.points()
            return
        tile, y = np.nonzero(self.words)
        as_bytes = self.words[tile, y, None].view(np.uint8)[_CELL_BYTES]
        # For each live cell: which of those non-empty rows it is in, and its x in the tile.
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
