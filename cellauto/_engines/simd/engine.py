"""Vector kernels on every core, for any rule and grid."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form, Tally, Tree, after_uniform
from cellauto._core.neighbourhood import MOORE
from cellauto._core.parity import BackgroundPhase
from cellauto._core.pattern import Pattern
from cellauto._core.world import Job
from cellauto._engines.batches import Batch, StackedBatch
from cellauto._engines.byte_grid import StepContext, interior
from cellauto._engines.native.code_cache import can_run_kernels
from cellauto._engines.simd.byte_steps import byte_stepper, kernel_for
from cellauto._engines.simd.numpy_steps import numpy_seconds, numpy_stepper
from cellauto._engines.simd.world import SimdWorld

_RULES_FOR_LANES = range(4, 65)
_LARGEST_FOR_LANES = 2**23  # cells; each costs eight bytes a frame there


forms = Tally, Tree, Choice


def objection(job: Job) -> str | None:
    return None


def start(job: Job, seed: Pattern) -> SimdWorld:
    return SimdWorld(job, seed)


def can_batch(jobs: Sequence[Job], cells: int) -> bool:
    """Any one rule, or up to 64 Life-like ones if the worlds have few enough cells in all."""
    return len(jobs) == 1 or (
        len(jobs) in _RULES_FOR_LANES
        and cells <= _LARGEST_FOR_LANES
        and all(_is_life_like(job.form) for job in jobs)
        and can_run_kernels()
    )


def start_batch(
    jobs: Sequence[Job], worlds: Cells, generations: int, random_seeds: Sequence[int]
) -> Batch:
    """No code is generated for a rule, since a batch is often one of thousands."""
    form = jobs[0].form
    if len(jobs) > 1:
        from cellauto._engines.simd.lanes import LaneBatch

        return LaneBatch([job.form for job in jobs if isinstance(job.form, Tally)], worlds)
    brief = generations * numpy_seconds(form, worlds.size) < kernel_for(form).seconds_to_repay()
    in_numpy = brief or not can_run_kernels()
    step = numpy_stepper(form) if in_numpy else byte_stepper(form, threads=1)
    return StackedBatch(form, worlds, step, random_seeds)


def _is_life_like(form: Form) -> bool:
    if not isinstance(form, Tally):
        return False
    return form.values.tolist() == [0, 1] and np.array_equal(form.weights, MOORE.weights)


_small_stepper = lru_cache(maxsize=16)(numpy_stepper)


def step_alone(form: Form, cells: Cells, ground: BackgroundPhase) -> Cells:
    """One object in empty space, a generation on and larger all round by the rule's reach.

    Both hold state XOR background. Starting a world would cost far more than such a step.
    """
    (rx, ry), (generation, x, y), background = form.reach, ground.parities, ground.state
    padded = np.zeros((max(len(cells), 1) + 4 * ry, cells.shape[1] + 4 * rx), np.uint8)
    padded[2 * ry : 2 * ry + len(cells), 2 * rx : 2 * rx + cells.shape[1]] = cells
    out, step = np.zeros_like(padded), _small_stepper(form, padded.size < 10_000)
    step(padded ^ np.uint8(background), out, StepContext(generation, lambda: [(x, y)]))
    return interior(out, form.reach) ^ np.uint8(after_uniform(form)[background])
