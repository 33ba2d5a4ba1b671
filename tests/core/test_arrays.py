"""Arrays and lists of cells, going in and coming out."""

import gzip

import numpy as np
import pytest

import cellauto as ca

pytestmark = pytest.mark.usefixtures("here")


def test_a_pattern_on_a_finite_grid_is_the_whole_grid():
    sim = ca.Simulation("glider", grid=(64, 48))
    for array in (np.asarray(sim.pattern), sim.pattern.to_array()):
        assert array.shape == (48, 64) and np.array_equal(array, np.asarray(sim))
    own = {"mean": lambda pattern: np.asarray(pattern).mean()}
    result = ca.run_experiment({"seed": "glider", "grid": 64}, measures=own)
    assert result.records()[0]["mean"] == 5 / 64**2
    with pytest.raises(ca.CellautoError, match="outside"):
        sim.pattern.moved(99, 0).to_array()


@pytest.mark.parametrize(
    ("seed", "rule", "grid"),
    [("glider", "Life", None), ("glider", "Life", (9, None)), ("o!", "Rule 30", None),
     ("o!", "Life", None), ("2o!", "B0/S", None)],
)  # fmt: skip
def test_frames_on_an_endless_grid_share_the_least_window(seed, rule, grid):
    sim = ca.Simulation(seed, rule, grid)
    patterns = [sim.copy().advance(n).pattern for n in (0, 4, 8)]
    xs, ys, _ = np.array([cell for pattern in patterns for cell in pattern.cells()]).T
    x, width = (0, 9) if grid else (xs.min(), np.ptp(xs) + 1)
    window = x, ys.min(), width, np.ptp(ys) + 1
    assert np.array_equal(list(sim.frames(9, 4)), [each.to_array(window) for each in patterns])
    assert sim.generation == 9


@pytest.mark.parametrize(
    ("rule", "grid"), [("Life", None), ("B03/S23", None), ("Life", (30, None)), ("Life", (30, 30))]
)
def test_assigning_a_simulation_its_own_array_changes_nothing(rule, grid):
    sim = ca.Simulation("glider", rule, grid).advance(21)
    before = sim.pattern
    sim.pattern = np.asarray(sim)
    assert sim.pattern == before


def test_an_array_that_is_larger_than_its_grid_is_refused_although_its_cells_fit():
    board = np.zeros((20, 30), int)
    board[3, 3:6] = 1
    np.save("b.npy", board)
    for start in (
        lambda: ca.Simulation(board, grid=board.shape),
        lambda: ca.Simulation("b.npy", grid=board.shape),
        lambda: ca.run_experiment({"seed": board, "grid": board.shape}),
        lambda: setattr(ca.Simulation("block", grid=board.shape), "pattern", board),
    ):
        with pytest.raises(ca.CellautoError, match=r"\(width, height\).*\(30, 20\)"):
            start()
    with pytest.raises(ca.CellautoError, match="30 wide and 20 high"):
        ca.Simulation(board, grid=(10, 40))
    assert ca.Simulation(board, grid=(40, 40)).pattern.box == (3, 3, 3, 1)


@pytest.mark.parametrize("name", ["b.npy", "b.png", "b.txt", "b.csv"])
def test_a_picture_of_the_grids_size_stays_in_place(name):
    from PIL import Image

    board = np.zeros((6, 9), np.uint8)
    board[:2, 1:3] = 1
    np.save("b.npy", board)
    Image.fromarray(255 - 255 * board).save("b.png")
    np.savetxt("b.txt", np.where(board, "O", "."), "%s", delimiter="")
    np.savetxt("b.csv", board, "%d", delimiter=",")
    assert np.array_equal(ca.Simulation(name, grid=(9, 6)), board)
    ca.run_experiment({"seed": name, "grid": "9x6", "outputs": "out.npy"})
    assert np.array_equal(np.load("out.npy"), board)
    assert ca.Simulation(name, grid=(10, 6)).pattern.box == (4, 2, 2, 2)


def test_an_npy_film_keeps_every_frame():
    frames = list(ca.Simulation("glider", grid=(7, 5)).frames(6))
    assert np.array_equal(np.load(ca.animate(frames, "a.npy")), frames)
    with gzip.open(ca.animate(frames, "a.npy.gz")) as file:
        assert np.array_equal(np.load(file), frames)
    sim = ca.Simulation("glider")
    patterns = [sim.copy().advance(n).pattern for n in range(9)]
    assert np.array_equal(np.load(ca.animate(patterns, "a.npy")), list(sim.frames(8)))


def test_under_lenia_floats_are_values():
    values, states = np.array([[1.0, 0.4], [0.0, 0.2]]), [[255, 102], [0, 51]]
    np.save("a.npy", values)
    sim = ca.Simulation(values, "Lenia")
    assert sim.to_array().tolist() == states
    assert ca.Simulation("a.npy", "Lenia").pattern == sim.pattern
    assert ca.Simulation(np.array(states), "Lenia").pattern == sim.pattern
    assert ca.Simulation(values == 1, "Lenia noise=0.1", (2, 2)).to_array().max() == 255
    sim.pattern = values.T
    sim.set_cell(1, 0, 0.8)
    assert sim.to_array().tolist() == [[255, 204], [102, 51]]
    for seed in (values, "a.npy"):
        ca.run_experiment({"seed": seed, "rule": "Lenia", "generations": 0, "outputs": "b.npy"})
        assert np.load("b.npy").tolist() == states
    for wrong in (2.0, -0.1, np.nan):
        with pytest.raises(ca.CellautoError, match=r"cell \(1, 0\).*from 0 to 1"):
            ca.Simulation([[0.5, wrong]], "Lenia")
    with pytest.raises(ca.CellautoError, match="whole numbers"):
        ca.Simulation(values)


@pytest.mark.parametrize(
    "cells",
    [[(0, 0), (1, 0), (0, 1), (1, 1)], {(0, 0), (1, 0)}, list(ca.load_pattern("glider").cells())],
)
def test_a_list_of_places_is_not_taken_for_rows(cells):
    for function in (ca.identify, ca.Simulation, ca.Pattern.from_array):
        with pytest.raises(ca.CellautoError, match=r"np.array.*Pattern.from_cells"):
            function(cells)


def test_rows_that_cannot_be_places_are_rows():
    assert ca.identify([[1, 1], [1, 1]]).apgcode == "xs4_33"
    assert ca.identify([(0, 1, 0), (0, 0, 1), (1, 1, 1)]).apgcode == "xq4_153"


def test_a_pattern_from_its_cells():
    cells = [(-(10**30), -3, 2), (5, 7, 1)]
    assert list(ca.Pattern.from_cells(cells).cells()) == cells
    assert ca.Pattern.from_cells([(0, 0), (4, 4), (0, 0, 3), (4, 4, 0)]).to_array().tolist() == [
        [3]
    ]
    assert ca.Pattern.from_cells(np.argwhere(np.ones((2, 2)))) == ca.load_pattern("block")
    assert ca.Pattern.from_cells([]).box is None
    for wrong, words in [((1,), "a cell is"), ((1, 0.5), "y must be"), ((1, 1, 256), "maximum")]:
        with pytest.raises(ca.CellautoError, match=rf"cells\[1\]: .*{words}"):
            ca.Pattern.from_cells([(0, 0), wrong])


@pytest.mark.parametrize(
    ("seed", "rules", "states"),
    [
        ("xp1_1_2", ["345/2/4", "345/2/6"], [3, 5]),
        (np.ones((1, 1)), ["Life", "Lenia R=2"], [1, 255]),
    ],
)
@pytest.mark.slow
def test_each_panel_reads_the_seed_under_its_own_rule(seed, rules, states):
    run = {"seed": seed, "rules": rules, "generations": 0}
    run["compare"] = {"size": 9, "generations": 8, "soups": 1}
    result = ca.run_experiment(run, measures={"top": lambda pattern: np.asarray(pattern).max()})
    assert [row["top"] for row in result.records()] == states


def test_a_picture_of_the_grid_advances_on_it_and_is_centred_once_turned():
    board = np.zeros((8, 8), np.uint8)
    board[0, 1:4] = 1
    np.save("b.npy", board)
    run = {"grid": 8, "generations": 0}
    assert ca.run_experiment(run | {"seed": {"pattern": "b.npy", "advance": 1}}).box == (2, 0, 1, 8)
    assert ca.run_experiment(run | {"seed": {"pattern": "b.npy", "rotate": 90}}).box == (3, 2, 1, 3)


def test_frames_do_not_crop_cells_that_an_edit_sends_out_of_their_window():
    sim = ca.Simulation("blinker")
    with pytest.raises(ca.CellautoError, match="Give `frames` a box"):
        for _ in sim.frames(8):
            sim.rule = "Seeds"
