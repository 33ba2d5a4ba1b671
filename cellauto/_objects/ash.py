"""Proving that a pattern has settled: that it is separate objects which will never meet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.forms import Form
from cellauto._core.parity import BackgroundPhase
from cellauto._core.pattern import Pattern, background_phase_of
from cellauto._core.store import Points
from cellauto._objects.pieces import (
    LARGEST_SHAPE,
    Cycle,
    Piece,
    component_labels,
    cycle_of,
    groups,
    indices_by_label,
    joined,
    points_of,
)

MOST_CELLS = 200_000
_WIDEST = 2**50  # distances stay exact in floating point
_LOST = -1
_PAIRS_AT_ONCE = 2**16
_STRIP = 16  # distinct rows
_HOPS = (2, 4, 8, 16, 32)  # in units of the rule's range; at 2, cells can share a neighbour


class Periodic(Protocol):
    """Cells that come back, of which `envelope` holds every phase of the first period."""

    @property
    def envelope(self) -> Box: ...

    @property
    def displacement(self) -> tuple[int, int]: ...

    @property
    def velocity(self) -> tuple[float, float]: ...


class Body(NamedTuple):
    """A still life, oscillator or ship, or several that lie too close to tell apart yet."""

    cycle: Cycle
    x: int
    y: int

    @property
    def period(self) -> int:
        return self.cycle.period

    @property
    def displacement(self) -> tuple[int, int]:
        return self.cycle.displacement

    @property
    def envelope(self) -> Box:
        return self.cycle.envelope.moved(self.x, self.y)

    @property
    def moves(self) -> bool:
        return self.cycle.displacement != (0, 0)

    @property
    def velocity(self) -> tuple[float, float]:
        dx, dy = self.cycle.displacement
        return dx / self.cycle.period, dy / self.cycle.period

    def at(self, generation: int) -> Piece:
        return self.cycle.at(generation).moved(self.x, self.y)

    def points_at(self, generation: int) -> Points:
        return self.at(generation).points()


def body_of(piece: Piece | None, form: Form, longest: int) -> Body | None:
    cycle = cycle_of(piece.shape, form, longest) if piece else None
    return Body(cycle, piece.x, piece.y) if cycle and piece else None


def small_enough(pattern: Pattern, most_cells: int = MOST_CELLS) -> bool:
    box = pattern._plane.store.box
    return box is None or (
        pattern.population <= most_cells and max(box.right, box.bottom) < _WIDEST
    )


def bodies_in(
    points: Points,
    ground: BackgroundPhase,
    form: Form,
    longest: int,
    give_up: bool = True,
    largest: int = LARGEST_SHAPE,
    sources: Array | None = None,
) -> tuple[list[Body], list[Array]]:
    """The groups of cells that recur when alone, and the indices of those that do not.

    Cells that fail are tried again with the bodies round them, from further and further off, as
    together they may be an oscillator. Those bodies bring in no more, or a crowded ash would be
    tried whole. A group fails at once if its box has more than `largest` cells.

    Where the points are copies of a grid's cells, `sources` numbers the cell that each one shows.
    A group with two copies of a cell goes right round the grid, and also fails at once.
    """
    xs, ys, states = points
    found: dict[int, tuple[Body, Array]] = {}  # with its cells, by the index of the first
    owners = np.full(len(xs), _LOST)  # for each cell, that index
    failed: list[Array] = []
    tried: set[bytes] = set()  # a longer hop often finds the same group again

    def body_from(group: Array) -> Body | None:
        key = np.sort(group).tobytes()
        if key in tried or (sources is not None and len(np.unique(sources[group])) < len(group)):
            return None
        tried.add(key)
        piece = Piece.from_points(xs[group], ys[group], states[group], ground, largest)
        return body_of(piece, form, longest)

    for hop in _HOPS:
        failed = []
        for lost, near in _suspects(xs, ys, owners == _LOST, hop * max(form.reach)):
            taken = set(owners[near].tolist())
            group = np.concatenate([lost, *(found[owner][1] for owner in taken)])
            if body := body_from(group):
                for owner in taken:
                    del found[owner]
                found[int(group[0])], owners[group] = (body, group), group[0]
            else:
                failed.append(lost)
                if give_up and len(failed) > 8:
                    return [], failed
        if not failed:
            break
    return [body for body, _ in found.values()], failed


def _suspects(xs: Array, ys: Array, lost: Array, distance: int) -> Iterator[tuple[Array, Array]]:
    """Each group of the lost cells, and the other cells within that distance of it."""
    from scipy.spatial import KDTree

    if lost.all():
        chosen = np.arange(len(xs))
    else:
        places = np.stack([xs, ys], 1)
        gaps = KDTree(places[lost]).query(places, p=np.inf, distance_upper_bound=distance + 0.5)[0]
        chosen = np.flatnonzero(np.isfinite(gaps))
    for group in groups(xs[chosen], ys[chosen], distance):
        members = chosen[group]
        yield members[lost[members]], members[~lost[members]]


def settled_bodies(pattern: Pattern, form: Form, longest: int) -> list[Body] | None:
    """The bodies, relative to the pattern's store, if they are all there will ever be."""
    if not small_enough(pattern):
        return None
    return separate_bodies(points_of(pattern), background_phase_of(pattern), form, longest)


def separate_bodies(
    points: Points, ground: BackgroundPhase, form: Form, longest: int
) -> list[Body] | None:
    """The bodies that these cells make, if they recur and can never meet."""
    bodies, failed = bodies_in(points, ground, form, longest)
    return None if failed else kept_apart(bodies, form, longest)


def kept_apart(bodies: list[Body], form: Form, longest: int) -> list[Body] | None:
    """None if any may yet meet. Close neighbours that keep pace are tested as one body."""
    while len(bodies) > 1:
        boxes = _SlidingBoxes.of(bodies, form)
        if boxes.collide():
            return None
        crowds = boxes.crowds()
        if len(crowds) == len(bodies):
            break
        merged = []
        for crowd in crowds:
            members = [bodies[index] for index in crowd]
            body: Body | None = members[0]
            if len(members) > 1:
                body = body_of(joined([member.at(0) for member in members]), form, longest)
            if body is None:
                return None
            merged.append(body)
        bodies = merged
    return bodies


def may_meet(bodies: Sequence[Periodic], form: Form) -> bool:
    """Whether any two are close, or ever will be."""
    boxes = _SlidingBoxes.of(bodies, form)
    return boxes.collide() or len(boxes.crowds()) < len(bodies)


class _SlidingBoxes(NamedTuple):
    """For each body, a box that holds it at all times if it slides evenly. Each is [body, x or y].

    `high` has a margin added, so that two boxes overlap if their bodies could share a neighbour.
    """

    low: Array
    high: Array
    velocity: Array
    fleet: Array  # [body], the same number for bodies of one velocity

    @classmethod
    def of(cls, bodies: Sequence[Periodic], form: Form) -> _SlidingBoxes:
        envelopes = np.array([body.envelope for body in bodies], float)
        displacements = np.array([body.displacement for body in bodies], float)
        corners = envelopes[:, :2]
        low = corners - displacements.clip(min=0)
        high = corners + envelopes[:, 2:] - 1 - displacements.clip(max=0) + 2 * max(form.reach)
        velocities = [body.velocity for body in bodies]
        numbers = {velocity: number for number, velocity in enumerate(set(velocities))}
        fleet = np.array([numbers[velocity] for velocity in velocities])
        return cls(low, high, np.array(velocities), fleet)

    def collide(self) -> bool:
        """Whether two boxes of different velocities ever overlap."""
        order = np.argsort(self.fleet)
        firsts = np.searchsorted(self.fleet[order], self.fleet, "right")
        for i, position in _pairs(firsts, len(order) - firsts):
            j = order[position]
            closing = self.velocity[i] - self.velocity[j]
            least = self.low[j] - self.high[i]  # of the relative move, to overlap
            most = self.high[j] - self.low[i]
            with np.errstate(divide="ignore", invalid="ignore"):
                times = np.array([least / closing, most / closing])
            always = np.where((least <= 0) & (most >= 0), np.inf, -np.inf)
            start = np.where(closing != 0, times.min(axis=0), -always).max(axis=1)
            end = np.where(closing != 0, times.max(axis=0), always).min(axis=1)
            if (np.maximum(start, 0) <= end).any():
                return True
        return False

    def crowds(self) -> list[Array]:
        """The indices of each set of boxes of one velocity that overlap, or whose unions do."""
        # Only the order of coordinates matters. Each fleet gets rows of its own.
        left, right = _ranks(self.low[:, 0], self.high[:, 0])
        top, bottom = _ranks(self.low[:, 1], self.high[:, 1]) + 2 * len(left) * self.fleet
        low = np.stack([left, top], 1)
        high = np.stack([right, bottom], 1)
        crowd_of = np.arange(len(left))
        while True:
            ones, others = _overlaps(low, high)
            if not len(ones):
                return indices_by_label(crowd_of)
            labels = component_labels(len(low), ones, others)
            order = np.argsort(labels)
            firsts = np.flatnonzero(np.diff(labels[order], prepend=-1))
            low = np.minimum.reduceat(low[order], firsts)
            high = np.maximum.reduceat(high[order], firsts)
            crowd_of = labels[crowd_of]


def _ranks(low: Array, high: Array) -> Array:
    """The two arrays, with each value replaced by the number of distinct values below it."""
    return np.unique(np.concatenate([low, high]), return_inverse=True)[1].reshape(2, -1)


def _overlaps(low: Array, high: Array) -> tuple[Array, Array]:
    """The pairs of boxes that overlap, given their first and last (x, y) as ranks.

    Each box is listed in the strips of rows that it crosses. There it is compared only with the
    boxes that start in its columns.
    """
    first_strips = low[:, 1] // _STRIP
    boxes, strips = _ranges(first_strips, high[:, 1] // _STRIP - first_strips + 1)
    strip_starts = strips * (high[:, 0].max() + 1)
    lefts = strip_starts + low[boxes, 0]
    rights = strip_starts + high[boxes, 0]
    order = np.argsort(lefts)
    boxes = boxes[order]
    firsts = np.arange(len(order)) + 1
    counts = np.searchsorted(lefts[order], rights[order], "right") - firsts
    ones, others = [], []
    for one, other in _pairs(firsts, counts):
        i = boxes[one]
        j = boxes[other]
        overlap = (low[i, 1] <= high[j, 1]) & (low[j, 1] <= high[i, 1])
        ones.append(i[overlap])
        others.append(j[overlap])
    return np.concatenate(ones), np.concatenate(others)


def _ranges(firsts: Array, counts: Array) -> tuple[Array, Array]:
    """Every index i with every number in range(firsts[i], firsts[i] + counts[i]), as two arrays."""
    offsets = np.repeat(firsts + counts - np.cumsum(counts), counts)
    return np.repeat(np.arange(len(counts)), counts), offsets + np.arange(len(offsets))


def _pairs(firsts: Array, counts: Array) -> Iterator[tuple[Array, Array]]:
    """The pairs of `_ranges`, in batches that bound the memory."""
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _PAIRS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(counts)), cuts):
        indices, numbers = _ranges(firsts[batch], counts[batch])
        yield batch[indices], numbers
