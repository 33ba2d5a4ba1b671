"""Numbers for each generation, as a CSV."""

import csv
from abc import abstractmethod
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from cellauto import _limits
from cellauto._core.pattern import Pattern
from cellauto._files import spreadsheet_text
from cellauto._render.options import TIMING_OPTIONS
from cellauto._render.sink import Sink, Take

Row = list[list[int | None]]  # one moment's numbers for each world

CSV_COLUMNS = ("rule", "generation", "population", "births", "deaths", "x", "y", "width", "height")


def births_and_deaths(before: Pattern | None, after: Pattern) -> tuple[int, int]:
    """How many cells have left the background state, and how many have gone back to it."""
    if before is None:
        return 0, 0
    both = after._plane.combined(before._plane, lambda a, b: ((a != 0) & (b != 0)).view(np.uint8))
    return after.population - both.store.population, before.population - both.store.population


class MeasuringSink(Sink):
    """Measuring is apart from writing, so that a checkpoint can keep the rows in between."""

    _before: Sequence[Pattern] = ()

    def add(self, patterns: Sequence[Pattern]) -> None:
        self.write_row(self.measure(self._before, patterns))
        self._before = patterns

    def measure(self, before: Sequence[Pattern], patterns: Sequence[Pattern]) -> Row:
        """`before` is empty at the first moment."""
        return [
            [now.generation, *self._numbers(old, now)] for old, now in zip_longest(before, patterns)
        ]

    def _probed(self, pattern: Pattern) -> list[int]:
        return [pattern._plane.population_in(box) for box in self.take._probes.values()]

    @abstractmethod
    def _numbers(self, before: Pattern | None, now: Pattern) -> Sequence[int | None]: ...

    @abstractmethod
    def write_row(self, row: Row) -> None: ...


class CsvSink(MeasuringSink):
    _accepts = TIMING_OPTIONS
    _most_moments = _limits.ROWS

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        self._file = take.path.open("w", newline="", encoding="utf-8")
        self._lines = csv.writer(self._file)
        self._labels = [
            [spreadsheet_text(str(s.rule))] if take._captions else [] for s in take.seeds
        ]
        probes = map(spreadsheet_text, take._probes)
        self._lines.writerow([*CSV_COLUMNS[not take._captions :], *probes])

    def _numbers(self, before: Pattern | None, now: Pattern) -> Sequence[int | None]:
        box = now.box or (None, None, 0, 0)
        return now.population, *births_and_deaths(before, now), *box, *self._probed(now)

    def write_row(self, row: Row) -> None:
        self._lines.writerows([*label, *numbers] for label, numbers in zip(self._labels, row))

    def close(self) -> None:
        self._file.close()
