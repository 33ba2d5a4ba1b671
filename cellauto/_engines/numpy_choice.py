"""Stepping a `Choice` in plain NumPy, given a way to step the tallies or trees that it picks among.

A *stepper* is a function `step(cells, out, context)` that writes the next generation to `out`.

Every form is applied to every cell, and two things then select one form's value for each cell. Its
*phase* is the parity of its generation, y and x. Its *slot* says between which of the thresholds
`choice.cuts` its *draw*, a 64-bit random number, falls. `choice.sources[phase, slot]` is the form
to use, and `choice.results[phase, slot, value]` turns that form's value into the next state.
"""

from collections.abc import Callable

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form
from cellauto._engines.byte_grid import StepContext, Stepper
from cellauto._engines.draws import draws_at, row_start_positions


def choice_stepper(choice: Choice, stepper_for: Callable[[Form], Stepper]) -> Stepper:
    """A stepper for a `Choice`, built on the steppers that `stepper_for` gives for its forms."""
    steppers = [stepper_for(form) if form else None for form in choice.forms]
    time_period, y_period, x_period = choice.sources.shape[:3]  # each is 1 or 2

    def step(cells: Cells, out: Cells, context: StepContext) -> None:
        values = np.stack([cells] * len(steppers))  # a form of None keeps the cell's own state
        for stepper, form_values in zip(steppers, values):
            if stepper:
                stepper(cells, form_values, context)

        row_starts = row_start_positions(context.corners(), context.random_seeds, len(cells))
        # Three arrays [row, 1]: each row's key (its hashed random seed), its first x, and its y.
        keys, lefts, ys = row_starts.T[..., None]
        xs = lefts + np.arange(cells.shape[1], dtype=np.uint64)
        draws = draws_at(keys, context.generation, xs, ys)
        slots = np.searchsorted(choice.cuts, draws, "right")

        phase_and_slot = context.generation % time_period, ys % y_period, xs % x_period, slots
        chosen_forms = choice.sources[phase_and_slot]
        chosen_values = np.take_along_axis(values, chosen_forms[None], axis=0)[0]
        out[:] = choice.results[*phase_and_slot, chosen_values]

    return step
