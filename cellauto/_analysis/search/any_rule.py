"""One soup under any certain rule: the kernel's method, with an engine and `census`."""

from collections import Counter

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form
from cellauto._core.pattern import Pattern, background_phase_of
from cellauto._core.rule import Rule
from cellauto._engines.soups import fates
from cellauto._engines.soups.counting import can_count
from cellauto._engines.soups.fates import BEATS, STRIDE, Bounds, due_a_look, steady_growth
from cellauto._objects.ash import Body, bodies_in, body_of, settled_bodies, small_enough
from cellauto._objects.census import tally
from cellauto._objects.pieces import Piece, groups, points_of
from cellauto._objects.settling import Settled
from cellauto._simulation.simulation import Simulation, plan_for

Outcome = tuple[int, int, int, int]  # as the kernel gives it
_LARGEST_DEBRIS = 2**14  # cells in its box
_WAYS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]


def started(rule: Rule, seed: Pattern | Cells) -> Simulation:
    """On one core, since soups are shared out whole."""
    return Simulation(seed, rule, engine="simd", threads=1)


def run_soup(rule: Rule, cells: Cells, bounds: Bounds) -> tuple[Outcome, Counter[str]]:
    sim, form = started(rule, cells), rule.form
    start, history = sim.copy(), [sim.population]
    fate, bodies = _run(sim, history, bounds)
    now, period, gain = len(history) - 1, 0, 0
    if fate <= fates.SETTLES:
        now, ash = _lifespan(history, bodies), Settled(start, sim.pattern, bodies)
        # The kernel goes by population alone. Other rules may conserve cells, so check those.
        if not (can_count(form) or ash.is_ash(start.copy().advance(STRIDE * now).pattern)):
            now = -(-ash.lifespan().generation // STRIDE)
    else:
        period, gain = steady_growth(history)
        fate, last = fates.GROWS if period else fate, sim.pattern
        if small_enough(last) and period:
            bodies = left_behind(last, form)[0]
        elif small_enough(last):
            bodies = _escaping_ships(last, form)
    return (fate, STRIDE * now, STRIDE * period, gain), tally(bodies, form)


def _run(sim: Simulation, history: list[int], bounds: Bounds) -> tuple[int, list[Body]]:
    """Adds each population to `history`, and gives the fate and the ash."""
    runs, recent = np.zeros(BEATS, int), np.full(BEATS, -1)
    next_try, patience, explored = 2, 2, sim.pattern.box
    for now in range(1, bounds.last_age // STRIDE + 1):
        age, doubled, recent = STRIDE * now, now & now - 1 == 0, np.roll(recent, 1)
        recent[0] = history[-1]
        if doubled:
            plan_for(sim, age)
        history.append(population := sim.advance(STRIDE).population)
        if not population or population > bounds.most_cells:
            return fates.EXPLODES if population else fates.DIES, []
        runs = (runs + 1) * (recent == population)
        beats = np.flatnonzero(runs >= np.arange(BEATS) + 5) + 1
        longest = STRIDE * int(beats[0]) * patience if len(beats) and now >= next_try else 0
        confined = False
        if box := sim.pattern.box if doubled else None:
            confined, explored = box.union(explored) == explored, box.union(explored)
        if doubled and due_a_look(age, confined):
            longest = max(longest, age // 4)
        if longest:
            bodies = settled_bodies(sim.pattern, sim.rule.form, min(longest, fates.LONGEST_PERIOD))
            if bodies is not None:
                return fates.SETTLES, bodies
            patience, next_try = min(2 * patience, fates.LONGEST_PERIOD), now + 4 + now // 2
        if doubled and age >= bounds.growth_age and steady_growth(history)[0]:
            return fates.GROWS, []
        if confined and age >= bounds.confined_age:
            break
    return fates.LINGERS, []


def left_behind(growing: Pattern, form: Form) -> tuple[list[Body], list[Array]]:
    """The finished objects of a soup with a gun or puffer in it, and the other cells."""
    points, longest = points_of(growing), fates.LONGEST_ESCAPER
    return bodies_in(points, background_phase_of(growing), form, longest, False, _LARGEST_DEBRIS)


def _lifespan(history: list[int], bodies: list[Body]) -> int:
    """The stride from which the population is that of the bodies alone."""
    ago, expected = STRIDE * np.arange(1 - len(history), 1), np.zeros(len(history), int)
    for cycle, times in Counter(body.cycle for body in bodies).items():
        populations = np.array([np.count_nonzero(phase.shape.cells) for phase in cycle.phases])
        expected += times * populations[ago % cycle.period]
    return int(np.flatnonzero(np.array(history) != expected).max(initial=-1)) + 1


def _escaping_ships(pattern: Pattern, form: Form) -> list[Body]:
    (xs, ys, states), reach, ships = points_of(pattern), max(form.reach), []
    progress = {way: _progress(xs, ys, *way) for way in _WAYS}
    foremost = np.any([along == fronts for along, fronts in progress.values()], axis=0)
    for group in groups(xs, ys, 2 * reach):
        if len(group) <= fates.LARGEST_ESCAPER * reach and foremost[group].any():
            clear = [
                way
                for way, (along, fronts) in progress.items()
                if along[group].max() >= fronts[group].max()
            ]
            piece = Piece.from_points(
                xs[group], ys[group], states[group], background_phase_of(pattern)
            )
            ship = body_of(piece, form, fates.LONGEST_ESCAPER) if clear else None
            if ship and tuple(np.sign(ship.cycle.displacement)) in clear:
                ships.append(ship)
    return ships


def _progress(xs: Array, ys: Array, dx: int, dy: int) -> tuple[Array, Array]:
    """How far each cell lies along one way of travel, and how far the first in its lane does."""
    along, lanes = dx * xs + dy * ys, dx * ys - dy * xs >> fates.LANE_BITS
    fronts = np.full(np.ptp(lanes) + 1, along.min())
    np.maximum.at(fronts, lanes - lanes.min(), along)
    return along, fronts[lanes - lanes.min()]
