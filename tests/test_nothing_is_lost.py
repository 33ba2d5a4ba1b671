"""Checkpoints, recipes, and faults injected into real processes."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, cli, cli_json, frames_of

import cellauto as ca
from cellauto._errors import RunError
from cellauto._experiment.checkpoint import file, runner, tables
from cellauto._render import recipes
from cellauto._reports import comparison

pytestmark = pytest.mark.usefixtures("here")

PROGRAM = [sys.executable, "-m", "cellauto"]
STORED = ROOT / "tests" / "stored"


def stop_after(monkeypatch, batches):
    """Press Ctrl-C once that many batches have run."""
    advance, count = runner.Checkpoint.advance, iter(range(batches))

    def interrupted(*arguments):
        for done in advance(*arguments):
            if next(count, None) is None:
                raise KeyboardInterrupt
            yield done

    monkeypatch.setattr(runner.Checkpoint, "advance", interrupted)


@pytest.mark.parametrize(
    "arguments",
    [
        "acorn --engine hashlife",
        "acorn --engine convolution --rule B03/S23",
        "soup --grid 40x30 --edges dead --rule B03/S23 --engine simd",
        "soup --grid 40x30 --edges klein --rule 345/2/4",
    ],
)
@pytest.mark.parametrize(
    "outputs", ["-o end.rle", "-o end.rle -o all.csv", "-o end.rle -o all.gif --every 9"]
)
def test_a_stopped_run_goes_on_to_the_same_files(arguments, outputs, monkeypatch):
    command = ["run", *arguments.split(), "-n", "151", *outputs.split()]
    cli_json(*command, "--out-dir", "whole")
    with monkeypatch.context() as patch:
        stop_after(patch, 4)
        stopped = cli(*command, "--checkpoint", "c.json")
    assert stopped.exit_code == 130 and "goes on from there" in stopped.stderr
    assert not Path("end.rle").exists()
    resumed = cli(*command, "--checkpoint", "c.json")
    assert resumed.exit_code == 0 and "holds generation" in resumed.stderr
    for whole in Path("whole").iterdir():
        assert Path(whole.name).read_bytes() == whole.read_bytes()


@pytest.mark.parametrize(
    "outputs",
    [
        "[]",
        "[all.csv, {path: some.csv, every: 7}, {path: births.png, plot: births}]",
        "[{path: a.gif, every: 20}, {path: b.gif, every: 30, window: follow}, all.csv]",
    ],
)
def test_no_work_is_done_twice_however_often_a_run_is_stopped(outputs, monkeypatch):
    Path("e.yaml").write_text(
        "seed: acorn\nrules: [Life, HighLife]\ngenerations: 60\nprobes: {home: [0, 0, 9, 9]}\n"
        f"compare: {{size: 9, generations: 8, soups: 1}}\noutputs: {outputs}"
    )
    whole = ca.run_experiment("e.yaml", "whole")
    monkeypatch.setattr(runner, "_SLOW_FRAME", 0)
    monkeypatch.setattr(runner, "_SAVING_SHARE", float("inf"))
    monkeypatch.setattr(tables, "_ROWS_A_BLOCK", 5)
    batches, asked = ca.Simulation._batches, []

    def counted(sim, generations):
        for _ in batches(sim, generations):
            pass
        asked.append(generations)
        yield generations

    monkeypatch.setattr(ca.Simulation, "_batches", counted)
    for stops in range(1, 200):  # noqa: B007
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            stop_after(patch, 6)
            resumed = ca.run_experiment("e.yaml", checkpoint="c.json")
            break
    assert stops > 1 and resumed.population == whole.population
    passes = 1 + 2 * ("gif" in outputs)  # a film's extent is found by a pass of its own
    assert 2 * 60 <= sum(asked) <= 2 * 60 * passes
    for path in map(Path, whole.outputs):
        assert Path(path.name).read_bytes() == path.read_bytes()
    asked.clear()
    ca.run_experiment("e.yaml", checkpoint="c.json")
    assert not asked


def test_a_film_of_generations_that_were_not_kept_runs_them_again():
    cli_json("run", "acorn", "-n", "50", "--checkpoint", "c.json")
    cli_json("run", "acorn", "-n", "50", "-o", "whole/a.gif")
    result = cli("run", "acorn", "-n", "50", "--checkpoint", "c.json", "-o", "a.gif")
    assert "run again" in result.stderr
    assert Path("a.gif").read_bytes() == Path("whole/a.gif").read_bytes()


def test_a_checkpoint_that_cannot_be_saved_for_a_while_does_not_end_the_run(monkeypatch):
    write, faults = file.write_whole, [RunError("could not write c.json: No space left.")]

    def failing(path, data):
        if faults:
            raise faults.pop()
        write(path, data)

    monkeypatch.setattr(file, "write_whole", failing)
    monkeypatch.setattr(runner, "_FIRST_SAVE", -1)
    result = cli("run", "acorn", "-n", "50", "--checkpoint", "c.json", "-o", "a.rle")
    assert result.exit_code == 0 and "No space left" in result.stderr
    assert ca.load_pattern("a.rle").generation == 50


def test_when_the_machine_runs_out_of_memory_the_last_save_stands(monkeypatch):
    command = ["run", "acorn", "-n", "500", "--checkpoint", "c.json"]
    with monkeypatch.context() as patch:
        stop_after(patch, 3)
        cli(*command)
    before = Path("c.json").read_bytes()

    def spoiling(sim, generations):
        sim._generation += 1
        raise MemoryError

    monkeypatch.setattr(ca.Simulation, "_batches", spoiling)
    result = cli(*command)
    assert result.exit_code == 1 and "c.json holds the run" in result.stderr
    assert Path("c.json").read_bytes() == before


@pytest.mark.parametrize(
    "other",
    [
        "glider -n 9",
        "acorn -n 10",
        "acorn -n 9 --rule B36/S23",
        "acorn -n 9 --grid 99x99",
        "2o2b3o$3bo$bo! -n 9",
    ],
)
def test_a_checkpoint_from_a_different_experiment_is_refused(other):
    cli_json("run", "acorn", "-n", "9", "--checkpoint", "c.json")
    before = Path("c.json").read_bytes()
    result = cli("run", *other.split(), "--checkpoint", "c.json")
    assert (result.exit_code, Path("c.json").read_bytes()) == (2, before)
    assert "different experiment" in result.stderr


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: data[:-30],
        lambda data: data.replace(b'"generation": 9', b'"generation": 8'),
        lambda data: b"notes",
    ],
)
def test_a_damaged_checkpoint_is_refused(harm):
    cli_json("run", "acorn", "-n", "9", "--checkpoint", "c.json")
    Path("c.json").write_bytes(harm(Path("c.json").read_bytes()))
    assert cli("run", "acorn", "-n", "9", "--checkpoint", "c.json").exit_code == 2


@pytest.mark.parametrize("engine", ["auto", "simd", "hashlife", "convolution"])
def test_a_pattern_that_outgrows_memory_stops_with_its_checkpoint(engine):
    length = 160 if engine == "convolution" else 500  # bytes fill the memory sooner than bits
    command = f"run soup --rule B1/S1358 -n {length} --engine {engine} --checkpoint c.json".split()
    stopped = cli(*command, "--memory", "150kB")
    assert stopped.exit_code == 1 and "memory cap" in stopped.stderr and "c.json" in stopped.stderr
    unbroken = ca.Simulation(ca.soup(256, 256), "B1/S1358").advance(length)
    assert cli_json(*command)["population"] == unbroken.population


@pytest.mark.parametrize("name", ["checkpoint-1.json", "checkpoint-2.json"])
def test_stored_checkpoints_keep_opening(name, monkeypatch):
    Path("c.json").write_bytes((STORED / name).read_bytes())
    assert cli("run", "b2o$2o$o!", "-n", "1103", "--checkpoint", "c.json").exit_code == 2
    stop_after(monkeypatch, 0)  # so that nothing can be worked out afresh
    outputs = ["-o", "a.csv", "-o", "a.gif", "--every", "500"] if "2" in name else []
    result = cli_json("run", "r-pentomino", "-n", "1103", "--checkpoint", "c.json", *outputs)
    assert result["population"] == 116


@pytest.mark.parametrize("name", ["recipe-1.gif", "recipe-2.gif"])
def test_stored_recipes_keep_opening(name):
    assert cli("replay", STORED / name, "-o", "again.gif").exit_code == 0
    assert np.array_equal(frames_of("again.gif"), frames_of(STORED / name))


def test_a_soup_adds_almost_nothing_to_its_picture():
    cli_json("run", "soup", "--grid", "2000x2000", "--density", "0.3", "-n", "0", "-o", "a.png")
    assert len(json.dumps(recipes.extract(Path("a.png")))) < 1000
    assert cli("replay", "a.png", "-o", "b.png").exit_code == 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_a_still_can_be_replayed_as_a_whole_gif():
    ca.save_pattern(ca.soup(64, 64), "a.png")
    assert cli("replay", "a.png", "-o", "a.gif").exit_code == 0
    assert Path("a.gif").read_bytes().endswith(b"\0;")
    assert np.array_equal(frames_of("a.gif"), frames_of("a.png"))


def test_a_report_that_fails_leaves_the_other_outputs_as_they_were(monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(comparison, "report_page", full)
    Path("a.csv").write_text("earlier")
    Path("e.yaml").write_text("seed: glider\ncompare: {size: 9}\noutputs: [a.csv, a.html]")
    assert cli("run", "e.yaml").exit_code == 1
    assert Path("a.csv").read_text() == "earlier"


def test_a_slower_run_does_not_set_a_shared_checkpoint_back(monkeypatch):
    command = ["run", "acorn", "-n", "500", "--checkpoint", "c.json"]
    slower = runner.Checkpoint(Path("c.json"), [sim := ca.Simulation("acorn")], 500)
    population = cli_json(*command)["population"]
    with slower.guarding():
        list(slower.advance(0, sim, 3))
    stop_after(monkeypatch, 0)
    assert cli_json(*command)["population"] == population


def test_a_table_goes_on_after_a_run_that_left_it_out(monkeypatch):
    command = ["run", "acorn", "-n", "20", "--checkpoint", "c.json"]
    with monkeypatch.context() as patch:
        stop_after(patch, 15)
        assert cli(*command, "-o", "a.csv").exit_code == 130
    cli_json(*command)
    cli_json("run", "acorn", "-n", "20", "-o", "whole.csv")
    stop_after(monkeypatch, 6)
    cli_json(*command, "-o", "a.csv")
    assert Path("a.csv").read_bytes() == Path("whole.csv").read_bytes()


INTERRUPTED_IMPORT = """
import signal, sys
import cellauto as ca

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "numba.core.errors" and not sent:
        sent.append(signal.raise_signal(signal.SIGINT))

sent = []
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
try:
    ca.Simulation("acorn", engine="hashlife").advance(100)
except KeyboardInterrupt:
    sent.append(None)
    print(ca.Simulation("acorn", engine="hashlife").advance(5206).population)
"""


def test_ctrl_c_while_numba_loads_leaves_it_usable():
    output = subprocess.check_output([sys.executable, "-c", INTERRUPTED_IMPORT], text=True)
    assert output.strip() == "633"


@pytest.mark.parametrize(
    "name", ["a.gif", "a.mp4", "a.png", "plot.png", "b.gif", "b.png", "r.html"]
)
def test_replay_makes_the_same_file_without_its_inputs(name):
    Path("mine.rle").write_text("x = 3, y = 3\nb2o$2o$bo!")
    Path("Mine.rule").write_text(
        "@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:permute\n0,1,0,0,0,1"
    )
    options = {
        "a.gif": ", palette: fire, window: follow",
        "plot.png": ", plot: probes",
        "b.gif": ", view: butterfly",
        "b.png": ", plot: behaviour",
    }
    Path("e.yaml").write_text(
        "title: <b>--> cellauto-recipe\ngenerations: 12\nprobes: {top: [0, 0, 9, 9]}\n"
        f"rules: [Life, {'Seeds' if name == 'r.html' else 'Mine.rule'}]\n"
        "seed: [mine.rle, {soup: {size: 9}, at: [9, 9]}]\n"
        "compare: {size: 17, generations: 20, soups: 1}\n"
        f"outputs: [{{path: {name}{options.get(name, '')}}}]"
    )
    ca.run_experiment("e.yaml")
    for source in ("mine.rle", "Mine.rule", "e.yaml"):
        Path(source).unlink()
    assert cli("replay", name, "-o", f"again/{name}").exit_code == 0
    assert Path("again", name).read_bytes() == Path(name).read_bytes()


def test_python_calls_and_sweeps_leave_recipes_too():
    ca.Simulation("glider", lambda cell, neighbours: neighbours[0]).animate("a.gif", 5)
    ca.save_pattern(ca.load_pattern("acorn"), "a.png", palette="ocean")
    cli_json("sweep", "around:Life", "--size", "11", "-n", "20", "--workers", "1", "-o", "map.png")
    for name in ("a.gif", "a.png", "map.png"):
        assert cli("replay", name, "-o", f"again/{name}").exit_code == 0
        assert Path("again", name).read_bytes() == Path(name).read_bytes()
    assert cli("replay", "a.gif", "-o", "other.png").exit_code == 0


@pytest.mark.parametrize(
    "harm", [lambda data: data[:-40], lambda data: data[:50], lambda data: b""]
)
def test_replay_refuses_a_file_without_a_whole_recipe(harm):
    ca.Simulation("glider").animate("a.gif", 2)
    Path("a.gif").write_bytes(harm(Path("a.gif").read_bytes()))
    result = cli("replay", "a.gif", "-o", "b.gif")
    assert result.exit_code == 2 and "recipe" in result.stderr


def test_an_unwritable_folder_is_found_before_the_run():
    Path("taken").write_text("a file")
    for flags in (["-o", "taken/a.gif"], ["--checkpoint", "taken/c.json"]):
        result = cli("run", "soup", "--grid", "99x99", "-n", "1e5", *flags)
        assert result.exit_code == 2 and "cannot write" in result.stderr


def test_an_unwritable_compile_cache_costs_only_a_compile(here):
    (here / "taken").write_text("a file")
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(here / "taken" / "cache"),
    }
    command = [*PROGRAM, "run", "glider", "--grid", "1024x1024", "-n", "4000"]
    done = subprocess.run(command, env=os.environ | nowhere, capture_output=True, text=True)
    assert done.returncode == 0 and "Compiling" in done.stderr, done.stderr


def test_kills_at_random_moments_and_two_runs_at_once_harm_nothing():
    command = [
        *PROGRAM,
        "run",
        "soup",
        "--grid",
        "64x64",
        "-n",
        "1500",
        "--every",
        "5",
        "--scale",
        "2",
    ]
    command += ["-o", "a.gif", "-o", "a.rle", "--checkpoint", "c.json"]
    started = time.monotonic()
    assert [run.wait() for run in [subprocess.Popen(command) for _ in range(2)]] == [0, 0]
    length, whole = (
        time.monotonic() - started,
        {name: Path(name).read_bytes() for name in ("a.gif", "a.rle")},
    )
    assert len(frames_of("a.gif")) == 301
    chance = random.Random(1)
    for _ in range(4):
        Path("c.json").unlink(missing_ok=True)
        process = subprocess.Popen(command)
        time.sleep(chance.uniform(0.3, 1) * length)
        process.kill()
        process.wait()
        assert {name: Path(name).read_bytes() for name in whole} == whole
    assert subprocess.run(command).returncode == 0


if os.name == "posix":

    @pytest.mark.parametrize(
        ("stop", "program"),
        [
            (signal.SIGTERM, "-m cellauto run e.yaml --checkpoint c.json"),
            (signal.SIGHUP, "-m cellauto run e.yaml --checkpoint c.json"),
            (signal.SIGKILL, "-m cellauto run e.yaml --checkpoint c.json"),
            (
                signal.SIGTERM,
                "-c __import__('cellauto').run_experiment('e.yaml',checkpoint='c.json')",
            ),
        ],
    )
    def test_a_signal_leaves_a_checkpoint_that_goes_on(stop, program, monkeypatch):
        Path("e.yaml").write_text("seed: soup\ngrid: 200\ngenerations: 1e9\noutputs: [a.rle]")
        process = subprocess.Popen(
            [sys.executable, *program.split()],
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # even under nohup
        )
        while process.poll() is None and not Path("c.json").exists():
            time.sleep(0.02)
        first = Path("c.json").read_bytes()
        time.sleep(0.2)
        process.send_signal(stop)
        process.wait(60)
        if stop != signal.SIGKILL:
            assert Path("c.json").read_bytes() != first and not list(Path().glob(".*.part"))
        stop_after(monkeypatch, 0)
        assert "holds generation" in cli("run", "e.yaml", "--checkpoint", "c.json").stderr

    def test_a_private_file_stays_private():
        Path("a.rle").touch(0o600)
        cli_json("run", "glider", "-o", "a.rle")
        assert Path("a.rle").stat().st_mode & 0o777 == 0o600

    def test_output_that_cannot_be_printed_gives_no_traceback():
        import resource

        with Path("full").open("w") as full:
            done = subprocess.run(
                [*PROGRAM, "run", "glider", "--json"],
                stdout=full,
                stderr=subprocess.PIPE,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
            )
        assert done.returncode == 1 and done.stderr.startswith(b"Error: the output:"), done.stderr
