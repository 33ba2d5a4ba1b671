"""`check_engine`: the conformance test for built-in and plugin engines.

It runs a random soup under each of a sample of rules, on each kind of grid, and compares the cells
with those of the reference engine, `convolution`.
"""

import itertools

from cellauto._core.choice import stays_uniform
from cellauto._core.grid import Grid, grid_in_words
from cellauto._core.pattern import Pattern
from cellauto._core.soup import soup
from cellauto._core.world import Engine, Job, advance_world, find_objection, start_world
from cellauto._engines import convolution
from cellauto._rules.parsing import parse_rule

_RULES = (
    # Life-like, on three neighbourhoods and with B0
    "B3/S23",
    "B36/S23",
    "B2/S34H",
    "B13/S012V",
    "B03/S23",
    "B0123478/S01234678",
    # Non-totalistic
    "B2-a/S12",
    "MAPAAD//w",
    # Generations
    "/2/3",
    "345/2/4",
    # Larger than Life, and weighted
    "R2,C2,S6-9,B7-8,NN",
    "R3,C3,S9-20,B10-15",
    "R1,C2,S2-3,B3,NW121902121",
    # Many states
    "WireWorld",
    "LifeHistory",
    "JvN29",
    # One-dimensional
    "Rule 30",
    "Rule 73",
    # Stochastic
    "B3/S23 synchrony=0.7",
    "/2/3 noise=0.1",
    "SIR",
    "Ising",
    "Domany-Kinzel",
)
# A grid is a torus unless it names other edges. A side of None is endless, and None is the plane.
_GRIDS_2D = (
    None,
    Grid(1, 1),
    Grid(67, 9),
    Grid(13, 70, "dead"),
    Grid(None, 11),
    Grid(12, None, "dead"),
    Grid(12, 10, "klein"),
    Grid(12, 10, "cross-surface"),
    Grid(11, 11, "sphere"),
    Grid(12, 10, shift=(3, 0)),
)
_GRIDS_1D = (Grid(None, 1), Grid(67, 1), Grid(20, 1, "dead"))
_JUMPS = (1, 2, 5, 16)  # generations between comparisons
_SOUP_WIDTH = 21  # along a side of the grid that is endless
_SOUP_HEIGHT = 18
_SOUP_DENSITY = 0.4


def check_engine(engine: Engine) -> int:
    """Compare an engine with the reference on every kind of rule and grid that it accepts.

    Raises AssertionError at the first difference. Returns the number of jobs compared.
    """
    compared = 0
    for random_seed, rule in enumerate(map(parse_rule, _RULES)):
        grids = _GRIDS_1D if rule.one_dimensional else _GRIDS_2D
        for grid in grids:
            job = Job(rule.form, grid, random_seed=random_seed)
            if find_objection(engine, job):
                continue  # the engine says that it cannot run this job
            if not job.finite and not stays_uniform(job.form, 0):
                continue  # the rule would fill an endless grid with random cells
            where = grid_in_words(grid) if grid else "the plane"
            _compare(engine, job, _make_soup(grid, rule.states, random_seed), f"{rule} on {where}")
            compared += 1
    if not compared:
        raise AssertionError("the engine objects to every job")
    return compared


def _make_soup(grid: Grid | None, states: int, random_seed: int) -> Pattern:
    """A soup that fills the grid's bounded sides. On the plane it lies away from the origin."""
    width = (grid and grid.width) or _SOUP_WIDTH
    height = (grid and grid.height) or _SOUP_HEIGHT
    seed = soup(width, height, _SOUP_DENSITY, random_seed, states=states)
    return seed if grid else seed.moved(-1000, 37)


def _compare(engine: Engine, job: Job, seed: Pattern, name: str) -> None:
    """Run one job on the engine and on the reference, and raise if they differ."""
    world = start_world(engine, job, seed)
    reference = convolution.start(job, seed)
    snapshots = []
    for jump, generation in zip(_JUMPS, itertools.accumulate(_JUMPS)):
        advance_world(world, jump)
        advance_world(reference, jump)
        snapshots.append((generation, world.snapshot(), reference.snapshot()))
        if world.population() != reference.population():
            raise AssertionError(f"{name}: wrong population at generation {generation}")
    # Comparing only now catches a snapshot that later steps have overwritten.
    for generation, found, expected in snapshots:
        if found != expected:
            raise AssertionError(f"{name}: at generation {generation}, {found} is not {expected}")
