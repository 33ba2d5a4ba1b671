"""An experiment's running worlds, with all that it wants measured in them."""

from collections.abc import Mapping, Sequence

from cellauto._jobs.run.model import Experiment
from cellauto._measures.columns import columns_of, measure_called
from cellauto._measures.meter import measures_for, require_distinct
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import PatternMeasure, Simulations
from cellauto._support.document import Document


def source_of(
    experiment: Experiment,
    simulations: Sequence[Simulation],
    generations: int,
    own: Mapping[str, PatternMeasure],
) -> Simulations:
    return Simulations(
        simulations,
        generations=generations,
        title=experiment.title or "",
        probes=experiment.probes,
        measures=experiment.measures,
        own_measures=own,
    )


def checked_measures(source: Simulations, document: Document) -> list[str]:
    """Those of a run's record."""
    for index, given in enumerate(source.measures):
        with document.at("measures", index):
            columns_of(measure_called(given.strip(), source), source, 0)
    names = measures_for(source, ["population"])
    with document.at("measures"):
        require_distinct(["generation", "random_seed", *source.own_measures])
    return names
