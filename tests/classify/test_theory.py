"""Langton's lambda and the mean field, beside published values and plain enumeration."""

import csv
import itertools
from pathlib import Path

import numpy as np
import pytest
from support import cli, cli_json

import cellauto as ca
from cellauto._analysis.classify.theory import fixed_points, langtons_lambda
from cellauto._core.forms import BLOCK_OFFSETS
from cellauto._rules.spaces import rules_in

pytestmark = pytest.mark.usefixtures("here")
QUICK = {"size": 17, "generations": 30}


def test_lifes_are_the_published_ones():
    assert "140/512" in cli("explain", "Life").stdout
    about, row = cli_json("explain", "Life"), ca.classify("Life", **QUICK).record()
    assert about["lambda"] == row["lambda"] == 140 / 512
    assert [tuple(point.values()) for point in about["mean_field"]] == [
        (0, True), (0.1925, False), (0.3702, True)
    ]  # fmt: skip
    assert (row["mean_field"], row["mean_field_threshold"]) == (0.3702, 0.1925)


@pytest.mark.parametrize(
    "rule",
    ["Rule 110", "B2/S34H", "B3/S2-i34q", "Brian's Brain", "WireWorld", "R1,C2,S2,B3,NW1209A0121",
     lambda own, neighbours: (own + neighbours[0] * neighbours[3]) % 2],
)  # fmt: skip
def test_lambda_counts_the_table(rule):
    form = ca.parse_rule(rule).form
    blocks = np.array(list(itertools.product(range(form.states), repeat=9)), np.uint8)
    following = form._evaluate(lambda dx, dy: blocks[:, BLOCK_OFFSETS.index((dx, dy))])
    assert langtons_lambda(form) == pytest.approx((following != 0).mean())


@pytest.mark.parametrize("rule", ["Day & Night", "Rule 22", "Bosco", "Life noise=0.1", "Ising"])
def test_a_soup_at_a_fixed_point_keeps_its_density_for_a_step(rule):
    points = fixed_points(ca.parse_rule(rule).form)
    assert points
    for density, _ in points:
        size = (10**6, 1) if ca.parse_rule(rule).one_dimensional else (1000, 1000)
        sim = ca.Simulation(ca.soup(*size, density), rule, size)
        assert sim.advance(1).to_array().mean() == pytest.approx(density, abs=0.01)


def test_rules_without_theory_say_nothing():
    assert cli_json("explain", "SIR")["lambda"] is None
    assert cli_json("explain", "R500,C2,S2-9,B3")["mean_field"] is None
    assert "keeps every density" in cli("explain", "Rule 184").stdout


def test_a_comparison_has_a_row_for_each_soup():
    comparison = ca.compare(["Life", "Seeds"], **QUICK)
    rows = comparison.records(each_soup=True)
    for result, own in zip(comparison, (rows[:5], rows[5:])):
        assert [row["soup"] for row in own] == [0, 1, 2, 3, 4]
        assert np.median([row["density"] for row in own]) == result.density
        assert sum(row["verdict"] == result.verdict for row in own) == result.agreeing
    cli_json("compare", "Life", "Seeds", "--size", 17, "-n", 30, "--each-soup", "a.csv")
    written = csv.DictReader(Path("a.csv").read_text().splitlines())
    assert [float(row["damage"]) for row in written] == [row["damage"] for row in rows]


@pytest.mark.parametrize(
    ("space", "states"),
    [("generations", {3, 4, 5, 6, 7, 8}), ("Generations:4", {4}), ("isotropic", {2})],
)
def test_vast_spaces_are_sampled(space, states):
    rules = rules_in(space, 60, 1)
    assert rules[:4] == rules_in(space, 4, 1) != rules_in(space, 4, 2)
    assert {ca.Rule(rule).states for rule in rules} == states
    swept = ca.sweep(space, sample=4, random_seed=1, **QUICK).records()
    assert [row["rule"] for row in swept] == rules[:4]
    assert "Add a sample" in cli("sweep", space).stderr


@pytest.mark.parametrize(
    ("rule", "count", "one"),
    [
        ("Star Wars", 19, "34/2/4"),
        ("B3/S2-i34q", 103, "B3/S234q"),
        ("Bosco", 9, "R5,C0,M1,S35..58,B34..45,NM"),
        ("R2,C2,S4,B3,NN", 7, "R2,C2,S,B3,NN"),
    ],
)
def test_the_rules_around_one(rule, count, one):
    rules = rules_in(f"around:{rule}")
    assert (len(rules), rules[0]) == (count, str(ca.Rule(rule)))
    assert one in rules
    assert [str(ca.Rule(text)) for text in rules] == rules
