"""Catching a function that draws random numbers, however seldom they change its answer."""

import gc
import pickle
import random
from collections.abc import Callable
from typing import Any, Self

import numpy as np

_TRIES = 3  # another thread may draw during one call, but hardly during each


class RandomnessDetector:
    """The random generators in this process that were used inside a `with` block."""

    def __enter__(self) -> Self:
        kinds = random.Random, np.random.BitGenerator
        found = [each for each in gc.get_objects() if issubclass(type(each), kinds)]
        self._generators = [each for each in found if not isinstance(each, random.SystemRandom)]
        self._before = self._states()
        return self

    def __exit__(self, *_: object) -> None:
        changes = zip(self._generators, self._before, self._states())
        self._generators = [generator for generator, old, new in changes if old != new]

    def rolled_by(self, call: Callable[[], object]) -> bool:
        """Whether the call moves one of them on each time. One that seeds it first does not."""
        return bool(self._generators) and all(self._moved_by(call) for _ in range(_TRIES))

    def _moved_by(self, call: Callable[[], object]) -> bool:
        before = self._states()
        call()
        return self._states() != before

    def _states(self) -> list[Any]:
        return [
            each.getstate() if isinstance(each, random.Random) else pickle.dumps(each.state)
            for each in self._generators
        ]
