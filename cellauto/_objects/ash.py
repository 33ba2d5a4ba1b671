"""Proving that a pattern is ash: periodic clusters of cells that will never meet.

The cells are sorted into groups by distance, and each group is run alone. A group that comes back
is a cluster. If every cell lies in a cluster, and no two clusters can ever come near each other,
then the pattern will do nothing new.

Cells are passed as `Points`, three arrays (xs, ys, states). A `BackgroundPhase` is the state of the
empty space round them, with the parity of their time and place. A `Cycle` holds all the phases of
something that comes back, and `max_period` is the longest period that is looked for.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.forms import Form
from cellauto._core.parity import BackgroundPhase
from cellauto._core.pattern import Pattern, background_phase_of
from cellauto._core.store import Points
from cellauto._objects.collisions import SlidingBoxes
from cellauto._objects.connectivity import group_by_distance
from cellauto._objects.shapes import (
    LARGEST_SHAPE,
    Cycle,
    PlacedShape,
    cycle_of,
    join_shapes,
    points_of,
)

MOST_CELLS = 200_000
_MAX_COORDINATE = 2**50  # below this, distances stay exact in floating point
_NO_CLUSTER = -1
_MOST_FAILURES = 8  # groups that do not come back, before a proof is given up
# The distances at which cells are grouped, in turn, in units of the rule's range. At 2, cells can
# share a neighbour.
_DISTANCES = (2, 4, 8, 16, 32)


class Cluster(NamedTuple):
    """A still life, oscillator or spaceship, or several that lie too close to tell apart yet."""

    cycle: Cycle
    x: int  # the corner of its first phase
    y: int

    @property
    def period(self) -> int:
        return self.cycle.period

    @property
    def displacement(self) -> tuple[int, int]:
        return self.cycle.displacement

    @property
    def envelope(self) -> Box:
        """The bounding box of every phase of the first period."""
        return self.cycle.envelope.moved(self.x, self.y)

    @property
    def moves(self) -> bool:
        return self.cycle.displacement != (0, 0)

    @property
    def velocity(self) -> tuple[float, float]:
        """In cells a generation."""
        dx, dy = self.cycle.displacement
        return dx / self.cycle.period, dy / self.cycle.period

    def at(self, generation: int) -> PlacedShape:
        """Its shape and position at any generation, before or after the first."""
        return self.cycle.at(generation).moved(self.x, self.y)

    def points_at(self, generation: int) -> Points:
        """Its live cells at any generation, before or after the first."""
        return self.at(generation).points()


def as_cluster(placed: PlacedShape | None, form: Form, max_period: int) -> Cluster | None:
    """The cluster that a shape is, if it comes back within `max_period` generations when alone."""
    if placed is None:
        return None
    cycle = cycle_of(placed.shape, form, max_period)
    return Cluster(cycle, placed.x, placed.y) if cycle else None


def is_small_enough_to_split(pattern: Pattern, most_cells: int = MOST_CELLS) -> bool:
    """Whether a pattern's cells are few enough to list, and near enough to measure between."""
    box = pattern._plane.store.box
    if box is None:
        return True
    return pattern.population <= most_cells and max(box.right, box.bottom) < _MAX_COORDINATE


def settled_clusters(pattern: Pattern, form: Form, max_period: int) -> list[Cluster] | None:
    """A pattern's clusters, relative to its store, or None if it cannot be proved to be ash."""
    if not is_small_enough_to_split(pattern):
        return None
    return independent_clusters(points_of(pattern), background_phase_of(pattern), form, max_period)


def independent_clusters(
    points: Points, background_phase: BackgroundPhase, form: Form, max_period: int
) -> list[Cluster] | None:
    """The clusters that these cells make, or None unless all come back and none can ever meet."""
    clusters, failed = find_clusters(points, background_phase, form, max_period)
    return None if failed else merge_close_clusters(clusters, form, max_period)


def find_clusters(
    points: Points,
    background_phase: BackgroundPhase,
    form: Form,
    max_period: int,
    give_up: bool = True,
    largest: int = LARGEST_SHAPE,
    sources: Array | None = None,
) -> tuple[list[Cluster], list[Array]]:
    """Sort cells into clusters. Returns those, and the indices of each group of cells left over.

    A group that does not come back is tried again with the clusters round it, at ever greater
    distances, as together they may be an oscillator. The neighbours of those clusters are not added
    in turn, or a crowded ash would become one huge group.

    `largest` is the greatest area of a group's bounding box; a larger group fails at once. With
    `give_up`, a few failures end the search, and no clusters are returned.

    On a grid with joined edges, the points may include copies of cells as seen across an edge.
    `sources` then numbers the grid cell that each point shows. A group with two copies of one cell
    goes right round the grid, and also fails at once.
    """
    xs, ys, states = points
    # A cluster's key is the index of its first cell.
    clusters: dict[int, Cluster] = {}
    members: dict[int, Array] = {}  # the indices of each cluster's cells
    key_of_cell = np.full(len(xs), _NO_CLUSTER)
    tried_groups: set[bytes] = set()  # a longer distance often finds the same group again

    def try_group(group: Array) -> Cluster | None:
        indices = np.sort(group).tobytes()
        if indices in tried_groups:
            return None
        wraps_round_grid = sources is not None and len(np.unique(sources[group])) < len(group)
        if wraps_round_grid:
            return None
        tried_groups.add(indices)
        placed = PlacedShape.from_points(
            xs[group], ys[group], states[group], background_phase, largest
        )
        return as_cluster(placed, form, max_period)

    failed: list[Array] = []
    for distance in _DISTANCES:
        failed = []
        is_left_over = key_of_cell == _NO_CLUSTER
        for left_over, nearby in _groups_to_try(xs, ys, is_left_over, distance * max(form.reach)):
            absorbed = set(key_of_cell[nearby].tolist())
            group = np.concatenate([left_over, *(members[key] for key in absorbed)])
            if cluster := try_group(group):
                for key in absorbed:
                    del clusters[key], members[key]
                key = int(group[0])
                clusters[key] = cluster
                members[key] = group
                key_of_cell[group] = key
            else:
                failed.append(left_over)
                if give_up and len(failed) > _MOST_FAILURES:
                    return [], failed
        if not failed:
            break
    return list(clusters.values()), failed


def _groups_to_try(
    xs: Array, ys: Array, is_left_over: Array, distance: int
) -> Iterator[tuple[Array, Array]]:
    """Each group of the left-over cells, and the other cells within that distance of it."""
    from scipy.spatial import KDTree

    if is_left_over.all():
        in_range = np.arange(len(xs))
    else:
        places = np.stack([xs, ys], 1)
        tree = KDTree(places[is_left_over])
        # Each cell's distance to the nearest left-over one, or infinity if that is out of range.
        gaps, _ = tree.query(places, p=np.inf, distance_upper_bound=distance + 0.5)
        in_range = np.flatnonzero(np.isfinite(gaps))
    for group in group_by_distance(xs[in_range], ys[in_range], distance):
        members = in_range[group]
        yield members[is_left_over[members]], members[~is_left_over[members]]


def merge_close_clusters(
    clusters: list[Cluster], form: Form, max_period: int
) -> list[Cluster] | None:
    """Merge close clusters of one velocity, until all lie well apart for ever.

    Returns None if two may yet collide, or if some that were merged do not come back together.
    """
    while len(clusters) > 1:
        boxes = SlidingBoxes.around(clusters, form)
        if boxes.any_collide():
            return None
        close_sets = boxes.overlapping_sets()
        if len(close_sets) == len(clusters):
            break
        merged = []
        for indices in close_sets:
            cluster = _merge([clusters[index] for index in indices], form, max_period)
            if cluster is None:
                return None
            merged.append(cluster)
        clusters = merged
    return clusters


def _merge(clusters: list[Cluster], form: Form, max_period: int) -> Cluster | None:
    """Several clusters as one, if they come back when run together."""
    if len(clusters) == 1:
        return clusters[0]
    return as_cluster(join_shapes([cluster.at(0) for cluster in clusters]), form, max_period)
