"""The numbers that stand for states in an apgcode, Catagolue's name for an object.

A code has one layer of cells for each bit of these numbers. Under most rules a state stands for
itself. Under a Generations rule of n states, Catagolue writes a dying state s as 4(n - s) - 2.
"""

from collections.abc import Sequence

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form, Tally, is_generations_form, uniform_successors
from cellauto._support.errors import CellautoError

_LEAST_RENUMBERED = 4  # states; with three, the formula changes nothing


def is_renumbered(form: Form) -> bool:
    """Whether a rule's apgcodes have numbers other than its states."""
    if form.states < _LEAST_RENUMBERED or not isinstance(form, Tally):
        return False
    return (
        is_generations_form(form) and not uniform_successors(form)[0]
    )  # Catagolue has no such rule with B0


def code_numbers(states: Array, form: Form) -> Array:
    """Convert an array of states to the numbers that an apgcode has for them under a rule."""
    if not is_renumbered(form):
        return states
    return np.where(states < 2, states, 4 * (form.states - states.astype(int)) - 2)


def decode_states(cells: Cells, numbers: Sequence[int], form: Form) -> Cells:
    """Convert a code's cells to states under a rule. Each cell holds an index into `numbers`."""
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
