"""Soups and what they leave: the kernel against `census`, and both against apgsearch."""

import hashlib
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cases, examples

import cellauto as ca
from cellauto._analysis.search.hauls import Haul, SoupSequence
from cellauto._analysis.search.proofs import why_no_ships
from cellauto._analysis.search.results import Findings
from cellauto._analysis.search.running import haul_of, haul_without_kernel
from cellauto._engines.soups import counting

KNOWN = cases("soups")


@dataclass(frozen=True)
class OneSeed(SoupSequence):
    seed: object = None

    def cells(self, numbers):
        return np.ascontiguousarray(self.seed.to_array()[None])


def findings_from(seed, rule="Life"):
    findings = Findings(OneSeed(ca.parse_rule(rule), seed=seed))
    findings.add(haul_of(findings.soups, range(1)))
    return findings


def counts(haul):
    return {code: seen.times for code, seen in haul.objects.items()}


@pytest.mark.parametrize("symmetry", KNOWN["symmetries"])
def test_a_soup_is_catagolues(symmetry):
    cells = ca.load_pattern(f"soup:{symmetry.lower()}:k_cellauto7").to_array()
    turns = (np.rot90(each, n).tolist() for each in (cells, cells.T) for n in range(4))
    digests = [hashlib.sha256(repr(turn).encode()).hexdigest()[:16] for turn in turns]
    assert min(digests) == KNOWN["symmetries"][symmetry]


@pytest.mark.slow
def test_the_census_of_life_is_apgsearchs():
    found = ca.search("Life", KNOWN["soups"], root=KNOWN["root"])
    theirs = {code: count for code, count in KNOWN["census"].items() if code[0] == "x"}
    assert found.census.keys() - {"yl384_59_32_32"} == theirs.keys()
    for code, count in theirs.items():
        assert abs(found.census[code] - count) <= 0.003 * count, code
    (puffer,) = (row for row in found.records() if row["kind"] == "puffer")
    assert (puffer["period"], puffer["speed"], puffer["count"]) == (384, "c/12 diagonal", 1)
    assert found.fates == {"die": 44, "settle": 19955, "grow": 1, "explode": 0, "linger": 0}


@pytest.mark.parametrize("rule", KNOWN["ships"])
@pytest.mark.slow
def test_ships_are_found_even_beside_an_explosion(rule):
    ship, speed = KNOWN["ships"][rule]
    found = ca.search(rule, 1000 if "S245" in rule else 60, root=KNOWN["root"], workers=1)
    (row,) = (row for row in found.records() if row["apgcode"] == ship)
    assert (found.ships[0], row["speed"], why_no_ships(ca.parse_rule(rule))) == (ship, speed, None)
    assert ca.identify(ship, rule).kind == "spaceship"


@pytest.mark.parametrize("rule", [*KNOWN["no_ships"], "B2/S01V", "345/45/4", "R2,C2,S5-9,B11-14"])
def test_no_ship_is_found_where_none_can_exist(rule):
    found = ca.search(rule, 30 if rule[0] == "B" else 3, workers=1)
    assert (found.ships, found.summary()["ships"]) == ([], "none can exist")


@pytest.mark.parametrize("rule", ["B3/S2", "B1/S1V", "B01/S1", "B2/S34H", "/2/3", "Bosco"])
def test_nothing_is_claimed_without_a_proof(rule):
    assert why_no_ships(ca.parse_rule(rule)) is None


@pytest.mark.parametrize(
    ("rule", "symmetry"),
    [
        ("Life", "C1"),
        ("Life", "D8_1"),
        ("Day & Night", "C2_4"),
        ("B36/S125", "C1"),
        ("B4/S23", "C1"),  # large still lifes, with gaps in their codes
        ("B2-a/S12", "D2_x"),
        ("B2o/S2m34H", "C1"),
        ("B013468/S02", "C1"),  # space flashes
        ("B0123478/S01234678", "C1"),  # and stays full
    ],
)
@pytest.mark.slow
def test_the_kernel_counts_as_census_does(rule, symmetry):
    soups = SoupSequence(ca.parse_rule(rule), symmetry, "x")
    haul = haul_of(soups, range(6))
    expected = sum((Counter(ca.census(soups.source(n), rule)) for n in range(6)), Counter())
    assert counts(haul) == expected != {}
    assert haul == haul_without_kernel(soups, range(6))


@pytest.mark.parametrize("rule", ["Seeds", "B38/S02367", "B45678/S2345"])
def test_both_paths_give_up_alike(rule):
    soups = SoupSequence(ca.parse_rule(rule))
    haul = haul_of(soups, range(2))
    assert haul == haul_without_kernel(soups, range(2))
    assert haul.fates == {"linger" if rule == "B45678/S2345" else "explode": 2}


_PLACED = st.tuples(
    st.sampled_from(["glider", "glider", "lwss", "hwss", "block", "pulsar", "pentadecathlon"]),
    *[st.integers(0, 6)] * 2,
    st.sampled_from([0, 90, 180, 270]),
)


@examples(25)
@given(st.lists(_PLACED, min_size=2, max_size=7, unique_by=lambda item: item[1:3]))
def test_scattered_ships_are_counted_only_once_they_can_meet_nothing(items):
    parts = [ca.load_pattern(n).rotated(turn).moved(101 * x, 100 * y) for n, x, y, turn in items]
    seed = parts[0]
    for part in parts[1:]:
        seed |= part
    assert counts(findings_from(seed).haul) == ca.census(seed)


def test_a_removed_ship_that_is_overtaken_is_put_back():
    lwss = ca.load_pattern("lwss")
    westward = lwss if ca.identify(lwss).displacement == (-2, 0) else lwss.flipped("x")
    seed = ca.load_pattern("glider") | westward.moved(600, 200)
    assert counts(findings_from(seed).haul) == ca.census(seed) != {"xq4_153": 1, "xq4_6frc": 1}


def test_a_full_cache_of_shapes_changes_nothing(monkeypatch):
    soups = SoupSequence(ca.parse_rule("Life"))
    expected = haul_of(soups, range(40))
    monkeypatch.setattr(counting, "_FIRST_RECORDS", 16)
    assert haul_of(soups, range(40)) == expected


@examples(10)
@given(st.sampled_from(["Life", "B36/S125", "Seeds"]), st.lists(st.integers(1, 29), unique=True))
def test_a_haul_is_the_same_however_it_is_shared_out(rule, cuts):
    soups, haul, ends = SoupSequence(ca.parse_rule(rule)), Haul(), [0, *sorted(cuts), 30]
    for first, last in zip(ends, ends[1:]):  # noqa: RUF007
        haul.add(haul_of(soups, range(first, last)))
    assert haul == haul_of(soups, range(30))


@pytest.mark.parametrize(("rule", "soups"), [("Life", 4), ("Rule 184", 1)])
def test_a_lifespan_is_true_to_within_a_stride_even_if_cells_are_conserved(rule, soups):
    for source, about in ca.search(rule, soups).longest.items():
        assert 0 <= about - ca.identify(source, rule).lifespan < 8


@pytest.mark.parametrize(
    ("name", "code", "kind"),
    [("gosper-glider-gun", "yl30_5", "gun"), ("blinker-puffer", "yl8_3_4_0", "puffer")],
)
def test_a_gun_or_puffer_is_cut_out_and_run_alone(name, code, kind):
    seed = ca.load_pattern(name) | ca.load_pattern("pulsar").moved(90, -60)
    findings = findings_from(seed)
    (row,) = (row for row in findings.records() if row["kind"] == kind)
    assert (row["apgcode"], findings.haul.fates) == (code, {"grow": 1})
    assert ca.identify(f"xp1_{findings.grower(code).cells}").kind == kind


@pytest.mark.parametrize(
    ("rule", "soups", "ship"),
    [
        ("Brian's Brain", 3, "xq1_03_3"),
        ("Bosco", 11, "xq6_gsvvvvvvsgz37foggof73"),
        ("Rule 184", 2, "xq1_1"),
    ],
)
def test_any_deterministic_rule_can_be_searched(rule, soups, ship):
    found = ca.search(rule, soups, workers=1)
    assert ship in found.ships
    for row in found.records():
        ca.Simulation(row["soup"], rule)
        if row["apgcode"][0] == "x":
            alone = ca.identify(row["apgcode"], rule)
            assert (alone.kind, alone.period) == (row["kind"], row["period"])
