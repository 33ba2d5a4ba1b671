"""Questions about rules with a parity, under which odd and even places or generations differ.

Block, triangular and alternating rules have one. A pattern that is moved by an odd number of cells
or generations may then evolve differently, so whatever moves, joins or compares cells asks here.
"""

from __future__ import annotations

import itertools
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cellauto._core.choice import Choice
from cellauto._core.forms import Form, uniform_successors
from cellauto._core.grid import Grid, wrap_points

# The moves of at most one cell each way. No move comes first, then those along x alone.
_SMALL_MOVES = sorted(
    itertools.product((0, 1, -1), repeat=2), key=lambda move: (abs(move[1]), abs(move[0]))
)
# A phase is the parities of a generation, a y and an x, as the bits 0b100, 0b010 and 0b001.
_PHASES = 8
_ODD_GENERATION = 0b100


def periods(form: Form) -> tuple[int, ...]:
    """The rule's periods in time, along y and along x. Each is 1 or 2."""
    return form.sources.shape[:3] if isinstance(form, Choice) else (1, 1, 1)


def is_shift_invariant(form: Form, generations: int, dx: int, dy: int) -> bool:
    """Whether the rule is unchanged by a shift in time and space."""
    if not isinstance(form, Choice):
        return True
    # The first three axes of a choice's tables are the parities of the generation, y and x.
    shift = generations % 2, dy % 2, dx % 2
    tables = form.sources, form.results
    return all(np.array_equal(table, np.roll(table, shift, (0, 1, 2))) for table in tables)


def parity_moves(form: Form, generations: int, dx: int, dy: int) -> list[tuple[int, int]]:
    """The moves of at most one cell that restore the parity after such a shift, smallest first."""
    return [
        (x, y) for x, y in _SMALL_MOVES if is_shift_invariant(form, generations, dx + x, dy + y)
    ]


def parity_fits_grid(form: Form, grid: Grid) -> bool:
    """Whether the rule's blocks or triangles line up across each of the grid's joined edges."""
    _, period_y, period_x = periods(form)
    if grid.edges == "dead" or period_y == period_x == 1:
        return True
    width, height = grid.width or 2, grid.height or 2  # an endless side acts like an even one
    finite = Grid(width, height, grid.edges, grid.twist, grid.shift)
    # Places just past each edge must follow the same rule as the cells to which they wrap.
    outside = [(width, 0), (width, 1), (0, height), (1, height), (-1, 0), (0, -1)]
    inside = zip(*wrap_points(finite, *np.array(outside).T))
    return all(
        is_shift_invariant(form, 0, x - inside_x, y - inside_y)
        for (x, y), (inside_x, inside_y) in zip(outside, inside)
    )


class BackgroundPhase(NamedTuple):
    """The space round some cells: its state, and the parity of the time and of its cell (0, 0).

    A phase is three bits, highest first, for the generation, y and x. A rule may act alike in
    several phases: a triangular rule, for example, depends only on the parity of x + y.
    `classes[p]` is the lowest phase in which the rule acts as it does in phase p. It is empty for a
    rule without a parity. `phase` is always such a lowest phase, so the same cells have the same
    future on two backgrounds that compare equal.
    """

    state: int
    phase: int = 0
    classes: tuple[int, ...] = ()

    @classmethod
    def at(
        cls, form: Form, state: int, generation: int = 0, x: int = 0, y: int = 0
    ) -> BackgroundPhase:
        """The background at some generation, with the cell (x, y) as its origin."""
        classes = _phase_classes(form)
        if not classes:
            return cls(state)
        phase = (generation % 2) << 2 | (y % 2) << 1 | (x % 2)
        return cls(state, classes[phase], classes)

    @property
    def parities(self) -> tuple[int, int, int]:
        """The phase as the parities of the generation, x and y."""
        return self.phase >> 2, self.phase & 1, self.phase >> 1 & 1

    def with_origin_at(self, x: int, y: int) -> BackgroundPhase:
        """The same background, with its origin moved to the cell (x, y)."""
        if not self.classes:
            return self
        flipped_bits = (y % 2) << 1 | (x % 2)
        return self._replace(phase=self.classes[self.phase ^ flipped_bits])

    def next(self, form: Form) -> BackgroundPhase:
        """The background one generation later."""
        phase = self.classes[self.phase ^ _ODD_GENERATION] if self.classes else 0
        return BackgroundPhase(uniform_successors(form)[self.state], phase, self.classes)


@lru_cache(maxsize=64)
def _phase_classes(form: Form) -> tuple[int, ...]:
    """The `classes` of a `BackgroundPhase` under this form."""
    # The shifts that leave the rule unchanged. A shift has a phase's bits, and XOR applies it.
    neutral_shifts = [
        shift
        for shift in range(_PHASES)
        if is_shift_invariant(form, generations=shift >> 2, dy=shift >> 1 & 1, dx=shift & 1)
    ]
    if len(neutral_shifts) == _PHASES:
        return ()
    return tuple(min(phase ^ shift for shift in neutral_shifts) for phase in range(_PHASES))
