"""When the budget approves compiling, given made-up kernels and amounts of work."""

from types import SimpleNamespace

import pytest

from cellauto._engines.native import compile_budget
from cellauto._engines.native.compile_budget import CodeNeeded, CompileBudget, CompileRequest
from cellauto._engines.native.jit import SECONDS_TO_COMPILE

CACHED = SimpleNamespace(name="cached", seconds_to_load=lambda: 0.03)
UNCACHED = SimpleNamespace(name="uncached", seconds_to_load=lambda: SECONDS_TO_COMPILE)
LOADED = SimpleNamespace(name="loaded", seconds_to_load=lambda: 0)


@pytest.fixture
def budget(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compile_budget, "seconds_to_read", lambda: 0.03)
    return CompileBudget()


def request_for(kernel, rule="Life", loop_seconds=0):
    return CompileRequest(rule, lambda: CodeNeeded([kernel], loop_seconds))


def test_a_negligible_run_never_looks_for_its_code(budget):
    request = CompileRequest("Life", pytest.fail)
    assert not budget.should_compile(request, 0.001)
    budget.record(request, 0.001, run_so_far=0.001)


@pytest.mark.parametrize(("kernel", "break_even"), [(CACHED, 0.03), (UNCACHED, 0.3)])
def test_loading_is_repaid_in_full_and_compiling_in_part(budget, kernel, break_even):
    assert not budget.should_compile(request_for(kernel), 0.99 * break_even)
    assert budget.should_compile(request_for(kernel), 1.01 * break_even)
    assert not budget.should_compile_batch(kernel, 0.99 * break_even)
    assert budget.should_compile_batch(kernel, 1.01 * break_even)


def test_work_counts_for_later_runs_but_not_twice_for_its_own(budget):
    request = request_for(CACHED)
    assert not budget.should_compile(request, 0.02)
    budget.record(request, 0.02, run_so_far=0.02)
    assert not budget.should_compile(request, 0.02)
    assert budget.should_compile(request_for(CACHED, "Seeds"), 0.02)


def test_a_rules_loop_is_repaid_only_by_work_under_that_rule(budget):
    budget.record(request_for(LOADED, "Life"), 0.04, run_so_far=0.04)
    assert budget.should_compile(request_for(LOADED, "Life", loop_seconds=0.05), 0.02)
    assert not budget.should_compile(request_for(LOADED, "Seeds", loop_seconds=0.05), 0.02)


def test_work_without_an_uncached_kernel_counts_in_later_processes(budget, tmp_path):
    for kernel in (CACHED, UNCACHED):
        budget.record(request_for(kernel), 0.25, run_so_far=0.25)
    assert [path.name for path in tmp_path.rglob("missed.*")] == ["missed.uncached"]
    assert not CompileBudget().should_compile(request_for(UNCACHED), 0.04)
    assert CompileBudget().should_compile(request_for(UNCACHED), 0.06)
