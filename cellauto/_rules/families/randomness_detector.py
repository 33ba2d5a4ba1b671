"""Detects a function that draws random numbers, however seldom they change its answer.

It finds the process's random generators, Python's and NumPy's, through the garbage collector, and
watches their states.
"""

import gc
import pickle
import random
from collections.abc import Callable
from typing import Any, Self

import numpy as np

# How many calls in a row must draw a number. Another thread may use a generator during one call,
# but is unlikely to during all of them.
_TRIES = 3


class RandomnessDetector:
    """A context manager that notes which random generators are used inside its block.

    Afterwards `draws_numbers` watches only those, which makes it cheap enough for every call.
    """

    def __enter__(self) -> Self:
        kinds = (random.Random, np.random.BitGenerator)
        # Unlike isinstance, this never reads __class__, which a proxy object could compute.
        found = [item for item in gc.get_objects() if issubclass(type(item), kinds)]
        # A SystemRandom has no state to watch.
        self._generators = [item for item in found if not isinstance(item, random.SystemRandom)]
        self._states_at_entry = self._states()
        return self

    def __exit__(self, *_: object) -> None:
        changes = zip(self._generators, self._states_at_entry, self._states())
        self._generators = [generator for generator, old, new in changes if old != new]

    def draws_numbers(self, function: Callable[[], object]) -> bool:
        """Whether every call of a function changes the state of one of the noted generators.

        A function that seeds its generator first leaves it in the same state each time, and passes.
        """
        return bool(self._generators) and all(self._changes_state(function) for _ in range(_TRIES))

    def _changes_state(self, function: Callable[[], object]) -> bool:
        before = self._states()
        function()
        return self._states() != before

    def _states(self) -> list[Any]:
        return [_state_of(generator) for generator in self._generators]


def _state_of(generator: Any) -> Any:
    """A generator's state, as a value that `==` can compare."""
    if isinstance(generator, random.Random):
        return generator.getstate()
    return pickle.dumps(generator.state)  # it may hold arrays
