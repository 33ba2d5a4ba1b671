"""HashLife's recursion: working out a node's result, which is its middle half some time later.

A *node* is a square of the quadtree, named by its number in a hash table. Its *height* is its level
above the *leaves*, the smallest squares. A node holds nine overlapping squares of half its side.
Their results make four overlapping *quarters*, and the quarters' results make the node's:

    0 1 2
    3 4 5   ->    9 10   ->   result
    6 7 8        11 12

A *leap* advances by a power of two, and its *step* is log2 of its generations. At full speed, that
is a quarter of the node's side, and half of the time passes at each arrow. In a slower leap, none
passes at the first arrow: the middles of the nine squares are used as they are.

This is a compiled kernel. The recursion uses a stack of its own, so that it can stop at any point
for a garbage collection or for Ctrl-C. There is one frame for each height, which holds the numbers
of those thirteen squares.

A node's *key*, by which it is found in the table, is its four children as two *pairs*, north and
south. A pair is one word, with the west child in its `low` half and the east one in its `high`.
"""

from cellauto._core.box import Array
from cellauto._engines.hashlife.leaf_kernels import LeafRule, LeafScratch, middle_leaf
from cellauto._engines.hashlife.table_kernels import (
    CAPACITY,
    COUNT,
    NORTH,
    POOL,
    SOUTH,
    STATE,
    TableArrays,
    children_of,
    find_node,
    has_result,
    high,
    low,
    middle_pair,
    pair_of,
    prefetch_node,
    result_of,
    store_result,
)
from cellauto._engines.native.jit import Kernel, as_int64, helper

# The words of a frame. It starts with the squares, numbered as above; in a slower leap the first
# nine are 0.
FIRST_QUARTER = 9
SQUARES = 13
_NODE = 13  # the node whose result is wanted
NEXT_SQUARE = 14  # the first square that may still lack its result, or STOPPED_HERE
FRAME_WORDS = 16
STOPPED_HERE = -1

# `keys` is scratch. Its first nine rows each hold the north and south pairs of a node to be found.
_NINE_RESULTS = 9  # the row that holds the results of the nine squares
NODES_OPENED = 10, 0  # the (row, column) of a running count of the frames opened
KEYS_SHAPE = 11, 9

DONE, PAUSED, FULL = range(3)


@helper
def room_for_leap(root_height: int) -> int:
    """The free entries that each table needs, to open one more frame and close all the others."""
    return 32 + 5 * root_height


@Kernel
def leap(
    nodes: TableArrays,
    leaves: TableArrays,
    rule: LeafRule,
    leaf_level: int,
    root: int,
    root_height: int,
    step: int,
    budget: int,
    stack: Array,
    keys: Array,
    scratch: LeafScratch,
) -> int:
    """Work out the root's result after 2**step generations. A leaf's side is 2**leaf_level.

    Returns DONE, or PAUSED once it has opened `budget` nodes, or FULL if a table has no more room.
    A second call gets back to the same point almost at once, as finished results are remembered.
    """
    pool = nodes[POOL]  # the array of all nodes
    nine_results = keys[_NINE_RESULTS]
    height = root_height
    stack[height, _NODE] = root
    is_new_frame = True
    while True:
        frame = stack[height]
        full_step = leaf_level + height - 2  # log2 of a quarter of the node's side
        if is_new_frame:
            budget -= 1
            keys[NODES_OPENED] += 1
            if budget < 0 or min(_room(nodes), _room(leaves)) < room_for_leap(root_height):
                frame[NEXT_SQUARE] = STOPPED_HERE
                return PAUSED if budget < 0 else FULL
            _list_nine_keys(nodes, keys, low(frame[_NODE]))
            if step >= full_step:
                _find_nine_squares(nodes, keys, frame, height - 1)
                frame[NEXT_SQUARE] = 0
            else:
                for i in range(9):
                    north = keys[i, NORTH]
                    south = keys[i, SOUTH]
                    if height == 2:  # the squares' children are leaves
                        nine_results[i] = middle_leaf(
                            leaves, rule, north, south, as_int64(0), scratch
                        )
                    else:
                        nine_results[i] = _middle_node(nodes, north, south, height - 2)
                    frame[i] = 0
                _find_quarters(nodes, keys, frame, nine_results, height - 1)
                frame[NEXT_SQUARE] = FIRST_QUARTER

        # Go through the squares, until one needs a frame of its own.
        is_new_frame = False
        square_step = min(step, full_step - 1)
        i = frame[NEXT_SQUARE]
        while i < SQUARES:
            square = low(frame[i])
            if not has_result(pool, square, square_step):
                if height > 2:
                    is_new_frame = True
                    break
                north, south = children_of(pool, square)
                leaf = middle_leaf(leaves, rule, north, south, 1 << square_step, scratch)
                store_result(pool, square, square_step, leaf)
            i += 1
            if i == FIRST_QUARTER:  # all nine have their results
                for j in range(9):
                    nine_results[j] = result_of(pool, frame[j])
                _find_quarters(nodes, keys, frame, nine_results, height - 1)

        if is_new_frame:
            frame[NEXT_SQUARE] = i
            height -= 1
            stack[height, _NODE] = frame[i]
        else:
            result = _join_quarter_results(nodes, frame, height - 1)
            store_result(pool, frame[_NODE], min(step, full_step), result)
            if height == root_height:
                return DONE
            height += 1


@helper
def _room(table: TableArrays) -> int:
    room: int = table[STATE][CAPACITY] - table[STATE][COUNT]
    return room


@helper
def _set_key(keys: Array, i: int, north: int, south: int) -> None:
    keys[i, NORTH] = north
    keys[i, SOUTH] = south


@helper
def _prefetch_key(nodes: TableArrays, keys: Array, i: int, north: int, south: int) -> None:
    """Note a node that will be looked up, and prefetch it, so that CPU cache misses overlap."""
    _set_key(keys, i, north, south)
    prefetch_node(nodes, north, south)


@helper
def _list_nine_keys(nodes: TableArrays, keys: Array, node: int) -> None:
    """Write the children of a node's nine squares to `keys`."""
    pool = nodes[POOL]
    north, south = children_of(pool, node)
    # The sixteen grandchildren are four rows, each of a west pair and an east pair.
    west0, west1 = children_of(pool, low(north))
    east0, east1 = children_of(pool, high(north))
    west2, west3 = children_of(pool, low(south))
    east2, east3 = children_of(pool, high(south))
    _prefetch_key(nodes, keys, 1, middle_pair(west0, east0), middle_pair(west1, east1))
    _prefetch_key(nodes, keys, 3, west1, west2)
    _prefetch_key(nodes, keys, 4, middle_pair(west1, east1), middle_pair(west2, east2))
    _prefetch_key(nodes, keys, 5, east1, east2)
    _prefetch_key(nodes, keys, 7, middle_pair(west2, east2), middle_pair(west3, east3))
    # The corners are the node's own children, which need no look-up.
    _set_key(keys, 0, west0, west1)
    _set_key(keys, 2, east0, east1)
    _set_key(keys, 6, west2, west3)
    _set_key(keys, 8, east2, east3)


@helper
def _find_nine_squares(nodes: TableArrays, keys: Array, frame: Array, height: int) -> None:
    """Fill in a frame's nine squares, of that height, from their keys."""
    north, south = children_of(nodes[POOL], low(frame[_NODE]))
    frame[0] = low(north)
    frame[2] = high(north)
    frame[6] = low(south)
    frame[8] = high(south)
    for i in (1, 3, 4, 5, 7):
        frame[i] = find_node(nodes, keys[i, NORTH], keys[i, SOUTH], height)


@helper
def _middle_node(nodes: TableArrays, north: int, south: int, height: int) -> int:
    """The node in the middle of two pairs of nodes of that height."""
    pool = nodes[POOL]
    _, north_west = children_of(pool, low(north))
    _, north_east = children_of(pool, high(north))
    south_west, _ = children_of(pool, low(south))
    south_east, _ = children_of(pool, high(south))
    upper = middle_pair(north_west, north_east)
    lower = middle_pair(south_west, south_east)
    return find_node(nodes, upper, lower, height)


@helper
def _find_quarters(
    nodes: TableArrays, keys: Array, frame: Array, nine_results: Array, height: int
) -> None:
    """Fill in a frame's four quarters, of that height, from the nine squares that they share."""
    for i in range(4):
        corner = i + i // 2  # the square at the quarter's north-west: 0, 1, 3 or 4
        north = pair_of(nine_results[corner], nine_results[corner + 1])
        south = pair_of(nine_results[corner + 3], nine_results[corner + 4])
        _prefetch_key(nodes, keys, i, north, south)
    for i in range(4):
        frame[FIRST_QUARTER + i] = find_node(nodes, keys[i, NORTH], keys[i, SOUTH], height)


@helper
def _join_quarter_results(nodes: TableArrays, frame: Array, height: int) -> int:
    """The node, of that height, that the results of a frame's four quarters make."""
    pool = nodes[POOL]
    north_west = result_of(pool, frame[FIRST_QUARTER])
    north_east = result_of(pool, frame[FIRST_QUARTER + 1])
    south_west = result_of(pool, frame[FIRST_QUARTER + 2])
    south_east = result_of(pool, frame[FIRST_QUARTER + 3])
    return find_node(
        nodes, pair_of(north_west, north_east), pair_of(south_west, south_east), height
    )
