"""Proving that a pattern has settled: that it is separate objects which will never meet."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cellauto._analysis.pieces import Cycle, Piece, cycle_of, gathered, groups, joined, points_of
from cellauto._core.box import Array, Box
from cellauto._core.forms import Form
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Points

MOST_CELLS = 200_000
_WIDEST = 2**50  # distances stay exact in floating point
_HOPS = (2, 4, 8, 16, 32)  # in units of the rule's range; at 2, cells can share a neighbour


class Body(NamedTuple):
    """A still life, oscillator or ship, or several that lie too close to tell apart yet."""

    cycle: Cycle
    x: int
    y: int

    @property
    def moves(self) -> bool:
        return self.cycle.displacement != (0, 0)

    @property
    def velocity(self) -> tuple[float, float]:
        dx, dy = self.cycle.displacement
        return dx / self.cycle.period, dy / self.cycle.period

    def at(self, generation: int) -> Piece:
        return self.cycle.at(generation).moved(self.x, self.y)


def body_of(piece: Piece | None, form: Form, longest: int) -> Body | None:
    cycle = cycle_of(piece.shape, form, longest) if piece else None
    return Body(cycle, piece.x, piece.y) if cycle and piece else None


def small_enough(pattern: Pattern) -> bool:
    box = pattern._plane.store.box
    return box is None or (
        pattern.population <= MOST_CELLS and max(box.right, box.bottom) < _WIDEST
    )


def bodies_in(
    points: Points, background: int, form: Form, longest: int, give_up: bool = True
) -> tuple[list[Body], list[Array]]:
    """The groups of cells that recur when alone, and the indices of those that do not.

    A group that fails is tried again with more distant cells, as it may be part of an oscillator.
    """
    xs, ys, states = points
    found: dict[int, Body] = {}  # by the index of its first cell
    lost = np.ones(len(xs), bool)
    failed: list[Array] = []
    for hop in _HOPS:
        failed = []
        suspects = (group for group in groups(xs, ys, hop * max(form.reach)) if lost[group].any())
        for group in suspects if lost.any() else ():
            piece = Piece.from_points(xs[group], ys[group], states[group], background)
            if body := body_of(piece, form, longest):
                for index in found.keys() & group.tolist() if hop > _HOPS[0] else ():
                    del found[index]
                found[int(group[0])], lost[group] = body, False
            else:
                failed.append(group[lost[group]])
                if give_up and len(failed) > 8:
                    return [], failed
        if not failed:
            break
    return list(found.values()), failed


def settled_bodies(pattern: Pattern, form: Form, longest: int) -> list[Body] | None:
    """The bodies, relative to the pattern's store, if they are all there will ever be."""
    if not small_enough(pattern):
        return None
    bodies, failed = bodies_in(points_of(pattern), pattern.background, form, longest)
    return None if failed else kept_apart(bodies, form, longest)


def kept_apart(bodies: list[Body], form: Form, longest: int) -> list[Body] | None:
    """None if any may yet meet. Close neighbours that keep pace are tested as one body."""
    while pairs := _meetings(bodies, 2 * max(form.reach)):
        merged: dict[int, Body] = {}
        taken: set[int] = set()
        for i, j in pairs:
            if bodies[i].velocity != bodies[j].velocity:
                return None
            if taken.isdisjoint((i, j)):
                both = body_of(joined([bodies[i].at(0), bodies[j].at(0)]), form, longest)
                if both is None:
                    return None
                merged[i] = both
                taken |= {i, j}
        bodies = [body for i, body in enumerate(bodies) if i not in taken] + list(merged.values())
    return bodies


def _meetings(bodies: list[Body], distance: int) -> list[tuple[int, int]]:
    """The pairs whose boxes, sliding along at their average speeds, ever come that close."""
    boxes = np.array([_sliding_box(body) for body in bodies], float).reshape(-1, 4)
    low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:] - 1 + distance
    velocity = np.array([body.velocity for body in bodies]).reshape(-1, 2)
    pairs = []
    for first in range(0, len(bodies), 256):
        part = np.s_[first : first + 256, None]
        closing = velocity[part] - velocity
        least, most = low - high[part], high - low[part]  # of the relative move, to be close
        with np.errstate(divide="ignore", invalid="ignore"):
            times = np.sort([least / closing, most / closing], axis=0)
        always = np.where((least <= 0) & (most >= 0), np.inf, -np.inf)
        start = np.where(closing != 0, times[0], -always).max(axis=2)
        end = np.where(closing != 0, times[1], always).min(axis=2)
        pairs += [
            (first + i, j)
            for i, j in np.argwhere(np.maximum(start, 0) <= end).tolist()
            if first + i < j
        ]
    return pairs


def _sliding_box(body: Body) -> Box:
    """A box that holds the body at all times if it slides evenly."""
    dx, dy = body.cycle.displacement
    box = body.cycle.envelope
    return box.union(box.moved(-dx, -dy)).moved(body.x, body.y)


def plane_of(pieces: Iterable[Piece]) -> Plane:
    return Plane.from_points(*gathered(map(Piece.points, pieces)))
