"""The reference engine: one `scipy.signal` convolution and one look-up a generation.

It is kept plain, because every faster path is tested against it.
"""

from functools import partial

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form, Tally, Tree, look_up, next_states
from cellauto._core.pattern import Pattern
from cellauto._core.world import Job, World
from cellauto._engines.byte_grid import StepContext, Stepper, interior
from cellauto._engines.byte_tiles import world_of_bytes
from cellauto._engines.choosing import choosing

_LARGEST_DIRECT_KERNEL = 25  # cells; past this an FFT is quicker, and exact once rounded

forms = Tally, Tree, Choice


def objection(job: Job) -> str | None:
    return None


def start(job: Job, seed: Pattern) -> World:
    return world_of_bytes(job, seed, _stepper(job.form))


def _stepper(form: Form) -> Stepper:
    if isinstance(form, Choice):
        return choosing(form, _stepper)
    if isinstance(form, Tally):
        return partial(step_by_convolution, form)
    return partial(step_by_indexing, form)


def step_by_convolution(rule: Tally, cells: Cells, out: Cells, setting: StepContext) -> None:
    from scipy import signal

    kernel = rule.weights[::-1, ::-1]  # a convolution flips its kernel, so flip it first
    convolve = signal.convolve2d if kernel.size <= _LARGEST_DIRECT_KERNEL else signal.fftconvolve
    sums = np.rint(convolve(rule.values[cells], kernel, mode="valid")).astype(np.int64)
    interior(out, rule.reach)[:] = look_up(rule, interior(cells, rule.reach), sums)


def step_by_indexing(rule: Form, cells: Cells, out: Cells, setting: StepContext) -> None:
    inner = interior(out, rule.reach)
    (height, width), (rx, ry) = inner.shape, rule.reach
    inner[:] = next_states(rule, lambda dx, dy: cells[ry + dy :, rx + dx :][:height, :width])
