"""`classify` and `compare`: is a rule chaotic, static or in between?

Each rule runs on the same random soups on a torus. The soups are measured, and the measures give
the verdict. docs/analysis.md describes the method.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from cellauto._analysis.classify.evidence import gather_evidence
from cellauto._analysis.classify.settings import DEFAULT_SETTINGS, Settings, with_torus_size
from cellauto._analysis.classify.soups import torus_for, torus_needs, twin_soups
from cellauto._analysis.classify.verdicts import Classification, classifications, soup_records
from cellauto._core.rule import Rule, RuleLike
from cellauto._engines.batches import can_batch_jobs
from cellauto._engines.resources import Resources
from cellauto._rules.families.functions import RuleFunction
from cellauto._rules.for_analysis import parse_analysis_rule
from cellauto._rules.names import caption_for_rule
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.files import PathLike
from cellauto._support.progress import Progress, silent
from cellauto._support.registry import ENGINES

if TYPE_CHECKING:
    from cellauto._outputs.options import OutputOptions


class Comparison(list[Classification]):
    """A list of classifications, made on the same soups."""

    def records(self, *, each_soup: bool = False) -> list[dict[str, Any]]:
        """A flat row for each rule, or for each of its soups, which `pandas.DataFrame` takes."""
        if each_soup:
            return [row for result in self for row in soup_records(result)]
        return [result.record() for result in self]

    def save(self, path: PathLike, **options: Unpack[OutputOptions]) -> None:
        """Write a .gif or .mp4 of the rules side by side, .png plots, a .csv or an .html report.

        `view="butterfly"` films each world beside its twin and their difference, and
        `view="soups"` gives a .csv a row for each soup.
        """
        from cellauto._reports.comparison import save_comparison

        save_comparison(self, path, options)

    def _repr_html_(self) -> str:
        from cellauto._reports.notebook import comparison_html

        return comparison_html(self)


def classify(
    rule: RuleLike | RuleFunction,
    *,
    size: int | None = DEFAULT_SETTINGS.size,
    density: float = DEFAULT_SETTINGS.density,
    generations: int = DEFAULT_SETTINGS.generations,
    soups: int = DEFAULT_SETTINGS.soups,
    random_seed: int = DEFAULT_SETTINGS.random_seed,
    engine: str = "auto",
) -> Classification:
    """Run soups under a rule, and give it a verdict: dies, static, periodic, complex or chaotic.

    `size` is the side of the torus: by default 131, or 401 cells for a 1-D rule, and more for a
    rule of longer range. It is rounded up to be even for a rule with a parity, such as Ising.
    A run of more than 1,000 generations gets its verdict at generation 1,000.
    """
    settings = Settings(size, density, generations, soups, random_seed)
    return compare_rules([rule], settings, Resources(engine))[0]


def compare(
    rules: Iterable[RuleLike | RuleFunction],
    *,
    size: int | None = DEFAULT_SETTINGS.size,
    density: float = DEFAULT_SETTINGS.density,
    generations: int = DEFAULT_SETTINGS.generations,
    soups: int = DEFAULT_SETTINGS.soups,
    random_seed: int = DEFAULT_SETTINGS.random_seed,
    engine: str = "auto",
    workers: int | None = 1,
) -> Comparison:
    """Classify several rules on the same soups. The settings are those of `classify`.

    `workers` is the number of processes that share the rules, and None means one for each core.
    It changes no result.
    """
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        raise CellautoError(
            f"compare takes a list of rules, such as ['Life', 'Seeds'], not {short_repr(rules)}."
        )
    settings = Settings(size, density, generations, soups, random_seed)
    return compare_rules(list(rules), settings, Resources(engine), workers=workers)


def compare_rules(
    given: Sequence[Any],
    settings: Settings,
    resources: Resources,
    progress: Progress = silent,
    workers: int | None = 1,
) -> Comparison:
    """Classify rules as the user gave them, keeping what plots and films of them need."""
    from cellauto._support.workers import parallel_map  # most importers of this module run nothing

    if not given:
        raise CellautoError("there are no rules to compare. Name at least one.")
    # Parsing turns a function into a table here, so a worker never needs the function itself.
    rules = [parse_analysis_rule(rule) for rule in given]
    for rule in rules:  # all are checked before any runs
        require_engine(rule, settings, resources)
    comparison = Comparison()
    work = partial(_classify_one, settings, resources)
    with closing(parallel_map(work, rules, workers)) as results:
        for as_given, rule in zip(given, rules):
            progress("Classifying", len(comparison), len(rules))
            comparison.append(replace(next(results), name=caption_for_rule(rule, as_given)))
    return comparison


def require_engine(rule: Rule, settings: Settings, resources: Resources) -> None:
    """Refuse a rule that the chosen engine cannot run.

    A rule that approximates a continuous model, such as Lenia, is also refused if whole-number
    states are too coarse for its parameters.
    """
    rule._definition.require_accurate()
    resources.engine_for(rule, resources.job(rule, torus_for(rule, settings)))


def classify_batch(
    rules: Sequence[Rule], settings: Settings, resources: Resources, keep_series: bool = False
) -> Iterator[Classification]:
    """Classify some rules: in one batch if the engine can, and otherwise one after another.

    All get the first rule's torus and soups, so they must be alike, as Life-like rules are. The
    settings must have a size. `keep_series` keeps the measures over time, for plots.
    """
    torus = torus_for(rules[0], settings)
    cell_count = twin_soups(rules[0], settings).size
    jobs = [resources.job(rule, torus) for rule in rules]
    if can_batch_jobs(ENGINES.get(resources.engine), jobs, cell_count):
        groups = [rules]
    else:
        groups = [[rule] for rule in rules]
    for group in groups:
        evidence = gather_evidence(group, settings, resources, keep_series)
        yield from classifications(group, evidence, settings, resources)


def _classify_one(settings: Settings, resources: Resources, rule: Rule) -> Classification:
    """One task of a comparison, which may run in a worker process."""
    (result,) = classify_batch(
        [rule], with_torus_size(settings, torus_needs(rule)), resources, keep_series=True
    )
    return result
