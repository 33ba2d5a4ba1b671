"""Finding the clusters of cells in the ash of a bounded grid.

The grid is unrolled: its cells are repeated some way past each joined edge, so that an object
across a join is seen whole. Clusters are then found as on the plane. One counts if the corner of
its bounding box lies in the grid itself, so that no copy of it counts again.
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
_BETWEEN_ATTEMPTS = 21  # generations


class GridClusters(NamedTuple):
    """What the ash of a bounded grid consists of."""

    clusters: list[Cluster]
    unidentified: int  # groups of cells that depend on an edge, or go right round the grid


class _UnrolledGrid(NamedTuple):
    """A grid's live cells, with the copies seen past each joined edge."""

    points: Points
    x: int  # the cell of the grid that the points are counted from
    y: int
    grid_box: Box  # the grid itself, counted in the same way
    sources: Array | None = None  # for each point, a number for the cell that it shows


def clusters_on_grid(sim: Simulation, ash: Pattern, period: int) -> GridClusters:
    """Find the clusters in a world that repeats with that period.

    A ship may be passing close to something just now, so a few phases are tried, and the best kept.
    """
    best = _clusters_in_phase(sim, ash, period)
    running = side_run(sim, ash)
    distinct_phases = period // math.gcd(period, _BETWEEN_ATTEMPTS)
    for _ in range(min(_MOST_ATTEMPTS, distinct_phases) - 1):
        if not best.unidentified:
            break
        found = _clusters_in_phase(sim, running.advance(_BETWEEN_ATTEMPTS).pattern, period)
        if found.unidentified < best.unidentified:
            best = found
    return best


def _clusters_in_phase(sim: Simulation, ash: Pattern, period: int) -> GridClusters:
    longest = min(max(period, _LEAST_PERIOD_TRIED), _LONGEST_PERIOD)
    form = sim.rule.form
    unrolled = _unroll(ash)
    xs, ys, _ = unrolled.points
    box = unrolled.grid_box
    background = BackgroundPhase.at(form, ash.background, ash.generation, unrolled.x, unrolled.y)
    with_copies, failed = find_clusters(
        unrolled.points, background, form, longest, give_up=False, sources=unrolled.sources
    )
    clusters = [cluster for cluster in with_copies if box.overlap(Box(cluster.x, cluster.y, 1, 1))]
    left_over = np.concatenate([np.zeros(0, int), *failed])
    if len(left_over) and unrolled.sources is not None:
        ring = _ring_as_cluster(sim, ash, unrolled, left_over, background, longest)
        if ring:
            clusters.append(ring)
            left_over = left_over[:0]
    left_over = left_over[box.holds(xs[left_over], ys[left_over])]
    unidentified = len(list(group_by_distance(xs[left_over], ys[left_over], 2 * max(form.reach))))

    ships = [cluster for cluster in clusters if cluster.moves]
    stationary = [cluster for cluster in clusters if not cluster.moves]
    # Close neighbours that each come back alone may do something else together.
    stationary = merge_close_clusters(stationary, form, longest) or stationary
    # An oscillator that is out of step with the whole world does not do there what it does alone.
    in_step = [cluster for cluster in stationary if period % cluster.period == 0]
    return GridClusters(ships + in_step, unidentified + len(stationary) - len(in_step))


def _ring_as_cluster(
    sim: Simulation,
    ash: Pattern,
    unrolled: _UnrolledGrid,
    left_over: Array,
    background_phase: BackgroundPhase,
    longest: int,
) -> Cluster | None:
    """The left-over cells as one cluster, if they are objects that merely lie close all round.

    Such a ring is cut open by taking one copy of each island of touching cells. Those must do on
    the plane just what they do on the grid.
    """
    assert ash.grid and unrolled.sources is not None
    xs, ys, states = unrolled.points
    inside = unrolled.grid_box.holds(xs, ys)
    islands = (left_over[island] for island in group_by_distance(xs[left_over], ys[left_over], 1))
    starting_inside = [island for island in islands if inside[island.min()]]
    if not starting_inside:
        return None
    chosen = np.concatenate(starting_inside)
    wanted = unrolled.sources[left_over[inside[left_over]]]
    if not np.array_equal(np.sort(unrolled.sources[chosen]), np.sort(wanted)):
        return None
    placed = PlacedShape.from_points(xs[chosen], ys[chosen], states[chosen], background_phase)
    cluster = as_cluster(placed, sim.rule.form, longest)
    if cluster is None:
        return None
    running = side_run(sim, replace(ash, _plane=_roll_up(cluster.at(0), unrolled, ash.grid)))
    for age in range(1, cluster.period + 1):
        expected = _roll_up(cluster.at(age), unrolled, ash.grid)
        if not running.advance(1).pattern._plane.same_cells(expected):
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
    columns, rows = _wrap(grid, columns, rows)
    cells = plane.window(whole)[rows, columns]
    ys, xs = np.nonzero(cells)
    sources = rows[ys, xs] * whole.width + columns[ys, xs]
    grid_box = Box(dx, dy, whole.width, whole.height)
    return _UnrolledGrid((xs, ys, cells[ys, xs]), whole.x - dx, whole.y - dy, grid_box, sources)


def _roll_up(placed: PlacedShape, unrolled: _UnrolledGrid, grid: Grid) -> Plane:
    """Put a shape from the unrolled grid back on the grid itself."""
    xs, ys, states = placed.points()
    left, top, _, _ = unrolled.grid_box
    xs, ys = _wrap(grid, xs - left, ys - top)
    return Plane.from_points(xs, ys, states).moved(unrolled.x + left, unrolled.y + top)


def _wrap(grid: Grid, xs: Array, ys: Array) -> tuple[Array, Array]:
    """The cells of a joined grid, finite or a tube, that are seen at these places."""
    if grid.finite:
        return wrap_points(grid, xs, ys)
    if grid.width:
        xs = xs % grid.width
    if grid.height:
        ys = ys % grid.height
    return xs, ys
