"""A measure gives one answer, whether of a running world or of a batch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import examples

import cellauto as ca
from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.soups import start_worlds
from cellauto._core.frames import PatternFrame
from cellauto._engines.resources import Resources
from cellauto._measures import basic
from cellauto._measures.basic import MeasureInput

NAMES = "population", "births", "deaths", "density", "changed", "difference", "entropy"
MEASURES = {name: getattr(basic, name) for name in NAMES}


@examples(30)
@given(st.integers(0, 999), st.sampled_from(list(MEASURES)))
def test_patterns_bytes_and_lanes_agree(random_seed, name):
    worlds = np.stack(
        [ca.soup(12, 9, 0.4, random_seed + n).to_array((0, 0, 12, 9)) for n in (0, 1)]
    )
    rules, values = [ca.Rule(text) for text in ("B3/S23", "B2/S", "B36/S23", "B/S")], []
    for some in (rules[:1], rules):
        batch = start_worlds(some, Settings(), Resources(), worlds, (0, 0))
        before = batch.frame(slice(1))
        batch.step(1)
        values.append(
            MEASURES[name](MeasureInput(batch.frame(slice(1)), before, batch.frame(slice(1, 2))))
        )
    sim, twin = (ca.Simulation(cells, grid=(12, 9)) for cells in worlds)
    before, now = PatternFrame(sim.pattern), PatternFrame(sim.advance(1).pattern)
    values.append(MEASURES[name](MeasureInput(now, before, PatternFrame(twin.advance(1).pattern))))
    one, two, three = (np.ravel(value)[0] for value in values)
    assert one == pytest.approx(two) == three
