"""Wolfram's codes for two-dimensional rules, as Mathematica's CellularAutomaton takes them."""

import json
import re

import numpy as np

from cellauto._core.box import Array
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.non_totalistic import BLOCK_BITS, MIDDLE, RINGS, NonTotalistic
from cellauto._support import limits

_WEIGHT = r"-?(?:0|[1-9][0-9]{0,8})"
_ROW = rf"\{{ {_WEIGHT} , {_WEIGHT} , {_WEIGHT} \}}"
_WEIGHTS = rf"1|\{{ {_ROW} , {_ROW} , {_ROW} \}}"
_SPELLING = (
    rf"\{{ (?P<code>[0-9]+) , \{{ (?P<states>[0-9]+) , (?P<weights>{_WEIGHTS}) \}} , "
    r"(?P<range>\{ [0-9]+ , [0-9]+ \}) \}"
)
_CODE = re.compile(_SPELLING.replace(" ", r"\s*"))


def parse(rule: RuleText) -> Definition | None:
    """Read `{code, {2, weights}, {1, 1}}`. A cell's next state is bit s of the code.

    Here s is the weighted sum of the 3x3 block, and the weights `1` stand for a block of ones.
    """
    if not re.match(r"\{\s*[0-9]+\s*,\s*(?:\{|[0-9]+\s*(?:\}|,\s*(?:\{|[0-9]+\s*\})))", rule.text):
        return None
    found = _CODE.fullmatch(rule.text)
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
    listed = json.loads(re.sub(r"\s", "", found["weights"]).replace("{", "[").replace("}", "]"))
    weights = np.broadcast_to(listed, BLOCK_BITS.shape)
    if weights.min() < 0:
        raise rule.error(found.start("weights"), "the weights cannot be negative.")

    limits.NUMBER_DIGITS.check(len(found["code"]))
    code = int(found["code"])
    sums = int(weights.sum()) + 1
    if code.bit_length() > sums:
        raise rule.error(found.start("code"), f"with these weights it must be below 2^{sums}.")
    birth = frozenset(ring for ring in RINGS if _lives(ring, code, weights))
    survival = frozenset(ring for ring in RINGS if _lives(ring | MIDDLE, code, weights))
    return NonTotalistic(birth, survival).simplest()


def _lives(block: int, code: int, weights: Array) -> bool:
    total = int(weights[block & BLOCK_BITS != 0].sum())
    return bool(code >> total & 1)
