import signal

import numpy as np
import pytest

import cellauto as ca


def test_defaults_are_life_on_the_infinite_plane():
    sim = ca.Simulation(np.array([[1, 1, 1]]))
    assert (str(sim.rule), sim.grid, sim.engine) == ("B3/S23", None, "simd")
    assert sim.advance(1) is sim
    assert (sim.generation, sim.pattern.box) == (1, (1, -1, 1, 3))


def test_a_pattern_stays_put_and_a_name_is_centred():
    grid, glider = ca.Grid(11, 9), ca.load_pattern("glider")
    assert ca.Simulation(glider, grid=grid).pattern.box == (0, 0, 3, 3)
    assert ca.Simulation("glider", grid=grid).pattern.box == (4, 3, 3, 3)


def test_frames_are_lazy_independent_and_leave_the_simulation_further_on():
    sim = ca.Simulation("blinker", "B3/S23:T5,5")
    frames = sim.frames(5, every=2)
    assert sim.generation == 0
    first, *rest = frames
    assert (len(rest), sim.generation, first.shape) == (2, 5, (5, 5))
    first[:] = 9
    assert rest[0].sum() == 3


def test_a_b0_world_can_be_taken_up_again_at_any_generation():
    for rule in ("B03/S23", "B0123478/S01234678"):
        for grid in (None, ca.Grid(14, 12, "dead")):
            sim = ca.Simulation(ca.soup(14, 12, 0.4, 2), rule, grid).advance(3)
            assert ca.Simulation(sim.pattern).advance(4).pattern == sim.advance(4).pattern


def test_ctrl_c_leaves_cells_and_generation_in_step(monkeypatch):
    sim = ca.Simulation("glider", engine="convolution")
    start, advance = sim.pattern, sim._world.advance

    def interrupted(generations):
        signal.raise_signal(signal.SIGINT)
        return advance(generations)

    monkeypatch.setattr(sim._world, "advance", interrupted)
    with pytest.raises(KeyboardInterrupt):
        sim.advance(1000)
    assert 0 < sim.generation < 1000
    assert sim.pattern == ca.Simulation(start).advance(sim.generation).pattern


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: ca.Simulation(ca.soup(9, 9), grid=ca.Grid(5, 5)), "outside the 5 x 5 grid"),
        (lambda: ca.Simulation("glider", "B3/S23:T9,9", ca.Grid(8, 8)), "disagrees"),
        (lambda: ca.Simulation("glider", engine="smid"), "Did you mean 'simd'"),
        (lambda: ca.Simulation([[0, 2]]), "state 2"),
        (lambda: ca.Simulation("glider").advance(-1), "minimum is 0"),
        (lambda: ca.Simulation("glider").advance(1.5), "whole number"),
        (lambda: ca.Simulation("glider").frames(5, every=0), "minimum is 1"),
        (lambda: ca.Simulation("glider", threads=0), "threads"),
        (lambda: ca.Simulation("glider", memory="lots"), "500MB"),
        (lambda: ca.Simulation("glider", grid=(5, 5)), "Grid"),
        (lambda: ca.Simulation("o!", "Rule 30", ca.Grid(5, 5)), "one row high"),
        (
            lambda: ca.Simulation("o!", "B1/S1", engine="simd", memory="64kB").advance(999),
            "memory cap",
        ),
    ],
)
def test_refusals(attempt, words):
    with pytest.raises(ca.CellautoError, match=words):
        attempt()
