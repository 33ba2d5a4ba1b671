"""The base of every sink that draws cells, whether as a film or as a still.

A frame has a panel for each world. A sheet, which is a still of several generations side by side,
has a panel for each world and chosen generation. Each world has a `Scene`, which draws its panel. A
`Layout` places the panels, any text, and any inset, which is a plot of a measure beside them.

The sink asks for more generations than it draws. Colours by age, the fading trails of dead cells,
and space-time diagrams all depend on the generations in between, so the scenes observe those too.

A scene's `frame` is its view. There `scale` is pixels a cell, and `zoom` is cells a pixel when
zoomed out. `options.frame` is something else: the picture's exact size, if the user gave one.
"""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._core.lattices import SQUARE
from cellauto._core.palettes import AGES, parse_palette
from cellauto._core.pattern import Pattern
from cellauto._outputs.options import Output
from cellauto._outputs.render.canvas import Canvas
from cellauto._outputs.render.framing import SceneBuilder, require_compatible
from cellauto._outputs.render.inset import Inset
from cellauto._outputs.render.layout import FrameContents
from cellauto._outputs.render.legend import legend_of
from cellauto._outputs.render.lettering import warn_of_missing_glyphs
from cellauto._outputs.render.painter import ColourTable, Painter
from cellauto._outputs.render.scenes import Scene
from cellauto._outputs.sink import Extent, Listener, Sink, Take
from cellauto._support import limits
from cellauto._support.errors import errors_in_key, warn

_ROW_PIXELS = 1200  # shared among a row of panels, when no `size` is given
# The most panels that go in a single row. More are arranged in about a square.
_MAX_COLUMNS = 3
_MAX_SHEET_COLUMNS = 6
_SCALE_EXPONENT = 0.6  # a file's scale goes roughly as this power of its bytes


class FilmSink(Sink):
    """Draws frames as indices into the colours of `table`. A subclass defines `write`.

    One that writes shapes and not pixels overrides `draw_panel` and `show` instead.
    """

    is_still = False  # whether there is only one frame
    even_scale = False  # whether the format looks best at an even number of pixels a cell

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        options = take.options
        self.options = options
        self.source = take._source
        require_compatible(options, self.source, take.generations)

        self.table = ColourTable()
        self._palette = parse_palette(options.palette)
        self._painters = self._make_painters()
        self._inset: Inset | None = None
        if options.inset:
            with errors_in_key("inset"):
                self._inset = Inset(options.inset, self.source, take.generations)
        self._contents = self._make_contents()
        columns = self._contents.columns or 1
        if columns > 1 and not options.size:
            self.options = options.changed(size=_ROW_PIXELS // columns)

        self.scenes: list[Scene] = []
        self._canvas: Canvas | None = None
        self._sheet_panels: dict[int, list[Any]] = {}  # each world's panel, by moment
        self._row_gap = 1  # generations between the rows of a space-time diagram
        # A frame's colours depend on this many generations before it.
        self._colour_history = max(options.trail, AGES if self._palette.by_age else 0)

    def _make_painters(self) -> list[Painter]:
        """A painter for each world. They share one table of colours."""
        palette = self._palette
        rules = [seed._rule for seed in self.take.seeds]
        state_counts = [rule.states if rule else self.source.top_state + 1 for rule in rules]
        with errors_in_key("palette"):
            palette.require_fits(list(zip(state_counts, rules)))
        painters = []
        for seed, rule, states in zip(self.take.seeds, rules, state_counts):
            # A row for each state: red, green, blue and opacity.
            colours = np.c_[palette.for_states(states, rule), palette.opacities(states, rule)]
            painters.append(
                Painter(self.table, colours, palette.by_age, self.options.grid_lines, seed.grid)
            )
        return painters

    def _make_contents(self) -> FrameContents:
        options = self.options
        titles = self._panel_titles()
        legend = []
        if options.legend:
            legend = legend_of(self.take.seeds, self._painters, self._palette.by_age)
        longest_label = ""
        if options.label and not options.sheet:  # a sheet's titles give the generations already
            longest_label = _label(self.source.last_generation)
        self.check_text([*titles, options.caption, *(name for name, _ in legend)])
        return FrameContents(
            frame=options.frame,
            titles=titles,
            columns=self._column_count(len(titles)),
            caption=options.caption,
            legend=legend,
            label=longest_label,
            has_inset=self._inset is not None,
        )

    def _panel_titles(self) -> list[str]:
        captions = list(self.take.captions) or [""]
        sheet = self.options.sheet
        if not sheet:
            return captions
        limits.PANELS.check(len(sheet) * len(self.take.seeds))
        titles = []
        for caption, seed in zip(captions, self.take.seeds):
            for moment in sheet:
                generation = seed.generation + moment
                titles.append(f"{caption}, {generation:,}" if caption else _label(generation))
        return titles

    def _column_count(self, panels: int) -> int | None:
        """How many panels go in a row. None leaves that to be fitted to an exact frame."""
        sheet = self.options.sheet
        if sheet and len(self.take.seeds) > 1:  # a row for each world
            return len(sheet)
        if not sheet and self.source.columns:
            return self.source.columns
        if self.options.frame:
            return None
        max_columns = _MAX_SHEET_COLUMNS if sheet else _MAX_COLUMNS
        return panels if panels <= max_columns else math.ceil(panels**0.5)

    def check_text(self, texts: Sequence[str]) -> None:
        """Warn of any text that the picture cannot show."""
        warn_of_missing_glyphs(texts)

    def _has_fixed_window(self) -> bool:
        """Whether the part of the world to show is known without running it."""
        window = self.options.window
        if isinstance(window, Box) or self.source.loop:
            return True
        return window is None and all(seed.grid and seed.grid.finite for seed in self.take.seeds)

    def _waits_for_last_generation(self) -> bool:
        """Whether this is a still of the last generation alone, which then sets the window."""
        shows_past = self.source.one_row or self._colour_history or self.options.sheet
        return self.is_still and not shows_past and not self._has_fixed_window()

    def preview_listeners(self) -> Sequence[Listener]:
        return [self._inset.recorder] if self._inset else []

    def needs_run_extent(self) -> bool:
        if self._has_fixed_window():
            return False
        return self.options.window == "fit" or not self._waits_for_last_generation()

    def prepare_for_run(self, extent: Extent) -> None:
        self._extent = extent
        if not self._waits_for_last_generation():
            self._set_up_scenes()
        elif self.options.frame:
            self._contents.require_room()
        self._coming_moments = self.moments()
        self._coming_frames = iter(self._frame_moments())
        self._next_frame = next(self._coming_frames, None)

    def _frame_moments(self) -> Iterable[int]:
        """The moments that are drawn."""
        end = self.take.generations
        if self.source.loop:
            return range(self.source.loop.first, end + 1, self.options.every)
        if self.is_still and not self.options.sheet:
            return [end]
        return self.options.moments(end)

    def _observed_moments(self) -> Iterator[int]:
        """The moments that affect later frames, whether or not they are drawn."""
        if self.source.one_row:
            yield from range(0, self.take.generations + 1, self._row_gap)
        elif self._colour_history:
            for before, frame in itertools.pairwise(itertools.chain([0], self._frame_moments())):
                yield from range(max(before, frame - self._colour_history), frame)

    def moments(self) -> Iterator[int]:
        merged = heapq.merge(self._frame_moments(), self._observed_moments())
        return (moment for moment, _ in itertools.groupby(merged))  # without repeats

    def add(self, patterns: Sequence[Pattern]) -> None:
        if not self.scenes:
            self._fit_scenes_to_last_generation(patterns)
        moment = next(self._coming_moments)
        if moment % self._row_gap == 0:
            for scene, pattern in zip(self.scenes, patterns):
                scene.observe(pattern)
        if moment != self._next_frame:
            return
        self._next_frame = next(self._coming_frames, None)
        panels = list(map(self.draw_panel, self.scenes, patterns))
        if sheet := self.options.sheet:
            self._sheet_panels[moment] = panels
            if self._next_frame is not None:  # a sheet is shown only once it has all its panels
                return
            worlds = range(len(panels))
            panels = [self._sheet_panels[shown][world] for world in worlds for shown in sheet]
        self.show(panels, _label(max(pattern.generation for pattern in patterns)), moment)

    def _fit_scenes_to_last_generation(self, patterns: Sequence[Pattern]) -> None:
        if self.options.window != "fit":  # `fit` has the extent of the whole run already
            for pattern in patterns:
                bounds = self.options.lattice_of(pattern).bounds(pattern)
                self._extent = self._extent.including(bounds)
        self._set_up_scenes()

    def _set_up_scenes(self) -> None:
        """Make each world's scene, and lay out the frame. The extent must be known."""
        builder = SceneBuilder(
            self.options,
            self.source,
            self.take.generations,
            self._extent,
            self._contents,
            self.is_still,
            self.even_scale,
        )
        self.scenes = [
            builder.scene(world, painter) for world, painter in enumerate(self._painters)
        ]
        if self.source.one_row:
            every = self.options.every if self.is_still else 1
            self._row_gap = every * self.scenes[0].frame.zoom
        self.check_scenes()
        if not self.needs_layout():
            return
        panels_a_world = len(self.options.sheet) or 1
        sizes = [(scene.frame.width, scene.frame.height) for scene in self.scenes]
        self.layout = self._contents.lay_out(
            [size for size in sizes for _ in range(panels_a_world)]
        )
        self._canvas = Canvas(self.layout, self._painters[0])
        if self._inset and self.layout.inset:
            self._inset.draw(self.layout.inset, self.layout.inset_font_size, self._painters[0])

    def check_scenes(self) -> None:
        """Refuse scenes that cannot be drawn, or warn of them."""
        hides_states = any(
            scene.frame.zoom > 1 and len(scene.painter.state_indices) > 2 for scene in self.scenes
        )
        if hides_states and self.options.legend:
            warn("A pixel holds several cells, so the states are not told apart. Raise `size`.")

    def needs_layout(self) -> bool:
        """Whether a frame is more than one bare panel."""
        contents = self._contents
        return bool(contents.frame) or contents.has_text or len(contents.titles) > 1

    def draw_panel(self, scene: Scene, pattern: Pattern) -> Any:
        """Draw one world, in the form that `show` takes."""
        return scene.draw(pattern)

    def show(self, panels: list[Any], label: str, moment: int) -> None:
        """Put one frame together from its panels, and write it."""
        if self._canvas is None:
            self.write(panels[0])
            return
        inset = self._inset.image_at(moment) if self._inset else None
        self.write(self._canvas.frame(panels, label, inset))

    def write(self, frame: Cells) -> None:
        """Write one frame, whose pixels are indices into `table`."""
        raise NotImplementedError

    def options_to_shrink(self, share: float) -> Output | None:
        """Lower the scale while that can be done, and then show fewer generations."""
        options = self.take.options
        views = [scene.frame for scene in self.scenes]
        least_scale = 1 if all(view.lattice == SQUARE for view in views) else 2
        scale = min(view.scale for view in views)
        can_scale_down = scale > least_scale
        smaller_scale = max(least_scale, min(int(scale * share**_SCALE_EXPONENT), scale - 1))
        if can_scale_down and not options.frame:
            return options.changed(scale=smaller_scale)
        if can_scale_down and not options.scale:
            # In an exact frame, a world of less than half the size would look lost.
            return options.changed(scale=max(smaller_scale, (scale + 1) // 2))
        every = None if self.is_still else self._longer_gap(share)
        if every:
            return options.changed(every=every)
        return options.changed(scale=smaller_scale) if can_scale_down else None

    def _longer_gap(self, share: float) -> int | None:
        """A larger `every` that keeps about this share of the frames, if there is one."""
        every = self.options.every
        target_gap = max(math.ceil(every / share), every + 1)
        if loop := self.source.loop:
            # A seamless loop needs two frames at least, and the same gap where it starts again.
            # So the gap must divide the period, and be less than it.
            divisors = [gap for gap in range(every + 1, loop.period) if loop.period % gap == 0]
            return next((gap for gap in divisors if gap >= target_gap), max(divisors, default=None))
        # `| 1` rounds up to an odd number, since an even gap would make blinkers look still.
        gap = min(target_gap | 1, self.take.generations)
        return gap if gap > every else None


def _label(generation: int) -> str:
    return f"generation {generation:,}"
