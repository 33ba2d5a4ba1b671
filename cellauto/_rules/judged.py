"""Reading a rule that is to be classified or searched, and so has no grid of its own."""

import re
from typing import Any

from cellauto._core.rule import Rule
from cellauto._rules.families.elementary import Drawing
from cellauto._rules.parameters import base_definition, noise_and_synchrony, with_parameters
from cellauto._rules.parsing import parse_rule
from cellauto._support.errors import CellautoError


def rule_to_judge(given: Any) -> Rule:
    """Golly's drawing of a 1-D rule stands for the rule itself."""
    if isinstance(given, str):
        given = re.sub(r"(?i)^\s*w(?=[0-9]+(?:\s*$|\s.*=))", "Rule ", given)
    if (rule := parse_rule(given)).grid:
        raise CellautoError(
            f"rules are judged on a torus of one size. Leave out :{rule.grid}, and give `size`."
        )
    if isinstance(own := base_definition(rule), Drawing):
        return Rule(with_parameters(own.row_rule, noise_and_synchrony(rule._definition)))
    return rule


def rule_if_known(text: str) -> Rule | None:
    """None for a rule that cannot be rebuilt from its text, such as one from a lost file."""
    try:
        return rule_to_judge(text)
    except CellautoError:
        return None
