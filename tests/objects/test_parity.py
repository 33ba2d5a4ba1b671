"""Patterns and objects under rules in which time and place have a parity."""

import numpy as np
import pytest
from support import at_origin, frames_of

import cellauto as ca

TRIANGULAR = "B4/S3456L"


@pytest.mark.parametrize(
    ("x", "y", "move"), [(0, 0, (1, 1)), (1, 0, (-1, 1)), (0, 1, (1, -1)), (-3, 5, (-1, -1))]
)
def test_a_ball_flies_the_way_that_its_place_says(x, y, move):
    found = ca.identify(ca.load_pattern("o!").moved(x, y), "BBM")
    assert (found.kind, found.displacement, found.apgcode) == ("spaceship", move, "xq1_1")


def test_cells_that_come_back_at_the_wrong_parity_have_no_period():
    assert ca.identify("block", "Life|B3/S2").kind == "settles"
    assert ca.identify("block", "Life|HighLife").apgcode == "xs4_33"
    on_a_grid = ca.Simulation("block", "Life|B3/S2", (8, 8)).pattern
    assert ca.identify(on_a_grid).final_population == 0


@pytest.mark.parametrize("rule", ["Critters", "BBM", TRIANGULAR])
@pytest.mark.parametrize("generation", [0, 1])
def test_turning_and_flipping_commute_with_running(rule, generation):
    start = ca.Simulation(ca.soup(7, 6).moved(1, 0), rule).advance(generation).pattern
    changes = [lambda p: p.flipped("x"), lambda p: p.flipped("y"), lambda p: p.rotated(180)]
    for change in changes + [lambda p: p.rotated(90)] * (rule != TRIANGULAR):
        after, before = change(ca.Simulation(start).advance(9).pattern), change(start)
        assert at_origin(ca.Simulation(before).advance(9).pattern) == at_origin(after)


@pytest.mark.parametrize("size", [40, 42])
def test_a_pattern_keeps_its_parity_under_a_rule_that_is_not_its_own(size, here):
    expected = at_origin(ca.Simulation("obo$3o!", "Critters").advance(10).pattern)
    ca.run_experiment(
        {"seed": "obo$3o!", "rule": "Critters", "grid": size, "generations": 10, "outputs": "a.rle"}
    )
    assert at_origin(ca.load_pattern("a.rle")) == expected
    sim = ca.Simulation("obo$3o!", "Critters", (size, size))
    assert at_origin(sim.advance(10).pattern) == expected


def test_a_census_is_the_same_in_each_phase_and_each_way_round():
    sim = ca.Simulation("xp8_1d", "Critters")
    assert [ca.census(sim.advance(1).pattern) for _ in range(8)] == [{"xp8_3": 2}] * 8
    assert len({ca.identify(code, TRIANGULAR).apgcode for code in ("xs5_266", "xs5_626")}) == 1


def test_what_would_break_the_parity_is_refused():
    with pytest.raises(ca.CellautoError, match="triangles cannot be turned"):
        ca.Simulation("glider", TRIANGULAR).pattern.rotated(90)
    with pytest.raises(ca.CellautoError, match="even sides"):
        ca.Simulation("glider", "Critters", (9, 10))
    with pytest.raises(ca.CellautoError, match="differently at odd times"):
        ca.Simulation("glider", "B0/S|Life")
    assert ca.classify("Critters", size=15, generations=16, soups=1).settings.size == 16


@pytest.mark.parametrize("rule", ["B45/S34LB", "BBM", "B3/S23|B3/S2", "B3/S23|B36/S125"])
def test_each_find_of_a_search_loads_and_is_the_same_again(rule, here):
    found = ca.search(rule, 4, workers=1, output="finds.html")
    assert found.census and not any(code.startswith("zz") for code in found.census)
    for row in found.records():
        alone = ca.identify(row["apgcode"], rule)
        assert (alone.apgcode, alone.kind, alone.period) == tuple(
            row[key] for key in ("apgcode", "kind", "period")
        )


@pytest.mark.parametrize(("x", "flat_side_up"), [(0, True), (1, False), (-3, False)])
def test_triangles_are_drawn_pointing_the_way_of_their_place(x, flat_side_up, here):
    pattern = ca.Simulation(ca.load_pattern("o!").moved(x, 0), TRIANGULAR).pattern
    ca.save_pattern(pattern, "a.png", scale=20)
    dark = frames_of("a.png")[0].sum(axis=2) < 100
    widths = dark.sum(axis=1)[dark.any(axis=1)]
    assert abs(len(widths) - 20 * np.sqrt(3)) < 2 and abs(widths.max() - 40) < 3
    assert (np.diff(widths) * (1 if flat_side_up else -1) <= 0).all()
    ca.save_pattern(pattern, "a.svg")
    assert (here / "a.svg").read_text().count("<path") >= 1


def test_a_file_that_holds_no_position_warns_that_parity_is_lost(here):
    pattern = ca.Simulation(ca.load_pattern("glider").moved(1, 0), "Critters").pattern
    with pytest.warns(UserWarning) as warnings:
        ca.save_pattern(pattern, "a.cells")
    assert any("cannot hold where the pattern stands" in str(w.message) for w in warnings)
    assert ca.load_pattern("a.cells") == pattern
