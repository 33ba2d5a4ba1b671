"""Measures that the loop hands back, rather than writes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cellauto._core.pattern import Pattern
from cellauto._measures.meter import Meter, Number, Row
from cellauto._simulation.sources import PatternSource

Record = dict[str, Number]  # the generation, and each column


class TimeSeriesRecorder:
    """A row at each of some moments."""

    def __init__(self, meter: Meter, moments: Iterable[int]) -> None:
        self._meter, self._moments = meter, moments
        self._rows: list[Row] = []

    @property
    def columns(self) -> list[str]:
        return self._meter.columns

    def moments(self) -> Iterable[int]:
        return self._meter.moments(self._moments)

    def add(self, patterns: Sequence[Pattern]) -> None:
        if row := self._meter.see(patterns):
            self._keep(row)

    def _keep(self, row: Row) -> None:
        self._rows.append(row)

    def records(self, world: int = 0) -> list[Record]:
        return [dict(zip(["generation", *self.columns], row[world])) for row in self._rows]


class FinalRowRecorder(TimeSeriesRecorder):
    """A run's one row: its last values, or their means over every generation from some one on."""

    def __init__(self, source: PatternSource, names: Sequence[str], start: int | None) -> None:
        end = source.generations
        moments = range(end if start is None else start, end + 1)
        super().__init__(Meter(source, names, stepwise=True), moments)
        self._means = [[Mean() for _ in self.columns] for _ in source.seeds]

    def _keep(self, row: Row) -> None:
        self._rows = [row]
        for means, (_, *values) in zip(self._means, row):
            for mean, value in zip(means, values):
                mean.add(value)

    def records(self, world: int = 0) -> list[Record]:
        means = {column: mean.value for column, mean in zip(self.columns, self._means[world])}
        return [last | means for last in super().records(world)]


class Mean:
    """Summed as departures from the first value, so that a steady one comes back exactly."""

    __slots__ = "_departures", "_first", "_squares", "count"

    def __init__(self) -> None:
        self._first: float = 0
        self._departures: float = 0
        self._squares: float = 0
        self.count = 0

    def add(self, value: Number) -> None:
        if value is not None:
            self._first = self._first if self.count else value
            self._departures += (departure := value - self._first)
            self._squares += departure * departure
            self.count += 1

    @property
    def value(self) -> Number:
        if not self._departures:
            return self._first if self.count else None
        return self._first + self._departures / self.count

    @property
    def deviation(self) -> float | None:
        """The standard deviation of a sample."""
        if self.count < 2:
            return None
        spread = self._squares * self.count - self._departures * self._departures
        if not abs(spread) < 1e308:
            return None
        return math.sqrt(max(spread, 0) / (self.count * (self.count - 1)))

    @property
    def error(self) -> float | None:
        """The standard error of the mean."""
        return self.deviation and self.deviation / math.sqrt(self.count)


class Means:
    """Of each column over some runs, and of the generation."""

    def __init__(self, columns: Iterable[str]) -> None:
        self.of = {column: Mean() for column in ("generation", *columns)}

    def add(self, record: Mapping[str, Any]) -> None:
        for column, mean in self.of.items():
            mean.add(record.get(column))

    def row(self) -> Record:
        (_, generation), *measures = self.of.items()
        row = {"generation": generation.value}
        for column, mean in measures:
            numbers = mean.value, mean.deviation, mean.error, mean.count
            row |= zip(summary_columns(column), numbers)
        return row


def summary_columns(column: str) -> list[str]:
    return [column, f"{column}_std", f"{column}_sem", f"{column}_count"]
