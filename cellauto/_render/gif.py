"""GIF, streamed through an imageio plugin of our own.

imageio's Pillow plugin holds every frame until the end, and merges identical ones.
"""

import struct
from typing import Any

import imageio.v3 as iio
import numpy as np
from imageio.core.v3_plugin_api import PluginV3
from PIL import GifImagePlugin, Image

from cellauto._core.box import Cells
from cellauto._errors import warn
from cellauto._render.film import FilmSink
from cellauto._render.sink import Take

_FASTEST = 50  # frames a second; browsers play a shorter delay as a tenth of a second
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_KEEP_PREVIOUS_FRAME = 1


class _StreamingGif(PluginV3):
    """Writes frames of colour indices at once, each cut down to the part that has changed."""

    def __init__(self, request: Any, colours: Cells, fps: float) -> None:
        super().__init__(request)
        self._colours, self._fps = colours, fps
        self._previous: Cells | None = None
        self._frames = 0

    def write(self, ndimage: Any) -> None:
        file, frame = self.request.get_file(), np.asarray(ndimage)
        left, top, changed = 0, 0, frame
        if self._previous is None:
            file.write(self._header(frame))
        else:
            differs = frame != self._previous
            rows, columns = (np.flatnonzero(differs.any(axis=axis)) for axis in (1, 0))
            top, bottom = (rows[0], rows[-1]) if len(rows) else (0, 0)
            left, right = (columns[0], columns[-1]) if len(rows) else (0, 0)
            changed = frame[top : bottom + 1, left : right + 1]
        # Delays are whole hundredths. Rounding the running time keeps the rate right on average.
        start, end = (round(100 * n / self._fps) for n in (self._frames, self._frames + 1))
        file.writelines(
            GifImagePlugin.getdata(
                Image.fromarray(changed),
                (int(left), int(top)),
                duration=10 * (end - start),
                disposal=_KEEP_PREVIOUS_FRAME,
            )
        )
        self._previous, self._frames = frame, self._frames + 1

    def _header(self, frame: Cells) -> bytes:
        bits = max(1, (len(self._colours) - 1).bit_length())
        screen = struct.pack("<HHBBB", frame.shape[1], frame.shape[0], 0xF0 | bits - 1, 0, 0)
        return b"GIF89a" + screen + self._colours.tobytes().ljust(3 << bits, b"\0") + _LOOP_FOR_EVER


class GifSink(FilmSink):
    _file: Any = None

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        if self._options.fps > _FASTEST:
            warn(
                f"Browsers play a GIF at {_FASTEST} frames a second at most, so this one runs at "
                "that. Raise `every` to go faster, or write an MP4."
            )

    def _write(self, frame: Cells, colours: Cells) -> None:
        if self._file is None:
            fps = min(self._options.fps, _FASTEST)
            self._file = iio.imopen(
                self.take.path, "w", plugin=_StreamingGif, colours=colours, fps=fps
            )
        self._file.write(frame)

    def finish(self) -> None:
        self._file.request.get_file().write(b";")

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
