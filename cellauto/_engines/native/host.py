"""LLVM on this machine: whether compiled code may run, for which processor, and loading it.

All of it goes through llvmlite, which is imported on first use.
"""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from cellauto._support.errors import RunError
from cellauto._support.interrupts import uninterrupted

_OPTIMISATION_LEVEL = 3


class Routine:
    """Object code loaded into this process.

    `address` is that of its function `entry`, and is valid only while this object lives.
    """

    def __init__(self, code: bytes) -> None:
        llvm = load_llvm()
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address("entry")


def can_run_kernels() -> bool:
    """Whether this process may run compiled code. This loads LLVM, so ask it last."""
    return _why_no_kernels() is None


def require_kernels() -> None:
    """Raise an error that gives the cause, unless this process may run compiled code."""
    if cause := _why_no_kernels():
        raise RunError(f"this engine needs compiled code, and {cause}. Use the engine `auto`.")


@cache
def _why_no_kernels() -> str | None:
    if os.environ.get("NUMBA_DISABLE_JIT", "").strip() not in ("", "0"):
        return "NUMBA_DISABLE_JIT is set"
    try:
        load_llvm().check_jit_execution()
    except OSError:
        return "this system forbids executable memory"
    return None


@cache
def load_llvm() -> Any:
    """Import and initialise `llvmlite.binding`, and define the one symbol that kernels link to.

    That is `cellauto_yield`, the system's call with which a waiting thread lets another run.
    """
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


def is_llvm_loaded() -> bool:
    """Whether this process has already paid for `load_llvm`."""
    return load_llvm.cache_info().currsize > 0


class Processor(NamedTuple):
    """A processor, as LLVM describes it."""

    triple: str
    name: str
    features: str  # such as "+avx2,-avx512f"


@cache
def target_processor() -> Processor:
    """The processor to compile for: this one, unless Numba's environment variables name another."""
    llvm = load_llvm()
    name = os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES")
    if features is None and name != "generic":
        with suppress(RuntimeError):  # some systems do not report their features
            features = llvm.get_host_cpu_features().flatten()
    return Processor(llvm.get_process_triple(), name or llvm.get_host_cpu_name(), features or "")


def has_feature(name: str) -> bool:
    """Whether the target processor has a feature, such as "avx512vl"."""
    return f"+{name}" in target_processor().features.split(",")


def target_machine() -> Any:
    """A new LLVM code generator for the target processor."""
    triple, name, features = target_processor()
    target = load_llvm().Target.from_triple(triple)
    # Numba's own choices. Position-independent code is the only kind that PowerPC loads.
    relocation = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")
    return target.create_target_machine(name, features, _OPTIMISATION_LEVEL, relocation, jit=True)
