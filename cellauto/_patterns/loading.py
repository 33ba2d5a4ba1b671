"""From a name, a path or text to a pattern: finding its content, and telling its format."""

import os
import re
from dataclasses import replace
from pathlib import Path

from cellauto._core.catagolue import soup_named
from cellauto._core.pattern import Pattern
from cellauto._core.raw import Format, RawPattern, Source
from cellauto._core.rule import Rule
from cellauto._patterns.catalogue import NamedPattern, find_pattern, named_patterns
from cellauto._patterns.conventions import interpreted
from cellauto._patterns.embedded_sections import check_scripts, own_rule, split_off_rules
from cellauto._patterns.formats import apgcode, npy, plaintext, rle
from cellauto._patterns.formats.layout import layout_of
from cellauto._patterns.formats.lines import RANDOM_SEED_NOTE, numbered, read_note
from cellauto._patterns.formats.sniffing import text_format
from cellauto._patterns.lifeviewer import ODD_RULE_NOTE, ROLL_NOTES, can_roll, rolled
from cellauto._patterns.nicknames import without_nickname
from cellauto._patterns.seeds import Seed
from cellauto._support.errors import CellautoError, errors_at, short_repr, suggestion
from cellauto._support.files import PathLike, no_such_file, read_bytes, user_path
from cellauto._support.golly import golly_pattern
from cellauto._support.registry import FORMATS

_LIKE_A_PATH = re.compile(r"[./\\]")
# One word such as 42, or text with a letter that is neither a live cell nor an exponent's.
_LIKE_A_NAME = re.compile(r"(?i)[\w./\\~-]++$|(?!!).*?[a-df-np-wyz]")
_PLAIN_ROW = re.compile(r"[.OoXx]+|[01]+")


def load_pattern(source: PathLike) -> Pattern:
    """Load a name, a file, `golly:PATH`, an apgcode, `soup:C1:TEXT`, or RLE or picture text.

    A file's format is told from its content.
    """
    return load_seed(source).pattern


def catalogue_pattern(entry: NamedPattern) -> Pattern:
    return interpreted(replace(rle.read(Source(entry.rle.encode())), rule=entry.rule), None, None)


def load_seed(source: PathLike, folder: Path | None = None, rule: Rule | None = None) -> Seed:
    """Load a pattern with the size of its picture. Paths are relative to `folder`.

    `rule` is one that the user gave. It stands in for a missing rule file, settles an ambiguous
    nickname, and says what the cells of a text picture mean.
    """
    if not isinstance(source, str | os.PathLike):
        raise CellautoError(f"a pattern is a name, a path or text, not {short_repr(source)}.")
    if isinstance(source, str) and (soup := soup_named(source)) is not None:
        return Seed(Pattern.from_array(soup), is_loaded=True)
    if path := pattern_file(source, folder):
        with errors_at(str(path)):
            return _loaded(Source(read_bytes(path)), path.name, path.parent, rule)
    if content := _written_out(text := str(source)):
        return _loaded(content, "", folder, rule)
    if entry := find_pattern(text):
        return Seed(catalogue_pattern(entry), is_loaded=True)
    if re.fullmatch(r"(?:yl[0-9]+|ov|zz)_\w+", text.strip()):
        raise CellautoError(
            f"{short_repr(text)} names a find, and does not hold its cells. Use its soup, or the RLE on "
            "the search's page."
        )
    if _LIKE_A_PATH.search(text):
        raise no_such_file((folder or Path()) / text.strip())
    hint = suggestion(
        text,
        (name for entry in named_patterns() for name in (entry.name, *entry.aliases)),
        "Give a file, RLE text, or a name from `cellauto list patterns`.",
    )
    raise CellautoError(f"unknown pattern {short_repr(text)}. {hint}")


def _written_out(text: str) -> Source | None:
    """The text as a file's content, unless it is rather a name or a path."""
    content = Source(text.encode(errors="replace"))
    text = text.strip()
    if "\n" in text or rle.recognises(content) or apgcode.recognises(content):
        return content
    if layout_of(content.text).list_start is not None:
        return content
    like_a_name = _LIKE_A_NAME.match(text) and not _PLAIN_ROW.fullmatch(text)
    return content if plaintext.recognises(content) and not like_a_name else None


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


def seed_from_bytes(data: bytes, rule: Rule | None) -> Seed:
    """`load_seed` for the unpacked content of a file that has no name."""
    return _loaded(Source(data), "", None, rule)


def pattern_from_bytes(
    data: bytes, name: str = "", rule: Rule | None = None, *, overrides: bool = True
) -> Pattern:
    """Load a file's unpacked content, without ever taking it for a path.

    `rule` is as in `load_seed`. If it only runs files that name no rule of their own, pass
    `overrides=False`, and it will not settle a nickname.
    """
    return _loaded(Source(data), name, None, rule, overrides).pattern


def _loaded(
    source: Source, name: str, folder: Path | None, rule: Rule | None, overrides: bool = True
) -> Seed:
    source, sections = split_off_rules(source)
    raw, own = own_rule(_read(source, name, rule), sections)
    check_scripts(source, raw)
    if raw.rule and not own:
        raw = replace(raw, rule=without_nickname(raw.rule, folder, rule, overrides))
    from_odd = bool(read_note(source.text, ODD_RULE_NOTE))
    pattern = _unrolled(interpreted(raw, folder, own or rule, from_odd), source)
    pattern = replace(pattern, _random_seed=read_note(source.text, RANDOM_SEED_NOTE))
    return Seed(pattern, None if pattern.grid else raw.size, is_loaded=True)


def _unrolled(pattern: Pattern, source: Source) -> Pattern:
    """Undo the roll with which a torus was saved for LifeViewer."""
    grid = pattern.grid
    if grid is None or not can_roll(grid):
        return pattern
    dx, dy = (read_note(source.text, name) or 0 for name in ROLL_NOTES)
    back = -dx % (grid.width or 1), -dy % (grid.height or 1)
    return replace(pattern, _plane=rolled(pattern._plane, grid, *back)) if any(back) else pattern


def _read(source: Source, file_name: str, rule: Rule | None) -> RawPattern:
    if re.match(r"(?i)\s*<(?:!doctype|html|head|body|\?xml)", source.text):
        raise CellautoError("this is an HTML page, not a pattern. Download the raw file instead.")
    able = {name: kind for name, kind in FORMATS.items() if _recognises(name, kind, source)}
    if not able:
        raise _unrecognised(source)
    plugins = {name: kind for name, kind in able.items() if FORMATS.is_plugin(name)}
    if plugins and text_format(source) in ("plaintext", "life"):
        layout = layout_of(source.text)
        if layout.has_headings or layout.list_start is not None:
            able = plugins  # what we take for a title may be the mark of a plugin's format
    stem = file_name.lower().removesuffix(".gz")
    named = {name: kind for name, kind in able.items() if stem.endswith(tuple(kind.extensions))}
    if len(able := named or able) > 1:
        raise CellautoError(
            f"the content could be {' or '.join(able)}. Give the file that format's extension."
        )
    (kind,) = able.values()
    raw: RawPattern = kind.read(source, rule) if kind in (plaintext, npy) else kind.read(source)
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
        f"line {number}: {short_repr(line)} is in no known pattern format. "
        f"The formats are {', '.join(FORMATS.names())}."
    )
