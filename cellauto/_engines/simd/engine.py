"""Vector kernels on every core, for any rule and grid.

This is the entry point of the `simd` engine. It starts single worlds and batches, and also steps
small objects that are not worth a world.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form, Tally, Tree, uniform_successors
from cellauto._core.neighbourhood import MOORE
from cellauto._core.parity import BackgroundPhase
from cellauto._core.pattern import Pattern
from cellauto._core.world import Job
from cellauto._engines.batches import Batch, StackedBatch
from cellauto._engines.byte_grid import StepContext, interior
from cellauto._engines.native.compile_budget import BUDGET
from cellauto._engines.native.host import can_run_kernels
from cellauto._engines.simd.byte_steps import byte_kernel_for, byte_stepper
from cellauto._engines.simd.numpy_steps import numpy_seconds, numpy_stepper
from cellauto._engines.simd.world import SimdWorld

# A `LaneBatch` runs several Life-like rules at once. Each cell is a 64-bit word there, and each
# rule has one bit of it, its lane.
_RULES_FOR_LANES = range(4, 65)
_MOST_CELLS_FOR_LANES = 2**23  # each cell takes eight bytes in every snapshot of the batch
_TINY_OBJECT_CELLS = 10_000  # below this, the number of NumPy calls matters more than their work

forms = Tally, Tree, Choice  # the kinds of form that this engine runs


def objection(job: Job) -> str | None:
    """None, since this engine runs every job."""
    return None


def start(job: Job, seed: Pattern) -> SimdWorld:
    """Start a world, which will choose between NumPy and compiled kernels."""
    return SimdWorld(job, seed)


def can_batch(jobs: Sequence[Job], cells: int) -> bool:
    """Whether jobs can share a batch: any one, or 4 to 64 Life-like ones on few enough cells."""
    if len(jobs) == 1:
        return True
    return (
        len(jobs) in _RULES_FOR_LANES
        and cells <= _MOST_CELLS_FOR_LANES
        and all(_is_life_like(job.form) for job in jobs)
        and can_run_kernels()
    )


def start_batch(
    jobs: Sequence[Job], worlds: Cells, generations: int, random_seeds: Sequence[int]
) -> Batch:
    """Start a batch: in lanes for several rules, and as one stacked array for a single rule.

    It generates no machine code for a particular rule, since a sweep may start thousands of
    batches, each under another rule.
    """
    if len(jobs) > 1:
        from cellauto._engines.simd.lanes import LaneBatch

        return LaneBatch([job.form for job in jobs if isinstance(job.form, Tally)], worlds)
    form = jobs[0].form
    seconds_in_numpy = generations * numpy_seconds(form, worlds.size)
    if BUDGET.should_compile_batch(byte_kernel_for(form), seconds_in_numpy):
        step = byte_stepper(form, threads=1)
    else:
        step = numpy_stepper(form)
    return StackedBatch(form, worlds, step, random_seeds)


def _is_life_like(form: Form) -> bool:
    if not isinstance(form, Tally):
        return False
    return form.values.tolist() == [0, 1] and np.array_equal(form.weights, MOORE.weights)


_cached_stepper = lru_cache(maxsize=16)(numpy_stepper)


def step_object(form: Form, cells: Cells, ground: BackgroundPhase) -> Cells:
    """Step one object in empty space by one generation. Starting a world would cost far more.

    The result is larger on every side by the rule's reach. Both arrays hold state XOR background.
    `ground` gives the background's state, and the parities of the generation and of cell (0, 0).
    """
    rx, ry = form.reach
    height, width = cells.shape
    # The margin is twice the reach: room to grow, and then a border that the step only reads.
    padded = np.zeros((max(height, 1) + 4 * ry, width + 4 * rx), np.uint8)
    padded[2 * ry : 2 * ry + height, 2 * rx : 2 * rx + width] = cells
    out = np.zeros_like(padded)
    generation, x, y = ground.parities
    step = _cached_stepper(form, padded.size < _TINY_OBJECT_CELLS)
    step(padded ^ np.uint8(ground.state), out, StepContext(generation, lambda: [(x, y)]))
    next_background = uniform_successors(form)[ground.state]
    return interior(out, form.reach) ^ np.uint8(next_background)
