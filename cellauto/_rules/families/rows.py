"""One-dimensional rules of longer range or more states: totalistic codes, and Wolfram's numbers."""

import re
from dataclasses import dataclass

from cellauto._core.forms import Tally
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.elementary import Elementary
from cellauto._rules.families.fading import checked_states
from cellauto._support import limits

_WIDEST_NUMBERED = 8  # in range
_CODE = re.compile(r"(?i)c(?:ode)?\s*([0-9]+)\s*k\s*([0-9]+)\s*(?:r\s*([0-9]{1,9}))?")
_NUMBER = re.compile(r"(?i)(?:w|rule)\s*([0-9]+)\s*r\s*([0-9]{1,9})")


@dataclass(frozen=True, slots=True)
class Code(Definition):
    """Digit s of the code, from the least significant, is what follows a sum of s."""

    code: int
    states: int
    radius: int

    def __str__(self) -> str:
        return f"C{self.code}K{self.states}R{self.radius}"

    @property
    def sums(self) -> int:
        return (2 * self.radius + 1) * (self.states - 1) + 1

    def soup_states(self) -> int:
        return self.states

    def _digits(self) -> list[int]:
        digits, rest = [], self.code
        while rest:
            rest, digit = divmod(rest, self.states)
            digits.append(digit)
        return digits

    def lower(self) -> Tally:
        """A state's column is itself, so the table stays small."""
        digits = self._digits()
        columns = digits + [0] * (self.sums - len(digits))
        states = range(self.states)
        return Tally([[1] * (2 * self.radius + 1)], states, [states] * self.states, columns)

    def describe(self) -> str:
        cases = [f"{total}→{state}" for total, state in enumerate(self._digits()) if state]
        return (
            "A one-dimensional rule: the world is a single row. The sum of a cell and the "
            f"{self.radius} on each side gives its next state: {', '.join(cases) or 'none'}. "
            "Any other sum gives 0."
        )


@dataclass(frozen=True, slots=True)
class Numbered(Definition):
    number: int
    radius: int

    def __str__(self) -> str:
        return f"W{self.number}R{self.radius}"

    def lower(self) -> Tally:
        cells = 2 * self.radius + 1
        outcomes = [self.number >> case & 1 for case in range(2**cells)]
        return Tally([[2**place for place in reversed(range(cells))]], (0, 1), [outcomes] * 2)

    def describe(self) -> str:
        return (
            f"A one-dimensional rule: the world is a single row. A cell and the {self.radius} on "
            "each side, read from the left, spell a binary number n, and its next state is bit n "
            "of the rule's number."
        )


def parse(rule: RuleText) -> Definition | None:
    if not (found := _CODE.fullmatch(rule.text) or _NUMBER.fullmatch(rule.text)):
        return None
    limits.NUMBER_DIGITS.check(len(found[1]))
    number, last = int(found[1]), found.re.groups
    if (radius := int(found[last] or 1)) < 1:
        raise rule.error(found.start(last), "the range is at least 1.")
    if found.re is _CODE:
        limits.RADIUS.check(radius)
        code = Code(number, checked_states(rule, found.start(2), found[2]), radius)
        if number >= code.states ** min(code.sums, 4 * len(found[1])):
            raise rule.error(
                found.start(1), f"such a code must be below {code.states}^{code.sums}."
            )
        return code
    if radius > _WIDEST_NUMBERED:
        raise rule.error(found.start(2), f"the range is at most {_WIDEST_NUMBERED}.")
    if number.bit_length() > (cases := 2 ** (2 * radius + 1)):
        raise rule.error(found.start(1), f"at range {radius} the number must be below 2^{cases}.")
    return Elementary(number) if radius == 1 else Numbered(number, radius)
