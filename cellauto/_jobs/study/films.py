"""The source for a study's films, stills and pattern files: some of its runs, side by side.

A study's tables hold only numbers, so the runs that an output shows are started again. Runs are
known by their numbers in the study's `Plan`, which gives the case and the random seed of each.
"""

from collections.abc import Sequence
from dataclasses import replace

from cellauto._jobs.run.model import SETTLED
from cellauto._jobs.run.preparation import find_ending, make_source
from cellauto._jobs.study.captions import case_caption
from cellauto._jobs.study.outputs import StudyOutput
from cellauto._jobs.study.tasks import describe_failure
from cellauto._simulation.sources import Simulations
from cellauto._support import limits
from cellauto._support.errors import CellautoError, RunError

_MAX_PANEL_COLUMNS = 8


def film_source(output: StudyOutput, runs: Sequence[int], only_start: bool = False) -> Simulations:
    """Start these runs again, each in a captioned panel.

    With `only_start` the source is just for checking the output's options, so no time is spent on
    finding when a run settles.
    """
    plan = output.plan
    limits.PANELS.check(len(runs))
    simulations = []
    lengths = []
    captions = []
    for run in runs:
        case = plan.case(plan.case_of(run))
        random_seed = plan.seed_of(run)
        experiment = case.assembly.experiment
        try:
            (sim,) = case.assembly.simulations(random_seed)
            skips_settling = only_start and experiment.generations == SETTLED
            lengths.append(0 if skips_settling else find_ending(experiment, sim).generations)
        except CellautoError as error:
            raise RunError(describe_failure(case, random_seed, error)) from None
        simulations.append(sim)
        captions.append(case_caption(case.settings, plan, output.blanks))
    return replace(
        make_source(experiment, simulations, max(lengths), {}),
        lengths=lengths,
        captions=captions if len(runs) > 1 else [],
        columns=_panel_columns(output),
    )


def _panel_columns(output: StudyOutput) -> int | None:
    """A column for each value of the last key, if several keys vary within one file.

    None leaves the panels to make about a square.
    """
    # An axis is a varied key. Those in `blanks` are placeholders in the output's path, and so
    # differ between files and not within one.
    value_counts = [
        len(axis.values)
        for axis in output.plan.axes
        if axis.name not in output.blanks and len(axis.values) > 1
    ]
    if len(value_counts) > 1 and value_counts[-1] <= _MAX_PANEL_COLUMNS:
        return value_counts[-1]
    return None
