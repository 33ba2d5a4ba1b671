"""Checking every case before any runs, and learning what the tables will hold."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from cellauto._jobs.request import Request
from cellauto._jobs.run.identity import experiment_fingerprint
from cellauto._jobs.run.measuring import checked_measures, source_of
from cellauto._jobs.run.model import SETTLED
from cellauto._jobs.study.plan import Plan
from cellauto._measures.columns import columns_of, plotted
from cellauto._outputs.options import Output
from cellauto._patterns.fingerprints import fingerprint
from cellauto._rules.in_tables import rule_to_cell
from cellauto._simulation.sources import Simulations
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError


@dataclass
class StudySchema:
    columns: dict[str, list[str]] = field(default_factory=dict)  # by measure
    plots: dict[int, tuple[str, str | None]] = field(default_factory=dict)  # by output
    digests: dict[int, str] = field(default_factory=dict)  # these two go by case
    lengths: dict[int, int | None] = field(default_factory=dict)  # None until it has settled


def surveyed(plan: Plan, outputs: Sequence[Output], request: Request) -> StudySchema:
    survey = StudySchema(plots=_plots(plan, outputs, request))
    for checked, number in enumerate(plan.order_of_checking()):
        request.progress("Checking", checked, plan.cases)
        case, sim, document = plan.started(number)
        experiment = case.assembly.experiment
        source = source_of(experiment, [sim], 0, request.measures)
        try:
            _note_columns(survey, source, document, plan.document)
        except CellautoError as error:
            raise plan.blamed(error, number) if checked else error from None
        labels = sorted((key.lower(), rule_to_cell(str(v))) for key, v in case.settings.items())
        survey.digests[number] = fingerprint([labels, experiment_fingerprint(case.assembly)])
        survey.lengths[number] = (
            None if experiment.generations == SETTLED else experiment.generations
        )
    return survey


def _plots(
    plan: Plan, outputs: Sequence[Output], request: Request
) -> dict[int, tuple[str, str | None]]:
    """A state's name may be known to only some of the rules."""

    def found(given: str) -> tuple[str, str | None]:
        failures = []
        for number in itertools.islice(
            plan.order_of_checking(), sum(len(a.values) for a in plan.axes) or 1
        ):
            case, sim, _ = plan.started(number)
            try:
                return plotted(
                    given, source_of(case.assembly.experiment, [sim], 0, request.measures)
                )
            except CellautoError as error:
                failures.append(error)
        with plan.document.at("outputs", index, "plot"):
            raise failures[0]

    plots = {}
    for index, output in enumerate(outputs):
        if output.plot:
            plots[index] = found(output.plot)
    return plots


def _note_columns(survey: StudySchema, source: Simulations, own: Document, whole: Document) -> None:
    def note(name: str) -> None:
        known = survey.columns.get(name, [])
        survey.columns[name] = list(dict.fromkeys([*known, *columns_of(name, source, 0)]))

    for name in checked_measures(source, own):
        note(name)
    for index, (name, _) in survey.plots.items():
        with whole.at("outputs", index, "plot"):
            note(name)
