"""Files mean the same in LifeViewer, Golly and MCell as here, or else we say so."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from support import at_origin, cli, cli_json

import cellauto as ca
from cellauto._patterns.loading import pattern_from_bytes
from cellauto._rules.catalogue import named_rules

pytestmark = pytest.mark.usefixtures("here")

PARITY_RULES = [
    *("BBM", "Critters", "Critters backwards=1", "Sand", "BBM|HPP Gas", "Life|B36/S125"),
    *("B4/S3456L", "B456/S34LV", "345/3/4L", "B01/S1LE", "B045/S23L", "R2,C2,S5-12,B6-9,NL"),
]
NAMESAKES = [
    (name, entry, theirs) for entry in named_rules() for name, theirs in entry.namesakes.items()
]


def saved(pattern, name="p.rle"):
    ca.save_pattern(pattern, name)
    return Path(name).read_text()


def without_comments(text):
    return "".join(line for line in text.splitlines(True) if not line.startswith("#"))


def facts(pattern):
    return list(pattern.cells()), pattern.rule, pattern.grid, pattern.generation, pattern.background


@pytest.mark.parametrize("rule", PARITY_RULES)
@pytest.mark.parametrize("generation", [0, 1])
@pytest.mark.parametrize("place", [(0, 0), (1, 0), (0, -1), (-3, 10**20 + 1)])
@pytest.mark.slow
def test_rle_runs_the_same_without_its_position_and_generation(rule, generation, place):
    sim = ca.Simulation(ca.soup(7, 6, random_seed=2).moved(*place), rule).advance(generation)
    text = saved(sim.pattern)
    assert facts(ca.load_pattern("p.rle")) == facts(sim.pattern)
    theirs = ca.Simulation(without_comments(text))
    for _ in range(4):
        ours = sim.advance(1).pattern
        assert np.array_equal(stored(theirs.advance(1).pattern), stored(ours))


def stored(pattern):
    """Which cells differ from the background, cropped to their box."""
    return pattern.to_array() ^ np.uint8(pattern.background)


@pytest.mark.parametrize("rule", ["BBM", "Critters", "B456/S34LV", "Life|B36/S125"])
@pytest.mark.parametrize("generation", [0, 1])
@pytest.mark.parametrize("size", [(8, 8), (10, 10), (10, 8)])
@pytest.mark.parametrize("margin", [0, 2, 3])
def test_a_torus_runs_the_same_but_for_a_roll(rule, generation, size, margin):
    seed = ca.soup(size[0] - margin, size[1] - margin, random_seed=1).moved(margin, margin)
    sim = ca.Simulation(seed, rule, size).advance(generation)
    text = saved(sim.pattern)
    assert facts(ca.load_pattern("p.rle")) == facts(sim.pattern)
    theirs = ca.Simulation(without_comments(text)).advance(4).to_array()
    ours = sim.advance(4).to_array() ^ np.uint8(rule == "Critters" and generation)
    assert any(np.array_equal(np.roll(theirs, roll, (0, 1)), ours) for roll in np.ndindex(10, 10))


@pytest.mark.parametrize("grid", [ca.Grid(8, 10, "dead"), ca.Grid(8, None)], ids=str)
@pytest.mark.parametrize("rule", ["Critters", "B456/S34LV", "BBM|HPP Gas"])
@pytest.mark.parametrize("generation", [0, 1])
def test_other_grids_come_back_exactly(grid, rule, generation):
    pattern = ca.Simulation(ca.soup(8, 8), rule, grid).advance(generation).pattern
    assert facts(ca.load_pattern(saved(pattern))) == facts(pattern)


def test_a_torus_is_rolled_off_the_first_column_which_lifeviewer_drops():
    text = saved(ca.Simulation(ca.Pattern.from_array([[1]]), "BBM", (8, 8)).pattern)
    assert text.startswith("#CXRLE Pos=-2,-2\n#C cellauto rolled-x 2\n#C cellauto rolled-y 2\n")


def test_dead_edges_that_lifeviewer_cannot_match_are_noted_in_the_file():
    sim = ca.Simulation(ca.soup(2, 2).moved(4, 4), "BBM", ca.Grid(12, 12, "dead"))
    assert "LifeViewer" not in saved(sim.pattern)
    assert "#C LifeViewer cannot" in saved(sim.advance(1).pattern)


def test_an_unpadded_file_at_an_odd_generation_keeps_its_rule():
    pattern = ca.load_pattern("#CXRLE Pos=1,0 Gen=1\nx = 1, y = 1, rule = B3/S23|B2/S\no!")
    assert facts(pattern) == ([(1, 0, 1)], "B3/S23|B2/S", None, 1, 0)


@pytest.mark.parametrize(
    ("rule", "spelling"),
    [("B4/S3456L", "R1,C2,S3-6,B4,NL"), ("/3X/4L", "R1,C4,S,B3,10,NL"), ("B1/S2LE", "B1/S2LE")],
)
def test_triangular_rules_are_spelt_as_golly_reads_them(rule, spelling):
    assert f"rule = {spelling}\n" in saved(ca.Simulation("o!", rule).pattern)
    assert ca.load_pattern("p.rle").rule == rule


@pytest.mark.parametrize(
    ("name", "rule", "message"),
    [
        ("p.mc", "B013/S2", "cannot open p.mc.* B0 .*Use .rle"),
        ("p.mc.gz", "B01e/S2:T12,12", "cannot open p.mc.* B0 .*Use .rle"),
        ("p.mc", "2/02/3", "Generations rule with B0"),
        ("p.mc", "Bosco", "Larger than Life.*Use .rle"),
        ("p.mc", "R1,C2,S1,B1,NX", "Larger than Life.*Use .rle"),
        ("p.mc", "B4/S3456L", "triangular.*Use .rle"),
        ("p.rle", "B4/S3456L:T12,0", "triangular rules only on"),
    ],
)
def test_what_golly_cannot_open_is_said(name, rule, message):
    pattern = ca.Simulation(ca.soup(10, 10), rule).pattern
    with pytest.warns(ca.CellautoWarning, match=message):
        ca.save_pattern(pattern, name)
    assert facts(ca.load_pattern(name)) == facts(pattern)


@pytest.mark.parametrize("rule", ["B0123478/S01234678:T12,12", "345/2/4", "R1,C2,S2-3,B3,NM"])
def test_what_golly_opens_is_saved_in_silence(rule):
    with warnings.catch_warnings(action="error"):
        ca.save_pattern(ca.Simulation(ca.soup(10, 10), rule).pattern, "p.mc")


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("B4/S3456L:T10,10", "#C Golly cannot"),
        ("R2,C2,S5-12,B6-9,NL:T10,10", "#C LifeViewer cannot"),
    ],
)
def test_where_golly_and_lifeviewer_disagree_the_file_says_which_it_suits(rule, words):
    pattern = ca.Simulation(ca.soup(10, 10), rule).pattern
    text = saved(pattern)
    assert words in text
    assert f"rule = {rule}" in text
    assert facts(ca.load_pattern(text)) == facts(pattern)


def under(rule):
    Path("p.rle").write_text(f"x = 3, y = 1, rule = {rule}\n3o!\n")
    return "p.rle"


@pytest.mark.parametrize(("name", "entry", "theirs"), NAMESAKES, ids=[n[0] for n in NAMESAKES])
def test_an_ambiguous_nickname_is_refused_with_both_spellings(name, entry, theirs):
    with pytest.raises(ca.CellautoError, match="ambiguous") as refusal:
        ca.load_pattern(under(name.upper()))
    ours = str(refusal.value).partition("it is ")[2].partition(" in cellauto")[0]
    assert theirs in str(refusal.value)
    assert ca.load_pattern(under(ours)).rule == str(ca.parse_rule(entry.name))
    assert ca.load_pattern(under(theirs)).rule == str(ca.parse_rule(theirs))


@pytest.mark.parametrize("rule", ["Bugs:T20,20", "Life|Land Rush", "InverseLifeHistory"])
def test_a_nickname_is_found_inside_a_longer_rule(rule):
    with pytest.raises(ca.CellautoError, match="ambiguous"):
        ca.load_pattern(under(rule))


@pytest.mark.parametrize("rule", ["B3567/S15678", "Bugs"])
def test_a_given_rule_settles_a_nickname(rule):
    sim = ca.Simulation(under("Bugs:T20,20"), rule)
    assert (sim.rule, sim.grid, sim.population) == (ca.parse_rule(rule), ca.Grid(20, 20), 3)
    assert cli_json("run", "p.rle", "--rule", rule, "-n", 0)
    assert cli("run", "p.rle", "-n", 0).exit_code == 2


def test_the_rule_on_screen_does_not_settle_a_nickname():
    with pytest.raises(ca.CellautoError, match="ambiguous"):
        pattern_from_bytes(Path(under("Bugs")).read_bytes(), "", ca.Rule("Life"), overrides=False)


def test_a_rule_file_of_the_same_name_settles_a_nickname():
    table = "@RULE Bugs\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:none\n"
    assert ca.Simulation(f"x = 1, y = 1, rule = Bugs\no!\n{table}").rule.states == 3
    Path("Bugs.rule").write_text(table)
    assert ca.Simulation(under("Bugs")).rule.states == 3


@pytest.mark.parametrize("name", [name for name, _, _ in NAMESAKES])
def test_our_own_files_are_never_ambiguous(name):
    rule = ca.parse_rule(name)
    sim = ca.Simulation("o!", rule, ca.Grid(24, 1 if rule.one_dimensional else 24))
    assert ca.load_pattern(saved(sim.pattern)).rule == str(rule)


def mcell(*diversities):
    lines = "".join(f"#DIV {each}\n" for each in diversities)
    return f"#MCell 4.20\n#GAME Life\n#RULE 23/3\n{lines}#L 3A\n"


@pytest.mark.parametrize("name", ["NOISE", "BHOLE", "SNOVA", "STRIN"])
def test_active_mcell_diversities_are_refused(name):
    with pytest.raises(ca.CellautoError, match=r"line 5: #DIV .* delete"):
        ca.load_pattern(mcell("#SYSTEM,act=1", f"#{name},act=1,x=0"))


@pytest.mark.parametrize(
    "diversities",
    [("#SYSTEM,act=0", "#NOISE,act=1,cycl=1"), ("#SYSTEM,act=1", "#NOISE,act=0,cycl=1")],
)
def test_inactive_mcell_diversities_change_nothing(diversities):
    assert at_origin(ca.load_pattern(mcell(*diversities))) == at_origin(ca.load_pattern("3o!"))
