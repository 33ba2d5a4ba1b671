"""Cutting the guns and puffers out of a soup that grows evenly, and running each alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cellauto._analysis.search.any_rule import left_behind, started
from cellauto._analysis.search.hauls import Growth, Soups
from cellauto._core.box import Array, Box
from cellauto._core.code_numbers import code_numbers
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.rule import Rule
from cellauto._engines.soups.fates import STRIDE
from cellauto._objects.ash import small_enough
from cellauto._objects.emitters import emitter_now
from cellauto._objects.pieces import groups, points_of
from cellauto._patterns.formats.apgcode import encode

_MARGINS = 2, 8, 24  # of what lies round an engine, in units of the rule's range
_APART = 32  # engines closer than this are one
_MOST_ENGINES = 8
_LARGEST_ENGINE = 256  # cells across, at range 1
WARM_UP = 2048  # generations, for the rough edge of the cut to settle
_LAPS = 30  # over which other oscillators' swings come to nothing


@dataclass(frozen=True, slots=True)
class GunOrPuffer:
    period: int
    gain: int  # cells a period
    displacement: tuple[int, int]
    cells: str  # as in an apgcode
    background: int

    @property
    def kind(self) -> str:
        return "puffer" if any(self.displacement) else "gun"

    @property
    def code(self) -> str:
        move = sorted(map(abs, self.displacement), reverse=True) if any(self.displacement) else []
        return "yl" + "_".join(map(str, [self.period, self.gain, *move]))


def guns_and_puffers_in(soups: Soups, number: int, growth: Growth) -> list[GunOrPuffer]:
    sim, form = started(soups.rule, soups.cells(range(number, number + 1))[0]), soups.rule.form
    while sim.generation < soups.bounds.growth_age and sim.population <= soups.bounds.most_cells:
        sim.advance(32 * STRIDE)
    if not small_enough(late := sim.pattern):
        return []
    (xs, ys, states), reach = points_of(late), max(form.reach)
    _, failed = left_behind(late, form)
    lost, found = np.concatenate([np.zeros(0, int), *failed]), []
    for engine in list(groups(xs[lost], ys[lost], _APART * reach))[:_MOST_ENGINES]:
        cuts = (
            Pattern(
                Plane.from_points(xs[cut], ys[cut], states[cut]), background=late.background
            ).moved(late._plane.x, late._plane.y)
            for cut in _cuts(xs, ys, lost[engine], (-late._plane.x, -late._plane.y), reach)
        )
        found.append(next(filter(None, (_alone(soups.rule, cut, growth) for cut in cuts)), None))
    return list(filter(None, found))


def _cuts(
    xs: Array, ys: Array, engine: Array, middle: tuple[int, int], reach: int
) -> Iterator[Array]:
    """The engine with more and more of the objects round it, each whole.

    If it trails a wick, or anything else that cannot stand alone, only the end furthest from the
    `middle` of the soup is taken.
    """
    left, top = int(xs[engine].min()), int(ys[engine].min())
    box = Box(left, top, int(np.ptp(xs[engine])) + 1, int(np.ptp(ys[engine])) + 1)
    if max(box.width, box.height) > _LARGEST_ENGINE * reach:
        tip = engine[np.argmax(abs(xs[engine] - middle[0]) + abs(ys[engine] - middle[1]))]
        yield Box(int(xs[tip]), int(ys[tip]), 1, 1).grown(_APART * reach).holds(xs, ys)
        return
    for margin in _MARGINS:
        near = box.grown(margin * reach).holds(xs, ys)
        yield np.concatenate([group for group in groups(xs, ys, 2 * reach) if near[group].any()])


def _alone(rule: Rule, cut: Pattern, growth: Growth) -> GunOrPuffer | None:
    seed = (sim := started(rule, cut)).pattern
    for _ in range(WARM_UP // 64):
        if not small_enough(sim.advance(64).pattern):  # it has exploded
            return None
    if (emitter := emitter_now(seed, sim, 3 * growth.period)) is None:
        return None
    before = sim.population
    gain = round((sim.advance(_LAPS * emitter.period).population - before) / _LAPS)
    box = cut.box or Box(0, 0, 1, 1)
    x, y = (side % 2 * rule._definition.has_parity() for side in box[:2])
    states = np.pad(cut._plane.window(box), ((y, 0), (x, 0)))
    cells = encode(code_numbers(states, rule.form))
    return GunOrPuffer(emitter.period, gain, emitter.displacement, cells, cut.background)
