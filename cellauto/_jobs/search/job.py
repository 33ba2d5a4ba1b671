"""Running a search that Python, an experiment file or the command line describes."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack, overload

from cellauto._analysis.search.checkpoint import SearchCheckpoint
from cellauto._analysis.search.hauls import USUAL_SYMMETRY, Soups
from cellauto._analysis.search.many_rules import MultiRuleSearch, RuleSearchResult
from cellauto._analysis.search.one_rule import search_on
from cellauto._analysis.search.results import Findings, SearchResult, result_of
from cellauto._core.catagolue import ROW
from cellauto._core.rule import Rule, RuleLike, is_stochastic, require_deterministic
from cellauto._jobs.many_rules import (
    as_texts,
    document_for,
    has_text,
    rules_listed,
    several,
    table_among,
)
from cellauto._jobs.outputs import check_search_output, located_outputs
from cellauto._jobs.search.model import SearchExperiment, SearchSpec
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.options import Output
from cellauto._rules.families.functions import RuleFunction
from cellauto._rules.judged import rule_to_judge
from cellauto._rules.parsing import resolve_rule
from cellauto._rules.spaces import LIFE_LIKE, is_space, rule_in_space, rules_in
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, short_repr, warn
from cellauto._support.files import PathLike, locked, require_writable
from cellauto._support.progress import Progress, silent


class _Settings(TypedDict, total=False):
    sample: int | None
    output: PathLike | Iterable[PathLike]
    out_dir: PathLike
    workers: int | None
    scheduler: str | None


@overload
def search(
    rule: RuleLike | RuleFunction,
    soups: int = ...,
    symmetry: str = ...,
    root: str = ...,
    **settings: Unpack[_Settings],
) -> SearchResult: ...
@overload
def search(
    rule: list[Any],
    soups: int = ...,
    symmetry: str = ...,
    root: str = ...,
    **settings: Unpack[_Settings],
) -> RuleSearchResult: ...
def search(
    rule: Any,
    soups: int | None = None,
    symmetry: str | None = None,
    root: str | None = None,
    *,
    sample: int | None = None,
    output: PathLike | Iterable[PathLike] = (),
    out_dir: PathLike = ".",
    workers: int | None = None,
    scheduler: str | None = None,
) -> SearchResult | RuleSearchResult:
    """Run Catagolue's soups under a rule and count what they leave, as `cellauto search` does.

    By default there are 1,000 soups, with the symmetry "C1" and the root "cellauto". A list of
    rules, or a space as for `sweep`, gives a row for each rule instead. `output` names a .csv,
    from which the same call goes on after a stop or to more soups, or an .html page.
    """
    listed = several(rule) != [rule]
    spaces = as_texts(rule) if listed or isinstance(rule, os.PathLike) else [rule]
    given = {"soups": soups, "symmetry": symmetry, "root": root, "sample": sample}
    document = open_search(spaces, given, list(map(str, several(output))), str)
    return run_search(document, Path(out_dir), workers, scheduler, many=listed)


def open_search(
    spaces: list[Any], given: Mapping[str, Any], outputs: list[str], label: Callable[[str], str]
) -> Document:
    """`label` turns the name of a value in `given` into what the user calls it."""
    values = [(["search", name], value, label(name)) for name, value in given.items()]
    values.append((["outputs"], outputs or None, label("output")))
    return document_for("search", SearchExperiment, spaces, values)


def run_search(
    document: Document,
    out_dir: Path,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    many: bool = False,
) -> SearchResult | RuleSearchResult:
    """`many` asks for a row for each rule, even if there is only one."""
    with document.at():
        experiment = SearchExperiment.checked(document.data)
    spec, first = experiment.search, experiment.search.rules[0]
    outputs = located_outputs(experiment.outputs, document, out_dir, check_search_output)
    errand = SearchJob(experiment, outputs, workers, scheduler, progress)
    if many or spec.sample or spec.rules[1:] or (isinstance(first, str) and is_space(first)):
        return errand.survey(_rules(spec, document))
    with document.at("search", "rules", 0):
        rule = _searchable(_rule(first, document), spec)
    return errand.search(rule)


@dataclass
class SearchJob:
    experiment: SearchExperiment
    outputs: Sequence[Output]
    workers: int | None
    scheduler: str | None
    progress: Progress

    def __post_init__(self) -> None:
        paths = [Path(output.path) for output in self.outputs]
        self._table, self._title = table_among(paths, "a search"), self.experiment.title or ""
        self._written = list(map(str, dict.fromkeys([self._table, *paths] if paths else [])))
        self._pages = [output for output in self.outputs if output.extension == ".html"]
        self._sharing = self.workers, self.scheduler, self.progress

    def search(self, rule: Rule) -> SearchResult:
        spec = self._ready()
        soups = Soups(rule, spec.symmetry, spec.root)
        with locked(self._table) if self._table else nullcontext():
            keeper = SearchCheckpoint(self._table) if self._table else None
            findings = keeper.earlier(soups, spec.soups) if keeper else Findings(soups)
            resumed = findings.haul.soups
            search_on(findings, spec.soups, keeper, *self._sharing)
        result = result_of(findings, resumed, self._written)
        if self._pages:
            from cellauto._reports.finds import finds_page

            page = finds_page(result, self._title, self.progress)
            self._write(page, [str(rule)] if has_text(rule) else [], many=False)
        return result

    def survey(self, rules: list[str]) -> RuleSearchResult:
        spec = self._ready()
        survey = MultiRuleSearch(rules, spec.soups, spec.symmetry, spec.root)
        with tempfile.TemporaryDirectory() as scratch:
            found, resumed = survey.run(self._table or Path(scratch, "a.csv"), *self._sharing)
        if self._pages:
            from cellauto._reports.search_atlas import search_atlas

            soups = f"{spec.soups:,} soups of symmetry {spec.symmetry}, from the root {spec.root}"
            self._write(search_atlas(found, self._title, soups, *self._sharing), spec.rules, True)
        passing = [rule for rule, outlook in found.items() if outlook.conway]
        records = [survey.record(*item) for item in found.items()]
        return RuleSearchResult(len(found), resumed, passing, self._written, _records=records)

    def _ready(self) -> SearchSpec:
        for path in self._written:
            require_writable(Path(path))
        return self.experiment.search

    def _write(self, page: bytes, rules: list[Any], many: bool) -> None:
        """`rules` are for the recipe. Without any there is none."""
        settings = vars(self.experiment.search) | {"rules": rules}
        recipe = {"kind": "search", "title": self._title, "search": settings, "many": many}
        with Drafts() as drafts:
            for output in self._pages:
                drafts.write(output, page, lambda: recipe if rules else None)


def _rule(given: Any, document: Document) -> Rule:
    try:
        rule = resolve_rule(given, folder=document.folder)
    except CellautoError:
        if isinstance(given, str):
            rules_in(given)  # whose error knows the names of spaces too
        raise
    if rule.grid:
        raise CellautoError(f"soups are searched on the infinite plane. Leave out :{rule.grid}.")
    return rule_to_judge(rule)


def _searchable(rule: Rule, spec: SearchSpec) -> Rule:
    require_deterministic(rule, "a search")
    rule._definition.require_accurate()
    if rule.one_dimensional and spec.symmetry not in (USUAL_SYMMETRY, ROW):
        raise CellautoError(
            f"{rule} is one-dimensional, so its soups have no symmetry. Leave it out."
        )
    return rule


def _rules(spec: SearchSpec, document: Document) -> list[str]:
    """Those with chance are left out, unless that would leave none."""
    texts = rules_listed(document, "search", spec.rules, spec.sample, 0)
    others = {text: rule_in_space(text) for text in texts if not LIFE_LIKE.fullmatch(text)}
    chancy = [text for text, rule in others.items() if is_stochastic(rule)]
    left_out = set(chancy) if len(chancy) < len(texts) else set()
    with document.at("search", "rules"):
        for text, rule in others.items():
            if text not in left_out:
                _searchable(rule, spec)
    if left_out:
        listed = short_repr(", ".join(chancy), 200)
        warn(f"Rules with chance cannot be searched, and are left out: {listed}.")
    return [text for text in texts if text not in left_out]
