"""Classic multi-state rules, whose notation is just a name: `WireWorld`, `Langtons-Ant`, `JvN29`.

WireWorld is lowered to a tally that counts the neighbouring electron heads. Langton's ant is
lowered to a tree, which reads a cell and then its four neighbours to see whether an ant steps onto
it. Von Neumann's rule is only recognised here, and has a module of its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cellauto._core.forms import Tally, Tree
from cellauto._core.neighbourhood import MOORE
from cellauto._core.rule import Colour, Definition, RuleText
from cellauto._rules.families.von_neumann import VonNeumann
from cellauto._support.registry import folded_name

_EMPTY, _HEAD, _TAIL, _WIRE = range(4)

_FIRST_ANT = 2  # an ant's state is _FIRST_ANT + 4 * colour + heading, with headings 0 to 3
_ANT_STATES = 10
# The offset (dx, dy) from which an ant comes, if it heads north, east, south or west onto a cell.
_ANT_ORIGINS = [(0, 1), (-1, 0), (0, -1), (1, 0)]
_AntSummary = tuple[int, ...]  # a cell's next colour, then the heading of each ant that arrives


@dataclass(frozen=True, slots=True)
class WireWorld(Definition):
    """Brian Silverman's rule, in which electrons run along wires."""

    def __str__(self) -> str:
        return "WireWorld"

    def lower(self) -> Tally:
        head_counts = range(MOORE.size + 1)
        # table[state][heads] is the next state. The rows are for empty, head, tail and wire.
        table = [
            [_EMPTY for _ in head_counts],
            [_TAIL for _ in head_counts],
            [_WIRE for _ in head_counts],
            [_HEAD if heads in (1, 2) else _WIRE for heads in head_counts],
        ]
        only_heads_count = (0, 1, 0, 0)  # what a neighbour in each state adds to the sum
        return Tally(MOORE.weights, only_heads_count, table)

    def describe(self) -> str:
        return (
            "An electron's head (state 1) becomes a tail (2), and a tail becomes wire (3). "
            "Wire becomes a head when 1 or 2 of its eight neighbours are heads."
        )

    def colours(self) -> Mapping[int, Colour]:
        return {_HEAD: (0, 80, 220), _TAIL: (220, 50, 40), _WIRE: (235, 190, 110)}

    def state_names(self) -> Sequence[str]:
        return "empty", "head", "tail", "wire"


@dataclass(frozen=True, slots=True)
class LangtonsAnt(Definition):
    """Langton's ant as a cellular automaton.

    States 0 and 1 are the two colours of the ground. States 2 to 5 are an ant on colour 0 that
    faces north, east, south or west, and 6 to 9 are the same on colour 1.
    """

    def __str__(self) -> str:
        return "Langtons-Ant"

    def lower(self) -> Tree:
        start: _AntSummary = ()
        return Tree.build([(0, 0), *_ANT_ORIGINS], _ANT_STATES, start, _absorb_ant, _decide_ant)

    def describe(self) -> str:
        return (
            "An ant turns right on an empty cell and left on a filled one, flips that cell and "
            "steps forward. States 2 to 5 are an ant on an empty cell, facing north, east, south "
            "or west, and 6 to 9 one on a filled cell. Ants that step onto one cell vanish."
        )

    def colours(self) -> Mapping[int, Colour]:
        return {1: (0, 0, 0)} | dict.fromkeys(range(_FIRST_ANT, _ANT_STATES), (225, 40, 40))


def _absorb_ant(summary: _AntSummary, position: int, state: int) -> _AntSummary:
    """Add one cell to the summary. Position 0 is the cell itself, and 1 to 4 are _ANT_ORIGINS."""
    if state < _FIRST_ANT:
        return (state,) if position == 0 else summary
    colour, heading = divmod(state - _FIRST_ANT, 4)
    if position == 0:
        return (1 - colour,)  # an ant flips the cell that it leaves
    heading = (heading + (-1 if colour else 1)) % 4  # it turns left on colour 1, and right on 0
    arrives = heading == position - 1
    return (*summary, heading) if arrives else summary


def _decide_ant(summary: _AntSummary) -> int:
    """The cell's next state. It holds an ant only if exactly one arrives."""
    colour, *arrivals = summary
    return _FIRST_ANT + 4 * colour + arrivals[0] if len(arrivals) == 1 else colour


def parse(rule: RuleText) -> Definition | None:
    """Recognise one of the names, ignoring case and punctuation."""
    name = folded_name(rule.text)
    for classic in (WireWorld(), LangtonsAnt(), VonNeumann()):
        if folded_name(str(classic)) == name:
            return classic
    return None
