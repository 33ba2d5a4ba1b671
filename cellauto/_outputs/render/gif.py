"""GIF, streamed through an imageio plugin of our own.

imageio's Pillow plugin holds every frame until the end, and merges identical ones.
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
from cellauto._outputs.render.frame_rate import playable_fps
from cellauto._outputs.render.painter import on_white
from cellauto._outputs.render.streaming import FrameStream
from cellauto._outputs.sink import Take

_FASTEST = 50  # frames a second; browsers play a shorter delay as a tenth of a second
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_LEAVE_IN_PLACE, _CLEAR_AFTERWARDS = 0b0100, 0b1001  # the second has a transparent colour too
_SCREEN_BYTES, _DESCRIPTOR_BYTES = 13, 10


def _compressed(indices: Cells, folder: Path) -> bytes:
    """A frame's LZW data. It goes by way of a file, since only then does Pillow free the GIL."""
    with tempfile.TemporaryFile(dir=folder) as file:
        image = Image.fromarray(indices)
        image.save(file, GifImagePlugin.GifImageFile.format, optimize=False, interlace=False)
        file.seek(0)
        data = file.read()
    colour_table = 3 << (data[10] & 7) + 1
    return data[_SCREEN_BYTES + colour_table + _DESCRIPTOR_BYTES : -1]


class _StreamingGif(PluginV3):
    """Writes frames of colour indices as they come."""

    def __init__(self, request: Any, colours: Cells, fps: float, threads: int) -> None:
        super().__init__(request)
        self._colours, self._clear = on_white(colours), np.flatnonzero(colours[:, 3] == 0).tolist()
        self._stream = FrameStream(self._encoded, request.get_file().write, 100 / fps, threads)

    def write(self, ndimage: Any) -> None:
        if not self._stream.count:
            self.request.get_file().write(self._header(ndimage))
        self._stream.add(ndimage, whole=bool(self._clear))

    def _encoded(self, indices: Cells, place: Box, delay: int) -> bytes:
        how = _CLEAR_AFTERWARDS if self._clear else _LEAVE_IN_PLACE
        timing = b"!\xf9\x04" + struct.pack("<BHBx", how, delay, sum(self._clear))
        data = _compressed(indices, Path(self.request.filename).parent)
        return timing + b"," + struct.pack("<4Hx", *place) + data

    def _header(self, frame: Cells) -> bytes:
        bits = max(1, (len(self._colours) - 1).bit_length())
        screen = struct.pack("<HHBBx", *frame.shape[::-1], 0xF0 | bits - 1, sum(self._clear))
        return b"GIF89a" + screen + self._colours.tobytes().ljust(3 << bits, b"\0") + _LOOP_FOR_EVER

    def finish(self) -> None:
        self._stream.flush()
        self.request.get_file().write(b";")

    def close(self) -> None:
        self._stream.close()
        super().close()


class GifSink(FilmSink):
    _file: Any = None

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        self._fps = playable_fps(self.options.fps, _FASTEST, "GIF")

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
