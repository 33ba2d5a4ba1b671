"""The facts that a measure declares about itself, so that no other code has to know its name.

A measure is a function that gives a number for each row of a table, from the `MeasureInput` of that
moment. `MeasureTraits` is a decorator that attaches the facts to it, and `traits_of` looks them up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from cellauto._support.registry import MEASURES

_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True, kw_only=True)
class MeasureTraits:
    """What a measure needs and gives. An instance decorates the measure's function:

    @MeasureTraits(always_has_value=True, needs_finite_grid=True)
    def density(moment: MeasureInput) -> Any: ...
    """

    # It never gives None, so an empty cell in a stored table means that the row is incomplete.
    always_has_value: bool = False
    # It is taken over all the cells, so an endless world is refused.
    needs_finite_grid: bool = False
    # It reads `MeasureInput.previous`, so a run must also stop one generation before each row.
    uses_previous_step: bool = False
    # It reads `MeasureInput.before`, the cells at the table's previous row.
    uses_previous_row: bool = False
    # It depends on the run's random seed even under a deterministic rule.
    uses_random_seed: bool = False
    # It has one value for a whole run, and so cannot be plotted over time.
    of_whole_run: bool = False
    # It is called once before the run, with a source and a world's number. It returns `Columns`:
    # for each column's name, the function that fills it.
    prepared: bool = False
    # A plot may name one of its columns. Such a measure must be defined in `prepared.py`.
    several_columns: bool = False
    # The label of a plot's vertical axis, if that is not the measure's name.
    axis_label: str | None = None

    def __call__(self, function: _Function) -> _Function:
        vars(function)["traits"] = self
        return function


def declared_traits(function: object) -> MeasureTraits:
    """The traits that a function was decorated with, or the defaults."""
    return getattr(function, "traits", MeasureTraits())


@cache
def traits_of(name: str) -> MeasureTraits:
    """The traits of the built-in measure that is listed under exactly this name.

    Any other name, such as that of a plugin's measure or a user's function, gets the defaults.
    """
    if MEASURES.is_plugin(name):
        return MeasureTraits()
    return declared_traits(MEASURES.get(name))
