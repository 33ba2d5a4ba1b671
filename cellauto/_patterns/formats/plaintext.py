"""Text pictures. They are written in `.` for dead and `O` for alive, below `!` comments."""

import io
import re
from dataclasses import replace

import numpy as np

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.raw import RawPattern, Source
from cellauto._core.rule import Rule
from cellauto._patterns.formats.layout import TextLayout, layout_of
from cellauto._patterns.formats.lines import (
    note,
    read_note,
    require_two_states,
    time_notes,
    with_time_notes,
)
from cellauto._patterns.formats.pictures import RuleHints, is_wireworld, states_by_row
from cellauto._patterns.formats.runs import RLE_PREFIXES, STATE_NAMES, read_runs
from cellauto._patterns.formats.sniffing import text_format
from cellauto._rules.spelling import split_spelling
from cellauto._support import limits
from cellauto._support.errors import warn
from cellauto._support.registry import folded_name

extensions = (".cells", ".txt")


def recognises(source: Source) -> bool:
    return text_format(source) == "plaintext"


def read(source: Source, rule: Rule | None = None) -> RawPattern:
    """Read a picture. `rule` is the one that will run, which matters if the file names none."""
    layout = layout_of(source.text)
    comment = re.search(r"(?im)^[ \t]*![ \t]*rule:[ \t]*(\S.*)", source.text)
    own_rule = comment[1].strip() if comment else layout.rule
    if own_rule:
        hints = _hints(own_rule, None)
    else:
        hints = _hints(str(rule), rule.states) if rule else RuleHints()

    runs = io.StringIO()  # as RLE, so that short rows take no more memory than their text
    widths = set()
    height = 0
    for states in states_by_row(layout, hints):
        runs.write(states.decode("latin-1").translate(STATE_NAMES) + "$")
        widths.add(len(states))
        height += 1
    cells = Pattern(read_runs(runs.getvalue(), 1, RLE_PREFIXES, multi_state=True))
    size = _full_size(layout, widths, height, cells.population)
    if not own_rule and not rule and is_wireworld(layout, hints):
        own_rule = "WireWorld"
    raw = with_time_notes(RawPattern(cells, own_rule, size=size), source.text)
    x = read_note(source.text, "x", signed=True)
    y = read_note(source.text, "y", signed=True)
    return raw if x is None or y is None else replace(raw, cells=cells.moved(x, y), size=None)


def _hints(rule_text: str, states: int | None) -> RuleHints:
    name = folded_name(split_spelling(rule_text).name)
    return RuleHints(states, is_lenia=name == "lenia", is_wireworld=name == "wireworld")


def _full_size(
    layout: TextLayout, widths: set[int], height: int, population: int
) -> tuple[int, int]:
    """The picture's size with its dead margins, checked against any numbers above it."""
    width = max(widths, default=0)
    numbers = list(layout.numbers)
    if not numbers or numbers in ([width], [height], [population]):
        return width, height
    if height in numbers:
        numbers.remove(height)
        if width in numbers:
            return width, height
        if len(widths) > 1 and numbers and numbers[0] > width:  # rows lack their last dead cells
            return numbers[0], height
    raise layout.wrong_numbers(f"the picture is {width} wide and {height} high")


def write(raw: RawPattern, with_position: bool = False) -> bytes:
    """Write a picture, and if asked a note of where its top-left cell is."""
    require_two_states(raw, "plaintext")
    box = raw.cells.box or Box(0, 0, 1, 1)
    if raw.size:
        box = Box(-(raw.size[0] // 2), -(raw.size[1] // 2), *raw.size)
    limits.FILE_BYTES.check((box.width + 1) * box.height)
    picture = np.full((box.height, box.width + 1), ord("\n"), np.uint8)
    picture[:, :-1] = np.where(raw.cells.to_array(box), ord("O"), ord("."))
    comments = ["!Made with cellauto", *time_notes("!", raw)]
    if with_position:
        comments += note("!", "x", box.x) + note("!", "y", box.y)
    if raw.rule not in (None, "B3/S23"):
        warn("Other programs read no rule or grid from a plaintext file. Use .rle to keep them.")
        comments.append(f"!Rule: {raw.rule}")
    return "\n".join([*comments, ""]).encode() + picture.tobytes()
