"""Doing a study's runs and measuring them, in this process or in a worker.

A task is a list of runs that is sent to a worker in one piece. Each run is stepped once, and gives
its rows for all of the study's tables. A table is a CSV file of some measures at some generations,
and a `Record` is the numbers in one of its rows. `own_measures` are the user's functions.
"""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cellauto._jobs.run.model import SETTLED
from cellauto._jobs.run.preparation import find_ending, make_source
from cellauto._jobs.study.plan import Case
from cellauto._measures.meter import Meter
from cellauto._measures.recorders import FinalRowRecorder, Record, TimeSeriesRecorder
from cellauto._outputs.loop import feed
from cellauto._outputs.options import Output
from cellauto._simulation.sources import PatternMeasure, Simulations
from cellauto._support.errors import CellautoError

_SECONDS_PER_TASK = 0.1
_MAX_RUNS_PER_TASK = 256
_ENDLESS_SIDE = 256  # what an endless side counts as, in the cost of a run
_MAX_GENERATIONS_IN_COST = 2**40  # so that a cost fits in a float


class Timing(NamedTuple):
    """The generations at which a table has a row for each run, as an output's options give them."""

    every: int  # generations between rows
    growth: float  # above 1, the gaps between rows grow geometrically
    stepwise: bool = False  # count births and deaths over the last step, not since the row before

    def moments(self, generations: int) -> Iterator[int]:
        """The generations that get a row, in a run of this length."""
        return Output(every=self.every, growth=self.growth).moments(generations)


class TableSpec(NamedTuple):
    """What one table needs from each run: which measures, and when."""

    measures: tuple[str, ...]
    timing: Timing | None  # None for one row, at the end of the run


class RunSpec(NamedTuple):
    """One run of a study, with all that a worker needs to do it."""

    number: int
    case: Case
    random_seed: int


class TaskResult(NamedTuple):
    """The rows that a task gave, and how long it took. It stops at the first run that fails."""

    records: dict[int, list[list[Record]]]  # by the run's number: its rows for each table
    failure: str | None  # the message for that run
    seconds: float
    cost: int  # the estimated work of its runs, from `_cost_of`


def start_run(
    case: Case, random_seed: int, own_measures: Mapping[str, PatternMeasure]
) -> Simulations:
    """Start one run of a case, as a source that knows how far to go."""
    experiment = case.assembly.experiment
    simulations = case.assembly.simulations(random_seed)
    generations = find_ending(experiment, simulations[0]).generations
    return make_source(experiment, simulations, generations, own_measures)


def run_task(
    tables: Sequence[TableSpec], own_measures: Mapping[str, PatternMeasure], runs: Sequence[RunSpec]
) -> TaskResult:
    """Do one task. A failure is returned and not raised, so that the runs before it are kept."""
    started = time.monotonic()
    records = {}
    failure = None
    for number, case, random_seed in runs:
        try:
            source = start_run(case, random_seed, own_measures)
            recorders = [_recorder_for(table, source, case) for table in tables]
            feed(source, recorders)
        except (CellautoError, MemoryError) as error:
            failure = describe_failure(case, random_seed, error)
            break
        records[number] = [recorder.records() for recorder in recorders]
    return TaskResult(records, failure, time.monotonic() - started, sum(map(_cost_of, runs)))


def describe_failure(case: Case, random_seed: int, error: Exception) -> str:
    """The message for a run that failed, which names the run by its values."""
    values = f"{case}, random_seed={random_seed}".lstrip(", ")
    return f"the run with {values} failed: {str(error) or 'memory ran out.'}"


def _recorder_for(table: TableSpec, source: Simulations, case: Case) -> TimeSeriesRecorder:
    if table.timing is None:
        return FinalRowRecorder(source, table.measures, case.assembly.experiment.average_from)
    meter = Meter(source, table.measures, table.timing.stepwise)
    return TimeSeriesRecorder(meter, table.timing.moments(source.generations))


def _cost_of(run: RunSpec) -> int:
    """A run's cells times its generations, which is roughly in proportion to its time."""
    grid = run.case.assembly.grid
    width, height = (grid.width, grid.height) if grid else (None, None)
    generations = run.case.assembly.experiment.generations
    steps = 1 if generations == SETTLED else min(generations, _MAX_GENERATIONS_IN_COST) + 1
    return int((width or _ENDLESS_SIDE) * (height or _ENDLESS_SIDE) * steps)


class TaskBatcher:
    """Groups runs into tasks of about `_SECONDS_PER_TASK` each.

    That is long enough to repay sending a task, and so short that little is lost if the study is
    killed. Tasks have one run each at first, and are then sized by the speed of the last to finish.
    """

    def __init__(self) -> None:
        self._target_cost = 0.0

    def learn_from(self, result: TaskResult) -> None:
        """Size the coming tasks by how long this one took."""
        self._target_cost = result.cost * _SECONDS_PER_TASK / max(result.seconds, 1e-6)

    def of(self, runs: Iterable[RunSpec]) -> Iterator[list[RunSpec]]:
        """Yield the runs as tasks. Each is made only when it is asked for."""
        task = []
        cost = 0
        for run in runs:
            task.append(run)
            cost += _cost_of(run)
            if cost >= self._target_cost or len(task) == _MAX_RUNS_PER_TASK:
                yield task
                task = []
                cost = 0
        if task:
            yield task
