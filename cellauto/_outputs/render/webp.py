"""Lossless animated WebP. Pillow compresses each frame; its own animations hold them all."""

import io
import struct
from typing import BinaryIO

from PIL import Image

from cellauto._core.box import Box, Cells
from cellauto._outputs.render.film import FilmSink
from cellauto._outputs.render.frame_rate import playable_fps
from cellauto._outputs.render.streaming import FrameStream
from cellauto._outputs.sink import Take

_FASTEST = 90  # frames a second, at which every frame lasts 11 ms or more
_ANIMATED, _HAS_ALPHA = 0x02, 0x10
_REPLACE_PIXELS = b"\x02"  # rather than blend them with the last frame's
_RIFF_BYTES = 12


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def _threes(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


class WebpSink(FilmSink):
    _file: BinaryIO | None = None

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        self._fps = playable_fps(self.options.fps, _FASTEST, "WebP")

    def write(self, frame: Cells) -> None:
        if self._file is None:
            self._colours = self.table.colours
            flags = _ANIMATED | _HAS_ALPHA * bool((self._colours[:, 3] < 255).any())
            canvas = struct.pack("<I", flags) + _threes(frame.shape[1] - 1, len(frame) - 1)
            self._file = self.take.path.open("wb")
            ticks = 1000 / self._fps
            self._stream = FrameStream(self._encoded, self._file.write, ticks, self.source.threads)
            self._file.write(b"RIFF....WEBP" + _chunk(b"VP8X", canvas) + _chunk(b"ANIM", bytes(6)))
        self._stream.add(frame, step=2)

    def _encoded(self, indices: Cells, place: Box, delay: int) -> bytes:
        pixels = Image.fromarray(self._colours.take(indices, axis=0))
        pixels.save(still := io.BytesIO(), "WEBP", lossless=True, method=1, quality=25)
        heading = _threes(place.x // 2, place.y // 2, place.width - 1, place.height - 1, delay)
        return _chunk(b"ANMF", heading + _REPLACE_PIXELS + still.getvalue()[_RIFF_BYTES:])

    def finish(self) -> None:
        assert self._file
        self._stream.flush()
        length = struct.pack("<I", self._file.tell() - 8)
        self._file.seek(4)
        self._file.write(length)

    def close(self) -> None:
        if self._file is not None:
            self._stream.close()
            self._file.close()
