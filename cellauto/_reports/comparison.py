"""The files that a comparison can be written to, and how it shows in a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from html import escape
from typing import Any

from cellauto._analysis.classify.compare import Comparison
from cellauto._analysis.classify.sweep_csv import results_csv
from cellauto._analysis.classify.verdicts import EVIDENCE, data_of
from cellauto._outputs.animation import data_uri
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.loop import record
from cellauto._outputs.options import PICTURE_OPTIONS, TIMING_OPTIONS, Output, output_at
from cellauto._patterns.packing import Packed, pack_rule
from cellauto._reports.films import FILM_GENERATIONS, comparison_film
from cellauto._reports.report import report_page
from cellauto._reports.series_plots import series_png
from cellauto._support.errors import CellautoError, errors_at, suggestion
from cellauto._support.files import PathLike, user_path
from cellauto._support.progress import Progress, silent
from cellauto._support.registry import EXPORTERS
from cellauto._support.tables import require_no_results

_FILM = PICTURE_OPTIONS | TIMING_OPTIONS | {"fps", "view", "max_bytes", "inset"}
_ACCEPTS = {
    ".gif": _FILM,
    ".mp4": _FILM,
    ".webp": _FILM,
    ".png": frozenset({"plot", "caption"}),
    ".csv": frozenset({"view"}),
    ".html": frozenset({"palette", "lattice", "caption"}),
}


def check_comparison_output(output: Output) -> None:
    with errors_at(output.path):
        if (extension := output.extension) in _ACCEPTS:
            output.require_only(_ACCEPTS[extension])
        elif EXPORTERS.find(extension) is None:
            raise CellautoError(
                f"a comparison cannot be written with the extension {extension!r}. "
                + suggestion(extension, [*_ACCEPTS, *(f".{name}" for name in EXPORTERS.names())])
            )
        if extension == ".csv":
            require_no_results(user_path(output.path), unless_has="verdict")
        if output.view == "summary" or (output.view == "soups" and extension != ".csv"):
            raise CellautoError("a comparison's tables are .csv, with the view verdicts or soups.")
        if output.plot not in (None, "behaviour"):
            raise CellautoError(
                "a comparison plots density, changed and difference together. "
                "Leave out `plot`, or make it behaviour."
            )


def write_comparison(
    comparison: Comparison,
    outputs: Sequence[Output],
    drafts: Drafts,
    title: str = "",
    generations: int = FILM_GENERATIONS,
    progress: Progress = silent,
) -> None:
    """The outputs must have been checked. `generations` is the length of its films."""
    if not comparison:
        raise CellautoError("this comparison has no rules in it. Compare at least one.")
    recipe = cache(partial(_recipe, comparison, title, generations))
    for output in outputs:
        match output.extension:
            case ".csv" if output.view == "soups":
                rows = comparison.records(each_soup=True)
                drafts.write(output, results_csv(rows, list(rows[0])), recipe)
            case ".csv":
                drafts.write(output, results_csv(comparison.records()), recipe)
            case ".png":
                drafts.write(output, series_png(comparison, output.caption or title), recipe)
            case ".html":
                page = report_page(
                    comparison, output.caption or title, output, generations, progress
                )
                drafts.write(output, page, recipe)
            case _:
                source, fitted = comparison_film(comparison, output, generations, recipe())
                record(source, [fitted], drafts, progress)


def save_comparison(comparison: Comparison, path: PathLike, options: Mapping[str, Any]) -> None:
    check_comparison_output(output := output_at(path, options))
    with Drafts() as drafts:
        write_comparison(comparison, [output], drafts)


def comparison_html(comparison: Comparison) -> str:
    def row(tag: str, cells: list[object]) -> str:
        texts = ("" if c is None else f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells)
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    columns = ["name", "verdict", *EVIDENCE, "reason"]
    rows = (row("td", [getattr(result, column) for column in columns]) for result in comparison)
    plots = f'<img src="{data_uri("image/png", series_png(comparison, ""))}" alt="plots.png">'
    return f"<table>{row('th', [*columns])}{''.join(rows)}</table>{plots}"


def _recipe(comparison: Comparison, title: str, generations: int) -> Packed:
    trials = [
        {"rule": pack_rule(data_of(r).rule), "name": r.name, "settings": asdict(r.settings)}
        for r in comparison
    ]
    return {"kind": "comparison", "title": title, "generations": generations, "trials": trials}
