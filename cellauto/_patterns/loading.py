"""Loading a pattern from a name, a path or text.

`load_seed` first works out what it was given: one of Catagolue's soups (`soup:C1:TEXT`), a file,
the text of a pattern, or a name in the catalogue, in that order. A file or a text then goes through
`_load_content`, which splits off any embedded `@RULE` sections, asks each format whether it
recognises the rest, reads that, and applies the rule and the grid.

A *nickname* here is a rule's name that means one rule to us and another to LifeViewer. A *note* is
a comment such as `#C cellauto generation 7`, in which we save a value that a format has no room
for.
"""

import os
import re
from dataclasses import replace
from pathlib import Path

from cellauto._core.catagolue import parse_soup_source
from cellauto._core.file_formats import Format, RawPattern, Source
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._patterns.catalogue import NamedPattern, find_pattern, named_patterns
from cellauto._patterns.conventions import from_raw
from cellauto._patterns.embedded_sections import check_scripts, parse_embedded_rule, split_off_rules
from cellauto._patterns.formats import apgcode, npy, rle
from cellauto._patterns.formats.lines import RANDOM_SEED_NOTE, numbered_lines, read_note
from cellauto._patterns.formats.sniffing import text_format
from cellauto._patterns.lifeviewer import ODD_RULE_NOTE, ROLL_NOTES, can_roll, roll_torus
from cellauto._patterns.nicknames import resolve_nickname
from cellauto._patterns.seeds import Seed
from cellauto._support.errors import CellautoError, errors_at, short_repr, suggestion
from cellauto._support.files import PathLike, no_such_file, read_bytes, user_path
from cellauto._support.golly import golly_pattern
from cellauto._support.registry import FORMATS

_LIKE_A_PATH = re.compile(r"[./\\]")
# Tells a name from a picture of one row. A name is one word, or has a letter other than o and x
# (live cells) and e (as in 1e+00). Text that starts with a ! comment is no name.
_LIKE_A_NAME = re.compile(r"(?i)[\w./\\~-]++$|(?!!).*?[a-df-np-wyz]")
_HYPHENATED_WORDS = re.compile(r"[a-z-]{1,60}")  # gosper-glider-gun
_PLAIN_ROW = re.compile(r"[.OoXx]+|[01]+")  # .OO.O or 01101
# Catagolue's labels for growing, oversized and unexplained objects, such as yl144_1_16 or ov_s24.
_CODE_WITHOUT_CELLS = re.compile(r"(?:yl[0-9]+|ov|zz)_\w+")
_HTML = re.compile(r"(?i)\s*<(?:!doctype|html|head|body|\?xml)")
_EXPERIMENT_KEY = re.compile(r"(?im)^seed *:")
_EXPERIMENT_SAMPLE = 10_000  # characters


def load_pattern(source: PathLike) -> Pattern:
    """Load a name, a file, `golly:PATH`, an apgcode, `soup:C1:TEXT`, or RLE or picture text.

    A file's format is told from its content.
    """
    return load_seed(source).pattern


def load_seed(source: PathLike, folder: Path | None = None, rule: Rule | None = None) -> Seed:
    """Load a pattern with the size of its picture. Paths are relative to `folder`.

    `rule` is one that the user gave. It stands in for a missing rule file, settles an ambiguous
    nickname, and says what the cells of a text picture mean.
    """
    if not isinstance(source, str | os.PathLike):
        raise CellautoError(f"a pattern is a name, a path or text, not {short_repr(source)}.")
    soup = parse_soup_source(source) if isinstance(source, str) else None
    if soup is not None:
        return Seed(Pattern.from_array(soup), is_loaded=True)
    if path := _find_file(source, folder):
        with errors_at(str(path)):
            return _load_content(Source(read_bytes(path)), path.name, path.parent, rule)
    text = str(source)
    if content := _as_inline_pattern(text):
        return _load_content(content, "", folder, rule)
    if entry := find_pattern(text):
        return Seed(catalogue_pattern(entry), is_loaded=True)
    raise _not_found_error(text, folder)


def seed_from_bytes(data: bytes, rule: Rule | None) -> Seed:
    """`load_seed` for the unpacked content of a file that has no name."""
    return _load_content(Source(data), "", None, rule)


def pattern_from_bytes(
    data: bytes, name: str = "", rule: Rule | None = None, *, overrides: bool = True
) -> Pattern:
    """Load a file's unpacked content, without ever taking it for a path.

    `rule` is as in `load_seed`. If it only runs files that name no rule of their own, pass
    `overrides=False`, and it will not settle a nickname.
    """
    return _load_content(Source(data), name, None, rule, overrides).pattern


def catalogue_pattern(entry: NamedPattern) -> Pattern:
    """The cells of a named pattern, under its rule."""
    raw = rle.read(Source(entry.rle.encode()))
    return from_raw(replace(raw, rule=entry.rule), folder=None, known_rule=None)


# Telling a file from a name and from the text of a pattern


def names_a_file(text: str) -> bool:
    """Whether loading this text would read a file, or report one missing."""
    if _LIKE_A_PATH.search(text) and not (_as_inline_pattern(text) or find_pattern(text)):
        return True
    return _find_file(text, None) is not None


def _find_file(source: PathLike, folder: Path | None) -> Path | None:
    """The file that a source names, if it exists. A `Path` can mean nothing else, so it must."""
    text = os.fspath(source)
    if text.lower().startswith("golly:"):
        return golly_pattern(text[len("golly:") :].strip())
    path = (folder or Path()) / user_path(text)
    if os.path.isfile(path):
        return path
    if not isinstance(source, str):
        raise no_such_file(path)
    return None


def _is_listed_name(text: str) -> bool:
    """Whether it is a pattern's name as the catalogue spells it, and so needs no other test."""
    entry = find_pattern(text) if _HYPHENATED_WORDS.fullmatch(text) else None
    return entry is not None and entry.name == text


def _as_inline_pattern(text: str) -> Source | None:
    """The text as a file's content, or None if it is more likely a name or a path."""
    if _is_listed_name(text):
        return None
    content = Source(text.encode(errors="replace"))
    text = text.strip()
    if "\n" in text or rle.recognises(content) or apgcode.recognises(content):
        return content
    from cellauto._patterns.formats import plaintext
    from cellauto._patterns.formats.layout import find_layout

    if find_layout(content.text).list_start is not None:  # rows in brackets, like [[0, 1], [1, 1]]
        return content
    like_a_name = _LIKE_A_NAME.match(text) and not _PLAIN_ROW.fullmatch(text)
    return content if plaintext.recognises(content) and not like_a_name else None


def _not_found_error(text: str, folder: Path | None) -> CellautoError:
    if _CODE_WITHOUT_CELLS.fullmatch(text.strip()):
        return CellautoError(
            f"{short_repr(text)} names a find, and does not hold its cells. "
            "Use its soup, or the RLE on the search's page."
        )
    if _LIKE_A_PATH.search(text):
        return no_such_file((folder or Path()) / text.strip())
    names = (name for entry in named_patterns() for name in (entry.name, *entry.aliases))
    otherwise = "Give a file, RLE text, or a name from `cellauto list patterns`."
    hint = suggestion(text, names, otherwise)
    return CellautoError(f"unknown pattern {short_repr(text)}. {hint}")


# From content to a pattern


def _load_content(
    source: Source, file_name: str, folder: Path | None, rule: Rule | None, overrides: bool = True
) -> Seed:
    """Read a file's content. `rule` and `overrides` are as in `pattern_from_bytes`."""
    source, sections = split_off_rules(source)
    file_format = _choose_format(source, file_name)
    raw, embedded_rule = parse_embedded_rule(_read(file_format, source, rule), sections)
    check_scripts(source, raw)
    if raw.rule and not embedded_rule:
        raw = replace(raw, rule=resolve_nickname(raw.rule, folder, rule, overrides))
    # A file that was saved at an odd generation may name its rule with even and odd steps swapped.
    from_odd = bool(read_note(source.text, ODD_RULE_NOTE))
    pattern = from_raw(raw, folder, embedded_rule or rule, from_odd)
    pattern = _undo_roll(pattern, source)
    pattern = replace(pattern, _random_seed=read_note(source.text, RANDOM_SEED_NOTE))
    return Seed(pattern, None if pattern.grid else raw.size, is_loaded=True)


def _read(file_format: Format, source: Source, rule: Rule | None) -> RawPattern:
    """Two of our readers take the rule, since it says what their numbers and letters mean."""
    from cellauto._patterns.formats import plaintext

    for reader in (plaintext, npy):
        if file_format is reader:
            raw: RawPattern = reader.read(source, rule)
            return raw
    return file_format.read(source)


def _undo_roll(pattern: Pattern, source: Source) -> Pattern:
    """Move back cells that were rolled round a torus on saving, to suit LifeViewer."""
    grid = pattern.grid
    if grid is None or not can_roll(grid):
        return pattern
    roll_x, roll_y = (read_note(source.text, name) or 0 for name in ROLL_NOTES)
    dx = -roll_x % (grid.width or 1)
    dy = -roll_y % (grid.height or 1)
    if not (dx or dy):
        return pattern
    return replace(pattern, _plane=roll_torus(pattern._plane, grid, dx, dy))


def _choose_format(source: Source, file_name: str) -> Format:
    """The one format that recognises the content. The file's extension only settles a tie."""
    if _HTML.match(source.text):
        raise CellautoError("this is an HTML page, not a pattern. Download the raw file instead.")
    formats = {name: found for name, found in FORMATS.items() if _recognises(name, found, source)}
    if not formats:
        raise _unknown_format_error(source)
    plugins = {name: found for name, found in formats.items() if FORMATS.is_plugin(name)}
    if plugins and _is_loose_match(source):
        formats = plugins
    plain_name = file_name.lower().removesuffix(".gz")
    by_extension = {
        name: found
        for name, found in formats.items()
        if plain_name.endswith(tuple(found.extensions))
    }
    formats = by_extension or formats
    if len(formats) > 1:
        raise CellautoError(
            f"the content could be {' or '.join(formats)}. Give the file that format's extension."
        )
    chosen: Format = next(iter(formats.values()))
    return chosen


def _recognises(name: str, file_format: Format, source: Source) -> bool:
    """Ask a format. A plugin that raises is reported, and does not stop the others."""
    try:
        return file_format.recognises(source)
    except Exception as error:
        if not FORMATS.is_plugin(name):
            raise
        FORMATS.report_broken(name, error)
        return False


def _is_loose_match(source: Source) -> bool:
    """Whether a built-in format accepts the text only by skipping a title or brackets.

    What it skips may be the signature of a plugin's format, so a plugin that accepts it wins.
    """
    if text_format(source) not in ("plaintext", "life"):
        return False
    from cellauto._patterns.formats.layout import find_layout

    layout = find_layout(source.text)
    return layout.has_headings or layout.list_start is not None


def _unknown_format_error(source: Source) -> CellautoError:
    if source.data and not source.text:
        return CellautoError("this is binary data, in no known pattern format. Save text as UTF-8.")
    if _EXPERIMENT_KEY.search(source.text[:_EXPERIMENT_SAMPLE]):
        return CellautoError(
            "this looks like an experiment file. Give it as a file whose name ends in .yaml."
        )
    for number, line in numbered_lines(source.text):
        if not line.startswith("#"):
            return CellautoError(
                f"line {number}: {short_repr(line)} is in no known pattern format. "
                f"The formats are {', '.join(FORMATS.names())}."
            )
    comments = " but for comments" if source.text.strip() else ""
    return CellautoError(f"the file is empty{comments}. If it was downloaded, fetch it again.")
