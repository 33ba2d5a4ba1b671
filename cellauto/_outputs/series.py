"""Measures over the course of a run, and the CSV of them."""

import csv
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._measures.meter import Meter, Row, measures_for
from cellauto._outputs.options import TIMING_OPTIONS
from cellauto._outputs.sink import OwnSink, Take
from cellauto._rules.in_tables import rule_to_cell
from cellauto._support import limits
from cellauto._support.files import spreadsheet_text, user_path
from cellauto._support.tables import require_no_results

_COUNTS = "population", "births", "deaths"
CSV_COLUMNS = ("rule", "generation", *_COUNTS, *Box._fields)


class SeriesSink(OwnSink):
    """Measuring is apart from writing, so that a checkpoint can keep the rows in between."""

    meter: Meter

    def rows(self) -> Iterable[int]:
        return super().moments()

    def moments(self) -> Iterable[int]:
        return self.meter.moments(self.rows())

    def add(self, patterns: Sequence[Pattern]) -> None:
        if row := self.meter.see(patterns):
            self.write_row(row)

    @abstractmethod
    def write_row(self, row: Row) -> None: ...


class CsvSink(SeriesSink):
    accepts = TIMING_OPTIONS
    most_moments = limits.ROWS

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        require_no_results(user_path(self.options.path))
        self.meter = Meter(self.source, measures_for(self.source, [*_COUNTS, "box"]))
        several = bool(take.captions)
        self._file = take.path.open("w", newline="", encoding="utf-8")
        self._lines = csv.writer(self._file)
        self._labels = [
            [spreadsheet_text(label) if label else rule_to_cell(str(seed.rule))] * several
            for seed, label in zip_longest(take.seeds, self.source.labels)
        ]
        columns = map(spreadsheet_text, self.meter.columns)
        self._lines.writerow([*["rule"] * several, "generation", *columns])

    def write_row(self, row: Row) -> None:
        self._lines.writerows([*label, *numbers] for label, numbers in zip(self._labels, row))

    def close(self) -> None:
        self._file.close()
