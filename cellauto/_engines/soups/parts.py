"""Splitting a periodic cluster into objects: the smallest parts that run alone as they do in it.

This is part of the compiled soup kernel. The parts start as islands of touching cells, and are kept
in a union-find structure (`parents`). The cluster is then run for one period on a grid of labels,
in which each live cell names its part. Wherever stepping each part alone would give a cell another
state than stepping them together, all the parts in that cell's 3x3 block are joined. One join can
call for another, so the period is run again until nothing changes.

`cells` is the cluster's first phase, as an array [cell, (x, y)]. `record` is its row in the cache
of shapes, with its period, its displacement, and the box round all its phases relative to cells[0].
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import as_int64, helper, subroutine
from cellauto._engines.soups.apgcodes import ApgcodeWorkspace, add_object
from cellauto._engines.soups.groups import (
    CellGroups,
    collect_groups,
    join,
    link_cells,
    members,
    root_of,
)
from cellauto._engines.soups.shapes import (
    BOX_MARGIN,
    DX,
    DY,
    END_OBJECT,
    FIRST_OBJECT,
    LARGEST_BOX,
    LEFT,
    OBJECTS,
    PERIOD,
    TOP,
    ObjectWorkspace,
    ShapeCache,
    size_with_margin,
)


class SplittingWorkspace(NamedTuple):
    """What the kernel needs to split clusters under one rule.

    A *block* is the 3x3 cells round a cell, as nine bits: highest first, in reading order.
    """

    parts: CellGroups
    tables: Array  # [generation % 2, block], the next state; all states are XOR the background
    hexagonal: int  # 1 or 0
    # Two grids, for this generation and the next. A *place* in one is the index x * height + y.
    # A label is 0 for a dead cell. For a live one, it is 1 more than the index of some cell of its
    # part in the first phase.
    labels: Array
    encoder: ApgcodeWorkspace

    @classmethod
    def new(
        cls, cells: int, tables: Array, hexagonal: bool, encoder: ApgcodeWorkspace
    ) -> "SplittingWorkspace":
        """Allocate the arrays for a cluster of at most that many cells."""
        labels = np.empty((2, LARGEST_BOX), np.int32)
        return cls(CellGroups.with_room(cells), tables, int(hexagonal), labels, encoder)


@subroutine
def split_into_objects(
    scratch: ObjectWorkspace,
    cache: ShapeCache,
    splitter: SplittingWorkspace,
    cells: Array,
    record: Array,
) -> None:
    """Add a cluster's objects to the cache, and note in the cluster's record which they are."""
    parts = splitter.parts
    link_cells(parts.parents, cells, as_int64(1), splitter.hexagonal)
    count = collect_groups(parts, cells)
    previous_count = 0
    while count not in (1, previous_count):  # until one part is left, or a pass joins none
        previous_count = count
        count = _join_interacting_parts(splitter, cells, record, count)
    record[FIRST_OBJECT] = cache.used[OBJECTS]
    for part in range(collect_groups(parts, cells)):
        part_cells = parts.cells[members(parts, part)]
        add_object(scratch, cache, splitter.encoder, part_cells, record[PERIOD])
    record[END_OBJECT] = cache.used[OBJECTS]


@subroutine
def _join_interacting_parts(
    splitter: SplittingWorkspace, cells: Array, record: Array, count: int
) -> int:
    """Run one period, joining the parts that affect each other. Returns how many are left."""
    parents = splitter.parts.parents
    width, height = size_with_margin(record)
    # Cell (x, y) of the soup is at origin + x * height + y.
    left = cells[0, 0] + record[LEFT] - BOX_MARGIN
    top = cells[0, 1] + record[TOP] - BOX_MARGIN
    origin = -left * height - top
    old = splitter.labels[0]
    new = splitter.labels[1]
    for place in range(width * height):
        old[place] = new[place] = 0
    for i in range(len(cells)):
        old[origin + cells[i, 0] * height + cells[i, 1]] = i + 1

    for generation in range(record[PERIOD]):
        table = splitter.tables[generation % 2]
        # The block slides down each column. The empty margin lets it wrap to the next column.
        block = 0
        for place in range(height, (width - 1) * height - 1):
            south_west = old[place + 1 - height] > 0
            south = old[place + 1] > 0
            south_east = old[place + 1 + height] > 0
            # Shift in the new bottom row of three bits, and drop the old top row.
            block = (block << 3 | south_west << 2 | south << 1 | south_east) & 0o777
            label, joins = _next_label(parents, table, old, place, height, block)
            new[place] = label
            count -= joins
        if count == 1:
            return count
        old, new = new, old

    # One part may produce another, as a ship produces its sparks. So join each cell of the first
    # phase with the part that has produced the same cell one period later.
    origin += record[DX] * height + record[DY]
    for i in range(len(cells)):
        label_after_period = old[origin + cells[i, 0] * height + cells[i, 1]]
        count -= join(parents, i, label_after_period - 1)
    return count


@helper
def _place_of_bit(centre: int, height: int, bit: int) -> int:
    """The place of the cell that one bit of a block stands for: 0 is south-east, 8 north-west."""
    dx, dy = 1 - bit % 3, 1 - bit // 3
    return centre + dx * height + dy


@helper
def _next_label(
    parents: Array, table: Array, labels: Array, place: int, height: int, block: int
) -> tuple[int, int]:
    """Step one cell, and return its next label and the number of joins that it called for.

    The parts in its block are independent here if exactly one would make it alive alone, or, where
    it is to be dead, if none would.
    """
    parts_making_it_alive = 0
    owner = 0  # one of those parts, or else any part in the block
    remaining = block  # the live cells whose part has not been tried yet
    while remaining:
        # Pick out the bits of one part.
        part = -1
        part_block = 0
        for bit in range(9):
            if remaining >> bit & 1:
                root = root_of(parents, labels[_place_of_bit(place, height, bit)] - 1)
                if part < 0 or root == part:
                    part = root
                    part_block |= 1 << bit
        remaining ^= part_block
        parts_making_it_alive += table[part_block]
        if table[part_block] or not parts_making_it_alive:
            owner = part
    joins = 0
    if parts_making_it_alive != table[block]:
        for bit in range(9):
            if block >> bit & 1:
                joins += join(parents, owner, labels[_place_of_bit(place, height, bit)] - 1)
    return (owner + 1) * table[block], joins  # the label is 0 if the cell is to be dead
