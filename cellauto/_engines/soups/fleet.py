"""Ships that have left a soup are lifted out of it, since stepping them is most of the work.

That is exact while no occupied tile lies near a lifted ship's path. In the rare soup where one
comes to, the caller starts again without lifting.
"""

from cellauto._core.box import Array
from cellauto._engines.native.jit import helper, subroutine, widened
from cellauto._engines.simd.tile_kernels import COUNT, MARGIN, SIDE
from cellauto._engines.soups.ash import Ash
from cellauto._engines.soups.boxes import Sides, closing, ever_near, sides, sliding_box
from cellauto._engines.soups.fates import STRIDE
from cellauto._engines.soups.shapes import DX, DY, PERIOD, ObjectWorkspace, ShapeCache, recall
from cellauto._engines.soups.tile_buffers import TileBuffer, read_row

# A fleet is an array [ship, field]. The place is its first cell's, traced back to the start.
RECORD, _X, _Y, FIELDS = range(4)
MOST_SHIPS, _MOST_CELLS = 256, 32


@helper
def _box_now(ship: Array, record: Array, now: int) -> Sides:
    laps = now * STRIDE // record[PERIOD]
    return sliding_box(record, ship[_X] + laps * record[DX], ship[_Y] + laps * record[DY])


@helper
def _passes_tile(box: Sides, record: Array, place: Array) -> bool:
    """Within a round, cells may come and go in a tile's margin."""
    left, top, side = SIDE * place[0] - MARGIN, SIDE * place[1] - MARGIN, SIDE + 2 * MARGIN - 1
    return ever_near(box, (left, top, left + side, top + side), (record[DX], record[DY]))


@helper
def meets_fleet(fleet: Array, records: Array, now: int, record: Array, box: Sides) -> bool:
    for ship in fleet:
        other = records[ship[RECORD]]
        if ever_near(box, _box_now(ship, other, now), closing(record, other)):
            return True
    return False


@subroutine
def ash_meets_fleet(fleet: Array, records: Array, now: int, ash: Ash, bodies: int) -> bool:
    for i in range(bodies):
        if meets_fleet(fleet, records, now, records[ash.bodies[i]], sides(ash.boxes[i])):
            return True
    return False


@helper
def is_overtaken(fleet: Array, records: Array, now: int, dish: TileBuffer) -> bool:
    """Whether the last round has put cells in the way of a ship."""
    for slot in dish.arrivals:
        if not slot:
            break
        for ship in fleet:
            record = records[ship[RECORD]]
            if _passes_tile(_box_now(ship, record, now), record, dish.tiles.places[slot]):
                return True
    return False


@helper
def is_lonely(dish: TileBuffer, slot: int) -> bool:
    """Whether a tile has few cells, and none round it has any."""
    if not 0 < dish.populations[slot] <= _MOST_CELLS:
        return False
    around = 0
    for way in range(9):
        around += dish.populations[dish.tiles.links[slot, way]]
    return bool(around == dish.populations[slot])


@subroutine
def lift(
    fleet: Array,
    dish: TileBuffer,
    slot: int,
    cells: Array,
    now: int,
    bench: ObjectWorkspace,
    memory: ShapeCache,
) -> bool:
    """If a tile holds a ship with a clear path, make it the fleet's last, and fill `cells`."""
    tiles, count = dish.tiles, widened(0)
    for y in range(SIDE):
        count = read_row(tiles, slot, y, cells, count)
    number = recall(bench, memory, cells[:count], widened(STRIDE))
    record, ship = memory.records[number], fleet[len(fleet) - 1]
    if not (record[DX] or record[DY]) or STRIDE % record[PERIOD]:
        return False
    box = sliding_box(record, cells[0, 0], cells[0, 1])
    for other in range(1, tiles.totals[COUNT]):
        if (
            dish.populations[other]
            and other != slot
            and _passes_tile(box, record, tiles.places[other])
        ):
            return False
    if meets_fleet(fleet[: len(fleet) - 1], memory.records, now, record, box):
        return False
    laps = now * STRIDE // record[PERIOD]
    ship[RECORD] = number
    ship[_X], ship[_Y] = cells[0, 0] - laps * record[DX], cells[0, 1] - laps * record[DY]
    dish.populations[slot] = 0
    for y in range(SIDE):
        tiles.rows[tiles.pages[slot], y] = 0
    return True
