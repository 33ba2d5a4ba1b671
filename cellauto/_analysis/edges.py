"""Noticing when a grid's edge has changed a pattern's fate."""

from dataclasses import replace

from cellauto._analysis.settling import horizons
from cellauto._core.pattern import Pattern
from cellauto._simulation import Simulation

_LONGEST_CHECK = 2**16  # generations


def first_edge_effect(seed: Pattern, generations: int) -> int | None:
    """A generation by which the population on the grid differs from that on the infinite plane.

    A ship that merely wraps round a torus does not count.
    """
    assert seed.grid
    free = Simulation(replace(seed, grid=None))
    bounded, touched = Simulation(seed), False
    for age in horizons(min(generations, _LONGEST_CHECK)):
        free.advance(seed.generation + age - free.generation)
        box = free.pattern.box
        touched = (
            touched
            or box is None
            or seed.grid._framing(box).overlap(box) != box
            or age == generations
        )
        if (
            touched
            and bounded.advance(free.generation - bounded.generation).population != free.population
        ):
            return age
    return None
