"""The loop over soups: run one until its population repeats, then try to prove it settled."""

from typing import NamedTuple

from cellauto._core.box import Array
from cellauto._engines.native.jit import Kernel, helper, widened
from cellauto._engines.simd.tile_kernels import AWAKE, COUNT, SIDE, has_room
from cellauto._engines.soups.ash import LOST, Ash, escaping_ships, find_bodies
from cellauto._engines.soups.fates import (
    BEATS,
    DIES,
    EXPLODES,
    GROWS,
    LINGERS,
    LONGEST_ESCAPER,
    LONGEST_PERIOD,
    SETTLES,
    STRIDE,
    Bounds,
    due_a_look,
    steady_growth,
)
from cellauto._engines.soups.fleet import RECORD, ash_meets_fleet, is_lonely, is_overtaken, lift
from cellauto._engines.soups.groups import members
from cellauto._engines.soups.objects import Namer, name_objects
from cellauto._engines.soups.shapes import (
    END_OBJECT,
    FIRST_SOUP,
    FULL,
    PERIOD,
    POPULATIONS,
    SEEN,
    ObjectWorkspace,
    ShapeCache,
)
from cellauto._engines.soups.tile_buffers import TILES, TileBuffer, read_cells, refill, run_round

_SPARE_TILES = 256
_LIFT_EVERY = 4  # strides
_START_AGAIN = -1


class SoupWorkspace(NamedTuple):
    world: TileBuffer
    cells: Array
    bounds: Bounds
    history: Array  # [BEATS + stride], the population
    fleet: Array
    runs: Array  # [BEATS - beat], for how many strides it has had that period
    bench: ObjectWorkspace
    memory: ShapeCache
    ash: Ash
    namer: Namer


@helper
def _beat(history: Array, runs: Array, now: int) -> int:
    """The least period that the population has kept for a while, or 0."""
    recent, population, found = history[now:], history[now + BEATS], 0
    for i in range(BEATS):
        runs[i] = (runs[i] + 1) * (recent[i] == population)
        found = max(found, (i + 1) * (runs[i] >= BEATS - i + 4))
    return BEATS + 1 - found if found else 0


@helper
def _lifespan(history: Array, memory: ShapeCache, bodies: Array) -> int:
    """The stride from which the population is that of the bodies alone."""
    now = at = len(history) - 1
    while at:
        expected = 0
        for body in bodies:
            phase = STRIDE * (at - 1 - now) % memory.records[body, PERIOD]
            expected += memory.numbers[memory.records[body, POPULATIONS] + phase]
        if expected != history[at - 1]:
            break
        at -= 1
    return at


@helper
def _name(lab: SoupWorkspace, body: int, cells: Array) -> None:
    if body and not lab.memory.records[body, END_OBJECT]:
        name_objects(lab.bench, lab.memory, lab.namer, cells, lab.memory.records[body])


@helper
def _lift_ships(lab: SoupWorkspace, ships: int, now: int) -> int:
    """Gives the new size of the fleet."""
    world = lab.world
    for slot in world.tiles.awake[: world.tiles.totals[AWAKE]]:
        if ships < len(lab.fleet) and is_lonely(world, slot):
            fleet, cells = lab.fleet[: ships + 1], lab.cells[: world.populations[slot]]
            if lift(fleet, world, slot, cells, now, lab.bench, lab.memory):
                _name(lab, fleet[ships, RECORD], cells)
                ships += 1
    return ships


@helper
def _run(lab: SoupWorkspace, population: int, lifting: bool) -> tuple[int, int, int, int]:
    """Run the soup in the dish: to a fate, an age in strides, and numbers of bodies and ships."""
    tiles, ground, history = lab.world.tiles, lab.bench.ground, lab.history[BEATS:]
    history[0], crowded, explored, ships = population, _SPARE_TILES, 0, widened(0)
    next_try, patience, records = 2, 2, lab.memory.records
    for i in range(BEATS):
        lab.runs[i] = 0
    for now in range(1, lab.bounds.last_age // STRIDE + 1):
        population += run_round(lab.world, widened(STRIDE), ground * (now > 1), ground)
        history[now], age = population, STRIDE * now
        if is_overtaken(lab.fleet[:ships], records, now, lab.world):
            return _START_AGAIN, now, 0, ships
        if population > lab.bounds.most_cells:
            return EXPLODES, now, 0, ships
        if lifting and now % _LIFT_EVERY == 0:
            ships = _lift_ships(lab, ships, now)
        if tiles.totals[COUNT] > crowded or not has_room(tiles):  # ships leave empty ones behind
            refill(lab.world, lab.cells[: read_cells(lab.world, lab.cells)], widened(0), widened(0))
            crowded, explored = 3 * tiles.totals[COUNT] + _SPARE_TILES, 0
            if 9 * tiles.totals[COUNT] > TILES:
                return EXPLODES, now, 0, ships
        beat, longest = _beat(lab.history, lab.runs, now) or not tiles.totals[AWAKE], 0
        if beat and now >= next_try:
            longest = STRIDE * beat * patience
        doubled, confined = now & now - 1 == 0, tiles.totals[COUNT] == explored
        if doubled and due_a_look(age, confined):
            longest = max(longest, age // 4)
        if longest:
            cells = lab.cells[: read_cells(lab.world, lab.cells)]
            longest = min(longest, LONGEST_PERIOD)
            bodies, fault = find_bodies(lab.bench, lab.memory, lab.ash, cells, longest)
            if not fault and not ash_meets_fleet(lab.fleet[:ships], records, now, lab.ash, bodies):
                return SETTLES if population else DIES, now, bodies, ships
            patience = min(patience << (fault == LOST), LONGEST_PERIOD)
            next_try = now + 4 + now // (2 if fault == LOST and patience > 16 else 16)
        if doubled:
            if age >= lab.bounds.growth_age and steady_growth(history[: now + 1])[0]:
                return GROWS, now, 0, ships
            if age >= lab.bounds.confined_age and confined:
                return LINGERS, now, 0, ships
            explored = tiles.totals[COUNT]
    return LINGERS, lab.bounds.last_age // STRIDE, 0, ships


@helper
def _pour(lab: SoupWorkspace, soup: Array) -> int:
    """Into the middle of a tile. Gives the population."""
    population = 0
    for y in range(soup.shape[0]):
        for x in range(soup.shape[1]):
            lab.cells[population, 0], lab.cells[population, 1] = x, y
            population += soup[y, x]
    dx, dy = (SIDE - soup.shape[1]) // 2, (SIDE - soup.shape[0]) // 2
    refill(lab.world, lab.cells[:population], dx, dy)
    return population


@Kernel
def run_soups(lab: SoupWorkspace, soups: Array, outcomes: Array) -> int:
    """Take soups [soup, y, x] until the memory is full, and say how many are done.

    An outcome is the fate, the age at which it came, and any period and gain of steady growth.
    """
    ash, records, number, lifting = lab.ash, lab.memory.records, 0, True
    while number < len(soups):
        fate, now, groups, ships = _run(lab, _pour(lab, soups[number]), lifting)
        lifting = fate != _START_AGAIN
        if not lifting:
            continue
        history, period, gain = lab.history[BEATS : BEATS + now + 1], 0, 0
        if fate > SETTLES:
            period, gain = steady_growth(history)
            fate = GROWS if period else fate
        if fate > SETTLES and history[now] <= len(lab.cells):
            cells = lab.cells[: read_cells(lab.world, lab.cells)]
            if period:
                groups = find_bodies(lab.bench, lab.memory, ash, cells, widened(LONGEST_ESCAPER))[0]
            else:
                groups = escaping_ships(lab.bench, lab.memory, ash, cells)
        for group in range(groups):
            _name(lab, ash.bodies[group], ash.groups.cells[members(ash.groups, group)])
        if lab.memory.used[FULL]:
            break
        for ship in range(ships):
            ash.bodies[groups + ship] = lab.fleet[ship, RECORD]
        for body in ash.bodies[: groups + ships]:
            if not records[body, SEEN]:
                records[body, FIRST_SOUP] = number
            records[body, SEEN] += body > 0
        if fate <= SETTLES:
            now = _lifespan(history, lab.memory, ash.bodies[: groups + ships])
        outcome, number = outcomes[number], number + 1
        outcome[0], outcome[1], outcome[2], outcome[3] = fate, STRIDE * now, STRIDE * period, gain
    return number
