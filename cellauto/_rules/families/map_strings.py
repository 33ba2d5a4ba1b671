"""MAP strings: a rule's whole table in base 64."""

import base64
import re

import numpy as np

from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.fading import checked_states
from cellauto._rules.families.non_totalistic import (
    MIDDLE,
    RINGS,
    NonTotalistic,
    map_bits,
    map_index,
)

_LENGTHS = (6, 22, 86)  # von Neumann, hexagonal, Moore


def parse(rule: RuleText) -> Definition | None:
    if not rule.text.startswith("MAP") and not re.match("(?i)map[a-z0-9+/]{22}", rule.text):
        return None
    if rule.text.endswith("History"):
        return None
    body, states = rule.text[3:], 2
    # A slash is also a base-64 digit, so the length decides whether it starts a state count.
    counted = re.fullmatch(r"(.*)/[CcGg]?([0-9]+)", body)
    if counted and (len(body.rstrip("=")) not in _LENGTHS or "=" in counted[1]):
        body, states = counted[1], checked_states(rule, 3 + counted.start(2), counted[2])
    body = body.rstrip("=")
    if stray := re.search("[^A-Za-z0-9+/]", body):
        raise rule.error(3 + stray.start(), f"{stray[0]!r} is not a base-64 digit.")
    if len(body) not in _LENGTHS:
        raise rule.error(
            3 + len(body),
            f"this MAP has length {len(body)}, but the valid lengths are 6, 22 and 86. "
            "Copy it again, whole.",
        )
    table = np.unpackbits(np.frombuffer(base64.b64decode(body + "=="), np.uint8))
    bits = map_bits(len(body), states)
    birth = frozenset(block for block in RINGS if table[map_index(block, bits)])
    survival = frozenset(block for block in RINGS if table[map_index(block | MIDDLE, bits)])
    return NonTotalistic(birth, survival, states).simplest()
