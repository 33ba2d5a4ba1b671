"""Golly's .rule files: @TABLE or @TREE, and @COLORS. A .table or .tree is one section, bare."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from cellauto._core.forms import Tree
from cellauto._core.rule import Colour, Definition
from cellauto._rules.families.rule_tables import parse_table
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr

Lines = list[tuple[int, str]]

_EDGES = [(0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)]
_TREE_ORDER = {4: _EDGES, 8: [(-1, -1), (1, -1), (-1, 1), (1, 1), *_EDGES]}
_TREE_HEADERS = ("num_states", "num_neighbors", "num_nodes")
_BARE_SECTIONS = {"TABLE": "n_states", "TREE": "num_states"}


@dataclass(frozen=True, slots=True)
class RuleFile(Definition):
    """Two are equal when their text is, wherever it was found."""

    text: str = field(repr=False)
    name: str = field(compare=False)
    reference: str = field(compare=False)  # the name or path that finds it again
    tree: Tree = field(compare=False)
    state_colours: Mapping[int, Colour] = field(compare=False)
    embedded: bool = field(default=False, compare=False)  # in a pattern or recipe, not a file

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
    limits.RULE_FILE_LINES.check(text.count("\n"))
    sections = _sections(text, first_line)
    kind = next((kind for kind in sections if kind in ("TABLE", "TREE")), None)
    if kind is None:
        raise CellautoError("there is no @TABLE or @TREE section, so the file defines no rule.")
    tree = parse_table(sections[kind]) if kind == "TABLE" else _parse_tree(sections[kind])
    return RuleFile(text, name, reference, tree, _colours(sections.get("COLORS", []), tree.states))


def with_headings(rule: RuleFile) -> str:
    """Its text as a section of a pattern file."""
    if re.match(r"(?i)\s*@RULE\b", rule.text):
        return rule.text
    bare = "" if re.search(r"(?m)^\s*@", rule.text) else f"@{next(iter(_sections(rule.text)))}\n"
    return f"@RULE {rule.name}\n{bare}{rule.text}"


def without_comments(rule: RuleFile) -> str:
    """The text of a file with only what a run needs: the rule's table or tree, and its colours."""
    sections = _sections(rule.text)
    kind = next(kind for kind in sections if kind in ("TABLE", "TREE"))
    lines = [f"@RULE {rule.name}", f"@{kind}", *(line for _, line in sections[kind])]
    if rule.state_colours:  # written afresh, since any words may follow a colour's numbers
        lines.append("@COLORS")
        lines += [f"{state} {r} {g} {b}" for state, (r, g, b) in rule.state_colours.items()]
    return "\n".join(lines) + "\n"


def _sections(text: str, first_line: int = 1) -> dict[str, Lines]:
    """The numbered lines of each section, without comments. The first of a name counts."""
    sections: dict[str, Lines] = {}
    lines: Lines = []
    for number, line in enumerate(text.split("\n"), first_line):
        line = line.partition("#")[0].strip()
        if heading := re.match(r"@([A-Za-z]+)", line):
            lines = []
            sections.setdefault(heading[1].upper().replace("COLOURS", "COLORS"), lines)
        elif line:
            lines.append((number, line))
    if not sections:
        for kind, mark in _BARE_SECTIONS.items():
            if any(line.lower().startswith(mark) for _, line in lines):
                return {kind: lines}
    return sections


def _parse_tree(lines: Lines) -> Tree:
    header: dict[str, int] = {}
    nodes: list[list[int]] = []
    depths: list[int] = []
    for number, line in lines:
        with errors_at(f"line {number}"):
            if found := re.fullmatch(r"(\w+)\s*=\s*([0-9]{1,9})", line):
                if nodes:
                    raise CellautoError(f"{found[1]} must come before the nodes.")
                header[found[1].lower()] = int(found[2])
                continue
            states = _checked_header(header)[0]
            if not re.fullmatch(rf"[0-9]{{1,9}}(?:\s+[0-9]{{1,9}}){{{states}}}", line):
                raise CellautoError(
                    f"a node is a depth and {states} numbers, not {short_repr(line)}."
                )
            depth, *children = map(int, line.split())
            for child in children:
                if depth == 1 and child >= states:
                    raise CellautoError(f"state {child} is too high: num_states is {states}.")
                if depth != 1 and (child >= len(nodes) or depths[child] != depth - 1):
                    raise CellautoError(f"{child} is not an earlier node of depth {depth - 1}.")
            nodes.append(children)
            depths.append(depth)
    _, neighbours, count = _checked_header(header)
    if len(nodes) != count or depths[-1:] != [neighbours + 1]:
        raise CellautoError(
            f"the tree should have {count} nodes and end at depth {neighbours + 1}, but it has "
            f"{len(nodes)}. The file may be cut short."
        )
    return Tree(_TREE_ORDER[neighbours], nodes)


def _checked_header(header: dict[str, int]) -> tuple[int, int, int]:
    states, neighbours, count = (header.get(key, 0) for key in _TREE_HEADERS)
    if not 2 <= states <= 256 or neighbours not in _TREE_ORDER or not count:
        raise CellautoError(
            "a tree starts with num_states= (2 to 256), num_neighbors= (4 or 8) and num_nodes=."
        )
    return states, neighbours, count


def _colours(lines: Lines, states: int) -> dict[int, Colour]:
    """Four numbers colour a state; six give a gradient over the live states."""
    colours: dict[int, Colour] = {}
    for _, line in lines:
        leading = re.match(r"(?:[0-9]{1,3}(?:[\s,]+|$))*", line)
        numbers = [min(int(n), 255) for n in re.findall("[0-9]+", leading[0] if leading else "")]
        if len(numbers) >= 6:
            ramp = np.linspace(numbers[:3], numbers[3:6], states - 1).round().astype(int).tolist()
            colours |= {state: (r, g, b) for state, (r, g, b) in enumerate(ramp, 1)}
        elif len(numbers) >= 4 and numbers[0] < states:
            colours[numbers[0]] = numbers[1], numbers[2], numbers[3]
    return colours
