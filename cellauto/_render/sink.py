"""What an exporter is given, and what it gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._limits import Limit
from cellauto._render.options import Output


class Extent(NamedTuple):
    """Of all the frames of a run: the box round them, and the largest width and height of one."""

    box: Box | None
    largest: tuple[int, int]

    def including(self, box: Box | None) -> Extent:
        if box is None:
            return self
        width, height = self.largest
        return Extent(box.union(self.box), (max(width, box.width), max(height, box.height)))


@dataclass(frozen=True, slots=True)
class Take:
    """One output of one run. `path` is a temporary file, renamed once the run has succeeded."""

    path: Path
    generations: int
    seeds: Sequence[Pattern]  # one for each rule that runs
    _options: Output
    _survey: Callable[[], Extent]  # rehearses the run
    _captions: Sequence[str] = ()  # one a seed if there are several
    _title: str = ""
    _threads: int = 1
    _probes: Mapping[str, Box] = field(default_factory=dict)
    _columns: int | None = None  # of panels; by default they make about a square


class Sink(ABC):
    """Writes one output as the run goes."""

    _accepts: frozenset[str] | None = None  # the options that mean something to it
    _most_moments: Limit | None = None

    def __init__(self, take: Take) -> None:
        self.take = take

    def moments(self) -> Iterable[int]:
        """The generations wanted, ascending and counted from the first."""
        return self.take._options.moments(self.take.generations)

    @abstractmethod
    def add(self, patterns: Sequence[Pattern]) -> None:
        """Take in one of those generations: a pattern for each rule that runs."""

    def finish(self) -> None:  # noqa: B027
        """Complete the file. Not called if the run fails."""

    def close(self) -> None:  # noqa: B027
        """Let go of files and processes. Always called."""
