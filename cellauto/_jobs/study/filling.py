"""Finding a study's tables, and doing the runs that they lack.

A table is a CSV file of measured rows. A study has one for each `Timing` that its outputs need,
which is the set of generations at which each run gives a row. The timing None means one row at the
end of each run, and that table always exists.

`tables_for` opens the tables. `fill` shares the missing runs among workers, and adds their rows to
every table as they finish.
"""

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
from cellauto._jobs.study.tasks import RunSpec, TableSpec, TaskBatcher, Timing, run_task
from cellauto._measures.meter import require_distinct
from cellauto._measures.recorders import summary_columns
from cellauto._support.errors import RunError
from cellauto._support.workers import GO_ON, parallel_map

Tables = dict[Timing | None, RunTable]


def tables_for(
    plan: Plan, schema: StudySchema, outputs: list[StudyOutput], request: Request, held: ExitStack
) -> tuple[Tables, dict[int, list[Path]]]:
    """Open a table for each timing. Return them, and the paths of the outputs that are tables.

    If an output is a single CSV file of rows, that file serves as the table, and its path is
    returned under the output's index. Any other table is a hidden file beside the first output.
    The tables stay locked against other jobs until `held` closes.
    """
    _require_distinct_columns(plan, schema)
    tables = {}
    paths_by_output = {}
    for timing in dict.fromkeys([None, *(output.timing for output in outputs)]):
        readers = [
            output for output in outputs if output.timing == timing and output.kind != "film"
        ]
        measures = list(schema.columns)
        if timing and all(output.kind == "plot" for output in readers):
            measures = list(dict.fromkeys(output.measure for output in readers))
        table = RunTable(plan, schema, TableSpec(tuple(measures), timing), request)
        # An output with placeholders (`blanks`) in its path stands for many files.
        csv_output = next(
            (output for output in readers if output.kind == "rows" and not output.blanks), None
        )
        if csv_output:
            path = csv_output.path_for(0)
            paths_by_output[csv_output.index] = [path]
        else:
            beside = outputs[0].path_for(0, 0) if outputs else _scratch_folder(held) / "runs"
            table_hash = zlib.crc32(repr((table.header, timing)).encode())
            path = beside.with_name(f".{beside.stem[:40]}.{table_hash:08x}.csv")
        held.enter_context(table.opened(path, hidden=csv_output is None))
        tables[timing] = table
    return tables, paths_by_output


def _require_distinct_columns(plan: Plan, schema: StudySchema) -> None:
    """Refuse a measure that would share a name with another column, in the rows or the summary."""
    names = [*(axis.key for axis in plan.axes), "random_seed", "generation", *BOOKKEEPING]
    for columns in schema.columns.values():
        for column in columns:
            names += summary_columns(column)
    with plan.document.at("measures"):
        require_distinct(name.lower() for name in names)


def _scratch_folder(held: ExitStack) -> Path:
    return Path(held.enter_context(tempfile.TemporaryDirectory()))


def fill(tables: Sequence[RunTable], plan: Plan, request: Request, kept: bool) -> int:
    """Do the runs that some table lacks, and say how many were finished already.

    `kept` says whether the tables outlast a stop, so that a message can offer to resume.
    """
    # For each run, whether every table has its rows.
    finished = np.logical_and.reduce([table.finished for table in tables])
    with ExitStack() as appending:
        for table in tables:
            appending.enter_context(table.appending())
        _run_missing(tables, plan, finished, request, kept)
    return int(finished.sum())


def _run_missing(
    tables: Sequence[RunTable], plan: Plan, finished: Array, request: Request, kept: bool
) -> None:
    done = int(finished.sum())
    # Runs are shared between processes, so each gets one thread unless it is the only one.
    threads = request.resources.threads or (None if plan.runs - done == 1 else 1)
    work = partial(run_task, [table.reading for table in tables], request.measures)
    batcher = TaskBatcher()  # which groups short runs, to send them to a worker together
    tasks = batcher.of(_missing_runs(plan, finished, threads))
    request.progress("Running", done, plan.runs)
    try:
        with closing(parallel_map(work, tasks, request.workers, request.scheduler)) as results:
            for result in results:
                batcher.learn_from(result)
                for index, table in enumerate(tables):
                    table.add({run: rows[index] for run, rows in result.records.items()})
                done += len(result.records)
                request.progress("Running", done, plan.runs)
                if result.failure:
                    advice = f" {_how_to_resume(done, request)}" if kept and done else ""
                    raise RunError(result.failure + advice)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(_how_to_resume(done, request) if kept else "") from None


def _how_to_resume(done: int, request: Request) -> str:
    if request.measures:
        return f"{done:,} runs are done. If your measures stay the same, resume=True keeps them."
    return f"{done:,} runs are done. {GO_ON}"


def _missing_runs(plan: Plan, finished: Array, threads: int | None) -> Iterator[RunSpec]:
    """The runs that are not `finished`, in order. A case is loaded only if it has such a run."""
    for number, is_finished in enumerate(finished.reshape(plan.cases, -1)):  # [case, repeat]
        if is_finished.all():
            continue
        case = plan.case(number)
        resources = replace(case.assembly.resources, threads=threads)
        case = replace(case, assembly=replace(case.assembly, resources=resources))
        for repeat in np.flatnonzero(~is_finished).tolist():
            yield RunSpec(number * len(is_finished) + repeat, case, plan.seeds[repeat])
