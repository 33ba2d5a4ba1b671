"""Checking every case of a study before any is run, and learning what its tables will hold.

The study's `Plan` numbers its cases, and `start_case` starts one. `check_cases` does that
for each, and gathers their columns, digests and lengths in a `StudySchema`. A measure may fill
several columns: `states` has one for each state of the rule.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from cellauto._jobs.request import Request
from cellauto._jobs.run.identity import experiment_fingerprint
from cellauto._jobs.run.model import SETTLED
from cellauto._jobs.run.preparation import check_measures, make_source
from cellauto._jobs.study.plan import Case, Plan
from cellauto._measures.columns import columns_of, measure_to_plot
from cellauto._outputs.options import Output
from cellauto._patterns.fingerprints import fingerprint
from cellauto._rules.csv_cells import rule_to_cell
from cellauto._simulation.sources import Simulations
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError

PlottedMeasure = tuple[str, str | None]  # a measure, and one of its columns or None for them all


@dataclass
class StudySchema:
    """What a study's tables will hold, as learnt from starting each of its cases."""

    # Each measure's columns. Rules may have different states, so these are those of all the cases.
    columns: dict[str, list[str]] = field(default_factory=dict)
    # What each plot shows, by the index of its output.
    plots: dict[int, PlottedMeasure] = field(default_factory=dict)
    # For each case, the digest of all that its numbers depend on.
    digests: dict[int, str] = field(default_factory=dict)
    # For each case, its number of generations, or None if it runs until it has settled.
    lengths: dict[int, int | None] = field(default_factory=dict)


def check_cases(plan: Plan, outputs: Sequence[Output], request: Request) -> StudySchema:
    """Start each case once, without stepping it, to find its mistakes and its columns."""
    schema = StudySchema()
    for index, output in enumerate(outputs):
        if output.plot:
            schema.plots[index] = _find_plotted_measure(output.plot, index, plan, request)
    for count, number in enumerate(plan.cases_in_checking_order()):
        request.progress("Checking", count, plan.cases)
        case, sim, document = plan.start_case(number)
        experiment = case.assembly.experiment
        source = make_source(experiment, [sim], 0, request.measures)
        try:
            _add_columns(schema, source, document, plan.document)
        except CellautoError as error:
            if count == 0:  # the measures are at fault, and not the values of this case
                raise
            raise plan.blame_values(error, number) from None
        schema.digests[number] = _digest_of(case)
        is_open_ended = experiment.generations == SETTLED
        schema.lengths[number] = None if is_open_ended else experiment.generations
    return schema


def _find_plotted_measure(name: str, index: int, plan: Plan, request: Request) -> PlottedMeasure:
    """Find what the `plot` of an output names.

    It may name a state that only some of the rules have. So the first cases in checking order are
    tried, which between them have every value of every varied key.
    """
    value_count = sum(len(axis.values) for axis in plan.axes)
    errors = []
    for number in itertools.islice(plan.cases_in_checking_order(), value_count or 1):
        case, sim, _ = plan.start_case(number)
        try:
            return measure_to_plot(
                name, make_source(case.assembly.experiment, [sim], 0, request.measures)
            )
        except CellautoError as error:
            errors.append(error)
    with plan.document.at("outputs", index, "plot"):
        raise errors[0]


def _add_columns(
    schema: StudySchema, source: Simulations, case_document: Document, study_document: Document
) -> None:
    """Add one case's columns to the schema, for the measures that are listed or plotted."""

    def add(measure: str) -> None:
        columns = [*schema.columns.get(measure, []), *columns_of(measure, source, 0)]
        schema.columns[measure] = list(dict.fromkeys(columns))

    for measure in check_measures(source, case_document):
        add(measure)
    for index, (measure, _) in schema.plots.items():
        with study_document.at("outputs", index, "plot"):
            add(measure)


def _digest_of(case: Case) -> str:
    """The digest of a case's experiment, and of the labels that stand for its varied values.

    A label that is a rule is spelt as it is in the CSV table.
    """
    labels = sorted((key.lower(), rule_to_cell(str(label))) for key, label in case.settings.items())
    return fingerprint([labels, experiment_fingerprint(case.assembly)])
