"""Where the loop gets its patterns: running simulations, or frames that are already made."""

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
    """A run that is shown from `first` on, and would then go on just as it began."""

    first: int
    period: int
    velocities: Sequence[tuple[Fraction, Fraction]]  # of each world, in cells a generation
    boxes: Sequence[Box]  # round what repeats, as at moment 0


@dataclass(kw_only=True)
class PatternSource(ABC):
    """Worlds side by side, seen at moments that are counted from 0 to `generations`."""

    generations: int
    captions: Sequence[str] = ()  # one a world if there are several
    labels: Sequence[str] = ()  # for a table, where the user has given some
    title: str = ""
    probes: Mapping[str, Box] = field(default_factory=dict)
    measures: Sequence[str] = ()  # that were listed, for a CSV
    own_measures: Mapping[str, PatternMeasure] = field(default_factory=dict)
    columns: int | None = None  # of panels; by default they make about a square
    threads: int = 1  # that an output may use
    loop: Loop | None = None
    runner: Runner = field(default_factory=Runner)
    accepts: ClassVar[frozenset[str]] = frozenset()  # options that it, not the output, acts on

    def __post_init__(self) -> None:
        self.seeds = self.patterns()
        rules = [each._rule for each in self.seeds]
        self.one_row = all(rule and rule.one_dimensional for rule in rules)
        self.top_state = 1  # of worlds that have no rule
        self.last_generation = self.seeds[0].generation + self.generations

    @abstractmethod
    def move_to(self, moment: int) -> Iterator[int]:
        """Go forwards, yielding the moment reached every so often."""

    @abstractmethod
    def patterns(self) -> list[Pattern]:
        """Each world now."""

    def length(self, world: int) -> int:
        return self.generations

    def random_seed(self, world: int) -> int:
        return 0

    def side_run(self, world: int, seed: Pattern) -> Simulation:
        """Another run like that world's, from these cells."""
        raise CellautoError("this measure needs a simulation, and these frames are already made.")

    def rehearsal(self) -> PatternSource:
        """The same from the start, to go through first."""
        return replace(self)

    def recipe(self) -> Packed | None:
        """What `replay` needs, besides an output's options. None if it cannot be made again."""
        return None


@dataclass
class Simulations(PatternSource):
    """They run in step, and are left at the last generation."""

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
        ages = [sim.generation - seed.generation for sim, seed in zip(self.simulations, self.seeds)]
        for world, sim in enumerate(self.simulations):
            goal, before = min(moment, self.length(world)), sum(ages)
            if goal and not ages[world]:
                self.runner.expect(sim, self.length(world))
            for done in self.runner.advance(world, sim, goal - ages[world]):
                yield (before + done) // len(ages)
            ages[world] = moment

    def patterns(self) -> list[Pattern]:
        return [sim.pattern for sim in self.simulations]

    def rehearsal(self) -> PatternSource:
        return replace(self, simulations=[sim.copy() for sim in self.simulations])

    def recipe(self) -> Packed:
        return {
            "kind": "run",
            "title": self.title,
            "generations": self.generations,
            "captions": self.captions,
            "labels": self.labels,
            "probes": self.probes,
            "random_seeds": list(map(self.random_seed, range(len(self.seeds)))),
            "lengths": self.lengths,
            "columns": self.columns,
            "seeds": list(map(pack_pattern, self.seeds)),
        }


@dataclass
class Frames(PatternSource):
    """One world's patterns, a moment each. `frame(n)` gives the nth."""

    frame: Callable[[int], Pattern]

    def __post_init__(self) -> None:
        self._moment = 0
        super().__post_init__()
        self.top_state = max(1, self.seeds[0]._plane.store.top_state)

    def rehearsal(self) -> PatternSource:
        (again := copy.copy(self))._moment = 0
        return again

    def move_to(self, moment: int) -> Iterator[int]:
        self._moment = moment
        yield moment

    def patterns(self) -> list[Pattern]:
        return [self.frame(self._moment)]

    def recipe(self) -> Packed | None:
        if self.generations:
            return None
        return {"kind": "picture", "seeds": [pack_pattern(self.seeds[0])]}


def still(pattern: Pattern) -> PatternSource:
    return Frames(lambda _: pattern, generations=0)
