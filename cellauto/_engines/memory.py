"""The memory cap for worlds on endless grids: parsing it, and the error for exceeding it."""

import re
from contextlib import suppress

from cellauto._core.world import Job
from cellauto._support.errors import CellautoError, RunError, short_repr, whole_number
from cellauto._support.numbers import parse_bytes

_LEAST_MEMORY = 64_000  # bytes


def out_of_memory(job: Job) -> RunError:
    """The error to raise when a world needs more than `job.memory`."""
    return RunError(
        f"the pattern has outgrown the memory cap of {_format_size(job.memory)}. "
        "Raise it with --memory, or run on a finite grid."
    )


def _format_size(size: int) -> str:
    if size < 10**6:
        return f"{size / 10**3:,.4g} KB"
    return f"{round(size / 10**6, 1):,g} MB"


def parse_memory(memory: int | str) -> int:
    """The cap in bytes, from a number of bytes or from text with a unit, such as "4GB"."""
    if isinstance(memory, str):
        memory = _parse_size_with_unit(memory)
    return whole_number(memory, "memory, in bytes,", _LEAST_MEMORY)


def _parse_size_with_unit(text: str) -> int:
    if re.search("[kmgtKMGT]", text):
        with suppress(CellautoError):
            return parse_bytes(text)
    raise CellautoError(
        f"memory is {short_repr(text)}. Give a size with a unit, like 500MB or 4GB."
    )
