"""Digests of jobs, which tell whether stored work still answers the question that is asked.

A digest follows from content alone: not from a file's name, from how a pattern holds its cells, or
from compressed bytes. So it is the same on every machine. The job is written as JSON and hashed,
and `_content` says what to write for each of our own types.
"""

import hashlib
import json
from typing import Any

import numpy as np

from cellauto._core.forms import Form
from cellauto._core.grid import Grid
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.rule import Rule
from cellauto._rules.families.functions import TabulatedFunction
from cellauto._rules.parameters import base_definition
from cellauto._support import limits
from cellauto._support.fields import Fields

# A pattern counts as dense if its bounding box has at most this much area for each live cell.
_DENSE_AREA_PER_CELL = 256


def fingerprint(job: Any) -> str:
    """The SHA-256 digest of nested JSON values, settings, rules, patterns, grids and arrays.

    Any other value is a TypeError, so that no part of a job can be left out in silence.
    """
    return hashlib.sha256(json.dumps(job, default=_content).encode()).hexdigest()


def rule_digest(rule: Rule) -> str:
    """A short digest that tells apart two rules of one name, from files, functions or plugins.

    It is empty for a built-in rule, which its name or rule string defines completely.
    """
    text = rule._definition.file_text()
    definition = base_definition(rule)
    built_in = type(definition).__module__.startswith("cellauto.")
    if text is not None:
        digest = hashlib.sha256(text.encode()).hexdigest()
    elif isinstance(definition, TabulatedFunction) or not built_in:
        digest = fingerprint(rule.form)
    else:
        return ""
    return f"sha256-{digest[:16]}"


def _content(value: Any) -> Any:
    """Break down a value that JSON cannot write. `json.dumps` calls this again for the parts."""
    if isinstance(value, Fields):
        return _changed_settings(value)
    if isinstance(value, Rule):
        return value._definition.name_in_files(), rule_digest(value)
    if isinstance(value, Pattern):
        context = value._rule, value.grid, value.generation
        space = value.background, value._beyond  # `_beyond` is the state outside a finite grid
        return context, space, value.box, _cells_digest(value._plane)
    if isinstance(value, Form):
        return sorted(vars(value).items())
    if isinstance(value, Grid):
        return str(value)
    if isinstance(value, np.ndarray):
        return value.shape, hashlib.sha256(value.astype("<i8").tobytes()).hexdigest()
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"a {type(value).__name__} has no fingerprint")


def _changed_settings(settings: Fields) -> list[tuple[str, Any]]:
    """The settings that are not at their defaults, so a release can add one and keep digests."""
    defaults = type(settings)
    return [
        (key, value)
        for key, value in sorted(vars(settings).items())
        if not hasattr(defaults, key) or value != getattr(defaults, key)
    ]


def _cells_digest(plane: Plane) -> str:
    """Digest dense cells as rows, and sparse ones as a quadtree, whichever store they are in."""
    box = plane.box
    if box is None:
        return ""
    if box.area > min(_DENSE_AREA_PER_CELL * plane.store.population, limits.GRID_CELLS.most):
        return fingerprint(plane.square_holding(box).arrays())
    digest = hashlib.sha256()
    for band in box.bands():  # horizontal strips, to bound the memory used
        digest.update(plane.window(band).tobytes())
    return digest.hexdigest()
