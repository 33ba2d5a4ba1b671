"""Every engine against populations and cells that came from Golly."""

import pytest
from support import PATHS, cases, digest, simulate

import cellauto as ca


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("case", cases("steps"), ids=lambda case: case["id"])
@pytest.mark.slow
def test_steps_match_golly(case, path):
    sim = simulate(ca.load_pattern(case["rle"]), path).advance(case["generations"])
    assert sim.population == case["population"]
    if "digest" in case:
        assert digest(sim.pattern) == case["digest"]
