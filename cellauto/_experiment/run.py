"""Running an experiment from start to finish."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

from cellauto._errors import CellautoError
from cellauto._experiment.assembly import set_up
from cellauto._experiment.checkpoint.runner import Checkpoint
from cellauto._experiment.comparing import check_output, compared, is_report
from cellauto._experiment.document import Document
from cellauto._experiment.fate import run_length, warn_of_edges
from cellauto._experiment.model import SETTLED, Experiment
from cellauto._experiment.outputs import located_outputs
from cellauto._experiment.overrides import Overrides
from cellauto._experiment.results import RunResult, result_of
from cellauto._experiment.sources import experiment_file, open_source
from cellauto._files import PathLike, user_path
from cellauto._limits import DEFAULT_MEMORY
from cellauto._progress import Progress, silent
from cellauto._render.options import Output
from cellauto._render.recording import Recording
from cellauto._render.runner import Runner
from cellauto._simulation import Simulation


@dataclass(frozen=True, slots=True)
class Means:
    """What the machine lends to a run. None of it changes the result."""

    threads: int | None = None
    memory: int | str = DEFAULT_MEMORY
    progress: Progress = silent
    checkpoint: Path | None = None


def run_experiment(
    path: PathLike,
    out_dir: PathLike = ".",
    *,
    threads: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
    checkpoint: PathLike | None = None,
) -> RunResult:
    """Run an experiment file, or a shipped example by name, and write its outputs in `out_dir`.

    With a `checkpoint` file the run is saved as it goes, and the same call goes on from there.
    """
    file = experiment_file(user_path(path))
    means = Means(threads, memory, checkpoint=None if checkpoint is None else Path(checkpoint))
    return run_document(Document.read(file), file.parent, Path(out_dir), means)


def run_document(document: Document, folder: Path, out_dir: Path, means: Means) -> RunResult:
    experiment = _experiment_in(document)
    length = 0 if experiment.generations == SETTLED else experiment.generations
    check = partial(check_output, generations=length)
    outputs = located_outputs(experiment.outputs, document, out_dir, check)
    setup = set_up(experiment, document, folder)
    with document.at("engine"):
        simulations = [
            Simulation(setup.seed, rule, setup.grid, experiment.engine, means.threads, means.memory)
            for rule in setup.rules
        ]
    seed, title = simulations[0].pattern, experiment.title or ""
    generations, fate = run_length(experiment, seed, means.progress)
    runner = _runner(means.checkpoint, outputs, simulations, generations)

    reports, comparison, captions = list(filter(is_report, outputs)), None, []
    if experiment.rules or reports:
        with document.at("compare"):
            comparison = compared(experiment, setup, means.progress)
    verdicts = [result.verdict for result in comparison or []]
    if experiment.rules:
        captions = [f"{name}: {verdict}" for name, verdict in zip(setup.names, verdicts)]

    def write_reports() -> None:
        if comparison and reports:
            from cellauto._reports.comparison import write_comparison

            write_comparison(comparison, reports, title, generations, means.progress)

    recorded = [index for index, output in enumerate(outputs) if not is_report(output)]
    with runner.guarding():
        Recording(
            simulations, generations, captions, title, means.progress, experiment.probes, runner
        ).write(
            [outputs[index] for index in recorded],
            lambda nth: document.at("outputs", recorded[nth], "path"),
            write_reports,
        )
    warn_of_edges(setup, seed, generations)
    runs = [result_of(*each, experiment.probes) for each in zip_longest(simulations, verdicts)]
    paths = [output.path for output in outputs]
    return replace(runs[0], outputs=paths, runs=runs if experiment.rules else [], **fate)


def _experiment_in(document: Document) -> Experiment:
    if isinstance(document.data, dict) and "sweep" in document.data:
        raise CellautoError(f"{document.name} describes a sweep. Run it with `cellauto sweep`.")
    with document.at():
        return Experiment.checked(document.data)


def _runner(
    checkpoint: Path | None, outputs: list[Output], simulations: list[Simulation], generations: int
) -> Runner:
    if checkpoint is None:
        return Runner()
    if user_path(checkpoint).resolve() in (Path(output.path).resolve() for output in outputs):
        raise CellautoError("the checkpoint and an output have one name. Change one of them.")
    return Checkpoint(checkpoint, simulations, generations)


def starting_worlds(source: str, flags: Overrides) -> tuple[Experiment, list[Simulation]]:
    """What `run` would start from, for commands that do something else with it."""
    document, folder = open_source(source)
    flags.apply(document)
    experiment = _experiment_in(document)
    setup = set_up(experiment, document, folder)
    return experiment, [Simulation(setup.seed, rule, setup.grid) for rule in setup.rules]
