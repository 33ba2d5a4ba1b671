"""Taking spaceships off the grid once they have left a soup, as stepping them is most of the work.

This is part of the compiled soup kernel. The grid is a `TileBuffer`: square tiles of SIDE cells,
each numbered by its *slot*. A ship is removed when it is alone in its tile and its path is clear.

A removed ship is a row in an array [ship, field], from which its position at any time follows.
That is exact as long as no occupied tile lies near its path. In the rare soup that does spread into
the path, the caller starts again without removing any ships.

A ship's or a cluster's `record` is its row in the cache of shapes, with its period and its
displacement. Its *sliding box* moves at its velocity and always contains it.

Time is counted in *strides* of eight generations, and `now` is the current stride. Only a ship
whose period divides a stride is removed, so it is always seen in the same phase.
"""

from cellauto._core.box import Array
from cellauto._engines.native.jit import as_int64, helper, subroutine
from cellauto._engines.simd.tile_kernels import COUNT, MARGIN, SIDE
from cellauto._engines.soups.ash import AshWorkspace
from cellauto._engines.soups.boxes import (
    Sides,
    ever_near,
    load_box,
    relative_velocity,
    sliding_box,
)
from cellauto._engines.soups.fates import STRIDE
from cellauto._engines.soups.shapes import (
    DX,
    DY,
    PERIOD,
    ObjectWorkspace,
    ShapeCache,
    look_up_shape,
)
from cellauto._engines.soups.tile_buffers import TileBuffer, read_row

# A ship's fields: the number of its record, and where the leftmost cell of its top row would have
# been at stride 0.
RECORD_NUMBER, _X, _Y, SHIP_FIELDS = range(4)
MOST_SHIPS = 256
_MAX_SHIP_CELLS = 32


@helper
def may_hold_lone_ship(buffer: TileBuffer, slot: int) -> bool:
    """Whether a tile has few cells, and the eight tiles round it have none."""
    if not 0 < buffer.populations[slot] <= _MAX_SHIP_CELLS:
        return False
    in_nine_tiles = 0
    for direction in range(9):
        in_nine_tiles += buffer.populations[buffer.tiles.links[slot, direction]]
    return bool(in_nine_tiles == buffer.populations[slot])


@subroutine
def try_to_remove_ship(
    ships: Array,
    buffer: TileBuffer,
    slot: int,
    cells: Array,
    now: int,
    scratch: ObjectWorkspace,
    cache: ShapeCache,
) -> bool:
    """Empty a tile if it holds just a spaceship with a clear path, and say whether it did.

    The new ship is written to the last row of `ships`, which must be free, and its cells to
    `cells`.
    """
    tiles = buffer.tiles
    count = as_int64(0)
    for y in range(SIDE):
        count = read_row(tiles, slot, y, cells, count)
    number = look_up_shape(scratch, cache, cells[:count], as_int64(STRIDE))
    record = cache.records[number]
    moves = record[DX] != 0 or record[DY] != 0  # False too if the cells do not come back
    if not moves or STRIDE % record[PERIOD]:
        return False

    box = sliding_box(record, cells[0, 0], cells[0, 1])
    for other in range(1, tiles.totals[COUNT]):  # slot 0 is always empty
        is_obstacle = buffer.populations[other] != 0 and other != slot
        if is_obstacle and _passes_tile(box, record, tiles.places[other]):
            return False
    if _meets_any_ship(ships[: len(ships) - 1], cache.records, now, record, box):
        return False

    periods = now * STRIDE // record[PERIOD]
    ship = ships[len(ships) - 1]
    ship[RECORD_NUMBER] = number
    ship[_X] = cells[0, 0] - periods * record[DX]
    ship[_Y] = cells[0, 1] - periods * record[DY]
    buffer.populations[slot] = 0
    for y in range(SIDE):
        tiles.rows[tiles.pages[slot], y] = 0  # a tile's page is where its current rows are
    return True


@helper
def is_any_path_blocked(ships: Array, records: Array, now: int, buffer: TileBuffer) -> bool:
    """Whether the last stride has put cells in the way of a removed ship."""
    for slot in buffer.newly_occupied:
        if not slot:  # 0 ends the list
            break
        for ship in ships:
            record = records[ship[RECORD_NUMBER]]
            if _passes_tile(_box_at(ship, record, now), record, buffer.tiles.places[slot]):
                return True
    return False


@subroutine
def ash_meets_any_ship(
    ships: Array, records: Array, now: int, ash: AshWorkspace, clusters: int
) -> bool:
    """Whether any cluster of a settled soup will ever come near a removed ship."""
    for i in range(clusters):
        record = records[ash.record_numbers[i]]
        if _meets_any_ship(ships, records, now, record, load_box(ash.boxes[i])):
            return True
    return False


@helper
def _meets_any_ship(ships: Array, records: Array, now: int, record: Array, box: Sides) -> bool:
    """Whether the cluster with that record and sliding box will ever come near a removed ship."""
    for ship in ships:
        ship_record = records[ship[RECORD_NUMBER]]
        if ever_near(box, _box_at(ship, ship_record, now), relative_velocity(record, ship_record)):
            return True
    return False


@helper
def _box_at(ship: Array, record: Array, now: int) -> Sides:
    """A removed ship's sliding box at that stride."""
    periods = now * STRIDE // record[PERIOD]
    return sliding_box(record, ship[_X] + periods * record[DX], ship[_Y] + periods * record[DY])


@helper
def _passes_tile(box: Sides, record: Array, place: Array) -> bool:
    """Whether a ship with that sliding box will ever come near the tile at (column, row).

    A margin round the tile counts too, since cells may come and go there within one stride.
    """
    left, top = SIDE * place[0] - MARGIN, SIDE * place[1] - MARGIN
    span = SIDE + 2 * MARGIN - 1
    return ever_near(box, (left, top, left + span, top + span), (record[DX], record[DY]))
