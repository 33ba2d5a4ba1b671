"""Running a search, whether Python, a job file or the command line asks for it.

A search runs many random soups until they settle, and counts the objects that they leave. However
it is asked for, its settings become a `Document`, which `run_search` checks and runs.

The results go to a CSV table, from which a stopped search resumes, and to any HTML pages. A search
of one rule gives a row for each object found. A search of many gives a row for each rule. A "space"
is text that stands for one rule or many, such as "Life" or "life-like".
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypedDict, Unpack, overload

from cellauto._analysis.search.checkpoint import SearchCheckpoint
from cellauto._analysis.search.hauls import DEFAULT_SYMMETRY, SoupSequence
from cellauto._analysis.search.many_rules import MultiRuleSearch, RuleSearchResult
from cellauto._analysis.search.one_rule import extend_search
from cellauto._analysis.search.results import Findings, SearchResult, make_search_result
from cellauto._core.catagolue import ROW
from cellauto._core.rule import Rule, RuleLike, is_stochastic, require_deterministic
from cellauto._jobs.many_rules import (
    KeyOverride,
    build_document,
    expand_spaces,
    files_written,
    is_named_by_text,
    one_or_many,
    spaces_as_text,
    table_path,
)
from cellauto._jobs.outputs import check_and_locate_outputs, check_search_output
from cellauto._jobs.search.model import SearchExperiment, SearchSpec
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.options import Output
from cellauto._rules.families.functions import RuleFunction
from cellauto._rules.for_analysis import parse_analysis_rule
from cellauto._rules.parsing import resolve_rule
from cellauto._rules.spaces import LIFE_LIKE, is_space, rule_in_space, rules_in
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, short_repr, warn
from cellauto._support.files import PathLike, locked, require_writable
from cellauto._support.progress import Progress, silent


class _SearchKeywords(TypedDict, total=False):
    """The keyword-only arguments of `search`, for its overloads."""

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
    **settings: Unpack[_SearchKeywords],
) -> SearchResult: ...
@overload
def search(
    rule: list[Any],
    soups: int = ...,
    symmetry: str = ...,
    root: str = ...,
    **settings: Unpack[_SearchKeywords],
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
    rules, or a space as for `sweep`, gives a row for each rule instead. `output` names a .csv or
    an .html page. The same call resumes from the .csv after a stop, or extends it to more soups.
    """
    is_list = one_or_many(rule) != [rule]
    spaces = spaces_as_text(rule) if is_list or isinstance(rule, os.PathLike) else [rule]
    given = {"soups": soups, "symmetry": symmetry, "root": root, "sample": sample}
    outputs = [str(path) for path in one_or_many(output)]
    document = open_search(spaces, given, outputs, label=str)
    return run_search(document, Path(out_dir), workers, scheduler, many=is_list)


def open_search(
    spaces: list[Any], given: Mapping[str, Any], outputs: list[str], label: Callable[[str], str]
) -> Document:
    """The document of a search of some spaces, or of one job file, with the caller's settings.

    `label` turns the name of a setting in `given` into what the user calls it, such as a flag.
    """
    overrides = [KeyOverride(["search", name], value, label(name)) for name, value in given.items()]
    overrides.append(KeyOverride(["outputs"], outputs or None, label("output")))
    return build_document("search", SearchExperiment, spaces, overrides)


def run_search(
    document: Document,
    out_dir: Path,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    many: bool = False,
) -> SearchResult | RuleSearchResult:
    """Check a search's document and run it. `many` asks for a row for each rule, even of one."""
    with document.at():
        experiment = SearchExperiment.checked(document.data)
    spec = experiment.search
    outputs = check_and_locate_outputs(experiment.outputs, document, out_dir, check_search_output)
    job = SearchJob(experiment, outputs, workers, scheduler, progress)
    if many or _names_many_rules(spec):
        return job.search_many_rules(_searchable_rules(spec, document))
    with document.at("search", "rules", 0):
        rule = _resolve_single_rule(spec.rules[0], document)
        _require_searchable(rule, spec)
    return job.search_one_rule(rule)


class SearchJob:
    """A checked search with its files, which can be run on one rule or on many."""

    def __init__(
        self,
        experiment: SearchExperiment,
        outputs: Sequence[Output],
        workers: int | None,
        scheduler: str | None,
        progress: Progress,
    ) -> None:
        self._spec = experiment.search
        self._title = experiment.title or ""
        paths = [Path(output.path) for output in outputs]
        self._table = table_path(paths, "search")
        self._files = files_written(self._table, paths)
        self._pages = [output for output in outputs if output.extension == ".html"]
        self._workers = workers
        self._scheduler = scheduler
        self._progress = progress

    def search_one_rule(self, rule: Rule) -> SearchResult:
        """Count the objects in one rule's soups, resuming from the table if there is one."""
        self._require_writable()
        spec = self._spec
        soups = SoupSequence(rule, spec.symmetry, spec.root)
        with locked(self._table) if self._table else nullcontext():
            checkpoint = SearchCheckpoint(self._table) if self._table else None
            findings = checkpoint.earlier(soups, spec.soups) if checkpoint else Findings(soups)
            resumed = findings.haul.soups  # how many soups an earlier call had searched
            extend_search(
                findings, spec.soups, checkpoint, self._workers, self._scheduler, self._progress
            )
        result = make_search_result(findings, resumed, self._files)
        if self._pages:
            from cellauto._reports.finds import finds_page

            page = finds_page(result, self._title, self._progress)
            self._write_pages(page, [str(rule)] if is_named_by_text(rule) else [], many=False)
        return result

    def search_many_rules(self, rules: list[str]) -> RuleSearchResult:
        """Search the same soups under each rule, skipping those that the table already has."""
        self._require_writable()
        spec = self._spec
        rule_search = MultiRuleSearch(rules, spec.soups, spec.symmetry, spec.root)
        with tempfile.TemporaryDirectory() as scratch:
            table = self._table or Path(scratch, "a.csv")
            by_rule, resumed = rule_search.run(
                table, self._workers, self._scheduler, self._progress
            )
        if self._pages:
            from cellauto._reports.search_atlas import search_atlas

            soups = f"{spec.soups:,} soups of symmetry {spec.symmetry}, from the root {spec.root}"
            page = search_atlas(
                by_rule, self._title, soups, self._workers, self._scheduler, self._progress
            )
            self._write_pages(page, spec.rules, many=True)
        # These pass Conway's test: their soups settle, last long and leave spaceships.
        passing = [rule for rule, statistics in by_rule.items() if statistics.conway]
        records = [rule_search.record(rule, statistics) for rule, statistics in by_rule.items()]
        return RuleSearchResult(len(by_rule), resumed, passing, self._files, _records=records)

    def _require_writable(self) -> None:
        for path in self._files:
            require_writable(Path(path))

    def _write_pages(self, page: bytes, rules: list[Any], many: bool) -> None:
        """Write a page to each .html output, with a recipe from which `replay` can make it again.

        `rules` is empty for a rule that no text names, such as a function. Then there is no recipe.
        """
        settings = vars(self._spec) | {"rules": rules}
        recipe = {"kind": "search", "title": self._title, "search": settings, "many": many}
        with Drafts() as drafts:
            for output in self._pages:
                drafts.write(output, page, lambda: recipe if rules else None)


def _names_many_rules(spec: SearchSpec) -> bool:
    first = spec.rules[0]
    if spec.sample or len(spec.rules) > 1:
        return True
    return isinstance(first, str) and is_space(first)


def _resolve_single_rule(given: Any, document: Document) -> Rule:
    try:
        rule = resolve_rule(given, folder=document.folder)
    except CellautoError:
        if isinstance(given, str):
            rules_in(given)  # raises a better error, which suggests the names of spaces too
        raise
    if rule.grid:
        raise CellautoError(f"soups are searched on the infinite plane. Leave out :{rule.grid}.")
    return parse_analysis_rule(rule)


def _require_searchable(rule: Rule, spec: SearchSpec) -> None:
    require_deterministic(rule, "a search")
    rule._definition.require_accurate()
    if rule.one_dimensional and spec.symmetry not in (DEFAULT_SYMMETRY, ROW):
        raise CellautoError(
            f"{rule} is one-dimensional, so its soups have no symmetry. Leave it out."
        )


def _searchable_rules(spec: SearchSpec, document: Document) -> list[str]:
    """The text of each rule to search.

    Stochastic rules are left out with a warning. If there are no others, they are an error.
    """
    texts = expand_spaces(document, "search", spec.rules, spec.sample, random_seed=0)
    # Every Life-like rule can be searched, and there may be too many to parse quickly.
    to_check = {text: rule_in_space(text) for text in texts if not LIFE_LIKE.fullmatch(text)}
    stochastic = [text for text, rule in to_check.items() if is_stochastic(rule)]
    left_out = set(stochastic) if len(stochastic) < len(texts) else set()
    with document.at("search", "rules"):
        for text, rule in to_check.items():
            if text not in left_out:
                _require_searchable(rule, spec)
    if left_out:
        listed = short_repr(", ".join(stochastic), 200)
        warn(f"Rules with chance cannot be searched, and are left out: {listed}.")
    return [text for text in texts if text not in left_out]
