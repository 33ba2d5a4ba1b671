"""Turning seed and grid settings into the cells that a run starts from.

A seed is a list of items, each of which is a pattern or a soup. Experiments and `Simulation` both
go through these steps:

1. `load_patterns` reads the items that are patterns.
2. If no rule was given, `rule_of_patterns` finds the one that they name.
3. `resolve_start` chooses the grid and sizes the soups. The `Start` that it gives needs no files,
   so it can be sent to a worker, and a study uses it for each of its repeats.
4. `Start.cells` draws the soups for one random seed, puts each item in its place, and joins them.

The `Document` that is passed along says where files are, and gives errors their line or key.
A rule's suffix is the grid that its text may name, such as `:T64,64` in `B3/S23:T64,64`.
"""

import itertools
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any, TypeVar

from cellauto._core.box import Box
from cellauto._core.catagolue import symmetric_soup_size
from cellauto._core.choice import stays_uniform
from cellauto._core.grid import Grid, centring_move, require_inside
from cellauto._core.pattern import Pattern, apgcode_states, deciding_rules, keep_parity
from cellauto._core.rule import DEFAULT_RULE, Rule, is_stochastic, on_many_rows, without_grid
from cellauto._core.soup import parse_state_shares, soup_from_stream
from cellauto._engines.resources import Resources
from cellauto._patterns.conventions import require_states
from cellauto._patterns.loading import load_seed, seed_from_bytes
from cellauto._patterns.seeds import Seed
from cellauto._rules.parsing import parse_rule
from cellauto._simulation.settings import GridSpec, SeedItem, SoupSpec, lists_picture_rows
from cellauto._simulation.simulation import choose_grid, new_simulation, require_one_row, seed_from
from cellauto._support import limits
from cellauto._support.document import Document, as_yaml_types
from cellauto._support.errors import CellautoError, errors_at, errors_in_key
from cellauto._support.fields import as_list

Value = TypeVar("Value")
LoadedPatterns = dict[int, Seed]  # by the item's index in the seed

_DEFAULT_SOUP_SIDE = 256  # along an endless side of the grid


class ResolvedItem(SeedItem):
    """A seed item whose pattern is loaded, or whose soup has its size and its states.

    The two names below go into the digests of stored work, so they cannot change.
    """

    stays: bool = False  # it keeps its own position, rather than being centred on the grid
    fills_grid: bool = False  # it was loaded from a picture that is the size of the grid


@dataclass(frozen=True, slots=True)
class Start:
    """The rules, grid and seed items of a run, with everything loaded and nothing left to choose.

    Several rules run side by side from the same cells. The first is used to make those cells.
    """

    rules: list[Rule]
    grid: Grid | None
    seed: list[ResolvedItem]
    resources: Resources

    def saved_random_seed(self, document: Document) -> int | None:
        """The random seed that the patterns were saved with, or 0. None if no rule needs one."""
        if not any(map(is_stochastic, self.rules)):
            return None
        saved = [item.pattern._random_seed for item in self.seed if item.pattern is not None]
        with document.at("seed"):
            return _sole_value(saved, "random_seed") or 0

    def cells(self, random_seed: int, document: Document) -> Pattern:
        """All the items as one pattern on the grid. Each soup has a random stream of its own."""
        streams = itertools.count()
        parts = []
        for index, item in enumerate(self.seed):
            with document.at("seed", index):
                pattern = item.pattern
                if pattern is None:
                    pattern = _draw_soup(item.soup, self.rules[0], random_seed, next(streams))
                parts.append(self._arrange(pattern, item, random_seed))
        with document.at("seed"):
            return _join(parts, self.grid)

    def _arrange(self, pattern: Pattern, item: ResolvedItem, random_seed: int) -> Pattern:
        """Advance, flip, rotate and place one item's cells."""
        first_rule = self.rules[0]
        if item.pattern is not None and first_rule._definition.has_parity():
            # Moving it must keep the parity of the rule that runs.
            pattern = replace(pattern, _rule=without_grid(first_rule))
        if not pattern.background:
            for rule in self.rules:
                require_states(pattern._plane.store.top_state, rule)
        if item.advance:
            pattern = self._advance(pattern, item, random_seed)
        if item.flip:
            pattern = pattern.flipped(item.flip)
        if item.rotate:
            pattern = pattern.rotated(item.rotate)
        pattern = _move_into_place(pattern, item, self.grid)
        require_one_row(pattern, first_rule)
        if self.grid:
            require_inside(self.grid, pattern.box)
        return pattern

    def _advance(self, pattern: Pattern, item: ResolvedItem, random_seed: int) -> Pattern:
        """Run one item alone for its `advance` generations, which do not count towards its age.

        It runs on the plane, unless it was made for this grid or the rule needs a finite one.
        """
        rule = without_grid(self.rules[0])
        grid = self.grid
        if grid and (pattern.grid == grid or item.fills_grid):
            seed = replace(pattern, grid=grid)
        elif grid and not stays_uniform(rule.form, 0):
            seed = replace(pattern.centred(grid), grid=grid)
        else:
            seed = replace(pattern, grid=choose_grid(rule, None, None))
        sim = new_simulation(
            seed, rule, self.resources.with_fallback_engine(rule, seed.grid), random_seed
        )
        advanced = replace(sim.advance(item.advance).pattern, generation=pattern.generation)
        # Its generation was set back, which under a rule with a parity may need a move of one cell.
        return keep_parity(advanced, seed.grid, generations=-item.advance, dx=0, dy=0)


def start_from_arguments(
    seed: Any, rule: Rule | None, grid: Any, resources: Resources, random_seed: int | None
) -> tuple[Pattern, Rule, int]:
    """The cells, rule and random seed for the arguments of a `Simulation`.

    `seed` is as in an experiment file, or is a `Seed` that has been loaded already.
    """
    document = Document(None, "Simulation")
    with document.at("grid"):
        grid_spec = None if grid is None else GridSpec.checked(grid)
    if isinstance(seed, Seed):
        items = [SeedItem(pattern=seed.pattern)]
        patterns = {0: seed}
    else:
        items = _read_items(seed, document)
        patterns = load_patterns(items, rule, document)
    rule = rule or parse_rule(rule_of_patterns(patterns, document) or DEFAULT_RULE)
    rule._definition.require_accurate()
    start = resolve_start(items, patterns, [rule], grid_spec, resources, document)
    if random_seed is None:
        random_seed = start.saved_random_seed(document) or 0
    return start.cells(random_seed, document), start.rules[0], random_seed


def _read_items(seed: Any, document: Document) -> list[SeedItem]:
    """Check the seed items that were given to a `Simulation`."""
    items = []
    for index, given in enumerate(as_list(as_yaml_types(seed))):
        with document.at("seed", index):
            items.append(SeedItem.checked(given))
    if lists_picture_rows(items):
        raise CellautoError("give the rows of a picture as one text, with a line for each.")
    return items


# Loading


def load_patterns(
    items: Sequence[SeedItem], rule: Rule | None, document: Document
) -> LoadedPatterns:
    """Load the items that are patterns. `rule` is the one that will run, if it is known."""
    if document.piped is not None:
        with errors_at("standard input" if items[0].pattern == "-" else str(items[0].pattern)):
            return {0: seed_from_bytes(document.piped, rule=rule)}
    patterns = {}
    for index, item in enumerate(items):
        with document.at("seed", index, "pattern"):
            if isinstance(item.pattern, str):
                # A path on the command line is relative to where it was typed.
                was_typed = document.is_trusted("seed", index, "pattern")
                folder = Path() if was_typed and os.path.isfile(item.pattern) else document.folder
                patterns[index] = load_seed(item.pattern, folder, rule)
            elif item.pattern is not None:
                patterns[index] = seed_from(item.pattern, rule)
    return patterns


def rule_of_patterns(patterns: LoadedPatterns, document: Document) -> Rule | None:
    """The rule that the patterns name, if any.

    Life counts only if no other rule is named. Two different rules other than Life are an error.
    """
    with document.at("seed"):
        rules = deciding_rules(seed.pattern._rule for seed in patterns.values())
        return _sole_value(rules, "rule")


def _sole_value(values: Iterable[Value | None], key: str) -> Value | None:
    """The one value that the patterns give for a key, ignoring None. Two are an error."""
    distinct = set(values) - {None}
    if len(distinct) > 1:
        listed = " and ".join(sorted(map(str, distinct)))
        raise CellautoError(f"more than one {key} is named: {listed}. Choose one with `{key}`.")
    return next(iter(distinct), None)


# Resolving


def resolve_start(
    items: Sequence[SeedItem],
    patterns: LoadedPatterns,
    rules: list[Rule],
    grid_spec: GridSpec | None,
    resources: Resources,
    document: Document,
) -> Start:
    """Choose the grid, and decide the size of each soup and which patterns are centred."""
    loaded = [seed.pattern for seed in patterns.values()]
    if _needs_many_rows(items, loaded, rules[0], grid_spec):
        rules = list(map(on_many_rows, rules))
    with document.at("grid"):
        is_from_flag = any(place[0] == "grid" for place in document.flags)
        grid = _resolve_grid(grid_spec, rules, loaded, beats_suffix=is_from_flag)
    soup_sizes = _soup_sizes(items, grid, document)
    resolved = []
    for index, item in enumerate(items):
        if index in patterns:
            with document.at("seed", index):
                resolved.append(_resolve_pattern(item, patterns[index], rules[0], grid))
        else:
            resolved.append(_resolve_soup(item, soup_sizes[index], rules[0]))
    return Start(rules, grid, resolved, resources)


def _needs_many_rows(
    items: Sequence[SeedItem], patterns: list[Pattern], rule: Rule, grid_spec: GridSpec | None
) -> bool:
    """Whether a grid, a seed or its place asks for more than the one row of a 1-D world."""
    sizes = [grid_spec and grid_spec.size, *(item.soup.size for item in items)]
    grids = [rule.grid, *(pattern.grid for pattern in patterns)]
    heights = [size[1] for size in sizes if size and len(size) > 1]
    heights += [grid.height for grid in grids if grid]
    heights += [pattern.box.height for pattern in patterns if pattern.box]
    is_placed_off_row = any(item.at and item.at[1] for item in items)  # `at` is (x, y)
    has_quarter_turn = any(item.rotate % 180 for item in items)
    return is_placed_off_row or has_quarter_turn or any(height != 1 for height in heights)


def _resolve_grid(
    spec: GridSpec | None, rules: list[Rule], patterns: list[Pattern], beats_suffix: bool
) -> Grid | None:
    """Make the grid. What the spec leaves out comes from the rule's suffix or the patterns' files.

    A spec that disagrees with the suffix is an error, unless it `beats_suffix`, as a flag does.
    """
    if len({(rule.one_dimensional, rule.grid) for rule in rules}) > 1:
        raise CellautoError("rules side by side must share one grid, and be all 1-D or all 2-D.")
    rule = rules[0]
    inherited = rule.grid or _grid_of_patterns(patterns, spec)
    if spec is None:
        return choose_grid(rule, None, inherited)
    if spec.size is None and inherited is None:
        raise CellautoError("edges need a grid. Give its size too, such as 160x120.")

    base = inherited or Grid(None, None)
    if spec.edges not in (None, base.edges):  # a twist or a shift went with the old edges
        base = Grid(base.width, base.height)
    sides = spec.size or (base.width, base.height)  # a size has one number or two
    width, height = sides[0], sides[-1]
    if rule.one_dimensional and width == height:  # one number was given
        height = 1
    grid = Grid(
        width, height, spec.edges or base.edges, spec.twist or base.twist, spec.shift or base.shift
    )
    return choose_grid(without_grid(rule) if beats_suffix else rule, grid, None)


def _grid_of_patterns(patterns: list[Pattern], spec: GridSpec | None) -> Grid | None:
    """The grid that the patterns' files name. They may disagree if the spec gives a size."""
    grids = {pattern.grid for pattern in patterns} - {None}
    if len(grids) > 1 and spec and spec.size:
        return None
    return _sole_value(grids, "grid")


def _soup_sizes(
    items: Sequence[SeedItem], grid: Grid | None, document: Document
) -> dict[int, tuple[int, int]]:
    """Each soup's width and height, by its index. Their total area must be within the limit."""
    sizes = {}
    total_cells = 0
    for index, item in enumerate(items):
        if item.pattern is not None:
            continue
        with document.at("seed", index):
            width, height = _soup_size(item.soup, grid)
            total_cells += width * height
            limits.GRID_CELLS.check(total_cells)
        sizes[index] = width, height
    return sizes


def _soup_size(soup: SoupSpec, grid: Grid | None) -> tuple[int, int]:
    """The size that a soup asks for, or else the grid's, adjusted to suit its symmetry."""
    if soup.size and None in soup.size:
        raise CellautoError("a soup cannot be endless. Give its width and height.")
    sides = soup.size or ((grid.width, grid.height) if grid else (None, None))
    width, height = sides[0], sides[-1]
    if len(sides) == 1 and grid and grid.height == 1:
        height = 1
    return symmetric_soup_size(
        soup.symmetry, width or _DEFAULT_SOUP_SIDE, height or _DEFAULT_SOUP_SIDE
    )


def _resolve_soup(item: SeedItem, size: tuple[int, int], rule: Rule) -> ResolvedItem:
    """Give a soup its size and, unless it names its own, the states that suit the rule."""
    if item.soup.given & {"states", "shares"}:
        states = item.soup.states
    else:
        states = rule._definition.soup_states() or 2
    return ResolvedItem(**vars(item) | {"soup": item.soup.changed(size=size, states=states)})


def _resolve_pattern(item: SeedItem, seed: Seed, rule: Rule, grid: Grid | None) -> ResolvedItem:
    """Give an item its loaded pattern, and decide whether that keeps its position."""
    if not (item.at or item.rotate % 180):  # it is neither placed nor given a quarter turn
        seed.require_fit(grid)
    has_position = grid is not None and not seed.is_centred_on(grid)
    # A loaded pattern keeps its position only if its file names this grid, or if it is a picture
    # of exactly the grid's size.
    is_picture = has_position and seed.is_loaded and seed.pattern.grid != grid
    # A picture of the whole grid is turned about its live cells, so it loses its position.
    is_turned = bool(item.flip or item.rotate)
    resolved = {
        "pattern": apgcode_states(seed.pattern, rule.form),
        "stays": has_position and not (is_picture and is_turned),
        "fills_grid": is_picture and not is_turned,
    }
    return ResolvedItem(**vars(item) | resolved)


# Making the cells


def soup_box(soup: SoupSpec) -> Box:
    """The rectangle of a soup that has been resolved, and so has a size."""
    return Box.checked((0, 0, *(soup.size or ())))


def _draw_soup(soup: SoupSpec, rule: Rule, random_seed: int, stream: int) -> Pattern:
    """The cells of a resolved soup."""
    box = soup_box(soup)
    shares = []
    if soup.shares is not None:
        with errors_in_key("soup", "shares"):
            shares = parse_state_shares(soup.shares, rule._definition.state_names(), rule.states)
    return soup_from_stream(
        box.width,
        box.height,
        soup.density,
        random_seed,
        soup.states,
        stream,
        shares,
        symmetry=soup.symmetry,
    )


def _move_into_place(pattern: Pattern, item: ResolvedItem, grid: Grid | None) -> Pattern:
    """Move an item to its `at`, or else to the middle of the grid, unless it stays where it is."""
    # A soup that is still as it was drawn is placed by its rectangle, not by its live cells.
    is_fresh_soup = item.pattern is None and not (item.advance or item.flip or item.rotate)
    box = soup_box(item.soup) if is_fresh_soup else pattern.box
    if box is None:
        return pattern
    if item.at:
        x, y = item.at
        return pattern.moved(x - box.x, y - box.y)
    if grid and not item.stays:
        dx, dy = centring_move(grid, box)
        return keep_parity(pattern.moved(dx, dy), grid, generations=0, dx=dx, dy=dy)
    return pattern


def _join(parts: list[Pattern], grid: Grid | None) -> Pattern:
    """Lay each part over those before it. The result has the highest of their generations."""
    generation = max(part.generation for part in parts)
    parts = [keep_parity(part, grid, generation - part.generation, dx=0, dy=0) for part in parts]
    # The run's rule is chosen already, so the rules that the parts came with must not clash here.
    cells = reduce(or_, (replace(part, _rule=None) for part in parts))
    last_rule = next((part._rule for part in reversed(parts) if part._rule), None)
    return replace(cells, _rule=last_rule, grid=grid, generation=generation)
