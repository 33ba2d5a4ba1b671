"""Running an experiment from start to finish."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from cellauto._engines.resources import Resources
from cellauto._jobs.outputs import located_outputs
from cellauto._jobs.request import Request, is_study
from cellauto._jobs.run.assembly import worlds_of
from cellauto._jobs.run.checkpoint.runner import Checkpoint
from cellauto._jobs.run.comparing import check_output, compared, is_report
from cellauto._jobs.run.endings import check_ending, run_length, warn_of_edges
from cellauto._jobs.run.measuring import checked_measures, source_of
from cellauto._jobs.run.model import SETTLED, Experiment
from cellauto._jobs.run.result import RunResult, result_of, with_records
from cellauto._jobs.run.starting import experiment_in
from cellauto._jobs.sources import open_experiment
from cellauto._measures.recorders import FinalRowRecorder
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.loop import record
from cellauto._outputs.options import Output
from cellauto._outputs.paths import filled
from cellauto._simulation.runner import Runner
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import PatternMeasure
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.files import PathLike, user_path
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
    With a `checkpoint` file the run is saved as it goes, and the same call goes on from there.
    `measures` adds your own by name: each takes a `Pattern`, and gives a number or None.
    They are measured afresh on each call, since a function may have changed unseen. If yours have
    not, `resume=True` keeps the numbers that a study's table or the checkpoint holds for them.
    A study is shared between `workers` processes, or run by the Dask `scheduler` at that address.
    """
    if not isinstance(path, Mapping | str | os.PathLike):
        raise CellautoError(f"an experiment is a path or a mapping, not {short_repr(path)}.")
    document = Document.of(path) if isinstance(path, Mapping) else open_experiment(path)
    saved = None if checkpoint is None else Path(checkpoint)
    resources = Resources(threads=threads, memory=memory)
    own = {} if measures is None else measures
    request = Request(Path(out_dir), resources, saved, own, workers, scheduler, resume)
    return run_document(document, request)


def run_document(document: Document, request: Request) -> RunResult:
    if is_study(document) or any(o.needs_study for o in experiment_in(document).outputs):
        from cellauto._jobs.study.job import run_study

        return run_study(document, request)
    if request.scheduler:
        raise CellautoError(
            "a scheduler runs a study, and this is one run. Add `repeats` or `vary`."
        )
    return _run_once(experiment_in(document), document, request)


def _run_once(experiment: Experiment, document: Document, request: Request) -> RunResult:
    if "generations" not in experiment.given:  # a sheet says how far to run
        sheets = (moment for output in experiment.outputs for moment in output.sheet)
        experiment = experiment.changed(generations=max([experiment.generations, *sheets]))
    progress, title = request.progress, experiment.title or ""
    length = 0 if experiment.generations == SETTLED else experiment.generations
    outputs = _located(experiment, length, document, request)  # checked before anything is loaded
    assemblies, sims = worlds_of(experiment, document, request.resources)
    if assemblies[0].experiment.random_seed != experiment.random_seed:  # the seed has its own
        experiment = experiment.changed(random_seed=assemblies[0].experiment.random_seed)
        outputs = _located(experiment, length, document, request)
    labels = [" ".join(panel.label.split()) for panel in experiment.rules or ()]
    rules = (name for each in assemblies for name in each.names)
    titles = [label or rule for rule, label in zip_longest(rules, labels)]
    check_ending(experiment, (start := sims[0].copy()).rule, document)
    source = source_of(experiment, sims, length, request.measures)
    names = checked_measures(source, document)
    generations, ending = run_length(experiment, start, progress)
    runner = _runner(request, outputs, sims, generations)

    reports, comparison = list(filter(is_report, outputs)), None
    if experiment.rules or reports:
        with document.at("compare"):
            comparison = compared(assemblies, titles, progress)
    verdicts = [result.verdict for result in comparison or []]
    captions = [own or f"{r.name}: {r.verdict}" for r, own in zip(comparison or [], labels)]
    labels = labels if any(labels) else []
    source = replace(
        source, generations=generations, captions=captions, labels=labels, runner=runner
    )
    outcome = FinalRowRecorder(source, names, experiment.average_from)

    def place(output: Output) -> AbstractContextManager[None]:
        return document.at("outputs", outputs.index(output), "path")

    with runner.guarding(), Drafts() as drafts:
        recorded = [output for output in outputs if not is_report(output)]
        written = record(source, recorded, drafts, progress, place, [outcome])
        if comparison and reports:
            from cellauto._reports.comparison import write_comparison

            write_comparison(comparison, reports, drafts, title, generations, progress)
    if assemblies[0].placed:  # a soup, or a file that brings its grid, was meant for that grid
        warn_of_edges(start, generations)
    runs = []
    for world, (sim, verdict) in enumerate(zip_longest(sims, verdicts)):
        named = {"rule": titles[world]} if experiment.rules else {}
        row = named | {"random_seed": sim._job.random_seed} | outcome.records(world)[0]
        runs.append(result_of(sim, verdict, experiment.probes, row))
    order = {output.path: index for index, output in enumerate(outputs)}
    paths = sorted([*written, *(o.path for o in reports)], key=lambda p: order.get(p, len(order)))
    first = replace(runs[0], outputs=paths, runs=runs if experiment.rules else [], **ending)
    return with_records(first, runs)


def _located(
    experiment: Experiment, generations: int, document: Document, request: Request
) -> list[Output]:
    """The outputs, checked, with their whole paths."""
    blanks = {"random_seed": experiment.random_seed}
    outputs = [output.changed(path=filled(output.path, blanks)) for output in experiment.outputs]
    check = partial(check_output, generations=generations)
    return located_outputs(outputs, document, request.out_dir, check)


def _runner(
    request: Request, outputs: list[Output], simulations: list[Simulation], generations: int
) -> Runner:
    checkpoint = request.checkpoint
    if checkpoint is None:
        return Runner()
    if user_path(checkpoint).resolve() in (Path(output.path).resolve() for output in outputs):
        raise CellautoError("the checkpoint and an output have one name. Change one of them.")
    return Checkpoint(checkpoint, simulations, generations, request.resume)
