"""Birth/survival strings in every usual spelling, with Generations states and Hensel letters."""

import re
from dataclasses import dataclass, field

from cellauto._core.neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families import hensel
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.fading import checked_states
from cellauto._rules.families.non_totalistic import NonTotalistic
from cellauto._rules.families.totalistic import Totalistic
from cellauto._support import limits
from cellauto._support.errors import CellautoError

# A name such as "Seeds" or "2x2" must not match, while a slip such as "B3/S2x" must.
_LOOKS_LIKE_ONE = re.compile(
    r"(?!.*history$)"
    r"(?:[bs]\s*(?:[0-9/_]|[bs][0-9]|[bs]?[vh]?$)|[gc][0-9]+[/_]?[bs]|/|[0-9][0-9a-z\s-]*[/_])",
    re.IGNORECASE,
)
_SHAPES = {"v": VON_NEUMANN, "h": HEXAGONAL}


@dataclass
class _Field:
    """One part of the rule: its label (b, s or g for states), and its characters' positions."""

    label: str | None
    start: int
    positions: list[int] = field(default_factory=list)


def parse(rule: RuleText) -> Definition | None:
    if not _LOOKS_LIKE_ONE.match(rule.text):
        return None
    limits.BIRTH_SURVIVAL_TEXT.check(len(rule.text))
    text = "".join(c.lower() if c.isascii() else c for c in rule.text)
    text, suffixed = _without_shape(rule, text)
    fields = _labelled(rule, _split(text))
    neighbourhood = suffixed or rule.neighbourhood or MOORE

    states = 2
    if part := fields.get("g"):
        digits = "".join(text[i] for i in part.positions)
        states = checked_states(rule, part.positions[0] if digits else part.start, digits)
    parts = [fields[label].positions if label in fields else [] for label in "bs"]
    # With more than nine neighbours a count can need two digits, and so a list.
    as_lists = neighbourhood.size > 9 and re.search("[-,.]", text) is not None
    if not as_lists:
        parts = [[i for i in positions if text[i] != ","] for positions in parts]
    if neighbourhood == MOORE or (suffixed == HEXAGONAL and re.search("[omp]", text)):
        birth, survival = (_arrangements(rule, text, part, neighbourhood) for part in parts)
        return NonTotalistic(birth, survival, states).simplest()
    counts = [_counts(rule, text, positions, neighbourhood, as_lists) for positions in parts]
    return Totalistic(counts[0], counts[1], states, neighbourhood)


def _without_shape(rule: RuleText, text: str) -> tuple[str, Neighbourhood | None]:
    """Blank out a V or H, which ends the rule or comes just before its state count."""
    found = re.search(r"[vh](?=\s*(?:[/_]\s*[cg]?[0-9]+)?$)", text)
    if not found:
        return text, None
    return text[: found.start()] + " " + text[found.end() :], _SHAPES[found[0]]


def places_in(rule: RuleText, text: str) -> dict[str, list[int]]:
    """Where the birth counts, survival counts and state count are, under b, s and g."""
    fields = _labelled(rule, _split(text))
    return {label: fields[label].positions if label in fields else [] for label in "bsg"}


def _split(text: str) -> list[_Field]:
    # Catagolue's spelling puts the state count first; C is otherwise a Hensel letter.
    text = re.sub(r"(^|/\s*)c(?=\s*[0-9])", r"\1g", text)
    fields = [_Field(None, 0)]
    for position, character in enumerate(text):
        last = fields[-1]
        if character in "/_\\":
            fields.append(_Field(None, position + 1))
        elif character in "bsg":
            if last.label is None and not last.positions:
                fields.pop()
            fields.append(_Field(character, position))
        elif not character.isspace():
            last.positions.append(position)
    return fields


def _labelled(rule: RuleText, fields: list[_Field]) -> dict[str, _Field]:
    """Bare fields take the labels that are left, in the order survival, birth, states."""
    by_label: dict[str, _Field] = {}
    for part in fields:
        if part.label in by_label:
            letter = rule.text[part.start].upper()
            raise rule.error(part.start, f"{letter} appears twice. A rule has the form B3/S23.")
        if part.label:
            by_label[part.label] = part
    for part in fields:
        if part.label is None:
            if (label := next((free for free in "sbg" if free not in by_label), None)) is None:
                raise rule.error(part.start - 1, "there are too many parts. Write B2/S345/4.")
            by_label[label] = part
    return by_label


def _digit(rule: RuleText, character: str, position: int, neighbourhood: Neighbourhood) -> int:
    if character not in "0123456789":
        raise rule.error(position, f"{rule.text[position]!r} does not belong here. Use digits.")
    if int(character) > (size := neighbourhood.size):
        raise rule.error(
            position,
            f"a {neighbourhood} cell has a maximum of {size} neighbours, "
            f"so {character} never occurs; use 0 to {size}.",
        )
    return int(character)


def _counts(
    rule: RuleText, text: str, positions: list[int], neighbourhood: Neighbourhood, as_list: bool
) -> Counts:
    if as_list:
        try:
            return Counts.parse("".join(text[i] for i in positions))
        except CellautoError as error:
            raise rule.error(positions[0], str(error)) from None
    for i in positions:
        if text[i] in hensel.classes(4):
            raise rule.error(i, "Hensel letters work only in the Moore neighbourhood.")
    digits = [_digit(rule, text[i], i, neighbourhood) for i in positions]
    if neighbourhood.size > 9 and digits != sorted(set(digits)):
        raise rule.error(
            positions[0], "this could be one count or several. Use commas or ranges: B10-10/S2,3."
        )
    return Counts.of(digits)


def _arrangements(
    rule: RuleText, text: str, positions: list[int], neighbourhood: Neighbourhood
) -> frozenset[int]:
    """Read counts that may carry Hensel letters, such as `2-a3cei`."""
    blocks: set[int] = set()
    for term in re.finditer(r"(.)(-?)([a-z-]*)", "".join(text[i] for i in positions)):
        count = _digit(rule, term[1], positions[term.start()], neighbourhood)
        known = (hensel.classes if neighbourhood == MOORE else hensel.hexagonal_classes)(count)
        for position, letter in zip(positions[term.start(3) :], term[3]):
            if letter == "-":
                raise rule.error(position, "misplaced minus sign: it goes straight after a digit.")
            if letter not in known:
                choices = f"one of {''.join(known)}" if "" not in known else "no letter"
                raise rule.error(
                    position, f"the count {count} has no letter {letter}; use {choices}."
                )
        for letter, members in known.items():
            if not term[3] or (letter in term[3]) != bool(term[2]):
                blocks |= members
    return frozenset(blocks)
