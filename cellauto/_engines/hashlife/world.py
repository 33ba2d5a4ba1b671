"""A HashLife world: its root node, its place on the plane, and how it converts to a pattern.

A *node* is a square of the quadtree, named by its number in a hash table. Its *height* is its level
above the *leaves*, the smallest squares. Its *result* is its middle half some generations later.
A *leap* advances the world by a power of two, and its *step* is log2 of its generations.

To leap, the root is padded with empty space until its result must hold all that the pattern can
grow into. The compiled `leap` kernel works that result out, and it becomes the root. A long leap
takes many calls of the kernel, and between them the root is still the old generation.

The kernel recurses on `_stack`, which has a *frame* for each height. A frame lists the 13 smaller
squares whose results its node needs: nine that overlap, and then four *quarters*. A leap that is
short for the node's size needs only the quarters. Progress and garbage collection read the frames.

Nodes hold true states, not states XOR the background, so one table serves every generation even
when empty space flickers.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import Quadtree, as_quadtree, mosaic, split_into_quarters
from cellauto._core.store import BLOCK
from cellauto._core.world import Job, World
from cellauto._engines.hashlife.leaf_kernels import new_leaf_scratch
from cellauto._engines.hashlife.leap_kernel import (
    DONE,
    FIRST_QUARTER,
    FRAME_WORDS,
    FULL,
    KEYS_SHAPE,
    NEXT_SQUARE,
    NODES_OPENED,
    SQUARES,
    STOPPED_HERE,
    leap,
    room_for_leap,
)
from cellauto._engines.hashlife.leaves import leaves_for
from cellauto._engines.hashlife.table_kernels import LOW_HALF, MEMO, find_all
from cellauto._engines.hashlife.tables import HashLifeTables
from cellauto._engines.memory import out_of_memory
from cellauto._support import limits

_NODES_PER_CALL = 150_000  # about a tenth of a second
# Estimated costs, which add up in `work_done` for the `auto` engine.
_SECONDS_PER_CALL = 3e-4
_SECONDS_PER_NODE = 7e-7
_MAX_FULLNESS_AFTER_COLLECTION = 0.85  # as a share of the memory cap
_LEAST_HEIGHT = 2
_PROGRESS_FRAMES = 12  # progress is read from this many outer frames; deeper ones add too little
_PROGRESS_BITS = 20


class _LeapStart(NamedTuple):
    """The padded root whose result is being worked out. A snapshot may shrink the world's own."""

    root: int
    height: int
    x: int
    y: int


class HashLifeWorld(World):
    """The infinite plane, as one node of a hashed quadtree with its corner at (x, y)."""

    engine_name = "hashlife"

    def __init__(self, job: Job, seed: Pattern) -> None:
        self._job = job
        self._leaves = leaves_for(job.form)
        self._leaf_level = self._leaves.side.bit_length() - 1
        # Multi-state rules have small leaves and so need many nodes. Their large constructions run
        # five times slower in a small table, so their tables grow eagerly.
        self._tables = HashLifeTables(job.memory, eager=self._leaves.side < BLOCK)
        self._background = seed.background
        self._uniform_nodes: dict[int, list[int]] = {}  # [state][height], a node all in that state
        self._x, self._y = seed._plane.x, seed._plane.y
        self._root, self._height = self._import_tree(as_quadtree(seed._plane.store))
        self._longest_step = limits.TREE_LEVELS.most
        self._step: int | None = None  # of the leap under way
        self._stack = np.zeros((0, FRAME_WORDS), np.int64)
        self._keys = np.zeros(KEYS_SHAPE, np.int64)  # the kernel's scratch, and its count of work
        self._leaf_scratch = new_leaf_scratch()
        self._prepare_leap(0)
        self._call_kernel(0, budget=0)  # loads the kernel now, rather than in the first step

    def advance(self, generations: int) -> int:
        """Work on a leap by the largest power of two that divides `generations`.

        Returns the generations leapt, or 0 while the leap is unfinished.
        """
        lowest_bit = (generations & -generations).bit_length() - 1
        step = min(lowest_bit, self._longest_step)
        if step != self._step:
            self._prepare_leap(step)
            self._step = step
        outcome = self._call_kernel(step, _NODES_PER_CALL)
        self.work_done += _SECONDS_PER_CALL + _SECONDS_PER_NODE * int(self._keys[NODES_OPENED])
        self._keys[NODES_OPENED] = 0
        if outcome == FULL:
            self._make_room(room_for_leap(self._leap_start.height) + 1)
        if outcome != DONE:
            return 0
        padded_root, self._height, self._x, self._y = self._leap_start
        result = int(self._tables.nodes.entries[padded_root, MEMO]) & LOW_HALF
        self._replace_root_by_middle(result)
        self._end_leap()
        self._background = self._job.form.background_after(self._background, 1 << step)
        return 1 << step

    def partial_progress(self) -> int:
        """About how many generations' worth of the leap under way is done."""
        share = 0.0
        for frame in self._open_frames()[:_PROGRESS_FRAMES][::-1]:  # innermost first
            first = 0 if frame[0] else FIRST_QUARTER  # frame[0] is 0 if only quarters are needed
            share = (int(frame[NEXT_SQUARE]) - first + share) / (SQUARES - first)
        # In fixed point, since a leap can be too long for a float.
        return (int(share * 2**_PROGRESS_BITS) << (self._step or 0)) >> _PROGRESS_BITS

    def snapshot(self) -> Pattern:
        """Copy out the nodes that the root leads to, level by level, as a `Quadtree`."""
        self._make_room(2 * self._height)
        self._shrink()
        # At each level of a Quadtree, number 0 must be the empty square.
        empty_root = self._empty_node(self._height)
        level_nodes = np.array(
            [empty_root] if self._root == empty_root else [empty_root, self._root]
        )
        levels = []
        for height in reversed(range(self._height)):
            empty = np.uint32(self._empty_node(height))  # XOR with this makes it sort first
            level_nodes, numbers = np.unique(
                self._children(level_nodes) ^ empty, return_inverse=True
            )
            levels.append(numbers.reshape(-1, 2, 2).astype(np.int32))
            level_nodes ^= empty
        cells = self._leaves.unpack(self._tables.leaves.entries[level_nodes])
        cells = cells ^ np.uint8(self._background)
        # A Quadtree's leaves have side BLOCK, so ours are split into four or joined in fours.
        if self._leaves.side > BLOCK:
            cells, level = split_into_quarters(cells)
            levels.append(level)
        else:
            cells = mosaic(cells[levels.pop()])
        tree = Quadtree(cells, levels[::-1])
        return Pattern(Plane(tree, self._x, self._y), background=self._background)

    def _import_tree(self, tree: Quadtree) -> tuple[int, int]:
        """Add a pattern's tree to the tables, and return its root and that root's height.

        Our leaves have twice or half the side of the tree's, so a level is lost or gained.
        """
        tree = tree.deepened(_LEAST_HEIGHT + 1)
        cells = tree.leaves ^ np.uint8(self._background)
        if self._leaves.side > BLOCK:
            cells = mosaic(cells[tree.levels[0]])
            levels = tree.levels[1:]
        else:
            cells, level = split_into_quarters(cells)
            levels = [level, *tree.levels]
        numbers = self._find(self._leaves.pack(cells), 0)
        for height, level in enumerate(levels, 1):
            numbers = self._find(numbers[level], height)
        return int(numbers[tree.root]), len(levels)

    def _find(self, keys: Array, height: int) -> Array:
        """The numbers of leaves, given as words, or of nodes, given as 2x2 children."""
        table = self._tables.nodes if height else self._tables.leaves
        if not table.grow_for(len(keys)):
            raise out_of_memory(self._job)
        if height:  # the table takes four 32-bit children packed into two words
            keys = np.ascontiguousarray(keys, np.uint32).reshape(-1, 4).view(np.int64)
        numbers = np.empty(len(keys), np.uint32)
        find_all(table.arrays, keys, height, numbers)
        return numbers

    def _find_one(self, key: Array, height: int) -> int:
        return int(self._find(key[None], height)[0])

    def _children(self, nodes: Array | int) -> Array:
        """The children of each of some nodes, as two more axes [y, x]."""
        # An entry starts with the numbers of its four children, of 32 bits each.
        halves = self._tables.nodes.entries.view(np.uint32)[nodes, :4]
        return halves.reshape(*halves.shape[:-1], 2, 2)

    def _empty_node(self, height: int) -> int:
        """The leaf or node of that height that holds only the present background."""
        by_height = self._uniform_nodes.setdefault(self._background, [])
        if not by_height:
            cells = np.full((1, self._leaves.side, self._leaves.side), self._background, np.uint8)
            by_height.append(self._find_one(self._leaves.pack(cells)[0], 0))
        while len(by_height) <= height:
            by_height.append(self._find_one(np.full((2, 2), by_height[-1]), len(by_height)))
        return by_height[height]

    def _shrink(self) -> None:
        """Replace the root by its middle half, for as long as the rest is empty."""
        while self._height > _LEAST_HEIGHT:
            grandchildren = mosaic(self._children(self._children(self._root)))
            occupied = grandchildren != self._empty_node(self._height - 2)
            if occupied.sum() > occupied[1:3, 1:3].sum():
                return
            self._replace_root_by_middle(self._find_one(grandchildren[1:3, 1:3], self._height - 1))

    def _replace_root_by_middle(self, middle: int) -> None:
        quarter_side = (self._leaves.side << self._height) // 4
        self._root = middle
        self._height -= 1
        self._x += quarter_side
        self._y += quarter_side

    def _pad(self) -> None:
        """Put the root in the middle of an empty square of twice its side."""
        grandchildren = np.full((4, 4), self._empty_node(self._height - 1))
        grandchildren[1:3, 1:3] = self._children(self._root)
        # Cut the 4x4 grandchildren into four 2x2 blocks, one for each new child.
        by_child = grandchildren.reshape(2, 2, 2, 2).swapaxes(1, 2).reshape(4, 2, 2)
        children = self._find(by_child, self._height)
        half_side = (self._leaves.side << self._height) // 2
        self._root = self._find_one(children.reshape(2, 2), self._height + 1)
        self._height += 1
        self._x -= half_side
        self._y -= half_side

    def _prepare_leap(self, step: int) -> None:
        """Put the pattern in the middle quarter of a root whose result has room for its growth."""
        self._end_leap()
        self._make_room(8 * (self._height + step))
        self._shrink()
        # The pattern grows by up to a cell a generation, into an eighth of the root's side.
        # So the side, 2**(leaf_level + height), must be at least 2**(step + 3).
        height = max(self._height + 2, step + 3 - self._leaf_level)
        limits.TREE_LEVELS.check(height)
        while self._height < height:
            self._pad()
        self._leap_start = _LeapStart(self._root, self._height, self._x, self._y)
        self._stack = np.zeros((height + 1, FRAME_WORDS), np.int64)

    def _end_leap(self) -> None:
        self._step = None
        self._stack = self._stack[:0]

    def _call_kernel(self, step: int, budget: int) -> int:
        self._stack[:] = 0
        return leap(
            self._tables.nodes.arrays,
            self._tables.leaves.arrays,
            self._leaves.rule,
            self._leaf_level,
            self._leap_start.root,
            self._leap_start.height,
            step,
            budget,
            self._stack,
            self._keys,
            self._leaf_scratch,
        )

    def _open_frames(self) -> Array:
        """The frames of the leap under way, outermost first, down to where it stopped."""
        frames = self._stack[::-1]
        stopped = np.flatnonzero(frames[:, NEXT_SQUARE] == STOPPED_HERE)
        return frames[: stopped[0] if len(stopped) else 0]

    def _make_room(self, entries: int) -> None:
        """See that each table can take that many more entries.

        These are tried in order: growing a small table, collecting garbage, growing a large table,
        and giving up the leap under way for shorter ones.
        """
        if self._tables.grow_freely_for(entries):
            return
        self._collect_garbage()
        if self._tables.fullness < _MAX_FULLNESS_AFTER_COLLECTION and self._tables.grow_for(
            entries
        ):
            return
        if not self._step:
            raise out_of_memory(self._job)
        self._longest_step = self._step - 1  # a shorter leap holds fewer generations at once
        self._end_leap()
        self._make_room(entries)

    def _collect_garbage(self) -> None:
        """Keep only the present generation, and the work done so far on the leap under way."""
        is_leaping = self._step is not None
        roots = [self._root, self._leap_start.root if is_leaping else self._root]
        for frame in self._open_frames():
            has_quarters = frame[NEXT_SQUARE] >= FIRST_QUARTER
            squares = frame[: SQUARES if has_quarters else FIRST_QUARTER].tolist()
            roots += [square for square in squares if square]
        renumbered = self._tables.collect_garbage(np.array(roots), self._height + len(self._stack))
        self._root = int(renumbered[0])
        if is_leaping:
            self._leap_start = self._leap_start._replace(root=int(renumbered[1]))
        self._uniform_nodes = {}
        self._stack[:] = 0
