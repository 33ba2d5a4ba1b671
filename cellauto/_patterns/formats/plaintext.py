"""Text pictures. They are written in `.` for dead and `O` for alive, below `!` comments.

    !Name: Glider
    .O.
    ..O
    OOO

Much more is read: other marks, digits, CSV, and lists in brackets. `layout` finds the rows below
any headings, and `pictures` gives their states. This file adds the rule, the size and the position.

The format has no place for a generation or a position. So we keep those in *notes*, which are
comments such as `! cellauto generation 7`.
"""

import io
import re
from dataclasses import replace

import numpy as np

from cellauto._core.box import Box
from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.pattern import Pattern
from cellauto._core.rule import DEFAULT_RULE, Rule
from cellauto._patterns.formats.layout import TextLayout, find_layout
from cellauto._patterns.formats.lines import (
    note_lines,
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

_RULE_COMMENT = re.compile(r"(?im)^[ \t]*![ \t]*rule:[ \t]*(\S.*)")  # !Rule: B36/S23


def recognises(source: Source) -> bool:
    """Whether the text is rows of marks or numbers, in none of the stricter formats."""
    return text_format(source) == "plaintext"


def read(source: Source, rule: Rule | None = None) -> RawPattern:
    """Read a picture. `rule` is the one that will run, which matters if the file names none."""
    layout = find_layout(source.text)
    comment = _RULE_COMMENT.search(source.text)
    file_rule = comment[1].strip() if comment else layout.rule
    if file_rule:
        hints = _rule_hints(file_rule, None)
    elif rule:
        hints = _rule_hints(str(rule), rule.states)
    else:
        hints = RuleHints()

    runs = io.StringIO()  # as RLE, so that short rows take no more memory than their text
    widths = set()
    height = 0
    for states in states_by_row(layout, hints):
        runs.write(states.decode("latin-1").translate(STATE_NAMES) + "$")
        widths.add(len(states))
        height += 1
    cells = Pattern(read_runs(runs.getvalue(), 1, RLE_PREFIXES, multi_state=True))
    size = _full_size(layout, widths, height, cells.population)
    if not file_rule and not rule and is_wireworld(layout, hints):
        file_rule = "WireWorld"
    raw = with_time_notes(RawPattern(cells, file_rule, size=size), source.text)
    x = read_note(source.text, "x", signed=True)
    y = read_note(source.text, "y", signed=True)
    if x is None or y is None:
        return raw
    return replace(raw, cells=cells.moved(x, y), size=None)


def _rule_hints(rule_text: str, states: int | None) -> RuleHints:
    name = folded_name(split_spelling(rule_text).name)
    return RuleHints(states, is_lenia=name == "lenia", is_wireworld=name == "wireworld")


def _full_size(
    layout: TextLayout, widths: set[int], height: int, population: int
) -> tuple[int, int]:
    """The picture's size with its dead margins, checked against any numbers above it.

    `widths` has the distinct lengths of its rows. One number may be the width, the height or the
    population. Several must include the height and the width, in either order.
    """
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
    if raw.size:  # a finite grid, which is centred on (0, 0)
        width, height = raw.size
        box = Box(-(width // 2), -(height // 2), width, height)
    limits.FILE_BYTES.check((box.width + 1) * box.height)
    picture = np.full((box.height, box.width + 1), ord("\n"), np.uint8)
    picture[:, :-1] = np.where(raw.cells.to_array(box), ord("O"), ord("."))
    comments = ["!Made with cellauto", *time_notes("!", raw)]
    if with_position:
        comments += note_lines("!", "x", box.x) + note_lines("!", "y", box.y)
    if raw.rule not in (None, DEFAULT_RULE):
        warn("Other programs read no rule or grid from a plaintext file. Use .rle to keep them.")
        comments.append(f"!Rule: {raw.rule}")
    return "\n".join([*comments, ""]).encode() + picture.tobytes()
