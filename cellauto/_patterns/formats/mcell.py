"""Mirek's Cellebration files, for the games that have a rule string."""

import io
import re

import numpy as np

from cellauto._core.grid import parse_grid_suffix
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern, Source
from cellauto._patterns.formats.lines import lines_of
from cellauto._patterns.formats.runs import read_runs
from cellauto._patterns.formats.sniffing import text_format
from cellauto._support.errors import CellautoError, short_repr

extensions = (".mcl",)

_GAMES = (
    *("Life", "Generations", "Larger than Life", "Vote for Life", "Weighted Life"),
    *("Weighted Generations", "Rules table", "Cyclic CA", "Margolus"),
)
_DIVERSITIES = {
    "NOISE": "noise",
    "BHOLE": "a black hole",
    "SNOVA": "a supernova",
    "STRIN": "a stream of cells",
}
_ACTIVE = re.compile(r"#\s*+([A-Z]++)[^#]*?\bACT\s*+=\s*+1\b")


def recognises(source: Source) -> bool:
    return text_format(source) == "mcell"


def read(source: Source) -> RawPattern:
    parts: dict[str, list[str]] = {}  # a long setting takes several lines
    body = io.StringIO()  # with a line for each of the file's, so that errors can name it
    diversities: dict[str, int] = {}  # the line of each that is active
    for number, line in enumerate(lines_of(source.text), 1):
        tag, value = [*line.split(maxsplit=1), "", ""][:2]
        tag = tag.upper()
        body.write(f"{value}\n" if tag == "#L" else "\n")
        if tag in ("#GAME", "#GOLLY", "#RULE", "#BOARD", "#WRAP"):
            parts.setdefault(tag, []).append(value.strip())
        elif tag == "#DIV":
            diversities |= dict.fromkeys(_ACTIVE.findall(value.upper()), number)
    _refuse_diversities(diversities)
    settings = {tag: "".join(values) for tag, values in parts.items()}

    plane = read_runs(body.getvalue(), 1, "abcdefghij", multi_state=True)
    if not (rule := settings.get("#GOLLY")):
        rule, plane = _played(settings.get("#GAME", "Life"), settings.get("#RULE"), plane)
    if "#BOARD" in settings and ":" not in (rule or ""):
        board = re.fullmatch(r"(?i)([0-9]+)\s*x\s*([0-9]+)", settings["#BOARD"])
        if not board:
            raise CellautoError(
                f"#BOARD should be like 200x100, not {short_repr(settings['#BOARD'])}."
            )
        edges = "P" if settings.get("#WRAP", "0") == "0" else "T"
        rule = f"{rule or 'B3/S23'}:{edges}{board[1]},{board[2]}"
    if plane.box and (grid := parse_grid_suffix((rule or "").partition(":")[2])):
        x, y, width, height = plane.box
        plane = plane.moved(_centring(x, width, grid.width), _centring(y, height, grid.height))
    return RawPattern(Pattern(plane), rule, background=0)  # MCell never inverts its cells


def _refuse_diversities(lines: dict[str, int]) -> None:
    """MCell's diversities change cells at every step, if SYSTEM switches them on."""
    for name, number in lines.items():
        if name in _DIVERSITIES and "SYSTEM" in lines:
            raise CellautoError(
                f"line {number}: #DIV adds {_DIVERSITIES[name]} at every step, which cellauto "
                "cannot do. To run the pattern without it, delete the #DIV lines."
            )


def _played(game: str, rule: str | None, plane: Plane) -> tuple[str | None, Plane]:
    """The game's rule as we spell it, and its cells."""
    name = {"vote": "vote for life", "cyclic": "cyclic ca"}.get(game.lower(), game.lower())
    if name not in map(str.lower, _GAMES):
        raise CellautoError(
            f"cannot run the MCell game {short_repr(game)}; those that run are {', '.join(_GAMES)}. "
            "Add a line `#GOLLY name` that names a rule."
        )
    if not rule:
        if name != "life":
            raise CellautoError(f"the game {short_repr(game)} needs a line `#RULE`. Add it.")
        return None, plane
    states = plane.store.top_state + 1
    if name == "rules table":  # a state that the table leaves out goes to 0
        entries = rule.rstrip(",").split(",")
        return ",".join(["RulesTable", *entries, *["0"] * (10 * states + 3 - len(entries))]), plane
    if name == "margolus":
        return rule + f"/{states}" * (states > 2), plane
    if name == "vote for life":
        rule = _voting(rule)
    history = re.search(r"(?i)hi\s*0*([3-9]|[1-9][0-9])", rule)
    life_like = name in ("life", "vote for life") and rule.count("/") == 1
    two_states = life_like or (name == "weighted life" and not history)
    if two_states and states > 2:  # the others are only colours for a cell's age
        plane = plane.combined(plane, lambda cells, _: np.minimum(cells, 1))
    return rule, plane


def _voting(rule: str) -> str:
    """Its digits are the counts, with the cell itself, at which a cell is alive next."""
    if not re.fullmatch(r"[0-9,/\s]+", rule):
        raise CellautoError(f"a Vote rule is digits, like 46789, not {short_repr(rule)}.")
    birth = "".join(str(count) for count in range(9) if str(count) in rule)
    return f"B{birth}/S" + "".join(str(count) for count in range(9) if str(count + 1) in rule)


def _centring(start: int, length: int, side: int | None) -> int:
    """Golly's move along one side of a board. It rounds up, and keeps any margin that fits."""
    if side is None:
        return -(length // 2)
    return min((side - length + 1) // 2, side - length - start) - side // 2
