"""Rule spaces: sets of rules to sweep or search, as canonical texts in a fixed order.

    B3/S23..B36/S238         a range: the first rule, plus any of the second rule's further counts
    Rule 0..Rule 255         a range of elementary rules
    life-like, elementary    every Life-like rule, and every elementary rule
    catalogue                every named rule
    around:B3/S23            a rule, and those one small change away
    generations, isotropic   too large to list, so sampled; `generations:4` fixes the states

A single rule counts as a space of one. Parameters after a space, as in `elementary noise=0.01`, go
to each of its rules. Stored results depend on which rules a sample holds, so samples use PCG64's
raw output, which NumPy keeps the same in every release.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from cellauto._core.rule import Definition, Rule
from cellauto._rules.catalogue import named_rules
from cellauto._rules.families import hensel
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.elementary import Elementary
from cellauto._rules.families.generations import MAX_STATES
from cellauto._rules.families.non_totalistic import NonTotalistic
from cellauto._rules.families.totalistic import SHAPE_SUFFIXES, Totalistic, short_spelling
from cellauto._rules.for_analysis import parse_analysis_rule
from cellauto._rules.nearby import rules_around
from cellauto._rules.parameters import with_parameters
from cellauto._rules.spelling import is_rule_path, split_spelling
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, suggestion
from cellauto._support.fields import errors_with_keys
from cellauto._support.numbers import parse_integer
from cellauto._support.registry import folded_name

LIFE_LIKE = re.compile(r"B([0-8]*)/S([0-8]*)")  # matches a Life-like rule's canonical text

_NAMED_RANGES = {"life-like": "B/S..B012345678/S012345678", "elementary": "Rule 0..Rule 255"}
_SPACE_NAMES = [*_NAMED_RANGES, "catalogue", "generations", "isotropic"]
_AROUND = re.compile(r"(?i)\s*(?:around|near|neighbou?rs)\s*:(.*)")
_SAMPLED_SPACE = re.compile(r"(?i)\s*(generations|isotropic)\s*(?::\s*(\S*)\s*)?")
_PREFIX = re.compile(r"(?i)\s*[a-z]+\s*:")  # such as "around:", whose colon starts no grid suffix
_DEFAULT_STATE_COUNTS = {"generations": range(3, 9), "isotropic": range(2, 3)}
_MOORE_COUNTS = range(9)
# Each neighbour count is in the births or not, and in the survivals or not.
_GENERATIONS_RULES_PER_STATE_COUNT = 2 ** (2 * len(_MOORE_COUNTS))
# A generator is seeded with the user's seed and one of these, so that the two uses are independent.
_SUBSET_STREAM = 2  # for picking from a list of rules
_DRAWING_STREAM = 3  # for drawing from a space that is too large to list


def rules_in(space: str, sample: int | None = None, random_seed: int = 0) -> list[str]:
    """The canonical text of each rule in a space.

    `sample` is how many to draw from a space that is too large to list. Other spaces ignore it.
    """
    name, parameters = _split_parameters(space)
    if found := _SAMPLED_SPACE.fullmatch(name):
        space_name, states = found.groups()
        rules = _draw_rules(space_name.lower(), states, sample, random_seed)
    elif not parameters:
        return _list_rules(space)
    elif is_space(name):
        rules = _list_rules(name)
    else:
        return [str(parse_analysis_rule(space))]
    if not parameters:
        return rules
    with errors_with_keys():
        return [str(with_parameters(rule_in_space(text)._definition, parameters)) for text in rules]


def is_space(text: str) -> bool:
    """Whether the text names a set of rules, rather than one rule."""
    name, _ = _split_parameters(text)
    if folded_name(name) in map(folded_name, _SPACE_NAMES):
        return True
    return bool(_SAMPLED_SPACE.fullmatch(name) or _AROUND.fullmatch(name) or _is_range(name))


def rule_in_space(text: str) -> Rule:
    """Parse one of the texts that `rules_in` gives.

    A Life-like rule is built directly. The full parser offers the text to every family, which takes
    about a tenth as long as classifying the rule does.
    """
    if found := LIFE_LIKE.fullmatch(text):
        birth, survival = (Counts.of(map(int, digits)) for digits in found.groups())
        return Rule(Totalistic(birth, survival))
    return parse_analysis_rule(text)


def sample_of(rules: list[str], count: int, random_seed: int) -> list[str]:
    """Pick `count` of the listed rules at random, and keep their order."""
    _require_enough_rules(count, len(rules))
    # Give each rule a random number, and take the rules whose numbers are smallest.
    sort_keys = np.random.PCG64([random_seed, _SUBSET_STREAM]).random_raw(len(rules))
    chosen_indices = np.argsort(sort_keys, kind="stable")[:count]
    return [rules[index] for index in np.sort(chosen_indices)]


def _split_parameters(space: str) -> tuple[str, Mapping[str, Any]]:
    """Split `elementary noise=0.01` into the space's name and its parameters."""
    if "=" not in space:
        return space, {}
    found = _PREFIX.match(space)
    prefix = found[0] if found else ""
    spelling = split_spelling(space.removeprefix(prefix))
    return prefix + spelling.name, spelling.parameters


def _is_range(space: str) -> bool:
    """Whether it is LEAST..MOST, and not a path or a Larger than Life rule with `..` in it."""
    return space.count("..") == 1 and "," not in space and not is_rule_path(space)


def _list_rules(space: str) -> list[str]:
    """Every rule of a space that has no parameters and is small enough to list."""
    folded = folded_name(space)
    if folded == "catalogue":
        return [str(parse_analysis_rule(entry.rule)) for entry in named_rules()]
    for name, named_range in _NAMED_RANGES.items():
        if folded == folded_name(name):
            space = named_range
    if found := _AROUND.fullmatch(space):
        return rules_around(parse_analysis_rule(found[1]))
    if _is_range(space):
        least, most = map(parse_analysis_rule, space.split(".."))
        return _rules_between(least._definition, most._definition)
    try:
        return [str(parse_analysis_rule(space))]
    except CellautoError:
        if hint := suggestion(space, _SPACE_NAMES, " ").strip():
            raise CellautoError(f"unknown rule or space {short_repr(space)}. {hint}") from None
        raise


def _rules_between(least: Definition, most: Definition) -> list[str]:
    """The text of each rule in the range LEAST..MOST, which includes both ends."""
    if isinstance(least, Elementary) and isinstance(most, Elementary):
        numbers = range(least.number, most.number + 1)
        if numbers:
            return [str(Elementary(number)) for number in numbers]
    low, high = map(_as_rule_in_digits, (least, most))
    same_kind = low.states == high.states and low.neighbourhood == high.neighbourhood
    nested = set(low.birth) <= set(high.birth) and set(low.survival) <= set(high.survival)
    if not (same_kind and nested):
        raise CellautoError(
            f"{most} must have every count of {least}, and its states and neighbourhood. "
            "A range is like B3/S23..B3678/S234678."
        )
    suffix = SHAPE_SUFFIXES[low.neighbourhood]
    survivals = _digits_between(low.survival, high.survival)
    return [
        short_spelling(birth, survival, low.states) + suffix
        for birth in _digits_between(low.birth, high.birth)
        for survival in survivals
    ]


def _as_rule_in_digits(rule: Definition) -> Totalistic:
    if isinstance(rule, Totalistic) and rule.is_spelt_in_digits:
        return rule
    raise CellautoError(
        f"{rule} has no digits to vary. Use a rule like B3/S23, 345/2/4 or Rule 30."
    )


def _digits_between(least: Counts, most: Counts) -> list[str]:
    """The digits of each set of counts that includes `least` and lies within `most`.

    From 3 to 368 they are "3", "36", "38" and "368".
    """
    optional_counts = sorted(set(most) - set(least))
    texts = []
    for mask in range(1 << len(optional_counts)):  # a bit for each optional count
        chosen = [count for bit, count in enumerate(optional_counts) if mask >> bit & 1]
        texts.append("".join(map(str, sorted([*least, *chosen]))))
    return texts


def _draw_rules(space: str, states: str | None, count: int | None, random_seed: int) -> list[str]:
    """Draw `count` different rules from the space "generations" or "isotropic".

    All rules are equally likely. A larger sample starts with the rules of a smaller one.
    """
    state_counts = _DEFAULT_STATE_COUNTS[space]
    if states is not None:
        with errors_at(f"the number of states in {space}:N"):
            state_count = parse_integer(states, state_counts[0], MAX_STATES)
        state_counts = range(state_count, state_count + 1)
    if count is None:
        raise CellautoError(f"there are too many {space} rules to run. Add a sample, such as 1000.")
    limits.SWEEP_ROWS.check(count)
    if space == "generations":
        _require_enough_rules(count, len(state_counts) * _GENERATIONS_RULES_PER_STATE_COUNT)

    make_rule = _generations_rule if space == "generations" else _isotropic_rule
    generator = np.random.PCG64([random_seed, _DRAWING_STREAM])
    rules: dict[str, None] = {}  # an ordered set
    while len(rules) < count:
        birth_mask, survival_mask, states_draw = generator.random_raw(3).tolist()  # 64 bits each
        rule = make_rule(birth_mask, survival_mask, state_counts[states_draw % len(state_counts)])
        rules[str(rule)] = None
    return list(rules)


def _generations_rule(birth_mask: int, survival_mask: int, states: int) -> Definition:
    """Build a rule from two bit masks, in which bit n stands for n live neighbours."""

    def counts(mask: int) -> Counts:
        return Counts.of(count for count in _MOORE_COUNTS if mask >> count & 1)

    return Totalistic(counts(birth_mask), counts(survival_mask), states)


def _isotropic_rule(birth_mask: int, survival_mask: int, states: int) -> Definition:
    """Build a rule from two bit masks, in which bit n stands for Hensel class n.

    A class, such as 2a, is a set of arrangements of live neighbours that differ only by symmetry.
    """

    def arrangements(mask: int) -> frozenset[int]:
        chosen = (members for bit, members in enumerate(hensel.all_classes()) if mask >> bit & 1)
        return frozenset[int]().union(*chosen)

    return NonTotalistic(arrangements(birth_mask), arrangements(survival_mask), states).simplest()


def _require_enough_rules(sample_size: int, rule_count: int) -> None:
    if sample_size > rule_count:
        raise CellautoError(
            f"cannot take a sample of {sample_size:,} from {rule_count:,} rules. Ask for fewer."
        )
