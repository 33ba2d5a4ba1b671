"""Telling the text formats apart, from the start of a file.

They share characters, so all the tests run from here, in one order. A signature such as `[M2]`
settles the matter. Without one, `guessing` decides from the first rows.
"""

import re
from functools import lru_cache

from cellauto._core.file_formats import Source
from cellauto._patterns.formats.lines import SAMPLE_CHARACTERS

RLE_HEADER = re.compile(r"^[ \t]*x[ \t]*=", re.IGNORECASE | re.MULTILINE)  # x = 3, y = 3
LIFE_SIGNATURE = re.compile(r"^[ \t]*#Life[ \t]*1\.0([56])", re.IGNORECASE | re.MULTILINE)

_SIGNATURES = {
    "rle": RLE_HEADER,
    "life": LIFE_SIGNATURE,
    "macrocell": re.compile(r"(?i)\A\s*\[M2\]"),
    "mcell": re.compile(r"(?im)^[ \t]*#MCell"),
    "apgcode": re.compile(r"(?i)\A\s*x[spq][0-9]+_\S*\s*\Z"),  # xq4_153
}


def text_format(source: Source) -> str | None:
    """The name of the built-in text format that the content is in, if any."""
    return _detect_format(source.text[:SAMPLE_CHARACTERS])


@lru_cache(maxsize=1)  # each format asks in turn
def _detect_format(start: str) -> str | None:
    """The format of a file that starts with this text."""
    for name, signature in _SIGNATURES.items():
        if signature.search(start):
            return name
    from cellauto._patterns.formats.guessing import guess_format

    return guess_format(start)
