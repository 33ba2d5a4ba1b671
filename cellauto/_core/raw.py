"""What passes between file formats and the rest: a file's content, and the cells read from it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from cellauto._core.pattern import Pattern
from cellauto._support import limits
from cellauto._support.files import decode

_FORUM_MARKUP = re.compile(
    r"\[/?(?:code|pre|quote)(?:=[^\]\n]{0,80})?\]|```[a-z]*$|^[ \t]*```", re.I | re.M
)
_ODD_SPACES = "\u00a0\u200b\ufeff\x1a"


@dataclass(frozen=True)
class Source:
    """A file's content, unpacked if it was gzip."""

    data: bytes

    @cached_property
    def text(self) -> str:
        """As text with plain newlines, and without forum markup. Empty if it is binary."""
        if "\0" in decode(self.data[:8192]) or self.data.startswith((b"\x89PNG", b"\x93NUMPY")):
            return ""
        limits.FILE_LINES.check(max(self.data.count(b"\n"), self.data.count(b"\r")))
        text = decode(self.data)
        for space in _ODD_SPACES:
            text = text.replace(space, " ")
        return _FORUM_MARKUP.sub("", text) if "[" in text or "```" in text else text


@dataclass(frozen=True, slots=True)
class RawPattern:
    """Cells as a file holds them, in Golly's coordinates and with Golly's inversion under B0.

    `size` is set if the file gives no position; on a finite grid that rectangle, from (0, 0),
    is then centred. Writers get it as the rectangle worth keeping: the whole of a finite grid.
    """

    cells: Pattern
    rule: str | None = None  # with its grid suffix
    generation: int = 0
    size: tuple[int, int] | None = None
    states: int = 2
    background: int | None = None  # where it is not the one that Golly would assume
    random_seed: int | None = None  # for writers, under a rule with chance


class Format(Protocol):
    """A format that can also save has `write(raw: RawPattern) -> bytes`."""

    extensions: tuple[str, ...]

    def recognises(self, source: Source) -> bool:
        """Whether the content is in this format, whatever the file is called."""

    def read(self, source: Source) -> RawPattern:
        """Raise `CellautoError` for a broken file."""
