"""Keeping each call to a world short, so that Ctrl-C, progress and checkpoints stay prompt."""

from abc import abstractmethod
from time import perf_counter

from cellauto._core.world import World
from cellauto._engines.rounding import round_up

_SECONDS_PER_CALL = 0.1
_MOST_GROWTH = 8  # a call runs at most this many times the generations of an earlier one


class PacedWorld(World):
    """A base for worlds that step one generation after another.

    It times each call, and sizes the next to last about a tenth of a second. A subclass implements
    `_run`, and may set a better first guess for `_generations_per_call`.
    """

    _generations_per_call = 1
    _round_length = 1  # the world is most efficient on multiples of this many generations

    @abstractmethod
    def _run(self, generations: int) -> int:
        """Run that many generations, and return how many were run.

        If memory runs short, stop early, or raise an error if none has been run.
        """

    def advance(self, generations: int) -> int:
        limit = round_up(self._generations_per_call, self._round_length)
        start = perf_counter()
        done = self._run(min(generations, limit))
        seconds = max(perf_counter() - start, 1e-6)
        generations_that_fit = int(done * _SECONDS_PER_CALL / seconds)
        growth_limit = max(_MOST_GROWTH * done, self._generations_per_call)
        self._generations_per_call = max(1, min(generations_that_fit, growth_limit))
        return done
