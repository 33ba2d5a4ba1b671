"""Films from arrays and patterns that the user already has."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, frames_of

import cellauto as ca

pytestmark = pytest.mark.usefixtures("here")


def test_frames_give_the_film_that_the_run_would():
    sim = ca.Simulation(ca.soup(30, 20), grid=(30, 20))
    sim.copy().animate("run.gif", 12, label=True, palette="fire")
    made = ca.animate(sim.frames(12), "frames.gif", label=True, palette="fire")
    assert np.array_equal(frames_of(made), frames_of("run.gif"))


def test_patterns_keep_their_places_and_their_generations():
    sim = ca.Simulation("glider", "345/2/4")
    sim.copy().animate("run.gif", 1200, every=400, label=True)
    patterns = (sim.advance(step).pattern for step in (0, 400, 400, 400))
    assert np.array_equal(
        frames_of(ca.animate(patterns, "a.gif", label=True)), frames_of("run.gif")
    )


def test_a_reused_array_and_states_that_come_late():
    def counting(cells):
        for state in range(4):
            cells[0, 0] = state
            yield cells

    frames = frames_of(ca.animate(counting(np.zeros((2, 3), int)), "a.gif", scale=1))
    assert frames[0].shape == (2, 3, 3)
    assert len({tuple(frame[0, 0]) for frame in frames}) == 4


def test_rows_make_a_space_time_diagram():
    rows = list(ca.Simulation("o!", "Rule 30", (41, 1)).frames(15))
    (picture,) = frames_of(ca.animate(rows, "a.png", scale=1))
    assert np.array_equal(picture[..., 0] == 0, np.concatenate(rows))


@pytest.mark.parametrize(
    ("frames", "options", "words"),
    [
        ([], {}, "no frames"),
        ("glider", {}, "arrays or patterns"),
        ([np.ones((2, 2)), np.ones((3, 2))], {}, "frame 1: it is 2x3, and the first is 2x2"),
        ([np.ones((2, 2)), np.full((2, 2), 0.5)], {}, "frame 1: cell"),
        ([np.ones((2, 2)), ca.load_pattern("glider")], {}, "on one grid"),
        ([np.ones((2, 2))], {"fsp": 3}, "Did you mean 'fps'"),
    ],
)
def test_refusals_leave_nothing(frames, options, words, here):
    with pytest.raises(ca.CellautoError, match=words):
        ca.animate(frames, "a.gif", **options)
    assert not list(here.iterdir())


def test_a_type_checker_catches_a_misspelt_option(monkeypatch):
    api = pytest.importorskip("mypy.api", reason="needs the lint extra")
    calls = "ca.animate([], 'a.gif', {0}=3)\nca.Simulation('o!').animate('a.gif', {0}=3)\n"
    Path("a.py").write_text("import cellauto as ca\n" + calls.format("fps") + calls.format("fsp"))
    script = str(Path("a.py").resolve())
    monkeypatch.chdir(ROOT)  # whose settings and cache save checking cellauto again
    report = re.sub(
        r"(?m)^.*(?=a\.py:)", "", api.run([script])[0]
    )  # the cache may name an old copy
    errors = [line for line in report.splitlines() if "error:" in line]
    assert [line[:6] for line in errors if '"fsp"' in line] == ["a.py:4", "a.py:5"], errors
    assert len(errors) == 2


def test_a_path_before_the_frames_is_told_the_order():
    with pytest.raises(ca.CellautoError, match="the frames and then a path"):
        ca.animate("a.gif", [ca.load_pattern("glider")])
