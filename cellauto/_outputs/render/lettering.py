"""Text in a picture: measuring it, making it fit, and drawing it. All sizes are in pixels.

Pictures are arrays of indices into a table of colours. Text is drawn in "inks", which are the
indices of a few shades from the background colour (the "paper") to the full colour of the text.
Pillow draws the letters as a grey mask, and each pixel of the mask picks one of those shades.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cellauto._core.box import Box, Cells
from cellauto._outputs.render.painter import Painter
from cellauto._support.errors import warn
from cellauto._support.plot_library import font_file, load_matplotlib

SMALLEST_FONT = 8
BORDER_SHADE = 2  # borders are drawn in this one of the shades that `text_inks` gives

_SHADES = 8  # from the paper to the full ink, to smooth the edges of letters
_LIGHT_INK = 238, 240, 242, 255
_DARK_INK = 26, 29, 33, 255
# As multiples of the font size.
_LINE_SPACING = 1.45
_HALF_CAPITAL_HEIGHT = 0.36


class TextLine(NamedTuple):
    """One line of text, either centred in its box or at the left of it."""

    text: str
    box: Box
    size: int
    centred: bool = True

    @property
    def anchor(self) -> tuple[int, int]:
        """The point on the baseline where the text starts or, if it is centred, has its middle."""
        x, y, width, height = self.box
        if self.centred:
            x += width // 2
        return x, y + round(height / 2 + _HALF_CAPITAL_HEIGHT * self.size)


@lru_cache(maxsize=64)
def _font(size: int) -> Any:
    return ImageFont.truetype(font_file(), size)


def text_width(text: str, size: int) -> int:
    """The width of a line of text, with a pixel to spare on each side."""
    return int(_font(size).getlength(text)) + 2


def line_height(size: int) -> int:
    """The distance between lines of text in a font of this size."""
    return round(_LINE_SPACING * size)


def largest_font_size(texts: Iterable[str], max_size: int, width: int) -> int:
    """The largest size up to `max_size` at which every text fits, but at least `SMALLEST_FONT`."""
    widest_text = max(texts, key=lambda text: text_width(text, max_size))
    # Start from an estimate, since a text's width is nearly in proportion to its size.
    size = min(max_size, max_size * width // text_width(widest_text, max_size) + 1)
    while size > SMALLEST_FONT and text_width(widest_text, size) > width:
        size -= 1
    return max(size, SMALLEST_FONT)


def truncate(text: str, size: int, width: int) -> str:
    """Shorten text that is too wide, and end it with an ellipsis."""
    while len(text) > 1 and text_width(text, size) > width:
        text = text[:-2] + "\N{HORIZONTAL ELLIPSIS}"
    return text


def wrap_lines(text: str, size: int, width: int) -> Iterator[str]:
    """Break text into lines that fit the width, at spaces where there are any."""
    for line in text.splitlines():
        while len(line) > 1 and text_width(line, size) > width:
            end = 1
            while text_width(line[: end + 1], size) <= width:
                end += 1
            space = line.rfind(" ", 0, end + 1)
            if space > 0:
                end = space
            yield line[:end]
            line = line[end:].lstrip()
        yield line


def warn_of_missing_glyphs(texts: Iterable[str]) -> None:
    """Warn of characters that the font lacks. Text in ASCII is passed without loading anything."""
    characters = dict.fromkeys("".join(texts))
    non_ascii = [character for character in characters if not character.isascii()]
    if not non_ascii:
        return
    load_matplotlib()
    from matplotlib.ft2font import FT2Font

    font = FT2Font(str(font_file()))
    missing = "".join(
        character for character in non_ascii if not font.get_char_index(ord(character))
    )
    if missing:
        warn(f"The font has no {missing[:20]!r}, so boxes are drawn. An SVG can show any text.")


def text_inks(painter: Painter) -> Cells:
    """Colour indices for text, from the paper to plain dark or light, whatever the cells are."""
    ink = np.array(_LIGHT_INK if painter.is_dark else _DARK_INK)
    return painter.shades_of(ink, np.linspace(0, 1, _SHADES))


def draw_text(image: Cells, line: TextLine, inks: Cells) -> None:
    """Draw a line of text on an image of colour indices. It paints over the whole of its box."""
    box = line.box
    x, y = line.anchor
    mask = Image.new("L", (box.width, box.height))
    alignment = "ms" if line.centred else "ls"  # Pillow's middle or left, on the baseline
    ImageDraw.Draw(mask).text((x - box.x, y - box.y), line.text, 255, _font(line.size), alignment)
    height, width = image.shape
    whole = Box(0, 0, width, height)
    if visible := box.overlap(whole):
        coverage = np.asarray(mask)[visible.within(box)].astype(np.uint16)
        # Coverage runs from 0 to 255, so this scales it to an index from 0 to len(inks) - 1.
        image[visible.within(whole)] = inks.take(coverage * len(inks) >> 8)
