"""Proving that a soup has settled, and finding the ships that escape one that has not."""

from typing import NamedTuple

from cellauto._core.box import Array
from cellauto._engines.native.jit import helper, subroutine, widened
from cellauto._engines.soups.boxes import NEAR, closing, ever_near, gap, sides, sliding_box
from cellauto._engines.soups.fates import LANE_BITS, LARGEST_ESCAPER, LONGEST_ESCAPER
from cellauto._engines.soups.groups import Groups, box_of, join, link, members, sort_out
from cellauto._engines.soups.shapes import DX, DY, PERIOD, ObjectWorkspace, ShapeCache, recall

LOST, WILL_MEET = -1, -2
LANES = 2**12  # before they repeat
_FURTHEST_HOP = 32


class Ash(NamedTuple):
    groups: Groups
    bodies: Array  # [group], its record, or 0
    boxes: Array  # [group, side]
    fronts: Array  # [3 * dy + dx + 4, lane], how far the foremost cell has got


@subroutine
def _join_neighbours(ash: Ash, records: Array, count: int) -> int:
    """Join close bodies that keep pace. Gives how many were joined, or WILL_MEET."""
    joined = 0
    for i in range(count):
        a = records[ash.bodies[i]]
        for j in range(count if a[PERIOD] > 1 or a[DX] or a[DY] else 0):
            velocity = closing(a, records[ash.bodies[j]])
            if velocity[0] or velocity[1]:
                if ever_near(sides(ash.boxes[i]), sides(ash.boxes[j]), velocity):
                    return WILL_MEET
            elif gap(sides(ash.boxes[i]), sides(ash.boxes[j])) <= NEAR:
                joined += join(ash.groups.parents, ash.groups.heads[i], ash.groups.heads[j])
    return joined


@subroutine
def _join_lost(ash: Ash, count: int, hop: int) -> int:
    """With what lies round it, a group that does not come back may be an oscillator."""
    joined = 0
    for i in range(count):
        for j in range(0 if ash.bodies[i] else count):
            if gap(sides(ash.boxes[i]), sides(ash.boxes[j])) <= hop:
                joined += join(ash.groups.parents, ash.groups.heads[i], ash.groups.heads[j])
    return joined


@subroutine
def find_bodies(
    bench: ObjectWorkspace, memory: ShapeCache, ash: Ash, cells: Array, longest: int
) -> tuple[int, int]:
    """The number of groups, and 0 if they are all there will ever be, or else LOST or WILL_MEET."""
    link(ash.groups.parents, cells, widened(NEAR), widened(0))
    hop = widened(NEAR)
    while True:
        count, lost = sort_out(ash.groups, cells), False
        for group in range(count):
            own = ash.groups.cells[members(ash.groups, group)]
            ash.bodies[group] = recall(bench, memory, own, longest)
            record, box = memory.records[ash.bodies[group]], ash.boxes[group]
            box[0], box[1], box[2], box[3] = (
                sliding_box(record, own[0, 0], own[0, 1]) if ash.bodies[group] else box_of(own)
            )
            lost |= not ash.bodies[group]
        joined = 0 if lost else _join_neighbours(ash, memory.records, count)
        while lost and not joined and hop < _FURTHEST_HOP:
            hop *= 2
            joined = _join_lost(ash, count, hop)
        if joined <= 0:
            return count, LOST if lost else joined


@helper
def _progress(cells: Array, i: int, way: int) -> tuple[int, int]:
    """A cell's lane for one way of travel, and how far along that it lies."""
    dx, dy, x, y = way % 3 - 1, way // 3 - 1, cells[i, 0], cells[i, 1]
    return dx * y - dy * x >> LANE_BITS & LANES - 1, dx * x + dy * y


@helper
def _leads(fronts: Array, cells: Array, way: int) -> bool:
    own = others = -(2**62)
    for i in range(len(cells)):
        lane, along = _progress(cells, i, way)
        own, others = max(own, along), max(others, fronts[way, lane])
    return way != 4 and own >= others


@subroutine
def escaping_ships(bench: ObjectWorkspace, memory: ShapeCache, ash: Ash, cells: Array) -> int:
    """Give records to the ships with nothing ahead in their lanes. Gives the number of groups."""
    link(ash.groups.parents, cells, widened(NEAR), widened(0))
    count = sort_out(ash.groups, cells)
    for way in range(9):
        fronts = ash.fronts[way]
        for lane in range(LANES):
            fronts[lane] = -(2**62)
        for i in range(0 if way == 4 or count == 1 else len(cells)):
            lane, along = _progress(cells, i, way)
            fronts[lane] = max(fronts[lane], along)
    for group in range(count):
        own, ash.bodies[group] = ash.groups.cells[members(ash.groups, group)], 0
        for way in range(9 if len(own) <= LARGEST_ESCAPER else 0):
            if _leads(ash.fronts, own, way):
                number = recall(bench, memory, own, widened(LONGEST_ESCAPER))
                dx, dy = memory.records[number, DX], memory.records[number, DY]
                if way == 3 * (min(max(dy, -1), 1) + 1) + min(max(dx, -1), 1) + 1:
                    ash.bodies[group] = number
    return count
