"""Compiling a kernel's Python source to object code with Numba, when it is not in the disk cache.

The first half compiles a kernel, and links it with a function `entry` that unpacks its arguments
from one array of 64-bit words.

The second half implements the intrinsics: operations that kernels call but that Numba's Python
cannot express. `jit` declares and documents each, under the same name less the underscore. Each is
in the shape that Numba asks for. It is given the types of the arguments, and returns a signature,
written `result_type(*argument_types)`, and a function `generate`, which is given the arguments'
LLVM values and emits the instructions.
"""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import alloca_once_value, for_range, get_or_insert_function
from numba.extending import intrinsic

from cellauto._engines.native import jit
from cellauto._engines.native.host import load_llvm, target_machine
from cellauto._engines.native.jit import ROLES, VECTOR_BITS, VECTOR_BYTES, VECTOR_WORDS

# Kernels allocate nothing, so they can do without Numba's reference counting, which is costly.
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_BYTE = ir.IntType(8)
_INT = ir.IntType(32)
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, VECTOR_WORDS)
_64_BYTES = ir.VectorType(_BYTE, 64)


def compile_kernel(function: Callable[..., Any], argument_types: Any) -> tuple[bytes, bool]:
    """Return a kernel's object code, and whether it can run without Numba or Python.

    `argument_types` is (tuple, *descriptions), with a description of each argument as
    `_numba_type` takes it.
    """
    dispatcher = _to_numba(function, "subroutine")
    signature = tuple(map(_numba_type, argument_types[1:]))
    dispatcher.compile(signature)
    result = dispatcher.overloads[signature]
    llvm = load_llvm()
    assembly = result.library.get_llvm_str()
    module = llvm.parse_assembly(assembly)
    module.link_in(llvm.parse_assembly(_entry_assembly(result, module)))
    is_self_contained = _is_self_contained(module, assembly)
    return target_machine().emit_object(module), is_self_contained


def _is_self_contained(module: Any, assembly: str) -> bool:
    """Whether every external symbol that the module uses belongs to LLVM or to us."""
    symbols = *module.functions, *module.global_variables
    external = (symbol.name for symbol in symbols if symbol.is_declaration)
    used = (name for name in external if assembly.count(f"@{name}") > 1)  # one is the declaration
    return all(name.startswith(("llvm.", "cellauto_")) for name in used)


def _numba_type(description: Any) -> Any:
    """The Numba type for one of the descriptions that `jit._flatten` returns.

    That is `int`, (dtype, dimensions) for an array, or (class, *item descriptions) for a tuple.
    """
    if description is int:
        return types.int64
    if isinstance(description[0], str):
        dtype, dimensions = description
        return types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C")
    tuple_class, *items = description
    return types.BaseTuple.from_types(list(map(_numba_type, items)), tuple_class)


def _entry_assembly(result: Any, kernel_module: Any) -> str:
    """LLVM assembly for `entry`, which passes the words of a `Call` to the compiled function."""
    module = ir.Module()
    module.triple = kernel_module.triple
    module.data_layout = kernel_module.data_layout
    descriptor = result.fndesc
    convention = result.target_context.call_conv
    kernel_type = convention.get_function_type(descriptor.restype, descriptor.argtypes)
    entry = ir.Function(module, ir.FunctionType(_WORD, [_WORD.as_pointer()]), "entry")
    builder = ir.IRBuilder(entry.append_basic_block())

    # Numba's functions first take pointers at which to store their result and any exception.
    returned = builder.alloca(_WORD)
    exception = builder.alloca(_WORD)
    arguments = [
        builder.bitcast(returned, kernel_type.args[0]),
        builder.bitcast(exception, kernel_type.args[1]),
    ]
    # Word 0 is the code's own address, so the arguments start at word 1.
    for index, parameter_type in enumerate(kernel_type.args[2:], start=1):
        word = builder.load(builder.gep(entry.args[0], [_WORD(index)]))
        is_integer = parameter_type == _WORD  # the others are pointers
        arguments.append(word if is_integer else builder.inttoptr(word, parameter_type))
    builder.call(ir.Function(module, kernel_type, descriptor.llvm_func_name), arguments)
    builder.ret(builder.load(returned))
    return str(module)


@cache
def _to_numba(function: Any, role: str) -> Any:
    """Numba's version of a function: a copy that sees Numba's versions of those that it calls.

    The `role` is "intrinsic", "helper" for a function that is inlined, or "subroutine".
    """
    if role == "intrinsic":
        return _INTRINSICS[function]
    namespace = dict(function.__globals__)
    for name in function.__code__.co_names:
        callee = namespace.get(name)
        if isinstance(callee, FunctionType) and callee in ROLES:
            namespace[name] = _to_numba(callee, ROLES[callee])
    copy = FunctionType(function.__code__, namespace)
    return numba.njit(forceinline=role == "helper", **_OPTIONS)(copy)


def _emit_call(builder: Any, address: Any, arguments: list[Any]) -> None:
    """Emit a call to the function at an address, which takes words and returns nothing."""
    pointer_type = ir.FunctionType(ir.VoidType(), [_WORD] * len(arguments)).as_pointer()
    builder.call(builder.inttoptr(address, pointer_type), arguments)


def _vector_pointer(builder: Any, address: Any, offset: Any = None) -> Any:
    return builder.inttoptr(builder.add(address, offset or _WORD(0)), _VECTOR.as_pointer())


def _load_vector(builder: Any, address: Any, offset: Any = None) -> Any:
    return builder.load(_vector_pointer(builder, address, offset), align=8)


def _call_code(typing: Any, address: Any, arguments: Any) -> Any:
    """Call the machine code at an address, with a tuple of integers as its arguments."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, packed = values
        unpacked = [builder.extract_value(packed, i) for i in range(len(arguments))]
        _emit_call(builder, address, unpacked)

    return types.void(address, arguments), generate


def _call_bound(typing: Any, address: Any) -> Any:
    """Call another kernel, given its array of words, whose first is the code's address."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        (words,) = values
        entry = builder.load(builder.inttoptr(words, _WORD.as_pointer()))
        _emit_call(builder, entry, [words])

    return types.void(types.int64), generate


def _address_of(typing: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fields = context.make_array(array)(context, builder, values[0])
        return builder.ptrtoint(fields.data, _WORD)

    return types.int64(array), generate


def _prefetch(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [_BYTE.as_pointer(), _INT, _INT, _INT])
        function = get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        pointer = builder.inttoptr(values[0], _BYTE.as_pointer())
        # For reading, into the nearest cache, and as data rather than code.
        builder.call(function, [pointer, _INT(0), _INT(3), _INT(1)])

    return types.void(address), generate


def _copy_column(typing: Any, target: Any, source: Any, stride: Any, rows: Any) -> Any:
    """Copy `rows` vectors that lie `stride` bytes apart."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target, source, stride, rows = values
        with for_range(builder, rows) as loop:
            offset = builder.mul(loop.index, stride)
            pointer = _vector_pointer(builder, target, offset)
            builder.store(_load_vector(builder, source, offset), pointer, align=8)

    return types.void(*[types.int64] * 4), generate


def _compare_columns(typing: Any, new: Any, old: Any, stride: Any, rows: Any, masks: Any) -> Any:
    """Flag whether two columns of vectors differ: bit 0 anywhere, bits 1 and 2 in each mask."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        new, old, stride, rows, masks = values
        total = alloca_once_value(builder, _VECTOR(None))
        with for_range(builder, rows) as loop:
            offset = builder.mul(loop.index, stride)
            new_row = _load_vector(builder, new, offset)
            old_row = _load_vector(builder, old, offset)
            builder.store(builder.or_(builder.load(total), builder.xor(new_row, old_row)), total)
        difference = builder.load(total)
        parts = [difference]
        for n in range(2):
            mask = _load_vector(builder, builder.extract_value(masks, n))
            parts.append(builder.and_(difference, mask))
        flags = _WORD(0)
        for bit, part in enumerate(parts):
            as_integer = builder.bitcast(part, ir.IntType(VECTOR_BITS))
            differs = builder.icmp_unsigned("!=", as_integer, as_integer.type(0))
            flags = builder.or_(flags, builder.select(differs, _WORD(1 << bit), _WORD(0)))
        return flags

    return types.int64(*[types.int64] * 4, masks), generate


def _transpose_4x4(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose four vectors of four words, by exchanging single words and then pairs."""
    # Each stage mixes rows that are `distance` apart. In a shuffle, elements 0 to 3 are those of
    # the first row and 4 to 7 those of the second. The later row of a pair adds `distance` to each.
    for distance, lanes in ((1, (0, 4, 2, 6)), (2, (0, 1, 4, 5))):
        exchanged = []
        for n in range(4):
            mask = ir.VectorType(_INT, 4)([lane + (n & distance) for lane in lanes])
            exchanged.append(builder.shuffle_vector(rows[n & ~distance], rows[n | distance], mask))
        rows = exchanged
    return rows


def _transposer(to_vectors: bool) -> Any:
    """The `generate` function for `interleave` or its inverse. Each pass moves four rows."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vectors, lanes, rows = values
        with for_range(builder, builder.lshr(rows, _WORD(2))) as loop:
            offset = builder.mul(loop.index, _WORD(VECTOR_BYTES))
            first = builder.add(vectors, builder.mul(offset, _WORD(4)))
            in_vectors = [
                _vector_pointer(builder, first, _WORD(VECTOR_BYTES * n)) for n in range(4)
            ]
            in_runs = [
                _vector_pointer(builder, builder.extract_value(lanes, n), offset) for n in range(4)
            ]
            sources = in_runs if to_vectors else in_vectors
            targets = in_vectors if to_vectors else in_runs
            square = [builder.load(pointer, align=8) for pointer in sources]
            for row, pointer in zip(_transpose_4x4(builder, square), targets):
                builder.store(row, pointer, align=8)

    return generate


def _interleave(typing: Any, vectors: Any, lanes: Any, rows: Any) -> Any:
    """Make vectors from four runs of words: word y of run n becomes element n of vector y."""
    return types.void(types.int64, lanes, types.int64), _transposer(to_vectors=True)


def _deinterleave(typing: Any, vectors: Any, lanes: Any, rows: Any) -> Any:
    return types.void(types.int64, lanes, types.int64), _transposer(to_vectors=False)


def _differing_bits(typing: Any, first: Any, second: Any) -> Any:
    """The OR of the XORs of eight words at one address with eight at another."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        eight_words = ir.VectorType(_WORD, 8)
        pointers = (builder.inttoptr(address, eight_words.as_pointer()) for address in values)
        first, second = (builder.load(pointer, align=8) for pointer in pointers)
        reduce_or = get_or_insert_function(
            builder.module, ir.FunctionType(_WORD, [eight_words]), "llvm.vector.reduce.or.v8i64"
        )
        return builder.call(reduce_or, [builder.xor(first, second)])

    return types.int64(types.int64, types.int64), generate


def _compare_bytes(typing: Any, address: Any, byte: Any) -> Any:
    """Compare 64 bytes with one, and give two bit masks: those below it, and those equal."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, byte = values
        found = builder.load(builder.inttoptr(address, _64_BYTES.as_pointer()), align=1)
        in_first_lane = builder.insert_element(_64_BYTES(None), builder.trunc(byte, _BYTE), _INT(0))
        zeros = ir.VectorType(_INT, 64)(None)
        in_every_lane = builder.shuffle_vector(in_first_lane, in_first_lane, zeros)
        masks = (builder.icmp_unsigned(test, found, in_every_lane) for test in ("<", "=="))
        words = [builder.bitcast(mask, _WORD) for mask in masks]
        return context.make_tuple(builder, signature.return_type, words)

    return types.UniTuple(types.uint64, 2)(types.int64, types.uint64), generate


def _move_matching(typing: Any, target: Any, values: Any, keys: Any, boxes: Any, count: Any) -> Any:
    """For 64 bytes, store value + addend wherever (value, key) lies in one of `count` boxes.

    A box is a range of values, a range of keys and an addend, held in five vectors. Subtraction
    wraps round, so one unsigned comparison tests both ends of a range.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *addresses, count = arguments
        target, values, keys, boxes = (
            builder.inttoptr(address, _64_BYTES.as_pointer()) for address in addresses
        )
        value = builder.load(values, align=1)
        key = builder.load(keys, align=1)
        result = alloca_once_value(builder, builder.load(target, align=1))
        with for_range(builder, count) as loop:
            box = builder.gep(boxes, [builder.mul(loop.index, _WORD(5))])
            least_value, value_span, least_key, key_span, addend = (
                builder.load(builder.gep(box, [_WORD(n)]), align=1) for n in range(5)
            )
            inside = builder.and_(
                builder.icmp_unsigned("<=", builder.sub(value, least_value), value_span),
                builder.icmp_unsigned("<=", builder.sub(key, least_key), key_span),
            )
            moved = builder.select(inside, builder.add(value, addend), builder.load(result))
            builder.store(moved, result)
        builder.store(builder.load(result), target, align=1)

    return types.void(*[types.int64] * 5), generate


def _lowest_bit(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_never_zero = ir.IntType(1)(1)
        return builder.cttz(values[0], is_never_zero)

    return word(word), generate


def _popcount(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return word(word), generate


def _fetch_and_add(typing: Any, address: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, amount = values
        pointer = builder.inttoptr(address, _WORD.as_pointer())
        return builder.atomic_rmw("add", pointer, amount, "seq_cst")

    return types.int64(types.int64, types.int64), generate


_INTRINSICS: dict[Any, Any] = {
    jit.call_code: intrinsic(_call_code),
    jit.call_bound: intrinsic(_call_bound),
    jit.address_of: intrinsic(_address_of),
    jit.prefetch: intrinsic(_prefetch),
    jit.copy_column: intrinsic(_copy_column),
    jit.compare_columns: intrinsic(_compare_columns),
    jit.interleave: intrinsic(_interleave),
    jit.deinterleave: intrinsic(_deinterleave),
    jit.differing_bits: intrinsic(_differing_bits),
    jit.compare_bytes: intrinsic(_compare_bytes),
    jit.move_matching: intrinsic(_move_matching),
    jit.lowest_bit: intrinsic(_lowest_bit),
    jit.popcount: intrinsic(_popcount),
    jit.fetch_and_add: intrinsic(_fetch_and_add),
    jit.yield_core: types.ExternalFunction("cellauto_yield", types.int32()),
}
