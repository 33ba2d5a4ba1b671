"""Small things that the text formats share."""

import re
from collections.abc import Iterator

from cellauto import _limits
from cellauto._core.raw import RawPattern
from cellauto._errors import CellautoError, brief

_BACKGROUND = re.compile(r"^#C cellauto background ([0-9]{1,3})$", re.MULTILINE)


def numbered(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    return ((n, line) for n, raw in enumerate(text.split("\n"), 1) if (line := raw.strip()))


def first_line(text: str, comments: str = "") -> str:
    """The start of the first line that is neither blank nor a comment."""
    found = re.search(rf"^[ \t]*([^\s{comments}].{{0,400}})", text, re.MULTILINE)
    return found[1] if found else ""


def integer(text: str) -> int:
    text = text.strip().replace(",", "")
    if not re.fullmatch("[+-]?[0-9]+", text):
        raise CellautoError(f"{brief(text)} is not a whole number.")
    _limits.NUMBER_DIGITS.check(len(text))
    return int(text)


def read_background(text: str) -> int | None:
    found = _BACKGROUND.search(text) if "cellauto background" in text else None
    return int(found[1]) if found else None


def background_comment(raw: RawPattern) -> str:
    return "" if raw._background is None else f"#C cellauto background {raw._background}\n"


def require_two_states(raw: RawPattern, format_name: str) -> None:
    if (state := raw.cells._plane.store.top_state) > 1:
        raise CellautoError(
            f"{format_name} holds two states, and this pattern has state {state}. Use .rle or .mc."
        )
