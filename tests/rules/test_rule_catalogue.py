"""The named rules in rules/."""

from collections import Counter

import pytest
from support import cases

import cellauto as ca
from cellauto._core.states import parse_state
from cellauto._rules.catalogue import named_rules
from cellauto._rules.names import catalogue_entries_for
from cellauto._support.registry import folded_name


def test_names_are_many_and_distinct():
    names = Counter(folded_name(name) for e in named_rules() for name in (e.name, *e.aliases))
    assert [name for name, count in names.items() if count > 1] == []
    assert len({ca.parse_rule(entry.rule) for entry in named_rules()}) == len(named_rules()) >= 80


def test_published_names_have_their_published_rules():
    for case in cases("classes")["named"]:
        assert ca.parse_rule(case["name"]) == ca.parse_rule(case["rule"]), case["name"]


def test_names_can_be_typed_loosely_and_found_from_the_rule():
    for typed, name in [("day and night", "Day & Night"), ("BRIANS-BRAIN", "Brian's Brain")]:
        assert [entry.name for entry in catalogue_entries_for(ca.parse_rule(typed))] == [name]
    assert str(ca.parse_rule("Langton's ant")) == "Langtons-Ant"


@pytest.mark.parametrize("entry", named_rules(), ids=lambda entry: entry.name)
def test_each_entry_parses_and_its_seed_does_something(entry):
    rule = ca.parse_rule(entry.rule)
    assert {ca.parse_rule(name) for name in (entry.name, *entry.aliases)} == {rule}
    assert (entry.density is None) != (entry.seed is None)
    grid = ca.Grid(128, 1 if rule.one_dimensional else 128)
    if entry.seed:
        seed = ca.load_pattern(entry.seed).centred(grid)
    elif entry.shares:
        shares = {
            parse_state(k, rule._definition.state_names(), rule.states): v
            for k, v in entry.shares.items()
        }
        seed = ca.soup(grid.width, grid.height, shares=shares)
    else:
        seed = ca.soup(
            grid.width, grid.height, entry.density, states=rule._definition.soup_states() or 2
        )
    *_, before, after = ca.Simulation(seed, rule=rule, grid=grid, engine="simd").frames(10)
    assert after.min() != after.max()
    assert (before != after).any()


def test_domany_kinzel_is_active_at_its_defaults():
    sim = ca.Simulation(ca.soup(512, 1), "Domany-Kinzel", ca.Grid(512, 1))
    assert sim.advance(3000).population > 0.3 * 512
