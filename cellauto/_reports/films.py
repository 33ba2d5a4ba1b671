"""Rules side by side, or each beside its twin and their difference, as a source of patterns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.soups import start_worlds, twin_soups
from cellauto._analysis.classify.verdicts import Classification, data_of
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
_BUTTERFLY_PANEL, _SMALL_BUTTERFLY_PANEL = 420, 280  # pixels; the second keeps many rows on screen


class ComparedRule(NamedTuple):
    """A rule's first soup, run again to be looked at."""

    rule: Rule
    settings: Settings
    resources: Resources
    caption: str = ""


class TwinSoup:
    """The very worlds that were measured.

    Given a `square` side, a 1-D world is shown as that much of its space-time diagram.
    """

    def __init__(self, panel: ComparedRule, generations: int, square: int | None) -> None:
        pair = twin_soups(panel.rule, panel.settings)[:, 0]
        settings = replace(panel.settings, generations=max(generations, panel.settings.generations))
        self._batch = start_worlds([panel.rule], settings, panel.resources, pair, [0, 0])
        self._now = 0
        self._diagrams = []
        if square and panel.rule.one_dimensional:
            self._diagrams = [SpaceTime(View(0, 0, square, square)) for _ in pair]
            self._note_rows()

    def move_to(self, generation: int) -> None:
        gap, self._now = generation - self._now, generation
        for step in [1] * gap if self._diagrams else [gap]:
            self._batch.step(step)
            self._note_rows()

    def _note_rows(self) -> None:
        for diagram, row in zip(self._diagrams, self._batch.frame().cells):
            diagram.add(Pattern.from_array(row))

    def cells(self) -> Sequence[Cells]:
        """The world and its twin."""
        return [diagram.rows() for diagram in self._diagrams] or list(self._batch.frame().cells)


@dataclass
class SideBySide(PatternSource):
    panels: Sequence[ComparedRule]
    butterfly: bool = False
    made_by: Packed | None = None
    accepts = frozenset({"view"})

    def __post_init__(self) -> None:
        sides = {p.settings.size or 0 for p in self.panels if not p.rule.one_dimensional}
        square = max(sides, default=None)  # beside 2-D worlds, a ring is cut to their size
        self._soups = [TwinSoup(panel, self.generations, square) for panel in self.panels]
        self._size = square or max(p.settings.size or 0 for p in self.panels), square or 1
        beside = ["its twin, a few cells flipped", "where they differ"] * self.butterfly
        self.captions = [line for panel in self.panels for line in (panel.caption, *beside)]
        self.columns, self._moment = 3 if beside else None, 0
        self.threads = self.panels[0].resources.threads or usable_cores()
        super().__post_init__()

    def move_to(self, moment: int) -> Iterator[int]:
        for soup in self._soups:
            soup.move_to(moment)
        self._moment = moment
        yield moment

    def patterns(self) -> list[Pattern]:
        return [
            self._centred(cells, panel.rule)
            for panel, (world, twin) in zip(self.panels, map(TwinSoup.cells, self._soups))
            for cells in ((world, twin, world != twin) if self.butterfly else (world,))
        ]

    def _centred(self, cells: Cells, rule: Rule) -> Pattern:
        """A small torus keeps its scale beside the larger one of a rule of longer range."""
        dx, dy = ((whole - own) // 2 for whole, own in zip(self._size, cells.shape[::-1]))
        pattern = Pattern.from_array(cells).moved(dx, dy)
        return replace(pattern, _rule=rule, grid=Grid(*self._size), generation=self._moment)

    def recipe(self) -> Packed | None:
        return self.made_by


def comparison_film(
    results: Sequence[Classification],
    output: Output,
    generations: int,
    recipe: Packed | None = None,
) -> tuple[PatternSource, Output]:
    """The source, and the output with a size that suits it."""
    panels = [
        ComparedRule(trial.rule, r.settings, trial.resources, f"{shortened(r.name)}: {r.verdict}")
        for r, trial in zip(results, map(data_of, results))
    ]
    if (butterfly := output.view == "butterfly") and not output.size:
        small = len(panels) > 2 and not all(panel.rule.one_dimensional for panel in panels)
        size = _SMALL_BUTTERFLY_PANEL if small else _BUTTERFLY_PANEL
        output = output.changed(size=size)
    return SideBySide(panels, butterfly, recipe, generations=generations), output
