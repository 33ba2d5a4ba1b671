"""Stochastic rules against theory, and against densities that a separate program measured."""

import numpy as np
import pytest
from support import simulate

import cellauto as ca


def density(rule, size, random_seed=0):
    seed = ca.soup(*size, 0.5, random_seed)
    sim = simulate(seed, "kernels", rule=rule, grid=size, random_seed=random_seed, threads=1)
    return sim.advance(10_000).population / (size[0] * size[1])


@pytest.mark.parametrize(
    ("synchrony", "expected"),
    [(0.5, 0.387), (0.8, 0.209), (0.88, 0.088), (0.92, 0.029), (1, 0.0287)],
)
def test_life_melts_as_its_synchrony_falls(synchrony, expected):
    seed, rule = ca.soup(256, 256, 0.5), f"Life synchrony={synchrony}"
    sim = simulate(seed, "kernels", rule=rule, grid=(256, 256), threads=1).advance(8000)
    found = np.mean([sim.advance(50).population for _ in range(40)]) / 256**2
    # Near the transition single runs spread widely: a NumPy loop's gave 0.094 to 0.113.
    assert found == pytest.approx(expected, abs=0.025 if synchrony == 0.88 else 0.007)


@pytest.mark.parametrize(
    ("number", "synchrony", "expected"),
    [(50, 0.598, 0), (50, 0.658, 0.266), (6, 0.253, 0.301), (6, 0.313, 0.018)],
)
def test_elementary_rules_on_each_side_of_their_transition(number, synchrony, expected):
    rule = f"Rule {number} synchrony={synchrony}"
    found = np.mean([density(rule, (1024, 1), n) for n in range(5)])
    assert found == pytest.approx(expected, abs=0.06 if expected > 0.1 else 0.015)


@pytest.mark.parametrize(("trees", "expected"), [(0.57, 0.04), (0.5927, 0.5), (0.615, 0.96)])
@pytest.mark.slow
def test_fire_crosses_a_forest_above_the_percolation_threshold(trees, expected):
    crossed = []
    for number in range(100):
        forest = ca.soup(128, 128, random_seed=number, shares={1: trees}).to_array((0, 0, 128, 128))
        forest[:, 0] *= 2
        sim = simulate(forest, "kernels", rule="Percolation:P128,128").advance(1000)
        crossed.append((sim.to_array()[:, -1] == 3).any())
    assert np.mean(crossed) == pytest.approx(expected, abs=0.3 * (expected * (1 - expected)) ** 0.5)


@pytest.mark.parametrize("temperature", [1.5, 2.0, 3.5])
def test_ising_has_onsagers_magnetisation(temperature):
    rule = ca.parse_rule("Ising", temperature=temperature)
    sim = ca.Simulation(np.ones((128, 128)), rule, (128, 128)).advance(400)
    spins = [2 * frame.mean() - 1 for frame in sim.frames(2000, every=20)]
    expected = max(0, 1 - np.sinh(2 / temperature) ** -4) ** (1 / 8)
    assert np.mean(spins) == pytest.approx(expected, abs=0.006)


def test_synchrony_comes_before_noise_and_noise_is_even():
    """An electron's head becomes a tail for certain."""
    sim = ca.Simulation(np.ones((400, 400)), "WireWorld synchrony=0.75 noise=0.3", (400, 400))
    shares = np.bincount(sim.advance(1).to_array().ravel()) / 400**2
    assert shares == pytest.approx([0.1, 0.25 * 0.7 + 0.075, 0.75 * 0.7 + 0.025, 0.1], abs=0.004)


def test_a_function_returns_probabilities():
    def fickle(cell, neighbours):
        return cell or {2: 0.1, 0: 0.6, 1: np.float32(0.3)}

    sim = ca.Simulation("!", ca.parse_rule(fickle, "von-neumann", states=3), (400, 400))
    shares = np.bincount(sim.advance(2).to_array().ravel()) / 400**2
    assert shares == pytest.approx([0.36, 0.48, 0.16], abs=0.004)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({0: 0.5}, "add up to 0.5"),
        ({0: -1, 1: 2}, "from 0 to 1"),
        ({2: 1}, "maximum is 1"),
        ({}, "add up to 0"),
    ],
)
def test_wrong_probabilities_are_refused(answer, cause):
    with pytest.raises(ca.CellautoError, match=cause):
        ca.parse_rule(lambda cell, neighbours: answer)


def test_a_function_that_is_sure_has_no_chance():
    def life(cell, neighbours):
        return {int(sum(neighbours) == 3 or (cell and sum(neighbours) == 2)): 1.0}

    assert ca.identify("glider", life).kind == "spaceship"
