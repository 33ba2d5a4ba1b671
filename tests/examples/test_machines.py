"""The machines among the examples do what they claim."""

import runpy
from itertools import pairwise, product

import numpy as np
import pytest
from support import ROOT, frames_of, needs_golly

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
@pytest.mark.slow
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
