"""Patterns and rules as plain JSON values, exactly and quickly, for checkpoints and recipes.

Nothing here is pickled, and nothing read back is trusted.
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

from cellauto._core.box import Array
from cellauto._core.choice import DRAWS, CaseTree, Lottery
from cellauto._core.forms import Tree
from cellauto._core.grid import parse_grid_suffix
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import Quadtree
from cellauto._core.rule import Definition, Rule, RuleText, for_world, lowered
from cellauto._core.soup import soup_from_stream
from cellauto._core.store import Bitmap, Raster, Store
from cellauto._rules.families import alternating, history, marked
from cellauto._rules.families.functions import Tabulated
from cellauto._rules.families.rule_files import RuleFile, parse_rule_file, without_comments
from cellauto._rules.parameters import UNDISTURBED, base_definition, noise_and_synchrony
from cellauto._rules.parsing import parse_rule
from cellauto._rules.spelling import mentions_rule_path
from cellauto._support import limits
from cellauto._support.errors import CellautoError, whole_number

Packed = dict[str, Any]

_TYPES: dict[str, np.dtype[Any]] = {"bytes": np.dtype(np.uint8), "numbers": np.dtype("<i4")}


_SURPRISES = ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError


@contextmanager
def report_corruption(what: str, fix: str) -> Iterator[None]:
    """Report any surprise in stored data as damage."""
    try:
        yield
    except CellautoError:
        raise
    except (*_SURPRISES, zlib.error) as error:
        cause = f"{type(error).__name__}: {str(error)[:100]}"
        raise CellautoError(f"the {what} is damaged ({cause}). {fix}") from None


def _deflated(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 1)).decode()


def _inflated(text: str, most: int) -> bytes:
    """A byte past `most` is kept, so that data which is too long does not pass for whole."""
    return zlib.decompressobj().decompress(base64.b64decode(text), most + 1)


def pack_json(value: Any) -> str:
    return _deflated(json.dumps(value).encode())


def unpack_json(text: str) -> Any:
    return json.loads(_inflated(text, limits.FILE_BYTES.most))


def _pack_array(array: Array, kind: str) -> Packed:
    data = np.ascontiguousarray(array, _TYPES[kind]).tobytes()
    return {"shape": list(array.shape), "zlib": _deflated(data)}


def _size(packed: Packed, kind: str) -> int:
    most = limits.ARRAY_CELLS.most
    sides = (whole_number(side, "a side", 0, most) for side in packed["shape"][:3])
    return math.prod(sides) * _TYPES[kind].itemsize


def _unpack_array(packed: Packed, kind: str) -> Array:
    limits.ARRAY_CELLS.check(size := _size(packed, kind))
    return np.frombuffer(_inflated(packed["zlib"], size), _TYPES[kind]).reshape(packed["shape"])


def pack_rule(rule: Rule) -> Packed:
    """A rule from a file or a function travels with its table, since its source may not."""
    plain = base_definition(rule)
    packed: Packed = {"text": plain.name_in_files()}
    if isinstance(plain, RuleFile):
        packed["file"] = without_comments(plain)
    elif isinstance(plain, Tabulated):
        packed |= {"offsets": plain.tree.offsets, "nodes": _pack_array(plain.tree.nodes, "numbers")}
        packed |= {"lotteries": plain.lotteries} if plain.lotteries else {}
    elif files := _files_inside(plain):
        packed["files"] = {file.name: without_comments(file) for file in files}
    return packed | noise_and_synchrony(rule._definition)


def _files_inside(definition: Definition) -> list[RuleFile]:
    """The rule files that a rule such as MineHistory or Mine|Life is built on."""
    if isinstance(definition, RuleFile):
        return [definition]
    if isinstance(definition, history.History | marked.Marked):
        return _files_inside(definition.plain)
    if isinstance(definition, alternating.Alternating):
        return _files_inside(definition.first) + _files_inside(definition.second)
    return []


def pack_rule_with_comments(rule: Rule) -> Packed:
    """A rule as the digests of older formats cover it: a rule file whole, and none inside."""
    packed = pack_rule(rule)
    packed.pop("files", None)
    plain = base_definition(rule)
    if isinstance(plain, RuleFile):
        packed["file"] = plain.text
    return packed


def unpack_rule(packed: Packed) -> Rule:
    if not isinstance(text := packed["text"], str):
        raise TypeError("a rule's name is not text")
    plain: Rule | str = text
    if "file" in packed:
        plain = Rule(_unpack_with_files({text: packed["file"]}, text))
    elif "files" in packed:
        plain = Rule(_unpack_with_files(packed["files"], text))
    elif "nodes" in packed:
        plain = Rule(_unpack_function(packed))
    elif mentions_rule_path(text):
        raise CellautoError("a stored rule cannot name a file.")
    return parse_rule(plain, **{key: packed[key] for key in UNDISTURBED if key in packed})


def _unpack_with_files(files: Mapping[str, str], text: str) -> Definition:
    if text in files:
        return replace(parse_rule_file(files[text], text, text), embedded=True)
    outer = RuleText(text, None, partial(_unpack_with_files, files))
    wrapper = alternating.parse(outer) or history.parse(outer) or marked.parse(outer)
    return wrapper or unpack_rule({"text": text})._definition


def _unpack_function(packed: Packed) -> Tabulated:
    most = limits.RADIUS.most
    offsets = [
        (whole_number(x, "x", -most, most), whole_number(y, "y", -most, most))
        for x, y in packed["offsets"]
    ]
    nodes, listed = _unpack_array(packed["nodes"], "numbers"), packed.get("lotteries", ())
    tree = (CaseTree if listed else Tree)(offsets, nodes)
    limits.CHANCES.check(len(listed) - tree.states)
    function = Tabulated(
        packed["text"], tree, tuple(_lottery(each, tree.states) for each in listed)
    )
    lowered(function)  # here, where any surprise is reported as damage
    return function


def _lottery(prizes: Any, states: int) -> Lottery:
    ends = [whole_number(end, "a chance", 1, DRAWS) for end, _ in prizes]
    if ends != sorted(set(ends)) or ends[-1] != DRAWS:
        raise ValueError("its chances do not add up")
    return tuple(zip(ends, (whole_number(state, "a state", 0, states - 1) for _, state in prizes)))


def pack_pattern(pattern: Pattern) -> Packed:
    plane, store = pattern._plane, pattern._plane.store.plain
    cells: Packed
    if isinstance(store, Quadtree):
        levels = [_pack_array(level, "numbers") for level in store.levels]
        cells = {"leaves": _pack_array(store.leaves, "bytes"), "levels": levels}
    elif isinstance(store, Raster) and store.soup:  # it is the same in every release
        cells = {"soup": store.soup}
    else:
        assert isinstance(store, Raster)
        cells = {"rows": _pack_array(store.array, "bytes")}
        cells |= {"bits_a_row": store.frame.width} if isinstance(store, Bitmap) else {}
    rule = pattern._rule
    random_seed = pattern._random_seed if rule else None
    return {
        "rule": rule and pack_rule(rule),
        **({"random_seed": random_seed} if random_seed is not None else {}),
        "grid": str(pattern.grid or ""),
        "generation": pattern.generation,
        "background": pattern.background,
        "beyond": pattern._beyond,
        "corner": [plane.x, plane.y],
        "cells": cells,
    }


def pack_cells(pattern: Pattern) -> Packed:
    """Without the rule, for where that is known already."""
    return pack_pattern(replace(pattern, _rule=None))


def unpack_pattern(packed: Packed) -> Pattern:
    rule = packed["rule"] and unpack_rule(packed["rule"])
    top_state, beyond = rule.states - 1 if rule else 255, packed["beyond"]
    corner = (whole_number(n, "the corner") for n in packed["corner"])
    plane, grid = Plane(_unpack_store(packed["cells"]), *corner), parse_grid_suffix(packed["grid"])
    return Pattern(
        plane,
        rule and for_world(rule, grid, plane.box),
        grid,
        whole_number(packed["generation"], "the generation", 0),
        whole_number(packed["background"], "the background", 0, top_state),
        None if beyond is None else whole_number(beyond, "the state beyond", 0, top_state),
        whole_number(packed["random_seed"], "the random seed", 0)
        if "random_seed" in packed
        else None,
    )


def _unpack_store(cells: Packed) -> Store:
    if "soup" in cells:
        return soup_from_stream(*cells["soup"])._plane.store
    if "leaves" in cells:
        limits.TREE_LEVELS.check(len(cells["levels"]))
        limits.ARRAY_CELLS.check(sum(_size(level, "numbers") for level in cells["levels"]))
        leaves = _unpack_array(cells["leaves"], "bytes").reshape(-1, 8, 8)
        levels = [_unpack_array(level, "numbers").reshape(-1, 2, 2) for level in cells["levels"]]
        if not levels:
            return Raster(leaves[-1])
        return Quadtree.merged(leaves, [*levels[:-1], levels[-1][-1:]])
    rows = _unpack_array(cells["rows"], "bytes")
    _, width = rows.shape
    if "bits_a_row" not in cells:
        return Raster(rows)
    bits = whole_number(cells["bits_a_row"], "the width", 8 * width - 7, 8 * width)
    if bits % 8 and (rows[:, -1] >> bits % 8).any():
        raise ValueError("there are cells past the end of a row")
    return Bitmap(rows, bits)
