"""Tools for writing vector code through LLVM. Only a rule's first run imports this.

Only the innermost loop depends on the rule. Generating just that takes milliseconds, so a new
rule runs at full speed at once, and the kernels that call it are compiled once for all.

A loop is written as a Python function of `Value`s. Operators on those emit instructions instead of
computing, so running the function once, which `assemble` does, produces the code. Python's own
loops are therefore unrolled; `with loop(...)` emits a loop that runs in the machine code.

A lane is one element of a vector. `step_column` and `step_columns` emit the loops that most rules
share. They hold each row of cells as `RowSignals`, five vectors of bits: every cell's west
neighbour, the cell itself, its east neighbour, and the two binary digits of their sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from cellauto._engines.native.circuits import RowSignals
from cellauto._engines.native.host import has_feature, load_llvm, target_machine
from cellauto._engines.native.jit import VECTOR_BYTES, VECTOR_WORDS

_INT = ir.IntType(32)
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, VECTOR_WORDS)

# AVX-512 computes any function of three bits in one instruction, given its truth table.
_TERNARY_LOGIC = "llvm.x86.avx512.pternlog.q.256"
_PARITY_TABLE = 0x96  # a XOR b XOR c, which is the low bit of their sum
_MAJORITY_TABLE = 0xE8  # at least two of the three, which is the carry


class Value:
    """An LLVM integer or vector whose operators emit instructions. Addresses are integers."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder = builder
        self.value = value

    def _emit(self, instruction: str, other: Value | int) -> Value:
        operand = other.value if isinstance(other, Value) else ir.Constant(self.value.type, other)
        return Value(self.builder, getattr(self.builder, instruction)(self.value, operand))

    def __and__(self, other: Value | int) -> Value:
        return self._emit("and_", other)

    def __or__(self, other: Value | int) -> Value:
        return self._emit("or_", other)

    def __xor__(self, other: Value | int) -> Value:
        return self._emit("xor", other)

    def __invert__(self) -> Value:
        return self ^ -1

    def __lshift__(self, places: int) -> Value:
        return self._emit("shl", places)

    def __rshift__(self, places: int) -> Value:
        return self._emit("lshr", places)

    def __add__(self, other: Value | int) -> Value:
        return self._emit("add", other)

    def __sub__(self, other: Value | int) -> Value:
        return self._emit("sub", other)

    def __mul__(self, other: Value | int) -> Value:
        return self._emit("mul", other)

    def constant(self, content: int | list[int]) -> Value:
        """A constant of the same type as this value. One number fills every lane."""
        return Value(self.builder, ir.Constant(self.value.type, content))

    def cast(self, llvm_type: Any) -> Value:
        """The same bits as another type."""
        return Value(self.builder, self.builder.bitcast(self.value, llvm_type))

    def truncate(self, llvm_type: Any) -> Value:
        """The low bits of each lane, as a type with narrower lanes."""
        return Value(self.builder, self.builder.trunc(self.value, llvm_type))

    def shuffle(self, other: Value, lanes: list[int]) -> Value:
        """A vector of the given lanes, which are numbered through this vector and then `other`."""
        mask = ir.VectorType(_INT, len(lanes))(lanes)
        return Value(self.builder, self.builder.shuffle_vector(self.value, other.value, mask))

    def full_add(self, b: Value, c: Value) -> tuple[Value, Value] | None:
        """The sum and carry of three bits in two instructions, or None without AVX-512.

        Left to itself, LLVM uses four.
        """
        if not has_feature("avx512vl"):
            return None
        builder = self.builder
        logic = builder.module.globals.get(_TERNARY_LOGIC)
        if logic is None:
            logic_type = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR, _VECTOR, _INT])
            logic = ir.Function(builder.module, logic_type, _TERNARY_LOGIC)
        inputs = [operand.cast(_VECTOR).value for operand in (self, b, c)]
        parity = Value(builder, builder.call(logic, [*inputs, _INT(_PARITY_TABLE)]))
        majority = Value(builder, builder.call(logic, [*inputs, _INT(_MAJORITY_TABLE)]))
        return parity.cast(self.value.type), majority.cast(self.value.type)

    def if_below(self, limit: int, then: Value, otherwise: Value) -> Value:
        """Select `then` in the lanes below `limit`, unsigned, and `otherwise` elsewhere."""
        is_below = self.builder.icmp_unsigned("<", self.value, self.constant(limit).value)
        return Value(self.builder, self.builder.select(is_below, then.value, otherwise.value))

    def translate(self, table: bytes) -> Value:
        """Replace each byte of this vector by its entry in a table.

        The table is cut into parts of one vector each. Every part is looked up, and each byte
        takes the result from the part that it falls in.
        """
        lanes = self.value.type.count
        result = self.constant(table[-1])
        indices = self & (lanes - 1)  # each byte's position within its part
        for start in reversed(range(0, len(table), lanes)):
            end = start + lanes
            found = indices._look_up(table[start:end].ljust(lanes, table[-1:]))
            result = found if end >= len(table) else self.if_below(end, found, result)
        return result

    def _look_up(self, table: bytes) -> Value:
        """Index a table of one vector, lane by lane. LLVM turns this into a byte shuffle."""
        builder = self.builder
        entries = self.constant(list(table))
        if len(set(table)) == 1:
            return entries
        result = entries.value
        for lane in map(_WORD, range(len(table))):
            index = builder.extract_element(self.value, lane)
            entry = builder.extract_element(entries.value, index)
            result = builder.insert_element(result, entry, lane)
        return Value(builder, result)

    def load(self, llvm_type: Any = _VECTOR) -> Value:
        """Read from this address, which need not be aligned."""
        pointer = self.builder.inttoptr(self.value, llvm_type.as_pointer())
        return Value(self.builder, self.builder.load(pointer, align=1))

    def store(self, content: Value) -> None:
        """Write to this address, which need not be aligned."""
        pointer = self.builder.inttoptr(self.value, content.value.type.as_pointer())
        self.builder.store(content.value, pointer, align=1)


@contextmanager
def loop(count: Value, initial: Sequence[Value]) -> Iterator[list[Value]]:
    """Emit a loop that runs the body of the `with` block `count` times, and at least once.

    It gives a list of loop variables, which start as `initial`. The body sets their values for the
    next pass by replacing the list's items.
    """
    builder = count.builder
    before = builder.block
    body = builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    # An LLVM phi is a variable with one value on entry to the loop, and another on each repeat.
    phis = [builder.phi(first.value.type) for first in (count, *initial)]
    remaining, *variables = (Value(builder, phi) for phi in phis)
    yield variables
    remaining -= 1
    for phi, first, following in zip(phis, (count, *initial), (remaining, *variables), strict=True):
        phi.add_incoming(first.value, before)
        phi.add_incoming(following.value, builder.block)
    after = builder.append_basic_block()
    builder.cbranch(builder.icmp_signed(">", remaining.value, _WORD(0)), body, after)
    builder.position_at_end(after)


BitRule = Callable[[RowSignals, RowSignals, RowSignals, bool], Value]  # like `Circuit.apply`
ReadRow = Callable[[Value], RowSignals]  # reads the cells at an address, and those beside them
WriteRow = Callable[[Value, Value, Value], None]  # takes the old address, the new, and the cells


def _store_row(source: Value, target: Value, cells: Value) -> None:
    target.store(cells)


def step_column(
    rule: BitRule,
    read: ReadRow,
    source: Value,
    target: Value,
    stride: Value | int,
    pairs: Value,
    write: WriteRow = _store_row,
) -> None:
    """Emit a loop that steps one column of vectors, `stride` bytes apart, for `pairs` of rows.

    It takes two rows at a time, and keeps the sums of the last two rows in registers. It may work
    in place, since each row is read before the row above it is written.
    """
    # The loop's variables are the two addresses, the five signals of the row above the pair, and
    # the five of the pair's upper row.
    with loop(pairs, [source, target, *read(source - stride), *read(source)]) as variables:
        source, target = variables[:2]
        above = RowSignals(*variables[2:7])
        upper = RowSignals(*variables[7:])
        lower = read(source + stride)
        below = read(source + stride * 2)
        # The last argument says whether the row shares its sums with the row below or above.
        write(source, target, rule(above, upper, lower, True))
        write(source + stride, target + stride, rule(upper, lower, below, False))
        variables[:] = source + stride * 2, target + stride * 2, *lower, *below


def step_columns(
    rule: BitRule,
    read: ReadRow,
    source: Value,
    target: Value,
    stride: Value,
    vectors: Value,
    pairs: Value,
    write: WriteRow = _store_row,
) -> None:
    """Emit a loop that steps `vectors` adjacent columns, one after another."""
    with loop(vectors, [source, target]) as addresses:
        step_column(rule, read, addresses[0], addresses[1], stride, pairs, write)
        addresses[:] = (address + VECTOR_BYTES for address in addresses)


def assemble(emit: Callable[..., None]) -> bytes:
    """Object code for the function that `emit` writes. Each parameter is a 64-bit integer."""
    module = ir.Module()
    parameters = [_WORD] * emit.__code__.co_argcount
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), parameters), "entry")
    builder = ir.IRBuilder(function.append_basic_block())
    emit(*(Value(builder, argument) for argument in function.args))
    builder.ret_void()
    machine = target_machine()
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    code: bytes = machine.emit_object(load_llvm().parse_assembly(str(module)))
    return code
