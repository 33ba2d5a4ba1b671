"""Finding what to run: an experiment file, a shipped example, a soup or a pattern."""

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
    return sorted(
        path for path in shipped_folder("examples").iterdir() if path.suffix in (".yaml", ".py")
    )


def open_experiment(given: PathLike) -> Document:
    """The file at a path or, failing that, the shipped example of that name."""
    if os.path.isfile(path := user_path(given)):
        return Document.read(path)
    shipped_ones = {example.name: example for example in examples()}
    if len(path.parts) == 1 and path.name in shipped_ones:
        return Document.read(shipped_ones[path.name])
    raise no_such_file(path, shipped_ones)


def is_experiment(source: str) -> bool:
    return source.lower().endswith((".yaml", ".yml"))


def open_source(source: str) -> Document:
    """What a command line's SOURCE stands for."""
    if is_experiment(source):
        return open_experiment(source)
    if source.lower().endswith(".py"):
        raise CellautoError(f"{source} is a Python script. Run it with `python`.")
    return Document({"seed": source}, piped=_piped(source))


def _piped(source: str) -> bytes | None:
    """What comes on standard input for `-`, or through a pipe with a name, as from `<(...)`."""
    if source == "-":
        with errors_at("standard input"):
            return read_stream(sys.stdin.buffer) if sys.stdin else b""
    if os.path.exists(source) and Path(source).is_fifo():
        with errors_at(source):
            return read_bytes(Path(source))
    return None
