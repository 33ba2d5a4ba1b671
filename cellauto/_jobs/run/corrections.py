"""The measures whose numbers may be wrong in format 1 of studies and format 2 of checkpoints."""

from cellauto._core.forms import uniform_successors
from cellauto._core.pattern import Pattern
from cellauto._core.rule import is_stochastic

_GROWTH_GIVEN_UP = 10**6  # cells, past which no settle time was looked for


def may_have_been_wrong(measure: str, seed: Pattern) -> bool:
    """Whether those formats' value of a measure can differ from today's, for a run of this seed."""
    rule = seed._running_rule
    if measure in ("clusters", "largest_cluster") and rule._definition.has_parity():
        from cellauto._measures.clusters import neighbourhoods_by_place  # which loads SciPy

        by_place = neighbourhoods_by_place(rule)
        return bool((by_place != by_place[0, 0]).any())
    if measure != "settle_time" or is_stochastic(rule):
        return False
    grid = seed.grid
    if rule._definition.has_parity() or not (grid and grid.width and grid.height):
        return True
    edges_change = grid.edges == "dead" and uniform_successors(rule.form)[0] != 0
    return edges_change or grid.width * grid.height > _GROWTH_GIVEN_UP
