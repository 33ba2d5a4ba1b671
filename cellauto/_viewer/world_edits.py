"""Changes to a whole world: drawing on it, clearing it, filling it, and changing its rule.

Each function takes the world as a `Pattern`, and returns a new one. Those that may surprise the
user also return a note, which is a sentence for the viewer's page to show.
"""

from collections.abc import Sequence
from dataclasses import replace

from cellauto._core.box import Box
from cellauto._core.choice import stays_uniform
from cellauto._core.forms import uniform_successors
from cellauto._core.grid import Grid, framing
from cellauto._core.pattern import Pattern, grid_sides, paint_cells
from cellauto._core.plane import Plane
from cellauto._core.rule import Rule, without_grid
from cellauto._core.soup import soup
from cellauto._patterns.conventions import require_states
from cellauto._patterns.loading import load_pattern
from cellauto._rules.families.lenia import Lenia
from cellauto._rules.parameters import base_definition
from cellauto._support.errors import CellautoError

_LARGEST_SOUP = 4096  # cells a side
_TORUS_SIDE = 256  # cells, of the torus for a rule that cannot run on the infinite plane


def draw_cells(world: Pattern, points: Sequence[tuple[int, int]], state: int) -> Pattern:
    """Set these cells to one state. Points outside a bounded grid are ignored."""
    rule = world._running_rule
    require_states(state, rule)
    if rule.one_dimensional:
        points = [(x, 0) for x, _ in points]
    width, height = grid_sides(world)  # 0 for a side with no end
    inside = [
        (x, y)
        for x, y in points
        if (not width or 0 <= x < width) and (not height or 0 <= y < height)
    ]
    return paint_cells(world, inside, state)


def empty_world(world: Pattern) -> Pattern:
    """A world with the same rule and grid, but no cells, at generation 0."""
    return Pattern(Plane.empty(), world._rule, world.grid)


def soup_world(world: Pattern, view: Box, density: float, random_seed: int) -> Pattern:
    """A new world whose soup fills the grid, or the part of an endless one that is in view."""
    box = framing(world.grid, view) if world.grid else view
    if max(box.width, box.height) > _LARGEST_SOUP:
        raise CellautoError(f"a soup here is at most {_LARGEST_SOUP} cells a side. Zoom in first.")
    cells = soup(box.width, box.height, density, random_seed)._plane
    return replace(empty_world(world), _plane=cells.moved(box.x, box.y))


def brighten_for_lenia(rule: Rule, plane: Plane) -> Plane:
    """Under Lenia, raise two-state cells to the highest state, since state 1 is all but empty."""
    if isinstance(base_definition(rule), Lenia) and plane.store.top_state == 1:
        return plane.combined(Plane.empty(), lambda cells, _: cells * (rule.states - 1))
    return plane


def change_rule(world: Pattern, rule: Rule) -> tuple[Pattern, str]:
    """Put a world under another rule, keeping its cells as far as that rule can hold them.

    Also returns a note for the user of anything that was lost, or "".
    """
    changes_dimensions = rule.one_dimensional != world._running_rule.one_dimensional
    grid = rule.grid or (None if changes_dimensions else world.grid)
    if changes_dimensions and rule.one_dimensional:
        one_cell = replace(load_pattern("o!"), _rule=without_grid(rule), grid=grid)  # "o!" is RLE
        return one_cell, "A 1-D rule starts from one cell."

    note = ""
    plane = brighten_for_lenia(rule, world._plane)
    if plane.store.top_state >= rule.states:
        plane = plane.combined(Plane.empty(), lambda cells, _: cells * (cells < rule.states))
        note = "Cells in states that this rule lacks were removed."
    background = world.background
    # The background is the state of endless empty space. A live one cannot stay if the new rule
    # lacks that state, or if the rule leaves dead space dead, as all but B0 rules do.
    if background and (background >= rule.states or not uniform_successors(rule.form)[0]):
        background = 0  # the plane holds each state XOR the background, so this swaps them
        note = "Space was full, so live and dead cells have been swapped."
    changed = Pattern(plane, without_grid(rule), grid, world.generation, background)
    if grid and grid != world.grid:
        changed = changed.centred(grid)
    return changed, note


def bound_if_needed(world: Pattern, note: str) -> tuple[Pattern, str]:
    """Move an endless world to a torus if its rule would fill it, and add that to the note."""
    rule = world._running_rule
    is_finite = all(grid_sides(world))
    # Endless space can be stored only while it is all in one state, which noise, say, would end.
    if is_finite or stays_uniform(rule.form, world.background):
        return world, note
    torus = Grid(_TORUS_SIDE, 1 if rule.one_dimensional else _TORUS_SIDE)
    bounded = replace(world.centred(torus), grid=torus)
    return bounded, f"{note} This rule fills empty space, so it runs on a torus.".strip()
