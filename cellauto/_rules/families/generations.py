"""Builds the tally of a Generations rule, for the families that have births and survivals.

State 0 is dead and state 1 is alive. A live cell that does not survive goes through the states 2, 3
and so on, one in each generation, and then back to 0. With two states that is plain Life-like
death.

A tally takes a weighted sum of a cell's neighbours, and looks the next state up in a table. The
families differ only in how they weight that sum, and in which sums mean birth and survival. So this
file builds the table for them all. It also parses a rule's number of states, and describes dying.
"""

import numpy as np

from cellauto._core.box import Array
from cellauto._core.forms import Tally
from cellauto._core.rule import RuleText

MAX_STATES = 256  # a cell is one byte
_MAX_STATE_COUNT_DIGITS = 9  # a longer number is refused without being converted or quoted

_DEAD = 0
_ALIVE = 1
# The columns of the table, by what a sum means. Birth adds 1 to the number, and survival adds 2.
_COLUMNS = range(4)
_NEITHER, _BIRTH_ONLY, _SURVIVAL_ONLY, _BOTH = _COLUMNS


def generations_tally(weights: Array, values: list[int], born: Array, survives: Array) -> Tally:
    """Build the tally of a rule, from the sums at which a cell is born and at which it survives.

    `weights[y, x]` is the weight of each place in the neighbourhood, with the cell in the middle.
    `values[state]` is what a neighbour in that state is worth. A cell's sum is the total of weight
    times value over those places; for Life, it is the number of live neighbours.

    `born` and `survives` have a 0 or a 1 for each possible sum, from the lowest sum up.
    """
    states = len(values)
    # table[state, column] is a cell's next state. Sums that mean the same share a column.
    table = np.empty((states, len(_COLUMNS)), np.uint8)
    column_of_sum = born + 2 * survives

    # A cell moves on to the following state, and from the last one to 0, whatever its sum...
    following_state = np.arange(1, states + 1) % states
    table[:] = following_state[:, None]
    # ...except that a dead cell stays dead unless it is born, and a live cell may survive.
    table[_DEAD, [_NEITHER, _SURVIVAL_ONLY]] = _DEAD
    table[_DEAD, [_BIRTH_ONLY, _BOTH]] = _ALIVE
    table[_ALIVE, [_SURVIVAL_ONLY, _BOTH]] = _ALIVE
    return Tally(weights, values, table, columns=column_of_sum)


def live_cell_values(states: int) -> list[int]:
    """What each state adds to the sum when only live neighbours count: [0, 1, 0, 0, ...]."""
    return [int(state == _ALIVE) for state in range(states)]


def describe_dying(states: int, subject: str = "Any other live cell") -> str:
    """A sentence about what happens to a cell that does not survive."""
    if states == 2:
        return f"{subject} dies."
    duration = "1 generation" if states == 3 else f"{states - 2} generations"
    return (
        f"{subject} takes {duration} to die, "
        "during which it cannot be born and does not count as a live neighbour."
    )


def parse_state_count(rule: RuleText, position: int, digits: str) -> int:
    """Read a number of states, from 2 to 256. An error points at `position` in the rule."""
    if not digits.isdecimal() or not digits.isascii() or len(digits) > _MAX_STATE_COUNT_DIGITS:
        raise rule.error(position, "the number of states belongs here, as in B2/S/3.")
    states = int(digits)
    if states < 2:
        raise rule.error(position, f"the state count {digits} is below the minimum 2.")
    if states > MAX_STATES:
        raise rule.error(position, f"the state count {digits} is above the maximum {MAX_STATES}.")
    return states
