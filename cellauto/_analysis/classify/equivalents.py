"""Giving equivalent elementary rules the same verdict.

Mirroring an elementary rule, swapping its two states, or doing both gives an equivalent rule.
Each rule is classified on soups that are transformed in the same way as the rule. It then runs
exactly as the lowest-numbered of its equivalents does.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.choice import Choice
from cellauto._core.rule import Rule


class Reflection(NamedTuple):
    """A symmetry of the elementary rules. Applying it twice changes nothing."""

    mirrored: bool = False  # left and right are swapped
    inverted: bool = False  # states 0 and 1 are swapped

    def apply(self, cells: Cells) -> Cells:
        """Transform an array whose last axis is x."""
        if self.mirrored:
            cells = np.ascontiguousarray(cells[..., ::-1])
        return cells ^ np.uint8(1) if self.inverted else cells


UNCHANGED = Reflection()
_REFLECTIONS = (
    UNCHANGED,
    Reflection(mirrored=True),
    Reflection(inverted=True),
    Reflection(mirrored=True, inverted=True),
)
# The eight ways to fill a cell and its two neighbours. Row n is n in binary, so row 6 is 1, 1, 0.
# Bit n of a rule's Wolfram number is the next state for row n.
_TRIPLES = np.unpackbits(np.arange(8, dtype=np.uint8)[:, None], axis=1)[:, -3:]


def reflection_of(rule: Rule) -> Reflection:
    """The symmetry that turns a rule into its lowest-numbered equivalent.

    It is `UNCHANGED` for any rule that is not elementary.
    """
    form = rule.form
    if form.states != 2 or form.reach != (1, 0) or isinstance(form, Choice):
        return UNCHANGED

    def wolfram_number_after(reflection: Reflection) -> int:
        """The number of the reflected rule: reflect the inputs, and invert the outputs too."""
        triples = reflection.apply(_TRIPLES)
        # `_evaluate` applies the rule, given a function for the states at each offset.
        outcomes = form._evaluate(lambda dx, dy: triples[:, 1 + dx]) ^ reflection.inverted
        return int(np.packbits(outcomes, bitorder="little")[0])

    return min(_REFLECTIONS, key=wolfram_number_after)
