"""Files as collections and people have them, which must load rightly or be refused by cause."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import at_origin, cases, cli, needs_golly, run_in_golly

import cellauto as ca

pytestmark = pytest.mark.usefixtures("here")

CASES = {case["id"]: case for case in cases("files")}
R_PENTOMINO = at_origin(ca.load_pattern("b2o$2o$bo!"))
OWN_RULE = CASES["rule-after-cells-known-name"]["text"]


def loaded(text, name="pattern.txt"):
    Path(name).write_text(text)
    return ca.load_pattern(name)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_known_answers(case):
    expected = case["expect"]
    if "text" in case:
        Path(case["name"]).write_text(case["text"])
    if "same_as" in expected:
        rules = case.get("rule") or case["name"], expected["same_as"]
        found, wanted = (ca.Simulation(ca.soup(20, 20), rule).advance(5) for rule in rules)
        assert at_origin(found.pattern) == at_origin(wanted.pattern)
        return
    sim = ca.Simulation(case["name"])
    assert sim.population == expected["population"]
    assert sim.advance(expected["generations"]).population == expected["population_after"]
    for name, value in expected.get("identify", {}).items():
        assert getattr(ca.identify(case["name"]), name) == value


@pytest.mark.parametrize(
    "text",
    [
        ".##\n##.\n.#.\n",
        "# The R-pentomino\n.##\n##.\n.#.\n",
        "! a comment\n. # #\n# # .\n. # .\n",
        "0 1 1\n1 1 0\n0 1 0\n",
        "0,1,1\n1,1,0\n0,1,0\n",
        "0;1;1\r\n1;1;0\r\n0;1;0",
        "[[0, 1, 1],\n [1, 1, 0],\n [0, 1, 0]]\n",
        "1 0\n2 0\n0 1\n1 1\n1 2\n",
        "x,y\n1,0\n2,0\n0,1\n1,1\n1,2\n",
        "#####\n# R\n#####\n.##..\n##...\n.#...\n",
        "1.0e+00 0.0e+00\n2.0e+00 0E+00\n0 1\n1 1\n1 2\n",
        "! dblife\n.2O\n2O\n.O\n",
    ],
)
def test_ways_to_write_one_pattern(text):
    assert at_origin(loaded(text)) == R_PENTOMINO


@given(
    arrays(bool, st.tuples(st.integers(1, 6), st.integers(3, 6))).filter(np.any),
    st.sampled_from([".#", "01", ".O", ".*"]),
    st.sampled_from(["", " ", ",", ", ", "\t"]),
)
def test_any_picture_in_any_marks(cells, marks, gap):
    assume(not (cells.all() and gap.isspace()))  # without a dot, a space might be a dead cell
    text = "".join(gap.join(marks[cell] for cell in row) + "\n" for row in cells.tolist())
    assert at_origin(loaded(text)) == at_origin(ca.Pattern.from_array(cells))


def test_two_columns_of_numbers_are_coordinates():
    assert list(loaded("0 0\n1 0\n1 1\n").cells()) == [(0, 0, 1), (1, 0, 1), (1, 1, 1)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("011\n11\n010\n", "line 2: this row has 2 cells"),
        ("1 0\n2 0 7\n", "line 2: expected x and y"),
        ("#N Boat\n##\n#.#\n.#.\n", "line 2: this may be a comment or a row"),
        (".#.\n..#\n###\n# a glider\n", "line 4: .* start a comment with !"),
        ("111\n\n111\n", "line 2: this row is blank"),
        (",1,\n,,1\n1,1,1\n", "line 1: .* Use 0 for dead"),
        ("0100 0000\n0010 0000\n", "line 1: '0000' is not a cell"),
        ("x,y\n1,0\n#REF!,1\n0,2\n", "line 3"),
        ("#N/A,1,0\n0,0,1\n", "line 1"),
        ("#Life 1.05\n#P 0 0\n##\n##\n", "draw them with"),
        ("3k@!\n.OO\nO?\n", "line 3"),
        ("x = 0, y = 0\n!\n#C [[ RLE a bo$2bo$3o! PASTE a 0 0 ]]\n", "LifeViewer script"),
        ("x = 1, y = 1, rule = A\no!\n@RULE A\n@TABLE\nn_states:2\nnonsense\n", "@RULE A.*line"),
    ],
)
def test_what_is_unclear_is_refused(text, words):
    with pytest.raises(ca.CellautoError, match=words):
        loaded(text)


def test_a_script_that_adds_to_other_cells_earns_a_warning():
    with pytest.warns(ca.CellautoWarning, match="PASTE"):
        assert loaded("x = 3, y = 1\n3o!\n#C [[ PASTE 2o$2o! 9 9 ]]\n").population == 3


def test_a_section_of_colours_alone_leaves_the_rule_as_named():
    assert loaded("x = 1, y = 1, rule = Seeds\no!\n@RULE Seeds\n@COLORS\n1 9 9 9").rule == "B2/S"


def test_a_patterns_own_rule_is_saved_with_it():
    ca.save_pattern(loaded(OWN_RULE), "again.rle")
    assert ca.Simulation("again.rle").advance(1).population == 1
    assert ca.Simulation("again.rle", rule="Seeds").advance(1).population == 4


@pytest.mark.parametrize("command", [["run", "-", "-n", "1"], ["identify", "-"]])
def test_a_pattern_can_be_piped_in(command):
    done = subprocess.run(
        [sys.executable, "-m", "cellauto", *command, "--json"],
        input="x = 3, y = 3\nbo$2bo$3o!\n",
        capture_output=True,
        text=True,
    )
    assert ('"population": 5' if "run" in command else "xq4_153") in done.stdout


def test_an_empty_pipe_is_named():
    result = cli("run", "-")
    assert result.exit_code == 2
    assert "standard input" in result.stderr


def board(size, cells, wrap=""):
    return f"#MCell 4.20\n#GAME Life\n#RULE 23/3\n#BOARD {size}\n{wrap}#L {cells}\n"


def test_an_mcell_board_has_dead_edges_unless_it_wraps():
    block = loaded(board("11x11", "AA$AA"), "a.mcl")
    assert (block.box, block.grid) == ((5, 5, 2, 2), ca.Grid(11, 11, "dead"))
    assert loaded(board("11x11", "AA$AA", "#WRAP 1\n"), "a.mcl").grid == ca.Grid(11, 11)


@needs_golly
@pytest.mark.parametrize("size", ["10x10", "11x11", "12x9"])
@pytest.mark.parametrize("cells", ["AA$AA", ".A$..A$3A"])
def test_mcell_boards_are_placed_as_in_golly(size, cells):
    ours = ca.Simulation(loaded(board(size, cells), "a.mcl")).advance(14).pattern
    assert at_origin(ours) == at_origin(run_in_golly("a.mcl", 14, "golly.rle"))
