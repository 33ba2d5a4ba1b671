"""Taking a source's measures at some of its moments."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from cellauto._core.frames import PatternFrame
from cellauto._core.pattern import Pattern
from cellauto._measures.basic import Measure, MeasureInput
from cellauto._measures.columns import columns_of, measure_called
from cellauto._simulation.sources import PatternSource
from cellauto._support.errors import CellautoError, short_repr

Number = int | float | None  # None where a measure has no value
Row = list[list[Number]]  # one moment's generation and measures, for each world


def measures_for(source: PatternSource, usual: Iterable[str]) -> list[str]:
    """Those that were listed or else the `usual`, then any probes and the user's own."""
    listed = [measure_called(name.strip(), source) for name in source.measures or usual]
    return list(dict.fromkeys([*listed, *["probes"] * bool(source.probes), *source.own_measures]))


def require_distinct(columns: Iterable[str]) -> None:
    seen = set()
    for column in columns:
        if column in seen:
            raise CellautoError(
                f"two columns would be called {short_repr(column)}. Rename the probe, state or measure."
            )
        seen.add(column)


class Meter:
    """Births and deaths are since the row before or, if it is `stepwise`, in the last step."""

    def __init__(self, source: PatternSource, names: Sequence[str], stepwise: bool = False) -> None:
        self.names = list(names)
        worlds = []
        for world in range(len(source.seeds)):
            each = [columns_of(name, source, world) for name in names]
            require_distinct(itertools.chain(["generation"], *each))
            worlds.append({column: read for some in each for column, read in some.items()})
        self.columns = list(dict.fromkeys(itertools.chain(*worlds)))
        self.measures = [[own.get(column) for column in self.columns] for own in worlds]
        self._stepwise = stepwise
        self._looks_back = not {"changed", *("births", "deaths") * stepwise}.isdisjoint(names)
        self._before: Sequence[PatternFrame] = ()
        self._previous: Sequence[PatternFrame] = ()

    def go_on_from(self, patterns: Sequence[Pattern]) -> None:
        """Those of the last row that an earlier run took."""
        self._before = list(map(PatternFrame, patterns))

    def moments(self, rows: Iterable[int]) -> Iterator[int]:
        """All that it must see for those rows."""
        asked, self._coming = itertools.tee(self._schedule(rows))
        return (moment for moment, _ in asked)

    def _schedule(self, rows: Iterable[int]) -> Iterator[tuple[int, bool]]:
        for last, moment in itertools.pairwise(itertools.chain([-1], rows)):
            if self._looks_back and moment - 1 > last:
                yield moment - 1, False
            yield moment, True

    def see(self, patterns: Sequence[Pattern]) -> Row | None:
        """Take in the next of those moments. None if it only leads up to a row."""
        frames = list(map(PatternFrame, patterns))
        previous, self._previous = self._previous or frames, frames
        if not next(self._coming)[1]:
            return None
        before, self._before = previous if self._stepwise else self._before or frames, frames
        moments = map(MeasureInput, frames, before, itertools.repeat(None), previous)
        return [
            [pattern.generation, *(_value(measure, moment) for measure in measures)]
            for pattern, moment, measures in zip(patterns, moments, self.measures)
        ]


def _value(measure: Measure | None, moment: MeasureInput) -> Any:
    value = measure(moment) if measure else None
    return value.item() if isinstance(value, np.ndarray | np.generic) else value
