"""Writing a film as a GIF, a frame at a time.

imageio's Pillow plugin holds every frame until the end, and merges identical ones. So we have an
imageio plugin of our own, which writes the container and uses Pillow only to compress each frame.

`FilmSink` draws each frame, as an array of indices into one table of colours. `FrameStream` crops
it to the pixels that changed, and calls `_encode` on a thread. The file is a header with the table
of colours, then a graphic control block, an image descriptor and LZW data for each frame, and
lastly a trailer.
"""

import struct
import tempfile
from pathlib import Path
from typing import Any

import imageio.v3 as iio
import numpy as np
from imageio.core.v3_plugin_api import PluginV3
from PIL import GifImagePlugin, Image

from cellauto._core.box import Box, Cells
from cellauto._outputs.render.film import FilmSink
from cellauto._outputs.render.painter import blend_onto_white
from cellauto._outputs.render.streaming import FrameStream, playable_fps
from cellauto._outputs.sink import Take

_MAX_FPS = 50  # browsers play a shorter delay as a tenth of a second
_TICKS_A_SECOND = 100  # a frame's delay is stored in hundredths of a second

# The parts of the GIF89a format that we use.
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_GRAPHIC_CONTROL = b"!\xf9\x04"
_IMAGE_DESCRIPTOR = b","
_TRAILER = b";"
# A frame's flags, which say what becomes of it when the next is drawn.
_LEAVE_IN_PLACE = 0b0100
_CLEAR_AFTERWARDS = 0b1001  # and the frame has a transparent colour
_HAS_COLOUR_TABLE = 0xF0  # with 8 bits a channel; the low 3 bits give the table's size
# The "screen" is the file's first bytes: its signature, size, flags and background colour.
_SCREEN_FLAGS_AT = 10
_SCREEN_BYTES = 13
_DESCRIPTOR_BYTES = 10


def _lzw_data(indices: Cells, folder: Path) -> bytes:
    """Compress a frame, by saving it as a GIF of its own and cutting the data out of that.

    It goes by way of a file, since only then does Pillow release the GIL.
    """
    with tempfile.TemporaryFile(dir=folder) as file:
        image = Image.fromarray(indices)
        image.save(file, GifImagePlugin.GifImageFile.format, optimize=False, interlace=False)
        file.seek(0)
        data = file.read()
    index_bits = (data[_SCREEN_FLAGS_AT] & 0b111) + 1
    colour_table_bytes = 3 << index_bits  # 2**index_bits colours, of 3 bytes each
    return data[_SCREEN_BYTES + colour_table_bytes + _DESCRIPTOR_BYTES : -len(_TRAILER)]


class _StreamingGif(PluginV3):
    """An imageio plugin that writes frames of colour indices as they come."""

    def __init__(self, request: Any, colours: Cells, fps: float, threads: int) -> None:
        super().__init__(request)
        self._colours = blend_onto_white(colours)
        # Column 3 is the opacity.
        transparent = np.flatnonzero(colours[:, 3] == 0).tolist()  # a table has one at most
        self._is_transparent = bool(transparent)
        self._transparent_index = transparent[0] if transparent else 0
        ticks_per_frame = _TICKS_A_SECOND / fps
        self._stream = FrameStream(self._encode, request.get_file().write, ticks_per_frame, threads)

    def write(self, ndimage: Any) -> None:
        if not self._stream.count:
            self.request.get_file().write(self._header(ndimage))
        # A transparent pixel cannot erase what was there, so such frames are cleared and redrawn.
        self._stream.add(ndimage, whole=self._is_transparent)

    def _header(self, frame: Cells) -> bytes:
        height, width = frame.shape
        index_bits = max(1, (len(self._colours) - 1).bit_length())
        flags = _HAS_COLOUR_TABLE | (index_bits - 1)
        screen = struct.pack("<HHBBx", width, height, flags, self._transparent_index)
        colour_table = self._colours.tobytes().ljust(3 << index_bits, b"\0")
        return b"GIF89a" + screen + colour_table + _LOOP_FOR_EVER

    def _encode(self, indices: Cells, place: Box, delay: int) -> bytes:
        disposal = _CLEAR_AFTERWARDS if self._is_transparent else _LEAVE_IN_PLACE
        control = _GRAPHIC_CONTROL + struct.pack("<BHBx", disposal, delay, self._transparent_index)
        descriptor = _IMAGE_DESCRIPTOR + struct.pack("<4Hx", *place)
        return control + descriptor + _lzw_data(indices, Path(self.request.filename).parent)

    def finish(self) -> None:
        self._stream.flush()
        self.request.get_file().write(_TRAILER)

    def close(self) -> None:
        self._stream.close()
        super().close()


class GifSink(FilmSink):
    """Writes a GIF. It is opened at the first frame, when all its colours are known."""

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        self._fps = playable_fps(self.options.fps, _MAX_FPS, "GIF")
        self._file: Any = None

    def write(self, frame: Cells) -> None:
        if self._file is None:
            self._file = iio.imopen(
                self.take.path,
                "w",
                plugin=_StreamingGif,
                colours=self.table.colours,
                fps=self._fps,
                threads=self.source.threads,
            )
        self._file.write(frame)

    def finish(self) -> None:
        self._file.finish()

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
