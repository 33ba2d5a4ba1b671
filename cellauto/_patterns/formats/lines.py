"""Small things that the text formats share."""

import re
from collections.abc import Iterator
from dataclasses import replace

from cellauto._core.raw import RawPattern
from cellauto._support import limits
from cellauto._support.errors import CellautoError, short_repr

RANDOM_SEED_NOTE = "random_seed"
_CHUNK = 2**20  # characters split at once


def lines_of(text: str) -> Iterator[str]:
    """Like `text.split("\\n")`, without holding millions of strings."""
    start = 0
    while (end := text.find("\n", start + _CHUNK)) >= 0:
        yield from text[start:end].split("\n")
        start = end + 1
    yield from text[start:].split("\n")


def numbered(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    return ((n, line) for n, raw in enumerate(lines_of(text), 1) if (line := raw.strip()))


def integer(text: str) -> int:
    text = text.strip().replace(",", "")
    if not re.fullmatch("[+-]?[0-9]+", text):
        raise CellautoError(f"{short_repr(text)} is not a whole number.")
    limits.NUMBER_DIGITS.check(len(text))
    return int(text)


def note(mark: str, name: str, value: int | None) -> list[str]:
    """A comment line, if there is a value, for what a format has no place of its own for."""
    return [] if value is None else [f"{mark} cellauto {name} {value}"]


def read_note(text: str, name: str, signed: bool = False) -> int | None:
    """The value in a comment that `note` wrote, if there is one."""
    if "cellauto" not in text.lower():  # many times quicker than the search
        return None
    number = "-?[0-9]+" if signed else "[0-9]+"
    found = re.search(rf"(?im)^[ \t]*(?:!|#[CD]) cellauto {name} ({number})[ \t]*$", text)
    return integer(found[1]) if found else None


def time_notes(mark: str, raw: RawPattern) -> list[str]:
    """Under B0 these say which cells are alive, so even the plainest formats must keep them."""
    generation = note(mark, "generation", raw.generation or None)
    return generation + run_notes(mark, raw)


def run_notes(mark: str, raw: RawPattern) -> list[str]:
    """The comments that every format needs for a saved run to go on as it would have."""
    return note(mark, "background", raw.background) + note(mark, RANDOM_SEED_NOTE, raw.random_seed)


def with_time_notes(raw: RawPattern, text: str) -> RawPattern:
    generation, background = read_note(text, "generation"), read_note(text, "background")
    return replace(raw, generation=generation or 0, background=background)


def require_two_states(raw: RawPattern, format_name: str) -> None:
    if (state := raw.cells._plane.store.top_state) > 1:
        raise CellautoError(
            f"{format_name} holds two states, and this pattern has state {state}. Use .rle or .mc."
        )
