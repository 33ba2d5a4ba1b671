"""Curves, error bars and heat maps, drawn from plain numbers."""

import io
import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np

from cellauto._outputs.drafts import Drafts
from cellauto._outputs.options import Output, SizeField
from cellauto._outputs.render.figures import LINE_COLOURS, new_axes, plain, plotting
from cellauto._support import limits
from cellauto._support.errors import CellautoError
from cellauto._support.fields import Count, Fields, ReadBy

_DASHES = "-", "--", ":", "-."
_MARKERS = "osD^vP<"
_PRINT_SIZE, _PRINT_DPI = (6.4, 4.2), 200
_MOST_TICKS, _MOST_NAMES, _LEGEND_ROWS = 11, 30, 16
_NOTE: dict[str, Any] = {"x": 0.99, "ha": "right", "fontsize": 8, "color": "#495057"}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def _numbers(values: Any) -> list[Any]:
    if not isinstance(values, list) or not all(isinstance(v, int | float | None) for v in values):
        raise CellautoError("expected a list of numbers.")
    return values


def _ticks(values: Any) -> list[Any]:
    return values if isinstance(values, list) and _are_words(values) else _numbers(values)


def _are_words(values: Sequence[Any]) -> bool:
    return all(isinstance(value, str) for value in values)


class Series(Fields):
    """A value, or None, for each of the chart's x; in a heat map, a row of those for each y."""

    label: str = ""
    values: Annotated[Any, ReadBy(_numbers)]
    errors: Annotated[Any, ReadBy(_numbers)] = []
    colour: Count | None = None  # by number; by default each series has its own
    dash: Count = 0


class Chart(Fields):
    title: str = ""
    note: str = ""  # what the error bars mean
    measure: str
    x_name: str
    xs: Annotated[Any, ReadBy(_ticks)]
    y_name: str = ""
    ys: Annotated[Any, ReadBy(_ticks)] = []
    series: list[Series]
    graded: bool = False  # whether colours stand for numbers
    growing: bool = False  # whether the gaps between generations do
    for_print: bool = False
    size: SizeField = None

    def check(self) -> None:
        limits.PANELS.check(len(self.series))
        count = len(self.xs) * max(len(self.ys), 1)
        lengths = {
            len(numbers) for s in self.series for numbers in (s.values, s.errors or s.values)
        }
        if lengths != {count} or not count or None in (*self.xs, *self.ys):
            raise CellautoError("its values do not match its axes.")


def write_chart(chart: Chart, output: Output, drafts: Drafts) -> None:
    """Its recipe holds the numbers themselves, which may have taken hours to find."""
    recipe = {"kind": "chart", "chart": vars(chart) | {"series": list(map(vars, chart.series))}}
    drafts.write(Output(path=output.path), chart_file(chart, output.extension), recipe.copy)


@plotting()
def chart_file(chart: Chart, extension: str) -> bytes:
    import matplotlib

    # Text stays text, and the same numbers give the same bytes.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "-", "pdf.fonttype": 42})
    figure, kind = _heat_maps(chart) if chart.ys else _curves(chart), extension[1:]
    dpi: Any = _PRINT_DPI if chart.for_print else "figure"
    if size := chart.size:  # type keeps its share of the picture
        across, down = figure.get_size_inches()
        width, height = size if isinstance(size, tuple) else (size, round(size * down / across))
        dpi = math.sqrt(width * height / (across * down))
        figure.set_size_inches((width + 0.01) / dpi, (height + 0.01) / dpi)
    figure.savefig(file := io.BytesIO(), format=kind, dpi=dpi, metadata=_UNDATED.get(kind))
    return file.getvalue()


def _floats(values: Sequence[Any]) -> Any:
    return np.array([math.nan if v is None else max(min(v, 1e300), -1e300) for v in values], float)


def _curves(chart: Chart) -> Any:
    count, timed = len(chart.series), chart.x_name == "generation"
    named = _are_words(chart.xs)
    outside = chart.for_print and count > (1 if named else 4)  # where it cannot pass for data
    columns = -(-count // _LEGEND_ROWS) if outside else 0
    width, height = _PRINT_SIZE if chart.for_print else (8, 4.2)
    longest = max(len(series.label) for series in chart.series)
    figure, (axes,) = new_axes(size=(width + columns * (0.6 + 0.07 * longest), height))
    xs = np.arange(len(chart.xs)) if named else _floats(chart.xs)
    handles = []
    for index, (series, look) in enumerate(zip(chart.series, _looks(chart))):
        values, errors = _floats(series.values), _floats(series.errors or [None] * len(xs))
        (shown,) = np.nonzero(~(np.isnan(values) & timed))  # elsewhere, a gap must show
        x, y, error = (numbers[shown[np.argsort(xs[shown])]] for numbers in (xs, values, errors))
        if timed:
            handles += axes.plot(x, y, linewidth=1.3, **look)
            if series.errors:
                axes.fill_between(x, y - error, y + error, color=look["color"], alpha=0.25, lw=0)
        else:
            look |= {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 3.5, "capsize": 2.5}
            if named:  # nothing lies between two names
                x, look["linestyle"] = x + (index - (count - 1) / 2) * 0.3 / count, "none"
            bars = np.nan_to_num(error) if np.isfinite(error).any() else None
            handles.append(axes.errorbar(x, y, bars, linewidth=1.2, **look))
    if any(labels := [plain(series.label) for series in chart.series]):
        place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": columns, "fontsize": 8}
        axes.legend(
            handles,
            labels,
            frameon=chart.for_print and not outside,
            edgecolor="#dee2e6",
            **place if columns else {},
        )
    _scale(axes, chart, xs, timed)
    axes.set(xlabel=plain(chart.x_name), ylabel=plain(chart.measure))
    axes.set_title(plain(chart.title), loc="left", wrap=chart.for_print)
    if chart.note:
        figure.supxlabel(chart.note, **_NOTE)
    return figure


def _looks(chart: Chart) -> Iterator[dict[str, Any]]:
    from matplotlib import colormaps

    numbers = [n if each.colour is None else each.colour for n, each in enumerate(chart.series)]
    for number, series in zip(numbers, chart.series):
        lap, place = divmod(number, len(LINE_COLOURS))
        colour: Any = LINE_COLOURS[place]
        if chart.graded and max(numbers) >= len(LINE_COLOURS):
            lap, colour = 0, colormaps["viridis"](0.9 * number / max(numbers))
        elif chart.for_print and len(LINE_COLOURS) <= max(numbers) < 20:
            lap, colour = 0, colormaps["tab20"](number * 2 % 20 + number // 10)
        yield {"color": colour, "linestyle": _DASHES[(lap + series.dash) % len(_DASHES)]}


def _scale(axes: Any, chart: Chart, xs: Any, timed: bool) -> None:
    values = [value for series in chart.series for value in series.values if value is not None]
    counts = all(isinstance(value, int) for value in values)
    if _are_words(chart.xs):
        slanted = {"rotation": 30, "ha": "right"} if sum(map(len, chart.xs)) > 50 else {}
        axes.set_xticks(xs, list(map(plain, chart.xs)), **slanted)
        axes.set_xlim(-0.5, len(xs) - 0.5)
    elif chart.growing:
        axes.set(
            xscale="symlog", yscale="symlog" if max(values, default=0) > 1 or counts else "linear"
        )
    elif not timed and xs.min() > 0 and xs.max() >= 100 * xs.min() and np.median(xs) < xs.max() / 5:
        axes.set_xscale("log")
    elif all(isinstance(x, int) for x in chart.xs):
        axes.locator_params("both" if counts else "x", integer=True, min_n_ticks=1)
    if timed:
        axes.set_ylim(0 if min(values, default=0) >= 0 else None, None)
        axes.margins(x=0)


def _heat_maps(chart: Chart) -> Any:
    """Side by side on one scale. Each pair of values has a cell of the same size."""
    from matplotlib.figure import Figure

    count = len(chart.series)
    columns = math.ceil(count**0.5) if count > 3 else count
    rows = -(-count // columns)
    size = _PRINT_SIZE if count == 1 else (3.2 * columns + 1, 2.8 * rows + 0.5)
    figure = Figure(size, layout="constrained")
    maps = [_floats(series.values).reshape(len(chart.ys), -1) for series in chart.series]
    known = np.concatenate([each[~np.isnan(each)] for each in maps])
    least, most = (known.min(), known.max()) if len(known) else (0, 1)
    for index, (series, values) in enumerate(zip(chart.series, maps)):
        axes = figure.add_subplot(rows, columns, index + 1, facecolor="#dee2e6")
        across, down = _mark(axes.xaxis, chart.xs, count), _mark(axes.yaxis, chart.ys, count)
        scale: dict[str, Any] = {"vmin": least, "vmax": most, "rasterized": values.size > 2500}
        mesh = axes.pcolormesh(across, down, values, **scale)
        mesh.set(edgecolor="face", linewidth=0.1)  # or viewers of SVG and PDF show seams
        axes.set(xlabel=plain(chart.x_name), ylabel="" if index % columns else plain(chart.y_name))
        axes.tick_params(labelleft=not index % columns)
        axes.set_title(plain(series.label), loc="left", fontsize=10)
    figure.colorbar(mesh, ax=figure.axes, label=plain(chart.measure), fraction=0.05, aspect=25)
    if chart.note:
        figure.supxlabel(chart.note, **_NOTE)
    if chart.title:
        figure.suptitle(plain(chart.title), x=0.01, ha="left", wrap=True)
    return figure


def _mark(axis: Any, ticks: Sequence[Any], panels: int) -> Any:
    """Label one axis of a heat map, and give the edges of its cells."""
    most, named = _MOST_TICKS if panels == 1 else 6, _are_words(ticks)
    if not named and len(ticks) > most and np.ptp(gaps := np.diff(_floats(ticks))) < gaps[0] / 1000:
        return np.linspace(ticks[0] - gaps[0] / 2, ticks[-1] + gaps[0] / 2, len(ticks) + 1)
    shown = range(0, len(ticks), -(-len(ticks) // (_MOST_NAMES if named else most)))
    words = [f"{t:.4g}" if isinstance(t := ticks[n], float) else str(t) for n in shown]
    look: dict[str, Any] = {"fontsize": 7} if len(words) > 2 * most else {}
    if axis.axis_name == "x" and sum(map(len, words)) > 4 * most:
        look |= {"rotation": 45, "ha": "right"}
    axis.set_ticks([n + 0.5 for n in shown], list(map(plain, words)), **look)
    return np.arange(len(ticks) + 1)
