"""Steppers are told when and where their cells are, and engines that take over are too."""

import numpy as np
import pytest

import cellauto as ca
from cellauto._core.world import Job, advance_world
from cellauto._engines.byte_tiles import start_byte_world
from cellauto._engines.hashlife import engine as hashlife
from cellauto._engines.simd import tiles
from cellauto._engines.simd.numpy_steps import numpy_stepper


@pytest.mark.parametrize("grid", [None, ca.Grid(40, 30), ca.Grid(None, 30)])
def test_a_stepper_is_told_the_generation_and_its_corners(grid):
    seed = ca.Simulation(ca.soup(20, 20).moved(0 if grid else 10**20, 5), grid=grid).advance(3)
    form = seed.rule.form
    generations = []

    def step(cells, out, context):
        generations.append(context.generation)
        world = seed.copy().advance(context.generation - 3)
        corners = context.corners()
        for (x, y), part in zip(corners, np.split(cells, len(corners)), strict=True):
            inner = part[1:-1, 1:-1]
            assert np.array_equal(inner, world.to_array((x + 1, y + 1, *inner.shape[::-1])))
        numpy_stepper(form)(cells, out, context)

    advance_world(start_byte_world(Job(form, grid), seed.pattern, step), 6)
    assert generations == [3, 4, 5, 6, 7, 8]


def test_a_hand_over_keeps_the_generation_and_the_place(monkeypatch):
    seeds = []
    start_hashlife = hashlife.start
    start_tiles = tiles.TileWorld
    monkeypatch.setattr(hashlife, "start", lambda job, s: seeds.append(s) or start_hashlife(job, s))
    monkeypatch.setattr(tiles, "TileWorld", lambda job, s: seeds.append(s) or start_tiles(job, s))
    first = ca.Simulation(ca.load_pattern("acorn").moved(-99, 7), engine="convolution").advance(5)
    sim = ca.Simulation(first.pattern).advance(2)
    sim._world.policy.pace = 1e3
    sim.advance(64)
    sim._world.policy.pace = 0
    sim._world.policy.hash_work = 1e9
    sim.advance(1)
    assert [seed.generation for seed in seeds[-2:]] == [7, 71]
    assert seeds[-2:] == [first.advance(n).pattern for n in (2, 64)]
