"""A study's worlds side by side."""

from collections.abc import Sequence
from dataclasses import replace

from cellauto._jobs.run.measuring import source_of
from cellauto._jobs.run.model import SETTLED
from cellauto._jobs.study.outputs import StudyOutput
from cellauto._jobs.study.tasks import length_of, run_in_words
from cellauto._jobs.study.words import in_words
from cellauto._simulation.sources import Simulations
from cellauto._support import limits
from cellauto._support.errors import CellautoError, RunError

_MOST_COLUMNS = 8


def film_of(wanted: StudyOutput, runs: Sequence[int], only_start: bool = False) -> Simulations:
    """Those runs again, each in a panel."""
    plan, sims, lengths, captions = wanted.plan, [], [], []
    limits.PANELS.check(len(runs))
    for run in runs:
        case, seed = plan.case(plan.case_of(run)), plan.seed_of(run)
        experiment = case.assembly.experiment
        try:
            sims += case.assembly.simulations(seed)
            unknown = only_start and experiment.generations == SETTLED
            lengths.append(0 if unknown else length_of(experiment, sims[-1]))
        except CellautoError as error:
            raise RunError(f"{run_in_words(case, seed)} failed: {error}") from None
        captions.append(in_words(case.settings, plan, wanted.blanks))
    sides = [len(a.values) for a in plan.axes if a.name not in wanted.blanks and a.values[1:]]
    return replace(
        source_of(experiment, sims, max(lengths), {}),
        lengths=lengths,
        captions=captions if runs[1:] else [],
        columns=sides[-1] if sides[1:] and sides[-1] <= _MOST_COLUMNS else None,
    )
