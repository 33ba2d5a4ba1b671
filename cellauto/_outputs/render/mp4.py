"""Writing a film as H.264 that browsers play, with the ffmpeg that imageio-ffmpeg brings.

`FilmSink` draws each frame, as an array of indices into one table of colours. This file turns those
into RGB, and pipes them to ffmpeg. At the end it decodes the file, to check that no frame was lost.
"""

import math
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import imageio.v3 as iio
import imageio_ffmpeg
import numpy as np

from cellauto._core.box import Cells
from cellauto._outputs.render.film import FilmSink
from cellauto._outputs.sink import Take
from cellauto._support.errors import CellautoError, warn

# Nearly lossless quality, a named colour space, and the index at the start so that play can begin
# before the whole file has loaded.
_ENCODING = "-f mp4 -crf 15 -preset veryfast -colorspace smpte170m -movflags +faststart"
# What H.264's highest level, 6.2, allows, in square blocks of pixels.
_BLOCK_SIDE = 16
_MOST_BLOCKS_A_FRAME = 139_264
_MOST_BLOCKS_A_SECOND = 16_711_680
_ENCODER_STOPPED = (
    "the video encoder stopped before the end. The disk may be full or, if ffmpeg does not run "
    "here, IMAGEIO_FFMPEG_EXE can name another"
)


class Mp4Sink(FilmSink):
    """Pipes frames to ffmpeg, which starts at the first frame. Odd sides are padded by a pixel."""

    even_scale = True

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        if self.table.has_transparency:
            raise CellautoError("an MP4 cannot be transparent. Write a .webp or a .gif.")
        if any(side % 2 for side in self.options.frame or ()):
            raise CellautoError("an MP4 needs an even width and height. Change `size`.")
        self._writer: Any = None
        self._frames_written = 0

    def write(self, frame: Cells) -> None:
        padded = np.pad(frame, [(0, side % 2) for side in frame.shape])
        try:
            if self._writer is None:
                self._warn_if_unplayable(*padded.shape)
                self._writer = self._start_encoder()
                self._colours = self.table.colours[:, :3].copy()
            self._writer.append_data(self._colours.take(padded, axis=0))
        except (OSError, RuntimeError, IndexError):  # ffmpeg has died, is absent, or says nothing
            raise OSError(_ENCODER_STOPPED) from None
        self._frames_written += 1

    def _warn_if_unplayable(self, height: int, width: int) -> None:
        blocks = math.ceil(width / _BLOCK_SIDE) * math.ceil(height / _BLOCK_SIDE)
        too_large = blocks > _MOST_BLOCKS_A_FRAME
        if too_large or blocks * self.options.fps > _MOST_BLOCKS_A_SECOND:
            warn(
                f"{self.options.path} is {width}x{height} pixels at {self.options.fps:g} frames "
                "a second, which is past every H.264 level, so most players will refuse it. "
                f"Lower {'`scale` or `size`' if too_large else '`fps`'}."
            )

    def _start_encoder(self) -> Any:
        open_legacy: Any = iio.imopen  # its stubs leave out the legacy plugins' modes
        # The mode "wI" is for writing a series of images.
        file = open_legacy(self.take.path, "wI", plugin="FFMPEG", extension=".mp4")
        return file.legacy_get_writer(
            fps=self.options.fps,
            macro_block_size=1,  # or it resamples the frames, and blurs them
            quality=None,
            ffmpeg_log_level="quiet",
            output_params=_ENCODING.split(),
        )

    def finish(self) -> None:
        self._writer.close()
        # imageio ignores ffmpeg's exit status, so count the frames that reached the file.
        if _count_frames(self.take.path) != self._frames_written:
            raise OSError(_ENCODER_STOPPED)

    def close(self) -> None:
        if self._writer is not None:
            with suppress(OSError):
                self._writer.close()


def _count_frames(path: Path) -> int:
    """Count a video's frames by decoding it.

    imageio-ffmpeg has a counter, but it lets ffmpeg take our standard input as key presses.
    """
    # Decode the video to nowhere, and print progress lines such as "frame=120".
    counting = ["-map", "0:v:0", "-f", "null", "-progress", "pipe:1", "-"]
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-i", f"file:{path}", *counting]
    report = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    return max(map(int, re.findall(rb"(?m)^frame=([0-9]+)", report)), default=0)
