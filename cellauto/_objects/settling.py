"""Running a pattern until it has settled, and finding the generation at which it did."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.rule import require_deterministic
from cellauto._objects.ash import Body, settled_bodies, small_enough
from cellauto._objects.pieces import gathered
from cellauto._objects.recurrence import Recurrence, find_recurrence, step_until_back
from cellauto._objects.regions import LargeBody, settled_regions
from cellauto._simulation.simulation import Simulation, advancing, side_run
from cellauto._support.limits import MAX_GENERATIONS
from cellauto._support.progress import Progress, silent

_MOST_CELLS_WATCHED = 10**6  # a pattern that has grown by this many is not about to settle
_LONGEST_PERIOD = 1024  # of one small object in ash
_LAST_LOOK = 4096  # generations past the budget, in which a large object may still come back
_STRIDE = 12  # the commonest periods divide this


@dataclass(frozen=True, slots=True)
class Settled:
    """A seed and its ash. On a bounded grid the whole world repeats, as `whole` says."""

    start: Simulation  # at the seed, and never advanced
    ash: Pattern
    bodies: Sequence[Body | LargeBody]
    whole: Recurrence | None = None

    def lifespan(self) -> Pattern:
        """The pattern at the first generation from which only the ash's objects remain."""
        holds = self._repeats if self.whole else self.is_ash

        def lasts(pattern: Pattern) -> bool:
            """Ships traced back far enough may cross, so a match must also last a while."""
            return holds(pattern) and holds(self.later(pattern, 1))

        return first_when(self.start, self.ash, lasts)

    def later(self, pattern: Pattern, generations: int) -> Pattern:
        return side_run(self.start, pattern).advance(generations).pattern

    def common_period(self) -> int:
        """The generations in which the ash as a whole would come back, or 0 if it never will."""
        velocities = {body.velocity for body in self.bodies}
        period = self.whole.period if self.whole else math.lcm(*(b.period for b in self.bodies))
        return period if len(velocities) < 2 and period <= MAX_GENERATIONS else 0

    def _repeats(self, pattern: Pattern) -> bool:
        assert self.whole
        return self.later(pattern, self.whole.period) == pattern.moved(*self.whole.displacement)

    def is_ash(self, pattern: Pattern) -> bool:
        """Whether it is just what the ash's objects were then, had they always been there."""
        ago, origin = pattern.generation - self.ash.generation, self.ash._plane
        points = gathered(body.points_at(ago) for body in self.bodies)
        expected = Plane.from_points(*points).moved(origin.x, origin.y)
        return expected.same_cells(pattern._plane)


def first_when(start: Simulation, late: Pattern, holds: Callable[[Pattern], bool]) -> Pattern:
    """The first pattern of a run for which something holds that then stays so, as it does late."""
    if holds(early := start.pattern):
        return early
    while (gap := late.generation - early.generation) > 1:
        middle = side_run(start, early).advance(gap // 2).pattern
        early, late = (early, middle) if holds(middle) else (middle, late)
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


def settle(start: Simulation, most: int, progress: Progress = silent) -> Settled | None:
    """None if it has not settled within `most` generations. `start` stays where it is."""
    require_deterministic(start.rule, "waiting for a pattern to settle")
    start, sim, seed = start.copy(), start.copy(), start.pattern
    for horizon in horizons(most):
        advance_to(
            sim, seed, horizon, lambda done: progress("Waiting for it to settle", done, most)
        )
        if settled := settled_now(start, sim, min(horizon, most - horizon)):
            return settled
        if grown_too_large(sim, seed):
            break
    return None


def advance_to(sim: Simulation, seed: Pattern, age: int, report: Callable[[int], None]) -> None:
    start = sim.generation - seed.generation
    for done in advancing(sim, max(0, age - start)):
        report(start + done)


def settled_now(start: Simulation, sim: Simulation, patience: int) -> Settled | None:
    """Look for signs of settling, for which the simulation may run on by about `patience`."""
    now = sim.pattern
    age = sim.generation - start.generation
    if not sim._job.on_plane:
        return settled_at(start, sim, patience)
    if 0 < age < 2048 and patience and not _population_repeats(sim):
        return None
    return _settled_on_the_plane(start, now, max(patience, min(age, _LAST_LOOK)))


def settled_at(start: Simulation, sim: Simulation, longest: int) -> Settled | None:
    """The ash, if `sim` has settled into cycles of up to about `longest` generations.

    On a finite grid, the simulation runs on while it waits for the world to come back.
    """
    now = sim.pattern
    if sim._job.on_plane:
        return _settled_on_the_plane(start, now, longest)
    whole = _recurrence_on_a_grid(sim, longest)
    return Settled(start, now, [], whole) if whole else None


def _settled_on_the_plane(start: Simulation, now: Pattern, longest: int) -> Settled | None:
    if now.box and not small_enough(now, now.population):
        # Its store may still span far cells that have died.
        tree = now._plane.square_holding(now.box)
        now = replace(now, _plane=Plane(tree, now.box.x, now.box.y))
    age = now.generation - start.generation
    longest_small = min(max(64, age // 16), _LONGEST_PERIOD)
    bodies: Sequence[Body | LargeBody] | None = settled_bodies(now, start.rule.form, longest_small)
    if bodies is None and not _is_exploding(start, now):
        bodies = settled_regions(start, now, longest_small, longest)
    return None if bodies is None else Settled(start, now, bodies)


def _is_exploding(start: Simulation, now: Pattern) -> bool:
    """Whether it has far outgrown its seed and still grows fast. This spares a slower test."""
    if now.population < 2 * start.population + 1000:
        return False
    stride = min(max(8, (now.generation - start.generation) // 32), 64)
    sim = side_run(start, now)
    for _ in range(8):
        before = sim.population
        if sim.advance(stride).population <= before:
            return False
    return sim.population > 1.1 * now.population


def _recurrence_on_a_grid(sim: Simulation, longest: int) -> Recurrence | None:
    if not sim._job.finite:
        return find_recurrence(sim, longest)
    return step_until_back(sim.pattern, sim, max(longest, 32))


def _population_repeats(sim: Simulation) -> bool:
    """A quick first test, which spares most unsettled patterns the full one."""
    first = sim.population
    return any(sim.advance(_STRIDE).population == first for _ in range(5))
