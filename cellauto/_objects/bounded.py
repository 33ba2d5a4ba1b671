"""Finding the clusters of cells in the ash of a bounded grid.

The grid is unrolled: its cells are repeated some way past each joined edge, so that an object
across a join is seen whole. Clusters are then found as on the plane. A cluster counts only if the
corner of its bounding box lies in the grid itself, so that its copies are not counted as well.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.grid import Grid, wrap_points
from cellauto._core.parity import BackgroundPhase
from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.plane import Plane
from cellauto._core.store import Points
from cellauto._objects.ash import Cluster, as_cluster, find_clusters, merge_close_clusters
from cellauto._objects.connectivity import group_by_distance
from cellauto._objects.shapes import PlacedShape, points_of
from cellauto._simulation.simulation import Simulation, side_run

_LONGEST_PERIOD = 256  # of one object
_LEAST_PERIOD_TRIED = 32  # a train of ships can repeat sooner than one of its ships does
_WIDEST_MARGIN = 64  # cells repeated past a joined edge
_MOST_ATTEMPTS = 8
_GENERATIONS_BETWEEN_ATTEMPTS = 21


class GridClusters(NamedTuple):
    """What the ash of a bounded grid consists of."""

    clusters: list[Cluster]
    unidentified: int  # groups of cells that depend on an edge, or go right round the grid


class _UnrolledGrid(NamedTuple):
    """A grid's live cells, with the copies seen past each joined edge."""

    points: Points  # (xs, ys, states)
    x: int  # the grid coordinates of the point (0, 0)
    y: int
    grid_box: Box  # the grid itself, in the coordinates of the points
    # For each point, a number for the grid cell that it shows. None if there are no copies.
    sources: Array | None = None


def clusters_on_grid(sim: Simulation, ash: Pattern, period: int) -> GridClusters:
    """Find the clusters in a world that repeats with that period.

    A ship may be passing close to something just now, so a few phases are tried, and the best kept.
    """
    best = _clusters_in_phase(sim, ash, period)
    probe_run = side_run(sim, ash)
    distinct_phases = period // math.gcd(period, _GENERATIONS_BETWEEN_ATTEMPTS)
    for _ in range(min(_MOST_ATTEMPTS, distinct_phases) - 1):
        if not best.unidentified:
            break
        found = _clusters_in_phase(
            sim, probe_run.advance(_GENERATIONS_BETWEEN_ATTEMPTS).pattern, period
        )
        if found.unidentified < best.unidentified:
            best = found
    return best


def _clusters_in_phase(sim: Simulation, ash: Pattern, period: int) -> GridClusters:
    """Find the clusters in one generation of the ash."""
    max_period = min(max(period, _LEAST_PERIOD_TRIED), _LONGEST_PERIOD)
    form = sim.rule.form
    unrolled = _unroll(ash)
    xs, ys, _ = unrolled.points
    box = unrolled.grid_box
    background = BackgroundPhase.at(form, ash.background, ash.generation, unrolled.x, unrolled.y)
    with_copies, failed = find_clusters(
        unrolled.points, background, form, max_period, give_up=False, sources=unrolled.sources
    )
    clusters = [cluster for cluster in with_copies if box.overlap(Box(cluster.x, cluster.y, 1, 1))]
    left_over = np.concatenate([np.zeros(0, int), *failed])  # the indices of points in no cluster
    if len(left_over) and unrolled.sources is not None:
        ring = _ring_as_cluster(sim, ash, unrolled, left_over, background, max_period)
        if ring:
            clusters.append(ring)
            left_over = left_over[:0]
    left_over = left_over[box.holds(xs[left_over], ys[left_over])]
    unidentified = len(list(group_by_distance(xs[left_over], ys[left_over], 2 * max(form.reach))))

    ships = [cluster for cluster in clusters if cluster.moves]
    stationary = [cluster for cluster in clusters if not cluster.moves]
    # Close neighbours that each come back alone may do something else together.
    stationary = merge_close_clusters(stationary, form, max_period) or stationary
    # If an oscillator's period does not divide the world's, it must behave differently on the grid
    # than it does alone, so it counts as unidentified.
    in_step = [cluster for cluster in stationary if period % cluster.period == 0]
    return GridClusters(ships + in_step, unidentified + len(stationary) - len(in_step))


def _ring_as_cluster(
    sim: Simulation,
    ash: Pattern,
    unrolled: _UnrolledGrid,
    left_over: Array,
    background_phase: BackgroundPhase,
    max_period: int,
) -> Cluster | None:
    """The left-over cells as one cluster, if they are a chain of nearby objects round the grid.

    Such a ring is cut open by taking one copy of each island of touching cells. Those islands must
    do on the plane just what they do on the grid. If they do not, the result is None.
    """
    assert ash.grid and unrolled.sources is not None
    xs, ys, states = unrolled.points
    inside = unrolled.grid_box.holds(xs, ys)
    islands = (left_over[island] for island in group_by_distance(xs[left_over], ys[left_over], 1))
    starting_inside = [island for island in islands if inside[island.min()]]
    if not starting_inside:
        return None
    ring_points = np.concatenate(starting_inside)
    # The islands must show each left-over cell of the grid exactly once.
    left_over_sources = unrolled.sources[left_over[inside[left_over]]]
    if not np.array_equal(np.sort(unrolled.sources[ring_points]), np.sort(left_over_sources)):
        return None
    placed = PlacedShape.from_points(
        xs[ring_points], ys[ring_points], states[ring_points], background_phase
    )
    cluster = as_cluster(placed, sim.rule.form, max_period)
    if cluster is None:
        return None
    probe_run = side_run(sim, replace(ash, _plane=_roll_up(cluster.at(0), unrolled, ash.grid)))
    for age in range(1, cluster.period + 1):
        expected = _roll_up(cluster.at(age), unrolled, ash.grid)
        if not probe_run.advance(1).pattern._plane.same_cells(expected):
            return None
    return cluster


def _unroll(ash: Pattern) -> _UnrolledGrid:
    """List a grid's live cells, and repeat them in a margin past each joined edge."""
    grid = ash.grid
    whole = whole_box(ash)
    plane = ash._plane
    if grid is None or grid.edges == "dead" or ash.box is None:
        return _UnrolledGrid(points_of(ash), plane.x, plane.y, whole.moved(-plane.x, -plane.y))
    margin = min(_WIDEST_MARGIN, 2 * max(whole.width, whole.height))
    dx = margin if grid.width else 0
    dy = margin if grid.height else 0
    rows, columns = np.mgrid[-dy : whole.height + dy, -dx : whole.width + dx]
    columns, rows = wrap_points(grid, columns, rows)
    cells = plane.window(whole)[rows, columns]
    ys, xs = np.nonzero(cells)
    sources = rows[ys, xs] * whole.width + columns[ys, xs]
    grid_box = Box(dx, dy, whole.width, whole.height)
    return _UnrolledGrid((xs, ys, cells[ys, xs]), whole.x - dx, whole.y - dy, grid_box, sources)


def _roll_up(placed: PlacedShape, unrolled: _UnrolledGrid, grid: Grid) -> Plane:
    """Put a shape from the unrolled grid back on the grid itself."""
    xs, ys, states = placed.points()
    left, top, _, _ = unrolled.grid_box
    xs, ys = wrap_points(grid, xs - left, ys - top)
    return Plane.from_points(xs, ys, states).moved(unrolled.x + left, unrolled.y + top)
