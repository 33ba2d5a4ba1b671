"""A plot beside a film. It is drawn whole from a rehearsal, and uncovered as the run goes."""

import math

import numpy as np
from PIL import Image, ImageDraw

from cellauto._core.box import Array, Box, Cells
from cellauto._core.palettes import rgb
from cellauto._measures.columns import plotted
from cellauto._measures.meter import Meter
from cellauto._measures.recorders import TimeSeriesRecorder
from cellauto._outputs.render.figures import LINE_COLOURS
from cellauto._outputs.render.lettering import (
    Words,
    cut_to,
    line_height,
    text_inks,
    width_of,
    write,
)
from cellauto._outputs.render.painter import Painter
from cellauto._simulation.sources import PatternSource
from cellauto._support.errors import CellautoError

_POINTS, _MOST_CURVES = 300, 8
_FINER = 3  # times, at which curves are drawn to smooth them
_EDGE_SHADES = 5
_ON_DARK = "#6cb2ff", "#ff9f5a", "#69db7c", "#e599f7", "#ffd43b", "#3bc9db", "#ced4da"


class Inset:
    def __init__(self, measure: str, source: PatternSource, end: int) -> None:
        self._first, self._start = (
            source.loop.first if source.loop else 0,
            source.seeds[0].generation,
        )
        self._span, (self._measure, column) = max(end - self._first, 1), plotted(measure, source)
        if self._measure == "settle_time":
            raise CellautoError("a run has one settle_time, so it makes no curve. Choose another.")
        meter, step = Meter(source, [self._measure]), self._span // _POINTS + 1
        self._moments = sorted({*range(self._first, end, step), end})
        self.course, self._title = TimeSeriesRecorder(meter, self._moments), column or self._measure
        self._curves = [
            (world, name, f"{caption} {name * (name != self._title)}".strip())
            for world, caption in enumerate(source.captions or [""])
            for name, taken in zip(meter.columns, meter.measures[world])
            if taken and column in (None, name)
        ]
        if len(self._curves) > _MOST_CURVES:
            raise CellautoError(
                f"an inset shows {_MOST_CURVES} curves at most, and this has {len(self._curves)}. "
                f"Name one column, such as {meter.columns[-1]}."
            )

    def draw(self, place: Words, painter: Painter) -> None:
        size, step, inks = place.size, line_height(place.size), text_inks(painter)
        self._empty = image = np.full(place.box[:1:-1], painter.paper, np.uint8)
        whole, colours = Box(0, 0, *place.box[2:]), self._colours(painter)
        values = np.array([self._values(world, name) for world, name, _ in self._curves])
        if not values.size:  # the options are only being checked
            return
        ticks = _ticks(np.nan_to_num(values))
        marks = [f"{tick:,.0f}" if 1000 <= abs(tick) < 1e7 else f"{tick:.3g}" for tick in ticks]
        left = max(width_of(mark, size) for mark in marks) + size // 2
        top = self._write_key(image, size, painter, colours) + step // 2
        line = max(1, size // 16)
        self._plot = plot = Box(
            left, top, whole.width - left - 2 * line, whole.height - top - 2 * step
        )
        if min(plot[2:]) < size:
            raise CellautoError("the frame leaves no room for the inset. Raise `size`.")

        def height_of(value: Array) -> Array:
            return plot.bottom - (value - ticks[0]) / (ticks[-1] - ticks[0]) * plot.height

        for y, mark in zip(height_of(np.array(ticks)).astype(int).tolist(), marks):
            image[y : y + line, plot.x : plot.right] = inks[3 if y == plot.bottom else 1]
            width = width_of(mark, size)
            write(
                image,
                Words(mark, Box(left - size // 2 - width, y - step // 2, width, step), size),
                inks,
            )
        first, last = (f"{self._start + self._moments[n]:,}" for n in (0, -1))
        below, width = plot.bottom + 2 * line, width_of(last, size)
        write(
            image,
            Words("generation", Box(left, below + step * 3 // 4, plot.width, step), size),
            inks,
        )
        write(image, Words(first, Box(left, below, plot.width // 2, step), size, False), inks)
        write(image, Words(last, Box(plot.right - width, below, width, step), size), inks)

        self._full = image.copy()
        xs = np.array([plot.x + (n - self._first) * plot.width / self._span for n in self._moments])
        for curve, colour in zip(values, colours):
            mask = Image.new("L", (whole.width * _FINER, whole.height * _FINER))
            points = _FINER * np.c_[xs, height_of(curve)][~np.isnan(curve)]
            thickness = max(4, round(size * _FINER / 7))
            ImageDraw.Draw(mask).line(points.ravel().tolist(), 255, thickness, "curve")
            shades = np.asarray(mask.reduce(_FINER)).astype(np.uint16) * _EDGE_SHADES >> 8
            own = painter.fading(colour, np.linspace(0, 1, _EDGE_SHADES))
            np.copyto(self._full, own.take(shades), where=shades > 0)

    def _values(self, world: int, name: str) -> list[float]:
        values = (record[name] for record in self.course.records(world))
        return [math.nan if value is None else max(min(value, 1e300), -1e300) for value in values]

    def _colours(self, painter: Painter) -> list[Array]:
        """A state's curve has its colour, unless that would hardly show."""
        usual = _ON_DARK if painter.is_dark else LINE_COLOURS
        colours = [np.array([*rgb(usual[n % len(usual)]), 255]) for n in range(len(self._curves))]
        if self._title == "states" and len(self._curves) <= len(painter.colours):
            grey = np.array([140, 144, 150, 255])
            own = painter.colours[-len(self._curves) :].astype(int)
            shows = abs(own[:, :3] - painter.colours[0, :3]).max(axis=1) * (own[:, 3] > 0) > 70
            if not self._curves[-1][0]:
                return [colour if enough else grey for colour, enough in zip(own, shows)]
        return colours

    def _write_key(self, image: Cells, size: int, painter: Painter, colours: list[Array]) -> int:
        """The measure, or each curve's name after a dash of its colour. Gives the height used."""
        x, y, step, room, inks = 0, 0, line_height(size), image.shape[1], text_inks(painter)
        if len(self._curves) == 1 or self._curves[-1][0]:
            write(image, Words(cut_to(self._title, size, room), Box(0, 0, room, step), size), inks)
            y = step * (len(self._curves) > 1)
        for (_, _, name), colour in zip(self._curves, colours) if self._curves[1:] else ():
            width = width_of(name := cut_to(name, size, room - 2 * size), size)
            if x and x + width + step > room:
                x, y = 0, y + step
            middle, half = y + step // 2, max(1, size // 10)
            image[middle - half : middle + half, x : x + size] = painter.fading(colour, np.ones(1))
            write(image, Words(name, Box(x + size * 5 // 4, y, width, step), size, False), inks)
            x += width + 2 * size
        return y + step

    def at(self, moment: int) -> Cells:
        end = self._plot.x + (moment - self._first) * self._plot.width // self._span + 2
        return np.hstack([self._full[:, :end], self._empty[:, end:]])


def _ticks(values: Array) -> list[float]:
    """A few round numbers that take in zero and all the values."""
    least, most = min(values.min(), 0), max(values.max(), 0)
    rough = (most - least or 4) / 4
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
    step = max(step, 1) if (values == values.round()).all() else step
    return [n * step for n in range(math.floor(least / step), max(math.ceil(most / step), 1) + 1)]
