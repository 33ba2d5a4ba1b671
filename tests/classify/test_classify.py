"""`classify` and `compare`, beside published classes and plain runs."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases, cli, cli_json, examples, frames_of

import cellauto as ca
from cellauto._analysis.classify.compare import classify_batch
from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.soups import twin_soups
from cellauto._engines.resources import Resources
from cellauto._rules.spaces import rules_in

CLASSES = cases("classes")
WOLFRAM = {"dies": 1, "static": 2, "periodic": 2, "chaotic": 3, "complex": 4}
SMALL = {"size": 23, "generations": 90, "soups": 3}


@pytest.mark.slow
def test_elementary_rules_get_their_published_class():
    found = {n: WOLFRAM[ca.classify(f"Rule {n}").verdict] for n in CLASSES["elementary"]}
    assert sum(found[n] == known["wolfram"] for n, known in CLASSES["elementary"].items()) >= 85
    assert [found[n] for n in ("54", "110", "30")] == [4, 4, 3]


@pytest.mark.slow
def test_named_rules_get_an_accepted_verdict():
    clear = [case for case in CLASSES["named"] if case["clear"]]  # model-labelled
    found = {case["name"]: ca.classify(case["rule"]).verdict for case in clear}
    assert sum(found[case["name"]] in case["accept"] for case in clear) >= 0.9 * len(clear)
    assert [found[name] for name in ("Life", "Seeds", "Life without Death")] == [
        "complex",
        "chaotic",
        "static",
    ]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("B/S", {"verdict": "dies", "density": 0, "entropy": 0, "growth": 0, "period": 1}),
        ("B/S012345678", {"verdict": "static", "activity": 0, "settle_time": 0, "growth": 1}),
        ("B012345678/S", {"verdict": "periodic", "period": 2, "agreeing": 3}),
        ("Rule 170", {"verdict": "periodic", "activity": 0}),
    ],
)
def test_evidence_for_rules_whose_fate_is_plain(rule, expected):
    result = ca.classify(rule, **SMALL)
    assert {name: getattr(result, name) for name in expected} == expected


def test_measures_are_those_of_a_plain_run():
    result = ca.classify("345/2/4", size=23, generations=90, soups=1)
    world, twin = (
        ca.Simulation(cells, "345/2/4", ca.Grid(23, 23), "convolution").advance(90).to_array()
        for cells in twin_soups(ca.Rule("345/2/4"), result.settings)[:, 0]
    )
    chance = 1 - sum((world == s).mean() * (twin == s).mean() for s in range(4))
    assert result.density == pytest.approx((world != 0).mean(), abs=1e-5)
    assert result.damage == pytest.approx((world != twin).mean() / chance, abs=1e-5)
    live = (world != 0).astype(int)
    blocks = sum(np.roll(live, divmod(bit, 2), (0, 1)) << bit for bit in range(4))
    shares = np.unique(blocks, return_counts=True)[1] / blocks.size
    assert result.entropy == pytest.approx(-(shares * np.log2(shares)).sum() / 4, abs=1e-5)


LIFE_LIKE = rules_in("life-like")


@examples(10)
@given(
    st.lists(st.integers(0, 2**18 - 1), min_size=4, max_size=7),
    st.integers(8, 40),
    st.integers(8, 99),
)
@pytest.mark.slow
def test_64_rules_a_word_give_exactly_the_results_of_one_at_a_time(numbers, size, generations):
    rules = [LIFE_LIKE[number] for number in numbers]
    together = classify_batch(
        list(map(ca.Rule, rules)), Settings(size, 0.4, generations, 2), Resources()
    )
    alone = ca.compare(
        rules, size=size, density=0.4, generations=generations, soups=2, engine="convolution"
    )
    assert list(together) == alone


@pytest.mark.parametrize(
    "rule", ["WireWorld", "JvN29", "LifeHistory", "B2-a/S12", "B2/S34H", "R2,C3,S6-9,B7-8"]
)
@pytest.mark.slow
def test_any_family_is_measured_as_the_reference_runs_it(rule):
    result = ca.classify(rule, **SMALL)
    assert result == ca.classify(rule, engine="convolution", **SMALL)
    ends = [
        ca.Simulation(cells, rule, (23, 23), "convolution").advance(90).population / 23**2
        for cells in twin_soups(ca.Rule(rule), result.settings)[0]
    ]
    least, most = result.spread["density"]
    assert [least, result.density, most] == pytest.approx(sorted(ends), abs=1e-5)


def test_both_spellings_of_a_one_dimensional_rule_are_judged_alike():
    assert replace(ca.classify("W31"), name="") == replace(ca.classify("Rule 31"), name="")
    assert ca.classify(ca.parse_rule("W30")).settings.size == 401


@pytest.mark.slow
def test_workers_give_the_results_of_one_process(here):
    def majority(own, neighbours):
        return int(own + sum(neighbours) >= 5)

    # The first rule always runs in this process.
    rules = ["Life", majority, lambda own, neighbours: neighbours[0], "Life noise=0.1", "Rule 30"]
    alone = ca.compare(rules, **SMALL)
    shared = ca.compare(rules, workers=2, **SMALL)
    assert shared == alone
    assert shared.records(each_soup=True) == alone.records(each_soup=True)
    for extension in ("png", "gif"):
        options = {"every": 100} if extension == "gif" else {}
        alone.save(f"alone.{extension}", **options)
        shared.save(f"shared.{extension}", **options)
        assert np.array_equal(frames_of(f"shared.{extension}"), frames_of(f"alone.{extension}"))


def test_compare_on_the_command_line():
    flags = ["--size", "23", "--density", "0.3", "-n", "90", "--soups", "2", "--random-seed", "7"]
    rows = cli_json("compare", "Life", "B/S", *flags)
    assert [row["rule"] for row in rows] == ["B3/S23", "B/S"]
    assert rows[1]["settings"] == {
        "size": 23,
        "density": 0.3,
        "generations": 90,
        "soups": 2,
        "random_seed": 7,
    }
    assert "B/S (dies): Every cell ends in the same state" in cli("compare", "B/S", *flags).stdout
    assert json.dumps(ca.compare(["Life"], **SMALL).records())


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: ca.compare("Life"), "list of rules"),
        (lambda: ca.compare([]), "no rules"),
        (lambda: ca.compare(["Life"], workers=0), "workers"),
        (lambda: ca.classify("Life", density=2), "density"),
        (lambda: ca.classify("Life", size=10**6), "limit"),
        (lambda: ca.classify("B3/S23:T20,20"), "size"),
    ],
)
def test_refusals(attempt, words):
    with pytest.raises(ca.CellautoError, match=words):
        attempt()
