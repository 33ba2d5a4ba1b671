"""Finds Golly rule files on disk, by path or by the rule's name, and loads them.

The name Foo is looked for as Foo.rule, Foo.table and Foo.tree, in each of a list of folders. The
user's folders are the one given and those in the environment variable CELLAUTO_PATH. Golly's own
Rules folder is searched by a separate function, so that a caller can try other sources first.
"""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from cellauto._rules.families.rule_files import RuleFile, parse_rule_file
from cellauto._rules.spelling import GOLLY_EXTENSIONS
from cellauto._support import limits
from cellauto._support.errors import errors_at
from cellauto._support.files import decode, no_such_file, read_bytes, user_path
from cellauto._support.golly import golly_folder
from cellauto._support.registry import folded_name

# Building a table's tree is slow. The key includes the text, so an edited file is parsed afresh.
_parse_cached = lru_cache(maxsize=32)(parse_rule_file)


def load_rule_path(text: str, folder: Path | None) -> RuleFile:
    """Load the rule file at a path, which is relative to `folder` or to the working folder."""
    path = (folder or Path()) / user_path(text)
    if not os.path.isfile(path):
        raise no_such_file(path)
    return _load(path, reference=str(path))


def find_user_rule(name: str, folder: Path | None) -> RuleFile | None:
    """Load a rule by name from `folder` (or the working folder), or else from CELLAUTO_PATH."""
    search_path = os.environ.get("CELLAUTO_PATH", "").split(os.pathsep)
    return _find_rule(name, [folder or Path(), *(Path(entry) for entry in search_path if entry)])


def find_golly_rule(name: str) -> RuleFile | None:
    """Load a rule by name from Golly's own Rules folder, if Golly is installed."""
    golly = golly_folder()
    return _find_rule(name, [golly / "Rules"]) if golly else None


def _find_rule(name: str, folders: Iterable[Path]) -> RuleFile | None:
    for folder in folders:
        for extension in GOLLY_EXTENSIONS:
            if path := _find_file(name, folder, extension):
                return _load(path, reference=path.stem)
    return None


def _find_file(name: str, folder: Path, extension: str) -> Path | None:
    """The file of exactly this name, or else one that differs only in case and punctuation."""
    # As in Golly, a slash becomes an underscore, so a name cannot lead out of the folder.
    stem = re.sub(r"[/\\]", "_", name)
    exact = folder / f"{stem}{extension}"
    if os.path.isfile(exact):
        return exact
    for path in sorted(folder.glob(f"*{extension}")):
        if folded_name(path.stem) == folded_name(name) or path.stem.casefold() == stem.casefold():
            return path
    return None


def _load(path: Path, reference: str) -> RuleFile:
    """Read a rule file. `reference` is the name or path by which it can be found again."""
    with errors_at(str(path)):
        text = decode(read_bytes(path, limits.RULE_FILE_BYTES))
        return _parse_cached(text, path.stem, reference)
