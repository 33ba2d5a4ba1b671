"""Parses a rule that is to be classified or searched.

Such a rule may not name a grid, since the analysis chooses its own. And W30, which elsewhere is
Golly's 2-D drawing of Rule 30, here means the 1-D rule itself.
"""

import re
from typing import Any

from cellauto._core.rule import Rule
from cellauto._rules.families.elementary import ElementaryDrawing
from cellauto._rules.parameters import base_definition, noise_and_synchrony, with_parameters
from cellauto._rules.parsing import parse_rule
from cellauto._support.errors import CellautoError

# Matches the W of "W30" or "W30 noise=0.1". It is replaced by "Rule " before parsing, because the
# parser refuses W with an odd number, as Golly does.
_DRAWING_PREFIX = re.compile(r"(?i)^\s*w(?=[0-9]+(?:\s*$|\s.*=))")


def parse_analysis_rule(given: Any) -> Rule:
    """Parse anything that `parse_rule` takes as a rule to classify or search."""
    if isinstance(given, str):
        given = _DRAWING_PREFIX.sub("Rule ", given)
    rule = parse_rule(given)
    if rule.grid:
        raise CellautoError(
            f"rules are judged on a torus of one size. Leave out :{rule.grid}, and give `size`."
        )
    definition = base_definition(rule)
    # A drawing can still arrive in a mapping or as a `Rule`. Take its 1-D rule, and keep any noise.
    if isinstance(definition, ElementaryDrawing):
        return Rule(with_parameters(definition.row_rule, noise_and_synchrony(rule._definition)))
    return rule


def rule_if_known(text: str) -> Rule | None:
    """Rebuild an analysed rule from its stored text, or return None if that cannot be done.

    A rule from a Python function, or from a file that has since been lost, gives None.
    """
    try:
        return parse_analysis_rule(text)
    except CellautoError:
        return None
