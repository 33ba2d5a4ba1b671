"""Deciding what to save and when, and skipping the work that is already saved.

Besides the latest cells it keeps the rows of tables, and each generation that a film shows
and that was slow to reach. A film is drawn again from those.
"""

import logging
import math
from bisect import bisect_right, insort
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from time import monotonic

from cellauto._core.pattern import Pattern
from cellauto._jobs.run.checkpoint.file import CheckpointFile
from cellauto._jobs.run.checkpoint.tables import KeptTable, has_own_measures, table_name
from cellauto._outputs.series import SeriesSink
from cellauto._outputs.sink import Sink
from cellauto._patterns.packing import pack_cells, unpack_pattern
from cellauto._simulation.runner import Runner
from cellauto._simulation.simulation import Simulation, advancing, skip_to
from cellauto._support.errors import CellautoError, LimitError, RunError, warn
from cellauto._support.interrupts import signals_as_interrupts, uninterrupted

_FIRST_SAVE, _LEAST_INTERVAL = 1.0, 5.0  # seconds
_SAVING_SHARE = 0.05  # of the run's time, at most
_SLOW_FRAME = 0.01  # seconds; one that is quicker to reach is not worth keeping
_FRAME_BYTES = 2**27  # in all
_log = logging.getLogger("cellauto")


class Checkpoint(Runner):
    """A runner that saves its worlds as it goes, and skips what an earlier run saved.

    `resume` says that the saved numbers of the user's own measures still hold.
    """

    def __init__(
        self, path: Path, simulations: Sequence[Simulation], generations: int, resume: bool = False
    ) -> None:
        seeds = [sim.pattern for sim in simulations]
        random_seeds = [sim._job.random_seed for sim in simulations]
        self._file = CheckpointFile(path, seeds, generations, random_seeds)
        self._kept = self._file.read()
        with self._file.reading():
            for name in list(self._kept.tables):
                if has_own_measures(name) and not resume:
                    del self._kept.tables[name]
        self._running = list(simulations)  # or their copies, while a film's extent is found
        self._tables: dict[str, KeptTable] = {}
        self._due, self._stride = monotonic() + _FIRST_SAVE, 1
        self._slow_frame, self._since_frame = _SLOW_FRAME, 0.0  # seconds of stepping
        self._room = _FRAME_BYTES - len(str(self._kept.frames))
        self._repeat_is_news = True
        self._earlier = [  # what earlier runs left, in order
            sorted((latest | frames).items())
            for latest, frames in zip(self._kept.latest, self._kept.frames)
        ]
        if any(self._earlier):
            reached = dict.fromkeys(f"{saved[-1][0]:,}" for saved in self._earlier if saved)
            _log.warning(f"{path} holds generation {' and '.join(reached)}.")

    def feeding(self, sink: Sink) -> Sink:
        if not isinstance(sink, SeriesSink):
            return sink
        table, name = KeptTable(sink), table_name(sink)
        if name in self._kept.tables:
            with self._file.reading():
                table.take_up(self._kept.tables[name])
                # Its last row's cells are a place to go on from, even if no others are left there.
                for earlier, cells in zip(self._earlier, self._kept.tables[name]["before"]):
                    insort(earlier, (cells["generation"], cells), key=itemgetter(0))
        self._tables[name] = table
        return table

    def expect(self, sim: Simulation, generations: int) -> None:
        if not any(self._earlier):  # or the seed's world will never run
            super().expect(sim, generations)

    def advance(self, world: int, sim: Simulation, generations: int) -> Iterator[int]:
        self._running[world], start = sim, sim.generation
        goal = start + generations
        self._skip(world, goal)
        while sim.generation < goal:
            # Strides are kept short enough that even HashLife lands often.
            before, stride = sim.generation, min(self._stride, goal - sim.generation)
            started = monotonic()
            for done in advancing(sim, stride):
                if monotonic() > self._due:
                    started += self._try_to_save()
                yield before + done - start
            self._since_frame += (spent := monotonic() - started)
            if stride == self._stride and spent < _LEAST_INTERVAL / 2:
                self._stride *= 2

    def _skip(self, world: int, goal: int) -> None:
        """Move to the last saved generation on the way to the goal."""
        sim, earlier = self._running[world], self._earlier[world]
        passed = bisect_right(earlier, goal, key=itemgetter(0))
        generation, cells = earlier[passed - 1] if passed else (0, {})
        if goal in self._kept.frames[world]:
            generation, cells = goal, self._kept.frames[world][goal]
        if generation > sim.generation:
            with self._file.reading(), uninterrupted():
                skip_to(sim, unpack_pattern(cells))
            self._since_frame = math.inf  # an earlier run did the work
        if self._repeat_is_news and sim.generation < goal and passed < len(earlier):
            self._repeat_is_news = False
            _log.warning("An output shows generations that were not kept, so those are run again.")

    def showing(self, patterns: Sequence[Pattern]) -> None:
        slow, self._since_frame = self._since_frame > self._slow_frame, 0.0
        for frames, pattern in zip(self._kept.frames, patterns):
            if slow and self._room > 0 and pattern.generation not in frames:
                started = monotonic()
                frames[pattern.generation] = cells = pack_cells(pattern)
                self._room -= len(str(cells))
                self._slow_frame = max(_SLOW_FRAME, (monotonic() - started) / _SAVING_SHARE)

    def _save(self) -> None:
        if self._file.changed():  # another run is using it too
            self._kept.absorb(self._file.read())
        for world, sim in enumerate(self._running):
            # An earlier run may have got further, and that is worth as much as ever.
            latest = {
                n: cells for n, cells in self._kept.latest[world].items() if n > sim.generation
            }
            if sim.generation not in self._kept.frames[world]:
                latest[sim.generation] = pack_cells(sim.pattern)
            self._kept.latest[world] = latest
        self._kept.tables |= {name: table.packed() for name, table in self._tables.items()}
        self._file.write(self._kept)

    def _try_to_save(self) -> float:
        """Say how long it took. A full disk should not cost the run as well."""
        started = monotonic()
        try:
            with uninterrupted():
                self._save()
        except (CellautoError, MemoryError) as error:
            warn(f"The checkpoint was not saved: {str(error) or 'memory ran out.'}")
        spent = monotonic() - started
        self._due = monotonic() + max(_LEAST_INTERVAL, spent / _SAVING_SHARE)
        return spent

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """Save when the run ends, whether it has finished, failed or been stopped."""
        with signals_as_interrupts():
            try:
                yield
            except (KeyboardInterrupt, RunError, LimitError) as stop:
                self._try_to_save()
                advice = "" if isinstance(stop, LimitError) else self._how_to_go_on()
                raise type(stop)(f"{stop} {advice}".strip()) from None
            except MemoryError:  # a step may be half done, so the last save stands
                raise RunError(f"the machine ran out of memory. {self._how_to_go_on()}") from None
            self._try_to_save()

    def _how_to_go_on(self) -> str:
        held = f"{self._file.path} holds the run so far; the same command goes on from there."
        if any(map(has_own_measures, self._tables)):
            held += " Pass resume=True to keep the numbers of your own measures."
        return held if self._file.path.exists() else ""
