"""Running a sweep that an experiment file or the command line describes."""

import itertools
import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cellauto._analysis.classify.sweep import Sweep
from cellauto._analysis.classify.sweep_csv import read_results
from cellauto._core.rule import RuleLike
from cellauto._engines.resources import Resources
from cellauto._jobs.many_rules import (
    as_texts,
    document_for,
    rules_listed,
    several,
    table_among,
)
from cellauto._jobs.outputs import check_sweep_output, located_outputs
from cellauto._jobs.sweep.model import SweepExperiment
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.files import PathLike, require_writable
from cellauto._support.progress import Progress, silent
from cellauto._support.registry import ENGINES

_KEYS = {"size": "sizes", "density": "densities", "random_seed": "random_seeds"}


@dataclass(frozen=True, slots=True)
class SweepResult:
    """How many rows a sweep has, how many of each verdict, and the files that it wrote."""

    rows: int
    resumed: int  # rows that an earlier run had written
    verdicts: dict[str, int]
    outputs: list[str]
    _records: list[dict[str, Any]] = field(repr=False)

    def records(self) -> list[dict[str, Any]]:
        """A flat row for each rule and setting, as in the CSV and as `pandas.DataFrame` takes."""
        return list(map(dict, self._records))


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
    names a .csv, from which the same call goes on after a stop, and any atlas, plot or film.
    The soups' defaults are those of `compare`.
    """
    lists = {"size": size, "density": density, "random_seed": random_seed}
    given = {"sample": sample, "generations": generations, "soups": soups, "engine": engine} | {
        name: value if isinstance(value, str | None) else several(value)
        for name, value in lists.items()
    }
    document = open_sweep(as_texts(space), given, list(map(str, several(output))), str)
    return run_sweep(document, Path(out_dir), workers, scheduler, keep_records=True)


def open_sweep(
    spaces: list[str], given: Mapping[str, Any], outputs: list[str], label: Callable[[str], str]
) -> Document:
    """`label` turns the name of a value in `given` into what the user calls it."""
    keyed = {name: ["sweep", _KEYS.get(name, name)] for name in given} | {"engine": ["engine"]}
    values = [(keyed[name], value, label(name)) for name, value in given.items()]
    values.append((["outputs"], outputs or None, label("output")))
    return document_for("sweep", SweepExperiment, spaces, values)


def run_sweep(
    document: Document,
    out_dir: Path,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    keep_records: bool = False,
) -> SweepResult:
    with document.at():
        experiment = SweepExperiment.checked(document.data)
    outputs = located_outputs(experiment.outputs, document, out_dir, check_sweep_output)
    paths = [Path(output.path) for output in outputs]
    kept = table_among(paths, "a sweep")
    planned = _planned(experiment, document)
    for path in paths:
        require_writable(path)

    with tempfile.TemporaryDirectory() as scratch:
        table = kept or Path(scratch, "results.csv")
        resumed = planned.run(table, workers, scheduler, progress)
        verdicts = Counter(row.verdict for row in read_results(table))
        records = [row.record() for row in read_results(table)] if keep_records else []
    if pictures := [output for output in outputs if output.extension != ".csv"]:
        from cellauto._reports.sweeps import write_sweep

        title, settings = experiment.title or "", vars(experiment.sweep)
        write_sweep(table, pictures, title, settings, Resources(experiment.engine), progress)
    written = dict.fromkeys([table, *paths] if paths else [])
    return SweepResult(verdicts.total(), resumed, dict(verdicts), list(map(str, written)), records)


def _planned(experiment: SweepExperiment, document: Document) -> Sweep:
    spec = experiment.sweep
    varied: tuple[list[Any], ...] = spec.sizes, spec.densities, spec.random_seeds
    rows_a_rule = math.prod(map(len, varied))
    with document.at("sweep"):  # before the sample is drawn, which can take long
        limits.SWEEP_ROWS.check((spec.sample or 1) * rows_a_rule)
    rules = rules_listed(document, "sweep", spec.rules, spec.sample, spec.random_seeds[0])
    with document.at("engine"):
        ENGINES.get(experiment.engine)
    with document.at("sweep"):
        limits.SWEEP_ROWS.check(len(rules) * rows_a_rule)
        settings = [spec.settings(*each) for each in itertools.product(*varied)]
        return Sweep(rules, settings, experiment.engine)
