"""Each measure of a run, beside plain NumPy or a known answer."""

import csv
import itertools
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from support import cli, cli_json, examples, frames_of, needs_golly

import cellauto as ca
from cellauto._core.frames import PatternFrame
from cellauto._measures import clusters
from cellauto._measures.basic import MeasureInput

pytestmark = pytest.mark.usefixtures("here")


def last(measures, **keys):
    return ca.run_experiment({"measures": measures, **keys}).records()[0]


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@examples(20)
@given(st.integers(0, 99), st.sampled_from(["Life", "Brian's Brain", "Life synchrony=0.7"]))
def test_counts_and_shares_agree_with_the_cells(random_seed, rule):
    sim = ca.Simulation(ca.soup(20, 15, 0.5, random_seed), rule, (20, 15), random_seed=random_seed)
    before, now = sim.advance(6).to_array(), sim.advance(1).to_array()
    names = ["dead", "alive"] if sim.rule.states == 2 else ["state_0", "state_1", "state_2"]
    keys = {"rule": rule, "seed": "soup", "grid": "20x15", "random_seed": random_seed}
    assert last("population,density,births,deaths,changed,states", generations=7, **keys) == {
        "random_seed": random_seed,
        "generation": 7,
        "population": (now != 0).sum(),
        "density": (now != 0).mean(),
        "births": ((now != 0) & (before == 0)).sum(),
        "deaths": ((now == 0) & (before != 0)).sum(),
        "changed": (now != before).mean(),
        **{name: (now == state).sum() for state, name in enumerate(names)},
    }


@examples(20)
@given(st.integers(0, 99), st.sampled_from([("B3/S23", 2), ("B3/S23V", 1)]))
def test_clusters_are_scipys_within_dead_edges(random_seed, kind):
    cells = ca.soup(17, 13, 0.45, random_seed).to_array((0, 0, 17, 13))
    labels, count = ndimage.label(cells, ndimage.generate_binary_structure(2, kind[1]))
    for grid in ({"size": "17x13", "edges": "dead"}, None):
        row = last("clusters,largest_cluster", seed=cells, rule=kind[0], grid=grid, generations=0)
        assert (row["clusters"], row["largest_cluster"]) == (
            count,
            np.bincount(labels.flat)[1:].max(),
        )


@pytest.mark.parametrize(("edges", "count"), [("dead", 4), ("wrap", 1), ("klein", 1)])
def test_clusters_join_across_edges(edges, count):
    corners = np.zeros((6, 6), int)
    corners[::5, ::5] = 1
    assert (
        last("clusters", seed=corners, grid={"size": 6, "edges": edges}, generations=0)["clusters"]
        == count
    )


def cluster_sizes_by_flood(cells, offsets_at, wraps):
    """`offsets_at(x, y)` gives the neighbours of a cell, each of which must have it as one too."""
    height, width = cells.shape
    waiting = {(x, y) for y, x in np.argwhere(cells).tolist()}
    sizes = []
    while waiting:
        cluster = [waiting.pop()]
        for x, y in cluster:
            near = {(x + dx, y + dy) for dx, dy in offsets_at(x, y)}
            if wraps:
                near = {(x % width, y % height) for x, y in near}
            cluster += near & waiting
            waiting -= near
        sizes.append(len(cluster))
    return sizes


def edge_neighbours(x, y):
    return [(-1, 0), (1, 0), (0, 1 if (x + y) % 2 else -1)]


def block_neighbours(x, y):
    slope = -1 if (x + y) % 2 else 1
    return [(-1, 0), (1, 0), (0, -1), (0, 1), (1, slope), (-1, -slope)]


NEIGHBOURS = {
    "B/S0123LE": edge_neighbours,
    "Critters": block_neighbours,
    "B3/S23V|B3/S23H": lambda x, y: block_neighbours(0, 0),
    "R2,C2,S5-9,B11-14": lambda x, y: list(itertools.product(range(-2, 3), repeat=2)),
}


@pytest.mark.parametrize("rule", NEIGHBOURS)
@pytest.mark.parametrize("density", [0.04, 0.15, 0.5])
@pytest.mark.parametrize("edges", ["wrap", "dead", None])
def test_clusters_follow_each_places_own_neighbourhood(rule, density, edges, monkeypatch):
    monkeypatch.setattr(clusters, "_CHUNK", 500)
    cells = ca.soup(60, 40, density, 1).to_array((0, 0, 60, 40))
    cells[0] = cells[0] * (edges != "dead")  # so that the box starts at an odd row
    seed = ca.Simulation(cells, rule, edges and ca.Grid(60, 40, edges)).pattern
    sizes = cluster_sizes_by_flood(cells, NEIGHBOURS[rule], edges == "wrap")
    row = last("clusters,largest_cluster", seed=seed, generations=0)
    assert (row["clusters"], row["largest_cluster"]) == (len(sizes), max(sizes))


@pytest.mark.parametrize("far", [0, 10**6, 10**30])
def test_triangles_that_share_only_a_corner_are_two_clusters(far):
    corner_to_corner = ca.load_pattern("o$o!")
    for dx, count in ((0, 2), (1, 1)):
        seed = corner_to_corner.moved(dx, 0) | corner_to_corner.moved(dx + far, -far)
        row = last("clusters", seed=seed, rule="B/S0123LE", generations=0)
        assert row["clusters"] == count * (2 if far else 1)


def test_clusters_take_a_few_bytes_a_cell_and_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(clusters, "_CHUNK", 2**14)
    seed = ca.Simulation(ca.soup(1000, 1000), grid=(1000, 1000)).pattern
    frame = PatternFrame(seed)
    tracemalloc.start()
    clusters.clusters(MeasureInput(frame, frame))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * 1000**2

    rows = np.zeros((9000, 9000), np.uint8)
    rows[::10] = 1
    frame = PatternFrame(ca.Pattern.from_array(rows))
    with pytest.raises(ca.CellautoError, match=r"clusters.*67,108,864"):
        clusters.clusters(MeasureInput(frame, frame))


@pytest.mark.parametrize(
    ("seed", "rule", "time"),
    [
        ("blinker", "Life|HighLife", 0),
        ("3o5$o!", "Life|HighLife", 1),
        ("glider", "Life|HighLife", 0),
        ("o!", "BBM", 0),
        ("xp8_1d", "Critters", 0),
        ("o!", "B0/S", 0),
    ],
)
def test_a_cycle_under_a_rule_with_a_parity_has_a_settle_time(seed, rule, time):
    assert last("settle_time", seed=seed, rule=rule, generations=50)["settle_time"] == time


@pytest.mark.parametrize("rule", ["Life|HighLife", "B3/S23|B3/S2", "Tron", "B45/S34LB", "B013/S2"])
@pytest.mark.parametrize("edges", ["wrap", "dead"])
@pytest.mark.parametrize("random_seed", range(4))
def test_settle_time_is_the_first_generation_that_comes_again(rule, edges, random_seed):
    sim = ca.Simulation(ca.soup(6, 4, 0.4, random_seed), rule, ca.Grid(6, 4, edges))
    seed = sim.pattern
    first_seen = {}
    while (state := (sim.to_array().tobytes(), sim.generation % 2)) not in first_seen:
        first_seen[state] = sim.generation
        sim.advance(1)
    row = last("settle_time", seed=seed, generations=sim.generation)
    assert row["settle_time"] == first_seen[state]


@needs_golly
def test_a_long_period_on_the_plane_has_a_settle_time():
    seed = ca.load_pattern("golly:Life/Oscillators/queen-bee-turn")
    seed |= ca.load_pattern("o!").moved(500, 0)
    assert last("settle_time", seed=seed, generations=100)["settle_time"] == 1


@pytest.mark.parametrize(
    ("seed", "generations", "time"),
    [
        ("r-pentomino", 2000, 1103),
        ("r-pentomino", 500, None),
        ("blinker", 50, 0),
        ("diehard", 300, 130),
    ],
)
def test_settle_time_is_the_published_lifespan(seed, generations, time):
    assert last("settle_time", seed=seed, generations=generations)["settle_time"] == time


def test_a_twin_shares_the_draws_so_only_chaos_parts_them():
    keys = {"seed": "soup", "grid": 40, "generations": 100}
    assert last("difference", rule="B/S noise=0.3", **keys)["difference"] == 0
    assert last("difference", rule="Seeds", **keys)["difference"] > 0.2


def test_average_from_takes_every_generation():
    sim = ca.Simulation("acorn")
    populations = [sim.advance(1).population for _ in range(40)]
    row = last("population", seed="acorn", generations=40, average_from=11)
    assert row["population"] == pytest.approx(np.mean(populations[10:]))


def test_changed_is_of_the_last_step_however_far_apart_the_rows_are():
    outputs = [{"path": "a.csv", "every": 2}]
    last("changed", seed="blinker", grid=10, generations=4, outputs=outputs)
    assert [float(row["changed"]) for row in rows_of("a.csv")] == [0, 0.04, 0.04]


def test_an_epidemic_gets_its_three_curves():
    outputs = [{"path": f"a.{kind}", "plot": "states"} for kind in ("svg", "pdf", "png")]
    last("states", rule="SIR", seed="2A$2A!", grid=30, generations=30, outputs=[*outputs, "a.csv"])
    names = ["susceptible", "infected", "recovered"]
    assert all(f">{name}<" in Path("a.svg").read_text() for name in names)
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
    assert {sum(int(row[name]) for name in names) for row in rows_of("a.csv")} == {900}
    assert cli("replay", "a.png", "-o", "b.svg").exit_code == 0
    assert Path("b.svg").read_bytes() == Path("a.svg").read_bytes()


@pytest.mark.parametrize(
    ("measures", "words"),
    [("densty", "Did you mean 'density'"), ("activity", "`changed`"), ("density", "finite grid")],
)
def test_a_measure_that_cannot_be_taken_says_why(measures, words):
    result = cli("run", "glider", "--set", f"measures={measures}")
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_a_file_for_each_generation_has_one_frame_size_and_replays():
    flags = "-o g{generation:02}.png -o g{generation}.rle --set outputs.0.every=4"
    outputs = cli_json("run", "glider", "-n", 8, *flags.split())["outputs"]
    assert outputs == ["g00.png", "g04.png", "g08.png", *(f"g{n}.rle" for n in range(9))]
    assert len({frames_of(path)[0].shape for path in outputs[:3]}) == 1
    assert ca.load_pattern("g5.rle") == ca.Simulation("glider").advance(5).pattern
    assert cli("replay", "g04.png", "-o", "again.png").exit_code == 0
    assert np.array_equal(frames_of("again.png"), frames_of("g04.png"))
