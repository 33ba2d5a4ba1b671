"""A runner that saves its run to a checkpoint, and skips the work that is already saved.

The output loop calls a runner to advance each world. This one also saves three things:

- Each world's latest cells, from which a stopped run goes on.
- The rows measured so far for CSV files and plots, which are called tables here.
- Frames: the generations that a film shows, if they were slow to reach. A resumed run draws its
  film from the start again, and jumps to those frames instead of stepping to them.

Saves are spaced so that they take a small share of the run's time.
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
_MIN_SAVE_INTERVAL = 5.0  # seconds between saves
_SAVING_SHARE = 0.05  # of the run's time, at most
_SLOW_FRAME = 0.01  # seconds; a frame that is quicker to reach is not worth keeping
_MAX_FRAME_BYTES = 2**27  # of all the saved frames together
_log = logging.getLogger("cellauto")


class Checkpoint(Runner):
    """A runner that saves its worlds as it goes, and skips what an earlier run saved.

    `resume` says that the user's own measuring functions have not changed, so that the rows which
    were saved from them can be used again.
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
        self._generations_per_call = 1  # how many are asked of the engine at once
        self._slow_frame_seconds = _SLOW_FRAME
        self._seconds_since_frame = 0.0
        self._frame_bytes_left = _MAX_FRAME_BYTES - len(str(self._saved.frames))
        self._has_reported_repeat = False
        # For each world, the generations that earlier runs saved and their cells, as sorted pairs.
        self._resume_points = [
            sorted((latest | frames).items())
            for latest, frames in zip(self._saved.latest, self._saved.frames)
        ]
        if any(self._resume_points):
            reached = dict.fromkeys(f"{saved[-1][0]:,}" for saved in self._resume_points if saved)
            _log.warning(f"{path} holds generation {' and '.join(reached)}.")

    def wrap_sink(self, sink: Sink) -> Sink:
        """Wrap a sink of measures so that its rows are saved, and give it any saved before."""
        if not isinstance(sink, SeriesSink):
            return sink
        table = TableRecorder(sink)
        name = table_name(sink)
        if name in self._saved.tables:
            saved = self._saved.tables[name]
            with self._file.reporting_damage():
                table.restore(saved)
                # `before` holds each world's cells at the table's last row. The run can resume
                # from those too, and they may be the only cells saved at that generation.
                for points, cells in zip(self._resume_points, saved["before"]):
                    insort(points, (cells["generation"], cells), key=itemgetter(0))
        self._tables[name] = table
        return table

    def plan_run(self, sim: Simulation, generations: int) -> None:
        if not any(self._resume_points):  # otherwise a skip will replace the engine's world
            super().plan_run(sim, generations)

    def advance(self, world: int, sim: Simulation, generations: int) -> Iterator[int]:
        self._running[world] = sim
        start = sim.generation
        goal = start + generations
        self._skip_towards(world, goal)
        while sim.generation < goal:
            # HashLife has no cells to save in the middle of a jump, so the run goes in short legs.
            # Their length doubles for as long as a leg takes well under the time between saves.
            leg_length = min(self._generations_per_call, goal - sim.generation)
            done_before = sim.generation - start
            began = monotonic()
            seconds_saving = 0.0
            for done in advance_in_bursts(sim, leg_length):
                if monotonic() > self._next_save:
                    seconds_saving += self._try_to_save()
                yield done_before + done
            seconds = monotonic() - began - seconds_saving
            self._seconds_since_frame += seconds
            if leg_length == self._generations_per_call and seconds < _MIN_SAVE_INTERVAL / 2:
                self._generations_per_call *= 2

    def _skip_towards(self, world: int, goal: int) -> None:
        """Move a world to the last saved generation on its way to the goal."""
        sim = self._running[world]
        points = self._resume_points[world]
        points_up_to_goal = bisect_right(points, goal, key=itemgetter(0))
        generation, cells = points[points_up_to_goal - 1] if points_up_to_goal else (0, {})
        if goal in self._saved.frames[world]:  # it may have been saved by this run's preview
            generation = goal
            cells = self._saved.frames[world][goal]
        if generation > sim.generation:
            with self._file.reporting_damage(), uninterrupted():
                skip_to(sim, unpack_pattern(cells))
            self._seconds_since_frame = math.inf  # a frame that was skipped to counts as slow
        got_further_before = points_up_to_goal < len(points)
        repeats_work = sim.generation < goal and got_further_before
        if repeats_work and not self._has_reported_repeat:
            self._has_reported_repeat = True
            _log.warning("An output shows generations that were not kept, so those are run again.")

    def note_frame(self, patterns: Sequence[Pattern]) -> None:
        """Keep the patterns that an output shows now, if they were slow to reach."""
        was_slow = self._seconds_since_frame > self._slow_frame_seconds
        self._seconds_since_frame = 0.0
        for frames, pattern in zip(self._saved.frames, patterns):
            if was_slow and self._frame_bytes_left > 0 and pattern.generation not in frames:
                began = monotonic()
                cells = pack_cells(pattern)
                frames[pattern.generation] = cells
                self._frame_bytes_left -= len(str(cells))
                # A frame is worth saving only if reaching it takes much longer than packing it.
                self._slow_frame_seconds = max(_SLOW_FRAME, (monotonic() - began) / _SAVING_SHARE)

    def _save(self) -> None:
        if self._file.has_changed():  # another run is using it too
            self._saved.merge(self._file.read())
        for world, sim in enumerate(self._running):
            # Keep any generation beyond the present one, which an earlier run may have reached.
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
        """Save, and return the seconds that it took. A failure, such as a full disk, only warns."""
        began = monotonic()
        try:
            with uninterrupted():
                self._save()
        except (CellautoError, MemoryError) as error:
            warn(f"The checkpoint was not saved: {str(error) or 'memory ran out.'}")
        seconds = monotonic() - began
        self._next_save = monotonic() + max(_MIN_SAVE_INTERVAL, seconds / _SAVING_SHARE)
        return seconds

    @contextmanager
    def guard_run(self) -> Iterator[None]:
        """Save when the run ends, whether it has finished, failed or been stopped."""
        with signals_as_interrupts():
            try:
                yield
            except (KeyboardInterrupt, RunError, LimitError) as stop:
                self._try_to_save()
                # The same command would only meet the same limit again.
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
