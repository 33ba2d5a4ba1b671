"""The first soup of a trial and its twin, run again to be looked at."""

from collections import deque

import numpy as np

from cellauto._analysis.batches import ByteBatch
from cellauto._analysis.trial import Settings, states_in_soup, twin_soups
from cellauto._core.box import Cells
from cellauto._core.rule import Rule


class Reel:
    """Steps as the trial did, so that pictures show the very worlds that were measured.

    Given a `square` side, a 1-D world is shown as that much of its space-time diagram.
    """

    def __init__(
        self, rule: Rule, settings: Settings, generations: int, square: int | None = None
    ) -> None:
        pair = twin_soups(settings, rule._one_dimensional, states_in_soup(rule))[:1]
        self._batch, self._now = ByteBatch(rule._form, pair, generations), 0
        self._square = square if rule._one_dimensional else None
        self._past = deque([self._pair()], self._square)

    def at(self, generation: int) -> Cells:
        """An array [twin, y, x]. It cannot go back."""
        gap, self._now = generation - self._now, generation
        if self._square is None:
            self._batch.step(gap)
            return self._pair()
        for _ in range(gap):
            self._batch.step(1)
            self._past.append(self._pair())
        rows = np.concatenate(self._past, axis=1)[:, :, : self._square]
        return np.pad(rows, [(0, 0), *((0, self._square - side) for side in rows.shape[1:])])

    def _pair(self) -> Cells:
        return np.concatenate([self._batch.frame(0), self._batch.frame(1)])
