"""Block, triangular, alternating, cyclic and other rules, against the programs that define them."""

import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import at_origin, cases, cli_json, examples, needs_golly, run_in_golly, simulate

import cellauto as ca
from cellauto._core.rule import neighbour_weights

KNOWN = cases("families")
SPELLINGS = sorted({case["rle"].split("rule = ")[1].split()[0].split(":")[0] for case in KNOWN})
SPELLINGS += [
    "Lenia R=5 T=4 m=0.3 s=0.1 b=1,1/2 kn=2 gn=2",
    "Lenia R=12 T=1 m=0.5 s=0.2 b=1 kn=3 gn=3",
    "Critters backwards=1",
    "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15/3",
    "Critters|Tron",
    "B4/S34L|B45/S3LV",
    "Life|R2,C2,S6-9,B7-8,NN",
    "Rule 30|W1436965290R2",
    "B2/S34HSuper",
    "B2-a/S12Investigator",
    "WeightedGen,C4,SW0;2;1;1,PW1;2;1;2;2;1;2;1,RS4;6,RB5;7",
    "RulesTable,2,1,1,0,1,2,0,0,0,0,0,0,0,2,1,0,1,2,2,0,0,0,0,1,0,2,0,1",
    "B4/S3456L synchrony=0.5",
]


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: case["id"])
@pytest.mark.slow
def test_known_answers(case):
    sim = ca.Simulation(case["rle"], engine="convolution").advance(case["generations"])
    assert at_origin(sim.pattern) == at_origin(ca.load_pattern(case["final"]))


@pytest.mark.parametrize("text", SPELLINGS)
@pytest.mark.slow
def test_a_rule_is_explained_saved_and_stepped_alike_on_every_path(text):
    rule = ca.parse_rule(text)
    assert ca.parse_rule(str(rule)) == ca.parse_rule(text.lower().replace(",", ", ")) == rule
    assert len(cli_json("explain", text)["description"]) > 80
    height = 1 if rule.one_dimensional else 18
    seed = ca.soup(22, height, states=rule.states)
    for grid in (ca.Grid(22, height), ca.Grid(71, height + 3 * (height > 1), "dead"), None):
        start = ca.Simulation(seed, rule, grid, "convolution").advance(1)
        again = ca.load_pattern(start.pattern.to_rle())
        expected = start.advance(6).pattern
        for path in ("numpy", "kernels"):
            assert simulate(again, path).advance(6).pattern == expected, (grid, path)


_DIGITS = st.text("0123456789XYZ", max_size=6)
_BLOCKS = st.lists(st.integers(0, 15), min_size=16, max_size=16)
_RULES = st.one_of(
    _BLOCKS.map(lambda entries: "M" + ",".join(map(str, entries))),
    st.builds("{}/{}/{}L".format, _DIGITS, _DIGITS, st.integers(2, 4)),
    st.builds("B{}/S{}|B{}/S{}".format, *[st.text("012345678", max_size=4)] * 4),
    st.builds("R{}/T{}/C{}/NN".format, *[st.integers(2, 4)] * 3),
    st.builds("C{}K3R{}".format, st.integers(0, 3**7 - 1), st.integers(1, 3)),
    st.builds("W{}R2".format, st.integers(0, 2**32 - 1)),
    st.builds("NW{},NN{},ME{},HI{},RS0,RS3,RB2".format, *[st.integers(-3, 4)] * 4),
    st.builds("Lenia R={} m=0.{} s=0.05 gn={}".format, st.integers(2, 6), *[st.integers(1, 3)] * 2),
)  # fmt: skip


@examples(30)
@given(_RULES, st.integers(0, 99), st.sampled_from([2, 8, 66, 130]), st.integers(1, 9))
@pytest.mark.slow
def test_simd_equals_the_reference(text, seed, width, generations):
    rule = ca.parse_rule(text)
    grid = ca.Grid(width, 1 if rule.one_dimensional else 12)
    soup = ca.soup(grid.width, grid.height, random_seed=seed, states=rule.states)
    sims = (simulate(soup, path, rule=rule, grid=grid) for path in ("convolution", "kernels"))
    assert np.array_equal(*(sim.advance(generations).to_array() for sim in sims))


@examples(200)
@given(
    st.sampled_from(SPELLINGS),
    st.integers(0, 60),
    st.integers(0, 3),
    st.text("019,;/|=-LXRmk ", max_size=3),
)
def test_damaged_text_is_a_rule_or_a_clean_error(text, place, length, inserted):
    place, rule = place % len(text), None
    with contextlib.suppress(ca.CellautoError):
        rule = ca.parse_rule(text[:place] + inserted + text[place + length :])
    assert rule is None or ca.parse_rule(str(rule)) == rule


@pytest.mark.parametrize("name", ["Critters", "BBM", "HPP Gas", "Tron"])
@pytest.mark.parametrize("generations", [20, 21])
def test_a_reversible_rule_runs_back_to_its_seed(name, generations):
    seed = ca.soup(12, 12).moved(3, -2)
    sim = ca.Simulation(seed, name).advance(generations)
    sim.rule = f"{name} backwards=1"
    assert sim.pattern != seed == sim.advance(generations).pattern


def test_names_that_were_taken_keep_their_meaning(tmp_path, monkeypatch):
    (tmp_path / "Nobili32.rule").write_text(
        "@RULE Nobili32\n@TABLE\nn_states:3\nneighborhood:vonNeumann\n"
        "symmetries:none\n1,0,0,0,0,2\n"
    )
    monkeypatch.chdir(tmp_path)
    assert (ca.parse_rule("Nobili32").states, ca.parse_rule("Hutton32").states) == (3, 32)
    assert ca.parse_rule("W30R1") == ca.parse_rule("Rule 30")


@needs_golly
@pytest.mark.parametrize("rule", ["Nobili32", "Hutton32"])
def test_von_neumanns_variants_on_many_neighbourhoods(rule, tmp_path):
    start = ca.Simulation(ca.soup(300, 300, 0.85, states=32), rule, engine="convolution")
    ca.save_pattern(start.pattern, tmp_path / "in.rle")
    theirs = run_in_golly(tmp_path / "in.rle", 1, tmp_path / "out.rle", "JvN")
    assert np.array_equal(start.advance(1).to_array(), theirs.to_array())


@pytest.mark.parametrize("name", ["orbium", "paraptera", "synptera", "ferrokronium"])
@pytest.mark.slow
def test_a_creature_keeps_the_mass_that_it_has_in_floating_point(name):
    sim = ca.Simulation(name, grid=(96, 96))
    values = dict(part.split("=") for part in str(sim.rule).split()[1:])
    m, s, kernel = float(values["m"]), float(values["s"]), neighbour_weights(sim.rule)
    spread = np.pad(kernel / kernel.sum(), (0, 96 - len(kernel)))
    spectrum = np.fft.rfft2(np.roll(spread, -(len(kernel) // 2), (0, 1)))
    world, masses = sim.to_array() / 255, []
    for _ in range(100):
        mean = np.fft.irfft2(np.fft.rfft2(world) * spectrum)
        world = np.clip(
            world + (2 * np.maximum(0, 1 - (mean - m) ** 2 / 9 / s**2) ** 4 - 1) / 10, 0, 1
        )
        masses.append((world.sum(), sim.advance(1).to_array().sum() / 255))
    theirs, ours = np.mean(masses[50:], axis=0)
    assert ours == pytest.approx(theirs, rel=0.02) and ours > 70


@pytest.mark.parametrize(
    ("game", "rule", "cells", "expected", "states"),
    [
        ("Vote for Life", "46789", "AB", "B4678/S35678", [1, 1]),
        ("Life", "23/3", "AC", "B3/S23", [1, 1]),
        ("Cyclic CA", "R1/T3/C3/NM", "AB", "R1/T3/C3/NM", [1, 2]),
        ("Margolus", "MS,D0" + ";1" * 15, "AB", "M0" + ",1" * 15 + "/3", [1, 2]),
        ("Weighted Life", "NW0,HI3", "AB", "NW0,NN1,NE1,WW1,ME0,EE1,SW1,SS1,SE1,HI3", [1, 2]),
        ("Rules table", "1,0,0,0,1", "AB", "RulesTable,1,0,0,0,1" + ",0" * 28, [1, 2]),
    ],
)  # fmt: skip
def test_mcells_games(game, rule, cells, expected, states):
    pattern = ca.load_pattern(f"#MCell 4.00\n#GAME {game}\n#RULE {rule}\n#L {cells}\n")
    assert (pattern.rule, pattern.to_array().tolist()) == (expected, [states])


@pytest.mark.parametrize("start", ["RulesTable,1,0,0,", "WeightedGen,C3,RS", "NW1,RB"])
@pytest.mark.parametrize("numbers", ["2-1", "9" * 5000], ids=["range", "huge"])
def test_a_bad_number_in_an_mcell_game_is_a_clean_error(start, numbers):
    with pytest.raises(ca.CellautoError, match=r"expected .*a number"):
        ca.parse_rule(start + numbers)


def test_a_wall_holds_its_block_still():
    sim = ca.Simulation([[1, 2, 1, 0], [0, 0, 0, 0]], "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15/3")
    assert list(sim.advance(1).pattern.cells()) == [(0, 0, 1), (1, 0, 2), (3, 1, 1)]


def test_an_mcell_file_without_a_game_keeps_the_states_that_its_rule_has():
    assert ca.load_pattern("#MCell 4.20\n#RULE 345/2/4\n#L ABC").to_array().tolist() == [[1, 2, 3]]


def test_a_cyclic_rules_soup_has_all_its_states(here):
    ca.run_experiment(
        {"seed": "soup", "rule": "R1/T1/C5/NN", "grid": 16, "outputs": "a.npy", "generations": 0}
    )
    assert np.load("a.npy").max() == 4
