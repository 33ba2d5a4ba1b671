"""Density, change and the difference from a twin over time, for each rule of a comparison."""

from collections.abc import Sequence

import numpy as np

from cellauto._analysis.classify.evidence import PLOTTED
from cellauto._analysis.classify.verdicts import Classification, data_of
from cellauto._outputs.render.figures import LINE_COLOURS, new_axes, plain, plotting, png_of
from cellauto._reports.style import shortened

MEANINGS = {
    "density": "Density: cells not in state 0",
    "changed": "Changed: cells that just changed",
    "difference": "Difference: cells unlike the twin's",
}
_DASHES = ("-", "--", ":", "-.")
_LEGEND_COLUMNS = 4
_KEY = "Lines are medians over the soups; bands run from the least to the greatest."


@plotting()
def series_png(results: Sequence[Classification], title: str, only: str | None = None) -> bytes:
    """The three measures side by side, or `only` one, narrow enough to read on a phone."""
    shown, columns = ({only: MEANINGS[only]}, 1) if only else (MEANINGS, _LEGEND_COLUMNS)
    width, height = (3.8, 3) if only else (12, 4.2)
    figure, row = new_axes(len(shown), (width, height + 0.22 * (len(results) // columns)))
    for axes, (measure, meaning) in zip(row, shown.items()):
        for index, result in enumerate(results):
            series = data_of(result).series
            moments = list(series)[measure == "changed" :]  # nothing has, at generation 0
            shares = np.array([series[moment][list(PLOTTED).index(measure)] for moment in moments])
            lap, place = divmod(index, len(LINE_COLOURS))
            colour, dashes = LINE_COLOURS[place], _DASHES[lap % len(_DASHES)]
            axes.fill_between(moments, shares.min(1), shares.max(1), color=colour, alpha=0.18, lw=0)
            axes.plot(moments, np.median(shares, axis=1), dashes, color=colour, linewidth=1.3)
        top = max(axes.get_ylim()[1], 0.01)
        axes.set(xlabel="generation", ylim=(-0.015 * top, top))  # a line at zero stays in sight
        axes.margins(x=0)
        axes.set_title(meaning, loc="left", fontsize=11)
        if not only:  # a report's table has plain shares
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    figure.legend(
        row[0].lines,
        [plain(f" {shortened(result.name)}: {result.verdict}") for result in results],
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        title=None if only else _KEY,
        title_fontsize=9,
    )
    if title:
        figure.suptitle(plain(title), x=0.006, ha="left", fontsize=13)
    return png_of(figure)
