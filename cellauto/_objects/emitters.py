"""Recognising guns and puffers: patterns that gain the same cells in every period.

The population is watched first, as that is cheap. If it grows by the same amount in each period,
three snapshots a period apart are compared. In a gun, the cells near the seed repeat, and all those
further out are spaceships. In a puffer, the front of the pattern moves on unchanged.

Cells are passed as `Points`, three arrays (xs, ys, states). A `BackgroundPhase` is the state of the
empty space round them, with the parity of their time and place.
"""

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
from cellauto._objects.ash import Cluster, as_cluster, find_clusters, is_small_enough_to_split
from cellauto._objects.census import count_objects
from cellauto._objects.connectivity import group_by_distance
from cellauto._objects.shapes import PlacedShape, points_of
from cellauto._simulation.simulation import Simulation, side_run, step_populations

_MULTIPLES_TRIED = 12  # of the population's period, which can be shorter than that of the cells
# This many generations past the longest period tried, most patterns have already failed every one.
_QUICK_CHECK_GENERATIONS = 32

_LONGEST_SHIP_PERIOD = 256
_LARGEST_SHIP_BOX = 2**17  # cells
# The distances at which cells are linked into ships, in units of the rule's range: 2 suits most
# ships, 1 those that fly close together, and 8 those with widely separated parts.
_SHIP_DISTANCES = (2, 1, 8)

_LEAST_GUN_MARGIN = 32  # cells round the seed that count as part of a gun
_GENERATIONS_PER_MARGIN_CELL = 32  # the margin widens as the pattern ages
_LARGEST_GUN_BOX = 2**28  # cells

_ESCORT_DISTANCE = 16  # a ship this near a puffer may be part of it
_FREE_SHIP_CELLS = 200  # only a group with fewer cells is tried as a ship that has left the puffer
_FREE_SHIP_PERIOD = 64
_FRONT_PERIODS = 3  # a puffer's front is as deep as it travels in this many periods,
_LEAST_FRONT_DEPTH = 64  # and at least this many cells


@dataclass(frozen=True, slots=True)
class Emitter:
    """A gun or a puffer."""

    kind: str  # "gun" or "puffer"
    period: int
    displacement: tuple[int, int] = (0, 0)
    fires: dict[str, int] | None = None  # a gun's spaceships in one period, by apgcode


def find_emitter(seed: Pattern, sim: Simulation, max_generations: int) -> Emitter | None:
    """Advance `sim` by up to `max_generations`, and say what gun or puffer the seed has become."""
    growth_period = _watch_growth(sim, max_generations)
    start = sim.pattern
    if growth_period is None or seed.box is None or not is_small_enough_to_split(start):
        return None
    age = start.generation - seed.generation
    gun_box = seed.box.grown(max(_LEAST_GUN_MARGIN, age // _GENERATIONS_PER_MARGIN_CELL))

    @cache
    def try_period(period: int) -> Emitter | None:
        probe_run = side_run(sim, start)
        snapshots = [start, *(probe_run.advance(period).pattern for _ in range(2))]
        if not is_small_enough_to_split(snapshots[-1]):
            return None
        return _as_gun(snapshots, period, gun_box) or _as_puffer(snapshots, period, sim.rule.form)

    for multiple in range(1, _MULTIPLES_TRIED + 1):
        if found := try_period(multiple * growth_period):
            break
    else:
        return None
    # The population's period can also be longer than the emitter's, if there is an oscillator too.
    for prime in _prime_factors(found.period):
        shorter = try_period(found.period // prime)
        if shorter and shorter.kind == found.kind:
            found = shorter
    return found


def _watch_growth(sim: Simulation, generations: int) -> int | None:
    """Run on, and return the period of the population's steady growth, or None if it has none."""
    max_period = generations // 3
    remaining = step_populations(sim, generations)
    early_populations = list(islice(remaining, max_period + _QUICK_CHECK_GENERATIONS))
    if _growth_period(early_populations, max_period) is None:
        return None
    return _growth_period([*early_populations, *remaining], max_period)


def _growth_period(history: list[int], max_period: int) -> int | None:
    """The least period in which these populations always gain the same number of cells."""
    sizes = np.array(history, float)
    for period in range(1, max_period + 1):
        gains = sizes[period:] - sizes[:-period]
        if gains[0] > 0 and (gains == gains[0]).all():
            return period
    return None


def _prime_factors(number: int) -> Iterator[int]:
    for factor in range(2, number + 1):
        while number % factor == 0:
            yield factor
            number //= factor


def _as_gun(snapshots: list[Pattern], period: int, gun_box: Box) -> Emitter | None:
    """A gun, if the box repeats and all outside it is spaceships, more of them each period."""
    first = snapshots[0]
    form = first._running_rule.form
    if gun_box.area > _LARGEST_GUN_BOX:
        return None
    for later in snapshots[1:]:
        if not np.array_equal(later.to_array(gun_box), first.to_array(gun_box)):
            return None
    before = _ships_outside(first, gun_box, form)
    if before is None:
        return None
    after = _ships_outside(snapshots[1], gun_box, form) or []
    fires = count_objects(after, form) - count_objects(before, form)
    return Emitter("gun", period, fires=dict(fires)) if fires else None


def _ships_outside(pattern: Pattern, box: Box, form: Form) -> list[Cluster] | None:
    """The spaceships wholly outside a box, or None if anything else lies there."""
    xs, ys, states = points_of(pattern)
    outside = ~box.moved(-pattern._plane.x, -pattern._plane.y).holds(xs, ys)
    for group in group_by_distance(xs, ys, 2 * max(form.reach)):
        outside[group] = outside[group].all()  # a group that is partly in the box counts as inside
    return _as_ships(
        (xs[outside], ys[outside], states[outside]), background_phase_of(pattern), form
    )


def _as_ships(
    points: Points, background_phase: BackgroundPhase, form: Form
) -> list[Cluster] | None:
    """The spaceships that these cells make, or None if they make anything else."""
    clusters, failed = find_clusters(
        points, background_phase, form, _LONGEST_SHIP_PERIOD, largest=_LARGEST_SHIP_BOX
    )
    if failed or not all(cluster.moves for cluster in clusters):
        return None
    return clusters


def _as_puffer(snapshots: list[Pattern], period: int, form: Form) -> Emitter | None:
    """A puffer, if the pattern's front moves on unchanged and is more than a string of ships.

    A *train* is a snapshot without the spaceships that fly free, which might outrun the puffer.
    """
    trains = [_without_free_ships(pattern, form) for pattern in snapshots]
    if not all(len(xs) for xs, _, _ in trains):
        return None
    for in_front, (first, second, third) in _fronts(trains, snapshots):
        displacement = second.x - first.x, second.y - first.y
        is_steady = first.shape == second.shape and third == second.moved(*displacement)
        if is_steady and not _front_is_only_ships(
            trains[0], in_front, first.background_phase, form
        ):
            return Emitter("puffer", period, displacement)
    return None


def _without_free_ships(pattern: Pattern, form: Form) -> Points:
    xs, ys, states = points_of(pattern)
    background_phase = background_phase_of(pattern)
    keep = np.ones(len(xs), bool)
    for group in group_by_distance(xs, ys, _ESCORT_DISTANCE):
        if len(group) < _FREE_SHIP_CELLS:
            placed = PlacedShape.from_points(xs[group], ys[group], states[group], background_phase)
            cluster = as_cluster(placed, form, _FREE_SHIP_PERIOD)
            if cluster and cluster.moves:
                keep[group] = False
    return xs[keep], ys[keep], states[keep]


def _fronts(
    trains: list[Points], snapshots: list[Pattern]
) -> Iterator[tuple[Array, list[PlacedShape]]]:
    """Cut off the foremost part of each train, for each direction in which they advance.

    Yields the mask of that part of the first train, and the part of each train as a shape.
    """
    # Each train's coordinates are relative to its own snapshot. Make all relative to the first.
    aligned = []
    background_phases = []
    for (xs, ys, states), snapshot in zip(trains, snapshots):
        dx = snapshot._plane.x - snapshots[0]._plane.x
        dy = snapshot._plane.y - snapshots[0]._plane.y
        aligned.append((xs + dx, ys + dy, states))
        background_phases.append(background_phase_of(snapshot).with_origin_at(-dx, -dy))

    for axis, sign in ((0, 1), (0, -1), (1, 1), (1, -1)):  # east, west, south and north
        distances = [sign * train[axis] for train in aligned]
        travel = distances[1].max() - distances[0].max()
        if travel <= 0:
            continue
        depth = max(_FRONT_PERIODS * travel, _LEAST_FRONT_DEPTH)
        masks = [distance > distance.max() - depth for distance in distances]
        fronts = [
            PlacedShape.from_points(xs[mask], ys[mask], states[mask], background_phase)
            for (xs, ys, states), mask, background_phase in zip(aligned, masks, background_phases)
        ]
        if all(fronts):
            yield masks[0], [front for front in fronts if front]


def _front_is_only_ships(
    train: Points, in_front: Array, background_phase: BackgroundPhase, form: Form
) -> bool:
    """Whether a train's front is nothing but spaceships.

    The front's rear edge may cut through a ship, so whatever is linked to the front is included.
    """
    xs, ys, states = train
    for distance in _SHIP_DISTANCES:
        linked = group_by_distance(xs, ys, distance * max(form.reach))
        front = np.concatenate([group for group in linked if in_front[group].any()])
        if _as_ships((xs[front], ys[front], states[front]), background_phase, form) is not None:
            return True
    return False
