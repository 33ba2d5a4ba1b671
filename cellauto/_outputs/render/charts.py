"""Drawing a `Chart` with matplotlib, as curves with error bars or as heat maps.

A chart is plain numbers and names, so a recipe can hold one whole.
"""

import io
import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np

from cellauto._outputs.drafts import Drafts
from cellauto._outputs.options import Output, SizeField
from cellauto._outputs.render.figures import (
    LINE_COLOURS,
    as_floats,
    escape_mathtext,
    new_axes,
    plotting,
)
from cellauto._support import limits
from cellauto._support.errors import CellautoError
from cellauto._support.fields import Count, Fields, ReadBy

_WIDTH = 6.4  # inches
_HEIGHT = 4.2
_DPI = 200
_DASHES = "-", "--", ":", "-."
_MARKERS = "osD^vP<"  # matplotlib's codes, a character each: circle, square, diamond and so on
_TAB20_COLOURS = 20  # in matplotlib's colour map "tab20"
_LIGHT_GREY = "#dee2e6"
_LEGEND_ROWS = 16
_MOST_IN_INNER_LEGEND = 4
_MOST_UNSLANTED_CHARACTERS = 50  # of all the names along the x axis; more are slanted
_MOST_NUMBERED_TICKS = 11  # along an axis of a lone heat map
_MOST_NUMBERED_TICKS_IN_PANEL = 6
_MOST_NAMED_TICKS = 30
_MOST_VECTOR_CELLS = 2500  # a larger heat map is an image, even in an SVG or a PDF
_NOTE_STYLE: dict[str, Any] = {"x": 0.99, "ha": "right", "fontsize": 8, "color": "#495057"}
# Metadata that leaves the date out of a file, so that the same chart gives the same bytes.
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def _read_numbers(values: Any) -> list[Any]:
    if not isinstance(values, list) or not all(isinstance(v, int | float | None) for v in values):
        raise CellautoError("expected a list of numbers.")
    return values


def _read_ticks(values: Any) -> list[Any]:
    return values if isinstance(values, list) and _are_names(values) else _read_numbers(values)


def _are_names(values: Sequence[Any]) -> bool:
    return all(isinstance(value, str) for value in values)


class Series(Fields):
    """One curve or one heat map.

    A curve has a value or None for each x. A heat map has such a row for each y, end to end.
    """

    label: str = ""
    values: Annotated[Any, ReadBy(_read_numbers)]
    errors: Annotated[Any, ReadBy(_read_numbers)] = []  # how far each error bar goes either way
    colour: Count | None = None  # an index into the colours; by default each series has its own
    dash: Count = 0  # an index into `_DASHES`


class Chart(Fields):
    """All that a plot shows. With `ys` its series are heat maps, and otherwise they are curves."""

    title: str = ""
    note: str = ""  # what the error bars mean
    measure: str
    x_name: str
    xs: Annotated[Any, ReadBy(_read_ticks)]  # all numbers, or all names
    y_name: str = ""
    ys: Annotated[Any, ReadBy(_read_ticks)] = []
    series: list[Series]
    graded: bool = False  # whether the series stand for numbers, so that many may share a gradient
    growing: bool = False  # whether the gaps between generations grow, which calls for a log axis
    size: SizeField = None

    def check(self) -> None:
        limits.PANELS.check(len(self.series))
        count = len(self.xs) * max(len(self.ys), 1)
        lengths = {len(series.values) for series in self.series}
        lengths |= {len(series.errors) for series in self.series if series.errors}
        has_every_value = count > 0 and lengths == {count}
        if not has_every_value or None in (*self.xs, *self.ys):
            raise CellautoError("its values do not match its axes.")

    @property
    def is_time_series(self) -> bool:
        """Whether its x axis is the generation."""
        return self.x_name == "generation"


def write_chart(chart: Chart, output: Output, drafts: Drafts) -> None:
    """Write a chart's draft. Its recipe holds the numbers, which may have taken hours to find."""
    stored = vars(chart) | {"series": [vars(series) for series in chart.series]}
    recipe = {"kind": "chart", "chart": stored}
    drafts.write(Output(path=output.path), chart_file(chart, output.extension), recipe.copy)


@plotting()
def chart_file(chart: Chart, extension: str) -> bytes:
    """Draw a chart, and return the content of its .png, .svg or .pdf file."""
    import matplotlib

    # Text stays text, and the same numbers give the same bytes.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "-", "pdf.fonttype": 42})
    figure = _draw_heat_maps(chart) if chart.ys else _draw_curves(chart)
    dpi = _resize(figure, chart.size) if chart.size else _DPI
    file_format = extension.removeprefix(".")
    file = io.BytesIO()
    figure.savefig(file, format=file_format, dpi=dpi, metadata=_UNDATED.get(file_format))
    return file.getvalue()


def _resize(figure: Any, size: int | tuple[int, int]) -> float:
    """Give a figure a size in pixels, and return the dots an inch at which to save it.

    Its area in inches is kept, so that text keeps its share of the picture.
    """
    across, down = figure.get_size_inches()
    width, height = size if isinstance(size, tuple) else (size, round(size * down / across))
    dpi = math.sqrt(width * height / (across * down))
    figure.set_size_inches((width + 0.01) / dpi, (height + 0.01) / dpi)  # pixels are rounded down
    return dpi


def _draw_curves(chart: Chart) -> Any:
    xs_are_names = _are_names(chart.xs)
    count = len(chart.series)
    # A long legend goes beside the axes. So does one whose markers could pass for data.
    legend_outside = count > (1 if xs_are_names else _MOST_IN_INNER_LEGEND)
    legend_columns = -(-count // _LEGEND_ROWS) if legend_outside else 0
    max_label_length = max(len(series.label) for series in chart.series)
    legend_width = legend_columns * (0.6 + 0.07 * max_label_length)  # inches
    figure, (axes,) = new_axes(size=(_WIDTH + legend_width, _HEIGHT))

    xs = np.arange(len(chart.xs)) if xs_are_names else as_floats(chart.xs)
    handles = [
        _draw_curve(axes, chart, index, xs, style) for index, style in enumerate(_styles(chart))
    ]
    labels = [escape_mathtext(series.label) for series in chart.series]
    if any(labels):
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": legend_columns}
        place = beside | {"fontsize": 8} if legend_outside else {}
        axes.legend(handles, labels, frameon=not legend_outside, edgecolor=_LIGHT_GREY, **place)
    _set_scales(axes, chart, xs)
    axes.set(xlabel=escape_mathtext(chart.x_name), ylabel=escape_mathtext(chart.measure))
    axes.set_title(escape_mathtext(chart.title), loc="left", wrap=True)
    if chart.note:
        figure.supxlabel(chart.note, **_NOTE_STYLE)
    return figure


def _draw_curve(axes: Any, chart: Chart, index: int, xs: Any, style: dict[str, Any]) -> Any:
    """Draw one series, and return its handle for the legend.

    A time series is a line in a band of error. Any other has markers and error bars.
    """
    series = chart.series[index]
    values = as_floats(series.values)
    errors = as_floats(series.errors or [None] * len(xs))
    # A time series is joined across missing values. In any other, the gap must show.
    is_skipped = np.isnan(values) & chart.is_time_series
    (shown,) = np.nonzero(~is_skipped)  # the indices of the points to draw
    shown = shown[np.argsort(xs[shown])]
    x, y = xs[shown], values[shown]
    error = errors[shown]
    if chart.is_time_series:
        (line,) = axes.plot(x, y, linewidth=1.3, **style)
        if series.errors:
            axes.fill_between(x, y - error, y + error, color=style["color"], alpha=0.25, lw=0)
        return line
    style |= {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 3.5, "capsize": 2.5}
    if _are_names(chart.xs):  # nothing lies between two names, so the points stand apart
        count = len(chart.series)
        # Spread the series a little about each name, so that their markers do not overlap.
        x = x + (index - (count - 1) / 2) * 0.3 / count
        style["linestyle"] = "none"
    bars = np.nan_to_num(error) if np.isfinite(error).any() else None
    return axes.errorbar(x, y, bars, linewidth=1.2, **style)


def _styles(chart: Chart) -> Iterator[dict[str, Any]]:
    """Each series' colour and dash.

    When our own colours are too few, a larger map is used, or else they repeat with other dashes.
    """
    from matplotlib import colormaps

    colour_indices = [
        index if series.colour is None else series.colour
        for index, series in enumerate(chart.series)
    ]
    max_index = max(colour_indices)
    too_many = max_index >= len(LINE_COLOURS)
    for number, series in zip(colour_indices, chart.series):
        colour: Any
        dash = series.dash
        if too_many and chart.graded:
            colour = colormaps["viridis"](0.9 * number / max_index)
        elif too_many and max_index < _TAB20_COLOURS:
            # Dark and light shades alternate in this map. Use all the dark ones first.
            light, hue = divmod(number, _TAB20_COLOURS // 2)
            colour = colormaps["tab20"](2 * hue + light)
        else:
            repeat, place = divmod(number, len(LINE_COLOURS))
            colour = LINE_COLOURS[place]
            dash += repeat
        yield {"color": colour, "linestyle": _DASHES[dash % len(_DASHES)]}


def _set_scales(axes: Any, chart: Chart, xs: Any) -> None:
    """Choose linear or logarithmic axes for curves, with their ticks and limits."""
    values = [value for series in chart.series for value in series.values if value is not None]
    are_counts = all(isinstance(value, int) for value in values)
    if _are_names(chart.xs):
        crowded = sum(map(len, chart.xs)) > _MOST_UNSLANTED_CHARACTERS
        slant = {"rotation": 30, "ha": "right"} if crowded else {}
        axes.set_xticks(xs, list(map(escape_mathtext, chart.xs)), **slant)
        axes.set_xlim(-0.5, len(xs) - 0.5)
    elif chart.growing:
        are_shares = not are_counts and max(values, default=0) <= 1
        axes.set(xscale="symlog", yscale="linear" if are_shares else "symlog")
    elif not chart.is_time_series and _suit_a_log_axis(xs):
        axes.set_xscale("log")
    elif all(isinstance(x, int) for x in chart.xs):
        axes.locator_params("both" if are_counts else "x", integer=True, min_n_ticks=1)
    if chart.is_time_series:
        axes.set_ylim(0 if min(values, default=0) >= 0 else None, None)
        axes.margins(x=0)


def _suit_a_log_axis(xs: Any) -> bool:
    """Whether positive numbers span a factor of 100, and most of them are near the low end."""
    return bool(xs.min() > 0 and xs.max() >= 100 * xs.min() and np.median(xs) < xs.max() / 5)


def _draw_heat_maps(chart: Chart) -> Any:
    """Draw a map for each series, all on one colour scale and with cells of one size."""
    from matplotlib.figure import Figure

    count = len(chart.series)
    columns = math.ceil(count**0.5) if count > 3 else count
    rows = -(-count // columns)
    size = (_WIDTH, _HEIGHT) if count == 1 else (3.2 * columns + 1, 2.8 * rows + 0.5)
    figure = Figure(size, layout="constrained")
    maps = [as_floats(series.values).reshape(len(chart.ys), -1) for series in chart.series]
    all_values = np.concatenate([values[~np.isnan(values)] for values in maps])
    least, most = (all_values.min(), all_values.max()) if len(all_values) else (0, 1)
    most_ticks = _MOST_NUMBERED_TICKS if count == 1 else _MOST_NUMBERED_TICKS_IN_PANEL
    for index, (series, values) in enumerate(zip(chart.series, maps)):
        axes = figure.add_subplot(rows, columns, index + 1, facecolor=_LIGHT_GREY)
        x_edges = _label_axis(axes.xaxis, chart.xs, most_ticks)
        y_edges = _label_axis(axes.yaxis, chart.ys, most_ticks)
        as_image = values.size > _MOST_VECTOR_CELLS
        mesh = axes.pcolormesh(x_edges, y_edges, values, vmin=least, vmax=most, rasterized=as_image)
        mesh.set(edgecolor="face", linewidth=0.1)  # or viewers of SVG and PDF show seams
        is_leftmost = index % columns == 0
        axes.set(
            xlabel=escape_mathtext(chart.x_name),
            ylabel=escape_mathtext(chart.y_name) if is_leftmost else "",
        )
        axes.tick_params(labelleft=is_leftmost)
        axes.set_title(escape_mathtext(series.label), loc="left", fontsize=10)
    figure.colorbar(
        mesh, ax=figure.axes, label=escape_mathtext(chart.measure), fraction=0.05, aspect=25
    )
    if chart.note:
        figure.supxlabel(chart.note, **_NOTE_STYLE)
    if chart.title:
        figure.suptitle(escape_mathtext(chart.title), x=0.01, ha="left", wrap=True)
    return figure


def _label_axis(axis: Any, values: Sequence[Any], most_ticks: int) -> Any:
    """Label one axis of a heat map, and return the edges of its cells.

    Many evenly spaced numbers make an ordinary axis. Otherwise cells are labelled one by one.
    """
    named = _are_names(values)
    if not named and len(values) > most_ticks:
        gaps = np.diff(as_floats(values))
        if np.ptp(gaps) < gaps[0] / 1000:  # the gaps are all but equal
            return np.linspace(values[0] - gaps[0] / 2, values[-1] + gaps[0] / 2, len(values) + 1)
    step = -(-len(values) // (_MOST_NAMED_TICKS if named else most_ticks))
    labels = [
        f"{value:.4g}" if isinstance(value, float) else str(value) for value in values[::step]
    ]
    style: dict[str, Any] = {"fontsize": 7} if len(labels) > 2 * most_ticks else {}
    if axis.axis_name == "x" and sum(map(len, labels)) > 4 * most_ticks:
        style |= {"rotation": 45, "ha": "right"}
    middles = [index + 0.5 for index in range(0, len(values), step)]
    axis.set_ticks(middles, list(map(escape_mathtext, labels)), **style)
    return np.arange(len(values) + 1)
