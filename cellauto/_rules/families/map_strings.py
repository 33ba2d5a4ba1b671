"""MAP strings, which give a rule's whole table in base 64: `MAPAAD//w`, or `MAPAAD//w/3`.

The table has one bit, the next state, for each arrangement of a cell and its neighbours. Its length
says which neighbourhood that is: 6 digits for von Neumann, 22 for hexagonal and 86 for Moore. A
number after a last slash gives Generations states. The result is a `NonTotalistic`, or a
`Totalistic` if only counts matter; both lower to a tally.
"""

import base64
import re

import numpy as np

from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.generations import parse_state_count
from cellauto._rules.families.non_totalistic import (
    MAP_LENGTHS,
    MIDDLE,
    NEIGHBOUR_BLOCKS,
    NonTotalistic,
    map_bits,
    map_index,
)

_PREFIX = "MAP"
# Unless it is in capitals, the prefix needs 22 digits after it, as a name could start with "map".
_ANY_CASE_PREFIX = re.compile("(?i)map[a-z0-9+/]{22}")
_WITH_STATES = re.compile(r"(?P<digits>.*)/[CcGg]?(?P<states>[0-9]+)")


def parse(rule: RuleText) -> Definition | None:
    """Read a MAP string."""
    if not rule.text.startswith(_PREFIX) and not _ANY_CASE_PREFIX.match(rule.text):
        return None
    if rule.text.endswith("History"):
        return None
    digits, states = _split_state_count(rule)
    if stray := re.search("[^A-Za-z0-9+/]", digits):
        raise rule.error(len(_PREFIX) + stray.start(), f"{stray[0]!r} is not a base-64 digit.")
    if len(digits) not in MAP_LENGTHS:
        raise rule.error(
            len(_PREFIX) + len(digits),
            f"this MAP has length {len(digits)}, but the valid lengths are 6, 22 and 86. "
            "Copy it again, whole.",
        )
    table = np.unpackbits(np.frombuffer(base64.b64decode(digits + "=="), np.uint8))
    # A block is an arrangement of the 3x3 square, as a number with a bit for each cell.
    # NEIGHBOUR_BLOCKS are those whose MIDDLE cell is dead. `map_index` reorders a block's bits into
    # an index of the table, in the order that `bits` gives for this neighbourhood.
    bits = map_bits(len(digits), states)
    birth = frozenset(block for block in NEIGHBOUR_BLOCKS if table[map_index(block, bits)])
    survival = frozenset(
        block for block in NEIGHBOUR_BLOCKS if table[map_index(block | MIDDLE, bits)]
    )
    return NonTotalistic(birth, survival, states).simplest()


def _split_state_count(rule: RuleText) -> tuple[str, int]:
    """The base-64 digits without their padding, and the number of states."""
    body = rule.text[len(_PREFIX) :]
    found = _WITH_STATES.fullmatch(body)
    # A slash is also a base-64 digit, so the length or padding decides whether a count follows it.
    if found and (len(body) not in MAP_LENGTHS or "=" in found["digits"]):
        position = len(_PREFIX) + found.start("states")
        return found["digits"].rstrip("="), parse_state_count(rule, position, found["states"])
    return body.rstrip("="), 2
