"""The choice of engine, given made-up measurements."""

import itertools

import numpy as np
import pytest
from support import needs_golly

import cellauto as ca
from cellauto._engines import pacing
from cellauto._engines.switch_policy import EngineSwitchPolicy


def on_simd(pace):
    (referee := EngineSwitchPolicy()).saw_simd(64 * pace, 64)
    return referee


def test_hashlife_is_tried_only_if_a_share_of_the_run_covers_the_hand_over():
    assert not EngineSwitchPolicy().wants_hashlife(10**9, 0.01)
    assert on_simd(1e-5).wants_hashlife(10**5, 0.01)
    assert not on_simd(1e-5).wants_hashlife(10**3, 0.01)
    assert not on_simd(1).wants_hashlife(8, 0.01)


def run(referee, left, cost_of_leap, hand_over=0.01):
    """The work that HashLife gets to do, and whether it keeps the run."""
    work = 0
    while left and not referee.wants_simd(left, hand_over):
        leap = referee.next_leap(left)
        referee.saw_hashlife(cost_of_leap(leap), leap)
        work, left = work + cost_of_leap(leap), left - leap
    return work, not left


def test_a_slow_start_is_forgiven_if_leaps_then_cost_little():
    costs = iter([0.2, 0.2, *[0.001] * 99])
    assert run(on_simd(1e-6), 2**20, lambda leap: next(costs))[1]


def test_chaos_loses_a_bounded_share_and_is_not_tried_again_at_once():
    referee = on_simd(1e-6)
    work, kept = run(referee, 2**20, lambda leap: 5e-6 * leap)
    assert not kept and work < 0.75
    referee.gave_up(0.02)
    referee.saw_simd(64e-6, 64)
    assert not referee.wants_hashlife(2**20, 0.01)


@pytest.mark.parametrize(("pace", "hand_over", "stays"), [(1e-6, 0.01, False), (0.01, 20, True)])
def test_single_steps_leave_hashlife_only_for_something_quicker(pace, hand_over, stays):
    referee = EngineSwitchPolicy(pace)
    for step in range(1000):
        referee.saw_hashlife(1.0 if step < 5 else 0.003, 1)
        if referee.wants_simd(1, hand_over):
            break
    assert (step == 999) == stays


def test_a_busy_machine_changes_no_decision(monkeypatch):
    def engines(seconds_a_look):
        ticks = itertools.count(0, seconds_a_look)
        monkeypatch.setattr(pacing, "perf_counter", lambda: next(ticks))
        wires = ca.Pattern.from_array(np.full((1, 4_000_000), 9, np.uint8))
        machine, chaos = ca.Simulation(wires, "JvN29"), ca.Simulation(ca.soup(64, 64), "Seeds")
        return [sim.advance(n).engine for sim in (machine, chaos) for n in (1, 1, 4, 200)]

    assert engines(0) == engines(100) == ["hashlife"] * 4 + ["simd"] * 4


@needs_golly
def test_a_growing_machine_is_handed_over_before_it_outgrows_the_trial():
    sim = ca.Simulation("golly:Life/Breeders/breeder.lif", engine="simd").advance(64)
    assert ca.Simulation(sim.pattern).advance(20_000).engine == "hashlife"
