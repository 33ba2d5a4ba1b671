"""Whole frames: a panel for each world or chosen generation, and any words, for any format."""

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
from cellauto._outputs.options import FILM_OPTIONS, PICTURE_OPTIONS, TIMING_OPTIONS, Output
from cellauto._outputs.render import plain_frames
from cellauto._outputs.render.canvas import Canvas
from cellauto._outputs.render.framing import Framer, require_compatible
from cellauto._outputs.render.inset import Inset
from cellauto._outputs.render.layout import Contents
from cellauto._outputs.render.legend import legend_of
from cellauto._outputs.render.lettering import warn_of_missing_glyphs
from cellauto._outputs.render.painter import ColourTable, Painter
from cellauto._outputs.render.scenes import Scene
from cellauto._outputs.sink import Extent, Listener, OwnSink, Take
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_in_key, warn

_PANELS_WIDTH = 1200
_LONGEST_ROW = 6  # of a sheet, before it is folded


class FilmSink(OwnSink):
    """Draws frames, and leaves the writing of each to a subclass."""

    accepts = PICTURE_OPTIONS | TIMING_OPTIONS | FILM_OPTIONS
    most_moments = limits.FRAMES
    still = False  # whether there is one frame only
    even_scale = False

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        take.options.require_only(self.accepts | self.source.accepts)
        require_compatible(options := self.options, self.source)
        if options.sheet and max(options.sheet) > take.generations:
            raise CellautoError(
                f"the sheet goes to generation {max(options.sheet):,}, and the run only to "
                f"{take.generations:,}. Raise `generations`."
            )
        self.table, self._palette = ColourTable(), parse_palette(options.palette)
        self._painters = self._new_painters()
        with errors_in_key("inset"):
            self._inset = (
                Inset(options.inset, self.source, take.generations) if options.inset else None
            )
        self._contents = self._new_contents()
        if (self._contents.columns or 1) > 1 and not options.size:
            self.options = options.changed(size=_PANELS_WIDTH // (self._contents.columns or 1))
        self.scenes: list[Scene] = []
        self._shots: dict[int, list[Any]] = {}  # of a sheet
        self._stride, self._memory = 1, max(options.trail, AGES * self._palette.by_age)
        # A still of the last generation alone is fitted to that, once it has come.
        fitted = self.still and not self._has_fixed_window()
        self._waits = fitted and not (self.source.one_row or self._memory or options.sheet)

    def _new_painters(self) -> list[Painter]:
        seeds, palette, painters = self.take.seeds, self._palette, []
        counts = [(r.states if (r := s._rule) else self.source.top_state + 1, r) for s in seeds]
        with errors_in_key("palette"):
            palette.require_fits(counts)
        for seed, each in zip(seeds, counts):
            colours = np.c_[palette.for_states(*each), palette.opacities(*each)]
            painters.append(
                Painter(self.table, colours, palette.by_age, self.options.grid_lines, seed.grid)
            )
        return painters

    def _new_contents(self) -> Contents:
        options, titles, seeds = self.options, list(self.take.captions) or [""], self.take.seeds
        columns = self.source.columns
        if sheet := options.sheet:
            limits.PANELS.check(len(sheet) * len(seeds))
            columns = (
                len(sheet)
                if seeds[1:] or (len(sheet) <= _LONGEST_ROW and not options.frame)
                else None
            )
            titles = [
                f"{title}, {seed.generation + n:,}" if title else _label(seed.generation + n)
                for title, seed in zip(titles, seeds)
                for n in sheet
            ]
        if not (columns or options.frame):
            columns = len(titles) if len(titles) < 4 else math.ceil(len(titles) ** 0.5)
        legend = legend_of(seeds, self._painters, self._palette.by_age) if options.legend else []
        label = _label(self.source.last_generation) * (options.label and not sheet)
        self.check_words([*titles, options.caption, *(name for name, _ in legend)])
        return Contents(
            options.frame, titles, columns, options.caption, legend, label, bool(self._inset)
        )

    def check_words(self, texts: Sequence[str]) -> None:
        warn_of_missing_glyphs(texts)

    def previews(self) -> Sequence[Listener]:
        return [self._inset.course] if self._inset else []

    def _has_fixed_window(self) -> bool:
        window, finite = self.options.window, all(s.grid and s.grid.finite for s in self.take.seeds)
        return isinstance(window, Box) or (window is None and finite) or bool(self.source.loop)

    def needs_extent(self) -> bool:
        return not self._has_fixed_window() and (self.options.window == "fit" or not self._waits)

    def begin(self, extent: Extent) -> None:
        self._extent = extent
        if not self._waits:
            self._set_scenes()
        elif self.options.frame:
            self._contents.room_for((1, 1))  # only to find out whether there is any
            self._contents.columns = self.source.columns
        self._coming, self._drawn = self.moments(), iter(self._frames())
        self._next_drawn = next(self._drawn, None)

    def _frames(self) -> Iterable[int]:
        if self.source.loop:
            return range(self.source.loop.first, self.take.generations + 1, self.options.every)
        return (
            super().moments() if self.options.sheet or not self.still else [self.take.generations]
        )

    def moments(self) -> Iterator[int]:
        watched: Iterable[int] = ()
        if self.source.one_row:
            watched = range(0, self.take.generations + 1, self._stride)
        elif memory := self._memory:  # only the last few generations before a frame affect it
            spans = itertools.pairwise(itertools.chain([0], self._frames()))
            watched = (
                n for before, frame in spans for n in range(max(before, frame - memory), frame)
            )
        return (moment for moment, _ in itertools.groupby(heapq.merge(self._frames(), watched)))

    def add(self, patterns: Sequence[Pattern]) -> None:
        if not self.scenes:
            for pattern in patterns if self.options.window != "fit" else ():
                self._extent = self._extent.including(
                    self.options.lattice_of(pattern).bounds(pattern)
                )
            self._set_scenes()
        moment = next(self._coming)
        for scene, pattern in zip(self.scenes, patterns):
            if moment % self._stride == 0:
                scene.observe(pattern)
        if moment != self._next_drawn:
            return
        self._next_drawn = next(self._drawn, None)
        shots = list(map(self.shot, self.scenes, patterns))
        if sheet := self.options.sheet:
            self._shots[moment] = shots
            if self._next_drawn is not None:
                return
            shots = [self._shots[n][world] for world in range(len(shots)) for n in sheet]
        self.show(shots, _label(max(pattern.generation for pattern in patterns)), moment)

    def _set_scenes(self) -> None:
        options, contents = self.options, self._contents
        framer = Framer(
            options,
            self.source,
            self.take.generations,
            self._extent,
            contents,
            self.still,
            self.even_scale,
        )
        self.scenes = list(itertools.starmap(framer.scene, enumerate(self._painters)))
        if self.source.one_row:
            self._stride = (options.every if self.still else 1) * self.scenes[0].frame.zoom
        self.check_scenes()
        self._canvas = None
        if self.is_laid_out():
            sizes = [
                (s.frame.width, s.frame.height) for s in self.scenes for _ in options.sheet or [0]
            ]
            self.layout = contents.laid_out(sizes)
            self._canvas = Canvas(self.layout, self._painters[0])
            if self._inset and self.layout.inset:
                self._inset.draw(self.layout.inset, self._painters[0])

    def check_scenes(self) -> None:
        zoomed_out = any(s.frame.zoom > 1 and len(s.painter.states) > 2 for s in self.scenes)
        if zoomed_out and self.options.legend:
            warn("A pixel holds several cells, so the states are not told apart. Raise `size`.")

    def is_laid_out(self) -> bool:
        options, usual = (
            self.options,
            "".join(self._contents.titles).isascii() and not self.source.labels,
        )
        return not usual or any(
            [options.frame, options.caption, options.legend, options.inset, options.sheet]
        )

    def shot(self, scene: Scene, pattern: Pattern) -> Any:
        return scene.draw(pattern)

    def show(self, shots: list[Any], label: str, moment: int) -> None:
        frame, contents, painter = shots[0], self._contents, self._painters[0]
        if self._canvas:
            frame = self._canvas.frame(
                shots, label, self._inset.at(moment) if self._inset else None
            )
        else:
            if self.take.captions:
                frame = plain_frames.side_by_side(
                    shots, contents.titles, contents.columns or 1, painter
                )
            if contents.label:
                frame = plain_frames.labelled(frame, label, contents.label, painter)
        self.write(frame)

    def write(self, frame: Cells) -> None:
        """Its colours are in `table`."""
        raise NotImplementedError

    def lighter(self, share: float) -> Output | None:
        options, frames = self.take.options, [scene.frame for scene in self.scenes]
        least = 1 if all(frame.lattice == SQUARE for frame in frames) else 2
        scale = min(frame.scale for frame in frames)
        smaller = max(least, min(int(scale * share**0.6), scale - 1))
        if scale > least and not options.frame:
            return options.changed(scale=smaller)
        if scale > least and not options.scale:  # in a given frame, any less would look lost
            return options.changed(scale=max(smaller, (scale + 1) // 2))
        wanted = max(math.ceil(options.every / share), options.every + 1)
        if loop := self.source.loop:  # two frames at least, and as far apart at the join
            gaps = [n for n in range(options.every + 1, loop.period) if loop.period % n == 0]
        else:  # an even gap would make blinkers look still
            gaps = [n for n in [min(wanted | 1, self.take.generations)] if n > options.every]
        if self.still or not gaps:
            return options.changed(scale=smaller) if scale > least else None
        return options.changed(every=next((n for n in gaps if n >= wanted), gaps[-1]))


def _label(generation: int) -> str:
    return f"generation {generation:,}"
