"""Mirek's Cellebration (MCell) files, for the games that have a rule string.

    #MCell 4.20
    #GAME Generations      the family, which MCell calls a game
    #RULE 345/2/4
    #BOARD 200x100         with #WRAP 1, a torus
    #L .AB$2C              the cells, as RLE

Golly's extra line `#GOLLY name` names a rule outright. These files are read but not written.
"""

import io
import re

import numpy as np

from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.grid import parse_grid_suffix
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.rule import DEFAULT_RULE
from cellauto._patterns.formats.lines import split_lines, split_tag
from cellauto._patterns.formats.runs import read_runs
from cellauto._patterns.formats.sniffing import text_format
from cellauto._support.errors import CellautoError, short_repr

extensions = (".mcl",)

_STATE_PREFIXES = "abcdefghij"  # for states above 24, as in aA, where RLE has p to y
_SETTING_TAGS = "#GAME", "#GOLLY", "#RULE", "#BOARD", "#WRAP"
_GAMES = (
    *("Life", "Generations", "Larger than Life", "Vote for Life", "Weighted Life"),
    *("Weighted Generations", "Rules table", "Cyclic CA", "Margolus"),
)
_GAME_SYNONYMS = {"vote": "vote for life", "cyclic": "cyclic ca"}
# MCell's "diversities" change cells at every step, if the one called SYSTEM switches them on.
_DIVERSITIES = {
    "NOISE": "noise",
    "BHOLE": "a black hole",
    "SNOVA": "a supernova",
    "STRIN": "a stream of cells",
}
_ACTIVE_DIVERSITY = re.compile(r"#\s*+([A-Z]++)[^#]*?\bACT\s*+=\s*+1\b")  # #NOISE,ACT=1
_BOARD = re.compile(r"(?i)([0-9]+)\s*x\s*([0-9]+)")  # 200x100
_MANY_STATES = re.compile(r"(?i)hi\s*0*([3-9]|[1-9][0-9])")  # in Weighted Life, HI3 and up
# In the game "Rules table", a rule is three settings and then ten entries for each state.
_TABLE_SETTINGS = 3
_TABLE_ROW = 10


def recognises(source: Source) -> bool:
    """Whether it has a line that starts with `#MCell`."""
    return text_format(source) == "mcell"


def read(source: Source) -> RawPattern:
    """Read the cells, respell the game's rule as ours, and centre the cells on any board."""
    settings, body = _split_file(source.text)
    plane = read_runs(body, first_line=1, prefixes=_STATE_PREFIXES, multi_state=True)
    rule = settings.get("#GOLLY")
    if not rule:
        rule, plane = _translate_game(settings.get("#GAME", "Life"), settings.get("#RULE"), plane)
    if "#BOARD" in settings and ":" not in (rule or ""):  # unless the rule names a grid itself
        suffix = _grid_suffix(settings["#BOARD"], settings.get("#WRAP", "0"))
        rule = f"{rule or DEFAULT_RULE}:{suffix}"
    box = plane.box
    grid = parse_grid_suffix(rule.partition(":")[2]) if rule and box else None
    if box and grid:
        dx = _centring_move(box.x, box.width, grid.width)
        dy = _centring_move(box.y, box.height, grid.height)
        plane = plane.moved(dx, dy)
    return RawPattern(Pattern(plane), rule, background=0)  # never inverted, even under B0


def _split_file(text: str) -> tuple[dict[str, str], str]:
    """The settings by their tags, and the run-length text of the cells."""
    parts: dict[str, list[str]] = {}  # a long setting takes several lines
    body = io.StringIO()  # with a line for each of the file's, so that errors can name it
    diversity_lines: dict[str, int] = {}
    for number, line in enumerate(split_lines(text), 1):
        tag, value = split_tag(line)
        tag = tag.upper()
        body.write(f"{value}\n" if tag == "#L" else "\n")
        if tag in _SETTING_TAGS:
            parts.setdefault(tag, []).append(value.strip())
        elif tag == "#DIV":
            diversity_lines |= dict.fromkeys(_ACTIVE_DIVERSITY.findall(value.upper()), number)
    _refuse_diversities(diversity_lines)
    return {tag: "".join(values) for tag, values in parts.items()}, body.getvalue()


def _refuse_diversities(lines: dict[str, int]) -> None:
    """Refuse any diversity that would act, given the line number of each that is active."""
    for name, number in lines.items():
        if name in _DIVERSITIES and "SYSTEM" in lines:
            raise CellautoError(
                f"line {number}: #DIV adds {_DIVERSITIES[name]} at every step, which cellauto "
                "cannot do. To run the pattern without it, delete the #DIV lines."
            )


def _translate_game(game: str, rule: str | None, plane: Plane) -> tuple[str | None, Plane]:
    """A game's rule as we spell it, and its cells in that rule's states."""
    name = _GAME_SYNONYMS.get(game.lower(), game.lower())
    if name not in map(str.lower, _GAMES):
        raise CellautoError(
            f"cannot run the MCell game {short_repr(game)}; those that run are "
            f"{', '.join(_GAMES)}. Add a line `#GOLLY name` that names a rule."
        )
    if not rule:
        if name != "life":
            raise CellautoError(f"the game {short_repr(game)} needs a line `#RULE`. Add it.")
        return None, plane
    states = plane.store.top_state + 1
    if name == "rules table":  # a state that the table leaves out goes to 0
        entries = rule.rstrip(",").split(",")
        entries += ["0"] * (_TABLE_SETTINGS + _TABLE_ROW * states - len(entries))
        return ",".join(["RulesTable", *entries]), plane
    if name == "margolus":
        return (f"{rule}/{states}" if states > 2 else rule), plane
    if name == "vote for life":
        rule = _translate_vote(rule)
    is_life_like = name in ("life", "vote for life") and rule.count("/") == 1
    has_two_states = is_life_like or (name == "weighted life" and not _MANY_STATES.search(rule))
    if has_two_states and states > 2:  # higher states only show a live cell's age, so make them 1
        plane = plane.combined(plane, lambda cells, _: np.minimum(cells, 1))
    return rule, plane


def _translate_vote(rule: str) -> str:
    """Spell a Vote rule as B/S. Its digits are the counts, with the cell itself, that give life."""
    if not re.fullmatch(r"[0-9,/\s]+", rule):
        raise CellautoError(f"a Vote rule is digits, like 46789, not {short_repr(rule)}.")
    birth = "".join(str(count) for count in range(9) if str(count) in rule)
    survival = "".join(str(count) for count in range(9) if str(count + 1) in rule)
    return f"B{birth}/S{survival}"


def _grid_suffix(board: str, wrap: str) -> str:
    size = _BOARD.fullmatch(board)
    if not size:
        raise CellautoError(f"#BOARD should be like 200x100, not {short_repr(board)}.")
    edges = "P" if wrap == "0" else "T"  # Golly's letters for dead edges and for a torus
    return f"{edges}{size[1]},{size[2]}"


def _centring_move(start: int, length: int, side: int | None) -> int:
    """How far Golly moves the cells along one axis, to centre them on a board of length `side`.

    The cells span `length`, after a dead margin of `start`. That margin is added to their centred
    place, as far as it fits on the board. A `side` of None is endless.
    """
    if side is None:
        return -(length // 2)
    centring_move = (side - length + 1) // 2  # rounded up
    move_to_far_edge = side - length - start
    return min(centring_move, move_to_far_edge) - side // 2  # Golly has 0 in the board's middle
