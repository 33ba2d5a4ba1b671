"""Running one soup to its fate under any deterministic rule, in plain Python.

The compiled kernel in `_engines.soups` takes only two-state rules on a 3x3 block. This module uses
the same method on an ordinary `Simulation`. It serves every other rule, and is the reference
against which the kernel is tested.

The soup advances a stride of 8 generations at a time, and its population is noted after each.
When the population repeats, the cells are tested for being ash: separate bodies, each a still
life, oscillator or spaceship, that will never meet. Whenever the soup's age doubles, it is also
checked for steady growth, and for having stopped spreading.

So a soup's fate is to die, settle into ash, grow steadily, explode (pass a limit on its
population), or linger (be given up while still active).
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form
from cellauto._core.pattern import Pattern, background_phase_of
from cellauto._core.rule import Rule
from cellauto._engines.soups import fates
from cellauto._engines.soups.counting import fits_soup_kernel
from cellauto._engines.soups.fates import (
    LONGEST_POPULATION_PERIOD,
    STRIDE,
    SoupLimits,
    is_proof_overdue,
    steady_growth,
)
from cellauto._objects.ash import (
    Cluster,
    as_cluster,
    find_clusters,
    is_small_enough_to_split,
    settled_clusters,
)
from cellauto._objects.census import count_objects
from cellauto._objects.connectivity import group_by_distance
from cellauto._objects.settling import SettledRun
from cellauto._objects.shapes import PlacedShape, points_of
from cellauto._simulation.simulation import Simulation, plan_for

_MAX_DEBRIS_BOX_AREA = 2**14  # cells in the box of an object that a gun or puffer has left
_SPARE_MATCHES = 4  # a population's period must hold for one cycle and this many strides more
_DIRECTIONS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]


class SoupOutcome(NamedTuple):
    """What became of a soup, laid out as a row of the kernel's outcomes."""

    fate: int  # an index into FATES
    age: int  # its lifespan if it died or settled, or else the generation when it was given up
    growth_period: int = 0  # in generations, if it grows steadily
    growth_gain: int = 0  # in cells for each such period


def start_simulation(rule: Rule, seed: Pattern | Cells) -> Simulation:
    """Start a run on the endless plane. It has one thread, since each core gets whole soups."""
    return Simulation(seed, rule, engine="simd", threads=1)


def run_soup(rule: Rule, cells: Cells, bounds: SoupLimits) -> tuple[SoupOutcome, Counter[str]]:
    """Run a soup to its fate, and count the objects that it leaves, by apgcode."""
    form = rule.form
    sim = start_simulation(rule, cells)
    start = sim.copy()
    populations = [sim.population]
    fate, bodies = _run_to_fate(sim, populations, bounds)
    if fate in (fates.DIES, fates.SETTLES):
        lifespan = _lifespan(start, sim.pattern, bodies, populations)
        return SoupOutcome(fate, lifespan), count_objects(bodies, form)

    # Even a soup that never settles may have made objects that are safe to count.
    period, gain = steady_growth(populations)  # the period is in strides, and 0 if there is none
    last = sim.pattern
    if is_small_enough_to_split(last):
        bodies = split_off_debris(last, form)[0] if period else _escaping_ships(last, form)
    age = STRIDE * (len(populations) - 1)
    outcome = SoupOutcome(fates.GROWS if period else fate, age, STRIDE * period, gain)
    return outcome, count_objects(bodies, form)


def split_off_debris(growing: Pattern, form: Form) -> tuple[list[Cluster], list[Array]]:
    """Split a soup with a gun or puffer in it into finished objects and other groups of cells.

    Each such group is an array of indices into the pattern's points.
    """
    points = points_of(growing)
    background = background_phase_of(growing)
    return find_clusters(
        points,
        background,
        form,
        fates.ESCAPING_SHIP_PERIOD,
        give_up=False,
        largest=_MAX_DEBRIS_BOX_AREA,
    )


class _PopulationWatcher:
    """A watcher of a soup's population, which looks for a short period in it, stride by stride."""

    def __init__(self, population: int) -> None:
        # In each of these arrays, entry i is for a period of i + 1 strides.
        self._earlier = np.full(LONGEST_POPULATION_PERIOD, -1)  # the population one period ago
        self._earlier[0] = population
        self._matches_in_a_row = np.zeros(LONGEST_POPULATION_PERIOD, int)
        self._matches_needed = np.arange(1, LONGEST_POPULATION_PERIOD + 1) + _SPARE_MATCHES

    def add(self, population: int) -> int:
        """Note the next population. Return the shortest period that has held, or 0 if none has."""
        self._matches_in_a_row = np.where(
            self._earlier == population, self._matches_in_a_row + 1, 0
        )
        self._earlier = np.roll(self._earlier, 1)
        self._earlier[0] = population
        held = np.flatnonzero(self._matches_in_a_row >= self._matches_needed)
        return int(held[0]) + 1 if len(held) else 0


def _run_to_fate(
    sim: Simulation, populations: list[int], bounds: SoupLimits
) -> tuple[int, list[Cluster]]:
    """Advance until the fate is known, and return it with the ash, if the soup has settled.

    The population after each stride is appended to `populations`.
    """
    watcher = _PopulationWatcher(populations[0])
    # A test for ash is slow. After one fails, the next comes later, and allows longer periods.
    next_test_stride = 2
    period_multiple = 2
    explored = sim.pattern.box  # holds the soup's box at each doubling of its age so far
    for stride in range(1, bounds.last_age // STRIDE + 1):
        age = STRIDE * stride
        age_has_doubled = stride.bit_count() == 1  # at strides 1, 2, 4, 8...
        if age_has_doubled:
            plan_for(sim, age)  # tells the engine to expect about as many generations again
        population = sim.advance(STRIDE).population
        populations.append(population)
        if not population:
            return fates.DIES, []
        if population > bounds.most_cells:
            return fates.EXPLODES, []

        population_period = STRIDE * watcher.add(population)
        # The longest period that a test for ash allows an object. 0 means no test at this stride.
        max_period = population_period * period_multiple if stride >= next_test_stride else 0
        confined = False  # whether it has reached no new ground in half its life
        if age_has_doubled:
            if box := sim.pattern.box:
                confined = box.union(explored) == explored
                explored = box.union(explored)
            if is_proof_overdue(age, confined):  # an old soup is tested even with no period seen
                max_period = max(max_period, age // 4)

        if max_period:
            max_period = min(max_period, fates.LONGEST_PERIOD)
            bodies = settled_clusters(sim.pattern, sim.rule.form, max_period)
            if bodies is not None:
                return fates.SETTLES, bodies
            period_multiple = min(2 * period_multiple, fates.LONGEST_PERIOD)
            next_test_stride = stride + 4 + stride // 2
        if age_has_doubled and age >= bounds.growth_age and steady_growth(populations)[0]:
            return fates.GROWS, []
        if confined and age >= bounds.confined_age:
            break
    return fates.LINGERS, []


def _lifespan(
    start: Simulation, end: Pattern, bodies: list[Cluster], populations: list[int]
) -> int:
    """The generation at which a soup became ash, rounded up to a whole stride."""
    lifespan = STRIDE * _first_stride_of_ash(populations, bodies)
    if fits_soup_kernel(start.rule.form):
        return lifespan  # the kernel goes by population alone, and this must agree with it
    # Other rules may conserve cells, so that the population says nothing. Check the cells too.
    settled = SettledRun(start, end, bodies)
    if settled.is_ash(start.copy().advance(lifespan).pattern):
        return lifespan
    return STRIDE * math.ceil(settled.first_settled_pattern().generation / STRIDE)


def _first_stride_of_ash(populations: list[int], bodies: list[Cluster]) -> int:
    """The stride from which the population has been that of the bodies alone."""
    generations_from_end = STRIDE * np.arange(1 - len(populations), 1)
    # Run the bodies' cycles backwards, to get their total population at each earlier stride.
    expected = np.zeros(len(populations), int)
    for cycle, count in Counter(body.cycle for body in bodies).items():
        by_phase = np.array([np.count_nonzero(phase.shape.cells) for phase in cycle.phases])
        expected += count * by_phase[generations_from_end % cycle.period]
    unexplained = np.flatnonzero(np.array(populations) != expected)
    return int(unexplained.max(initial=-1)) + 1


def _escaping_ships(pattern: Pattern, form: Form) -> list[Cluster]:
    """The spaceships that are leaving an unsettled soup, with nothing ahead of them.

    For each of the eight directions, the plane is cut into narrow strips that run that way. A
    strip's front is how far its foremost cell lies. A small group of cells escapes if it is at the
    front in some direction and, when run alone, is a spaceship that flies in that direction.
    """
    xs, ys, states = points_of(pattern)
    reach = max(form.reach)
    background = background_phase_of(pattern)
    fronts = {direction: _distances_and_fronts(xs, ys, *direction) for direction in _DIRECTIONS}
    is_foremost = np.any([distance == front for distance, front in fronts.values()], axis=0)
    ships = []
    for group in group_by_distance(xs, ys, 2 * reach):
        if len(group) > fates.ESCAPING_SHIP_CELLS * reach or not is_foremost[group].any():
            continue
        clear_directions = [
            direction
            for direction, (distance, front) in fronts.items()
            if distance[group].max() >= front[group].max()
        ]
        if not clear_directions:
            continue
        piece = PlacedShape.from_points(xs[group], ys[group], states[group], background)
        ship = as_cluster(piece, form, fates.ESCAPING_SHIP_PERIOD)
        if ship and tuple(np.sign(ship.cycle.displacement)) in clear_directions:
            ships.append(ship)
    return ships


def _distances_and_fronts(xs: Array, ys: Array, dx: int, dy: int) -> tuple[Array, Array]:
    """How far each cell lies in one direction, and how far the foremost cell of its strip does.

    The plane is cut into narrow strips that run in that direction.
    """
    distances = dx * xs + dy * ys
    sideways = dx * ys - dy * xs  # each cell's position across the direction
    strips = sideways >> fates.LANE_BITS  # a strip is 2**LANE_BITS such units wide
    strips = strips - strips.min()
    fronts = np.full(strips.max() + 1, distances.min())
    np.maximum.at(fronts, strips, distances)
    return distances, fronts[strips]
