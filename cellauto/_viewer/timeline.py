"""Running the viewer's worlds forwards and backwards in time.

A command only sets a target generation. Each frame then runs towards it for a few milliseconds,
so the page stays responsive however far that is.

To go back, the worlds restart from an earlier saved state and run forwards again, which is exact.
Two kinds of state are saved: the worlds as each edit left them, and waypoints. A waypoint is a copy
of the worlds, taken every few seconds of running so that there is never far to go.
"""

from collections import deque
from time import monotonic
from typing import NamedTuple

from cellauto._core.pattern import Pattern
from cellauto._simulation.simulation import Simulation, advance_in_bursts

_MOST_SAVED_STATES = 48  # this many edits are kept, and this many waypoints
_WAYPOINT_INTERVAL = 2.0  # seconds
_ROWS_KEPT = 2048  # of a 1-D world's past

PanePatterns = tuple[Pattern, ...]  # the one or two worlds on screen, at the same generation


class PaneWorld(NamedTuple):
    """A running world. A 1-D one keeps its recent generations, which are drawn above it."""

    sim: Simulation
    past_rows: deque[Pattern]


class TimelineSnapshot(NamedTuple):
    """All that is needed to put a timeline back as it was."""

    edits: tuple[PanePatterns, ...]
    present: PanePatterns
    past_rows: tuple[tuple[Pattern, ...], ...]  # for each world
    random_seed: int


class Timeline:
    """The worlds on screen, the generation that they are heading for, and their saved past."""

    present: PanePatterns  # at the last generation that every world has reached
    target: int  # the generation that they are running to
    furthest: int  # the latest generation reached since the last edit
    _last_waypoint_time: float

    def __init__(self, seeds: PanePatterns, random_seed: int = 0) -> None:
        self.random_seed = random_seed
        self.worlds: list[PaneWorld] = []
        self._edits: deque[PanePatterns] = deque(maxlen=_MOST_SAVED_STATES)
        self._waypoints: deque[PanePatterns] = deque(maxlen=_MOST_SAVED_STATES)
        self.edit(seeds)

    @property
    def generation(self) -> int:
        """The generation of `present`."""
        return self.present[0].generation

    @property
    def seeds(self) -> PanePatterns:
        """The worlds as they were last edited."""
        return self._edits[-1]

    @property
    def earliest(self) -> int:
        """The first generation that can be gone back to."""
        return self._edits[0][0].generation  # the oldest edit's first world

    @property
    def busy(self) -> bool:
        """Whether any world has yet to reach the target."""
        return any(world.sim.generation < self.target for world in self.worlds)

    def edit(self, patterns: PanePatterns) -> None:
        """Make these the present, and forget whatever followed their generation."""
        self._restart_from(patterns)  # which sets the target to their generation
        for saved in (self._edits, self._waypoints):
            while (
                saved and saved[-1][0].generation >= self.target
            ):  # the newest state's first world
                saved.pop()
        self._edits.append(self.present)
        self.furthest = self.target

    def go_to(self, generation: int) -> None:
        """Set the target. Going back past an edit forgets that edit."""
        generation = max(generation, self.earliest)
        if any(generation < world.sim.generation for world in self.worlds):
            self._rewind(generation)
        self.target = generation

    def catch_up(self, seconds: float) -> None:
        """Run towards the target, for about `seconds` on each world."""
        for world in self.worlds:
            self._run_until(world, monotonic() + seconds)
        generations = {world.sim.generation for world in self.worlds}
        are_out_of_step = len(generations) > 1
        have_not_moved = self.generation in generations
        if are_out_of_step or have_not_moved:
            return
        self.present = tuple(world.sim.pattern for world in self.worlds)
        self.furthest = max(self.furthest, self.generation)
        if monotonic() > self._last_waypoint_time + _WAYPOINT_INTERVAL:
            self._waypoints.append(self.present)
            self._last_waypoint_time = monotonic()

    def snapshot(self) -> TimelineSnapshot:
        """Save the timeline for `restore`. That is cheap, since patterns never change."""
        past_rows = tuple(tuple(world.past_rows) for world in self.worlds)
        return TimelineSnapshot(tuple(self._edits), self.present, past_rows, self.random_seed)

    def restore(self, snapshot: TimelineSnapshot) -> None:
        """Go back to a snapshot."""
        self.random_seed = snapshot.random_seed
        self._restart_from(snapshot.present)
        self.furthest = self.target
        self._edits = deque(snapshot.edits, _MOST_SAVED_STATES)
        self._waypoints.clear()
        for world, rows in zip(self.worlds, snapshot.past_rows):
            world.past_rows.clear()
            world.past_rows.extend(rows)

    def _rewind(self, generation: int) -> None:
        """Restart from the latest saved state that is not after this generation."""
        while self.seeds[0].generation > generation:
            self._edits.pop()
        last_edit_generation = self.seeds[0].generation
        usable_states = [
            patterns
            for patterns in (*self._waypoints, self.present)
            if last_edit_generation < patterns[0].generation <= generation
        ]
        self._waypoints = deque(usable_states, _MOST_SAVED_STATES)
        self._restart_from(usable_states[-1] if usable_states else self.seeds)

    def _restart_from(self, patterns: PanePatterns) -> None:
        """Start new simulations. A 1-D world keeps the rows from before their generation."""
        sims = [Simulation(pattern, random_seed=self.random_seed) for pattern in patterns]
        self.present = tuple(sim.pattern for sim in sims)
        self.target = patterns[0].generation
        self._last_waypoint_time = monotonic()
        old_worlds = self.worlds
        self.worlds = [PaneWorld(sim, deque(maxlen=_ROWS_KEPT)) for sim in sims]
        for new, old in zip(self.worlds, old_worlds):
            if new.sim.rule.one_dimensional:
                new.past_rows.extend(row for row in old.past_rows if row.generation < self.target)

    def _run_until(self, world: PaneWorld, deadline: float) -> None:
        sim = world.sim
        while sim.generation < self.target and monotonic() < deadline:
            generations = self.target - sim.generation
            if sim.rule.one_dimensional:
                # Only the last rows before the target are kept. Jump to the first of those, and
                # from there go one generation at a time, saving each.
                world.past_rows.append(sim.pattern)
                generations = max(1, generations - _ROWS_KEPT)
            for _ in advance_in_bursts(sim, generations):
                if monotonic() > deadline:
                    break
