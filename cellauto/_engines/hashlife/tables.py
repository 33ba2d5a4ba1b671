"""Managing HashLife's memory: when its hash tables grow, and when garbage is collected.

One table holds the quadtree's leaves, and the other its nodes with their *results*, the futures
that HashLife has memoised. A table is a `pool` of entries, an `index` that is a hash table of entry
numbers, and a `state` array with its COUNT and CAPACITY. `table_kernels` has the exact layout.

A small table simply doubles when it is full. A large one is cleared of garbage first, and grows
only if much survives. Neither passes its share of the memory cap.
"""

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.hashlife.table_kernels import (
    CAPACITY,
    COUNT,
    LEAF_WORDS,
    NODE_WORDS,
    TableArrays,
    compact,
    mark,
    reindex,
)

_SLOTS_PER_ENTRY = 2  # in the index
_FIRST_CAPACITY = 2**14  # entries, or somewhat more
_MOST_ENTRIES = 2**30
_NODES_SHARE = 0.75  # of the memory; leaves get the rest
_LARGEST_FREE_GROWTH = 2**26  # bytes; a table is cleared of garbage before it may grow past this
_WORTH_GROWING = 0.3  # a table grows if more than this share of it survives a collection
_CROWDED = 0.6  # if this share of a table's cap survives, the memoised results are dropped too

# Each collection forgets results, so in a long run a table grows now and then in any case.
_FIRST_FORCED_GROWTH = 2  # collections
_COLLECTIONS_BETWEEN_FORCED_GROWTHS = 16


class HashLifeTable:
    """One hash table, of nodes or of leaves, which can grow up to a cap.

    Its capacity is always the cap halved some number of times, so the last growth ends at the cap.
    """

    def __init__(self, entry_words: int, memory: float) -> None:
        self.entry_words = entry_words
        entry_bytes = 8 * entry_words + 4 * _SLOTS_PER_ENTRY
        self._cap = min(int(memory) // entry_bytes, _MOST_ENTRIES)
        # The capacity is cap / 2**halvings, which starts near _FIRST_CAPACITY.
        self._halvings: float = (self._cap // _FIRST_CAPACITY // 2).bit_length()
        self.pool = np.zeros(entry_words, np.int64)
        number_mask = (1 << self._cap.bit_length()) - 1
        self.state = np.array([1, 0, number_mask], np.int64)  # COUNT starts at 1: entry 0 is unused
        self._allocate()

    @property
    def arrays(self) -> TableArrays:
        """The table as the kernels take it."""
        return self.pool, self.index, self.state

    @property
    def entries(self) -> Array:
        """The pool as [entry, word]."""
        return self.pool.reshape(-1, self.entry_words)

    @property
    def room(self) -> int:
        """How many more entries fit before it must grow."""
        return int(self.state[CAPACITY] - self.state[COUNT])

    @property
    def fullness(self) -> float:
        """The share of its cap that is in use."""
        return float(self.state[COUNT] / self._cap)

    @property
    def may_grow_freely(self) -> bool:
        """Whether it is small enough to double without a garbage collection first."""
        return 2 * (self.pool.nbytes + self.index.nbytes) <= _LARGEST_FREE_GROWTH

    @property
    def _capacity(self) -> int:
        return int(self._cap / 2**self._halvings)

    def grow_for(self, entries: int, doublings: float = 1) -> bool:
        """Multiply the capacity by 2**doublings, repeatedly, until `entries` more entries fit.

        Returns False if the cap does not allow it.
        """
        before = self._halvings
        while self._halvings and self._capacity - self.state[COUNT] < entries:
            self._halvings = max(0, self._halvings - doublings)
        if self._halvings != before:
            self._allocate()
        return self.room >= entries

    def _allocate(self) -> None:
        """Move the entries to a pool of the present capacity, and index them afresh."""
        self.index = np.zeros(0, np.uint32)  # freed first, to stay under the cap
        capacity = self._capacity
        self.state[CAPACITY] = capacity
        used = self.pool[: self.entry_words * self.state[COUNT]]
        self.pool = np.empty(self.entry_words * capacity, np.int64)
        self.pool[: len(used)] = used
        del used  # and the old pool is freed before the new index is made
        self.index = np.zeros(_SLOTS_PER_ENTRY * capacity, np.uint32)
        reindex(self.arrays, self.entry_words)


class HashLifeTables:
    """The table of nodes and the table of leaves, which share one memory cap.

    If they are `eager`, one grows at each garbage collection after the first few.
    """

    def __init__(self, memory: int, eager: bool = False) -> None:
        self._eager = eager
        self.nodes = HashLifeTable(NODE_WORDS, memory * _NODES_SHARE)
        self.leaves = HashLifeTable(LEAF_WORDS, memory * (1 - _NODES_SHARE))
        self.collections = 0

    @property
    def fullness(self) -> float:
        """The share of its cap that the fuller table uses."""
        return max(self.nodes.fullness, self.leaves.fullness)

    def grow_for(self, entries: int) -> bool:
        """Make room for that many more entries in each table, and say whether the cap allows it."""
        return self.nodes.grow_for(entries) and self.leaves.grow_for(entries)

    def grow_freely_for(self, entries: int) -> bool:
        """The same as `grow_for`, but False if a large table would have to grow."""
        return all(
            table.room >= entries or (table.may_grow_freely and table.grow_for(entries))
            for table in (self.nodes, self.leaves)
        )

    def collect_garbage(self, roots: Array, height: int) -> Array:
        """Drop every entry that cannot be reached from `roots`, and return the roots' new numbers.

        `height` is at least the number of levels between any root and the leaves.
        """
        self.collections += 1
        tables = self.nodes, self.leaves
        fuller_table = min(tables, key=lambda table: table.room)
        pending = np.zeros(5 * height + 8, np.int64)  # four children and a result at each height
        # During a collection each index is reused: first for marks, then for the new numbers.
        for keep_results in (True, False):
            for table in tables:
                table.index[: table.state[COUNT]] = 0
            mark(self.nodes.arrays, self.leaves.arrays, roots, keep_results, pending)
            compact(self.nodes.arrays, self.leaves.arrays)
            roots = self.nodes.index[roots].astype(np.int64)
            if self.fullness < _CROWDED:
                break
        for table in tables:
            table.index[:] = 0
            reindex(table.arrays, table.entry_words)
        self._grow_after_collection(fuller_table)
        return roots

    def _grow_after_collection(self, table: HashLifeTable) -> None:
        much_survived = table.state[COUNT] > _WORTH_GROWING * table.state[CAPACITY]
        if much_survived or (self._eager and self.collections > _FIRST_FORCED_GROWTH):
            table.grow_for(table.room + 1)  # one more than fits, so it doubles once
        elif self.collections % _COLLECTIONS_BETWEEN_FORCED_GROWTHS == _FIRST_FORCED_GROWTH:
            table.grow_for(table.room + 1, doublings=0.5)
