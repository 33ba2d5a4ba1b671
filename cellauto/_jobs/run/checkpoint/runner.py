"""A runner that saves its run to a checkpoint, and skips the work that is already saved.

Besides the latest cells it saves the rows of tables, and each generation that a film shows and
that was slow to reach. A film is drawn again from those. Saves are spaced so that they take a small
share of the run's time.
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
from cellauto._jobs.run.checkpoint.formats import RunIdentity
from cellauto._jobs.run.checkpoint.tables import TableRecorder, has_own_measures, table_name
from cellauto._outputs.series import SeriesSink
from cellauto._outputs.sink import Sink
from cellauto._patterns.packing import pack_cells, unpack_pattern
from cellauto._simulation.runner import Runner
from cellauto._simulation.simulation import Simulation, advance_in_bursts, skip_to
from cellauto._support.errors import CellautoError, LimitError, RunError, warn
from cellauto._support.interrupts import signals_as_interrupts, uninterrupted

_FIRST_SAVE = 1.0  # seconds after the start
_LEAST_INTERVAL = 5.0  # seconds between saves
_SAVING_SHARE = 0.05  # of the run's time, at most
_SLOW_FRAME = 0.01  # seconds; one that is quicker to reach is not worth keeping
_FRAME_BYTES = 2**27  # of all the saved frames together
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
        self._file = CheckpointFile(path, RunIdentity(seeds, generations, random_seeds))
        self._saved = self._file.read()
        with self._file.reporting_damage():
            for name in list(self._saved.tables):
                if has_own_measures(name) and not resume:
                    del self._saved.tables[name]
        self._running = list(simulations)  # or their copies, during a preview run
        self._tables: dict[str, TableRecorder] = {}
        self._next_save = monotonic() + _FIRST_SAVE
        self._stride = 1  # generations asked of the engine at once
        self._slow_frame = _SLOW_FRAME
        self._seconds_since_frame = 0.0
        self._frame_bytes_left = _FRAME_BYTES - len(str(self._saved.frames))
        self._has_reported_repeat = False
        # For each world, the generations that earlier runs saved and their cells, in order.
        self._earlier = [
            sorted((latest | frames).items())
            for latest, frames in zip(self._saved.latest, self._saved.frames)
        ]
        if any(self._earlier):
            reached = dict.fromkeys(f"{saved[-1][0]:,}" for saved in self._earlier if saved)
            _log.warning(f"{path} holds generation {' and '.join(reached)}.")

    def wrap_sink(self, sink: Sink) -> Sink:
        if not isinstance(sink, SeriesSink):
            return sink
        table = TableRecorder(sink)
        name = table_name(sink)
        if name in self._saved.tables:
            saved = self._saved.tables[name]
            with self._file.reporting_damage():
                table.restore(saved)
                # Its last row's cells are a place to go on from, even if no others are left there.
                for earlier, cells in zip(self._earlier, saved["before"]):
                    insort(earlier, (cells["generation"], cells), key=itemgetter(0))
        self._tables[name] = table
        return table

    def expect(self, sim: Simulation, generations: int) -> None:
        if not any(self._earlier):  # otherwise the seed's world will never run
            super().expect(sim, generations)

    def advance(self, world: int, sim: Simulation, generations: int) -> Iterator[int]:
        self._running[world] = sim
        start = sim.generation
        goal = start + generations
        self._skip_towards(world, goal)
        while sim.generation < goal:
            # Strides are kept short enough that even HashLife lands often.
            stride = min(self._stride, goal - sim.generation)
            done_before = sim.generation - start
            began = monotonic()
            seconds_saving = 0.0
            for done in advance_in_bursts(sim, stride):
                if monotonic() > self._next_save:
                    seconds_saving += self._try_to_save()
                yield done_before + done
            seconds = monotonic() - began - seconds_saving
            self._seconds_since_frame += seconds
            if stride == self._stride and seconds < _LEAST_INTERVAL / 2:
                self._stride *= 2

    def _skip_towards(self, world: int, goal: int) -> None:
        """Move a world to the last saved generation on its way to the goal."""
        sim = self._running[world]
        earlier = self._earlier[world]
        passed = bisect_right(earlier, goal, key=itemgetter(0))
        generation, cells = earlier[passed - 1] if passed else (0, {})
        if goal in self._saved.frames[world]:
            generation = goal
            cells = self._saved.frames[world][goal]
        if generation > sim.generation:
            with self._file.reporting_damage(), uninterrupted():
                skip_to(sim, unpack_pattern(cells))
            self._seconds_since_frame = math.inf  # an earlier run did the work
        repeats_work = sim.generation < goal and passed < len(earlier)
        if repeats_work and not self._has_reported_repeat:
            self._has_reported_repeat = True
            _log.warning("An output shows generations that were not kept, so those are run again.")

    def showing(self, patterns: Sequence[Pattern]) -> None:
        was_slow = self._seconds_since_frame > self._slow_frame
        self._seconds_since_frame = 0.0
        for frames, pattern in zip(self._saved.frames, patterns):
            if was_slow and self._frame_bytes_left > 0 and pattern.generation not in frames:
                began = monotonic()
                cells = pack_cells(pattern)
                frames[pattern.generation] = cells
                self._frame_bytes_left -= len(str(cells))
                # A frame is worth saving only if reaching it takes much longer than packing it.
                self._slow_frame = max(_SLOW_FRAME, (monotonic() - began) / _SAVING_SHARE)

    def _save(self) -> None:
        if self._file.has_changed():  # another run is using it too
            self._saved.merge(self._file.read())
        for world, sim in enumerate(self._running):
            # An earlier run may have got further, and that is worth as much as ever.
            saved = self._saved.latest[world].items()
            latest = {
                generation: cells for generation, cells in saved if generation > sim.generation
            }
            if sim.generation not in self._saved.frames[world]:
                latest[sim.generation] = pack_cells(sim.pattern)
            self._saved.latest[world] = latest
        self._saved.tables |= {name: table.packed() for name, table in self._tables.items()}
        self._file.write(self._saved)

    def _try_to_save(self) -> float:
        """Save, and give the seconds that it took. A full disk must not end the run as well."""
        began = monotonic()
        try:
            with uninterrupted():
                self._save()
        except (CellautoError, MemoryError) as error:
            warn(f"The checkpoint was not saved: {str(error) or 'memory ran out.'}")
        seconds = monotonic() - began
        self._next_save = monotonic() + max(_LEAST_INTERVAL, seconds / _SAVING_SHARE)
        return seconds

    @contextmanager
    def guard_run(self) -> Iterator[None]:
        """Save when the run ends, whether it has finished, failed or been stopped."""
        with signals_as_interrupts():
            try:
                yield
            except (KeyboardInterrupt, RunError, LimitError) as stop:
                self._try_to_save()
                advice = "" if isinstance(stop, LimitError) else self._how_to_resume()
                raise type(stop)(f"{stop} {advice}".strip()) from None
            except MemoryError:  # a step may be half done, so the last save stands
                raise RunError(f"the machine ran out of memory. {self._how_to_resume()}") from None
            self._try_to_save()

    def _how_to_resume(self) -> str:
        held = f"{self._file.path} holds the run so far; the same command goes on from there."
        if any(map(has_own_measures, self._tables)):
            held += " Pass resume=True to keep the numbers of your own measures."
        return held if self._file.path.exists() else ""
