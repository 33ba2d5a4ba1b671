"""Stills as SVG or PDF: one shape for each colour, and words that stay text."""

import io
import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.pattern import Pattern
from cellauto._outputs.options import PICTURE_OPTIONS
from cellauto._outputs.render.camera import View
from cellauto._outputs.render.figures import plotting
from cellauto._outputs.render.film import FilmSink
from cellauto._outputs.render.lettering import Words, text_inks
from cellauto._outputs.render.outlines import grid_lines, outlines
from cellauto._outputs.render.painter import Painter
from cellauto._outputs.render.scenes import Scene
from cellauto._support import limits
from cellauto._support.plot_library import font_file

# libxml2, which most SVG tools use, refuses an attribute of more than 10,000,000 bytes.
# A tile takes up to 100 bytes of a path, and a grid line up to 35.
_TILES_IN_A_PATH = 2**16
_LINES_IN_A_PATH = 2**17
# It holds no more than that of a file either, and lets go of what it has read only in long text.
_BYTES_BETWEEN_BLANKS = 2**20
_BLANK_LINE = " " * 2**13

Loops = list[list[complex]]


class FilledPath(NamedTuple):
    """Everything of one colour in a panel. Its paths may overlap, and are painted as one."""

    paths: list[Loops]
    colour: int
    origin: tuple[float, float] = 0, 0  # a corner is so many `unit`s from here, in pixels
    unit: tuple[float, float] = 1, 1
    stroke: float = 0  # if they are lines and not loops


def _rectangle(box: Box) -> list[complex]:
    xs, ys = (box.x, box.right, box.right, box.x), (box.y, box.y, box.bottom, box.bottom)
    return list(map(complex, xs, ys))


class VectorSink(FilmSink):
    accepts = PICTURE_OPTIONS | {"every", "sheet"}
    most_moments = None  # type: ignore[assignment]
    still = True

    def is_laid_out(self) -> bool:
        return True

    def check_words(self, texts: Sequence[str]) -> None:
        if self.options.extension == ".pdf":  # an SVG's reader has fonts of their own
            super().check_words(texts)

    def check_scenes(self) -> None:
        super().check_scenes()
        for view in (scene.frame for scene in self.scenes):
            limits.DRAWN_CELLS.check(view.box.area // view.zoom**2)

    def shot(self, scene: Scene, pattern: Pattern) -> tuple[Cells, View, Painter]:
        return *scene.tiles(pattern), scene.painter

    def show(self, shots: list[Any], label: str, moment: int) -> None:
        layout, painter = self.layout, self.scenes[0].painter
        inks, size = text_inks(painter), (layout.width, layout.height)
        rings = [
            (_rectangle(box.grown(layout.line)), _rectangle(box)[::-1]) for box in layout.borders
        ]
        shapes = [
            FilledPath([[_rectangle(Box(0, 0, *size))]], painter.paper),
            FilledPath([[loop for ring in rings for loop in ring]], inks[2]),
            *(FilledPath([[_rectangle(box)]], colour) for box, colour in layout.swatches),
        ]
        is_svg = self.options.extension == ".svg"
        for box, shot in zip(layout.panels, shots):
            shapes += _shapes(box, painter.paper, is_svg, *shot)
        colours = self.table.colours
        shapes = [shape for shape in shapes if any(shape.paths) and colours[shape.colour, 3]]
        words = [*layout.words, *([layout.label._replace(text=label)] if layout.label else [])]
        made = _svg if is_svg else _pdf
        self.take.path.write_bytes(made(size, shapes, words, colours, inks[-1]))


def _shapes(
    box: Box, paper: int, in_bands: bool, tiles: Cells, view: View, painter: Painter
) -> Iterator[FilledPath]:
    lattice, pitch = view.lattice, float(view.lattice.pitch(view.scale))
    place = (box.x, box.y), (lattice.corner_unit[0] * pitch, lattice.corner_unit[1] * pitch)
    for colour in sorted(set(np.unique(tiles).tolist()) - {paper}):
        masks = _bands(tiles == colour) if in_bands else [tiles == colour]
        paths = [list(outlines(mask, view.parity, lattice)) for mask in masks]
        yield FilledPath(paths, colour, *place)
    if painter.lines is not None and view.zoom == 1:
        lines = list(grid_lines(tiles.shape, view.parity, lattice))
        firsts = range(0, len(lines), _LINES_IN_A_PATH)
        paths = [lines[first : first + _LINES_IN_A_PATH] for first in firsts]
        yield FilledPath(paths, painter.lines, *place, stroke=min(1, pitch / 8))


def _bands(mask: Array) -> Iterator[Array]:
    """Copies of a mask that each keep only some rows, few enough for one path.

    Neighbouring bands share a row, because smoothing would show a seam where they only touched.
    """
    numbers = np.cumsum(np.count_nonzero(mask, axis=1)) // _TILES_IN_A_PATH
    cuts = np.flatnonzero(np.diff(numbers)) + 1
    for top, bottom in pairwise([0, *cuts, len(mask)]):
        band = np.zeros_like(mask)
        band[top : bottom + 1] = mask[top : bottom + 1]
        if band.any():
            yield band


def _svg(
    size: tuple[int, int], shapes: list[FilledPath], words: list[Words], colours: Cells, ink: int
) -> bytes:
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" '
        'font-family="DejaVu Sans, Verdana, sans-serif">'.format(*size)
    ]
    for shape in shapes:
        lines += _svg_elements(shape, colours[shape.colour])
    fill = _paint("fill", colours[ink]) + _opacity("fill-opacity", colours[ink])
    for each in words:
        place = 'x="{}" y="{}"'.format(*each.anchor) + ' text-anchor="middle"' * each.centred
        lines.append(f'<text {place} font-size="{each.size}" {fill}>{escape(each.text)}</text>')
    return "\n".join([*_spaced_out(lines), "</svg>\n"]).encode()


def _spaced_out(lines: list[str]) -> Iterator[str]:
    """The lines, with a long blank one after each megabyte or so."""
    length = 0
    for line in lines:
        yield line
        length += len(line)
        if length > _BYTES_BETWEEN_BLANKS:
            yield _BLANK_LINE
            length = 0


def _svg_elements(shape: FilledPath, colour: Cells) -> list[str]:
    kind = "stroke" if shape.stroke else "fill"
    look = _paint(kind, colour)
    if len(shape.paths) == 1:
        look += _opacity(f"{kind}-opacity", colour)
    if shape.stroke:
        look += f' stroke-width="{shape.stroke:g}" fill="none"'
    elif shape.unit[0] == shape.unit[1]:
        look += ' shape-rendering="crispEdges"'
    paths = [f'<path {look} d="{_path_data(loops, shape)}"/>' for loops in shape.paths]
    if len(paths) == 1:
        return paths
    # A group's opacity applies once, even where its paths overlap.
    return [f"<g{_opacity('opacity', colour)}>", *paths, "</g>"]


def _paint(attribute: str, colour: Cells) -> str:
    return f'{attribute}="#{colour[:3].tobytes().hex()}"'


def _opacity(attribute: str, colour: Cells) -> str:
    """The attribute with a space before it, or nothing for an opaque colour."""
    return f' {attribute}="{colour[3] / 255:.3f}"' if colour[3] < 255 else ""


def _path_data(loops: Loops, shape: FilledPath) -> str:
    x, y = shape.origin
    across, down = shape.unit
    end = "" if shape.stroke else "Z"
    return "".join(
        "M" + " ".join(f"{x + p.real * across:.6g} {y + p.imag * down:.6g}" for p in loop) + end
        for loop in loops
    )


@plotting()
def _pdf(
    size: tuple[int, int], shapes: list[FilledPath], words: list[Words], colours: Cells, ink: int
) -> bytes:
    """A pixel is a point. matplotlib sees to embedding the font."""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    matplotlib.rcParams.update({"pdf.fonttype": 42, "path.simplify": False, "path.snap": False})
    figure, (width, height) = Figure((size[0] / 72, size[1] / 72), dpi=72), size
    for paths, colour, (x, y), (across, down), stroke in shapes:
        loops = [loop for path in paths for loop in path]
        points = np.array([point for loop in loops for point in (*loop, loop[0])])
        codes, lengths = np.full(len(points), Path.LINETO), np.array([len(n) + 1 for n in loops])
        codes[lengths.cumsum() - lengths], codes[lengths.cumsum() - 1] = Path.MOVETO, Path.CLOSEPOLY
        corners = np.c_[(x + points.real * across) / width, 1 - (y + points.imag * down) / height]
        look = {"color": colours[colour] / 255, "linewidth": stroke, "fill": not stroke}
        figure.add_artist(PathPatch(Path(corners, codes), **look))
    for each in words:
        (x, y), side = each.anchor, "center" if each.centred else "left"
        font = {"font": font_file(), "size": each.size, "color": colours[ink] / 255}
        figure.text(x / width, 1 - y / height, each.text, ha=side, parse_math=False, **font)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # it has been said once
        figure.savefig(
            file := io.BytesIO(), format="pdf", transparent=True, metadata={"CreationDate": None}
        )
    return file.getvalue()
