"""The Generations scheme, which every family with births and survivals shares.

State 0 is dead and state 1 is alive. A live cell that does not survive goes through the states 2, 3
and so on, one in each generation, and then back to 0. With two states that is plain Life-like
death. The families differ only in which sums mean birth and survival.
"""

import numpy as np

from cellauto._core.box import Array
from cellauto._core.forms import Tally
from cellauto._core.rule import RuleText

MAX_STATES = 256  # a cell is one byte
_MAX_DIGITS = 9


def generations_tally(weights: Array, values: list[int], born: Array, survives: Array) -> Tally:
    """Lower a rule, given for each possible sum whether a cell is born and whether it survives.

    The table has just four columns however many sums there are: neither, born, survives and both.
    """
    states = len(values)
    aged = np.arange(1, states + 1) % states
    table = np.empty((states, 4), np.uint8)
    table[:] = aged[:, None]
    table[0] = [0, 1, 0, 1]
    table[1, 2:] = 1
    return Tally(weights, values, table, columns=born + 2 * survives)


def live_cell_values(states: int) -> list[int]:
    """A tally's values when only state 1 counts as a neighbour."""
    return [int(state == 1) for state in range(states)]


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
    if not digits.isdecimal() or not digits.isascii() or len(digits) > _MAX_DIGITS:
        raise rule.error(position, "the number of states belongs here, as in B2/S/3.")
    states = int(digits)
    if states < 2:
        raise rule.error(position, f"the state count {digits} is below the minimum 2.")
    if states > MAX_STATES:
        raise rule.error(position, f"the state count {digits} is above the maximum {MAX_STATES}.")
    return states
