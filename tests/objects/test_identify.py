"""What `identify` and `census` say of known patterns, on the plane and on grids."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases, cli, cli_json, examples, needs_golly

import cellauto as ca
from cellauto._patterns.catalogue import named_patterns

CLASSES = cases("classes")
ASH = {entry["name"]: entry["apgcode"] for entry in CLASSES["ash"]}


@pytest.mark.parametrize("case", CLASSES["methuselahs"], ids=lambda case: case["name"])
@pytest.mark.slow
def test_methuselahs_get_their_published_figures(case):
    found = ca.identify(case["rle"])
    assert (found.kind, found.lifespan, found.final_population) == (
        "methuselah",
        case["lifespan"],
        case["final_population"],
    )


def test_the_r_pentominos_census():
    expected = {
        "block": 8,
        "glider": 6,
        "beehive": 4,
        "blinker": 4,
        "boat": 1,
        "loaf": 1,
        "ship": 1,
    }
    assert ca.census("r-pentomino") == {ASH[name]: count for name, count in expected.items()}


@pytest.mark.parametrize(
    ("number", "entry"),
    list(enumerate(e for e in named_patterns() if e.kind != "creature")),
    ids=lambda e: getattr(e, "name", ""),
)
@pytest.mark.slow
def test_catalogue_patterns_are_what_it_says_turned_and_in_another_phase(number, entry):
    phase = number % entry.period if entry.period else 0
    pattern = ca.Simulation(entry.name).advance(phase).pattern.rotated(90 * number)
    found = ca.identify(pattern.flipped("x") if number % 3 else pattern)
    assert (found.kind, found.name, found.lifespan) == (
        entry.kind,
        entry.name,
        entry.lifespan or found.lifespan,
    )
    assert found.period == (entry.period or found.period)


@pytest.mark.parametrize(
    ("source", "rule", "expected"),
    [
        ("glider", None, {"displacement": (1, 1), "period": 4, "apgcode": "xq4_153"}),
        ("loafer", None, {"speed": "c/7 orthogonal"}),
        ("2o$o!", None, {"kind": "settles", "lifespan": 1, "final_population": 4}),
        ("!", None, {"kind": "settles", "lifespan": 0, "census": {}}),
        ("2A$2B!", "/2/3", {"kind": "spaceship", "speed": "c orthogonal", "displacement": (0, -1)}),
        ("bo4bo$b2ob3o$2o3bo$2bobo!", None, {"kind": "settles"}),
        ("o!", "Rule 2", {"kind": "spaceship", "displacement": (-1, 0)}),
        ("o!", "B0/S", {"kind": "oscillator", "period": 2}),
        ("block", "HighLife", {"kind": "still-life", "name": None}),
        ("glider", "B3/S23:T8,8", {"kind": "oscillator", "period": 32}),
    ],
)
def test_other_rules_and_kinds(source, rule, expected):
    found = ca.identify(source, rule=rule)
    assert {name: getattr(found, name) for name in expected} == expected


def test_a_ship_on_course_for_a_block_has_not_settled():
    pattern = ca.load_pattern("glider") | ca.load_pattern("block").moved(700, 700)
    assert ca.identify(pattern).lifespan > 2700
    assert ca.identify(pattern, max_generations=500).kind == "unknown"


def test_it_never_guesses():
    found = ca.identify(ca.soup(16, 16), "Seeds", max_generations=300)
    assert found.kind == "unknown" and "generation" in found.tried
    with pytest.raises(ca.CellautoError, match="not settled"):
        ca.census("gosper-glider-gun", max_generations=300)


@needs_golly
@pytest.mark.parametrize(
    ("file", "kind", "period"),
    [
        ("Life/Guns/period-52-glider-gun", "gun", 52),
        ("Life/Guns/gun-p165mwss", "gun", 165),
        ("Life/Rakes/spider-rake", "puffer", None),
        ("Life-Like/p168-knightship", "spaceship", 168),
    ],
)
def test_files_from_golly(file, kind, period):
    found = ca.identify(f"golly:{file}")
    assert (found.kind, found.period) == (kind, period or found.period)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("2ob2o$2ob2o!", {"xs4_33": 2}),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", {"xp2_7": 4}),
        ("lwss", {"xq4_6frc": 1}),
        ("beacon", {"xp2_318c": 1}),
        ("2o$o2bo$2b2o!", {"xs6_39c": 1}),
    ],
)
def test_neighbours_count_apart_and_objects_stay_whole(source, expected):
    for phase in range(4):
        assert ca.census(ca.Simulation(source).advance(phase).pattern) == expected


@examples(15)
@given(st.integers(0, 30), st.integers(0, 30))
def test_objects_across_a_torus_join_are_seen_whole(dx, dy):
    ash = ca.load_pattern("pulsar") | ca.load_pattern("loaf").moved(20, 20)
    cells = np.roll(ash.to_array((0, 0, 31, 31)), (dy, dx), (0, 1))
    assert ca.census(ca.Simulation(cells, grid=ca.Grid(31, 31)).pattern) == ca.census(ash)


def test_a_tube_has_a_seam_and_room_for_ships():
    split_block = ca.load_pattern("2o19$2o!")
    assert ca.census(ca.Simulation(split_block, grid=ca.Grid(None, 20)).pattern) == {"xs4_33": 1}
    assert ca.identify(ca.Simulation(split_block, grid=ca.Grid(20, 20)).pattern).apgcode is None
    ship = ca.identify(ca.Simulation("glider", grid=ca.Grid(None, 20)).pattern)
    assert (ship.kind, ship.displacement, ship.period) == ("spaceship", (20, 0), 80)
    with pytest.raises(ca.CellautoError, match="too large to split"):
        ca.census(split_block | split_block.moved(10**20, 0))


def test_soup_ash_has_catagolues_shares():
    counts = Counter(ca.search("Life", 2000).census)  # which is tested against `census`
    for entry in CLASSES["ash"]:
        assert counts[entry["apgcode"]] / counts.total() == pytest.approx(entry["share"], abs=0.015)


def test_an_experiment_runs_until_it_settles(here):
    Path("e.yaml").write_text("seed: r-pentomino\ngenerations: settled\noutputs: [end.rle]")
    result = ca.run_experiment("e.yaml")
    assert (result.lifespan, result.generation, result.census["xs4_33"]) == (1103, 1103, 8)
    assert ca.load_pattern("end.rle").population == 116
    Path("e.yaml").write_text("seed: acorn\ngenerations: settled\nmax_generations: 200")
    result = cli("run", "e.yaml")
    assert result.exit_code == 1 and "within 200 generations" in result.stderr


def test_an_edge_that_changes_a_patterns_fate_earns_a_warning():
    assert (
        "edge has changed" in cli("run", "r-pentomino", "--grid", "40x40", "-n", "settled").stderr
    )
    for harmless in (
        "glider --grid 9x9 -n 99",
        "soup --grid 9x9",
        "blinker --grid 3x3 --edges dead",
    ):
        assert "Warning" not in cli("run", *harmless.split()).stderr
    assert cli_json("run", "glider", "--grid", "9x9", "-n", "settled")["census"] == {"xq4_153": 1}


@pytest.mark.parametrize(
    ("cells", "rule", "period", "lifespan"),
    [
        ([[1]], "B057/S0235", None, 1),
        ([[0, 1]], "B0134567/S7", 4, None),
        ([[1]], "B0/S08", 1, None),
    ],
)
def test_cells_that_come_back_while_dead_edges_flip_need_not_repeat(cells, rule, period, lifespan):
    found = ca.identify(ca.Simulation(cells, rule, ca.Grid(len(cells[0]), 1, "dead")))
    assert (found.period, found.lifespan) == (period, lifespan)
