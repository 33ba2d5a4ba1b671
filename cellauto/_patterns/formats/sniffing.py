"""Telling the text formats apart. The marks overlap, so the tests run in one order, here."""

import re
from functools import lru_cache

from cellauto._core.raw import Source
from cellauto._patterns.formats.layout import SAMPLE_CHARACTERS, TextLayout, layout_of
from cellauto._patterns.formats.rows import PAIR_HEADING, is_binary_pair, pair_in

RLE_HEADER = re.compile(r"^[ \t]*x[ \t]*=", re.IGNORECASE | re.MULTILINE)
LIFE_SIGNATURE = re.compile(r"^[ \t]*#Life[ \t]*1\.0([56])", re.IGNORECASE | re.MULTILINE)

DBLIFE_MOVE = re.compile(r"(?i)((?:[0-9]{0,18}[hjkl])*+)@!?")
LIFE_BLOCK = re.compile(r"(?im)^[ \t]*#P[ \t]+[-+0-9]")

_SIGNATURES = {
    "rle": RLE_HEADER,
    "life": LIFE_SIGNATURE,
    "macrocell": re.compile(r"(?i)\A\s*\[M2\]"),
    "mcell": re.compile(r"(?im)^[ \t]*#MCell"),
    "apgcode": re.compile(r"(?i)\A\s*x[spq][0-9]+_\S*\s*\Z"),
}
_DIGIT_ROW = re.compile(r'[\[",;\s]*+[01][01.eE+,;"\]\s]*+')
_FRACTION = re.compile(r"\b0\.0*+[1-9]")
_ABOVE_ONE = re.compile(r"(?<![0-9.+-])(?:[2-9]|1[0-9])")
_FIRST_ROW = re.compile(r"(?m)^[ \t,;]*+[^!\s].*")


def text_format(source: Source) -> str | None:
    return _format_of(source.text[:SAMPLE_CHARACTERS])


@lru_cache(maxsize=1)  # each format asks in turn
def _format_of(start: str) -> str | None:
    for name, signature in _SIGNATURES.items():
        if signature.search(start):
            return name
    layout = layout_of(start)
    if layout.list_start is not None:
        return "life" if _are_coordinates(layout, layout.typical_row()) else "plaintext"
    body = re.sub(r"(?m)^[ \t]*#.*", "", layout.text).strip()
    line = body.partition("\n")[0].strip()
    row = found[0].strip() if (found := _FIRST_ROW.search(body)) else ""
    if _are_coordinates(layout, row):
        return "life"
    if DBLIFE_MOVE.fullmatch(row):
        return "dblife"
    drawn = re.fullmatch(r"[.#Oo*Xx][.#Oo*Xx,;\s]*", line)
    if drawn or (line.startswith("!") and body != "!"):
        if LIFE_BLOCK.search(start):
            return "life"
        if _has_counted_rows(body):
            return "dblife"
        return "life" if _are_coordinates(layout, layout.typical_row()) else "plaintext"
    # Runs with no header need a mark that neither a word nor a file name has.
    uncommented = re.sub(r"(?m)^[ \t]*!.+", "", body) if layout.sample else body
    if re.fullmatch(r"[0-9bo.$A-Xp-z\s]*(?:!.*)?", line) and re.search("[$!]", uncommented):
        return "rle"
    if re.fullmatch("[0-9bo]*[0-9][bo]+", line):
        return "rle"
    if re.fullmatch("[0-9.O]+", line) and _has_counted_rows(body):
        return "dblife"
    if layout.sample:
        return "life" if _are_coordinates(layout, layout.typical_row()) else "plaintext"
    return "plaintext" if _DIGIT_ROW.fullmatch(row) else None


def _are_coordinates(layout: TextLayout, row: str) -> bool:
    """Whether this row starts a list of coordinates, rather than a picture two cells wide."""
    if PAIR_HEADING.fullmatch(row):
        return True
    if not pair_in(row):
        return False
    rows = "\n".join(layout.sample)
    # Coordinates have no zeros in front, and in a picture a blank may stand for a 0.
    if re.fullmatch(r"[01,;\s]*", rows) and re.search(r"(?m)\b0[01]|[,;]\s*?$", rows):
        return False
    if _FRACTION.search(rows) and not _ABOVE_ONE.search(rows):  # Lenia's values
        return False
    if "(" in rows:
        return True
    # Nor do coordinates list a cell twice.
    pairs = {found.groups() for found in map(pair_in, layout.sample) if found}
    repeats = len(pairs) < len(layout.sample)
    return not (repeats and all(map(is_binary_pair, layout.sample)))


def _has_counted_rows(body: str) -> bool:
    rows = re.sub(r"(?m)^[ \t]*!.*", "", body)
    return bool(re.search("[1-9]0*+[.Oo*]", rows) and re.search("[Oo*]", rows))
