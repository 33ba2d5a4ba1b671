"""Writing a still as a PNG: the last generation, several side by side, or a space-time diagram.

`FilmSink` draws the picture, as an array of indices into its table of colours. This file only saves
that array, with the table as the PNG's palette.
"""

from PIL import Image

from cellauto._core.box import Cells
from cellauto._outputs.render.film import FilmSink


class PngSink(FilmSink):
    """Writes its one frame as a paletted PNG, so that the colours are exact."""

    is_still = True

    def write(self, frame: Cells) -> None:
        colours = self.table.colours  # a row for each index: red, green, blue and opacity
        image = Image.fromarray(frame)
        image.putpalette(colours[:, :3].tobytes())
        if self.table.has_transparency:
            image.save(self.take.path, "PNG", transparency=colours[:, 3].tobytes())
        else:
            image.save(self.take.path, "PNG")
