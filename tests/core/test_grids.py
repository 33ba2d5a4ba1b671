"""Grids: their suffixes, their checks, and how their edges join."""

import re

import numpy as np
import pytest
from support import needs_golly, run_in_golly

import cellauto as ca

SUFFIXES = {
    "T12,9": ca.Grid(12, 9),
    "P12,9": ca.Grid(12, 9, "dead"),
    "T0,9": ca.Grid(None, 9),
    "P12,0": ca.Grid(12, None, "dead"),
    "T12+5,9": ca.Grid(12, 9, shift=(5, 0)),
    "T12-1,9": ca.Grid(12, 9, shift=(-13, 0)),
    "T12,9+2": ca.Grid(12, 9, shift=(0, 2)),
    "T12,9-4": ca.Grid(12, 9, shift=(0, -4)),
    "K12*,9": ca.Grid(12, 9, "klein", "x"),
    "K12,9*": ca.Grid(12, 9, "Klein bottle"),
    "K12*+1,9": ca.Grid(12, 9, "klein", "x", (1, 0)),
    "K9,12*+1": ca.Grid(9, 12, "klein", "y", (0, 3)),
    "C12,9": ca.Grid(12, 9, "cross-surface"),
    "S9": ca.Grid(9, 9, "sphere"),
    "S10": ca.Grid(10, 10, "sphere"),
}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_suffixes_read_and_print(suffix):
    assert ca.parse_rule(f"Life: {suffix.lower()}").grid == SUFFIXES[suffix]
    assert str(SUFFIXES[suffix]) == suffix


@needs_golly
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_edges_join_as_in_golly(tmp_path, suffix):
    # Parity carries one wrong neighbour, even at a corner, into every later generation. The MAP
    # rule has no symmetry, so it also tells which neighbour was seen where.
    lopsided = "MAP" + "GzTeQr7pLw0Xc+Va2Hk9" * 4 + "mY5dJA"
    grid = SUFFIXES[suffix]
    width, height = grid.width or 8, grid.height or 8
    for seed, rule in enumerate(["B1357/S02468", lopsided]):
        cells = np.random.default_rng(seed).integers(0, 2, (height, width), np.uint8)
        rows = "$".join("".join("bo"[cell] for cell in row) for row in cells)
        source = tmp_path / "in.rle"
        source.write_text(f"x = {width}, y = {height}, rule = {rule}:{suffix}\n{rows}!\n")
        theirs = run_in_golly(source, 7, tmp_path / "out.rle")
        ours = ca.Simulation(cells, rule=rule, grid=grid).advance(7).pattern
        assert np.array_equal(ours.to_array(ours.box), theirs.to_array(theirs.box))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((0, 5), "width is 0"),
        ((5, 2.5), "whole number"),
        ((5, 5, "warp"), "Did you mean 'wrap'"),
        ((5, None, "klein"), "finite width and height"),
        ((5, 6, "sphere"), "must be equal"),
        ((5, 5, "wrap", "x"), "only a Klein bottle"),
        ((5, 5, "klein", "z"), "'x' or 'y'"),
        ((5, 5, "wrap", None, 3), "(dx, dy)"),
        ((5, 5, "dead", None, (1, 0)), "torus or Klein bottle"),
        ((5, 6, "klein", "x", (1, 0)), "length is even"),
        ((6, 6, "klein", "x", (0, 1)), "twisted edges"),
    ],
)
def test_bad_grids(arguments, words):
    with pytest.raises(ca.CellautoError, match=re.escape(words)):
        ca.Grid(*arguments)


@pytest.mark.parametrize("suffix", ["T", "T5,5,5", "Tx,5", "T5,", "K6*,6*"])
def test_bad_suffixes_are_quoted(suffix):
    with pytest.raises(ca.CellautoError, match=re.escape(f"grid suffix ':{suffix}'")):
        ca.parse_rule(f"Life:{suffix}")
