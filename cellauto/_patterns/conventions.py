"""Converting between a `Pattern` and the `RawPattern` that a file format reads or writes.

Files follow Golly's conventions, which differ from ours in three ways:

- The rule is text, with the grid as its suffix.
- A bounded grid is centred on (0, 0), and a pattern with no position is centred on the grid.
- Under a B0 rule a file does not state its background. It follows from the rule and generation,
  and the cells are stored inverted whenever it is alive.

`from_raw` undoes these after reading, and `to_raw` applies them before writing.
"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cellauto._core.box import Box
from cellauto._core.file_formats import RawPattern
from cellauto._core.forms import uniform_successors
from cellauto._core.grid import Grid, golly_corner, grid_contains, parse_grid_suffix, require_inside
from cellauto._core.parity import parity_moves
from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.plane import Plane
from cellauto._core.rule import DEFAULT_RULE, Definition, Rule, rule_for_world, without_grid
from cellauto._core.store import Raster
from cellauto._core.world import as_user_pattern
from cellauto._patterns.lifeviewer import (
    can_roll,
    depends_on_parity,
    from_odd_generation,
    roll_torus,
)
from cellauto._rules.families.functions import TabulatedFunction
from cellauto._rules.parameters import base_definition, with_parameters
from cellauto._rules.parsing import resolve_rule
from cellauto._rules.spelling import mentions_rule_path, split_spelling
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn
from cellauto._support.fields import errors_with_keys

if TYPE_CHECKING:
    from cellauto._rules.families.triangular import Triangular

# Reading


def from_raw(
    raw: RawPattern, folder: Path | None, known_rule: Rule | None, from_odd: bool = False
) -> Pattern:
    """Give a file's cells their rule, grid, place and true states.

    A rule file is looked for in `folder`, unless `known_rule` has the name that the file gives.
    `from_odd` says that the file was saved at an odd generation for LifeViewer, which starts every
    file at generation 0. Its rule then has even and odd steps exchanged, and they are swapped back.
    """
    if raw.generation < 0:
        raise CellautoError(f"the generation is {raw.generation}, but it cannot be negative.")
    if raw.rule is None:
        return replace(raw.cells, generation=raw.generation)
    with errors_at(f"its rule {short_repr(raw.rule)}"):
        if from_odd:
            known_rule = known_rule and from_odd_generation(known_rule)
            rule = from_odd_generation(_parse_file_rule(raw.rule, folder, known_rule))
        else:
            rule = _parse_file_rule(raw.rule, folder, known_rule)
    plane = raw.cells._plane
    grid = rule.grid
    rule = rule_for_world(rule, grid, plane.box)
    background = raw.background
    if background is None:
        background = _golly_background(rule, raw.generation)
    if background >= rule.states:
        raise CellautoError(f"the background {background} is not a state of the rule {rule}.")
    # The plane holds each state XOR the background. With a live background and more than two
    # states, that can exceed the rule's highest state, so it cannot be checked.
    if not background or rule.states == 2:
        require_states(plane.store.top_state, rule)
    if grid:
        plane = _place_on_grid(plane, raw.size, grid, rule)
    pattern = Pattern(plane, without_grid(rule), grid, raw.generation, background)
    return as_user_pattern(pattern, grid) if grid and grid.finite else pattern


def _parse_file_rule(text: str, folder: Path | None, known_rule: Rule | None) -> Rule:
    name, parameters, suffix = split_spelling(text)
    known_definition = base_definition(known_rule) if known_rule else None
    if known_definition is not None and name == known_definition.name_in_files():
        with errors_with_keys():
            return Rule(with_parameters(known_definition, parameters), parse_grid_suffix(suffix))
    if mentions_rule_path(text):
        raise CellautoError("a pattern names its rule without a folder or an extension.")
    return resolve_rule(text, folder=folder)


def _place_on_grid(plane: Plane, size: tuple[int, int] | None, grid: Grid, rule: Rule) -> Plane:
    """Move cells into our coordinates. If the file gave a `size` and no position, centre them."""
    left, top = golly_corner(grid)
    box = plane.box
    if not (size and box):
        plane = plane.moved(-left, -top)
        require_inside(grid, plane.box)
        return plane
    width, height = size
    centred = plane
    if not _is_plausible_size(width, height, box, grid):
        centred = plane.placed(0, 0)
        width, height = box.width, box.height
    centred = centred.moved(-(width // 2) - left, -(height // 2) - top)
    require_inside(grid, centred.box)
    if depends_on_parity(rule):
        return _restore_parity(centred, centred.x - plane.x, centred.y - plane.y, grid, rule)
    return centred


def _is_plausible_size(width: int, height: int, box: Box, grid: Grid) -> bool:
    """Whether the size in a header holds the cells and fits the grid. It need not be right."""
    holds_cells = Box(0, 0, width, height).overlap(box) == box
    return holds_cells and width <= (grid.width or width) and height <= (grid.height or height)


def _restore_parity(plane: Plane, x: int, y: int, grid: Grid, rule: Rule) -> Plane:
    """Undo any change of parity that centring made, by moving the cells at most one more step.

    The file's top-left cell, now at (x, y), must follow the same rule as (0, 0). If the grid has no
    room for the move, the cells wrap round the edges of a plain torus, and otherwise stay.
    """
    moves = parity_moves(rule.form, 0, x, y)
    for move in moves:
        moved = plane.moved(*move)
        if moved.box is None or grid_contains(grid, moved.box):
            return moved
    return roll_torus(plane, grid, *moves[0]) if can_roll(grid) else plane


def _golly_background(rule: Rule, generation: int) -> int:
    """The state that a file's dead cells stand for: Golly stores B0 worlds inverted."""
    form = rule.form
    # The successors are the next states of all-dead space and of all-live space.
    if form.states == 2 and uniform_successors(form) == [1, 1] and not rule.one_dimensional:
        return 1  # space fills and stays full, and Golly has it so from generation 0
    return form.background_after(0, generation)


def require_states(top_state: int, rule: Rule) -> None:
    """Refuse a pattern whose highest state is not one of the rule's."""
    if top_state >= rule.states:
        raise CellautoError(
            f"the pattern has state {top_state}, but the rule {short_repr(str(rule))} has "
            f"{rule.states} states, 0 to {rule.states - 1}. Name the rule it was made for."
        )


# Writing


def to_raw(pattern: Pattern) -> RawPattern:
    """A pattern as a file should hold it, with a warning of anything that will be lost."""
    rule = pattern._rule
    grid = pattern.grid
    if rule and isinstance(base_definition(rule), TabulatedFunction):
        warn(f"A file cannot hold the function {rule}. Give the rule again when loading.")
        rule = None
    assumed = _golly_background(rule, pattern.generation) if rule else 0  # as Golly's background
    plane = pattern._plane
    background = pattern.background
    size = None
    if grid and grid.width and grid.height:
        size = grid.width, grid.height
        plane, background = _invert_finite_world(pattern, grid, assumed)
    if background != assumed:
        warn(
            f"Under {rule}, Golly takes empty space at generation {pattern.generation} to be "
            f"state {assumed}, and here it is {background}. "
            "Only cellauto will read this file rightly."
        )
    if grid:
        plane = plane.moved(*golly_corner(grid))
    return RawPattern(
        Pattern(plane),
        rule_in_files(rule, grid),
        pattern.generation,
        size,
        states=max(rule.states if rule else 2, plane.store.top_state + 1),
        background=None if background == assumed else background,
        random_seed=pattern._random_seed,
    )


def _invert_finite_world(pattern: Pattern, grid: Grid, assumed: int) -> tuple[Plane, int]:
    """A finite world's cells XOR the background that its file will have, and that background.

    That background is the state outside a grid with dead edges, if it is known. Otherwise it is
    `assumed`, the one that Golly would take.
    """
    require_inside(grid, pattern.box)
    beyond = pattern._beyond
    background = beyond if grid.edges == "dead" and beyond is not None else assumed
    if not background:
        return pattern._plane, 0
    cells = pattern.to_array(whole_box(pattern))
    cells ^= background
    return Plane(Raster(cells)), background


def rule_in_files(rule: Rule | None, grid: Grid | None) -> str | None:
    """The rule's text with its grid suffix, in a spelling that Golly reads if there is one."""
    if rule is None:
        return f"{DEFAULT_RULE}:{grid}" if grid else None
    definition = rule._definition
    text = definition.name_in_files()
    triangular = as_touching_triangles(definition)
    if triangular and suits_hrot(grid, triangular):
        text = triangular.hrot_spelling()
    return f"{text}:{grid}" if grid else text


def as_touching_triangles(definition: Definition) -> "Triangular | None":
    """The rule, if it counts every triangle that touches a cell. Golly reads that only as HROT."""
    if not definition.has_triangles():
        return None
    from cellauto._rules.families.triangular import Triangular

    return definition if isinstance(definition, Triangular) and definition.kind == "L" else None


def suits_hrot(grid: Grid | None, rule: "Triangular") -> bool:
    """Whether Golly and LifeViewer run a triangular rule on this grid, if it is spelt as HROT.

    HROT is their notation for higher-range outer totalistic rules.
    """
    if grid is None:
        return True
    least_side = 2 * rule.counted.neighbourhood.radius
    has_plain_edges = grid.edges in ("wrap", "dead") and grid.shift == (0, 0)
    return has_plain_edges and min(grid.width or 0, grid.height or 0) >= least_side
