"""A PNG: the last generation, a space-time diagram, or a plot."""

from PIL import Image

from cellauto._core.box import Cells
from cellauto._outputs.options import PICTURE_OPTIONS
from cellauto._outputs.render.film import FilmSink
from cellauto._outputs.render.plots import PlotSink
from cellauto._outputs.sink import Sink, Take


class StillSink(FilmSink):
    accepts = PICTURE_OPTIONS | {"every", "sheet", "max_bytes"}
    still = True

    def write(self, frame: Cells) -> None:
        image, colours = Image.fromarray(frame), self.table.colours
        image.putpalette(colours[:, :3].tobytes())
        clear = {"transparency": colours[:, 3].tobytes()} if (colours[:, 3] < 255).any() else {}
        image.save(self.take.path, "PNG", **clear)


def open_png(take: Take) -> Sink:
    return PlotSink(take) if take.options.plot else StillSink(take)
