"""What cellauto writes comes back the same, and means the same to Golly."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import at_origin, needs_golly, run_in_golly

import cellauto as ca
from cellauto._support import limits

TWO_STATES = ["B3/S23", "B36/S23", "B2/S34H", "B013/S2", "B0123478/S01234678"]
GRIDS = [
    None,
    ca.Grid(13, 12),
    ca.Grid(12, 13, "dead"),
    ca.Grid(12, 14, "klein", "x"),
    ca.Grid(13, None),
]


def save(pattern, path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ca.CellautoWarning)
        ca.save_pattern(pattern, path)
    return path


def facts(pattern):
    return list(pattern.cells()), pattern.background, pattern.grid, pattern.generation


@st.composite
def runs(draw, rules):
    """A pattern a few generations into a run."""
    rule, grid = ca.parse_rule(draw(st.sampled_from(rules))), draw(st.sampled_from(GRIDS))
    shape = st.tuples(st.integers(1, 9), st.integers(1, 9))
    cells = draw(arrays(np.uint8, shape, elements=st.integers(0, rule.states - 1)))
    places = st.integers(0, 3) if grid else st.integers(-99, 99) | st.just(-(10**30))
    seed = ca.Pattern.from_array(cells).moved(draw(places), draw(places))
    return ca.Simulation(seed, rule, grid).advance(draw(st.integers(0, 3))).pattern


@pytest.mark.parametrize("name", ["p.rle", "p.mc", "p.lif", "P.RLE.GZ", "p.cells"])
@given(data=st.data())
@pytest.mark.slow
def test_round_trip(name, data, tmp_path):
    many = [] if name in ("p.lif", "p.cells") else ["/2/3", "23/3/256", "WireWorld"]
    pattern = data.draw(runs(TWO_STATES + many))
    loaded = ca.load_pattern(save(pattern, tmp_path / name))
    assert (loaded.rule or "B3/S23") == pattern.rule
    assert facts(loaded)[1:] == facts(pattern)[1:]
    if name == "p.cells" and not (pattern.grid and pattern.grid.height):  # it holds no place
        assert at_origin(loaded) == at_origin(pattern)
    else:
        assert loaded == pattern
        assert ca.Simulation(loaded).advance(2).pattern == ca.Simulation(pattern).advance(2).pattern


@pytest.mark.parametrize("name", ["p.rle", "p.mc", "p.npy", "p.npy.gz"])
@pytest.mark.parametrize("cells", [[[2]], [[15, 2]], [[255, 0], [0, 25]], [[0]]])
def test_states_survive_without_a_rule(name, cells, tmp_path):
    pattern = ca.Pattern.from_array(cells)
    assert ca.load_pattern(save(pattern, tmp_path / name)) == pattern


@pytest.mark.parametrize(("name", "gap"), [("p.rle", 10**11), ("p.mc", 10**30), ("p.lif", 10**30)])
def test_cells_far_apart(name, gap, tmp_path):
    pattern = ca.load_pattern("glider") | ca.load_pattern("acorn").moved(-gap, gap)
    assert ca.load_pattern(save(pattern, tmp_path / name)) == pattern


def test_a_small_macrocell_pattern_far_from_the_origin_runs(tmp_path):
    glider = ca.load_pattern("glider").moved(10**30, -(10**30))
    loaded = ca.load_pattern(save(glider, tmp_path / "p.mc"))
    assert ca.Simulation(loaded, engine="simd").advance(4).pattern == glider.moved(1, 1)


def test_npy_holds_the_whole_of_a_finite_grid(tmp_path):
    sim = ca.Simulation("glider", grid=ca.Grid(9, 7))
    np.testing.assert_array_equal(np.load(save(sim.pattern, tmp_path / "p.npy")), sim.to_array())


def test_rle_is_written_in_the_usual_way(tmp_path):
    text = save(ca.load_pattern("glider").moved(-1, 5), tmp_path / "p.rle").read_text()
    assert text == "#CXRLE Pos=-1,5\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    lines = save(ca.soup(99, 99), tmp_path / "p.rle").read_text().splitlines()
    assert max(map(len, lines)) <= 70


@pytest.mark.parametrize(
    ("name", "message"),
    [("p.cells", "holds two states"), ("p.lif", "holds two states"), ("p.mcl", "Use .rle")],
)
def test_a_refused_save_leaves_the_old_file(name, message, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(ca.CellautoError, match=message):
        ca.save_pattern(ca.Pattern.from_array([[2]]), tmp_path / name)
    assert (tmp_path / name).read_text() == "old"


@pytest.mark.parametrize(
    ("name", "rule", "message"),
    [
        ("p.cells", "B36/S23", "no rule or grid"),
        ("p.lif", "B0/S2", "generation"),
        ("p.rle", "B0123478/S01234678", "Only cellauto"),
    ],
)
def test_what_other_programs_will_miss_is_said(name, rule, message, tmp_path):
    sim = ca.Simulation("glider", rule).advance(int(name == "p.lif"))
    with pytest.warns(ca.CellautoWarning, match=message):
        ca.save_pattern(sim.pattern, tmp_path / name)


@needs_golly
@pytest.mark.parametrize("grid", GRIDS, ids=str)
@pytest.mark.parametrize(
    ("rule", "algorithm", "name"),
    [("B36/S23", "HashLife", name) for name in ("p.rle", "p.mc", "p.rle.gz", "p.lif")]
    + [("345/2/30", "Generations", name) for name in ("p.rle", "p.mc")],
)
def test_golly_carries_on_the_same_run(rule, algorithm, name, grid, tmp_path):
    seed = ca.soup(7, 6, random_seed=4, states=ca.parse_rule(rule).states).moved(1, 2)
    sim = ca.Simulation(seed, rule, grid).advance(0 if name == "p.lif" else 2)
    source = save(sim.pattern, tmp_path / name)
    theirs = run_in_golly(source, 6, tmp_path / "out.mc", algorithm)  # its RLE has no place
    ours = sim.advance(6 - sim.generation).pattern
    assert ours.population
    assert (theirs.rule, *facts(theirs)) == (ours.rule, *facts(ours))


@needs_golly
@pytest.mark.parametrize("grid", [None, ca.Grid(13, 12), ca.Grid(12, 13, "dead")], ids=str)
@pytest.mark.parametrize("saved_at", [1, 2])
@pytest.mark.parametrize("rule", ["B013/S2", "B0123478/S01234678"])
def test_golly_carries_on_a_b0_run(rule, saved_at, grid, tmp_path):
    suffix = f":{grid}" if grid else ""
    runs = "2obobo$b2o2b2o$o2b2obo$b2ob2o$2o2bobo$ob3o!"
    seed = ca.load_pattern(f"x = 7, y = 6, rule = {rule}{suffix}\n{runs}")
    sim = ca.Simulation(seed).advance(saved_at)
    run_in_golly(save(sim.pattern, tmp_path / "p.rle"), 6, tmp_path / "theirs.rle")
    ours = save(sim.advance(6 - saved_at).pattern, tmp_path / "ours.rle")
    bodies = [
        "".join(path.read_text().partition("rule = ")[2].split()[1:])
        for path in (ours, tmp_path / "theirs.rle")
    ]
    assert "o" in bodies[0]
    assert bodies[0] == bodies[1]


@needs_golly
def test_golly_reads_plaintext(tmp_path):
    sim = ca.Simulation("acorn").advance(9)
    theirs = run_in_golly(save(sim.pattern, tmp_path / "p.cells"), 5, tmp_path / "out.rle")
    assert at_origin(theirs) == at_origin(sim.advance(5).pattern)


def test_saving_more_than_can_be_read_back_gives_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_LINES", replace(limits.FILE_LINES, most=5))
    with pytest.warns(ca.CellautoWarning, match="reads back"):
        ca.save_pattern(ca.load_pattern("acorn"), tmp_path / "a.lif")
