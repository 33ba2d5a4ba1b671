"""What an experiment says of its seed's fate: when it settles, and whether an edge interfered."""

from typing import Any

from cellauto._core.pattern import Pattern
from cellauto._errors import RunError, warn
from cellauto._experiment.assembly import Setup
from cellauto._experiment.model import SETTLED, Experiment
from cellauto._progress import Progress


def run_length(
    experiment: Experiment, seed: Pattern, progress: Progress
) -> tuple[int, dict[str, Any]]:
    """How far to run and, if that is until it settles, what it settles into."""
    if experiment.generations != SETTLED:
        return experiment.generations, {}
    from cellauto._analysis.census import census_of
    from cellauto._analysis.naming import names_in
    from cellauto._analysis.settling import settle

    settled = settle(seed, experiment.max_generations, progress)
    if settled is None:
        raise RunError(
            f"the pattern did not settle within {experiment.max_generations:,} generations, or "
            "grew too large to. Raise max_generations, or give a number of generations."
        )
    lifespan, census = settled.lifespan().generation - seed.generation, census_of(settled)
    return lifespan, {
        "lifespan": lifespan,
        "census": census,
        "names": names_in(census, settled.ash),
    }


def warn_of_edges(setup: Setup, seed: Pattern, generations: int) -> None:
    """A soup, or a file that brings its grid, was meant for that grid."""
    if setup.placed and seed._rule and not seed._rule._form._after_uniform[0]:
        from cellauto._analysis.edges import first_edge_effect

        if (age := first_edge_effect(seed, generations)) is not None:
            warn(
                f"The grid's edge has changed the pattern's fate by generation {age:,}. "
                "Enlarge the grid, or leave it out for the infinite plane."
            )
