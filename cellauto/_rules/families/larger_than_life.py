"""Larger than Life and HROT (higher-range outer-totalistic) rules, in five spellings.

    R5,C0,M1,S34..58,B34..45,NM    Golly's Larger than Life; M1 counts the middle cell
    R2,C2,S6-9,12,B7-8,NN          HROT, with lists of counts
    5,34,45,34,58                  Kellie Evans': range, birth limits, survival limits
    r5b34t45s34t58                 Catagolue's for the same; a leading g3 gives 3 states
    r2b000004s000006               Catagolue's HROT, with the counts as bit masks in hex

R is the range, C the number of states, S and B the counts for survival and birth, and N the shape
of the neighbourhood: a letter, or hex digits after @ (a mask) or W (weights).

The third and fourth spellings always count the middle cell among the neighbours. All five are read
as a `Totalistic`, which lowers to a tally and never counts the middle, so survival counts that
include it are reduced by one.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.counts import Counts, parse_run
from cellauto._rules.families.generations import MAX_STATES, live_cell_values
from cellauto._rules.families.shape_codes import parse_shape_code
from cellauto._rules.families.totalistic import Totalistic
from cellauto._support.errors import CellautoError, whole_number

_NUMBER = "([0-9]{1,9})"
_EVANS = re.compile(r"\(?" + r"\s*,\s*".join([_NUMBER] * 5) + r"\)?")
_CATAGOLUE = re.compile(f"(?i)(?:g{_NUMBER})?r{_NUMBER}b{_NUMBER}t{_NUMBER}s{_NUMBER}t{_NUMBER}")
_CATAGOLUE_HROT = re.compile(f"(?i)(?:g{_NUMBER})?r{_NUMBER}b([0-9a-f]+)s([0-9a-f]+)(z?)")
_STARTS_WITH_RANGE = re.compile(r"(?i)r\s*[0-9]+\s*,")
_DEFAULT_FIELDS = {"R": "", "C": "2", "M": "0", "N": "M"}


class _Part(NamedTuple):
    """The text between two commas, without its spaces or its field's letter."""

    position: int
    text: str


# A field is a letter and the parts after it: `S6-9,12` is the field S, with the parts 6-9 and 12.
_Fields = dict[str, list[_Part]]


def parse(rule: RuleText) -> Definition | None:
    """Read a rule in any of the five spellings."""
    if rule.text.lower().endswith("history"):
        return None
    if found := _EVANS.fullmatch(rule.text):
        return _from_limits("2", *found.groups())
    if found := _CATAGOLUE.fullmatch(rule.text):
        return _from_limits(*found.groups(default="2"))
    if found := _CATAGOLUE_HROT.fullmatch(rule.text):
        return _from_bit_masks(*found.groups(default="2"))
    if _STARTS_WITH_RANGE.match(rule.text):
        return parse_hrot(rule)
    return None


def _from_limits(states: str, radius: str, *limits: str) -> Totalistic:
    """Build a rule from its least and most counts for birth and then for survival."""
    birth = Counts.parse("-".join(limits[:2]))
    survival = Counts.parse("-".join(limits[2:]))
    neighbourhood = Neighbourhood.named("moore", _read_radius(radius))
    return _from_counts_with_middle(birth, survival, _read_states(states), neighbourhood)


def _from_bit_masks(states: str, radius: str, birth: str, survival: str, zero: str) -> Totalistic:
    """Build a rule from hex masks whose lowest bit means one neighbour. A z adds survival on 0."""
    reach = _read_radius(radius)
    digits = reach * (reach + 1)  # there are 4 times as many neighbours, and 4 bits in a digit
    if len(birth) != digits or len(survival) != digits:
        raise CellautoError(
            f"at range {reach}, Catagolue's spelling takes {digits} hex digits after b and after "
            f"s. To list counts, write R{reach},C2,S2-3,B3."
        )
    # After the shift, bit n stands for n neighbours.
    birth_counts = _set_bits(int(birth, 16) << 1)
    survival_counts = _set_bits(int(survival, 16) << 1 | bool(zero))
    return Totalistic(
        birth_counts, survival_counts, _read_states(states), Neighbourhood.named("moore", reach)
    )


def _set_bits(mask: int) -> Counts:
    """The places of the bits that are set: 0b1100 gives the counts 2 and 3."""
    return Counts.of(place for place, bit in enumerate(reversed(f"{mask:b}")) if bit == "1")


def _from_counts_with_middle(
    birth: Counts, survival: Counts, states: int, neighbourhood: Neighbourhood
) -> Totalistic:
    """Build a rule from counts that include the middle cell, which is 1 for a survivor."""
    max_count = neighbourhood.size + 1
    count = max(birth.highest, survival.highest)
    if count > max_count:
        raise CellautoError(
            f"the count {count} is above the maximum {max_count}. Use 0 to {max_count}."
        )
    birth = birth.up_to(neighbourhood.size)
    return Totalistic(birth, survival.decremented(), states, neighbourhood, spelt_with_middle=True)


def parse_hrot(rule: RuleText, neighbourhood: Neighbourhood | None = None) -> Totalistic:
    """Read the spellings with lettered fields, such as `R2,C2,S2,4-6,B3,NM`.

    A `neighbourhood` is used in place of the field N, by families that have shapes of their own.
    """
    fields = _split_fields(rule)
    with _field_text(rule, fields, "R") as text:
        radius = Neighbourhood.named("moore", _read_radius(text)).radius  # checks the limit
    with _field_text(rule, fields, "C") as text:
        states = _read_states(text)
    with _field_text(rule, fields, "M") as text:
        middle = whole_number(_read_number(text), "M", most=1)
    neighbourhood = neighbourhood or _read_neighbourhood(rule, fields, radius)
    shape_parts = fields.get("N", [])
    state_weights = _read_state_weights(rule, shape_parts, states)

    max_count = neighbourhood.size * max(state_weights or (1,))
    birth = _read_counts(rule, fields["B"], max_count + middle)
    survival = _read_counts(rule, fields["S"], max_count + middle)
    # A weighted neighbourhood (NW...) has its own weight for the middle cell, so M1 is ignored.
    if middle and not _is_weighted(shape_parts):
        return _from_counts_with_middle(birth, survival, states, neighbourhood)
    return Totalistic(
        birth.up_to(max_count), survival.up_to(max_count), states, neighbourhood, state_weights
    )


def _split_fields(rule: RuleText) -> _Fields:
    """Split at the commas. A part without a letter continues the field before it."""
    fields: _Fields = {}
    letter = ""
    for found in re.finditer(r"[^,\s][^,]*", rule.text):
        text = "".join(found[0].split())
        # State weights follow NW in hex, so a B or a C there is a digit and starts no field.
        in_weights = letter == "N" and fields["N"][0].text[:1] in ("", "W", "w")
        if text[0].upper() in "RCMSBN" and not in_weights:
            letter = text[0].upper()
            text = text[1:]
            if letter in fields:
                raise rule.error(found.start(), f"{letter} appears twice.")
        elif letter not in "SBN":
            raise rule.error(found.start(), "expected C, M, S, B or N, as in R2,C2,S6-9,B7-8,NN.")
        fields.setdefault(letter, []).append(_Part(found.start(), text))
    for needed in "SB":
        if needed not in fields:
            raise rule.error(len(rule.text), f"{needed} is missing, as in R2,C2,S6-9,B7-8,NN.")
    return fields


@contextmanager
def _field_text(rule: RuleText, fields: _Fields, letter: str) -> Iterator[str]:
    """Give the first part of a field, or its default, and point any error at that part."""
    part = fields[letter][0] if letter in fields else _Part(0, _DEFAULT_FIELDS[letter])
    with _errors_pointing_at(rule, part.position):
        yield part.text


@contextmanager
def _errors_pointing_at(rule: RuleText, position: int) -> Iterator[None]:
    try:
        yield
    except CellautoError as error:
        raise rule.error(position, str(error)) from None


def _read_number(digits: str) -> int:
    if not re.fullmatch(_NUMBER, digits):
        raise CellautoError("a number belongs after this letter.")
    return int(digits)


def _read_radius(digits: str) -> int:
    return whole_number(_read_number(digits), "the range", 1)


def _read_states(digits: str) -> int:
    states = whole_number(_read_number(digits), "the state count", most=MAX_STATES)
    return max(states, 2)  # C0 and C1 also mean two states


def _read_neighbourhood(rule: RuleText, fields: _Fields, radius: int) -> Neighbourhood:
    """The field N or, without one, a neighbourhood of this range given beside the rule."""
    if "N" not in fields and rule.neighbourhood and rule.neighbourhood.radius == radius:
        return rule.neighbourhood
    with _field_text(rule, fields, "N") as code:
        return parse_shape_code(code, radius)


def _is_weighted(shape_parts: list[_Part]) -> bool:
    return bool(shape_parts) and shape_parts[0].text.startswith(("W", "w"))


def _read_state_weights(
    rule: RuleText, shape_parts: list[_Part], states: int
) -> tuple[int, ...] | None:
    """Read what a neighbour in each state is worth, from the hex digits that may follow `NW...,`.

    None means the default, in which state 1 is worth 1 and the others nothing.
    """
    if len(shape_parts) < 2:
        return None
    if not _is_weighted(shape_parts) or len(shape_parts) > 2:
        raise rule.error(shape_parts[-1].position, "the rule should end before this.")
    position, text = shape_parts[1]
    digits = text.upper().removesuffix("H")  # an H only asks Golly to draw hexagons
    if not re.fullmatch(f"[0-9a-fA-F]{{{states}}}", digits):
        raise rule.error(position, f"state weights are one hex digit for each of {states} states.")
    weights = [int(digit, 16) for digit in digits]
    return None if weights == live_cell_values(states) else tuple(weights)


def _read_counts(rule: RuleText, parts: list[_Part], max_count: int) -> Counts:
    runs = []
    for position, text in parts:
        if not text:
            continue
        with _errors_pointing_at(rule, position):
            low, high = parse_run(text)
            if high > max_count:
                raise CellautoError(
                    f"the count {high} is above this neighbourhood's maximum {max_count}."
                )
        runs.append((low, high))
    return Counts.of_runs(runs)
