"""Running a study from start to finish.

1. The plan lists the cases. Every case and every output is checked before anything runs.
2. The runs that the study's tables lack are done, and their rows stream into those tables.
3. Each summary and plot is read back from the tables, so a study that was stopped and resumed
   ends with the same files. A film runs again the few runs that it shows.

A table is a CSV file of measured rows. There is one for each timing, or set of generations, at
which the outputs need rows. A table that is not itself an output is hidden, and deleted at the end.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from operator import itemgetter
from pathlib import Path

from cellauto._jobs.request import Request
from cellauto._jobs.run.result import RunResult, result_of
from cellauto._jobs.study.checks import check_study_outputs, read_study_outputs
from cellauto._jobs.study.filling import Tables, fill, tables_for
from cellauto._jobs.study.outputs import StudyOutput
from cellauto._jobs.study.plan import Case, Plan
from cellauto._jobs.study.result import StudyResult
from cellauto._jobs.study.schema import StudySchema, check_cases
from cellauto._jobs.study.summary import (
    summarise,
    summarise_by_file,
    summary_rows,
    write_rows,
    write_summaries,
)
from cellauto._jobs.study.table import RunTable
from cellauto._jobs.study.tasks import start_run
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.loop import feed, record
from cellauto._outputs.options import Output
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError
from cellauto._support.progress import Progress
from cellauto._support.results import Row


def run_study(document: Document, request: Request) -> StudyResult:
    """Run a study, or resume it from its tables, and write its outputs."""
    if request.checkpoint:
        raise CellautoError("a study goes on from its own rows. Leave the checkpoint out.")
    plan = Plan(document, request.resources)
    listed_outputs = read_study_outputs(plan.document)
    schema = check_cases(plan, listed_outputs, request)
    outputs = check_study_outputs(plan, schema, listed_outputs, request.out_dir)

    with ExitStack() as locks:
        tables, table_outputs = tables_for(plan, schema, outputs, request, locks)
        resumed = fill(list(tables.values()), plan, request, kept=bool(outputs))
        written: list[Path | str] = []
        with Drafts() as drafts:
            for output in outputs:
                if output.index in table_outputs:  # it is one of the tables, so it is complete
                    written += table_outputs[output.index]
                else:
                    written += _write_output(output, tables, schema, drafts, request.progress)
        final_rows = tables[None]  # the table with no timing has one row for each run
        records = _read_records(final_rows, plan) if request.keep_records else []
        summary = summary_rows(summarise(final_rows, plan), plan)
        for table in tables.values():
            if table.hidden:
                table.path.unlink(missing_ok=True)

    redo_first_run = partial(_run_for_result, plan.case(0), plan.seeds[0])
    paths = [str(path) for path in written]
    return StudyResult(redo_first_run, paths, records, summary, plan.runs, resumed)


def _write_output(
    output: StudyOutput, tables: Tables, schema: StudySchema, drafts: Drafts, progress: Progress
) -> Sequence[Path | str]:
    """Write the files that one output stands for, and return their paths."""
    table = tables[output.timing]
    if output.kind == "rows":
        return write_rows(output, table, drafts)
    if output.kind == "summary":
        return write_summaries(output, table, drafts)
    if output.kind == "plot":
        return _write_plots(output, table, schema, drafts)
    return _write_films(output, drafts, progress)


def _write_plots(
    output: StudyOutput, table: RunTable, schema: StudySchema, drafts: Drafts
) -> list[Path]:
    from cellauto._jobs.study.plots import chart_of
    from cellauto._outputs.render.charts import write_chart

    title = output.output.caption or str(output.plan.document.data.get("title") or "")
    columns = schema.columns[output.measure]
    summaries = summarise_by_file(output, table)
    for path, summary in summaries.items():
        write_chart(chart_of(output, summary, columns, title), Output(path=str(path)), drafts)
    return list(summaries)


def _write_films(output: StudyOutput, drafts: Drafts, progress: Progress) -> list[str]:
    from cellauto._jobs.study.films import film_source

    paths = []
    for runs in output.groups():
        one_file = output.output.changed(path=str(output.path_for(runs[0])))
        paths += record(film_source(output, runs), [one_file], drafts, progress)
    return paths


def _read_records(table: RunTable, plan: Plan) -> list[Row]:
    """Each run's labels and numbers, in the order of the runs rather than as they finished."""
    return [plan.labels_of(run) | row for run, row in sorted(table.records(), key=itemgetter(0))]


def _run_for_result(case: Case, random_seed: int) -> RunResult:
    """Do one run again, with no measures, to see how it ends."""
    source = start_run(case, random_seed, {})
    feed(source, [])
    return result_of(source.simulations[0], None, case.assembly.experiment.probes, {})
