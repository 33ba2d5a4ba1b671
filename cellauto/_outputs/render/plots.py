"""The plot of a measure over one run."""

from cellauto._core.pattern import Pattern
from cellauto._measures.columns import axis_name, plotted
from cellauto._measures.meter import Meter, Row
from cellauto._outputs.options import TIMING_OPTIONS
from cellauto._outputs.render.charts import Chart, Series, chart_file
from cellauto._outputs.series import SeriesSink
from cellauto._outputs.sink import Take
from cellauto._rules.parsing import name_for
from cellauto._support import limits
from cellauto._support.errors import CellautoError

_MOST_POINTS = 5000


class PlotSink(SeriesSink):
    accepts = TIMING_OPTIONS | {"plot", "caption", "size"}

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        if self.options.plot == "behaviour":
            raise CellautoError("that plot is of a comparison. Use `compare(rules).save(path)`.")
        self._measure, self._column = plotted(str(self.options.plot), self.source)
        if self._measure == "settle_time":
            raise CellautoError("a run has one settle_time. Plot it `against` a key under `vary`.")
        if not self.options.given & TIMING_OPTIONS:
            every = take.generations // _MOST_POINTS + 1
            self.options = self.options.changed(every=every)
        self.options.checked_count(take.generations, limits.FRAMES)
        self.meter = Meter(self.source, [self._measure])
        self._rows: list[Row] = []

    def write_row(self, row: Row) -> None:
        self._rows.append(row)

    def finish(self) -> None:
        columns = self.meter.columns
        named = not self._column and columns != [self._measure]
        series = [
            Series(
                label=f"{caption} {column * named}".strip(),
                values=[row[world][index + 1] for row in self._rows],
            )
            for world, caption in enumerate(self.take.captions or [""])
            for index, column in enumerate(columns)
            if self.meter.measures[world][index] and self._column in (None, column)
        ]
        rules = ", ".join(map(_rule_name, self.take.seeds))
        chart = Chart(
            title=self.options.caption or self.source.title or rules,
            measure=self._column or axis_name(self._measure),
            x_name="generation",
            xs=[row[0][0] for row in self._rows],
            series=series,
            size=self.options.size,
            growing=self.options.growth > 1,
        )
        self.take.path.write_bytes(chart_file(chart, self.options.extension))


def _rule_name(seed: Pattern) -> str:
    return name_for(rule, None) if (rule := seed._rule) else ""
