"""Finding the objects in the ash of a bounded grid.

The grid is unrolled: its cells are repeated some way past each joined edge, so that an object
across a join is seen whole. An object counts where the corner of its box lies in the grid itself.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.grid import Grid, sources_of
from cellauto._core.parity import BackgroundPhase
from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.plane import Plane
from cellauto._core.store import Points
from cellauto._objects.ash import Body, bodies_in, body_of, kept_apart
from cellauto._objects.pieces import Piece, groups, points_of
from cellauto._simulation.simulation import Simulation, side_run

_LONGEST_PERIOD = 256  # of one object
_LEAST_PERIOD_TRIED = 32  # a train of ships can repeat sooner than one of its ships does
_WIDEST_SEAM = 64  # cells repeated past a joined edge
_LOOKS = 8
_BETWEEN_LOOKS = 21  # generations


class _Unrolled(NamedTuple):
    """A grid's cells, with those seen past each joined edge."""

    points: Points
    x: int  # the cell of the grid that the points are counted from
    y: int
    grid_box: Box  # the grid itself, counted in the same way
    sources: Array | None = None  # for each point, a number for the cell that it shows


def bodies_on_a_grid(sim: Simulation, ash: Pattern, period: int) -> tuple[list[Body], int]:
    """The bodies in a world that repeats with that period, and how many groups are not bodies.

    Those are the ones that depend on an edge, or that go right round the grid.
    """
    best = _bodies_now(sim, ash, period)
    running = side_run(sim, ash)
    phases = period // math.gcd(period, _BETWEEN_LOOKS)
    for _ in range(min(_LOOKS, phases) - 1):  # a ship may be passing something just now
        if not best[1]:
            break
        found = _bodies_now(sim, running.advance(_BETWEEN_LOOKS).pattern, period)
        if found[1] < best[1]:
            best = found
    return best


def _bodies_now(sim: Simulation, ash: Pattern, period: int) -> tuple[list[Body], int]:
    longest = min(max(period, _LEAST_PERIOD_TRIED), _LONGEST_PERIOD)
    form = sim.rule.form
    unrolled = _unrolled(ash)
    xs, ys, _ = unrolled.points
    box = unrolled.grid_box
    ground = BackgroundPhase.at(form, ash.background, ash.generation, unrolled.x, unrolled.y)
    bodies, failed = bodies_in(
        unrolled.points, ground, form, longest, give_up=False, sources=unrolled.sources
    )
    own = [body for body in bodies if box.overlap(Box(body.x, body.y, 1, 1))]
    lost = np.concatenate([np.zeros(0, int), *failed])
    if len(lost) and unrolled.sources is not None:
        ring = _cut_open(sim, ash, unrolled, lost, ground, longest)
        if ring:
            own.append(ring)
            lost = lost[:0]
    lost = lost[box.holds(xs[lost], ys[lost])]
    unidentified = sum(1 for _ in groups(xs[lost], ys[lost], 2 * max(form.reach)))

    ships = [body for body in own if body.moves]
    resting = [body for body in own if not body.moves]
    # Close neighbours that each recur alone may do something else together.
    resting = kept_apart(resting, form, longest) or resting
    # An oscillator that is out of step with the whole world does not do there what it does alone.
    lasting = [body for body in resting if period % body.period == 0]
    return ships + lasting, unidentified + len(resting) - len(lasting)


def _cut_open(
    sim: Simulation,
    ash: Pattern,
    unrolled: _Unrolled,
    lost: Array,
    ground: BackgroundPhase,
    longest: int,
) -> Body | None:
    """The lost cells as one body, if they are objects that only lie close all round the grid.

    One copy of each island is taken. Those must do on the plane just what they do on the grid.
    """
    assert ash.grid and unrolled.sources is not None
    xs, ys, states = unrolled.points
    islands = (lost[island] for island in groups(xs[lost], ys[lost], 1))
    inside = unrolled.grid_box.holds(xs, ys)
    chosen = np.concatenate([lost[:0], *(island for island in islands if inside[island.min()])])
    wanted = unrolled.sources[lost[inside[lost]]]
    if not len(chosen) or not np.array_equal(np.sort(unrolled.sources[chosen]), np.sort(wanted)):
        return None
    piece = Piece.from_points(xs[chosen], ys[chosen], states[chosen], ground)
    body = body_of(piece, sim.rule.form, longest)
    if body is None:
        return None
    running = side_run(sim, replace(ash, _plane=_rolled_up(body.at(0), unrolled, ash.grid)))
    for age in range(1, body.period + 1):
        expected = _rolled_up(body.at(age), unrolled, ash.grid)
        if not running.advance(1).pattern._plane.same_cells(expected):
            return None
    return body


def _rolled_up(piece: Piece, unrolled: _Unrolled, grid: Grid) -> Plane:
    """A piece of the unrolled grid, as the grid itself holds it."""
    xs, ys, states = piece.points()
    left, top, _, _ = unrolled.grid_box
    xs, ys = _sources(grid, xs - left, ys - top)
    return Plane.from_points(xs, ys, states).moved(unrolled.x + left, unrolled.y + top)


def _sources(grid: Grid, xs: Array, ys: Array) -> tuple[Array, Array]:
    """The cells of a joined grid, finite or a tube, that are seen at these places."""
    if grid.finite:
        return sources_of(grid, xs, ys)
    return xs % grid.width if grid.width else xs, ys % grid.height if grid.height else ys


def _unrolled(ash: Pattern) -> _Unrolled:
    grid = ash.grid
    whole = whole_box(ash)
    plane = ash._plane
    if grid is None or grid.edges == "dead" or ash.box is None:
        return _Unrolled(points_of(ash), plane.x, plane.y, whole.moved(-plane.x, -plane.y))
    seam = min(_WIDEST_SEAM, 2 * max(whole.width, whole.height))
    dx = seam if grid.width else 0
    dy = seam if grid.height else 0
    rows, columns = np.mgrid[-dy : whole.height + dy, -dx : whole.width + dx]
    columns, rows = _sources(grid, columns, rows)
    cells = plane.window(whole)[rows, columns]
    ys, xs = np.nonzero(cells)
    sources = rows[ys, xs] * whole.width + columns[ys, xs]
    grid_box = Box(dx, dy, whole.width, whole.height)
    return _Unrolled((xs, ys, cells[ys, xs]), whole.x - dx, whole.y - dy, grid_box, sources)
