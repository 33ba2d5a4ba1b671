"""The sink that plots a measure against the generation, over one run (`plot`).

A `Meter` gives a row of numbers at each chosen moment. A measure has one column or several: `box`,
for instance, has x, y, width and height. The `plot` option names a whole measure, or one column.
"""

from cellauto._core.pattern import Pattern
from cellauto._measures.columns import axis_name, measure_to_plot
from cellauto._measures.meter import MeasuredRow, Meter
from cellauto._measures.traits import traits_of
from cellauto._outputs.options import TIMING_OPTIONS
from cellauto._outputs.render.charts import Chart, Series, chart_file
from cellauto._outputs.series import SeriesSink
from cellauto._outputs.sink import Take
from cellauto._rules.names import caption_for_rule
from cellauto._support import limits
from cellauto._support.errors import CellautoError

_MOST_POINTS = 5000  # unless `every` or `growth` asks for more


class PlotSink(SeriesSink):
    """Keeps the rows of measures, and at the end draws a curve for each world and column."""

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        if self.options.plot == "behaviour":
            raise CellautoError("that plot is of a comparison. Use `compare(rules).save(path)`.")
        # `_column` is None unless the user named one column of the measure.
        self._measure, self._column = measure_to_plot(str(self.options.plot), self.source)
        if traits_of(self._measure).of_whole_run:
            raise CellautoError(
                f"a run has one {self._measure}. Plot it `against` a key under `vary`."
            )
        if not self.options.given & TIMING_OPTIONS:
            self.options = self.options.changed(every=take.generations // _MOST_POINTS + 1)
        self.options.checked_count(take.generations, limits.FRAMES)
        self.meter = Meter(self.source, [self._measure])
        # Indexed as [moment][world], which gives the generation and then each column's value.
        self._rows: list[MeasuredRow] = []

    def write_row(self, row: MeasuredRow) -> None:
        self._rows.append(row)

    def finish(self) -> None:
        rules = ", ".join(map(_rule_name, self.take.seeds))
        chart = Chart(
            title=self.options.caption or self.source.title or rules,
            measure=self._column or axis_name(self._measure),
            x_name="generation",
            xs=[row[0][0] for row in self._rows],  # the first world's generation
            series=self._series(),
            size=self.options.size,
            growing=self.options.growth > 1,
        )
        self.take.path.write_bytes(chart_file(chart, self.options.extension))

    def _series(self) -> list[Series]:
        """A curve for each world and plotted column. Labels name the column if that is needed."""
        columns = self.meter.columns
        label_columns = not self._column and columns != [self._measure]
        series = []
        for world, caption in enumerate(self.take.captions or [""]):
            for index, column in enumerate(columns):
                world_has_column = bool(self.meter.measures[world][index])
                if world_has_column and self._column in (None, column):
                    label = f"{caption} {column}" if label_columns else caption
                    values = [row[world][1 + index] for row in self._rows]  # after the generation
                    series.append(Series(label=label.strip(), values=values))
        return series


def _rule_name(seed: Pattern) -> str:
    return caption_for_rule(seed._rule, None) if seed._rule else ""
