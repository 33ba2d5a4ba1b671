"""Dask clusters that are not as they should be. All are on this machine's loopback."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import cli, cli_json

import cellauto as ca

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]

SWEEP = ["sweep", "Life", "--size", "19", "-n", "60", "--scheduler"]
WITHOUT_CELLAUTO = "import sys; sys.modules['cellauto'] = None"


@contextmanager
def dask(part, before, *arguments):
    code = f"{before}\nfrom distributed.cli.dask_{part} import main; main()"
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    process = subprocess.Popen([sys.executable, "-c", code, *quiet, *arguments])
    try:
        yield
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def address():
    """Of a scheduler that has neither cellauto nor workers."""
    with dask("scheduler", WITHOUT_CELLAUTO, "--port", "0", "--scheduler-file", "at.json"):
        with distributed.Client(scheduler_file="at.json", set_as_default=False) as client:
            found = client.scheduler.address
        yield found


def test_a_scheduler_needs_no_cellauto_and_a_wait_for_workers_is_said(address):
    with Path("errors").open("w") as errors:
        sweep = subprocess.Popen([sys.executable, "-m", "cellauto", *SWEEP, address], stderr=errors)
    while sweep.poll() is None and "has no workers" not in Path("errors").read_text():
        time.sleep(0.05)
    with dask("worker", "", address, "--no-nanny"):
        assert sweep.wait(60) == 0
        assert cli_json(*SWEEP, address)["rows"] == 1
    assert "has no workers" in Path("errors").read_text()


@pytest.mark.parametrize(
    ("before", "words"),
    [
        (WITHOUT_CELLAUTO, "has no cellauto"),
        ("import cellauto; cellauto.__version__ = '0.0.1'", "has cellauto 0.0.1"),
    ],
)
def test_a_worker_needs_the_same_cellauto(address, before, words):
    with dask("worker", before, address, "--no-nanny"):
        result = cli(*SWEEP, address)
    assert result.exit_code == 1
    assert words in result.stderr


def test_a_study_with_a_lambda_gives_the_same_rows_on_a_cluster(address):
    study = {"seed": "soup", "grid": 20, "vary": {"rule.noise": [0, 0.1]}, "repeats": 3}
    own = {"twice": lambda pattern: 2 * pattern.population}
    with dask("worker", "", address, "--no-nanny"):
        there = ca.run_experiment(study, measures=own, scheduler=address)
    assert there.records() == ca.run_experiment(study, measures=own).records()
