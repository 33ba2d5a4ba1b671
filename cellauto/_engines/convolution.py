"""The reference engine: one `scipy.signal` convolution and one look-up a generation.

It is kept plain, because every faster path is tested against it. This file has only the *steppers*:
functions `step(cells, out, context)` that write the next generation of an array to `out`, except
for a border as wide as the rule's range. `start_byte_world` supplies the world and its edges.
"""

from functools import partial

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form, Tally, Tree, look_up
from cellauto._core.pattern import Pattern
from cellauto._core.world import Job, World
from cellauto._engines.byte_grid import StepContext, Stepper, interior
from cellauto._engines.byte_tiles import start_byte_world
from cellauto._engines.numpy_choice import choice_stepper

_LARGEST_DIRECT_KERNEL = 25  # cells; past this an FFT is quicker, and exact once rounded

forms = Tally, Tree, Choice


def objection(job: Job) -> str | None:
    """None, since this engine runs every job."""
    return None


def start(job: Job, seed: Pattern) -> World:
    """Start a world with a byte for each cell."""
    return start_byte_world(job, seed, _stepper(job.form))


def _stepper(form: Form) -> Stepper:
    if isinstance(form, Choice):
        return choice_stepper(form, _stepper)
    if isinstance(form, Tally):
        return partial(step_by_convolution, form)
    return partial(step_by_indexing, form)


def step_by_convolution(form: Tally, cells: Cells, out: Cells, context: StepContext) -> None:
    """Step a `Tally`: convolve to get each cell's weighted sum, and look its next state up."""
    from scipy import signal

    kernel = form.weights[::-1, ::-1]  # a convolution flips its kernel, so flip it first
    convolve = signal.convolve2d if kernel.size <= _LARGEST_DIRECT_KERNEL else signal.fftconvolve
    sums = np.rint(convolve(form.values[cells], kernel, mode="valid")).astype(np.int64)
    interior(out, form.reach)[:] = look_up(form, interior(cells, form.reach), sums)


def step_by_indexing(form: Form, cells: Cells, out: Cells, context: StepContext) -> None:
    """Step a `Tree` or a `Tally` by evaluating it on shifted views of the cells."""
    inner = interior(out, form.reach)
    height, width = inner.shape
    rx, ry = form.reach
    # The form asks for the states of every cell's neighbour at the offset (dx, dy).
    inner[:] = form._evaluate(lambda dx, dy: cells[ry + dy :, rx + dx :][:height, :width])
