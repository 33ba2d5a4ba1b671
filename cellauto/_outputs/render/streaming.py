"""What GIF and WebP share: a stream of compressed frames, and a limit on their rate."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._support.errors import warn

_MOST_THREADS = 4
# How much may be waiting to be compressed, which bounds the memory that a film takes.
_MOST_PENDING_PIXELS = 2**23
_MOST_PENDING_FRAMES = 32

Encoder = Callable[[Cells, Box, int], bytes]  # given a part of a frame, its place and its delay


class FrameStream:
    """Cuts each frame down to what has changed, encodes it on a thread, and writes it in turn."""

    def __init__(
        self, encode: Encoder, write: Callable[[bytes], object], ticks: float, threads: int
    ) -> None:
        """A frame lasts so many `ticks`, which are the format's unit of time."""
        self._encode = encode
        self._write = write
        self._ticks = ticks
        self._pool = ThreadPoolExecutor(min(threads, _MOST_THREADS))
        self._pending: deque[Future[bytes]] = deque()
        self._previous: Cells | None = None
        self.count = 0  # of the frames added

    def add(self, frame: Cells, whole: bool = False, alignment: int = 1) -> None:
        """Add a frame. Unless `whole`, only the box that has changed is written.

        That box's x and y are multiples of `alignment`.
        """
        height, width = frame.shape
        everything = Box(0, 0, width, height)
        if whole or self._previous is None:
            part = everything
        else:
            part = _box_round(frame != self._previous, alignment)
        # Rounding the running time, and not each delay, keeps the rate right on average.
        delay = round((self.count + 1) * self._ticks) - round(self.count * self._ticks)
        pixels = frame[part.within(everything)]
        self._pending.append(self._pool.submit(self._encode, pixels, part, delay))
        self._previous = frame
        self.count += 1
        self.flush(leaving=min(_MOST_PENDING_FRAMES, _MOST_PENDING_PIXELS // frame.size))

    def flush(self, leaving: int = 0) -> None:
        """Wait for the oldest frames and write them, until only so many are pending."""
        while len(self._pending) > leaving:
            self._write(self._pending.popleft().result())

    def close(self) -> None:
        """Stop the threads, and drop any frames that are pending."""
        self._pool.shutdown(cancel_futures=True)


def _box_round(changed: Cells, alignment: int) -> Box:
    """The box round the changed pixels, or one pixel if there are none: no frame may be empty."""
    rows = np.flatnonzero(changed.any(axis=1)).tolist() or [0]
    columns = np.flatnonzero(changed.any(axis=0)).tolist() or [0]
    left = columns[0] // alignment * alignment
    top = rows[0] // alignment * alignment
    return Box(left, top, columns[-1] + 1 - left, rows[-1] + 1 - top)


def playable_fps(fps: float, fastest: int, format_name: str) -> float:
    """The frame rate to write: the one asked for, or the format's fastest, with a warning.

    Browsers show a frame of 10 ms or less for 100 ms, so a faster film would crawl.
    """
    if fps > fastest:
        warn(
            f"Browsers play a {format_name} at {fastest} frames a second at most, so this one "
            "runs at that. Raise `every` to go faster, or write an MP4."
        )
    return min(fps, fastest)
