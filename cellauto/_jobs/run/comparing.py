"""Classifying an experiment's rules, for its panels' verdicts and for the outputs that report them.

To classify a rule is to run some soups under it and give it a verdict. A report is an output that
shows those results, such as an HTML page, and not the experiment's own run. An `Assembly` is an
experiment with its rules, grid and seed loaded; panels with different seeds have one each.

The classifier and the reports are imported on first use, since most runs need neither.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cellauto._analysis.classify.settings import DEFAULT_SETTINGS
from cellauto._core.rule import without_grid
from cellauto._jobs.run.assembly import Assembly
from cellauto._outputs.kinds import check_length, extensions_of
from cellauto._outputs.options import Output
from cellauto._support.progress import Progress

if TYPE_CHECKING:
    from cellauto._analysis.classify.compare import Comparison


def is_report(output: Output) -> bool:
    """Whether an output shows the classification of the rules, rather than the run."""
    is_page = output.extension in extensions_of("comparison", "page")
    return is_page or bool(output.view) or output.plot == "behaviour"


def check_output(output: Output, generations: int) -> None:
    """Check an experiment's output for the mistakes that show before any pattern is loaded."""
    if is_report(output):
        from cellauto._reports.comparison import check_comparison_output

        check_comparison_output(output)
    else:
        check_length(output, generations)


def compare_experiment_rules(
    assemblies: Sequence[Assembly], names: Sequence[str], progress: Progress
) -> Comparison:
    """Classify an experiment's rules on the soups that `compare:` describes, under these names.

    If `compare:` gives no density and the seed is a soup, that soup's density is used.
    """
    from cellauto._analysis.classify.compare import Comparison, compare_rules
    from cellauto._analysis.classify.soups import torus_for
    from cellauto._rules.for_analysis import parse_analysis_rule

    experiment = assemblies[0].experiment
    spec = experiment.compare
    density = spec.density
    if density is None:
        first_item = experiment.seed[0]
        density = (
            first_item.soup.density if first_item.pattern is None else DEFAULT_SETTINGS.density
        )
    settings = spec.settings(spec.size, density, experiment.random_seed)
    rules = [
        parse_analysis_rule(without_grid(rule))
        for assembly in assemblies
        for rule in assembly.rules
    ]
    resources = assemblies[0].resources
    for rule in rules:
        resources = resources.with_fallback_engine(rule, torus_for(rule, settings))
    results = compare_rules(rules, settings, resources, progress)
    return Comparison(replace(result, name=name) for result, name in zip(results, names))
