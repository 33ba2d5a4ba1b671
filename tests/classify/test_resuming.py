"""A sweep goes on from its table, whatever has happened to the table or the rules since."""

import csv
import io
import shutil
from pathlib import Path

import pytest
from support import ROOT, cli, cli_json

import cellauto as ca

pytestmark = pytest.mark.usefixtures("here")

RULES = ["Life", "Seeds", "R2,C2,S6-9,B7-8", "Rule 30"]
SMALL = ["--size", "19", "-n", "60", "--soups", "2", "--density", "1,0.5", "--workers", "1"]
STORED = ["Life", "B3/S014", "Rule 170", "Bosco's Rule", "-n", "200", "--soups", "2"]


def sweep(*rules):
    return cli_json("sweep", *rules, *SMALL, "-o", "r.csv")


def cells():
    return list(csv.reader(io.StringIO(Path("r.csv").read_text("utf-8-sig"))))


def save(rows, encoding="utf-8", **dialect):
    with Path("r.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def unclosed(rows):
    return "\n".join(
        [",".join([*rows[0], "note"]), ",".join([*rows[1], '"open']), ",".join(rows[2])]
    )


EDITS = {
    "whole numbers": lambda rows: save([c.removesuffix(".0") for c in row] for row in rows),
    "quotes": lambda rows: save(rows, "utf-8-sig", quoting=csv.QUOTE_ALL),
    "sorted": lambda rows: save([rows[0], *sorted(rows[1:], reverse=True)]),
    "a title and blanks": lambda rows: save([["Mine"], [], rows[0], [""] * 9, *rows[1:], []]),
    "capitals": lambda rows: save([cell.upper() for cell in row] for row in rows),
    "columns moved": lambda rows: save(row[::-1] for row in rows),
    "notes": lambda rows: save([*row, "two\nlines"] for row in rows),
    "a row twice": lambda rows: save([*rows, rows[1]]),
    "no last line end": lambda rows: Path("r.csv").write_text(Path("r.csv").read_text().rstrip()),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.slow
def test_a_table_that_a_spreadsheet_saved_goes_on(edit):
    whole = sweep(*RULES)
    Path("r.csv").unlink()
    sweep(*RULES[1:3])
    EDITS[edit](cells())
    assert sweep(*RULES) == whole | {"resumed": 4}
    assert sweep(*RULES) == whole | {"resumed": 8}
    assert ("two\nlines" in Path("r.csv").read_text()) == (edit == "notes")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda rows: save(rows, delimiter=";"), "semicolons"),
        (lambda rows: save(rows, delimiter=";", quoting=csv.QUOTE_ALL), "semicolons"),
        (lambda rows: save(rows, delimiter="\t"), "tabs"),
        (lambda rows: save([*rows, ["Total", "", *["6"] * 28]]), "is no verdict"),
        (lambda rows: Path("r.csv").write_text(unclosed(rows)), "line 2: this row is damaged"),
        (lambda rows: save(rows, "utf-16"), "UTF-16"),
        (lambda rows: save(row[:1] + row[2:] for row in rows), "need: verdict"),
        (lambda rows: save([rows[0], [*rows[1][:-1], "3"]]), "later cellauto"),
        (lambda rows: save([rows[0], ["03/02/2003", *rows[1][1:]]]), "date"),
        (lambda rows: save([c.replace(".", ",") for c in row] for row in rows), "line 2: its"),
    ],
)
def test_a_table_that_cannot_go_on_is_refused_for_the_true_cause(edit, words):
    sweep(*RULES)
    edit(cells())
    before = Path("r.csv").read_bytes()
    result = cli("sweep", *RULES, *SMALL, "-o", "r.csv")
    assert (result.exit_code, Path("r.csv").read_bytes()) == (2, before)
    assert words in result.stderr


def test_a_kill_at_any_byte_loses_only_the_row_it_cut():
    sweep("R2,C2,S6-9,B7-8")
    whole = Path("r.csv").read_bytes()
    last_row = whole.rindex(b"\n", 0, -1)
    for length in (0, 9, *range(last_row, last_row + 24, 4), *range(len(whole) - 4, len(whole))):
        Path("r.csv").write_bytes(whole[:length])
        sweep("R2,C2,S6-9,B7-8")
        assert Path("r.csv").read_bytes() == whole


@pytest.mark.parametrize("version", [1, 2])
def test_stored_tables_keep_their_rows_and_their_format(version):
    stored = ROOT / "tests" / "stored" / f"sweep-{version}.csv"
    shutil.copy(stored, "r.csv")
    result = cli_json("sweep", "Seeds", *STORED, "--workers", "1", "-o", "r.csv", "-o", "map.png")
    assert (result["rows"], result["resumed"]) == (5, 4)
    assert Path("r.csv").read_bytes().startswith(stored.read_bytes())
    assert [row[-1] for row in cells()[1:]] == [str(version)] * 4 + ["2"]


def test_an_edited_rule_file_is_measured_again():
    table = "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:permute\n"
    Path("Mine.rule").write_text(table + "0,1,1,1,1,0\n")
    sweep("Life")
    assert sweep("Life", "Mine.rule")["resumed"] == 2
    assert sweep("Life", "Mine.rule")["resumed"] == 4
    Path("Mine.rule").write_text(table + "".join(f"1{'1' * n:0<4}0\n" for n in range(5)))
    result = cli("sweep", "Life", "Mine.rule", *SMALL, "-o", "r.csv")
    assert "Mine.rule has changed" in result.stderr
    assert [row[1] for row in cells() if row[0] == "Mine.rule"] == ["dies", "dies"]


def test_a_stored_row_is_measured_again_only_if_its_soups_are_now_reflected():
    shutil.copy(ROOT / "tests" / "stored" / "sweep-elementary-2.csv", "r.csv")
    first_row = cells()[1]
    for resumed in (1, 2):
        result = ca.sweep(["Rule 41", "Rule 97"], generations=60, soups=2, output="r.csv")
        assert result.resumed == resumed
    header, rule_41, rule_97 = cells()
    assert rule_41 == first_row and (rule_97[0], rule_97[-1]) == ("Rule 97", "3")
    assert rule_97[header.index("activity")] == rule_41[header.index("activity")]
    shutil.copy(ROOT / "tests" / "stored" / "sweep-3.csv", "r.csv")
    assert ca.sweep(["Rule 41", "Rule 97"], generations=60, soups=2, output="r.csv").resumed == 2


def test_a_generations_rule_is_spelt_with_letters_in_every_csv():
    rules, small = (
        ["12/3/4", "/2/3H", "2-i3/3/4|23/3/4"],
        {"size": 10, "generations": 8, "soups": 1},
    )
    spelt = ["B3/S12/C4", "B2/S/C3H", "B3/S2-i3/C4|B3/S23/C4"]
    ca.compare(rules, **small).save("r.csv")
    assert [row[0] for row in cells()[1:]] == spelt
    result = ca.sweep(rules, output="r.csv", **small)
    assert (result.resumed, [row["rule"] for row in result.records()]) == (3, rules)
    run = {"seed": "block", "generations": 0, "rules": rules, "outputs": "r.csv"}
    for change in ({"compare": small}, {"repeats": 1}):
        Path("r.csv").unlink()
        ca.run_experiment(run | change)
        assert [row[0] for row in cells()[1:]] == spelt


def test_a_sweep_past_the_limit_is_refused_before_its_sample_is_drawn(monkeypatch):
    monkeypatch.delattr("cellauto._rules.spaces._draw_rules")
    assert (
        "past the limit" in cli("sweep", "isotropic", "--sample", "8e6", "--size", "11,13").stderr
    )
