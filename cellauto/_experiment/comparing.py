"""An experiment's other side: classifying its rules, and the outputs that show the result."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cellauto._experiment.assembly import Setup
from cellauto._experiment.model import Experiment
from cellauto._progress import Progress
from cellauto._render.exporters import check_length
from cellauto._render.options import Output

if TYPE_CHECKING:
    from cellauto._analysis.classify import Comparison


def is_report(output: Output) -> bool:
    """Whether it shows the rules' classification rather than the run."""
    return bool(output.view) or output.plot == "behaviour" or output.extension == ".html"


def check_output(output: Output, generations: int) -> None:
    if is_report(output):
        from cellauto._reports.comparison import check_comparison_output

        check_comparison_output(output)
    else:
        check_length(output, generations)


def compared(experiment: Experiment, setup: Setup, progress: Progress) -> Comparison:
    from cellauto._analysis.classify import Comparison, compare_under
    from cellauto._analysis.trial import Settings

    given: dict[str, Any] = {"random_seed": experiment.random_seed}
    if experiment.seed[0].pattern is None:
        given["density"] = experiment.seed[0].soup.density
    settings = Settings(**given | experiment.compare.model_dump(exclude_none=True))
    results = compare_under(list(setup.rules), settings, progress)
    return Comparison(replace(result, name=name) for result, name in zip(results, setup.names))
