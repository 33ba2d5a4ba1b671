"""Finding the period and displacement of a whole pattern, by running it on an engine.

Populations are compared first, since an engine can count cells far faster than it can hand them
over. Only when those match are the patterns themselves compared.

A long period is searched for in *strides*: jumps of many generations, with one look after each.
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
_STRIDES_OF_GROWTH = 8  # a pattern is given up if its box grows in this many strides in a row


class Recurrence(NamedTuple):
    """How long a pattern takes to come back, and how far it has then moved."""

    period: int
    displacement: tuple[int, int]


def step_until_recurrence(
    first: Pattern, sim: Simulation, max_generations: int
) -> Recurrence | None:
    """Step singly, by at most that many generations, until an earlier pattern comes back."""
    for population in step_populations(sim, max_generations):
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
    moved_along_bounded_side = (width and dx) or (height and dy)  # an endless side is None
    if moved_along_bounded_side:  # such a move cannot go on for ever
        return None
    keeps_parity = is_shift_invariant(first._running_rule.form, period, dx, dy)
    if keeps_parity and later == first.moved(dx, dy):
        return Recurrence(period, (dx, dy))
    return None


def _keeps_repeating(first: Pattern, sim: Simulation) -> bool:
    """Whether cells that have come back will go on as they did before.

    They may not on a grid with dead edges, since under B0 the state beyond the edges (`_beyond`)
    changes too, and need not have come back with them.
    """
    has_dead_edges = first.grid is not None and first.grid.edges == "dead"
    if not has_dead_edges or first._beyond == sim.pattern._beyond:
        return True
    earlier = side_run(sim, first)
    later = sim.copy()
    # By then the edges have been through each of their states in each phase of the cells.
    generations = (sim.generation - first.generation + 1) * sim.rule.states
    return all(earlier.advance().pattern == later.advance().pattern for _ in range(generations))


def find_recurrence(start: Simulation, max_period: int) -> Recurrence | None:
    """The pattern's recurrence, if its period is up to about `max_period`. `start` is not advanced.

    This is the baby-step giant-step method: single steps for one stride, then whole strides until
    the pattern is one of those first ones. So it is looked at about 2 * sqrt(longest) times.
    """
    first = start.pattern
    stride = max(_LEAST_STRIDE, 2 ** (max_period.bit_length() // 2))
    sim = start.copy()
    found = step_until_recurrence(first, sim, stride)
    if found or max_period <= stride:
        return found
    early_ages = defaultdict(list)  # by population
    for age, population in enumerate(step_populations(start.copy(), stride), 1):
        early_ages[population].append(age)

    @cache
    def hash_at(age: int) -> int:
        return _recurrence_hash(start.copy().advance(age).pattern)

    strides = (max_period + stride - 1) // stride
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
    largest_size = strides_growing = 0
    for remaining in range(strides, 0, -1):
        plan_for(sim, min(remaining, _STRIDES_OF_GROWTH) * stride)
        pattern = sim.advance(stride).pattern
        yield pattern
        size = pattern.box.width + pattern.box.height if pattern.box else 0
        strides_growing = strides_growing + 1 if size > largest_size else 0
        largest_size = max(largest_size, size)
        if strides_growing == _STRIDES_OF_GROWTH:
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
