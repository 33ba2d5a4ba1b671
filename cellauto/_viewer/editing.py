"""Changes that the page can make to a pattern."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cellauto._catalogue.conventions import require_states
from cellauto._catalogue.loading import load_pattern
from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.rule import Rule
from cellauto._core.soup import soup
from cellauto._errors import CellautoError

_LARGEST_SOUP = 4096  # cells a side


def painted(pattern: Pattern, points: Sequence[tuple[int, int]], state: int) -> Pattern:
    """With these cells in one state. Points outside a bounded grid are passed over."""
    assert pattern._rule
    require_states(state, pattern._rule)
    xs, ys = np.array(points, np.int64).reshape(-1, 2).T
    if pattern._rule._one_dimensional:
        ys = np.zeros_like(ys)
    inside = np.ones(len(xs), bool)
    for along, side in zip((xs, ys), pattern._sides):
        inside &= (along >= 0) & (along < side) if side else True
    brush, stored = Plane.from_points(xs[inside], ys[inside]), np.uint8(state ^ pattern.background)
    return replace(
        pattern, _plane=pattern._plane.combined(brush, lambda old, hit: np.where(hit, stored, old))
    )


def stamped(pattern: Pattern, stamp: Pattern, x: int, y: int) -> Pattern:
    """With another pattern's cells on top, centred on a point."""
    assert pattern._rule
    if stamp.box is None:
        return pattern
    require_states(stamp._plane.store.top_state, pattern._rule)
    y = 0 if pattern._rule._one_dimensional else y
    placed = stamp._plane.placed(x - stamp.box.width // 2, y - stamp.box.height // 2)
    return replace(pattern, _plane=placed.over(pattern._plane))


def cleared(pattern: Pattern) -> Pattern:
    return Pattern(Plane.empty(), pattern._rule, pattern.grid)


def with_soup(pattern: Pattern, view: Box, density: float, random_seed: int) -> Pattern:
    """A new world: a soup that fills the grid, or the part of an endless one that is in view."""
    box = pattern.grid._framing(view) if pattern.grid else view
    if max(box.width, box.height) > _LARGEST_SOUP:
        raise CellautoError(f"a soup here is at most {_LARGEST_SOUP} cells a side. Zoom in first.")
    return replace(
        cleared(pattern),
        _plane=soup(box.width, box.height, density, random_seed)._plane.moved(box.x, box.y),
    )


def under_rule(pattern: Pattern, rule: Rule) -> tuple[Pattern, str]:
    """The same cells as far as the rule can hold them, and a note of anything that it cannot."""
    bare, was_row = replace(rule, grid=None), pattern._rule and pattern._rule._one_dimensional
    grid = rule.grid or (None if was_row != rule._one_dimensional else pattern.grid)
    if rule._one_dimensional and not was_row:
        cell = replace(load_pattern("o!"), _rule=bare, grid=grid)
        return cell, "A 1-D rule starts from one cell."
    plane, note = pattern._plane, ""
    if plane.store.top_state >= rule.states:
        plane = plane.combined(Plane.empty(), lambda cells, _: cells * (cells < rule.states))
        note = "Cells in states that this rule lacks were removed."
    background = pattern.background
    if background and (background >= rule.states or not rule._form._after_uniform[0]):
        background, note = 0, "Space was full, so live and dead cells have been swapped."
    changed = Pattern(plane, bare, grid, pattern.generation, background)
    return changed.centred(grid) if grid and grid != pattern.grid else changed, note
