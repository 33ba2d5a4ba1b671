"""Rule notations: what each spelling means, and how a wrong one is refused."""

import base64
import contextlib
import itertools
import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import cases, examples

import cellauto as ca
from cellauto._rules.families import hensel

GOOD = [case for case in cases("rules") if "same_as" in case]
BAD = [case for case in cases("rules") if "error" in case]
# The cases describe their errors in prose, so these are the words that each message must hold.
WORDS = {
    "bad-empty": ["empty"],
    "bad-b9": ["so 9 never", "maximum of 8"],
    "bad-vn-count": ["so 5 never", "von Neumann", "maximum of 4"],
    "bad-hensel-letter": ["letter a", "count 1"],
    "bad-hensel-minus": ["misplaced minus"],
    "bad-two-births": ["B appears twice"],
    "bad-map-length": ["85", "6, 22 and 86"],
    "bad-gen-one-state": ["state count 1", "minimum 2"],
    "bad-ltl-no-middle": ["count 9", "maximum 8"],
    "bad-hrot-count": ["count 13", "maximum 12"],
    "bad-hrot-radius": ["range is 0", "minimum is 1"],
    "bad-hrot-shape": ["unknown neighbourhood Q"],
    "bad-w256": ["256 is out of range"],
    "bad-grid-letter": ["unknown topology X"],
    "bad-grid-sphere": ["sphere takes one size"],
    "bad-grid-two-shifts": ["only one pair of edges may be shifted"],
    "bad-unknown-name": ["unknown rule name 'NoSuchRule'"],
}


def refusal(*arguments, **settings):
    with pytest.raises(ca.CellautoError) as caught:
        ca.parse_rule(*arguments, **settings)
    return str(caught.value)


def step(cells, rule, edges="wrap"):
    grid = ca.Grid(*cells.shape[::-1], edges=edges)
    return ca.Simulation(cells, rule=rule, grid=grid, engine="simd").advance(1).to_array()


def noise(width, height, states=2, seed=0):
    return np.random.default_rng(seed).integers(0, states, (height, width), np.uint8)


@pytest.mark.parametrize("case", GOOD, ids=lambda case: case["id"])
def test_known_spellings(case):
    rule = ca.parse_rule(case["rule"])
    assert rule == ca.parse_rule(case["same_as"]) == ca.parse_rule(str(rule))
    typed, plain = (
        ca.Simulation(noise(16, 16), rule=case[key]).advance(3) for key in ("rule", "same_as")
    )
    assert typed.pattern == plain.pattern


@pytest.mark.parametrize("case", BAD, ids=lambda case: case["id"])
def test_known_mistakes(case):
    message = refusal(case["rule"])
    assert [word for word in WORDS[case["id"]] if word not in message] == []


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        ("rule = B36/S23", "B36/S23"),
        ("Rule:WireWorld", "WireWorld"),
        ("OCA:HighLife", "B36/S23"),
        ("OCA:Day_&_Night", "B3678/S34678"),
        ("B3/S2\N{MINUS SIGN}i34q", "B3/S2-i34q"),
        ("R2,C2,S6\N{EN DASH}9,B7\N{EN DASH}8,NN", "R2,C2,S6-9,B7-8,NN"),
        ("\ufeffB36/\u200bS23\xa0\n", "B36/S23"),
        ("B3,6/S2,3", "B36/S23"),
        ("B3\\S23", "B3/S23"),
        ("B3 S23", "B3/S23"),
        ("bs", "B/S"),
        ("b2s34h", "B2/S34H"),
        ("g4b2s345h", "345/2/4H"),
        ("B2/S345H/4", "345/2/4H"),
        ("g3b2-as12", "12/2-a/3"),
        ("B2omp/S3-4H", "B2/S34H"),
        ("b2os2m34h", "B2-mp/S2-op34H"),
        ("(5, 34, 45, 34, 58)", "Bosco"),
        ("g4r2b7t8s7t10", "R2,C4,M1,S7..10,B7..8,NM"),
        ("r2b000004s800006", "R2,C2,S2-3,24,B3"),
        ("g3r2b000004s000001z", "R2,C3,S0-1,B3"),
        ("r1,c2,s2-3,b3,nw110101011h", "B3/S23H"),
        ("R1,C2,S2-3,B3,N@DBH", "B3/S23H"),
        ("Wolfram rule 30", "Rule 30"),
        ("rule30", "Rule 30"),
        ("highlife history:t20", "B36/S23History:T20,20"),
    ],
)
def test_what_people_paste(pasted, meant):
    assert ca.parse_rule(pasted) == ca.parse_rule(meant)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("/2/3Super", "two states and range 1"),
        ("B3/S23|345/2/4", "2 and 4 states"),
        ("Life|Rule 30", "different lattices"),
        ("Life|Seeds|Maze", "only two rules"),
        ("Life|Ising", "chance"),
        ("B4/S34LE", "one of 0123"),
        ("B4,10/S3-5L", "one of 0123456789XYZ"),
        ("Critters backwards=1|Life", "no parameters"),
        ("R2,C2,S4-6,B37,NL", "maximum 36"),
        ("M0,8,4,3", "16 entries, and this has 4"),
        ("M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,16", "from 0 to 15"),
        ("Sand backwards=1", "two different blocks become 4"),
        ("C2187K3R1", "below 3"),
        ("W4294967296R2", "below 2"),
        ("R1/T9/C3/NM", "from 1 to 8"),
        ("NW1,NN2,QQ3", "expected NW"),
        ("Lenia b=2", "heights of rings"),
        ("Lenia kn=4", "kn"),
        ("Lenia radius=4", "R, T, m, s, b, kn, gn"),
        ("b3s23f0k4l1", "BSFKL"),
        ("r2b3s23", "6 hex digits"),
        ("30", "Rule 30"),
        ("W31", "even numbers"),
        ("Hihglife", "Did you mean 'HighLife'"),
        ("R501,C2,S1,B1", "limit of 500"),
        ("R500,C2,S1,B1History", "too large"),
        ("/2/3History", "two-state"),
        ("~nobody-has-this-name/a.rule", "a.rule"),
    ],
)
def test_refusals_name_their_cause(text, words):
    assert words in refusal(text)


@pytest.mark.parametrize(
    "marked",
    [
        "B3/S2>9", "B3 / S2>!", "B1>a/S23", "B2a>-c/S", "B3/>B6", "23/3/>1", "B2>a/S3H",
        "R2,C2,S6,>13,B7,NN", "R2,C2,S2,B3,>NQ", "R2,>C300,S2,B3", "R2,C2,>S9-6,B3", "W>256",
        "MAPAA>!//w", "MAP" + "A" * 70 + ">?" + "A" * 15,
    ],
)  # fmt: skip
def test_the_caret_points_at_the_mistake(marked):
    _, shown, caret = refusal(marked.replace(">", "")).split("\n")
    assert shown[caret.index("^") :] == marked.partition(">")[2]


def digits(most):
    return st.sets(st.integers(0, most)).map(lambda counts: "".join(map(str, counts)))


def hensel_terms(most, classes):
    terms = (
        st.tuples(st.sampled_from(["", "-"]), st.sets(st.sampled_from(list(classes(count)))))
        .map(lambda term, count=count: f"{count}{term[0]}{''.join(sorted(term[1]))}")
        for count in range(most + 1)
    )  # fmt: skip
    return st.lists(st.one_of(*terms), max_size=5).map("".join)


def maps(size):
    return st.binary(min_size=size, max_size=size).map(lambda b: base64.b64encode(b).decode())


def spelt(template, *parts):
    return st.builds(template.format, *parts)


STATES = st.sampled_from([2, 2, 3, 256])
LISTS = st.sets(st.integers(0, 6)).map(lambda counts: ",".join(map(str, counts)))
HENSEL, HEXAGONAL = hensel_terms(8, hensel.classes), hensel_terms(6, hensel.hexagonal_classes)
FAMILIES = {
    "moore": spelt("B{}/S{}/{}", digits(8), digits(8), STATES),
    "suffixed": spelt("{}/{}/{}{}", digits(4), digits(4), STATES, st.sampled_from("VH")),
    "hensel": spelt("B{}/S{}/{}", HENSEL, HENSEL, STATES),
    "hexagonal": spelt("B2o{}/S{}/{}H", HEXAGONAL, HEXAGONAL, STATES),
    "map": spelt("MAP{}/{}", st.one_of(maps(4), maps(16), maps(64)), STATES),
    "hrot": spelt(
        "R{},C{},M{},S{},B{},N{}",
        *(st.integers(2, 4), STATES, st.integers(0, 1), LISTS, LISTS),
        st.sampled_from("MNC2HBD+X*#A3G"),
    ),
    "state-weights": spelt("R1,C3,S2,B3,NW12191F121,{}1{}", st.integers(0, 9), st.integers(0, 9)),
    "elementary": spelt("Rule {}:T9,1", st.integers(0, 255)),
    "history": spelt("B{}/S{}History", HENSEL, digits(8)),
}


@pytest.mark.parametrize("family", FAMILIES)
@examples(30)
@given(data=st.data())
def test_the_canonical_spelling_reads_back(family, data):
    rule = ca.parse_rule(data.draw(FAMILIES[family]))
    assert ca.parse_rule(str(rule)) == rule


@st.composite
def weighted_rules(draw):
    width, height = (draw(st.sampled_from([1, 3, 5])) for _ in "xy")
    weight = st.sampled_from(draw(st.sampled_from([(0, 1), (0, 1, 2, -1), (0, 1, -9, 200)])))
    weights = np.array([[draw(weight) for _ in range(width)] for _ in range(height)])
    counts = st.sets(st.integers(0, min(12, int(weights.clip(0).sum()))))
    return weights, {"birth": draw(counts), "survival": draw(counts)}


@given(weighted_rules())
def test_weights_are_laid_out_as_on_screen(drawn):
    weights, counts = drawn
    rule = ca.parse_rule(counts, {"weights": weights.tolist()})
    assert ca.parse_rule(str(rule)) == rule
    cells = noise(9, 7)
    up, left = np.array(weights.shape) // 2
    expected = np.zeros_like(cells)
    for y, x in np.ndindex(cells.shape):
        total = sum(
            weight * int(cells[(y + j - up) % 7, (x + i - left) % 9])
            for (j, i), weight in np.ndenumerate(weights)
        )
        expected[y, x] = total in counts["survival" if cells[y, x] else "birth"]
    assert (step(cells, rule) == expected).all()


@pytest.mark.parametrize(
    ("name", "code", "picture"),
    [
        ("moore", "M", "##### ##### ##.## ##### #####"),
        ("von Neumann", "N", "..#.. .###. ##.## .###. ..#.."),
        ("circular", "C", ".###. ##### ##.## ##### .###."),
        ("euclidean", "2", "..#.. .###. ##.## .###. ..#.."),
        ("hexagonal", "H", "###.. ####. ##.## .#### ..###"),
        ("checkerboard", "B", ".#.#. #.#.# .#.#. #.#.# .#.#."),
        ("aligned-checkerboard", "D", "#.#.# .#.#. #...# .#.#. #.#.#"),
        ("cross", "+", "..#.. ..#.. ##.## ..#.. ..#.."),
        ("saltire", "X", "#...# .#.#. ..... .#.#. #...#"),
        ("star", "*", "#.#.# .###. ##.## .###. #.#.#"),
        ("hash", "#", ".#.#. ##### .#.#. ##### .#.#."),
        ("asterisk", "A", "#.#.. .##.. ##.## ..##. ..#.#"),
        ("tripod", "3", "..#.. ..#.. ##... ...#. ....#"),
        ("gaussian", "G", "12321 24642 36963 24642 12321"),
    ],
)
def test_shapes(name, code, picture):
    rows = [list(map(int, row)) for row in picture.replace(".", "0").replace("#", "1").split()]
    rule = ca.parse_rule("B3/S2", {"shape": name, "radius": 2})
    assert rule == ca.parse_rule(f"R2,C2,S2,B3,N{code}") == ca.parse_rule("B3/S2", rows)


def test_hexagonal_letters_sort_arrangements_by_their_gaps():
    ring = [(1, 2), (2, 3), (3, 3), (3, 2), (2, 1), (1, 1)]
    letters = {
        (1, 5): "2o", (2, 4): "2m", (3, 3): "2p", (1, 1, 4): "3o", (1, 2, 3): "3m", (2, 2, 2): "3p",
    }  # fmt: skip
    for places in itertools.chain(*(itertools.combinations(range(6), n) for n in (2, 3))):
        term = letters[tuple(sorted(np.diff([*places, places[0] + 6])))]
        cells = np.zeros((5, 5), np.uint8)
        cells[tuple(zip(*(ring[place] for place in places)))] = 1
        assert step(cells, f"B{term}/SH")[2, 2]
        assert not step(cells, f"B{term[0]}-{term[1]}/SH")[2, 2]
        assert step(1 - cells, f"B/S{6 - len(places)}{term[1]}H")[2, 2]


def test_the_mapping_form():
    assert ca.parse_rule({"birth": [3], "survival": np.array([2, 3])}) == ca.parse_rule()
    assert ca.parse_rule({"birth": 2, "states": 3}) == ca.parse_rule("/2/3")
    wide = ca.parse_rule({"birth": "34-45", "survival": ["33-50", "51..57"]}, {"radius": 5})
    assert wide == ca.parse_rule("Bosco")
    assert "Did you mean 'survival'" in refusal({"birth": [3], "survive": [2]})
    assert "maximum 8" in refusal({"birth": [36]})
    assert "backwards" in refusal({"birth": "5-3"})
    assert "needs `birth`" in refusal({"states": 3})


def test_a_neighbourhood_beside_the_rule():
    assert ca.parse_rule("B2/S34", neighborhood="hex") == ca.parse_rule("B2/S34H")
    assert ca.parse_rule("Life", "hexagonal") == ca.parse_rule("B3/S23H")
    assert ca.parse_rule("B10-10/S2,13", {"radius": 2}) == ca.parse_rule("R2,C2,S2,13,B10")
    assert "one count or several" in refusal("B10/S23", {"radius": 2})
    assert "disagrees" in refusal("B2/S34H", "von-neumann")
    assert "disagrees" in refusal("tlife", "hexagonal")
    assert "no middle cell" in refusal("B1/S", [[1, 1]])
    assert "whole numbers" in refusal("B1/S", [[1, 0, 0.5]])
    assert "Did you mean 'moore'" in refusal("B1/S", "more")


def test_all_elementary_rules():
    start = noise(11, 1)
    for number in range(256):
        ring, wide = start[0], np.pad(start[0], 8)
        for _ in range(3):
            ring, wide = (
                number >> (4 * np.roll(row, 1) + 2 * row + np.roll(row, -1)).astype(int) & 1
                for row in (ring, wide)
            )
        finite = ca.Simulation(start, rule=f"Rule {number}", grid=ca.Grid(11, 1)).advance(3)
        assert finite.to_array().tolist() == [ring.tolist()], number
        endless = ca.Simulation(start, rule=f"Rule {number}").advance(3)
        assert endless.pattern.background == wide[0], number
        assert endless.to_array((-8, 0, 27, 1)).tolist() == [wide.tolist()], number


def test_a_function_sees_its_neighbours_in_reading_order():
    cells = noise(8, 6, states=3)
    for index, (dx, dy) in enumerate([(0, -1), (-1, 0), (1, 0), (0, 1)]):
        rule = ca.parse_rule(lambda cell, seen, i=index: seen[i], "von-neumann", states=3)
        assert (step(cells, rule) == np.roll(cells, (-dy, -dx), (0, 1))).all()


def test_functions_run_as_the_notation_does():
    def life(cell, neighbours):
        return sum(neighbours) == 3 or (cell and sum(neighbours) == 2)

    def faders(cell, neighbours):
        return 1 if cell < 2 and neighbours.count(1) == 2 else (cell + 1) % 6 * bool(cell)

    assert (step(noise(20, 20), ca.parse_rule(life)) == step(noise(20, 20), "Life")).all()
    rule, cells = ca.parse_rule(faders, states=6, unordered=True), noise(20, 20, 6)
    assert (step(cells, rule) == step(cells, "2/2/6")).all()


def test_bad_functions():
    assert re.search(r"lambda\(0, \(0, .*from 0 to 1", refusal(lambda cell, seen: 2))
    assert "by zero. It must return" in refusal(lambda cell, seen: 1 // cell)
    assert "unordered=True" in refusal(lambda cell, seen: 0, states=9)
    assert "too large" in refusal(lambda cell, seen: 0, {"radius": 100}, unordered=True)
    assert "are for functions" in refusal("B2/S", states=3)


@st.composite
def damaged_rules(draw):
    text = draw(st.sampled_from([case["rule"] for case in GOOD] + ["g3r2b000004s000001z"]))
    pieces = st.sampled_from([*"BSCGRMNWVH/_,.:-+*@=0129 \0\n²٣ßİ", "History", ".rule", "9" * 5000])
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(pieces | st.just("")) + text[at + draw(st.integers(0, 2)) :]
    return text


@examples(400)
@given(damaged_rules() | st.text())
@example("a" * 300 + ".rule")
@example("/Life")
@pytest.mark.slow
def test_any_text_is_a_rule_or_a_clean_error(text):
    rule = None
    with contextlib.suppress(ca.CellautoError):
        rule = ca.parse_rule(text)
    if rule is not None:
        assert ca.parse_rule(str(rule)) == rule
        assert rule.states >= 2
