"""A PNG picture as a pattern: each pixel is a cell, and the dark ones are alive."""

import io
import re
import warnings

import numpy as np

from cellauto._core.box import Array
from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.pattern import Pattern
from cellauto._support.errors import CellautoError, warn

extensions = (".png",)

# Matches the recipe that cellauto stores in its own pictures, unless that says "scale": 1, which
# is one pixel for each cell.
_SCALED_RECIPE = re.compile(rb'cellauto-recipe\0(?!.*"scale": 1[,}])')


def recognises(source: Source) -> bool:
    """Whether it starts with PNG's signature."""
    return source.data.startswith(b"\x89PNG")


def read(source: Source) -> RawPattern:
    """Read the pixels, with a warning if this is our own enlarged drawing of some other cells."""
    is_dark = _dark_pixels(source.data)
    if _SCALED_RECIPE.search(source.data):
        warn(
            "This picture was drawn by cellauto, and each of its pixels is read as a cell. For the "
            "cells that it shows, run: cellauto replay PICTURE -o cells.rle"
        )
    height, width = is_dark.shape
    return RawPattern(Pattern.from_array(is_dark), size=(width, height))


def _dark_pixels(data: bytes) -> Array:
    """Which pixels are darker than middle grey, once the picture is laid on white."""
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
                if image.mode.startswith("I"):  # 16-bit grey, which conversion would clip
                    return np.asarray(image) < 2**15
                paper = Image.new("RGBA", image.size, "white")
                paper.alpha_composite(image.convert("RGBA"))
                return np.asarray(paper.convert("L")) < 2**7
    except Exception as error:  # Pillow raises many kinds
        raise CellautoError(f"the PNG is damaged or too large: {error}") from None
