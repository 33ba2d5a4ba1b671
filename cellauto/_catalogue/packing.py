"""Patterns and rules as plain JSON values, exactly and quickly, for checkpoints and recipes.

Nothing here is pickled, and nothing read back is trusted.
"""

import base64
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from cellauto import _limits
from cellauto._catalogue.rules import parse_rule
from cellauto._core.box import Array
from cellauto._core.forms import Tree
from cellauto._core.grid import parse_grid_suffix
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import Quadtree
from cellauto._core.rule import Rule
from cellauto._core.store import Bitmap, Raster, Store
from cellauto._errors import CellautoError, whole_number
from cellauto._families.functions import Tabulated
from cellauto._families.rule_files import RuleFile, parse_rule_file

_TYPES: dict[str, np.dtype[Any]] = {"bytes": np.dtype(np.uint8), "numbers": np.dtype("<i4")}


@contextmanager
def distrusting(what: str) -> Iterator[None]:
    """Report any surprise in stored data as damage."""
    try:
        yield
    except CellautoError:
        raise
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
        zlib.error,
    ) as error:
        raise CellautoError(f"the {what} is damaged ({type(error).__name__}: {error}).") from None


def _pack_array(array: Array, kind: str) -> dict[str, Any]:
    data = zlib.compress(np.ascontiguousarray(array, _TYPES[kind]).tobytes(), 1)
    return {"shape": list(array.shape), "zlib": base64.b64encode(data).decode()}


def _unpack_array(packed: dict[str, Any], kind: str) -> Array:
    size = math.prod(packed["shape"]) * _TYPES[kind].itemsize
    _limits.ARRAY_CELLS.check(size)
    data = zlib.decompressobj().decompress(base64.b64decode(packed["zlib"]), max(size, 0) + 1)
    return np.frombuffer(data, _TYPES[kind]).reshape(packed["shape"])


def pack_rule(rule: Rule) -> dict[str, Any]:
    """A rule from a file or a function travels whole, since its source may not."""
    definition = rule._definition
    packed: dict[str, Any] = {"text": definition._in_files()}
    if isinstance(definition, RuleFile):
        packed["file"] = definition.text
    elif isinstance(definition, Tabulated):
        packed |= {
            "offsets": definition.tree.offsets,
            "nodes": _pack_array(definition.tree.nodes, "numbers"),
        }
    return packed


def unpack_rule(packed: dict[str, Any]) -> Rule:
    text = packed["text"]
    if "file" in packed:
        return Rule(parse_rule_file(packed["file"], text, text))
    if "nodes" in packed:
        most = _limits.RADIUS.most
        offsets = [
            (whole_number(x, "x", -most, most), whole_number(y, "y", -most, most))
            for x, y in packed["offsets"]
        ]
        return Rule(Tabulated(text, Tree(offsets, _unpack_array(packed["nodes"], "numbers"))))
    if ".rule" in text.lower():
        raise CellautoError("a stored rule cannot name a file.")
    return parse_rule(text)


def pack_pattern(pattern: Pattern) -> dict[str, Any]:
    plane, store = pattern._plane, pattern._plane.store
    cells: dict[str, Any]
    if isinstance(store, Quadtree):
        levels = [_pack_array(level, "numbers") for level in store.levels]
        cells = {"leaves": _pack_array(store.leaves, "bytes"), "levels": levels}
    else:
        assert isinstance(store, Raster)
        cells = {"rows": _pack_array(store.array, "bytes")}
        cells |= {"bits_a_row": store.frame.width} if isinstance(store, Bitmap) else {}
    return {
        "rule": pattern._rule and pack_rule(pattern._rule),
        "grid": str(pattern.grid or ""),
        "generation": pattern.generation,
        "background": pattern.background,
        "beyond": pattern._beyond,
        "corner": [plane.x, plane.y],
        "cells": cells,
    }


def unpack_pattern(packed: dict[str, Any]) -> Pattern:
    rule = packed["rule"] and unpack_rule(packed["rule"])
    top_state, beyond = rule.states - 1 if rule else 255, packed["beyond"]
    return Pattern(
        Plane(
            _unpack_store(packed["cells"]),
            *(whole_number(n, "the corner") for n in packed["corner"]),
        ),
        rule,
        parse_grid_suffix(packed["grid"]),
        whole_number(packed["generation"], "the generation", 0),
        whole_number(packed["background"], "the background", 0, top_state),
        None if beyond is None else whole_number(beyond, "the state beyond", 0, top_state),
    )


def _unpack_store(cells: dict[str, Any]) -> Store:
    if "leaves" in cells:
        _limits.TREE_LEVELS.check(len(cells["levels"]))
        leaves = _unpack_array(cells["leaves"], "bytes").reshape(-1, 8, 8)
        levels = [_unpack_array(level, "numbers").reshape(-1, 2, 2) for level in cells["levels"]]
        if not levels:
            return Raster(leaves[-1])
        return Quadtree.merged(leaves, [*levels[:-1], levels[-1][-1:]])
    rows = _unpack_array(cells["rows"], "bytes")
    _, width = rows.shape
    if "bits_a_row" not in cells:
        return Raster(rows)
    return Bitmap(rows, whole_number(cells["bits_a_row"], "the width", 8 * width - 7, 8 * width))
