"""Films of classified rules, made by running each rule's first soup again.

`SideBySide` is the source of such a film's patterns. It has a panel for each rule. In the
"butterfly" view it has a row of three for each: the soup, its twin, and where they differ.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.soups import start_worlds, twin_soups
from cellauto._analysis.classify.verdicts import Classification, classification_data
from cellauto._core.box import Cells
from cellauto._core.grid import Grid
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._engines.resources import Resources
from cellauto._outputs.options import Output
from cellauto._outputs.render.camera import View
from cellauto._outputs.render.space_time import SpaceTime
from cellauto._patterns.packing import Packed
from cellauto._reports.style import shortened
from cellauto._simulation.sources import PatternSource
from cellauto._support.threads import usable_cores

FILM_GENERATIONS = 300
_BUTTERFLY_CAPTIONS = "its twin, a few cells flipped", "where they differ"
_BUTTERFLY_PANEL = 420  # pixels
_SMALL_BUTTERFLY_PANEL = 280  # keeps more than two rows of square panels on the screen


class ComparedRule(NamedTuple):
    """A rule to be shown, with what is needed to run its first soup again."""

    rule: Rule
    settings: Settings
    resources: Resources
    caption: str = ""


class TwinSoup:
    """A new run of a rule's first soup and its twin, with the very cells that were measured.

    Given a `diagram_side`, a 1-D world is shown as a square of its space-time diagram.
    """

    def __init__(self, compared: ComparedRule, generations: int, diagram_side: int | None) -> None:
        rule = compared.rule
        settings = compared.settings
        pair = twin_soups(rule, settings)[:, 0]  # the first soup and its twin, as [2, y, x]
        settings = replace(settings, generations=max(generations, settings.generations))
        soup_numbers = [0, 0]  # so that both get the same random numbers under a stochastic rule
        self._batch = start_worlds([rule], settings, compared.resources, pair, soup_numbers)
        self._generation = 0
        self._diagrams = []
        if diagram_side and rule.one_dimensional:
            self._diagrams = [SpaceTime(View(0, 0, diagram_side, diagram_side)) for _ in pair]
            self._extend_diagrams()

    def move_to(self, generation: int) -> None:
        """Run on to this generation."""
        steps = generation - self._generation
        self._generation = generation
        if not self._diagrams:
            self._batch.step(steps)
            return
        for _ in range(steps):
            self._batch.step(1)
            self._extend_diagrams()

    def cells(self) -> Sequence[Cells]:
        """The cells to show now: the soup's, and then its twin's."""
        if self._diagrams:
            return [diagram.rows() for diagram in self._diagrams]
        return list(self._batch.frame().cells)

    def _extend_diagrams(self) -> None:
        for diagram, row in zip(self._diagrams, self._batch.frame().cells):
            diagram.add(Pattern.from_array(row))


@dataclass
class SideBySide(PatternSource):
    """The first soups of several rules, running in step, in panels of one size."""

    rules: Sequence[ComparedRule]
    butterfly: bool = False
    stored_recipe: Packed | None = None
    applied_options = frozenset({"view"})

    def __post_init__(self) -> None:
        rules_2d = [compared for compared in self.rules if not compared.rule.one_dimensional]
        side = max(compared.settings.size or 0 for compared in rules_2d or self.rules)
        self._panel_size = side, side if rules_2d else 1
        # Beside 2-D worlds, a 1-D world is shown as a space-time diagram of their size.
        diagram_side = side if rules_2d else None
        self._soups = [TwinSoup(rule, self.generations, diagram_side) for rule in self.rules]
        self._moment = 0

        further_captions = _BUTTERFLY_CAPTIONS if self.butterfly else ()
        self.captions = []
        for compared in self.rules:
            self.captions += [compared.caption, *further_captions]
        self.columns = 3 if self.butterfly else None
        self.threads = self.rules[0].resources.threads or usable_cores()
        super().__post_init__()

    def move_to(self, moment: int) -> Iterator[int]:
        for soup in self._soups:
            soup.move_to(moment)
        self._moment = moment
        yield moment

    def patterns(self) -> list[Pattern]:
        patterns = []
        for compared, soup in zip(self.rules, self._soups):
            world, twin = soup.cells()
            panels = [world, twin, world != twin] if self.butterfly else [world]
            patterns += [self._centred_in_panel(cells, compared.rule) for cells in panels]
        return patterns

    def recipe(self) -> Packed | None:
        return self.stored_recipe

    def _centred_in_panel(self, cells: Cells, rule: Rule) -> Pattern:
        """Centre cells on the largest torus, so that every rule is shown at the same scale."""
        height, width = cells.shape
        panel_width, panel_height = self._panel_size
        dx, dy = (panel_width - width) // 2, (panel_height - height) // 2
        pattern = Pattern.from_array(cells).moved(dx, dy)
        return replace(pattern, _rule=rule, grid=Grid(*self._panel_size), generation=self._moment)


def comparison_film(
    results: Sequence[Classification],
    output: Output,
    generations: int,
    recipe: Packed | None = None,
) -> tuple[PatternSource, Output]:
    """The source for a film of a comparison, and the output with a size that suits its view."""
    rules = []
    for result in results:
        data = classification_data(result)
        caption = f"{shortened(result.name)}: {result.verdict}"
        rules.append(ComparedRule(data.rule, result.settings, data.resources, caption))
    butterfly = output.view == "butterfly"
    if butterfly and not output.size:
        is_tall = len(rules) > 2 and not all(compared.rule.one_dimensional for compared in rules)
        output = output.changed(size=_SMALL_BUTTERFLY_PANEL if is_tall else _BUTTERFLY_PANEL)
    return SideBySide(rules, butterfly, recipe, generations=generations), output
