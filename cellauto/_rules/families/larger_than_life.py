"""Larger than Life and HROT, in Golly's, Evans' and Catagolue's spellings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.counts import Counts, parse_run
from cellauto._rules.families.shape_codes import parse_shape_code
from cellauto._rules.families.totalistic import Totalistic
from cellauto._support.errors import CellautoError, whole_number

_N = "([0-9]{1,9})"
_EVANS = re.compile(r"\(?" + r"\s*,\s*".join([_N] * 5) + r"\)?")
_CATAGOLUE = re.compile(f"(?:g{_N})?r{_N}b{_N}t{_N}s{_N}t{_N}", re.IGNORECASE)
_CATAGOLUE_HROT = re.compile(f"(?:g{_N})?r{_N}b([0-9a-f]+)s([0-9a-f]+)(z?)", re.IGNORECASE)


def parse(rule: RuleText) -> Definition | None:
    if rule.text.lower().endswith("history"):
        return None
    if found := _EVANS.fullmatch(rule.text):
        return _five_numbers(rule, "2", *found.groups())
    if found := _CATAGOLUE.fullmatch(rule.text):
        return _five_numbers(rule, *found.groups("2"))
    if found := _CATAGOLUE_HROT.fullmatch(rule.text):
        return _bit_masks(*found.groups("2"))
    if re.match(r"(?i)r\s*[0-9]+\s*,", rule.text):
        return from_fields(rule)
    return None


def _radius(digits: str) -> int:
    return whole_number(_number(digits), "the range", 1)


def _states(digits: str) -> int:
    return max(2, whole_number(_number(digits), "the state count", most=256))  # C0 and C1 mean 2


def _number(digits: str) -> int:
    if not re.fullmatch(_N, digits):
        raise CellautoError("a number belongs after this letter.")
    return int(digits)


def _five_numbers(rule: RuleText, states: str, radius: str, *limits: str) -> Definition:
    """Range, then birth and survival limits, which count the middle cell."""
    birth, survival = Counts.parse("-".join(limits[:2])), Counts.parse("-".join(limits[2:]))
    neighbourhood = Neighbourhood.named("moore", _radius(radius))
    return _with_middle(birth, survival, _states(states), neighbourhood)


def _bit_masks(states: str, radius: str, birth: str, survival: str, zero: str) -> Definition:
    """The lowest bit of each hex number stands for one neighbour; a last z adds survival on 0."""
    digits = (reach := _radius(radius)) * (reach + 1)
    if {len(birth), len(survival)} != {digits}:
        raise CellautoError(
            f"at range {reach}, Catagolue's spelling takes {digits} hex digits after b and after "
            f"s. To list counts, write R{reach},C2,S2-3,B3."
        )
    masks = int(birth, 16) << 1, int(survival, 16) << 1 | bool(zero)
    b, s = (Counts.of(i for i, bit in enumerate(f"{m:b}"[::-1]) if bit == "1") for m in masks)
    return Totalistic(b, s, _states(states), Neighbourhood.named("moore", reach))


def _with_middle(
    birth: Counts, survival: Counts, states: int, neighbourhood: Neighbourhood
) -> Totalistic:
    most = neighbourhood.size + 1
    if (count := max(birth.most, survival.most)) > most:
        raise CellautoError(f"the count {count} is above the maximum {most}. Use 0 to {most}.")
    return Totalistic(birth.up_to(most - 1), survival.less_one(), states, neighbourhood, None, True)


def from_fields(rule: RuleText, given: Neighbourhood | None = None) -> Totalistic:
    """Read `R2,C2,S2,4-6,B3,NM`. A part without a letter continues the field before it."""
    fields: dict[str, list[tuple[int, str]]] = {}
    letter = ""
    for part in re.finditer(r"[^,\s][^,]*", rule.text):
        text = "".join(part[0].split())
        if text[0].upper() in "RCMSBN" and not (letter == "N" and fields["N"][0][1][:1] in "Ww"):
            letter, text = text[0].upper(), text[1:]
            if letter in fields:
                raise rule.error(part.start(), f"{letter} appears twice.")
        elif letter not in "SBN":
            raise rule.error(part.start(), "expected C, M, S, B or N, as in R2,C2,S6-9,B7-8,NN.")
        fields.setdefault(letter, []).append((part.start(), text))
    for letter in "SB":
        if letter not in fields:
            raise rule.error(len(rule.text), f"{letter} is missing, as in R2,C2,S6-9,B7-8,NN.")

    @contextmanager
    def first(letter: str, default: str) -> Iterator[str]:
        position, text = fields.get(letter, [(0, default)])[0]
        with _pointing(rule, position):
            yield text

    with first("R", "") as text:
        radius = Neighbourhood.named("moore", _radius(text)).radius
    with first("C", "2") as text:
        states = _states(text)
    with first("M", "0") as text:
        middle = whole_number(_number(text), "M", most=1)
    with first("N", "M") as text:
        neighbourhood = given or parse_shape_code(text, radius)
    if (
        not given
        and "N" not in fields
        and rule.neighbourhood
        and rule.neighbourhood.radius == radius
    ):
        neighbourhood = rule.neighbourhood
    state_weights = _state_weights(rule, fields.get("N", []), states)
    most = neighbourhood.size * max(state_weights or (1,)) + middle
    birth, survival = (_counts(rule, fields[letter], most) for letter in "BS")
    if middle and fields.get("N", [(0, "")])[0][1][:1].upper() != "W":
        return _with_middle(birth, survival, states, neighbourhood)
    # W gives the middle cell a weight of its own, so M1 adds nothing to it.
    birth, survival = (counts.up_to(most - middle) for counts in (birth, survival))
    return Totalistic(birth, survival, states, neighbourhood, state_weights)


@contextmanager
def _pointing(rule: RuleText, position: int) -> Iterator[None]:
    try:
        yield
    except CellautoError as error:
        raise rule.error(position, str(error)) from None


def _counts(rule: RuleText, parts: list[tuple[int, str]], most: int) -> Counts:
    runs = []
    for position, text in parts:
        if text:
            with _pointing(rule, position):
                runs.append(parse_run(text))
                if (count := runs[-1][1]) > most:
                    raise CellautoError(
                        f"the count {count} is above this neighbourhood's maximum {most}."
                    )
    return Counts.of_runs(runs)


def _state_weights(
    rule: RuleText, parts: list[tuple[int, str]], states: int
) -> tuple[int, ...] | None:
    if len(parts) < 2:
        return None
    position, digits = parts[1][0], parts[1][1].upper().removesuffix("H")
    if parts[0][1][:1].upper() != "W" or parts[2:]:
        raise rule.error(parts[-1][0], "the rule should end before this.")
    if not re.fullmatch(f"[0-9a-fA-F]{{{states}}}", digits):
        raise rule.error(position, f"state weights are one hex digit for each of {states} states.")
    weights = tuple(int(digit, 16) for digit in digits)
    return None if weights == (0, 1) + (0,) * (states - 2) else weights
