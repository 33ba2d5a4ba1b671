"""How the loop moves simulations on. A checkpoint is a runner that remembers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from cellauto._core.pattern import Pattern
from cellauto._simulation.simulation import Simulation, advancing, plan_for

if TYPE_CHECKING:
    from cellauto._outputs.sink import Sink


class Runner:
    def guarding(self) -> AbstractContextManager[None]:
        """Goes round the whole run."""
        return nullcontext()

    def expect(self, sim: Simulation, generations: int) -> None:
        """Told of the whole run before its first step."""
        plan_for(sim, generations)

    def advance(self, world: int, sim: Simulation, generations: int) -> Iterator[int]:
        """Like `advancing`. `world` numbers the rules that run side by side."""
        return advancing(sim, generations)

    def feeding(self, sink: Sink) -> Sink:
        """What to ask for moments, and to give patterns to, on this sink's behalf."""
        return sink

    def showing(self, patterns: Sequence[Pattern]) -> None:
        """Told of each moment that an output needs as cells, rather than as numbers."""
