"""Doing a single run of an experiment, from its checked settings to its outputs and its result.

`_Run` does it in three steps. Its constructor checks the experiment and starts a simulation for
each rule. `classify_rules` finds the rules' verdicts, if captions or reports need them; a report is
an output that shows verdicts rather than the run. `execute` runs the output loop.

Everything that can be checked is checked before the first step, and the cheapest things first.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from cellauto._core.forms import uniform_successors
from cellauto._core.rule import is_stochastic
from cellauto._jobs.outputs import check_and_locate_outputs
from cellauto._jobs.request import Request
from cellauto._jobs.run.assembly import Assembly, assemble_panels
from cellauto._jobs.run.comparing import check_output, compare_experiment_rules, is_report
from cellauto._jobs.run.model import SETTLED, Experiment
from cellauto._jobs.run.preparation import (
    check_ending,
    check_measures,
    find_ending,
    make_source,
)
from cellauto._jobs.run.result import RunResult, result_of
from cellauto._measures.recorders import FinalRowRecorder
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.loop import record
from cellauto._outputs.options import Output
from cellauto._outputs.paths import fill_placeholders
from cellauto._simulation.runner import Runner
from cellauto._simulation.simulation import Simulation
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, warn
from cellauto._support.files import user_path
from cellauto._support.results import Row

if TYPE_CHECKING:
    from cellauto._analysis.classify.compare import Comparison


def run_once(experiment: Experiment, document: Document, request: Request) -> RunResult:
    """Run an experiment that is not a study, and write its outputs."""
    if request.scheduler:
        raise CellautoError(
            "a scheduler runs a study, and this is one run. Add `repeats` or `vary`."
        )
    run = _Run(_extend_for_contact_sheets(experiment), document, request)
    run.classify_rules()
    return run.execute()


class _Run:
    """One run of an experiment. Making it checks the experiment and starts its simulations."""

    def __init__(self, experiment: Experiment, document: Document, request: Request) -> None:
        self._document = document
        self._request = request
        self._outputs = _locate_outputs(experiment, document, request)  # before anything is loaded
        # An assembly is an experiment with its rules, grid and seed loaded. Panels may share one.
        self._assemblies, sims = assemble_panels(experiment, document, request.resources)
        random_seed = self._assemblies[0].experiment.random_seed
        if random_seed != experiment.random_seed:
            # A saved pattern brought its own random seed, which the outputs' paths may include.
            experiment = experiment.changed(random_seed=random_seed)
            self._outputs = _locate_outputs(experiment, document, request)
        self._experiment = experiment

        # A panel's label is the user's, and may be empty. Its name is the label or else its rule's.
        self._labels = [" ".join(panel.label.split()) for panel in experiment.rules or ()]
        rule_names = [name for assembly in self._assemblies for name in assembly.names]
        self._names = [label or name for name, label in zip_longest(rule_names, self._labels)]

        self._start = sims[0].copy()
        check_ending(experiment, self._start.rule, document)
        self._source = make_source(experiment, sims, _known_length(experiment), request.measures)
        self._measures = check_measures(self._source, document)
        self._ending = find_ending(experiment, self._start, request.progress)
        self._runner = _choose_runner(request, self._outputs, sims, self._ending.generations)
        self._reports = [output for output in self._outputs if is_report(output)]
        self._comparison: Comparison | None = None

    def classify_rules(self) -> None:
        """Classify the rules on soups, if panels need their verdicts or an output reports them."""
        if self._experiment.rules or self._reports:
            with self._document.at("compare"):
                self._comparison = compare_experiment_rules(
                    self._assemblies, self._names, self._request.progress
                )

    def execute(self) -> RunResult:
        """Run the simulations, write every output, and report how the run ended."""
        generations = self._ending.generations
        progress = self._request.progress
        source = replace(
            self._source,
            generations=generations,
            captions=self._captions(),
            labels=self._labels if any(self._labels) else [],
            runner=self._runner,
        )
        final_row = FinalRowRecorder(source, self._measures, self._experiment.average_from)
        with self._runner.guard_run(), Drafts() as drafts:
            outputs = [output for output in self._outputs if not is_report(output)]
            written = record(source, outputs, drafts, progress, self._at_output, [final_row])
            if self._comparison and self._reports:
                from cellauto._reports.comparison import write_comparison

                write_comparison(
                    self._comparison, self._reports, drafts, source.title, generations, progress
                )
        if _is_placed_on_foreign_grid(self._assemblies[0]):
            _warn_if_edges_interfere(self._start, generations)
        paths = [*written, *(report.path for report in self._reports)]
        return self._result(final_row, _in_listed_order(paths, self._outputs))

    def _captions(self) -> list[str]:
        """Each panel's label or, if it has none, its rule and verdict."""
        return [
            label or f"{result.name}: {result.verdict}"
            for result, label in zip(self._comparison or [], self._labels)
        ]

    def _at_output(self, output: Output) -> AbstractContextManager[None]:
        """A context in which errors name an output's line."""
        return self._document.at("outputs", self._outputs.index(output), "path")

    def _result(self, final_row: FinalRowRecorder, paths: list[str]) -> RunResult:
        """The first world's result, with what belongs to the whole run added to it."""
        has_panels = bool(self._experiment.rules)
        verdicts = [result.verdict for result in self._comparison or []]
        runs = []
        for world, (sim, verdict) in enumerate(zip_longest(self._source.simulations, verdicts)):
            row: Row = {"rule": self._names[world]} if has_panels else {}
            row["random_seed"] = self._source.random_seed(world)
            row |= final_row.records(world)[0]
            runs.append(result_of(sim, verdict, self._experiment.probes, row))
        return replace(
            runs[0],
            outputs=paths,
            runs=runs if has_panels else [],
            lifespan=self._ending.lifespan,
            census=self._ending.census,
            names=self._ending.names,
            _records=[row for run in runs for row in run.records()],
        )


def _extend_for_contact_sheets(experiment: Experiment) -> Experiment:
    """Without `generations`, run at least as far as the last generation on any contact sheet.

    A contact sheet is a still that shows the generations under its `sheet` option side by side.
    """
    if "generations" in experiment.given:
        return experiment
    shown = [generation for output in experiment.outputs for generation in output.sheet]
    return experiment.changed(generations=max([experiment.generations, *shown]))


def _known_length(experiment: Experiment) -> int:
    """The number of generations, or 0 if that is not known until the pattern has settled."""
    return 0 if experiment.generations == SETTLED else int(experiment.generations)


def _locate_outputs(experiment: Experiment, document: Document, request: Request) -> list[Output]:
    """Check the outputs, and give each its full path, with {random_seed} filled in."""
    placeholder_values = {"random_seed": experiment.random_seed}
    outputs = [
        output.changed(path=fill_placeholders(output.path, placeholder_values))
        for output in experiment.outputs
    ]
    check = partial(check_output, generations=_known_length(experiment))
    return check_and_locate_outputs(outputs, document, request.out_dir, check)


def _choose_runner(
    request: Request, outputs: list[Output], simulations: list[Simulation], generations: int
) -> Runner:
    """A checkpoint if the caller asked for one, and otherwise a plain runner."""
    checkpoint = request.checkpoint
    if checkpoint is None:
        return Runner()
    if user_path(checkpoint).resolve() in (Path(output.path).resolve() for output in outputs):
        raise CellautoError("the checkpoint and an output have one name. Change one of them.")
    from cellauto._jobs.run.checkpoint.runner import Checkpoint

    return Checkpoint(checkpoint, simulations, generations, request.resume)


def _in_listed_order(paths: Sequence[str], outputs: Sequence[Output]) -> list[str]:
    """Sort written files as the experiment lists them.

    The many files from a path with a placeholder, such as `frame-{generation}.png`, come last.
    """
    order = {output.path: index for index, output in enumerate(outputs)}
    return sorted(paths, key=lambda path: order.get(path, len(order)))


def _is_placed_on_foreign_grid(assembly: Assembly) -> bool:
    """Whether the seed is patterns alone, put on a grid that they were not made for.

    A soup, an array, or a file that brings its grid is meant to meet that grid's edges.
    """
    # An item with no `pattern` is a soup, and one that `stays` has its own position on the grid.
    return assembly.grid is not None and all(
        item.pattern and not item.stays and not item.pattern.grid for item in assembly.seed
    )


def _warn_if_edges_interfere(start: Simulation, generations: int) -> None:
    """Warn if the run would have gone differently on the infinite plane."""
    if is_stochastic(start.rule) or uniform_successors(start.rule.form)[0]:
        return  # only a deterministic rule that leaves empty space empty can be compared
    from cellauto._objects.edges import first_edge_effect

    age = first_edge_effect(start, generations)
    if age is not None:
        warn(
            f"The grid's edge has changed the pattern's fate by generation {age:,}. "
            "Enlarge the grid, or leave it out for the infinite plane."
        )
