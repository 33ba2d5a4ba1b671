"""Guessing the format of a text that has no signature, such as `[M2]`, from its first rows.

| Rows like | Format |
|---|---|
| `3 -1`, `[(3, -1), (4, 0)]`, or a picture below `#P 0 0` | life |
| `5k3h@!`, `.O12.4O` | dblife |
| `bo$2bo$3o!`, `3o` | rle |
| `.O.`, `0,1,0`, `[[0, 1, 0], [1, 1, 1]]` | plaintext |

`find_layout` skips any titles above those rows. Its `sample` is the first rows, if the text looks
like a picture or like coordinates, and its `list_start` is set if they are in brackets.
"""

import re

from cellauto._patterns.formats.layout import TextLayout, find_layout
from cellauto._patterns.formats.rows import PAIR_HEADING, is_binary_pair, match_pair

DBLIFE_MOVE = re.compile(r"(?i)((?:[0-9]{0,18}[hjkl])*+)@!?")  # 5k3h@!

_HASH_LINE = re.compile(r"(?m)^[ \t]*#.*")
_BANG_COMMENT = re.compile(r"(?m)^[ \t]*!.+")  # but not a lone !, which may close RLE
_FIRST_ROW = re.compile(r"(?m)^[ \t,;]*+[^!\s].*")  # neither blank nor a ! comment
_LIFE_BLOCK = re.compile(r"(?im)^[ \t]*#P[ \t]+[-+0-9]")  # #P -1 -1
_DRAWN_ROW = re.compile(r"[.#Oo*Xx][.#Oo*Xx,;\s]*")  # .O.
_DIGIT_ROW = re.compile(r'[\[",;\s]*+[01][01.eE+,;"\]\s]*+')  # 0,1,0
_RLE_LINE = re.compile(r"[0-9bo.$A-Xp-z\s]*(?:!.*)?")  # bo$2bo$3o!
_RLE_ROW = re.compile("[0-9bo]*[0-9][bo]+")  # 2ob3o, with at least one count
_DBLIFE_ROW = re.compile("[0-9.O]+")  # 12.4O
_COUNTED_CELL = re.compile("[1-9]0*+[.Oo*]")  # 4O
_BINARY_TEXT = re.compile(r"[01,;\s]*")
_SIGN_OF_PICTURE = re.compile(r"(?m)\b0[01]|[,;]\s*?$")  # a zero in front, or a blank last cell
_FRACTION = re.compile(r"\b0\.0*+[1-9]")  # 0.25
_ABOVE_ONE = re.compile(r"(?<![0-9.+-])(?:[2-9]|1[0-9])")  # 3 or 12, but not 0.3


def guess_format(start: str) -> str | None:
    """The format of a file that starts with this text. The first test that succeeds decides."""
    layout = find_layout(start)
    if layout.list_start is not None:
        return _coordinates_or_picture(layout)

    body = _HASH_LINE.sub("", layout.text).strip()
    first_line = body.partition("\n")[0].strip()  # may be a ! comment, unlike `first_row`
    found = _FIRST_ROW.search(body)
    first_row = found[0].strip() if found else ""
    if _are_coordinates(layout, first_row):
        return "life"
    if DBLIFE_MOVE.fullmatch(first_row):
        return "dblife"
    starts_with_comment = first_line.startswith("!") and body != "!"
    if _DRAWN_ROW.fullmatch(first_line) or starts_with_comment:
        if _LIFE_BLOCK.search(start):
            return "life"
        return "dblife" if _has_counted_cells(body) else _coordinates_or_picture(layout)
    if _is_bare_rle(first_line, body, layout):
        return "rle"
    if _DBLIFE_ROW.fullmatch(first_line) and _has_counted_cells(body):
        return "dblife"
    if layout.sample:
        return _coordinates_or_picture(layout)
    return "plaintext" if _DIGIT_ROW.fullmatch(first_row) else None


def _is_bare_rle(first_line: str, body: str, layout: TextLayout) -> bool:
    """Whether it is RLE with no header.

    It must have a `$`, a `!` or a count, since a word such as `bob` is also made of RLE's letters.
    """
    uncommented = _BANG_COMMENT.sub("", body) if layout.sample else body
    if _RLE_LINE.fullmatch(first_line) and ("$" in uncommented or "!" in uncommented):
        return True
    return bool(_RLE_ROW.fullmatch(first_line))


def _has_counted_cells(body: str) -> bool:
    """Whether the rows have counts, as dblife's do, and some live cell."""
    rows = _BANG_COMMENT.sub("", body)
    return bool(_COUNTED_CELL.search(rows) and re.search("[Oo*]", rows))


def _coordinates_or_picture(layout: TextLayout) -> str:
    return "life" if _are_coordinates(layout, layout.typical_row()) else "plaintext"


def _are_coordinates(layout: TextLayout, row: str) -> bool:
    """Whether this row starts a list of coordinates, rather than a picture two cells wide."""
    if PAIR_HEADING.fullmatch(row):
        return True
    if not match_pair(row):
        return False
    rows = "\n".join(layout.sample)
    # Coordinates have no zeros in front, and in a picture a blank may stand for a 0.
    if _BINARY_TEXT.fullmatch(rows) and _SIGN_OF_PICTURE.search(rows):
        return False
    if _FRACTION.search(rows) and not _ABOVE_ONE.search(rows):  # Lenia's values
        return False
    if "(" in rows:
        return True
    # Nor do coordinates list a cell twice.
    pairs = {pair.groups() for pair in map(match_pair, layout.sample) if pair}
    has_repeats = len(pairs) < len(layout.sample)
    return not (has_repeats and all(map(is_binary_pair, layout.sample)))
