"""Paths with placeholders, such as `frame-{generation:04}.png`, which stand for several files.

A placeholder is a key in braces. A width may follow a colon, and the value is padded with zeros.

The standard spelling of a key is what `standard_key` gives, so that `{Rule}` and `{rule}` match.
"""

import glob
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from cellauto._support.fields import standard_key

_PLACEHOLDER = re.compile(r"\{(?P<key>[^{}:]+)(?::0?(?P<width>[0-9]{1,2})d?)?\}")
_MAX_VALUE_LENGTH = 60  # characters


def placeholders_in(path: str) -> list[str]:
    """The keys of a path's placeholders, once each and in their standard spelling."""
    keys = (standard_key(match["key"]) for match in _PLACEHOLDER.finditer(path))
    return list(dict.fromkeys(keys))


def fill_placeholders(path: str, values: Mapping[str, object]) -> str:
    """Put values in a path's placeholders, and leave those that have no value.

    The keys of `values` must be in their standard spelling. Slashes and other unsafe characters in
    a value become underscores, and dots at its ends are dropped, so it cannot change the folder.
    """

    def fill(match: re.Match[str]) -> str:
        key = standard_key(match["key"])
        if key not in values:
            return match[0]
        safe = re.sub(r"[^\w.+-]+", "_", str(values[key])).strip("_.")
        text = safe[:_MAX_VALUE_LENGTH] or "_"
        return text.zfill(int(match["width"] or 0))

    return _PLACEHOLDER.sub(fill, path)


def files_matching(path: Path) -> Iterator[Path]:
    """The existing files that match a path, where a placeholder is any text after a digit."""
    pattern = _PLACEHOLDER.sub("[0-9]*", glob.escape(str(path)))
    return map(Path, glob.iglob(pattern, include_hidden=True))  # noqa: PTH207
