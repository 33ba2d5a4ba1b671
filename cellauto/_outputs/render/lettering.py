"""Words in a picture: measuring, wrapping and inking them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cellauto._core.box import Box, Cells
from cellauto._outputs.render.painter import Painter
from cellauto._support.errors import warn
from cellauto._support.plot_library import font_file, load_matplotlib

SMALLEST = 8  # pixels
_EDGE_SHADES = 8


class Words(NamedTuple):
    """One line, in the middle of its box or at its left."""

    text: str
    box: Box
    size: int
    centred: bool = True

    @property
    def anchor(self) -> tuple[int, int]:
        """On the baseline."""
        x, y, width, height = self.box
        return x + width // 2 * self.centred, y + round(height / 2 + 0.36 * self.size)


@lru_cache(maxsize=64)
def _font(size: int) -> Any:
    return ImageFont.truetype(font_file(), size)


def width_of(text: str, size: int) -> int:
    return int(_font(size).getlength(text)) + 2


def line_height(size: int) -> int:
    return round(1.45 * size)


def largest_fitting(texts: Iterable[str], most: int, width: int) -> int:
    longest = max(texts, key=lambda text: width_of(text, most))
    size = min(most, most * width // width_of(longest, most) + 1)
    while size > SMALLEST and width_of(longest, size) > width:
        size -= 1
    return max(size, SMALLEST)


def cut_to(text: str, size: int, width: int) -> str:
    while len(text) > 1 and width_of(text, size) > width:
        text = text[:-2] + "\u2026"
    return text


def wrapped(text: str, size: int, width: int) -> Iterator[str]:
    for line in text.splitlines():
        while len(line) > 1 and width_of(line, size) > width:
            end = next(n for n in range(2, len(line) + 1) if width_of(line[:n], size) > width) - 1
            end = space if (space := line.rfind(" ", 0, end + 1)) > 0 else end
            yield line[:end]
            line = line[end:].lstrip()
        yield line


def warn_of_missing_glyphs(texts: Iterable[str]) -> None:
    if unusual := [c for c in dict.fromkeys("".join(texts)) if not c.isascii()]:
        load_matplotlib()
        from matplotlib.ft2font import FT2Font

        font = FT2Font(str(font_file()))
        if missing := "".join(c for c in unusual if not font.get_char_index(ord(c))):
            warn(f"The font has no {missing[:20]!r}, so boxes are drawn. An SVG can show any text.")


def text_inks(painter: Painter) -> Cells:
    """Plain dark or light, whatever colour the cells are."""
    ink = np.array((238, 240, 242, 255) if painter.is_dark else (26, 29, 33, 255))
    return painter.fading(ink, np.linspace(0, 1, _EDGE_SHADES))


def write(image: Cells, words: Words, inks: Cells) -> None:
    """It paints over all of its box."""
    box, (x, y) = words.box, words.anchor
    strip = Image.new("L", box[2:])
    anchor = "ms" if words.centred else "ls"
    ImageDraw.Draw(strip).text((x - box.x, y - box.y), words.text, 255, _font(words.size), anchor)
    if part := box.overlap(whole := Box(0, 0, *image.shape[::-1])):
        shades = np.asarray(strip)[part.within(box)].astype(np.uint16) * len(inks) >> 8
        image[part.within(whole)] = inks.take(shades)
