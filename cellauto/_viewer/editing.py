"""Changes that the page can make to a pattern."""

from collections.abc import Sequence
from dataclasses import replace

from cellauto._core.box import Box
from cellauto._core.choice import stays_uniform
from cellauto._core.forms import after_uniform
from cellauto._core.grid import Grid, framing
from cellauto._core.pattern import Pattern, painted, sides_of
from cellauto._core.plane import Plane
from cellauto._core.rule import Rule, without_grid
from cellauto._core.soup import soup
from cellauto._patterns.conventions import require_states
from cellauto._patterns.loading import load_pattern
from cellauto._rules.families.lenia import Lenia
from cellauto._rules.parameters import base_definition
from cellauto._support.errors import CellautoError

_LARGEST_SOUP = 4096  # cells a side
_TORUS_SIDE = 256


def drawn_on(pattern: Pattern, points: Sequence[tuple[int, int]], state: int) -> Pattern:
    """With these cells in one state. Points outside a bounded grid are passed over."""
    require_states(state, rule := pattern._running_rule)
    width, height = sides_of(pattern)
    points = [(x, 0) for x, _ in points] if rule.one_dimensional else points
    inside = [
        (x, y)
        for x, y in points
        if (not width or 0 <= x < width) and (not height or 0 <= y < height)
    ]
    return painted(pattern, inside, state)


def cleared(pattern: Pattern) -> Pattern:
    return Pattern(Plane.empty(), pattern._rule, pattern.grid)


def with_soup(pattern: Pattern, view: Box, density: float, random_seed: int) -> Pattern:
    """A new world: a soup that fills the grid, or the part of an endless one that is in view."""
    box = framing(pattern.grid, view) if pattern.grid else view
    if max(box.width, box.height) > _LARGEST_SOUP:
        raise CellautoError(f"a soup here is at most {_LARGEST_SOUP} cells a side. Zoom in first.")
    return replace(
        cleared(pattern),
        _plane=soup(box.width, box.height, density, random_seed)._plane.moved(box.x, box.y),
    )


def visible_under(rule: Rule, plane: Plane) -> Plane:
    """In Lenia state 1 is all but empty, so cells that are only alive become full."""
    if isinstance(base_definition(rule), Lenia) and plane.store.top_state == 1:
        return plane.combined(Plane.empty(), lambda cells, _: cells * (rule.states - 1))
    return plane


def under_rule(pattern: Pattern, rule: Rule) -> tuple[Pattern, str]:
    """The same cells as far as the rule can hold them, and a note of anything that it cannot."""
    bare, was_row = without_grid(rule), pattern._running_rule.one_dimensional
    grid = rule.grid or (None if was_row != rule.one_dimensional else pattern.grid)
    if rule.one_dimensional and not was_row:
        cell = replace(load_pattern("o!"), _rule=bare, grid=grid)
        return cell, "A 1-D rule starts from one cell."
    plane, note = visible_under(rule, pattern._plane), ""
    if plane.store.top_state >= rule.states:
        plane = plane.combined(Plane.empty(), lambda cells, _: cells * (cells < rule.states))
        note = "Cells in states that this rule lacks were removed."
    background = pattern.background
    if background and (background >= rule.states or not after_uniform(rule.form)[0]):
        background, note = 0, "Space was full, so live and dead cells have been swapped."
    changed = Pattern(plane, bare, grid, pattern.generation, background)
    return changed.centred(grid) if grid and grid != pattern.grid else changed, note


def with_room(pattern: Pattern, note: str) -> tuple[Pattern, str]:
    """On a torus, if its rule would fill the endless world that it is in."""
    rule, (width, height) = pattern._running_rule, sides_of(pattern)
    if (width and height) or stays_uniform(rule.form, pattern.background):
        return pattern, note
    grid = Grid(_TORUS_SIDE, 1 if rule.one_dimensional else _TORUS_SIDE)
    placed = replace(pattern.centred(grid), grid=grid)
    return placed, f"{note} This rule fills empty space, so it runs on a torus.".strip()
