"""A comparison's plots over time: density, change, and the difference from a twin.

Each rule has a line for the median of its soups. The shaded area round it runs from the least value
among the soups to the greatest.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cellauto._analysis.classify.verdicts import Classification, classification_data
from cellauto._outputs.render.figures import (
    LINE_COLOURS,
    escape_mathtext,
    new_axes,
    plotting,
    png_of,
)
from cellauto._reports.style import shortened

PLOT_TITLES = {
    "density": "Density: cells not in state 0",
    "changed": "Changed: cells that just changed",
    "difference": "Difference: cells unlike the twin's",
}
_LEGEND_TITLE = "Lines are medians over the soups; bands run from the least to the greatest."
_LEGEND_COLUMNS = 4
_DASHES = ("-", "--", ":", "-.")  # the next is used each time that the colours run out

# These are in inches.
_WIDE_FIGURE = 12, 4.2
_NARROW_FIGURE = 3.8, 3
_LEGEND_ROW_HEIGHT = 0.22


@plotting()
def series_png(results: Sequence[Classification], title: str, only: str | None = None) -> bytes:
    """Plot the three measures side by side, or `only` one, narrow enough to read on a phone."""
    measures = [only] if only else list(PLOT_TITLES)
    legend_columns = 1 if only else _LEGEND_COLUMNS
    width, height = _NARROW_FIGURE if only else _WIDE_FIGURE
    height += _LEGEND_ROW_HEIGHT * (len(results) // legend_columns)
    figure, all_axes = new_axes(len(measures), (width, height))
    for axes, measure in zip(all_axes, measures):
        _plot_measure(axes, results, measure)
        if not only:  # a single plot goes in a report, whose table has plain shares
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    figure.legend(
        all_axes[0].lines,
        [escape_mathtext(f" {shortened(result.name)}: {result.verdict}") for result in results],
        loc="outside lower center",
        ncols=legend_columns,
        frameon=False,
        title=None if only else _LEGEND_TITLE,
        title_fontsize=9,
    )
    if title:
        figure.suptitle(escape_mathtext(title), x=0.006, ha="left", fontsize=13)
    return png_of(figure)


def _plot_measure(axes: Any, results: Sequence[Classification], measure: str) -> None:
    for index, result in enumerate(results):
        series = classification_data(result).series
        generations = list(series)
        if measure == "changed":
            generations.remove(0)  # nothing has changed yet
        # An array [generation, soup].
        shares = np.array([series[generation][measure] for generation in generations])
        colour = LINE_COLOURS[index % len(LINE_COLOURS)]
        dashes = _DASHES[index // len(LINE_COLOURS) % len(_DASHES)]
        axes.fill_between(
            generations, shares.min(axis=1), shares.max(axis=1), color=colour, alpha=0.18, lw=0
        )
        axes.plot(generations, np.median(shares, axis=1), dashes, color=colour, linewidth=1.3)
    top = max(axes.get_ylim()[1], 0.01)
    axes.set(xlabel="generation", ylim=(-0.015 * top, top))  # a line at zero stays in sight
    axes.margins(x=0)
    axes.set_title(PLOT_TITLES[measure], loc="left", fontsize=11)
