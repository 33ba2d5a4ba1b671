"""Running a pattern until it has settled, and finding the generation at which it did.

On the plane, a pattern has settled when it is ash: periodic clusters of cells that will never meet.
On a bounded grid, it has settled when the whole world repeats. A proof is tried only at ages that
double each time, so the exact generation is found afterwards, by bisection.

On the plane, the proof first looks for *small* clusters, whose phases are all kept in memory. If
that fails it looks for *large* ones, which are run on an engine and may have far longer periods.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.rule import require_deterministic
from cellauto._objects.ash import Cluster, is_small_enough_to_split, settled_clusters
from cellauto._objects.recurrence import Recurrence, find_recurrence, step_until_recurrence
from cellauto._objects.regions import LargeCluster, settled_regions
from cellauto._objects.shapes import concatenate_points
from cellauto._simulation.simulation import Simulation, advance_in_bursts, side_run
from cellauto._support.limits import MAX_GENERATIONS
from cellauto._support.progress import Progress, silent

_FIRST_AGE = 64  # the first age after 0 at which a proof is tried
_MOST_GROWTH = 10**6  # a pattern that has gained this many cells is not about to settle

# The longest periods that are looked for.
_SMALL_PERIOD_AT_FIRST = 64  # of one small cluster
_SMALL_PERIOD_AT_MOST = 1024
_AGE_PER_SMALL_PERIOD = 16  # between those two, the limit grows with the pattern's age
# A large cluster may be run for this many generations, even if the caller's budget is smaller.
_LARGE_PERIOD_OVERRUN = 4096
_LEAST_GRID_PERIOD = 32

# A young pattern gets a proof only if its population repeats within a few strides (short runs).
_QUICK_TEST_BEFORE_AGE = 2048
_QUICK_TEST_STRIDE = 12  # generations; the commonest periods divide this
_QUICK_TEST_STRIDES = 5


@dataclass(frozen=True, slots=True)
class SettledRun:
    """A seed, and the ash that it was proved to have become.

    On the plane the proof is `clusters`. On a bounded grid it is `grid_recurrence`.
    """

    start: Simulation  # at the seed, and never advanced
    ash: Pattern  # at the generation of the proof, which may be well after it settled
    clusters: Sequence[Cluster | LargeCluster]  # relative to the store of `ash`
    grid_recurrence: Recurrence | None = None

    def first_settled_pattern(self) -> Pattern:
        """The pattern at the first generation from which only the ash's objects remain."""
        is_settled = self._repeats_on_grid if self.grid_recurrence else self.is_ash

        def stays_settled(pattern: Pattern) -> bool:
            # Ships traced back far enough may cross, so a match must also last.
            return is_settled(pattern) and is_settled(self._run_from(pattern, 1))

        return first_pattern_where(self.start, self.ash, stays_settled)

    def common_period(self) -> int:
        """The generations in which the ash as a whole would come back, or 0 if it never will."""
        if len({cluster.velocity for cluster in self.clusters}) > 1:
            return 0
        if self.grid_recurrence:
            period = self.grid_recurrence.period
        else:
            period = math.lcm(*(cluster.period for cluster in self.clusters))
        return period if period <= MAX_GENERATIONS else 0

    def is_ash(self, pattern: Pattern) -> bool:
        """Whether a pattern is exactly the ash's clusters, traced back to its generation."""
        offset = pattern.generation - self.ash.generation
        points = concatenate_points(cluster.points_at(offset) for cluster in self.clusters)
        expected = Plane.from_points(*points).moved(self.ash._plane.x, self.ash._plane.y)
        return expected.same_cells(pattern._plane)

    def _repeats_on_grid(self, pattern: Pattern) -> bool:
        assert self.grid_recurrence
        period, displacement = self.grid_recurrence
        return self._run_from(pattern, period) == pattern.moved(*displacement)

    def _run_from(self, pattern: Pattern, generations: int) -> Pattern:
        return side_run(self.start, pattern).advance(generations).pattern


def first_pattern_where(
    start: Simulation, late_pattern: Pattern, holds: Callable[[Pattern], bool]
) -> Pattern:
    """Bisect a run for the first pattern of which a condition holds.

    The condition must hold of `late_pattern`, and once true must stay so.
    """
    early_pattern = start.pattern
    if holds(early_pattern):
        return early_pattern
    while late_pattern.generation - early_pattern.generation > 1:
        middle = (
            side_run(start, early_pattern)
            .advance((late_pattern.generation - early_pattern.generation) // 2)
            .pattern
        )
        if holds(middle):
            late_pattern = middle
        else:
            early_pattern = middle
    return late_pattern


def settle(
    start: Simulation, max_generations: int, progress: Progress = silent
) -> SettledRun | None:
    """Run a copy of `start` until it settles, or return None after `max_generations`."""
    require_deterministic(start.rule, "waiting for a pattern to settle")
    seed = start.pattern
    sim = start.copy()
    start = start.copy()  # the caller may go on to advance the original

    def report(age: int) -> None:
        progress("Waiting for it to settle", age, max_generations)

    for age in doubling_ages(max_generations):
        advance_to_age(sim, seed, age, report)
        if settled := check_settled(start, sim, min(age, max_generations - age)):
            return settled
        if has_grown_too_large(sim, seed):
            break
    return None


def doubling_ages(max_generations: int) -> Iterator[int]:
    """The ages at which to look at a pattern: 0, 64, 128... and last of all `max_generations`."""
    age = 0
    while age < max_generations:
        yield age
        age = max(_FIRST_AGE, 2 * age)
    yield max_generations


def advance_to_age(sim: Simulation, seed: Pattern, age: int, report: Callable[[int], None]) -> None:
    """Run until at least that many generations after the seed, reporting each age reached."""
    age_now = sim.generation - seed.generation
    for done in advance_in_bursts(sim, max(0, age - age_now)):
        report(age_now + done)


def has_grown_too_large(sim: Simulation, seed: Pattern) -> bool:
    """Whether a pattern has gained so many cells that it is not worth waiting for."""
    return sim.population > seed.population + _MOST_GROWTH


def check_settled(start: Simulation, sim: Simulation, budget: int) -> SettledRun | None:
    """The same as `prove_settled`, after a quick test that spares most young patterns the proof.

    `sim` may run on by about `budget` generations.
    """
    now = sim.pattern
    age = sim.generation - start.generation
    if not sim._job.on_plane:
        return prove_settled(start, sim, budget)
    is_young = 0 < age < _QUICK_TEST_BEFORE_AGE
    if is_young and budget and not _population_repeats(sim):
        return None
    return _prove_settled_on_plane(start, now, max(budget, min(age, _LARGE_PERIOD_OVERRUN)))


def prove_settled(start: Simulation, sim: Simulation, max_period: int) -> SettledRun | None:
    """Try to prove that `sim` has settled, with periods of up to about `max_period` generations.

    On a finite grid, the simulation runs on while it waits for the world to come back.
    """
    now = sim.pattern
    if sim._job.on_plane:
        return _prove_settled_on_plane(start, now, max_period)
    if sim._job.finite:
        recurrence = step_until_recurrence(now, sim, max(max_period, _LEAST_GRID_PERIOD))
    else:
        recurrence = find_recurrence(sim, max_period)
    return SettledRun(start, now, [], recurrence) if recurrence else None


def _prove_settled_on_plane(start: Simulation, now: Pattern, max_period: int) -> SettledRun | None:
    if now.box and not is_small_enough_to_split(now, now.population):
        # Its coordinates are too large. They may only be so because far-off cells have died, so
        # move the cells to a store that starts at their bounding box.
        tree = now._plane.square_holding(now.box)
        now = replace(now, _plane=Plane(tree, now.box.x, now.box.y))
    age = now.generation - start.generation
    max_small_period = max(_SMALL_PERIOD_AT_FIRST, age // _AGE_PER_SMALL_PERIOD)
    max_small_period = min(max_small_period, _SMALL_PERIOD_AT_MOST)
    clusters: Sequence[Cluster | LargeCluster] | None
    clusters = settled_clusters(now, start.rule.form, max_small_period)
    if clusters is None and not _is_exploding(start, now):
        clusters = settled_regions(start, now, max_small_period, max_period)
    return None if clusters is None else SettledRun(start, now, clusters)


def _is_exploding(start: Simulation, now: Pattern) -> bool:
    """Whether a pattern has far outgrown its seed and still grows fast. This spares a slow proof.

    Growing fast is gaining cells in each of eight short runs, and more than a tenth in all.
    """
    if now.population < 2 * start.population + 1000:
        return False
    age = now.generation - start.generation
    stride = min(max(8, age // 32), 64)
    sim = side_run(start, now)
    for _ in range(8):
        before = sim.population
        if sim.advance(stride).population <= before:
            return False
    return sim.population > 1.1 * now.population


def _population_repeats(sim: Simulation) -> bool:
    """Run on a little, and say whether the population returns to what it was."""
    first = sim.population
    strides = range(_QUICK_TEST_STRIDES)
    return any(sim.advance(_QUICK_TEST_STRIDE).population == first for _ in strides)
