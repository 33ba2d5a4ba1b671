"""How a CSV spells a rule. A spreadsheet would turn 12/3/4 into a date, so it has B3/S12/C4."""

import re

from cellauto._support.files import spreadsheet_text

DIGEST = "rule_file"  # the column for the digest of a rule from a file or a plugin

_COUNTS = r"((?:[0-8][0-8a-z-]*)?)"  # with Hensel's letters
_START = r"(?<![^|])"  # of the text, or of the second of two rules that take turns
_END = r"(?=$|[A-Z :|])"  # a neighbourhood's letter, a parameter or a grid may follow
_IN_DIGITS = re.compile(rf"{_START}{_COUNTS}/{_COUNTS}/([0-9]+){_END}")
_TWO_STATES_IN_DIGITS = re.compile(r"^([0-8]*)/([0-8]*)$")  # as a user may label a run
_WITH_LETTERS = re.compile(rf"{_START}B{_COUNTS}/S{_COUNTS}/C([0-9]+){_END}")
_DATE = re.compile(r"[0-9]{1,4}[/. -]\w{1,9}[/. -][0-9]{1,4}(?:[ T][0-9:]+)?")


def rule_to_cell(text: str) -> str:
    """A rule's text in a form that a spreadsheet leaves alone."""
    text = _IN_DIGITS.sub(r"B\2/S\1/C\3", text)
    text = _TWO_STATES_IN_DIGITS.sub(r"B\2/S\1", text)
    return spreadsheet_text(text)


def rule_from_cell(cell: str) -> str:
    """The canonical text that `rule_to_cell` was given."""
    return _WITH_LETTERS.sub(r"\2/\1/\3", cell.removeprefix("'"))


def looks_like_a_date(cell: str) -> bool:
    """Whether a spreadsheet may have made the cell out of a rule such as 12/3/4."""
    return _DATE.fullmatch(cell) is not None
