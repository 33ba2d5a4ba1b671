"""Draws, and stochastic rules on every path through the engines."""

import copy
import hashlib
import pickle

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from scipy import stats
from strategies import chances, rules, seeds, written_rules
from support import PATHS, digest, examples, simulate

import cellauto as ca
from cellauto._core.pattern import grid_sides
from cellauto._engines import convolution
from cellauto._engines.draws import draws_at, row_start_positions
from cellauto._engines.simd import byte_steps, patches
from cellauto.plugin import Tally, Tree, check_engine

NAMED = ["Life", "WireWorld", "LifeHistory", "JvN29", "Forest Fire", "SIR", "Ising", "B0/S8"]
GRIDS = [
    *("", ":T530,70", ":P530,70", ":T67,9", ":T2,2", ":T66+2,20", ":K258*,34", ":C33,49", ":S21"),
    *(":T0,38", ":P0,37", ":T300,0"),
]


def draws(side, generation=0, random_seed=0, corner=(0, 0)):
    key, left, ys = row_start_positions([corner], [random_seed], side).T[..., None]
    return draws_at(key, generation, left + np.arange(side, dtype=np.uint64), ys)


def documented_draw(random_seed, generation, x, y):
    """As docs/chance.md defines it, in whole numbers."""

    def mix(z):
        z = (z % 2**64 ^ z % 2**64 >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    golden, text = 0x9E3779B97F4A7C15, f"cellauto draws {random_seed}".encode()
    key = int.from_bytes(hashlib.sha256(text).digest()[:8], "little")
    row = mix(mix(key + golden * generation) + golden * y)
    top = mix(row + golden * (x - x % 8)) >> 8 * (x % 8) & 255
    return top << 56 | mix(~row + golden * x) >> 8


@given(*[st.integers(0, 2**70)] * 2, *[st.integers(-(2**70), 2**70)] * 2)
def test_draws_are_as_documented(random_seed, generation, x, y):
    found = draws(1, generation, random_seed, (x, y)).item()
    assert found == documented_draw(random_seed, generation, x, y)


def test_every_byte_of_a_draw_is_uniform():
    for column in draws(1024).view(np.uint8).reshape(-1, 8).T:
        assert 1e-4 < stats.chisquare(np.bincount(column, minlength=256)).pvalue < 1 - 1e-4


@pytest.mark.parametrize(
    "other",
    [
        *({"corner": at} for at in [(1, 0), (0, 1), (1, 1), (-1, 1), (8, 0), (64, 0), (2**32, 0)]),
        *({"generation": n} for n in (1, 2, 2**32)),
        *({"random_seed": n} for n in (1, 2**64)),
        {"generation": 1, "corner": (0, -1)},
        {"generation": 1, "random_seed": 1},
    ],
    ids=str,
)
def test_draws_are_independent(other):
    for shift in (60, 52):  # of the top byte, and of the rest
        a, b = (
            each >> np.uint64(shift) & np.uint64(15) for each in (draws(512), draws(512, **other))
        )
        assert stats.chisquare(np.bincount((16 * a + b).ravel().astype(int))).pvalue > 1e-4


def test_draws_are_apart_from_the_soup_of_the_same_seed():
    soup, coins = ca.soup(512, 512).to_array((0, 0, 512, 512)), draws(512) < 2**63
    assert abs(np.corrcoef(soup.ravel(), coins.ravel())[0, 1]) < 4 / 512


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("states", [2, 3])
def test_a_chance_is_honoured_to_its_last_digits(path, states):
    least = int(draws(300, random_seed=4).min()) / 2**64
    for chance, births in ((least * (1 - 1e-9), 0), (least * (1 + 1e-9), 1)):
        rule = {"states": states, "transitions": [{"from": 0, "to": 1, "chance": chance}]}
        sim = simulate("!", path, rule=rule, grid=(300, 300), random_seed=4)
        assert sim.advance(1).population == births


@pytest.mark.slow
def test_one_in_a_thousand_million_happens_that_often():
    rule = {"states": 2, "transitions": [{"from": 0, "to": 1, "chance": 1e-9}]}
    sim = simulate("!", "kernels", rule=rule, grid=(2048, 2048)).advance(4000)
    low, high = stats.poisson.interval(0.999, 2048**2 * 4000 * 1e-9)
    assert 0 < low <= sim.population <= high


PINNED = {
    "Life synchrony=0.7": "8d723910eb67fbec",
    "Life synchrony=0.9 noise=0.01": "0cd7ce68f948712d",
    "Brian's Brain noise=0.05": "9bc12d83146c7b59",
    "Forest Fire lightning=0.001": "fbded2b444ba5558",
    "SIR": "434bfb065fffcb68",
    "Percolation spread=0.8": "2eb24d92542fb502",
    "Ising temperature=2.5": "075f2828f4de5adc",
    "Domany-Kinzel p1=0.8": "b2709892c718c1d1",
}


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("text", PINNED)
def test_cells_that_may_never_change(text, path):
    rule = ca.parse_rule(text)
    size = 70, 1 if rule.one_dimensional else 40
    sim = simulate(ca.soup(*size, states=rule.states), path, rule=rule, grid=size, random_seed=7)
    assert digest(sim.advance(25).pattern) == PINNED[text]


@examples(150)
@given(
    st.one_of(st.sampled_from(NAMED), rules, written_rules()),
    st.fixed_dictionaries({}, optional={"synchrony": chances, "noise": chances}),
    st.sampled_from(GRIDS),
    seeds,
    st.lists(st.integers(1, 9), min_size=1, max_size=3),
)
@pytest.mark.slow
def test_every_path_draws_alike(plain, parameters, suffix, number, jumps):
    try:
        rule, grid = ca.parse_rule(plain, **parameters), ca.Rule(f"Life{suffix}").grid
        width, height = grid_sides(ca.Simulation("!", rule, grid).pattern)
    except ca.CellautoError:
        reject()
    seed = ca.soup(min(width or 20, 300), min(height or 20, 40), 0.4, number, states=rule.states)
    seed = seed.moved(0 if width else number % 999 - 500, 0 if height else -number)
    reference, *others = (
        simulate(seed, path, rule=rule, grid=grid, random_seed=number) for path in PATHS
    )
    reference.advance(sum(jumps))
    for sim in others:
        for jump in jumps:
            sim.advance(jump)
        assert sim.pattern == reference.pattern


@pytest.mark.parametrize("rule", ["Life synchrony=0.5", "Forest Fire", "Ising", "SIR noise=0.1"])
@pytest.mark.parametrize("edges", ["wrap", "dead"])
def test_threads_and_copies_draw_alike(rule, edges, monkeypatch):
    monkeypatch.setattr(patches, "_SECONDS_PER_THREAD", 1e-9)
    monkeypatch.setattr(byte_steps, "_CELLS_PER_THREAD", 1)
    settings = {"rule": rule, "grid": ca.Grid(700, 200, edges), "random_seed": 3}
    sim = simulate(ca.soup(700, 200), "kernels", threads=3, **settings).advance(5)
    expected = simulate(ca.soup(700, 200), "numpy", **settings).advance(12).pattern
    for twin in (sim.copy(), copy.deepcopy(sim), pickle.loads(pickle.dumps(sim)), sim):
        assert twin.advance(7).pattern == expected


@pytest.mark.parametrize(
    ("seed", "rule"),
    [
        *(("blinker", f"Life synchrony=0.02{suffix}") for suffix in ("", ":T300,64")),
        ("2A$2A!", "SIR infect=0.01 recover=0.002"),
        ("20o!", "Rule 110 synchrony=0.9"),
        ("20o!", "Domany-Kinzel p1=0.99"),
    ],
)
@pytest.mark.slow
def test_a_world_that_only_waits_for_its_chance_does_not_fall_asleep(seed, rule):
    sim, reference = (simulate(seed, path, rule=rule) for path in ("kernels", "numpy"))
    for _ in range(3):
        assert sim.advance(333).pattern == reference.advance(333).pattern


def test_a_function_with_very_many_chances():
    def fussy(cell, neighbours):
        chance = int("".join(map(str, (cell, *neighbours))), 2) / 512
        return {0: 1 - chance, 1: chance}

    worlds = [simulate(ca.soup(90, 30), path, rule=fussy, grid=(90, 30)) for path in PATHS]
    assert len({sim.advance(6).pattern for sim in worlds}) == 1


def test_hashlife_says_why_it_cannot():
    with pytest.raises(ca.CellautoError, match=r"hashlife cannot run.*chance.*simd"):
        ca.Simulation("glider", "Life synchrony=0.9", engine="hashlife")


def test_an_engine_of_plugin_api_1_is_never_shown_a_choice():
    class Old:
        def objection(self, job):
            assert isinstance(job.form, Tally | Tree)
            return None if job.finite and job.form.states == 2 else "too hard"

        start = staticmethod(convolution.start)

    assert check_engine(Old()) > 0


@pytest.mark.parametrize("rule", ["Life noise=0.01", "Forest Fire:T0,20", "B0/S synchrony=0.5"])
def test_filling_an_endless_world_at_random_is_refused(rule):
    with pytest.raises(ca.CellautoError, match=r"at random.*finite grid"):
        ca.Simulation("glider", rule)
