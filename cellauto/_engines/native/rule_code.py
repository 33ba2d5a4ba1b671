"""Getting a rule's inner loop: from memory, from the cache on disk, or by generating it.

An inner loop is the piece of machine code that applies one rule to a stretch of cells. It is
identified by its key: the name of the function in `inner_loops` that generates it, then that
function's arguments, as in `("tiles", table)`.

A sweep may meet any number of rules, so both caches are bounded. On disk, each kind of loop has a
fixed number of slots, and a new loop replaces any other that hashes to its slot.
"""

import zlib
from typing import Any

from cellauto._engines.native.code_cache import cached_routine, evict, is_cached
from cellauto._engines.native.host import Routine

LoopKey = tuple[Any, ...]

_SLOTS_ON_DISK = 512
_MOST_IN_MEMORY = 256
_SECONDS_TO_READ = 0.002
_SECONDS_TO_GENERATE = 0.05

_loaded: dict[LoopKey, Routine] = {}


def rule_code(*key: Any) -> Routine:
    """The loop with this key. Keep the result while its address is in use, or it may be freed."""
    routine = _loaded.get(key)
    if routine is None:
        if len(_loaded) >= _MOST_IN_MEMORY:
            _loaded.clear()
        routine = cached_routine(_cache_name(key), key, lambda: _generate(key))
        _loaded[key] = routine
    return routine


def seconds_to_get(key: LoopKey) -> float:
    """About how long `rule_code` would take for this key."""
    if key in _loaded:
        return 0
    return _SECONDS_TO_READ if is_cached(_cache_name(key)) else _SECONDS_TO_GENERATE


def _generate(key: LoopKey) -> tuple[bytes, bool]:
    """Empty the loop's slot on disk. Return its code, and True since the code may be cached."""
    from cellauto._engines.native import inner_loops

    kind, *arguments = key
    slot_name = _cache_name(key).rpartition(".")[0]
    evict(slot_name)
    return getattr(inner_loops, kind)(*arguments), True


def _cache_name(key: LoopKey) -> str:
    """A name of the form `<kind>.<slot>.<checksum>`."""
    checksum = zlib.crc32(repr(key).encode())
    return f"{key[0]}.{checksum % _SLOTS_ON_DISK}.{checksum:08x}"
