"""What is needed to write and call kernels: Python functions that run as machine code.

Numba compiles a kernel once. After that its code comes from the cache and runs without Numba, so a
kernel may allocate nothing and raise nothing. It takes integers, C-contiguous arrays and tuples of
those, and returns an integer or nothing. It runs without the GIL.

    @Kernel       marks a function that Python calls
    @helper       marks one that kernels call, and that is inlined at each call
    @subroutine   marks one that kernels call, and that is too large to inline

Kernels may also call the intrinsics below: operations that Numba's Python cannot express, such as
vector and atomic instructions. Only their signatures are here, since they are written in LLVM's own
terms, in `numba_compiler`. A word is 64 bits, and a vector is VECTOR_WORDS words, called its lanes.

A kernel's machine code takes one pointer, to an array of 64-bit words. The first word is the code's
own address, and the rest are the arguments, flattened as Numba flattens them.

Numba checks each signed index for being negative, so hot loops often index with `np.uint64`.
"""

from __future__ import annotations

import ctypes
import math
import zlib
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.code_cache import cached_routine, is_cached, seconds_to_read
from cellauto._engines.native.host import Routine
from cellauto._support.interrupts import uninterrupted

Function = TypeVar("Function", bound=Callable[..., Any])
Parameters = ParamSpec("Parameters")

VECTOR_WORDS = 4  # LLVM splits or joins vectors to suit the processor.
VECTOR_BYTES = 8 * VECTOR_WORDS
VECTOR_BITS = 64 * VECTOR_WORDS
SECONDS_TO_COMPILE = 2  # for a typical kernel
ROLES: dict[Any, str] = {}  # "helper", "subroutine" or "intrinsic", by function

as_int64: Any = np.int64  # in a kernel, converts a narrower or constant integer to an int64

_ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # a call releases the GIL
_SPINS_BEFORE_YIELDING = 2000
_CACHE_LINE_WORDS = 8


class Call:
    """A kernel bound to its arguments, which can be run any number of times.

    Python runs it by calling it, and another kernel by passing its `address` to `call_bound`.
    """

    def __init__(self, entry: Any, arguments: tuple[Any, ...], words: list[int]) -> None:
        self._entry = entry
        self._kept_alive = arguments  # the words hold only the addresses of their arrays
        self._words = (ctypes.c_int64 * len(words))(*words)
        self.address = ctypes.addressof(self._words)

    def keep_alive(self, target: object) -> None:
        """Hold a reference to something that the arguments point to only by address."""
        self._kept_alive += (target,)

    def __call__(self) -> int:
        result: int = self._entry(self.address)
        return result


class Kernel(Generic[Parameters]):
    """A decorator that makes a function run as machine code.

    The code is loaded or compiled at the first call with each combination of argument types.
    """

    def __init__(self, function: Callable[Parameters, int | None]) -> None:
        self.function = function
        self.name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        # By argument types: the loaded code, and the ctypes function that calls it.
        self._loaded: dict[Any, tuple[Routine, Any]] = {}

    def seconds_to_load(self) -> float:
        """About how long its next call will spend getting the code."""
        if self._loaded:
            return 0
        return seconds_to_read() if is_cached(self.name) else SECONDS_TO_COMPILE

    def bind(self, *arguments: Parameters.args, **_: Parameters.kwargs) -> Call:
        """Prepare a call with these positional arguments, loading the code if necessary."""
        words = [0]  # the first word will be the code's address
        types = _flatten(arguments, words)
        if types not in self._loaded:
            name = f"{self.name}.{zlib.crc32(repr(types).encode()):08x}"
            routine = cached_routine(name, types, partial(_compile, self.function, types))
            # Another thread may have loaded it meanwhile, and be running it.
            self._loaded.setdefault(types, (routine, _ENTRY_TYPE(routine.address)))
        routine, entry = self._loaded[types]
        words[0] = routine.address
        return Call(entry, arguments, words)

    def __call__(self, *arguments: Parameters.args, **_: Parameters.kwargs) -> int:
        return self.bind(*arguments, **_)()


def _flatten(value: Any, words: list[int]) -> Any:
    """Append a value's words to the list, and return a description of its type.

    That is `int`, (dtype, dimensions) for an array, or (class, *item types) for a tuple.
    """
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        # The zeros stand for Numba's pointers to the array's owner, which kernels never use.
        words += 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return value.dtype.str, value.ndim
    if isinstance(value, tuple):
        return type(value), *[_flatten(item, words) for item in value]
    words.append(int(value))
    return int


def _compile(function: Callable[..., Any], types: Any) -> tuple[bytes, bool]:
    _announce_once()
    with uninterrupted():  # an import that Ctrl-C cuts short would leave Numba broken
        from cellauto._engines.native.numba_compiler import compile_kernel
    return compile_kernel(function, types)


@cache
def _announce_once() -> None:
    import logging

    logging.getLogger("cellauto").warning(
        "Compiling fast kernels for this machine. It can take half a minute, the first time only."
    )


def _role_decorator(role: str) -> Callable[[Function], Function]:
    """A decorator that records a function's role, and leaves it callable as ordinary Python."""

    def mark(function: Function) -> Function:
        ROLES[function] = role
        return function

    return mark


helper = _role_decorator("helper")
subroutine = _role_decorator("subroutine")
_intrinsic = _role_decorator("intrinsic")


@_intrinsic
def call_code(address: int, arguments: tuple[int, ...]) -> None:
    """Call generated machine code that takes 64-bit integers."""


@_intrinsic
def call_bound(address: int) -> None:
    """Run the `Call` at that address."""


@_intrinsic
def address_of(array: Array) -> Any:
    """The address of an array's first element."""


@_intrinsic
def prefetch(address: int) -> None:
    """Start loading an address into the processor's cache, without waiting for it."""


@_intrinsic
def copy_column(target: int, source: int, stride: int, rows: int) -> None:
    """Copy a column of vectors, `stride` bytes apart, from one address to another."""


@_intrinsic
def compare_columns(new: int, old: int, stride: int, rows: int, masks: tuple[int, int]) -> Any:
    """Compare two columns of vectors, and return three flags.

    Bit 0 says whether they differ anywhere. Bits 1 and 2 say whether they differ within the first
    and the second mask, each of which is the address of one vector.
    """


@_intrinsic
def interleave(vectors: int, lanes: tuple[int, ...], rows: int) -> None:
    """Transpose four runs of words into vectors: word y of run n goes to lane n of vector y.

    `vectors` and the four `lanes` are addresses, and `rows` is a multiple of four.
    """


@_intrinsic
def deinterleave(vectors: int, lanes: tuple[int, ...], rows: int) -> None:
    """The inverse of `interleave`: copy each lane of the vectors to its own run of words."""


@_intrinsic
def differing_bits(first: int, second: int) -> Any:
    """Compare eight words at each of two addresses, and return the OR of their XORs."""


@_intrinsic
def compare_bytes(address: int, byte: Any) -> Any:
    """Compare 64 bytes with one, and return two masks: those below it, and those equal to it."""


@_intrinsic
def move_matching(target: int, values: int, keys: int, boxes: int, count: int) -> None:
    """For 64 bytes, store value + addend wherever (value, key) lies in one of `count` boxes.

    A box is a range of values and a range of keys. It is stored as five bytes, each repeated 64
    times: least value, greatest less least value, least key, greatest less least key, addend.
    """


@_intrinsic
def lowest_bit(word: Any) -> Any:
    """The position of the lowest set bit of a word, which must not be zero."""


@_intrinsic
def popcount(word: int) -> Any:
    """The number of set bits in a word."""


@_intrinsic
def fetch_and_add(address: int, amount: int) -> Any:
    """Add to the word at an address atomically, and return its old value."""


@_intrinsic
def yield_core() -> None:
    """Let another thread run."""


@helper
def increment(counters: Array, which: int) -> int:
    """Add one to a counter that threads share, and return its old value."""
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
    """Copy `source` to the start of `target`. Numba's slice assignment is several times slower."""
    for i in range(len(source)):
        target[i] = source[i]


def aligned_words(*shape: int) -> Array:
    """A new array of uint64 zeros that starts on a cache line."""
    size = math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE_WORDS, np.uint64)
    # The number of words from the start of the memory to the next cache line.
    start = -(memory.ctypes.data // 8) % _CACHE_LINE_WORDS
    return memory[start : start + size].reshape(shape)
