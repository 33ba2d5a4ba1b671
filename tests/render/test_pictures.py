"""Each format and option, decoded and set beside the cells."""

import math
import re
import shutil
import subprocess
import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import colormaps
from matplotlib.path import Path as Outline
from PIL import Image, ImageSequence
from scipy import ndimage
from support import STORED, cli, cli_json, examples, frames_of

import cellauto as ca

pytestmark = pytest.mark.usefixtures("here")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs poppler-utils")
THREE = {"0": "#ffffff", "1": "#ff0000", "2": "#0000ff"}
RGB = np.array([(255, 255, 255), (255, 0, 0), (0, 0, 255)])
AWKWARD = "\u03b2 <b>&amp; $x$ --> \u00e9"


def brain(random_seed=0):
    return ca.Simulation(ca.soup(14, 9, 0.4, random_seed), "Brian's Brain", (14, 9))


def dark(frame):
    return frame[..., :3].max(axis=-1) < 100


def trimmed(mask):
    return mask[ndimage.find_objects(mask.astype(int))[0]]


def svg_colours(path, xs, ys):
    """At those points, by counting the loops round each."""
    points, colours = np.c_[xs.ravel(), ys.ravel()], np.zeros((xs.size, 3), int)
    for shape in ElementTree.parse(path).findall("{*}path"):
        loops = [
            np.array(loop.split(), float).reshape(-1, 2)
            for loop in re.findall("M(.*?)Z", shape.get("d"))
        ]
        inside = sum(Outline(loop).contains_points(points) for loop in loops) % 2 == 1
        colours[inside] = list(bytes.fromhex(shape.get("fill")[1:]))
    return colours.reshape(*xs.shape, 3)


@examples(10)
@given(st.integers(0, 99), st.sampled_from(["gif", "webp"]), st.booleans())
def test_films_are_exactly_the_cells(random_seed, kind, clear):
    palette = THREE | {"0": "transparent"} if clear else THREE
    brain(random_seed).animate(f"a.{kind}", 6, scale=3, palette=palette)
    with Image.open(f"a.{kind}") as film:
        frames = [np.asarray(frame.convert("RGBA")) for frame in ImageSequence.Iterator(film)]
    for frame, cells in zip(frames, brain(random_seed).frames(6), strict=True):
        cells = cells.repeat(3, 0).repeat(3, 1)
        shown = (cells != 0) | (not clear)
        assert np.array_equal(frame[..., 3], 255 * shown)
        assert np.array_equal(frame[..., :3][shown], RGB[cells][shown])


@examples(10)
@given(st.integers(0, 99))
def test_an_svg_is_exactly_the_cells(random_seed):
    sim = brain(random_seed).advance(1)
    ca.save_pattern(sim.pattern, "a.svg", scale=10, palette=THREE)
    ys, xs = np.indices((9, 14)) * 10 + 5
    assert np.array_equal(svg_colours("a.svg", xs, ys), RGB[sim.to_array()])


def test_touching_cells_are_one_shape():
    ca.save_pattern(ca.Pattern.from_array(np.ones((20, 30), int)), "a.svg")
    _, cells = ElementTree.parse("a.svg").findall("{*}path")
    assert len(cells.get("d").split()) == 8


@needs_poppler
def test_a_pdf_is_exactly_the_cells_and_its_caption_is_text():
    sim = brain().advance(1)
    ca.save_pattern(sim.pattern, "a.pdf", scale=10, palette=THREE)
    subprocess.run(["pdftoppm", "-png", "-r", "72", "-singlefile", "a.pdf", "a"], check=True)
    assert np.array_equal(frames_of("a.png")[0][5::10, 5::10], RGB[sim.to_array()])
    ca.save_pattern(sim.pattern, "b.pdf", caption=AWKWARD)
    read = subprocess.run(["pdftotext", "b.pdf", "-"], capture_output=True, encoding="utf-8")
    assert (read.stdout.strip(), read.stderr) == (AWKWARD, "")


def test_captions_and_labels_stay_text():
    outputs = [{"path": "a.svg", "caption": AWKWARD + "\x07"}, {"path": "a.html", "caption": "<i>"}]
    rules = [{"rule": "Life", "label": "<script>"}, "Maze"]
    compare = {"size": 11, "generations": 8}
    ca.run_experiment(
        {"rules": rules, "seed": "glider", "generations": 2, "compare": compare, "outputs": outputs}
    )
    texts = [text.text for text in ElementTree.parse("a.svg").findall("{*}text")]
    assert (texts[0], texts[2]) == ("<script>", AWKWARD)
    page = Path("a.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "&lt;i&gt;" in page and "<i>" not in page


def test_a_snowflake_has_six_equal_arms():
    cli_json("run", "o!", "--rule", "B1/S0123456H", "-n", 20, "-o", "a.png")
    ink = dark(frames_of("a.png")[0])
    centre, (ys, xs) = ndimage.center_of_mass(ink), np.nonzero(ink)
    turned = (xs - centre[1] + 1j * (ys - centre[0])) * np.exp(1j * np.pi / 3)
    assert (
        ink[
            np.rint(turned.imag + centre[0]).astype(int),
            np.rint(turned.real + centre[1]).astype(int),
        ].mean()
        > 0.95
    )


@examples(10)
@given(st.integers(0, 99), st.sampled_from(["png", "svg"]))
def test_a_hexagonal_torus_is_a_rectangle_with_each_cell_once(random_seed, kind):
    sim = ca.Simulation(ca.soup(7, 6, 0.5, random_seed), "B2/S34H", (7, 6))
    ca.save_pattern(sim.pattern, f"a.{kind}", scale=20)
    rows, columns = np.indices((6, 7))
    xs, ys = 20 * ((columns - rows / 2 + 0.75) % 7 + 0.25), 20 * (rows + 2 / 3) * math.sqrt(3) / 2
    xs = np.where((xs < 15) & (rows % 2 == 0), xs + 140, xs)
    seen = (
        svg_colours("a.svg", xs, ys)
        if kind == "svg"
        else frames_of("a.png")[0][ys.astype(int), xs.astype(int)]
    )
    assert np.array_equal(dark(seen), sim.to_array())


@pytest.mark.parametrize(
    ("rule", "options", "hexagonal"),
    [
        ("B2/S34H", {}, True),
        ("B2o/S2m34H", {}, True),
        ("R2,C2,S3,B3,NH", {}, True),
        ("B2/S34H synchrony=0.5", {}, True),
        ("B2/S34H", {"scale": 1}, False),
        ("B2/S34H", {"lattice": "square"}, False),
        ("B3/S2-i34q", {}, False),
        ("Life", {"lattice": "hexagonal"}, True),
    ],
)
def test_the_lattice_is_the_rules_own(rule, options, hexagonal):
    ca.Simulation("block", rule, (20, 20)).animate("a.png", 0, **options)
    height, width, _ = frames_of("a.png")[0].shape
    assert (height < width) == hexagonal


def test_a_vast_hexagonal_world_loses_no_cell():
    far = ca.load_pattern("o!")
    for step in range(1, 9):
        far |= ca.load_pattern("o!").moved(10**30 * step, 10**30 * (step * step % 11))
    ca.save_pattern(far, "a.png", lattice="hexagonal")
    assert ndimage.label(dark(frames_of("a.png")[0]))[1] == 9


@pytest.mark.parametrize("kind", ["png", "gif", "webp"])
def test_an_exact_frame_has_the_world_in_its_middle(kind):
    full = ca.Simulation(np.ones((10, 10), int), "B/S8", (10, 10))
    full.animate(f"a.{kind}", 0, size=(640, 365))
    assert ndimage.find_objects(dark(frame := frames_of(f"a.{kind}")[0]).astype(int)) == [
        np.s_[2:362, 140:500]
    ]
    assert frame.shape[:2] == (365, 640)


def test_type_grows_with_the_frame():
    heights = []
    for size in ([640, 360], [1920, 1080]):
        ca.Simulation(np.zeros((9, 9), int), grid=(9, 9)).animate(
            "a.png", 0, size=size, caption="H"
        )
        heights.append(len(trimmed(dark(frames_of("a.png")[0]))))
    assert heights[1] >= 30 and heights[1] == pytest.approx(3 * heights[0], rel=0.2)


def test_only_missing_glyphs_get_a_warning_and_only_one():
    brain().animate("a.gif", 3, caption="\u00c9t\u00e9 \u03bb")
    for path in ("a.gif", "a.pdf"):
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            brain().animate(path, 3, caption="\u751f\u547d")
        assert [str(each.message)[:15] for each in said] == ["The font has no"]


def test_a_legend_names_every_state_in_its_colour():
    empty = ca.Simulation(np.zeros((9, 9), int), "SIR", (9, 9))
    empty.animate("a.svg", 0, legend=True, palette={"Infected": "#123456"})
    assert [t.text for t in ElementTree.parse("a.svg").findall("{*}text")] == [
        "susceptible",
        "infected",
        "recovered",
    ]
    assert 'fill="#123456"' in Path("a.svg").read_text()


def test_colour_maps_are_matplotlibs_but_our_names_come_first():
    def colours(palette):
        ca.animate([np.array([[0, 1], [2, 3]])], "a.png", scale=1, palette=palette)
        return frames_of("a.png")[0].reshape(4, 3)

    assert np.array_equal(
        colours("Viridis"), colormaps["viridis"](np.linspace(0, 1, 4), bytes=True)[:, :3]
    )
    assert np.array_equal(colours("tab10"), colormaps["tab10"](range(4), bytes=True)[:, :3])
    assert colours("ocean")[0].tolist() == [0x04, 0x18, 0x2B]


def test_the_colour_blind_palette_has_a_colour_for_each_of_many_states():
    ca.animate([np.arange(32).reshape(4, 8)], "a.png", scale=1, palette="colorblind")
    assert len(np.unique(frames_of("a.png")[0].reshape(-1, 3), axis=0)) == 32


@pytest.mark.parametrize("every", [1, 9])
def test_a_trail_fades_with_the_time_since_a_cell_died(every):
    sim = ca.Simulation("r-pentomino", grid=(30, 30))
    history = np.array(list(sim.copy().frames(18)))[::-1]
    sim.animate("a.gif", 18, scale=1, trail=5, every=every)
    since = np.where(history.any(axis=0), history.argmax(axis=0), 99).clip(max=6)
    last = frames_of("a.gif")[-1][..., 0]
    greys = [np.unique(last[since == n]).item() for n in range(7)]
    assert greys == sorted(set(greys)) and (greys[0], greys[-1]) == (0, 255)


@pytest.mark.parametrize(
    ("seed", "rule", "period", "options"),
    [
        ("copperhead", "Life", 10, {"window": "follow"}),
        ("glider", "Life", 4, {"trail": 6, "grid_lines": True}),
        ("glider", "Life", 4, {"lattice": "hexagonal", "palette": "age"}),
        ("pulsar", "Life", 3, {"every": 2}),
        ("gosper-glider-gun", "Life", 30, {}),
    ],
)
def test_a_loop_is_whole_periods_that_are_all_alike(seed, rule, period, options):
    ca.Simulation(seed, rule).animate("a.gif", 4 * period + 1, loop="seamless", scale=6, **options)
    frames = frames_of("a.gif")
    assert len(frames) % period == 0 and len(frames) >= 2 * period
    assert np.array_equal(frames[period:], frames[:-period])
    assert not np.array_equal(frames[0], frames[1])


def test_a_ship_in_a_loop_is_its_phases_seen_by_a_steady_camera():
    ca.save_pattern(ca.load_pattern("copperhead"), "a.gif", loop="seamless", scale=10)
    sim, tops = ca.Simulation("copperhead"), []
    for frame in frames_of("a.gif"):
        assert np.array_equal(trimmed(dark(frame))[::10, ::10], sim.to_array())
        tops.append(dark(frame).any(axis=1).argmax() - 10 * sim.pattern.box.y)
        sim.advance(1)
    assert len(tops) == 10 and set(np.diff(tops)) in ({1}, {-1})


def test_frames_of_ones_own_loop_too():
    ca.animate(ca.Simulation("pulsar", grid=(19, 19)).frames(7), "a.gif", loop="seamless")
    assert len(frames_of("a.gif")) == 6


def test_a_loop_leaves_the_other_outputs_their_own_length():
    outputs = [{"path": "a.gif", "loop": "seamless"}, "a.rle"]
    assert (
        ca.run_experiment(
            {"seed": "gosper-glider-gun", "generations": 5, "outputs": outputs}
        ).generation
        == 5
    )
    assert (len(frames_of("a.gif")), ca.load_pattern("a.rle").generation) == (30, 5)


def test_a_sheet_shows_those_generations_in_order():
    ca.save_pattern(
        glider := ca.load_pattern("glider"),
        "a.png",
        sheet=[0, 3, 1],
        scale=4,
        palette=["white", "red"],
    )
    red = (frames_of("a.png")[0] == (255, 0, 0)).all(axis=-1)
    columns = ndimage.find_objects(ndimage.label(red.any(axis=0))[0])
    for (part,), generation in zip(columns, (0, 3, 1), strict=True):
        assert np.array_equal(
            trimmed(red[:, part])[::4, ::4], ca.Simulation(glider).advance(generation).to_array()
        )


def test_an_inset_grows_along_the_measure():
    ca.Simulation("o!", "B1/S012345678").animate("a.gif", 20, inset="population", every=10)
    lines = [(frame == (0x1B, 0x4F, 0x9C)).all(axis=-1) for frame in frames_of("a.gif")]
    _, half, whole = (np.flatnonzero(line.any(axis=0)) for line in lines)
    assert len(whole) == pytest.approx(2 * len(half), rel=0.05)
    start, middle, end = (
        np.flatnonzero(lines[2][:, x]).mean() for x in (whole[1], half[-3], whole[-2])
    )
    first, second, third = (
        ca.Simulation("o!", "B1/S012345678").advance(n).population for n in (0, 10, 20)
    )
    assert (start - middle) / (start - end) == pytest.approx(
        (second - first) / (third - first), abs=0.03
    )


@pytest.mark.parametrize(
    ("most", "words"), [("100KB", r"`scale: \d+`\.$"), (4000, "`scale: 1` and `every")]
)
def test_max_bytes_shrinks_and_then_thins_and_says_so(most, words):
    with pytest.warns(ca.CellautoWarning, match=words):
        ca.Simulation(ca.soup(40, 40), "Seeds", (40, 40)).animate("a.gif", 60, max_bytes=most)
    assert Path("a.gif").stat().st_size <= (100_000 if most == "100KB" else most)
    assert cli("replay", "a.gif", "-o", "b.gif").exit_code == 0
    assert np.array_equal(frames_of("a.gif"), frames_of("b.gif"))
    assert sorted(path.name for path in Path().iterdir()) == ["a.gif", "b.gif"]


def test_each_panel_may_have_its_own_seed_and_label():
    rules = [{"label": "One", "seed": "glider"}, {"rule": "Seeds", "label": "=2", "seed": "block"}]
    keys = {"rules": rules, "generations": 1, "compare": {"size": 11, "generations": 8}}
    result = ca.run_experiment(keys | {"outputs": "a.csv"})
    assert [run.population for run in result.runs] == [5, 8]
    assert Path("a.csv").read_text().splitlines()[2].startswith("'=2,0,4")
    Path("a.yaml").write_text(
        "rules:\n  - {rule: Life, seed: glider}\n  - rule: Life\n    seed: glidr"
    )
    assert "line 4" in cli("run", "a.yaml").stderr


@pytest.mark.parametrize("kind", ["gif", "webp", "png", "svg", "pdf"])
def test_every_kind_replays(kind):
    film = "--loop --inset population" if kind in ("gif", "webp") else "--sheet 0,2"
    flags = f"glider -n 4 --caption a--b --legend --trail 3 --size 640x360 --palette 1=teal {film}"
    cli_json("run", *flags.split(), "-o", f"a.{kind}")
    assert cli("replay", f"a.{kind}", "-o", f"b.{kind}").exit_code == 0
    assert Path(f"a.{kind}").read_bytes() == Path(f"b.{kind}").read_bytes()


def inside_borders(frame, padding):
    """The dark pixels of each bordered panel, less `padding` on each side."""
    boxes = ndimage.find_objects(ndimage.label(frame.min(axis=2) < 255)[0])
    panels = [frame[box] for box in boxes if min(frame[box].shape[:2]) > 60]
    return [panel[padding:-padding, padding:-padding, 0] < 128 for panel in panels]


def test_an_old_recipe_keeps_its_square_cells_in_the_new_layout():
    stored = STORED / "recipe-2-hexagonal.gif"
    expected = [inside_borders(frame, padding=2) for frame in frames_of(stored)]
    assert np.shape(expected)[:2] == (4, 2) and np.any(expected)
    for source, target in ((stored, "a.gif"), ("a.gif", "b.gif")):
        assert cli("replay", source, "-o", target).exit_code == 0
        assert np.array_equal([inside_borders(frame, 1) for frame in frames_of(target)], expected)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("r-pentomino --loop -o a.gif", "no period"),
        ("soup --grid 9 --rule SIR --loop -o a.gif", "certain future"),
        ("glider -o a.png --set outputs.loop=seamless", "means nothing"),
        ("glider -o a.gif --set outputs.sheet=1", "means nothing"),
        ("glider -o a.svg --set outputs.inset=population", "means nothing"),
        ("glider -n 100 -o a.png --sheet 0,200", "Raise `generations`"),
        ("glider -o a.mp4 --palette transparent,black", "cannot be transparent"),
        ("glider -o a.png --inset population", ".gif, .mp4, .webp"),
        ("glider -o a{generation}.png --sheet 0,1", "for one file"),
        ("glider -o a{generation:s}.png", "only a width"),
        ("soup --grid 2000 -n 1e9 --scale 1 -o a.rle -o a.pdf", "a.pdf: number of cells drawn"),
        ("glider -o a.mp4 --size 641x360", "even"),
        ("glider -o a.gif --size 40x40 --scale 9", "does not fit"),
        ("glider -o a.png --size 40x40 --caption " + "long" * 20, "no room"),
        ("glider -o a.gif --palette fire=red", "unknown state"),
        ("glider -o a.gif --palette virids", "Did you mean 'viridis'"),
        ("glider -o a.gif --inset density", "finite grid"),
        ("glider -o a.gif --max-bytes 100", "at its smallest"),
        ("glider -o a.gif --max-bytes lots", "like 500KB"),
        ("o! --rule W30 --grid 9x9 -o - --json", "both print"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(flags, words):
    result = cli("run", *flags.split())
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr
    assert not list(Path().iterdir())


def test_a_dash_prints_the_rle_and_nothing_else():
    result = cli("run", "glider", "-n", 5, "-o", "-", "-o", "a.png")
    assert result.stdout == ca.Simulation("glider").advance(5).pattern.to_rle()
    assert list(Path().iterdir()) == [Path("a.png")]


@pytest.mark.parametrize(
    ("name", "heat", "volatility"),
    [("pulsar", 42.67, 0.73), ("blinker", 4, 0.8), ("glider", 4, None)],
)
def test_identify_has_the_published_heat_and_makes_a_loop(name, heat, volatility):
    found = cli_json("identify", name, "-o", "a.gif")
    assert (found["heat"], found["volatility"]) == (heat, volatility)
    assert ca.load_pattern(found["rle"]) == ca.load_pattern(name)
    assert len(frames_of("a.gif")) == found["period"]
    drawing = cli("identify", name).stdout.split("\n\n")[1]
    assert np.array_equal(
        [[c == "O" for c in row.split()] for row in drawing.splitlines()],
        ca.load_pattern(name).to_array(),
    )


def test_a_loop_is_cut_to_one_period_only_if_it_must_be():
    ca.Simulation("pulsar").animate("a.gif", 29, loop="seamless", max_bytes="1MB")
    assert len(frames_of("a.gif")) == 30
    with pytest.warns(ca.CellautoWarning, match=r"with one period\.$"):
        ca.Simulation("pulsar").animate(
            "b.gif", 29, loop="seamless", max_bytes=Path("a.gif").stat().st_size // 2
        )
    assert np.array_equal(frames_of("b.gif"), frames_of("a.gif")[:3])


def test_in_an_exact_frame_frames_go_before_the_world_is_lost():
    with pytest.warns(ca.CellautoWarning, match="`scale: 3` and `every"):
        ca.Simulation(ca.soup(50, 50), "Seeds", (50, 50)).animate(
            "a.gif", 40, size=(400, 300), max_bytes="20KB"
        )


def test_a_sheet_says_how_far_to_run():
    assert cli_json("run", "glider", "--sheet", "0,400", "-o", "a.png")["generation"] == 400
    ca.save_pattern(ca.load_pattern("glider"), "b.png", sheet=np.array([0, 400]), loop=False)
    assert np.array_equal(frames_of("a.png"), frames_of("b.png"))


def test_a_legend_that_cannot_be_true_is_owned_up_to():
    with pytest.warns(ca.CellautoWarning, match="not told apart"):
        ca.Simulation(ca.soup(300, 300), "Star Wars", (300, 300)).animate(
            "a.png", 1, size=100, legend=True
        )


def test_a_plot_may_be_the_size_of_a_slide():
    ca.Simulation("acorn").animate(
        "a.png", 9, plot="population", size=(1920, 1080), caption="Acorn"
    )
    assert frames_of("a.png")[0].shape[:2] == (1080, 1920)
