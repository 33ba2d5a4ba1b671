"""Run-length encoding, with Golly's multi-state letters and #CXRLE line."""

import re
from collections.abc import Sequence

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.raw import RawPattern, Source
from cellauto._patterns.formats.lines import integer, numbered, read_note, run_notes
from cellauto._patterns.formats.runs import RLE_PREFIXES, read_runs, write_runs
from cellauto._patterns.formats.sniffing import RLE_HEADER, text_format
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn

extensions = (".rle",)

_HEADER = re.compile(
    r"\s*x\s*=\s*(-?[0-9]{1,40})[\s,]*y\s*=\s*(-?[0-9]{1,40})"
    r"(?:[\s,]*[hv]\s*=\s*-?[0-9]++)*[\s,]*+(?:rule\s*=(.*)|([^=]*))",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_SCRIPT = re.compile(r"\[\[[^\[\]\n]*\]\]")  # for LifeViewer
_LINE_WIDTH = 69  # and a closing ! makes the usual 70


def recognises(source: Source) -> bool:
    return text_format(source) == "rle"


def read(source: Source) -> RawPattern:
    text, rule, size = source.text, None, None
    comments, header, body, line = text, "", text, 1
    if found := RLE_HEADER.search(text):
        comments = text[: found.start()]
        line += comments.count("\n")
        header, _, body = text[found.start() :].partition("\n")
        with errors_at(f"line {line}"):
            size, rule, on_header_line = _read_header(header)
        body = f"{on_header_line}\n{body}"
    body = _SCRIPT.sub("", _COMMENT.sub("", body) if "#" in body else body)
    body, closed, after = body.partition("!")
    if extra := RLE_HEADER.search(after):  # no error, since published files do this
        at = line + body.count("\n") + after.count("\n", 0, extra.start())
        warn(f"line {at}: a second pattern starts here, and is not read. Give it its own file.")

    position, generation = None, 0
    for number, comment in numbered(comments):
        tag, rest = [*comment.split(maxsplit=1), ""][:2]
        if rule is None and (tag == "#r" or (tag == "#R" and re.fullmatch(r"\w*/\S*\s*", rest))):
            rule = rest.strip()
        elif tag.upper() == "#CXRLE":
            with errors_at(f"line {number}"):
                position, generation = _read_extension(rest, position, generation)

    plane = read_runs(body, line, RLE_PREFIXES, multi_state=not _in_capitals(header, body))
    rows = plane.box.bottom if plane.box else 0
    if size and not closed and rows < size[1]:
        line += body.rstrip().count("\n")
        raise CellautoError(
            f"line {line}: the cells stop after {rows} of {size[1]} rows, with no closing `!`. "
            "The file may be cut short; if it is whole, add the `!`."
        )
    if position:
        plane, size = plane.moved(*position), None
    elif not (size and min(size) > 0):
        size = (plane.box.right, plane.box.bottom) if plane.box else None
    generation = read_note(comments, "generation") or generation
    background = read_note(comments, "background")
    return RawPattern(Pattern(plane), rule, generation, size, background=background)


def _in_capitals(header: str, body: str) -> bool:
    """Whether B and O are a two-state file's b and o in upper case, not states 2 and 15."""
    return header == header.upper() and "O" in body and not re.search(r"[^0-9BO$\s]", body)


def _read_header(header: str) -> tuple[tuple[int, int], str | None, str]:
    """The size, the rule, and any of the body that has slipped onto the same line."""
    found = _HEADER.fullmatch(header)
    if not found:
        raise CellautoError(
            f"the header {short_repr(header.strip())} should be like `x = 3, y = 3, rule = B3/S23`."
        )
    size, rule, body = (int(found[1]), int(found[2])), found[3], found[4] or ""
    if rule is not None:
        words = rule.split()
        marked = next((i for i, word in enumerate(words) if re.search("[$!]", word)), len(words))
        rule, body = " ".join(words[:marked]).rstrip(",;"), " ".join(words[marked:])
    return size, rule or None, body


def _read_extension(
    text: str, position: tuple[int, int] | None, generation: int
) -> tuple[tuple[int, int] | None, int]:
    if found := re.search(r"(?i)pos\s*=\s*([^,\s]*)\s*,?\s*(\S*)", text):
        position = integer(found[1]), integer(found[2])
    if found := re.search(r"(?i)gen\s*=\s*(\S*)", text):
        generation = integer(found[1])
    return position, generation


def write(
    raw: RawPattern, padding: tuple[int, int] = (0, 0), comments: Sequence[str] = ()
) -> bytes:
    """`padding` adds dead columns on the left and dead rows on top. `comments` are whole lines."""
    box = raw.cells.box or Box(0, 0, 0, 0)
    left, top = padding
    head = f"#CXRLE Pos={box.x - left},{box.y - top}"
    lines = [head + (f" Gen={raw.generation}" if raw.generation else "")]
    lines += run_notes("#C", raw)
    lines += comments
    rule = f", rule = {raw.rule}" if raw.rule else ""
    lines.append(f"x = {box.width + left}, y = {box.height + top}{rule}")
    body = write_runs(raw.cells._plane, raw.states > 2, _LINE_WIDTH, padding)
    return "\n".join([*lines, body + "!\n"]).encode()
