"""Probes: boxes whose population is followed."""

import csv
from pathlib import Path

import numpy as np
import pytest
from support import cli, frames_of

import cellauto as ca


def run(tmp_path, text):
    (tmp_path / "run.yaml").write_text(text, encoding="utf-8")
    return ca.run_experiment(tmp_path / "run.yaml", out_dir=tmp_path)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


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
