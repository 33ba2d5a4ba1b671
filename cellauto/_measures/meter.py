"""Taking a list of measures of every world in a source, one row at a time.

A moment is a number of generations since the start of the run.

A measure fills one or more columns, and a row has their values for each world at one moment. Some
measures compare the cells with those of one generation earlier, so a `Meter` may ask to see more
moments than have rows.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from cellauto._core.frames import PatternFrame
from cellauto._core.pattern import Pattern
from cellauto._measures.basic import Columns, Measure, MeasureInput
from cellauto._measures.columns import columns_of, listed_measure_name
from cellauto._measures.traits import traits_of
from cellauto._simulation.sources import PatternSource
from cellauto._support.errors import CellautoError, short_repr

Number = int | float | None  # None where a measure has no value
# For each world at one moment: its generation, then each column's value.
MeasuredRow = list[list[Number]]


def measures_for(source: PatternSource, defaults: Iterable[str]) -> list[str]:
    """The names of the measures to take, without repeats.

    They are those that the source lists, or else `defaults`; then `probes`, if the source has
    named boxes to count cells in; and then the user's own functions.
    """
    names = [listed_measure_name(name.strip(), source) for name in source.measures or defaults]
    if source.probes:
        names.append("probes")
    names.extend(source.own_measures)
    return list(dict.fromkeys(names))


def require_distinct(columns: Iterable[str]) -> None:
    """Refuse a table in which two columns have the same name."""
    seen = set()
    for column in columns:
        if column in seen:
            raise CellautoError(
                f"two columns would be called {short_repr(column)}. "
                "Rename the probe, state or measure."
            )
        seen.add(column)


class Meter:
    """Turns the patterns of a run into rows of measures.

    Tell `moments` where rows are wanted, and then pass `see` the patterns at each moment that it
    yields. Births and deaths are counted since the row before or, with `stepwise`, over the last
    generation alone.

    Worlds under different rules may have different columns. `columns` has the names of them all,
    and `measures[world][index]` is the function that fills one, or None if that world lacks it.
    """

    def __init__(self, source: PatternSource, names: Sequence[str], stepwise: bool = False) -> None:
        self.names = list(names)
        columns_by_world = [
            _all_columns(names, source, world) for world in range(len(source.seeds))
        ]
        self.columns = list(dict.fromkeys(itertools.chain(*columns_by_world)))
        self.measures = [list(map(columns.get, self.columns)) for columns in columns_by_world]
        self._stepwise = stepwise
        self._needs_previous_step = any(
            traits.uses_previous_step or (stepwise and traits.uses_previous_row)
            for traits in map(traits_of, names)
        )
        # Each world's cells at the last moment that had a row, and at the last moment of any kind.
        self._last_row: Sequence[PatternFrame] = ()
        self._last_seen: Sequence[PatternFrame] = ()

    def resume_after(self, patterns: Sequence[Pattern]) -> None:
        """Resume an earlier run, given its patterns at the last row that it took."""
        self._last_row = list(map(PatternFrame, patterns))

    def moments(self, rows: Iterable[int]) -> Iterator[int]:
        """The moments that the meter must see, to give a row at each of the moments in `rows`."""
        # `see` follows its own copy of the schedule, to know which moments have rows.
        for_caller, self._upcoming = itertools.tee(self._schedule(rows))
        return (moment for moment, _ in for_caller)

    def see(self, patterns: Sequence[Pattern]) -> MeasuredRow | None:
        """Take in the patterns at the next moment, and return its row.

        The result is None if that moment is only the generation before a row.
        """
        frames = list(map(PatternFrame, patterns))
        previous = self._last_seen or frames
        self._last_seen = frames
        _, is_row = next(self._upcoming)
        if not is_row:
            return None
        # Births and deaths are counted from `before`.
        before = previous if self._stepwise else (self._last_row or frames)
        self._last_row = frames
        row = []
        for world, measures in enumerate(self.measures):
            moment = MeasureInput(frames[world], before[world], previous=previous[world])
            values = [_plain_value(measure, moment) for measure in measures]
            row.append([patterns[world].generation, *values])
        return row

    def _schedule(self, rows: Iterable[int]) -> Iterator[tuple[int, bool]]:
        """Each moment to see, and whether it has a row."""
        last_row = -1
        for moment in rows:
            if self._needs_previous_step and moment - 1 > last_row:
                yield moment - 1, False
            yield moment, True
            last_row = moment


def _all_columns(names: Sequence[str], source: PatternSource, world: int) -> Columns:
    """The columns of all these measures for one world."""
    by_measure = [columns_of(name, source, world) for name in names]
    require_distinct(itertools.chain(["generation"], *by_measure))
    return {name: measure for columns in by_measure for name, measure in columns.items()}


def _plain_value(measure: Measure | None, moment: MeasureInput) -> Any:
    """A measure's value as a Python number rather than a NumPy one."""
    value = measure(moment) if measure else None
    return value.item() if isinstance(value, np.ndarray | np.generic) else value
