"""HashLife, sleeping tiles, and the hand-over between them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import life_like, random_map, seeds
from support import GOLLY, cases, digest, frames_of, needs_golly, simulate

import cellauto as ca
from cellauto._engines.hashlife import engine as hashlife
from cellauto._simulation.simulation import advance_in_bursts

ON_THE_PLANE = [
    case
    for case in cases("steps")
    if ":" not in case["rle"].split("\n")[1] and not case["id"].startswith("range")
]
range_one = st.one_of(
    life_like,
    seeds.map(random_map),
    st.sampled_from(["/2/3", "B0/S2/4", "B2-a/S12/200", "JvN29", "B03/S23History", "Langtons-Ant"]),
)


@pytest.mark.parametrize("case", ON_THE_PLANE, ids=lambda case: case["id"])
def test_steps_match_golly(case):
    sim = ca.Simulation(case["rle"], engine="hashlife").advance(case["generations"])
    assert sim.population == case["population"]
    if "digest" in case:
        assert digest(sim.pattern) == case["digest"]


@given(range_one, seeds, st.lists(st.integers(0, 40), min_size=1, max_size=3))
@pytest.mark.slow
def test_hashlife_and_tiles_agree_with_the_reference(rule, seed, jumps):
    start = ca.soup(27, 19, 0.4, seed, states=min(ca.parse_rule(rule).states, 29)).moved(
        -(10**25), 7
    )
    reference, *others = (
        simulate(start, path, rule=rule) for path in ("convolution", "hashlife", "kernels")
    )
    for jump in jumps:
        reference.advance(jump)
        assert [sim.advance(jump).pattern for sim in others] == [reference.pattern] * 2


@pytest.mark.parametrize("engine", ["hashlife", "auto"])
def test_any_number_of_generations_is_exact(engine):
    glider = ca.load_pattern("glider")
    assert ca.Simulation(glider, engine=engine).advance(10**30).pattern == glider.moved(
        10**30 // 4, 10**30 // 4
    )
    gun = ca.Simulation("gosper-glider-gun", engine=engine).advance(30 * 10**29)
    assert (gun.population, gun.engine) == (36 + 5 * 10**29, "hashlife")


def test_a_vast_pattern_is_saved_compared_and_drawn_as_a_tree(here):
    sim = ca.Simulation("o!", "B1357/S1357", engine="hashlife").advance(2**40 - 1)
    assert sim.population > 2**64
    ca.save_pattern(sim.pattern.moved(3, 5), "a.mc")
    assert ca.load_pattern("a.mc").moved(-3, -5) == sim.pattern
    ca.Simulation("gosper-glider-gun").animate("a.gif", 2**40, growth=16, window="follow")
    assert [frame.min() for frame in frames_of("a.gif")] == [0] * 12


@pytest.mark.parametrize(("rule", "memory"), [("B3/S23", "200kB"), ("345/2/4", "500kB")])
def test_many_collections_under_a_tiny_cap_change_nothing(rule, memory):
    start, generations = ca.soup(128, 128, 0.4, 1), 3000 if rule == "B3/S23" else 128
    sim = ca.Simulation(start, rule, engine="hashlife", memory=memory).advance(generations)
    assert sim._world._tables.collections > 10
    assert sim.pattern == simulate(start, "kernels", rule=rule).advance(generations).pattern


def test_a_job_that_cannot_fit_says_so_and_keeps_its_cells():
    sim = ca.Simulation(ca.soup(30, 30), "B2/S", engine="hashlife", memory="100kB")
    with pytest.raises(ca.CellautoError, match="memory cap"):
        sim.advance(4096)
    assert sim.pattern == ca.Simulation(ca.soup(30, 30), "B2/S").advance(sim.generation).pattern


def test_a_long_leap_reports_progress_and_can_be_looked_at_midway():
    start = ca.soup(600, 600, 0.4, 1)
    sim, seen = ca.Simulation(start, engine="hashlife"), []
    for done in advance_in_bursts(sim, 1024):
        seen.append(done)
        assert sim.pattern == start or done == 1024
    assert any(0 < done < 1024 for done in seen)
    assert sim.pattern == simulate(start, "kernels").advance(1024).pattern


def test_threads_share_the_tiles():
    start = ca.soup(1500, 1400, 0.4, 2)
    one, three = (simulate(start, "kernels", threads=n).advance(43) for n in (1, 3))
    assert (
        one.pattern == three.pattern == ca.Simulation(start, engine="hashlife").advance(43).pattern
    )


def test_still_and_period_two_tiles_sleep():
    ash = ca.load_pattern("blinker") | ca.load_pattern("block").moved(500, 47)
    assert simulate(ash, "kernels").advance(10**12).pattern == ash


def test_a_run_survives_being_handed_there_and_back():
    start = ca.soup(90, 90, 0.4, 3)
    sim = ca.Simulation(start, "B03/S23").advance(7)
    policy = sim._world.policy
    policy.pace = 1e3
    assert sim.advance(70).engine == "hashlife"
    policy.pace, policy.hash_work = 0, 1e9
    assert sim.advance(1).engine == "simd"
    assert (
        sim.advance(10).pattern
        == ca.Simulation(start, "B03/S23", engine="convolution").advance(88).pattern
    )


@pytest.mark.parametrize(
    ("settings", "words"),
    [({"grid": ca.Grid(9, 9)}, "infinite plane"), ({"rule": "Bosco"}, "range 1")],
)
def test_hashlife_says_what_it_cannot_run(settings, words):
    with pytest.raises(ca.CellautoError, match=f"{words}.*simd"):
        ca.Simulation("glider", engine="hashlife", **settings)


@needs_golly
def test_a_macrocell_file_is_never_expanded():
    sim = ca.Simulation(GOLLY / "Patterns/HashLife/metapixel-p216-gun.mc.gz", memory="64MB")
    assert sim.advance(1).engine == "hashlife"


def test_auto_leaves_hashlife_when_the_steps_turn_short():
    sim = ca.Simulation("gosper-glider-gun", engine="auto")
    assert sim._world.move_to(hashlife.start, sim.pattern)
    populations = [sim.advance(1).population for _ in range(900)]
    assert sim.engine == "simd"
    reference = ca.Simulation("gosper-glider-gun", engine="convolution")
    assert populations == [reference.advance(1).population for _ in range(900)]


def test_auto_starts_a_large_machine_of_a_rule_table_on_hashlife():
    wire = ca.Pattern.from_array(np.full((1, 4_000_000), 9, np.uint8))
    assert ca.Simulation(wire, "JvN29").engine == "hashlife"
