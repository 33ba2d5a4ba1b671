"""Checking the cells that a user gives from Python, and converting them to arrays of bytes.

`array_to_states` takes a 2-D array of states, and `parse_cell_list` a list of coordinates. Bad
input raises an error that says which cell is wrong.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cellauto._core.box import Array, Cells
from cellauto._core.rule import Rule
from cellauto._support.errors import CellautoError, short_repr, whole_number

TOP_STATE = 255
LARGEST_INT64_COORDINATE = 2**61  # leaves room for differences; larger ones stay Python ints
_VALUES_OR_STATES = (
    f"under this rule a float is a value from 0 to 1. Give states from 0 to {TOP_STATE} as integers"
)


def _as_numbers(array: ArrayLike) -> Array:
    """Check that a user's array is numbers, and give it as [y, x]. A flat array is one row."""
    if _may_be_coordinates(array):
        raise CellautoError(
            "a list of tuples like these could be rows of states, or the places of cells. Write "
            "np.array(rows) for the first, or Pattern.from_cells(places) for the second."
        )
    try:
        numbers = np.asarray(array)
    except ValueError:
        raise CellautoError("the array's rows differ in length. Pad the short ones.") from None
    is_numeric = numbers.dtype.kind in "biuf"  # boolean, signed, unsigned or float
    if numbers.ndim not in (1, 2) or not is_numeric:
        raise CellautoError(
            "a pattern needs a 2-D array of whole numbers, "
            f"not a {numbers.ndim}-D array of {numbers.dtype}."
        )
    return np.atleast_2d(numbers)


def _may_be_coordinates(array: Any) -> bool:
    """Whether it lists pairs (x, y), or triples that could come from `Pattern.cells`."""
    if not isinstance(array, list | tuple | set | frozenset) or not array:
        return False
    if not all(isinstance(item, tuple) and len(item) in (2, 3) for item in array):
        return False
    if any(len(item) == 2 for item in array):
        return True
    # `Pattern.cells` gives (x, y, state), with no place twice and no state 0.
    distinct_places = len({item[:2] for item in array}) == len(array)
    all_live = all(item[2] for item in array)
    return distinct_places and all_live


def array_to_states(array: ArrayLike, rule: Rule | None = None) -> Cells:
    """Copy a user's array into a new array of states.

    Under a rule such as Lenia, floats and booleans are values from 0 to 1 rather than states.
    """
    numbers = _as_numbers(array)
    is_boolean_or_float = numbers.dtype.kind in "bf"
    if rule and rule._definition.has_values() and is_boolean_or_float:
        return _states_for_values(numbers)
    with np.errstate(invalid="ignore"):
        states = numbers.astype(np.uint8, order="C")
    if numbers.dtype not in (np.uint8, np.bool_):
        _require_all(states == numbers, numbers, f"states are whole numbers from 0 to {TOP_STATE}")
    return states


def _states_for_values(values: Array) -> Cells:
    """The nearest states to an array [y, x] of values from 0 to 1."""
    _require_all((values >= 0) & (values <= 1), values, _VALUES_OR_STATES)
    return np.ascontiguousarray(np.rint(values.astype(float) * TOP_STATE), np.uint8)


def _require_all(valid: Array, numbers: Array, expected: str) -> None:
    """Raise an error that names the first invalid cell, if there is one."""
    if not valid.all():
        y, x = np.argwhere(~valid)[0]
        raise CellautoError(f"cell ({x}, {y}) holds {numbers[y, x]}, but {expected}.")


def parse_cell_list(cells: Iterable[Sequence[int]]) -> tuple[Array, Array, Cells]:
    """Read a user's list of cells as the xs, ys and states of the live ones.

    Of two cells in one place, the later counts.
    """
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        raise CellautoError(f"expected cells, like [(0, 0), (1, 0, 2)], not {short_repr(cells)}.")
    states = {}
    for index, cell in enumerate(cells):
        try:
            x, y, state = _parse_cell(cell)
        except CellautoError as error:
            raise CellautoError(f"cells[{index}]: {error}") from None
        states[x, y] = state
    live = {place: state for place, state in states.items() if state}
    places = np.array(list(live), object).reshape(-1, 2)  # coordinates may be of any size
    if abs(places).max(initial=0) < LARGEST_INT64_COORDINATE:
        places = places.astype(np.int64)
    return places[:, 0], places[:, 1], np.array(list(live.values()), np.uint8)


def _parse_cell(cell: Any) -> tuple[int, int, int]:
    numbers = list(cell) if isinstance(cell, Iterable) else []
    if len(numbers) not in (2, 3):
        raise CellautoError(f"a cell is (x, y) or (x, y, state), not {short_repr(cell)}.")
    state = numbers[2] if len(numbers) == 3 else 1
    return (
        whole_number(numbers[0], "x"),
        whole_number(numbers[1], "y"),
        whole_number(state, "the state", 0, TOP_STATE),
    )
