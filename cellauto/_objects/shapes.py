"""Small patterns held as dense arrays, and what becomes of each when it is run alone.

A `Shape` has no position, so what is learnt of one block serves for every other. A `PlacedShape`
adds the position, and a `Cycle` holds all the phases of a shape that comes back.

Cells are stored as state XOR background. What they do next also depends on that background and,
under some rules, on the parity of their time and place. A `BackgroundPhase` holds both.
Parity is relative to an origin, so each `BackgroundPhase` here says where it is seen from.

`Points` is the other way to hold cells: as three arrays (xs, ys, states).
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.forms import Form
from cellauto._core.parity import BackgroundPhase, is_shift_invariant
from cellauto._core.pattern import Pattern
from cellauto._core.store import Points
from cellauto._engines.simd.engine import step_object

# These are areas of bounding boxes.
LARGEST_SHAPE = 2**22
_MAX_CACHED_AREA = 2**12
_GROWTH_FACTOR = 16  # a shape is given up once it is this many times its first size,
_GROWTH_ALLOWANCE = 4096  # plus this much times the square of the rule's range


class Shape(NamedTuple):
    """Cells trimmed to their bounding box. It is hashable, so results can be cached by shape."""

    data: bytes  # row by row
    width: int
    background_phase: BackgroundPhase  # as seen from its top left corner

    @property
    def background(self) -> int:
        """The state of the space round it."""
        return self.background_phase.state

    @property
    def cells(self) -> Cells:
        """A read-only array [y, x]."""
        return np.frombuffer(self.data, np.uint8).reshape(-1, max(self.width, 1))


class Phase(NamedTuple):
    """One generation of a pattern of any size, as a list of its live cells."""

    points: Points
    background_phase: BackgroundPhase  # as seen from (0, 0)


class PlacedShape(NamedTuple):
    """A shape whose top left corner is at (x, y)."""

    shape: Shape
    x: int = 0
    y: int = 0

    @classmethod
    def from_array(
        cls, cells: Cells, background_phase: BackgroundPhase, x: int, y: int
    ) -> PlacedShape:
        """Trim an array whose corner is at (x, y). The background is as seen from (0, 0)."""
        columns = np.flatnonzero(cells.any(axis=0))
        rows = np.flatnonzero(cells.any(axis=1))
        if not len(columns):
            return cls(Shape(b"", 0, background_phase))
        cells = cells[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        x += int(columns[0])
        y += int(rows[0])
        return cls(
            Shape(cells.tobytes(), cells.shape[1], background_phase.with_origin_at(x, y)), x, y
        )

    @classmethod
    def from_points(
        cls,
        xs: Array,
        ys: Array,
        states: Array,
        background_phase: BackgroundPhase,
        largest: int = LARGEST_SHAPE,
    ) -> PlacedShape | None:
        """Draw a list of cells, or return None if their bounding box's area exceeds `largest`."""
        x, y = int(xs.min()), int(ys.min())
        width, height = int(xs.max()) - x + 1, int(ys.max()) - y + 1
        if width * height > largest:
            return None
        cells = np.zeros((height, width), np.uint8)
        cells[ys - y, xs - x] = states
        return cls(Shape(cells.tobytes(), width, background_phase.with_origin_at(x, y)), x, y)

    @property
    def box(self) -> Box:
        """Its bounding box."""
        height, width = self.shape.cells.shape
        return Box(self.x, self.y, width, height)

    @property
    def background_phase(self) -> BackgroundPhase:
        """Its background as seen from (0, 0), rather than from the shape's corner."""
        return self.shape.background_phase.with_origin_at(-self.x, -self.y)

    def moved(self, dx: int, dy: int) -> PlacedShape:
        """The same shape, moved by (dx, dy)."""
        return PlacedShape(self.shape, self.x + dx, self.y + dy)

    def points(self) -> Points:
        """The coordinates and states of its live cells."""
        cells = self.shape.cells
        ys, xs = np.nonzero(cells)
        return xs + self.x, ys + self.y, cells[ys, xs]


def join_shapes(shapes: list[PlacedShape]) -> PlacedShape | None:
    """Draw several shapes as one, or return None if they are spread too widely."""
    points = concatenate_points(map(PlacedShape.points, shapes))
    return PlacedShape.from_points(*points, shapes[0].background_phase)


def step_shape(placed: PlacedShape, form: Form) -> PlacedShape:
    """Run a shape for one generation, alone in empty space."""
    rx, ry = form.reach
    cells = step_object(form, placed.shape.cells, placed.shape.background_phase)
    return PlacedShape.from_array(
        cells, placed.background_phase.next(form), placed.x - rx, placed.y - ry
    )


@dataclass(frozen=True, eq=False)
class Cycle:
    """The phases of a shape that comes back, placed relative to the first."""

    phases: tuple[PlacedShape, ...]
    displacement: tuple[int, int]  # in one period

    @property
    def period(self) -> int:
        """The generations that it takes to come back, with the same parity."""
        return len(self.phases)

    @cached_property
    def envelope(self) -> Box:
        """The bounding box of all its phases together."""
        box = self.phases[0].box
        for phase in self.phases:
            box = box.union(phase.box)
        return box

    def at(self, generation: int) -> PlacedShape:
        """Its shape and position at any generation, before or after the first."""
        periods, phase = divmod(generation, self.period)
        dx, dy = self.displacement
        return self.phases[phase].moved(periods * dx, periods * dy)


def apparent_recurrence(cycle: Cycle, form: Form) -> tuple[int, tuple[int, int]]:
    """The period and displacement that an observer sees.

    Under a rule with a parity, the cells may repeat sooner than the parity does.
    """
    first = cycle.phases[0]
    rule_has_parity = bool(first.shape.background_phase.classes)
    if rule_has_parity:
        for period in range(1, cycle.period):
            dx, dy = cycle.phases[period].x - first.x, cycle.phases[period].y - first.y
            # The move must keep the rule's parity, either at once or one generation later.
            rule_allows_move = any(is_shift_invariant(form, lag, dx, dy) for lag in (0, 1))
            if rule_allows_move and all(
                _look_the_same(phase.moved(dx, dy), cycle.at(age + period))
                for age, phase in enumerate(cycle.phases)
            ):
                return period, (dx, dy)
    return cycle.period, cycle.displacement


def _look_the_same(one: PlacedShape, other: PlacedShape) -> bool:
    """Whether they are equal, apart from their parity."""
    return (
        (one.x, one.y) == (other.x, other.y)
        and one.shape.width == other.shape.width
        and one.shape.background == other.shape.background
        and one.shape.data == other.shape.data
    )


def cycle_of(shape: Shape, form: Form, max_period: int) -> Cycle | None:
    """Run a shape alone, and return its cycle if it comes back within `max_period` generations.

    Small shapes come up again and again, so their results are cached.
    """
    find = _cached_find_cycle if len(shape.data) <= _MAX_CACHED_AREA else _find_cycle
    return find(shape, form, max_period)


def _find_cycle(shape: Shape, form: Form, max_period: int) -> Cycle | None:
    """Step until the shape comes back, grows too large, or turns into something else that repeats.

    A large shape's phases take much memory, so they are kept only once it is known to come back.
    """
    keep_phases = len(shape.data) <= _MAX_CACHED_AREA
    max_area = _GROWTH_FACTOR * len(shape.data) + _GROWTH_ALLOWANCE * max(form.reach) ** 2
    now = PlacedShape(shape)
    phases = [now]
    seen = {hash(shape)}
    for period in range(1, max_period + 1):
        now = step_shape(now, form)
        if now.shape == shape:
            while len(phases) < period:
                phases.append(step_shape(phases[-1], form))
            return Cycle(tuple(phases), (now.x, now.y))
        if len(now.shape.data) > max_area or hash(now.shape) in seen:
            return None
        seen.add(hash(now.shape))
        if keep_phases:
            phases.append(now)
    return None


_cached_find_cycle = lru_cache(maxsize=2**14)(_find_cycle)


def points_of(pattern: Pattern) -> Points:
    """A pattern's live cells, relative to its store, whose offset may be too large for NumPy."""
    return concatenate_points(pattern._plane.store.points())


def concatenate_points(batches: Iterable[Points]) -> Points:
    """Join any number of lists of cells into one."""
    empty = np.zeros(0, np.int64)
    xs, ys, states = map(np.concatenate, zip((empty, empty, empty), *batches))
    return xs, ys, states
