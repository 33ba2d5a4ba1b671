"""Keeping a run's measures in memory, and averaging them over generations or over runs.

The output loop drives a recorder as it does a sink, through `moments` and `add`, but a recorder
writes no file. Its `Meter` takes the measures, and the recorder keeps the rows: all of them in a
`TimeSeriesRecorder`, or one for the whole run in a `FinalRowRecorder`. `ColumnMeans` then averages
the rows of several runs.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cellauto._core.pattern import Pattern
from cellauto._measures.meter import MeasuredRow, Meter, Number
from cellauto._simulation.sources import PatternSource

Record = dict[str, Number]  # one world's generation and columns, by name

_LARGEST_FLOAT = 1e308


class TimeSeriesRecorder:
    """Keeps a row of measures for each of the given moments."""

    def __init__(self, meter: Meter, moments: Iterable[int]) -> None:
        self._meter = meter
        self._moments = moments
        self._rows: list[MeasuredRow] = []

    @property
    def columns(self) -> list[str]:
        """The names of the measured columns, without the generation."""
        return self._meter.columns

    def moments(self) -> Iterable[int]:
        """The moments at which `add` must be called."""
        return self._meter.moments(self._moments)

    def add(self, patterns: Sequence[Pattern]) -> None:
        """Measure the worlds at the next of those moments."""
        if row := self._meter.see(patterns):
            self._keep(row)

    def records(self, world: int = 0) -> list[Record]:
        """One world's rows so far."""
        names = ["generation", *self.columns]
        return [dict(zip(names, row[world])) for row in self._rows]

    def _keep(self, row: MeasuredRow) -> None:
        self._rows.append(row)


class FinalRowRecorder(TimeSeriesRecorder):
    """Keeps one row for a run: its last values, or their means from moment `start` to the end."""

    def __init__(self, source: PatternSource, names: Sequence[str], start: int | None) -> None:
        end = source.generations
        moments = range(end if start is None else start, end + 1)
        super().__init__(Meter(source, names, stepwise=True), moments)
        self._means = [[RunningMean() for _ in self.columns] for _ in source.seeds]

    def records(self, world: int = 0) -> list[Record]:
        means = {column: mean.value for column, mean in zip(self.columns, self._means[world])}
        return [last | means for last in super().records(world)]

    def _keep(self, row: MeasuredRow) -> None:
        self._rows = [row]
        for means, (_generation, *values) in zip(self._means, row):
            for mean, value in zip(means, values):
                mean.add(value)


class RunningMean:
    """The running mean and standard deviation of some numbers.

    It sums their offsets from the first number, so that the mean of a constant is exact.
    """

    __slots__ = "_first", "_offset_sum", "_square_sum", "count"

    def __init__(self) -> None:
        self._first: float = 0
        self._offset_sum: float = 0
        self._square_sum: float = 0
        self.count = 0

    def add(self, value: Number) -> None:
        """Include one more number. None is skipped, and not counted."""
        if value is None:
            return
        if not self.count:
            self._first = value
        offset = value - self._first
        self._offset_sum += offset
        self._square_sum += offset * offset
        self.count += 1

    @property
    def value(self) -> Number:
        """The mean, or None if there were no numbers."""
        if not self.count:
            return None
        if not self._offset_sum:
            return self._first  # an integer stays one
        return self._first + self._offset_sum / self.count

    @property
    def deviation(self) -> float | None:
        """The sample standard deviation. None for fewer than two numbers, or on overflow."""
        if self.count < 2:
            return None
        # n * sum(x^2) - sum(x)^2, which is n * (n - 1) times the sample variance.
        spread = self._square_sum * self.count - self._offset_sum * self._offset_sum
        if not abs(spread) < _LARGEST_FLOAT:  # written so as to catch NaN too
            return None
        return math.sqrt(max(spread, 0) / (self.count * (self.count - 1)))

    @property
    def error(self) -> float | None:
        """The standard error of the mean."""
        deviation = self.deviation
        return None if deviation is None else deviation / math.sqrt(self.count)


class ColumnMeans:
    """A running mean of the generation and of each column, over the records of several runs."""

    def __init__(self, columns: Iterable[str]) -> None:
        self.of = {column: RunningMean() for column in ("generation", *columns)}

    def add(self, record: Mapping[str, Any]) -> None:
        """Include one run's record. It may lack some columns."""
        for column, mean in self.of.items():
            mean.add(record.get(column))

    def row(self) -> Record:
        """A row of a summary: the mean generation, then the `summary_columns` of each column."""
        row = {"generation": self.of["generation"].value}
        for column, mean in self.of.items():
            if column != "generation":
                numbers = mean.value, mean.deviation, mean.error, mean.count
                row.update(zip(summary_columns(column), numbers))
        return row


def summary_columns(column: str) -> list[str]:
    """A summary's names for a column's mean, standard deviation, standard error and count."""
    return [column, f"{column}_std", f"{column}_sem", f"{column}_count"]
