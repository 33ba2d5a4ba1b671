"""The machines in examples/, and the probes and zoom that show them."""

import csv
import runpy
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, cli, frames_of, needs_golly

import cellauto as ca

TRUTH = [
    *(("NOT", (a,), not a) for a in (0, 1)),
    *(("AND", bits, all(bits)) for bits in product((0, 1), repeat=2)),
    *(("OR", bits, any(bits)) for bits in product((0, 1), repeat=2)),
]


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def run(tmp_path, text):
    (tmp_path / "run.yaml").write_text(text, encoding="utf-8")
    return ca.run_experiment(tmp_path / "run.yaml", out_dir=tmp_path)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize(("gate", "inputs", "output"), TRUTH)
def test_gates(gate, inputs, output):
    logic = example("glider_logic")
    build, box, _ = logic["GATES"][gate]
    assert logic["read"](build(*inputs), box) == 20 * output


def test_each_glider_flips_the_memory():
    logic = example("glider_logic")
    one = logic["toggled"](logic["LATCH"])
    assert ca.Simulation(one).advance(1).pattern == one
    assert one | logic["LATCH"] == one
    assert len(logic["held"](one)) == 5
    assert logic["toggled"](one) == logic["LATCH"]


@pytest.mark.parametrize(("a", "b"), list(product((0, 1), repeat=2)))
def test_a_probe_reads_the_and_gate(tmp_path, a, b):
    text = (ROOT / "examples" / "and-gate.yaml").read_text(encoding="utf-8")
    zeros = tuple(f"{name} = 0" for name, bit in (("A", a), ("B", b)) if not bit)
    lines = text.partition("outputs:")[0].splitlines()
    lines = [line.replace("# - ", "- ") if line.endswith(zeros) else line for line in lines]
    assert run(tmp_path, "\n".join(lines)).probes == {"output": 20 * (a & b)}


@pytest.mark.parametrize("engine", ["convolution", "simd", "hashlife"])
def test_probes_count_the_cells_in_their_boxes(tmp_path, engine):
    boxes = {"Left-Side": [-9, -4, 10, 9], "one": [1, 1, 1, 1], "far": [500, 500, 4, 4]}
    result = run(
        tmp_path,
        f"{{seed: r-pentomino, engine: {engine}, generations: 60, probes: {boxes},"
        " outputs: [{path: counts.csv, every: 3}]}",
    )
    rows = rows_of(tmp_path / "counts.csv")
    assert [int(row["generation"]) for row in rows] == list(range(0, 61, 3))
    sim = ca.Simulation("r-pentomino")
    for row in rows:
        sim.advance(int(row["generation"]) - sim.generation)
        counts = {name: sim.to_array(box).sum() for name, box in boxes.items()}
        assert {name: int(row[name]) for name in boxes} == counts
    assert result.probes == counts
    assert len({row["Left-Side"] for row in rows}) > 5


def test_a_probe_counts_cells_and_not_their_states(tmp_path):
    result = run(tmp_path, "{seed: 2o!, rule: B2/S/C3, generations: 1, probes: {a: [0, 0, 2, 2]}}")
    assert result.probes == {"a": 4}  # two dying, and two born below them


def test_the_plot_shows_the_probes(tmp_path):
    for name, box in (("near", [0, 0, 5, 5]), ("far", [50, 50, 5, 5])):
        outputs = f"[{{path: {name}.png, plot: probes}}]"
        run(
            tmp_path, f"{{seed: glider, generations: 30, probes: {{a: {box}}}, outputs: {outputs}}}"
        )
    assert not np.array_equal(frames_of(tmp_path / "near.png"), frames_of(tmp_path / "far.png"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("probes: {population: [0, 0, 2, 2]}", "Choose another"),
        ("probes: {a: [0, 0, 2]}", "probes"),
        ("outputs: [{path: a.png, plot: probes}]", "no probes"),
    ],
)
def test_bad_probes(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(f"seed: glider\n{text}\n", encoding="utf-8")
    result = cli("run", tmp_path / "bad.yaml", "--out-dir", tmp_path)
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())


def test_a_film_zooms_from_a_box_to_its_window(tmp_path):
    blinker, window = ca.load_pattern("3o!").moved(3, 4), (-60, -60, 128, 128)
    for name, zoom in (("zoom", {"zoom_from": (0, 0, 8, 8)}), ("still", {})):
        ca.Simulation(blinker).animate(tmp_path / f"{name}.gif", 4, window=window, scale=1, **zoom)
    frames = frames_of(tmp_path / "zoom.gif")
    ink = [int((frame[..., 0] < 128).sum()) for frame in frames]
    assert len(ink) == 5
    assert all(before > after for before, after in pairwise(ink))
    first = np.kron(blinker.to_array((0, 0, 8, 8)), np.ones((16, 16)))
    assert np.array_equal(frames[0][..., 0] < 128, first)
    assert np.array_equal(frames[-1], frames_of(tmp_path / "still.gif")[-1])


@needs_golly
def test_metacells_follow_life():
    meta = example("life_in_life")
    shown = meta["displays"](ca.load_pattern(meta["SOURCE"]), 9)
    assert [cells.sum() for cells in shown] == [48, 40, 64, 36, 36, 44, 28, 32, 48]
    for before, after in pairwise(shown):
        assert ca.Simulation(before).advance(1).pattern == ca.Pattern.from_array(after)


@needs_golly
def test_langtons_loop_copies_itself():
    loop = ca.load_pattern("golly:Loops/Langtons-Loops")
    assert example("langtons_loops")["first_copy"](loop) == (151, (11, 0))
