"""Numbers for each generation, as a CSV."""

import csv
from collections.abc import Sequence

import numpy as np

from cellauto import _limits
from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._files import spreadsheet_text
from cellauto._render.options import TIMING_OPTIONS
from cellauto._render.sink import Sink, Take

CSV_COLUMNS = ("rule", "generation", "population", "births", "deaths", "x", "y", "width", "height")


def population_in(pattern: Pattern, box: Box) -> int:
    seen = pattern.box and box.overlap(pattern.box)
    return (
        sum(int(np.count_nonzero(pattern._plane.window(band))) for band in seen.bands())
        if seen
        else 0
    )


def births_and_deaths(before: Pattern | None, after: Pattern) -> tuple[int, int]:
    """How many cells have left the background state, and how many have gone back to it."""
    if before is None:
        return 0, 0
    both = after._plane.combined(before._plane, lambda a, b: ((a != 0) & (b != 0)).view(np.uint8))
    return after.population - both.store.population, before.population - both.store.population


class CsvSink(Sink):
    _accepts = TIMING_OPTIONS

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        take._options.checked_count(take.generations, _limits.ROWS)
        self._file = take.path.open("w", newline="", encoding="utf-8")
        self._rows = csv.writer(self._file)
        self._before: Sequence[Pattern | None] = [None] * len(take.seeds)
        self._labels = [
            [spreadsheet_text(str(s.rule))] if take._captions else [] for s in take.seeds
        ]
        probes = map(spreadsheet_text, take._probes)
        self._rows.writerow([*CSV_COLUMNS[not take._captions :], *probes])

    def add(self, patterns: Sequence[Pattern]) -> None:
        for label, before, now in zip(self._labels, self._before, patterns):
            changes, box = births_and_deaths(before, now), now.box or ("", "", 0, 0)
            probed = (population_in(now, probe) for probe in self.take._probes.values())
            self._rows.writerow([*label, now.generation, now.population, *changes, *box, *probed])
        self._before = patterns

    def close(self) -> None:
        self._file.close()
