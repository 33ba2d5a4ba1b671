"""Finding a study's tables, and doing the runs that they lack."""

import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from cellauto._core.box import Array
from cellauto._jobs.request import Request
from cellauto._jobs.study.outputs import StudyOutput
from cellauto._jobs.study.plan import Plan
from cellauto._jobs.study.schema import StudySchema
from cellauto._jobs.study.table import BOOKKEEPING, RunTable
from cellauto._jobs.study.tasks import Reading, RunSpec, TaskBatcher, Timing, measured
from cellauto._measures.meter import require_distinct
from cellauto._measures.recorders import summary_columns
from cellauto._support.errors import RunError
from cellauto._support.files import locked
from cellauto._support.workers import GO_ON, parallel_map

Tables = dict[Timing | None, RunTable]


def tables_for(
    plan: Plan, survey: StudySchema, wanted: list[StudyOutput], request: Request, held: ExitStack
) -> tuple[Tables, dict[int, list[Path]]]:
    """A table for each timing, and the outputs that are those very tables. The others are hidden.

    No other job can write to them until `held` closes.
    """
    columns = [column for own in survey.columns.values() for column in own]
    with plan.document.at("measures"):
        keys = [*(axis.key for axis in plan.axes), "random_seed", "generation", *BOOKKEEPING]
        require_distinct(n.lower() for n in keys + [n for c in columns for n in summary_columns(c)])
    tables, named = {}, {}
    for timing in dict.fromkeys([None, *(each.timing for each in wanted)]):
        users = [each for each in wanted if each.timing == timing and each.kind != "film"]
        measures = list(survey.columns)
        if timing and all(each.kind == "plot" for each in users):
            measures = list(dict.fromkeys(each.measure for each in users))
        table = RunTable(plan, survey, Reading(tuple(measures), timing), request)
        user = next((each for each in users if each.kind == "rows" and not each.blanks), None)
        if user:
            path = user.path_for(0)
            named[user.index] = [path]
        else:
            beside = wanted[0].path_for(0, 0) if wanted else _scratch(held) / "runs"
            mark = zlib.crc32(repr((table.header, timing)).encode())
            path = beside.with_name(f".{beside.stem[:40]}.{mark:08x}.csv")
        held.enter_context(locked(path))
        table.take_stock(path, hidden=user is None)
        tables[timing] = table
    return tables, named


def _scratch(held: ExitStack) -> Path:
    return Path(held.enter_context(tempfile.TemporaryDirectory()))


def fill(tables: Sequence[RunTable], plan: Plan, request: Request, kept: bool) -> int:
    """Do the runs that some table lacks, and say how many there was no need for."""
    with ExitStack() as growing:
        for table in tables:
            growing.enter_context(table.growing())
        return _run_missing(tables, plan, request, kept)


def _run_missing(tables: Sequence[RunTable], plan: Plan, request: Request, kept: bool) -> int:
    finished = np.logical_and.reduce([table.finished for table in tables])
    done = resumed = int(finished.sum())
    threads = request.resources.threads or (None if plan.runs - done == 1 else 1)
    work = partial(measured, [table.reading for table in tables], request.measures)
    tasks = (portions := TaskBatcher()).of(_trials(plan, finished, threads))
    request.progress("Running", done, plan.runs)
    try:
        with closing(parallel_map(work, tasks, request.workers, request.scheduler)) as results:
            for result in results:
                portions.learn_from(result)
                for index, table in enumerate(tables):
                    table.add({run: each[index] for run, each in result.records.items()})
                request.progress("Running", done := done + len(result.records), plan.runs)
                if result.failure:
                    rows = f" {_how_to_go_on(done, request)}" if kept and done else ""
                    raise RunError(result.failure + rows)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(_how_to_go_on(done, request) if kept else "") from None
    return resumed


def _how_to_go_on(done: int, request: Request) -> str:
    if request.measures:
        return f"{done:,} runs are done. If your measures stay the same, resume=True keeps them."
    return f"{done:,} runs are done. {GO_ON}"


def _trials(plan: Plan, finished: Array, threads: int | None) -> Iterator[RunSpec]:
    for number, own in enumerate(finished.reshape(plan.cases, -1)):
        if not own.all():
            case = plan.case(number)
            resources = replace(case.assembly.resources, threads=threads)
            case = replace(case, assembly=replace(case.assembly, resources=resources))
            for index in map(int, np.flatnonzero(~own)):
                yield RunSpec(number * len(own) + index, case, plan.seeds[index])
