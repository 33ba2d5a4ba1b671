"""The layout of HashLife's two hash tables, and the kernels that search and compact them.

One table holds the *leaves*, the smallest squares of the quadtree, and the other holds the *nodes*
above them. A node's *result* is its middle half some generations later, which HashLife memoises.

Each table is three arrays, (pool, index, state). The pool holds entries in the order they were
made, so children come before parents and recent work stays in the CPU's cache. The index is an
open-addressed hash table of entry numbers. Their spare high bits hold a *tag*, which is part of the
hash and spares most probes a visit to the pool. Entry 0 is never used.

A *pair* is a word of two 32-bit halves. A node is three pairs:

    north   its north-west child in the low half, and its north-east child in the high one
    south   the same for its south children
    memo    its result in the low half. The high half is 1 + the result's *step*, which is log2 of
            its generations, or 0 if there is no result. One more bit says that the children are
            leaves.

A leaf has height 0, and a node is one higher than its children.
"""

from cellauto._core.box import Array
from cellauto._engines.native.jit import Kernel, address_of, as_int64, helper, prefetch

TableArrays = tuple[Array, Array, Array]
POOL, INDEX, STATE = range(3)
COUNT, CAPACITY, NUMBER_MASK = range(3)  # a table's state; the mask covers the bits below the tag

NORTH, SOUTH, MEMO, NODE_WORDS = range(4)
LEAF_WORDS = 4
LOW_HALF = 2**32 - 1
ABOVE_LEAVES = 1 << 62  # the bit of a memo that says that the node's children are leaves
_STEP_BITS = ABOVE_LEAVES - 1 - LOW_HALF  # bits 32 to 61 of a memo, which hold 1 + the step


@helper
def low(pair: int) -> int:
    """The low half of a pair. On an index, it also spares Numba's check for a negative one."""
    return pair & LOW_HALF


@helper
def high(pair: int) -> int:
    """The high half of a pair."""
    return (pair >> 32) & LOW_HALF


@helper
def pair_of(west: int, east: int) -> int:
    """Pack two halves into a word, with the first in the low half."""
    return west | (east << 32)


@helper
def middle_pair(west: int, east: int) -> int:
    """The middle two of the four squares that two pairs hold side by side."""
    return high(west) | (east << 32)


@helper
def children_of(pool: Array, node: int) -> tuple[int, int]:
    """A node's north and south pairs."""
    return pool[NODE_WORDS * node + NORTH], pool[NODE_WORDS * node + SOUTH]


@helper
def has_result(pool: Array, node: int, step: int) -> bool:
    """Whether a node remembers its result for that step."""
    memo: int = pool[NODE_WORDS * node + MEMO]
    return memo & _STEP_BITS == (step + 1) << 32


@helper
def result_of(pool: Array, node: int) -> int:
    """The result that a node remembers."""
    return low(pool[NODE_WORDS * low(node) + MEMO])


@helper
def store_result(pool: Array, node: int, step: int, result: int) -> None:
    """Have a node remember its result for that step, in place of any other."""
    memo = NODE_WORDS * low(node) + MEMO
    pool[memo] = (pool[memo] & ABOVE_LEAVES) | pair_of(result, step + 1)


@helper
def _hash(one: int, other: int) -> int:
    mixed = (one * 0x2545F4914F6CDD1D) ^ (other * 0x5851F42D4C957F2D)
    return (mixed ^ high(mixed)) * 0x1E3779B97F4A7C15


@helper
def _leaf_hash(words: Array, start: int) -> int:
    first_half = high(words[start]) ^ _hash(words[start], words[start + 1])
    return _hash(first_half, _hash(words[start + 2], words[start + 3]))


@helper
def _first_slot(index: Array, hashed: int) -> int:
    """Where a probe starts. Scaling the hash, rather than masking it, suits any size of index."""
    return high(high(hashed) * len(index))  # (32 bits of hash) * len(index) / 2**32


@helper
def _next_slot(index: Array, slot: int) -> int:
    return low(slot + 1) if slot + 1 < len(index) else 0


@helper
def _add_entry(table: TableArrays, slot: int, tag: int) -> int:
    """Put the next free number in an empty slot, and return it. The caller fills the entry."""
    _, index, state = table
    number: int = low(state[COUNT])
    state[COUNT] = number + 1
    index[slot] = tag | number
    return number


@helper
def prefetch_node(nodes: TableArrays, north: int, south: int) -> None:
    """Start loading the slot at which `find_node` will look for these children."""
    index = nodes[INDEX]
    prefetch(address_of(index) + 4 * _first_slot(index, _hash(north, south)))


@helper
def find_node(nodes: TableArrays, north: int, south: int, height: int) -> int:
    """The number of the node with these children, which is made if it is new."""
    pool, index, state = nodes
    mask = state[NUMBER_MASK]
    hashed = _hash(north, south)
    slot = _first_slot(index, hashed)
    tag = low(hashed) & ~mask
    # A leaf and a node may have the same number, so a match must also have this kind of children.
    kind = ABOVE_LEAVES * (height == 1)
    while index[slot]:
        if index[slot] & ~mask == tag:
            number: int = low(index[slot] & mask)
            start = NODE_WORDS * number
            if (
                pool[start + NORTH] == north
                and pool[start + SOUTH] == south
                and pool[start + MEMO] & ABOVE_LEAVES == kind
            ):
                return number
        slot = _next_slot(index, slot)
    number = _add_entry(nodes, slot, tag)
    start = NODE_WORDS * number
    pool[start + NORTH] = north
    pool[start + SOUTH] = south
    pool[start + MEMO] = kind
    return number


@helper
def find_leaf(leaves: TableArrays, words: Array) -> int:
    """The number of the leaf with these words, which is made if it is new."""
    pool, index, state = leaves
    mask = state[NUMBER_MASK]
    hashed = _leaf_hash(words, 0)
    slot = _first_slot(index, hashed)
    tag = low(hashed) & ~mask
    while index[slot]:
        if index[slot] & ~mask == tag:
            number: int = low(index[slot] & mask)
            difference = 0
            for i in range(LEAF_WORDS):
                difference |= pool[LEAF_WORDS * number + i] ^ words[i]
            if not difference:
                return number
        slot = _next_slot(index, slot)
    number = _add_entry(leaves, slot, tag)
    for i in range(LEAF_WORDS):
        pool[LEAF_WORDS * number + i] = words[i]
    return number


@Kernel
def find_all(table: TableArrays, keys: Array, height: int, numbers: Array) -> None:
    """Find or make the entry for each key, and write its number to `numbers`.

    A key is a leaf's words at height 0, and otherwise a node's north and south pairs. The table
    must have room for all of them.
    """
    for i in range(len(keys)):
        if height:
            numbers[i] = find_node(table, keys[i, NORTH], keys[i, SOUTH], height)
        else:
            numbers[i] = find_leaf(table, keys[i])


@Kernel
def reindex(table: TableArrays, entry_words: int) -> None:
    """Fill an empty index from the pool."""
    pool, index, state = table
    for number in range(1, state[COUNT]):
        start = entry_words * number
        if entry_words == LEAF_WORDS:
            hashed = _leaf_hash(pool, start)
        else:
            hashed = _hash(pool[start + NORTH], pool[start + SOUTH])
        slot = _first_slot(index, hashed)
        while index[slot]:
            slot = _next_slot(index, slot)
        tag = low(hashed) & ~state[NUMBER_MASK]
        index[slot] = tag | number


@Kernel
def mark(
    nodes: TableArrays, leaves: TableArrays, roots: Array, keep_results: bool, pending: Array
) -> None:
    """Mark every node and leaf that the roots lead to: the first half of a garbage collection.

    The emptied indexes serve as the marks, by entry number. The roots' own results are always
    followed, and other nodes' only with `keep_results`. `pending` is room for a stack of nodes.
    """
    pool, marked, _ = nodes
    for root in roots:
        pending[0] = root
        waiting = 1  # the number of nodes on the stack
        while waiting:
            waiting -= 1
            node = low(pending[waiting])
            if marked[node] and node != root:
                continue
            marked[node] = 1
            north, south = children_of(pool, node)
            memo = pool[NODE_WORDS * node + MEMO]
            result = low(memo) if keep_results or node == root else 0
            for child in (low(north), high(north), low(south), high(south), result):
                if memo & ABOVE_LEAVES:
                    leaves[INDEX][child] = 1
                elif child:
                    pending[waiting] = child
                    waiting += 1


@Kernel
def compact(nodes: TableArrays, leaves: TableArrays) -> None:
    """Slide the marked entries down over the others, and renumber every link to them.

    Each index turns from marks into new numbers, by old number, with 0 for a dropped entry.
    """
    for (pool, new_numbers, state), entry_words in ((nodes, NODE_WORDS), (leaves, LEAF_WORDS)):
        new_numbers[0] = 0
        kept = 1
        for number in range(1, state[COUNT]):
            if new_numbers[number]:
                new_numbers[number] = kept
                for i in range(entry_words):
                    pool[entry_words * kept + i] = pool[entry_words * number + i]
                kept += 1
        state[COUNT] = kept

    pool = nodes[POOL]
    for node in range(1, nodes[STATE][COUNT]):
        start = NODE_WORDS * node
        memo = pool[start + MEMO]
        new_numbers = leaves[INDEX] if memo & ABOVE_LEAVES else nodes[INDEX]
        for i in (start + NORTH, start + SOUTH):
            west = as_int64(new_numbers[low(pool[i])])
            east = as_int64(new_numbers[high(pool[i])])
            pool[i] = pair_of(west, east)
        result = as_int64(new_numbers[low(memo)])
        if result:
            pool[start + MEMO] = (memo & ~LOW_HALF) | result
        else:  # it had no result, or that was dropped
            pool[start + MEMO] = memo & ABOVE_LEAVES
