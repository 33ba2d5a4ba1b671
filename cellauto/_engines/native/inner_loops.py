"""The inner loops that are generated for each rule, one for each way of holding cells in memory.

Each public function returns object code. Its own arguments describe the rule, and those of the
`emit` inside it are what a kernel passes to the code. `assemble` runs `emit` once, on `Value`s
whose operators write LLVM instructions instead of computing. A lane is one element of a vector.

Most of the loops step a rectangle:

    source, target   the addresses of its first cell, in this generation and in the next
    stride           the bytes from one row to the next
    vectors          its width, in vectors
    pairs            its height, in pairs of rows

A `block_table` is a two-state rule's next state for each of the 512 blocks of 3x3 cells.
`circuit_for` turns it into logic gates, whose inputs are the `RowSignals` of three rows: for each
cell, its west neighbour, itself, its east neighbour, and the sum of those.
"""

from collections.abc import Sequence
from functools import reduce
from operator import and_, or_

from llvmlite import ir

from cellauto._engines.native.circuits import Circuit, RowSignals, block_count, circuit_for
from cellauto._engines.native.jit import VECTOR_BYTES
from cellauto._engines.native.machine_code import Value, assemble, loop, step_column, step_columns

Terms = Sequence[tuple[int, int, int]]  # (dx, dy, weight)

_BYTES = ir.VectorType(ir.IntType(8), VECTOR_BYTES)
_LEAF_WORD = ir.VectorType(ir.IntType(16), 4)  # four rows of 16 cells
_SQUARE_ROWS = ir.VectorType(ir.IntType(32), 8)  # eight rows of 32 cells


def rows(block_table: bytes, dying_states: int) -> bytes:
    """The loop for rows that hold 64 cells to a word, with the first cell in the lowest bit.

    A Generations rule has `dying_states`. Its further bit planes, each `plane_stride` bytes after
    the last, count how long each cell has been dying.
    """

    def read(address: Value) -> RowSignals:
        cells = address.load()
        # Shift by one cell, and bring in the end bit of the word before or after (8 bytes away).
        west = cells << 1 | (address - 8).load() >> 63
        east = cells >> 1 | (address + 8).load() << 63
        return RowSignals.of(west, cells, east)

    def emit(
        source: Value,
        target: Value,
        stride: Value,
        vectors: Value,
        pairs: Value,
        plane_stride: Value,
    ) -> None:
        def write(old: Value, new: Value, alive: Value) -> None:
            if dying_states:
                alive = _age_dying_cells(old, new, alive, plane_stride, dying_states)
            new.store(alive)

        rule = circuit_for(block_table).apply
        step_columns(rule, read, source, target, stride, vectors, pairs, write)

    return assemble(emit)


def _age_dying_cells(
    old: Value, new: Value, alive: Value, plane_stride: Value, dying_states: int
) -> Value:
    """Emit the update of the planes of ages, and return `alive` without the dying cells.

    Ages are binary counters. They go up where a cell is dying or has just died, and return to zero
    after reaching `dying_states`.
    """
    offsets = [plane_stride * n for n in range(1, dying_states.bit_length() + 1)]
    age_bits = [(old + offset).load() for offset in offsets]
    dying = reduce(or_, age_bits)
    alive &= ~dying
    # No age exceeds `dying_states`, so one that has all the set bits of that number equals it.
    expired = reduce(and_, (bits for n, bits in enumerate(age_bits) if dying_states >> n & 1))
    carry = dying | (old.load() & ~alive)
    for offset, bits in zip(offsets, age_bits):
        (new + offset).store((bits ^ carry) & ~expired)
        carry &= bits
    return alive


def tiles(block_table: bytes) -> bytes:
    """The loop for tiles, which are squares of the infinite plane with one word for each row.

    It steps one column of vectors in place. Vector y holds row y of four tiles, one in each lane.
    """

    def read(address: Value) -> RowSignals:
        return _whole_rows(address.load())

    def emit(first: Value, pairs: Value) -> None:
        step_column(circuit_for(block_table).apply, read, first, first, VECTOR_BYTES, pairs)

    return assemble(emit)


def _whole_rows(cells: Value) -> RowSignals:
    """The signals for a vector in which each lane is a whole row, with nothing to either side."""
    return RowSignals.of(cells << 1, cells, cells >> 1)


def lanes() -> bytes:
    """The loop for 64 Life-like rules at once. A word is one cell, with a bit for each rule.

    The rules are data. Each is a polynomial over GF(2) in the cell and the bits of its block's
    count, and `terms` is the address of the coefficients, a vector for each. Term i is the product
    of the variables whose bits are set in i: the cell, and the count's bits worth 1, 2, 4 and 8.
    """

    def read(address: Value) -> RowSignals:
        return RowSignals.of((address - 8).load(), address.load(), (address + 8).load())

    def emit(
        source: Value, target: Value, stride: Value, vectors: Value, pairs: Value, terms: Value
    ) -> None:
        def polynomial(variables: list[Value], first_term: int) -> Value:
            """Evaluate, by Horner's scheme, the 2^n terms in n variables from `first_term` on."""
            if not variables:
                return (terms + VECTOR_BYTES * first_term).load()
            *lower, highest = variables
            without_highest = polynomial(lower, first_term)
            with_highest = polynomial(lower, first_term + 2 ** len(lower))
            return without_highest ^ (highest & with_highest)

        def rule(above: RowSignals, row: RowSignals, below: RowSignals, share_below: bool) -> Value:
            # These are worth 1, 2, 2 and 4. Adding the two twos gives the count in binary.
            ones, two_a, two_b, four = block_count(above, row, below, share_below)
            twos = two_a ^ two_b
            carry = two_a & two_b
            below_eight = polynomial([row.centre, ones, twos, four ^ carry], 0)
            eights: Value = four & carry  # the count is then 8 or 9, so its middle bits are zero
            return below_eight ^ (eights & polynomial([row.centre, ones], 16))

        step_columns(rule, read, source, target, stride, vectors, pairs)

    return assemble(emit)


def leaves(block_table: bytes | None) -> bytes:
    """The code for HashLife's base case: the middle 16x16 cells of a square of four leaves.

    A leaf is 16x16 cells. With a rule, the code gives the middle cells `generations` later, and
    with None it gives them as they are.

    A leaf is held in four words of four 16-bit lanes, and lane i of word j is its row 4i + j. So
    the rows above and below those in one word are in the same lanes of the words before and after
    it.
    """

    def emit(nw: Value, ne: Value, sw: Value, se: Value, generations: Value, out: Value) -> None:
        vectors = [_join_leaves((nw, ne, sw, se), word) for word in range(4)]
        if block_table is not None:
            circuit = circuit_for(block_table)
            with loop(generations, vectors) as vectors:
                vectors[:] = _step_square(circuit, vectors)
        for word, cells in enumerate(vectors):
            # Lanes 2 to 5 hold rows 8 to 23. The shift and the truncation keep columns 8 to 23.
            middle = (cells >> 8).shuffle(cells, [2, 3, 4, 5])
            (out + 8 * word).store(middle.truncate(_LEAF_WORD))

    return assemble(emit)


def _join_leaves(addresses: Sequence[Value], word: int) -> Value:
    """Load the same word of four leaves, and join them into eight rows of 32 cells."""
    nw, ne, sw, se = ((address + 8 * word).load(_LEAF_WORD) for address in addresses)
    side_by_side = [0, 4, 1, 5, 2, 6, 3, 7]
    top = nw.shuffle(ne, side_by_side)
    bottom = sw.shuffle(se, side_by_side)
    return top.shuffle(bottom, list(range(16))).cast(_SQUARE_ROWS)


def _step_square(circuit: Circuit, vectors: list[Value]) -> list[Value]:
    """Emit one generation of 32x32 cells, where lane i of vector j is row 4i + j."""
    inner = [_whole_rows(cells) for cells in vectors]
    # Above the first vector lies the last, moved along by a lane, and likewise below the last.
    above = RowSignals(*(signal.shuffle(signal, [7, *range(7)]) for signal in inner[3]))
    below = RowSignals(*(signal.shuffle(signal, [*range(1, 8), 0]) for signal in inner[0]))
    padded = [above, *inner, below]
    return [circuit.apply(padded[j], padded[j + 1], padded[j + 2], j % 2 == 0) for j in range(4)]


def tally(
    terms: Terms, changes: Terms, lowest: int, values: bytes, columns: bytes, table: bytes
) -> bytes:
    """The loop for a `Tally` with a byte for each cell. Its sums and table must fit a byte too.

    `terms` make a cell's sum, and `changes` turn the sum of the cell above into it. The loop uses
    whichever are fewer. Each adds `weight * values[state]` for the neighbour at (dx, dy). The next
    state is `table[own state, columns[sum - lowest]]`. All arithmetic is modulo 256.
    """
    table_width = len(table) // len(values)
    only_state_one_counts = values == bytes(state == 1 for state in range(len(values)))

    def weigh(cells: Value, weight: int) -> Value:
        if only_state_one_counts:
            # The weight where the state is 1, which is where state XOR 1 is 0, and 0 elsewhere.
            return (cells ^ 1).if_below(1, cells.constant(weight % 256), cells.constant(0))
        return cells.translate(bytes(weight * value % 256 for value in values))

    def emit(
        source: Value, target: Value, stride: Value, vectors: Value, pairs: Value, _: Value
    ) -> None:
        def add_terms(sums: Value, address: Value, to_add: Terms) -> Value:
            for dx, dy, weight in to_add:
                sums += weigh((address + stride * dy + dx).load(_BYTES), weight)
            return sums

        empty_sum = Value(source.builder, _BYTES(-lowest % 256))
        # Each list holds the variables of a loop, and assigning to it sets them for the next pass.
        # `column` is the source and target addresses, and `row` is those and the sums.
        with loop(vectors, [source, target]) as column:
            with loop(pairs * 2, [*column, add_terms(empty_sum, column[0], terms)]) as row:
                old, new, sums = row
                entries = old.load(_BYTES) * (table_width % 256) + sums.translate(columns)
                new.store(entries.translate(table))
                old += stride
                new += stride
                if len(changes) < len(terms):
                    row[:] = old, new, add_terms(sums, old, changes)
                else:
                    row[:] = old, new, add_terms(empty_sum, old, terms)
            column[:] = (address + VECTOR_BYTES for address in column)

    return assemble(emit)
