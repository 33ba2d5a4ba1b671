"""Working out where the panels and the text go in a frame, for pixels and for shapes alike.

    title   title
    [panel] [panel]   [inset]      (below the panels, if the frame is taller than it is wide)
          legend
          caption                  (these three are the footer)
           label

The inset is a plot of a measure, and the label gives the generation. A swatch is one of the
legend's coloured squares.

If `size` gives an exact frame, which is its width and height in pixels, `fit_panels` first says how
large a panel may be. Otherwise the panels' sizes come first, and the frame grows round them. Text
grows with the frame either way.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cellauto._core.box import Box
from cellauto._outputs.render.lettering import (
    SMALLEST_FONT,
    TextLine,
    largest_font_size,
    line_height,
    text_width,
    truncate,
    wrap_lines,
)
from cellauto._support import limits
from cellauto._support.errors import CellautoError

Size = tuple[int, int]

_SIDES_PER_FONT = 70  # the frame's width plus its height, over the caption's font size
_SMALL_FONT_SHARE = 0.78  # of the caption's size, for all other text
_MARGIN_SHARE = 0.7  # of the caption's size
_INSET_SHARE = 0.42  # of an exact frame
_LEAST_PANEL_SIDE = 8  # pixels a side, in an exact frame with text
# With no exact frame: the least size of the caption's font, and the least width of a frame with
# text, both in pixels.
_LEAST_FONT_SIZE = 13
_LEAST_WIDTH = 320
# In an entry of the legend, as multiples of the font size.
_SWATCH_AND_GAP = 1.4
_SWATCH_AND_GAPS = 2.4  # with the gap before the next entry too


@dataclass
class Layout:
    """The place of everything in a frame, in pixels."""

    width: int
    height: int
    border_width: int
    inset_font_size: int
    panels: list[Box] = field(default_factory=list)
    bordered: list[Box] = field(default_factory=list)  # a border lies just outside each
    swatches: list[tuple[Box, int]] = field(default_factory=list)  # the legend's, with colours
    texts: list[TextLine] = field(default_factory=list)  # those that never change
    label: TextLine | None = None
    inset: Box | None = None


class _LegendEntry(NamedTuple):
    """A state's name and colour, and the pixels that they take along a row."""

    name: str
    colour: int
    width: int


@dataclass
class FrameContents:
    """All that a frame must hold, and the means to lay it out."""

    frame: Size | None  # its exact size, if that was given
    titles: Sequence[str]  # one for each panel; a lone panel's may be empty
    columns: int | None  # of panels; if None, `fit_panels` chooses
    caption: str
    legend: Sequence[tuple[str, int]]  # names and colours
    label: str  # the longest text that the generation's label will have, or empty for no label
    has_inset: bool

    @property
    def has_text(self) -> bool:
        """Whether there is any text. Without it there are no margins or borders either."""
        return any([*self.titles, self.caption, self.legend, self.label, self.has_inset])

    def require_room(self) -> None:
        """Refuse an exact frame with no room for panels, before their shape is known."""
        self._best_columns((1, 1))

    def fit_panels(self, shape: tuple[float, float]) -> Size:
        """Settle the columns in an exact frame, and return the most pixels that a panel can have.

        `shape` has a panel's width and height in proportion.
        """
        self.columns, room = self._best_columns(shape)
        return room

    def _best_columns(self, shape: tuple[float, float]) -> tuple[int, Size]:
        """The number of columns that gives the largest panels, and the room for each panel."""
        assert self.frame
        self._set_font_size(sum(self.frame) / _SIDES_PER_FONT)
        width, height = self._room_above_footer(self.frame)
        if self.has_inset and self._is_landscape:
            width -= round(width * _INSET_SHARE) + self._gap
        elif self.has_inset:
            height -= round(height * _INSET_SHARE) + self._gap

        def room(columns: int) -> Size:
            rows = -(-len(self.titles) // columns)
            across = (width + self._gap) // columns - self._gap
            down = (height + self._gap) // rows - self._gap - self._title_height
            return across, down

        def merit(columns: int) -> tuple[float, int]:
            """How far a panel can be magnified. Of two that tie, more columns win."""
            across, down = room(columns)
            return min(across / shape[0], down / shape[1]), columns

        columns = self.columns or max(range(1, len(self.titles) + 1), key=merit)
        if min(room(columns)) < (_LEAST_PANEL_SIDE if self.has_text else 1):
            raise CellautoError(
                "the frame leaves no room for the cells. Raise `size`, or say less."
            )
        return columns, room(columns)

    def _set_font_size(self, size: float) -> None:
        """Fix the caption's font size, and the lengths that follow from it."""
        self._caption_font_size = max(SMALLEST_FONT, round(size))
        self._small_font_size = max(SMALLEST_FONT, round(size * _SMALL_FONT_SHARE))
        # Both between panels and round the edge of the frame.
        self._gap = round(_MARGIN_SHARE * self._caption_font_size) if self.has_text else 0
        self._title_height = line_height(self._small_font_size) if any(self.titles) else 0

    @property
    def _is_landscape(self) -> bool:
        return self.frame is None or self.frame[0] >= self.frame[1]

    def _room_above_footer(self, frame: Size) -> Size:
        """The width and height left for the panels and the inset, inside the margins."""
        width, height = (side - 2 * self._gap for side in frame)
        return width, height - self._footer_height(width)

    def _legend_rows(self, width: int) -> list[list[_LegendEntry]]:
        """Break the legend's entries into rows that fit a width."""
        size = self._small_font_size
        rows: list[list[_LegendEntry]] = []
        for name, colour in self.legend:
            name = truncate(name, size, width - 3 * size)
            length = text_width(name, size) + round(_SWATCH_AND_GAPS * size)
            # The last entry of a row needs no gap after it.
            if not rows or sum(entry.width for entry in rows[-1]) + length > width + size:
                rows.append([])
            rows[-1].append(_LegendEntry(name, colour, length))
        return rows

    def _footer_height(self, width: int) -> int:
        small_lines = len(self._legend_rows(width)) + (1 if self.label else 0)
        large_lines = len(list(wrap_lines(self.caption, self._caption_font_size, width)))
        height = small_lines * line_height(self._small_font_size) + large_lines * line_height(
            self._caption_font_size
        )
        return height + self._gap // 2 if height else 0

    def lay_out(self, panels: Sequence[Size]) -> Layout:
        """Place panels of these sizes, and everything else. Each gets the room of the largest."""
        columns = self.columns or 1
        rows = -(-len(panels) // columns)
        across, down = map(max, zip(*panels))  # the greatest width and height of any panel
        if not self.frame:
            rough_width = max(columns * across, _LEAST_WIDTH)
            if self.has_inset:  # which is about as wide as the panels are tall
                rough_width += rows * down
            self._set_font_size(
                max(_LEAST_FONT_SIZE, (rough_width + rows * down) / _SIDES_PER_FONT)
            )

        # The panels and the inset are first placed relative to the block of panels.
        block_width = columns * (across + self._gap) - self._gap
        block_height = rows * (self._title_height + down + self._gap) - self._gap
        block = Box(0, 0, block_width, block_height)
        inset = self._place_inset(block) if self.has_inset else None
        body = block.union(inset)

        least_width = _LEAST_WIDTH if self.has_text else 0
        width = self.frame[0] if self.frame else max(body.width + 2 * self._gap, least_width)
        used_height = body.height + self._footer_height(width - 2 * self._gap)
        height = self.frame[1] if self.frame else used_height + 2 * self._gap
        limits.FRAME_SIDE.check(max(width, height))

        border_width = max(1, self._caption_font_size // 20)
        layout = Layout(width, height, border_width, inset_font_size=self._small_font_size)
        left = (width - body.width) // 2 - body.x
        top = (height - used_height) // 2 - body.y
        self._add_panels(layout, panels, Box(left, top, across, down))
        layout.inset = inset.moved(left, top) if inset else None
        self._add_footer(layout, top + body.bottom + self._gap // 2)
        return layout

    def _add_panels(self, layout: Layout, panels: Sequence[Size], first: Box) -> None:
        """Place each panel and its title.

        `first` starts at the top left of the block of panels, and is as large as any panel.
        """
        font_size = largest_font_size(
            self.titles, self._small_font_size, first.width + self._gap // 2
        )
        for index, ((width, height), title) in enumerate(zip(panels, self.titles)):
            row, column = divmod(index, self.columns or 1)
            x = first.x + column * (first.width + self._gap)
            y = first.y + row * (self._title_height + first.height + self._gap)
            y += (first.height - height) // 2
            panel = Box(x + (first.width - width) // 2, y + self._title_height, width, height)
            layout.panels.append(panel)
            if title:
                # How far a title may stick out on each side. A lone one may reach the frame's edge.
                overhang = self._gap // 4 if len(panels) > 1 else x
                title_height = self._title_height - 2 * layout.border_width
                box = Box(x - overhang, y, first.width + 2 * overhang, title_height)
                text = truncate(title, font_size, box.width + 1)
                layout.texts.append(TextLine(text, box, font_size))
        if self.has_text:
            layout.bordered += layout.panels

    def _place_inset(self, block: Box) -> Box:
        """The inset's box, to the right of the block of panels or, in a tall frame, below it."""
        if self.frame:
            width, most_height = self._room_above_footer(self.frame)
            if not self._is_landscape:
                height = min(most_height - block.height - self._gap, width * 2 // 3)
                return Box((block.width - width) // 2, block.bottom + self._gap, width, height)
            width -= block.width + self._gap
        else:
            width = max(round(0.9 * block.height), 14 * self._small_font_size)
        # About as tall as the panels, if that leaves it nearly square and with room for its text.
        height = max(min(block.height, round(0.9 * width)), 10 * self._small_font_size)
        if self.frame:
            height = min(height, most_height)
        width = min(width, 2 * height)
        return Box(block.right + self._gap, (block.height - height) // 2, width, height)

    def _add_footer(self, layout: Layout, y: int) -> None:
        """Place the legend, the caption and the label, from `y` downwards."""
        width = layout.width - 2 * self._gap
        for row in self._legend_rows(width):
            self._add_legend_row(layout, row, y)
            y += line_height(self._small_font_size)
        for line in wrap_lines(self.caption, self._caption_font_size, width):
            box = Box(0, y, layout.width, line_height(self._caption_font_size))
            layout.texts.append(TextLine(line, box, self._caption_font_size))
            y = box.bottom
        if self.label:
            size = largest_font_size([self.label], self._small_font_size, width)
            span = min(text_width(self.label, size) + size, layout.width)
            box = Box((layout.width - span) // 2, y, span, line_height(self._small_font_size))
            layout.label = TextLine(self.label, box, size)

    def _add_legend_row(self, layout: Layout, row: Sequence[_LegendEntry], y: int) -> None:
        size = self._small_font_size
        height = line_height(size)
        x = (layout.width - sum(entry.width for entry in row) + size) // 2
        for entry in row:
            swatch = Box(x, y + (height - size) // 2, size, size)
            layout.swatches.append((swatch, entry.colour))
            layout.bordered.append(swatch)
            box = Box(x + round(_SWATCH_AND_GAP * size), y, text_width(entry.name, size), height)
            layout.texts.append(TextLine(entry.name, box, size, centred=False))
            x += entry.width
