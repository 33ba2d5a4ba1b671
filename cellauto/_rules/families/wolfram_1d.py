"""Wolfram's numbering of one-dimensional rules with more states or a longer range.

    C777K3R1         totalistic code 777, with 3 states, at range 1
    W1436965290R2    rule number 1436965290, with 2 states, at range 2

Each is lowered to a tally of one row. A totalistic code has weights of 1, so the sum is that of the
states. A rule number has powers of two, so the sum is the cells read as a binary number.
"""

import re
from dataclasses import dataclass

from cellauto._core.forms import Tally
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.elementary import Elementary
from cellauto._rules.families.generations import parse_state_count
from cellauto._support import limits

_MAX_NUMBERED_RADIUS = 8
_TOTALISTIC_CODE = re.compile(
    r"(?i)c(?:ode)?\s*(?P<number>[0-9]+)\s*k\s*(?P<states>[0-9]+)\s*(?:r\s*(?P<range>[0-9]{1,9}))?"
)
_RULE_NUMBER = re.compile(r"(?i)(?:w|rule)\s*(?P<number>[0-9]+)\s*r\s*(?P<range>[0-9]{1,9})")


@dataclass(frozen=True, slots=True)
class TotalisticCode(Definition):
    """A 1-D rule in which only the sum of a cell and its neighbours matters.

    Write `code` in base `states`. Digit s, from the least significant, is what follows a sum of s.
    """

    code: int
    states: int
    radius: int

    def __str__(self) -> str:
        return f"C{self.code}K{self.states}R{self.radius}"

    @property
    def possible_sums(self) -> int:
        """How many different sums there are, and so how many digits the code may have."""
        return (2 * self.radius + 1) * (self.states - 1) + 1

    def soup_states(self) -> int:
        return self.states

    def _digits(self) -> list[int]:
        """The code's digits from the least significant, up to the last that is not 0."""
        digits = []
        rest = self.code
        while rest:
            rest, digit = divmod(rest, self.states)
            digits.append(digit)
        return digits

    def lower(self) -> Tally:
        # A tally gives table[own state][columns[sum]]. Here `columns[sum]` is already the next
        # state, so each row of the table is just 0, 1, 2... That keeps it small at any range.
        digits = self._digits()
        columns = digits + [0] * (self.possible_sums - len(digits))
        states = range(self.states)
        weights = [[1] * (2 * self.radius + 1)]
        return Tally(weights, values=states, table=[states] * self.states, columns=columns)

    def describe(self) -> str:
        cases = [f"{total}→{state}" for total, state in enumerate(self._digits()) if state]
        return (
            "A one-dimensional rule: the world is a single row. The sum of a cell and the "
            f"{self.radius} on each side gives its next state: {', '.join(cases) or 'none'}. "
            "Any other sum gives 0."
        )


@dataclass(frozen=True, slots=True)
class WideElementary(Definition):
    """A two-state 1-D rule that is numbered as the elementary ones are, at range 2 or more."""

    number: int
    radius: int

    def __str__(self) -> str:
        return f"W{self.number}R{self.radius}"

    def lower(self) -> Tally:
        cells = 2 * self.radius + 1
        weights = [[2**place for place in reversed(range(cells))]]
        outcomes = [self.number >> case & 1 for case in range(2**cells)]
        # The table is [own state][sum]. The sum includes the cell, so both rows are the same.
        return Tally(weights, values=(0, 1), table=[outcomes, outcomes])

    def describe(self) -> str:
        return (
            f"A one-dimensional rule: the world is a single row. A cell and the {self.radius} on "
            "each side, read from the left, spell a binary number n, and its next state is bit n "
            "of the rule's number."
        )


def parse(rule: RuleText) -> Definition | None:
    """Read a totalistic code, or a rule number with a range."""
    if found := _TOTALISTIC_CODE.fullmatch(rule.text):
        return _read_totalistic_code(rule, found)
    if found := _RULE_NUMBER.fullmatch(rule.text):
        return _read_rule_number(rule, found)
    return None


def _read_totalistic_code(rule: RuleText, found: re.Match[str]) -> TotalisticCode:
    number, radius = _read_number_and_radius(rule, found)
    limits.RADIUS.check(radius)
    states = parse_state_count(rule, found.start("states"), found["states"])
    code = TotalisticCode(number, states, radius)
    # The code must be below states ** possible_sums, which can be too large to compute. A number of
    # d decimal digits has at most 4d digits in any base, so the exponent can be capped at that.
    max_digits = min(code.possible_sums, 4 * len(found["number"]))
    if number >= states**max_digits:
        raise rule.error(
            found.start("number"), f"such a code must be below {states}^{code.possible_sums}."
        )
    return code


def _read_rule_number(rule: RuleText, found: re.Match[str]) -> Definition:
    number, radius = _read_number_and_radius(rule, found)
    if radius > _MAX_NUMBERED_RADIUS:
        raise rule.error(found.start("range"), f"the range is at most {_MAX_NUMBERED_RADIUS}.")
    cases = 2 ** (2 * radius + 1)
    if number.bit_length() > cases:
        raise rule.error(
            found.start("number"), f"at range {radius} the number must be below 2^{cases}."
        )
    return Elementary(number) if radius == 1 else WideElementary(number, radius)


def _read_number_and_radius(rule: RuleText, found: re.Match[str]) -> tuple[int, int]:
    limits.NUMBER_DIGITS.check(len(found["number"]))
    radius = int(found["range"] or 1)
    if radius < 1:
        raise rule.error(found.start("range"), "the range is at least 1.")
    return int(found["number"]), radius
