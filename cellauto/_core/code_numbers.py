"""The numbers that stand for states in an apgcode, Catagolue's name for an object.

A code has one layer of cells for each bit of these numbers. Under most rules a state stands for
itself. Under a Generations rule of n states, Catagolue writes a dying state s as 4(n - s) - 2.
"""

from collections.abc import Sequence

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form, Tally, is_generations_form, uniform_successors
from cellauto._support.errors import CellautoError

_MIN_STATES_TO_RENUMBER = 4  # with three states, the formula gives 2 for state 2


def is_renumbered(form: Form) -> bool:
    """Whether a rule's apgcodes have numbers other than its states."""
    if form.states < _MIN_STATES_TO_RENUMBER or not isinstance(form, Tally):
        return False
    if not is_generations_form(form):
        return False
    has_b0 = uniform_successors(form)[0] != 0  # empty space comes alive
    return not has_b0  # Catagolue has no Generations rule with B0


def code_numbers(states: Array, form: Form) -> Array:
    """Convert an array of states to the numbers that an apgcode has for them under a rule."""
    if not is_renumbered(form):
        return states
    return np.where(states < 2, states, 4 * (form.states - states.astype(int)) - 2)


def decode_states(cells: Cells, numbers: Sequence[int], form: Form) -> Cells:
    """Convert the cells read from an apgcode to states under a rule.

    A code's numbers may not fit a byte, so each cell holds an index into `numbers`. If they all
    fit, each index is the number itself. Empty `numbers` means that the cells have been mixed with
    others that hold true states, and can no longer be told apart from them.
    """
    if not is_renumbered(form) and max(numbers, default=0) <= np.iinfo(np.uint8).max:
        return cells
    if not numbers:
        raise CellautoError(
            "the pattern joins an apgcode to other cells of several states, and under this rule a "
            "code's numbers are not states. First give the code its rule, with Simulation."
        )
    numbers_by_state = code_numbers(np.arange(form.states), form).tolist()
    table = np.zeros(len(numbers), np.uint8)
    for index in np.unique(cells).tolist():
        if numbers[index] not in numbers_by_state:
            raise CellautoError(
                f"the apgcode has a cell numbered {numbers[index]}, which no state of this rule "
                "is. Name the rule that it was found in; a Generations code must be Catagolue's."
            )
        table[index] = numbers_by_state.index(numbers[index])
    return table[cells]
