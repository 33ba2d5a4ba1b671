"""The range of rules in which a pattern works."""

import pytest

import cellauto as ca
from cellauto._rules.nearby import rules_around


@pytest.mark.parametrize(
    ("name", "ends"),
    [
        ("glider", ("B3/S23", "B3678/S0235678")),
        ("block", ("B/S3", "B345678/S012345678")),
        ("gosper-glider-gun", ("B3/S23", "B38/S238")),
        ("r-pentomino", None),
    ],
)
def test_published_ranges(name, ends):
    assert ca.identify(name).rule_range == ends


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ("xq4_6frc", "Life"),
        ("xq4_153", "B3/S2-i34q"),
        ("xq1_03_3", "Brian's Brain"),
        ("xp2_3", "B2/S34H"),
        ("xp2_104", "B017/S1"),
        ("xq6_gsvvvvvvsgz37foggof73", "Bosco"),
    ],
)
def test_it_works_at_both_ends_and_no_further(code, rule):
    found = ca.identify(code, rule)

    def phases(other):
        sim = ca.Simulation(code, other, engine="convolution")
        return [
            (list(sim.advance(1).pattern.cells()), sim.pattern.background)
            for _ in range(found.period)
        ]

    expected, (least, most) = phases(rule), found.rule_range
    assert phases(least) == phases(most) == expected
    if rule in ("Life", "B2/S34H", "B017/S1"):
        for other in rules_around(ca.parse_rule(rule)):
            low, own, high = (set(digits(r)) for r in (least, other, most))
            assert (phases(other) == expected) == (low <= own <= high), other


def digits(rule):
    return [(side, digit) for side, part in enumerate(rule.split("/")) for digit in part]
