"""Wolfram's codes for two-dimensional rules, as Mathematica's CellularAutomaton takes them.

    {976, {2, 1}, {1, 1}}                                      code, {states, weights}, range
    {224, {2, {{2, 2, 2}, {2, 1, 2}, {2, 2, 2}}}, {1, 1}}      Life

A cell's next state is bit s of the code, where s is the weighted sum of its 3x3 block. The weights
`1` stand for a block of ones. Only two states and range 1 are supported. The code is tried on every
block to give a `NonTotalistic`, or a `Totalistic` if only counts matter; both lower to a tally.
"""

import re

import numpy as np

from cellauto._core.box import Array
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.non_totalistic import (
    BLOCK_BITS,
    MIDDLE,
    NEIGHBOUR_BLOCKS,
    NonTotalistic,
)
from cellauto._support import limits

# In these patterns a space stands for any amount of white space.
_WEIGHT = r"-?(?:0|[1-9][0-9]{0,8})"
_ROW = rf"\{{ {_WEIGHT} , {_WEIGHT} , {_WEIGHT} \}}"
_WEIGHTS = rf"1|\{{ {_ROW} , {_ROW} , {_ROW} \}}"
_WHOLE = (
    rf"\{{ (?P<code>[0-9]+) , \{{ (?P<states>[0-9]+) , (?P<weights>{_WEIGHTS}) \}} , "
    r"(?P<range>\{ [0-9]+ , [0-9]+ \}) \}"
)
# Enough to claim the text for this family: a list of two or three numbers, or one with an inner
# list after one or two numbers. The 16 numbers of a Margolus rule in braces do not match.
_START = r"\{ [0-9]+ , (?:\{|[0-9]+ (?:\}|, (?:\{|[0-9]+ \})))"

_NOTATION = re.compile(_WHOLE.replace(" ", r"\s*"))
_STARTS_LIKE_A_CODE = re.compile(_START.replace(" ", r"\s*"))


def parse(rule: RuleText) -> Definition | None:
    """Read `{code, {2, weights}, {1, 1}}`."""
    if not _STARTS_LIKE_A_CODE.match(rule.text):
        return None
    found = _NOTATION.fullmatch(rule.text)
    if not found:
        raise rule.error(
            0,
            "Wolfram's 2-D code is like {976, {2, 1}, {1, 1}}, or has weights, as in "
            "{224, {2, {{2, 2, 2}, {2, 1, 2}, {2, 2, 2}}}, {1, 1}}.",
        )
    if found["states"] != "2":
        raise rule.error(found.start("states"), "these codes run only with 2 states.")
    if re.findall("[0-9]+", found["range"]) != ["1", "1"]:
        raise rule.error(found.start("range"), "these codes run only at the range {1, 1}.")
    listed = [int(weight) for weight in re.findall(_WEIGHT, found["weights"])]
    weights = np.resize(listed, BLOCK_BITS.shape)  # a single 1 is repeated
    if weights.min() < 0:
        raise rule.error(found.start("weights"), "the weights cannot be negative.")

    limits.NUMBER_DIGITS.check(len(found["code"]))
    code = int(found["code"])
    possible_sums = int(weights.sum()) + 1
    if code.bit_length() > possible_sums:
        raise rule.error(
            found.start("code"), f"with these weights it must be below 2^{possible_sums}."
        )

    # Here a block is a number with a bit for each cell of the 3x3 square, laid out as BLOCK_BITS.
    # NEIGHBOUR_BLOCKS are those whose MIDDLE cell is dead.
    birth = frozenset(block for block in NEIGHBOUR_BLOCKS if _is_alive_next(block, code, weights))
    survival = frozenset(
        block for block in NEIGHBOUR_BLOCKS if _is_alive_next(block | MIDDLE, code, weights)
    )
    return NonTotalistic(birth, survival).simplest()


def _is_alive_next(block: int, code: int, weights: Array) -> bool:
    total = int(weights[(block & BLOCK_BITS) != 0].sum())
    return bool(code >> total & 1)
