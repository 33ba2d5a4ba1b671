"""Studies: their rows, summaries, files and mistakes, and going on after a stop."""

import csv
import multiprocessing
import os
import pickle
import shutil
import signal
import statistics
import subprocess
import threading
import time
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import PROGRAM, STORED, cli, cli_json, examples, frames_of, needs_posix

import cellauto as ca
from cellauto._outputs import recipes

pytestmark = pytest.mark.usefixtures("here")

STUDY = """\
rule: Life
grid: 24x24
seed: soup
generations: 20
vary:
  rule.synchrony: {from: 0.5, to: 1, steps: 3}
  seed.soup.density: [0.2, 0.5]
repeats: 3
measures: [population, changed]
outputs:
  - runs.csv
"""
SMALL = {"seed": "soup", "grid": 16, "generations": 10}


def run(text, *flags):
    Path("s.yaml").write_text(text)
    return cli_json("run", "s.yaml", *flags)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_each_row_is_the_run_that_it_names():
    records = run(STUDY)["records"]
    assert len(records) == len(rows_of("runs.csv")) == 18
    for row, written in zip(records, rows_of("runs.csv")):
        synchrony, density, random_seed, *_ = row.values()
        soup, rule = (
            ca.soup(24, 24, density, random_seed),
            ca.parse_rule("Life", synchrony=synchrony),
        )
        sim = ca.Simulation(soup, rule, (24, 24), "convolution", random_seed=random_seed)
        assert row["population"] == sim.advance(20).population
        assert {key: float(written[key]) for key in row} == row
    assert list(records[4].items())[:4] == [
        ("rule.synchrony", 0.5), ("seed.soup.density", 0.5), ("random_seed", 1), ("generation", 20)
    ]  # fmt: skip


def test_the_summary_is_that_of_the_statistics_module():
    result = run(STUDY + "  - {path: means.csv, view: summary}\n")
    for n, (row, written) in enumerate(zip(result["summary"], rows_of("means.csv"), strict=True)):
        values = [record["changed"] for record in result["records"][3 * n : 3 * n + 3]]
        deviation = statistics.stdev(values)
        assert [row[f"changed{end}"] for end in ("", "_std", "_sem", "_count")] == pytest.approx(
            [statistics.mean(values), deviation, deviation / 3**0.5, 3]
        )
        assert {key: float(cell) for key, cell in written.items()} == row


@pytest.mark.parametrize(
    ("key", "values", "keys"),
    [
        ("rule", ["Seeds", "B36/S23", {"birth": [3], "survival": [2]}], SMALL),
        ("grid", ["10x12", 14], SMALL),
        ("grid.edges", ["dead", "klein"], SMALL),
        ("generations", [3, 5], SMALL),
        ("rule.infect", [0.1, 0.9], SMALL | {"rule": "SIR"}),
        ("seed", ["glider", "acorn"], {}),
        ("seed.1.at", [[4, 0], [5, 1]], {"seed": ["glider", "block"]}),
        ("neighbourhood", ["moore", "von-neumann"], SMALL),
        ("random_seed", [7, 2], SMALL),
    ],
)
def test_any_key_varies_and_any_row_runs_alone(key, values, keys):
    import yaml

    Path("plain.yaml").write_text(yaml.safe_dump(keys | {"measures": "population"}))
    rows = run(yaml.safe_dump(keys | {"vary": {key: values}, "outputs": "runs.csv"}))["records"]
    table = Path("runs.csv").read_bytes()
    assert len({row["population"] for row in rows}) > 1
    for row in rows:
        setting = "--set", f"{key}={row[key]}"
        assert cli_json("run", "plain.yaml", *setting)["population"] == row["population"]
        (alone,) = cli_json("run", "s.yaml", *setting)["records"]
        assert (alone["population"], str(alone[key])) == (row["population"], str(row[key]))
    assert Path("runs.csv").read_bytes() == table


def test_a_flag_inside_a_varied_key_is_kept():
    study = "seed: soup\ngrid: 16\nvary: {rule: [Life, Seeds]}\n"
    still = run(study, "--set", "rule.synchrony=0")["records"]
    assert [row["population"] for row in still] == [ca.soup(16, 16).population] * 2


def test_keys_may_be_nested_and_in_any_case():
    nested = STUDY.replace("seed.soup.density: [0.2, 0.5]", "Seed: {soup: {Density: [20%, 50%]}}")
    ours, theirs = (
        run(text, "-o", name)["records"] for text, name in ((STUDY, "a.csv"), (nested, "b.csv"))
    )
    assert [list(row.values()) for row in ours] == [list(row.values()) for row in theirs]


def test_rows_over_time_and_their_summary():
    run(STUDY + "  - {path: t.csv, every: 10}\n  - {path: m.csv, every: 10, view: summary}\n")
    assert [row["generation"] for row in rows_of("t.csv")] == ["0", "10", "20"] * 18
    assert [row["changed"] for row in rows_of("t.csv")[2::3]] == [
        r["changed"] for r in rows_of("runs.csv")
    ]
    assert [row["population_count"] for row in rows_of("m.csv")] == ["3"] * 18


def test_plots_hold_the_means_and_leave_no_other_files():
    summary = run(
        STUDY.removesuffix("  - runs.csv\n")
        + "  - {path: curve.png, plot: population, against: rule.synchrony}\n"
        "  - {path: map.png, plot: changed, against: [rule.synchrony, seed.soup.density]}\n"
        "  - {path: time.svg, plot: density}\n"
        "  - {path: curve.pdf, plot: population, against: seed.soup.density}\n"
    )["summary"]
    assert sorted(os.listdir()) == ["curve.pdf", "curve.png", "map.png", "s.yaml", "time.svg"]  # noqa: PTH208
    curve, heat = (recipes.extract(Path(name))["chart"] for name in ("curve.png", "map.png"))
    assert curve["xs"] == heat["xs"] == [0.5, 0.75, 1]
    assert curve["series"][1] == {
        "colour": 1,
        "dash": 0,
        "label": "density = 0.5",
        "values": [row["population"] for row in summary[1::2]],
        "errors": [row["population_sem"] for row in summary[1::2]],
    }
    assert heat["series"][0]["values"] == [row["changed"] for row in summary[::2] + summary[1::2]]
    assert ">synchrony = 0.75, soup density = 0.2<" in Path("time.svg").read_text()
    assert cli("replay", "map.png", "-o", "again.png").exit_code == 0
    assert Path("again.png").read_bytes() == Path("map.png").read_bytes()


def test_a_film_has_a_labelled_panel_for_each_value_and_replays():
    outputs = [{"path": "a.gif", "every": 5}]
    ca.run_experiment(
        SMALL | {"vary": {"grid": ["16x8", 20], "rule.noise": [0, 0.1]}, "outputs": outputs}
    )
    assert recipes.extract(Path("a.gif"))["captions"][-1] == "grid = 20, noise = 0.1"
    assert cli("replay", "a.gif", "-o", "b.gif").exit_code == 0
    assert np.array_equal(frames_of("a.gif"), frames_of("b.gif"))


def test_paths_make_a_file_for_each_value():
    outputs = ["{rule}/{random_seed}.rle", "{rule}.csv", {"path": "{rule}.png", "plot": "births"}]
    study = SMALL | {"vary": {"rule": ["B3/S23", "Maze"]}, "repeats": 2, "outputs": outputs}
    result = ca.run_experiment(study)
    names = (
        "B3_S23/0.rle B3_S23/1.rle Maze/0.rle Maze/1.rle B3_S23.csv Maze.csv B3_S23.png Maze.png"
    )
    assert result.outputs == list(map(str, map(Path, names.split())))
    populations = [row["population"] for row in result.records()]
    assert [ca.load_pattern(path).population for path in result.outputs[:4]] == populations
    assert [int(row["population"]) for row in rows_of("Maze.csv")] == populations[2:]


def test_own_measures_give_the_same_rows_on_any_number_of_workers():
    own = {"Corner": lambda pattern: pattern.to_array((0, 0, 8, 8)).sum(), "none": lambda _: None}
    one, two = (ca.run_experiment(SMALL | {"repeats": 9}, measures=own, workers=n) for n in (1, 2))
    assert one.records() == two.records() == pickle.loads(pickle.dumps(two)).records()
    first = ca.Simulation(ca.soup(16, 16), grid=(16, 16)).advance(10)
    assert one.records()[0]["Corner"] == first.to_array((0, 0, 8, 8)).sum()
    assert (one.population, one.summary()[0]["none_count"]) == (first.population, 0)


def test_a_measure_that_cannot_travel_stays_here():
    lock = threading.Lock()
    with pytest.warns(ca.CellautoWarning, match="One process"):
        result = ca.run_experiment(
            SMALL | {"repeats": 3}, measures={"a": lambda _: lock.locked()}, workers=2
        )
    assert [row["a"] for row in result.records()] == [0, 0, 0]


def test_a_failed_run_is_named_and_the_rest_are_not_done_again():
    calls, broken = [], [True]

    def measure(pattern):
        calls.append(pattern)
        return 1 / (len(calls) != 4 or not broken)

    study = SMALL | {"vary": {"rule": ["Life", "Maze"]}, "repeats": 3, "outputs": "runs.csv"}
    with pytest.raises(ca.CellautoError, match=r"rule=Maze, random_seed=0 failed.*ZeroDivision"):
        ca.run_experiment(study, measures={"a": measure}, workers=1)
    assert len(rows_of("runs.csv")) == 3
    broken.clear()
    resumed = ca.run_experiment(study, measures={"a": measure}, workers=1, resume=True)
    assert (len(resumed.records()), resumed.resumed) == (6, 3)
    assert len(calls) == 7
    ca.run_experiment(study, measures={"a": lambda _: 2})
    assert [row["a"] for row in rows_of("runs.csv")] == ["2"] * 6


@examples(15)
@given(st.floats(0, 1), st.floats(0, 1))
def test_tables_cut_anywhere_end_the_same(share, other):
    study = SMALL | {"repeats": 4, "outputs": ["a.csv", {"path": "b.csv", "every": 3}]}
    ca.run_experiment(study)
    whole = {path: path.read_bytes() for path in (Path("a.csv"), Path("b.csv"))}
    for (path, content), kept in zip(whole.items(), (share, other)):
        path.write_bytes(content[: int(kept * len(content))])
    ca.run_experiment(study)
    assert {path: path.read_bytes() for path in whole} == whole


@needs_posix
@pytest.mark.slow
def test_a_killed_study_goes_on():
    Path("s.yaml").write_text(
        "seed: soup\ngrid: 64\ngenerations: 200\nrepeats: 1500\noutputs: a.csv"
    )
    process = subprocess.Popen([*PROGRAM, "run", "s.yaml", "--workers", "2"])
    while process.poll() is None and not (Path("a.csv").exists() and len(rows_of("a.csv")) > 5):
        time.sleep(0.01)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert 5 < cli_json("run", "s.yaml")["resumed"] < 1500
    cli_json("run", "s.yaml", "-o", "b.csv")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


def test_a_stored_table_goes_on_after_a_visit_to_a_spreadsheet():
    shutil.copy(STORED / "study-1.csv", "runs.csv")
    result = run(STUDY)
    assert result["resumed"] == 18
    header, *lines = Path("runs.csv").read_text().splitlines()
    text = "\r\n".join(
        ["My study,,", "", header.upper() + ",notes", *(f"{n},x" for n in lines[::-1])]
    )
    Path("runs.csv").write_text("\ufeff" + text, "utf-8", newline="")
    more = run(STUDY, "--set", "repeats=4", "--set", "vary.seed.soup.density=[0.2, 0.3, 0.5]")
    assert (more["resumed"], more["rows"]) == (18, 36)
    assert all(row in more["records"] for row in result["records"])


def test_rows_of_other_settings_are_refused_and_unharmed():
    run(STUDY)
    table, result = Path("runs.csv").read_bytes(), cli("run", "s.yaml", "--grid", "30")
    assert "runs.csv, line 2: this row is from a run with other settings" in result.stderr
    assert Path("runs.csv").read_bytes() == table


def test_text_stays_text_in_a_spreadsheet():
    ca.run_experiment(SMALL | {"repeats": 1, "outputs": "a.csv"}, measures={"=1+1": lambda _: -2})
    assert rows_of("a.csv")[0]["'=1+1"] == "-2"


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("seed.soup.density", "seed.soup.densty", 7, "Did you mean 'density'"),
        ("rule.synchrony", "rule.syncrony", 6, "Did you mean 'synchrony'"),
        ("[0.2, 0.5]", "\n    - 0.2\n    - 1.5", 9, "from 0 to 1"),
        ("to: 1,", "to: 2,", 6, "1.25"),
        ("[0.2, 0.5]", "0.2", 7, "Give a list"),
        ("[0.2, 0.5]", "[]", 7, "Give a list"),
        ("[0.2, 0.5]", "[0.2, 0.20]", 7, "twice"),
        ("steps: 3", "step: 0.1", 6, "Did you mean 'steps'"),
        ("steps: 3", "steps: 1e15", 5, "number of runs"),
        ("repeats: 3", "repeats: 1e6", 5, "number of runs"),
        ("repeats: 3", "repeats: 0", 8, "minimum is 1"),
        ("seed.soup.density: [0.2, 0.5]", "seed.soup.size: [8, 80]", 7, "seed.soup.size=80"),
        ("seed.soup.density: [0.2, 0.5]", "title: [a, b]", 7, "cannot be varied"),
        ("seed.soup.density: [0.2, 0.5]", "random_seed: [1, 2]", 7, "Keep one"),
        ("changed]", "chnged]", 9, "Did you mean 'changed'"),
        ("repeats: 3", "average_from: 21", 8, "at least as large"),
        ("runs.csv", "{path: a.png, plot: density, against: synchrony}", 11, "'rule.synchrony'"),
        ("runs.csv", "{path: a.png, against: rule.synchrony}", 11, "needs a measure"),
        ("runs.csv", "{path: a.gif, plot: density}", 11, ".svg"),
        ("runs.csv", "a-{grid}.csv", 11, "not one of the keys"),
        ("runs.csv", "{path: a-{rule.synchrony}.csv}", 11, "in quotes"),
        ("runs.csv", "a.rle", 11, "in the path"),
        ("runs.csv", "a{rule.synchrony:.2f}.csv", 11, "Only a width"),
        ("rule.synchrony:", "synchrony:", 6, "rule.synchrony"),
        ("runs.csv", "{path: a.png, fps: 3}", 11, "means nothing"),
        ("runs.csv", "../a.csv", 11, "outside"),
    ],
)
def test_a_mistake_is_reported_with_its_line_before_any_run(old, new, line, words):
    Path("s.yaml").write_text(STUDY.replace(old, new))
    result = cli("run", "s.yaml")
    assert result.exit_code == 2
    assert result.stderr.startswith(f"Error: s.yaml, line {line}")
    assert words in result.stderr
    assert list(Path().iterdir()) == [Path("s.yaml")]


def times(factor):
    return lambda pattern: factor * pattern.generation


@pytest.mark.parametrize(
    "editions",
    [
        (times(1), times(2)),
        (attrgetter("generation"), attrgetter("background")),
        (lambda _, k=[10]: k[0], lambda _, k=[2]: k[0]),
    ],
)
def test_a_changed_measure_is_taken_again(editions):
    study, last = SMALL | {"repeats": 1, "outputs": "a.csv"}, ca.Simulation("block").advance(10)
    for measure in editions:
        assert ca.run_experiment(study, measures={"m": measure}).records()[0]["m"] == measure(
            last.pattern
        )


def test_a_plot_over_a_long_time_has_the_births_of_one_step():
    outputs = [{"path": "a.png", "plot": "births"}]
    ca.run_experiment({"seed": "blinker", "generations": 1000, "repeats": 1, "outputs": outputs})
    assert set(recipes.extract(Path("a.png"))["chart"]["series"][0]["values"][1:]) == {2}


def test_pinning_a_key_spares_the_whole_studys_files():
    run(STUDY.replace("runs.csv", "{path: means.csv, view: summary}"))
    whole = Path("means.csv").read_bytes()
    assert cli_json("run", "s.yaml", "--density", "0.5")["rows"] == 9
    assert Path("means.csv").read_bytes() == whole


def test_a_parameter_is_pinned_in_either_spelling():
    rows = run(
        "rule: SIR\nseed: soup\ngrid: 8\nvary: {rule.parameters.infect: [0.1, 0.2]}",
        "--set",
        "rule.infect=0.5",
    )
    assert [row["rule.parameters.infect"] for row in rows["records"]] == [0.5]


def test_losing_a_grids_edges_is_said_and_the_row_still_runs_alone():
    rows = run("seed: soup\ngrid: {size: 16, edges: dead}\nvary: {grid: [16, 20]}")["records"]
    assert "vary grid.size" in cli("run", "s.yaml").stderr
    assert cli_json("run", "s.yaml", "--grid", "20")["records"] == rows[1:]


def test_a_cleared_cell_is_measured_again_and_other_measures_are_refused():
    records = run(STUDY)["records"]
    cell = rows_of("runs.csv")[0]["changed"]
    Path("runs.csv").write_text(Path("runs.csv").read_text().replace(cell, "", 1))
    assert run(STUDY)["records"] == records
    for measures in ("population", "population,changed,entropy"):
        assert (
            "other settings or measures"
            in cli("run", "s.yaml", "--set", f"measures={measures}").stderr
        )


def test_a_state_that_only_one_rule_has_can_be_plotted():
    outputs = [{"path": "a.png", "plot": "infected"}]
    rows = ca.run_experiment(
        SMALL | {"vary": {"rule": ["Life", "SIR"]}, "outputs": outputs}
    ).records()
    assert [row["infected"] is None for row in rows] == [True, False]


def test_vast_values_have_a_mean():
    result = ca.run_experiment(
        SMALL | {"repeats": 2}, measures={"m": lambda p: 1e200 * p.population}
    )
    assert result.summary()[0]["m"] == pytest.approx(1e200 * result.summary()[0]["population"])


def test_a_wrong_output_from_the_command_line_is_blamed_on_its_flag():
    Path("a.yaml").write_text("seed: soup\ngrid: 16\nrepeats: 2\noutputs: [a.csv]")
    assert "-o: " in cli("run", "a.yaml", "-o", "a.rle").stderr


def test_a_study_runs_inside_a_pool_of_the_users_own():
    study = partial(ca.run_experiment, SMALL | {"repeats": 6}, workers=2)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(study).records() == study().records()


def test_a_studys_result_has_its_first_runs_attributes_and_pickles():
    single = {"seed": "soup", "grid": 12, "generations": 5, "probes": {"corner": [0, 0, 6, 6]}}
    study = ca.run_experiment(
        single | {"vary": {"rule": ["Maze", "Life"]}, "repeats": 2}, workers=1
    )
    first = ca.run_experiment(single | {"rule": "Maze"})
    for result in (pickle.loads(pickle.dumps(study)), study):
        assert isinstance(result, ca.StudyResult) and isinstance(result, ca.RunResult)
        assert (result.rows, result.resumed, len(result.summary())) == (4, 0, 2)
        assert result.record() == first.record()
