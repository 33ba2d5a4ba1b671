"""Golly's macrocell format: a quadtree, one node a line. It is read without being expanded.

    [M2] (cellauto)
    #R B3/S23
    .*$..*$***$        node 1: an 8x8 leaf, with $ after each row
    4 0 0 0 1          node 2: its level, and its children NW, NE, SW and SE

A node of level k is 2**k cells a side. Nodes are numbered from 1 in the order of their lines, 0 is
an empty node, and the last is the root. A multi-state file has no 8x8 leaves: its nodes go down to
level 1, where the four numbers are states. The root's middle lies between (-1, 0) and (0, 1), so
its top-left cell is (-half, 1 - half), where `half` is half its side.

Our `Quadtree` has the same 8x8 leaves (`BLOCK` is 8), and its *depth* is the root's level less 3.
"""

import re
from array import array

import numpy as np

from cellauto._core.arrays import TOP_STATE
from cellauto._core.box import Array, Cells
from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import Quadtree, depth_for, mosaic, split_into_quarters
from cellauto._core.store import BLOCK, Raster
from cellauto._patterns.formats.lines import numbered_lines, parse_integer, read_note, run_notes
from cellauto._patterns.formats.sniffing import text_format
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr

extensions = (".mc",)

_LEAF_LEVEL = 3
_LEAF_CELLS = BLOCK * BLOCK
_EMPTY_NODE = 0, 0, 0, 0
_NODE = re.compile(r"([0-9]{1,9})" + r"\s+([0-9]{1,9})" * 4)  # 4 0 0 0 1
_LEAF = re.compile(r"(?:[.*]{0,8}\$){0,7}[.*]{0,8}\$?")  # .*$..*$***$
_LEAF_STATES = bytes.maketrans(b".*", b"\0\1")


def recognises(source: Source) -> bool:
    """Whether the text starts with `[M2]`."""
    return text_format(source) == "macrocell"


def read(source: Source) -> RawPattern:
    """Read the nodes into a quadtree, with the rule (`#R`) and the generation (`#G`)."""
    rule = None
    generation = 0
    nodes = _NodeTable()
    lines = numbered_lines(source.text)
    next(lines)  # [M2]
    for number, line in lines:
        try:  # `errors_at` would be too slow for each of a million lines
            if not line.startswith("#"):
                nodes.add(line)
                continue
            tag = line.split()[0].upper()
            if tag == "#R":
                rule = line[2:].strip() or None
            elif tag == "#G":
                generation = parse_integer(line[2:])
            elif tag == "#FRAMES":
                raise CellautoError("this is a timeline of many frames. Save one frame alone.")
        except CellautoError:
            with errors_at(f"line {number}"):
                raise
    last_line = source.text.rstrip().count("\n") + 1
    with errors_at(f"line {last_line}"):
        pattern = Pattern(nodes.to_plane())
    return RawPattern(pattern, rule, generation, background=read_note(source.text, "background"))


class _NodeTable:
    """The nodes read so far, sorted into levels and renumbered within each, as in a `Quadtree`."""

    def __init__(self) -> None:
        # Each node's level, and its index within that level, by its number in the file.
        self.level_of = array("i", [0])
        self.index_of = array("i", [0])
        # Each of these starts with an empty node.
        self.levels: dict[int, array[int]] = {}  # four children for each node
        self.leaves = bytearray(_LEAF_CELLS)

    def add(self, line: str) -> None:
        if found := _NODE.fullmatch(line):
            level, *children = map(int, found.groups())
            self._add_node(level, children)
        elif _LEAF.fullmatch(line):
            self._add_leaf(line)
        else:
            raise CellautoError(f"{short_repr(line)} is neither an 8x8 leaf nor five numbers.")

    def _add_leaf(self, line: str) -> None:
        rows = line.encode().translate(_LEAF_STATES).split(b"$")[:BLOCK]
        cells = b"".join([row.ljust(BLOCK, b"\0") for row in rows])
        self.level_of.append(_LEAF_LEVEL)
        self.index_of.append(len(self.leaves) // _LEAF_CELLS)
        self.leaves += cells.ljust(_LEAF_CELLS, b"\0")

    def _add_node(self, level: int, children: list[int]) -> None:
        limits.TREE_LEVELS.check(level)
        if level == 0 or (level == 1 and max(children) > TOP_STATE):
            raise CellautoError("levels start at 1, where the four numbers are states below 256.")
        for corner, child in enumerate(children):
            if level > 1 and child:
                if child >= len(self.level_of):
                    raise CellautoError(f"undefined node {child}. A node must come before its use.")
                child_level = self.level_of[child]
                if child_level != level - 1:
                    raise CellautoError(f"node {child} has level {child_level}, not {level - 1}.")
                children[corner] = self.index_of[child]
        if level not in self.levels:
            self.levels[level] = array("i", _EMPTY_NODE)
        self.level_of.append(level)
        self.index_of.append(len(self.levels[level]) // 4)
        self.levels[level].extend(children)

    def to_plane(self) -> Plane:
        """The cells of the last node, which must be alone in the highest level."""
        top_level = self.level_of[-1]
        root = self.index_of[-1]
        if not top_level:
            return Plane.empty()
        # Index 0 is the empty node, so a node that is alone in its level has index 1.
        if top_level < max(self.levels, default=0) or root > 1:
            raise CellautoError("no node holds all the others. The file may be cut short.")
        leaves = self._leaf_array(top_level)
        half = 1 << (top_level - 1)
        if top_level <= _LEAF_LEVEL:
            return Plane(Raster(leaves[root].copy()), -half, 1 - half)
        levels = [self._level_array(level) for level in range(_LEAF_LEVEL + 1, top_level + 1)]
        levels[-1] = levels[-1][root:]
        return _crop(Plane(Quadtree.merged(leaves, levels), -half, 1 - half))

    def _level_array(self, level: int) -> Array:
        return np.array(self.levels.get(level, _EMPTY_NODE), np.int32).reshape(-1, 2, 2)

    def _leaf_array(self, top_level: int) -> Cells:
        """The leaves, as [leaf, y, x]. They are 8x8, unless the root itself is smaller.

        A multi-state file lists no leaves, so they are assembled from its nodes of levels 1 to 3.
        """
        leaves = np.frombuffer(self.leaves, np.uint8).reshape(-1, BLOCK, BLOCK)
        if all(level > _LEAF_LEVEL for level in self.levels):
            return leaves
        if len(leaves) > 1:
            raise CellautoError("two-state leaves and multi-state nodes cannot be mixed.")
        squares = self._level_array(1).astype(np.uint8)
        for level in range(2, min(top_level, _LEAF_LEVEL) + 1):
            squares = mosaic(squares[self._level_array(level)])
        return squares


def _crop(plane: Plane) -> Plane:
    """Cut a smaller tree round a pattern that lies far from the corner of a mostly empty one."""
    box = plane.store.box
    if box is None:
        return Plane.empty()
    depth = depth_for(max(box.width, box.height))
    unit = BLOCK << depth  # a corner on a multiple of this splits no node
    if box.x < unit and box.y < unit:
        return plane
    x = plane.x + box.x // unit * unit
    y = plane.y + box.y // unit * unit
    return Plane(plane.square(x, y, depth + 1), x, y)


def write(raw: RawPattern) -> bytes:
    """Write the smallest tree round the origin that holds the pattern, 16 cells a side or more."""
    lines = ["[M2] (cellauto)"]
    if raw.rule:
        lines.append(f"#R {raw.rule}")
    if raw.generation:
        lines.append(f"#G {raw.generation}")
    lines += run_notes("#C", raw)
    if box := raw.cells.box:
        # How far the cells go from the root's middle, in any direction.
        reach = max(-box.x, box.right, 1 - box.y, box.bottom - 1, BLOCK)
        depth = depth_for(2 * reach)
        half = (BLOCK << depth) // 2
        tree = raw.cells._plane.square(-half, 1 - half, depth)
        lines += _multi_state_lines(tree) if raw.states > 2 else _two_state_lines(tree)
    return "\n".join([*lines, ""]).encode()


def _two_state_lines(tree: Quadtree) -> list[str]:
    lines = []
    for leaf in np.where(tree.leaves[1:], ord("*"), ord(".")).astype(np.uint8):
        rows = (row.tobytes().decode().rstrip(".") for row in leaf)
        lines.append("$".join(rows).rstrip("$") + "$")
    _append_nodes(lines, tree.levels, _LEAF_LEVEL + 1)
    return lines


def _multi_state_lines(tree: Quadtree) -> list[str]:
    levels = list(tree.levels)
    squares = tree.leaves
    while squares.shape[1] > 2:
        squares, nodes = split_into_quarters(squares)
        levels.insert(0, nodes)
    lines: list[str] = []
    _append_nodes(lines, [squares, *levels], 1)
    return lines


def _append_nodes(lines: list[str], levels: list[Array], lowest_level: int) -> None:
    """Add a line for each node but the empty ones. `lines` holds the leaves, if there are any."""
    # A child's number in the file is its index in its level, plus the lines before that level.
    lines_before_children = 0
    for level, nodes in enumerate(levels, lowest_level):
        children = nodes[1:].reshape(-1, 4).astype(np.int64)
        children[children > 0] += lines_before_children
        lines_before_children = len(lines)
        lines += (f"{level} {nw} {ne} {sw} {se}" for nw, ne, sw, se in children.tolist())
