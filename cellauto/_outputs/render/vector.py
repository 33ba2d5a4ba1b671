"""Writing a still as SVG or PDF.

The frame is laid out as for pixels, and then becomes a list of shapes and lines of text. All the
tiles of one colour in a panel make one shape, and text stays text. A tile is one cell as drawn: a
square, a hexagon or a triangle. A point is the complex number x + yj. A colour is a row of red,
green, blue and opacity, and the "paper" is the background colour.
"""

import io
import warnings
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.pattern import Pattern
from cellauto._outputs.render.camera import View
from cellauto._outputs.render.figures import plotting
from cellauto._outputs.render.film import FilmSink
from cellauto._outputs.render.lettering import BORDER_SHADE, TextLine, text_inks
from cellauto._outputs.render.outlines import grid_lines, outlines
from cellauto._outputs.render.painter import Painter
from cellauto._outputs.render.scenes import Scene
from cellauto._support import limits
from cellauto._support.plot_library import font_file

# libxml2, which most SVG tools use, refuses an attribute of more than 10,000,000 bytes.
# A tile takes up to 100 bytes of a path, and a grid line up to 35.
_TILES_IN_A_PATH = 2**16
_LINES_IN_A_PATH = 2**17
# libxml2 also refuses to buffer more than that many bytes of a file, and it empties its buffer only
# during a long stretch of text. So a long line of spaces is written every so often.
_BYTES_BETWEEN_BLANKS = 2**20
_BLANK_LINE = " " * 2**13

_POINTS_AN_INCH = 72

_Path = list[list[complex]]  # closed loops of corners, or lines with two ends


class _Shape(NamedTuple):
    """Paths that are painted in one colour, as one, even where they overlap."""

    paths: list[_Path]
    colour: int  # an index into the drawing's colours
    # The point x + yj of a path is at the pixel origin + (x * unit[0], y * unit[1]).
    origin: tuple[float, float] = 0, 0
    unit: tuple[float, float] = 1, 1
    stroke: float = 0  # the width of lines; 0 for loops, which are filled


class _Drawing(NamedTuple):
    """A whole picture. Its shapes are painted in order, and then its text."""

    width: int
    height: int
    shapes: list[_Shape]
    texts: list[TextLine]
    colours: Cells  # a row for each colour index
    text_colour: Cells


class _Panel(NamedTuple):
    """One world's colour for each tile, and what is needed to turn those into shapes."""

    tiles: Cells
    view: View
    painter: Painter


class _VectorSink(FilmSink):
    """Turns a still into a `_Drawing`, and leaves its encoding to a subclass."""

    is_still = True

    @abstractmethod
    def encode(self, drawing: _Drawing) -> bytes:
        """The content of the file."""

    def split_mask(self, mask: Array) -> Iterator[Array]:
        """Split a boolean mask of the tiles of one colour into a mask for each path."""
        yield mask

    def needs_layout(self) -> bool:
        return True

    def check_scenes(self) -> None:
        super().check_scenes()
        for scene in self.scenes:
            limits.DRAWN_CELLS.check(scene.frame.box.area // scene.frame.zoom**2)

    def draw_panel(self, scene: Scene, pattern: Pattern) -> _Panel:
        tiles, view = scene.tiles(pattern)
        return _Panel(tiles, view, scene.painter)

    def show(self, panels: list[Any], label: str, moment: int) -> None:
        layout = self.layout
        painter = self.scenes[0].painter
        inks = text_inks(painter)
        borders: _Path = []
        for box in layout.bordered:  # each is a rectangle with a hole, which runs the other way
            borders += [_rectangle(box.grown(layout.border_width)), _rectangle(box)[::-1]]
        shapes = [
            _Shape([[_rectangle(Box(0, 0, layout.width, layout.height))]], painter.paper),
            _Shape([borders], inks[BORDER_SHADE]),
            *(_Shape([[_rectangle(box)]], colour) for box, colour in layout.swatches),
        ]
        for box, panel in zip(layout.panels, panels):
            shapes += self._shapes_of(panel, box, painter.paper)

        colours = self.table.colours
        # Drop the shapes that are empty, or whose opacity is 0.
        visible = [shape for shape in shapes if any(shape.paths) and colours[shape.colour, 3]]
        texts = list(layout.texts)
        if layout.label:
            texts.append(layout.label._replace(text=label))
        drawing = _Drawing(layout.width, layout.height, visible, texts, colours, colours[inks[-1]])
        self.take.path.write_bytes(self.encode(drawing))

    def _shapes_of(self, panel: _Panel, box: Box, paper: int) -> Iterator[_Shape]:
        """A shape for each colour in a panel but the paper's, and one for any grid lines."""
        tiles, view, painter = panel
        lattice = view.lattice
        pitch = float(lattice.pitch(view.scale))  # a tile's width in pixels
        origin = box.x, box.y
        unit = lattice.corner_unit[0] * pitch, lattice.corner_unit[1] * pitch
        for colour in sorted(set(np.unique(tiles).tolist()) - {paper}):
            masks = self.split_mask(tiles == colour)
            paths = [list(outlines(mask, view.parity, lattice)) for mask in masks]
            yield _Shape(paths, colour, origin, unit)
        if painter.grid_line_index is not None and view.zoom == 1:
            lines = list(grid_lines(tiles.shape, view.parity, lattice))
            starts = range(0, len(lines), _LINES_IN_A_PATH)
            paths = [lines[start : start + _LINES_IN_A_PATH] for start in starts]
            yield _Shape(paths, painter.grid_line_index, origin, unit, stroke=min(1, pitch / 8))


def _rectangle(box: Box) -> list[complex]:
    return [
        complex(box.x, box.y),
        complex(box.right, box.y),
        complex(box.right, box.bottom),
        complex(box.x, box.bottom),
    ]


class SvgSink(_VectorSink):
    """Writes an SVG, within the limits of the tools that read them."""

    def check_text(self, texts: Sequence[str]) -> None:
        """Allow any text, since whatever shows an SVG has fonts of its own."""

    def split_mask(self, mask: Array) -> Iterator[Array]:
        """Copies of a mask that each keep one strip of rows, with few enough tiles for one path.

        Neighbouring strips share a row, since smoothing would show a seam where they only touched.
        """
        strip_of_row = np.cumsum(np.count_nonzero(mask, axis=1)) // _TILES_IN_A_PATH
        cuts = np.flatnonzero(np.diff(strip_of_row)) + 1
        for top, bottom in pairwise([0, *cuts, len(mask)]):
            strip = np.zeros_like(mask)
            strip[top : bottom + 1] = mask[top : bottom + 1]
            if strip.any():
                yield strip

    def encode(self, drawing: _Drawing) -> bytes:
        width, height = drawing.width, drawing.height
        lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif">'
        ]
        for shape in drawing.shapes:
            lines += _svg_shape(shape, drawing.colours[shape.colour])
        lines += (_svg_text(line, drawing.text_colour) for line in drawing.texts)
        return "\n".join([*_with_blank_lines(lines), "</svg>\n"]).encode()


def _with_blank_lines(lines: list[str]) -> Iterator[str]:
    """The lines, with a long blank one after each megabyte or so."""
    length = 0
    for line in lines:
        yield line
        length += len(line)
        if length > _BYTES_BETWEEN_BLANKS:
            yield _BLANK_LINE
            length = 0


def _svg_shape(shape: _Shape, colour: Cells) -> list[str]:
    """The lines of SVG for a shape: one <path>, or a group of several."""
    paint = "stroke" if shape.stroke else "fill"
    style = _colour_attribute(paint, colour)
    if len(shape.paths) == 1:
        style += _opacity_attribute(f"{paint}-opacity", colour)
    if shape.stroke:
        style += f' stroke-width="{shape.stroke:g}" fill="none"'
    elif shape.unit[0] == shape.unit[1]:  # squares, whose sides need no smoothing
        style += ' shape-rendering="crispEdges"'
    elements = [f'<path {style} d="{_path_data(path, shape)}"/>' for path in shape.paths]
    if len(elements) == 1:
        return elements
    # A group's opacity applies once, even where its paths overlap.
    return [f"<g{_opacity_attribute('opacity', colour)}>", *elements, "</g>"]


def _svg_text(line: TextLine, colour: Cells) -> str:
    x, y = line.anchor
    anchor = ' text-anchor="middle"' if line.centred else ""
    fill = _colour_attribute("fill", colour) + _opacity_attribute("fill-opacity", colour)
    attributes = f'x="{x}" y="{y}"{anchor} font-size="{line.size}" {fill}'
    return f"<text {attributes}>{escape(line.text)}</text>"


def _colour_attribute(name: str, colour: Cells) -> str:
    return f'{name}="#{colour[:3].tobytes().hex()}"'


def _opacity_attribute(name: str, colour: Cells) -> str:
    """The attribute with a space before it, or nothing for an opaque colour."""
    return f' {name}="{colour[3] / 255:.3f}"' if colour[3] < 255 else ""


def _path_data(path: _Path, shape: _Shape) -> str:
    """A path's `d` attribute, such as "M0 0 8 0 8 8 0 8Z" for a square."""
    x, y = shape.origin
    across, down = shape.unit
    close = "" if shape.stroke else "Z"
    commands = []
    for loop in path:
        points = (f"{x + point.real * across:.6g} {y + point.imag * down:.6g}" for point in loop)
        commands.append("M" + " ".join(points) + close)
    return "".join(commands)


class PdfSink(_VectorSink):
    """Writes a PDF in which a pixel is a point. matplotlib draws it, and embeds the font."""

    @plotting()
    def encode(self, drawing: _Drawing) -> bytes:
        import matplotlib
        from matplotlib.figure import Figure

        # Font type 42 is TrueType, which keeps the text selectable.
        matplotlib.rcParams.update({"pdf.fonttype": 42, "path.simplify": False, "path.snap": False})
        width, height = drawing.width, drawing.height
        figure = Figure((width / _POINTS_AN_INCH, height / _POINTS_AN_INCH), dpi=_POINTS_AN_INCH)
        for shape in drawing.shapes:
            figure.add_artist(_pdf_patch(shape, drawing))
        for line in drawing.texts:
            x, y = line.anchor
            side = "center" if line.centred else "left"
            colour = drawing.text_colour / 255
            font: dict[str, Any] = {"font": font_file(), "size": line.size, "color": colour}
            figure.text(x / width, 1 - y / height, line.text, ha=side, parse_math=False, **font)
        file = io.BytesIO()
        with warnings.catch_warnings():
            # `check_text` has already warned of missing glyphs.
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")
            figure.savefig(file, format="pdf", transparent=True, metadata={"CreationDate": None})
        return file.getvalue()


def _pdf_patch(shape: _Shape, drawing: _Drawing) -> Any:
    """A shape as one matplotlib patch, in a figure's coordinates: 0 to 1, with y upwards."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    loops = [[*loop, loop[0]] for path in shape.paths for loop in path]
    points = np.array([point for loop in loops for point in loop])
    lengths = np.array([len(loop) for loop in loops])
    ends = lengths.cumsum()
    codes = np.full(len(points), Path.LINETO)
    codes[ends - lengths] = Path.MOVETO
    codes[ends - 1] = Path.CLOSEPOLY
    xs = (shape.origin[0] + points.real * shape.unit[0]) / drawing.width
    ys = 1 - (shape.origin[1] + points.imag * shape.unit[1]) / drawing.height
    colour = drawing.colours[shape.colour] / 255
    style = {"color": colour, "linewidth": shape.stroke, "fill": not shape.stroke}
    return PathPatch(Path(np.c_[xs, ys], codes), **style)
