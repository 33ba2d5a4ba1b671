"""The geometry of a grid in patches: the size of a patch, the shapes of the arrays, and the seams.

Patches are the equal rectangles into which the `simd` engine cuts a finite grid, so that those in
which nothing changes can sleep. The maps are arrays with an entry for each patch. This file works
out the tables that `patch_kernels` needs before it can step such a grid.

The halo is a border round the grid, as deep as the rule's reach. Where edges are joined, as on a
torus, it copies the cells across the join. A seam is one cell of the halo, its target, together
with the cell of the grid that it copies, its source. Seams are grouped by the patches at their two
ends, and each group has an entry in the border table, so that the kernel can skip all those whose
source is asleep.

If the grid is a finite window on an endless one, its edges along an endless axis are called open.
The border table lists the patches at those too, so that the kernel can stop when one wakes.
"""

from functools import lru_cache

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.grid import Grid, framing, wrap_points
from cellauto._engines.native.jit import VECTOR_BITS, VECTOR_WORDS
from cellauto._engines.rounding import ceil_div, round_up
from cellauto._engines.simd.patch_kernels import (
    AT_OPEN_EDGE,
    BORDER_FIELDS,
    COLUMN,
    END_SEAM,
    FIRST_COLUMN,
    FIRST_ROW,
    FIRST_SEAM,
    ROW,
    TARGET_COLUMN,
    TARGET_ROW,
    Patches,
)

_BIT_PATCH_ROWS = 16
_LEAST_ROWS = 8  # of a patch of bytes, whose height is also a multiple of this
_MOST_ROWS = 128  # unless the rule reaches further


@lru_cache(maxsize=8)
def lay_out_patches(
    grid: Grid,
    reach: tuple[int, int],
    bit_planes: int,
    has_loop: bool,
    open_axes: tuple[bool, bool],
) -> tuple[Box, Patches]:
    """The box of one patch, and a template for a world's `Patches`.

    The template is shared, so the arrays that a run changes are placeholders of the right shape.
    With no `bit_planes`, a cell is a byte. `has_loop` says whether the rule has a generated loop.
    `open_axes` says whether, along x and along y, the grid is only a window on an endless one.
    """
    assert grid.width and grid.height
    rx, ry = reach
    cell_bits = 1 if bit_planes else 8
    planes = max(bit_planes, 1)
    # A patch is a whole number of vectors wide, and at least as wide as the rule's reach.
    patch_words = VECTOR_WORDS * ceil_div(max(rx, 1) * cell_bits, VECTOR_BITS)
    patch_height = _BIT_PATCH_ROWS if bit_planes else _byte_patch_height(ry, has_loop)
    patch = Box(0, 0, 64 * patch_words // cell_bits, patch_height)

    rows = ceil_div(grid.height, patch.height)
    columns = ceil_div(grid.width, patch.width)
    top = max(ry, 1)  # the rows of halo above the grid
    plane_words = patch_words * (columns + 2)  # a spare patch at each end holds the halo
    # The words in a row. `| 1` makes the number of vectors odd, to spread rows over the cache.
    stride = VECTOR_WORDS * ((planes * plane_words // VECTOR_WORDS) | 1)
    map_shape = FIRST_ROW + rows + 1, FIRST_COLUMN + columns + 1

    xs = np.arange(64 * patch_words) // cell_bits  # the cell that each bit of a row belongs to
    outside_grid = xs > (grid.width - 1) % patch.width  # in the last patch of a row
    seen_from_west = xs < rx
    seen_from_east = xs >= patch.width - rx
    masks = np.packbits([seen_from_west, seen_from_east, outside_grid], axis=1, bitorder="little")

    seams, border = _group_seams(grid, reach, patch, open_axes)
    seam_xs, seam_ys = seams[:, :, 0], seams[:, :, 1]
    # The position of each end of each seam, in bits from the start of a buffer of cells.
    seam_bits = 64 * ((seam_ys + top) * stride + patch_words) + seam_xs * cell_bits
    return patch, Patches(
        words=np.broadcast_to(0, (2, rows * patch.height + 2 * top + 2, stride)),
        awake=np.broadcast_to(0, (2, *map_shape)),
        changed=np.broadcast_to(0, map_shape),
        masks=masks.view(np.uint64),
        seams=seam_bits.astype(np.uint64),
        border=np.concatenate([border, *_open_edge_entries(grid, patch, open_axes)]),
        top=top,
        bottom=top + grid.height,
        height=patch.height,
        depth=ry,
        planes=planes,
        plane_stride=8 * plane_words,
        ragged=bool(outside_grid.any()),
        cell_mask=2**cell_bits - 1,
    )


def _byte_patch_height(ry: int, has_loop: bool) -> int:
    """The number of rows in a patch that has a byte for each cell.

    Running sums of neighbours start afresh in each patch, so a long range calls for tall ones.
    """
    preferred_rows = min((2 if has_loop else 8) * ry, _MOST_ROWS)
    return round_up(max(_LEAST_ROWS, preferred_rows, ry), _LEAST_ROWS)


def _group_seams(
    grid: Grid, reach: tuple[int, int], patch: Box, open_axes: tuple[bool, bool]
) -> tuple[Array, Array]:
    """The seams as [seam, source or target, x or y], and a border entry for each group of them."""
    targets = _joined_halo_cells(grid, framing(grid, patch), reach, open_axes)
    sources = np.stack(wrap_points(grid, targets[:, 0], targets[:, 1]), axis=1)
    # For each seam: the row and column of its source's patch, and then those of its target's.
    ends = np.concatenate([_map_positions(at, grid, patch) for at in (sources, targets)], axis=1)
    # Sort into groups with equal `ends`. Within a group, sort by the target's bit in its byte, so
    # that consecutive seams write to different bytes and the processor can overlap the writes.
    order = np.lexsort([targets[:, 0] % 8, *ends.T])
    # The index of the first seam of each group.
    starts = np.flatnonzero(np.diff(ends[order], axis=0, prepend=-1).any(axis=1))
    border = np.zeros((len(starts), BORDER_FIELDS), np.int64)
    border[:, [ROW, COLUMN, TARGET_ROW, TARGET_COLUMN]] = ends[order[starts]]
    border[:, FIRST_SEAM] = starts
    border[:, END_SEAM] = np.append(starts, len(order))[1:]
    return np.stack([sources, targets], axis=1)[order], border


def _joined_halo_cells(
    grid: Grid, frame: Box, reach: tuple[int, int], open_axes: tuple[bool, bool]
) -> Array:
    """The (x, y) of each halo cell that copies one in the grid. Dead and open edges have none."""
    rx, ry = reach
    width, height = frame.width, frame.height
    beside = _points(np.r_[-rx:0, width : width + rx], np.arange(height))
    above_and_below = _points(np.r_[-rx : width + rx], np.r_[-ry:0, height : height + ry])
    joined = [
        cells[:0] if is_open or grid.edges == "dead" else cells
        for cells, is_open in zip((beside, above_and_below), open_axes)
    ]
    return np.concatenate(joined)


def _open_edge_entries(grid: Grid, patch: Box, open_axes: tuple[bool, bool]) -> list[Array]:
    """For each open axis, the border entries of the patches at its two ends."""
    _, _, width, height = framing(grid, patch)
    edges = []
    if open_axes[0]:
        edges.append(_points(np.r_[0, width - 1], np.arange(0, height, patch.height)))
    if open_axes[1]:
        edges.append(_points(np.arange(0, width, patch.width), np.r_[0, height - 1]))
    tables = []
    for cells in edges:
        entries = np.zeros((len(cells), BORDER_FIELDS), np.int64)
        entries[:, [ROW, COLUMN]] = _map_positions(cells, grid, patch)
        entries[:, AT_OPEN_EDGE] = 1
        tables.append(entries)
    return tables


def _map_positions(cells: Array, grid: Grid, patch: Box) -> Array:
    """The (row, column) in the maps of the patch that is nearest to each (x, y)."""
    _, _, width, height = framing(grid, patch)
    inside = np.clip(cells, 0, (width - 1, height - 1))
    positions: Array = inside // (patch.width, patch.height) + (FIRST_COLUMN, FIRST_ROW)
    return positions[:, ::-1]


def _points(xs: Array, ys: Array) -> Array:
    """Every combination of these coordinates, as rows of (x, y)."""
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
