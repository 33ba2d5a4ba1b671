"""The checks that every engine must pass, ours and plugins' alike."""

import itertools

from cellauto._core.choice import stays_uniform
from cellauto._core.grid import Grid, grid_in_words
from cellauto._core.pattern import Pattern
from cellauto._core.soup import soup
from cellauto._core.world import Engine, Job, advance_world, objection_of, start_world
from cellauto._engines import convolution
from cellauto._rules.parsing import parse_rule

_RULES = (
    *("B3/S23", "B36/S23", "B2/S34H", "B13/S012V", "B03/S23", "B0123478/S01234678"),
    *("B2-a/S12", "MAPAAD//w", "/2/3", "345/2/4", "R2,C2,S6-9,B7-8,NN", "R3,C3,S9-20,B10-15"),
    *("R1,C2,S2-3,B3,NW121902121", "WireWorld", "LifeHistory", "JvN29", "Rule 30", "Rule 73"),
    *("B3/S23 synchrony=0.7", "/2/3 noise=0.1", "SIR", "Ising", "Domany-Kinzel"),
)
_GRIDS = (
    *(None, Grid(1, 1), Grid(67, 9), Grid(13, 70, "dead"), Grid(None, 11), Grid(12, None, "dead")),
    *(Grid(12, 10, "klein"), Grid(12, 10, "cross-surface"), Grid(11, 11, "sphere")),
    Grid(12, 10, shift=(3, 0)),
)
_ROWS = (Grid(None, 1), Grid(67, 1), Grid(20, 1, "dead"))
_JUMPS = (1, 2, 5, 16)


def check_engine(engine: Engine) -> int:
    """Compare an engine with the reference on every kind of rule and grid that it accepts.

    Raises AssertionError at the first difference. Returns the number of jobs compared.
    """
    compared = 0
    for number, rule in enumerate(map(parse_rule, _RULES)):
        for grid in _ROWS if rule.one_dimensional else _GRIDS:
            job = Job(rule.form, grid, random_seed=number)
            if objection_of(engine, job) or not (job.finite or stays_uniform(job.form, 0)):
                continue
            seed = soup(
                (grid and grid.width) or 21,
                (grid and grid.height) or 18,
                0.4,
                number,
                states=rule.states,
            )
            seed = seed if grid else seed.moved(-1000, 37)
            _compare(engine, job, seed, f"{rule} on {grid_in_words(grid) if grid else 'the plane'}")
            compared += 1
    if not compared:
        raise AssertionError("the engine objects to every job")
    return compared


def _compare(engine: Engine, job: Job, seed: Pattern, name: str) -> None:
    world, reference = start_world(engine, job, seed), convolution.start(job, seed)
    seen = []
    for jump, generation in zip(_JUMPS, itertools.accumulate(_JUMPS)):
        world, reference = advance_world(world, jump), advance_world(reference, jump)
        seen.append((generation, world.snapshot(), reference.snapshot()))
        if world.population() != reference.population():
            raise AssertionError(f"{name}: wrong population at generation {generation}")
    for generation, found, expected in seen:  # compared late, to catch snapshots that change
        if found != expected:
            raise AssertionError(f"{name}: at generation {generation}, {found} is not {expected}")
