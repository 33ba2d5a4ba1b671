"""Pattern operations on each kind of store, against a plain dictionary of cells."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import digest

import cellauto as ca
from cellauto._core.box import Box
from cellauto._core.catagolue import SQUARE_SYMMETRIES
from cellauto._core.plane import Plane
from cellauto._core.quadtree import as_quadtree
from cellauto._core.soup import soup_from_stream
from cellauto._core.store import Bitmap, Raster

FAR = 10**30
offsets = st.integers(-20, 20) | st.sampled_from([FAR, -FAR, 2**63, 5000])


@st.composite
def pieces(draw, offsets=offsets):
    """A pattern in any store, and its cells as {(x, y): state}."""
    kind = draw(st.sampled_from(["raster", "bitmap", "quadtree"]))
    points = st.tuples(st.integers(0, 36), st.integers(0, 20))
    states = st.just(1) if kind == "bitmap" else st.integers(1, 255)
    cells = draw(st.dictionaries(points, states, max_size=12))
    array = np.zeros((21, 37), np.uint8)
    for (x, y), state in cells.items():
        array[y, x] = state
    store = {
        "raster": Raster(array),
        "bitmap": Bitmap(np.packbits(array, axis=1, bitorder="little"), 37),
        "quadtree": as_quadtree(Raster(array)),
    }[kind]
    dx, dy = draw(offsets), draw(offsets)
    return ca.Pattern(Plane(store, dx, dy)), moved(cells, dx, dy)


# Two pieces far apart make a deep tree.
patterns = pieces() | st.builds(lambda a, b: (a[0] | b[0], a[1] | b[1]), pieces(), pieces())


def moved(cells, dx, dy):
    return {(x + dx, y + dy): state for (x, y), state in cells.items()}


def box_of(cells):
    if not cells:
        return None
    xs, ys = zip(*cells)
    return min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1


def check(pattern, cells):
    in_order = sorted(cells, key=lambda point: point[::-1])
    assert list(pattern.cells()) == [(x, y, cells[x, y]) for x, y in in_order]
    assert (pattern.population, pattern.box) == (len(cells), box_of(cells))


@given(patterns, offsets, offsets)
def test_moved(drawn, dx, dy):
    pattern, cells = drawn
    check(pattern.moved(dx, dy), moved(cells, dx, dy))


@given(patterns)
@pytest.mark.slow
def test_turns_and_flips_keep_the_top_left(drawn):
    pattern, cells = drawn
    left, top, width, height = box_of(cells) or (0, 0, 0, 0)
    right, bottom = width - 1, height - 1
    for result, place in [
        (pattern.rotated(90), lambda x, y: (bottom - y, x)),
        (pattern.rotated(180), lambda x, y: (right - x, bottom - y)),
        (pattern.rotated(-90), lambda x, y: (y, right - x)),
        (pattern.flipped("x"), lambda x, y: (right - x, y)),
        (pattern.flipped("y"), lambda x, y: (x, bottom - y)),
    ]:
        expected = {place(*point): state for point, state in moved(cells, -left, -top).items()}
        check(result, moved(expected, left, top))


@given(pieces(), st.integers(40, 45), st.none() | st.integers(40, 45))
def test_centred_leaves_an_endless_side_alone(drawn, width, height):
    pattern, cells = drawn
    x, y, across, down = box_of(cells) or (0, 0, 0, 0)
    dx, dy = (width - across) // 2 - x, (height - down) // 2 - y if height else 0
    check(pattern.centred(ca.Grid(width, height)), moved(cells, dx, dy))


@given(patterns, pieces())
@pytest.mark.slow
def test_union_lets_the_right_side_win(under, over):
    check(under[0] | over[0], under[1] | over[1])


@given(pieces(), pieces())
@pytest.mark.slow
def test_equality_ignores_the_store(a, b):
    assert (a[0] == b[0]) == (a[1] == b[1])
    both = a[0] | b[0]
    again = b[0] | a[0].rotated(90).rotated(270) | b[0]
    assert both == again
    assert hash(both) == hash(again)
    for (x, y), state in list((a[1] | b[1]).items())[:1]:
        assert both != both | ca.Pattern.from_array([[state % 255 + 1]]).moved(x, y)


@given(patterns, st.tuples(*[st.integers(-20, 5)] * 2, *[st.integers(0, 40)] * 2))
def test_to_array(drawn, box):
    pattern, cells = drawn
    box = Box(*box).moved(*max(cells, default=(0, 0)))
    expected = np.zeros((box.height, box.width), np.uint8)
    for (x, y), state in moved(cells, -box.x, -box.y).items():
        if 0 <= x < box.width and 0 <= y < box.height:
            expected[y, x] = state
    array = pattern.to_array(box)
    np.testing.assert_array_equal(array, expected, strict=True)
    array[:] = 7
    check(pattern, cells)


@given(patterns, st.sampled_from([1, 2, 4, 8, 16, 64, 2**70]), st.integers(-4, 1))
def test_density(drawn, zoom, back):
    pattern, cells = drawn
    plane, (x, y) = pattern._plane, max(cells, default=(0, 0))
    x, y = x + back * zoom, y + back * zoom
    if zoom >= 8:  # a tree is exact only where the squares line up with its nodes
        x, y = x - (x - plane.x) % zoom, y - (y - plane.y) % zoom
    counts = Counter((i // zoom, j // zoom) for i, j in moved(cells, -x, -y))
    expected = [[counts[i, j] / zoom**2 for i in range(6)] for j in range(5)]
    np.testing.assert_allclose(plane.density(Box(x, y, 6 * zoom, 5 * zoom), zoom), expected)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda p: p.rotated(45), "multiple of 90"),
        (lambda p: p.flipped("z"), "Use 'x'"),
        (lambda p: p.moved(0.5, 0), "dx must be a whole number"),
        (lambda p: p.centred(8), "give a Grid"),
        (lambda p: p.to_array((0, 0, 3)), "a box is"),
        (lambda p: (p | p.moved(FAR, 0)).to_array(), "too large"),
        (lambda p: p.from_array([[0, 256]]), r"cell \(1, 0\) holds 256"),
        (lambda p: p.from_array([[0], [0.5]]), r"cell \(0, 1\) holds 0.5"),
        (lambda p: p.from_array([[0], [1, 1]]), "rows differ"),
        (lambda p: p.from_array(np.zeros((2, 2, 3))), "3-D"),
        (lambda p: ca.soup(8, 8, density=35), "from 0 to 1"),
        (lambda p: ca.soup(0, 8), "width"),
        (lambda p: ca.soup(8, 8, symmetry="D6"), "unknown symmetry 'D6'"),
        (lambda p: ca.soup(8, 8, symmetry="1x256"), "unknown symmetry"),
        (lambda p: ca.soup(1, 8, symmetry="D8_4"), "one cell across"),
        (lambda p: ca.soup(2**14, 2**14, symmetry="C2_4"), "symmetric soup"),
    ],
)
def test_bad_arguments_are_named(action, message):
    with pytest.raises(ca.CellautoError, match=message):
        action(ca.load_pattern("glider"))


def test_from_array_takes_a_copy():
    array = np.ones((2, 2), np.uint8)
    pattern = ca.Pattern.from_array(array)
    array[0, 0] = 0
    assert pattern == ca.load_pattern("block")


def test_soups_never_change():
    assert digest(ca.soup(64, 64)) == "c42357bc925adc12"
    assert digest(ca.soup(37, 11, density=0.35, random_seed=1)) == "acc1131c8acc3dfc"
    assert digest(ca.soup(20, 20, random_seed=2**70, states=5)) == "2dcbaf4ed2c94f03"
    assert digest(soup_from_stream(16, 16, 0.5, 0, 2, stream=1)) == "692280018b2ab295"


def test_a_soup_of_several_bands_follows_the_raw_stream():
    width, height = 2049, 2050
    raw = np.random.PCG64(3).random_raw(width * height // 2)
    draws = np.stack([raw % 2**32, raw >> 32], axis=1).reshape(height, width)
    cells = ca.soup(width, height, 0.25, 3).to_array((0, 0, width, height))
    np.testing.assert_array_equal(cells, draws < 2**30)


@pytest.mark.parametrize("symmetry", SQUARE_SYMMETRIES)
@pytest.mark.parametrize("settings", [{}, {"states": 3}, {"shares": {1: 0.3, 2: 0.2}}])
def test_a_symmetric_soup_is_the_one_that_an_experiment_draws(symmetry, settings, here):
    seed = {"soup": {"size": [16, 13], "symmetry": symmetry, **settings}}
    experiment = {"rule": "B2/S/3", "seed": seed, "random_seed": 7, "generations": 0}
    ca.run_experiment(experiment | {"outputs": ["soup.rle"]})
    drawn = ca.load_pattern("soup.rle")
    soup = ca.soup(16, 13, random_seed=7, symmetry=symmetry.lower(), **settings)
    np.testing.assert_array_equal(soup.to_array(soup.box), drawn.to_array(drawn.box))


def test_a_symmetric_soup_is_trimmed_to_suit():
    assert ca.soup(16, 16, 1, symmetry="D8_1").box == (0, 0, 15, 15)
    soup = ca.soup(16, 16, symmetry="D8_1")
    assert soup == soup.rotated(90) == soup.flipped("x")


def test_soup_densities_of_0_and_1():
    assert [ca.soup(9, 7, density).population for density in (0, 1)] == [0, 63]


@given(
    st.lists(st.tuples(*[st.integers(-40, 40)] * 2), max_size=30),
    st.tuples(*[st.integers(0, 45)] * 4),
)
def test_the_population_of_a_vast_box_needs_no_array(places, margins):
    points = [(x * 10**6 + y, y * 10**6 + x) for x, y in places]
    left, top, right, bottom = (n * 10**6 for n in margins)
    plane = Plane.from_points(*np.array(points, int).reshape(-1, 2).T)
    inside = {(x, y) for x, y in points if -left <= x < right and -top <= y < bottom}
    assert plane.population_in(Box(-left, -top, left + right, top + bottom)) == len(inside)


def test_where_patterns_meet_life_yields_and_other_rules_must_agree():
    ship = ca.Simulation("glider", "HighLife").advance(3).pattern
    block, bare = ca.load_pattern("block").moved(9, 9), ca.Pattern.from_cells([(20, 20)])
    for both in (ship | block, block | ship, ship | bare, ship | ship.moved(9, 0)):
        assert (both.rule, both.generation) == ("B36/S23", 3)
    assert (block | bare).rule == "B3/S23"
    maze = ca.Simulation(block, "Maze").pattern
    with pytest.raises(ca.CellautoError, match=r"'B36/S23' and 'B3/S12345'"):
        ship | maze
    assert ca.run_experiment({"seed": [ship, block]}).rule == "B36/S23"
    assert ca.run_experiment({"seed": [ship, maze], "rule": "Seeds"}).rule == "B2/S"
