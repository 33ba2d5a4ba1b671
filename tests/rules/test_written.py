"""Parameters, and rules that are written out as states and transitions."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given, reject
from strategies import seeds, written_rules
from support import ROOT, cli, cli_json, examples

import cellauto as ca
from cellauto._core.neighbourhood import parse_neighbourhood
from cellauto._core.rule import cached_form
from cellauto._engines.draws import draws_at, row_start_positions
from cellauto._rules.written import lowering

FOREST = """\
rule:
  states: {empty: white, tree: green, fire: red}
  parameters: {growth: 0.01, lightning: 1e-5}
  transitions:
    - {from: fire, to: empty}
    - {from: tree, to: fire, near: {fire: 1-8}}
    - {from: tree, to: fire, chance: lightning}
    - {from: empty, to: tree, chance: growth}
seed: {soup: {shares: {tree: 0.6, fire: 0.001}}}
grid: 64x48
generations: 30
"""


@pytest.mark.parametrize(
    "spelling",
    [
        *("Life synchrony=0.9", "b3s23  Synchrony = 90%", "Life, synchrony=.9, noise=0"),
        *("B3/S23(synchrony=0.9)", "{name: Life, synchrony: 0.9}", "rule = 23/3 synchrony=9e-1"),
        {"name": "Life", "synchrony": 0.9},
        {"name": "Life synchrony=0.5", "parameters": {"synchrony": 0.9}},
        {"birth": 3, "survival": [2, 3], "Synchrony": "0.9"},
    ],
    ids=str,
)
def test_these_are_one_rule(spelling):
    rule = ca.parse_rule(spelling)
    assert rule == ca.parse_rule("Life", synchrony=0.9) != ca.parse_rule("Life", synchrony=0.8)
    assert str(rule) == "B3/S23 synchrony=0.9"


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("Life synchrony=1 noise=0", "B3/S23"),
        ("Life:T20,10 noise=0.1 synchrony=0.5", "B3/S23 synchrony=0.5 noise=0.1:T20,10"),
        ("rule 30 noise=0.000001", "Rule 30 noise=1e-6"),
        ("MAPAAD//w== noise=0.5", "MAPAAD//w noise=0.5"),
        ("forest-fire growth=0.02", "Forest Fire growth=0.02 lightning=1e-5"),
        ("sir noise=0.1 recover=0.2", "SIR infect=0.3 recover=0.2 noise=0.1"),
        ("ising:T8,8", "Ising temperature=2.0:T8,8"),
    ],
)
def test_parameters_print_and_travel_with_the_rule(typed, canonical):
    rule = ca.parse_rule(typed)
    assert str(rule) == canonical
    assert ca.parse_rule(canonical) == rule == pickle.loads(pickle.dumps(rule))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Life synchrony=1.5", "synchrony: the value is 1.5.*from 0 to 1"),
        ("Life noise=nan", "from 0 to 1"),
        ("Life synchrony=", "expected a number"),
        ("Life syncrony=0.5", "unknown parameter.*Did you mean 'synchrony'"),
        ("Life growth=0.5", "takes synchrony, noise"),
        ("SIR infect=0.1 infect=0.2", "given twice"),
        ("Ising temperature=-1", "temperature: .*from 0"),
        ("Lfe synchrony=0.5", "Did you mean 'Life'"),
        ('{name: "a\\x2erule"}', "cannot name a file"),
        ("{states: 2", "not valid YAML"),
    ],
)
def test_bad_parameters(text, message):
    with pytest.raises(ca.CellautoError, match=message):
        ca.parse_rule(text)


def test_a_users_rule_file_keeps_a_name_that_a_model_has(here):
    table = "n_states:2\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,0\n"
    Path("Ising.rule").write_text(f"@RULE Ising\n@TABLE\n{table}")
    assert ca.Simulation("o!", "Ising").advance(1).population == 0


def by_hand(spec, cells, random_seed):
    """One generation on a torus, straight from the manual's words."""
    weights = parse_neighbourhood(spec["neighbourhood"]).weights
    key, _, ys = row_start_positions([(0, 0)], [random_seed], len(cells)).T[..., None]
    draws = draws_at(key, 0, np.arange(cells.shape[1], dtype=np.uint64), ys) / 2**64
    padded, result = np.pad(cells, len(weights) // 2, "wrap"), cells.copy()
    for (y, x), own in np.ndenumerate(cells):
        window, left = padded[y : y + len(weights), x : x + len(weights)], 1.0
        count = [int(weights[window == state].sum()) for state in range(spec["states"])]
        for each in spec["transitions"]:
            allowed = {"1+": range(1, 99), "1-2": (1, 2), "[0, 2]": (0, 2), "0": (0,), "1": (1,)}
            near = all(count[s] in allowed[str(n)] for s, n in each.get("near", {}).items())
            if near and (each["from"] == "any" or own in np.ravel(each["from"])):
                tries = [
                    (1 - p) ** max(0, count[s]) for s, p in each.get("chance_each", {}).items()
                ]
                left *= 1 - each.get("chance", 1) * (1 - math.prod(tries) if tries else 1)
                if draws[y, x] < 1 - left:
                    result[y, x] = each["to"]
                    break
    return result


@pytest.mark.parametrize("largest_table", [0, 2**20], ids=["tree", "tally"])
@examples(100)
@given(spec=written_rules(), number=seeds)
@pytest.mark.slow
def test_a_written_rule_does_what_it_says(spec, number, largest_table, monkeypatch):
    monkeypatch.setattr(lowering, "_LARGEST_TABLE", largest_table)
    cached_form.cache_clear()
    try:
        rule = ca.parse_rule(spec)
    except ca.CellautoError as error:
        assert "never be reached" in str(error) or "too large" in str(error)
        reject()
    cells = ca.soup(14, 9, 0.7, number, states=spec["states"]).to_array((0, 0, 14, 9))
    sim = ca.Simulation(cells, rule, (14, 9), "convolution", random_seed=number)
    assert np.array_equal(sim.advance(1).to_array(), by_hand(spec, cells, number))
    assert ca.parse_rule(str(rule)) == rule


def test_life_written_out_is_life():
    transitions = [
        {"from": "Dead", "to": "alive", "near": {"alive": 3}},
        {"from": "alive", "to": "dead", "near": {"alive": [0, 1, "4+"]}},
    ]
    rule = {"states": ["dead", "alive"], "transitions": transitions}
    assert ca.Simulation("acorn", rule, engine="hashlife").advance(5206).population == 633
    assert ca.identify("glider", rule).kind == "spaceship"


def test_many_states_that_each_count_another():
    transitions = [{"from": n, "to": (n + 1) % 14, "near": {(n + 1) % 14: "1+"}} for n in range(14)]
    rule = {"states": 14, "neighbourhood": {"radius": 2}, "transitions": transitions}
    cells = ca.soup(30, 30, 0.9, states=14).to_array((0, 0, 30, 30))
    around = [np.roll(cells, (dy, dx), (0, 1)) for dy in range(-2, 3) for dx in range(-2, 3)]
    expected = (cells + (np.array(around) == (cells + 1) % 14).any(axis=0)) % 14
    assert np.array_equal(ca.Simulation(cells, rule, (30, 30)).advance(1), expected)


def test_the_forest_fire_written_out_is_the_catalogues(here):
    Path("forest.yaml").write_text(FOREST)
    written = ca.run_experiment("forest.yaml")
    named = ca.run_experiment(yaml.safe_load(FOREST) | {"rule": "Forest Fire"})
    assert written.population == named.population > 0
    assert ca.parse_rule("forest.yaml") == ca.parse_rule(written.rule)
    assert (
        cli_json("run", "forest.yaml", "--set", "rule.growth=0.5")["population"] > named.population
    )


def test_a_model_takes_another_neighbourhood():
    sim = ca.Simulation("A!", ca.parse_rule("SIR infect=1", "hexagonal"))
    assert sim.advance(1).population == 7
    assert ca.parse_rule(str(sim.rule)) == sim.rule != ca.parse_rule("SIR infect=1")


def test_a_rules_own_parameter_comes_before_noise():
    transition = {"from": 0, "to": 1, "chance": "noise"}
    spec = {"states": 3, "parameters": {"noise": 0, "synchrony": 0.5}, "transitions": transition}
    cells = ca.Simulation("!", ca.parse_rule(spec, noise=1), (99, 99)).advance(1).to_array()
    assert cells.max() == 1 and cells.mean() == pytest.approx(0.5, abs=0.02)


def test_explain_puts_it_into_words_and_its_command_runs(here):
    Path("forest.yaml").write_text(FOREST)
    about = cli_json("explain", "forest.yaml")
    assert "tree becomes fire if 1 to 8 of its neighbours are fire" in about["description"]
    assert "with chance lightning (1e-5)" in about["description"]
    assert cli(*about["command"].split()[1:]).exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("chance: growth", "chance: 1.5", 8, "from 0 to 1"),
        ("growth: 0.01", "growth: -1", 3, "from 0 to 1"),
        ("chance: lightning", "chance: lighting", 7, "unknown parameter.*'lightning'"),
        ("chance: lightning", "chance_each: {fire: 2}", 7, "from 0 to 1"),
        ("to: empty", "to: emty", 5, "unknown state.*'empty'"),
        ("from: empty", "from: [empty, 3]", 8, "unknown state"),
        ("{fire: 1-8}", "{smoke: 1-8}", 6, "unknown state"),
        ("{fire: 1-8}", "{fire: 9}", 6, "above the maximum 8"),
        ("{fire: 1-8}", "{fire: 5, tree: 4}", 6, "never be reached: no cell"),
        ("{fire: 1-8}", "{fire: 1, tree: 1, empty: 1}", 6, "never be reached: no cell"),
        ("{fire: 1-8}", "{fire: 0-8}", 7, "never be reached.*transition 2 is taken first"),
        ("from: empty", "from: fire", 8, "never be reached.*transition 1"),
        ("near:", "nera:", 6, "Did you mean 'near'"),
        ("from: fire, ", "", 5, "`from` is needed"),
        ("transitions:", "transition:", 4, "Did you mean 'transitions'"),
        ("green", "grean", 2, "not a colour"),
        ("{empty: white, tree: green, fire: red}", "[a, b, A]", 2, "is taken"),
        ("tree: 0.6", "bush: 0.6", 9, "unknown state"),
        ("tree: 0.6", "tree: 1", 9, "add up to 1.001"),
        ("{shares", "{density: 0.3, shares", 9, "not both"),
        ("generations: 30", "generations: settled", 11, "certain future"),
        ("grid: 64x48", "", 1, "fill an endless world"),
    ],
)
def test_a_mistake_names_its_line(old, new, line, message, here):
    Path("bad.yaml").write_text(FOREST.replace(old, new))
    with pytest.raises(ca.CellautoError, match=f"bad.yaml, line {line}, .*{message}"):
        ca.run_experiment("bad.yaml")


def test_too_many_cases_are_refused():
    each = {"from": "any", "to": 0, "chance_each": dict.fromkeys(range(9), 0.1)}
    with pytest.raises(ca.CellautoError, match="past the limit"):
        ca.parse_rule({"states": 9, "transitions": [each]})


def test_the_schema_covers_written_rules():
    jsonschema = pytest.importorskip("jsonschema", reason="needs the test extra")
    schema = yaml.safe_load((ROOT / "docs" / "experiment.schema.json").read_bytes())
    jsonschema.validate(yaml.safe_load(FOREST), schema)
    for old, new in [("near:", "nera:"), ("chance: growth", "chance: 2"), ("from: fire, ", "")]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(FOREST.replace(old, new)), schema)
