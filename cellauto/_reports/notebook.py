"""How a comparison shows itself in a notebook: a plain table, with its plots beneath."""

from collections.abc import Sequence

from cellauto._analysis.classify.verdicts import EVIDENCE, Classification
from cellauto._outputs.animation import data_uri
from cellauto._reports.pages import render_html
from cellauto._reports.series_plots import series_png

_COLUMNS = "name", "verdict", *EVIDENCE, "reason"


def comparison_html(comparison: Sequence[Classification]) -> str:
    """A fragment of HTML, for `Comparison._repr_html_`."""
    return render_html(
        "notebook.html",
        columns=_COLUMNS,
        rows=[_cells(result) for result in comparison],
        plots=data_uri("image/png", series_png(comparison, "")),
    )


def _cells(result: Classification) -> list[str]:
    return [_cell_text(getattr(result, column)) for column in _COLUMNS]


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.3g}" if isinstance(value, float) else str(value)
