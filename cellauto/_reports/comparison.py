"""Writing a comparison of rules as a table, plots, a report or a film.

An output's extension decides its role: "table" (.csv), "plot" (.png), "page" (.html) or film. This
module checks each output, and passes it to the module that makes that kind of file. A table has a
row for each rule or, with the view "soups", for each soup.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import Any

from cellauto._analysis.classify.compare import Comparison
from cellauto._analysis.classify.sweep_csv import results_csv
from cellauto._analysis.classify.verdicts import classification_data
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.kinds import exporter_extensions, extensions_of, find_exporter, find_kind
from cellauto._outputs.loop import record
from cellauto._outputs.options import Output, output_at
from cellauto._patterns.packing import Packed, pack_rule
from cellauto._reports.films import FILM_GENERATIONS, comparison_film
from cellauto._reports.report import report_page
from cellauto._reports.series_plots import series_png
from cellauto._support.errors import CellautoError, errors_at, suggestion
from cellauto._support.files import PathLike, user_path
from cellauto._support.progress import Progress, silent
from cellauto._support.tables import require_no_results


def check_comparison_output(output: Output) -> None:
    """Refuse an output that a comparison cannot write, before any rule is classified."""
    extension = output.extension
    kind = find_kind("comparison", extension)
    is_table = kind is not None and kind.role == "table"
    with errors_at(output.path):
        if kind:
            kind.check_options(output)
        elif find_exporter(extension) is None:  # a plugin's exporter gets the film's frames
            known = [*extensions_of("comparison"), *exporter_extensions()]
            raise CellautoError(
                f"a comparison cannot be written with the extension {extension!r}. "
                + suggestion(extension, known)
            )
        if is_table:
            # Do not overwrite the table of a study or a search, which has no column "verdict".
            require_no_results(user_path(output.path), unless_has="verdict")
        if output.view == "summary" or (output.view == "soups" and not is_table):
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
    """Write a comparison's outputs, which must have been checked, as drafts.

    `generations` is the length of its films, and of those in its report.
    """
    if not comparison:
        raise CellautoError("this comparison has no rules in it. Compare at least one.")
    recipe = cache(partial(_recipe, comparison, title, generations))
    for output in outputs:
        heading = output.caption or title
        kind = find_kind("comparison", output.extension)
        match kind.role if kind else "film":
            case "table" if output.view == "soups":
                rows = comparison.records(each_soup=True)
                drafts.write(output, results_csv(rows, list(rows[0])), recipe)
            case "table":
                drafts.write(output, results_csv(comparison.records()), recipe)
            case "plot":
                drafts.write(output, series_png(comparison, heading), recipe)
            case "page":
                page = report_page(comparison, heading, output, generations, progress)
                drafts.write(output, page, recipe)
            case _:
                source, fitted = comparison_film(comparison, output, generations, recipe())
                record(source, [fitted], drafts, progress)


def save_comparison(comparison: Comparison, path: PathLike, options: Mapping[str, Any]) -> None:
    """Check and write one output of a comparison. This is `Comparison.save`."""
    output = output_at(path, options)
    check_comparison_output(output)
    with Drafts() as drafts:
        write_comparison(comparison, [output], drafts)


def _recipe(comparison: Comparison, title: str, generations: int) -> Packed:
    """What `replay` needs to classify the rules again."""
    trials = [
        {
            "rule": pack_rule(classification_data(result).rule),
            "name": result.name,
            "settings": asdict(result.settings),
        }
        for result in comparison
    ]
    return {"kind": "comparison", "title": title, "generations": generations, "trials": trials}
