"""Making an RLE file run the same in LifeViewer, which ignores its position and generation.

That matters under a rule with a parity: a block (Margolus), triangular or alternating rule. This
module works out three adjustments, which `saving` makes:

- LifeViewer starts at generation 0. So a file from an odd generation names another rule, whose even
  steps are the real rule's odd ones.
- It puts the RLE's top-left cell on the corner of a 2x2 block, or on a flat-topped triangle. So the
  RLE gets *padding*: up to one dead column and one dead row, so that it starts at such a cell.
- On a bounded grid it *slides* the cells, by one at most, onto its own blocks or triangles, and
  drops any that then lie outside. So a torus that would lose cells is *rolled* first: its cells
  all move, and wrap round the edges.

Comments in the file record the change of rule and the roll, and loading undoes them.
"""

import numpy as np

from cellauto._core.box import Box
from cellauto._core.forms import uniform_successors
from cellauto._core.grid import Grid, golly_corner, grid_contains
from cellauto._core.parity import is_shift_invariant, periods
from cellauto._core.plane import Plane
from cellauto._core.rule import Definition, Rule, cached_form, is_stochastic

Offset = tuple[int, int]

# The names of the values in those comments, as in `#C cellauto rolled-x 1`.
ODD_RULE_NOTE = "rule-phase"
ROLL_NOTES = "rolled-x", "rolled-y"
EDGE_COMMENT = "LifeViewer cannot place these cells on this grid, and runs its edges differently."

_PADDINGS = (0, 0), (1, 0), (0, 1), (1, 1)


def depends_on_parity(rule: Rule | None) -> bool:
    """Whether it is a block, triangular or alternating rule. LifeViewer runs no stochastic ones."""
    return rule is not None and rule._definition.has_parity() and not is_stochastic(rule)


def from_odd_generation(rule: Rule) -> Rule:
    """The rule that runs a file's cells from generation 0 as this one does from generation 1.

    Applying this twice gives the rule back.
    """
    from cellauto._rules.families.alternating import Alternating
    from cellauto._rules.families.margolus import Margolus
    from cellauto._rules.families.triangular import Triangular

    definition = rule._definition
    if isinstance(definition, Alternating):
        return Rule(Alternating(definition.second, definition.first), rule.grid)
    # Where empty space flips, files hold the cells of odd generations inverted.
    if isinstance(definition, Margolus | Triangular) and flips_empty_space(rule):
        return Rule(definition.inverted(), rule.grid)
    return rule


def flips_empty_space(rule: Rule) -> bool:
    """Whether it has two states, and empty space changes from one to the other at every step."""
    return list(uniform_successors(rule.form)) == [1, 0]  # all 0 becomes 1, and all 1 becomes 0


def _starts_a_block(rule: Rule, generation: int, x: int, y: int) -> bool:
    """Whether the cell (x, y) at this generation has the role of (0, 0) at generation 0.

    That role is a block's top-left corner, or a flat-topped triangle.
    """
    from cellauto._rules.families.alternating import Alternating

    definition = rule._definition
    parts: list[Definition] = [definition]
    if isinstance(definition, Alternating):
        parts = [definition.first, definition.second]
    return all(is_shift_invariant(cached_form(part), generation, x, y) for part in parts)


def roll_for(rule: Rule, generation: int, plane: Plane, grid: Grid | None) -> Offset:
    """How far to roll a torus so that LifeViewer drops none of these cells."""
    box = plane.box
    if box is None or grid is None or not can_roll(grid) or not _may_slide(rule, grid):
        return 0, 0
    padding = padding_for(rule, generation, box, grid)
    if runs_the_same(rule, box, grid, padding):
        return 0, 0
    dx, dy = _slide(grid, box, padding)
    if rule._definition.has_triangles():
        return dx, dy
    # Under a block rule the grid's first column and row must end up empty, so find the used ones.
    columns: set[int] = set()
    rows: set[int] = set()
    for xs, ys, _ in plane.store.points():
        columns.update(x + plane.x for x in np.unique(xs).tolist())
        rows.update(y + plane.y for y in np.unique(ys).tolist())
    return _clearing_roll(dx, columns, grid.width), _clearing_roll(dy, rows, grid.height)


def _clearing_roll(slide: int, occupied: set[int], side: int | None) -> int:
    """The roll along one axis that leaves the grid's first column (or row) empty.

    `occupied` has the columns that hold cells, and `side` is the grid's length. The roll is `slide`
    plus whole blocks of 2 cells, or `slide` alone if no such roll brings an empty column first.
    """
    if side is None:
        return 0
    for roll in range(slide, side, 2):
        lands_first = -roll % side
        if lands_first not in occupied:
            return roll
    return slide


def padding_for(
    rule: Rule, generation: int, box: Box, grid: Grid | None, roll: Offset = (0, 0)
) -> Offset:
    """How many dead columns and rows to put on the left of the cells and above them.

    `box` is their bounding box after any `roll`. Their parity is that of their place before it.
    """
    roll_x, roll_y = roll
    x = box.x - roll_x
    y = box.y - roll_y
    paddings = [
        (pad_x, pad_y)
        for pad_x, pad_y in _PADDINGS
        if _starts_a_block(rule, generation, x - pad_x, y - pad_y)
    ]
    if grid is None:
        return paddings[0]
    paddings.sort(key=lambda pad: any(_slide(grid, box, pad)))  # those with no slide come first
    return next((pad for pad in paddings if runs_the_same(rule, box, grid, pad)), paddings[0])


def runs_the_same(rule: Rule, box: Box, grid: Grid | None, padding: Offset) -> bool:
    """Whether LifeViewer keeps every cell in this box, and its distance from any dead edge."""
    if grid is None or not _may_slide(rule, grid):
        return True
    slide = _slide(grid, box, padding)
    if grid.edges == "dead" and any(slide):
        return False
    slid = box.moved(*slide)
    # Under a block rule, LifeViewer loads nothing into a grid's first column or row.
    in_first_line = (grid.width and slid.x == 0) or (grid.height and slid.y == 0)
    loses_first_line = in_first_line and not rule._definition.has_triangles()
    return grid_contains(grid, slid) and not loses_first_line


def can_roll(grid: Grid) -> bool:
    """Whether it is a plain torus, on which a roll does not change the cells' future."""
    return grid.edges == "wrap" and grid.shift == (0, 0)


def _may_slide(rule: Rule, grid: Grid) -> bool:
    """Whether the rule has blocks or triangles, and the grid has edges that LifeViewer runs."""
    if grid.edges not in ("wrap", "dead"):
        return False
    _, period_y, period_x = periods(rule.form)
    return period_y > 1 or period_x > 1


def _slide(grid: Grid, box: Box, padding: Offset) -> Offset:
    """How far LifeViewer moves an RLE along each bounded side: to even Golly coordinates."""
    left, top = golly_corner(grid)  # Golly has (0, 0) in the middle of the grid
    pad_x, pad_y = padding
    dx = (left + box.x - pad_x) % 2 if grid.width else 0
    dy = (top + box.y - pad_y) % 2 if grid.height else 0
    return dx, dy


def roll_torus(plane: Plane, grid: Grid, dx: int, dy: int) -> Plane:
    """Move the cells of a torus, so that those which pass one edge come in at the other."""
    moved = plane.moved(dx, dy)
    # An endless side keeps its offset, which may be too large for an array.
    left = 0 if grid.width else moved.x
    top = 0 if grid.height else moved.y
    parts = (
        Plane.from_points(
            (xs + moved.x) % grid.width if grid.width else xs,
            (ys + moved.y) % grid.height if grid.height else ys,
            states,
        )
        for xs, ys, states in moved.store.points()
    )
    return Plane.union(parts).moved(left, top)
