"""Sources of patterns for outputs and measures: running simulations, or ready-made frames.

A source has one or more worlds side by side, each of which is one changing pattern. Its time is
counted in moments, of one generation or one frame each. Moment 0 is the start, and a world's
pattern at that moment is its seed, whatever generation that pattern has.
"""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import ClassVar, NamedTuple, SupportsFloat

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._patterns.packing import Packed, pack_pattern
from cellauto._simulation.runner import Runner
from cellauto._simulation.simulation import Simulation, side_run
from cellauto._support.errors import CellautoError

PatternMeasure = Callable[[Pattern], SupportsFloat | None]


class Loop(NamedTuple):
    """The repeating part of a run, which a film can play again and again with no jump."""

    first: int  # the first moment that is shown
    period: int
    velocities: Sequence[tuple[Fraction, Fraction]]  # of each world, in cells a generation
    boxes: Sequence[Box]  # each world's box round its repeating cells, moved back to moment 0


@dataclass(kw_only=True)
class PatternSource(ABC):
    """Worlds side by side, which can be moved forwards from moment 0 to moment `generations`."""

    generations: int
    captions: Sequence[str] = ()  # for pictures: one for each world, if there are several
    labels: Sequence[str] = ()  # for tables: the user's names for the worlds, if there are any
    title: str = ""
    probes: Mapping[str, Box] = field(default_factory=dict)  # named boxes to count cells in
    measures: Sequence[str] = ()  # the measures that the experiment lists, for a CSV
    own_measures: Mapping[str, PatternMeasure] = field(default_factory=dict)  # the user's functions
    columns: int | None = None  # of panels; by default they make about a square
    threads: int = 1  # that an output may use
    loop: Loop | None = None  # set if a film is to show only the repeating part
    runner: Runner = field(default_factory=Runner)  # advances simulations; may save checkpoints
    # Output options that the source itself applies, so that no sink needs to know them.
    applied_options: ClassVar[frozenset[str]] = frozenset()

    def __post_init__(self) -> None:
        self.seeds = self.patterns()
        self.one_row = all(seed._rule and seed._rule.one_dimensional for seed in self.seeds)
        self.top_state = 1  # the highest state, for worlds that have no rule to say what it is
        self.last_generation = self.seeds[0].generation + self.generations

    @abstractmethod
    def move_to(self, moment: int) -> Iterator[int]:
        """Go forwards to a moment, yielding the moment reached every so often."""

    @abstractmethod
    def patterns(self) -> list[Pattern]:
        """Each world's cells at the present moment."""

    def length(self, world: int) -> int:
        """The moment at which a world stops."""
        return self.generations

    def random_seed(self, world: int) -> int:
        """The random seed that a world runs with."""
        return 0

    def side_run(self, world: int, seed: Pattern) -> Simulation:
        """Start a separate simulation from these cells, with a world's rule and resources."""
        raise CellautoError("this measure needs a simulation, and these frames are already made.")

    def preview_copy(self) -> PatternSource:
        """A copy for a preview run, which finds how far the cells reach before a film is drawn.

        Moving the copy leaves this source at its start.
        """
        return replace(self)

    def recipe(self) -> Packed | None:
        """What `replay` needs to make this source again, or None if that cannot be done."""
        return None


@dataclass
class Simulations(PatternSource):
    """A source that advances simulations in step, and leaves them at their last generation."""

    simulations: Sequence[Simulation]
    lengths: Sequence[int] = ()  # of each world's run, if some stop sooner

    def __post_init__(self) -> None:
        super().__post_init__()
        self.threads = self.simulations[0]._job.threads

    def length(self, world: int) -> int:
        return self.lengths[world] if self.lengths else self.generations

    def random_seed(self, world: int) -> int:
        return self.simulations[world]._job.random_seed

    def side_run(self, world: int, seed: Pattern) -> Simulation:
        return side_run(self.simulations[world], seed)

    def move_to(self, moment: int) -> Iterator[int]:
        """Advance the worlds one after another. What is yielded is the mean of their moments."""
        ages = [sim.generation - seed.generation for sim, seed in zip(self.simulations, self.seeds)]
        for world, sim in enumerate(self.simulations):
            goal = min(moment, self.length(world))
            total_before = sum(ages)
            if goal and not ages[world]:  # this world is about to take its first step
                self.runner.plan_run(sim, self.length(world))
            for done in self.runner.advance(world, sim, goal - ages[world]):
                yield (total_before + done) // len(ages)
            ages[world] = moment  # for progress, a world that stops sooner has arrived too

    def patterns(self) -> list[Pattern]:
        return [sim.pattern for sim in self.simulations]

    def preview_copy(self) -> PatternSource:
        return replace(self, simulations=[sim.copy() for sim in self.simulations])

    def recipe(self) -> Packed:
        return {
            "kind": "run",
            "title": self.title,
            "generations": self.generations,
            "captions": self.captions,
            "labels": self.labels,
            "probes": self.probes,
            "random_seeds": [self.random_seed(world) for world in range(len(self.seeds))],
            "lengths": self.lengths,
            "columns": self.columns,
            "seeds": [pack_pattern(seed) for seed in self.seeds],
        }


@dataclass
class Frames(PatternSource):
    """A source of one world whose patterns are already made. `frame(n)` gives that of moment n."""

    frame: Callable[[int], Pattern]

    def __post_init__(self) -> None:
        self._moment = 0
        super().__post_init__()
        self.top_state = max(1, self.seeds[0]._plane.store.top_state)

    def preview_copy(self) -> PatternSource:
        preview = copy.copy(self)
        preview._moment = 0
        return preview

    def move_to(self, moment: int) -> Iterator[int]:
        self._moment = moment
        yield moment

    def patterns(self) -> list[Pattern]:
        return [self.frame(self._moment)]

    def recipe(self) -> Packed | None:
        """Only a single frame has a recipe, since no rule is known to give the later ones."""
        if self.generations:
            return None
        return {"kind": "picture", "seeds": [pack_pattern(self.seeds[0])]}


def still_source(pattern: Pattern) -> PatternSource:
    """A source with one moment, which shows this pattern."""
    return Frames(lambda _: pattern, generations=0)
