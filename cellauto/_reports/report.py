"""A comparison as one web page, with its films, plots and CSV inside it."""

import math
from collections.abc import Sequence
from html import escape
from io import BytesIO

from PIL import Image

from cellauto._analysis.classify.sweep_csv import results_csv
from cellauto._analysis.classify.verdicts import Classification, conditions_of, data_of
from cellauto._analysis.search.words import CONWAY_IN_WORDS
from cellauto._outputs.animation import data_uri
from cellauto._outputs.loop import rendered
from cellauto._outputs.options import Output
from cellauto._reports.conway import conway_table
from cellauto._reports.films import comparison_film
from cellauto._reports.pages import page
from cellauto._reports.series_plots import MEANINGS, series_png
from cellauto._reports.style import MEASURE_COLUMNS, NOT_SEEN, shortened
from cellauto._rules.families.counts import listed_in_words
from cellauto._support.progress import Progress

_FILM_BYTES, _MOST_FILMED, _MOST_FRAMES = 2_000_000, 9, 300
_PANEL, _ROW_PANEL, _SMALL_PANEL = 280, 420, 140  # pixels
_SMALL_WORLD, _LAPS = 50, 3  # under that side, a film lasts while light crosses it so many times


def report_page(
    results: Sequence[Classification],
    title: str,
    look: Output,
    generations: int,
    progress: Progress,
) -> bytes:
    rings = [data_of(result).rule.one_dimensional for result in results]
    filmed, size = results[:_MOST_FILMED], _ROW_PANEL if all(rings[:_MOST_FILMED]) else _PANEL
    if (side := max(result.settings.size or 0 for result in filmed)) < _SMALL_WORLD:
        size, generations = _SMALL_PANEL, min(generations, _LAPS * side)
    options = Output.from_arguments({"path": "film.gif", "label": True, "size": size})
    films = {
        view: _film(
            filmed,
            options.changed(view=view, palette=look.palette, lattice=look.lattice),
            generations,
            progress,
        )
        for view in ("verdicts", "butterfly")
    }
    names = ", ".join(shortened(result.name) for result in results)
    return page(
        "report.html",
        title or (names if len(results) <= 5 else f"{len(results)} rules compared"),
        settings=escape("; ".join(conditions_of(results))),
        rows="\n".join(map(_row, results)),
        reasons="\n".join(
            f"<dt>{escape(r.name)} {_badge(r)}</dt><dd>{escape(r.reason)}</dd>" for r in results
        ),
        test=escape(CONWAY_IN_WORDS),
        conway=conway_table(results, progress),
        order=escape(listed_in_words([f"{shortened(r.name)} ({r.verdict})" for r in filmed], "and"))
        + f", the first {len(filmed)} rules" * (len(filmed) < len(results)),
        headings="".join(f"<th>{heading}</th>" for heading, _ in MEASURE_COLUMNS.values()),
        plots="".join(
            f'<img class="figure" alt="A plot. {escape(meaning)}" '
            f'src="{data_uri("image/png", _few_colours(series_png(results, "", measure)))}">'
            for measure, meaning in MEANINGS.items()
        ),
        csv=data_uri("text/csv", results_csv(result.record() for result in results)),
        **films,
    )


def _film(
    results: Sequence[Classification], output: Output, generations: int, progress: Progress
) -> str:
    """How well a film packs depends on the rules, so it is thinned until it fits."""
    every = max(1, math.ceil(generations / _MOST_FRAMES))
    while True:
        every |= 1  # an even gap would make blinkers look still
        thinned = output.changed(every=every, fps=max(5, min(20, generations / 5) / every))
        film = rendered(*comparison_film(results, thinned, generations), progress)
        if (excess := len(film) / _FILM_BYTES) <= 1 or every > generations:
            return data_uri("image/gif", film)
        every = math.ceil(every * excess * 1.05)


def _few_colours(png: bytes) -> bytes:
    """A plot looks the same in 256 colours, at a third of the size."""
    Image.open(BytesIO(png)).convert("RGB").quantize().save(smaller := BytesIO(), "PNG")
    return smaller.getvalue()


def _badge(result: Classification) -> str:
    return f'<span class="verdict {result.verdict}">{result.verdict}</span>'


def _row(result: Classification) -> str:
    rule = f"<small>{escape(shortened(result.rule))}</small>" * (result.rule != result.name)
    cells = [
        f'<th scope="row">{escape(shortened(result.name))}{rule}</th>',
        f'<td class="text">{_badge(result)}</td>',
        f"<td>{result.agreeing} of {result.settings.soups}</td>",
    ]
    for measure in MEASURE_COLUMNS:
        least, most = (_number(measure, value) for value in result.spread[measure])
        spread = f"<small>{least} to {most}</small>" * (least != most)
        cells.append(f"<td>{_number(measure, getattr(result, measure))}{spread}</td>")
    return f"<tr>{''.join(cells)}</tr>"


def _number(measure: str, value: float | None) -> str:
    return NOT_SEEN if value is None else f"{value:,.{MEASURE_COLUMNS[measure][1]}f}"
