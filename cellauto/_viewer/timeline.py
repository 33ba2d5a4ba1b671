"""The viewer's worlds: where they are now, where they are going, and how to get back."""

from collections import deque
from time import monotonic
from typing import NamedTuple

from cellauto._core.pattern import Pattern
from cellauto._simulation.simulation import Simulation, advancing

_MOST_KEPT = 48  # of each: edits, and waypoints
_WAYPOINT_EVERY = 2.0  # seconds
_ROWS_KEPT = 2048  # of a 1-D world's past

PanePatterns = tuple[Pattern, ...]  # each world, at one generation


class PaneWorld(NamedTuple):
    sim: Simulation
    rows: deque[Pattern]


class Snapshot(NamedTuple):
    edits: tuple[PanePatterns, ...]
    present: PanePatterns
    rows: tuple[tuple[Pattern, ...], ...]
    random_seed: int


class Timeline:
    """Runs are exact, so an earlier generation is found by running on from an earlier moment."""

    def __init__(self, seeds: PanePatterns, random_seed: int = 0) -> None:
        self.random_seed = random_seed
        self.worlds: list[PaneWorld] = []
        self._edits: deque[PanePatterns] = deque(maxlen=_MOST_KEPT)
        self._waypoints: deque[PanePatterns] = deque(maxlen=_MOST_KEPT)
        self.edit(seeds)

    @property
    def seeds(self) -> PanePatterns:
        """The worlds as they were last edited."""
        return self._edits[-1]

    @property
    def earliest(self) -> int:
        return self._edits[0][0].generation

    @property
    def busy(self) -> bool:
        return any(world.sim.generation < self.target for world in self.worlds)

    def edit(self, moment: PanePatterns) -> None:
        """Make this the present. Whatever followed its generation is forgotten."""
        self._start(moment)
        for kept in (self._edits, self._waypoints):
            while kept and kept[-1][0].generation >= self.target:
                kept.pop()
        self._edits.append(self.present)
        self.furthest = self.target

    def go_to(self, generation: int) -> None:
        generation = max(generation, self.earliest)
        if any(generation < world.sim.generation for world in self.worlds):
            while self.seeds[0].generation > generation:
                self._edits.pop()
            passed, edited = (*self._waypoints, self.present), self.seeds[0].generation
            since = (moment for moment in passed if edited < moment[0].generation <= generation)
            self._waypoints = deque(since, _MOST_KEPT)
            self._start((self._waypoints or self._edits)[-1])
        self.target = generation

    def snapshot(self) -> Snapshot:
        rows = tuple(tuple(world.rows) for world in self.worlds)
        return Snapshot(tuple(self._edits), self.present, rows, self.random_seed)

    def restore(self, snapshot: Snapshot) -> None:
        self.random_seed = snapshot.random_seed
        self._start(snapshot.present)
        self._edits, self.furthest = deque(snapshot.edits, _MOST_KEPT), self.target
        self._waypoints.clear()
        for world, rows in zip(self.worlds, snapshot.rows):
            world.rows.clear()
            world.rows.extend(rows)

    def _start(self, moment: PanePatterns) -> None:
        sims = [Simulation(pattern, random_seed=self.random_seed) for pattern in moment]
        self.present = tuple(sim.pattern for sim in sims)  # the last that all have reached
        self.target, self._marked = moment[0].generation, monotonic()
        pasts = [*(world.rows for world in self.worlds), *[()] * len(sims)]
        self.worlds = [PaneWorld(sim, deque(maxlen=_ROWS_KEPT)) for sim in sims]
        for (sim, rows), past in zip(self.worlds, pasts):
            if sim.rule.one_dimensional:
                rows.extend(row for row in past if row.generation < self.target)

    def catch_up(self, seconds: float) -> None:
        """Work towards the target, for about that long on each world."""
        for world in self.worlds:
            self._run(world, monotonic() + seconds)
        reached, *others = {world.sim.generation for world in self.worlds}
        if others or reached == self.present[0].generation:
            return
        self.present = tuple(world.sim.pattern for world in self.worlds)
        self.furthest = max(self.furthest, reached)
        if monotonic() > self._marked + _WAYPOINT_EVERY:
            self._waypoints.append(self.present)
            self._marked = monotonic()

    def _run(self, world: PaneWorld, deadline: float) -> None:
        sim, rows = world
        while (left := self.target - sim.generation) > 0 and monotonic() < deadline:
            if sim.rule.one_dimensional:  # its past is on show, so see each of the last rows
                rows.append(sim.pattern)
                left = max(1, left - _ROWS_KEPT)
            for _ in advancing(sim, left):
                if monotonic() > deadline:
                    break
