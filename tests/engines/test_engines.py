"""The engines against each other, and the reference against a definition written out in full."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import (
    grids,
    life_like,
    random_map,
    rules,
    seeds,
)
from support import PATHS, simulate

import cellauto as ca
from cellauto._core.forms import block_table
from cellauto._engines.hashlife import engine as hashlife
from cellauto._engines.native.circuits import circuit_for, input_tables
from cellauto._engines.simd.world import SimdWorld
from cellauto._support.registry import ENGINES
from cellauto.plugin import check_engine


@given(rules, grids, seeds, st.lists(st.integers(0, 7), min_size=1, max_size=3))
@pytest.mark.slow
def test_engines_agree(rule, grid, seed, jumps):
    size = (grid and grid.width) or 30, (grid and grid.height) or 25
    states = ca.parse_rule(rule).states
    start = ca.soup(*size, 0.4, seed) | ca.soup(*size, 0.2, seed + 1, states=states)
    reference, *others = (simulate(start, path, rule=rule, grid=grid) for path in PATHS)
    for jump in jumps:
        reference.advance(jump)
        for sim in others:
            assert sim.advance(jump).population == reference.population
            assert sim.pattern == reference.pattern


def by_definition(cells, birth, survival, wrap):
    padded = np.pad(cells, 1, "wrap" if wrap else "constant").astype(int)
    following = np.zeros_like(cells)
    for (y, x), own in np.ndenumerate(cells):
        following[y, x] = padded[y : y + 3, x : x + 3].sum() - own in (survival if own else birth)
    return following


@given(life_like, st.integers(1, 9), st.integers(1, 9), st.sampled_from(["wrap", "dead"]), seeds)
def test_reference_follows_the_definition(rule, width, height, edges, seed):
    sim = ca.Simulation(
        ca.soup(width, height, 0.5, seed), rule, ca.Grid(width, height, edges), "convolution"
    )
    expected = by_definition(sim.to_array(), rule["birth"], rule["survival"], edges == "wrap")
    assert np.array_equal(sim.advance(1).to_array(), expected)


@pytest.mark.parametrize("rule", ["B3/S23", "B03/S23", "B36/S125", "345/2/4", "B0/S2/4"])
@pytest.mark.slow
def test_the_plane_equals_a_grid_too_large_to_matter(rule):
    start, grid = ca.soup(60, 50, 0.4, 3).moved(140, 140), ca.Grid(340, 330, "dead")
    bounded = ca.Simulation(start, rule, grid, "convolution").advance(133)
    for path in PATHS:
        endless = simulate(start, path, rule=rule).advance(133)
        assert np.array_equal(endless.to_array((0, 0, 340, 330)), bounded.to_array()), path


@pytest.mark.parametrize("edges", ["wrap", "dead"])
@pytest.mark.parametrize("rule", ["B3/S23", "B03/S23", "/2/3", "R3,C2,S14-24,B14-19", "JvN29"])
@pytest.mark.slow
def test_threads_and_bands_change_nothing(rule, edges):
    start = ca.soup(1031, 800, 0.4, 5, states=ca.parse_rule(rule).states)
    grid = ca.Grid(1031, 800, edges)
    generations = 19 if rule.startswith(("B", "/")) else 3
    one, three = (simulate(start, "kernels", rule=rule, grid=grid, threads=n) for n in (1, 3))
    expected = ca.Simulation(start, rule, grid, "convolution").advance(generations).pattern
    assert one.advance(generations).pattern == expected
    assert three.advance(generations).pattern == expected


def start_auto_on_hashlife(job, seed):
    """An `auto` world that has moved to HashLife, which the checks are too short to bring about."""
    world = ENGINES.get("auto").start(job, seed)
    assert world.move_to(hashlife.start, seed)
    world.policy.pace = 1e3
    return world


FORCED = {
    "kernels": SimpleNamespace(objection=lambda job: None, start=partial(SimdWorld, compiled=True)),
    "auto, once on hashlife": SimpleNamespace(
        objection=hashlife.objection, start=start_auto_on_hashlife
    ),
}


@pytest.mark.parametrize("name", [*ENGINES.names(), *FORCED])
@pytest.mark.slow
def test_conformance(name):
    assert check_engine(FORCED.get(name) or ENGINES.get(name)) >= 10


def test_conformance_catches_a_wrong_engine():
    def start(job, seed):
        return ENGINES.get("convolution").start(job, seed.flipped("x"))

    with pytest.raises(AssertionError, match="B3/S23"):
        check_engine(SimpleNamespace(objection=lambda job: None, start=start))


@given(st.one_of(life_like, seeds.map(random_map)), st.booleans())
@pytest.mark.slow
def test_circuit_computes_its_table(rule, share_below):
    table = block_table(ca.parse_rule(rule).form)
    output = circuit_for(table.tobytes()).apply(*input_tables(), share_below)
    assert [output >> block & 1 for block in range(512)] == table.tolist()


def test_far_apart_cells_cost_only_their_tiles():
    glider = ca.load_pattern("glider")
    pair = (glider | glider.moved(10**9, -(10**9))).moved(10**30, 0)
    for path in PATHS:
        assert simulate(pair, path).advance(400).pattern == pair.moved(100, 100)
