import copy
import pickle
import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
        (lambda: ca.Simulation("glider", grid=(5, 5, 5)), "^grid: a size is"),
        (lambda: ca.Simulation("glider", grid=0), "^grid: .*minimum is 1"),
        (lambda: ca.Simulation("glider", grid={"edges": "dead"}), "Give its size too"),
        (lambda: ca.Simulation("soup", grid={"size": 9, "edge": "dead"}), "grid.edge: .*'edges'"),
        (lambda: ca.Simulation("soup", "B3/S23:T9,9", 8), "disagrees"),
        (lambda: ca.Simulation("soup", random_seed=-1), "minimum is 0"),
        (lambda: ca.Simulation({"soup": {"density": 2}}), r"seed\[0\].soup.density"),
        (lambda: ca.Simulation({"soup": {"size": 10**6}}), "grid or soup"),
        (lambda: ca.Simulation(["block", "glidr"]), r"seed\[1\].*'glider'"),
        (lambda: ca.Simulation({}), "either `pattern` or `soup`"),
        (lambda: ca.Simulation([".O.", "..O", "OOO"]), "rows of a picture"),
        (lambda: ca.Simulation([np.eye(2), np.eye(2)]), "3-D array"),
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


WORLDS = {
    "plane": lambda: ca.Simulation("acorn"),
    "hashlife": lambda: ca.Simulation("acorn", engine="hashlife"),
    "B0 in a box": lambda: ca.Simulation(ca.soup(14, 12), "B03/S23:P14,12"),
    "B0 on the plane": lambda: ca.Simulation(ca.soup(14, 12), "B03/S23"),
    "one row": lambda: ca.Simulation("o!", "Rule 30"),
    "a function": lambda: ca.Simulation("acorn", lambda c, n: n[3], (9, 9)),
}
COPIERS = [ca.Simulation.copy, copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.slow
def test_a_copy_goes_its_own_way_to_the_same_cells(world, copier):
    sim = WORLDS[world]().advance(7)
    twin = copier(sim).advance(40)
    assert (sim.generation, twin.generation) == (7, 47)
    assert (twin.rule, twin.grid, twin.engine) == (sim.rule, sim.grid, sim.engine)
    assert twin.pattern == sim.advance(40).pattern == WORLDS[world]().advance(47).pattern
    twin.set_cell(0, 0, 1 - sim.to_array((0, 0, 1, 1)).item())
    assert twin.pattern != sim.pattern


@given(
    st.sampled_from(["B3/S23", "B03/S23", "345/2/4"]),
    st.sampled_from([None, ca.Grid(9, 9), ca.Grid(9, 9, "dead"), ca.Grid(None, 9)]),
    st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8), st.integers(0, 1)), max_size=9),
)
def test_set_cells_are_as_if_they_had_always_been_there(rule, grid, edits):
    sim = ca.Simulation(ca.soup(9, 9), rule, grid).advance(3)
    box = (-9, 0 if grid else -9, 27, 9 if grid else 27)
    expected = sim.to_array(box)
    for x, y, state in edits:
        sim.set_cell(x, y, state)
        expected[y - box[1], x - box[0]] = state
    reference = ca.Simulation(sim.copy().pattern, engine="convolution")
    assert np.array_equal(reference.to_array(box), expected)
    assert sim.advance(2).pattern == reference.advance(2).pattern
    assert sim.generation == 5


def test_a_cell_can_be_set_anywhere_on_the_plane():
    sim = ca.Simulation("block").advance(1)
    sim.set_cell(10**30, -(10**30))
    assert (sim.population, sim.pattern.box.x + sim.pattern.box.width) == (5, 10**30 + 1)


def test_setting_the_pattern_or_the_rule_keeps_the_rest():
    sim = ca.Simulation("blinker", "HighLife", "16x16").advance(3)
    sim.pattern = sim.pattern | ca.load_pattern("glider")
    assert (sim.population, sim.generation, str(sim.rule)) == (8, 3, "B36/S23")
    sim.pattern = np.ones((2, 2))
    sim.rule = "Seeds"
    assert (sim.generation, sim.grid, sim.pattern.rule) == (3, ca.Grid(16, 16), "B2/S")
    assert np.asarray(sim).shape == (16, 16) and np.asarray(sim.pattern, float).sum() == 4
    assert sim.advance(1).population == 8


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda sim: sim.set_cell(9, 0), "outside the 9 x 9 grid"),
        (lambda sim: sim.set_cell(0, 0, 3), "maximum is 2"),
        (lambda sim: setattr(sim, "rule", "Life"), "has state 2"),
        (lambda sim: setattr(sim, "rule", "/2/3:T5,5"), "keeps its own"),
        (lambda sim: setattr(sim, "rule", "Rule 30"), "one row high"),
        (lambda sim: setattr(sim, "pattern", np.ones((10, 10))), "outside"),
    ],
)
def test_a_refused_change_changes_nothing(change, words):
    sim, untouched = (ca.Simulation("2o!", "/2/3", (9, 9)).advance(1) for _ in range(2))
    with pytest.raises(ca.CellautoError, match=words):
        change(sim)
    assert sim.advance(5).pattern == untouched.advance(5).pattern


def test_rules_and_patterns_are_easy_to_make_and_print(tmp_path):
    assert ca.Rule("b36s23:T9,9") == ca.parse_rule("HighLife:T9,9")
    pattern = ca.Simulation("glider", "HighLife").advance(9).pattern
    ca.save_pattern(pattern, tmp_path / "a.rle")
    assert pattern.to_rle() == (tmp_path / "a.rle").read_text()
    assert ca.load_pattern(pattern.to_rle()) == pattern
    with pytest.raises(TypeError, match="from_array"):
        pattern | np.ones((3, 3), int)


def test_an_array_leaves_the_space_round_it_as_it_was():
    sim = ca.Simulation("glider", "B03/S23").advance(1)
    before = sim.pattern
    sim.pattern = np.asarray(sim)
    assert sim.pattern == before


GLIDER_AT = {"pattern": "glider", "at": [4, 4], "rotate": 90}


@pytest.mark.parametrize(
    ("seed", "rule", "grid"),
    [
        ("soup", None, 64),
        (" Soup", None, None),
        ("soup", "Life:P20,12", None),
        ("soup", "Life:P20,20", "20"),
        ("soup", "R1/T3/C3/NM", (12, 10)),
        ("soup", "Life,noise=0.1", ca.Grid(12, 10, "klein")),
        ("soup", "Rule 30", 50),
        ("cell", "Rule 30", 50),
        ({"soup": {"density": 0.3, "symmetry": "C2_1"}}, "HighLife", {"size": 33, "edges": "dead"}),
        ({"soup": {"shares": {1: 0.2, 2: 0.1}, "size": 8}}, "/2/3", "30x20"),
        (GLIDER_AT, None, None),
        ({"pattern": "acorn", "advance": 9, "flip": "x"}, "Critters", 40),
        (
            [GLIDER_AT, "block", {"soup": {"size": 5}, "at": (20, 1)}, {"soup": {"size": 3}}],
            None,
            32,
        ),
        (("glider", "pulsar"), None, np.int64(21)),
        ([np.ones((2, 2)), ca.load_pattern("glider").moved(5, 5)], None, 12),
        ("x = 3, y = 1, rule = B36/S23:P9,9\n3o!", None, 11),
        (np.ones((3, 3)), None, {"size": [9, 7], "shift": [2, 0]}),
        (ca.Simulation("acorn", "Life,noise=0.1", (16, 16), random_seed=3).pattern, None, 16),
    ],
)
@pytest.mark.parametrize("random_seed", [None, 7])
def test_any_seed_and_grid_of_an_experiment_give_its_cells(seed, rule, grid, random_seed):
    settings = {"seed": seed, "rule": rule, "grid": grid, "random_seed": random_seed}
    settings = {key: value for key, value in settings.items() if value is not None}
    for generations in (0, 6):
        seen = []
        ca.run_experiment(settings | {"generations": generations}, measures={"cells": seen.append})
        sim = ca.Simulation(seed, rule, grid, random_seed=random_seed).advance(generations)
        assert sim.population > 0
        assert (sim.pattern, sim.grid, str(sim.rule)) == (seen[-1], seen[-1].grid, seen[-1].rule)


def test_one_number_is_a_torus_or_a_ring_and_rows_of_numbers_are_still_an_array():
    assert ca.Simulation("soup", grid=64, random_seed=5).pattern == ca.soup(64, 64, 0.5, 5)
    rows = ca.Simulation([[0, 1, 1], [1, 0, 0]], grid=8)
    assert (rows.grid, rows.pattern.box) == (ca.Grid(8, 8), (0, 0, 3, 2))
    ring = ca.Simulation([0, 1, 1], "Rule 30", 8)
    assert (ring.grid, ring.pattern.box) == (ca.Grid(8, 1), (1, 0, 2, 1))


def test_the_pattern_can_be_set_to_an_experiments_seed():
    sim = ca.Simulation("block", grid=16, random_seed=2).advance(3)
    sim.pattern = "soup"
    assert (sim.pattern, sim.generation) == (ca.soup(16, 16, 0.5, 2), 3)
    on_plane = ca.Simulation("block")
    on_plane.pattern = GLIDER_AT
    assert (on_plane.grid, on_plane.pattern.box) == (None, (4, 4, 3, 3))


def test_a_plain_simulation_does_not_load_the_settings_of_experiments():
    script = "import sys, cellauto as ca; ca.Simulation([[1]], grid='8x8'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    loaded = [name for name in modules if name.startswith("cellauto._simulation.")]
    assert loaded == ["cellauto._simulation.simulation"]
