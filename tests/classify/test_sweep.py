import csv
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import cli, cli_json, frames_of

import cellauto as ca
from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.sweep import Sweep
from cellauto._rules.spaces import rules_in

pytestmark = pytest.mark.usefixtures("here")

SMALL = ["--size", "19", "-n", "60", "--soups", "2"]


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.mark.parametrize(
    ("space", "count", "member"),
    [
        ("life-like", 262_144, "B0368/S245"),
        ("elementary", 256, "Rule 110"),
        ("B3/S23..B3678/S234678", 128, "B36/S238"),
        ("/2/3..3/24/3", 4, "3/2/3"),
        ("around:Life", 19, "B36/S23"),
        ("around:Rule 30", 9, "Rule 158"),
        ("R5,C0,M1,S34..58,B34..45,NM", 1, "R5,C0,M1,S34..58,B34..45,NM"),
    ],
)
def test_spaces(space, count, member):
    rules = rules_in(space)
    assert len(set(rules)) == len(rules) == count
    assert member in rules
    assert all(str(ca.parse_rule(rule)) == rule for rule in rules[:: max(1, count // 9)])


def test_a_sweep_gives_the_verdicts_of_compare():
    result = cli_json(
        "sweep", "around:Life", "Brian's Brain", "Rule 30", *SMALL, "-o", "r.csv", "--workers", "1"
    )
    table = rows("r.csv")
    compared = ca.compare([row["rule"] for row in table], size=19, generations=60, soups=2)
    assert [(r["verdict"], float(r["damage"])) for r in table] == [
        (c.verdict, c.damage) for c in compared
    ]
    assert sum(result["verdicts"].values()) == result["rows"] == 21


def test_an_experiment_file_sweeps_a_grid_of_settings():
    Path("e.yaml").write_text(
        "sweep:\n  rules: [Life, Seeds]\n  densities: [0.2, 0.6]\n  sizes: [11, 13]\n"
        "  random_seeds: [1, 2, 3]\n  generations: 20\noutputs: [r.csv]"
    )
    cli_json("sweep", "e.yaml", "--workers", "1")
    assert (
        len({(r["rule"], r["soup_density"], r["size"], r["random_seed"]) for r in rows("r.csv")})
        == 24
    )


@pytest.mark.slow
def test_after_a_kill_the_same_command_ends_with_the_same_rows():
    arguments = ["sweep", "life-like", "--sample", "3000", *SMALL, "--workers", "2", "-o"]
    cli_json(*arguments, "whole.csv")
    process = subprocess.Popen([sys.executable, "-m", "cellauto", *arguments, "broken.csv"])
    broken = Path("broken.csv")
    while process.poll() is None and not (broken.exists() and broken.stat().st_size > 30_000):
        time.sleep(0.005)
    process.kill()
    process.wait()
    broken.write_bytes(broken.read_bytes()[:-9])  # as if cut off in the middle of a row
    assert 0 < cli_json(*arguments, "broken.csv")["resumed"] < 3000
    assert broken.read_bytes() == Path("whole.csv").read_bytes()


@pytest.mark.parametrize("change", [["--density", "0.4"], ["--sample", "5"], ["--soups", "3"]])
def test_different_settings_are_refused(change):
    arguments = ["sweep", "around:Life", *SMALL, "--workers", "1", "-o", "r.csv"]
    cli_json(*arguments)
    before = Path("r.csv").read_bytes()
    result = cli(*arguments, *change)
    assert (result.exit_code, Path("r.csv").read_bytes()) == (2, before)
    assert "different settings" in result.stderr


def test_a_damaged_row_and_a_backward_range_are_named():
    arguments = ["sweep", "Life", "Seeds", *SMALL, "--workers", "1", "-o", "r.csv"]
    cli_json(*arguments)
    Path("r.csv").write_bytes(Path("r.csv").read_bytes().rpartition(b"B2/S")[0] + b"B2/S,chaotic\n")
    assert "line 3: this row is damaged" in cli(*arguments).stderr
    assert "low to high" in cli("sweep", "Life", "--density", "0.9..0.1").stderr


def test_someone_elses_file_is_left_alone():
    Path("r.csv").write_text("my,data")
    assert cli("sweep", "Life", "-o", "r.csv").exit_code == 2
    assert Path("r.csv").read_text() == "my,data"


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_rows():
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    psutil = pytest.importorskip("psutil", reason="comes with the cluster extra")
    sweep = Sweep(rules_in("life-like")[::101], [Settings(19, generations=60, soups=2)], "auto")
    sweep.run(Path("local.csv"), workers=1)
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, silence_logs=50, **loopback
    ) as cluster:
        victims = [next(iter(cluster.workers.values())).pid]

        def kill_one(task, done, total):
            if done > 300 and victims:
                psutil.Process(victims.pop()).kill()

        sweep.run(Path("cluster.csv"), scheduler=cluster.scheduler_address, progress=kill_one)
        flags = ["--scheduler", cluster.scheduler_address]
        assert cli_json("sweep", "around:Life", *SMALL, *flags)["rows"] == 19
    assert not victims
    assert Path("cluster.csv").read_bytes() == Path("local.csv").read_bytes()


def test_results_that_were_saved_again_on_windows_go_on():
    arguments = ["sweep", "Life", "Seeds", *SMALL, "--workers", "1", "-o", "r.csv"]
    whole = cli_json(*arguments)
    lines = Path("r.csv").read_text().splitlines()[:-1]
    Path("r.csv").write_bytes("\r\n".join([*lines, ""]).encode("utf-8-sig"))
    assert cli_json(*arguments) == whole | {"resumed": 1}


def test_python_sweeps_from_a_script_with_no_main_guard():
    Path("s.py").write_text(
        "import json, cellauto as ca\n"
        "result = ca.sweep('around:Life', size=[11, 13], generations=30, workers=2)\n"
        "print(json.dumps(result.records()))"
    )
    records = json.loads(subprocess.check_output([sys.executable, "s.py"]))
    compared = ca.compare(rules_in("around:Life"), size=13, generations=30)
    assert records[19:] == [record | {"format": 2} for record in compared.records()]
    assert [path.name for path in Path().iterdir()] == ["s.py"]


def test_python_sweeps_write_files_and_name_their_own_arguments():
    settings = {"size": 11, "generations": 12, "output": ["r.csv", Path("side.gif")], "workers": 1}
    assert ca.sweep([ca.Rule("Life"), "Seeds"], **settings).outputs == ["r.csv", "side.gif"]
    assert len(frames_of("side.gif")) == 13
    assert ca.sweep(["Life", "Seeds"], engine="convolution", **settings).resumed == 2
    with pytest.raises(ca.CellautoError, match=r"^density: the value is 2"):
        ca.sweep("Life", density=2)

    def life(cell, neighbours):
        return 0

    with pytest.raises(ca.CellautoError, match="use `compare`"):
        ca.sweep(ca.Rule(life))
    with pytest.raises(ca.CellautoError, match="hashlife cannot run"):
        ca.sweep("Life", engine="hashlife")
