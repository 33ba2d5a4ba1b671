"""Running a pattern until it has settled, and finding the generation at which it did."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cellauto._analysis.ash import Body, plane_of, settled_bodies
from cellauto._core.pattern import Pattern
from cellauto._limits import MAX_GENERATIONS
from cellauto._progress import Progress, silent
from cellauto._simulation import Simulation

_MOST_CELLS_WATCHED = 10**6  # a pattern that has grown by this many is not about to settle
_LONGEST_PERIOD = 1024  # of one object in ash
_STRIDE = 12  # the commonest periods divide this


@dataclass(frozen=True, slots=True)
class Settled:
    """A seed and its ash. On a bounded grid the whole world repeats with `period`."""

    seed: Pattern
    ash: Pattern
    bodies: list[Body]
    period: int | None = None

    def lifespan(self) -> Pattern:
        """The pattern at the first generation from which only the ash's objects remain."""
        return _first(self.seed, self.ash, self._repeats if self.period else self._is_ash)

    def common_period(self) -> int:
        """The generations in which the ash as a whole would come back, or 0 if it never will."""
        velocities = {body.velocity for body in self.bodies}
        whole = self.period or math.lcm(*(body.cycle.period for body in self.bodies))
        return whole if len(velocities) < 2 and whole <= MAX_GENERATIONS else 0

    def _repeats(self, pattern: Pattern) -> bool:
        return Simulation(pattern).advance(self.period or 0).pattern == pattern

    def _is_ash(self, pattern: Pattern) -> bool:
        """Whether it is just what the ash's objects were then, had they always been there."""
        ago, origin = pattern.generation - self.ash.generation, self.ash._plane
        expected = plane_of(body.at(ago) for body in self.bodies).moved(origin.x, origin.y)
        return expected.same_cells(pattern._plane)


def _first(early: Pattern, late: Pattern, holds: Callable[[Pattern], bool]) -> Pattern:
    """Bisect. Ships traced back far enough may cross, so a match must also last a while."""

    def lasts(pattern: Pattern) -> bool:
        return holds(pattern) and holds(Simulation(pattern).advance(1).pattern)

    if lasts(early):
        return early
    while (gap := late.generation - early.generation) > 1:
        middle = Simulation(early).advance(gap // 2).pattern
        early, late = (early, middle) if lasts(middle) else (middle, late)
    return late


def horizons(most: int) -> Iterator[int]:
    """The generations at which to look: 0, 64, 128... and last of all `most`."""
    at = 0
    while at < most:
        yield at
        at = max(64, 2 * at)
    yield most


def grown_too_large(sim: Simulation, seed: Pattern) -> bool:
    return sim.population > seed.population + _MOST_CELLS_WATCHED


def settle(seed: Pattern, most: int, progress: Progress = silent) -> Settled | None:
    """`seed` carries its rule and grid. None if it has not settled within `most` generations."""
    sim = Simulation(seed)
    for horizon in horizons(most):
        advance_to(
            sim, seed, horizon, lambda done: progress("Waiting for it to settle", done, most)
        )
        if settled := settled_now(seed, sim, min(horizon, most - horizon)):
            return settled
        if grown_too_large(sim, seed):
            break
    return None


def advance_to(sim: Simulation, seed: Pattern, age: int, report: Callable[[int], None]) -> None:
    start = sim.generation - seed.generation
    for done in sim._batches(max(0, age - start)):
        report(start + done)


def settled_now(seed: Pattern, sim: Simulation, patience: int) -> Settled | None:
    """Look for signs of settling, for which the simulation may run on by about `patience`."""
    now, age = sim.pattern, sim.generation - seed.generation
    if not sim._job._on_plane:
        patience = patience if sim._job._finite else min(patience, _LONGEST_PERIOD)
        period = return_time(sim, max(patience, 32), now.population, lambda pattern: pattern == now)
        return Settled(seed, now, [], period) if period else None
    if 0 < age < 2048 and patience and not _population_repeats(sim):
        return None
    bodies = settled_bodies(now, sim._job.form, min(max(64, age // 16), _LONGEST_PERIOD))
    return None if bodies is None else Settled(seed, now, bodies)


def return_time(
    sim: Simulation, most: int, population: int, matches: Callable[[Pattern], bool]
) -> int | None:
    """Step singly until a pattern with that population matches."""
    for generations, now in enumerate(sim._populations(most), 1):
        if now == population and matches(sim.pattern):
            return generations
    return None


def _population_repeats(sim: Simulation) -> bool:
    """A quick first test, which spares most unsettled patterns the full one."""
    first = sim.population
    return any(sim.advance(_STRIDE).population == first for _ in range(5))
