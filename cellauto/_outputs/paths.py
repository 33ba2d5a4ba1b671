"""Paths that stand for several files, such as `frame-{generation:04}.png`."""

import glob
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from cellauto._support.fields import standard_key

_BLANK = re.compile(r"\{([^{}:]+)(?::0?([0-9]{1,2})d?)?\}")
_LONGEST = 60  # characters of one value


def blanks_in(path: str) -> list[str]:
    return list(dict.fromkeys(standard_key(found[1]) for found in _BLANK.finditer(path)))


def filled(path: str, values: Mapping[str, object]) -> str:
    """The keys are in their standard spelling. A value cannot add a folder, or leave one."""

    def fill(found: re.Match[str]) -> str:
        if (key := standard_key(found[1])) not in values:
            return found[0]
        text = re.sub(r"[^\w.+-]+", "_", str(values[key])).strip("_.")[:_LONGEST] or "_"
        return text.zfill(int(found[2] or 0))

    return _BLANK.sub(fill, path)


def files_matching(path: Path) -> Iterator[Path]:
    """The files that exist under a path, with any number in place of each blank."""
    pattern = _BLANK.sub("[0-9]*", glob.escape(str(path)))
    return map(Path, glob.iglob(pattern, include_hidden=True))  # noqa: PTH207
