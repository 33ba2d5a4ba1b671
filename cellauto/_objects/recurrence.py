"""Finding the period and displacement of a whole pattern, by running it on an engine.

Populations are compared first, since an engine can count cells far faster than it can hand them
over. Only when those match are the patterns themselves compared.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cellauto._core.parity import BackgroundPhase, is_shift_invariant
from cellauto._core.pattern import Pattern, grid_sides
from cellauto._objects.shapes import points_of
from cellauto._simulation.simulation import Simulation, plan_for, side_run, step_populations

_LEAST_STRIDE = 64  # generations
_STRIDES_OF_GROWTH = 8  # a pattern whose box grows in so many strides running is given up


class Recurrence(NamedTuple):
    """How long a pattern takes to come back, and how far it has then moved."""

    period: int
    displacement: tuple[int, int]


def step_until_recurrence(first: Pattern, sim: Simulation, most: int) -> Recurrence | None:
    """Step singly, by at most that many generations, until an earlier pattern comes back."""
    for population in step_populations(sim, most):
        if population == first.population:
            found = _recurrence_between(first, sim.pattern)
            if found and _keeps_repeating(first, sim):
                return found
    return None


def _recurrence_between(first: Pattern, later: Pattern) -> Recurrence | None:
    """The recurrence, if `later` is `first` again in a way that must then repeat for ever."""
    period = later.generation - first.generation
    dx = dy = 0
    if first.box and later.box:
        dx = later.box.x - first.box.x
        dy = later.box.y - first.box.y
    width, height = grid_sides(first)
    if (width and dx) or (height and dy):  # only a move along an endless side can go on
        return None
    if is_shift_invariant(first._running_rule.form, period, dx, dy) and later == first.moved(
        dx, dy
    ):
        return Recurrence(period, (dx, dy))
    return None


def _keeps_repeating(first: Pattern, sim: Simulation) -> bool:
    """Whether cells that have come back go on as before. Under B0, dead edges may have changed."""
    has_dead_edges = first.grid is not None and first.grid.edges == "dead"
    if not has_dead_edges or first._beyond == sim.pattern._beyond:
        return True
    earlier = side_run(sim, first)
    later = sim.copy()
    # By then the edges have been through each of their states in each phase of the cells.
    generations = (sim.generation - first.generation + 1) * sim.rule.states
    return all(earlier.advance().pattern == later.advance().pattern for _ in range(generations))


def find_recurrence(start: Simulation, longest: int) -> Recurrence | None:
    """The pattern's recurrence, if its period is at most about `longest`. `start` is not advanced.

    This is the baby-step giant-step method: single steps for one stride, then whole strides until
    the pattern is one of those first ones. So it is looked at about 2 * sqrt(longest) times.
    """
    first = start.pattern
    stride = max(_LEAST_STRIDE, 2 ** (longest.bit_length() // 2))
    sim = start.copy()
    found = step_until_recurrence(first, sim, stride)
    if found or longest <= stride:
        return found
    early_ages = defaultdict(list)  # by population
    for age, population in enumerate(step_populations(start.copy(), stride), 1):
        early_ages[population].append(age)

    @cache
    def hash_at(age: int) -> int:
        return _recurrence_hash(start.copy().advance(age).pattern)

    strides = (longest + stride - 1) // stride
    for pattern in _stride_until_growing(sim, stride, strides):
        if pattern.population not in early_ages:
            continue
        hashed = _recurrence_hash(pattern)
        for age in early_ages[pattern.population]:
            if hash_at(age) == hashed:
                # It may have entered its cycle only after `first`, so check that.
                period = pattern.generation - first.generation - age
                return _recurrence_between(first, start.copy().advance(period).pattern)
    return None


def _stride_until_growing(sim: Simulation, stride: int, strides: int) -> Iterator[Pattern]:
    """Yield the pattern after each stride, and stop early if its bounding box keeps growing."""
    largest = growing_for = 0
    for remaining in range(strides, 0, -1):
        plan_for(sim, min(remaining, _STRIDES_OF_GROWTH) * stride)
        pattern = sim.advance(stride).pattern
        yield pattern
        size = pattern.box.width + pattern.box.height if pattern.box else 0
        growing_for = growing_for + 1 if size > largest else 0
        largest = max(largest, size)
        if growing_for == _STRIDES_OF_GROWTH:
            return


def _recurrence_hash(pattern: Pattern) -> int:
    """A hash that is the same for two patterns if one is a recurrence of the other."""
    box = pattern.box
    if box is None:
        return hash(pattern.background)
    xs, ys, states = points_of(pattern)
    cells = tuple((xs - xs.min()).tolist()), tuple((ys - ys.min()).tolist()), states.tobytes()
    form = pattern._running_rule.form
    background = BackgroundPhase.at(form, pattern.background, pattern.generation, box.x, box.y)
    width, height = grid_sides(pattern)
    position = box.x if width else 0, box.y if height else 0  # it matters along a finite side
    return hash((cells, background, position))
