"""How a recording moves its worlds on. A checkpoint is a runner that remembers."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

from cellauto._core.pattern import Pattern
from cellauto._render.sink import Sink
from cellauto._simulation import Simulation


class Runner:
    def guarding(self) -> AbstractContextManager[None]:
        """Goes round the whole run."""
        return nullcontext()

    def advance(self, world: int, sim: Simulation, generations: int) -> Iterator[int]:
        """Like `Simulation._batches`. `world` numbers the rules that run side by side."""
        return sim._batches(generations)

    def feeding(self, sink: Sink) -> Sink:
        """What to ask for moments, and to give patterns to, on this sink's behalf."""
        return sink

    def showing(self, patterns: Sequence[Pattern]) -> None:
        """Told of each moment that an output needs as cells, rather than as numbers."""
