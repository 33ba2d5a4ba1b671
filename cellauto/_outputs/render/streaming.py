"""What GIF and WebP share: frames cut down to what has changed, and compressed on other threads."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from cellauto._core.box import Box, Cells

_PIXELS_IN_FLIGHT, _FRAMES_IN_FLIGHT = 2**23, 32

Encoder = Callable[[Cells, Box, int], bytes]  # given a part of a frame, its place and its delay


class FrameStream:
    def __init__(
        self, encode: Encoder, write: Callable[[bytes], object], ticks: float, threads: int
    ) -> None:
        """A frame lasts so many `ticks`, the format's unit of time."""
        self._encode, self._write, self._ticks = encode, write, ticks
        self._compressors = ThreadPoolExecutor(min(threads, 4))
        self._waiting: deque[Future[bytes]] = deque()
        self._previous: Cells | None = None
        self.count = 0

    def add(self, frame: Cells, whole: bool = False, step: int = 1) -> None:
        """A part's corner is a multiple of `step`."""
        part = everything = Box(0, 0, *frame.shape[::-1])
        if self._previous is not None and not whole:
            differs = frame != self._previous
            rows, columns = (
                np.flatnonzero(differs.any(axis=axis)).tolist() or [0] for axis in (1, 0)
            )
            left, top = columns[0] // step * step, rows[0] // step * step
            part = Box(left, top, columns[-1] + 1 - left, rows[-1] + 1 - top)
        # Rounding the running time keeps the rate right on average.
        start, end = (round(n * self._ticks) for n in (self.count, self.count + 1))
        changed = frame[part.within(everything)]
        self._waiting.append(self._compressors.submit(self._encode, changed, part, end - start))
        self._previous, self.count = frame, self.count + 1
        self.flush(min(_FRAMES_IN_FLIGHT, _PIXELS_IN_FLIGHT // frame.size))

    def flush(self, leaving: int = 0) -> None:
        while len(self._waiting) > leaving:
            self._write(self._waiting.popleft().result())

    def close(self) -> None:
        self._compressors.shutdown(cancel_futures=True)
