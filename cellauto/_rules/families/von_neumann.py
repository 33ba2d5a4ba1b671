"""John von Neumann's 29-state automaton, `JvN29`, with the state numbers that pattern files use.

    0       ground
    1-8     sensitised: a cell under construction, which reads a train of pulses
    9-16    ordinary transmission east, north, west and south; then the same four, excited
    17-24   special transmission, likewise
    25-28   confluent: 25, plus 1 if it will be excited next and 2 if it is excited now

A line is a transmission cell, of either kind, and it is excited while it carries a pulse.
Directions, and the sides of a cell, are numbered 0 to 3 in the order east, north, west, south.

The rule is lowered to a tree that reads the cell and then each side. `_absorb` adds what one of
those says to an `_Inputs`, and `_decide` turns the final `_Inputs` into the next state.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cellauto._core.forms import Tree
from cellauto._core.rule import Colour, Definition

# The first state of each group.
GROUND = 0
SENSITISED = 1
ORDINARY = 9
SPECIAL = 17
CONFLUENT = 25
STATES = 29

EXCITED = 4  # added to a line's state
EXCITED_NEXT = 1  # added to CONFLUENT
EXCITED_NOW = 2  # added to CONFLUENT

OFFSETS = [(0, 0), (1, 0), (0, -1), (-1, 0), (0, 1)]  # the cell, and then its four sides

# What a ground or sensitised cell becomes without a pulse, and with one.
CONSTRUCTION = {
    0: (0, 1), 1: (2, 3), 2: (4, 5), 3: (6, 7), 4: (8, 11),
    5: (12, 17), 6: (18, 19), 7: (20, 25), 8: (9, 10),
}  # fmt: skip

# Each colour serves from its state up to the next that is listed.
_COLOURS = {
    SENSITISED: (240, 150, 30),
    ORDINARY: (110, 140, 215),
    ORDINARY + EXCITED: (0, 160, 70),
    SPECIAL: (215, 110, 110),
    SPECIAL + EXCITED: (170, 0, 170),
    CONFLUENT: (60, 60, 60),
    CONFLUENT + EXCITED_NEXT: (230, 190, 0),
}


class TransmissionLine(NamedTuple):
    """The parts of a line's state."""

    kind: int  # ORDINARY or SPECIAL
    direction: int
    excited: bool


def line_state(kind: int, direction: int, excited: bool = False) -> int:
    """The state of a line."""
    return kind + direction + (EXCITED if excited else 0)


# The states that are lines.
LINES = {
    line_state(kind, direction, excited): TransmissionLine(kind, direction, excited)
    for kind in (ORDINARY, SPECIAL)
    for direction in range(4)
    for excited in (False, True)
}


def opposite(direction: int) -> int:
    """The reverse of a direction. A neighbour on some side points at the cell with this one."""
    return (direction + 2) % 4


def next_confluent(state: int, fires: bool) -> int:
    """Move a confluent cell's delay on by one step. It `fires` if its inputs are all excited."""
    was_due = state in (CONFLUENT + EXCITED_NEXT, CONFLUENT + EXCITED_NEXT + EXCITED_NOW)
    return CONFLUENT + (EXCITED_NOW if was_due else 0) + (EXCITED_NEXT if fires else 0)


@dataclass(frozen=True, slots=True)
class VonNeumann(Definition):
    """Von Neumann's original rule."""

    def __str__(self) -> str:
        return "JvN29"

    def lower(self) -> Tree:
        return Tree.build(OFFSETS, STATES, _Inputs(GROUND), _absorb, _decide)

    def describe(self) -> str:
        return (
            "Von Neumann's 29 states. Ordinary and special transmission cells carry pulses in "
            "four directions; confluent cells delay them, fan them out and take their AND. A "
            "pulse into empty space starts a new cell, whose kind the following pulses spell "
            "out. A pulse of one kind of line destroys a cell of the other."
        )

    def colours(self) -> Mapping[int, Colour]:
        return {
            state: _COLOURS[max(first for first in _COLOURS if first <= state)]
            for state in range(SENSITISED, STATES)
        }


class _Inputs(NamedTuple):
    """A cell's state, and what it has learnt from its neighbours so far."""

    cell: int
    pulse: bool = False  # some neighbour passes it a pulse
    killed: bool = False  # a pulse from the other kind of line destroys it
    idle_line: bool = False  # an ordinary line points at it and carries nothing


def _absorb(inputs: _Inputs, position: int, state: int) -> _Inputs:
    """Take in the `state` of the cell at `OFFSETS[position]`."""
    if position == 0:
        return _Inputs(state)
    side = position - 1
    line = LINES.get(inputs.cell)
    listens = line is None or line.direction != side  # a line takes no input from where it points
    is_excited_confluent = state >= CONFLUENT + EXCITED_NOW
    if line and listens and is_excited_confluent:
        return inputs._replace(pulse=True)

    incoming = LINES.get(state)
    if incoming is None or incoming.direction != opposite(side):
        return inputs
    if not incoming.excited:
        return inputs._replace(idle_line=True) if incoming.kind == ORDINARY else inputs
    # A pulse of the other kind destroys a finished cell. Confluent cells count as ordinary.
    cell_kind = line.kind if line else ORDINARY
    if inputs.cell not in CONSTRUCTION and incoming.kind != cell_kind:
        return inputs._replace(killed=True)
    return inputs._replace(pulse=True) if listens else inputs


def _decide(inputs: _Inputs) -> int:
    if inputs.cell in CONSTRUCTION:
        return CONSTRUCTION[inputs.cell][inputs.pulse]
    if inputs.killed:
        return GROUND
    if line := LINES.get(inputs.cell):
        return line_state(line.kind, line.direction, inputs.pulse)
    return next_confluent(inputs.cell, fires=inputs.pulse and not inputs.idle_line)
