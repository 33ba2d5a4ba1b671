"""Proving that a soup has settled, and finding the spaceships that escape one that has not.

This is part of the compiled soup kernel. Both tasks sort the soup's cells, an array [cell, (x, y)],
into groups of nearby cells, and look each group up in the cache of shapes. A group that comes back
when run alone is a *cluster*. It has a *record* in the cache: a row with its period and its
displacement.

The soup has settled if every group is a cluster, and no two can ever meet. To test that, each
cluster gets a *sliding box*, which moves at the cluster's velocity and always contains it.

A spaceship escapes if no cell is ahead of it in its *lanes*. These are parallel strips of the
plane, each 2**LANE_BITS cells wide, that run in its direction of travel.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import as_int64, helper, subroutine
from cellauto._engines.soups.boxes import (
    NEAR,
    distance_between,
    ever_near,
    load_box,
    relative_velocity,
    sliding_box,
    store_box,
)
from cellauto._engines.soups.fates import ESCAPING_SHIP_CELLS, ESCAPING_SHIP_PERIOD, LANE_BITS
from cellauto._engines.soups.groups import (
    CellGroups,
    bounding_box,
    collect_groups,
    join,
    link_cells,
    members,
)
from cellauto._engines.soups.shapes import (
    DX,
    DY,
    PERIOD,
    ObjectWorkspace,
    ShapeCache,
    look_up_shape,
)

# How a proof can end.
PROVED = 0
NOT_PERIODIC = -1  # some group does not come back
WILL_MEET = -2  # all do, but two are on course for each other

_MAX_JOIN_DISTANCE = 32  # cells; how far a group that does not come back looks for others to join
_LANES = 2**12  # lanes are numbered modulo this
_DIRECTIONS = 9  # numbered 3 * dy + dx + 4, where dx and dy are each -1, 0 or 1
_STATIONARY = 4  # the direction with dx = dy = 0
_FAR_BEHIND = -(2**62)


class AshWorkspace(NamedTuple):
    """A soup's groups of cells, and what has been found out about each."""

    groups: CellGroups
    record_numbers: Array  # [group], its row in `ShapeCache.records`; 0 if it is not a cluster
    # [group, (left, top, right, bottom)], a cluster's sliding box or another group's bounding box
    boxes: Array
    fronts: Array  # [direction, lane], how far along the lane its foremost cell lies

    @classmethod
    def with_room(cls, cells: int) -> "AshWorkspace":
        """Allocate the arrays for a soup of at most that many cells."""
        return cls(
            groups=CellGroups.with_room(cells),
            record_numbers=np.empty(cells, np.int64),
            boxes=np.empty((cells, 4), np.int64),
            fronts=np.empty((_DIRECTIONS, _LANES), np.int64),
        )


@subroutine
def find_clusters(
    scratch: ObjectWorkspace, cache: ShapeCache, ash: AshWorkspace, cells: Array, max_period: int
) -> tuple[int, int]:
    """Sort cells into clusters with periods up to `max_period`, and try to prove them settled.

    Returns the number of groups in `ash`, and PROVED, NOT_PERIODIC or WILL_MEET.
    """
    link_cells(ash.groups.parents, cells, as_int64(NEAR), as_int64(0))
    distance = as_int64(NEAR)
    while True:
        count = collect_groups(ash.groups, cells)
        all_periodic = True
        for group in range(count):
            group_cells = ash.groups.cells[members(ash.groups, group)]
            number = look_up_shape(scratch, cache, group_cells, max_period)
            ash.record_numbers[group] = number
            if number:
                box = sliding_box(cache.records[number], group_cells[0, 0], group_cells[0, 1])
            else:
                box = bounding_box(group_cells)
                all_periodic = False
            store_box(ash.boxes[group], box)

        # If any groups are joined, the new ones are looked up in the next pass.
        if all_periodic:
            joins = _join_close_clusters(ash, cache.records, count)
            if joins <= 0:  # either WILL_MEET, or there was nothing to join
                return count, WILL_MEET if joins else PROVED
        else:
            joins = 0
            while not joins and distance < _MAX_JOIN_DISTANCE:
                distance *= 2
                joins = _join_aperiodic_groups(ash, count, distance)
            if not joins:
                return count, NOT_PERIODIC


@subroutine
def _join_close_clusters(ash: AshWorkspace, records: Array, count: int) -> int:
    """Join close clusters of the same velocity. Returns the number of joins, or WILL_MEET."""
    joins = 0
    for i in range(count):
        record = records[ash.record_numbers[i]]
        if record[PERIOD] <= 1 and not (record[DX] or record[DY]):
            continue  # a still life never leaves its own cells, so only others can come near it
        for j in range(count):
            velocity = relative_velocity(record, records[ash.record_numbers[j]])
            if velocity[0] or velocity[1]:
                if ever_near(load_box(ash.boxes[i]), load_box(ash.boxes[j]), velocity):
                    return WILL_MEET
            elif distance_between(load_box(ash.boxes[i]), load_box(ash.boxes[j])) <= NEAR:
                joins += join(ash.groups.parents, ash.groups.roots[i], ash.groups.roots[j])
    return joins


@subroutine
def _join_aperiodic_groups(ash: AshWorkspace, count: int, distance: int) -> int:
    """Join each group that does not come back to every group within that distance.

    Together they may be an oscillator. Returns the number of joins.
    """
    joins = 0
    for i in range(count):
        if ash.record_numbers[i]:
            continue
        for j in range(count):
            if distance_between(load_box(ash.boxes[i]), load_box(ash.boxes[j])) <= distance:
                joins += join(ash.groups.parents, ash.groups.roots[i], ash.groups.roots[j])
    return joins


@subroutine
def find_escaping_ships(
    scratch: ObjectWorkspace, cache: ShapeCache, ash: AshWorkspace, cells: Array
) -> int:
    """Sort cells into groups, and find those that are spaceships with nothing ahead of them.

    Returns the number of groups. `ash.record_numbers` is 0 for all but the escaping ships. To save
    time, a group is run alone only if it is foremost in its lanes for some direction.
    """
    link_cells(ash.groups.parents, cells, as_int64(NEAR), as_int64(0))
    count = collect_groups(ash.groups, cells)
    for direction in range(_DIRECTIONS):
        fronts = ash.fronts[direction]
        for lane in range(_LANES):
            fronts[lane] = _FAR_BEHIND
        if direction != _STATIONARY and count != 1:
            for i in range(len(cells)):
                lane, progress = _lane_and_progress(cells, i, direction)
                fronts[lane] = max(fronts[lane], progress)

    for group in range(count):
        ash.record_numbers[group] = 0
        group_cells = ash.groups.cells[members(ash.groups, group)]
        if len(group_cells) > ESCAPING_SHIP_CELLS:
            continue
        for direction in range(_DIRECTIONS):
            if _leads_its_lanes(ash.fronts, group_cells, direction):
                number = look_up_shape(scratch, cache, group_cells, as_int64(ESCAPING_SHIP_PERIOD))
                if direction == _direction_of(cache.records[number]):
                    ash.record_numbers[group] = number
    return count


@helper
def _direction_of(record: Array) -> int:
    """The direction in which a cluster travels."""
    dx: int = min(max(record[DX], -1), 1)
    dy: int = min(max(record[DY], -1), 1)
    return 3 * dy + dx + _STATIONARY


@helper
def _lane_and_progress(cells: Array, i: int, direction: int) -> tuple[int, int]:
    """A cell's lane for one direction of travel, and how far along that lane it lies."""
    dx, dy = direction % 3 - 1, direction // 3 - 1
    x, y = cells[i, 0], cells[i, 1]
    sideways = dx * y - dy * x  # the cross product, which stays the same along the direction
    return (sideways >> LANE_BITS) & (_LANES - 1), dx * x + dy * y


@helper
def _leads_its_lanes(fronts: Array, cells: Array, direction: int) -> bool:
    """Whether a group's foremost cell is as far ahead as any cell in the lanes that it covers."""
    group_front = lanes_front = _FAR_BEHIND
    for i in range(len(cells)):
        lane, progress = _lane_and_progress(cells, i, direction)
        group_front = max(group_front, progress)
        lanes_front = max(lanes_front, fronts[direction, lane])
    return direction != _STATIONARY and group_front >= lanes_front
