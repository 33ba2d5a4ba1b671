"""Golly's .rule files. The tables here are generated or written for these tests."""

import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import GOLLY, examples, needs_golly, run_in_golly

import cellauto as ca
from cellauto._rules.families import rule_tables

SYMMETRIES = {
    "vonNeumann": (4, "none rotate4 rotate4reflect reflect_horizontal permute"),
    "Moore": (8, "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute"),
    "hexagonal": (6, "none rotate2 rotate3 rotate6 rotate6reflect permute"),
    "oneDimensional": (2, "none reflect permute"),
}


def table(*lines, states=3, shape="vonNeumann", symmetry="none"):
    header = f"@RULE Trial\n@TABLE\nn_states:{states}\nneighborhood:{shape}\nsymmetries:{symmetry}"
    return "\n".join([header, *lines, ""])


def variables(names, states):
    return [f"var {name}={{{','.join(map(str, states))}}}" for name in names]


# Both copy the cell to the north.
FALL = table(*variables("abcde", range(2)), "a,b,c,d,e,b  # a comment", states=2)
TREE = "@RULE Trial\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=9\n" + "\n".join(
    ["1 0 0", "1 1 1", "2 0 0", "2 1 1", "3 2 2", "3 3 3", "4 4 4", "4 5 5", "5 6 7", ""]
)


def load(folder, text, name="Trial"):
    path = folder / f"{name}.rule"
    path.write_bytes(text.encode())
    return ca.parse_rule(path)


def assert_same_as_golly(folder, rule, name, rules):
    cells = np.random.default_rng(1).integers(0, min(rule.states, 24), (30, 30), np.uint8)
    if rule.one_dimensional:
        cells = cells.reshape(1, -1)
    rows = "$\n".join("".join(chr(64 + s) if s else "." for s in row) for row in cells.tolist())
    source = folder / "in.rle"
    source.write_text(f"x = {cells.shape[1]}, y = {len(cells)}, rule = {name}\n{rows}!\n")
    theirs = run_in_golly(source, 2, folder / "out.rle", "RuleLoader", rules)
    ours = ca.Simulation(cells, rule=rule, engine="simd").advance(2).pattern
    assert ours != ca.Pattern.from_array(cells)
    assert np.array_equal(ours.to_array(), theirs.to_array())


@needs_golly
@pytest.mark.parametrize(
    ("shape", "symmetry"),
    [(shape, name) for shape, (_, names) in SYMMETRIES.items() for name in names.split()],
)
@pytest.mark.slow
def test_tables_run_as_in_golly(tmp_path, shape, symmetry):
    draw = random.Random(shape + symmetry)
    lines = ["var a={0,1}", "var b={2,1}", "var c={a,2}", "var d={c}", "var e={0,2}", "var f={d}"]
    for _ in range(4 if symmetry == "permute" else 14):
        inputs = draw.choices("012abcdef", k=SYMMETRIES[shape][0] + 1)
        inputs[draw.randrange(len(inputs))] = draw.choice("12b")  # empty space stays empty
        lines.append(",".join([*inputs, draw.choice([*"012", *inputs])]))
    rule = load(tmp_path, table(*lines, shape=shape, symmetry=symmetry))
    assert_same_as_golly(tmp_path, rule, "Trial", tmp_path)


@needs_golly
@pytest.mark.parametrize("transition", ["0,a,b,c,d,a", "0,b,a,a,c,b", "0,b,a,b,a,a", "0,b,a,b,a,b"])
def test_the_binding_that_wins_is_gollys(tmp_path, transition):
    lines = [*variables("bacd", [3, 1, 2]), transition]
    rule = load(tmp_path, table(*lines, states=4, symmetry="permute"))
    assert_same_as_golly(tmp_path, rule, "Trial", tmp_path)


@needs_golly
@pytest.mark.parametrize("neighbours", [4, 8])
def test_trees_run_as_in_golly(tmp_path, neighbours):
    draw = random.Random(neighbours)
    nodes = []
    for depth in range(neighbours + 1):
        below = range(4 * depth - 4, 4 * depth) if depth else range(3)
        nodes += [[depth + 1, *draw.sample(below, 3)] for _ in range(4)]
        for node in (nodes[-4], nodes[-1]):
            node[1] = below[0]  # empty space stays empty
    header = f"num_states=3\nnum_neighbors={neighbours}\nnum_nodes={len(nodes)}\n"
    text = "@RULE Trial\n@TREE\n" + header + "".join(" ".join(map(str, n)) + "\n" for n in nodes)
    assert_same_as_golly(tmp_path, load(tmp_path, text), "Trial", tmp_path)


@needs_golly
def test_all_of_gollys_rule_files_load():
    states = [ca.parse_rule(path).states for path in (GOLLY / "Rules").glob("*.rule")]
    assert len(states) > 40
    assert ca.parse_rule("langtons loops").states == 8


@pytest.mark.parametrize(
    "text",
    [
        FALL,
        TREE,
        "\ufeff" + FALL.replace("\n", "\r\n"),
        TREE.replace("\n", "\r"),
        FALL.replace(",", " , ").replace("neighborhood:", "  Neighbourhood: "),
        FALL.replace("a,b,c,d,e,b", "abcdeb") + "@ICONS\nXPM\n",
    ],
)
def test_tidy_and_untidy_files(tmp_path, text):
    rule = load(tmp_path, text)
    assert list(ca.Simulation("o!", rule=rule).advance(3).pattern.cells()) == [(0, 3, 1)]
    assert ca.parse_rule(str(rule)) == rule


def test_colours(tmp_path):
    text = table(states=4) + "@COLORS\n0 0 0 200 100 0\n0 9 9 9 dark grey\n3 1,2,3\n7 1 1 1\n"
    colours = load(tmp_path, text)._definition.colours()
    assert colours == {0: (9, 9, 9), 1: (0, 0, 0), 2: (100, 50, 0), 3: (1, 2, 3)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@RULE Trial\n", "no @TABLE or @TREE"),
        ("@TABLE\n\n0,0,0,0,0,1", "line 3: the table needs a line `n_states"),
        (table(states=257), "line 3: n_states is '257'"),
        (table(shape="Moor"), "line 4: unknown neighborhood 'moor'. Did you mean"),
        (table(symmetry="rotate8"), "line 5: the symmetry 'rotate8'"),
        (table("0,0,0,1"), "line 6: a transition has 6 entries, and this has 4"),
        (table("", "0,0,0,0,3,1"), "line 7: state 3 is too high"),
        (table("0,0,0,0,q,1"), "line 6: 'q' is not a state or a variable"),
        (table("var a={1,2}", "0,0,0,0,1,a"), "line 7: the result a has no one value"),
        (TREE.replace("2 1 1", "2 1 7"), "line 9: 7 is not an earlier node"),
        (TREE.replace("1 1 1", "1 1 2"), "line 7: state 2 is too high"),
        (TREE.replace("5 6 7", ""), "cut short"),
    ],
)
def test_mistakes_name_the_file_and_line(tmp_path, text, words):
    with pytest.raises(ca.CellautoError, match=r"Trial\.rule: .*" + re.escape(words)):
        load(tmp_path, text)


@pytest.mark.parametrize("lines", [["a,a,b,b,c,c,d,d,0,1"], ["0,1,2,3,4,5,6,7,8,1"] * 50])
def test_an_exploding_table_is_refused_before_it_is_expanded(tmp_path, monkeypatch, lines):
    monkeypatch.delattr(rule_tables, "_permutations")
    lines = [*variables("abcd", range(256)), *lines]
    with pytest.raises(ca.CellautoError, match=r"line \d+: rule table.* too large"):
        load(tmp_path, table(*lines, states=256, shape="Moore", symmetry="permute"))


def test_a_table_with_too_many_cases_is_refused(tmp_path):
    draw, names = random.Random(0), "abcdefghijklmnop"
    lines = [variables(name, draw.sample(range(64), 48))[0] for name in names]
    lines += [",".join([*draw.sample(names, 9), "1"]) for _ in range(200)]
    with pytest.raises(ca.CellautoError, match="cases too large"):
        load(tmp_path, table(*lines, states=64, shape="Moore"))


def test_where_a_name_is_looked_up(tmp_path, monkeypatch):
    places = [tmp_path / "beside", tmp_path / "path", tmp_path / "golly" / "Rules"]
    for states, place in enumerate(places, 3):
        place.mkdir(parents=True)
        load(place, table(states=states))
    (tmp_path / "golly" / "Patterns").mkdir()
    monkeypatch.setenv("GOLLY_DIR", str(tmp_path / "golly"))
    monkeypatch.setenv("CELLAUTO_PATH", str(places[1]))
    pattern = places[0] / "dot.rle"
    pattern.write_text("x = 1, y = 1, rule = Trial\nA!\n")
    for states, place in enumerate(places, 3):
        assert ca.Simulation(pattern).rule.states == states
        (place / "Trial.rule").unlink()
    with pytest.raises(ca.CellautoError, match="unknown rule name 'Trial'"):
        ca.Simulation(pattern)


@examples(200)
@given(data=st.data())
def test_a_damaged_file_is_a_rule_or_a_clean_error(tmp_path, data):
    text = data.draw(st.sampled_from([FALL, TREE])) + "@COLORS\n1 2 3 4\n"
    pieces = st.sampled_from([*"0129az,:={}#@- \n\0²", "", "var q={}\n", "9" * 5000, "permute"])
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(pieces) + text[at + data.draw(st.integers(0, 3)) :]
    try:
        rule = load(tmp_path, text)
    except ca.CellautoError as error:
        assert "Trial.rule" in str(error)
    else:
        assert ca.Simulation("o!", rule=rule).advance(1).to_array().max(initial=0) < rule.states
