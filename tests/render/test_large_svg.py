"""An SVG of many cells is cut into several paths, which XML parsers accept and nobody can see."""

import ctypes
import ctypes.util
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.path import Path as Outline

import cellauto as ca
from cellauto._outputs.render import vector

pytestmark = pytest.mark.usefixtures("here")
LIBXML2 = ctypes.util.find_library("xml2")


def covered(path, xs, ys):
    """Which of those points a path element fills."""
    loops = (np.array(text.split(), float) for text in re.findall("M(.*?)Z", path.get("d")))
    points = np.c_[xs.ravel(), ys.ravel()]
    crossings = sum(Outline(loop.reshape(-1, 2)).contains_points(points) for loop in loops)
    return (crossings % 2 == 1).reshape(xs.shape)


@pytest.mark.parametrize("lattice", ["square", "hexagonal", "triangular"])
def test_bands_overlap_and_cover_just_what_one_path_does(lattice, monkeypatch):
    pattern = ca.Simulation(ca.soup(12, 20, 0.7), grid=(12, 20)).pattern
    ca.save_pattern(pattern, "whole.svg", scale=6, lattice=lattice)
    monkeypatch.setattr(vector, "_TILES_IN_A_PATH", 40)
    ca.save_pattern(pattern, "bands.svg", scale=6, lattice=lattice)
    ys, xs = np.mgrid[0.13:220:1.7, 0.29:90:1.7]
    whole = covered(ElementTree.parse("whole.svg").findall("{*}path")[-1], xs, ys)
    paths = ElementTree.parse("bands.svg").findall("{*}g/{*}path")
    bands = np.array([covered(path, xs, ys) for path in paths])
    assert len(bands) > 3
    assert np.array_equal(bands.any(axis=0), whole)
    assert (bands[1:] & bands[:-1]).any(axis=(1, 2)).all()


def test_a_translucent_colour_is_no_darker_where_bands_overlap(monkeypatch):
    monkeypatch.setattr(vector, "_TILES_IN_A_PATH", 40)
    sim = ca.Simulation(ca.soup(30, 30), grid=(30, 30))
    sim.animate("a.svg", 2, trail=3, palette={0: "transparent"})
    groups = ElementTree.parse("a.svg").findall("{*}g")
    assert any(group.get("opacity") for group in groups)
    assert not any(path.get("fill-opacity") for group in groups for path in group)


@pytest.mark.skipif(not LIBXML2, reason="needs libxml2")
@pytest.mark.slow
def test_libxml2_reads_a_picture_of_more_than_ten_megabytes():
    pattern = ca.Simulation("o!", "B2/S34H", (380, 380)).pattern
    ca.save_pattern(pattern, "a.svg", scale=5, grid_lines=True)
    assert Path("a.svg").stat().st_size > 10**7
    library = ctypes.CDLL(LIBXML2)
    library.xmlReadFile.restype = ctypes.c_void_p
    document = library.xmlReadFile(b"a.svg", None, 0)
    assert document
    library.xmlFreeDoc(ctypes.c_void_p(document))
