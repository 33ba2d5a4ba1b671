"""Text pictures and rules as they are pasted from courses, forums and other programs."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import at_origin, cases

import cellauto as ca
from cellauto._core.file_formats import Source
from cellauto._patterns.formats import plaintext

pytestmark = pytest.mark.usefixtures("here")

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
BODIES = [
    ".O.\n..O\nOOO\n",
    ".#\n..#\n###\n",
    "-X-\n--X\nXXX\n",
    "_ # _\n_ _ #\n# # #\n",
    "010\n001\n111\n",
    "0 1 0\n0 0 1\n1 1 1\n",
    '"0";"1";"0"\n"0";"0";"1"\n"1";"1";"1"\n',
    "0,0;1,0;0,0\n0,0;0,0;1,0\n1,0;1,0;1,0\n",
    "FALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nTRUE,TRUE,TRUE\n",
    "[[0,1,0],[0,0,1],[1,1,1]]",
    json.dumps(GLIDER, indent=2),
    json.dumps({"cells": np.array(GLIDER, bool).tolist()}),
    '[".O.", "..O", "OOO"]',
    "[['-', 'X', '-'],\n ['-', '-', 'X'],\n ['X', 'X', 'X']]\n",
    "seed = {{0, 1, 0},\n {0, 0, 1}, {1, 1,\n 1}};\n",
    "[0 1 0; 0 0 1; 1 1 1]\n",
    repr(np.array(GLIDER, np.uint8)),
    str(np.array(GLIDER, float)),
]
HEADINGS = [
    *("", "Glider\n", "The glider, by Guy (1969)\n\n", "Generation 1:\n3 3\n", "3 3\n", "3,3\n\n"),
    *("3x3\n", "3\n", "3\n3\n", "5\n", "rows=3 cols=3\n", "# a comment\n3 3\n", "! note\nGlider\n"),
    *("sep=,\n", "Glider\n======\n", "Planeur \u00e0 cinq cellules,,\n,,\n"),
]
COORDINATES = "1 0\n2 1\n0 2\n1 2\n2 2\n"


def loaded(text, rule=None, name="pattern.txt"):
    Path(name).write_text(text, encoding="utf-8")
    return ca.Simulation(name, rule).pattern if rule else ca.load_pattern(name)


def rows(text, rule=None):
    return loaded(text, rule).to_array().tolist()


@pytest.mark.parametrize("case", cases("pasted"), ids=lambda case: case["id"])
def test_known_answers(case):
    if "same_as" in case:
        assert ca.parse_rule(case["rule"]) == ca.parse_rule(case["same_as"])
        return
    if "text" in case:
        pattern = loaded(case["text"], case["rule"], case["filename"])
        assert at_origin(ca.load_pattern(case["filename"])) == at_origin(pattern)
    else:
        pattern = ca.Simulation(case["name"], case["rule"]).pattern
    assert ["".join(map(str, row)) for row in pattern.to_array()] == case["expect"]["rows"]


@pytest.mark.parametrize("body", BODIES)
def test_any_heading_above_any_picture(body):
    for heading in HEADINGS:
        assert list(loaded(heading + body).cells()) == list(ca.Pattern.from_array(GLIDER).cells())
    assert ca.load_pattern(body).to_array().tolist() == GLIDER


@pytest.mark.parametrize(
    "heading",
    [
        "5\n",
        "Glider\n",
        "Cells: 5\n",
        "Size: 20 20\n",
        "20 20\n5\n",
        "20 20 5\n",
        "20x20\n",
        "Ship\nx y\n",
    ],
)
def test_headings_above_coordinates(heading):
    assert rows(heading + COORDINATES) == GLIDER


@pytest.mark.parametrize(
    "text",
    ["[[1,0],[2,1],[0,2],[1,2],[2,2]]", "[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]"],
)
def test_a_list_of_pairs_is_coordinates(text):
    assert rows(text) == GLIDER


@pytest.mark.parametrize("text", ["1 1\n1 1\n", "[[1,1],[1,1]]", "2 2\n##\n##\n", "Block\n11\n11"])
def test_a_block(text):
    assert rows(text) == [[1, 1], [1, 1]]


def test_a_spreadsheet_may_name_its_separator_and_columns():
    assert rows("sep=|\nV1|V2|V3\n0|1|0\n0|0|1\n1|1|1\n") == GLIDER


@given(
    arrays(np.uint8, st.tuples(st.integers(2, 5), st.integers(3, 3)), elements=st.integers(0, 9)),
    st.sampled_from(["", " ", ",", "\t", "; "]),
    st.sampled_from(["", "States\n", "{} {}\n"]),
)
def test_any_matrix_of_states(cells, gap, heading):
    text = heading.format(*cells.shape) + "\n".join(gap.join(map(str, row)) for row in cells)
    assert loaded(text) == ca.Pattern.from_array(cells)


@pytest.mark.parametrize(
    ("text", "size"),
    [("4 8\n........\n..**\n\n........\n", (8, 4)), ("Dot\n-----\n--X--\n-----\n", (5, 3))],
)
def test_a_picture_keeps_its_dead_margins(text, size):
    assert plaintext.read(Source(text.encode())).size == size


@pytest.mark.parametrize("text", ["tH.\n  .\n", "tH#\n..#\n", "t,H,.\n,,.\n", "Wire\ntH.\n  ."])
def test_wireworld_in_letters_names_its_rule(text):
    assert rows(text) == [[2, 1, 3], [0, 0, 3]]
    assert loaded(text).rule == "WireWorld"


def test_under_wireworld_dots_alone_are_wire():
    assert rows(". .\n...\n", "WireWorld") == [[3, 0, 3], [3, 3, 3]]


def test_a_title_may_name_the_rule():
    assert loaded("Rule: B36/S23\n.O.\nOOO\n").rule == "B36/S23"
    assert loaded(f"rule = HighLife\n{COORDINATES}").rule == "B36/S23"


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("0 0.4 1\n0.2 1 0\n", [[0, 102, 255], [51, 255, 0]]),
        ("0;0,4;1\n0,2;1;0\n", [[0, 102, 255], [51, 255, 0]]),
        ("[[0, 4e-1, 1], [0.2, 1, 0]]", [[0, 102, 255], [51, 255, 0]]),
        ("1.0 0.0 1.0\n", [[255, 0, 255]]),
        ("0.4 0.2\n1.0 0.0\n", [[102, 51], [255, 0]]),
        ("1.0 0.0\n0.4 0.2\n", [[255, 0], [102, 51]]),
        ("1 0 200\n", [[1, 0, 200]]),
        ("1.0 0.0 200.0\n", [[1, 0, 200]]),
    ],
)
def test_under_lenia_floats_are_values(text, states):
    assert rows(text, "Lenia") == states
    assert rows(f"!Rule: Lenia R=5\n{text}") == states


@pytest.mark.parametrize(
    ("text", "rule", "words"),
    [
        ("0,1,0\n0,0,NaN\n1,1,1\n", None, r"line 2: 'NaN' .*row 2, column 3"),
        ("NaN,1,0\n0,0,1\n1,1,1\n", None, r"line 1: 'NaN' .*column 1"),
        ("Glider\nabc 1 0\n0 0 1\n1 1 1\n", None, r"line 2: 'abc' .*column 1"),
        ("about 0,1,0\n0,0,1\n1,1,1\n", None, r"line 1: 'about'"),
        ("about 0 1 0\n0 0 1\n1 1 1\n", None, r"line 1: 'about'"),
        ("NA,NA,NA\n0,0,1\n1,1,1\n", None, r"line 1: 'NA'"),
        ("[[0,1,0],[0,null,1]]", None, r"line 1: 'null' .*row 2, column 2"),
        (".Q.\n..O\nOOO\n", None, r"line 1: 'Q' .*column 2"),
        ("AAA\n...\n.O.\n", None, r"line 1: 'A'"),
        ("0 1 0\n0 0.4 1\n", "Life", r"line 2: '0.4' .*column 2"),
        ("0 1 0\n0 0.4 1\n", None, "need the rule Lenia"),
        ("0 0.5 0\n0 1.4 1\n", "Lenia", r"line 2: '1.4' .*from 0 to 1"),
        ("0,1,1\n1,2,0\n", "Life", "line 2: '2' is not a cell"),
        ("0,1,1\n1,300,0\n", None, "line 2: '300' is not a cell"),
        ("4 3\n.O.\n..O\nOOO\n", None, "line 1: 4 3 .* 3 wide and 3 high.*cut short"),
        (f"6\n{COORDINATES}", None, "line 1: 6 .* cells is 5"),
        ("3 2\n0 1\n1 0\n1 1\n", None, "line 1: .* two cells wide"),
        ("[[1,1],[1,0]]", None, "line 1: .* two cells wide"),
        (f"row,col\n{COORDINATES}", None, "line 1: expected x and y"),
        ("generation,population\n0,5\n1,6\n", None, "line 1: expected x and y"),
        ("x,y,state\n0,5,1\n1,6,2\n", None, "line 1: .* is not a cell"),
        ("0,1,2,3\n0,1,1,0\n1,1,0,0\n", None, "line 1: .* number the columns"),
        ("OXO\nOOX\nXXX\n", None, "line 1: one of O and X"),
        ("[[0,1,0],\n[0,0,1],\n[1,1", None, "line 3: .*cut short"),
        ("[[[0,1,0],[0,0,1]],[[0,1,0],[0,0,1]]]", None, "three deep"),
        ("[[0,1,0],1,[0,0,1]]", None, "'1' is outside the rows"),
        ("Dear diary\nno cells today\n...\n", None, "no known pattern format"),
        ("rule: Life\nseed: |\n  .O.\n  ..O\n  OOO\n", None, "experiment file"),
    ],
)
def test_what_is_faulty_or_ambiguous_is_named(text, rule, words):
    with pytest.raises(ca.CellautoError, match=words):
        loaded(text, rule)


@pytest.mark.parametrize("word", ["42", "x-x", "that"])
def test_a_word_is_a_name_and_not_a_row(word):
    with pytest.raises(ca.CellautoError, match="unknown pattern"):
        ca.load_pattern(word)


GLIDER_CELLS = "1 0\n2 1\n0 2\n1 2\n2 2\n"


@pytest.mark.parametrize(
    "text",
    [
        "Input: 010\n001\n111",
        "Glider: .O.\n        ..O\n        OOO",
        ".O. <- head\n..O\nOOO",
        "Live cells (row, col):\n" + GLIDER_CELLS,
        "10 10\n" + GLIDER_CELLS,
    ],
)
def test_a_first_line_that_may_hold_cells_is_not_dropped_or_guessed_at(text):
    with pytest.raises(ca.CellautoError, match="line 1"):
        ca.load_pattern(text)


def test_a_size_that_is_set_apart_from_coordinates_is_no_cell():
    assert ca.load_pattern("10 10\n\n" + GLIDER_CELLS) == ca.load_pattern("glider")
    assert ca.load_pattern("x y\n10 10\n" + GLIDER_CELLS).population == 6


@pytest.mark.parametrize(
    ("title", "rule"),
    [("Rule 110", "Rule 110"), ("Rule: 30", "Rule 30"), ("Rules B36/S23", "B36/S23"),
     ("Rules of the game", None)],
)  # fmt: skip
def test_a_title_may_name_the_rule_without_a_colon(title, rule):
    assert ca.load_pattern(f"{title}\n0001000\n").rule == rule
