"""Which layout `simd` chooses, and which kernels it expects that layout to need."""

from dataclasses import replace

import pytest

import cellauto as ca
from cellauto._core.world import Job
from cellauto._engines.simd.layouts import choose_layout, code_needed

BLOCK = ca.load_pattern("2o$2o!")
SOUP = ca.soup(512, 512)


def job_for(text):
    rule = ca.Rule(text)
    return Job(rule.form, rule.grid)


@pytest.mark.parametrize(
    ("rule", "seed", "kind", "kernels"),
    [
        ("Life", BLOCK, "tiles", ["run_rounds"]),
        ("Life:T512,512", SOUP, "bands", ["run_bands"]),
        ("/2/3:P512,512", SOUP, "bands", ["run_bands"]),
        ("Life:T64,64", BLOCK, "bands", ["run_bands"]),  # too small to count as sparse
        ("Life:T512,512", BLOCK, "patches", ["run_patches"]),
        ("Life:K512*,512", SOUP, "patches", ["run_patches"]),
        ("JvN29:T64,64", BLOCK, "patches", ["run_patches", "step_tree"]),
        ("Life synchrony=0.5:T64,64", BLOCK, "patches", ["run_patches", "choose_bits"]),
        # Empty space beyond the edges turns on and stays on, which patches cannot follow.
        ("B0/S8:P512,512", BLOCK, "bands", ["run_bands"]),
        ("B0/S8:T0,64", BLOCK, "bytes", ["step_tally"]),
    ],
)
def test_the_layout_and_its_kernels(rule, seed, kind, kernels):
    job = job_for(rule)
    assert choose_layout(job, seed) == (kind, None)
    assert [kernel.function.__name__ for kernel in code_needed(job, seed).kernels] == kernels


def test_a_window_has_room_to_grow_along_each_endless_axis():
    seed = BLOCK.moved(5000, 10)
    assert choose_layout(job_for("/2/3"), seed) == ("patches", (4232, -758, 1538, 1538))
    assert choose_layout(job_for("/2/3:T0,64"), seed) == ("patches", (4232, 0, 1538, 64))


def test_a_window_that_exceeds_the_memory_cap_is_not_used():
    job = replace(job_for("/2/3"), memory=10**6)
    assert choose_layout(job, BLOCK) == ("bytes", None)
