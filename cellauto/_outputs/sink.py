"""What an exporter is given, and what it gives back."""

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
from cellauto._support.limits import Limit


class Listener(Protocol):
    def moments(self) -> Iterable[int]: ...

    def add(self, patterns: Sequence[Pattern]) -> None: ...


class Extent(NamedTuple):
    """Of all the frames of a run: the tiles round them, and the largest width and height of one."""

    box: Box | None = None
    largest: tuple[int, int] = (1, 1)

    def including(self, box: Box | None) -> Extent:
        if box is None:
            return self
        width, height = self.largest
        return Extent(box.union(self.box), (max(width, box.width), max(height, box.height)))


@dataclass(frozen=True, slots=True)
class Take:
    """One output of one run. `path` is a temporary file, renamed once the run has succeeded.

    `seeds` has the first pattern of each world. `options` has an attribute for each option of an
    output, such as `fps`, `scale` or `palette`.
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
    """Writes one output as the run goes."""

    def __init__(self, take: Take) -> None:
        self.take = take

    def moments(self) -> Iterable[int]:
        """The generations wanted, ascending and counted from the first."""
        return self.take.options.moments(self.take.generations)

    @abstractmethod
    def add(self, patterns: Sequence[Pattern]) -> None:
        """Take in one of those generations: a pattern for each rule that runs."""

    def finish(self) -> None:  # noqa: B027
        """Complete the file. Not called if the run fails."""

    def close(self) -> None:  # noqa: B027
        """Let go of files and processes. Always called."""


class OwnSink(Sink):
    """What cellauto's own exporters can do beyond the plugin API."""

    accepts: frozenset[str] = frozenset()  # the options that mean something to it
    most_moments: Limit | None = None

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        self.source, self.options = take._source, take.options

    def moments(self) -> Iterable[int]:
        return self.options.moments(self.take.generations)

    def needs_extent(self) -> bool:
        """Whether the loop must first go through the run to see where its cells get to."""
        return False

    def previews(self) -> Sequence[Listener]:
        """Any that must first hear a rehearsal of the run."""
        return ()

    def lighter(self, share: float) -> Output | None:
        """Once it is written: options that might give that share of its bytes, if there are any."""
        return None

    def begin(self, extent: Extent) -> None:
        """Called before `moments`. The extent is empty unless it was asked for."""
