"""A comparison as one web page, with its films, plots and CSV inside it.

The page has each rule's verdict and measures, and the outcome of Conway's test: whether soups
mostly settle, some live long, and a spaceship arises. One film shows the rules side by side. The
other, the "butterfly" view, shows each soup beside its twin and their difference.

This module makes the pictures and the tables' text. web/report.html lays them out.
"""

import math
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from PIL import Image

from cellauto._analysis.classify.sweep_csv import results_csv
from cellauto._analysis.classify.verdicts import (
    Classification,
    classification_data,
    describe_conditions,
)
from cellauto._analysis.search.conway import quick_conway_test
from cellauto._analysis.search.words import CONWAY_HEADINGS, CONWAY_IN_WORDS, conway_cells
from cellauto._objects.naming import cycle_from_apgcode
from cellauto._outputs.animation import data_uri
from cellauto._outputs.loop import render_to_bytes
from cellauto._outputs.options import Output
from cellauto._reports.films import comparison_film
from cellauto._reports.object_pictures import cycle_picture
from cellauto._reports.pages import render_page
from cellauto._reports.series_plots import PLOT_TITLES, series_png
from cellauto._reports.style import MEASURE_COLUMNS, NOT_SEEN, shortened
from cellauto._rules.families.counts import listed_in_words
from cellauto._support.progress import Progress

_MAX_RULES_IN_TITLE = 5
_MAX_RULES_FILMED = 9

_MOST_FILM_BYTES = 2_000_000
_MOST_FRAMES = 300
_SLOWEST_FPS = 5
_MAX_GENERATIONS_PER_SECOND = 20
_MIN_FILM_SECONDS = 5

# The size of each panel, in pixels.
_PANEL = 280
_ONE_DIMENSIONAL_PANEL = 420
_SMALL_WORLD_PANEL = 140

_SMALL_WORLD = 50  # a torus with a shorter side gets a shorter film
_SMALL_WORLD_CROSSINGS = 3  # which lasts while a signal crosses the world this many times


class _MeasureCell(NamedTuple):
    """The text of one measure's median and range over a rule's soups."""

    median: str
    least: str
    greatest: str


class _ConwayRow(NamedTuple):
    """A rule's row in the table of Conway's test."""

    result: Classification
    cells: list[str]  # the last describes the commonest ship
    ship_picture: str | None


def report_page(
    results: Sequence[Classification],
    title: str,
    output: Output,
    generations: int,
    progress: Progress,
) -> bytes:
    """The HTML file of a comparison. Its films take their palette and lattice from `output`."""
    filmed = results[:_MAX_RULES_FILMED]
    films = _films(filmed, output, generations, progress)
    captions = [f"{shortened(result.name)} ({result.verdict})" for result in filmed]
    return render_page(
        "report.html",
        title or _default_title(results),
        results=results,
        conditions=describe_conditions(results),
        csv=data_uri("text/csv", results_csv(result.record() for result in results)),
        measure_headings=[column.heading for column in MEASURE_COLUMNS.values()],
        measure_rows=[(result, _measure_cells(result)) for result in results],
        conway_test=CONWAY_IN_WORDS,
        conway_headings=["rule", "verdict", *CONWAY_HEADINGS],
        conway_rows=_conway_rows(results, progress),
        filmed_count=len(filmed),
        filmed_rules=listed_in_words(captions, "and"),
        films=films,
        plots={heading: _plot(results, measure) for measure, heading in PLOT_TITLES.items()},
    )


def _default_title(results: Sequence[Classification]) -> str:
    if len(results) > _MAX_RULES_IN_TITLE:
        return f"{len(results)} rules compared"
    return ", ".join(shortened(result.name) for result in results)


def _measure_cells(result: Classification) -> list[_MeasureCell]:
    cells = []
    for measure, column in MEASURE_COLUMNS.items():
        values = getattr(result, measure), *result.spread[measure]
        texts = [NOT_SEEN if value is None else f"{value:,.{column.decimals}f}" for value in values]
        cells.append(_MeasureCell(*texts))
    return cells


def _conway_rows(results: Sequence[Classification], progress: Progress) -> list[_ConwayRow]:
    """Run a quick search under each rule, and draw its commonest ship."""
    rows = []
    for done, result in enumerate(results):
        progress("Searching for ships", done, len(results))
        rule = classification_data(result).rule
        statistics = quick_conway_test(rule)
        ship = (
            cycle_from_apgcode(statistics.ship, rule.form)
            if statistics and statistics.ship
            else None
        )
        picture = cycle_picture(ship, rule) if ship else None
        rows.append(_ConwayRow(result, conway_cells(statistics, rule), picture))
    return rows


def _films(
    results: Sequence[Classification], output: Output, generations: int, progress: Progress
) -> dict[str, str]:
    """The film of each view, as a data URI."""
    side = max(result.settings.size or 0 for result in results)
    if side < _SMALL_WORLD:
        size = _SMALL_WORLD_PANEL
        generations = min(generations, _SMALL_WORLD_CROSSINGS * side)
    elif all(classification_data(result).rule.one_dimensional for result in results):
        size = _ONE_DIMENSIONAL_PANEL
    else:
        size = _PANEL
    options = Output.from_arguments({"path": "film.gif", "label": True, "size": size})
    options = options.changed(palette=output.palette, lattice=output.lattice)
    return {
        view: _film_that_fits(results, options.changed(view=view), generations, progress)
        for view in ("verdicts", "butterfly")
    }


def _film_that_fits(
    results: Sequence[Classification], options: Output, generations: int, progress: Progress
) -> str:
    """A GIF of limited size, as a data URI.

    How well a film compresses depends on the rules, so it is made again with fewer frames until
    it fits.
    """
    generations_a_second = min(_MAX_GENERATIONS_PER_SECOND, generations / _MIN_FILM_SECONDS)
    every = max(1, math.ceil(generations / _MOST_FRAMES))
    while True:
        every |= 1  # round up to odd, since an even gap between frames makes blinkers look still
        thinned = options.changed(every=every, fps=max(_SLOWEST_FPS, generations_a_second / every))
        film = render_to_bytes(*comparison_film(results, thinned, generations), progress)
        excess = len(film) / _MOST_FILM_BYTES
        if excess <= 1 or every > generations:
            return data_uri("image/gif", film)
        every = math.ceil(every * excess * 1.05)  # a little extra, so that one more try is enough


def _plot(results: Sequence[Classification], measure: str) -> str:
    """One measure's plot as a data URI. It looks the same in 256 colours, at a third the size."""
    image = Image.open(BytesIO(series_png(results, "", measure)))
    file = BytesIO()
    image.convert("RGB").quantize().save(file, "PNG")
    return data_uri("image/png", file.getvalue())
