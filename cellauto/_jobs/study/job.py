"""Running a study from start to finish."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from operator import itemgetter
from pathlib import Path

from cellauto._jobs.request import Request
from cellauto._jobs.run.result import Row, RunResult, result_of
from cellauto._jobs.study.checks import checked_outputs, outputs_in
from cellauto._jobs.study.filling import Tables, fill, tables_for
from cellauto._jobs.study.outputs import StudyOutput
from cellauto._jobs.study.plan import Case, Plan
from cellauto._jobs.study.result import StudyResult
from cellauto._jobs.study.schema import StudySchema, surveyed
from cellauto._jobs.study.summary import (
    summaries_for,
    summary_of,
    summary_rows,
    write_rows,
    write_summaries,
)
from cellauto._jobs.study.table import RunTable
from cellauto._jobs.study.tasks import source_for
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.loop import feed, record
from cellauto._outputs.options import Output
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError


def run_study(document: Document, request: Request) -> StudyResult:
    if request.checkpoint:
        raise CellautoError("a study goes on from its own rows. Leave the checkpoint out.")
    plan = Plan(document, request.resources)
    outputs = outputs_in(plan.document)
    survey = surveyed(plan, outputs, request)
    wanted = checked_outputs(plan, survey, outputs, request.out_dir)
    with ExitStack() as held:
        tables, named = tables_for(plan, survey, wanted, request, held)
        resumed = fill(list(tables.values()), plan, request, kept=bool(wanted))
        with Drafts() as drafts:
            written = [
                str(path)
                for each in wanted
                for path in named.get(each.index) or _write(each, tables, survey, drafts, request)
            ]
        records = _records(tables[None], plan) if request.keep_records else []
        summary = summary_rows(summary_of(tables[None], plan), plan)
        for table in tables.values():
            if table.hidden:
                table.path.unlink(missing_ok=True)
    first = partial(_result_of, plan.case(0), plan.seeds[0])
    return StudyResult(first, written, records, summary, plan.runs, resumed)


def _write(
    wanted: StudyOutput, tables: Tables, survey: StudySchema, drafts: Drafts, request: Request
) -> Sequence[Path | str]:
    table, plan = tables[wanted.timing], wanted.plan
    if wanted.kind in ("rows", "summary"):
        return (write_rows if wanted.kind == "rows" else write_summaries)(wanted, table, drafts)
    from cellauto._jobs.study.films import film_of
    from cellauto._jobs.study.plots import chart_of
    from cellauto._outputs.render.charts import write_chart

    if wanted.kind == "plot":
        title, columns = (
            wanted.output.caption or str(plan.document.data.get("title") or ""),
            survey.columns[wanted.measure],
        )
        for path, summary in (summaries := summaries_for(wanted, table)).items():
            write_chart(chart_of(wanted, summary, columns, title), Output(path=str(path)), drafts)
        return list(summaries)
    paths = []
    for runs in wanted.groups():
        output = wanted.output.changed(path=str(wanted.path_for(runs[0])))
        paths += record(film_of(wanted, runs), [output], drafts, request.progress)
    return paths


def _records(table: RunTable, plan: Plan) -> list[Row]:
    return [plan.labels_of(run) | row for run, row in sorted(table.records(), key=itemgetter(0))]


def _result_of(case: Case, random_seed: int) -> RunResult:
    feed(source := source_for(case, random_seed, {}), [])
    return result_of(source.simulations[0], None, case.assembly.experiment.probes, {})
