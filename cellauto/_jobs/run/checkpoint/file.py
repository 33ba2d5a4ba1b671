"""Reading and writing the checkpoint file, from which a stopped run resumes.

The file is JSON. It holds its format's version, a checksum, and the run: a digest that identifies
the experiment, some generations of each world, and the rows measured so far. Cells and rows stay
`Packed`, as plain data for JSON, until they are needed. docs/safety.md describes the keys.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cellauto._jobs.run.checkpoint.formats import CHECKPOINT_FORMAT, RunIdentity
from cellauto._patterns.packing import Packed, report_corruption
from cellauto._support.errors import CellautoError, errors_at, whole_number
from cellauto._support.files import require_writable, user_path, write_atomically

_FORMAT_KEY = "cellauto checkpoint"  # the file's first key, whose value is the format
_START_LENGTH = 64  # that key must lie within this many bytes of the file's start

CellsByGeneration = dict[int, Packed]  # of one world


@dataclass
class SavedRun:
    """What a checkpoint holds. `latest` and `frames` have an entry for each world."""

    latest: list[CellsByGeneration]  # the generations at which this run and earlier ones stopped
    frames: list[CellsByGeneration]  # generations that a film shows, and that were slow to reach
    tables: dict[str, Packed] = field(default_factory=dict)  # the rows so far of each output

    def merge(self, other: "SavedRun") -> None:
        """Add what another run of the same experiment has saved."""
        for ours, theirs in zip([*self.latest, *self.frames], [*other.latest, *other.frames]):
            ours |= theirs
        self.tables = other.tables | self.tables


class CheckpointFile:
    """The checkpoint file of one run."""

    def __init__(self, path: Path, identity: RunIdentity) -> None:
        require_writable(path)
        self.path = user_path(path)
        self._identity = identity
        self._last_status: tuple[int, int, int] | None = None

    def has_changed(self) -> bool:
        """Whether another process has written the file since this one last read or wrote it."""
        return self._status() != self._last_status

    def _status(self) -> tuple[int, int, int] | None:
        """The file's inode, size and time of last change, or None if they cannot be read."""
        with suppress(OSError):
            status = self.path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        """Blame any error inside on the file. Cells and rows are unpacked only when needed."""
        with (
            errors_at(str(self.path)),
            report_corruption("checkpoint", "Delete it to start again."),
        ):
            yield

    def read(self) -> SavedRun:
        """Read the saved run, which is empty if there is no file. Refuse another experiment's."""
        seeds = self._identity.seeds
        if not os.path.isfile(self.path):
            return SavedRun([{} for _ in seeds], [{} for _ in seeds])
        with self.reporting_damage():
            status = self._status()
            run = self._read_run()
            if run["experiment"] != self._identity.digest:
                raise CellautoError(
                    "this checkpoint is from a different experiment: its rule, grid, seed, "
                    "length or random seed differs. Repeat the first command, or use another file."
                )
            latest = self._by_generation(run["latest"])
            frames = self._by_generation(run["frames"])
            self._last_status = status
            return SavedRun(latest, frames, dict(run["tables"]))

    def _read_run(self) -> Packed:
        """The stored run in the newest format, once its checksum has been checked."""
        stored = self._read_json()
        version = stored[_FORMAT_KEY]
        CHECKPOINT_FORMAT.check(version)
        # Format 1 has its keys at the top, and its checksum covers the worlds alone.
        run = stored if version == 1 else stored["run"]
        if stored["sha256"] != checksum(run["worlds"] if version == 1 else run):
            raise ValueError("its checksum is wrong")
        return CHECKPOINT_FORMAT.upgraded(run, version, self._identity)

    def _read_json(self) -> Any:
        try:
            with self.path.open("rb") as file:
                start = file.read(_START_LENGTH)
                if f'"{_FORMAT_KEY}"'.encode() not in start:
                    raise CellautoError(
                        "this file exists, and is not a checkpoint. Choose another name."
                    )
                return json.loads(start + file.read())
        except OSError as error:
            raise CellautoError(f"cannot read the checkpoint: {error.strerror}.") from None

    def _by_generation(self, worlds: list[list[Packed]]) -> list[CellsByGeneration]:
        """Index each world's saved cells by generation. A wrong number of worlds is an error."""
        return [
            {whole_number(cells["generation"], "a generation"): cells for cells in saved}
            for saved, _ in zip(worlds, self._identity.seeds, strict=True)
        ]

    def write(self, saved: SavedRun) -> None:
        """Replace the file, whole or not at all."""
        run = {
            "experiment": self._identity.digest,
            "latest": [list(world.values()) for world in saved.latest],
            "frames": [list(world.values()) for world in saved.frames],
            "tables": saved.tables,
        }
        stored = {_FORMAT_KEY: CHECKPOINT_FORMAT.version, "sha256": checksum(run), "run": run}
        write_atomically(self.path, json.dumps(stored).encode())
        self._last_status = self._status()


def checksum(value: object) -> str:
    """The SHA-256 digest of a value's JSON."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
