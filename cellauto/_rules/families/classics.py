"""Multi-state rules that are built in and known by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cellauto._core.forms import Tally, Tree
from cellauto._core.neighbourhood import MOORE
from cellauto._core.rule import Colour, Definition, RuleText
from cellauto._rules.families.von_neumann import VonNeumann
from cellauto._support.registry import folded_name


@dataclass(frozen=True, slots=True)
class WireWorld(Definition):
    """Brian Silverman's rule: 1 is an electron's head, 2 its tail and 3 wire."""

    def __str__(self) -> str:
        return "WireWorld"

    def lower(self) -> Tally:
        wire = [1 if heads in (1, 2) else 3 for heads in range(9)]
        return Tally(MOORE.weights, (0, 1, 0, 0), [[0] * 9, [2] * 9, [3] * 9, wire])

    def describe(self) -> str:
        return (
            "An electron's head (state 1) becomes a tail (2), and a tail becomes wire (3). "
            "Wire becomes a head when 1 or 2 of its eight neighbours are heads."
        )

    def colours(self) -> Mapping[int, Colour]:
        return {1: (0, 80, 220), 2: (220, 50, 40), 3: (235, 190, 110)}

    def state_names(self) -> Sequence[str]:
        return "empty", "head", "tail", "wire"


@dataclass(frozen=True, slots=True)
class LangtonsAnt(Definition):
    """0 and 1 are the ground; 2-5 an ant on 0 that faces north, east, south or west; 6-9 on 1."""

    def __str__(self) -> str:
        return "Langtons-Ant"

    def lower(self) -> Tree:
        def absorb(seen: tuple[int, ...], position: int, state: int) -> tuple[int, ...]:
            """Keep the cell's next colour, then the heading of each ant that arrives."""
            if position == 0:
                return (state if state < 2 else int(state < 6),)
            heading = (state - 2 + (1 if state < 6 else -1)) % 4
            return (*seen, heading) if state >= 2 and heading == position - 1 else seen

        def decide(seen: tuple[int, ...]) -> int:
            colour, *arrivals = seen
            return 2 + 4 * colour + arrivals[0] if len(arrivals) == 1 else colour

        came_from = [(0, 1), (-1, 0), (0, -1), (1, 0)]
        start: tuple[int, ...] = ()
        return Tree.build([(0, 0), *came_from], 10, start, absorb, decide)

    def describe(self) -> str:
        return (
            "An ant turns right on an empty cell and left on a filled one, flips that cell and "
            "steps forward. States 2 to 5 are an ant on an empty cell, facing north, east, south "
            "or west, and 6 to 9 one on a filled cell. Ants that step onto one cell vanish."
        )

    def colours(self) -> Mapping[int, Colour]:
        return {1: (0, 0, 0)} | dict.fromkeys(range(2, 10), (225, 40, 40))


def parse(rule: RuleText) -> Definition | None:
    known = (WireWorld(), LangtonsAnt(), VonNeumann())
    return next(
        (classic for classic in known if folded_name(str(classic)) == folded_name(rule.text)), None
    )
