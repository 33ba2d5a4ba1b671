"""From an experiment's settings to its simulations."""

import itertools
import os
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import TypeVar

from cellauto._core.box import Box
from cellauto._core.catagolue import fitted_size, made_symmetric
from cellauto._core.choice import stays_uniform
from cellauto._core.code_numbers import is_renumbered
from cellauto._core.grid import Grid, centring, require_inside
from cellauto._core.pattern import Pattern, apgcode_states, deciding_rules, keep_parity
from cellauto._core.rule import DEFAULT_RULE, Rule, is_stochastic, on_many_rows, without_grid
from cellauto._core.soup import listed_shares, soup_from_stream
from cellauto._engines.resources import Resources
from cellauto._jobs.run.model import Experiment, GridSpec, SeedItem, SoupSpec
from cellauto._patterns.conventions import require_states
from cellauto._patterns.loading import load_seed, seed_from_bytes
from cellauto._patterns.seeds import Seed
from cellauto._rules.mappings import only_adjusts
from cellauto._rules.parsing import name_for, resolve_rule
from cellauto._simulation.simulation import (
    Simulation,
    grid_for,
    require_one_row,
    require_suited,
    seed_from,
    simulate,
)
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, errors_at, errors_in_key
from cellauto._support.registry import ENGINES

Shared = TypeVar("Shared")

_SOUP_SIDE = 256


class ResolvedItem(SeedItem):
    """A seed item whose pattern is loaded, or whose soup has its size and its states."""

    stays: bool = False  # where it is, rather than going to the middle of the grid
    fills_grid: bool = False  # it is a picture of the whole grid


@dataclass(frozen=True, slots=True)
class Assembly:
    """An experiment with its rules, grid and seed resolved. It needs no files."""

    experiment: Experiment
    resources: Resources
    rules: list[Rule]
    names: list[str]  # of the rules, as the user knows them
    grid: Grid | None
    seed: list[ResolvedItem]

    @property
    def placed(self) -> bool:
        """Whether the seed is patterns alone, on a grid that is not their own."""
        return self.grid is not None and all(
            item.pattern and not item.stays and not item.pattern.grid for item in self.seed
        )

    def resolved(self) -> Experiment:
        """The experiment with its rules, grid and patterns loaded."""
        return self.experiment.changed(
            rule=self.rules, rules=None, neighbourhood=None, grid=self.grid, seed=self.seed
        )

    def simulations(self, random_seed: int, document: Document | None = None) -> list[Simulation]:
        """One for each rule."""
        experiment, rules, grid = self.experiment, self.rules, self.grid
        document = document or Document(None)
        streams = itertools.count()
        items = []
        for index, item in enumerate(self.seed):
            with document.at("seed", index):
                pattern = item.pattern or _drawn(item.soup, rules[0], random_seed, next(streams))
                items.append(_placed(pattern, item, rules, grid, self.resources, random_seed))
        with document.at("seed"):
            latest = max(item.generation for item in items)
            items = [keep_parity(item, grid, latest - item.generation, 0, 0) for item in items]
            # The experiment's rule is chosen already, whatever rules the patterns came with.
            cells = reduce(or_, (replace(item, _rule=None) for item in items))
            own_rule = next(filter(None, (each._rule for each in reversed(items))), None)
            seed = replace(cells, _rule=own_rule, grid=grid, generation=latest)
        with document.at("grid" if experiment.grid else "rules" if experiment.rules else "rule"):
            for rule in rules:
                require_suited(rule, grid, seed.background)
        with document.at("engine"):
            return [simulate(seed, without_grid(r), self.resources, random_seed) for r in rules]


def assembled(experiment: Experiment, document: Document, resources: Resources) -> Assembly:
    resources = replace(resources, engine=experiment.engine)
    with document.at("neighbourhood"):
        shape = experiment.neighbourhood.made() if experiment.neighbourhood else None
    adjustments = experiment.rule if only_adjusts(experiment.rule) else {}
    given = (
        [experiment.rule]
        if experiment.rule is not None
        else [p.rule for p in experiment.rules or []]
    )
    given = [] if adjustments else given
    with document.at("engine"):
        ENGINES.get(resources.engine)
    rules = []
    for index, text in enumerate(given):
        with document.at("rules", index) if experiment.rules else document.at("rule"):
            rules.append(resolve_rule(text, shape, document.folder))
    seeds = _loaded(experiment.seed, document, rules[0] if rules else None)
    loaded = {index: seed.pattern for index, seed in seeds.items()}
    if not rules:
        with document.at("seed"):
            own = _agreed(set(deciding_rules(each._rule for each in loaded.values())), "rule")
        with document.at("neighbourhood"):
            rule = resolve_rule(own or DEFAULT_RULE, shape)
        with document.at("rule"):
            rules = [resolve_rule({"name": rule, **adjustments})]
    for index, rule in enumerate(rules):
        with document.at("rules", index) if experiment.rules else document.at("rule"):
            rule._definition.require_accurate()
    if _has_many_rows(experiment, rules[0], loaded):
        rules = list(map(on_many_rows, rules))
    with document.at("grid"):
        flagged = any(place[0] == "grid" for place in document.flags)
        grid = _grid(experiment.grid, rules, list(loaded.values()), flagged)
    seed = _resolved_seed(experiment.seed, seeds, rules[0], grid, document)
    if "random_seed" not in experiment.given and any(map(is_stochastic, rules)):
        with document.at("seed"):
            own_seed = _agreed({each._random_seed for each in loaded.values()}, "random_seed")
        experiment = experiment.changed(random_seed=own_seed or 0)
    names = [name_for(rule, None if shape else text) for rule, text in zip(rules, given or [None])]
    return Assembly(experiment, resources, rules, names, grid, seed)


def worlds_of(
    experiment: Experiment, document: Document, resources: Resources
) -> tuple[list[Assembly], list[Simulation]]:
    """The assemblies of an experiment's panels, and a simulation for each panel.

    They share one assembly, unless they start from different cells or leave the rule to a seed.
    """
    panels = experiment.rules or []
    apart = [_alone(experiment, document, index) for index in range(len(panels))]
    parts = [(experiment, document)]
    if any(panel.seed or panel.rule is None for panel in panels):
        parts = apart
    assemblies = [assembled(own, its, resources) for own, its in parts]
    if len(set(map(_way_of_reading, assemblies[0].rules))) > 1:
        each_alone = [assembled(own, its, resources) for own, its in apart]
        if any(_patterns_in(each) != _patterns_in(assemblies[0]) for each in each_alone):
            parts = apart
            assemblies = each_alone
    simulations = []
    for assembly, (_, its_document) in zip(assemblies, parts):
        simulations += assembly.simulations(assembly.experiment.random_seed, its_document)
    return assemblies, simulations


def _way_of_reading(rule: Rule) -> tuple[bool, int]:
    """What of a rule decides the states of an array of floats, or of an apgcode."""
    return rule._definition.has_values(), rule.states if is_renumbered(rule.form) else 0


def _patterns_in(assembly: Assembly) -> list[Pattern | None]:
    return [item.pattern for item in assembly.seed]


def _alone(experiment: Experiment, document: Document, index: int) -> tuple[Experiment, Document]:
    """One panel as an experiment of its own, whose mistakes have the panel's lines."""
    panel, place = (experiment.rules or [])[index], ("rules", index)
    replaced = {"rule", "seed"} if panel.seed else {"rule"}
    lines = {at: n for at, n in document.lines.items() if not replaced & set(at[:1])}
    lines |= {("rule",): document.lines[place]} if place in document.lines else {}
    lines |= {at[2:]: n for at, n in document.lines.items() if at[:2] == place and at[2:]}
    own = experiment.changed(rule=panel.rule, rules=None, seed=panel.seed or experiment.seed)
    return own, replace(document, lines=lines, piped=None if panel.seed else document.piped)


def _resolved_seed(
    items: list[SeedItem],
    seeds: dict[int, Seed],
    rule: Rule,
    grid: Grid | None,
    document: Document,
) -> list[ResolvedItem]:
    frames = _soup_frames(items, document, grid)
    resolved = []
    for index, item in enumerate(items):
        settings = dict(vars(item))
        if seed := seeds.get(index):
            with document.at("seed", index):
                if not (item.at or item.rotate % 180):
                    seed.require_fit(grid)
                settings["pattern"] = apgcode_states(seed.pattern, rule.form)
            stays = grid is not None and not seed.is_centred_on(grid)
            is_picture = stays and seed.is_loaded and seed.pattern.grid != grid
            is_turned = bool(
                item.flip or item.rotate
            )  # about its live cells, so it loses its place
            settings["stays"] = stays and not (is_picture and is_turned)
            settings["fills_grid"] = is_picture and not is_turned
        else:
            chosen = item.soup.given & {"states", "shares"}
            states = item.soup.states if chosen else rule._definition.soup_states() or 2
            settings["soup"] = item.soup.changed(size=frames[index][2:], states=states)
        resolved.append(ResolvedItem(**settings))
    return resolved


def frame_of(soup: SoupSpec) -> Box:
    """The rectangle of a soup that has been resolved."""
    return Box.checked((0, 0, *(soup.size or ())))


def _drawn(soup: SoupSpec, rule: Rule, random_seed: int, stream: int) -> Pattern:
    frame = frame_of(soup)
    shares = _shares(soup, rule)
    pattern = soup_from_stream(
        frame.width, frame.height, soup.density, random_seed, soup.states, stream, shares
    )
    if soup.symmetry == "C1":
        return pattern
    return Pattern.from_array(made_symmetric(pattern.to_array(frame), soup.symmetry))


def _shares(soup: SoupSpec, rule: Rule) -> list[float]:
    with errors_in_key("soup", "shares"):
        return (
            []
            if soup.shares is None
            else listed_shares(soup.shares, rule._definition.state_names(), rule.states)
        )


def _loaded(items: list[SeedItem], document: Document, rule: Rule | None) -> dict[int, Seed]:
    """The items that are patterns, by their place in the list."""
    if document.piped is not None:
        with errors_at("standard input" if items[0].pattern == "-" else str(items[0].pattern)):
            return {0: seed_from_bytes(document.piped, rule=rule)}
    seeds = {}
    for index, item in enumerate(items):
        with document.at("seed", index, "pattern"):
            if isinstance(item.pattern, str):
                typed = document.is_trusted("seed", index, "pattern")
                folder = Path() if typed and os.path.isfile(item.pattern) else document.folder
                seeds[index] = load_seed(item.pattern, folder, rule)
            elif item.pattern is not None:
                seeds[index] = seed_from(item.pattern, rule)
    return seeds


def _has_many_rows(experiment: Experiment, rule: Rule, loaded: dict[int, Pattern]) -> bool:
    """Whether a grid, a seed or its place asks for more than the one row of a 1-D world."""
    sizes = [experiment.grid and experiment.grid.size, *(i.soup.size for i in experiment.seed)]
    grids = [rule.grid, *(pattern.grid for pattern in loaded.values())]
    heights = [
        *(size[1] for size in sizes if size and size[1:]),
        *(grid.height for grid in grids if grid),
        *(pattern.box.height for pattern in loaded.values() if pattern.box),
    ]
    moved = any((item.at and item.at[1]) or item.rotate % 180 for item in experiment.seed)
    return moved or any(height != 1 for height in heights)


def _agreed(values: set[Shared | None], key: str) -> Shared | None:
    if len(found := values - {None}) > 1:
        listed = " and ".join(sorted(map(str, found)))
        raise CellautoError(f"more than one {key} is named: {listed}. Choose one with `{key}`.")
    return next(iter(found), None)


def _grid(
    spec: GridSpec | None, rules: list[Rule], patterns: list[Pattern], flagged: bool
) -> Grid | None:
    """What the spec leaves out comes from the rule's suffix or the pattern's file."""
    if len({(rule.one_dimensional, rule.grid) for rule in rules}) > 1:
        raise CellautoError("rules side by side must share one grid, and be all 1-D or all 2-D.")
    rule, own = rules[0], rules[0].grid
    if own is None:
        grids = {pattern.grid for pattern in patterns} - {None}
        own = None if spec and spec.size and len(grids) > 1 else _agreed(grids, "grid")
    if spec is None:
        return grid_for(rule, None, own)
    if spec.size is None and own is None:
        raise CellautoError("edges need a grid. Give its size too, such as 160x120.")
    base = own or Grid(None, None)
    if spec.edges not in (None, base.edges):
        base = Grid(base.width, base.height)
    sides = spec.size or (base.width, base.height)
    width, height = sides[0], sides[-1]
    if rule.one_dimensional and width == height:  # one number was given
        height = 1
    asked = Grid(
        width, height, spec.edges or base.edges, spec.twist or base.twist, spec.shift or base.shift
    )
    return grid_for(without_grid(rule) if flagged else rule, asked, None)


def _soup_frames(items: list[SeedItem], document: Document, grid: Grid | None) -> dict[int, Box]:
    """Each soup's rectangle, by its place in the list. All are checked before any is drawn."""
    frames, cells, one_row = {}, 0, grid is not None and grid.height == 1
    for index, item in enumerate(items):
        if item.pattern is None:
            with document.at("seed", index):
                size = item.soup.size
                if size and None in size:
                    raise CellautoError("a soup cannot be endless. Give its width and height.")
                sides = size or ((grid.width, grid.height) if grid else (None,))
                height = 1 if one_row and len(sides) == 1 else sides[-1]
                asked = sides[0] or _SOUP_SIDE, height or _SOUP_SIDE
                frames[index] = Box(0, 0, *fitted_size(item.soup.symmetry, *asked))
                limits.SYMMETRIC_CELLS.check(frames[index].area * (item.soup.symmetry != "C1"))
                limits.GRID_CELLS.check(cells := cells + frames[index].area)
    return frames


def _placed(
    pattern: Pattern,
    item: ResolvedItem,
    rules: list[Rule],
    grid: Grid | None,
    resources: Resources,
    random_seed: int,
) -> Pattern:
    """An item's cells, advanced, turned and put in their place."""
    # A soup that stays as it was drawn is placed by its rectangle, not by its live cells.
    frame = None if item.pattern else frame_of(item.soup)
    at_home = grid is not None and (pattern.grid == grid or item.fills_grid)
    if (
        rules[0]._definition.has_parity() and not frame
    ):  # moving it must keep the parity of the rule that runs
        pattern = replace(pattern, _rule=without_grid(rules[0]))
    for rule in rules if not pattern.background else ():
        require_states(pattern._plane.store.top_state, rule)
    if item.advance:
        rule = without_grid(rules[0])
        alone = replace(pattern, grid=grid if at_home else grid_for(rule, None, None))
        if grid and not (at_home or stays_uniform(rule.form, 0)):  # it cannot run on the plane
            alone = replace(pattern.centred(grid), grid=grid)
        sim = simulate(alone, rule, resources.able_to_run(rule, alone.grid), random_seed)
        pattern = replace(sim.advance(item.advance).pattern, generation=pattern.generation)
        pattern = keep_parity(pattern, alone.grid, -item.advance, 0, 0)
    if item.flip:
        pattern = pattern.flipped(item.flip)
    if item.rotate:
        pattern = pattern.rotated(item.rotate)
    if item.advance or item.flip or item.rotate:
        frame = None
    if box := frame or pattern.box:
        if item.at:
            pattern = pattern.moved(item.at[0] - box.x, item.at[1] - box.y)
        elif grid and not item.stays:
            dx, dy = centring(grid, box)
            pattern = keep_parity(pattern.moved(dx, dy), grid, 0, dx, dy)
    require_one_row(pattern, rules[0])
    if grid:
        require_inside(grid, pattern.box)
    return pattern
