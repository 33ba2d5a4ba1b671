"""Checkpoints, recipes and sweep results with any part changed: a result, or a plain refusal."""

import copy
import json
from functools import cache
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import ROOT, cli, examples

import cellauto as ca
from cellauto._jobs.run.checkpoint.file import checksum
from cellauto._outputs import recipes

pytestmark = pytest.mark.usefixtures("here")

ODD_VALUES = [
    *(None, True, 0, 1, -1, 2, 7, 300, 0.5, 10**30, "", "x", "T5,5", "K0,3", "Rule 30", "/2/3"),
    *("B0/S", "a.rule", "\ud800", [], [0], [0, 0], [-1, 3], [[]], [1, 2, 3, 4]),
    *({}, {"text": "/2/3"}),
]
edits = st.lists(
    st.tuples(st.integers(0, 999), st.sampled_from([*ODD_VALUES, "remove", "double"])),
    min_size=1,
    max_size=2,
)


def places(value):
    """Every (container, key) in nested data."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def edited(data, changes):
    data = copy.deepcopy(data)
    for index, value in changes:
        found = list(places(data))
        holder, key = found[index % len(found)]
        if value == "remove":
            del holder[key]
        elif value == "double":
            holder[key] = holder[key] * 2 if isinstance(holder[key], list | str) else [holder[key]]
        elif value != 10**30 or key not in ("generations", "soups"):  # sound, but endless
            holder[key] = copy.deepcopy(value)
    return data


def assert_plain(result):
    assert result.exit_code in (0, 2), result.stderr
    assert ("Error: " in result.stderr) == (result.exit_code == 2)


@examples(40)
@given(edits)
def test_a_changed_checkpoint(changes):
    stored = json.loads((ROOT / "tests" / "stored" / "checkpoint-2.json").read_bytes())
    stored["run"] = edited(stored["run"], changes)
    Path("c.json").write_text(json.dumps(stored | {"sha256": checksum(stored["run"])}))
    command = "run r-pentomino -n 1103 --checkpoint c.json -o a.csv -o a.gif --every 500"
    assert_plain(cli(*command.split()))


def majority(cell, neighbours):
    return sum(neighbours) > 2


MAKERS = {
    "film.gif": lambda: ca.Simulation(ca.soup(9, 9), grid=ca.Grid(9, 9, "dead")).animate(
        "film.gif", 3, palette="age", label=True, scale=2
    ),
    "tree.png": lambda: ca.Simulation(
        ca.load_pattern("glider") | ca.load_pattern("block").moved(9000, 9000),
        ca.parse_rule(majority, "von-neumann"),
    ).animate("tree.png", 3, size=40),
    "still.png": lambda: ca.save_pattern(ca.load_pattern("x=0,y=0,rule=/2/3\nAB!"), "still.png"),
    "rules.gif": lambda: ca.compare(["Life", "Rule 30"], size=9, generations=8, soups=1).save(
        "rules.gif", every=150, size=30
    ),
    "panels.gif": lambda: (
        Path("e.yaml").write_text(
            "seed: glider\nrules: [Life, Seeds]\ngenerations: 2\nprobes: {a: [0, 0, 2, 2]}\n"
            "compare: {size: 9, generations: 8}\n"
            "outputs: {path: panels.gif, window: follow, size: 30}"
        ),
        ca.run_experiment("e.yaml"),
    ),
}


@cache
def recipe_of(name):
    MAKERS[name]()
    return recipes.extract(Path(name))


@pytest.mark.parametrize("name", MAKERS)
@examples(40)
@given(edits)
@pytest.mark.slow
def test_a_changed_recipe(name, changes):
    Path("odd").write_text("cellauto-recipe " + json.dumps(edited(recipe_of(name), changes)))
    assert_plain(cli("replay", "odd", "-o", f"again-{name}"))


SWEEP = [
    "sweep",
    "Life",
    "Seeds",
    "--size",
    "9",
    "-n",
    "8",
    "--soups",
    "1",
    "--workers",
    "1",
    "-o",
    "r.csv",
]


@cache
def results():
    assert cli(*SWEEP).exit_code == 0
    return Path("r.csv").read_bytes()


@examples(20)
@example(1, 0, b"9" * 200_000)
@given(
    st.integers(0, 330),
    st.integers(0, 9),
    st.sampled_from([b"", b",", b"\n", b"\r", b'"', b"\0", b"\xff", b"nan", b"-"]),
)
def test_changed_sweep_results(from_end, cut, typed):
    data = results()
    at = len(data) - from_end
    Path("r.csv").write_bytes(data[:at] + typed + data[at + cut :])
    assert_plain(cli(*SWEEP, "-o", "atlas.html"))
