"""What an experiment says of its seed's fate: when it settles, and whether an edge interfered."""

from typing import Any

from cellauto._core.forms import after_uniform
from cellauto._core.rule import Rule, is_stochastic, require_deterministic
from cellauto._jobs.run.model import SETTLED, Experiment
from cellauto._simulation.simulation import Simulation
from cellauto._support.document import Document
from cellauto._support.errors import RunError, warn
from cellauto._support.progress import Progress


def check_ending(experiment: Experiment, rule: Rule, document: Document) -> None:
    if experiment.generations == SETTLED:
        with document.at("generations"):
            require_deterministic(rule, f"`{SETTLED}`")


def run_length(
    experiment: Experiment, start: Simulation, progress: Progress
) -> tuple[int, dict[str, Any]]:
    """How far to run and, if that is until it settles, what it settles into."""
    if experiment.generations != SETTLED:
        return experiment.generations, {}
    from cellauto._objects.census import census_of
    from cellauto._objects.naming import names_in
    from cellauto._objects.settling import settle

    settled = settle(start, experiment.max_generations, progress)
    if settled is None:
        raise RunError(
            f"the pattern did not settle within {experiment.max_generations:,} generations, or "
            "grew too large to. Raise max_generations, or give a number of generations."
        )
    lifespan, census = settled.lifespan().generation - start.generation, census_of(settled)
    names = names_in(census, start.rule)
    return lifespan, {"lifespan": lifespan, "census": census, "names": names}


def warn_of_edges(start: Simulation, generations: int) -> None:
    if not (is_stochastic(start.rule) or after_uniform(start.rule.form)[0]):
        from cellauto._objects.edges import first_edge_effect

        if (age := first_edge_effect(start, generations)) is not None:
            warn(
                f"The grid's edge has changed the pattern's fate by generation {age:,}. "
                "Enlarge the grid, or leave it out for the infinite plane."
            )
