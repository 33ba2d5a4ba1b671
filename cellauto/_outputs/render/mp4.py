"""H.264 that browsers play, from the ffmpeg that imageio-ffmpeg brings."""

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

_ENCODING = "-f mp4 -crf 15 -preset veryfast -colorspace smpte170m -movflags +faststart"
# What H.264's highest level, 6.2, allows, in blocks of 16x16 pixels.
_MOST_A_FRAME, _MOST_A_SECOND = 139_264, 16_711_680
_STOPPED = (
    "the video encoder stopped before the end. The disk may be full or, if ffmpeg does not run "
    "here, IMAGEIO_FFMPEG_EXE can name another"
)


class Mp4Sink(FilmSink):
    even_scale = True
    _writer: Any = None
    _written = 0

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        if (self.table.colours[:, 3] < 255).any():
            raise CellautoError("an MP4 cannot be transparent. Write a .webp or a .gif.")
        if any(side % 2 for side in self.options.frame or ()):
            raise CellautoError("an MP4 needs an even width and height. Change `size`.")

    def write(self, frame: Cells) -> None:
        even = np.pad(frame, [(0, side % 2) for side in frame.shape])
        try:
            if self._writer is None:
                self._check_level(*even.shape)
                self._writer, self._colours = self._open(), self.table.colours[:, :3].copy()
            self._writer.append_data(self._colours.take(even, axis=0))
        except (OSError, RuntimeError, IndexError):  # ffmpeg has died, is absent, or says nothing
            raise OSError(_STOPPED) from None
        self._written += 1

    def _check_level(self, height: int, width: int) -> None:
        blocks = math.ceil(width / 16) * math.ceil(height / 16)
        if blocks > _MOST_A_FRAME or blocks * self.options.fps > _MOST_A_SECOND:
            warn(
                f"{self.options.path} is {width}x{height} pixels at {self.options.fps:g} frames "
                "a second, which is past every H.264 level, so most players will refuse it. "
                f"Lower {'`scale` or `size`' if blocks > _MOST_A_FRAME else '`fps`'}."
            )

    def _open(self) -> Any:
        open_legacy: Any = iio.imopen  # its stubs leave out the legacy plugins' modes
        file = open_legacy(self.take.path, "wI", plugin="FFMPEG", extension=".mp4")
        return file.legacy_get_writer(
            fps=self.options.fps,
            macro_block_size=1,  # or it resamples the frames, and blurs them
            quality=None,
            ffmpeg_log_level="quiet",
            output_params=_ENCODING.split(),
        )

    def finish(self) -> None:
        """imageio ignores ffmpeg's exit status, so count the frames that reached the file."""
        self._writer.close()
        if _frames_in(self.take.path) != self._written:
            raise OSError(_STOPPED)

    def close(self) -> None:
        if self._writer is not None:
            with suppress(OSError):
                self._writer.close()


def _frames_in(path: Path) -> int:
    """imageio-ffmpeg's own counter lets ffmpeg read our standard input, and obey it."""
    counting = ["-map", "0:v:0", "-f", "null", "-progress", "pipe:1", "-"]
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-i", f"file:{path}", *counting]
    report = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    return max(map(int, re.findall(rb"(?m)^frame=([0-9]+)", report)), default=0)
