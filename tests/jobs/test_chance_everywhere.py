"""Rules with chance in files, checkpoints, recipes, soups, comparisons and sweeps."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import GOLLY, cli, cli_json, frames_of, needs_golly

import cellauto as ca
from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.soups import start_worlds
from cellauto._engines.resources import Resources

pytestmark = pytest.mark.usefixtures("here")

WRITTEN = {
    "name": "Mould",
    "states": {"bare": "white", "mould": "#102030"},
    "neighbourhood": [[1, 1, 1], [1, 0, 1], [1, 1, 0]],
    "transitions": [{"from": "bare", "to": "mould", "near": {"mould": "1,3+"}, "chance": 0.5}],
}
TABLE = "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n"
SMALL = {"size": 31, "generations": 80, "soups": 2}


def voter(cell, neighbours):
    return {1: sum(neighbours) / 8, 0: 1 - sum(neighbours) / 8}


@pytest.mark.parametrize("extension", [".rle", ".mc", ".lif", ".cells"])
@pytest.mark.parametrize(
    "rule", ["Life synchrony=0.8 noise=0.1", "Ising", WRITTEN], ids=["life", "ising", "written"]
)
@pytest.mark.filterwarnings("ignore:Other programs")
def test_a_saved_world_goes_on_as_it_would_have(rule, extension):
    sim = ca.Simulation(ca.soup(5, 6).moved(3, 2), rule, (22, 18), random_seed=5).advance(3)
    ca.save_pattern(sim.pattern, f"saved{extension}")
    again = ca.Simulation(f"saved{extension}", random_seed=5)
    assert again.rule == sim.rule
    assert again.advance(4).pattern == sim.advance(4).pattern


def test_a_rule_that_rides_in_a_pattern_keeps_its_parameters():
    text = f"x = 1, y = 1, rule = Mine synchrony=0.5\no!\n{TABLE}"
    sim = ca.Simulation(text).advance(3)
    assert ca.Simulation(sim.pattern.to_rle()).advance(3).pattern == sim.advance(3).pattern
    assert str(sim.rule) == "Mine synchrony=0.5"


@pytest.mark.parametrize("name", ["mine.yaml", "Mine.ru\u2060le", "Mine.rule noise=0.1"])
def test_a_pattern_cannot_open_a_rules_file_by_its_path(name):
    Path("Mine.rule").write_text(TABLE)
    with pytest.raises(ca.CellautoError, match="without a folder or an extension"):
        ca.load_pattern(f"x = 1, y = 1, rule = {name}\no!")


@needs_golly
@pytest.mark.parametrize("extension", [".rle", ".mc"])
@pytest.mark.parametrize(
    "rule", ["Life", "/2/3", "Bosco's Rule", "WireWorld", "JvN29", "MAPAAD//w"]
)
@pytest.mark.filterwarnings("ignore:Golly cannot open")
def test_golly_does_not_mistake_it_for_the_plain_rule(rule, extension):
    def golly_runs(synchrony):
        sim = ca.Simulation("glider", ca.parse_rule(rule, synchrony=synchrony))
        ca.save_pattern(sim.pattern, path := f"saved{extension}")
        algorithms = "QuickLife", "HashLife", "Generations", "Larger than Life", "JvN", "RuleLoader"
        commands = (
            ["bgolly", "-a", a, "-s", f"{GOLLY}/Rules/", "-m", "1", path] for a in algorithms
        )
        return any(subprocess.run(each, capture_output=True).returncode == 0 for each in commands)

    assert golly_runs(1) or (rule, extension) == ("Bosco's Rule", ".mc")
    assert not golly_runs(0.5)


@pytest.mark.parametrize("rule", ["Forest Fire", "Ising", "Mine.rule noise=0.1", voter, WRITTEN])
def test_checkpoints_and_replays_keep_the_draws(rule):
    Path("Mine.rule").write_text(TABLE)
    settings = {"rule": rule, "grid": "30x20", "seed": "soup", "generations": 9, "random_seed": 6}
    ca.run_experiment(settings | {"outputs": "first.gif"}, checkpoint="c.json")
    ca.run_experiment(settings | {"outputs": "again.gif"}, checkpoint="c.json")
    Path("Mine.rule").unlink()
    assert cli("replay", "first.gif", "-o", "replayed.gif").exit_code == 0
    for name in ("again.gif", "replayed.gif"):
        assert np.array_equal(frames_of(name), frames_of("first.gif"))


def test_a_checkpoint_of_other_draws_is_refused():
    settings = {"rule": "SIR", "seed": "block", "generations": 5}
    ca.run_experiment(settings, checkpoint="c.json")
    with pytest.raises(ca.CellautoError, match="different experiment"):
        ca.run_experiment(settings | {"random_seed": 1}, checkpoint="c.json")


@pytest.mark.parametrize("job", [ca.identify, ca.census])
def test_what_needs_a_certain_future_refuses(job):
    with pytest.raises(ca.CellautoError, match=r"certain future.*has chance"):
        job("block", "Life synchrony=0.9")


@pytest.mark.parametrize(
    "flags",
    [
        ["--rule", "Life synchrony=0.5"],
        ["--set", "rule.synchrony=0.5"],
        ["--rule", "Life synchrony=0.1", "--set", "rule.synchrony=0.5"],
    ],
)
def test_a_parameter_from_the_command_line(flags):
    result = cli_json("run", "acorn", "-n", 20, "--random-seed", 3, *flags)
    sim = ca.Simulation("acorn", "Life synchrony=0.5", random_seed=3)
    assert result["population"] == sim.advance(20).population


def test_a_parameter_alone_adjusts_the_seeds_own_rule():
    result = ca.run_experiment({"seed": "x = 1, y = 1, rule = SIR\nA!", "rule": {"infect": 1}})
    assert result.rule == "SIR infect=1.0 recover=0.1"


def test_shares_are_one_soup_from_python_flags_and_yaml():
    expected = ca.soup(300, 200, random_seed=2, shares={1: 0.6, 3: 0.01}).to_array((0, 0, 300, 200))
    assert np.bincount(expected.ravel()) / 60_000 == pytest.approx([0.39, 0.6, 0, 0.01], abs=0.005)
    Path("e.yaml").write_text("seed: {soup: {density: 0.1}}")
    world = "--rule", "Percolation", "--grid", "300x200", "--random-seed", 2, "-n", 0, "-o", "a.npy"
    for source in (
        ["soup", "--shares", "Burnt=1%, tree=0.6"],
        ["e.yaml", "--shares", "1=0.6,3=0.01,0=0.39"],
        ["soup", "--set", "seed.soup.shares={tree: 0.6, 3: 0.01}"],
    ):
        cli_json("run", *source, *world)
        assert np.array_equal(np.load("a.npy"), expected)


def test_a_soup_of_shares_replays():
    cli_json("run", "soup", "--rule", "SIR", "--shares", "1=0.1,2=0.4", "-n", 2, "-o", "a.gif")
    assert cli("replay", "a.gif", "-o", "b.gif").exit_code == 0
    assert np.array_equal(frames_of("a.gif"), frames_of("b.gif"))


@pytest.mark.parametrize("engine", ["simd", "convolution"])
def test_a_twin_shares_its_worlds_draws_and_other_soups_do_not(engine):
    rule, worlds = ca.parse_rule("Life noise=0.2"), np.zeros((3, 20, 20), np.uint8)
    batch = start_worlds([rule], Settings(random_seed=4), Resources(engine), worlds, [0, 1, 0])
    batch.step(5)
    first, second, twin = batch.frame().cells
    assert np.array_equal(first, twin) and not np.array_equal(first, second)
    assert np.array_equal(first, ca.Simulation("!", rule, (20, 20), random_seed=4).advance(5))


@pytest.mark.slow
def test_comparing_is_the_same_on_each_engine_and_replays():
    rules = ["Life synchrony=0.5", "Ising", "Domany-Kinzel", "Forest Fire", voter, WRITTEN]
    comparison = ca.compare(rules, **SMALL)
    assert comparison.records() == ca.compare(rules, **SMALL, engine="convolution").records()
    assert [result.name for result in comparison] == [*rules[:4], "voter", "Mould"]
    assert [result.settings.size for result in comparison[:2]] == [31, 32]
    ca.Comparison(comparison[1:2]).save("report.html")
    comparison.save("a.png")
    assert cli("replay", "a.png", "-o", "b.png").exit_code == 0
    assert np.array_equal(frames_of("a.png"), frames_of("b.png"))


def test_a_repeat_by_luck_is_not_settling():
    lucky, burnt_out = ca.compare(["B/S012345678 noise=0.004", "SIR"], size=8, generations=400)
    assert lucky.spread["settle_time"] == lucky.spread["period"] == (None, None)
    assert burnt_out.period == 1 and 0 < burnt_out.settle_time < 100


def test_sweeps_take_them_and_resume():
    spaces = ["Rule 4..Rule 6 synchrony=0.5", "around:Rule 50 noise=0.1", "Ising", WRITTEN]
    first = ca.sweep(spaces, output=["r.csv", "atlas.html"], workers=1, **SMALL)
    sizes = {row["rule"]: row["size"] for row in first.records()}
    assert len(sizes) == 14 and "Rule 51 noise=0.1" in sizes
    assert (sizes["Rule 5 synchrony=0.5"], sizes["Ising temperature=2.0"]) == (31, 32)
    assert ca.sweep(spaces, output="r.csv", workers=1, **SMALL).resumed == 14


def odd_cells(pattern):
    return sum((x + y + pattern.generation) % 2 for x, y, _ in pattern.cells())


def test_ising_takes_the_checkerboards_halves_in_turn():
    sim = ca.Simulation(ca.soup(20, 20), "Ising temperature=100", (20, 20))
    frames = np.array(list(sim.frames(4)))
    generations, ys, xs = np.nonzero(frames[1:] != frames[:-1])
    assert len(xs) > 300 and not ((generations + xs + ys) % 2).any()


@pytest.mark.parametrize(
    "change",
    [
        *(lambda p, turn=turn: p.rotated(turn) for turn in (90, 180, 270)),
        *(lambda p, axis=axis: p.flipped(axis) for axis in "xy"),
        *(lambda p, side=side: p.centred((side, 20)) for side in (20, 22)),
    ],
)
@pytest.mark.parametrize("cells", ["obo$3bo!", "o$bo$o$bo!", "o18bo$bo!"])
def test_turning_and_centring_keep_the_parity(change, cells):
    pattern = ca.Simulation(ca.load_pattern(cells), "Ising", (20, 20)).pattern
    assert odd_cells(change(pattern)) == odd_cells(pattern)


@pytest.mark.parametrize("grid", ["T21,20", "T20,21", "T20+1,20", "K20*,20"])
def test_a_grid_that_breaks_the_checkerboard_is_refused(grid):
    with pytest.raises(ca.CellautoError, match="even sides"):
        ca.Simulation("!", f"Ising:{grid}")
    assert ca.Simulation("!", "Ising:P21,21").advance(9).generation == 9


@pytest.mark.filterwarnings("ignore::cellauto.CellautoWarning")  # of what other programs can read
@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.cells", "a.lif", "a.rle.gz"])
@pytest.mark.parametrize("grid", [None, "24x20", "24xendless"])
def test_a_saved_run_goes_on_with_its_own_random_seed(name, grid):
    seed = ca.soup(12, 12).moved(3, 5)
    sim = ca.Simulation(seed, "Life synchrony=0.7", grid, random_seed=7).advance(10)
    ca.save_pattern(half := sim.pattern, name)
    whole = sim.advance(10).pattern
    assert ca.Simulation(name).advance(10).pattern == whole
    assert ca.Simulation(half).advance(10).pattern == whole
    result = cli_json("run", name, "-n", "10", "-o", "b{random_seed}.rle")
    assert result["outputs"] == ["b7.rle"] and ca.load_pattern("b7.rle") == whole
    (row,) = ca.run_experiment({"seed": name, "vary": {"generations": [10]}}).records()
    assert (row["random_seed"], row["population"]) == (7, whole.population)
    assert ca.Simulation(name, random_seed=0).advance(10).pattern != whole
