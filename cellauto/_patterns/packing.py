"""Patterns and rules as plain JSON values, exactly and quickly, for checkpoints and recipes.

To *pack* a value is to make such a dictionary of it. An array becomes its shape and its bytes,
compressed and in base 64. A pattern keeps the arrays of its store as they are, so a vast quadtree
is never expanded. Nothing here is pickled, and nothing read back is trusted.
"""

import base64
import json
import math
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from cellauto._core.arrays import TOP_STATE
from cellauto._core.box import Array
from cellauto._core.choice import DRAWS, CaseTree, Lottery
from cellauto._core.forms import Tree
from cellauto._core.grid import parse_grid_suffix
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import Quadtree
from cellauto._core.rule import Definition, Rule, RuleText, cached_form, rule_for_world
from cellauto._core.soup import soup_from_stream
from cellauto._core.store import BLOCK, Bitmap, Raster, Store
from cellauto._rules.families.functions import TabulatedFunction
from cellauto._rules.families.rule_files import RuleFile, parse_rule_file, without_comments
from cellauto._rules.parameters import COMMON_PARAMETERS, base_definition, noise_and_synchrony
from cellauto._rules.parsing import parse_rule
from cellauto._rules.spelling import mentions_rule_path
from cellauto._support import limits
from cellauto._support.errors import CellautoError, whole_number

Packed = dict[str, Any]

_STATE_TYPE = np.dtype(np.uint8)
_NODE_TYPE = np.dtype("<i4")
# What damaged data can make the unpacking code raise.
_CORRUPTION_ERRORS = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    zlib.error,
)


@contextmanager
def report_corruption(what: str, fix: str) -> Iterator[None]:
    """Turn any error from unpacking into a message that the stored `what` is damaged."""
    try:
        yield
    except CellautoError:
        raise
    except _CORRUPTION_ERRORS as error:
        cause = f"{type(error).__name__}: {str(error)[:100]}"
        raise CellautoError(f"the {what} is damaged ({cause}). {fix}") from None


# Bytes and arrays


def _compress(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 1)).decode()


def _decompress(text: str, max_bytes: int) -> bytes:
    """The reverse of `_compress`, with a bound on the memory that it takes.

    It stops one byte past `max_bytes`, so that data which is too long does not pass for whole.
    """
    return zlib.decompressobj().decompress(base64.b64decode(text), max_bytes + 1)


def pack_json(value: Any) -> str:
    """Compress a large JSON value into one string."""
    return _compress(json.dumps(value).encode())


def unpack_json(text: str) -> Any:
    """The reverse of `pack_json`."""
    return json.loads(_decompress(text, limits.FILE_BYTES.most))


def _pack_array(array: Array, dtype: np.dtype[Any]) -> Packed:
    data = np.ascontiguousarray(array, dtype).tobytes()
    return {"shape": list(array.shape), "zlib": _compress(data)}


def _claimed_bytes(packed: Packed, dtype: np.dtype[Any]) -> int:
    """The size that a packed array says it has. None of ours has more than three axes."""
    max_side = limits.ARRAY_CELLS.most
    sides = (whole_number(side, "a side", 0, max_side) for side in packed["shape"][:3])
    return math.prod(sides) * dtype.itemsize


def _unpack_array(packed: Packed, dtype: np.dtype[Any]) -> Array:
    size = _claimed_bytes(packed, dtype)
    limits.ARRAY_CELLS.check(size)
    return np.frombuffer(_decompress(packed["zlib"], size), dtype).reshape(packed["shape"])


# Rules


def pack_rule(rule: Rule) -> Packed:
    """Pack a rule as its name, with any noise and synchrony.

    A rule file or a Python function may be gone by the time that it is unpacked. So the file's
    text, or the tree that was made from the function, is packed too.
    """
    definition = base_definition(rule)
    packed: Packed = {"text": definition.name_in_files()}
    if isinstance(definition, RuleFile):
        packed["file"] = without_comments(definition)
    elif isinstance(definition, TabulatedFunction):
        packed["offsets"] = definition.tree.offsets
        packed["nodes"] = _pack_array(definition.tree.nodes, _NODE_TYPE)
        if definition.lotteries:
            packed["lotteries"] = definition.lotteries
    elif files := _files_inside(definition):
        packed["files"] = {file.name: without_comments(file) for file in files}
    return packed | noise_and_synchrony(rule._definition)


def _files_inside(definition: Definition) -> list[RuleFile]:
    """The rule files that a rule such as MineHistory or Mine|Life is built on."""
    from cellauto._rules.families import alternating, history, marked

    if isinstance(definition, RuleFile):
        return [definition]
    if isinstance(definition, history.History | marked.MarkedRule):
        return _files_inside(definition.plain)
    if isinstance(definition, alternating.Alternating):
        return _files_inside(definition.first) + _files_inside(definition.second)
    return []


def pack_rule_with_comments(rule: Rule) -> Packed:
    """Pack a rule as older stored formats did, so that their digests can be checked.

    They hold a rule file with its comments, and none of the files inside a compound rule.
    """
    packed = pack_rule(rule)
    packed.pop("files", None)
    definition = base_definition(rule)
    if isinstance(definition, RuleFile):
        packed["file"] = definition.text
    return packed


def unpack_rule(packed: Packed) -> Rule:
    """The reverse of `pack_rule`. It refuses a path, so stored data cannot choose a file."""
    text = packed["text"]
    if not isinstance(text, str):
        raise TypeError("a rule's name is not text")
    base: Rule | str = text
    if "file" in packed:
        base = Rule(_parse_with_files({text: packed["file"]}, text))
    elif "files" in packed:
        base = Rule(_parse_with_files(packed["files"], text))
    elif "nodes" in packed:
        base = Rule(_unpack_function(packed))
    elif mentions_rule_path(text):
        raise CellautoError("a stored rule cannot name a file.")
    return parse_rule(base, **{key: packed[key] for key in COMMON_PARAMETERS if key in packed})


def _parse_with_files(files: Mapping[str, str], text: str) -> Definition:
    """Parse a rule, taking any rule file that it names from `files` rather than from disk."""
    if text in files:
        return replace(parse_rule_file(files[text], text, text), embedded=True)
    # These three notations wrap other rules, which they parse by calling this function again.
    outer = RuleText(text, None, partial(_parse_with_files, files))
    from cellauto._rules.families import alternating, history, marked

    compound = alternating.parse(outer) or history.parse(outer) or marked.parse(outer)
    return compound or unpack_rule({"text": text})._definition


def _unpack_function(packed: Packed) -> TabulatedFunction:
    """Rebuild a rule that was made from a Python function.

    If it is stochastic, its tree gives the index of a lottery in place of a state.
    """
    radius = limits.RADIUS.most
    offsets = [
        (whole_number(x, "x", -radius, radius), whole_number(y, "y", -radius, radius))
        for x, y in packed["offsets"]
    ]
    nodes = _unpack_array(packed["nodes"], _NODE_TYPE)
    packed_lotteries = packed.get("lotteries", ())
    tree = CaseTree(offsets, nodes) if packed_lotteries else Tree(offsets, nodes)
    limits.CHANCES.check(len(packed_lotteries) - tree.states)
    lotteries = tuple(_unpack_lottery(pairs, tree.states) for pairs in packed_lotteries)
    function = TabulatedFunction(packed["text"], tree, lotteries)
    cached_form(function)  # lower it now, so that any error is reported as damaged data
    return function


def _unpack_lottery(pairs: Any, states: int) -> Lottery:
    """Check a list of (end, state). A random number below `DRAWS` gets the first end above it."""
    ends = [whole_number(end, "a chance", 1, DRAWS) for end, _ in pairs]
    if ends != sorted(set(ends)) or ends[-1] != DRAWS:
        raise ValueError("its chances do not add up")
    outcomes = [whole_number(state, "a state", 0, states - 1) for _, state in pairs]
    return tuple(zip(ends, outcomes))


# Patterns


def pack_pattern(pattern: Pattern) -> Packed:
    """Pack a pattern's cells, with its rule, grid, generation and background."""
    rule = pattern._rule
    plane = pattern._plane
    packed: Packed = {"rule": rule and pack_rule(rule)}
    if rule and pattern._random_seed is not None:
        packed["random_seed"] = pattern._random_seed
    return packed | {
        "grid": str(pattern.grid or ""),
        "generation": pattern.generation,
        "background": pattern.background,
        "beyond": pattern._beyond,  # the state outside a finite grid with dead edges
        "corner": [plane.x, plane.y],
        "cells": _pack_store(plane.store.plain),
    }


def pack_cells(pattern: Pattern) -> Packed:
    """Pack a pattern without its rule, for where that is known already."""
    return pack_pattern(replace(pattern, _rule=None))


def _pack_store(store: Store) -> Packed:
    if isinstance(store, Quadtree):
        levels = [_pack_array(level, _NODE_TYPE) for level in store.levels]
        return {"leaves": _pack_array(store.leaves, _STATE_TYPE), "levels": levels}
    assert isinstance(store, Raster)
    if store.soup:  # the arguments that drew a soup give the same cells in every release
        return {"soup": store.soup}
    packed: Packed = {"rows": _pack_array(store.array, _STATE_TYPE)}
    if isinstance(store, Bitmap):
        packed["bits_a_row"] = store.frame.width
    return packed


def unpack_pattern(packed: Packed) -> Pattern:
    """The reverse of `pack_pattern` and `pack_cells`."""
    rule = packed["rule"] and unpack_rule(packed["rule"])
    top_state = rule.states - 1 if rule else TOP_STATE
    beyond = packed["beyond"]
    corner = (whole_number(coordinate, "the corner") for coordinate in packed["corner"])
    plane = Plane(_unpack_store(packed["cells"]), *corner)
    grid = parse_grid_suffix(packed["grid"])
    rule = rule and rule_for_world(rule, grid, plane.box)
    generation = whole_number(packed["generation"], "the generation", 0)
    background = whole_number(packed["background"], "the background", 0, top_state)
    if beyond is not None:
        beyond = whole_number(beyond, "the state beyond", 0, top_state)
    random_seed = None
    if "random_seed" in packed:
        random_seed = whole_number(packed["random_seed"], "the random seed", 0)
    return Pattern(plane, rule, grid, generation, background, beyond, random_seed)


def _unpack_store(packed: Packed) -> Store:
    if "soup" in packed:
        return soup_from_stream(*packed["soup"])._plane.store
    return _unpack_quadtree(packed) if "leaves" in packed else _unpack_raster(packed)


def _unpack_quadtree(packed: Packed) -> Store:
    limits.TREE_LEVELS.check(len(packed["levels"]))
    limits.ARRAY_CELLS.check(sum(_claimed_bytes(level, _NODE_TYPE) for level in packed["levels"]))
    leaves = _unpack_array(packed["leaves"], _STATE_TYPE).reshape(-1, BLOCK, BLOCK)
    levels = [_unpack_array(level, _NODE_TYPE).reshape(-1, 2, 2) for level in packed["levels"]]
    if not levels:
        return Raster(leaves[-1])
    levels[-1] = levels[-1][-1:]  # the root alone
    return Quadtree.merged(leaves, levels)  # which does not trust the nodes to be distinct


def _unpack_raster(packed: Packed) -> Raster:
    rows = _unpack_array(packed["rows"], _STATE_TYPE)
    _, row_bytes = rows.shape
    if "bits_a_row" not in packed:
        return Raster(rows)
    # A bitmap has 8 cells in each byte, and a row's last byte has at least one.
    width = whole_number(packed["bits_a_row"], "the width", 8 * row_bytes - 7, 8 * row_bytes)
    bits_in_last_byte = width % 8
    if bits_in_last_byte and (rows[:, -1] >> bits_in_last_byte).any():
        raise ValueError("there are cells past the end of a row")
    return Bitmap(rows, width)
