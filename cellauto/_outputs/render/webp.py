"""Writing a film as a lossless animated WebP, a frame at a time.

Pillow's own animations hold every frame until the end. So we write the RIFF container, and use
Pillow only to compress each frame.

`FilmSink` draws each frame, as an array of indices into one table of colours. `FrameStream` crops
it to the pixels that changed, and calls `_encode` on a thread. After its header, the file is a
series of chunks: VP8X (size and flags), ANIM (looping), and an ANMF for each frame.
"""

import io
import struct
from typing import BinaryIO

from PIL import Image

from cellauto._core.box import Box, Cells
from cellauto._outputs.render.film import FilmSink
from cellauto._outputs.render.streaming import FrameStream, playable_fps
from cellauto._outputs.sink import Take

_MAX_FPS = 90  # every frame then lasts 11 ms or more; browsers slow down shorter ones
_TICKS_A_SECOND = 1000  # a frame's delay is stored in milliseconds

# The parts of the WebP format that we use.
_FILE_HEADER = b"RIFF....WEBP"  # the dots become the length of all that follows them
_LENGTH_AT = 4  # the offsets at which those dots start and end
_LENGTH_END = 8
_ANIMATED = 0x02
_HAS_ALPHA = 0x10
_LOOP_FOR_EVER = bytes(6)  # a transparent background, and a loop count of 0
_REPLACE_PIXELS = b"\x02"  # rather than blend them with the last frame's
_OFFSET_UNIT = 2  # a frame's x and y are stored in units of this many pixels


def _chunk(name: bytes, data: bytes) -> bytes:
    """A RIFF chunk, padded to an even length."""
    return name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def _uint24s(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


class WebpSink(FilmSink):
    """Writes a WebP. It is opened at the first frame, when its size and colours are known."""

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        self._fps = playable_fps(self.options.fps, _MAX_FPS, "WebP")
        self._file: BinaryIO | None = None

    def write(self, frame: Cells) -> None:
        if self._file is None:
            self._start_file(*frame.shape)
        self._stream.add(frame, alignment=_OFFSET_UNIT)

    def _start_file(self, height: int, width: int) -> None:
        self._colours = self.table.colours
        flags = _ANIMATED | _HAS_ALPHA if self.table.has_transparency else _ANIMATED
        canvas = struct.pack("<I", flags) + _uint24s(width - 1, height - 1)
        self._file = self.take.path.open("wb")
        ticks_per_frame = _TICKS_A_SECOND / self._fps
        self._stream = FrameStream(
            self._encode, self._file.write, ticks_per_frame, self.source.threads
        )
        self._file.write(_FILE_HEADER + _chunk(b"VP8X", canvas) + _chunk(b"ANIM", _LOOP_FOR_EVER))

    def _encode(self, indices: Cells, place: Box, delay: int) -> bytes:
        """Compress a frame, by saving it as a WebP of its own and cutting the data out of that."""
        still = io.BytesIO()
        image = Image.fromarray(self._colours.take(indices, axis=0))
        image.save(still, "WEBP", lossless=True, method=1, quality=25)
        x, y = place.x // _OFFSET_UNIT, place.y // _OFFSET_UNIT
        heading = _uint24s(x, y, place.width - 1, place.height - 1, delay) + _REPLACE_PIXELS
        return _chunk(b"ANMF", heading + still.getvalue()[len(_FILE_HEADER) :])

    def finish(self) -> None:
        assert self._file
        self._stream.flush()
        length = self._file.tell() - _LENGTH_END
        self._file.seek(_LENGTH_AT)
        self._file.write(struct.pack("<I", length))

    def close(self) -> None:
        if self._file is not None:
            self._stream.close()
            self._file.close()
