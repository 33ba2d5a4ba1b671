"""Means over the repeats, and the tables that are made from a study's rows."""

import csv
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from cellauto._jobs.study.outputs import StudyOutput
from cellauto._jobs.study.plan import Plan
from cellauto._jobs.study.table import RunTable, as_cells
from cellauto._measures.recorders import Means, Record
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.options import Output
from cellauto._support import limits
from cellauto._support.files import reporting_write_errors

Point = tuple[int, int]  # a case, and a generation if there are several to a run
Summary = dict[Point, Means]


def summary_of(table: RunTable, plan: Plan) -> Summary:
    return _summaries(table, plan, ((None, *each) for each in table.records()))[None]


def summaries_for(wanted: StudyOutput, table: RunTable) -> dict[Path, Summary]:
    return _summaries(table, wanted.plan, _by_file(wanted, table))


def _summaries(
    table: RunTable, plan: Plan, rows: Iterable[tuple[Any, int, Record]]
) -> dict[Any, Summary]:
    files: dict[Any, Summary] = defaultdict(lambda: defaultdict(lambda: Means(table.columns)))
    for file, run, record in rows:
        generation = int(record["generation"] or 0) if table.reading.timing else 0
        files[file][plan.case_of(run), generation].add(record)
    return {file: dict(sorted(summary.items())) for file, summary in files.items()}


def _by_file(wanted: StudyOutput, table: RunTable) -> Iterator[tuple[Path, int, Record]]:
    path_for, seen = lru_cache(4096)(wanted.path_for), set()
    seeds = 1 if "random_seed" in wanted.blanks else len(wanted.plan.seeds)
    for run, record in table.records():
        generation = record["generation"] if "generation" in wanted.blanks else None
        seen.add(path := path_for(run - run % seeds if wanted.blanks else 0, generation))
        limits.FILES.check(len(seen))
        yield path, run, record


def summary_rows(summary: Summary, plan: Plan) -> list[dict[str, Any]]:
    return [plan.settings(case) | means.row() for (case, _), means in summary.items()]


def write_summaries(wanted: StudyOutput, table: RunTable, drafts: Drafts) -> list[Path]:
    for path, summary in (summaries := summaries_for(wanted, table)).items():
        rows = list(map(as_cells, summary_rows(summary, wanted.plan)))
        _add_rows(drafts.open(Output(path=str(path))), path, list(rows[0]), rows)
    return list(summaries)


def write_rows(wanted: StudyOutput, table: RunTable, drafts: Drafts) -> list[Path]:
    """Share a table's rows out between files."""
    opened: dict[Path, Path] = {}
    for path, group in itertools.groupby(_by_file(wanted, table), lambda each: each[0]):
        if path not in opened:
            opened[path] = drafts.open(Output(path=str(path)))
        rows = (row for _, run, record in group for row in table.rows_for(run, [record]))
        _add_rows(opened[path], path, table.header, rows)
    return list(opened)


def _add_rows(
    draft: Path, path: Path, header: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    with reporting_write_errors(path), draft.open("a", encoding="utf-8", newline="") as file:
        lines = csv.DictWriter(file, header, extrasaction="ignore", lineterminator="\n")
        if not file.tell():
            lines.writeheader()
        lines.writerows(rows)
