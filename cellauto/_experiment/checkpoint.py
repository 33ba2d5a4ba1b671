"""Saving a run as it goes, and taking it up again. docs/safety.md describes the file."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from cellauto._catalogue.packing import distrusting, pack_pattern, pack_rule, unpack_pattern
from cellauto._core.pattern import Pattern
from cellauto._errors import CellautoError, RunError, located
from cellauto._files import require_writable, user_path, write_whole
from cellauto._interrupts import uninterrupted
from cellauto._simulation import Simulation

FORMAT = 1
_START = b'{"cellauto checkpoint": '
_FIRST_SAVE, _LEAST_INTERVAL = 1.0, 5.0  # seconds
_SAVING_SHARE = 0.05  # of the run's time, at most


class Checkpoint:
    def __init__(self, path: Path, simulations: Sequence[Simulation], generations: int) -> None:
        self._path, self._simulations = user_path(path), simulations
        self._experiment = _fingerprint([sim.pattern for sim in simulations], generations)
        self._due, self._stride = monotonic() + _FIRST_SAVE, 1
        require_writable(path)
        with located(str(path)):
            self.saved = self._read() if self._path.exists() else []
        self._reached = sum(pattern.generation for pattern in self.saved)

    def _read(self) -> list[Pattern]:
        try:
            data = self._path.read_bytes()
        except OSError as error:
            raise CellautoError(f"cannot read the checkpoint: {error.strerror}.") from None
        if not data.startswith(_START):
            raise CellautoError("this file exists, and is not a checkpoint. Choose another name.")
        with distrusting("checkpoint"):
            stored = json.loads(data)
            if stored["cellauto checkpoint"] > FORMAT:
                raise CellautoError("this checkpoint is from a later cellauto. Upgrade.")
            if stored["experiment"] != self._experiment:
                raise CellautoError(
                    "this checkpoint is from a different experiment: its rule, grid, seed or "
                    "length differs. Repeat the first command, or choose another file."
                )
            if stored["sha256"] != _digest(stored["worlds"]):
                raise CellautoError("the checkpoint is damaged. Delete it to start again.")
            return [unpack_pattern(world) for world in stored["worlds"]]

    def save(self) -> None:
        """Unless the file already holds a later moment."""
        started, reached = monotonic(), sum(sim.generation for sim in self._simulations)
        if reached > self._reached or not self._path.exists():
            worlds = [pack_pattern(sim.pattern) for sim in self._simulations]
            about = {
                "cellauto checkpoint": FORMAT,
                "experiment": self._experiment,
                "sha256": _digest(worlds),
            }
            write_whole(self._path, json.dumps(about | {"worlds": worlds}).encode())
            self._reached = reached
        self._due = monotonic() + max(_LEAST_INTERVAL, (monotonic() - started) / _SAVING_SHARE)

    def stepping(self, sim: Simulation, generations: int) -> Iterator[int]:
        """Like `Simulation._batches`, in strides short enough that even HashLife lands often."""
        done = 0
        while done < generations:
            started, stride = monotonic(), min(self._stride, generations - done)
            for part in sim._batches(stride):
                if monotonic() > self._due:
                    self.save()
                yield done + part
            done += stride
            if stride == self._stride and monotonic() - started < _LEAST_INTERVAL / 2:
                self._stride *= 2

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """Save when the run ends, whether it has finished, failed or been stopped."""
        if self.saved:
            logging.getLogger("cellauto").warning(
                f"{self._path} holds generation {self.saved[0].generation:,}."
            )
        try:
            yield
        except (KeyboardInterrupt, RunError) as stop:
            with uninterrupted():
                self.save()
            kept = f"{self._path} holds the run so far; the same command goes on from there."
            raise type(stop)(f"{stop} {kept}".strip()) from None
        self.save()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _fingerprint(seeds: Sequence[Pattern], generations: int) -> str:
    """Of what decides the cells. The engine, threads and outputs may change between runs."""
    seed, digest = seeds[0], hashlib.sha256()
    rules = [pattern._rule and pack_rule(pattern._rule) for pattern in seeds]
    digest.update(
        json.dumps(
            [rules, str(seed.grid), seed.generation, generations, seed.box, seed.background]
        ).encode()
    )
    for array in seed._plane.store.arrays():
        digest.update(array.tobytes())
    return digest.hexdigest()
