"""Run-length encoding, with Golly's multi-state letters and #CXRLE line.

    #CXRLE Pos=-1,-1 Gen=4             the position and generation; other # lines are comments
    x = 3, y = 3, rule = B3/S23        the header
    bo$2bo$3o!                         the body, which `runs` reads and writes

Only the body is required, so that it can be pasted alone. Values that RLE has no place for, such as
the background, are kept in *notes*: comments such as `#C cellauto background 1`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cellauto._core.box import Box
from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.pattern import Pattern
from cellauto._patterns.formats.lines import (
    numbered_lines,
    parse_integer,
    read_note,
    run_notes,
    split_tag,
)
from cellauto._patterns.formats.runs import RLE_PREFIXES, read_runs, write_runs
from cellauto._patterns.formats.sniffing import RLE_HEADER, text_format
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn

extensions = (".rle",)

_HEADER = re.compile(
    r"\s*x\s*=\s*(?P<width>-?[0-9]{1,40})[\s,]*y\s*=\s*(?P<height>-?[0-9]{1,40})"
    r"(?:[\s,]*[hv]\s*=\s*-?[0-9]++)*"  # some programs add h and v, which are skipped
    r"[\s,]*+(?:rule\s*=(?P<rule>.*)|(?P<body>[^=]*))",
    re.IGNORECASE,
)
_POSITION = re.compile(r"(?i)pos\s*=\s*([^,\s]*)\s*,?\s*(\S*)")  # Pos=-1,-1
_GENERATION = re.compile(r"(?i)gen\s*=\s*(\S*)")  # Gen=4
_SLASHED_RULE = re.compile(r"\w*/\S*\s*")  # 23/3, since `#R` may also give a position
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_SCRIPT = re.compile(r"\[\[[^\[\]\n]*\]\]")  # LifeViewer's [[ ZOOM 4 ]]
_LINE_WIDTH = 69  # and a closing ! makes the customary 70


@dataclass(slots=True)
class _Metadata:
    """What the header and the comments above it say."""

    size: tuple[int, int] | None = None  # width and height
    rule: str | None = None
    position: tuple[int, int] | None = None
    generation: int = 0


def recognises(source: Source) -> bool:
    """Whether it has an `x =` header, or is bare runs."""
    return text_format(source) == "rle"


def read(source: Source) -> RawPattern:
    """Read the first pattern in the text."""
    text = source.text
    metadata = _Metadata()
    comments = body = text
    header = ""
    first_line = 1  # of the body
    if found := RLE_HEADER.search(text):
        comments = text[: found.start()]
        first_line += comments.count("\n")
        header, _, body = text[found.start() :].partition("\n")
        with errors_at(f"line {first_line}"):
            metadata, on_header_line = _read_header(header)
        body = f"{on_header_line}\n{body}"
    body, is_closed = _runs_in_body(body, first_line)
    _read_comments(comments, metadata)

    plane = read_runs(body, first_line, RLE_PREFIXES, multi_state=not _in_capitals(header, body))
    box = plane.box
    size = metadata.size
    rows = box.bottom if box else 0
    if size and not is_closed and rows < size[1]:  # fewer rows than the header's y
        last_line = first_line + body.rstrip().count("\n")
        raise CellautoError(
            f"line {last_line}: the cells stop after {rows} of {size[1]} rows, with no closing "
            "`!`. The file may be cut short; if it is whole, add the `!`."
        )
    # The size is only passed on if there is no position, for centring the cells on a grid.
    if metadata.position:
        plane = plane.moved(*metadata.position)
        size = None
    elif not (size and min(size) > 0):  # the header is missing, or says x = 0, y = 0
        size = (box.right, box.bottom) if box else None
    generation = read_note(comments, "generation") or metadata.generation
    background = read_note(comments, "background")
    return RawPattern(Pattern(plane), metadata.rule, generation, size, background=background)


def _read_header(header: str) -> tuple[_Metadata, str]:
    """The size and the rule, and any of the body that has slipped onto the same line."""
    found = _HEADER.fullmatch(header)
    if not found:
        raise CellautoError(
            f"the header {short_repr(header.strip())} should be like `x = 3, y = 3, rule = B3/S23`."
        )
    size = int(found["width"]), int(found["height"])
    if found["rule"] is None:
        return _Metadata(size), found["body"]
    # A rule's name may have spaces, so it runs up to the first word that has a $ or a !.
    words = found["rule"].split()
    body_words = (index for index, word in enumerate(words) if "$" in word or "!" in word)
    end = next(body_words, len(words))
    rule = " ".join(words[:end]).rstrip(",;")
    return _Metadata(size, rule or None), " ".join(words[end:])


def _runs_in_body(body: str, first_line: int) -> tuple[str, bool]:
    """The text before the closing `!`, less comments and scripts, and whether the `!` is there."""
    if "#" in body:
        body = _COMMENT.sub("", body)
    runs, closing, after = _SCRIPT.sub("", body).partition("!")
    if second := RLE_HEADER.search(after):  # no error, since published files do this
        line = first_line + runs.count("\n") + after.count("\n", 0, second.start())
        warn(f"line {line}: a second pattern starts here, and is not read. Give it its own file.")
    return runs, bool(closing)


def _read_comments(comments: str, metadata: _Metadata) -> None:
    """Add what any `#CXRLE` line says, and the rule of an older file that has it in a comment."""
    for number, comment in numbered_lines(comments):
        tag, rest = split_tag(comment)
        names_rule = tag == "#r" or (tag == "#R" and _SLASHED_RULE.fullmatch(rest))
        if names_rule and metadata.rule is None:
            metadata.rule = rest.strip()
        elif tag.upper() == "#CXRLE":
            with errors_at(f"line {number}"):
                if found := _POSITION.search(rest):
                    metadata.position = parse_integer(found[1]), parse_integer(found[2])
                if found := _GENERATION.search(rest):
                    metadata.generation = parse_integer(found[1])


def _in_capitals(header: str, body: str) -> bool:
    """Whether B and O are a two-state file's b and o in upper case, not states 2 and 15."""
    return header == header.upper() and "O" in body and not re.search(r"[^0-9BO$\s]", body)


def write(
    raw: RawPattern, padding: tuple[int, int] = (0, 0), comments: Sequence[str] = ()
) -> bytes:
    """Write RLE with its position.

    `padding` adds dead columns on the left and dead rows on top. `comments` are whole lines.
    """
    box = raw.cells.box or Box(0, 0, 0, 0)
    left, top = padding
    position = f"#CXRLE Pos={box.x - left},{box.y - top}"
    if raw.generation:
        position += f" Gen={raw.generation}"
    header = f"x = {box.width + left}, y = {box.height + top}"
    if raw.rule:
        header += f", rule = {raw.rule}"
    body = write_runs(raw.cells._plane, raw.states > 2, _LINE_WIDTH, padding)
    lines = [position, *run_notes("#C", raw), *comments, header, f"{body}!\n"]
    return "\n".join(lines).encode()
