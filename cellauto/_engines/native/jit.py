"""Kernels: Python functions that Numba compiles once, and that then run without it.

A kernel takes whole numbers, C-contiguous arrays and tuples of those. It allocates nothing and
raises nothing. It is called with one list of words, laid out as Numba lays out its arguments.
"""

from __future__ import annotations

import ctypes
import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.code_cache import (
    Routine,
    cached_routine,
    is_cached,
    note_missed,
    seconds_missed,
    seconds_to_read,
)
from cellauto._support.interrupts import uninterrupted

widened: Any = np.int64  # in a kernel, makes a narrower or constant integer an ordinary one

Function = TypeVar("Function", bound=Callable[..., Any])
Parameters = ParamSpec("Parameters")
ROLES: dict[Any, str] = {}  # of each function that can be used in a kernel

VECTOR_WORDS = 4  # LLVM splits or joins vectors to suit the processor.

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # which releases the GIL
_SPINS_BEFORE_YIELDING = 2000
_SECONDS_TO_COMPILE, _WORTH_COMPILING = 2, 0.3
_WORTH_NOTING = 0.02  # seconds


class Call:
    """A kernel with its arguments, to run any number of times, here or from another kernel."""

    def __init__(self, function: Any, arguments: tuple[Any, ...], words: list[int]) -> None:
        self._function, self._arguments = function, arguments  # which keeps the arrays alive
        self._words = (ctypes.c_int64 * len(words))(*words)
        self.address = ctypes.addressof(self._words)

    def keeping(self, needed: object) -> Call:
        """Keep alive whatever its arguments point to by address."""
        self._arguments += (needed,)
        return self

    def __call__(self) -> int:
        result: int = self._function(self.address)
        return result


@dataclass(eq=False)
class Kernel(Generic[Parameters]):
    function: Callable[Parameters, int | None]
    _loaded: dict[Any, tuple[Routine, Any]] = field(default_factory=dict)  # by argument types
    _missed: float = 0  # seconds of work in NumPy
    _noted: float = 0  # of those, on disk

    @property
    def name(self) -> str:
        return f"{self.function.__module__.rpartition('.')[2]}.{self.function.__name__}"

    def seconds_to_load(self) -> float:
        """About how long its first call will take."""
        return (
            0
            if self._loaded
            else seconds_to_read()
            if is_cached(self.name)
            else _SECONDS_TO_COMPILE
        )

    def seconds_to_repay(self) -> float:
        """How much work in NumPy makes it worth loading.

        All the work that this process has done without it counts. Compiling serves every later
        run, so it asks for less than it takes, and earlier processes count too.
        """
        if (seconds := self.seconds_to_load()) < _SECONDS_TO_COMPILE:
            return max(seconds - self._missed, 0)
        missed_in_all = max(self._missed, seconds_missed(self.name))  # the disk may be read-only
        return max(seconds_to_read() - self._missed, _WORTH_COMPILING - missed_in_all, 0)

    def went_without(self, seconds: float) -> None:
        self._missed += seconds
        if (unnoted := self._missed - self._noted) > _WORTH_NOTING:
            self._noted = self._missed
            if self.seconds_to_load() == _SECONDS_TO_COMPILE:
                note_missed(self.name, unnoted)

    def bound(self, *arguments: Parameters.args, **_: Parameters.kwargs) -> Call:
        words = [0]
        if (types := _laid_out(arguments, words)) not in self._loaded:
            name = f"{self.name}.{zlib.crc32(repr(types).encode()):08x}"
            routine = cached_routine(name, types, partial(_compiled, self.function, types))
            # Another thread may have loaded it meanwhile, and be running it.
            self._loaded.setdefault(types, (routine, _ENTRY(routine.address)))
        routine, function = self._loaded[types]
        words[0] = routine.address
        return Call(function, arguments, words)

    def __call__(self, *arguments: Parameters.args, **_: Parameters.kwargs) -> int:
        return self.bound(*arguments, **_)()


def _laid_out(value: Any, words: list[int]) -> Any:
    """Add a value's words to the list, and give its type."""
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        words += 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return value.dtype.str, value.ndim
    if isinstance(value, tuple):
        return type(value), *[_laid_out(item, words) for item in value]
    words.append(int(value))
    return int


def _compiled(function: Callable[..., Any], types: Any) -> tuple[bytes, bool]:
    _announce()
    with uninterrupted():  # an import that Ctrl-C cuts short would leave Numba broken
        from cellauto._engines.native.numba_compiler import object_code
    return object_code(function, types)


@cache
def _announce() -> None:
    import logging

    logging.getLogger("cellauto").warning(
        "Compiling fast kernels for this machine. It can take half a minute, the first time only."
    )


def _marking(role: str) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        ROLES[function] = role
        return function

    return mark


helper = _marking("helper")  # compiled into each kernel that calls it
subroutine = _marking("subroutine")  # the same, but too large to repeat at each call
_intrinsic = _marking("intrinsic")  # written in LLVM's own terms, in `numba_compiler`


@_intrinsic
def call_code(address: int, arguments: tuple[int, ...]) -> None:
    """Call generated machine code that takes 64-bit integers."""


@_intrinsic
def call_bound(address: int) -> None:
    """Run the `Call` at that address."""


@_intrinsic
def address_of(array: Array) -> Any:
    """The address of its first element."""


@_intrinsic
def prefetch(address: int) -> None:
    """Start loading an address into the cache without waiting for it."""


@_intrinsic
def copy_down(target: int, source: int, stride: int, rows: int) -> None:
    """Copy a column of vectors, `stride` bytes apart, from one address to another."""


@_intrinsic
def interleave(vectors: int, lanes: tuple[int, ...], rows: int) -> None:
    """Fill each lane of some vectors from its own run of words. `rows` is a multiple of four."""


@_intrinsic
def separate(vectors: int, lanes: tuple[int, ...], rows: int) -> None:
    """The other way round."""


@_intrinsic
def differing_bits(first: int, second: int) -> Any:
    """The places at which any of eight words differs from its fellow at the second address."""


@_intrinsic
def compare_down(new: int, old: int, stride: int, rows: int, masks: tuple[int, int]) -> Any:
    """Bit 0 says whether two such columns differ; bits 1 and 2, whether within each mask."""


@_intrinsic
def compare_bytes(address: int, byte: Any) -> Any:
    """Two words, with a bit for each of 64 bytes: those below that byte, and those equal to it."""


@_intrinsic
def move_matching(target: int, values: int, keys: int, boxes: int, count: int) -> None:
    """For 64 bytes, store value + add where the value and its key lie in one of `count` boxes.

    A box is five rows of 64 bytes: least value, span of values, least key, span of keys, add.
    """


@_intrinsic
def lowest_bit(word: Any) -> Any:
    """The place of the lowest bit that is set."""


@_intrinsic
def bits_in(word: int) -> Any:
    """How many are set."""


@_intrinsic
def fetch_and_add(address: int, amount: int) -> Any:
    """Atomically."""


@_intrinsic
def yield_core() -> None:
    """Let another thread run."""


@helper
def count_up(counters: Array, which: int) -> int:
    """Add one to a counter that threads share, and give what it was."""
    before: int = fetch_and_add(address_of(counters) + 8 * which, 1)
    return before


@helper
def wait_for(counters: Array, which: int, least: int) -> None:
    """Spin until a shared counter reaches a value. Waking a thread costs more than most waits.

    Kernels take numbered tasks in order and wait only for earlier ones, which are already
    running, so any number of threads will finish the work.
    """
    spins = 0
    while fetch_and_add(address_of(counters) + 8 * which, 0) < least:
        spins += 1
        if spins > _SPINS_BEFORE_YIELDING:  # the thread awaited may need this very core
            yield_core()


@helper
def copy_words(target: Array, source: Array) -> None:
    """Numba's own slice assignment is several times slower."""
    for i in range(len(source)):
        target[i] = source[i]


def aligned_words(*shape: int) -> Array:
    """Zeroed words that start on a cache line."""
    spare = np.zeros(math.prod(shape) + 8, np.uint64)
    return spare[-spare.ctypes.data % 64 // 8 :][: len(spare) - 8].reshape(shape)
