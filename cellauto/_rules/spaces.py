"""Sets of rules to sweep, as canonical text in a fixed order."""

import itertools
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from cellauto._core.rule import Definition, Rule
from cellauto._rules.catalogue import named_rules
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.elementary import Elementary
from cellauto._rules.families.non_totalistic import NonTotalistic
from cellauto._rules.families.totalistic import SUFFIXES, Totalistic, short_spelling
from cellauto._rules.judged import rule_to_judge
from cellauto._rules.nearby import CLASSES, around, has_digits
from cellauto._rules.parameters import with_parameters
from cellauto._rules.spelling import is_rule_path, split_spelling
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, suggestion
from cellauto._support.fields import errors_with_keys
from cellauto._support.numbers import parse_integer
from cellauto._support.registry import folded_name

LIFE_LIKE = re.compile(r"B([0-8]*)/S([0-8]*)")  # in canonical text
_NAMED = {"life-like": "B/S..B012345678/S012345678", "elementary": "Rule 0..Rule 255"}
_SPACES = [*_NAMED, "catalogue", "generations", "isotropic"]
_AROUND = re.compile(r"(?i)\s*(?:around|near|neighbou?rs)\s*:(.*)")
_VAST = re.compile(r"(?i)\s*(generations|isotropic)\s*(?::\s*(\S*)\s*)?")
_USUAL_STATES = {"generations": range(3, 9), "isotropic": range(2, 3)}


def rules_in(space: str, sample: int | None = None, random_seed: int = 0) -> list[str]:
    """A space's name, `LEAST..MOST`, `around:RULE`, or one rule.

    Parameters after a space go to each of its rules. A space too large to list gives a sample.
    """
    name, parameters = _apart(space)
    if found := _VAST.fullmatch(name):
        rules = _drawn(found[1].lower(), found[2], sample, random_seed)
    elif not parameters:
        return _rules_in(space)
    elif is_space(name):
        rules = _rules_in(name)
    else:
        return [str(rule_to_judge(space))]
    with errors_with_keys():
        plain = (each._definition for each in map(rule_in_space, rules))
        return [str(with_parameters(each, parameters)) for each in plain] if parameters else rules


def is_space(text: str) -> bool:
    """As against one rule."""
    name, _ = _apart(text)
    listed = folded_name(name) in map(folded_name, _SPACES)
    return bool(listed or _VAST.fullmatch(name) or _AROUND.fullmatch(name) or _is_range(name))


def _apart(space: str) -> tuple[str, Mapping[str, Any]]:
    if "=" not in space:
        return space, {}
    prefix = found[0] if (found := re.match(r"(?i)\s*[a-z]+\s*:", space)) else ""
    name, parameters, _ = split_spelling(space.removeprefix(prefix))
    return prefix + name, parameters


def _drawn(family: str, states: str | None, count: int | None, random_seed: int) -> list[str]:
    """All rules are equally likely. A larger sample starts with a smaller one, in every release."""
    choices = _USUAL_STATES[family]
    if states is not None:
        with errors_at(f"the number of states in {family}:N"):
            choices = range(number := parse_integer(states, choices[0], 256), number + 1)
    if count is None:
        raise CellautoError(
            f"there are too many {family} rules to run. Add a sample, such as 1000."
        )
    limits.SWEEP_ROWS.check(count)
    if family == "generations":
        _require_enough(count, len(choices) << 18)
    bits, rules = np.random.PCG64([random_seed, 3]), dict[str, None]()
    while len(rules) < count:
        *masks, pick = bits.random_raw(3).tolist()
        rules[str(_rule_of(family, masks, choices[pick % len(choices)]))] = None
    return list(rules)


def _rule_of(family: str, masks: list[int], states: int) -> Definition:
    if family == "generations":
        birth, survival = (Counts.of(n for n in range(9) if mask >> n & 1) for mask in masks)
        return Totalistic(birth, survival, states)
    born, survives = (
        frozenset[int]().union(*(each for n, each in enumerate(CLASSES) if mask >> n & 1))
        for mask in masks
    )
    return NonTotalistic(born, survives, states).simplest()


def _require_enough(count: int, rules: int) -> None:
    if count > rules:
        raise CellautoError(
            f"cannot take a sample of {count:,} from {rules:,} rules. Ask for fewer."
        )


def _is_range(space: str) -> bool:
    return space.count("..") == 1 and "," not in space and not is_rule_path(space)


def _rules_in(space: str) -> list[str]:
    if folded_name(space) == "catalogue":
        return [str(rule_to_judge(entry.rule)) for entry in named_rules()]
    space = next(
        (span for name, span in _NAMED.items() if folded_name(name) == folded_name(space)), space
    )
    if found := _AROUND.fullmatch(space):
        return around(rule_to_judge(found[1]))
    if _is_range(space):
        least, most = map(rule_to_judge, space.split(".."))
        return _between(least, most)
    try:
        return [str(rule_to_judge(space))]
    except CellautoError:
        if hint := suggestion(space, _SPACES, " ").strip():
            raise CellautoError(f"unknown rule or space {short_repr(space)}. {hint}") from None
        raise


def rule_in_space(text: str) -> Rule:
    """Asking every family would be a tenth of the work of judging a Life-like rule."""
    if found := LIFE_LIKE.fullmatch(text):
        birth, survival = (Counts.of(map(int, digits)) for digits in found.groups())
        return Rule(Totalistic(birth, survival))
    return rule_to_judge(text)


def sample_of(rules: list[str], count: int, random_seed: int) -> list[str]:
    """`count` of the rules, in their own order. The choice is the same in every release."""
    _require_enough(count, len(rules))
    order = np.argsort(np.random.PCG64([random_seed, 2]).random_raw(len(rules)), kind="stable")
    return [rules[index] for index in np.sort(order[:count])]


def _digits(rule: Rule) -> Totalistic:
    definition = rule._definition
    if isinstance(definition, Totalistic) and has_digits(definition):
        return definition
    raise CellautoError(
        f"{rule} has no digits to vary. Use a rule like B3/S23, 345/2/4 or Rule 30."
    )


def _spelt(like: Totalistic, birth: str, survival: str) -> str:
    return short_spelling(birth, survival, like.states) + SUFFIXES[like.neighbourhood]


def _between(least: Rule, most: Rule) -> list[str]:
    a, b = least._definition, most._definition
    if isinstance(a, Elementary) and isinstance(b, Elementary) and a.number <= b.number:
        return [str(Elementary(number)) for number in range(a.number, b.number + 1)]
    low, high = _digits(least), _digits(most)
    alike = (low.states, low.neighbourhood) == (high.states, high.neighbourhood)
    if not alike or not (
        set(low.birth) <= set(high.birth) and set(low.survival) <= set(high.survival)
    ):
        raise CellautoError(
            f"{most} must have every count of {least}, and its states and neighbourhood. "
            "A range is like B3/S23..B3678/S234678."
        )
    choices = _supersets(low.birth, high.birth), _supersets(low.survival, high.survival)
    return [_spelt(low, birth, survival) for birth, survival in itertools.product(*choices)]


def _supersets(least: Counts, most: Counts) -> list[str]:
    optional = sorted(set(most) - set(least))
    return [
        _joined([*least, *(count for bit, count in enumerate(optional) if chosen >> bit & 1)])
        for chosen in range(1 << len(optional))
    ]


def _joined(counts: Iterable[int]) -> str:
    return "".join(map(str, sorted(counts)))
