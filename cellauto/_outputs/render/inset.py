"""The plot of a measure beside a film (`inset`).

A preview run, made on a copy of the worlds, gives the numbers before the film starts. The plot is
then drawn twice: with its axes only, and with its curves too. Each frame shows the image with
curves up to its own generation, and the one without them beyond that, so they seem to grow.

Images are arrays [y, x] of colour indices. The "paper" is the background colour, and the "inks" are
shades from that to the colour of text. A colour is a row of red, green, blue and opacity.
"""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from cellauto._core.box import Array, Box, Cells
from cellauto._core.palettes import rgb
from cellauto._measures.columns import measure_to_plot
from cellauto._measures.meter import Meter
from cellauto._measures.recorders import TimeSeriesRecorder
from cellauto._measures.traits import traits_of
from cellauto._outputs.render.figures import LINE_COLOURS, as_floats
from cellauto._outputs.render.lettering import (
    TextLine,
    draw_text,
    line_height,
    text_inks,
    text_width,
    truncate,
)
from cellauto._outputs.render.painter import Painter
from cellauto._simulation.sources import PatternSource
from cellauto._support.errors import CellautoError

_MOST_POINTS = 300
_MOST_CURVES = 8
_OVERSAMPLING = 3  # curves are drawn this much larger, and then shrunk, to smooth them
_CURVE_SHADES = 5
_AXIS_SHADE = 3  # among the text's inks
_GRID_SHADE = 1
_COLOURS_ON_DARK = "#6cb2ff", "#ff9f5a", "#69db7c", "#e599f7", "#ffd43b", "#3bc9db", "#ced4da"
_GREY = 140, 144, 150, 255
_LEAST_CONTRAST = 70  # in some channel, between a state's colour and the paper


class _Curve(NamedTuple):
    """One column of one world's measures."""

    world: int
    column: str
    name: str  # what the key, which is the plot's legend, calls it


class Inset:
    """One inset. Feed `recorder` a preview run, call `draw`, and then ask for `image_at`."""

    def __init__(self, measure: str, source: PatternSource, end: int) -> None:
        """`measure` names a measure or one of its columns, and `end` is the run's last moment."""
        measure, column = measure_to_plot(measure, source)
        if traits_of(measure).of_whole_run:
            raise CellautoError(f"a run has one {measure}, so it makes no curve. Choose another.")
        self._title = column or measure
        self._seed_generation = source.seeds[0].generation
        self._first_moment = source.loop.first if source.loop else 0
        self._span = max(end - self._first_moment, 1)
        step = self._span // _MOST_POINTS + 1
        self._moments = sorted({*range(self._first_moment, end, step), end})
        meter = Meter(source, [measure])
        self.recorder = TimeSeriesRecorder(meter, self._moments)

        self._curves: list[_Curve] = []
        for world, caption in enumerate(source.captions or [""]):
            for name, is_measured in zip(meter.columns, meter.measures[world]):
                if is_measured and column in (None, name):
                    key = caption if name == self._title else f"{caption} {name}"
                    self._curves.append(_Curve(world, name, key.strip()))
        if len(self._curves) > _MOST_CURVES:
            raise CellautoError(
                f"an inset shows {_MOST_CURVES} curves at most, and this has {len(self._curves)}. "
                f"Name one column, such as {meter.columns[-1]}."
            )

    def draw(self, box: Box, font_size: int, painter: Painter) -> None:
        """Draw the whole plot, at the size of a box."""
        self._font_size = font_size
        self._inks = text_inks(painter)
        self._axes_image = np.full((box.height, box.width), painter.paper, np.uint8)
        colours = self._curve_colours(painter)
        values = np.array([self._values_of(curve) for curve in self._curves])
        if not values.size:  # there was no preview run, since the options are only being checked
            return
        self._ticks = _round_ticks(np.nan_to_num(values))
        key_height = self._draw_key(painter, colours)
        self._draw_axes(key_height)
        self._curves_image = self._axes_image.copy()
        for curve, colour in zip(values, colours):
            self._draw_curve(curve, painter.shades_of(colour, np.linspace(0, 1, _CURVE_SHADES)))

    def image_at(self, moment: int) -> Cells:
        """The plot with its curves shown up to this moment."""
        # The column of pixels for this moment, and 2 more so that the tip of each curve shows.
        end = (
            self._plot_area.x
            + (moment - self._first_moment) * self._plot_area.width // self._span
            + 2
        )
        return np.hstack([self._curves_image[:, :end], self._axes_image[:, end:]])

    def _values_of(self, curve: _Curve) -> Array:
        return as_floats(record[curve.column] for record in self.recorder.records(curve.world))

    def _curve_colours(self, painter: Painter) -> list[Array]:
        """A colour for each curve.

        When the curves count the states of a lone world, each gets its state's colour, or grey if
        that would hardly show on the paper.
        """
        count = len(self._curves)
        has_a_curve_per_state = self._title == "states" and count <= len(painter.colours)
        if has_a_curve_per_state and not self._has_several_worlds():
            state_colours = painter.colours[-count:].astype(int)
            contrast = abs(state_colours[:, :3] - painter.colours[0, :3]).max(axis=1)
            visible = (contrast > _LEAST_CONTRAST) & (state_colours[:, 3] > 0)
            return [
                colour if shows else np.array(_GREY)
                for colour, shows in zip(state_colours, visible)
            ]
        cycle = _COLOURS_ON_DARK if painter.is_dark else LINE_COLOURS
        return [np.array([*rgb(cycle[index % len(cycle)]), 255]) for index in range(count)]

    def _has_several_worlds(self) -> bool:
        return self._curves[-1].world > 0

    def _draw_key(self, painter: Painter, colours: list[Array]) -> int:
        """Draw the title and, for several curves, a coloured dash and a name each.

        Return the height that this takes.
        """
        size = self._font_size
        step = line_height(size)
        room = self._axes_image.shape[1]
        is_single = len(self._curves) == 1
        y = 0
        if is_single or self._has_several_worlds():
            self._draw_text(truncate(self._title, size, room), Box(0, 0, room, step))
            y = step
        if is_single:
            return y
        x = 0
        half_thickness = max(1, size // 10)
        for curve, colour in zip(self._curves, colours):
            name = truncate(curve.name, size, room - 2 * size)
            width = text_width(name, size)
            if x and x + width + step > room:
                x, y = 0, y + step
            middle = y + step // 2
            dash = self._axes_image[middle - half_thickness : middle + half_thickness, x : x + size]
            dash[...] = painter.shades_of(colour, np.ones(1))
            self._draw_text(name, Box(x + size * 5 // 4, y, width, step), centred=False)
            x += width + 2 * size
        return y + step

    def _draw_axes(self, key_height: int) -> None:
        """Place the plotting area below the key, and draw its grid lines and numbers."""
        size = self._font_size
        step = line_height(size)
        thickness = max(1, size // 16)
        labels = list(map(_tick_label, self._ticks))
        left = max(text_width(label, size) for label in labels) + size // 2
        top = key_height + step // 2
        height, width = self._axes_image.shape
        plot = Box(left, top, width - left - 2 * thickness, height - top - 2 * step)
        if min(plot.width, plot.height) < size:
            raise CellautoError("the frame leaves no room for the inset. Raise `size`.")
        self._plot_area = plot

        for y, label in zip(self._y_of(np.array(self._ticks)).astype(int).tolist(), labels):
            shade = _AXIS_SHADE if y == plot.bottom else _GRID_SHADE
            self._axes_image[y : y + thickness, plot.x : plot.right] = self._inks[shade]
            width = text_width(label, size)
            self._draw_text(label, Box(left - size // 2 - width, y - step // 2, width, step))

        first = f"{self._seed_generation + self._moments[0]:,}"
        last = f"{self._seed_generation + self._moments[-1]:,}"
        below = plot.bottom + 2 * thickness
        width = text_width(last, size)
        self._draw_text("generation", Box(left, below + step * 3 // 4, plot.width, step))
        self._draw_text(first, Box(left, below, plot.width // 2, step), centred=False)
        self._draw_text(last, Box(plot.right - width, below, width, step))

    def _draw_curve(self, values: Array, shades: Cells) -> None:
        plot = self._plot_area
        xs = [
            plot.x + (moment - self._first_moment) * plot.width / self._span
            for moment in self._moments
        ]
        points = _OVERSAMPLING * np.c_[np.array(xs), self._y_of(values)][~np.isnan(values)]
        height, width = self._curves_image.shape
        mask = Image.new("L", (width * _OVERSAMPLING, height * _OVERSAMPLING))
        thickness = max(4, round(self._font_size * _OVERSAMPLING / 7))
        ImageDraw.Draw(mask).line(points.ravel().tolist(), 255, thickness, "curve")
        coverage = np.asarray(mask.reduce(_OVERSAMPLING)).astype(np.uint16)
        # Coverage runs from 0 to 255, so this scales it to an index into `shades`.
        levels = coverage * _CURVE_SHADES >> 8
        np.copyto(self._curves_image, shades.take(levels), where=levels > 0)

    def _y_of(self, values: Array) -> Array:
        """The row of pixels at which each value is plotted."""
        shares = (values - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])
        return self._plot_area.bottom - shares * self._plot_area.height

    def _draw_text(self, text: str, box: Box, centred: bool = True) -> None:
        draw_text(self._axes_image, TextLine(text, box, self._font_size, centred), self._inks)


def _tick_label(tick: float) -> str:
    return f"{tick:,.0f}" if 1000 <= abs(tick) < 1e7 else f"{tick:.3g}"


def _round_ticks(values: Array) -> list[float]:
    """About five round numbers, evenly spaced, whose range takes in zero and all the values."""
    least = min(values.min(), 0)
    most = max(values.max(), 0)
    rough_step = (most - least) / 4 or 1
    power = 10.0 ** math.floor(math.log10(rough_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough_step)
    if (values == values.round()).all():
        step = max(step, 1)
    first = math.floor(least / step)
    last = max(math.ceil(most / step), 1)
    return [index * step for index in range(first, last + 1)]
