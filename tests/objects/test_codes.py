"""Apgcodes, and the objects that they are given to."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from support import examples

import cellauto as ca
from cellauto._objects.connectivity import group_by_distance

MOLD = "3b2o$2bo2bo$o2bobo$4bo$ob2o$bo!"


@pytest.mark.parametrize(("bystander", "period"), [(MOLD, 60), ("pulsar", 30), ("block", 30)])
@pytest.mark.parametrize("guns", [1, 2])
def test_guns_beside_something_else_are_a_gun(guns, bystander, period):
    pattern = ca.load_pattern(bystander).moved(0, -30)
    for number in range(guns):
        pattern |= ca.load_pattern("gosper-glider-gun").moved(0, 40 * number)
    found = ca.identify(pattern)
    assert (found.kind, found.period) == ("gun", period)
    assert found.fires == {"xq4_153": guns * period // 30}


def test_hexagonal_codes_are_catagolues():
    assert ca.census("2o10bo$13bo!", "B2/S34H") == {"xp2_3": 2}


@examples(10)
@given(st.integers(0, 10**6), st.integers(1, 5), st.booleans())
def test_a_hexagonal_census_is_the_same_in_all_twelve_orientations(random_seed, sixths, mirrored):
    soup = ca.soup(10, 10, random_seed=random_seed)
    points = [(y, x) if mirrored else (x, y) for x, y, _ in soup.cells()]
    for _ in range(sixths):
        points = [(x - y, x) for x, y in points]
    turned = ca.load_pattern("#Life 1.06\n" + "".join(f"{x} {y}\n" for x, y in points))
    assert ca.census(turned, "B2/S34H") == ca.census(soup, "B2/S34H")


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        ("2A$2B!", "/2/3"),
        ("2A$2B$2C!", "345/2/4"),
        (".A$3A$.A!", "345/2/4"),
        (".BA$C2.C$.2C!", "WireWorld"),
        ("o!", "Rule 2"),
        ("o!", "B0/S"),
        (ca.soup(16, 16, random_seed=3), "Life"),
        (ca.soup(24, 24, random_seed=3), "B2/S34H"),
    ],
)
def test_every_code_that_is_printed_loads_as_its_object(source, rule):
    codes = ca.census(source, rule)
    assert codes
    for code in codes:
        assert ca.identify(ca.load_pattern(code), rule=rule).apgcode == code


def test_a_census_needs_memory_in_step_with_its_ash():
    blocks = np.tile([[1, 1, 0, 0, 0], [1, 1, 0, 0, 0], *[[0] * 5] * 3], (100, 100))
    tracemalloc.start()
    assert ca.census(ca.Pattern.from_array(blocks)) == {"xs4_33": 10_000}
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < 10_000**2  # less than a byte for each pair of objects


@given(st.sets(st.tuples(st.integers(0, 30), st.integers(0, 12)), min_size=1), st.integers(1, 5))
def test_groups_are_those_of_every_near_pair(points, distance):
    places = np.array(sorted(points))
    near = np.abs(places[:, None] - places).max(axis=2) <= distance
    labels = connected_components(near)[1]
    expected = {frozenset(np.flatnonzero(labels == label)) for label in labels}
    assert set(map(frozenset, group_by_distance(*places.T, distance))) == expected


@pytest.mark.parametrize(
    ("source", "rule", "code"),  # the codes are lifelib's
    [
        ("2A$2B$2C!", "345/2/4", "xq1_11_66_22"),
        (
            "4.2A$3.A2BA$2.AB2CB$2.BC2.CA$.AC4.BA$.B5.CB$ACA5.C$B.B$C.C$.B!",
            "345/2/4",
            "xq2_0g421128gz202_woc66cgzcjcy013_w84224gz4h4y11",
        ),
    ],
)
def test_generations_codes_are_catagolues(source, rule, code):
    assert ca.identify(source, rule).apgcode == code
    assert ca.identify(code, rule).apgcode == code
    assert ca.identify(ca.load_pattern(code).rotated(90).moved(5, 5), rule).apgcode == code
    run = ca.run_experiment({"seed": code, "rule": rule})
    assert run.population == ca.Simulation(source, rule).advance(100).population


def test_a_code_whose_numbers_need_more_than_a_byte():
    ship = ca.Pattern.from_array(np.repeat(np.arange(1, 200)[:, None], 2, axis=1))
    code = ca.identify(ship, "/2/200").apgcode
    assert code.count("_") == 10 and ca.identify(code, "/2/200").apgcode == code


def test_a_code_with_plain_generations_states_is_refused():
    with pytest.raises(ca.CellautoError, match="must be Catagolue's"):
        ca.Simulation("xq1_55_33", "345/2/4")


def test_codes_keep_their_cells_in_a_union():
    first, second = ca.load_pattern("xp1_1_2"), ca.load_pattern("xp1_1_2_2").moved(10, 0)
    states = [state for *_, state in ca.Simulation(first | second, "345/2/4").pattern.cells()]
    assert states == [1, 1, 3, 2]
    mixed = first | ca.Pattern.from_cells([(9, 0, 3)])
    assert [cell[2] for cell in ca.Simulation(mixed, "WireWorld").pattern.cells()] == [1, 3, 2]
    with pytest.raises(ca.CellautoError, match="First give the code its rule"):
        ca.Simulation(mixed, "345/2/4")
