"""From a name, a path or text to a pattern: finding its content, and telling its format."""

import os
import re
from dataclasses import replace
from pathlib import Path

from cellauto._base.errors import CellautoError, brief, located, suggestion
from cellauto._base.files import PathLike, no_such_file, read_bytes, user_path
from cellauto._base.golly import golly_pattern
from cellauto._base.registry import FORMATS
from cellauto._core.catagolue import soup_named
from cellauto._core.pattern import Pattern
from cellauto._core.raw import Format, RawPattern, Source
from cellauto._core.rule import Rule
from cellauto._patterns.catalogue import NamedPattern, find_pattern, named_patterns
from cellauto._patterns.conventions import interpreted
from cellauto._patterns.formats import apgcode, plaintext, rle
from cellauto._patterns.formats.lines import numbered
from cellauto._patterns.riders import check_scripts, own_rule, split_off_rules

_LIKE_A_PATH = re.compile(r"[./\\]")


def load_pattern(source: PathLike) -> Pattern:
    """Load a name, a file, `golly:PATH`, an apgcode, `soup:C1:TEXT`, or RLE or picture text.

    A file's format is told from its content.
    """
    return resolve_pattern(source)


def catalogue_pattern(entry: NamedPattern) -> Pattern:
    return interpreted(replace(rle.read(Source(entry.rle.encode())), rule=entry.rule), None, None)


def resolve_pattern(
    source: PathLike, folder: Path | None = None, rule: Rule | None = None
) -> Pattern:
    """`load_pattern`, with paths relative to `folder`. `rule` stands in for a missing rule file."""
    if not isinstance(source, str | os.PathLike):
        raise CellautoError(f"a pattern is a name, a path or text, not {brief(source)}.")
    if isinstance(source, str) and (soup := soup_named(source)) is not None:
        return Pattern.from_array(soup)
    if path := pattern_file(source, folder):
        with located(str(path)):
            return _loaded(Source(read_bytes(path)), path.name, path.parent, rule)
    if content := _written_out(text := str(source)):
        return _loaded(content, "", folder, rule)
    if entry := find_pattern(text):
        return catalogue_pattern(entry)
    if re.fullmatch(r"(?:yl[0-9]+|ov|zz)_\w+", text.strip()):
        raise CellautoError(
            f"{brief(text)} names a find, and does not hold its cells. Use its soup, or the RLE on "
            "the search's page."
        )
    if _LIKE_A_PATH.search(text):
        raise no_such_file((folder or Path()) / text.strip())
    hint = suggestion(
        text,
        (name for entry in named_patterns() for name in (entry.name, *entry.aliases)),
        "Give a file, RLE text, or a name from `cellauto list patterns`.",
    )
    raise CellautoError(f"unknown pattern {brief(text)}. {hint}")


def _written_out(text: str) -> Source | None:
    content = Source(text.encode(errors="replace"))
    known = "\n" in text.strip() or any(k.recognises(content) for k in (rle, plaintext, apgcode))
    return content if known else None


def names_a_file(text: str) -> bool:
    """Whether loading it would read a file, or report one missing."""
    meant = _LIKE_A_PATH.search(text) and not (_written_out(text) or find_pattern(text))
    return bool(meant or pattern_file(text, None))


def pattern_file(source: PathLike, folder: Path | None) -> Path | None:
    """The file that a source names, if it names one."""
    text = os.fspath(source)
    if text.lower().startswith("golly:"):
        return golly_pattern(text[len("golly:") :].strip())
    path = (folder or Path()) / user_path(text)
    if os.path.isfile(path):
        return path
    if not isinstance(source, str):
        raise no_such_file(path)
    return None


def pattern_from_bytes(data: bytes, name: str = "", rule: Rule | None = None) -> Pattern:
    """Load a file's unpacked content, without ever taking it for a path."""
    return _loaded(Source(data), name, None, rule)


def _loaded(source: Source, name: str, folder: Path | None, stand_in: Rule | None) -> Pattern:
    source, sections = split_off_rules(source)
    raw, own = own_rule(_read(source, name), sections)
    check_scripts(source, raw)
    return interpreted(raw, folder, own or stand_in)


def _read(source: Source, file_name: str) -> RawPattern:
    if re.match(r"(?i)\s*<(?:!doctype|html|head|body|\?xml)", source.text):
        raise CellautoError("this is an HTML page, not a pattern. Download the raw file instead.")
    able = {name: kind for name, kind in FORMATS.items() if _recognises(name, kind, source)}
    if not able:
        raise _unrecognised(source)
    stem = file_name.lower().removesuffix(".gz")
    named = {name: kind for name, kind in able.items() if stem.endswith(tuple(kind.extensions))}
    if len(able := named or able) > 1:
        raise CellautoError(
            f"the content could be {' or '.join(able)}. Give the file that format's extension."
        )
    (kind,) = able.values()
    raw: RawPattern = kind.read(source)
    return raw


def _recognises(name: str, kind: Format, source: Source) -> bool:
    try:
        return kind.recognises(source)
    except Exception as error:
        if not FORMATS.is_plugin(name):
            raise
        FORMATS.report_broken(name, error)
        return False


def _unrecognised(source: Source) -> CellautoError:
    if source.data and not source.text:
        return CellautoError("this is binary data, in no known pattern format. Save text as UTF-8.")
    if re.search(r"(?im)^seed *:", source.text[:10_000]):
        return CellautoError(
            "this looks like an experiment file. Give it as a file whose name ends in .yaml."
        )
    lines = numbered(source.text)
    number, line = next(((n, line) for n, line in lines if not line.startswith("#")), (0, ""))
    if not line:
        comments = " but for comments" if source.text.strip() else ""
        return CellautoError(f"the file is empty{comments}. If it was downloaded, fetch it again.")
    return CellautoError(
        f"line {number}: {brief(line)} is in no known pattern format. "
        f"The formats are {', '.join(FORMATS.names())}."
    )
