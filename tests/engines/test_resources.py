"""Cores and memory."""

import os

import pytest

import cellauto as ca
from cellauto._engines import auto, convolution
from cellauto._engines.simd import engine as simd
from cellauto._support import threads


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({}, 64),
    ],
)
def test_a_containers_quota_limits_the_cores(files, cores, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(threads, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert threads.usable_cores() == cores


def test_a_small_memory_cap_is_reported_as_it_is():
    with pytest.raises(ca.CellautoError, match="cap of 100 KB"):
        ca.Simulation(ca.soup(64, 64), "Seeds", engine="simd", memory="100KB").advance(5000)


def test_helper_runs_keep_the_engine_threads_and_memory(monkeypatch, here):
    jobs, start = [], convolution.start
    monkeypatch.setattr(convolution, "start", lambda job, s: jobs.append(job) or start(job, s))
    for engine in (auto, simd):
        monkeypatch.delattr(engine, "start")
    experiment = {
        "seed": {"pattern": "diehard", "advance": 3},
        "engine": "convolution",
        "grid": "40x40",
        "generations": "settled",
        "compare": {"size": 9, "generations": 8, "soups": 1},
        "outputs": [{"path": "a.gif", "window": "fit"}, {"path": "b.gif", "view": "butterfly"}],
    }
    assert ca.run_experiment(experiment, threads=1, memory="50MB").lifespan == 127
    assert len(jobs) > 10
    assert {(job.threads, job.memory) for job in jobs} == {(1, 50 * 10**6)}


def test_a_helper_run_that_the_engine_cannot_do_goes_to_auto():
    compare = {"size": 9, "generations": 8}
    experiment = {"seed": "glider", "rules": ["Life", "B/S"], "compare": compare}
    result = ca.run_experiment(experiment | {"engine": "hashlife"})
    assert (result.engine, result.runs[1].verdict) == ("hashlife", "dies")
    with pytest.raises(ca.CellautoError, match="hashlife cannot run B3/S23"):
        ca.compare(["Life"], engine="hashlife")
