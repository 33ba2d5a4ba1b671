"""Preparing started simulations for the output loop: what to measure, and how far to run.

A single run and each run of a study take these same steps. `make_source` wraps the simulations,
`check_measures` checks what is to be measured, and `find_ending` works out the run's length. The
`Document` is the experiment as it was written, and serves to give errors their line.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cellauto._core.rule import Rule, require_deterministic
from cellauto._jobs.run.model import SETTLED, Experiment
from cellauto._measures.columns import columns_of, listed_measure_name
from cellauto._measures.meter import measures_for, require_distinct
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import PatternMeasure, Simulations
from cellauto._support.document import Document
from cellauto._support.errors import RunError
from cellauto._support.progress import Progress, silent


def make_source(
    experiment: Experiment,
    simulations: Sequence[Simulation],
    generations: int,
    own_measures: Mapping[str, PatternMeasure],
) -> Simulations:
    """Wrap simulations as a source, with the experiment's title, probes and measures.

    Probes are named boxes in which cells are counted. `own_measures` are the user's functions.
    """
    return Simulations(
        simulations,
        generations=generations,
        title=experiment.title or "",
        probes=experiment.probes,
        measures=experiment.measures,
        own_measures=own_measures,
    )


def check_measures(source: Simulations, document: Document) -> list[str]:
    """Check the measures that an experiment lists, and return the names of all in a run's row."""
    for index, given in enumerate(source.measures):
        with document.at("measures", index):
            columns_of(listed_measure_name(given.strip(), source), source, 0)
    names = measures_for(source, ["population"])
    with document.at("measures"):
        require_distinct(["generation", "random_seed", *source.own_measures])
    return names


@dataclass(frozen=True, slots=True)
class Ending:
    """Where a run stops and, for `generations: settled`, what the pattern has settled into."""

    generations: int
    lifespan: int | None = None  # how many generations it took to settle
    census: dict[str, int] | None = None  # how many there are of each object, by apgcode
    names: dict[str, str] = field(default_factory=dict)  # common names, by apgcode


def check_ending(experiment: Experiment, rule: Rule, document: Document) -> None:
    """Refuse `generations: settled` under a stochastic rule."""
    if experiment.generations == SETTLED:
        with document.at("generations"):
            require_deterministic(rule, f"`{SETTLED}`")


def find_ending(experiment: Experiment, sim: Simulation, progress: Progress = silent) -> Ending:
    """Find how far to run. For `generations: settled`, a copy of the simulation runs to see."""
    if experiment.generations != SETTLED:
        return Ending(experiment.generations)
    from cellauto._objects.census import census_of
    from cellauto._objects.naming import common_names_by_code
    from cellauto._objects.settling import settle

    settled = settle(sim, experiment.max_generations, progress)
    if settled is None:
        raise RunError(
            f"the pattern did not settle within {experiment.max_generations:,} generations, or "
            "grew too large to. Raise max_generations, or give a number of generations."
        )
    lifespan = settled.first_settled_pattern().generation - sim.generation
    census = census_of(settled)
    return Ending(lifespan, lifespan, census, common_names_by_code(census, sim.rule))
