"""Object code on disk. Loading it takes llvmlite alone, which is far quicker than loading Numba.

A file holds a digest and then the code. The digest covers the code, all our sources that it could
depend on, and the processor, so a damaged, stale or foreign file is never run.
"""

import ctypes
import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from cellauto._support.errors import CellautoError, RunError
from cellauto._support.files import user_path, write_atomically
from cellauto._support.interrupts import uninterrupted

_SOURCES = Path(__file__).parents[1]
_DIGEST_BYTES = 32
_LOCK = threading.RLock()  # LLVM takes one caller at a time


class Routine:
    """A function called `entry`, in object code. `address` is good while this object lives."""

    def __init__(self, code: bytes) -> None:
        llvm = binding()
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), this_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address("entry")


def cached_routine(name: str, key: object, build: Callable[[], tuple[bytes, bool]]) -> Routine:
    """`build` gives the code, and whether it can be used by another process."""

    def digest(code: bytes) -> bytes:
        return hashlib.sha256(repr((_sources_digest(), _processor(), key)).encode() + code).digest()

    require_kernels()
    with _LOCK:
        # Machines that share a home folder each keep their own files.
        file = f"{name}.{hashlib.sha256(repr(_processor()).encode()).hexdigest()[:8]}.code"
        for folder in _folders():
            with suppress(OSError):
                content = (folder / file).read_bytes()
                if content[:_DIGEST_BYTES] == digest(code := content[_DIGEST_BYTES:]):
                    return Routine(code)
        code, keeps = build()
        for folder in _folders() if keeps else ():
            with suppress(CellautoError):
                write_atomically(folder / file, digest(code) + code)
                break
        return Routine(code)


def can_run_kernels() -> bool:
    """Whether this process may run compiled code. This loads LLVM, so ask it last."""
    return _why_no_kernels() is None


def require_kernels() -> None:
    if cause := _why_no_kernels():
        raise RunError(f"this engine needs compiled code, and {cause}. Use the engine `auto`.")


@cache
def _why_no_kernels() -> str | None:
    if os.environ.get("NUMBA_DISABLE_JIT", "").strip() not in ("", "0"):
        return "NUMBA_DISABLE_JIT is set"
    try:
        binding().check_jit_execution()
    except OSError:
        return "this system forbids executable memory"
    return None


def is_cached(name: str) -> bool:
    """A guess, which needs no LLVM: the file may yet prove useless."""
    return any(_files_of(name))


def note_missed(name: str, seconds: float) -> None:
    """Record time that was lost for want of some code: a byte for each hundredth of a second."""
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / f"missed.{name}").open("ab") as tally:
                tally.write(b"." * round(100 * seconds))
            return


def seconds_missed(name: str) -> float:
    for folder in _folders():
        with suppress(OSError):
            return (folder / f"missed.{name}").stat().st_size / 100
    return 0


def forget(name: str) -> None:
    for file in _files_of(name):
        with suppress(OSError):
            file.unlink()


def _files_of(name: str) -> Iterator[Path]:
    for folder in _folders():
        with suppress(OSError):
            files = os.listdir(folder)  # noqa: PTH208 (quicker, with thousands)
            yield from (folder / file for file in files if file.startswith(f"{name}."))


def seconds_to_read() -> float:
    """To load code that is cached."""
    return 0.002 if binding.cache_info().currsize else 0.03


def _folders() -> list[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "cellauto")]
    users_own = user_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return [_SOURCES / "__pycache__" / "kernels", users_own / "cellauto"]


@cache
def _sources_digest() -> str:
    sources = (path.read_bytes() for path in sorted(_SOURCES.rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()


@cache
def binding() -> Any:
    with uninterrupted():  # an import that Ctrl-C cuts short would stay broken
        import llvmlite.binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
    if sys.platform == "win32":
        system_yield = ctypes.windll.kernel32.SwitchToThread
    else:
        system_yield = ctypes.CDLL(None).sched_yield
    llvm.add_symbol("cellauto_yield", ctypes.cast(system_yield, ctypes.c_void_p).value)
    return llvm


@cache
def _processor() -> tuple[str, str, str]:
    """This one, unless Numba's settings name another."""
    llvm, named = binding(), os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if named == "generic" else None)
    with suppress(RuntimeError):  # some systems do not tell
        features = llvm.get_host_cpu_features().flatten() if features is None else features
    return llvm.get_process_triple(), named or llvm.get_host_cpu_name(), features or ""


def has_feature(name: str) -> bool:
    return f"+{name}" in _processor()[2].split(",")


def this_machine() -> Any:
    triple, cpu, features = _processor()
    target = binding().Target.from_triple(triple)
    # Numba's own choices. Position-independent code is the only kind that PowerPC loads.
    relocation = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")
    return target.create_target_machine(cpu, features, 3, relocation, jit=True)
