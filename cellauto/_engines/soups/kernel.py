"""The main loop of the compiled soup kernel: run each soup until it can be proved to have settled.

Time is counted in *strides* of eight generations, and `now` is always the current stride. The soup
is held in *tiles*, small squares of bit-packed cells that are added as it spreads. A tile is
*awake* if its cells may still change.

The *proof* sorts the soup into clusters and shows that no two can ever meet. It costs far more than
a step, so it is tried only when the population looks periodic or the soup is very old, and ever
less often after each failure. A soup that passes its `SoupLimits` first is given up.

To save stepping them, spaceships that have left the soup are removed from the grid and kept in a
list. If the soup later spreads into the path of one, it is run again with no ships removed.

Results are counted in the cache of shapes, which has a *record* (a row) for each distinct cluster.
Each cluster that a soup leaves adds one to the count in its record.
"""

from typing import NamedTuple

from cellauto._core.box import Array
from cellauto._engines.native.jit import Kernel, as_int64, helper
from cellauto._engines.simd.tile_kernels import AWAKE, COUNT, SIDE, has_room
from cellauto._engines.soups.ash import (
    NOT_PERIODIC,
    PROVED,
    AshWorkspace,
    find_clusters,
    find_escaping_ships,
)
from cellauto._engines.soups.fates import (
    DIES,
    ESCAPING_SHIP_PERIOD,
    EXPLODES,
    GROWS,
    LINGERS,
    LONGEST_PERIOD,
    LONGEST_POPULATION_PERIOD,
    SETTLES,
    STRIDE,
    SoupLimits,
    is_proof_overdue,
    steady_growth,
)
from cellauto._engines.soups.groups import members
from cellauto._engines.soups.parts import SplittingWorkspace, split_into_objects
from cellauto._engines.soups.removed_ships import (
    RECORD_NUMBER,
    ash_meets_any_ship,
    is_any_path_blocked,
    may_hold_lone_ship,
    try_to_remove_ship,
)
from cellauto._engines.soups.shapes import (
    END_OBJECT,
    FIRST_POPULATION,
    FIRST_SOUP,
    FULL,
    PERIOD,
    TIMES_SEEN,
    ObjectWorkspace,
    ShapeCache,
)
from cellauto._engines.soups.tile_buffers import (
    MOST_TILES,
    TileBuffer,
    read_cells,
    refill,
    run_round,
)

# The columns of a soup's outcome. The last two are 0 unless it grows steadily.
_FATE, _AGE, _GROWTH_PERIOD, _GAIN, OUTCOME_FIELDS = range(5)

# The history starts with this many entries of -1, so that looking back needs no check of the index.
HISTORY_PADDING = LONGEST_POPULATION_PERIOD
_CONFIRMING_STRIDES = 4  # the population must repeat for one whole period, plus this many strides
_STRIDES_BETWEEN_REMOVALS = 4
_LEAST_STRIDES_BETWEEN_PROOFS = 4
_SPARE_TILES = 256
_START_AGAIN = -1  # in place of a fate: the soup has spread into the path of a removed ship


class SoupWorkspace(NamedTuple):
    """All the memory that `run_soups` uses."""

    world: TileBuffer  # the soup itself
    cells: Array  # scratch, for a list of its cells
    limits: SoupLimits
    history: Array  # [HISTORY_PADDING + stride], the population, including removed ships
    removed_ships: Array  # [ship, field]
    # [LONGEST_POPULATION_PERIOD - period], for how many strides in a row the population has been
    # equal to that of one period earlier
    streaks: Array
    scratch: ObjectWorkspace  # for running one group of cells alone
    cache: ShapeCache
    ash: AshWorkspace  # the soup's groups of cells, as the last proof found them
    splitter: SplittingWorkspace  # for splitting a cluster into objects


@Kernel
def run_soups(work: SoupWorkspace, soups: Array, outcomes: Array) -> int:
    """Run soups [soup, y, x] in order until the cache is full, and return how many are done.

    Each gets a row of `outcomes`: its fate, the generation at which that came and, if it grows
    steadily, the period of that growth and the cells gained in each period.
    """
    ash = work.ash
    soup = 0
    remove_ships = True
    while soup < len(soups):
        population = _load_soup(work, soups[soup])
        fate, now, group_count, ship_count = _run_soup(work, population, remove_ships)
        remove_ships = fate != _START_AGAIN
        if fate == _START_AGAIN:
            continue

        history = work.history[HISTORY_PADDING : HISTORY_PADDING + now + 1]
        growth_period = gain = 0
        if fate > SETTLES:  # it was given up, but may have made some objects already
            growth_period, gain = steady_growth(history)
            if growth_period:
                fate = GROWS
            if history[now] <= len(work.cells):
                group_count = _find_finished_objects(work, growth_period)

        for group in range(group_count):
            cells = ash.groups.cells[members(ash.groups, group)]
            _split_if_new(work, ash.record_numbers[group], cells)
        if work.cache.used[FULL]:
            break
        for ship in range(ship_count):
            ash.record_numbers[group_count + ship] = work.removed_ships[ship, RECORD_NUMBER]
        record_numbers = ash.record_numbers[: group_count + ship_count]
        _count_clusters(work.cache.records, record_numbers, soup)

        if fate <= SETTLES:
            now = _lifespan(history, work.cache, record_numbers)
        outcomes[soup, _FATE] = fate
        outcomes[soup, _AGE] = STRIDE * now
        outcomes[soup, _GROWTH_PERIOD] = STRIDE * growth_period
        outcomes[soup, _GAIN] = gain
        soup += 1
    return soup


@helper
def _load_soup(work: SoupWorkspace, soup: Array) -> int:
    """Put a soup in the middle of a tile, and return its population."""
    height, width = soup.shape
    population = 0
    for y in range(height):
        for x in range(width):
            # To spare a branch, every cell is written, and only a live one is kept.
            work.cells[population, 0] = x
            work.cells[population, 1] = y
            population += soup[y, x]
    refill(work.world, work.cells[:population], (SIDE - width) // 2, (SIDE - height) // 2)
    return population


@helper
def _run_soup(
    work: SoupWorkspace, population: int, remove_ships: bool
) -> tuple[int, int, int, int]:
    """Run the loaded soup until its fate is known.

    Returns the fate or _START_AGAIN, the stride reached, the number of clusters in `work.ash`, and
    the number of removed ships.
    """
    tiles = work.world.tiles
    records = work.cache.records
    background = work.scratch.background
    history = work.history[HISTORY_PADDING:]
    history[0] = population
    for i in range(LONGEST_POPULATION_PERIOD):
        work.streaks[i] = 0
    ship_count = as_int64(0)
    tile_limit = _SPARE_TILES  # past this many tiles, the empty ones are cleared out
    tiles_at_half_age = 0
    next_proof = 2  # the earliest stride at which a proof may be tried
    period_multiple = 2  # a cluster's period may be up to this many times the population's

    for now in range(1, work.limits.last_age // STRIDE + 1):
        age = STRIDE * now
        background_before = background if now > 1 else 0  # even under B0, space starts dead
        population += run_round(work.world, as_int64(STRIDE), background_before, background)
        history[now] = population
        if is_any_path_blocked(work.removed_ships[:ship_count], records, now, work.world):
            return _START_AGAIN, now, 0, ship_count
        if population > work.limits.most_cells:
            return EXPLODES, now, 0, ship_count
        if remove_ships and now % _STRIDES_BETWEEN_REMOVALS == 0:
            ship_count = _remove_ships(work, ship_count, now)

        # Ships leave empty tiles behind them, which laying the soup out afresh clears away.
        if tiles.totals[COUNT] > tile_limit or not has_room(tiles):
            cells = work.cells[: read_cells(work.world, work.cells)]
            refill(work.world, cells, as_int64(0), as_int64(0))
            tile_limit = 3 * tiles.totals[COUNT] + _SPARE_TILES
            tiles_at_half_age = 0
            if 9 * tiles.totals[COUNT] > MOST_TILES:  # each tile might add eight neighbours
                return EXPLODES, now, 0, ship_count

        # Decide whether to try a proof, and up to what period. A `max_period` of 0 means no proof.
        population_period = _population_period(work.history, work.streaks, now)
        if not population_period and not tiles.totals[AWAKE]:
            population_period = 1
        max_period = 0
        if population_period and now >= next_proof:
            max_period = STRIDE * population_period * period_multiple
        age_has_doubled = now & (now - 1) == 0  # `now` is a power of two
        confined = tiles.totals[COUNT] == tiles_at_half_age  # it has stopped spreading
        if age_has_doubled and is_proof_overdue(age, confined):
            max_period = max(max_period, age // 4)

        if max_period:
            cells = work.cells[: read_cells(work.world, work.cells)]
            max_period = min(max_period, LONGEST_PERIOD)
            count, result = find_clusters(work.scratch, work.cache, work.ash, cells, max_period)
            ships = work.removed_ships[:ship_count]
            if result == PROVED and not ash_meets_any_ship(ships, records, now, work.ash, count):
                return SETTLES if population else DIES, now, count, ship_count
            if result == NOT_PERIODIC:
                period_multiple = min(2 * period_multiple, LONGEST_PERIOD)
            # The wait grows with age, and faster once failed proofs have become costly.
            is_costly = result == NOT_PERIODIC and period_multiple > 16
            next_proof = now + _LEAST_STRIDES_BETWEEN_PROOFS + now // (2 if is_costly else 16)

        if age_has_doubled:
            if age >= work.limits.growth_age and steady_growth(history[: now + 1])[0]:
                return GROWS, now, 0, ship_count
            if age >= work.limits.confined_age and confined:
                return LINGERS, now, 0, ship_count
            tiles_at_half_age = tiles.totals[COUNT]
    return LINGERS, work.limits.last_age // STRIDE, 0, ship_count


@helper
def _population_period(padded_history: Array, streaks: Array, now: int) -> int:
    """Update the streaks, and return the least period that the population has kept, or 0.

    Entry i is for the period LONGEST_POPULATION_PERIOD - i, so that both arrays are read forwards.
    The loop has no branch, which lets it use vector instructions.
    """
    recent = padded_history[now:]
    population = padded_history[now + HISTORY_PADDING]
    last_held_entry = 0  # 1 + the last i whose period has held, so the shortest period; 0 if none
    for i in range(LONGEST_POPULATION_PERIOD):
        streaks[i] = (streaks[i] + 1) * (recent[i] == population)  # add one, or reset to 0
        has_held = streaks[i] >= LONGEST_POPULATION_PERIOD - i + _CONFIRMING_STRIDES
        last_held_entry = max(last_held_entry, (i + 1) * has_held)
    return LONGEST_POPULATION_PERIOD + 1 - last_held_entry if last_held_entry else 0


@helper
def _remove_ships(work: SoupWorkspace, ship_count: int, now: int) -> int:
    """Remove each spaceship that has got clear of the soup, and return the new `ship_count`."""
    world = work.world
    # A slot is a tile's number.
    for slot in world.tiles.awake[: world.tiles.totals[AWAKE]]:
        if ship_count < len(work.removed_ships) and may_hold_lone_ship(world, slot):
            ships = work.removed_ships[: ship_count + 1]
            cells = work.cells[: world.populations[slot]]
            if try_to_remove_ship(ships, world, slot, cells, now, work.scratch, work.cache):
                _split_if_new(work, ships[ship_count, RECORD_NUMBER], cells)
                ship_count += 1
    return ship_count


@helper
def _find_finished_objects(work: SoupWorkspace, growth_period: int) -> int:
    """Find what can be counted in a soup that was given up, and return the number of groups.

    If it grows steadily, that is every cluster. Otherwise it is only the spaceships that escape.
    """
    cells = work.cells[: read_cells(work.world, work.cells)]
    if growth_period:
        max_period = as_int64(ESCAPING_SHIP_PERIOD)
        return find_clusters(work.scratch, work.cache, work.ash, cells, max_period)[0]
    return find_escaping_ships(work.scratch, work.cache, work.ash, cells)


@helper
def _split_if_new(work: SoupWorkspace, record_number: int, cells: Array) -> None:
    """Split a cluster into objects, unless its record lists them already."""
    record = work.cache.records[record_number]
    if record_number and not record[END_OBJECT]:  # record 0 is for groups that are not clusters
        split_into_objects(work.scratch, work.cache, work.splitter, cells, record)


@helper
def _count_clusters(records: Array, record_numbers: Array, soup: int) -> None:
    """Note in each of these records that this soup has left one more such cluster."""
    for number in record_numbers:
        if number:
            if not records[number, TIMES_SEEN]:
                records[number, FIRST_SOUP] = soup
            records[number, TIMES_SEEN] += 1


@helper
def _lifespan(history: Array, cache: ShapeCache, record_numbers: Array) -> int:
    """The stride from which a settled soup's population is that of its clusters alone."""
    now = len(history) - 1
    stride = now
    while stride:
        offset = STRIDE * (stride - 1 - now)  # in generations, to the stride before
        expected = 0
        for number in record_numbers:
            # The cache has a cluster's population in each phase, starting at FIRST_POPULATION.
            phase = offset % cache.records[number, PERIOD]
            expected += cache.populations[cache.records[number, FIRST_POPULATION] + phase]
        if expected != history[stride - 1]:
            break
        stride -= 1
    return stride
