"""Renato Nobili's and Tim Hutton's variants of von Neumann's rule: `Nobili32` and `Hutton32`.

States 0 to 28 are von Neumann's:

    0       ground: empty space
    1-8     sensitised: a cell under construction, which reads a train of pulses as bits
    9-24    a line (a transmission cell), ordinary or special, which points east, north, west or
            south. It is excited while it carries a pulse. A wire is a chain of lines.
    25-28   confluent: it fires if all the ordinary lines that point at it are excited, and passes
            that pulse to the other lines beside it after a delay

States 29, 30 and 31 are a confluent cell that serves as a crossing, and is excited along the row,
along the column, or both. Hutton also changes construction, so that one ordinary wire can write a
cell and then retract. The last line of such a wire, which points at the new cell, is its tip.

Each is lowered to a tree. It reduces each of the four neighbours to its role for the cell, and then
finds the next state from the cell and those four roles. The results match Golly's.

Two imported tables are used throughout. `LINES[state]` is a line's kind, direction and whether it
is excited. `CONSTRUCTION[state][bit]` is what a ground or sensitised cell becomes on reading a bit.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from cellauto._core.forms import Tree
from cellauto._core.rule import Colour, Definition
from cellauto._rules.families.von_neumann import (
    CONFLUENT,
    CONSTRUCTION,
    EXCITED_NEXT,
    EXCITED_NOW,
    GROUND,
    LINES,
    OFFSETS,
    ORDINARY,
    SENSITISED,
    SPECIAL,
    VonNeumann,
    line_state,
    next_confluent,
    opposite,
)

_STATES = 32
_FIRST_CROSSING = 29
# The axes, as bits: a side is on the row if it is east or west.
_ROW = 1
_COLUMN = 2
_BOTH_AXES = _ROW | _COLUMN
_CROSSINGS = {0: CONFLUENT, _ROW: 29, _COLUMN: 30, _BOTH_AXES: 31}  # by their excited axes
_EXCITED_CONFLUENTS = (CONFLUENT + EXCITED_NOW, CONFLUENT + EXCITED_NOW + EXCITED_NEXT)

_EAST, _NORTH, _WEST, _SOUTH = range(4)  # directions, and sides of a cell; + 1 is a left turn
_S00, _S01, _S10, _S11, _S000 = range(4, 9)  # sensitised states, by the bits that they have read
_WRITER_PRIORITY = (_WEST, _SOUTH, _EAST, _NORTH)  # among lines that write to one cell

# For Hutton's rule: the cell that a last bit completes, as its kind and its number of left turns
# from the writing wire's direction.
_COMPLETED_BY_ONE = {
    _S00: (ORDINARY, 2), _S01: (SPECIAL, 0), _S10: (SPECIAL, 2), _S000: (ORDINARY, 1),
}  # fmt: skip
_COMPLETED_BY_ZERO = {
    GROUND: (ORDINARY, 0), _S01: (ORDINARY, -1), _S10: (SPECIAL, 1), _S11: (SPECIAL, -1),
    _S000: (ORDINARY, 0),
}  # fmt: skip
# What a sensitised cell becomes if the tip has gone, where that is not von Neumann's result.
_ABANDONED = {
    _S01: _S11,
    _S10: line_state(SPECIAL, _EAST),
    _S11: line_state(ORDINARY, _WEST, excited=True),
    _S000: _S000,
}


class _Role(Enum):
    """What a neighbour is to a cell. The first four are lines that point at the cell."""

    IDLE = auto()  # an ordinary line that is not excited
    PULSE = auto()  # an ordinary line that is excited
    SPECIAL_IDLE = auto()
    SPECIAL_PULSE = auto()
    OUTPUT = auto()  # a line that does not point at the cell, and so can take a pulse from it
    FEED = auto()  # an excited confluent cell
    NOTHING = auto()


# A role for each side. Under Hutton's rule, the side that a line points to may hold a state
# instead: that of a cell under construction, or SPECIAL for any special line that is not excited.
_Sides = tuple[_Role | int, ...]
_Summary = tuple[int, _Sides]  # the cell's state, and the sides that have been read


@dataclass(frozen=True, slots=True)
class Nobili(Definition):
    """Nobili's rule, in which wires can cross at a confluent cell."""

    def __str__(self) -> str:
        return "Nobili32"

    def lower(self) -> Tree:
        return _build_tree(_next_nobili, lines_see_ahead=False)

    def describe(self) -> str:
        return (
            f"{VonNeumann().describe()} Nobili adds three states, so that a confluent cell with an "
            "input and an output on both axes is a crossing. One with no output holds its value."
        )

    def colours(self) -> Mapping[int, Colour]:
        crossings = dict.fromkeys(range(_FIRST_CROSSING, _STATES), (0, 190, 200))
        return {**VonNeumann().colours(), **crossings}


@dataclass(frozen=True, slots=True)
class Hutton(Nobili):
    """Hutton's rule, which has crossings and a simpler way to construct cells."""

    def __str__(self) -> str:
        return "Hutton32"

    def lower(self) -> Tree:
        return _build_tree(_next_hutton, lines_see_ahead=True)

    def describe(self) -> str:
        return (
            f"{VonNeumann().describe()} Hutton has crossings as Nobili does, and changes how cells "
            "are built: a single ordinary wire can write a cell and then retract, and the cell's "
            "direction is counted from the wire's."
        )


def _build_tree(next_state: Callable[[int, _Sides], int], lines_see_ahead: bool) -> Tree:
    """Build the tree that gives `next_state(cell, sides)`.

    `Tree.build` calls `absorb` for the cell, at position 0, and then for each of its four sides.
    With `lines_see_ahead`, a line also learns about the cell that it points at, as a tip must.
    """

    def absorb(summary: _Summary, position: int, state: int) -> _Summary:
        if position == 0:
            return state, ()
        cell, sides = summary
        return cell, (*sides, _role_of(state, position - 1, cell, lines_see_ahead))

    start: _Summary = (GROUND, ())
    return Tree.build(OFFSETS, _STATES, start, absorb, lambda summary: next_state(*summary))


@cache
def _role_of(neighbour: int, side: int, cell: int, lines_see_ahead: bool) -> _Role | int:
    """What a neighbour on one side is to a cell. It is NOTHING wherever it could not matter."""
    line = LINES.get(cell)
    other_line = LINES.get(neighbour)
    is_ahead = line is not None and line.direction == side  # the cell points at the neighbour
    if other_line and other_line.direction == opposite(side):  # it points at the cell
        if other_line.excited:
            return _Role.PULSE if other_line.kind == ORDINARY else _Role.SPECIAL_PULSE
        if cell not in CONSTRUCTION and not is_ahead:
            return _Role.IDLE if other_line.kind == ORDINARY else _Role.SPECIAL_IDLE
    if is_ahead:
        return _state_ahead(neighbour) if lines_see_ahead else _Role.NOTHING
    feeding_states = (*_EXCITED_CONFLUENTS, _CROSSINGS[_axis_of(side)], _CROSSINGS[_BOTH_AXES])
    if line and neighbour in feeding_states:
        return _Role.FEED
    if other_line and cell >= CONFLUENT:
        return _Role.OUTPUT
    return _Role.NOTHING


def _state_ahead(neighbour: int) -> _Role | int:
    """What a line of Hutton's can tell about the cell that it points at."""
    if neighbour in CONSTRUCTION:
        return neighbour
    line = LINES.get(neighbour)
    if line and line.kind == SPECIAL and not line.excited:
        return SPECIAL
    return _Role.NOTHING


def _axis_of(side: int) -> int:
    return _COLUMN if side % 2 else _ROW


def _axes_with(sides: _Sides, *roles: _Role) -> int:
    """The axes along which some neighbour has one of these roles."""
    # Each axis is a bit and appears once in the set, so the sum is their OR.
    return sum({_axis_of(side) for side, role in enumerate(sides) if role in roles})


def _input_sides(direction: int, sides: _Sides) -> _Sides:
    """The three sides from which a line takes input: all but the one that it points to."""
    return sides[:direction] + sides[direction + 1 :]


def _next_line(cell: int, sides: _Sides) -> int:
    """A line's next state under von Neumann's rule."""
    kind, direction, _ = LINES[cell]
    same_kind = _Role.PULSE if kind == ORDINARY else _Role.SPECIAL_PULSE
    other_kind = _Role.SPECIAL_PULSE if kind == ORDINARY else _Role.PULSE
    if other_kind in sides:
        return GROUND
    inputs = _input_sides(direction, sides)
    return line_state(kind, direction, same_kind in inputs or _Role.FEED in inputs)


def _next_crossing(sides: _Sides) -> int:
    return _CROSSINGS[_axes_with(sides, _Role.PULSE)]


def _fires(sides: _Sides) -> bool:
    """Whether a confluent cell has an ordinary input, and all such inputs are excited."""
    return _Role.PULSE in sides and _Role.IDLE not in sides


def _next_nobili(cell: int, sides: _Sides) -> int:
    if cell in CONSTRUCTION:
        return CONSTRUCTION[cell][_Role.PULSE in sides or _Role.SPECIAL_PULSE in sides]
    if cell in LINES:
        return _next_line(cell, sides)
    if _Role.SPECIAL_PULSE in sides:
        return GROUND
    input_axes = _axes_with(sides, _Role.IDLE, _Role.PULSE)
    if input_axes == _BOTH_AXES and _axes_with(sides, _Role.OUTPUT) == _BOTH_AXES:
        return _next_crossing(sides)
    is_crossing = cell >= _FIRST_CROSSING
    if not is_crossing and not _fires(sides) and _Role.OUTPUT not in sides:
        return cell  # a confluent cell with no new pulse and no output holds its value
    return next_confluent(cell, _fires(sides))


def _next_hutton(cell: int, sides: _Sides) -> int:
    if cell in CONSTRUCTION:
        return _next_under_construction(cell, sides)
    if cell in LINES:
        return _next_hutton_line(cell, sides)
    if _Role.SPECIAL_PULSE in sides:
        return GROUND
    is_wired_as_crossing = sides.count(_Role.OUTPUT) == 2 and _Role.NOTHING not in sides
    if cell >= _FIRST_CROSSING or (cell == CONFLUENT and is_wired_as_crossing):
        return _next_crossing(sides)
    return next_confluent(cell, _fires(sides))


def _next_under_construction(cell: int, sides: _Sides) -> int:
    """A ground or sensitised cell's next state under Hutton's rule.

    A tip writes the bit 1 as an excited ordinary line, and 0 as an excited special one.
    """
    pulses = (_Role.PULSE, _Role.SPECIAL_PULSE)
    writer = next((side for side in _WRITER_PRIORITY if sides[side] in pulses), None)
    if writer is None:
        return _ABANDONED.get(cell, CONSTRUCTION[cell][0])
    writes_one = _Role.PULSE in sides
    completed = _COMPLETED_BY_ONE if writes_one else _COMPLETED_BY_ZERO
    if cell not in completed:
        return CONSTRUCTION[cell][writes_one]
    kind, left_turns = completed[cell]
    if cell == _S01 and writes_one and sides[writer] == _Role.SPECIAL_PULSE:
        kind = CONFLUENT  # two wires write different bits at once
    wire_direction = opposite(writer)
    # A kind is the first state of its group, so adding a direction gives the finished cell's state.
    return kind + (wire_direction + left_turns) % 4


def _next_hutton_line(cell: int, sides: _Sides) -> int:
    """A line's next state under Hutton's rule.

    It is von Neumann's result, `default`, unless the state ahead shows that the line is a tip. A
    tip becomes special to write a 0, and retracts by turning into GROUND.
    """
    kind, direction, excited = LINES[cell]
    default = _next_line(cell, sides)
    if kind == SPECIAL:
        return _next_tip_after_zero(direction, sides, default) if excited else default
    if default == GROUND:
        return default

    ahead = sides[direction]
    has_input = LINES[default].excited
    if not excited:
        return GROUND if has_input and ahead in (_S01, _S000, SPECIAL) else default
    if ahead in range(_S00):  # the new cell has read less than two bits
        return default if has_input else line_state(SPECIAL, direction, excited=True)
    if ahead == _S11:
        return SENSITISED if has_input else GROUND
    return GROUND if has_input and ahead in (_S00, _S000, SPECIAL) else default


def _next_tip_after_zero(direction: int, sides: _Sides, default: int) -> int:
    """The next state of an excited special line, which may be a tip that is writing a 0."""
    ahead = sides[direction]
    inputs = _input_sides(direction, sides)
    if ahead == GROUND:
        return line_state(SPECIAL, direction, _Role.SPECIAL_PULSE in inputs)
    if ahead not in CONSTRUCTION:
        return default
    is_last_bit = ahead in (_S01, _S10, _S11, _S000)
    if _Role.PULSE in inputs:
        return GROUND if is_last_bit else line_state(ORDINARY, direction, excited=True)
    if _Role.IDLE in inputs:
        if is_last_bit:
            return line_state(ORDINARY, direction)
        return line_state(SPECIAL, direction, excited=True)
    return default
