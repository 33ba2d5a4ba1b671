"""A HashLife universe: its root, its place on the plane, and how it passes to and from patterns.

Nodes hold true states, so one memory serves every generation even when empty space flickers.
"""

import numpy as np

from cellauto._core.box import Array
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import Quadtree, as_quadtree, mosaic, quartered
from cellauto._core.store import BLOCK
from cellauto._core.world import Job, World
from cellauto._engines.hashlife import kernels
from cellauto._engines.hashlife.kernels import FRAME_WORDS, NEXT, NODE, QUARTERS, ROOM_FOR_A_FRAME
from cellauto._engines.hashlife.leaves import leaves_for
from cellauto._engines.hashlife.tables import Tables
from cellauto._engines.memory import out_of_memory
from cellauto._support import limits

_NODES_A_CALL = 150_000  # about a tenth of a second
_SECONDS_A_CALL, _SECONDS_A_NODE = 3e-4, 7e-7
_HOPELESS = 0.85  # the share of the cap that may survive a collection
_LEAST_HEIGHT = 2


class HashWorld(World):
    engine_name = "hashlife"

    def __init__(self, job: Job, seed: Pattern) -> None:
        self._job, self._leaves = job, leaves_for(job.form)
        self._leaf_level = self._leaves.side.bit_length() - 1
        # Small leaves need many nodes, and a machine in them is five times slower in a small table.
        self._tables = Tables(job.memory, eager=self._leaves.side < BLOCK)
        self._background = seed.background
        self._uniform: dict[int, list[int]] = {}  # for a state, its node at each height
        self._x, self._y = seed._plane.x, seed._plane.y
        self._root, self._height = self._import(as_quadtree(seed._plane.store))
        self._longest_step = limits.TREE_LEVELS.most
        self._step: int | None = None  # of the leap under way
        self._stack = np.zeros((0, FRAME_WORDS), np.int64)
        words = np.zeros(24, np.int64)
        self._scratch = np.zeros((11, 9), np.int64), (words, words.view(np.uint8))
        self._prepare(0)
        self._leap(0, budget=0)  # loads the kernel now, rather than in the first step

    def _find(self, keys: Array, height: int) -> Array:
        """Numbers for leaves, given as words, or for nodes, given as 2x2 children."""
        table = self._tables.nodes if height else self._tables.leaves
        if not table.grow_for(len(keys)):
            raise out_of_memory(self._job)
        if height:
            keys = np.ascontiguousarray(keys, np.uint32).reshape(-1, 4).view(np.int64)
        numbers = np.empty(len(keys), np.uint32)
        kernels.find_all(table.parts, keys, height, numbers)
        return numbers

    def _children(self, nodes: Array | int) -> Array:
        halves = self._tables.nodes.entries.view(np.uint32)[nodes, :4]
        return halves.reshape(*halves.shape[:-1], 2, 2)

    def _empty(self, height: int) -> int:
        known = self._uniform.setdefault(self._background, [])
        if not known:
            cells = np.full((1, self._leaves.side, self._leaves.side), self._background, np.uint8)
            known.append(int(self._find(self._leaves.pack(cells), 0)[0]))
        while len(known) <= height:
            known.append(int(self._find(np.full((1, 2, 2), known[-1]), len(known))[0]))
        return known[height]

    def _import(self, tree: Quadtree) -> tuple[int, int]:
        tree = tree.deepened(3)
        cells, levels = tree.leaves ^ np.uint8(self._background), tree.levels
        if self._leaves.side > BLOCK:
            cells, levels = mosaic(cells[levels[0]]), levels[1:]
        else:
            cells, level = quartered(cells)
            levels = [level, *levels]
        numbers = self._find(self._leaves.pack(cells), 0)
        for height, level in enumerate(levels, 1):
            numbers = self._find(numbers[level], height)
        return int(numbers[tree.root]), len(levels)

    def snapshot(self) -> Pattern:
        self._make_room(2 * self._height)
        self._shrink()
        levels, wanted = [], np.array([self._empty(self._height), self._root])
        wanted = wanted[: 1 + (wanted[0] != wanted[1])]
        for height in reversed(range(self._height)):
            # XOR with the empty node's number makes it sort first, as a Quadtree needs.
            empty = np.uint32(self._empty(height))
            wanted, numbers = np.unique(self._children(wanted) ^ empty, return_inverse=True)
            levels.append(numbers.reshape(-1, 2, 2).astype(np.int32))
            wanted ^= empty
        cells = self._leaves.unpack(self._tables.leaves.entries[wanted])
        cells = cells ^ np.uint8(self._background)
        if self._leaves.side > BLOCK:
            cells, level = quartered(cells)
            levels.append(level)
        else:
            cells = mosaic(cells[levels.pop()])
        return Pattern(
            Plane(Quadtree(cells, levels[::-1]), self._x, self._y), background=self._background
        )

    def _move_corner(self, quarters: int) -> None:
        distance = quarters * (self._leaves.side << self._height) // 4
        self._x, self._y = self._x + distance, self._y + distance

    def _shrink(self) -> None:
        while self._height > _LEAST_HEIGHT:
            sixteen = mosaic(self._children(self._children(self._root)))
            ring = sixteen != self._empty(self._height - 2)
            if ring.sum() > ring[1:3, 1:3].sum():
                return
            self._root = int(self._find(sixteen[None, 1:3, 1:3], self._height - 1)[0])
            self._move_corner(1)
            self._height -= 1

    def _widen(self) -> None:
        sixteen = np.full((4, 4), self._empty(self._height - 1))
        sixteen[1:3, 1:3] = self._children(self._root)
        four = self._find(sixteen.reshape(2, 2, 2, 2).swapaxes(1, 2).reshape(4, 2, 2), self._height)
        self._root = int(self._find(four.reshape(1, 2, 2), self._height + 1)[0])
        self._move_corner(-2)
        self._height += 1

    def _prepare(self, step: int) -> None:
        """Put the pattern in the middle quarter of a root whose result has room for its growth."""
        self._step, self._stack = None, self._stack[:0]
        self._make_room(8 * (self._height + step))
        self._shrink()
        height = max(self._height + 2, step + 3 - self._leaf_level)
        limits.TREE_LEVELS.check(height)
        while self._height < height:
            self._widen()
        self._goal = self._root, self._height, self._x, self._y
        self._stack = np.zeros((height + 1, FRAME_WORDS), np.int64)

    def _leap(self, step: int, budget: int) -> int:
        tables, (root, height, _, _) = self._tables, self._goal
        self._stack[:] = 0
        parts = tables.nodes.parts, tables.leaves.parts, self._leaves.rule, self._leaf_level
        return kernels.leap(*parts, root, height, step, budget, self._stack, *self._scratch)

    def advance(self, generations: int) -> int:
        """Leap by the lowest power of two in the count. A long leap takes many calls."""
        step = min((generations & -generations).bit_length() - 1, self._longest_step)
        if step != self._step:
            self._prepare(step)
            self._step = step
        outcome = self._leap(step, _NODES_A_CALL)
        opened, self._scratch[0][10, 0] = int(self._scratch[0][10, 0]), 0
        self.work_done += _SECONDS_A_CALL + _SECONDS_A_NODE * opened
        if outcome == kernels.FULL:
            self._make_room(ROOM_FOR_A_FRAME + 5 * self._goal[1] + 1)
        if outcome != kernels.DONE:
            return 0
        goal, self._height, self._x, self._y = self._goal
        self._move_corner(1)
        self._root = int(self._tables.nodes.entries[goal, 2]) & kernels.LOW
        self._height -= 1
        self._step, self._stack = None, self._stack[:0]
        self._background = self._job.form.background_after(self._background, 1 << step)
        return 1 << step

    def _open_frames(self) -> Array:
        """The frames of the leap under way, outermost first, down to where it stopped."""
        frames = self._stack[::-1]
        stopped = np.flatnonzero(frames[:, NEXT] < 0)
        return frames[: stopped[0] if len(stopped) else 0]

    def _make_room(self, entries: int) -> None:
        if self._tables.have_room_cheaply(entries):
            return
        roots = [self._root, self._goal[0] if self._step is not None else self._root]
        for frame in self._open_frames():  # their results are the work done so far
            roots += frame[: NODE if frame[NEXT] >= QUARTERS else QUARTERS].tolist()
        moved = self._tables.collect(
            np.array([root for root in roots if root]), self._height + len(self._stack)
        )
        self._root, self._uniform, self._stack[:] = int(moved[0]), {}, 0
        if self._step is not None:
            self._goal = int(moved[1]), *self._goal[1:]
        if self._tables.fullness < _HOPELESS and self._tables.grow_for(entries):
            return
        if not self._step:
            raise out_of_memory(self._job)
        # A shorter leap holds fewer generations at once.
        self._longest_step, self._step = self._step - 1, None
        self._stack = self._stack[:0]
        self._make_room(entries)

    def partial_progress(self) -> int:
        done = 0.0
        for frame in self._open_frames()[:12][::-1]:
            first = 0 if frame[0] else QUARTERS
            done = (int(frame[NEXT]) - first + done) / (NODE - first)
        return int(done * 2**20) << (self._step or 0) >> 20
