"""Deciding whether periodic clusters of cells can ever meet, without running them.

This is part of the compiled soup kernel. Each cluster gets a *sliding box*, which moves evenly at
the cluster's velocity and is large enough to hold it at all times. Two clusters can meet only if
their boxes come near each other.

A `record` is the cluster's row in the kernel's cache of shapes. It holds the PERIOD, the
displacement per period (DX, DY), and the bounding box of all the phases of one period (LEFT, TOP,
RIGHT, BOTTOM). That box is relative to the cluster's *first cell*, the leftmost of its top row.
"""

from cellauto._core.box import Array
from cellauto._engines.native.jit import helper
from cellauto._engines.soups.shapes import BOTTOM, DX, DY, LEFT, PERIOD, RIGHT, TOP

NEAR = 2  # at this distance, cells share a neighbour
_END_OF_TIME = 1e30

Sides = tuple[int, int, int, int]  # left, top, right and bottom, all inclusive


@helper
def load_box(row: Array) -> Sides:
    """Read a box from a row of four integers."""
    return row[0], row[1], row[2], row[3]


@helper
def store_box(row: Array, box: Sides) -> None:
    """Write a box to a row of four integers."""
    row[0], row[1], row[2], row[3] = box


@helper
def sliding_box(record: Array, x: int, y: int) -> Sides:
    """The sliding box of a cluster whose first cell is now at (x, y).

    It is the box round one period, stretched backwards by one period's travel.
    """
    return (
        x + record[LEFT] - max(record[DX], 0),
        y + record[TOP] - max(record[DY], 0),
        x + record[RIGHT] - min(record[DX], 0),
        y + record[BOTTOM] - min(record[DY], 0),
    )


@helper
def distance_between(one: Sides, other: Sides) -> int:
    """How far apart two boxes are, along whichever axis has the wider gap."""
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3])


@helper
def relative_velocity(record: Array, other: Array) -> tuple[int, int]:
    """The first cluster's velocity minus the other's, times both periods to keep it in integers."""
    return (
        record[DX] * other[PERIOD] - other[DX] * record[PERIOD],
        record[DY] * other[PERIOD] - other[DY] * record[PERIOD],
    )


@helper
def ever_near(moving: Sides, fixed: Sides, velocity: tuple[int, int]) -> bool:
    """Whether a moving box ever comes NEAR a fixed one. Only the velocity's direction matters.

    Along each axis they are near for one interval of time, and those intervals must overlap.
    """
    start = 0.0
    end = _END_OF_TIME
    for axis in range(2):
        # Along this axis, a box runs from box[axis] to box[axis + 2]. The boxes are near while the
        # moving one has travelled between these two distances.
        least_move = fixed[axis] - moving[axis + 2] - NEAR
        most_move = fixed[axis + 2] - moving[axis] + NEAR
        if velocity[axis]:
            one_time = least_move / velocity[axis]
            other_time = most_move / velocity[axis]
            start = max(start, min(one_time, other_time))
            end = min(end, max(one_time, other_time))
        elif not least_move <= 0 <= most_move:
            return False
    return start <= end
