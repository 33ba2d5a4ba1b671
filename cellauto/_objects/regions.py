"""Proving that a pattern has settled when some of it is too large or slow to be a `Body`.

`ash.py` builds objects up from small groups of cells, and gives up on one whose many groups keep
each other going. Here the pattern is cut at its widest gaps into regions, and those again at
narrower gaps. A region has settled if it is plain ash, if its own regions have settled and can
never meet, or else if it comes back whole when it is run alone on the engine.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern, background_phase_of
from cellauto._core.plane import Plane
from cellauto._core.quadtree import distinct_places
from cellauto._core.store import Points
from cellauto._objects.ash import MOST_CELLS, Body, may_meet, separate_bodies, small_enough
from cellauto._objects.pieces import Phase, groups, indices_by_label, points_of
from cellauto._objects.recurrence import find_recurrence
from cellauto._simulation.simulation import Simulation, plan_for, side_run

_MOST_CELLS_IN_REGIONS = 2**21
_NARROW_GAP = 32  # in units of the rule's range; a gap this narrow may lie inside one object
_NARROWEST_GAP = 4
_LONGEST_IN_A_CROWD = 4096  # the period of a region that only narrow gaps set apart


@dataclass(frozen=True, eq=False)
class LargeBody:
    """Cells that come back when alone. Their phases are not kept, but run again when needed."""

    start: Simulation  # at the first phase, and never advanced
    x: int  # the cell that points and boxes are counted from
    y: int
    period: int
    displacement: tuple[int, int]

    @property
    def velocity(self) -> tuple[float, float]:
        dx, dy = self.displacement
        return dx / self.period, dy / self.period

    @cached_property
    def envelope(self) -> Box:
        """The box round all its phases."""
        boxes = filter(None, (pattern.box for pattern in self._patterns()))
        envelope = next(boxes)
        for box in boxes:
            envelope = envelope.union(box)
        return envelope.moved(-self.x, -self.y)

    def phases(self) -> Iterator[Phase]:
        """Each generation of one period, and then the first again."""
        return map(self._phase, self._patterns())

    def points_at(self, generation: int) -> Points:
        """Its cells at any generation, before or after the first."""
        laps, age = divmod(generation, self.period)
        dx, dy = self.displacement
        pattern = self.start.copy().advance(age).pattern
        return self._phase(pattern.moved(laps * dx, laps * dy)).points

    def advanced(self, generations: int) -> LargeBody:
        """The same body, with a later phase as its first."""
        return replace(self, start=self.start.copy().advance(generations))

    def part(self, points: Points) -> LargeBody | None:
        """Some cells of the first phase, if they come back when alone."""
        return _large_body(self.start, self.start.pattern, points, self.x, self.y, self.period)

    def _patterns(self) -> Iterator[Pattern]:
        sim = self.start.copy()
        yield sim.pattern
        plan_for(sim, self.period)
        for _ in range(self.period):
            yield sim.advance(1).pattern

    def _phase(self, pattern: Pattern) -> Phase:
        xs, ys, states = points_of(pattern)
        dx = pattern._plane.x - self.x
        dy = pattern._plane.y - self.y
        return Phase((xs + dx, ys + dy, states), background_phase_of(pattern).seen_from(-dx, -dy))


def _large_body(
    sim: Simulation, pattern: Pattern, points: Points, x: int, y: int, longest: int
) -> LargeBody | None:
    """Some of a pattern's cells, counted from (x, y), if they come back when alone."""
    start = side_run(sim, replace(pattern, _plane=Plane.from_points(*points).moved(x, y)))
    found = find_recurrence(start, longest)
    return LargeBody(start, x, y, *found) if found else None


def settled_regions(
    sim: Simulation, pattern: Pattern, longest_small: int, longest: int
) -> list[Body | LargeBody] | None:
    """The bodies, relative to the pattern's store, if they are all there will ever be.

    This is for a pattern on which `settled_bodies` has failed, with periods up to `longest_small`.
    """
    if not small_enough(pattern, _MOST_CELLS_IN_REGIONS):
        return None
    form = sim.rule.form
    reach = max(form.reach)
    plane = pattern._plane

    def plain_ash(points: Points) -> Sequence[Body] | None:
        if len(points[0]) > MOST_CELLS:
            return None
        return separate_bodies(points, background_phase_of(pattern), form, longest_small)

    def in_regions(points: Points, gap: int) -> list[Body | LargeBody] | None:
        regions, gap = _cut(points, gap, reach)
        most = longest if gap >= _NARROW_GAP * reach else min(longest, _LONGEST_IN_A_CROWD)
        bodies: list[Body | LargeBody] = []
        for region in regions:
            found = plain_ash(region) or in_regions(region, gap) or whole(region, most)
            if not found:
                return None
            bodies += found
        return bodies if bodies and not may_meet(bodies, form) else None

    def whole(points: Points, most: int) -> list[Body | LargeBody] | None:
        body = _large_body(sim, pattern, points, plane.x, plane.y, most)
        return [body] if body else None

    everything = points_of(pattern)
    gap = _NARROW_GAP * reach
    while gap < max(np.ptp(everything[0]), np.ptp(everything[1])):
        gap *= 8
    return in_regions(everything, gap) or whole(everything, longest)


def _cut(points: Points, gap: int, reach: int) -> tuple[list[Points], int]:
    """The regions at the first gap narrower than `gap` that parts the points, and that gap.

    The largest comes first, as it is the likeliest to fail. There are none if no gap will do.
    """
    xs, ys, states = points
    while gap > _NARROWEST_GAP * reach:
        gap //= 8 if gap > _NARROW_GAP * reach else 2
        # Squares stand in for their cells, so that a wide gap does not list every near pair.
        side = gap if gap > _NARROW_GAP * reach else 1
        columns, rows, square_of = distinct_places(xs // side, ys // side)
        labels = np.empty(len(columns), int)
        for label, squares in enumerate(groups(columns, rows, gap // side)):
            labels[squares] = label
        if labels.any():
            regions = sorted(indices_by_label(labels[square_of]), key=len, reverse=True)
            return [(xs[each], ys[each], states[each]) for each in regions], gap
    return [], gap
