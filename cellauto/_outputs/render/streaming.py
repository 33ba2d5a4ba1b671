"""What the GIF and WebP writers share: a stream of compressed frames, and a limit on their rate.

Both formats let a frame replace just one rectangle of the frame before. So `FrameStream` crops each
frame to the pixels that changed, compresses it on a pool of threads, and writes the results in
order. A frame is "pending" from when it is added until it is written.

Both formats store a frame's duration as a whole number of ticks. A tick is 1/100 of a second in a
GIF, and 1/1000 in a WebP.
"""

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

# Takes the pixels of a cropped frame, their box in the whole frame, and the frame's duration in
# ticks. Returns the bytes to write to the file.
Encoder = Callable[[Cells, Box, int], bytes]


class FrameStream:
    """Cuts each frame down to what has changed, encodes it on a thread, and writes it in turn."""

    def __init__(
        self,
        encode: Encoder,
        write: Callable[[bytes], object],
        ticks_per_frame: float,
        threads: int,
    ) -> None:
        """`ticks_per_frame` is how long each frame should be shown, and need not be whole."""
        self._encode = encode
        self._write = write
        self._ticks_per_frame = ticks_per_frame
        self._pool = ThreadPoolExecutor(min(threads, _MOST_THREADS))
        self._pending: deque[Future[bytes]] = deque()
        self._previous: Cells | None = None
        self.count = 0  # of the frames added

    def add(self, frame: Cells, whole: bool = False, alignment: int = 1) -> None:
        """Add a frame. Unless `whole`, only the box that has changed is written.

        That box's x and y are multiples of `alignment`.
        """
        height, width = frame.shape
        whole_frame = Box(0, 0, width, height)
        if whole or self._previous is None:
            part = whole_frame
        else:
            part = _bounding_box_of_changes(frame != self._previous, alignment)
        # Rounding the running time, and not each delay, keeps the rate right on average.
        start_tick = round(self.count * self._ticks_per_frame)
        end_tick = round((self.count + 1) * self._ticks_per_frame)
        delay = end_tick - start_tick
        pixels = frame[part.within(whole_frame)]
        self._pending.append(self._pool.submit(self._encode, pixels, part, delay))
        self._previous = frame
        self.count += 1
        self.flush(max_pending=min(_MOST_PENDING_FRAMES, _MOST_PENDING_PIXELS // frame.size))

    def flush(self, max_pending: int = 0) -> None:
        """Wait for the oldest frames and write them, until at most `max_pending` are left."""
        while len(self._pending) > max_pending:
            self._write(self._pending.popleft().result())

    def close(self) -> None:
        """Stop the threads, and drop any frames that are pending."""
        self._pool.shutdown(cancel_futures=True)


def _bounding_box_of_changes(changed: Cells, alignment: int) -> Box:
    """The bounding box of the true pixels of a mask, with x and y rounded down to `alignment`.

    If no pixel changed, it is the top-left pixel alone, since neither format allows an empty frame.
    """
    rows = np.flatnonzero(changed.any(axis=1)).tolist() or [0]
    columns = np.flatnonzero(changed.any(axis=0)).tolist() or [0]
    left = columns[0] // alignment * alignment
    top = rows[0] // alignment * alignment
    return Box(left, top, columns[-1] + 1 - left, rows[-1] + 1 - top)


def playable_fps(fps: float, max_fps: int, format_name: str) -> float:
    """The frame rate to write: the one asked for, or else `max_fps`, with a warning.

    Browsers show a frame of 10 ms or less for 100 ms, so a faster film would crawl.
    """
    if fps > max_fps:
        warn(
            f"Browsers play a {format_name} at {max_fps} frames a second at most, so this one "
            "runs at that. Raise `every` to go faster, or write an MP4."
        )
    return min(fps, max_fps)
