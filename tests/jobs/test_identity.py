"""What stored work is reused, what is measured again, and that none is lost on the way."""

import csv
import shutil
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import STORED, cli, cli_json

import cellauto as ca
from cellauto._core.plane import Plane
from cellauto._core.quadtree import as_quadtree
from cellauto._jobs.run.model import Experiment
from cellauto._patterns.fingerprints import fingerprint

pytestmark = pytest.mark.usefixtures("here")

STUDY = {"seed": "soup", "grid": 16, "generations": 10, "repeats": 3, "outputs": "runs.csv"}
GLIDERS = {
    "seed": "glider",
    "grid": "12x12",
    "generations": 9,
    "vary": {"rule": ["Life", "Critters", "12/3/4"]},
    "repeats": 2,
    "measures": ["population", "clusters"],
    "outputs": "runs.csv",
}
CYCLIC = {**STUDY, "rule": "R1/T3/C3/NM", "grid": "12x12", "generations": 9, "repeats": 2}


def column(name, path="runs.csv"):
    return [row[name] for row in csv.DictReader(Path(path).read_text().splitlines())]


def measured_by(function, **settings):
    return ca.run_experiment(STUDY, measures={"m": function}, workers=1, **settings)


def test_own_measures_are_taken_again_unless_the_caller_resumes():
    setting = [1]
    measured_by(lambda _: setting[0])
    setting[0] = 2
    assert measured_by(lambda _: setting[0], resume=True).resumed == 3
    assert column("m") == ["1"] * 3
    assert measured_by(lambda _: setting[0]).resumed == 0
    assert column("m") == ["2"] * 3
    assert [path.name for path in Path().iterdir()] == ["runs.csv"]


@pytest.mark.parametrize("stop", [ZeroDivisionError, KeyboardInterrupt])
def test_a_table_is_replaced_only_on_success_and_keeps_its_notes(stop):
    measured_by(lambda _: 1)
    header, *rows = Path("runs.csv").read_text().splitlines()
    noted = "\n".join([f"{header},note", *(f"{row},n{n}" for n, row in enumerate(rows))]) + "\n"
    Path("runs.csv").write_text(noted)
    values = [2, 2]

    def failing(_):
        if not values:
            raise stop
        return values.pop()

    with pytest.raises((ca.CellautoError, KeyboardInterrupt), match="resume=True"):
        measured_by(failing)
    assert Path("runs.csv").read_text() == noted
    assert measured_by(lambda _: 2, resume=True).resumed in (1, 2)
    assert (column("m"), column("note")) == (["2"] * 3, ["n0", "n1", "n2"])


def test_resuming_after_a_broken_measure_goes_back_to_the_tables_numbers():
    measured_by(lambda _: 1)
    values = [999]
    with pytest.raises(ca.CellautoError):
        measured_by(lambda _: values.pop())
    assert measured_by(lambda _: 1, resume=True).resumed == 3
    assert column("m") == ["1"] * 3


def test_a_checkpoint_forgets_own_measures_of_outputs_that_a_call_leaves_out():
    run = {"seed": "acorn", "generations": 3}
    for value, outputs, resume in [(1, "runs.csv", False), (2, [], False), (2, "runs.csv", True)]:
        own = {"m": lambda _, value=value: value}
        ca.run_experiment(
            run | {"outputs": outputs}, checkpoint="c.json", measures=own, resume=resume
        )
    assert column("m") == ["2"] * 4


def test_a_checkpoint_takes_own_measures_again_unless_the_caller_resumes():
    run = {"seed": "acorn", "generations": 3, "outputs": "runs.csv"}
    for value, resume, expected in [(1, False, "1"), (2, False, "2"), (3, True, "2")]:
        own = {"m": lambda _, value=value: value}
        ca.run_experiment(run, checkpoint="c.json", measures=own, resume=resume)
        assert column("m") == [expected] * 4


def test_a_checkpoint_measures_a_twin_again_for_another_random_seed():
    run = {"seed": "block", "grid": 8, "measures": "difference", "outputs": "runs.csv"}
    ca.run_experiment(run, checkpoint="c.json")
    ca.run_experiment(run | {"random_seed": 1}, checkpoint="c.json")
    ca.run_experiment(run | {"random_seed": 1}, "afresh")
    assert column("difference") == column("difference", "afresh/runs.csv")


def panels(second):
    rules = [{"rule": "Life", "seed": "glider"}, {"rule": "Life", "seed": second}]
    return {"rules": rules, "generations": 50, "compare": {"size": 9, "generations": 8, "soups": 1}}


def test_a_checkpoint_knows_every_panels_seed():
    ca.run_experiment(panels("acorn"), checkpoint="c.json")
    with pytest.raises(ca.CellautoError, match="different experiment"):
        ca.run_experiment(panels("pulsar"), checkpoint="c.json")


@pytest.mark.parametrize("second", ["acorn", "pulsar"])
def test_a_stored_checkpoint_runs_again_the_panels_whose_seed_it_lacks(second):
    shutil.copy(STORED / "checkpoint-panels-2.json", "c.json")
    result = ca.run_experiment(panels(second), checkpoint="c.json")
    assert [run.population for run in result.runs] == [
        ca.Simulation(seed).advance(50).population for seed in ("glider", second)
    ]


@pytest.mark.parametrize(
    ("first", "change"),
    [
        (CYCLIC, {"seed": {"soup": {"states": 2}}}),
        (STUDY | {"seed": "glider"}, {"seed": ca.load_pattern("glider")}),
        (STUDY | {"rule": "Mine|Life"}, {}),
        (STUDY, {"average_from": 5}),
        (STUDY, {"neighbourhood": "hexagonal"}),
    ],
)
def test_any_change_to_the_job_keeps_old_rows_from_passing_for_new(first, change):
    table = "@RULE Mine\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:permute\n"
    Path("Mine.rule").write_text(table)
    ca.run_experiment(first)
    Path("Mine.rule").write_text(table + "1000000000\n")
    with pytest.raises(ca.CellautoError, match="other settings"):
        ca.run_experiment(first | change)


def test_another_spelling_of_the_job_resumes():
    ca.run_experiment(CYCLIC)
    spelt_out = {"seed": {"soup": {"states": 3, "size": 12, "density": 0.5}}, "grid": [12, 12]}
    assert ca.run_experiment(CYCLIC | spelt_out | {"title": "a", "engine": "simd"}).resumed == 2


@pytest.fixture
def other_zlib(monkeypatch):
    """From now on compression gives other bytes, as it does on a machine with zlib-ng."""
    compress = zlib.compress
    return lambda: monkeypatch.setattr(zlib, "compress", lambda data, level: compress(data, 0))


def test_a_setup_is_the_same_with_any_zlib(other_zlib):
    ca.run_experiment(GLIDERS)
    other_zlib()
    assert ca.run_experiment(GLIDERS).resumed == 6


def test_a_stored_study_in_format_2_resumes():
    shutil.copy(STORED / "study-2.csv", "runs.csv")
    assert ca.run_experiment(GLIDERS).resumed == 6


def test_a_stored_study_keeps_all_but_the_rows_that_were_wrong():
    shutil.copy(STORED / "study-pattern-1.csv", "runs.csv")
    result = ca.run_experiment(GLIDERS)
    assert result.resumed == 4
    assert result.records() == ca.run_experiment(GLIDERS, "afresh").records()
    assert sorted(zip(column("format"), column("rule")))[::2] == [
        ("1", "12/3/4"), ("1", "Life"), ("2", "Critters")
    ]  # fmt: skip


def test_a_stored_study_from_another_zlib_is_measured_again_but_another_study_is_refused(
    other_zlib,
):
    shutil.copy(STORED / "study-pattern-1.csv", "runs.csv")
    other_zlib()
    with pytest.raises(ca.CellautoError, match="other settings"):
        ca.run_experiment(GLIDERS | {"seed": "beehive"})
    assert Path("runs.csv").read_bytes() == (STORED / "study-pattern-1.csv").read_bytes()
    ca.run_experiment(GLIDERS)
    ca.run_experiment(GLIDERS, "afresh")
    assert Path("runs.csv").read_bytes() == Path("afresh/runs.csv").read_bytes()


@pytest.mark.parametrize("has_own_measure_only", [False, True])
def test_a_stored_row_that_proves_nothing_does_not_pass_for_this_studys(has_own_measure_only):
    stored = "random_seed,generation,population,setup,format\n"
    stored += "0,0,7,12345678901,1\n0,10,30,12345678901,1\n"
    Path("runs.csv").write_text(stored)
    study = {"seed": "acorn", "rule": "Seeds", "generations": 10, "repeats": 1}
    study["outputs"] = {"path": "runs.csv", "every": 10}
    own = {"population": lambda pattern: 7} if has_own_measure_only else {}
    with pytest.raises(ca.CellautoError, match="other settings"):
        ca.run_experiment(study, measures=own)
    assert Path("runs.csv").read_text() == stored


@pytest.mark.parametrize("change", [{}, {"seed": {"soup": {"states": 2}}}])
def test_a_stored_study_whose_soups_are_ambiguous_is_measured_again(change):
    shutil.copy(STORED / "study-cyclic-1.csv", "runs.csv")
    result = ca.run_experiment(CYCLIC | change)
    assert result.resumed == 0
    assert result.records() == ca.run_experiment(CYCLIC | change, "afresh").records()


def test_a_fingerprint_goes_by_cells_and_not_by_how_they_are_held():
    for cells in ([(0, 0), (5, 3)], [(3, 1), (1000, 900, 2)]):
        pattern = ca.Pattern.from_cells(cells)
        padded = ca.Pattern.from_array(pattern.to_array((-3, -9, 1100, 1000))).moved(-3, -9)
        plane = padded._plane
        tree = replace(padded, _plane=Plane(as_quadtree(plane.store), plane.x, plane.y))
        assert fingerprint(pattern) == fingerprint(padded) == fingerprint(tree)
        assert fingerprint(pattern) != fingerprint(pattern.flipped("x"))


def test_fingerprints_stay_as_stored_files_have_them():
    function = ca.parse_rule(lambda cell, neighbours: {0: 0.5, 1: 0.5} if neighbours[0] else cell)
    sparse = ca.Pattern.from_cells([(0, 0), (10**9, 7)])
    job = [Experiment.checked({"seed": "soup", "grid": 9}), function, sparse, np.eye(2, dtype=int)]
    assert fingerprint(job)[:16] == "7cfaedb16d68f49a"


def test_o_means_the_files_own_output_of_that_name():
    Path("s.yaml").write_text(
        "seed: soup\ngrid: 8\nrepeats: 3\noutputs: [{path: means.csv, view: summary}, runs.csv]"
    )
    cli_json("run", "s.yaml")
    before = {name: Path(name).read_bytes() for name in ("means.csv", "runs.csv")}
    for name in (*before, "other.csv"):
        cli_json("run", "s.yaml", "-o", name)
    assert {name: Path(name).read_bytes() for name in before} == before
    assert Path("other.csv").read_bytes() == before["runs.csv"]


@pytest.mark.parametrize(
    "change", [{"repeats": None}, {"outputs": {"path": "runs.csv", "view": "summary"}}]
)
def test_a_studys_rows_are_not_replaced_by_another_kind_of_table(change):
    ca.run_experiment(STUDY)
    before = Path("runs.csv").read_bytes()
    with pytest.raises(ca.CellautoError, match="holds the finished rows"):
        ca.run_experiment(STUDY | change)
    assert Path("runs.csv").read_bytes() == before


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_comparison_does_not_replace_a_studys_rows(separator):
    ca.run_experiment(STUDY)
    Path("runs.csv").write_text(Path("runs.csv").read_text().replace(",", separator))
    assert "holds the finished rows" in cli("compare", "Life", "-o", "runs.csv").stderr


def test_a_varied_rule_may_be_spelt_as_the_table_has_it():
    ca.run_experiment(GLIDERS)
    respelt = {"vary": {"rule": ["Life", "Critters", "B3/S12/C4"]}}
    assert ca.run_experiment(GLIDERS | respelt).resumed == 6


@pytest.mark.parametrize("path", ["m-{generation}.csv", "[m]{generation:03}/{random_seed}.csv"])
def test_running_one_row_spares_the_files_of_each_generation(path):
    Path("s.yaml").write_text(
        "seed: soup\ngrid: 8\ngenerations: 4\nvary: {rule: [Life, Maze]}\n"
        f"outputs: [{{path: '{path}', every: 2}}]"
    )
    written = cli_json("run", "s.yaml")["outputs"]
    before = [Path(name).read_bytes() for name in written]
    assert "left as it is" in cli("run", "s.yaml", "--set", "rule=Maze").stderr
    assert [Path(name).read_bytes() for name in written] == before


def test_two_studies_do_not_share_a_table():
    def second_study(_):
        with pytest.raises(ca.CellautoError, match="another program is writing to runs"):
            measured_by(lambda _: 2)
        return 1

    measured_by(second_study)
    assert column("m") == ["1"] * 3
