"""Running a sweep, whether Python, a job file or the command line asks for it.

A sweep gives a verdict on many rules, under every combination of the soups' size, density and
random seed. The rules come as "spaces": texts that each stand for one rule or many.

However a sweep is asked for, its settings become a `Document`, which `run_sweep` checks and runs.
The rows stream to a CSV table, and the result and every picture are then read back from that table.
"""

import itertools
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cellauto._analysis.classify.sweep import Sweep
from cellauto._analysis.classify.sweep_csv import read_results
from cellauto._core.rule import RuleLike
from cellauto._engines.resources import Resources
from cellauto._jobs.many_rules import (
    KeyOverride,
    build_document,
    expand_spaces,
    files_written,
    one_or_many,
    spaces_as_text,
    table_path,
)
from cellauto._jobs.outputs import check_and_locate_outputs, check_sweep_output
from cellauto._jobs.sweep.model import SweepExperiment
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.files import PathLike, require_writable
from cellauto._support.progress import Progress, silent
from cellauto._support.registry import ENGINES
from cellauto._support.results import TabularResult

# The arguments that do not set the key of their own name under `sweep`.
_KEY_PATHS = {
    "size": ["sweep", "sizes"],
    "density": ["sweep", "densities"],
    "random_seed": ["sweep", "random_seeds"],
    "engine": ["engine"],
}


@dataclass(frozen=True, slots=True)
class SweepResult(TabularResult):
    """How many rows a sweep has, how many of each verdict, and the files that it wrote.

    `records()` has a row for each rule and combination of settings.
    """

    rows: int
    resumed: int  # rows that an earlier run had written
    verdicts: dict[str, int]
    outputs: list[str]


def sweep(
    space: RuleLike | Iterable[RuleLike],
    *,
    output: PathLike | Iterable[PathLike] = (),
    out_dir: PathLike = ".",
    sample: int | None = None,
    size: int | Iterable[int] | None = None,
    density: float | str | Iterable[float] | None = None,
    generations: int | None = None,
    soups: int | None = None,
    random_seed: int | Iterable[int] | None = None,
    engine: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SweepResult:
    """Classify every rule of a space under every setting, as `cellauto sweep` does.

    `space` is "life-like", "elementary", "catalogue", "LEAST..MOST", "around:RULE", a rule, a list
    of those, or an experiment file; or with a `sample`, "generations" or "isotropic". `output`
    names a .csv, from which the same call resumes after a stop, and any atlas, plot or film.
    The soups' defaults are those of `compare`.
    """
    given = {
        "sample": sample,
        "generations": generations,
        "soups": soups,
        "engine": engine,
        "size": _list_or_text(size),
        "density": _list_or_text(density),
        "random_seed": _list_or_text(random_seed),
    }
    outputs = [str(path) for path in one_or_many(output)]
    document = open_sweep(spaces_as_text(space), given, outputs, label=str)
    return run_sweep(document, Path(out_dir), workers, scheduler, keep_records=True)


def _list_or_text(value: Any) -> Any:
    """Make an argument a list, but leave text such as "0.1..0.5" for the settings to read."""
    return value if isinstance(value, str | None) else one_or_many(value)


def open_sweep(
    spaces: list[str], given: Mapping[str, Any], outputs: list[str], label: Callable[[str], str]
) -> Document:
    """The document of a sweep of some spaces, or of one job file, with the caller's settings.

    `label` turns the name of a setting in `given` into what the user calls it, such as a flag.
    """
    overrides = [
        KeyOverride(_KEY_PATHS.get(name, ["sweep", name]), value, label(name))
        for name, value in given.items()
    ]
    overrides.append(KeyOverride(["outputs"], outputs or None, label("output")))
    return build_document("sweep", SweepExperiment, spaces, overrides)


def run_sweep(
    document: Document,
    out_dir: Path,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    keep_records: bool = False,
) -> SweepResult:
    """Check a sweep's document and run it. Its result holds the rows only with `keep_records`."""
    with document.at():
        experiment = SweepExperiment.checked(document.data)
    outputs = check_and_locate_outputs(experiment.outputs, document, out_dir, check_sweep_output)
    paths = [Path(output.path) for output in outputs]
    kept_table = table_path(paths, "sweep")
    planned_sweep = _plan_sweep(experiment, document)
    for path in paths:
        require_writable(path)

    with tempfile.TemporaryDirectory() as scratch:
        table = kept_table or Path(scratch, "results.csv")
        resumed = planned_sweep.run(table, workers, scheduler, progress)
        verdicts = Counter(row.verdict for row in read_results(table))
        records = [row.record() for row in read_results(table)] if keep_records else []
    if pictures := [output for output in outputs if output.extension != ".csv"]:
        from cellauto._reports.sweeps import write_sweep

        title = experiment.title or ""
        settings = vars(experiment.sweep)
        write_sweep(table, pictures, title, settings, Resources(experiment.engine), progress)
    return SweepResult(
        rows=verdicts.total(),
        resumed=resumed,
        verdicts=dict(verdicts),
        outputs=files_written(kept_table, paths),
        _records=records,
    )


def _plan_sweep(experiment: SweepExperiment, document: Document) -> Sweep:
    """List the rules and every combination of the settings, within the limit on rows."""
    spec = experiment.sweep
    rows_per_rule = len(spec.sizes) * len(spec.densities) * len(spec.random_seeds)
    with document.at("sweep"):  # before the sample is drawn, which can take long
        limits.SWEEP_ROWS.check((spec.sample or 1) * rows_per_rule)
    rules = expand_spaces(document, "sweep", spec.rules, spec.sample, spec.random_seeds[0])
    with document.at("engine"):
        ENGINES.get(experiment.engine)
    with document.at("sweep"):
        limits.SWEEP_ROWS.check(len(rules) * rows_per_rule)
        combinations = itertools.product(spec.sizes, spec.densities, spec.random_seeds)
        settings = [spec.settings(*combination) for combination in combinations]
        return Sweep(rules, settings, experiment.engine)
