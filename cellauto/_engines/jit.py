"""How kernels are compiled: cached on disk where possible, and never in silence."""

import ctypes
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core.caching import FunctionCache
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from cellauto._core.box import Array

widened: Any = np.int64  # in a kernel, makes a narrower or constant integer an ordinary one

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without Numba's reference counting, which is costly.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _announce() -> None:
    logging.getLogger("cellauto").warning(
        "Compiling fast kernels for this machine. It takes a few seconds, the first time only."
    )


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A damaged or unwritable cache costs a compile, and nothing worse."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            loaded = super().load_overload(signature, context)
        except Exception:
            loaded = None
            with suppress(OSError):
                self.flush()
        if loaded is None:
            _announce()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile an entry point. Keep its helpers in its file: the cache watches only that one."""
    compiled = njit(**_OPTIONS)(function)
    try:
        compiled._cache = _ForgivingCache(function)
    except RuntimeError:  # no folder can be written
        _announce()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


@intrinsic  # type: ignore[untyped-decorator]
def call_code(typing: Any, address: Any, arguments: Any) -> Any:
    """In a kernel, call generated machine code that takes a tuple of 64-bit integers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        word, count = ir.IntType(64), len(arguments)
        pointer = ir.FunctionType(ir.VoidType(), [word] * count).as_pointer()
        unpacked = [builder.extract_value(values[1], i) for i in range(count)]
        builder.call(builder.inttoptr(values[0], pointer), unpacked)

    return types.void(address, arguments), generate


@intrinsic  # type: ignore[untyped-decorator]
def address_of(typing: Any, array: Any) -> Any:
    """In a kernel, the address of an array's first element."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.ptrtoint(data, ir.IntType(64))

    return types.int64(array), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, address: Any) -> Any:
    """In a kernel, start loading an address into the cache without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(values[0], pointer), flag(0), flag(3), flag(1)])

    return types.void(address), generate


@intrinsic  # type: ignore[untyped-decorator]
def _fetch_and_add(typing: Any, address: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = builder.inttoptr(values[0], ir.IntType(64).as_pointer())
        return builder.atomic_rmw("add", pointer, values[1], "seq_cst")

    return types.int64(types.int64, types.int64), generate


def _system_yield() -> Any:
    if sys.platform == "win32":
        system = ctypes.windll.kernel32.SwitchToThread
    else:
        system = ctypes.CDLL(None).sched_yield
    binding.add_symbol("cellauto_yield", ctypes.cast(system, ctypes.c_void_p).value)
    return types.ExternalFunction("cellauto_yield", types.int32())


_yield_core = _system_yield()
_SPINS_BEFORE_YIELDING = 2000


@helper
def count_up(counters: Array, which: int) -> int:
    """Add one to a counter that threads share, and give what it was."""
    before: int = _fetch_and_add(address_of(counters) + 8 * which, 1)
    return before


@helper
def wait_for(counters: Array, which: int, least: int) -> None:
    """Spin until a shared counter reaches a value. Waking a thread costs more than most waits.

    Kernels take numbered tasks in order and wait only for earlier ones, which are already
    running, so any number of threads will finish the work.
    """
    spins = 0
    while _fetch_and_add(address_of(counters) + 8 * which, 0) < least:
        spins += 1
        if spins > _SPINS_BEFORE_YIELDING:  # the thread awaited may need this very core
            _yield_core()


@helper
def copy_words(target: Array, source: Array) -> None:
    """Numba's own slice assignment is several times slower."""
    for i in range(len(source)):
        target[i] = source[i]


def aligned_words(*shape: int) -> Array:
    """Zeroed words that start on a cache line."""
    spare = np.zeros(int(np.prod(shape)) + 8, np.uint64)
    return spare[-spare.ctypes.data % 64 // 8 :][: len(spare) - 8].reshape(shape)
