"""Reading pattern files: clean, untidy, broken and random."""

import base64
import codecs
import gzip
import io
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import at_origin, cases, needs_golly

import cellauto as ca
from cellauto._core.box import Box
from cellauto._patterns.formats import apgcode, life, lines, runs
from cellauto._patterns.loading import pattern_from_bytes

GLIDER = [[1, 0, 1], [2, 1, 1], [0, 2, 1], [1, 2, 1], [2, 2, 1]]
SAMPLES = {
    "rle": "#CXRLE Pos=-4,2 Gen=6\n#C Note\nx = 3, y = 3, rule = B36/S23\nbo$2bo$\n3o!\n",
    "runs": "bo$2bo$3o!\n",
    "states": "x = 3, y = 3, rule = 23/3/40:T9,8\n.A$2.A$3A!\n",
    "plaintext": "!Name: Glider\n.O.\n..O\nOOO\n",
    "life-1.05": "#Life 1.05\n#R 23/36\n#P -4 2\n.*\n..*\n#P -4 4\n***\n",
    "life-1.06": "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "macrocell": "[M2] (golly)\n#R B36/S23\n#G 6\n.*$..*$***$\n4 0 1 0 0\n5 0 0 2 0\n",
    "mcell": "#MCell 4.20\n#GAME Life\n#RULE 23/36\n#BOARD 9x8\n#WRAP 1\n#L .A$..A$\n#L 3A\n",
    "apgcode": "xq4_456\n",
}
UNTIDY = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "crlf": lambda text: text.replace("\n", " \r\n").encode(),
    "capitals": lambda text: text.upper().encode(),
    "indented": lambda text: ("\n\t " + text.replace("\n", "\n\t ")).encode(),
    "forum": lambda text: f"[code]{text.strip()}[/code]".encode(),
    "markdown": lambda text: f"```text\n{text}```\n".encode(),
    "no-break-space": lambda text: text.replace(" ", "\u00a0").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}
# What the message must hold, for each `error` in the cases.
MESSAGES = {
    "that it is an HTML page, not a pattern": "HTML page, not a pattern",
    "binary data, no known pattern format": "binary data, in no known",
    "run count too large, and line 2": "line 2: run count too large",
    "count with nothing after it, and line 2": "line 2: .*count with nothing after it",
    "the rule B39/S23 and the digit 9": r"(?s)B39/S23.*\b9\b",
    "state 3 and the rule's 3 states": "state 3.*3 states",
    "undefined node 7, and line 4": "line 4: undefined node 7",
    "that the file is empty": "file is empty",
}


def facts(pattern):
    return list(pattern.cells()), pattern.rule, pattern.grid, pattern.generation


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def png_bytes(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("case", cases("patterns"), ids=lambda case: case["id"])
def test_known_files(case, tmp_path):
    path = tmp_path / case["name"]
    path.write_bytes(case["text"].encode() if "text" in case else base64.b64decode(case["base64"]))
    if "error" in case:
        with pytest.raises(ca.CellautoError, match=MESSAGES[case["error"]]) as refusal:
            ca.load_pattern(path)
        assert str(path) in str(refusal.value)
        return
    pattern, expected = ca.load_pattern(path), case["expect"]
    assert sorted(at_origin(pattern)) == sorted(expected["cells"])
    if expected["rule"] is None:
        assert pattern.rule is None
    else:
        suffix = f":{pattern.grid}" if pattern.grid else ""
        assert ca.parse_rule(pattern.rule + suffix) == ca.parse_rule(expected["rule"])


@pytest.mark.parametrize("kind", SAMPLES)
def test_untidy_files_read_like_clean_ones(kind, tmp_path):
    clean = ca.load_pattern(SAMPLES[kind])
    assert at_origin(clean) == GLIDER
    for name, spoil in UNTIDY.items():
        path = tmp_path / f"{name}.{'cells' if kind == 'rle' else 'rle'}"  # the wrong extension
        path.write_bytes(spoil(SAMPLES[kind]))
        assert facts(ca.load_pattern(path)) == facts(clean), name


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("3o", [(0, 0, 1), (1, 0, 1), (2, 0, 1)]),
        ("O\n\nO", [(0, 0, 1), (0, 2, 1)]),
        ("x = 2, y = 1\nBO!", [(0, 0, 2), (1, 0, 15)]),
        ("x = 1, y = 1\nB!", [(0, 0, 2)]),
        ("#P 0 0\n*\n#P 10 -5\n*", [(10, -5, 1), (0, 0, 1)]),
        ("#D About\n#Life 1.05\n#P 3 4\n*", [(3, 4, 1)]),
        ("#CXRLE\tPos=3,4\nx = 1, y = 1\no!", [(3, 4, 1)]),
        (f"#Life 1.06\n0 0\n{10**30} 1", [(0, 0, 1), (10**30, 1, 1)]),
        ("[M2]\n#Random remark\n*$", [(-4, -3, 1)]),
    ],
)
def test_cells_and_places(text, cells):
    assert list(ca.load_pattern(text).cells()) == cells


def test_a_second_pattern_is_not_dropped_in_silence():
    with pytest.warns(ca.CellautoWarning, match="line 3: a second pattern"):
        assert ca.load_pattern("x = 1, y = 1\no!\nx = 2, y = 1\n2o!").population == 1


def test_a_rule_line_survives_a_change_of_case():
    assert ca.load_pattern("#R 23/36\nx = 1, y = 1\no!").rule == "B36/S23"
    assert ca.load_pattern("[m2]\n#r b36/s23\n*$").rule == "B36/S23"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 3, y = 3\nbo$\n2bo", "line 3: .*2 of 3 rows.*cut short"),
        ("x = 3, y = 3\n", "line 1: .*cut short"),
        ("#C\nx = 3, y = 3\nbo$\n2b?$3o!", r"line 4: '\?' is not a cell"),
        ("x = 2, y = 2\n2o0$\no!", "line 2: .* count of 0"),
        ("#C\nx = three, y = 3\no!", "line 2: the header"),
        ("#CXRLE Pos=a,1\nx = 1, y = 1\no!", "line 1: 'a' is not a whole number"),
        ("x = 3, y = 1, rule = B3/S23:T2,2\n3o!", "outside the 2 x 2 grid"),
        ("x = 1, y = 1, rule = ../a.rule\no!", "without a folder"),
        ("!Glider\n.O.\n..Q", "line 3: 'Q' is not a cell"),
        ("..O\n###\n...", "line 2: '#' is not a cell"),
        (" O\n  O\nOOO", "line 2: the spaces may be dead cells"),
        ("#Life 1.06\n0 0\n1", "line 3: expected x and y"),
        ("[M2]\n*$\n.*$\n4 1 0 0 0\n4 2 0 0 0", "line 5: .*cut short"),
        ("[M2]\n*$\n4 1 0 0 0\n.*$", "line 4: .*cut short"),
        ("[M2]\n*$\n5 1 0 0 0", "line 3: node 1 has level 3, not 4"),
        ("[M2]\n#FRAMES 2 0 2^1\n*$", "line 2: this is a timeline"),
        ("#MCell 4.20\n#GAME General binary\n#L A", "MCell game 'General binary'"),
        ("#MCell 4.20\n#GAME Margolus\n#L A", "needs a line `#RULE`"),
        ("xs5_33", "promises 5 cells"),
        ("xp2_", "not a whole"),
        ("Dear diary\nno cells today", "line 1: .* no known pattern format"),
        ("10.txt", "there is no file"),
    ],
)
def test_broken_input_is_refused_with_its_cause(text, message):
    with pytest.raises(ca.CellautoError, match=message):
        ca.load_pattern(text)


@pytest.mark.parametrize(
    ("code", "name"),
    [("xs4_33", "block"), ("xs7_2596", "loaf"), ("xp15_4r4z4r4", "pentadecathlon")],
)
def test_apgcodes_from_catagolue(code, name):
    sim = ca.Simulation(name)
    phases = [sim.advance(1).pattern for _ in range(15)]
    views = [at_origin(phase.rotated(turn)) for phase in phases for turn in (0, 90, 180, 270)]
    assert at_origin(ca.load_pattern(code)) in views


@given(st.sets(st.tuples(st.integers(0, 99), st.integers(0, 16)), min_size=1, max_size=9))
def test_apgcode_round_trip(points):
    cells = np.zeros((17, 100), np.uint8)
    for x, y in points:
        cells[y, x] = 1
    cells = ca.Pattern.from_array(cells).to_array()
    loaded = ca.load_pattern(f"xs{len(points)}_{apgcode.encode(cells)}")
    assert loaded == ca.Pattern.from_array(cells)


@pytest.mark.parametrize("dtype", ["u1", ">i4", "f8", "?"])
def test_npy(dtype):
    array = np.asfortranarray([[0, 0, 1], [1, 0, 0]], dtype)
    assert list(pattern_from_bytes(npy_bytes(array)).cells()) == [(2, 0, 1), (0, 1, 1)]


def test_npy_never_unpickles():
    with pytest.raises(ca.CellautoError, match="not plain numbers"):
        pattern_from_bytes(npy_bytes(np.array([[1, None]])))


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "I;16"])
def test_dark_pixels_of_a_png_are_alive(mode):
    grey = np.where(ca.load_pattern("glider").to_array(), 20, 230).astype(np.uint8)
    if mode == "I;16":
        image = Image.fromarray(grey.astype(np.uint16) * 257)
    else:
        image = Image.fromarray(grey).convert(mode, dither=Image.Dither.NONE)
    assert at_origin(pattern_from_bytes(png_bytes(image))) == GLIDER


def test_transparent_pixels_are_dead():
    image = Image.fromarray(np.array([[[0, 0, 0, 0], [0, 0, 0, 255]]], np.uint8))
    assert list(pattern_from_bytes(png_bytes(image)).cells()) == [(1, 0, 1)]


@needs_golly
def test_golly_names_need_no_extension():
    assert ca.load_pattern("golly:Life/Methuselahs/acorn").population == 7
    with pytest.raises(ca.CellautoError, match=r"Did you mean 'acorn\.lif'"):
        ca.load_pattern("golly:Life/Methuselahs/acron.lif")


def test_golly_dir_is_searched_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLLY_DIR", str(tmp_path))
    with pytest.raises(ca.CellautoError, match=r"apt install golly.*GOLLY_DIR"):
        ca.load_pattern("golly:mine")
    (tmp_path / "Patterns").mkdir()
    (tmp_path / "Patterns" / "mine.rle").write_text(SAMPLES["rle"])
    assert at_origin(ca.load_pattern("golly:mine")) == GLIDER


def test_a_vast_macrocell_pattern_is_never_expanded(tmp_path):
    nodes = "".join(f"{level} {f'{level - 3} ' * 4}\n" for level in range(4, 41))
    pattern = ca.load_pattern(f"[M2]\n.*$..*$***$\n{nodes}")
    side = 2**40
    assert pattern.population == 5 * (side // 8) ** 2
    assert pattern.box == (-side // 2, 1 - side // 2, side - 5, side - 5)
    assert at_origin(ca.Pattern.from_array(pattern.to_array((8000, 801, 8, 8)))) == GLIDER
    whole = Box(-side // 2, 1 - side // 2, side, side)
    assert (pattern._plane.density(whole, side // 64) == 5 / 64).all()
    turned = pattern.rotated(90).moved(3, 10**30)
    ca.save_pattern(turned, tmp_path / "vast.mc")
    assert ca.load_pattern(tmp_path / "vast.mc") == turned
    with pytest.raises(ca.CellautoError, match="macrocell"):
        ca.save_pattern(pattern, tmp_path / "vast.rle")


def outcome(data):
    try:
        return pattern_from_bytes(data)
    except ca.CellautoError as error:
        return str(error)


@given(
    st.lists(
        st.sampled_from(["b", "o", "$", "12", "pA", "yO", "X", "x", " ", "\n", "90000b", "o" * 9]),
        max_size=30,
    ),
    st.integers(1, 9),
)
def test_where_a_large_file_is_cut_into_chunks_makes_no_difference(tokens, chunk):
    data = f"x = 0, y = 0, rule = /2/256\n{''.join(tokens)}!".encode()
    whole = outcome(data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runs, "_CHUNK", chunk)
        patch.setattr(runs, "_RUNS_PER_PLANE", 2)
        chunked = outcome(data)
    assert chunked == whole or (isinstance(whole, str) and isinstance(chunked, str))


@pytest.mark.parametrize("kind", SAMPLES)
def test_every_format_can_be_read_in_small_pieces(kind, monkeypatch):
    whole = pattern_from_bytes(SAMPLES[kind].encode())
    for module, name in ((runs, "_CHUNK"), (lines, "_CHUNK"), (life, "_CELLS_AT_ONCE")):
        monkeypatch.setattr(module, name, 2)
    assert pattern_from_bytes(SAMPLES[kind].encode()) == whole


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
import cellauto as ca
for source in sys.argv[1:]:
    try:
        print(ca.load_pattern(source).population)
    except ca.CellautoError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on address space")
@pytest.mark.slow
def test_small_files_cannot_exhaust_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves address space
    bomb = tmp_path / "bomb.rle.gz"
    bomb.write_bytes(gzip.compress(b"o" * 2**22) * 1024)  # 4 GB
    command = [sys.executable, "-c", CAPPED, bomb, "999999999999o!", "100000000o!"]
    command.append("100000000o9999$o!")
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert "once unpacked, too large" in lines[0]
    assert "too large" in lines[1]
    assert lines[2] == "100000000"
    assert "too large" in lines[3]


FUZZED = {kind: text.encode() for kind, text in SAMPLES.items()} | {
    "tree": b"[M2]\n#R 345/2/4:P9,9\n1 1 2 0 3\n1 0 0 2 0\n2 1 2 0 1\n3 0 3 3 0\n",
    "npy": npy_bytes(np.eye(3, dtype=np.uint8)),
    "png": png_bytes(Image.new("L", (3, 3))),
}
insertions = st.binary(max_size=3) | st.sampled_from(
    [bytes([c]) for c in b"\n $!#=,-.*:/019AOpyz"] + [b"9" * 19, b"9" * 5000, "\u0663".encode()]
)


@pytest.mark.filterwarnings("ignore::cellauto.CellautoWarning")
@pytest.mark.parametrize("kind", FUZZED)
@given(edits=st.lists(st.tuples(st.integers(0, 999), st.integers(0, 4), insertions), max_size=4))
def test_damage_gives_a_pattern_or_a_plain_refusal(kind, edits):
    data = bytearray(FUZZED[kind])
    for place, length, new in edits:
        place %= len(data) + 1
        data[place : place + length] = new
    with suppress(ca.CellautoError):
        pattern = pattern_from_bytes(bytes(data))
        assert (pattern.box is None) == (pattern.population == 0)


def test_our_own_picture_reads_back_at_scale_1_and_otherwise_warns(here):
    world = ca.Simulation("glider", grid=(8, 8)).pattern
    ca.save_pattern(world, "exact.png", scale=1)
    assert ca.load_pattern("exact.png") == world
    ca.save_pattern(world, "large.png", scale=10)
    with pytest.warns(ca.CellautoWarning, match="cellauto replay"):
        assert ca.load_pattern("large.png").population == 500
