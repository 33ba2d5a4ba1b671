"""Wolfram's 256 elementary rules, and Golly's two-dimensional drawing of them.

    Rule 30    ECA 30    Wolfram 30      the 1-D rule, whose world is one row
    W30                                  the drawing, whose rows are that rule's generations

Both are lowered to a tally that weights three cells in a row by 4, 2 and 1. Their sum is the index
of the bit in the rule's number that gives the next state. The 1-D rule has those weights on the
cell's own row, and the drawing on the row above.
"""

import re
from dataclasses import dataclass

from cellauto._core.forms import Tally
from cellauto._core.rule import Definition, RuleText

ELEMENTARY_CASES = 8  # arrangements of a cell and its two neighbours

_NOTATION = re.compile(
    r"(?i)(?P<prefix>w|wolfram|(?:wolfram\s*)?rule|eca)[\s_-]*(?P<number>[0-9]{1,9})"
)


@dataclass(frozen=True, slots=True)
class Elementary(Definition):
    """A two-state 1-D rule of range 1.

    Read the left neighbour, the cell and the right neighbour as a binary number n. The cell's next
    state is bit n of `number`.
    """

    number: int

    def __str__(self) -> str:
        return f"Rule {self.number}"

    def outcomes(self) -> list[int]:
        """The next state for each arrangement n of the three cells, from 0b000 to 0b111."""
        return [self.number >> case & 1 for case in range(ELEMENTARY_CASES)]

    def lower(self) -> Tally:
        outcomes = self.outcomes()
        # The table is [own state][sum]. The sum includes the cell, so both rows are the same.
        return Tally(weights=[[4, 2, 1]], values=(0, 1), table=[outcomes, outcomes])

    def describe(self) -> str:
        cases = [f"{case:03b}→{state}" for case, state in enumerate(self.outcomes())]
        return (
            "A one-dimensional rule: the world is a single row. A cell's left neighbour, the cell "
            f"and its right neighbour give its next state: {', '.join(reversed(cases))}."
        )


@dataclass(frozen=True, slots=True)
class ElementaryDrawing(Definition):
    """A 2-D rule that draws a 1-D rule's history. Each row grows from the one above, and stays."""

    row_rule: Elementary

    def __str__(self) -> str:
        return f"W{self.row_rule.number}"

    def lower(self) -> Tally:
        weights = [[4, 2, 1], [0, 0, 0], [0, 0, 0]]
        always_alive = [1] * ELEMENTARY_CASES
        # The table is [own state][sum]: a dead cell follows the 1-D rule, and a live one stays.
        return Tally(weights, values=(0, 1), table=[self.row_rule.outcomes(), always_alive])

    def describe(self) -> str:
        return (
            f"Golly's drawing of {self.row_rule} on the plane. Live cells stay, and a dead cell "
            "follows that rule from the three cells above it, so the history grows downwards."
        )


def parse(rule: RuleText) -> Definition | None:
    """Read an elementary rule, or with the prefix W its drawing."""
    found = _NOTATION.fullmatch(rule.text)
    if not found:
        return None
    number = int(found["number"])
    position = found.start("number")
    if number >= 2**ELEMENTARY_CASES:
        raise rule.error(position, f"the number {number} is out of range; use 0 to 255.")
    if found["prefix"].lower() != "w":
        return Elementary(number)
    if number % 2:  # the whole empty plane would come alive
        raise rule.error(position, f"W takes even numbers only, as in Golly. Use 'Rule {number}'.")
    return ElementaryDrawing(Elementary(number))
