"""Where the panels, the words and the legend go in a frame, for pixels and shapes alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cellauto._core.box import Box
from cellauto._outputs.render.lettering import (
    SMALLEST,
    Words,
    cut_to,
    largest_fitting,
    line_height,
    width_of,
    wrapped,
)
from cellauto._support import limits
from cellauto._support.errors import CellautoError

Size = tuple[int, int]

_TYPE_SHARE = 70  # a caption's height is this part of the frame's width and height together
_LEAST_TYPE, _LEAST_WIDTH = 13, 320  # pixels, unless the frame is given
_LEAST_ROOM = 8
_INSET_SHARE = 0.42


@dataclass
class Layout:
    width: int
    height: int
    line: int  # the thickness of borders
    panels: list[Box] = field(default_factory=list)
    borders: list[Box] = field(default_factory=list)  # each lies just outside its box
    swatches: list[tuple[Box, int]] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)
    label: Words | None = None
    inset: Words | None = None  # its box, and its size of type


@dataclass
class Contents:
    """All that a frame holds."""

    frame: Size | None
    titles: Sequence[str]  # one for each panel, and empty if there is only the one
    columns: int | None
    caption: str
    legend: Sequence[tuple[str, int]]  # names and colours
    label: str  # the longest that it gets
    inset: bool

    def room_for(self, shape: tuple[float, float]) -> Size:
        """The most that each panel can have of the given frame. It settles the columns, too."""
        assert self.frame
        self._set_type(sum(self.frame) / _TYPE_SHARE)
        width, height = (side - 2 * self._margin for side in self.frame)
        height -= self._footer_height(width)
        if self.inset and self._is_wide:
            width -= round(width * _INSET_SHARE) + self._gap
        elif self.inset:
            height -= round(height * _INSET_SHARE) + self._gap

        def room(columns: int) -> Size:
            rows = -(-len(self.titles) // columns)
            across = (width + self._gap) // columns - self._gap
            return across, (height + self._gap) // rows - self._gap - self._title_height

        counts = [self.columns] if self.columns else range(1, len(self.titles) + 1)
        self.columns = max(counts, key=lambda n: (min(a / b for a, b in zip(room(n), shape)), n))
        if min(room(self.columns)) < (_LEAST_ROOM if self._margin else 1):
            raise CellautoError(
                "the frame leaves no room for the cells. Raise `size`, or say less."
            )
        return room(self.columns)

    def _set_type(self, size: float) -> None:
        self._large, self._small = (max(SMALLEST, round(size * part)) for part in (1, 0.78))
        worded = any([*self.titles, self.caption, self.legend, self.label, self.inset])
        self._margin = self._gap = round(0.7 * self._large) * worded
        self._title_height = line_height(self._small) * any(self.titles)

    @property
    def _is_wide(self) -> bool:
        return self.frame is None or self.frame[0] >= self.frame[1]

    def _legend_rows(self, width: int) -> list[list[tuple[str, int, int]]]:
        rows: list[list[tuple[str, int, int]]] = []
        for name, colour in self.legend:
            name = cut_to(name, self._small, width - 3 * self._small)
            length = width_of(name, self._small) + round(2.4 * self._small)
            if not rows or sum(item[2] for item in rows[-1]) + length > width + self._small:
                rows.append([])
            rows[-1].append((name, colour, length))
        return rows

    def _footer_height(self, width: int) -> int:
        small = (len(self._legend_rows(width)) + bool(self.label)) * line_height(self._small)
        lines = sum(1 for _ in wrapped(self.caption, self._large, width))
        height = small + lines * line_height(self._large)
        return height and height + self._gap // 2

    def laid_out(self, panels: Sequence[Size]) -> Layout:
        columns = self.columns or 1
        rows, (across, down) = -(-len(panels) // columns), map(max, zip(*panels))
        if not self.frame:
            sides = max(columns * across, _LEAST_WIDTH) + rows * down * (1 + self.inset)
            self._set_type(max(_LEAST_TYPE, sides / _TYPE_SHARE))
        steps = across + self._gap, down + self._title_height + self._gap
        block = Box(0, 0, columns * steps[0] - self._gap, rows * steps[1] - self._gap)
        inset = self._inset_beside(block)
        whole = block.union(inset)
        least = _LEAST_WIDTH * bool(self._margin)
        width = self.frame[0] if self.frame else max(whole.width + 2 * self._margin, least)
        used = whole.height + self._footer_height(width - 2 * self._margin)
        height = self.frame[1] if self.frame else used + 2 * self._margin
        limits.FRAME_SIDE.check(max(width, height))

        layout = Layout(width, height, max(1, self._large // 20))
        left, top = (width - whole.width) // 2 - whole.x, (height - used) // 2 - whole.y
        size = largest_fitting(self.titles, self._small, across + self._gap // 2)
        for index, ((w, h), title) in enumerate(zip(panels, self.titles)):
            x, y = left + index % columns * steps[0], top + index // columns * steps[1]
            place = x + (across - w) // 2, y + self._title_height + (down - h) // 2
            layout.panels.append(Box(*place, w, h))
            if title:
                spare = self._gap // 4 if panels[1:] else x
                box = Box(
                    x - spare,
                    y + (down - h) // 2,
                    across + 2 * spare,
                    self._title_height - 2 * layout.line,
                )
                layout.words.append(Words(cut_to(title, size, box.width + 1), box, size))
        layout.borders += layout.panels * bool(self._margin)
        layout.inset = inset and Words("", inset.moved(left, top), self._small)
        self._add_footer(layout, top + whole.bottom + self._gap // 2)
        return layout

    def _inset_beside(self, block: Box) -> Box | None:
        if not self.inset:
            return None
        width, height = max(round(0.9 * block.height), 14 * self._small), 2**30
        if self.frame:
            width, height = (side - 2 * self._margin for side in self.frame)
            height -= self._footer_height(width)
            if not self._is_wide:
                height = min(height - block.height - self._gap, width * 2 // 3)
                return Box((block.width - width) // 2, block.bottom + self._gap, width, height)
            width -= block.width + self._gap
        height = min(max(min(block.height, round(0.9 * width)), 10 * self._small), height)
        width = min(width, 2 * height)
        return Box(block.right + self._gap, (block.height - height) // 2, width, height)

    def _add_footer(self, layout: Layout, y: int) -> None:
        width, small, step = layout.width - 2 * self._margin, self._small, line_height(self._small)
        for row in self._legend_rows(width):
            x = (layout.width - sum(item[2] for item in row) + small) // 2
            for name, colour, length in row:
                layout.swatches.append(
                    (swatch := Box(x, y + (step - small) // 2, small, small), colour)
                )
                layout.borders.append(swatch)
                box = Box(x + round(1.4 * small), y, width_of(name, small), step)
                layout.words.append(Words(name, box, small, centred=False))
                x += length
            y += step
        for line in wrapped(self.caption, self._large, width):
            box = Box(0, y, layout.width, line_height(self._large))
            layout.words.append(Words(line, box, self._large))
            y = box.bottom
        if self.label:
            size = largest_fitting([self.label], small, width)
            span = min(width_of(self.label, size) + size, layout.width)
            layout.label = Words(self.label, Box((layout.width - span) // 2, y, span, step), size)
