"""`cellauto search` and `ca.search`: their files, going on from them, and Conway's test."""

import base64
import csv
import json
import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from support import PROGRAM, STORED, cli, cli_json, frames_of, needs_posix

import cellauto as ca
from cellauto._analysis.search import many_rules

pytestmark = pytest.mark.usefixtures("here")
FEW = "Life", "Morley", "Seeds", "B3/S", "B3/S2"


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def files(stem):
    return [Path(stem + suffix).read_bytes() for suffix in (".csv", ".search.json")]


def test_each_find_has_a_soup_that_leaves_it():
    found = cli_json("search", "Life", "--soups", "1e2", "--root", "k mine:", "-o", "finds.csv")
    assert {row["apgcode"]: int(row["count"]) for row in rows("finds.csv")} == found["census"]
    for row in found["records"][-3:]:
        assert row["apgcode"] in cli_json("identify", row["soup"])["census"]
    printed = cli("search", "Life", "--soups", 100).stdout
    assert re.search(r"spaceship +xq4_153 +glider +4 +c/4 diagonal", printed)
    assert "Conway's test: passes" in printed
    assert "fails, as it needs a ship" in cli("search", "Day & Night", "--soups", 100).stdout
    assert "names a find" in cli("identify", "yl30_5").stderr


@pytest.mark.parametrize(("rule", "few", "more"), [("Morley", 100, 300), ("Bosco", 2, 4)])
def test_it_goes_on_to_more_soups_and_ends_as_one_run_does(rule, few, more):
    whole = ca.search(rule, more, output="whole.csv", workers=1)
    ca.search(rule, few, output="parts.csv", workers=2 if rule == "Morley" else 1)
    again = ca.search(rule, more, output="parts.csv", workers=2)
    assert (again.resumed, again.records()) == (few, whole.records())
    assert files("parts") == files("whole")


@needs_posix
@pytest.mark.slow
def test_after_a_kill_the_same_command_goes_on():
    ca.search("B3/S2", 1)  # compiles
    process = subprocess.Popen([*PROGRAM, "search", "B3/S2", "--soups", "1e9", "-o", "a.csv"])
    while process.poll() is None and not Path("a.csv").exists():
        time.sleep(0.01)
    process.kill()
    process.wait()
    done = sum(json.loads(files("a")[1])["fates"].values())
    assert ca.search("B3/S2", done + 10, output="a.csv").resumed == done > 0
    ca.search("B3/S2", done + 10, output="whole.csv")
    assert files("a") == files("whole")


@pytest.mark.slow
def test_a_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        for rules in ("Life", ["Life", "Seeds"]):
            here, there = (
                ca.search(rules, 50, scheduler=s) for s in (None, cluster.scheduler_address)
            )
            assert here.records() == there.records()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Seeds"], "its rule is 'B3/S23', and this one's is 'B2/S'"),
        (["Life", "--root", "other"], "its root is 'cellauto'"),
        (["Life", "--symmetry", "C2_4"], "its symmetry is 'C1'"),
        (["Life", "--soups", "9"], "already counts 10 soups"),
        (["Life", "Seeds"], "not a file of search results for many rules"),
    ],
)
def test_another_search_leaves_a_table_alone(arguments, message):
    ca.search("Life", 10, output="a.csv")
    before, result = files("a"), cli("search", *arguments, "-o", "a.csv")
    assert (result.exit_code, files("a")) == (2, before)
    assert message in result.stderr


def test_a_record_left_behind_does_not_cost_another_table():
    ca.search("Life", 10, output="a.csv")
    noted = (
        Path("a.csv").read_text().replace("format\n", "format,notes\n").replace(",1\n", ",1,mine\n")
    )
    Path("a.csv").write_text(noted)
    with pytest.raises(ca.CellautoError, match="'notes' would be lost"):
        ca.search("Life", 20, output="a.csv")
    Path("a.csv").unlink()
    ca.search(["Life"], 10, root="007", output="a.csv")
    with pytest.raises(ca.CellautoError, match="a search of many rules"):
        ca.search("Life", 20, output="a.csv")
    Path("a.csv").write_text(Path("a.csv").read_text().replace(",007,", ",7,"))
    assert ca.search(["Life"], 10, root="007", output="a.csv").resumed == 1


def test_a_lost_or_damaged_record_is_reported():
    ca.search("Life", 10, output="a.csv")
    whole, record = files("a"), Path("a.search.json")
    for content, message in [
        (whole[1][:50], "is damaged"),
        (b"[]", "is damaged"),
        (whole[1].replace(b'"die"', b'"dye"'), "is damaged"),
        (whole[1].replace(b'"format": 1', b'"format": 2'), "from a later cellauto"),
    ]:
        record.write_bytes(content)
        with pytest.raises(ca.CellautoError, match=message):
            ca.search("Life", 10, output="a.csv")
    record.unlink()
    with pytest.raises(ca.CellautoError, match="from another search"):
        ca.search("Seeds", 10, output="a.csv")
    with pytest.warns(ca.CellautoWarning, match="run again"):
        ca.search("Life", 10, output="a.csv")
    assert files("a") == whole
    Path("a.csv").unlink()
    assert ca.search("Seeds", 2, output="a.csv").resumed == 0


def test_a_function_is_known_by_what_it_does():
    def with_survival(counts):
        return lambda cell, neighbours: sum(neighbours) in (counts if cell else (3,))

    found = ca.search(with_survival((2, 3)), 20, output=["a.csv", "a.html"])
    assert found.census == ca.search("Life", 20).census
    with pytest.raises(ca.CellautoError, match="has changed since"):
        ca.search(with_survival((2,)), 30, output="a.csv")


def test_stored_searches_go_on():
    for name in ("search-1.csv", "search-1.search.json", "search-rules-1.csv"):
        shutil.copy(STORED / name, name)
    found = ca.search("Morley", 150, output="search-1.csv")
    assert (found.resumed, found.records()) == (100, ca.search("Morley", 150).records())
    assert ca.search([*FEW, "HighLife"], 100, output="search-rules-1.csv", workers=1).resumed == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Forest Fire"], "a search needs a certain future"),
        (["SIR", "Ising"], "a search needs a certain future"),
        (["B3/S23:T20,20"], "Leave out :T20,20"),
        (["life-lik"], "Did you mean"),
        (["Life", "--symmetry", "D8"], "--symmetry: unknown symmetry 'D8'. The symmetries are C1"),
        (["Rule 30", "--symmetry", "D8_1"], "one-dimensional"),
        (["Life", "--soups", "0"], "--soups"),
        (["Life", "--soups", "1e13"], "past the limit"),
        (["Life", "--root", "a\nb"], "--root: expected one line"),
        (["Life", "-o", "a.gif"], "a search writes a .csv or an .html page"),
        (["isotropic"], "Add a sample"),
    ],
)
def test_what_cannot_be_searched_is_refused(arguments, message):
    result = cli("search", *arguments)
    assert (result.exit_code, list(Path().iterdir())) == (2, [])
    assert message in result.stderr


@pytest.mark.slow
def test_the_page_plays_each_find_and_keeps_text_as_text():
    found = ca.search("Morley", 100, root="<b>$x", output="finds.html")
    page = Path("finds.html").read_text()
    cards = re.findall(r"<article.*?</article>", page, re.DOTALL)
    assert "<b>" not in page and "http" not in page and len(cards) == len(found.census)
    for card in cards:
        code = re.search("<code>(.*?)</code>", card)[1]
        (row,) = (row for row in found.records() if row["apgcode"] == code)
        alone = ca.identify(re.search("<code>(#CXRLE.*?)</code>", card, re.DOTALL)[1])
        assert (alone.kind, alone.period) == (row["kind"], row["period"])
        assert alone.rule_range[0] in card
        if code[0] == "x" and (lifespan := found.longest.get(row["soup"])):
            assert f"-n {lifespan + 8} " in card
        Path("find").write_bytes(base64.b64decode(re.search('base64,(.*?)"', card)[1]))
        assert row["period"] % len(frames_of("find")) == 0
        assert (len(frames_of("find")) > 1) == (row["kind"] != "still-life")
    assert cli("replay", "finds.html", "-o", "again.html").exit_code == 0
    assert files("again") == files("finds")


def test_many_rules_get_a_row_each_and_conways_test():
    found = ca.search(list(FEW), 400, output="rules.csv", workers=1)
    life, morley, seeds, never, dull = found.records()
    assert found.passing == ["B3/S23", "B368/S245"]
    assert (life["ship"], morley["ship_speed"], seeds["explode"]) == ("xq4_153", "c/7 diagonal", 1)
    assert (never["ships"], dull["ships"]) == ("none can exist", "none found in 400 soups")
    assert life.items() >= ca.search("Life", 400).summary().items()
    assert [row["conway"] for row in rows("rules.csv")] == ["yes", "yes", "no", "no", "no"]

    whole = Path("rules.csv").read_bytes()
    Path("rules.csv").write_bytes(whole[:-9])
    again = ca.search(list(FEW), 400, output="rules.csv", workers=1)
    assert (again.resumed, again.records()) == (4, found.records())
    assert Path("rules.csv").read_bytes() == whole
    assert ca.search(["B3/S2"], 500, output="rules.csv").resumed == 0
    assert [row["soups"] for row in rows("rules.csv")] == ["400"] * 4 + ["500"]
    with pytest.raises(ca.CellautoError, match="line 2: this is from another search: its root"):
        ca.search(list(FEW), 400, root="b", output="rules.csv")


def test_an_experiment_file_describes_a_search():
    Path("s.yaml").write_text(
        "search: {rules: [B3/S2..B3/S23, SIR], soups: 20, symmetry: c2_4}\noutputs: rules.csv\n"
    )
    result = cli("search", "s.yaml", "--workers", 1)
    assert "left out" in result.stderr and "of 2 rules" in result.stdout
    assert [row["symmetry"] for row in rows("rules.csv")] == ["C2_4"] * 2
    assert "cellauto search" in cli("run", "s.yaml").stderr


@pytest.mark.slow
def test_the_atlas_filters_by_conways_test(new_page):
    from playwright.sync_api import expect

    ca.search(["Life", "Seeds", "B3/S", "B3/S2"], 20, output="atlas.html", workers=1)
    page = new_page(Path("atlas.html").resolve().as_uri())
    shown = page.locator("#rows tr td:first-child")
    expect(page.locator("#rows")).to_contain_text("none found in 20 soups")
    expect(page.locator("#rows")).to_contain_text("none can exist")
    page.get_by_label("Has a ship").check()
    expect(shown).to_have_text(["B3/S23", "B2/S"])
    page.get_by_label("Passes Conway's test").check()
    expect(shown).to_have_text(["B3/S23"])
    expect(page.locator("#ships img")).to_have_count(1)


def test_compare_shows_the_test_and_the_ship_beside_each_verdict():
    small = "--size", 16, "--soups", 1, "-n", 8
    printed = cli("compare", "Morley", "Replicator", "SIR", *small, "-o", "r.html").stdout
    assert re.search(r"Morley +\w+ +passes .* xq7_137, c/7 diagonal", printed)
    assert re.search(r"Replicator +\w+ +fails .* none can exist", printed)
    table = re.search('(?s)<table id="conway">.*?</table>', Path("r.html").read_text())[0]
    assert (table.count("data:image/gif"), table.count("passes")) == (1, 1)
    life, chancy = cli_json("compare", "Life", "SIR", *small)
    assert (life["search"]["conway"], chancy["search"]) == (True, None)


@pytest.mark.parametrize(
    ("symmetry", "shape", "copies"),
    [
        ("C1", (20, 30), 1),
        ("C2_2", (20, 29), 2),
        ("C4_1", (19, 19), 4),
        ("D2_+1", (19, 30), 2),
        ("D2_x", (20, 20), 2),
        ("D4_x4", (20, 20), 4),
        ("D8_1", (19, 19), 8),
    ],
)
def test_a_seeds_soup_can_have_a_symmetry(symmetry, shape, copies):
    seed = {"soup": {"size": [30, 20], "symmetry": symmetry, "states": 3, "density": 0.6}}
    ca.run_experiment({"seed": seed, "rule": "/2/3", "generations": 0, "outputs": ["a.rle"]})
    cells = ca.load_pattern("a.rle").to_array()
    turns = [np.rot90(each, n) for each in (cells, cells.T) for n in range(4)]
    assert (cells.shape, sum(np.array_equal(turn, cells) for turn in turns)) == (shape, copies)
    assert cells.max() == 2 and 0.45 < np.mean(cells > 0) < 0.75


@pytest.mark.parametrize("source", ["soup:C1", "soup:C3:text", "soup:C1:"])
def test_a_soups_source_needs_a_symmetry_and_a_text(source):
    with pytest.raises(ca.CellautoError, match="symmetr"):
        ca.load_pattern(source)


def stop_at_the_second_rule(monkeypatch):
    real, calls = many_rules._search_rule, []

    def search_rule(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(many_rules, "_search_rule", search_rule)


def test_more_soups_replace_a_table_only_when_every_rule_has_them(monkeypatch):
    rules = ["Life", "HighLife", "B3/S"]
    ca.search(rules, 2, output="a.csv", workers=1)
    before = Path("a.csv").read_bytes()
    stop_at_the_second_rule(monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        ca.search(rules, 5, output="a.csv", workers=1)
    assert Path("a.csv").read_bytes() == before
    assert ca.search(rules, 5, output="a.csv", workers=1).resumed == 1
    ca.search(rules, 5, output="b.csv", workers=1)
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "b.csv"]


def test_a_search_of_other_rules_takes_up_a_stopped_ones_rows_once(monkeypatch):
    ca.search(["Life", "HighLife", "B3/S"], 2, output="a.csv", workers=1)
    stop_at_the_second_rule(monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        ca.search(["Life", "HighLife", "B3/S"], 4, output="a.csv", workers=1)
    ca.search(["B3/S"], 2, output="a.csv", workers=1)
    soups = sorted((row["rule"], row["soups"]) for row in rows("a.csv"))
    assert soups == [("B3/S", "2"), ("B3/S23", "4"), ("B36/S23", "2")]


@needs_posix
def test_a_second_search_on_one_file_is_refused_and_a_killed_one_blocks_nothing():
    first = subprocess.Popen([*PROGRAM, "search", "Life", "--soups", "1e9", "-o", "a.csv"])
    try:
        while first.poll() is None and not Path(".a.csv.lock").exists():
            time.sleep(0.01)
        time.sleep(0.1)
        for rules in (["HighLife"], ["Life", "HighLife"]):
            second = cli("search", *rules, "--soups", "2", "-o", "a.csv")
            assert second.exit_code and "another program is writing to a.csv" in second.stderr
    finally:
        first.kill()
        first.wait()
    Path("a.csv").unlink(missing_ok=True)
    assert ca.search("HighLife", 2, output="a.csv").soups == 2


def test_a_generations_rule_has_letters_in_a_table_and_a_date_is_refused():
    result = ca.search(["12/3/4", "B3/S"], 1, output="a.csv", workers=1)
    assert [row["rule"] for row in result.records()] == ["12/3/4", "B3/S"]
    assert [row["rule"] for row in rows("a.csv")] == ["B3/S12/C4", "B3/S"]
    assert ca.search(["12/3/4", "B3/S"], 1, output="a.csv").resumed == 2
    for date in ("12/3/2004", "2004-12-03", "03/12/04"):
        Path("b.csv").write_text(Path("a.csv").read_text().replace("B3/S12/C4", date))
        with pytest.raises(ca.CellautoError, match=f"line 2: .* the date {date}"):
            ca.search(["12/3/4", "B3/S"], 1, output="b.csv")


def test_a_stored_generations_search_gets_catagolues_codes():
    for suffix in (".csv", ".search.json"):
        shutil.copy(STORED / f"search-generations-1{suffix}", f"a{suffix}")
    assert ca.search("345/2/4", 12, output="a.csv").resumed == 12
    assert files("a") == files(str(STORED / "search-generations-2"))
    assert ca.search("345/2/4", 12, output="a.csv").resumed == 12
    afresh = ca.search("345/2/4", 3).census
    assert afresh.keys() <= {row["apgcode"] for row in rows("a.csv")}


def test_a_stored_search_of_many_rules_gets_catagolues_codes():
    for version in (1, 2):
        shutil.copy(STORED / f"search-rules-generations-{version}.csv", "a.csv")
        assert ca.search(["345/2/4", "12/34/3", "Life"], 4, output="a.csv").resumed == 3
        ships = {row["rule"]: (row["ship"], row["format"]) for row in rows("a.csv")}
        assert ships == {
            "B2/S345/C4": ("xq1_112_66c_224", "2"),
            "12/34/3": ("", "1"),
            "B3/S23": ("xq4_153", "1"),
        }


def test_conways_test_is_undecided_on_a_few_soups_unless_there_is_a_proof():
    small = "--size", "9", "-n", "8", "--soups", "1"
    brain, boxed, seeds = cli_json("compare", "/2/3", "23/4/3", "Seeds", *small)
    assert brain["search"]["soups"] < 50 and brain["search"]["conway"] is None
    assert (boxed["search"]["conway"], boxed["search"]["ships"]) == (False, "none can exist")
    assert (seeds["search"]["conway"], seeds["search"]["soups"]) == (False, 50)
    assert "undecided" in cli("compare", "/2/3", *small).stdout
