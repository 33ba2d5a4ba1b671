"""Noticing when a grid's edge has changed a pattern's fate."""

from dataclasses import replace

from cellauto._core.grid import framing
from cellauto._objects.settling import horizons
from cellauto._simulation.simulation import Simulation, grid_for, side_run

_LONGEST_CHECK = 2**16  # generations
_CHEAP_GRID = 2**18  # cells


def first_edge_effect(start: Simulation, generations: int) -> int | None:
    """A generation by which the population on the grid differs from that on the infinite plane.

    A ship that merely wraps round a torus does not count.
    """
    seed, plane = start.pattern, grid_for(start.rule, None, None)
    assert seed.grid
    free, bounded = side_run(start, replace(seed, grid=plane)), start.copy()
    # A touch can fall between two looks, so a grid that is cheap to run is always compared.
    touched = (seed.grid.width or 1) * (seed.grid.height or 1) <= _CHEAP_GRID
    for age in () if bounded._job.on_plane else horizons(min(generations, _LONGEST_CHECK)):
        box = free.advance(seed.generation + age - free.generation).pattern.box
        touched = touched or (box is not None and framing(seed.grid, box).overlap(box) != box)
        if (
            touched
            and bounded.advance(free.generation - bounded.generation).population != free.population
        ):
            return age
    return None
