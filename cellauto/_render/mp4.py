"""H.264 that browsers play, from the ffmpeg that imageio-ffmpeg brings."""

from contextlib import suppress
from typing import Any

import imageio.v3 as iio
import imageio_ffmpeg
import numpy as np

from cellauto._core.box import Cells
from cellauto._render.film import FilmSink

_ENCODING = "-f mp4 -crf 15 -preset veryfast -colorspace smpte170m -movflags +faststart"
_STOPPED = (
    "the video encoder stopped before the end. The disk may be full or, if ffmpeg does not run "
    "here, IMAGEIO_FFMPEG_EXE can name another"
)


class Mp4Sink(FilmSink):
    _even_scale = True
    _writer: Any = None
    _written = 0

    def _write(self, frame: Cells, colours: Cells) -> None:
        even = np.pad(frame, [(0, side % 2) for side in frame.shape])
        try:
            if self._writer is None:
                self._writer = self._open()
            self._writer.append_data(colours.take(even, axis=0))
        except (OSError, RuntimeError, IndexError):  # ffmpeg has died, is absent, or says nothing
            raise OSError(_STOPPED) from None
        self._written += 1

    def _open(self) -> Any:
        open_legacy: Any = iio.imopen  # its stubs leave out the legacy plugins' modes
        file = open_legacy(self.take.path, "wI", plugin="FFMPEG", extension=".mp4")
        return file.legacy_get_writer(
            fps=self._options.fps,
            macro_block_size=1,  # or it resamples the frames, and blurs them
            quality=None,
            ffmpeg_log_level="quiet",
            output_params=_ENCODING.split(),
        )

    def finish(self) -> None:
        """imageio ignores ffmpeg's exit status, so count the frames that reached the file."""
        self._writer.close()
        try:
            frames, _ = imageio_ffmpeg.count_frames_and_secs(str(self.take.path))
        except (RuntimeError, OSError):
            frames = 0
        if frames != self._written:
            raise OSError(_STOPPED)

    def close(self) -> None:
        if self._writer is not None:
            with suppress(OSError):
                self._writer.close()
