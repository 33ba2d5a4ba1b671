"""A verdict and its evidence must agree with each other, and with plain runs."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import examples

import cellauto as ca
from cellauto._analysis.classify.evidence import Evidence
from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.soups import twin_soups
from cellauto._analysis.classify.verdicts import EVIDENCE, classifications
from cellauto._engines.resources import Resources


def first_repeat(rule, settings, one_row):
    """The generation at which the cycle starts, and its period; on a ring, allowing any shift."""
    cells = twin_soups(ca.Rule(rule), settings)[0, 0]
    sim, seen = ca.Simulation(cells, rule, ca.Grid(*cells.shape[::-1]), "convolution"), {}
    for generation in range(settings.generations + 1):
        shifts = range(settings.size if one_row else 1)
        key = min(np.roll(sim.to_array(), shift).tobytes() for shift in shifts)
        if key in seen:
            return seen[key], generation - seen[key]
        seen[key] = generation
        sim.advance(1)
    return None, None


@examples(40)
@given(st.sampled_from(["B3/S014", "B2/S34H", "B36/S125", "B0/S1"]) | st.integers(0, 255))
@pytest.mark.slow
def test_settle_time_is_the_true_one_to_within_twenty(rule):
    one_row = isinstance(rule, int)
    rule = f"Rule {rule}" if one_row else rule
    result = ca.classify(rule, size=37, generations=300, soups=1)
    start, period = first_repeat(rule, result.settings, one_row)
    if result.settle_time is not None:
        assert start <= result.settle_time < start + 20
    else:
        assert start is None or start > 240 or period > 15


def test_settle_times_that_no_lag_of_sixty_shows():
    assert ca.classify("Rule 170").settle_time == 0
    assert 60 <= ca.classify("B3/S014").settle_time <= 80


def test_running_on_does_not_change_what_a_rule_is():
    usual, longer = (ca.classify("Life", generations=n) for n in (1000, 5000))
    assert (longer.verdict, longer.agreeing, longer.activity) == ("complex", 5, usual.activity)
    assert usual.settle_time is None
    assert f"settles at about generation {longer.settle_time:,}" in longer.reason


def test_default_soups_suit_the_range():
    result = ca.classify("Bosco's Rule")
    assert (result.verdict, result.settings.size) == ("complex", 283)
    assert result.agreeing >= 4


SOUPS = {
    "chaotic": {"activity": 0.4, "damage": 1},
    "complex": {"damage": 1, "early_activity": 0.1},
    "static": {},
    "dies": {"variety": 0},
}


def classified_from(*kinds):
    plain = dict.fromkeys([*EVIDENCE, "early_activity", "flicker"], 0) | {"variety": 0.5}
    values = {name: np.array([[(plain | SOUPS[k])[name] for k in kinds]]) for name in plain}
    settings = replace(Settings(), soups=len(kinds))
    return next(classifications([ca.Rule("Life")], Evidence(values, {}), settings, Resources()))


def test_the_verdict_is_what_most_soups_get_and_a_split_is_said():
    result = classified_from("dies", "chaotic", "static", "dies", "complex")
    assert (result.verdict, result.agreeing) == ("dies", 2)
    assert "split: 2 die, 1 is static, 1 is complex and 1 is chaotic." in result.reason
    assert classified_from("dies", "static", "static", "chaotic", "chaotic").verdict == "static"
    assert "split" not in classified_from("static", "static").reason


@pytest.mark.parametrize("kinds", [["complex"], ["complex", "complex", "static"]])
def test_a_world_that_has_settled_is_not_said_to_be_active(kinds):
    result = classified_from(*kinds)
    assert result.verdict == "complex"
    assert "activity lasts" not in result.reason


def equivalents(number):
    bits = f"{number:08b}"[::-1]
    mirrored = "".join(bits[int(f"{case:03b}"[::-1], 2)] for case in range(8))
    inverted = [table[::-1].translate({48: 49, 49: 48}) for table in (bits, mirrored)]
    return sorted({int(table[::-1], 2) for table in (bits, mirrored, *inverted)})


@pytest.mark.slow
def test_equivalent_elementary_rules_get_one_verdict():
    assert equivalents(41) == [41, 97, 107, 121]
    rows = ca.sweep("elementary", size=61, generations=120, soups=2, workers=1).records()
    measures = "verdict", "activity", "damage", "settle_time", "period", "growth"
    for number, row in enumerate(rows):
        least = rows[equivalents(number)[0]]
        assert [row[name] for name in measures] == [least[name] for name in measures], number


def test_an_inverted_rule_gets_soups_of_the_density_asked_for():
    settings = ca.classify("Rule 121", density=0.2, generations=8).settings
    assert twin_soups(ca.Rule("Rule 121"), settings).mean() == pytest.approx(0.2, abs=0.03)
