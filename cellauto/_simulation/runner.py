"""The hooks through which the output loop advances simulations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from cellauto._core.pattern import Pattern
from cellauto._simulation.simulation import Simulation, advance_in_bursts, plan_for

if TYPE_CHECKING:
    from cellauto._outputs.sink import Sink


class Runner:
    """Advances simulations for the output loop.

    This one only steps. A checkpoint is a subclass that saves the run as it goes, and skips the
    generations that it saved before.
    """

    def guard_run(self) -> AbstractContextManager[None]:
        """A context to hold open for the whole run, so that a subclass can act when it ends."""
        return nullcontext()

    def plan_run(self, sim: Simulation, generations: int) -> None:
        """Prepare a simulation for the length of its whole run, before its first step."""
        plan_for(sim, generations)

    def advance(self, world: int, sim: Simulation, generations: int) -> Iterator[int]:
        """Advance a simulation, yielding every so often how many generations are done.

        `world` is its index among those that run side by side.
        """
        return advance_in_bursts(sim, generations)

    def wrap_sink(self, sink: Sink) -> Sink:
        """The sink that the loop should use in place of this one, such as a wrapper round it."""
        return sink

    def note_frame(self, patterns: Sequence[Pattern]) -> None:
        """Called with the patterns at each moment whose cells an output draws or writes.

        It is not called for a moment that is only measured.
        """
