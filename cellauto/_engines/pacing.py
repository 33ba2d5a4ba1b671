"""Keeping each call to a world short, so that Ctrl-C, progress and checkpoints stay prompt."""

from abc import abstractmethod
from time import perf_counter

from cellauto._core.world import World

MOMENT = 0.1  # seconds


class PacedWorld(World):
    """A world that steps generation by generation, in batches that last about a moment."""

    _batch = 1
    _unit = 1  # it steps best by multiples of this

    @abstractmethod
    def _run(self, generations: int) -> int:
        """Say how many were run. Fewer, or an error before any, if memory runs short."""

    def advance(self, generations: int) -> int:
        generations = min(generations, -(-self._batch // self._unit) * self._unit)
        start = perf_counter()
        generations = self._run(generations)
        in_a_moment = int(generations * MOMENT / max(perf_counter() - start, 1e-6))
        self._batch = max(1, min(in_a_moment, max(8 * generations, self._batch)))
        return generations
