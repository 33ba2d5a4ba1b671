"""From the name of a measure to the columns that it fills for one world."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, SupportsFloat

import numpy as np

from cellauto._core.box import Box
from cellauto._core.frames import PatternFrame
from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.soup import with_flips
from cellauto._measures import basic
from cellauto._measures.basic import Measure, MeasureInput
from cellauto._simulation.sources import PatternMeasure, PatternSource
from cellauto._support.errors import CellautoError, RunError, short_repr, suggestion
from cellauto._support.registry import MEASURES, folded_name

Columns = dict[str, Measure]

_SHARES = "density", "changed", "entropy", "difference"
_OF_VERDICTS = {"activity": "changed", "damage": "difference"}


class Prepared:
    """Marks a function that makes a measure's columns, given the source and a world's number."""

    def __init__(self, columns: Callable[[PatternSource, int], Columns]) -> None:
        self.columns, self.__doc__ = columns, columns.__doc__


def measure_called(given: str, source: PatternSource, also: Iterable[str] = ()) -> str:
    """Its name as it is listed. `also` are other things that a slip of the pen may have meant."""
    if name := given if given in source.own_measures else MEASURES.name_of(given):
        return name
    hint = suggestion(given, [*MEASURES.names(), *source.own_measures, *also])
    if near := _OF_VERDICTS.get(folded_name(given)):
        hint = f"It belongs to a verdict, from `compare`. The nearest for a run is `{near}`."
    raise CellautoError(f"unknown measure {short_repr(given)}. {hint}")


def columns_of(name: str, source: PatternSource, world: int) -> Columns:
    if name in source.own_measures or MEASURES.is_plugin(name):
        function = source.own_measures[name] if name in source.own_measures else MEASURES.get(name)
        return {name: partial(_of_pattern, name, function)}
    if name in _SHARES and not _is_finite(source.seeds[world]):
        raise CellautoError(
            f"{name} is taken over all the cells, and this world is endless. "
            "Give a finite grid, such as 200x200, or measure `population`."
        )
    measure = MEASURES.get(name)
    return measure.columns(source, world) if isinstance(measure, Prepared) else {name: measure}


def plotted(given: str, source: PatternSource) -> tuple[str, str | None]:
    """The measure that a plot needs and, if it shows just one of that one's columns, which."""
    owners = {
        column: name
        for name in ("box", "states", *["probes"] * bool(source.probes))
        for world in range(len(source.seeds))
        for column in columns_of(name, source, world)
    }
    if given not in source.own_measures and (given in source.probes or not MEASURES.name_of(given)):
        for column in sorted(owners, key=lambda column: column != given):
            if folded_name(column) == folded_name(given):
                return owners[column], column
    return measure_called(given, source, owners), None


def axis_name(measure: str) -> str:
    return "cells" if measure in ("states", "probes", "box") else measure


def _is_finite(pattern: Pattern) -> bool:
    return pattern.grid is not None and pattern.grid.finite


def _of_pattern(name: str, function: PatternMeasure, moment: MeasureInput) -> float | None:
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


@Prepared
def states(source: PatternSource, world: int) -> Columns:
    """How many cells are in each state: a column for each."""
    rule, finite = source.seeds[world]._rule, _is_finite(source.seeds[world])
    count, names = (
        (rule.states, rule._definition.state_names()) if rule else (source.top_state + 1, ())
    )
    if len(names) != count or any(name.isdecimal() for name in names):
        names = [f"state_{state}" for state in range(count)]

    def in_state(state: int, moment: MeasureInput) -> int | None:
        frame = moment.world
        if state != frame.pattern.background:
            return frame.off_background[state]
        return frame.area - frame.population() if finite else None

    return {names[state]: partial(in_state, state) for state in range(not finite, count)}


@Prepared
def probes(source: PatternSource, world: int) -> Columns:
    """The population of each box under `probes`."""
    if not source.probes:
        raise CellautoError("there are no probes. Add `probes: {name: [x, y, width, height]}`.")

    def within(box: Box, moment: MeasureInput) -> int:
        return moment.world.pattern._plane.population_in(box)

    return {name: partial(within, box) for name, box in source.probes.items()}


@Prepared
def box(source: PatternSource, world: int) -> Columns:
    """The x, y, width and height of the least box round the cells."""

    def part(index: int, moment: MeasureInput) -> int | None:
        return (moment.world.box or (None, None, 0, 0))[index]

    return {name: partial(part, index) for index, name in enumerate(Box._fields)}


@Prepared
def difference(source: PatternSource, world: int) -> Columns:
    """The share of cells unlike those of a twin, which started with a few cells flipped."""
    seed, random_seed = source.seeds[world], source.random_seed(world)
    flipped = Pattern.from_array(with_flips(seed.to_array(whole_box(seed)), random_seed, 0))
    twin = source.side_run(world, replace(seed, _plane=flipped._plane))

    def unlike_twin(moment: MeasureInput) -> Any:
        twin.advance(moment.world.pattern.generation - twin.generation)
        return basic.difference(replace(moment, twin=PatternFrame(twin.pattern)))

    return {"difference": unlike_twin}
