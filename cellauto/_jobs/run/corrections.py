"""Telling which stored measurements cannot be trusted, and so must be taken again.

Study tables in format 1 and checkpoints in format 2 may hold wrong values of three measures:

- `clusters` and `largest_cluster`, under a rule whose neighbourhood depends on the cell's place.
- `settle_time`, under a deterministic rule. It may be missing if the rule has a parity, if the grid
  is endless or very large, or if the space beyond a dead edge changes state, as it does under B0.
"""

from cellauto._core.forms import uniform_successors
from cellauto._core.pattern import Pattern
from cellauto._core.rule import is_stochastic

_MAX_TRUSTED_GRID_CELLS = 10**6  # on a larger grid, a stored run may have missed its settle time


def may_have_been_wrong(measure: str, seed: Pattern) -> bool:
    """Whether those formats' value of a measure can differ from today's, for a run of this seed."""
    rule = seed._running_rule
    if measure in ("clusters", "largest_cluster") and rule._definition.has_parity():
        from cellauto._measures.clusters import neighbourhoods_by_place  # which loads SciPy

        by_place = neighbourhoods_by_place(rule)  # masks [y parity, x parity, dy, dx]
        return bool((by_place != by_place[0, 0]).any())
    if measure != "settle_time" or is_stochastic(rule):
        return False
    grid = seed.grid
    if rule._definition.has_parity():
        return True
    if not (grid and grid.width and grid.height):  # the grid is endless
        return True
    # `uniform_successors(form)[0]` is the next state of empty space.
    outside_changes = grid.edges == "dead" and uniform_successors(rule.form)[0] != 0
    return outside_changes or grid.width * grid.height > _MAX_TRUSTED_GRID_CELLS
