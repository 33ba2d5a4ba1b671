"""Between a file's raw cells, in Golly's conventions, and a pattern with its rule and grid."""

from dataclasses import replace
from pathlib import Path

from cellauto._core.box import Box
from cellauto._core.forms import after_uniform
from cellauto._core.grid import Grid, golly_corner, holds, parse_grid_suffix, require_inside
from cellauto._core.parity import nudges
from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern
from cellauto._core.rule import DEFAULT_RULE, Rule, for_world, without_grid
from cellauto._core.store import Raster
from cellauto._core.world import in_true_states
from cellauto._patterns.lifeviewer import can_roll, depends_on_parity, from_odd_generation, rolled
from cellauto._rules.families.functions import Tabulated
from cellauto._rules.families.triangular import Triangular
from cellauto._rules.parameters import base_definition, with_parameters
from cellauto._rules.parsing import resolve_rule
from cellauto._rules.spelling import mentions_rule_path, split_spelling
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn
from cellauto._support.fields import errors_with_keys


def interpreted(
    raw: RawPattern, folder: Path | None, stand_in: Rule | None, from_odd: bool = False
) -> Pattern:
    """Give raw cells their rule, grid, place and true states.

    `from_odd` says that the file names its rule as seen from an odd generation, for LifeViewer.
    """
    if raw.generation < 0:
        raise CellautoError(f"the generation is {raw.generation}, but it cannot be negative.")
    if raw.rule is None:
        return replace(raw.cells, generation=raw.generation)
    with errors_at(f"its rule {short_repr(raw.rule)}"):
        if from_odd:
            stand_in = stand_in and from_odd_generation(stand_in)
            rule = from_odd_generation(_file_rule(raw.rule, folder, stand_in))
        else:
            rule = _file_rule(raw.rule, folder, stand_in)
    plane, grid = raw.cells._plane, rule.grid
    rule = for_world(rule, grid, plane.box)
    if (background := raw.background) is None:
        background = golly_background(rule, raw.generation)
    if background >= rule.states:
        raise CellautoError(f"the background {background} is not a state of the rule {rule}.")
    if not background or rule.states == 2:
        require_states(plane.store.top_state, rule)
    if grid:
        plane = _on_grid(plane, raw.size, grid, rule)
    pattern = Pattern(plane, without_grid(rule), grid, raw.generation, background)
    return in_true_states(pattern, grid) if grid and grid.finite else pattern


def _file_rule(text: str, folder: Path | None, stand_in: Rule | None) -> Rule:
    name, parameters, suffix = split_spelling(text)
    if stand_in and name == (plain := base_definition(stand_in)).name_in_files():
        with errors_with_keys():
            return Rule(with_parameters(plain, parameters), parse_grid_suffix(suffix))
    if mentions_rule_path(text):
        raise CellautoError("a pattern names its rule without a folder or an extension.")
    return resolve_rule(text, folder=folder)


def _on_grid(plane: Plane, size: tuple[int, int] | None, grid: Grid, rule: Rule) -> Plane:
    x, y = golly_corner(grid)
    if size and (box := plane.box):
        placed = plane
        if Box(0, 0, *size).overlap(box) != box or any(
            side and declared > side for declared, side in zip(size, (grid.width, grid.height))
        ):  # a header's size need not be right
            placed = plane.placed(0, 0)
            size = box.width, box.height
        placed = placed.moved(-(size[0] // 2) - x, -(size[1] // 2) - y)
        require_inside(grid, placed.box)
        if depends_on_parity(rule):
            return _keeping_parity(placed, placed.x - plane.x, placed.y - plane.y, grid, rule)
        return placed
    plane = plane.moved(-x, -y)
    require_inside(grid, plane.box)
    return plane


def _keeping_parity(plane: Plane, x: int, y: int, grid: Grid, rule: Rule) -> Plane:
    """Nudge centred cells so that the file's top-left cell, now at (x, y), starts a block."""
    moves = nudges(rule.form, 0, x, y)
    for move in moves:
        moved = plane.moved(*move)
        if moved.box is None or holds(grid, moved.box):
            return moved
    return rolled(plane, grid, *moves[0]) if can_roll(grid) else plane


def golly_background(rule: Rule, generation: int) -> int:
    """The state that a file's dead cells stand for: Golly stores B0 worlds inverted."""
    form = rule.form
    if form.states == 2 and after_uniform(form) == [1, 1] and not rule.one_dimensional:
        return 1
    return form.background_after(0, generation)


def require_states(top_state: int, rule: Rule) -> None:
    if top_state >= rule.states:
        raise CellautoError(
            f"the pattern has state {top_state}, but the rule {short_repr(str(rule))} has "
            f"{rule.states} states, 0 to {rule.states - 1}. Name the rule it was made for."
        )


def rule_in_files(rule: Rule | None, grid: Grid | None) -> str | None:
    """The rule with its grid suffix, in a spelling that Golly reads if there is one."""
    text = rule._definition.name_in_files() if rule else None
    own = rule and rule._definition
    if isinstance(own, Triangular) and own.kind == "L" and suits_hrot(grid, own):
        text = own.in_hrot()
    return f"{text or DEFAULT_RULE}:{grid}" if grid else text


def suits_hrot(grid: Grid | None, rule: Triangular) -> bool:
    """Whether Golly and LifeViewer run the HROT spelling of a triangular rule on this grid."""
    if grid is None:
        return True
    least_side = 2 * rule.counted.neighbourhood.radius
    plain = grid.edges in ("wrap", "dead") and grid.shift == (0, 0)
    return plain and min(grid.width or 0, grid.height or 0) >= least_side


def as_raw(pattern: Pattern) -> RawPattern:
    """The reverse of `interpreted`."""
    plane, rule, grid = pattern._plane, pattern._rule, pattern.grid
    if rule and isinstance(base_definition(rule), Tabulated):
        warn(f"A file cannot hold the function {rule}. Give the rule again when loading.")
        rule = None
    assumed = golly_background(rule, pattern.generation) if rule else 0
    background, size = pattern.background, None
    if grid and grid.width and grid.height:
        size = grid.width, grid.height
        require_inside(grid, pattern.box)
        beyond = pattern._beyond
        background = assumed if grid.edges != "dead" or beyond is None else beyond
        if background:
            cells = pattern.to_array(whole_box(pattern))
            cells ^= background
            plane = Plane(Raster(cells))
    if background != assumed:
        warn(
            f"Under {rule}, Golly takes empty space at generation {pattern.generation} to be "
            f"state {assumed}, and here it is {background}. "
            "Only cellauto will read this file rightly."
        )
    text = rule_in_files(rule, grid)
    if grid:
        plane = plane.moved(*golly_corner(grid))
    states = max(rule.states if rule else 2, plane.store.top_state + 1)
    raw = RawPattern(Pattern(plane), text, pattern.generation, size, states)
    raw = replace(raw, random_seed=pattern._random_seed)
    return raw if background == assumed else replace(raw, background=background)
