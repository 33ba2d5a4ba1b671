"""The protocol of a pattern file format, which reads a `Source` into a `RawPattern`."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from cellauto._core.pattern import Pattern
from cellauto._support import limits
from cellauto._support.files import decode

# BBCode tags such as [code] and [/quote], and Markdown's fences.
_FORUM_MARKUP = re.compile(
    r"\[/?(?:code|pre|quote)(?:=[^\]\n]{0,80})?\]|```[a-z]*$|^[ \t]*```", re.I | re.M
)
# The no-break space, the zero-width space, the byte order mark and DOS's end of file.
_ODD_SPACES = "\u00a0\u200b\ufeff\x1a"
_BINARY_SIGNATURES = b"\x89PNG", b"\x93NUMPY"
_SAMPLE_BYTES = 8192


@dataclass(frozen=True)
class Source:
    """A file's content, unpacked if it was gzip."""

    data: bytes

    @cached_property
    def text(self) -> str:
        """The content as text, with plain newlines and no forum markup. Empty if it is binary."""
        if "\0" in decode(self.data[:_SAMPLE_BYTES]) or self.data.startswith(_BINARY_SIGNATURES):
            return ""
        limits.FILE_LINES.check(max(self.data.count(b"\n"), self.data.count(b"\r")))
        text = decode(self.data)
        for space in _ODD_SPACES:
            text = text.replace(space, " ")
        may_have_markup = "[" in text or "```" in text  # much quicker than the search
        return _FORUM_MARKUP.sub("", text) if may_have_markup else text


@dataclass(frozen=True, slots=True)
class RawPattern:
    """Cells as a file holds them, in Golly's coordinates and with Golly's inversion under B0.

    Golly puts (0, 0) in the middle of a bounded grid, and stores the cells inverted whenever a B0
    rule has made empty space alive.

    `size` is a width and a height. A reader sets it if the file gives no position, and the
    rectangle of that size from (0, 0) is then centred on any bounded grid. A writer is given the
    size of a finite grid, so that it can write the whole grid.
    """

    cells: Pattern
    rule: str | None = None  # with its grid suffix
    generation: int = 0
    size: tuple[int, int] | None = None
    states: int = 2
    background: int | None = None  # set only if it is not the one that Golly would assume
    random_seed: int | None = None  # for writers, under a stochastic rule


class Format(Protocol):
    """A pattern file format. One that can also save has `write(raw: RawPattern) -> bytes`."""

    extensions: tuple[str, ...]

    def recognises(self, source: Source) -> bool:
        """Whether the content is in this format, whatever the file is called."""

    def read(self, source: Source) -> RawPattern:
        """Read the cells and the rule's text. Raise `CellautoError` for a broken file."""
