"""`run_experiment`: running a document as one run or as a study, whichever it describes."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cellauto._engines.resources import Resources
from cellauto._jobs.kinds import job_kind
from cellauto._jobs.opening import open_experiment
from cellauto._jobs.request import Request
from cellauto._jobs.run.model import read_experiment
from cellauto._jobs.run.result import RunResult
from cellauto._simulation.sources import PatternMeasure
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.files import PathLike
from cellauto._support.limits import DEFAULT_MEMORY


def run_experiment(
    path: PathLike | Mapping[str, Any],
    out_dir: PathLike = ".",
    *,
    threads: int | None = None,
    memory: int | str = DEFAULT_MEMORY,
    checkpoint: PathLike | None = None,
    measures: Mapping[str, PatternMeasure] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
) -> RunResult:
    """Run an experiment or a study, and write its outputs in `out_dir`.

    `path` is a file, a shipped example's name, or a mapping with the keys of such a file.
    With a `checkpoint` file the run is saved as it goes, and the same call resumes from there.

    `measures` adds your own by name: each takes a `Pattern`, and gives a number or None.
    They are measured afresh on each call, since a function may have changed unseen. If yours have
    not, `resume=True` keeps the numbers that a study's table or the checkpoint holds for them.

    A study is shared between `workers` processes, or run by the Dask `scheduler` at that address.
    Its result is a `StudyResult`.
    """
    if not isinstance(path, Mapping | str | os.PathLike):
        raise CellautoError(f"an experiment is a path or a mapping, not {short_repr(path)}.")
    document = Document.of(path) if isinstance(path, Mapping) else open_experiment(path)
    request = Request(
        out_dir=Path(out_dir),
        resources=Resources(threads=threads, memory=memory),
        checkpoint=None if checkpoint is None else Path(checkpoint),
        measures={} if measures is None else measures,
        workers=workers,
        scheduler=scheduler,
        resume=resume,
    )
    return run_document(document, request)


def run_document(document: Document, request: Request) -> RunResult:
    """Do the run or the study that a document describes. Only the code for that is imported.

    A single run with an output that only studies write, such as a summary, is a study of one run.
    """
    if job_kind(document) != "study":
        experiment = read_experiment(document)
        if not any(output.needs_study for output in experiment.outputs):
            from cellauto._jobs.run.job import run_once

            return run_once(experiment, document, request)
    from cellauto._jobs.study.job import run_study

    return run_study(document, request)
