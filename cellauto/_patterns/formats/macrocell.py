"""Golly's macrocell format: a quadtree, one node a line. It is read without being expanded."""

import re
from array import array

import numpy as np

from cellauto._core.box import Array
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import Quadtree, depth_for, mosaic, quartered
from cellauto._core.raw import RawPattern, Source
from cellauto._core.store import BLOCK
from cellauto._patterns.formats.lines import integer, numbered, read_note, run_notes
from cellauto._patterns.formats.sniffing import text_format
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr

extensions = (".mc",)

_LEAF_LEVEL = 3  # a level is the base-2 logarithm of a node's side
_NODE = re.compile(r"([0-9]{1,9})" + r"\s+([0-9]{1,9})" * 4)
_LEAF = re.compile(r"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")
_LEAF_STATES = bytes.maketrans(b".*", b"\0\1")


def recognises(source: Source) -> bool:
    return text_format(source) == "macrocell"


def read(source: Source) -> RawPattern:
    rule, generation = None, 0
    nodes = _Nodes()
    lines = numbered(source.text)
    next(lines)
    for number, line in lines:
        try:
            if not line.startswith("#"):
                nodes.add(line)
            elif (tag := line.split()[0].upper()) == "#R":
                rule = line[2:].strip() or None
            elif tag == "#G":
                generation = integer(line[2:])
            elif tag == "#FRAMES":
                raise CellautoError("this is a timeline of many frames. Save one frame alone.")
        except CellautoError:
            with errors_at(f"line {number}"):
                raise
    with errors_at(f"line {source.text.rstrip().count(chr(10)) + 1}"):
        pattern = Pattern(nodes.plane())
    return RawPattern(pattern, rule, generation, background=read_note(source.text, "background"))


class _Nodes:
    """The nodes of a file, sorted into levels."""

    def __init__(self) -> None:
        self.level_of, self.index_of = array("i", [0]), array("i", [0])  # by the file's numbers
        self.levels: dict[int, array[int]] = {}  # four children a node, after an empty node
        self.leaves = bytearray(64)

    def add(self, line: str) -> None:
        if found := _NODE.fullmatch(line):
            level, *children = map(int, found.groups())
            self._add_node(level, children)
        elif _LEAF.fullmatch(line):
            rows = [*line.encode().translate(_LEAF_STATES).split(b"$"), *[b""] * 8][:8]
            self._number(_LEAF_LEVEL, len(self.leaves) // 64)
            self.leaves += b"".join(row.ljust(8, b"\0") for row in rows)
        else:
            raise CellautoError(f"{short_repr(line)} is neither an 8x8 leaf nor five numbers.")

    def _add_node(self, level: int, children: list[int]) -> None:
        limits.TREE_LEVELS.check(level)
        if level == 0 or (level == 1 and max(children) > 255):
            raise CellautoError("levels start at 1, where the four numbers are states below 256.")
        for corner, child in enumerate(children):
            if level > 1 and child:
                if child >= len(self.level_of):
                    raise CellautoError(f"undefined node {child}. A node must come before its use.")
                below, children[corner] = self.level_of[child], self.index_of[child]
                if below != level - 1:
                    raise CellautoError(f"node {child} has level {below}, not {level - 1}.")
        if level not in self.levels:
            self.levels[level] = array("i", [0] * 4)
        self._number(level, len(self.levels[level]) // 4)
        self.levels[level].extend(children)

    def _number(self, level: int, index: int) -> None:
        self.level_of.append(level)
        self.index_of.append(index)

    def _level(self, level: int) -> Array:
        return np.array(self.levels.get(level, [0] * 4), np.int32).reshape(-1, 2, 2)

    def plane(self) -> Plane:
        top, root = self.level_of[-1], self.index_of[-1]
        if not top:
            return Plane.empty()
        if top < max(self.levels, default=0) or root > 1:
            raise CellautoError("no node holds all the others. The file may be cut short.")
        leaves = np.frombuffer(self.leaves, np.uint8).reshape(-1, 8, 8)
        if min(self.levels, default=top + 1) <= _LEAF_LEVEL:
            if len(leaves) > 1:
                raise CellautoError("two-state leaves and multi-state nodes cannot be mixed.")
            leaves = self._level(1).astype(np.uint8)
            for level in range(2, min(top, _LEAF_LEVEL) + 1):
                leaves = mosaic(leaves[self._level(level)])
        half = 1 << top - 1
        if top <= _LEAF_LEVEL:
            return Pattern.from_array(leaves[root])._plane.moved(-half, 1 - half)
        levels = [self._level(level) for level in range(_LEAF_LEVEL + 1, top + 1)]
        levels[-1] = levels[-1][root:]
        return _cropped(Plane(Quadtree.merged(leaves, levels), -half, 1 - half))


def _cropped(plane: Plane) -> Plane:
    """Without the empty levels that only carry a small pattern far from the origin."""
    box = plane.store.box
    if box is None:
        return Plane.empty()
    depth = depth_for(max(box.width, box.height))
    unit = BLOCK << depth  # a corner on a multiple of this splits no node
    x, y = plane.x + box.x // unit * unit, plane.y + box.y // unit * unit
    return Plane(plane.square(x, y, depth + 1), x, y) if box.x >= unit or box.y >= unit else plane


def write(raw: RawPattern) -> bytes:
    lines = ["[M2] (cellauto)"]
    lines += [f"#R {raw.rule}"] if raw.rule else []
    lines += [f"#G {raw.generation}"] if raw.generation else []
    lines += run_notes("#C", raw)
    if box := raw.cells.box:
        # The root's middle lies between (-1, 0) and (0, 1).
        reach = max(-box.x, box.right, 1 - box.y, box.bottom - 1, 8)
        depth = depth_for(2 * reach)
        tree = raw.cells._plane.square(-(4 << depth), 1 - (4 << depth), depth)
        lines += _node_lines(tree, raw.states > 2)
    return "\n".join([*lines, ""]).encode()


def _node_lines(tree: Quadtree, multi_state: bool) -> list[str]:
    lines: list[str] = []
    if multi_state:
        levels, squares = list(tree.levels), tree.leaves
        while squares.shape[1] > 2:
            squares, nodes = quartered(squares)
            levels.insert(0, nodes)
        numbered_levels = enumerate([squares, *levels], 1)
    else:
        for leaf in np.where(tree.leaves[1:], ord("*"), ord(".")).astype(np.uint8):
            rows = (row.tobytes().decode().rstrip(".") for row in leaf)
            lines.append("$".join(rows).rstrip("$") + "$")
        numbered_levels = enumerate(tree.levels, _LEAF_LEVEL + 1)
    before_children = 0
    for level, nodes in numbered_levels:
        children = nodes[1:].reshape(-1, 4).astype(np.int64)
        children[children > 0] += before_children
        before_children = len(lines)
        lines += (f"{level} {nw} {ne} {sw} {se}" for nw, ne, sw, se in children.tolist())
    return lines
