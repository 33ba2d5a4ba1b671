from pathlib import Path

import pytest
from support import ROOT, frames_of

import cellauto as ca

pytestmark = pytest.mark.usefixtures("here")


def run(text, **settings):
    Path("e.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return ca.run_experiment("e.yaml", **settings)


def seed_of(text):
    run(f"{text}\ngenerations: 0\noutputs: [seed.rle]")
    return ca.load_pattern("seed.rle")


def test_every_key_together(here):
    (here / "in").mkdir()
    (here / "in" / "mine.rle").write_text("x = 3, y = 3\nbo$2bo$3o!")
    (here / "in" / "e.yaml").write_text("""
version: 1
title: Two guns
rule: B3/S23
neighbourhood: moore
grid: {size: [160, 120], edges: dead}
seed:
  - {pattern: gosper-glider-gun, at: [4, 4]}
  - {pattern: mine.rle, at: [110, 4], flip: x, rotate: 90, advance: 5}
  - {soup: {size: [32, 32], density: 0.35}}
random_seed: 1
generations: 20
engine: auto
outputs:
  - guns.gif
  - {path: films/guns.mp4, fps: 30, every: 2, scale: 4, palette: fire, window: follow}
  - final.rle
  - measures.csv
  - {path: population.png, plot: population}
""")
    result = ca.run_experiment("in/e.yaml", out_dir="out")
    assert len(result.outputs) == 5
    assert sorted(map(Path, result.outputs)) == sorted(
        p for p in Path("out").rglob("*") if p.is_file()
    )
    final = ca.load_pattern("out/final.rle")
    assert (final.population, final.box, final.generation) == (result.population, result.box, 20)


def test_an_item_is_advanced_flipped_rotated_then_placed():
    shape = ca.Simulation("acorn").advance(5).pattern.flipped("x").rotated(90)
    expected = shape.moved(7 - shape.box[0], -9 - shape.box[1])
    assert (
        seed_of("seed: {pattern: acorn, at: [7, -9], rotate: 90, flip: x, advance: 5}") == expected
    )


def test_items_are_centred_unless_their_file_brings_the_grid():
    assert seed_of("seed: glider\ngrid: 11x9").box == (4, 3, 3, 3)
    ca.save_pattern(ca.Simulation(ca.load_pattern("glider"), grid=ca.Grid(11, 9)).pattern, "g.rle")
    assert seed_of("seed: g.rle").box == (0, 0, 3, 3)


def test_soups():
    assert seed_of("seed: soup\nrandom_seed: 4") == ca.soup(256, 256, 0.5, 4)
    assert seed_of("seed: {soup: {density: 30%}}\ngrid: [20, 10]") == ca.soup(20, 10, 0.3)
    two = seed_of("seed: [{soup: {size: 8}, at: [0, 0]}, {soup: {size: 8}, at: [8, 0]}]").to_array(
        (0, 0, 16, 8)
    )
    assert (two[:, :8] != two[:, 8:]).any()


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        ("rule: HighLife", "B36/S23"),
        ("rule: 23/3", "B3/S23"),
        ("rule: {birth: [2], survival: [], states: 3}", "/2/3"),
        ("rule: B2/S34\nNeighborhood: Hexagonal", "B2/S34H"),
        ("rule: {birth: 34-45, survival: 33-57}\nneighbourhood: {radius: 5}", "Bosco"),
    ],
)
def test_rules(lines, rule):
    assert ca.parse_rule(run(f"seed: glider\ngenerations: 1\n{lines}").rule) == ca.parse_rule(rule)


def test_several_rules_run_side_by_side():
    result = run(
        "rules: [Life, Seeds]\nseed: soup\ngrid: 40x40\ngenerations: 5\noutputs: [a.gif, a.csv]"
    )
    alone = ca.Simulation(ca.soup(40, 40), "Seeds", ca.Grid(40, 40)).advance(5)
    assert result.runs[1].population == alone.population
    height, width, _ = frames_of("a.gif")[0].shape
    assert width > 1.8 * height
    assert Path("a.csv").read_text().splitlines()[-1].startswith(f"B2/S,5,{alone.population},")


@pytest.mark.parametrize(
    ("typed", "meant"), [("030", 30), ("1e2", 100), ("1,000", 1000), ("2^5", 32)]
)
def test_counts_as_people_type_them(typed, meant):
    assert run(f"seed: block\ngenerations: {typed}").generation == meant


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    text = "Title: Café\nSEED: |\n  x = 3, y = 3\n  b2o$2o$bo!\nGenerations:\t10\n"
    assert run(text.replace("\n", newline).encode(encoding)).population == 11


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("generatons: 5", "line 2, generatons: unknown key. Did you mean 'generations'"),
        ("generations: many", "line 2, generations: .*whole number"),
        ("generations: 1.000", "ambiguous"),
        ("generations: 10:20", "line 2"),
        ("seed: block", "line 2: duplicate key 'seed', also on line 1"),
        ("rule: HighLfe", "line 2, rule: .*Did you mean 'HighLife'"),
        ("rule: B3/S29", r"line 2, rule: .*\n  B3/S29\n       \^"),
        ("rule: 030", "ambiguous"),
        ("rule: {brith: [3]}", "line 2, rule.brith: .*'birth'"),
        ("engine: smid", "line 2, engine: .*'simd'"),
        ("grid: {size: [2, 2]}", "line 1, seed: .*outside"),
        ("grid: {size: [9, 9], edges: wrapp}", "line 2, grid.edges: .*'wrap'"),
        ("grid: {edges: dead}", "line 2, grid: .*size"),
        ("version: 2", "line 2, version: .*format 2.*Upgrade"),
        ("sweep: {rules: Life}", "describes a sweep"),
        ("sweep: {rules: Life}\nsearch: {rules: Life}", "line 3, search: .*not both"),
        ("outputs: a.gif, b.csv", "several files"),
        ("grid: {size: (3,4)}", "comma"),
        ("rules: [Rule 30, Life]", "all 1-D or all 2-D"),
        ("rule: Rule 30", "the seed has 3 rows"),
        ("title: &a x\nrule: *a", "line 3, rule: aliases"),
        ("outputs:\n  - path: a.gif\n    palette: #ff0000", "line 4.*quotes"),
        ("outputs:\n  - {path: a.gif, palette: [#fff, #000]}", "line 3.*quotes"),
        ("outputs:\n\t- a.gif", "line 3.*tabs"),
        ("outputs:\n  - a.gif\n  - {path: b.gif, fsp: 3}", r"line 4, outputs\[1\].fsp: .*'fps'"),
        ("outputs: [a.gif, ../b.gif]", "outside the output folder"),
        ("outputs: [a.gif, ./a.gif]", "twice"),
        ("outputs: [a.gif, b.avi]", "line 2.*extension"),
        ("generations: 1e9\noutputs: [a.gif]", "number of frames"),
        ("title: !!python/object/apply:os.getcwd []", "tag"),
        ("title: " + "[" * 5000, "nesting"),
        ("---\nseed: block", "second document"),
    ],
)
def test_mistakes_name_the_place_and_write_nothing(lines, words, here):
    with pytest.raises(ca.CellautoError, match=f"^e.yaml.*{words}"):
        run(f"seed: glider\n{lines}\n")
    assert [path.name for path in here.iterdir()] == ["e.yaml"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("seed: [.O., ..O, OOO]", "rows of a picture"),
        ("seed: 42", "random_seed"),
        ("rule: Life", "seed: .*missing"),
        ("- glider", "keys and values"),
        ("seed: glidr", "line 1, seed: .*'glider'"),
        ("seed:\n  - block\n  - pattern: block\n    rotate: 45", r"line 3, seed\[1\]: .*90"),
        ("seed: {at: [0, 0]}", "either `pattern` or `soup`"),
        (b"title: caf\xe9\nseed: block", "UTF-8"),
    ],
)
def test_mistakes_in_the_seed_or_the_whole_file(text, words):
    with pytest.raises(ca.CellautoError, match=words):
        run(text)


def test_the_stored_experiment_keeps_its_result(tmp_path):
    result = ca.run_experiment(ROOT / "tests" / "stored" / "experiment-1.yaml", out_dir=tmp_path)
    assert (result.population, result.box, result.probes) == (227, (4, 0, 104, 77), {"gun": 41})
