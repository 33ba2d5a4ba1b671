"""The interface of every exporter, ours or a plugin's: it is given a `Take`, and is a `Sink`.

The output loop steps the worlds, and passes their patterns to each sink at the generations that the
sink asks for. Before that, a sink may ask for a preview run: the same run, made on a copy of the
worlds, from which it can learn things such as how far the cells will spread.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from cellauto._core.box import Box, Cells
from cellauto._core.palettes import parse_palette
from cellauto._core.pattern import Pattern
from cellauto._outputs.options import Output
from cellauto._simulation.sources import PatternSource


class Listener(Protocol):
    """Anything that the loop can feed: a sink, or something that only keeps numbers."""

    def moments(self) -> Iterable[int]:
        """The generations wanted, ascending and counted from the start of the run."""

    def add(self, patterns: Sequence[Pattern]) -> None:
        """Receive the next generation that `moments` named, as a pattern for each world."""


class Extent(NamedTuple):
    """How far the cells reach in the frames of a run, in tiles, which are cells as drawn."""

    box: Box | None = None  # round all the frames together; None if all are empty
    largest: tuple[int, int] = (1, 1)  # the greatest width, and height, of any one frame

    def including(self, box: Box | None) -> Extent:
        """This extent with one more frame, whose cells lie in `box`."""
        if box is None:
            return self
        width, height = self.largest
        return Extent(box.union(self.box), (max(width, box.width), max(height, box.height)))


@dataclass(frozen=True, slots=True)
class Take:
    """One output of one run. `path` is a temporary file, renamed once the run has succeeded.

    `generations` is the length of the run. `seeds` has the first pattern of each world. `options`
    has an attribute for each option of an output, such as `fps`, `scale` or `palette`.
    """

    path: Path
    generations: int
    seeds: Sequence[Pattern]
    options: Output
    _source: PatternSource

    @property
    def captions(self) -> Sequence[str]:
        """A line for each world, where several are shown side by side."""
        return self._source.captions

    def colours(self, world: int = 0) -> Cells:
        """The palette as a row of red, green and blue for each of that world's states."""
        rule = self.seeds[world]._rule
        states = rule.states if rule else self._source.top_state + 1
        return parse_palette(self.options.palette).for_states(states, rule)


class Sink(ABC):
    """Writes one output as the run goes. Only `add` must be defined.

    The loop calls `preview_listeners`, `needs_run_extent`, `prepare_for_run` and `moments`, in that
    order. It then calls `add` for each moment, and lastly `finish` and `close`.
    """

    # Plugins' sinks have attributes of their own, so this class sets none but `take`, and its
    # optional methods have names that a subclass is unlikely to have used for something else.

    def __init__(self, take: Take) -> None:
        self.take = take

    def preview_listeners(self) -> Sequence[Listener]:
        """Objects with `moments` and `add`, to be fed a preview run before the real one."""
        return ()

    def needs_run_extent(self) -> bool:
        """Whether a preview run must first find how far the cells reach."""
        return False

    def prepare_for_run(self, extent: Extent) -> None:  # noqa: B027
        """Get ready, after any preview runs.

        If `needs_run_extent` is true, `extent.box` lies round the cells of all the frames.
        """

    def moments(self) -> Iterable[int]:
        """The generations wanted, ascending and counted from the first."""
        return self.take.options.moments(self.take.generations)

    @abstractmethod
    def add(self, patterns: Sequence[Pattern]) -> None:
        """Receive the next generation that `moments` named, as a pattern for each world."""

    def finish(self) -> None:  # noqa: B027
        """Complete the file. Not called if the run fails."""

    def close(self) -> None:  # noqa: B027
        """Let go of files and processes. Always called."""

    def options_to_shrink(self, share: float) -> Output | None:
        """Options for another try at a file that came out larger than `max_bytes`.

        The new file should be about `share` times as large, where `share` is below 1. None means
        that the file cannot be made smaller.
        """
        return None
