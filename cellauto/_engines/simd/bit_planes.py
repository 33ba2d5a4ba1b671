"""Cells as planes of bits, the format in which bands and patches hold their simplest rules.

Plane 0 marks the live cells, those in state 1. Under a Generations rule, further planes hold the
binary digits of each cell's age: how long it has been dying. That is its state less one, or 0 for a
cell that is dead or alive.
"""

from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import or_

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.forms import (
    Form,
    Tally,
    block_table,
    is_generations_form,
    on_every_block,
    uniform_successors,
)


def runs_as_bits(form: Form) -> bool:
    """Whether a form has range 1, and either two states or a Generations rule without B0."""
    is_generations = isinstance(form, Tally) and max(form.reach) == 1 and is_generations_form(form)
    return block_table(form) is not None or (is_generations and not uniform_successors(form)[0])


@lru_cache(maxsize=64)
def row_loop(form: Form) -> tuple[str, bytes, int]:
    """The `rule_code` key of the inner loop that steps rows of bit planes."""
    return "rows", (on_every_block(form) == 1).tobytes(), form.states - 2


def plane_count(form: Form) -> int:
    """The number of bit planes that hold a rule's states."""
    return 1 + (form.states - 2).bit_length()


def pack_plane(cells: Cells, plane: int) -> Cells:
    """One bit plane of some cells, packed along the last axis with the first cell lowest."""
    if plane == 0:
        return np.packbits(cells == 1, axis=-1, bitorder="little")
    ages = np.maximum(cells, 1) - 1
    ages &= 1 << (plane - 1)
    return np.packbits(ages, axis=-1, bitorder="little")


def unpack_planes(planes: Iterable[Cells]) -> Cells:
    """The states that a full set of packed planes stands for."""
    alive, *age_bits = (np.unpackbits(plane, axis=-1, bitorder="little") for plane in planes)
    if not age_bits:
        return alive
    ages = reduce(or_, (bits << n for n, bits in enumerate(age_bits)))
    states: Cells = alive + ages + (ages > 0)
    return states
