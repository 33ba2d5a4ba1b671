"""Birth/survival notation in all its spellings, with Generations states and Hensel letters.

    B36/S23       b36s23      23/36      Life-like; bare digits are survival, then birth
    B2/S345/4     g4b2s345    345/2/4    Generations, with 4 states
    B13/S012V     B2/S34H                the von Neumann and hexagonal neighbourhoods
    B3/S2-i34q    B2o/S2m34H             isotropic, with letters after a count

The text is split into up to three fields, labelled b, s and g (the number of states). A field is a
list of positions in the text, so that an error can point at a character. The result is a
`Totalistic`, or a `NonTotalistic` if its letters matter; both lower to a tally.
"""

import re
from dataclasses import dataclass, field

from cellauto._core.neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families import hensel
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.generations import parse_state_count
from cellauto._rules.families.non_totalistic import NonTotalistic
from cellauto._rules.families.totalistic import Totalistic
from cellauto._support import limits
from cellauto._support.errors import CellautoError

# A name such as "Seeds" or "2x2" must not match, while a mistake such as "B3/S2x" must.
_LOOKS_LIKE_BIRTH_SURVIVAL = re.compile(
    r"""(?!.*history$)
    (?: [bs] \s* (?: [0-9/_] | [bs][0-9] | [bs]?[vh]?$ )    # B3/S23, BS23, B
      | [gc] [0-9]+ [/_]? [bs]                              # g4b2s345
      | /                                                   # /2/3
      | [0-9] [0-9a-z\s-]* [/_]                             # 23/3
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# The V or H that names the neighbourhood ends the rule, or comes just before its state count.
_SHAPE_LETTER = re.compile(r"[vh](?=\s*(?:[/_]\s*[cg]?[0-9]+)?$)")
_SHAPES = {"v": VON_NEUMANN, "h": HEXAGONAL}
# One term, such as 3, 4q or 2-i. It also matches mistakes, so that an error can point at them.
_COUNT_WITH_LETTERS = re.compile(r"(?P<count>.)(?P<minus>-?)(?P<letters>[a-z-]*)")
_LARGEST_DIGIT = 9


@dataclass
class _Field:
    """One part of the rule: its label if it has one, and the positions of its characters."""

    label: str | None
    start: int
    positions: list[int] = field(default_factory=list)


def parse(rule: RuleText) -> Definition | None:
    """Read a birth/survival string."""
    if not _LOOKS_LIKE_BIRTH_SURVIVAL.match(rule.text):
        return None
    limits.BIRTH_SURVIVAL_TEXT.check(len(rule.text))
    # Only ASCII is lowered, since other characters can change length and so shift the positions.
    text = "".join(c.lower() if c.isascii() else c for c in rule.text)
    text, suffix_neighbourhood = _remove_shape_letter(text)
    fields = _assign_labels(rule, _split_fields(text))
    neighbourhood = suffix_neighbourhood or rule.neighbourhood or MOORE
    states = _read_states(rule, text, fields["g"]) if "g" in fields else 2

    # The positions of the birth field's characters, and of the survival field's.
    parts = [fields[label].positions if label in fields else [] for label in "bs"]
    # With more than nine neighbours a count can need two digits, so counts can be listed: 2,10-12.
    if neighbourhood.size > _LARGEST_DIGIT and re.search("[-,.]", text):
        birth, survival = (_read_count_list(rule, text, part) for part in parts)
        return Totalistic(birth, survival, states, neighbourhood)

    parts = [[position for position in part if text[position] != ","] for part in parts]
    # On hexagons, o, m and p (ortho, meta and para) take the place of Hensel's letters.
    has_hexagonal_letters = suffix_neighbourhood == HEXAGONAL and re.search("[omp]", text)
    if neighbourhood == MOORE or has_hexagonal_letters:
        born, survives = (_read_arrangements(rule, text, part, neighbourhood) for part in parts)
        return NonTotalistic(born, survives, states).simplest()
    birth, survival = (_read_digits(rule, text, part, neighbourhood) for part in parts)
    return Totalistic(birth, survival, states, neighbourhood)


def field_positions(rule: RuleText, text: str) -> dict[str, list[int]]:
    """The positions in lower-case `text` of the fields b, s and g. A missing field has none."""
    fields = _assign_labels(rule, _split_fields(text))
    return {label: fields[label].positions if label in fields else [] for label in "bsg"}


def _remove_shape_letter(text: str) -> tuple[str, Neighbourhood | None]:
    """Replace a V or an H by a space, and return the neighbourhood that it names."""
    found = _SHAPE_LETTER.search(text)
    if not found:
        return text, None
    return text[: found.start()] + " " + text[found.end() :], _SHAPES[found[0]]


def _split_fields(text: str) -> list[_Field]:
    """Start a new field at each separator and at each label."""
    # At the start of a field, C labels the state count. Elsewhere it is a Hensel letter.
    text = re.sub(r"(^|/\s*)c(?=\s*[0-9])", r"\1g", text)
    fields = [_Field(None, 0)]
    for position, character in enumerate(text):
        last = fields[-1]
        if character in "/_\\":
            fields.append(_Field(None, position + 1))
        elif character in "bsg":
            if last.label is None and not last.positions:  # the label follows a separator
                fields.pop()
            fields.append(_Field(character, position))
        elif not character.isspace():
            last.positions.append(position)
    return fields


def _assign_labels(rule: RuleText, fields: list[_Field]) -> dict[str, _Field]:
    """Index the fields by label. Unlabelled ones take the unused labels, in the order s, b, g."""
    by_label: dict[str, _Field] = {}
    for part in fields:
        if part.label in by_label:
            letter = rule.text[part.start].upper()
            raise rule.error(part.start, f"{letter} appears twice. A rule has the form B3/S23.")
        if part.label:
            by_label[part.label] = part
    free_labels = [label for label in "sbg" if label not in by_label]
    for part in fields:
        if part.label is None:
            if not free_labels:
                raise rule.error(part.start - 1, "there are too many parts. Write B2/S345/4.")
            by_label[free_labels.pop(0)] = part
    return by_label


def _read_states(rule: RuleText, text: str, part: _Field) -> int:
    digits = "".join(text[position] for position in part.positions)
    return parse_state_count(rule, part.positions[0] if digits else part.start, digits)


def _read_count_list(rule: RuleText, text: str, positions: list[int]) -> Counts:
    """Read counts and ranges with commas between them, such as `2,10-12`."""
    try:
        return Counts.parse("".join(text[position] for position in positions))
    except CellautoError as error:
        raise rule.error(positions[0], str(error)) from None


def _read_digits(
    rule: RuleText, text: str, positions: list[int], neighbourhood: Neighbourhood
) -> Counts:
    """Read counts of one digit each, such as `236`."""
    for position in positions:
        if text[position] in hensel.LETTERS:
            raise rule.error(position, "Hensel letters work only in the Moore neighbourhood.")
    digits = [_read_digit(rule, text[position], position, neighbourhood) for position in positions]
    if neighbourhood.size > _LARGEST_DIGIT and digits != sorted(set(digits)):
        raise rule.error(
            positions[0], "this could be one count or several. Use commas or ranges: B10-10/S2,3."
        )
    return Counts.of(digits)


def _read_digit(rule: RuleText, character: str, position: int, neighbourhood: Neighbourhood) -> int:
    if character not in "0123456789":
        raise rule.error(position, f"{rule.text[position]!r} does not belong here. Use digits.")
    size = neighbourhood.size
    if int(character) > size:
        raise rule.error(
            position,
            f"a {neighbourhood} cell has a maximum of {size} neighbours, "
            f"so {character} never occurs; use 0 to {size}.",
        )
    return int(character)


def _read_arrangements(
    rule: RuleText, text: str, positions: list[int], neighbourhood: Neighbourhood
) -> frozenset[int]:
    """Read counts that may carry letters, such as `2-a3cei`, as a set of arrangements.

    An arrangement says which neighbours are alive, as a number with a bit for each. A letter names
    a class: all the arrangements of that count that are rotations or reflections of each other.
    """
    classes_of = hensel.classes if neighbourhood == MOORE else hensel.hexagonal_classes
    arrangements: set[int] = set()
    for term in _COUNT_WITH_LETTERS.finditer("".join(text[position] for position in positions)):
        count = _read_digit(rule, term["count"], positions[term.start()], neighbourhood)
        classes = classes_of(count)  # by letter; a count with only one class has the letter ""
        letters = term["letters"]
        for position, letter in zip(positions[term.start("letters") :], letters):
            if letter == "-":
                raise rule.error(position, "misplaced minus sign: it goes straight after a digit.")
            if letter not in classes:
                choices = "no letter" if "" in classes else f"one of {''.join(classes)}"
                raise rule.error(
                    position, f"the count {count} has no letter {letter}; use {choices}."
                )
        if not letters:
            chosen_letters = set(classes)
        elif term["minus"]:
            chosen_letters = classes.keys() - set(letters)
        else:
            chosen_letters = set(letters)
        arrangements.update(*(classes[letter] for letter in chosen_letters))
    return frozenset(arrangements)
