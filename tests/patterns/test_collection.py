"""Every file in Golly's collection loads, and runs to the population that Golly gives."""

import pytest
from support import cases, needs_golly

import cellauto as ca

pytestmark = [pytest.mark.slow, needs_golly]


@pytest.mark.filterwarnings("ignore:.*a second pattern starts here")
@pytest.mark.parametrize("case", cases("collection"), ids=lambda case: case["file"])
def test_file_reaches_gollys_population(case):
    name = f"golly:{case['file']}"
    pattern = ca.load_pattern(name)
    assert pattern.population == case["start"]
    assert ca.Simulation(pattern).advance(case["generations"]).population == case["population"]
