"""Rules as papers and Mathematica spell them."""

import numpy as np
import pytest
from support import cli

import cellauto as ca

BBM = "0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15"


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("2 / 5 / 4 / n", "R2/T5/C4/NN"),
        ("1/3/3/NM:T9,9", "R1/T3/C3/NM:T9,9"),
        ("2/4/5/M/GH", "R2/T4/C5/NM/GH"),
        (BBM.replace(",", ";"), "BBM"),
        (BBM.replace(",", " "), "BBM"),
        (f"[{BBM}]", "BBM"),
        (f"{{{BBM}}} backwards=1", "BBM backwards=1"),
        ("{224,{2,{{2,2,2},{2,1,2},{2,2,2}}},{1,1}}:T9,9", "Life:T9,9"),
        ("{942, {2, {{0, 2, 0}, {2, 1, 2}, {0, 2, 0}}}, {1, 1}}", "B14/S01234V"),
        ("{976, {2, 1}, {1, 1}} noise=0.1", "B4678/S35678 noise=0.1"),
    ],
)
def test_spellings(text, same_as):
    assert ca.parse_rule(text) == ca.parse_rule(same_as)


def test_wolframs_weights_lie_as_on_screen():
    seed = ca.Pattern.from_array(np.ones((1, 1)))
    sim = ca.Simulation(seed, "{2, {2, {{0, 0, 1}, {0, 0, 0}, {0, 0, 0}}}, {1, 1}}")
    assert list(sim.advance(1).pattern.cells()) == [(-1, 1, 1)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1/9/3/M", "threshold must be from 1 to 8"),
        (BBM[:-3], "16 entries, and this has 15"),
        ("{1024, {2, 1}, {1, 1}}", r"below 2\^10"),
        ("{976, {3, 1}, {1, 1}}", "only with 2 states"),
        ("{976, {2, 1}, {2, 2}}", "only at the range"),
        ("{976, {2, 1}}", "is like"),
        ("{30, 2, 1}", "is like"),
    ],
)
def test_mistakes_are_named(text, words):
    with pytest.raises(ca.CellautoError, match=words):
        ca.parse_rule(text)


@pytest.mark.parametrize(("quote", "exit_code"), [('"', 0), ("", 2)])
def test_in_yaml_wolframs_code_needs_quotes(quote, exit_code, here):
    (here / "a.yaml").write_text(f"seed: glider\nrule: {quote}{{976, {{2, 1}}, {{1, 1}}}}{quote}\n")
    result = cli("run", "a.yaml")
    assert result.exit_code == exit_code
    assert ("in quotes" in result.stderr) == bool(exit_code)
