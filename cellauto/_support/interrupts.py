"""Requests to stop: treating them all as Ctrl-C, and keeping them out of the middle of a step."""

# The same functions as in `signal`, without the enums, which cost more than a small world's step.
import _signal  # type: ignore[import-not-found]
import signal
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

_STOP_SIGNALS = [
    int(getattr(signal, name))
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]


class _TemporaryHandler:
    """Handles the stop signals inside a `with` block, where `replaces` accepts their handler."""

    def __init__(self, handler: Any, replaces: Callable[[object], bool]) -> None:
        self._handler = handler
        self._replaces = replaces

    def __enter__(self) -> None:
        self._originals: list[tuple[int, Any]] = []
        if threading.current_thread() is not threading.main_thread():  # which alone may do this
            return
        for number in _STOP_SIGNALS:
            if self._replaces(_signal.getsignal(number)):
                self._originals.append((number, _signal.signal(number, self._handler)))

    def __exit__(self, *_: object) -> None:
        for number, original in self._originals:
            _signal.signal(number, original)


def signals_as_interrupts() -> AbstractContextManager[None]:
    """Raise KeyboardInterrupt for any signal that would otherwise end the process on the spot."""
    return _TemporaryHandler(signal.default_int_handler, lambda handler: handler == signal.SIG_DFL)


class uninterrupted(_TemporaryHandler):  # noqa: N801 (it reads as a phrase after `with`)
    """A block that is never cut short. A request to stop is delivered after it."""

    def __init__(self) -> None:
        received: list[int] = []
        self._received = received
        super().__init__(lambda number, frame: received.append(number), replaces=callable)

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self._received:
            signal.raise_signal(self._received[0])
