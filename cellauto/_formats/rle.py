"""Run-length encoding, with Golly's multi-state letters and #CXRLE line."""

import re

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.raw import RawPattern, Source
from cellauto._errors import CellautoError, brief, located
from cellauto._formats.lines import background_comment, first_line, integer, read_background
from cellauto._formats.runs import read_runs, write_runs

extensions = (".rle",)

_STARTS_HEADER = re.compile(r"^[ \t]*x[ \t]*=", re.IGNORECASE | re.MULTILINE)
_HEADER = re.compile(
    r"\s*x\s*=\s*(-?[0-9]{1,40})[\s,]*y\s*=\s*(-?[0-9]{1,40})"
    r"(?:[\s,]*[hv]\s*=\s*-?[0-9]+)*[\s,]*(?:rule\s*=(.*)|([^=]*))",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_BODY = r"[0-9bo.$A-Xp-z\s]"
_LINE_WIDTH = 70


def recognises(source: Source) -> bool:
    text = source.text
    if re.match(r"(?i)\s*(?:\[M2\]|#Life\s*1\.0|#MCell)", text):
        return False
    if _STARTS_HEADER.search(text):
        return True
    start = first_line(text, "#")
    if not re.fullmatch(f"{_BODY}+(?:!.*)?", start) and start != "!":
        return False
    # A bare body needs a mark that neither a picture nor a word has.
    return bool(
        re.search(r"[$!]", _COMMENT.sub("", text)) and not re.match(r"!\s*\S", text.lstrip())
    ) or bool(re.fullmatch(r"(?:[0-9]*[bo])*[0-9]+[bo](?:[0-9]*[bo])*", start))


def read(source: Source) -> RawPattern:
    text, rule, size = source.text, None, None
    comments, body, line = text, text, 1
    if found := _STARTS_HEADER.search(text):
        comments = text[: found.start()]
        line += comments.count("\n")
        header, _, body = text[found.start() :].partition("\n")
        with located(f"line {line}"):
            size, rule, on_header_line = _read_header(header)
        body = f"{on_header_line}\n{body}"
    body, _, after = _COMMENT.sub("", body).partition("!")
    if extra := _STARTS_HEADER.search(after):
        line += body.count("\n") + after.count("\n", 0, extra.start())
        raise CellautoError(f"line {line}: a second pattern starts here. Give each its own file.")
    body = re.sub(r"\[\[[^\[\]\n]*\]\]", "", body)  # LifeViewer scripts

    position, generation = None, 0
    for comment in _COMMENT.finditer(comments):
        tag, _, rest = comment[0].strip().partition(" ")
        if tag == "#r" and rule is None:
            rule = rest.strip()
        elif tag.upper() == "#CXRLE":
            with located(f"line {comments.count(chr(10), 0, comment.start()) + 1}"):
                position, generation = _read_extension(rest, position, generation)

    plane = read_runs(body, line, "pqrstuvwxy", _has_many_states(body, rule))
    if position:
        plane, size = plane.moved(*position), None
    elif not (size and min(size) > 0):
        size = (plane.box.right, plane.box.bottom) if plane.box else None
    return RawPattern(Pattern(plane), rule, generation, size, _background=read_background(comments))


def _has_many_states(body: str, rule: str | None) -> bool:
    """False for a two-state body in capitals, where B and O would otherwise be states 2 and 15."""
    if re.search("[^0-9BO$\\s]", body):
        return True
    return rule is not None and not re.fullmatch(
        r"(?i)(?:life|[^/]*/[^/]*)(?<!history)(:.*)?", rule
    )


def _read_header(header: str) -> tuple[tuple[int, int], str | None, str]:
    """The size, the rule, and any of the body that has slipped onto the same line."""
    found = _HEADER.fullmatch(header)
    if not found:
        raise CellautoError(
            f"the header {brief(header.strip())} should be like `x = 3, y = 3, rule = B3/S23`."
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


def write(raw: RawPattern) -> bytes:
    box = raw.cells.box or Box(0, 0, 0, 0)
    head = f"#CXRLE Pos={box.x},{box.y}" + (f" Gen={raw.generation}" if raw.generation else "")
    rule = f", rule = {raw.rule}" if raw.rule else ""
    lines = [f"{head}\n{background_comment(raw)}x = {box.width}, y = {box.height}{rule}"]
    line = ""
    for token in write_runs(raw.cells._plane, raw.states > 2):
        if len(line) + len(token) >= _LINE_WIDTH:
            lines.append(line)
            line = ""
        line += token
    return "\n".join([*lines, line + "!\n"]).encode()
