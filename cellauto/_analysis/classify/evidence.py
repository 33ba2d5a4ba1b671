"""Running rules on their soups, and taking the measures on which a verdict rests.

All the soups and their twins run as one batch, which stops only at generations where something
is measured. Repeats are looked for in three windows of up to 60 generations:

    early  starts a quarter of the way to the verdict  gives early_activity
    late   ends at the verdict                         gives activity
    final  ends with the run                           gives period

The verdict is taken at the end of the run, or at generation 1,000 of a longer one. A second, short
batch measures how small seeds grow. The main measures are:

    activity     the share of cells that differ from a window's first frame, in its closest frame
    damage       how far a soup's twin has drifted from it: 0 if healed, 1 if unrelated
    variety      the share of cells outside the commonest state
    flicker      the share of cells that changed in the last step, divided by the variety
    settle_time  the generation at which the world began to repeat

A frame is the cells of a batch's worlds at one generation. A finder, from `repeats`, is shown
frames as the run goes, and compares them to find a period or a settle time.
"""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cellauto._analysis.classify.repeats import (
    LONGEST_PERIOD,
    CycleStartFinder,
    FreezeFinder,
    PeriodFinder,
)
from cellauto._analysis.classify.settings import VERDICT_GENERATION, Settings
from cellauto._analysis.classify.soups import small_seeds, start_worlds, twin_soups
from cellauto._core.box import Array
from cellauto._core.frames import Frame
from cellauto._core.rule import Rule, is_stochastic
from cellauto._engines.batches import Batch
from cellauto._engines.resources import Resources
from cellauto._measures.basic import MeasureInput, changed, density, difference, entropy

GROWTH_GENERATIONS = 60
_PLOTTED_MEASURES = {"density": density, "changed": changed, "difference": difference}
_PLOTTED_POINTS = 200  # at least, in a run that is long enough

MeasureSeries = dict[int, dict[str, Array]]  # by generation and measure, a value for each soup


class Evidence(NamedTuple):
    """The measures of some rules' soups."""

    values: dict[str, Array]  # [rule, soup]; infinite for a settle time or period not reached
    series: MeasureSeries  # of the first rule only, for plots


def gather_evidence(
    rules: Sequence[Rule], settings: Settings, resources: Resources, keep_series: bool
) -> Evidence:
    """Run and measure the soups of some rules, which the engine must be able to batch together."""
    return _SoupRun(rules, settings, resources).measure(keep_series)


class _SoupRun:
    """One run of a batch of soups, with the finders that watch it for repeats."""

    def __init__(self, rules: Sequence[Rule], settings: Settings, resources: Resources) -> None:
        self._rule = rules[0]  # the rules share a torus and soups, so the first stands for all
        self._settings = settings
        self._start_batch = partial(start_worlds, rules, settings, resources)
        self._soups_and_twins = twin_soups(self._rule, settings)
        self._reach = self._rule.form.reach[0]
        self._end = settings.generations
        self._verdict_at = min(self._end, VERDICT_GENERATION)
        self._window_length = min(LONGEST_PERIOD, self._end // 4)

        self._early = self._window_from(self._verdict_at // 4)
        self._late = self._window_from(self._verdict_at - self._window_length)
        self._final = self._late
        if self._end > self._verdict_at:
            self._final = self._window_from(self._end - self._window_length)

        self._settling: CycleStartFinder | FreezeFinder
        if is_stochastic(self._rule):
            self._settling = FreezeFinder(self._end, self._reach)
        else:
            # Most periods divide 60, so only frames that far apart are compared. Soups with any
            # other period are run again, in `_find_cycle_starts`.
            self._settling = CycleStartFinder([LONGEST_PERIOD], self._end, self._reach)

    def measure(self, keep_series: bool) -> Evidence:
        """Run the soups to the end, and take every measure."""
        plotted = _plotted_generations(self._end) if keep_series else set()
        values, series = self._run(plotted)
        settle_times, periods = self._settle_times_and_periods()
        values |= {
            "activity": self._late.least_mismatch(),
            "early_activity": self._early.least_mismatch(),
            "settle_time": settle_times,
            "period": periods,
            "growth": self._growth(),
        }
        return Evidence(values, series)

    def _window_from(self, start: int) -> PeriodFinder:
        return PeriodFinder(start, self._window_length, self._reach)

    def _run(self, plotted: set[int]) -> Evidence:
        """Step the batch, show its frames to the finders, and take the other measures.

        `plotted` has the generations at which to keep measures for plots.
        """
        count = self._settings.soups
        soup_numbers = [*range(count)] * 2  # the soups come first, and then their twins
        batch = self._start_batch(np.concatenate(self._soups_and_twins), soup_numbers)
        soups = slice(count)
        twins = slice(count, None)

        windows = {self._early, self._late, self._final}
        steps_before_plotted = {generation - 1 for generation in plotted if generation}
        schedules: list[Iterable[int]] = [window.generations for window in windows]
        schedules += self._settling.schedules
        schedules.append(sorted(plotted | steps_before_plotted))

        values: dict[str, Array] = {}
        series: MeasureSeries = {}
        before = None
        for generation, frame in _frames(batch, soups, schedules):
            self._settling.add(generation, frame)
            for window in windows:
                window.add(generation, frame)
            if generation == self._verdict_at or generation in plotted:
                moment = MeasureInput(frame, before or frame, batch.frame(twins))
            if generation == self._verdict_at:
                values["damage"] = _damage(moment)
                values["variety"] = _variety(moment)
                values["flicker"] = _ratio(changed(moment), values["variety"])
            if generation in plotted:
                series[generation] = {
                    name: measure(moment)[0] for name, measure in _PLOTTED_MEASURES.items()
                }
            before = frame

        last_moment = MeasureInput(frame, frame)
        values["density"] = density(last_moment)
        values["entropy"] = entropy(last_moment)
        return Evidence(values, series)

    def _settle_times_and_periods(self) -> tuple[Array, Array]:
        """Each soup's settle time and period, as arrays [rule, soup], from the finders.

        A world that repeats in the final window has settled by the start of that window at the
        latest.
        """
        final_window_start = self._end - self._window_length
        if isinstance(self._settling, FreezeFinder):
            # A frame may come back by luck, so only a world that stays still has settled.
            still = self._final.is_still()
            times = np.minimum(self._settling.times, final_window_start)
            return np.where(still, times, np.inf), np.where(still, 1, np.inf)

        periods = self._final.period()
        times = np.broadcast_to(self._settling.times, periods.shape).copy()
        # These soups are periodic, but the start of their cycle was not seen.
        missed = (periods < np.inf) & (times == np.inf)
        if missed.any():
            times[missed] = np.minimum(self._find_cycle_starts(missed, periods), final_window_start)
        return times, periods

    def _find_cycle_starts(self, missed: Array, periods: Array) -> Array:
        """Run the `missed` soups again, now that their periods are known, and give their times."""
        soups = np.flatnonzero(missed.any(axis=0))  # those that were missed under any rule
        needs_time = missed[:, soups]
        finder = CycleStartFinder(periods[missed].astype(int).tolist(), self._end, self._reach)
        batch = self._start_batch(self._soups_and_twins[0, soups], soups)  # without their twins
        for generation, frame in _frames(batch, slice(None), finder.schedules):
            finder.add(generation, frame)
            if not (needs_time & (finder.times == np.inf)).any():
                break
        return np.asarray(finder.times[needs_time])

    def _growth(self) -> Array:
        """The factor by which each small seed's population grows.

        Cells are counted against a world that began empty, since empty space may not stay empty.
        """
        seeds = small_seeds(self._rule, self._settings)
        batch = self._start_batch(seeds, [0] * len(seeds))

        def populations() -> Array:
            empty_world = batch.frame(slice(-1, None))  # `small_seeds` puts it last
            return batch.frame(slice(-1)).unlike(empty_world)

        at_start = populations()
        batch.step(GROWTH_GENERATIONS)
        return _ratio(populations(), at_start)


def _plotted_generations(end: int) -> set[int]:
    return {*range(0, end, max(1, end // _PLOTTED_POINTS)), end}


def _frames(
    batch: Batch, worlds: slice, schedules: Iterable[Iterable[int]]
) -> Iterator[tuple[int, Frame]]:
    """Step to each generation that is in any of the schedules, which must each be in order."""
    now = 0
    for generation, _ in itertools.groupby(heapq.merge(*schedules)):
        batch.step(generation - now)
        now = generation
        yield generation, batch.frame(worlds)


def _variety(moment: MeasureInput) -> Any:
    """The share of cells outside the commonest state."""
    return 1 - _state_shares(moment.now).max(axis=0)


def _damage(moment: MeasureInput) -> Array:
    """The difference from the twin, divided by that expected between two unrelated worlds."""
    assert moment.twin
    alike_if_unrelated = (_state_shares(moment.now) * _state_shares(moment.twin)).sum(axis=0)
    return _ratio(difference(moment), 1 - alike_if_unrelated)


def _state_shares(frame: Frame) -> Array:
    """The share of cells in each state, as an array [state, rule, soup]."""
    return frame.count_by_state() / frame.area


def _ratio(part: Array, whole: Array) -> Array:
    """`part / whole`, or 0 where `whole` is 0."""
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
