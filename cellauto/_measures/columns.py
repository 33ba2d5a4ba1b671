"""From the name of a measure, as a user types it, to the columns that it fills for one world.

A name may be that of a built-in measure, of a plugin's, or of a function that the user passed in.
The last two take a `Pattern` and may return anything, so their results are checked.

`Columns` maps each column's name to the function that fills it. Most measures have one column. A
"prepared" measure is first called with the world, and may give several, such as one for each state.
`probes` is one of those: it has a column for each of the user's named boxes.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import Any, SupportsFloat

import numpy as np

from cellauto._measures import prepared
from cellauto._measures.basic import Columns, MeasureInput
from cellauto._measures.traits import declared_traits, traits_of
from cellauto._simulation.sources import PatternMeasure, PatternSource
from cellauto._support.errors import CellautoError, RunError, short_repr, suggestion
from cellauto._support.registry import MEASURES, folded_name

# Numbers in a verdict that users may take for measures of a run, and what to suggest instead.
_NEAREST_MEASURE = {"activity": "changed", "damage": "difference"}


def listed_measure_name(given: str, source: PatternSource, other_names: Iterable[str] = ()) -> str:
    """The name under which a measure is listed, whatever case and punctuation it was typed in.

    If there is no such measure, the error may also suggest one of `other_names`.
    """
    if given and given in source.own_measures:
        return given
    if name := MEASURES.name_of(given):
        return name
    if nearest := _NEAREST_MEASURE.get(folded_name(given)):
        hint = f"It belongs to a verdict, from `compare`. The nearest for a run is `{nearest}`."
    else:
        hint = suggestion(given, [*MEASURES.names(), *source.own_measures, *other_names])
    raise CellautoError(f"unknown measure {short_repr(given)}. {hint}")


def columns_of(name: str, source: PatternSource, world: int) -> Columns:
    """The columns that a measure fills for one world. `name` must be as it is listed."""
    if name in source.own_measures:
        return {name: partial(_call_user_measure, name, source.own_measures[name])}
    measure = MEASURES.get(name)
    if MEASURES.is_plugin(name):
        return {name: partial(_call_user_measure, name, measure)}
    traits = traits_of(name)
    if traits.needs_finite_grid and not prepared.is_finite(source.seeds[world]):
        raise CellautoError(
            f"{name} is taken over all the cells, and this world is endless. "
            "Give a finite grid, such as 200x200, or measure `population`."
        )
    return measure(source, world) if traits.prepared else {name: measure}


def measure_to_plot(given: str, source: PatternSource) -> tuple[str, str | None]:
    """The measure that a plot of `given` needs, and the column to show, or None for them all.

    `given` may name a measure, or a single column such as `width` or a state. If a probe and a
    built-in measure share the name, the probe is meant.
    """
    is_measure = given not in source.probes and MEASURES.name_of(given)
    if is_measure or given in source.own_measures:
        return listed_measure_name(given, source), None
    measures = _measures_by_column(source)
    if given in measures:
        return measures[given], given
    for column, measure in measures.items():
        if folded_name(column) == folded_name(given):
            return measure, column
    return listed_measure_name(given, source, other_names=measures), None


def axis_name(measure: str) -> str:
    """The label of the axis on which a measure is plotted."""
    return traits_of(measure).axis_label or measure


def _measures_by_column(source: PatternSource) -> dict[str, str]:
    """Each column that a plot may name, with the measure that fills it.

    Only `prepared` is searched, since looking at every measure would load SciPy.
    """
    measures: dict[str, str] = {}
    for name, function in vars(prepared).items():
        if not declared_traits(function).several_columns:
            continue
        for world in range(len(source.seeds)):
            with suppress(CellautoError):  # it does not apply here, as when there are no probes
                measures |= dict.fromkeys(columns_of(name, source, world), name)
    return measures


def _call_user_measure(name: str, function: PatternMeasure, moment: MeasureInput) -> float | None:
    """Call a user's or a plugin's measure, and make its result a plain number. NaN becomes None."""
    pattern = moment.world.pattern
    where = f"at generation {pattern.generation:,} the measure {short_repr(name)}"
    try:
        value: Any = function(pattern)
    except Exception as error:
        raise RunError(f"{where} raised {type(error).__name__}: {error}") from error
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if isinstance(value, Integral):
        return int(value)
    is_number = isinstance(value, SupportsFloat) and not isinstance(value, np.ndarray)
    if value is None or (is_number and math.isnan(value)):
        return None
    if not is_number or math.isinf(value):
        raise RunError(
            f"{where} gave {short_repr(value)}. Make it give one finite number, or None."
        )
    return float(value)
