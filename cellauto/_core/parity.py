"""Rules under which odd and even places, or odd and even generations, differ."""

from __future__ import annotations

import itertools
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cellauto._core.choice import Choice
from cellauto._core.forms import Form, after_uniform
from cellauto._core.grid import Grid, sources_of

_NUDGES = sorted(itertools.product((0, 1, -1), repeat=2), key=lambda n: (abs(n[1]), abs(n[0])))


def periods(form: Form) -> tuple[int, ...]:
    """In time, along y and along x."""
    return form.sources.shape[:3] if isinstance(form, Choice) else (1, 1, 1)


def is_alike(form: Form, generations: int, dx: int, dy: int) -> bool:
    """Whether the rule is the same that much later and further on."""
    shift = generations % 2, dy % 2, dx % 2
    tables = (form.sources, form.results) if isinstance(form, Choice) else ()
    return all(np.array_equal(table, np.roll(table, shift, (0, 1, 2))) for table in tables)


def nudges(form: Form, generations: int, dx: int, dy: int) -> list[tuple[int, int]]:
    """The further moves of a cell at most, least first, that make up for such a displacement."""
    return [(x, y) for x, y in _NUDGES if is_alike(form, generations, dx + x, dy + y)]


def fits(form: Form, grid: Grid) -> bool:
    """Whether the cells seen across each join have the parity of the places where they are seen."""
    if grid.edges == "dead" or periods(form)[1:] == (1, 1):
        return True
    width, height = grid.width or 2, grid.height or 2
    whole = Grid(width, height, grid.edges, grid.twist, grid.shift)
    beyond = [(width, 0), (width, 1), (0, height), (1, height), (-1, 0), (0, -1)]
    xs, ys = np.array(beyond).T
    sources = zip(beyond, *sources_of(whole, xs, ys))
    return all(is_alike(form, 0, x - from_x, y - from_y) for (x, y), from_x, from_y in sources)


class BackgroundPhase(NamedTuple):
    """The space round some cells: its state, and the parity of the time and of its cell (0, 0).

    A phase is three bits, for the generation, y and x. `classes` gives for each the least phase at
    which the rule is the same, and is empty for a rule without a parity.
    """

    state: int
    phase: int = 0
    classes: tuple[int, ...] = ()

    @classmethod
    def at(
        cls, form: Form, state: int, generation: int = 0, x: int = 0, y: int = 0
    ) -> BackgroundPhase:
        if not (classes := _classes(form)):
            return cls(state)
        return cls(state, classes[generation % 2 << 2 | y % 2 << 1 | x % 2], classes)

    @property
    def parities(self) -> tuple[int, int, int]:
        """Of the generation, x and y."""
        return self.phase >> 2, self.phase & 1, self.phase >> 1 & 1

    def seen_from(self, x: int, y: int) -> BackgroundPhase:
        """With that cell as (0, 0)."""
        if not self.classes:
            return self
        return self._replace(phase=self.classes[self.phase ^ (y % 2 << 1 | x % 2)])

    def next(self, form: Form) -> BackgroundPhase:
        phase = self.classes[self.phase ^ 4] if self.classes else 0
        return BackgroundPhase(after_uniform(form)[self.state], phase, self.classes)


@lru_cache(maxsize=64)
def _classes(form: Form) -> tuple[int, ...]:
    alike = [shift for shift in range(8) if is_alike(form, shift >> 2, shift, shift >> 1)]
    return tuple(min(phase ^ shift for shift in alike) for phase in range(8)) * (len(alike) < 8)
