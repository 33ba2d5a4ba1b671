"""Sleeping patches, seams and windows, against the reference."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import examples, simulate

import cellauto as ca
from cellauto._core.box import Box
from cellauto._core.pattern import grid_sides
from cellauto._engines.simd import layouts, patch_kernels, patches
from cellauto._engines.simd.bands import BandWorld
from cellauto._engines.simd.patch_layout import lay_out_patches

RULES = [
    *("B3/S23", "B03/S23", "B0123478/S01234678", "B2/S34H", "MAPAAD//w", "/2/3", "345/2/4"),
    *("B0/S2/4", "LifeHistory", "WireWorld", "JvN29", "R3,C3,S9-20,B10-15", "R2,C2,S6-9,B7-8,NN"),
]
GRIDS = [
    *("", ":T530,70", ":P530,70", ":T515+7,67", ":K514*,66", ":K300,40*+1", ":C513,49", ":S261"),
    *(":T0,37", ":P0,37", ":T300,0", ":P33,0"),
]


@examples(80)
@given(
    st.sampled_from(RULES),
    st.sampled_from(GRIDS),
    st.lists(
        st.tuples(st.floats(0, 1), st.floats(0, 1), st.integers(0, 99)), min_size=1, max_size=3
    ),
    st.lists(st.integers(1, 30), min_size=1, max_size=3),
)
@pytest.mark.slow
def test_small_soups_anywhere_on_any_grid(rule, suffix, soups, jumps):
    parsed = ca.Rule(rule + suffix)
    width, height = (side or 600 for side in grid_sides(ca.Simulation("!", parsed).pattern))
    seed = ca.load_pattern("!")
    for across, down, number in soups:
        corner = round(across * (width - 12)), round(down * (height - 12))
        seed |= ca.soup(12, 12, 0.4, number, states=parsed.states).moved(*corner)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layouts, "_SPARSE_AREA", 0)
        sim, reference = (simulate(seed, path, rule=parsed) for path in ("kernels", "convolution"))
        for jump in jumps:
            assert sim.advance(jump).pattern == reference.advance(jump).pattern


@pytest.mark.parametrize(
    ("pattern", "rule"),
    [("lwss", "Life:T0,20"), ("2A$2B!", "/2/3"), ("o!", "Rule 30"), ("glider", "LifeHistory")],
)
@pytest.mark.slow
def test_a_pattern_outgrows_its_window(pattern, rule):
    sim, windows = simulate(pattern, "kernels", rule=rule), set()
    reference = simulate(pattern, "numpy", rule=rule)
    for _ in range(7):
        assert sim.advance(500).pattern == reference.advance(500).pattern
        windows.add(sim._world._inner)
    assert len(windows) > 1


def test_a_window_too_large_for_memory_gives_way_to_tiles():
    ships = ca.load_pattern("2A$2B!") | ca.load_pattern("2B$2A!").moved(4000, 0)
    sim = simulate(ships, "kernels", rule="/2/3", memory="40MB")
    assert isinstance(sim.advance(1)._world._inner, patches.PatchWorld)
    assert sim.advance(2999).pattern.box == (0, -3000, 4002, 6002)
    assert not isinstance(sim._world._inner, patches.PatchWorld)


@pytest.mark.parametrize("rule", ["Life:K700*,600", "/2/3:T0,600", "LifeHistory:T700,600"])
def test_threads_share_the_patches(rule, monkeypatch):
    monkeypatch.setattr(patches, "_SECONDS_PER_THREAD", 1e-9)
    sim = simulate(ca.soup(700, 600), "kernels", rule=rule, threads=3).advance(20)
    assert sim.pattern == simulate(ca.soup(700, 600), "numpy", rule=rule).advance(20).pattern


def test_ash_sleeps_and_a_crowded_torus_goes_to_bands():
    ash = simulate("blinker", "kernels", grid=(2048, 2048)).advance(10_000)
    assert ash._world.work_done < 10_000 * 1e-6
    seeds = simulate(ca.soup(9, 9).moved(200, 200), "kernels", rule="Seeds:T400,400").advance(300)
    reference = simulate(ca.soup(9, 9).moved(200, 200), "numpy", rule="Seeds:T400,400")
    assert seeds.advance(9).pattern == reference.advance(309).pattern
    assert isinstance(seeds._world._inner, BandWorld)


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 5000))
def test_a_snapshot_in_tiles_counts_as_its_cells_do(random_seed, gap, far):
    soup = ca.soup(60, 60, 0.4, random_seed)
    sim = simulate(soup | soup.moved(-far, far), "kernels").advance(1)
    before, after = sim.pattern._plane, sim.advance(gap).pattern._plane
    old, new = (replace(plane, store=plane.store.plain) for plane in (before, after))
    assert (after.box, after.store.population) == (new.box, new.store.population)
    assert after.live_in_both(before) == new.live_in_both(old)
    assert list(ca.Pattern(after).cells()) == list(ca.Pattern(new).cells())
    box = Box(-404, -4, 800, 400)
    shares = new.window(box).reshape(100, 4, 200, 4).mean(axis=(1, 3))
    assert np.array_equal(after.density(box, 4), shares)


def test_a_patch_at_an_open_edge_wakes_nothing_outside_the_map():
    """Compiled code checks no index, so this runs the kernel's source as Python, which does."""
    _, patches = lay_out_patches(ca.Grid(512, 32), (1, 1), 1, True, (True, False))
    awake = np.ones(patches.awake.shape, np.uint8)
    cells = np.zeros(8 * patches.words[0].size, np.uint8)
    assert patch_kernels._copy_seams(patches._replace(awake=awake), 0, cells)


@pytest.mark.parametrize("grid", [":K64*,64", ":T0,64", ":P640,640"])
def test_a_world_that_is_all_asleep_goes_any_distance_at_once(grid):
    sim = ca.Simulation("blinker", f"B3/S23{grid}")
    assert sim.copy().advance(10**15 + 1).pattern == sim.advance(1).pattern
