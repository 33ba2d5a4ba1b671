"""A picture as a seed: a cell a pixel, and dark pixels are alive."""

import io
import re
import warnings

import numpy as np

from cellauto._core.pattern import Pattern
from cellauto._core.raw import RawPattern, Source
from cellauto._support.errors import CellautoError, warn

extensions = (".png",)


def recognises(source: Source) -> bool:
    return source.data.startswith(b"\x89PNG")


def read(source: Source) -> RawPattern:
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            with Image.open(io.BytesIO(source.data), formats=["PNG"]) as image:
                if image.mode.startswith("I"):  # 16-bit grey, which conversion would clip
                    dark = np.asarray(image) < 2**15
                else:
                    paper = Image.new("RGBA", image.size, "white")
                    paper.alpha_composite(image.convert("RGBA"))
                    dark = np.asarray(paper.convert("L")) < 128
    except Exception as error:  # Pillow raises many kinds
        raise CellautoError(f"the PNG is damaged or too large: {error}") from None
    if re.search(rb'cellauto-recipe\0(?!.*"scale": 1[,}])', source.data):
        warn(
            "This picture was drawn by cellauto, and each of its pixels is read as a cell. For the "
            "cells that it shows, run: cellauto replay PICTURE -o cells.rle"
        )
    return RawPattern(Pattern.from_array(dark), size=dark.shape[::-1])
