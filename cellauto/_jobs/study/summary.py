"""Reading a study's finished table back: means over the repeats, and the CSV files made from it.

An output's path may name varied keys, the random seed or the generation, as in `{rule}.csv`. It
then stands for many files, and each row of the table belongs to one of them. The output's `blanks`
are the names of those placeholders.

A `Record` is the numbers of one row: its generation and its measured columns. A table with a
`timing` has rows at several generations of each run, and any other has one row for each run.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from cellauto._jobs.study.outputs import StudyOutput
from cellauto._jobs.study.plan import Plan
from cellauto._jobs.study.table import RunTable, as_cells
from cellauto._measures.recorders import ColumnMeans, Record
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.options import Output
from cellauto._support import limits
from cellauto._support.files import reporting_write_errors
from cellauto._support.tables import CSV_TEXT, write_csv

# The means for each case and generation, in order. With one row to a run, the generation is 0.
Summary = dict[tuple[int, int], ColumnMeans]
Group = TypeVar("Group")

_CACHED_PATHS = 4096


def summarise(table: RunTable, plan: Plan) -> Summary:
    """The means of a whole table."""
    rows = ((None, run, record) for run, record in table.records())  # all in one group, None
    return _summarise_groups(rows, table, plan)[None]


def summarise_by_file(output: StudyOutput, table: RunTable) -> dict[Path, Summary]:
    """The means that go in each of an output's files."""
    return _summarise_groups(_rows_with_paths(output, table), table, output.plan)


def summary_rows(summary: Summary, plan: Plan) -> list[dict[str, Any]]:
    """A summary as rows: each case's labels, and then its means."""
    return [plan.settings(case) | means.row() for (case, _), means in summary.items()]


def write_summaries(output: StudyOutput, table: RunTable, drafts: Drafts) -> list[Path]:
    """Write the files of an output with `view: summary`, and return their paths."""
    summaries = summarise_by_file(output, table)
    for path, summary in summaries.items():
        rows = [as_cells(row) for row in summary_rows(summary, output.plan)]
        draft = drafts.open(Output(path=str(path)))
        _append_rows(draft, path, list(rows[0]), rows)
    return list(summaries)


def write_rows(output: StudyOutput, table: RunTable, drafts: Drafts) -> list[Path]:
    """Copy each row of a table to the output's file that it belongs in, and return their paths."""
    draft_of: dict[Path, Path] = {}
    for path, group in itertools.groupby(_rows_with_paths(output, table), itemgetter(0)):
        if path not in draft_of:
            draft_of[path] = drafts.open(Output(path=str(path)))
        rows = (row for _, run, record in group for row in table.rows_for(run, [record]))
        _append_rows(draft_of[path], path, table.header, rows)
    return list(draft_of)


def _summarise_groups(
    rows: Iterable[tuple[Group, int, Record]], table: RunTable, plan: Plan
) -> dict[Group, Summary]:
    """A summary for each group, from rows that come with their group and their run's number."""
    summaries: dict[Group, Summary] = defaultdict(
        lambda: defaultdict(lambda: ColumnMeans(table.columns))
    )
    for group, run, record in rows:
        generation = int(record["generation"] or 0) if table.reading.timing else 0
        summaries[group][plan.case_of(run), generation].add(record)
    return {group: dict(sorted(summary.items())) for group, summary in summaries.items()}


def _rows_with_paths(output: StudyOutput, table: RunTable) -> Iterator[tuple[Path, int, Record]]:
    """Yield each row of a table, with the output's file for it and its run's number."""
    path_for = lru_cache(_CACHED_PATHS)(output.path_for)
    runs_per_path = 1 if "random_seed" in output.blanks else len(output.plan.seeds)
    paths = set()
    for run, record in table.records():
        # Runs that share a file all look up its path by the first of them, to hit the cache.
        first_run = run - run % runs_per_path if output.blanks else 0
        generation = record["generation"] if "generation" in output.blanks else None
        path = path_for(first_run, generation)
        paths.add(path)
        limits.FILES.check(len(paths))
        yield path, run, record


def _append_rows(
    draft: Path, path: Path, header: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    """Add rows to the draft of the file at `path`, after a header if they are its first."""
    with reporting_write_errors(path), draft.open("a", encoding="utf-8", **CSV_TEXT) as file:
        if not file.tell():
            write_csv(file, [header])
        write_csv(file, (map(row.get, header) for row in rows))
