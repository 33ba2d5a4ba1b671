"""Packing cells into arrays of bits, so that one machine instruction can step many cells.

This is the format in which the `simd` engine holds two-state and Generations rules of range 1 on a
finite grid. The file says which rules qualify, and converts cells to and from the format.

A bit plane is an array with one bit for each cell. Plane 0 marks the live cells, those in state 1.
Under a Generations rule, states 2 and up are dying, and further planes hold the binary digits of
each cell's age, lowest first. A dying cell's age is its state less one, and any other cell's is 0.
For a rule with four states:

    state   plane 0   age   plane 1   plane 2
      0        0       0       0         0
      1        1       0       0         0
      2        0       1       1         0
      3        0       2       0         1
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
    if block_table(form) is not None:  # only a two-state rule of range 1 has such a table
        return True
    if not isinstance(form, Tally) or max(form.reach) != 1:
        return False
    if not is_generations_form(form):
        return False
    next_state_of_empty_space = uniform_successors(form)[0]
    return next_state_of_empty_space == 0  # no B0


@lru_cache(maxsize=64)
def row_loop_key(form: Form) -> tuple[str, bytes, int]:
    """The key with which `rule_code` fetches the machine code that steps this rule's planes.

    The key is the name of the function in `native.inner_loops` that generates the code, followed by
    that function's two arguments.
    """
    is_alive_next = on_every_block(form) == 1  # for each of the 512 blocks of 3x3 cells
    dying_states = form.states - 2
    return "rows", is_alive_next.tobytes(), dying_states


def plane_count(form: Form) -> int:
    """The number of bit planes that hold a rule's states."""
    max_age = form.states - 2
    return 1 + max_age.bit_length()


def pack_plane(cells: Cells, plane: int) -> Cells:
    """One bit plane of some cells, eight to a byte along the last axis, lowest bit first."""
    if plane == 0:
        return np.packbits(cells == 1, axis=-1, bitorder="little")
    ages = np.maximum(cells, 1) - 1
    ages &= 1 << (plane - 1)  # keeps this plane's digit; packbits takes any non-zero value as 1
    return np.packbits(ages, axis=-1, bitorder="little")


def unpack_planes(planes: Iterable[Cells]) -> Cells:
    """The states that a full set of packed planes stands for."""
    alive, *age_bits = (np.unpackbits(plane, axis=-1, bitorder="little") for plane in planes)
    if not age_bits:
        return alive
    ages = reduce(or_, (bits << n for n, bits in enumerate(age_bits)))
    is_dying = ages > 0
    states: Cells = alive + ages + is_dying  # a dying cell's state is its age plus one
    return states
