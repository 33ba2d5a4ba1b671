"""Sorting a list of cells into groups, by union-find.

This is part of the compiled soup kernel. A list of cells is an array [cell, (x, y)] in reading
order, that is, sorted by y and then by x. A cell is named by its index in the list.

`link_cells` makes the first groups, from the cells that lie close together. `join` merges any two
groups, and `collect_groups` then lists each group's cells. A group's root is always its first cell.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import helper, subroutine


class CellGroups(NamedTuple):
    """A partition of a list of cells. `collect_groups` derives the other arrays from `parents`."""

    parents: Array  # [cell], an earlier cell of its group, or itself for the root
    numbers: Array  # [cell], the number of its group
    roots: Array  # [group], its first cell
    ends: Array  # [group], where it ends in `cells`
    cells: Array  # [cell, (x, y)], sorted by group, and in reading order within each

    @classmethod
    def with_room(cls, cells: int) -> "CellGroups":
        """Allocate the arrays for a list of at most that many cells."""
        parents, numbers, roots, ends = np.empty((4, cells), np.int64)
        return cls(parents, numbers, roots, ends, np.empty((cells, 2), np.int64))


@helper
def root_of(parents: Array, cell: int) -> int:
    """Find the first cell of a cell's group, and shorten the path to it."""
    while parents[cell] != cell:
        parents[cell] = parents[parents[cell]]
        cell = parents[cell]
    return cell


@helper
def join(parents: Array, one: int, other: int) -> bool:
    """Merge the groups of two cells, and say whether they were different."""
    one = root_of(parents, one)
    other = root_of(parents, other)
    parents[max(one, other)] = min(one, other)
    return one != other


@helper
def _place(cells: Array, i: int) -> int:
    """A cell's position as one number, y * 2**32 + x, which rises in reading order."""
    place: int = (cells[i, 1] << 32) + cells[i, 0]
    return place


@subroutine
def link_cells(parents: Array, cells: Array, distance: int, hexagonal: int) -> None:
    """Start afresh, and join the cells that lie within that distance along both axes.

    The cells must be in reading order. If `hexagonal` is 1, the search in the rows above stops one
    cell short on the right, since a hexagonal cell has no north-east neighbour.
    """
    # First, join each cell to the one before it in its row.
    for i in range(len(cells)):
        in_same_row = i > 0 and cells[i - 1, 1] == cells[i, 1]
        if in_same_row and cells[i, 0] - cells[i - 1, 0] <= distance:
            parents[i] = parents[i - 1]
        else:
            parents[i] = i
    # Then join it to the cells in each of the rows above. As `i` moves through the list, a second
    # index, `above`, scans the cells that are `rows_up` rows higher and within `distance` columns.
    for rows_up in range(1, distance + 1):
        above = 0
        last_place = 0
        for i in range(len(cells)):
            place = ((cells[i, 1] - rows_up) << 32) + cells[i, 0]  # the `_place` straight above
            # Move `above` back to the start of this cell's range. That is needless if the previous
            # cell is close: the two are joined already, and it has scanned the cells they share.
            if place - last_place > distance or not i:
                while above and _place(cells, above - 1) >= place - distance:
                    above -= 1
            while _place(cells, above) <= place + distance - hexagonal:
                if _place(cells, above) >= place - distance and parents[i] != parents[above]:
                    join(parents, i, above)
                above += 1
            last_place = place


@subroutine
def collect_groups(groups: CellGroups, cells: Array) -> int:
    """Number the groups, copy the cells out group by group, and return the number of groups.

    This is a counting sort. `ends` holds each group's size, then its start, and at last its end.
    """
    count = 0
    for i in range(len(cells)):
        if groups.parents[i] == i:
            groups.numbers[i] = count
            groups.roots[count] = i
            groups.ends[count] = 0
            count += 1
        groups.numbers[i] = groups.numbers[groups.parents[i]]
        groups.ends[groups.numbers[i]] += 1
    start = 0
    for group in range(count):
        size = groups.ends[group]
        groups.ends[group] = start
        start += size
    for i in range(len(cells)):
        position = groups.ends[groups.numbers[i]]
        groups.cells[position, 0] = cells[i, 0]
        groups.cells[position, 1] = cells[i, 1]
        groups.ends[groups.numbers[i]] += 1
    return count


@helper
def members(groups: CellGroups, group: int) -> slice:
    """The slice of `groups.cells` that holds one group."""
    return slice(groups.ends[group - 1] if group else 0, groups.ends[group])


@helper
def bounding_box(cells: Array) -> tuple[int, int, int, int]:
    """The left, top, right and bottom, all inclusive, of cells that are in reading order."""
    left = right = cells[0, 0]
    for i in range(len(cells)):
        left = min(left, cells[i, 0])
        right = max(right, cells[i, 0])
    return left, cells[0, 1], right, cells[len(cells) - 1, 1]
