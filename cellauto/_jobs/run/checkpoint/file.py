"""The checkpoint file: whose it is, and whether it is whole."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from cellauto._core.pattern import Pattern
from cellauto._core.rule import is_stochastic
from cellauto._jobs.run.checkpoint.upgrades import upgraded_run
from cellauto._patterns.fingerprints import fingerprint
from cellauto._patterns.packing import Packed, report_corruption
from cellauto._support.errors import CellautoError, errors_at, whole_number
from cellauto._support.files import require_writable, user_path, write_atomically

FORMAT = 3
_NAME = "cellauto checkpoint"

Moments = dict[int, Packed]  # one world's cells, by generation


@dataclass
class SavedRun:
    """`latest` and `frames` have an entry for each world. `tables` has the rows of each output."""

    latest: list[Moments]
    frames: list[Moments]
    tables: dict[str, Packed] = field(default_factory=dict)

    def absorb(self, other: "SavedRun") -> None:
        for ours, theirs in zip([*self.latest, *self.frames], [*other.latest, *other.frames]):
            ours |= theirs
        self.tables = other.tables | self.tables


class CheckpointFile:
    """The file of one run: its worlds' seeds, their random seeds, and its length."""

    def __init__(
        self, path: Path, seeds: Sequence[Pattern], generations: int, random_seeds: Sequence[int]
    ) -> None:
        require_writable(path)
        self.path = user_path(path)
        self._seeds = seeds
        self._generations = generations
        self._random_seeds = random_seeds
        self._seen: tuple[int, int, int] | None = None

    def _stamp(self) -> tuple[int, int, int] | None:
        with suppress(OSError):
            status = self.path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    def changed(self) -> bool:
        """Since it was last read or written here."""
        return self._stamp() != self._seen

    @cached_property
    def _fingerprint(self) -> str:
        """Of what decides the cells. The engine, threads and outputs may change between runs."""
        worlds = [
            (seed, random_seed if is_stochastic(seed._running_rule) else None)
            for seed, random_seed in zip(self._seeds, self._random_seeds, strict=True)
        ]
        return fingerprint([worlds, self._generations])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Cells and rows are unpacked only when they are needed, inside this."""
        with (
            errors_at(str(self.path)),
            report_corruption("checkpoint", "Delete it to start again."),
        ):
            yield

    def read(self) -> SavedRun:
        if not os.path.isfile(self.path):
            return SavedRun([{} for _ in self._seeds], [{} for _ in self._seeds])
        with self.reading():
            stamp, stored = self._stamp(), self._stored()
            run = _verified(stored, "worlds" if stored[_NAME] == 1 else "run")
            if stored[_NAME] < FORMAT:
                job = self._seeds, self._generations, self._random_seeds[0]
                run = upgraded_run(stored, *job)
                ours = run is not None
            else:
                ours = run["experiment"] == self._fingerprint
            if not ours:
                raise CellautoError(
                    "this checkpoint is from a different experiment: its rule, grid, seed, "
                    "length or random seed differs. Repeat the first command, or use another file."
                )
            latest, frames = (self._by_generation(run[key]) for key in ("latest", "frames"))
            self._seen = stamp
            return SavedRun(latest, frames, dict(run["tables"]))

    def _stored(self) -> Any:
        try:
            with self.path.open("rb") as file:
                if f'"{_NAME}"'.encode() not in (start := file.read(64)):
                    raise CellautoError(
                        "this file exists, and is not a checkpoint. Choose another name."
                    )
                stored = json.loads(start + file.read())
        except OSError as error:
            raise CellautoError(f"cannot read the checkpoint: {error.strerror}.") from None
        if stored[_NAME] > FORMAT:
            raise CellautoError("this checkpoint is from a later cellauto. Upgrade.")
        return stored

    def _by_generation(self, worlds: list[list[Packed]]) -> list[Moments]:
        return [
            {whole_number(cells["generation"], "a generation"): cells for cells in moments}
            for moments, _ in zip(worlds, self._seeds, strict=True)
        ]

    def write(self, contents: SavedRun) -> None:
        run = {
            "experiment": self._fingerprint,
            "latest": [list(moments.values()) for moments in contents.latest],
            "frames": [list(moments.values()) for moments in contents.frames],
            "tables": contents.tables,
        }
        stored = {_NAME: FORMAT, "sha256": checksum(run), "run": run}
        write_atomically(self.path, json.dumps(stored).encode())
        self._seen = self._stamp()


def checksum(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _verified(stored: Packed, key: str) -> Any:
    if stored["sha256"] != checksum(stored[key]):
        raise ValueError("its checksum is wrong")
    return stored[key]
