"""How a rule is spelt in a cell of a CSV file.

A spreadsheet would turn the Generations rule 12/3/4 into a date, so a CSV has B3/S12/C4 instead.
The first spelling is survival/birth/states, so converting either way swaps the first two parts.
"""

import re

from cellauto._support.files import spreadsheet_text

DIGEST_COLUMN = "rule_file"  # the column that holds the digest of a rule from a file or a plugin

_COUNTS = r"((?:[0-8][0-8a-z-]*)?)"  # digits, which may carry Hensel's letters
_START = r"(?<![^|])"  # the start of the text, or of the second of two alternating rules
_END = r"(?=$|[A-Z :|])"  # a neighbourhood's letter, a parameter or a grid may follow
_GENERATIONS_IN_DIGITS = re.compile(rf"{_START}{_COUNTS}/{_COUNTS}/([0-9]+){_END}")
_GENERATIONS_WITH_LETTERS = re.compile(rf"{_START}B{_COUNTS}/S{_COUNTS}/C([0-9]+){_END}")
_LIFE_LIKE_IN_DIGITS = re.compile(r"^([0-8]*)/([0-8]*)$")  # as a user may label a run
_DATE = re.compile(r"[0-9]{1,4}[/. -]\w{1,9}[/. -][0-9]{1,4}(?:[ T][0-9:]+)?")


def rule_to_cell(text: str) -> str:
    """Respell a rule so that a spreadsheet leaves it alone."""
    text = _GENERATIONS_IN_DIGITS.sub(r"B\2/S\1/C\3", text)
    text = _LIFE_LIKE_IN_DIGITS.sub(r"B\2/S\1", text)
    return spreadsheet_text(text)


def rule_from_cell(cell: str) -> str:
    """Recover the canonical text that `rule_to_cell` was given."""
    # A leading apostrophe is what `spreadsheet_text` adds to text that looks like a formula.
    return _GENERATIONS_WITH_LETTERS.sub(r"\2/\1/\3", cell.removeprefix("'"))


def looks_like_a_date(cell: str) -> bool:
    """Whether a spreadsheet may have made this cell out of a rule such as 12/3/4."""
    return _DATE.fullmatch(cell) is not None
