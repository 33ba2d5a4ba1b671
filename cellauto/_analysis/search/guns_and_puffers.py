"""Finding the guns and puffers that make a soup grow steadily.

The soup is run again, and its finished still lifes, oscillators and ships are set aside. The cells
that remain are grouped by distance, and each group is a candidate. A candidate is cut out with some
of its surroundings and run on its own. If this cut-out then repeats while it emits objects, it is a
gun or a puffer.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cellauto._analysis.search.any_rule import split_off_debris, start_simulation
from cellauto._analysis.search.hauls import SoupSequence, SteadyGrowth
from cellauto._core.box import Array, Box
from cellauto._core.code_numbers import code_numbers
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.rule import Rule
from cellauto._engines.soups.fates import STRIDE
from cellauto._objects.ash import is_small_enough_to_split
from cellauto._objects.connectivity import group_by_distance
from cellauto._objects.emitters import find_emitter
from cellauto._objects.shapes import points_of
from cellauto._patterns.formats.apgcode import encode

WARM_UP = 2048  # generations, for the rough edge of a cut-out to settle
_WARM_UP_STEP = 64  # generations between checks that a cut-out has not exploded
_SOUP_STEP = 32 * STRIDE  # generations between checks of the soup's age and population
# The gain in cells is averaged over this many periods, so that nearby oscillators cancel out.
_PERIODS_AVERAGED = 30
_MOST_CANDIDATES = 8

# These lengths are in cells, and are multiplied by the rule's range.
_MARGINS = 2, 8, 24  # how much of its surroundings is cut out with a candidate, at each attempt
_CANDIDATE_GAP = 32  # candidates that are closer than this are merged
_MAX_CANDIDATE_SIDE = 256


@dataclass(frozen=True, slots=True)
class GunOrPuffer:
    """A pattern that repeats and leaves objects behind. A gun stays put, and a puffer moves."""

    period: int
    gain: int  # the cells that it adds in each period
    displacement: tuple[int, int]  # in each period
    cells: str  # encoded as in an apgcode
    background: int  # the state of the empty space round it

    @property
    def kind(self) -> str:
        """Either "gun" or "puffer"."""
        return "puffer" if any(self.displacement) else "gun"

    @property
    def code(self) -> str:
        """Its name in a census: "yl", the period, the gain and any displacement, as in yl30_5."""
        numbers = [self.period, self.gain]
        if any(self.displacement):
            numbers += sorted(map(abs, self.displacement), reverse=True)
        return "yl" + "_".join(map(str, numbers))


def guns_and_puffers_in(
    soups: SoupSequence, number: int, growth: SteadyGrowth
) -> list[GunOrPuffer]:
    """The guns and puffers in the soup with this number, whose population grows as `growth`."""
    rule = soups.rule
    grown = _grow_soup(soups, number)
    if not is_small_enough_to_split(grown):
        return []
    xs, ys, states = points_of(grown)
    reach = max(rule.form.reach)
    _, unfinished_groups = split_off_debris(grown, rule.form)
    # `unfinished` holds indices into xs and ys. Each candidate holds indices into `unfinished`.
    unfinished = np.concatenate([np.zeros(0, int), *unfinished_groups])
    candidates = list(group_by_distance(xs[unfinished], ys[unfinished], _CANDIDATE_GAP * reach))
    # Points are relative to the pattern's store, whose corner is here.
    left, top = grown._plane.x, grown._plane.y

    found = []
    for candidate in candidates[:_MOST_CANDIDATES]:
        for chosen in _cut_outs(xs, ys, unfinished[candidate], (-left, -top), reach):
            plane = Plane.from_points(xs[chosen], ys[chosen], states[chosen])
            cut_out = Pattern(plane, background=grown.background).moved(left, top)
            if gun_or_puffer := _identify(rule, cut_out, growth):
                found.append(gun_or_puffer)
                break
    return found


def _grow_soup(soups: SoupSequence, number: int) -> Pattern:
    """Run a soup until it is old enough, or large enough, for a search to have stopped it."""
    (cells,) = soups.cells(range(number, number + 1))
    sim = start_simulation(soups.rule, cells)
    bounds = soups.bounds
    while sim.generation < bounds.growth_age and sim.population <= bounds.most_cells:
        sim.advance(_SOUP_STEP)
    return sim.pattern


def _cut_outs(
    xs: Array, ys: Array, candidate: Array, origin: tuple[int, int], reach: int
) -> Iterator[Array]:
    """Yield cut-outs to try: a candidate with more and more of the whole objects round it.

    `candidate` holds indices into `xs` and `ys`, and each cut-out is an index array or a mask for
    them. A very long candidate trails a wick, or something else that cannot stand alone. Then only
    its end is taken: the one that is furthest from the `origin`, where the soup began.
    """
    own_xs, own_ys = xs[candidate], ys[candidate]
    left, top = int(own_xs.min()), int(own_ys.min())
    box = Box(left, top, int(np.ptp(own_xs)) + 1, int(np.ptp(own_ys)) + 1)
    if max(box.width, box.height) > _MAX_CANDIDATE_SIDE * reach:
        tip = np.argmax(abs(own_xs - origin[0]) + abs(own_ys - origin[1]))
        tip_box = Box(int(own_xs[tip]), int(own_ys[tip]), 1, 1)
        yield tip_box.grown(_CANDIDATE_GAP * reach).holds(xs, ys)
        return
    for margin in _MARGINS:
        near = box.grown(margin * reach).holds(xs, ys)
        yield np.concatenate(
            [group for group in group_by_distance(xs, ys, 2 * reach) if near[group].any()]
        )


def _identify(rule: Rule, cut_out: Pattern, growth: SteadyGrowth) -> GunOrPuffer | None:
    """Run a cut-out on its own, and describe it if it turns out to be a gun or a puffer."""
    sim = start_simulation(rule, cut_out)
    seed = sim.pattern
    for _ in range(WARM_UP // _WARM_UP_STEP):
        if not is_small_enough_to_split(sim.advance(_WARM_UP_STEP).pattern):  # it has exploded
            return None
    emitter = find_emitter(seed, sim, 3 * growth.period)  # watches for this many generations
    if emitter is None:
        return None
    population_before = sim.population
    sim.advance(_PERIODS_AVERAGED * emitter.period)
    gain = round((sim.population - population_before) / _PERIODS_AVERAGED)
    cells = _encode_cells(cut_out, rule)
    return GunOrPuffer(emitter.period, gain, emitter.displacement, cells, cut_out.background)


def _encode_cells(pattern: Pattern, rule: Rule) -> str:
    """The cells as in an apgcode, padded where needed so that each keeps its parity."""
    box = pattern.box or Box(0, 0, 1, 1)
    states = pattern._plane.window(box)
    if rule._definition.has_parity():
        states = np.pad(states, ((box.y % 2, 0), (box.x % 2, 0)))
    return encode(code_numbers(states, rule.form))
