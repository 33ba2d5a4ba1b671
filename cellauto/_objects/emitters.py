"""Guns and puffers: patterns that gain the same cells in every period."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.forms import Form
from cellauto._core.parity import BackgroundPhase
from cellauto._core.pattern import Pattern, background_phase_of
from cellauto._core.store import Points
from cellauto._objects.ash import Body, bodies_in, body_of, small_enough
from cellauto._objects.census import tally
from cellauto._objects.pieces import Piece, groups, points_of
from cellauto._simulation.simulation import Simulation, populations, side_run

_MULTIPLES = 12  # the population can repeat its steps sooner than the cells do
_GLANCE = 32  # generations past the longest period, by when most patterns have ruled all out
_LONGEST_SHIP, _LARGEST_SHIP = 256, 2**17  # its period, and the cells in its box
_LARGEST_HOME = 2**28  # cells
_SHIP_HOPS = (2, 1, 8)  # join the parts of most ships, of close-packed ones, and of loose ones
_ESCORT = 16  # a ship this near an engine may be part of it


@dataclass(frozen=True, slots=True)
class Emitter:
    kind: str
    period: int
    displacement: tuple[int, int] = (0, 0)
    fires: dict[str, int] | None = None


def emitter_now(seed: Pattern, sim: Simulation, watch: int) -> Emitter | None:
    """Watch the population for that many generations and, if it grows evenly, find out why."""
    watching, longest = populations(sim, watch), watch // 3
    first = list(islice(watching, longest + _GLANCE))
    beat = _growth_period(first, longest) and _growth_period([*first, *watching], longest)
    start = sim.pattern
    if beat is None or seed.box is None or not small_enough(start):
        return None
    home = seed.box.grown(max(32, (start.generation - seed.generation) // 32))

    @cache
    def with_period(period: int) -> Emitter | None:
        copy = side_run(sim, start)
        moments = [start, *(copy.advance(period).pattern for _ in range(2))]
        if not small_enough(moments[-1]):
            return None
        return _gun(moments, period, home) or _puffer(moments, period, sim.rule.form)

    found = next(filter(None, map(with_period, range(beat, beat * _MULTIPLES + 1, beat))), None)
    if found is None:
        return None
    for prime in _prime_factors(found.period):  # and it may repeat them later
        sooner = with_period(found.period // prime)
        found = sooner if sooner and sooner.kind == found.kind else found
    return found


def _prime_factors(number: int) -> Iterator[int]:
    for factor in range(2, number + 1):
        while number % factor == 0:
            yield factor
            number //= factor


def _growth_period(counts: list[int], longest: int) -> int | None:
    sizes = np.array(counts, float)
    for period in range(1, longest + 1):
        gains = sizes[period:] - sizes[:-period]
        if gains[0] > 0 and (gains == gains[0]).all():
            return period
    return None


def _gun(moments: list[Pattern], period: int, home: Box) -> Emitter | None:
    """At home it repeats, and all that lies further out is ships, more of them each period."""
    start, rule = moments[0], moments[0]._running_rule

    def repeats(later: Pattern) -> bool:
        return np.array_equal(later.to_array(home), start.to_array(home))

    if home.area > _LARGEST_HOME or not all(map(repeats, moments[1:])):
        return None
    if (before := _ships_outside(start, home, rule.form)) is None:
        return None
    after = _ships_outside(moments[1], home, rule.form) or []
    fires = tally(after, rule.form) - tally(before, rule.form)
    return Emitter("gun", period, fires=dict(fires)) if fires else None


def _ships_outside(pattern: Pattern, home: Box, form: Form) -> list[Body] | None:
    xs, ys, states = points_of(pattern)
    box = home.moved(-pattern._plane.x, -pattern._plane.y)
    away = ~box.holds(xs, ys)
    for group in groups(xs, ys, 2 * max(form.reach)):  # a ship on the border counts as at home
        away[group] = away[group].all()
    ships, failed = bodies_in(
        (xs[away], ys[away], states[away]),
        background_phase_of(pattern),
        form,
        _LONGEST_SHIP,
        largest=_LARGEST_SHIP,
    )
    return None if failed or not all(ship.moves for ship in ships) else ships


def _puffer(moments: list[Pattern], period: int, form: Form) -> Emitter | None:
    """Its front moves on unchanged, and is more than a string of ships."""
    trains = [_without_free_ships(pattern, form) for pattern in moments]
    if not all(len(xs) for xs, _, _ in trains):
        return None
    for near, (first, second, third) in _fronts(trains, moments):
        move = second.x - first.x, second.y - first.y
        steady = first.shape == second.shape and third == second.moved(*move)
        if steady and not _is_ships(trains[0], near, first.ground, form):
            return Emitter("puffer", period, move)
    return None


def _is_ships(train: Points, front: Array, ground: BackgroundPhase, form: Form) -> bool:
    """The front's rear edge may cut through a ship, so take in whatever hangs together with it."""
    xs, ys, states = train
    for hop in _SHIP_HOPS:
        whole = np.concatenate([g for g in groups(xs, ys, hop * max(form.reach)) if front[g].any()])
        cells = xs[whole], ys[whole], states[whole]
        bodies, failed = bodies_in(cells, ground, form, _LONGEST_SHIP, largest=_LARGEST_SHIP)
        if not failed and all(body.moves for body in bodies):
            return True
    return False


def _without_free_ships(pattern: Pattern, form: Form) -> Points:
    xs, ys, states = points_of(pattern)
    keep = np.ones(len(xs), bool)
    for group in groups(xs, ys, _ESCORT):
        if len(group) < 200:
            piece = Piece.from_points(
                xs[group], ys[group], states[group], background_phase_of(pattern)
            )
            body = body_of(piece, form, _LONGEST_SHIP // 4)
            keep[group] = not (body and body.moves)
    return xs[keep], ys[keep], states[keep]


def _fronts(trains: list[Points], moments: list[Pattern]) -> Iterator[tuple[Array, list[Piece]]]:
    """For each way in which it advances, its foremost few periods' length at each moment.

    With those comes the mask of that part of the first train.
    """
    origins = [
        (p._plane.x - moments[0]._plane.x, p._plane.y - moments[0]._plane.y) for p in moments
    ]
    trains = [(xs + x, ys + y, states) for (xs, ys, states), (x, y) in zip(trains, origins)]
    grounds = [background_phase_of(p).seen_from(-x, -y) for p, (x, y) in zip(moments, origins)]
    for axis, sense in ((0, 1), (0, -1), (1, 1), (1, -1)):
        along = [sense * train[axis] for train in trains]
        if (advance := along[1].max() - along[0].max()) > 0:
            near = [distance > distance.max() - max(3 * advance, 64) for distance in along]
            fronts = [
                Piece.from_points(xs[part], ys[part], states[part], ground)
                for (xs, ys, states), part, ground in zip(trains, near, grounds)
            ]
            if all(fronts):
                yield near[0], [front for front in fronts if front]
