"""An output is whole or absent, whatever goes wrong."""

import random
import subprocess
import time
from pathlib import Path

import pytest
from support import PROGRAM, cli, cli_json, frames_of, needs_posix

from cellauto._reports import comparison
from cellauto._support.errors import RunError

pytestmark = pytest.mark.usefixtures("here")


def test_a_report_that_fails_leaves_the_other_outputs_as_they_were(monkeypatch):
    def full(*arguments):
        raise RunError("could not write a.html: No space left on device.")

    monkeypatch.setattr(comparison, "report_page", full)
    Path("a.csv").write_text("earlier")
    Path("e.yaml").write_text("seed: glider\ncompare: {size: 9}\noutputs: [a.csv, a.html]")
    assert cli("run", "e.yaml").exit_code == 1
    assert Path("a.csv").read_text() == "earlier"


def test_an_unwritable_folder_is_found_before_the_run():
    Path("taken").write_text("a file")
    for flags in (["-o", "taken/a.gif"], ["--checkpoint", "taken/c.json"]):
        result = cli("run", "soup", "--grid", "99x99", "-n", "1e5", *flags)
        assert result.exit_code == 2 and "cannot write" in result.stderr


@pytest.mark.slow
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


@needs_posix
def test_a_private_file_stays_private():
    Path("a.rle").touch(0o600)
    cli_json("run", "glider", "-o", "a.rle")
    assert Path("a.rle").stat().st_mode & 0o777 == 0o600


@needs_posix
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
