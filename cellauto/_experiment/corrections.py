"""The measures whose numbers may be wrong in format 1 of studies and format 2 of checkpoints."""

from cellauto._core.pattern import Pattern, running_rule
from cellauto._core.rule import has_parity


def was_wrong(measure: str, seed: Pattern) -> bool:
    """Whether those formats' value of a measure can differ from today's, for a run of this seed."""
    rule = running_rule(seed)
    if measure == "settle_time":
        is_finite = seed.grid is not None and seed.grid.finite
        return has_parity(rule) or not is_finite
    return measure in ("clusters", "largest_cluster") and has_parity(rule)
