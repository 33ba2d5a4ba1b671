"""Recipes, and making an output again from one."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import STORED, cli, cli_json, frames_of

import cellauto as ca
from cellauto._jobs.replay import replay
from cellauto._outputs import recipes

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize("name", ["recipe-1.gif", "recipe-2.gif", "recipe-3.gif", "recipe-4.gif"])
def test_stored_recipes_keep_opening(name):
    assert cli("replay", STORED / name, "-o", "again.gif").exit_code == 0
    assert np.array_equal(frames_of("again.gif"), frames_of(STORED / name))


def test_the_newest_format_has_a_stored_sample():
    newest = recipes.RECIPE_FORMAT.version
    assert recipes.extract(STORED / f"recipe-{newest}.gif")["format"] == newest


def test_a_stored_chart_keeps_its_numbers():
    stored = STORED / "recipe-chart-3.png"
    assert b"for_print" in stored.read_bytes()
    again = replay(stored, "again.svg")
    assert recipes.extract(again.path)["chart"] == recipes.extract(stored)["chart"]


def test_a_recipe_from_a_later_release_is_refused():
    Path("a.gif").write_text('cellauto-recipe {"format": 99}')
    with pytest.raises(ca.CellautoError, match="its recipe is in format 99, from a later"):
        replay("a.gif", "b.gif")


def test_replay_from_python_takes_text_and_returns_the_file():
    made = ca.Simulation("glider").animate("made.gif", 4, scale=2)
    assert replay(made, "again.gif").path.read_bytes() == made.path.read_bytes()
    assert "<img" in replay("made.gif", "again.png", memory="1GB")._repr_html_()
    with pytest.raises(ca.CellautoError, match="paths of two files, not None"):
        replay("made.gif", None)


def test_a_soup_adds_almost_nothing_to_its_picture():
    cli_json("run", "soup", "--grid", "2000x2000", "--density", "0.3", "-n", "0", "-o", "a.png")
    assert len(json.dumps(recipes.extract(Path("a.png")))) < 1000
    assert cli("replay", "a.png", "-o", "b.png").exit_code == 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_a_still_can_be_replayed_as_a_whole_gif():
    ca.save_pattern(ca.soup(64, 64), "a.png")
    assert cli("replay", "a.png", "-o", "a.gif").exit_code == 0
    assert Path("a.gif").read_bytes().endswith(b"\0;")
    assert np.array_equal(frames_of("a.gif"), frames_of("a.png"))


@pytest.mark.parametrize(
    "name", ["a.gif", "a.mp4", "a.png", "plot.png", "b.gif", "b.png", "r.html"]
)
def test_replay_makes_the_same_file_without_its_inputs(name):
    Path("mine.rle").write_text("x = 3, y = 3\nb2o$2o$bo!")
    Path("Mine.rule").write_text(
        "@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:permute\n0,1,0,0,0,1"
    )
    options = {
        "a.gif": ", palette: fire, window: follow",
        "plot.png": ", plot: probes",
        "b.gif": ", view: butterfly",
        "b.png": ", plot: behaviour",
    }
    Path("e.yaml").write_text(
        "title: <b>--> cellauto-recipe\ngenerations: 12\nprobes: {top: [0, 0, 9, 9]}\n"
        f"rules: [Life, {'Seeds' if name == 'r.html' else 'Mine.rule'}]\n"
        "seed: [mine.rle, {soup: {size: 9}, at: [9, 9]}]\n"
        "compare: {size: 17, generations: 20, soups: 1}\n"
        f"outputs: [{{path: {name}{options.get(name, '')}}}]"
    )
    ca.run_experiment("e.yaml")
    for source in ("mine.rle", "Mine.rule", "e.yaml"):
        Path(source).unlink()
    assert cli("replay", name, "-o", f"again/{name}").exit_code == 0
    assert Path("again", name).read_bytes() == Path(name).read_bytes()


def test_python_calls_and_sweeps_leave_recipes_too():
    ca.Simulation("glider", lambda cell, neighbours: neighbours[0]).animate("a.gif", 5)
    ca.save_pattern(ca.load_pattern("acorn"), "a.png", palette="ocean")
    cli_json("sweep", "around:Life", "--size", "11", "-n", "20", "--workers", "1", "-o", "map.png")
    for name in ("a.gif", "a.png", "map.png"):
        assert cli("replay", name, "-o", f"again/{name}").exit_code == 0
        assert Path("again", name).read_bytes() == Path(name).read_bytes()
    assert cli("replay", "a.gif", "-o", "other.png").exit_code == 0


@pytest.mark.parametrize(
    "harm", [lambda data: data[:-40], lambda data: data[:50], lambda data: b""]
)
def test_replay_refuses_a_file_without_a_whole_recipe(harm):
    ca.Simulation("glider").animate("a.gif", 2)
    Path("a.gif").write_bytes(harm(Path("a.gif").read_bytes()))
    result = cli("replay", "a.gif", "-o", "b.gif")
    assert result.exit_code == 2 and "recipe" in result.stderr


@pytest.mark.parametrize(
    "rule", ["Mine", "MineHistory", "MineSuper", "Mine|Life", "Mine.rule noise=0.1"]
)
def test_a_recipe_holds_a_rule_files_table_and_none_of_its_comments(rule):
    Path("Mine.rule").write_text(
        "@RULE Mine\nSecret plans.\n@TABLE # secret\nn_states:2\nneighborhood:Moore\n"
        "symmetries:permute\n0100000001 # secret\n@COLORS\n1 255 0 0 secret red\n@NOTES\nsecret\n"
    )
    cli_json("run", "glider", "--rule", rule, "--grid", "12", "-n", "3", "-o", "a.gif")
    assert "secret" not in str(recipes.extract(Path("a.gif"))).lower()
    Path("Mine.rule").unlink()
    assert cli("replay", "a.gif", "-o", "b.gif").exit_code == 0
    assert np.array_equal(frames_of("a.gif"), frames_of("b.gif"))
