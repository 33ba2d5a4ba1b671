"""The three studies that reproduce published results."""

import numpy as np
import pytest

import cellauto as ca

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]


def curve(example, column):
    summary = ca.run_experiment(example).summary()
    return np.array([(next(iter(row.values())), row[column]) for row in summary]).T


def test_lifes_ash_has_a_plateau():
    first, last = curve("life-ash.yaml", "density")
    plateau = last[(first >= 0.2) & (first <= 0.6)]
    assert plateau.mean() == pytest.approx(0.0287, abs=0.0004)
    assert np.ptp(plateau) < 0.003
    assert max(last[0], last[-1]) < 0.005


def test_asynchronous_life_melts_near_0_91():
    synchrony, density = curve("life-synchrony.yaml", "density")
    frozen = density[synchrony >= 0.93].mean()
    assert 0.895 < synchrony[density > 1.5 * frozen].max() < 0.925
    assert density[0] == pytest.approx(0.209, abs=0.005)


def test_half_of_the_forests_are_crossed_at_the_percolation_threshold():
    trees, spared = curve("percolation.yaml", "hedge spared")
    assert np.interp(0.5, 1 - spared, trees) == pytest.approx(0.5927, abs=0.003)
