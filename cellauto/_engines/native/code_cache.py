"""The cache of object code on disk. Loading from it needs only llvmlite, not the far slower Numba.

A file is named `<name>.<processor>.code`, and holds a digest followed by the code. The digest
covers the code, all our sources that it could depend on, and the processor, so a damaged, stale or
foreign file is never run. A cache that cannot be read or written only costs time.
"""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from cellauto._engines.native import host
from cellauto._support.errors import CellautoError
from cellauto._support.files import user_path, write_atomically

_SOURCES = Path(__file__).parents[1]  # the package `_engines`
_DIGEST_BYTES = 32
_LOCK = threading.RLock()  # LLVM takes one caller at a time
_SECONDS_TO_READ = 0.002
_SECONDS_TO_READ_FIRST = 0.03  # which includes loading LLVM


def cached_routine(name: str, key: object, build: Callable[[], tuple[bytes, bool]]) -> host.Routine:
    """Load code from the cache, or else build, store and load it.

    The `repr` of `key` must tell apart any two pieces of code with the same name. `build` returns
    the code, and whether another process could use it. If not, it is not stored.
    """
    host.require_kernels()
    with _LOCK:
        # Machines that share a home folder each keep their own files.
        processor = hashlib.sha256(repr(host.target_processor()).encode()).hexdigest()[:8]
        file_name = f"{name}.{processor}.code"
        for folder in cache_folders():
            with suppress(OSError):
                content = (folder / file_name).read_bytes()
                code = content[_DIGEST_BYTES:]
                if content[:_DIGEST_BYTES] == _digest(key, code):
                    return host.Routine(code)
        code, is_reusable = build()
        if is_reusable:
            _store(file_name, _digest(key, code) + code)
        return host.Routine(code)


def is_cached(name: str) -> bool:
    """Whether there is a file for this name. This needs no LLVM, but the file may prove stale."""
    return any(_find_files(name))


def evict(name: str) -> None:
    """Delete every file whose name starts with this name and a dot."""
    for file in _find_files(name):
        with suppress(OSError):
            file.unlink()


def seconds_to_read() -> float:
    """About how long it would take to load code that is in the cache."""
    return _SECONDS_TO_READ if host.is_llvm_loaded() else _SECONDS_TO_READ_FIRST


def cache_folders() -> list[Path]:
    """The folders that may hold the cache, in order of preference."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "cellauto")]
    user_cache = user_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return [_SOURCES / "__pycache__" / "kernels", user_cache / "cellauto"]


def _store(file_name: str, content: bytes) -> None:
    """Write a file to the first cache folder that allows it, if any does."""
    for folder in cache_folders():
        with suppress(CellautoError):
            write_atomically(folder / file_name, content)
            return


def _find_files(name: str) -> Iterator[Path]:
    for folder in cache_folders():
        with suppress(OSError):
            files = os.listdir(folder)  # noqa: PTH208 (quicker, with thousands)
            yield from (folder / file for file in files if file.startswith(f"{name}."))


def _digest(key: object, code: bytes) -> bytes:
    origin = _sources_digest(), host.target_processor(), key
    return hashlib.sha256(repr(origin).encode() + code).digest()


@cache
def _sources_digest() -> str:
    sources = (path.read_bytes() for path in sorted(_SOURCES.rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()
