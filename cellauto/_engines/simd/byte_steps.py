"""Steppers over the compiled byte kernels, for any form."""

from functools import partial

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form, Tally
from cellauto._engines.byte_grid import StepContext, Stepper
from cellauto._engines.choosing import choosing
from cellauto._engines.draws import places_of
from cellauto._engines.native.jit import Kernel
from cellauto._engines.simd.byte_kernels import step_tally, step_tree
from cellauto._engines.simd.choice_kernels import choose_bytes
from cellauto._engines.simd.choice_steps import bound_for_bytes, has_kernel
from cellauto._engines.simd.form_calls import binder_for
from cellauto._engines.simd.numpy_steps import SpectralStepper
from cellauto._support.threads import in_parallel, split

_CELLS_A_THREAD = 2**17


def byte_stepper(form: Form, threads: int) -> Stepper:
    if isinstance(form, Choice) and not has_kernel(form):
        return choosing(form, partial(byte_stepper, threads=threads))
    if isinstance(form, Tally) and binder_for(form) is None:
        return SpectralStepper(form, threads)
    rx, ry = form.reach

    def step(cells: Cells, out: Cells, setting: StepContext) -> None:
        def work(band: tuple[int, int]) -> None:
            span = span_of(*band, rx, cells.shape[1] - 2 * rx, setting.generation)
            if isinstance(form, Choice):
                places = places_of(setting.corners(), setting.random_seeds, len(cells))
                bound_for_bytes(form, cells, out, span, places, generated=False)()
            elif bind := binder_for(form):
                bind(cells, out, span)()

        in_parallel(work, split(ry, len(cells) - ry, min(threads, cells.size // _CELLS_A_THREAD)))

    return step


def span_of(*numbers: int) -> Array:
    """Generations wrap round, as they do in draws."""
    return np.array([number % 2**64 for number in numbers], np.uint64).view(np.int64)


def kernel_for(form: Form) -> Kernel[...]:
    if isinstance(form, Choice):
        return choose_bytes
    return step_tally if isinstance(form, Tally) else step_tree
