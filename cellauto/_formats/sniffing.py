"""Telling the text formats apart. The marks overlap, so the tests run in one order, here."""

import re
from functools import lru_cache

from cellauto._core.raw import Source

RLE_HEADER = re.compile(r"^[ \t]*x[ \t]*=", re.IGNORECASE | re.MULTILINE)
LIFE_SIGNATURE = re.compile(r"^[ \t]*#Life[ \t]*1\.0([56])", re.IGNORECASE | re.MULTILINE)

_SIGNATURES = {
    "rle": RLE_HEADER,
    "life": LIFE_SIGNATURE,
    "macrocell": re.compile(r"(?i)\A\s*\[M2\]"),
    "mcell": re.compile(r"(?im)^[ \t]*#MCell"),
    "apgcode": re.compile(r"(?i)\A\s*x[spq][0-9]+_\S*\s*\Z"),
}


def text_format(source: Source) -> str | None:
    return _format_of(source.text[: 2**20])


@lru_cache(maxsize=1)  # each format asks in turn
def _format_of(start: str) -> str | None:
    for name, signature in _SIGNATURES.items():
        if signature.search(start):
            return name
    body = re.sub(r"(?m)^[ \t]*#.*", "", start).strip()
    row = body.partition("\n")[0].strip()
    if re.fullmatch("[.Oo*Xx]+", row) or (row.startswith("!") and body != "!"):
        has_offsets = re.search(r"(?im)^[ \t]*#P[ \t]+[-+0-9]", start)
        return "life" if has_offsets else "plaintext"
    # Runs with no header need a mark that neither a word nor a file name has.
    if re.fullmatch(r"[0-9bo.$A-Xp-z\s]*(?:!.*)?", row) and re.search("[$!]", body):
        return "rle"
    return "rle" if re.fullmatch("[0-9bo]*[0-9][bo]+", row) else None
