"""The cap on what an engine may hold for an endless grid."""

import re

from cellauto._core.world import Job
from cellauto._support.errors import CellautoError, RunError, short_repr, whole_number
from cellauto._support.numbers import parse_bytes


def out_of_memory(job: Job) -> RunError:
    return RunError(
        f"the pattern has outgrown the memory cap of {_in_units(job.memory)}. "
        "Raise it with --memory, or run on a finite grid."
    )


def _in_units(size: int) -> str:
    return f"{size / 10**3:,.4g} KB" if size < 10**6 else f"{round(size / 10**6, 1):,g} MB"


def parse_memory(memory: int | str) -> int:
    """Bytes, from a number of them or from text with a unit."""
    if isinstance(memory, str):
        try:
            memory = parse_bytes(memory if re.search("[kmgtKMGT]", memory) else "none")
        except CellautoError:
            raise CellautoError(
                f"memory is {short_repr(memory)}. Give a size with a unit, like 500MB or 4GB."
            ) from None
    return whole_number(memory, "memory, in bytes,", 64_000)
