"""Elementary rules that are one rule mirrored, inverted or both.

Each is judged on soups that are mirrored and inverted as it is. It then runs exactly as the
lowest-numbered of them does, and gets the same verdict.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import next_states
from cellauto._core.rule import Rule


class Reflection(NamedTuple):
    """Whether left and right are swapped, and whether states 0 and 1 are."""

    mirrored: bool = False
    inverted: bool = False

    def of(self, cells: Cells) -> Cells:
        """The image of an array whose last axis is x."""
        if self.mirrored:
            cells = np.ascontiguousarray(cells[..., ::-1])
        return cells ^ np.uint8(1) if self.inverted else cells


UNCHANGED = Reflection()
_REFLECTIONS = [UNCHANGED, Reflection(True, False), Reflection(False, True), Reflection(True, True)]
# [case, x]: a cell between its two neighbours, in the order of the bits of Wolfram's number
_CASES = np.unpackbits(np.arange(8, dtype=np.uint8)[:, None], axis=1)[:, -3:]


def reflection_of(rule: Rule) -> Reflection:
    """What turns a rule into its lowest-numbered equivalent. Only elementary rules have one."""
    form = rule.form
    if form.states != 2 or form.reach != (1, 0) or isinstance(form, Choice):
        return UNCHANGED

    def number_of_image(reflection: Reflection) -> int:
        cases = reflection.of(_CASES)
        outcomes = next_states(form, lambda dx, dy: cases[:, 1 + dx]) ^ reflection.inverted
        return int(np.packbits(outcomes, bitorder="little")[0])

    return min(_REFLECTIONS, key=number_of_image)
