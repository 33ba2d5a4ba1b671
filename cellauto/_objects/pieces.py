"""Small groups of cells, and what becomes of each when it is left alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.forms import Form
from cellauto._core.parity import BackgroundPhase, is_alike
from cellauto._core.pattern import Pattern
from cellauto._core.store import Points
from cellauto._engines.simd.engine import step_alone

_SMALL_SHAPE, LARGEST_SHAPE = 2**12, 2**22  # cells in its box


class Shape(NamedTuple):
    """Cells trimmed to their box, as state XOR background. It hashes, so fates can be cached."""

    data: bytes
    width: int
    ground: BackgroundPhase  # as seen from its corner

    @property
    def background(self) -> int:
        return self.ground.state

    @property
    def cells(self) -> Cells:
        return np.frombuffer(self.data, np.uint8).reshape(-1, max(self.width, 1))


class Phase(NamedTuple):
    """One generation of a pattern of any size, with the ground as seen from (0, 0)."""

    points: Points
    ground: BackgroundPhase


class Piece(NamedTuple):
    """A shape at a place."""

    shape: Shape
    x: int = 0
    y: int = 0

    @classmethod
    def of(cls, cells: Cells, ground: BackgroundPhase, x: int, y: int) -> Piece:
        """The cells start at (x, y), and the ground is as seen from (0, 0)."""
        xs, ys = np.flatnonzero(cells.any(axis=0)), np.flatnonzero(cells.any(axis=1))
        if not len(xs):
            return cls(Shape(b"", 0, ground))
        cells, x, y = cells[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1], x + int(xs[0]), y + int(ys[0])
        return cls(Shape(cells.tobytes(), cells.shape[1], ground.seen_from(x, y)), x, y)

    @classmethod
    def from_points(
        cls,
        xs: Array,
        ys: Array,
        states: Array,
        ground: BackgroundPhase,
        largest: int = LARGEST_SHAPE,
    ) -> Piece | None:
        """None if they are spread too widely to be one object."""
        x, y = int(xs.min()), int(ys.min())
        width, height = int(xs.max()) - x + 1, int(ys.max()) - y + 1
        if width * height > largest:
            return None
        cells = np.zeros((height, width), np.uint8)
        cells[ys - y, xs - x] = states
        return cls(Shape(cells.tobytes(), width, ground.seen_from(x, y)), x, y)

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, *self.shape.cells.shape[::-1])

    @property
    def ground(self) -> BackgroundPhase:
        """As seen from (0, 0)."""
        return self.shape.ground.seen_from(-self.x, -self.y)

    def moved(self, dx: int, dy: int) -> Piece:
        return Piece(self.shape, self.x + dx, self.y + dy)

    def points(self) -> Points:
        ys, xs = np.nonzero(cells := self.shape.cells)
        return xs + self.x, ys + self.y, cells[ys, xs]


def joined(pieces: list[Piece]) -> Piece | None:
    return Piece.from_points(*gathered(map(Piece.points, pieces)), pieces[0].ground)


def stepped(piece: Piece, form: Form) -> Piece:
    """One generation on, alone in empty space."""
    (rx, ry), cells = form.reach, step_alone(form, piece.shape.cells, piece.shape.ground)
    return Piece.of(cells, piece.ground.next(form), piece.x - rx, piece.y - ry)


@dataclass(frozen=True, eq=False)
class Cycle:
    """The phases of a shape that comes back, placed relative to the first."""

    phases: tuple[Piece, ...]
    displacement: tuple[int, int]

    @property
    def period(self) -> int:
        return len(self.phases)

    @cached_property
    def envelope(self) -> Box:
        """The box round all its phases."""
        box = self.phases[0].box
        for phase in self.phases:
            box = box.union(phase.box)
        return box

    def at(self, generation: int) -> Piece:
        """Where it is at any generation, before or after the first."""
        laps, phase = divmod(generation, self.period)
        return self.phases[phase].moved(laps * self.displacement[0], laps * self.displacement[1])


def as_it_looks(cycle: Cycle, form: Form) -> tuple[int, tuple[int, int]]:
    """Its period and displacement, if cells may look the same again while the parity differs."""
    first = cycle.phases[0]
    for period in range(1, cycle.period) if first.shape.ground.classes else ():
        dx, dy = cycle.phases[period].x - first.x, cycle.phases[period].y - first.y
        pairs = ((phase, cycle.at(age + period)) for age, phase in enumerate(cycle.phases))
        if any(is_alike(form, lag, dx, dy) for lag in (0, 1)) and all(
            (*a.shape[:2], a.shape.background, a.x + dx, a.y + dy)
            == (*b.shape[:2], b.shape.background, b.x, b.y)
            for a, b in pairs
        ):
            return period, (dx, dy)
    return cycle.period, cycle.displacement


def cycle_of(shape: Shape, form: Form, longest: int) -> Cycle | None:
    """Small shapes come up again and again, so their fates are remembered."""
    return (_remembered if len(shape.data) <= _SMALL_SHAPE else _cycle_of)(shape, form, longest)


def _cycle_of(shape: Shape, form: Form, longest: int) -> Cycle | None:
    """A large shape's phases are kept only once it is known to come back."""
    now, seen, phases = Piece(shape), {hash(shape)}, []
    for period in range(1, longest + 1):
        if len(shape.data) <= _SMALL_SHAPE:
            phases.append(now)
        now = stepped(now, form)
        if now.shape == shape:
            phases = phases or [Piece(shape)]
            while len(phases) < period:
                phases.append(stepped(phases[-1], form))
            return Cycle(tuple(phases), (now.x, now.y))
        grown = len(now.shape.data) > 16 * len(shape.data) + 4096 * max(form.reach) ** 2
        if grown or hash(now.shape) in seen:
            return None
        seen.add(hash(now.shape))
    return None


_remembered = lru_cache(maxsize=2**14)(_cycle_of)


def island_labels(xs: Array, ys: Array, hexagonal: bool) -> Array:
    """For each point, the number of its island: its set of points that touch."""
    from scipy.spatial import KDTree

    tree = KDTree(np.stack([xs, ys], 1))
    ones, others = tree.query_pairs(1.5, np.inf, output_type="ndarray").T
    if hexagonal:  # north-east and south-west are not neighbours
        touch = xs[ones] + ys[ones] != xs[others] + ys[others]
        ones = ones[touch]
        others = others[touch]
    return component_labels(len(xs), ones, others)


def component_labels(count: int, ones: Array, others: Array) -> Array:
    """For each of `count` nodes, the number of its connected component, given the links' ends."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(ones), bool), (ones, others)), (count, count))
    return np.asarray(csgraph.connected_components(links, directed=False)[1])


def indices_by_label(labels: Array) -> list[Array]:
    """The indices at which each label occurs, in order of label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def groups(xs: Array, ys: Array, distance: int) -> Iterator[Array]:
    """The indices of each set of points that are linked by hops of at most `distance` each way.

    Rows are cut into stretches of that length, and only the two end points of each look for
    neighbours. That finds the same sets, without listing every near pair of a crowded pattern.
    """
    from scipy.spatial import KDTree

    if not (count := len(xs)):
        return
    along = np.lexsort((xs, ys))
    inside = (np.diff(ys[along]) == 0) & (np.diff(xs[along] // distance) == 0)
    ends = np.delete(along, np.flatnonzero(inside[:-1] & inside[1:]) + 1)
    tree = KDTree(np.stack([xs[ends], ys[ends]], 1))
    near = ends[tree.query_pairs(distance + 0.5, np.inf, output_type="ndarray")].T
    pairs = np.concatenate([near, [along[:-1][inside], along[1:][inside]]], axis=1)
    yield from indices_by_label(component_labels(count, *pairs))


def points_of(pattern: Pattern) -> Points:
    """Relative to the pattern's store, whose offset may be too large for NumPy."""
    return gathered(pattern._plane.store.points())


def gathered(batches: Iterable[Points]) -> Points:
    none = np.zeros(0, np.int64)
    xs, ys, states = map(np.concatenate, zip((none, none, none), *batches))
    return xs, ys, states
