"""Running an experiment from start to finish."""

from dataclasses import dataclass, field
from pathlib import Path

from cellauto._core.box import Box
from cellauto._errors import CellautoError
from cellauto._experiment.document import Document
from cellauto._experiment.model import Experiment
from cellauto._experiment.setup import set_up
from cellauto._experiment.sources import experiment_file
from cellauto._files import PathLike
from cellauto._progress import Progress, silent
from cellauto._render.options import Output
from cellauto._render.recording import Recording, exporter_for
from cellauto._simulation import DEFAULT_MEMORY, Simulation


@dataclass(frozen=True, slots=True)
class RunResult:
    """How a run ended. With several rules these are the first one's, and `runs` has each."""

    rule: str
    engine: str
    generation: int
    population: int
    box: Box | None
    outputs: list[str]
    runs: "list[RunResult]" = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Means:
    """What the machine lends to a run. None of it changes the result."""

    threads: int | None = None
    memory: int | str = DEFAULT_MEMORY
    progress: Progress = silent


def run_experiment(
    path: PathLike,
    out_dir: PathLike = ".",
    *,
    threads: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
) -> RunResult:
    """Run an experiment file, or a shipped example by name, and write its outputs in `out_dir`."""
    file = experiment_file(Path(path))
    return run_document(Document.read(file), file.parent, Path(out_dir), Means(threads, memory))


def run_document(document: Document, folder: Path, out_dir: Path, means: Means) -> RunResult:
    with document.at():
        experiment = Experiment.checked(document.data)
    outputs = _located_outputs(experiment, document, out_dir)
    setup = set_up(experiment, document, folder)
    with document.at("engine"):
        simulations = [
            Simulation(setup.seed, rule, setup.grid, experiment.engine, means.threads, means.memory)
            for rule in setup.rules
        ]
    captions = setup.names if experiment.rules else []
    recording = Recording(
        simulations, experiment.generations, captions, experiment.title or "", means.progress
    )
    recording.write(outputs, lambda index: document.at("outputs", index, "path"))

    paths = [output.path for output in outputs]
    runs = [_result(simulation, [], []) for simulation in simulations] if experiment.rules else []
    return _result(simulations[0], paths, runs)


def _result(sim: Simulation, outputs: list[str], runs: list[RunResult]) -> RunResult:
    pattern = sim.pattern
    return RunResult(
        str(sim.rule), sim.engine, sim.generation, pattern.population, pattern.box, outputs, runs
    )


def _located_outputs(experiment: Experiment, document: Document, out_dir: Path) -> list[Output]:
    """The outputs with their folder. A file from a stranger may write nowhere else."""
    outputs: dict[Path, Output] = {}
    for index, output in enumerate(experiment.outputs):
        with document.at("outputs", index, "path"):
            exporter_for(output)
            if "\0" in output.path:
                raise CellautoError("a file name cannot hold a null character.")
            path = out_dir / output.path
            typed = ("outputs", index, "path") in document.flags
            if not typed and not path.resolve().is_relative_to(out_dir.resolve()):
                raise CellautoError(
                    f"{output.path} lies outside the output folder. Use a path within it, and "
                    "choose the folder with --out-dir."
                )
            if path.resolve() in outputs:
                raise CellautoError(
                    f"{output.path} is listed twice. Give each output its own name."
                )
        outputs[path.resolve()] = output.model_copy(update={"path": str(path)})
    return list(outputs.values())
