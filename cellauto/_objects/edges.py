"""Noticing when a grid's edge has changed a pattern's fate, by running it on the plane as well."""

from dataclasses import replace

from cellauto._core.grid import framing
from cellauto._objects.settling import doubling_ages
from cellauto._simulation.simulation import Simulation, choose_grid, side_run

_LONGEST_CHECK = 2**16  # generations
_MAX_CHEAP_GRID_AREA = 2**18  # cells


def first_edge_effect(start: Simulation, generations: int) -> int | None:
    """An age by which the population on the grid differs from that on the infinite plane.

    They are compared at ages 0, 64, 128... up to `generations`, and the result is None if they
    always agree. Only populations count, so a ship that merely wraps round a torus does not.
    """
    seed = start.pattern
    assert seed.grid
    on_plane = side_run(start, replace(seed, grid=choose_grid(start.rule, None, None)))
    on_grid = start.copy()
    if on_grid._job.on_plane:
        return None
    # A large grid is run only once the pattern is seen to reach its edge. That can happen unseen,
    # between two of these ages, so a grid that is cheap to run is always compared.
    worth_comparing = (seed.grid.width or 1) * (seed.grid.height or 1) <= _MAX_CHEAP_GRID_AREA
    for age in doubling_ages(min(generations, _LONGEST_CHECK)):
        on_plane.advance(seed.generation + age - on_plane.generation)
        box = on_plane.pattern.box
        if not worth_comparing and box is not None:
            part_inside_grid = framing(seed.grid, box).overlap(box)
            worth_comparing = part_inside_grid != box
        if worth_comparing:
            on_grid.advance(on_plane.generation - on_grid.generation)
            if on_grid.population != on_plane.population:
                return age
    return None
