"""Mirek's Cellebration files, for the games that have a rule string."""

import re

from cellauto._core.pattern import Pattern
from cellauto._core.raw import RawPattern, Source
from cellauto._errors import CellautoError, brief
from cellauto._formats.runs import read_runs
from cellauto._formats.sniffing import text_format

extensions = (".mcl",)

_GAMES = ("life", "generations", "larger than life")


def recognises(source: Source) -> bool:
    return text_format(source) == "mcell"


def read(source: Source) -> RawPattern:
    settings: dict[str, str] = {}
    body = []
    for line in source.text.split("\n"):
        tag, value = [*line.split(maxsplit=1), "", ""][:2]
        tag = tag.upper()
        body.append(value if tag == "#L" else "")
        if tag in ("#GAME", "#GOLLY", "#RULE", "#BOARD", "#WRAP"):
            settings[tag] = settings.get(tag, "") + value.strip()

    rule = settings.get("#GOLLY") or settings.get("#RULE")
    if "#GOLLY" not in settings and (game := settings.get("#GAME", "Life")).lower() not in _GAMES:
        raise CellautoError(
            f"cannot run the MCell game {brief(game)}. Add a line `#GOLLY name` that names a rule."
        )
    if "#BOARD" in settings and "#WRAP" in settings and ":" not in (rule or ""):
        board = re.fullmatch(r"(?i)([0-9]+)\s*x\s*([0-9]+)", settings["#BOARD"])
        if not board:
            raise CellautoError(f"#BOARD should be like 200x100, not {brief(settings['#BOARD'])}.")
        edges = "P" if settings["#WRAP"] == "0" else "T"
        rule = f"{rule or 'B3/S23'}:{edges}{board[1]},{board[2]}"
    plane = read_runs("\n".join(body), 1, "abcdefghij", multi_state=True)
    size = (plane.box.right, plane.box.bottom) if plane.box else None
    return RawPattern(Pattern(plane), rule, size=size)
