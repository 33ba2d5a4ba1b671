"""An experiment's other side: classifying its rules, and the outputs that show the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cellauto._analysis.classify.settings import USUAL
from cellauto._core.rule import without_grid
from cellauto._jobs.run.assembly import Assembly
from cellauto._outputs.exporters import check_length
from cellauto._outputs.options import Output
from cellauto._support.progress import Progress

if TYPE_CHECKING:
    from cellauto._analysis.classify.compare import Comparison


def is_report(output: Output) -> bool:
    """Whether it shows the rules' classification rather than the run."""
    return bool(output.view) or output.plot == "behaviour" or output.extension == ".html"


def check_output(output: Output, generations: int) -> None:
    if is_report(output):
        from cellauto._reports.comparison import check_comparison_output

        check_comparison_output(output)
    else:
        check_length(output, generations)


def compared(
    assemblies: Sequence[Assembly], names: Sequence[str], progress: Progress
) -> Comparison:
    from cellauto._analysis.classify.compare import Comparison, compare_under
    from cellauto._analysis.classify.soups import torus_for
    from cellauto._rules.judged import rule_to_judge

    experiment, resources = assemblies[0].experiment, assemblies[0].resources
    spec, first = experiment.compare, experiment.seed[0]
    seeds_own = first.soup.density if first.pattern is None else USUAL.density
    density = seeds_own if spec.density is None else spec.density
    settings = spec.settings(spec.size, density, experiment.random_seed)
    rules = [rule_to_judge(without_grid(rule)) for each in assemblies for rule in each.rules]
    for rule in rules:
        resources = resources.able_to_run(rule, torus_for(rule, settings))
    results = compare_under(rules, settings, resources, progress)
    return Comparison(replace(result, name=name) for result, name in zip(results, names))
