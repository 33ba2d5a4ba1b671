"""Doing a study's runs, a handful at a time, in this process or another."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cellauto._jobs.run.endings import run_length
from cellauto._jobs.run.measuring import source_of
from cellauto._jobs.run.model import SETTLED, Experiment
from cellauto._jobs.study.plan import Case
from cellauto._measures.meter import Meter
from cellauto._measures.recorders import FinalRowRecorder, Record, TimeSeriesRecorder
from cellauto._outputs.loop import feed
from cellauto._outputs.options import Output
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import PatternMeasure, Simulations
from cellauto._support.errors import CellautoError
from cellauto._support.progress import silent

_TASK_SECONDS, _MOST_RUNS_A_TASK = 0.1, 256
_USUAL_SIDE = 256


class Timing(NamedTuple):
    every: int
    growth: float
    stepwise: bool = False  # births are then in the last step, rather than since the row before

    def moments(self, generations: int) -> Iterator[int]:
        return Output(every=self.every, growth=self.growth).moments(generations)


class Reading(NamedTuple):
    """What one table wants of each run: a row at some moments or, with no timing, one in all."""

    measures: tuple[str, ...]
    timing: Timing | None


class RunSpec(NamedTuple):
    number: int
    case: Case
    random_seed: int


class Done(NamedTuple):
    """If a run failed, the records are of those before it."""

    records: dict[int, list[list[Record]]]  # by the run's number, for each reading
    failure: str | None
    seconds: float
    size: int


def length_of(experiment: Experiment, sim: Simulation) -> int:
    if experiment.generations == SETTLED:
        return run_length(experiment, sim.copy(), silent)[0]
    return int(experiment.generations)


def source_for(case: Case, random_seed: int, own: Mapping[str, PatternMeasure]) -> Simulations:
    sims, experiment = case.assembly.simulations(random_seed), case.assembly.experiment
    return source_of(experiment, sims, length_of(experiment, sims[0]), own)


def measured(
    readings: Sequence[Reading], own: Mapping[str, PatternMeasure], trials: Sequence[RunSpec]
) -> Done:
    records, failure, started = {}, None, time.monotonic()
    for number, case, random_seed in trials:
        try:
            source = source_for(case, random_seed, own)
            courses = [_course(source, reading, case) for reading in readings]
            feed(source, courses)
        except (CellautoError, MemoryError) as error:
            failure = f"{run_in_words(case, random_seed)} failed: {str(error) or 'memory ran out.'}"
            break
        records[number] = [course.records() for course in courses]
    return Done(records, failure, time.monotonic() - started, sum(map(_size, trials)))


def run_in_words(case: Case, random_seed: int) -> str:
    return "the run with " + f"{case}, random_seed={random_seed}".lstrip(", ")


def _course(source: Simulations, reading: Reading, case: Case) -> TimeSeriesRecorder:
    if reading.timing is None:
        return FinalRowRecorder(source, reading.measures, case.assembly.experiment.average_from)
    return TimeSeriesRecorder(
        Meter(source, reading.measures, reading.timing.stepwise),
        reading.timing.moments(source.generations),
    )


def _size(trial: RunSpec) -> int:
    """In proportion to its time, roughly."""
    grid, generations = trial.case.assembly.grid, trial.case.assembly.experiment.generations
    width, height = (grid.width, grid.height) if grid else (None, None)
    steps = 1 if generations == SETTLED else min(generations, 2**40) + 1
    return int((width or _USUAL_SIDE) * (height or _USUAL_SIDE) * steps)


class TaskBatcher:
    """Tasks long enough to be worth sending, and short enough that a kill loses little."""

    def __init__(self) -> None:
        self._size = 0.0

    def learn_from(self, done: Done) -> None:
        self._size = done.size * _TASK_SECONDS / max(done.seconds, 1e-6)

    def of(self, trials: Iterable[RunSpec]) -> Iterator[list[RunSpec]]:
        task, size = [], 0
        for trial in trials:
            task.append(trial)
            if (size := size + _size(trial)) >= self._size or len(task) == _MOST_RUNS_A_TASK:
                yield task
                task, size = [], 0
        yield from filter(None, [task])
