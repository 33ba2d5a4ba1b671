"""Sinks that measure a run as it goes, and the one that writes the numbers as a CSV.

A `Meter` does the measuring. It is shown the patterns at certain moments, and returns a row of
numbers, such as population, births and deaths. A subclass of `SeriesSink` decides what becomes of
each row.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._measures.meter import MeasuredRow, Meter, measures_for
from cellauto._outputs.sink import Sink, Take
from cellauto._rules.csv_cells import rule_to_cell
from cellauto._support.files import spreadsheet_text, user_path
from cellauto._support.tables import CSV_TEXT, require_no_results, write_csv

_COUNTS = "population", "births", "deaths"
CSV_COLUMNS = ("rule", "generation", *_COUNTS, *Box._fields)  # when no measures are listed
_LINE_END = "\r\n"


class SeriesSink(Sink):
    """A sink that writes measures of the patterns, and not their cells.

    A subclass sets `meter`, and defines `write_row`. Measuring is kept apart from writing so that
    a checkpoint can come between them and keep the rows.
    """

    meter: Meter

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        self.source = take._source
        self.options = take.options

    def rows(self) -> Iterable[int]:
        """The moments that get a row. The meter may also need to see the generation before each."""
        return self.options.moments(self.take.generations)

    def moments(self) -> Iterable[int]:
        return self.meter.moments(self.rows())

    def add(self, patterns: Sequence[Pattern]) -> None:
        if row := self.meter.see(patterns):
            self.write_row(row)

    @abstractmethod
    def write_row(self, row: MeasuredRow) -> None:
        """Take in one moment's numbers: for each world, its generation and then its measures."""


class CsvSink(SeriesSink):
    """Writes a line for each moment and world. With several worlds, a first column names them."""

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        require_no_results(user_path(self.options.path))
        self.meter = Meter(self.source, measures_for(self.source, [*_COUNTS, "box"]))
        header = ["generation", *map(spreadsheet_text, self.meter.columns)]
        # For each world, the CSV fields that start its lines: its name, or none for a lone world.
        self._line_prefixes: list[list[str]] = [[] for _ in take.seeds]
        if take.captions:
            header.insert(0, "rule")
            self._line_prefixes = [
                [spreadsheet_text(label) if label else rule_to_cell(str(seed.rule))]
                for seed, label in zip_longest(take.seeds, self.source.labels)
            ]
        self._file = take.path.open("w", encoding="utf-8", **CSV_TEXT)
        write_csv(self._file, [header], _LINE_END)

    def write_row(self, row: MeasuredRow) -> None:
        lines = [[*prefix, *numbers] for prefix, numbers in zip(self._line_prefixes, row)]
        write_csv(self._file, lines, _LINE_END)

    def close(self) -> None:
        self._file.close()
