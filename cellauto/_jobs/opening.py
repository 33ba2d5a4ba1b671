"""Opening what the user asks to run as a document: a job file, a shipped example or a seed.

A `Document` holds a job's settings before they are checked. A seed, such as a pattern's name or
file, becomes a document whose only key is `seed`.
"""

import os
import sys
from pathlib import Path

from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, errors_at
from cellauto._support.files import (
    PathLike,
    no_such_file,
    read_bytes,
    read_stream,
    shipped_folder,
    user_path,
)


def examples() -> list[Path]:
    """The job files and Python scripts that ship with the package, in order of name."""
    files = shipped_folder("examples").iterdir()
    return sorted(path for path in files if path.suffix in (".yaml", ".py"))


def open_experiment(given: PathLike) -> Document:
    """Read the file at a path or, failing that, the shipped example of that name."""
    path = user_path(given)
    if os.path.isfile(path):
        return Document.read(path)
    examples_by_name = {example.name: example for example in examples()}
    if len(path.parts) == 1 and path.name in examples_by_name:
        return Document.read(examples_by_name[path.name])
    raise no_such_file(path, examples_by_name)


def is_experiment(source: str) -> bool:
    """Whether a name is that of a job file, going by its extension."""
    return source.lower().endswith((".yaml", ".yml"))


def open_source(source: str) -> Document:
    """The document for a command line's SOURCE. Anything but a job file is the seed of a run."""
    if is_experiment(source):
        return open_experiment(source)
    if source.lower().endswith(".py"):
        raise CellautoError(f"{source} is a Python script. Run it with `python`.")
    return Document({"seed": source}, piped=_read_pipe(source))


def _read_pipe(source: str) -> bytes | None:
    """Read standard input for `-`, or a named pipe such as `<(...)` makes. None for all else."""
    if source == "-":
        with errors_at("standard input"):
            return read_stream(sys.stdin.buffer) if sys.stdin else b""
    if os.path.exists(source) and Path(source).is_fifo():
        with errors_at(source):
            return read_bytes(Path(source))
    return None
