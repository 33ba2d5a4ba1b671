"""Checkpoints, with faults injected into real processes."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support import STORED, cli, cli_json, needs_posix

import cellauto as ca
from cellauto._jobs.run.checkpoint import file, runner, tables
from cellauto._support.errors import RunError

pytestmark = pytest.mark.usefixtures("here")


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
@pytest.mark.slow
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
    batches, asked = runner.advance_in_bursts, []

    def counted(sim, generations):
        for _ in batches(sim, generations):
            pass
        asked.append(generations)
        yield generations

    monkeypatch.setattr(runner, "advance_in_bursts", counted)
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
    write, faults = file.write_atomically, [RunError("could not write c.json: No space left.")]

    def failing(path, data):
        if faults:
            raise faults.pop()
        write(path, data)

    monkeypatch.setattr(file, "write_atomically", failing)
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

    monkeypatch.setattr(runner, "advance_in_bursts", spoiling)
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
@pytest.mark.slow
def test_a_pattern_that_outgrows_memory_stops_with_its_checkpoint(engine):
    length = 160 if engine == "convolution" else 500  # bytes fill the memory sooner than bits
    command = f"run soup --rule B1/S1358 -n {length} --engine {engine} --checkpoint c.json".split()
    stopped = cli(*command, "--memory", "150kB")
    assert stopped.exit_code == 1 and "memory cap" in stopped.stderr and "c.json" in stopped.stderr
    unbroken = ca.Simulation(ca.soup(256, 256), "B1/S1358").advance(length)
    assert cli_json(*command)["population"] == unbroken.population


@pytest.mark.parametrize("name", ["checkpoint-1.json", "checkpoint-2.json", "checkpoint-3.json"])
def test_stored_checkpoints_keep_opening(name, monkeypatch):
    Path("c.json").write_bytes((STORED / name).read_bytes())
    assert cli("run", "b2o$2o$o!", "-n", "1103", "--checkpoint", "c.json").exit_code == 2
    stop_after(monkeypatch, 0)  # so that nothing can be worked out afresh
    outputs = ["-o", "a.csv", "-o", "a.gif", "--every", "500"] if "1" not in name else []
    result = cli_json("run", "r-pentomino", "-n", "1103", "--checkpoint", "c.json", *outputs)
    assert result["population"] == 116


def test_a_slower_run_does_not_set_a_shared_checkpoint_back(monkeypatch):
    command = ["run", "acorn", "-n", "500", "--checkpoint", "c.json"]
    slower = runner.Checkpoint(Path("c.json"), [sim := ca.Simulation("acorn")], 500)
    population = cli_json(*command)["population"]
    with slower.guard_run():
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


@needs_posix
@pytest.mark.parametrize(
    ("stop", "program"),
    [
        ("SIGTERM", "-m cellauto run e.yaml --checkpoint c.json"),
        ("SIGHUP", "-m cellauto run e.yaml --checkpoint c.json"),
        ("SIGKILL", "-m cellauto run e.yaml --checkpoint c.json"),
        (
            "SIGTERM",
            "-c __import__('cellauto').run_experiment('e.yaml',checkpoint='c.json')",
        ),
    ],
)
@pytest.mark.slow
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
    process.send_signal(getattr(signal, stop))
    process.wait(60)
    if stop != "SIGKILL":
        assert Path("c.json").read_bytes() != first and not list(Path().glob(".*.part"))
    stop_after(monkeypatch, 0)
    assert "holds generation" in cli("run", "e.yaml", "--checkpoint", "c.json").stderr
