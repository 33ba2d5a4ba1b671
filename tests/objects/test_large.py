"""Large objects, long periods, crowded ash and small grids."""

import numpy as np
import pytest
from support import needs_golly

import cellauto as ca
from cellauto._core.plane import Plane
from cellauto._objects import collisions, shapes
from cellauto._objects.recurrence import find_recurrence

QUEEN_BEES = "golly:Life/Oscillators/queen-bee-turn"


def tiled(source, gap, across, down):
    cells = np.pad(ca.load_pattern(source).to_array(), ((0, gap), (0, gap)))
    return np.tile(cells, (down, across))


def prefixes(census):
    return {code.split("_")[0]: count for code, count in census.items()}


@needs_golly
@pytest.mark.parametrize(
    ("other", "lifespan", "leaves"),
    [("o!", 1, {}), ("glider", 0, {"xq4": 1}), ("diehard", 130, {}), ("2o$o!", 1, {"xs4": 1})],
)
def test_a_large_oscillator_is_found_after_a_transient(other, lifespan, leaves):
    found = ca.identify(ca.load_pattern(QUEEN_BEES) | ca.load_pattern(other).moved(900, 900))
    assert found.lifespan == lifespan
    assert prefixes(found.census) == {"xp88": 1, **leaves}


def test_a_cell_that_dies_far_away_leaves_no_trace():
    found = ca.identify(ca.load_pattern("blinker") | ca.load_pattern("o!").moved(10**20, -(10**20)))
    assert (found.lifespan, found.census) == (1, {"xp2_7": 1})


@needs_golly
def test_a_ship_on_course_for_a_large_oscillator_has_not_settled():
    pattern = ca.load_pattern(QUEEN_BEES) | ca.load_pattern("glider").moved(-2000, -2000)
    assert ca.identify(pattern, max_generations=2100).kind == "unknown"


@needs_golly
def test_a_gun_whose_ships_are_eaten_is_an_oscillator_once_the_first_arrives():
    gun = "golly:Life/Guns/loafer-gun-p210"
    found = ca.identify(gun)
    assert (found.lifespan, prefixes(found.census)) == (1051, {"xp210": 1})
    for age, repeats in ((1050, False), (1051, True)):
        sim = ca.Simulation(gun).advance(age)
        assert (sim.pattern == sim.advance(210).pattern) == repeats


@needs_golly
def test_a_large_ship_is_found_beside_what_it_leaves_behind():
    ship = ca.load_pattern("golly:Life-Like/p168-knightship")
    sim = ca.Simulation(ship | ca.load_pattern("o!").moved(-900, 0), ship.rule)
    assert sim.pattern.population == ship.population + 1
    assert "xq168" in prefixes(ca.identify(sim.pattern).census)


@pytest.mark.parametrize("longest", [4000, 100_000])
def test_a_long_period_is_found_exactly(longest):
    on_a_tube = ca.Simulation("glider", grid=ca.Grid(None, 997))
    assert find_recurrence(on_a_tube, longest) == (4 * 997, (997, 0))
    assert find_recurrence(on_a_tube, 3000) is None


def test_a_ship_alone_on_a_tube_settles_after_a_transient():
    seed = ca.load_pattern("glider") | ca.load_pattern("o!").moved(9, 9)
    found = ca.identify(ca.Simulation(seed, grid=ca.Grid(None, 300)).pattern)
    assert (found.kind, found.lifespan, found.census) == ("settles", 1, {"xq4_153": 1})


@pytest.mark.parametrize(
    ("source", "gap", "across", "down", "code"),
    [
        ("block", 1, 100, 100, "xs4_33"),
        ("block", 2, 1, 20_000, "xs4_33"),
        ("3o5$o$o$o!", 2, 3000, 1, "xp2_7"),
        ("glider", 3, 100, 100, "xq4_153"),
    ],
)
def test_thousands_of_close_objects_are_counted(source, gap, across, down, code, monkeypatch):
    """A census that compared every pair of these would take many minutes."""
    compared = []

    def pairs(firsts, counts):
        compared.append(counts.sum())
        return every_pair(firsts, counts)

    every_pair = collisions._batches_of_pairs
    monkeypatch.setattr(collisions, "_batches_of_pairs", pairs)
    count = across * down * (2 if code == "xp2_7" else 1)
    assert ca.census(tiled(source, gap, across, down)) == {code: count}
    assert sum(compared) < 50 * count


def test_a_diagonal_of_close_still_lifes_is_not_too_wide():
    corners = np.repeat(3 * np.arange(1000), 4)
    xs = corners + np.tile([0, 1, 0, 1], 1000)
    ys = corners + np.tile([0, 0, 1, 1], 1000)
    assert ca.census(ca.Pattern(Plane.from_points(xs, ys))) == {"xs4_33": 1000}


@pytest.mark.parametrize("edges", ["wrap", "klein"])
@pytest.mark.parametrize("side", [1, 2, 30])
def test_close_still_lifes_all_round_a_grid_are_counted(side, edges):
    grid = ca.Grid(3 * side, 3 * side, edges)
    cells = tiled("block", 1, side, side)
    if edges == "klein":  # the twist would bring blocks together out of line
        cells[:, -3:] = 0
    seed = ca.Simulation(cells, grid=grid).pattern
    assert sum(ca.census(seed).values()) == ca.census(seed).get("xs4_33", 0) == cells.sum() // 4


def test_a_stripe_round_a_torus_is_no_object():
    stripes = np.tile([[1], [0]], (3, 6))
    assert ca.census(ca.Simulation(stripes, grid=(6, 6)).pattern) == {"zz_UNIDENTIFIED": 1}


@pytest.mark.parametrize(
    ("rule", "width", "height", "edges"),
    [("Tron", 8, 4, "wrap"), ("Tron", 6, 6, "dead"), ("Critters", 4, 4, "wrap")],
)
def test_the_census_of_a_small_grid_is_little_work(rule, width, height, edges, monkeypatch):
    stepped = []

    def step_object(form, cells, background_phase):
        stepped.append(cells.size)
        return real_step(form, cells, background_phase)

    real_step = shapes.step_object
    monkeypatch.setattr(shapes, "step_object", step_object)
    soup = ca.soup(width, height, 0.3, 57)
    assert ca.census(ca.Simulation(soup, rule, ca.Grid(width, height, edges)).pattern)
    assert sum(stepped) < 10**6
