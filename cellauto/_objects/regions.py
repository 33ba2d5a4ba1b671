"""Proving that a pattern has settled when some of its objects are very large or slow.

`ash.py` builds clusters up from small groups of cells, and gives up on an object whose many groups
keep each other going. Here the pattern is cut at its widest gaps into regions, and those again at
narrower gaps. A region has settled if it is plain ash, if its own regions have settled and can
never meet, or else if it comes back whole when it is run alone on the engine.

*Plain ash* is what `ash.py` can prove by itself. Cells are passed as `Points`, three arrays
(xs, ys, states).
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
from cellauto._objects.ash import (
    MOST_CELLS,
    Cluster,
    independent_clusters,
    is_small_enough_to_split,
)
from cellauto._objects.collisions import may_meet
from cellauto._objects.connectivity import group_by_distance, indices_by_label
from cellauto._objects.recurrence import find_recurrence
from cellauto._objects.shapes import Phase, points_of
from cellauto._simulation.simulation import Simulation, plan_for, side_run

_MOST_CELLS_IN_REGIONS = 2**21
_NARROW_GAP = 32  # in units of the rule's range; a gap this narrow may lie inside one object
_NARROWEST_GAP = 4
_WIDE_GAP_RATIO = 8  # a wide gap is divided by this for the next try; a narrow one is halved
_LONGEST_CROWDED_PERIOD = 4096  # the period limit for a region that only narrow gaps set apart


@dataclass(frozen=True, eq=False)
class LargeCluster:
    """Cells that come back when alone. Their phases are not kept, but run again when needed."""

    start: Simulation  # at the first phase, and never advanced
    x: int  # the origin of the coordinates in its points and boxes
    y: int
    period: int
    displacement: tuple[int, int]

    @property
    def velocity(self) -> tuple[float, float]:
        """In cells a generation."""
        dx, dy = self.displacement
        return dx / self.period, dy / self.period

    @cached_property
    def envelope(self) -> Box:
        """The bounding box of all its phases together."""
        boxes = filter(None, (pattern.box for pattern in self._run_one_period()))
        envelope = next(boxes)
        for box in boxes:
            envelope = envelope.union(box)
        return envelope.moved(-self.x, -self.y)

    def phases(self) -> Iterator[Phase]:
        """Each generation of one period, and then the first again."""
        return map(self._as_phase, self._run_one_period())

    def points_at(self, generation: int) -> Points:
        """Its live cells at any generation, before or after the first."""
        periods, age = divmod(generation, self.period)
        dx, dy = self.displacement
        pattern = self.start.copy().advance(age).pattern
        return self._as_phase(pattern.moved(periods * dx, periods * dy)).points

    def starting_at(self, generation: int) -> LargeCluster:
        """The same cluster, with a later phase as its first."""
        return replace(self, start=self.start.copy().advance(generation))

    def part(self, points: Points) -> LargeCluster | None:
        """Some cells of the first phase as a cluster of their own, if they come back when alone."""
        return _run_alone(self.start, self.start.pattern, points, self.x, self.y, self.period)

    def _run_one_period(self) -> Iterator[Pattern]:
        sim = self.start.copy()
        yield sim.pattern
        plan_for(sim, self.period)
        for _ in range(self.period):
            yield sim.advance(1).pattern

    def _as_phase(self, pattern: Pattern) -> Phase:
        xs, ys, states = points_of(pattern)
        dx = pattern._plane.x - self.x
        dy = pattern._plane.y - self.y
        return Phase(
            (xs + dx, ys + dy, states), background_phase_of(pattern).with_origin_at(-dx, -dy)
        )


def _run_alone(
    sim: Simulation, pattern: Pattern, points: Points, x: int, y: int, max_period: int
) -> LargeCluster | None:
    """Some of a pattern's cells, relative to (x, y), as a cluster if they come back when alone."""
    start = side_run(sim, replace(pattern, _plane=Plane.from_points(*points).moved(x, y)))
    found = find_recurrence(start, max_period)
    return LargeCluster(start, x, y, *found) if found else None


def settled_regions(
    sim: Simulation, pattern: Pattern, max_small_period: int, max_period: int
) -> list[Cluster | LargeCluster] | None:
    """A pattern's clusters, relative to its store, or None if it cannot be proved to be ash.

    This is for a pattern on which `settled_clusters` has failed. Small clusters may have periods up
    to `max_small_period`, and large ones up to `max_period`.
    """
    if not is_small_enough_to_split(pattern, _MOST_CELLS_IN_REGIONS):
        return None
    form = sim.rule.form
    reach = max(form.reach)
    plane = pattern._plane

    def as_plain_ash(points: Points) -> Sequence[Cluster] | None:
        if len(points[0]) > MOST_CELLS:
            return None
        return independent_clusters(points, background_phase_of(pattern), form, max_small_period)

    def as_regions(points: Points, gap: int) -> list[Cluster | LargeCluster] | None:
        regions, gap = _cut_into_regions(points, gap, reach)
        period_limit = (
            max_period if gap >= _NARROW_GAP * reach else min(max_period, _LONGEST_CROWDED_PERIOD)
        )
        clusters: list[Cluster | LargeCluster] = []
        for region in regions:
            found = (
                as_plain_ash(region)
                or as_regions(region, gap)
                or as_one_cluster(region, period_limit)
            )
            if not found:
                return None
            clusters += found
        return clusters if clusters and not may_meet(clusters, form) else None

    def as_one_cluster(points: Points, period_limit: int) -> list[Cluster | LargeCluster] | None:
        cluster = _run_alone(sim, pattern, points, plane.x, plane.y, period_limit)
        return [cluster] if cluster else None

    everything = points_of(pattern)
    extent = max(np.ptp(everything[0]), np.ptp(everything[1]))
    gap = _NARROW_GAP * reach
    while gap < extent:
        gap *= _WIDE_GAP_RATIO
    return as_regions(everything, gap) or as_one_cluster(everything, max_period)


def _cut_into_regions(points: Points, gap: int, reach: int) -> tuple[list[Points], int]:
    """Narrow the gap until it parts the points. Returns the regions, and the gap that did so.

    The largest region comes first, as it is the likeliest not to have settled. The list is empty if
    even the narrowest gap does not part the points.
    """
    xs, ys, states = points
    while gap > _NARROWEST_GAP * reach:
        gap //= _WIDE_GAP_RATIO if gap > _NARROW_GAP * reach else 2
        # For a wide gap, group the occupied squares of that side rather than the cells themselves,
        # since there would be far too many pairs of cells within the gap.
        side = gap if gap > _NARROW_GAP * reach else 1
        columns, rows, square_of_cell = distinct_places(xs // side, ys // side)
        labels = np.empty(len(columns), int)
        for label, squares in enumerate(group_by_distance(columns, rows, gap // side)):
            labels[squares] = label
        if labels.any():  # there is more than one group
            regions = sorted(indices_by_label(labels[square_of_cell]), key=len, reverse=True)
            return [(xs[region], ys[region], states[region]) for region in regions], gap
    return [], gap
