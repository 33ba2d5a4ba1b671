"""Running rules on their soups, and measuring them. Every result is an array [rule, soup]."""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cellauto._analysis.classify.repeats import LONGEST_PERIOD, Onset, PeriodFinder, Stillness
from cellauto._analysis.classify.settings import JUDGED_AT, Settings
from cellauto._analysis.classify.soups import small_seeds, start_worlds, twin_soups
from cellauto._core.box import Array
from cellauto._core.frames import Frame
from cellauto._core.rule import Rule, is_stochastic
from cellauto._engines.batches import Batch
from cellauto._engines.resources import Resources
from cellauto._measures.basic import MeasureInput, changed, density, difference, entropy

GROWTH_GENERATIONS = 60
PLOTTED = {measure.__name__: measure for measure in (density, changed, difference)}


class Evidence(NamedTuple):
    values: dict[str, Array]  # infinite for a settle time or period that was not reached
    series: dict[int, list[Array]]  # by generation, the first rule's PLOTTED for each soup


def gather_evidence(
    rules: Sequence[Rule], settings: Settings, resources: Resources, keep_series: bool
) -> Evidence:
    """The rules must be of one kind, which the engine can batch together."""
    pairs, end, reach = twin_soups(rules[0], settings), settings.generations, rules[0].form.reach[0]
    start, numbers = partial(start_worlds, rules, settings, resources), np.arange(settings.soups)
    batch, twins = start(np.concatenate(pairs), np.tile(numbers, 2)), slice(settings.soups, None)
    judged, window = min(end, JUDGED_AT), min(LONGEST_PERIOD, end // 4)
    early, late = (PeriodFinder(first, window, reach) for first in (judged // 4, judged - window))
    last = late if end == judged else PeriodFinder(end - window, window, reach)
    recurrences, chance = {early, late, last}, is_stochastic(rules[0])
    onset = Stillness(end, reach) if chance else Onset([LONGEST_PERIOD], end, reach)
    plotted = {*range(0, end, max(1, end // 200)), end} if keep_series else set()
    schedules: list[Iterable[int]] = [*(each.moments for each in recurrences), *onset.schedules]
    schedules.append(sorted(plotted | {n - 1 for n in plotted if n}))

    values, series, before = {}, {}, None
    for generation, frame in _frames(batch, slice(settings.soups), schedules):
        onset.see(generation, frame)
        for recurrence in recurrences:
            recurrence.see(generation, frame)
        if generation == judged or generation in plotted:
            moment = MeasureInput(frame, before or frame, batch.frame(twins))
        if generation == judged:
            values = {measure.__name__: measure(moment) for measure in (damage, flicker, variety)}
        if generation in plotted:
            series[generation] = [measure(moment)[0] for measure in PLOTTED.values()]
        before = frame

    period = last.period()
    settled = np.broadcast_to(onset.times, period.shape).copy()
    if chance:  # a frame may come back by luck, so only a world that stays still has settled
        period = np.where(last.is_still(), 1, np.inf)
        settled = np.where(last.is_still(), np.minimum(settled, end - window), np.inf)
    missed = (period < np.inf) & (settled == np.inf)
    if (soups := missed.any(axis=0)).any():
        # Run those again, now that their periods are known. If no check finds a cycle sooner than
        # the one that was seen, it began just then.
        onset, wanted = Onset(period[missed].astype(int).tolist(), end, reach), missed[:, soups]
        rerun = start(pairs[0, soups], numbers[soups])
        for generation, again in _frames(rerun, slice(None), onset.schedules):
            onset.see(generation, again)
            if not (wanted & (onset.times == np.inf)).any():
                break
        settled[missed] = np.minimum(onset.times[wanted], end - window)
    values |= {
        "activity": late.least_share(),
        "early_activity": early.least_share(),
        "density": density(MeasureInput(frame, frame)),
        "entropy": entropy(MeasureInput(frame, frame)),
        "settle_time": settled,
        "period": period,
        "growth": _growth(start(small_seeds(rules[0], settings), [0] * (settings.soups + 1))),
    }
    return Evidence(values, series)


def _frames(
    batch: Batch, worlds: slice, schedules: Iterable[Iterable[int]]
) -> Iterator[tuple[int, Frame]]:
    """Step to each generation that is in any of the schedules, which must each be in order."""
    now = 0
    for generation, _ in itertools.groupby(heapq.merge(*schedules)):
        batch.step(generation - now)
        now = generation
        yield generation, batch.frame(worlds)


def variety(moment: MeasureInput) -> Any:
    """The share of cells outside the commonest state."""
    return 1 - (moment.now.in_each_state() / moment.now.area).max(axis=0)


def flicker(moment: MeasureInput) -> Array:
    return _ratio(changed(moment), variety(moment))


def damage(moment: MeasureInput) -> Array:
    """The difference from the twin, over that between two unrelated worlds."""
    assert moment.twin
    own, twins = (frame.in_each_state() / frame.area for frame in (moment.now, moment.twin))
    return _ratio(difference(moment), 1 - (own * twins).sum(axis=0))


def _growth(batch: Batch) -> Array:
    """How many times its population a small seed has after a while, counted against empty space."""
    first = batch.frame(slice(-1)).unlike(batch.frame(slice(-1, None)))
    batch.step(GROWTH_GENERATIONS)
    return _ratio(batch.frame(slice(-1)).unlike(batch.frame(slice(-1, None))), first)


def _ratio(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
