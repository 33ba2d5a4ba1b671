"""A compiled stepper for any form, which shares the rows of an array of bytes among threads.

A stepper is a function `step(cells, out, context)` that writes the next generation of `cells` to
`out`, except for a border as deep as the rule's reach. This one cuts the rows into a strip for each
thread, and calls the form's kernel on each strip.

Batches use it, and so do the worlds that none of `simd`'s faster ways to hold cells can run.
"""

from functools import partial

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form, Tally
from cellauto._engines.byte_grid import StepContext, Stepper
from cellauto._engines.draws import row_start_positions
from cellauto._engines.native.jit import Kernel
from cellauto._engines.numpy_choice import choice_stepper
from cellauto._engines.simd.byte_calls import binder_for
from cellauto._engines.simd.byte_kernels import step_tally, step_tree
from cellauto._engines.simd.choice_calls import bind_byte_choice, has_kernels
from cellauto._engines.simd.choice_kernels import choose_bytes
from cellauto._engines.simd.numpy_steps import SpectralStepper
from cellauto._support.threads import in_parallel, split

_CELLS_PER_THREAD = 2**17


def byte_stepper(form: Form, threads: int) -> Stepper:
    """A stepper that uses the byte kernels, or an FFT for a neighbourhood too large for them."""
    if isinstance(form, Choice) and not has_kernels(form):
        return choice_stepper(form, partial(byte_stepper, threads=threads))
    if isinstance(form, Tally) and binder_for(form) is None:
        return SpectralStepper(form, threads)
    rx, ry = form.reach

    def step(cells: Cells, out: Cells, context: StepContext) -> None:
        height, width = cells.shape

        def step_rows(rows: tuple[int, int]) -> None:
            span = _make_span(*rows, rx, width - 2 * rx, context.generation)
            if isinstance(form, Choice):
                # Each row's position and random seed, from which its random numbers are hashed.
                row_starts = row_start_positions(context.corners(), context.random_seeds, height)
                bind_byte_choice(form, cells, out, span, row_starts, use_loops=False)()
            elif bind := binder_for(form):
                bind(cells, out, span)()

        parts = min(threads, cells.size // _CELLS_PER_THREAD)
        in_parallel(step_rows, split(ry, height - ry, parts))

    return step


def byte_kernel_for(form: Form) -> Kernel[...]:
    """The kernel that steps a form with a byte for each cell."""
    if isinstance(form, Choice):
        return choose_bytes
    return step_tally if isinstance(form, Tally) else step_tree


def _make_span(top: int, bottom: int, left: int, width: int, generation: int) -> Array:
    """The array that tells a kernel which rectangle to step, and in which generation.

    The generation is taken modulo 2^64, as it is in the hash that gives random numbers.
    """
    return np.array([top, bottom, left, width, generation % 2**64], np.uint64).view(np.int64)
