"""Stepping a `Choice` in plain NumPy, given a way to step its ordinary forms."""

from collections.abc import Callable

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import Form
from cellauto._engines.byte_grid import StepContext, Stepper
from cellauto._engines.draws import draws_at, places_of


def choosing(choice: Choice, stepper_for: Callable[[Form], Stepper]) -> Stepper:
    steppers = [stepper_for(form) if form else None for form in choice.forms]
    ticks, rows, columns = choice.sources.shape[:3]

    def step(cells: Cells, out: Cells, setting: StepContext) -> None:
        values = np.stack([cells] * len(steppers))
        for stepper, into in zip(steppers, values):
            if stepper:
                stepper(cells, into, setting)
        key, left, ys = places_of(setting.corners(), setting.random_seeds, len(cells)).T[..., None]
        xs = left + np.arange(cells.shape[1], dtype=np.uint64)
        slots = np.searchsorted(choice.cuts, draws_at(key, setting.generation, xs, ys), "right")
        at = setting.generation % ticks, ys % rows, xs % columns, slots
        out[:] = choice.results[*at, np.take_along_axis(values, choice.sources[at][None], 0)[0]]

    return step
