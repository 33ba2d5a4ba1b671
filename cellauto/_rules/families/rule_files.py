"""Golly's .rule files, each of which is read straight into a tree.

    @RULE Flip
    @TREE
    num_states=2
    num_neighbors=4
    num_nodes=5
    1 1 0          # a node: its depth, and then its child for each state
    ...
    @COLORS
    1 255 0 0      # a state, and its red, green and blue

A node's children are earlier nodes, numbered from 0, except that at depth 1 they are next states.
The last node is the root.

The first @TABLE or @TREE section defines the rule, and sections other than @COLORS are ignored.
`rule_tables` reads a table. A .table or .tree file is one such section without its heading.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cellauto._core.forms import Tree
from cellauto._core.rule import Colour, Definition
from cellauto._rules.families.generations import MAX_STATES
from cellauto._rules.families.rule_tables import parse_table
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr

_Lines = list[tuple[int, str]]  # pairs of a line's number in the file and its text

# The offsets (dx, dy) of the cells in the order that Golly's trees read them, for 4 neighbours and
# for 8.
_EDGES_THEN_CELL = [(0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)]
_TREE_OFFSETS = {4: _EDGES_THEN_CELL, 8: [(-1, -1), (1, -1), (-1, 1), (1, 1), *_EDGES_THEN_CELL]}
# The sections that can define a rule, each with the setting that identifies it without a heading.
_RULE_SECTIONS = {"TABLE": "n_states", "TREE": "num_states"}
_LEADING_NUMBERS = r"(?:[0-9]{1,3}(?:[\s,]+|$))*"  # those at the start of a line of @COLORS


@dataclass(frozen=True, slots=True)
class RuleFile(Definition):
    """A rule from a Golly rule file. Two are equal if their texts are, wherever they were found."""

    text: str = field(repr=False)
    name: str = field(compare=False)
    reference: str = field(compare=False)  # the name or path that finds it again
    tree: Tree = field(compare=False)
    state_colours: Mapping[int, Colour] = field(compare=False)
    embedded: bool = field(default=False, compare=False)  # it came inside a pattern or a recipe

    def __str__(self) -> str:
        return self.reference

    def name_in_files(self) -> str:
        return self.name

    def file_text(self) -> str:
        return self.text

    def lower(self) -> Tree:
        return self.tree

    def describe(self) -> str:
        return (
            f"A {self.tree.states}-state rule from the rule file {self.name}, which lists the next "
            f"state of a cell for each combination of it and its {len(self.tree.offsets) - 1} "
            "neighbours."
        )

    def colours(self) -> Mapping[int, Colour]:
        return self.state_colours


def parse_rule_file(text: str, name: str, reference: str, first_line: int = 1) -> RuleFile:
    """Read the text of a rule file. If it is part of a larger file, give its `first_line` there."""
    limits.RULE_FILE_LINES.check(text.count("\n"))
    sections = _split_sections(text, first_line)
    heading = _rule_heading(sections)
    tree = parse_table(sections[heading]) if heading == "TABLE" else _parse_tree(sections[heading])
    colours = _parse_colours(sections.get("COLORS", []), tree.states)
    return RuleFile(text, name, reference, tree, colours)


def with_headings(rule: RuleFile) -> str:
    """A rule file's text with any missing headings added, so that a pattern file can hold it."""
    if re.match(r"(?i)\s*@RULE\b", rule.text):
        return rule.text
    if re.search(r"(?m)^\s*@", rule.text):
        return f"@RULE {rule.name}\n{rule.text}"
    return f"@RULE {rule.name}\n@{_rule_heading(_split_sections(rule.text))}\n{rule.text}"


def without_comments(rule: RuleFile) -> str:
    """A rule file's text with only what a run needs: its table or tree, and its colours."""
    sections = _split_sections(rule.text)
    heading = _rule_heading(sections)
    lines = [f"@RULE {rule.name}", f"@{heading}"]
    lines += [line for _, line in sections[heading]]
    if rule.state_colours:  # written afresh, since any words may follow a colour's numbers
        lines.append("@COLORS")
        for state, (red, green, blue) in rule.state_colours.items():
            lines.append(f"{state} {red} {green} {blue}")
    return "\n".join(lines) + "\n"


def _split_sections(text: str, first_line: int = 1) -> dict[str, _Lines]:
    """The lines of each section, without comments. If a heading is repeated, the first counts."""
    sections: dict[str, _Lines] = {}
    lines: _Lines = []
    for number, line in enumerate(text.split("\n"), first_line):
        line = line.partition("#")[0].strip()
        if heading := re.match(r"@([A-Za-z]+)", line):
            lines = []
            sections.setdefault(heading[1].upper().replace("COLOURS", "COLORS"), lines)
        elif line:
            lines.append((number, line))
    if not sections:  # a .table or .tree file, which has no headings
        for implied_heading, setting in _RULE_SECTIONS.items():
            if any(line.lower().startswith(setting) for _, line in lines):
                return {implied_heading: lines}
    return sections


def _rule_heading(sections: Mapping[str, _Lines]) -> str:
    """The heading of the section that defines the rule."""
    for heading in sections:
        if heading in _RULE_SECTIONS:
            return heading
    raise CellautoError("there is no @TABLE or @TREE section, so the file defines no rule.")


class _TreeHeader(NamedTuple):
    """The settings at the start of a @TREE section."""

    states: int
    neighbours: int
    nodes: int


def _parse_tree(lines: _Lines) -> Tree:
    """Read a @TREE section. Its nodes are laid out as a `Tree`'s are, with the root last."""
    settings: dict[str, int] = {}
    nodes: list[list[int]] = []
    depths: list[int] = []
    for number, line in lines:
        with errors_at(f"line {number}"):
            if setting := re.fullmatch(r"(\w+)\s*=\s*([0-9]{1,9})", line):
                if nodes:
                    raise CellautoError(f"{setting[1]} must come before the nodes.")
                settings[setting[1].lower()] = int(setting[2])
            else:
                depth, children = _parse_node(line, _read_header(settings).states, depths)
                nodes.append(children)
                depths.append(depth)
    header = _read_header(settings)
    root_depth = header.neighbours + 1
    if len(nodes) != header.nodes or depths[-1] != root_depth:
        raise CellautoError(
            f"the tree should have {header.nodes} nodes and end at depth {root_depth}, but it has "
            f"{len(nodes)}. The file may be cut short."
        )
    return Tree(_TREE_OFFSETS[header.neighbours], nodes)


def _read_header(settings: Mapping[str, int]) -> _TreeHeader:
    states = settings.get("num_states", 0)
    neighbours = settings.get("num_neighbors", 0)
    nodes = settings.get("num_nodes", 0)
    if not 2 <= states <= MAX_STATES or neighbours not in _TREE_OFFSETS or not nodes:
        raise CellautoError(
            "a tree starts with num_states= (2 to 256), num_neighbors= (4 or 8) and num_nodes=."
        )
    return _TreeHeader(states, neighbours, nodes)


def _parse_node(line: str, states: int, earlier_depths: list[int]) -> tuple[int, list[int]]:
    """Read a node's depth and children. Those are states at depth 1, and otherwise nodes."""
    if not re.fullmatch(rf"[0-9]{{1,9}}(?:\s+[0-9]{{1,9}}){{{states}}}", line):
        raise CellautoError(f"a node is a depth and {states} numbers, not {short_repr(line)}.")
    depth, *children = map(int, line.split())
    for child in children:
        if depth == 1:
            if child >= states:
                raise CellautoError(f"state {child} is too high: num_states is {states}.")
        elif child >= len(earlier_depths) or earlier_depths[child] != depth - 1:
            raise CellautoError(f"{child} is not an earlier node of depth {depth - 1}.")
    return depth, children


def _parse_colours(lines: _Lines, states: int) -> dict[int, Colour]:
    """Read a @COLORS section.

    A line of four numbers is a state and its red, green and blue. A line of six is two colours, the
    ends of a gradient from state 1 to the last state.
    """
    colours: dict[int, Colour] = {}
    for _, line in lines:
        leading = re.match(_LEADING_NUMBERS, line)
        assert leading  # it always matches, if only the empty text
        numbers = [min(int(digits), 255) for digits in re.findall("[0-9]+", leading[0])]
        if len(numbers) >= 6:
            gradient = np.linspace(numbers[:3], numbers[3:6], states - 1).round().astype(int)
            for state, (red, green, blue) in enumerate(gradient.tolist(), 1):
                colours[state] = (red, green, blue)
        elif len(numbers) >= 4:
            state, red, green, blue = numbers[:4]
            if state < states:
                colours[state] = (red, green, blue)
    return colours
