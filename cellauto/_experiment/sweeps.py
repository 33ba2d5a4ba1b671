"""Running a sweep that an experiment file or the command line describes."""

from __future__ import annotations

import itertools
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from cellauto import _limits
from cellauto._analysis.results import read_results
from cellauto._analysis.spaces import rules_in, sample_of
from cellauto._analysis.sweep import Sweep
from cellauto._analysis.trial import Settings
from cellauto._errors import CellautoError, whole_number
from cellauto._experiment.document import Document
from cellauto._experiment.model import VERSION, Version
from cellauto._experiment.outputs import located_outputs
from cellauto._experiment.sources import experiment_file, is_experiment
from cellauto._fields import Count, Fields, Positive, Share, as_list, parse_number
from cellauto._files import draft_beside, staged, writing
from cellauto._progress import Progress
from cellauto._render.options import Output
from cellauto._render.recipes import embed

_DENSITY_STEP = 0.05
_FLAGS = {"sizes": "--size", "densities": "--density", "random_seeds": "--random-seed"}


def _listed(value: Any) -> Any:
    return value.split(",") if isinstance(value, str) else as_list(value)


def _densities(value: Any) -> Any:
    if not (isinstance(value, str) and ".." in value):
        return _listed(value)
    low, high = (parse_number(end, 0, 1) for end in value.split("..", 1))
    if low > high:
        raise CellautoError(f"a range runs from low to high, as in {high:g}..{low:g}.")
    steps = int((high - low) / _DENSITY_STEP + 1e-9)
    return [round(low + step * _DENSITY_STEP, 6) for step in range(steps + 1)]


class SweepSpec(Fields):
    """Every rule is classified under every combination of the settings."""

    rules: Annotated[list[str], BeforeValidator(as_list)] = Field(min_length=1)
    sample: Positive | None = None
    sizes: Annotated[list[Positive | None], BeforeValidator(_listed)] = Field([None], min_length=1)
    densities: Annotated[list[Share], BeforeValidator(_densities)] = Field([0.5], min_length=1)
    random_seeds: Annotated[list[Count], BeforeValidator(_listed)] = Field([0], min_length=1)
    soups: Positive = 5
    generations: Count = 1000


class SweepExperiment(Fields):
    """A sweep over rules and soups."""

    version: Version = VERSION
    title: str | None = None
    sweep: SweepSpec
    outputs: Annotated[list[Output], BeforeValidator(as_list)] = Field(default_factory=list)


@dataclass(frozen=True, slots=True)
class SweepResult:
    rows: int
    resumed: int  # rows that an earlier run had written
    verdicts: dict[str, int]
    outputs: list[str]


def open_sweep(
    spaces: list[str], flags: dict[str, str], outputs: list[str]
) -> tuple[Document, Path]:
    document, folder = Document({"sweep": {"rules": spaces}}), Path()
    if len(spaces) == 1 and is_experiment(spaces[0]):
        path = experiment_file(Path(spaces[0]))
        document, folder = Document.read(path), path.parent
        if not (isinstance(document.data, dict) and isinstance(document.data.get("sweep"), dict)):
            raise CellautoError(
                f"{path} has no `sweep:` section. Add one, like `sweep: {{rules: [Life, Seeds], "
                "densities: [0.2, 0.5]}`, or use `cellauto run`."
            )
    for key, value in flags.items():
        document.override(_FLAGS.get(key, f"--{key}"), value, "sweep", key)
    if outputs:
        document.data["outputs"] = outputs
        document.flags.update({("outputs", i, "path"): "-o" for i in range(len(outputs))})
    return document, folder


def run_sweep(
    document: Document,
    folder: Path,
    out_dir: Path,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> SweepResult:
    with document.at():
        experiment = SweepExperiment.checked(document.data)
    if workers is not None:
        whole_number(workers, "--workers", 1, 1024)
    paths = [
        Path(o.path) for o in located_outputs(experiment.outputs, document, out_dir, _check_output)
    ]
    tables = [path for path in paths if path.suffix.lower() == ".csv"]
    if len(tables) > 1:
        raise CellautoError("a sweep streams to one .csv file. Leave the others out.")
    sweep = _sweep(experiment.sweep, document, folder)
    for path in set(paths) - set(tables):
        draft_beside(path).unlink()  # find out now whether it can be written

    with tempfile.TemporaryDirectory() as scratch:
        # An atlas or a plot alone still gets its table beside it, so that the sweep can go on.
        table = (
            tables or [path.with_suffix(".csv") for path in paths] or [Path(scratch, "results.csv")]
        )[0]
        resumed = sweep.run(table, workers, scheduler, progress)
        verdicts = Counter(row["verdict"] for row in read_results(table))
    for path in paths:
        if path not in tables:
            _draw(table, path, experiment, progress)
    written = dict.fromkeys([table, *paths] if paths else [])
    return SweepResult(len(sweep), resumed, dict(verdicts), list(map(str, written)))


def _draw(table: Path, path: Path, experiment: SweepExperiment, progress: Progress) -> None:
    from cellauto._reports.atlas import write_atlas
    from cellauto._reports.sweep_plots import write_sweep_plot

    title, extension = experiment.title or "", path.suffix.lower()
    with staged(path) as draft, writing(path):
        if extension == ".html":
            write_atlas(table, draft, title, progress)
        else:
            write_sweep_plot(table, draft, title)
        embed(
            draft,
            extension,
            {"kind": "sweep", "title": title, "sweep": experiment.sweep.model_dump()},
        )


def _check_output(output: Output) -> None:
    if (
        Path(output.path).suffix.lower() not in (".csv", ".html", ".png")
        or len(output.model_fields_set) > 1
    ):
        raise CellautoError(
            "a sweep writes a .csv, an .html atlas or a .png plot, with no options."
        )


def _sweep(spec: SweepSpec, document: Document, folder: Path) -> Sweep:
    rules: list[str] = []
    for index, space in enumerate(spec.rules):
        with document.at("sweep", "rules", index):
            rules += rules_in(str(folder / space) if space.lower().endswith(".rule") else space)
            _limits.SWEEP_ROWS.check(len(rules))
    rules = list(dict.fromkeys(rules))
    with document.at("sweep", "sample"):
        rules = sample_of(rules, spec.sample, spec.random_seeds[0]) if spec.sample else rules
    with document.at("sweep"):
        _limits.SWEEP_ROWS.check(
            len(rules) * len(spec.sizes) * len(spec.densities) * len(spec.random_seeds)
        )
        grid = itertools.product(spec.sizes, spec.densities, spec.random_seeds)
        return Sweep(
            rules, [Settings(size, d, spec.generations, spec.soups, seed) for size, d, seed in grid]
        )
