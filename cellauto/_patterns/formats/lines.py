"""What the text formats share: splitting lines, reading whole numbers, and notes.

A *note* is a comment such as `#C cellauto generation 7`. It keeps a value for which a format has no
place of its own. Other programs skip it, and we read it back.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from cellauto._core.file_formats import RawPattern
from cellauto._support import limits
from cellauto._support.errors import CellautoError, short_repr

SAMPLE_CHARACTERS = 2**20  # how much of a file's start is examined

RANDOM_SEED_NOTE = "random_seed"
_CHUNK = 2**20  # characters split at once


def split_lines(text: str) -> Iterator[str]:
    """Like `text.split("\\n")`, without holding millions of strings."""
    start = 0
    while True:
        end = text.find("\n", start + _CHUNK)
        if end < 0:
            break
        yield from text[start:end].split("\n")
        start = end + 1
    yield from text[start:].split("\n")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers."""
    for number, padded in enumerate(split_lines(text), 1):
        if line := padded.strip():
            yield number, line


def split_tag(line: str) -> tuple[str, str]:
    """Split a line such as `#RULE 23/3` into its first word and the rest. Either may be empty."""
    words = line.split(maxsplit=1)
    if len(words) == 2:
        return words[0], words[1]
    return line.strip(), ""


def parse_integer(text: str) -> int:
    """Read a whole number, which may be long and may have commas between its thousands."""
    text = text.strip().replace(",", "")
    if not re.fullmatch("[+-]?[0-9]+", text):
        raise CellautoError(f"{short_repr(text)} is not a whole number.")
    limits.NUMBER_DIGITS.check(len(text))
    return int(text)


def note_lines(mark: str, name: str, value: int | None) -> list[str]:
    """The line of a note that starts with a format's comment `mark`, or no line for None."""
    return [] if value is None else [f"{mark} cellauto {name} {value}"]


def read_note(text: str, name: str, signed: bool = False) -> int | None:
    """The value of a note in a file's text, if there is one."""
    if "cellauto" not in text.lower():  # many times quicker than the search
        return None
    number = "-?[0-9]+" if signed else "[0-9]+"
    found = re.search(rf"(?im)^[ \t]*(?:!|#[CD]) cellauto {name} ({number})[ \t]*$", text)
    return parse_integer(found[1]) if found else None


def run_notes(mark: str, raw: RawPattern) -> list[str]:
    """The notes that a saved simulation needs to go on as it would have, in any format.

    They are the background (the state of empty space) and the random seed, where those are set.
    """
    background_note = note_lines(mark, "background", raw.background)
    seed_note = note_lines(mark, RANDOM_SEED_NOTE, raw.random_seed)
    return background_note + seed_note


def time_notes(mark: str, raw: RawPattern) -> list[str]:
    """The `run_notes` and the generation, for a format that has no place for that.

    Under B0 these say which cells are alive, so even the plainest formats must keep them.
    """
    return note_lines(mark, "generation", raw.generation or None) + run_notes(mark, raw)


def with_time_notes(raw: RawPattern, text: str) -> RawPattern:
    """Give a pattern the generation and the background that `time_notes` wrote in its file."""
    generation = read_note(text, "generation") or 0
    return replace(raw, generation=generation, background=read_note(text, "background"))


def require_two_states(raw: RawPattern, format_name: str) -> None:
    """Refuse to write a multi-state pattern in a format that has only dead and alive."""
    state = raw.cells._plane.store.top_state
    if state > 1:
        raise CellautoError(
            f"{format_name} holds two states, and this pattern has state {state}. Use .rle or .mc."
        )
