"""Lenia beside floating point, and the settings at which it is refused."""

import numpy as np
import pytest
from scipy import fft
from support import STORED, cli, frames_of

import cellauto as ca


def mass_in_floating_point(values, time, steps):
    """Bert Chan's update, for Orbium's kernel and growth."""
    offsets = fft.fftfreq(len(values), 1 / len(values))
    distance = np.minimum(np.hypot(offsets, offsets[:, None]) / 13, 1)
    kernel = (4 * distance * (1 - distance)) ** 4
    spectrum = fft.rfft2(kernel / kernel.sum())
    for _ in range(steps):
        mean = fft.irfft2(fft.rfft2(values) * spectrum)
        growth = 2 * np.maximum(0, 1 - ((mean - 0.15) / 0.015) ** 2 / 9) ** 4 - 1
        values = np.clip(values + growth / time, 0, 1)
    return values.sum()


@pytest.mark.parametrize("time", [10, 50])
def test_orbium_keeps_its_floating_point_mass_up_to_the_largest_t(time):
    sim = ca.Simulation("orbium", f"Lenia T={time}", (48, 48))
    expected = mass_in_floating_point(sim.to_array() / 255, time, 20 * time)
    assert sim.advance(20 * time).to_array().sum() / 255 == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("rule", ["Lenia T=100", "Lenia R=200", "Lenia T=51 synchrony=0.5"])
def test_settings_that_cannot_follow_floating_point_are_refused(rule):
    for start in (
        lambda: ca.Simulation("orbium", rule),
        lambda: setattr(ca.Simulation("orbium"), "rule", rule),
        lambda: ca.run_experiment({"seed": "orbium", "rule": rule}),
        lambda: ca.classify(rule),
    ):
        with pytest.raises(ca.CellautoError, match=r"floating point.*or less"):
            start()


def test_stored_files_with_such_settings_still_open(here):
    assert ca.load_pattern("x = 1, y = 1, rule = Lenia T=100\nyO!").population == 1
    assert cli("replay", STORED / "recipe-lenia-3.gif", "-o", "a.gif").exit_code == 0
    assert np.array_equal(frames_of("a.gif"), frames_of(STORED / "recipe-lenia-3.gif"))
