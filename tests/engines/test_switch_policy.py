"""When `auto` switches between simd and HashLife, mostly given made-up costs."""

import itertools

import numpy as np
import pytest
from support import needs_golly

import cellauto as ca
from cellauto._engines import pacing
from cellauto._engines.switch_policy import EngineSwitchPolicy


def policy_with_pace(pace):
    """A policy that has seen simd run at this cost for each generation."""
    policy = EngineSwitchPolicy()
    policy.record_simd(64 * pace, 64)
    return policy


def test_hashlife_is_tried_only_if_a_share_of_the_run_covers_the_switch():
    assert not EngineSwitchPolicy().wants_hashlife(10**9, 0.01)
    assert policy_with_pace(1e-5).wants_hashlife(10**5, 0.01)
    assert not policy_with_pace(1e-5).wants_hashlife(10**3, 0.01)
    assert not policy_with_pace(1).wants_hashlife(8, 0.01)


def run_trial(policy, remaining, cost_of_leap, switch_cost=0.01):
    """The work that HashLife gets to do, and whether it keeps the run."""
    work = 0
    while remaining and not policy.wants_simd(remaining, switch_cost):
        leap = policy.next_leap(remaining)
        policy.record_hashlife(cost_of_leap(leap), leap)
        work += cost_of_leap(leap)
        remaining -= leap
    return work, not remaining


def test_a_slow_start_is_forgiven_if_leaps_then_cost_little():
    costs = iter([0.2, 0.2, *[0.001] * 99])
    assert run_trial(policy_with_pace(1e-6), 2**20, lambda leap: next(costs))[1]


def test_chaos_loses_a_bounded_share_and_is_not_tried_again_at_once():
    policy = policy_with_pace(1e-6)
    work, kept = run_trial(policy, 2**20, lambda leap: 5e-6 * leap)
    assert not kept and work < 0.75
    policy.record_failed_trial(0.02)
    policy.record_simd(64e-6, 64)
    assert not policy.wants_hashlife(2**20, 0.01)


@pytest.mark.parametrize(("pace", "switch_cost", "stays"), [(1e-6, 0.01, False), (0.01, 20, True)])
def test_single_steps_leave_hashlife_only_for_something_quicker(pace, switch_cost, stays):
    policy = EngineSwitchPolicy(pace)
    for step in range(1000):
        policy.record_hashlife(1.0 if step < 5 else 0.003, 1)
        if policy.wants_simd(1, switch_cost):
            break
    assert (step == 999) == stays


def test_a_busy_machine_changes_no_decision(monkeypatch):
    def engines(seconds_per_reading):
        ticks = itertools.count(0, seconds_per_reading)
        monkeypatch.setattr(pacing, "perf_counter", lambda: next(ticks))
        wires = ca.Pattern.from_array(np.full((1, 4_000_000), 9, np.uint8))
        machine = ca.Simulation(wires, "JvN29")
        chaos = ca.Simulation(ca.soup(64, 64), "Seeds")
        return [sim.advance(n).engine for sim in (machine, chaos) for n in (1, 1, 4, 200)]

    assert engines(0) == engines(100) == ["hashlife"] * 4 + ["simd"] * 4


@needs_golly
def test_a_growing_machine_is_handed_over_before_it_outgrows_the_trial():
    sim = ca.Simulation("golly:Life/Breeders/breeder.lif", engine="simd").advance(64)
    assert ca.Simulation(sim.pattern).advance(20_000).engine == "hashlife"
