"""Panels and a label in small fixed type, for a picture that asks for no other words.

Stored recipes replay through this, so it must not change by a pixel.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cellauto._core.box import Cells
from cellauto._outputs.render.painter import Painter

TEXT_HEIGHT = 24
_GAP = 10  # pixels between panels


def side_by_side(
    panels: list[Cells], captions: Sequence[str], columns: int, painter: Painter
) -> Cells:
    cards, largest = [], np.max([panel.shape for panel in panels], axis=0)
    for panel, caption in zip(panels, captions):
        framed = np.pad(panel, 2, constant_values=painter.paper)
        framed[[0, -1]] = framed[:, [0, -1]] = painter.rule_line
        if (spare := largest - panel.shape).any():
            margins = np.transpose([spare // 2, spare - spare // 2])
            framed = np.pad(framed, margins, constant_values=painter.paper)
        card = np.vstack([_strip(caption, framed.shape[1], painter), framed])
        cards.append(np.pad(card, ((0, _GAP), (0, _GAP)), constant_values=painter.paper))
    cards += [np.full_like(cards[0], painter.paper)] * (-len(cards) % columns)
    sheet = np.vstack([np.hstack(cards[i : i + columns]) for i in range(0, len(cards), columns)])
    return np.pad(sheet, ((0, 0), (_GAP, 0)), constant_values=painter.paper)


def labelled(frame: Cells, label: str, longest: str, painter: Painter) -> Cells:
    spare = max(0, int(_font(12).getlength(longest)) + 10 - frame.shape[1])
    sides = (0, 0), (spare // 2, spare - spare // 2)
    frame = np.pad(frame, sides, constant_values=painter.rule_line)
    strip = _strip(label, frame.shape[1], painter)
    strip[0] = painter.rule_line
    return np.vstack([frame, strip])


def _strip(words: str, width: int, painter: Painter) -> Cells:
    """One centred line, in smaller type if it needs that to fit."""
    size = next((size for size in (14, 12, 10) if _font(size).getlength(words) <= width - 4), 8)
    strip = Image.new("L", (width, TEXT_HEIGHT))
    ImageDraw.Draw(strip).text((width // 2, TEXT_HEIGHT // 2), words, 255, _font(size), "mm")
    return painter.inks.take(np.asarray(strip).astype(np.uint16) * len(painter.inks) >> 8)


@lru_cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)
