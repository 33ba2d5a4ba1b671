"""Outputs are decoded again and compared with the cells."""

import csv
import os
import subprocess
import sys
from contextlib import nullcontext

import imageio.v2 as imageio
import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence
from support import GOLLY, frames_of, needs_golly

import cellauto as ca
from cellauto._core.palettes import PALETTES

pytestmark = pytest.mark.usefixtures("here")


def soup_run(rule="B3/S23"):
    return ca.Simulation(ca.soup(37, 23, 0.4, 1), rule, ca.Grid(37, 23))


def dark(frame):
    return frame.mean(axis=2) < 128


def colours(frame):
    return set(map(tuple, frame.reshape(-1, 3).tolist()))


@pytest.mark.parametrize(("scale", "every"), [(1, 1), (3, 4)])
def test_gif_frames_are_exactly_the_cells(scale, every):
    sim = soup_run()
    sim.animate("a.gif", 22, scale=scale, every=every)
    assert sim.generation == 22
    for frame, cells in zip(frames_of("a.gif"), soup_run().frames(22, every), strict=True):
        assert np.array_equal(
            frame, np.dstack([255 - 255 * cells.repeat(scale, 0).repeat(scale, 1)] * 3)
        )


@pytest.mark.parametrize("fps", [0.5, 20, 30, 50])
def test_gif_loops_at_the_rate_asked_for_even_when_nothing_changes(fps):
    ca.Simulation("block").animate("a.gif", 29, fps=fps)
    with Image.open("a.gif") as image:
        assert image.info["loop"] == 0
        delays = [frame.info["duration"] for frame in ImageSequence.Iterator(image)]
    assert (len(delays), sum(delays)) == (30, 30_000 / fps)


@pytest.mark.parametrize("fps", [90, 91, 96, 1000])
def test_no_frame_of_a_webp_is_so_brief_that_browsers_slow_it_down(fps):
    with pytest.warns(ca.CellautoWarning, match="90 frames") if fps > 90 else nullcontext():
        ca.Simulation("blinker").animate("a.webp", 89, fps=fps)
    delays = []
    with Image.open("a.webp") as image:
        for frame in ImageSequence.Iterator(image):
            frame.load()
            delays.append(frame.info["duration"])
    assert (len(delays), min(delays), sum(delays)) == (90, 11, 1000)


def test_gif_faster_than_browsers_play_warns():
    with pytest.warns(ca.CellautoWarning, match="50 frames a second"):
        ca.Simulation("block").animate("a.gif", 2, fps=100)
    with Image.open("a.gif") as image:
        assert image.info["duration"] == 20


@pytest.mark.parametrize("scale", [1, 4])
def test_mp4_is_h264_for_browsers_and_shows_the_cells(scale, here):
    soup_run().animate("a.mp4", 15, scale=scale, fps=30)
    with imageio.get_reader("a.mp4") as reader:
        about, frames = reader.get_meta_data(), list(reader.iter_data())
    assert (about["codec"], about["fps"], about["pix_fmt"][:7]) == ("h264", 30, "yuv420p")
    for frame, cells in zip(frames, soup_run().frames(15), strict=True):
        assert np.array_equal(
            dark(frame)[scale // 2 :: scale, scale // 2 :: scale][:23, :37], cells
        )
    data = (here / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


def test_an_encoder_that_dies_harms_no_earlier_file(here, monkeypatch):
    (here / "a.mp4").write_bytes(b"earlier")
    launch = subprocess.Popen

    def doomed(command, *args, **kwargs):
        process = launch(command, *args, **kwargs)
        if "rawvideo" in command and command[0] == imageio_ffmpeg.get_ffmpeg_exe():
            process.kill()
        return process

    monkeypatch.setattr(subprocess, "Popen", doomed)
    with pytest.raises(ca.CellautoError, match="encoder stopped"):
        soup_run().animate("a.mp4", 3, scale=1)
    assert [(p.name, p.read_bytes()) for p in here.iterdir()] == [("a.mp4", b"earlier")]


@pytest.mark.parametrize("program", [sys.executable, "no-such-program"])
def test_an_encoder_that_is_not_ffmpeg_is_reported(program, here):
    done = subprocess.run(
        [sys.executable, "-m", "cellauto", "run", "glider", "-o", "a.mp4"],
        env=os.environ | {"IMAGEIO_FFMPEG_EXE": program},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "IMAGEIO_FFMPEG_EXE can name" in done.stderr
    assert not list(here.iterdir())


@pytest.mark.parametrize("palette", [name for name in PALETTES if name != "age"])
def test_each_state_has_one_colour_of_its_own(palette):
    sim = soup_run("345/2/6")
    sim.animate("a.png", 9, scale=1, palette=palette)
    (frame,), cells = frames_of("a.png"), sim.to_array()
    assert [len(colours(frame[cells == state])) for state in range(6)] == [1] * 6
    assert len(colours(frame)) == 6


def test_256_states_fit_with_a_label_and_lines():
    sim = ca.Simulation(np.arange(256).reshape(16, 16), "/2/256", ca.Grid(16, 16))
    sim.animate("a.gif", 0, palette=["black", "white", "red", "blue"], label=True, grid_lines=True)
    assert len(colours(frames_of("a.gif")[0])) > 250


def test_age_counts_generations_not_frames():
    for every in (1, 7):
        ca.Simulation("r-pentomino").animate(
            f"{every}.gif", 70, every=every, palette="age", window=(-30, -30, 60, 60)
        )
    last = frames_of("1.gif")[-1]
    assert np.array_equal(last, frames_of("7.gif")[-1])
    assert len(colours(last)) > 4


@pytest.mark.parametrize("window", ["fit", "follow"])
def test_a_moving_pattern_stays_in_view(window):
    ca.Simulation("glider").animate("a.gif", 200, every=10, scale=1, window=window)
    frames = frames_of("a.gif")
    assert [dark(frame).sum() for frame in frames] == [5] * 21
    assert (len(frames[0]) < 20) == (window == "follow")


def test_a_world_larger_than_the_frame_is_zoomed_out():
    block = ca.load_pattern("block")
    ca.save_pattern(block | block.moved(10**7, 10**7), "far.png")
    (frame,) = frames_of("far.png")
    assert max(frame.shape) <= 1200
    assert colours(frame) == {(0, 0, 0), (255, 255, 255)}
    assert dark(frame)[:100, :100].any() and dark(frame)[-100:, -100:].any()


def test_a_crowded_world_is_shaded_rather_than_blotted_out():
    ca.save_pattern(ca.soup(1500, 3000, 0.1) | ca.soup(1500, 3000, 0.9).moved(1500, 0), "a.png")
    (frame,) = frames_of("a.png")
    assert frame[:, 50:300].mean() > frame[:, -300:-50].mean() + 80


def test_space_time_diagram_and_its_scrolling_film():
    def ring():
        return ca.Simulation(ca.soup(60, 1, 0.5, 2), "Rule 110", ca.Grid(60, 1))

    history = np.vstack(list(ring().frames(70)))
    ring().animate("a.png", 70, scale=1)
    ring().animate("a.gif", 70, scale=1)
    assert np.array_equal(dark(frames_of("a.png")[0]), history)
    assert np.array_equal(dark(frames_of("a.gif")[-1]), history[-40:])


def test_csv_measures(here):
    soup_run().animate("a.csv", 10)
    rows = list(csv.DictReader((here / "a.csv").read_text().splitlines()))
    frames = list(soup_run().frames(10))
    assert [int(row["population"]) for row in rows] == [frame.sum() for frame in frames]
    for row, before, after in zip(rows[1:], frames, frames[1:]):
        assert (int(row["births"]), int(row["deaths"])) == (
            (after > before).sum(),
            (after < before).sum(),
        )
    ca.Simulation("glider").animate("b.csv", 4, every=4)
    assert (here / "b.csv").read_text().split()[-1] == "4,5,4,4,1,1,3,3"


def test_a_label_fits_below_a_tiny_frame():
    ca.Simulation("blinker", grid=ca.Grid(5, 5)).animate("a.png", 1, label=True, scale=1)
    label = dark(frames_of("a.png")[0][6:])
    assert label.any() and not label[:, [0, -1]].any()


def test_slowly_growing_gaps_are_counted_before_the_run():
    with pytest.raises(ca.CellautoError, match="number of frames"):
        ca.Simulation("glider").animate("a.gif", 10**30, growth=1.0000001)


def test_a_tilde_is_the_home_folder(here, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(here / "home"))
    soup_run().animate("~/a.gif", 1)
    assert [path.relative_to(here).as_posix() for path in here.rglob("*.gif")] == ["home/a.gif"]


def test_what_a_file_cannot_hold_earns_a_warning():
    with pytest.warns(ca.CellautoWarning, match="all space"):
        ca.Simulation("glider", "B03/S23").animate("a.npy", 3)
    with pytest.warns(ca.CellautoWarning, match="function"):
        ca.Simulation("glider", lambda cell, neighbours: cell).animate("a.rle", 3)
    assert ca.load_pattern("a.rle") == ca.load_pattern("glider")


def test_npy_holds_the_whole_grid():
    sim = ca.Simulation("glider", grid=ca.Grid(9, 7))
    sim.animate("a.npy", 3)
    assert np.array_equal(np.load("a.npy"), sim.to_array())


@pytest.mark.parametrize(
    ("path", "options", "words"),
    [
        ("a.gfi", {}, "extension"),
        ("a.gif", {"pallete": "fire"}, "Did you mean 'palette'"),
        ("a.gif", {"palette": "fier"}, "Did you mean 'fire'"),
        ("a.gif", {"fps": 0}, "fps"),
        ("a.gif", {"scale": 9000}, "picture side"),
        ("a.rle", {"fps": 5}, "means nothing"),
    ],
)
def test_bad_options_are_refused_before_the_run(path, options, words, here):
    sim = soup_run()
    with pytest.raises(ca.CellautoError, match=words):
        sim.animate(path, 5, **options)
    assert (sim.generation, list(here.iterdir())) == (0, [])


@needs_golly
@pytest.mark.parametrize("folder", ["Guns", "Methuselahs"])
def test_real_files_render(folder):
    files = sorted((GOLLY / "Patterns" / "Life" / folder).glob("*.rle"))
    assert files
    for file in files:
        ca.Simulation(file).animate("a.gif", 32, every=16)
        assert [dark(frame).any() for frame in frames_of("a.gif")] == [True] * 3, file
