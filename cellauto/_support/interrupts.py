"""Requests to stop: treating them all as Ctrl-C, and keeping them out of the middle of a step.

Both are `with` blocks that swap the process's signal handlers for a while. `signals_as_interrupts`
makes SIGTERM and the like raise KeyboardInterrupt, so that clean-up code runs. `uninterrupted`
notes any such signal, and raises it again when the block ends.
"""

# `_signal` has the same functions as `signal`, but does not convert their results to enums. That
# conversion takes longer than a step of a small world.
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
    """Installs a handler for the stop signals inside a `with` block.

    `replaces` is given each signal's present handler, and says whether to replace it.
    """

    def __init__(self, handler: Any, replaces: Callable[[object], bool]) -> None:
        self._handler = handler
        self._replaces = replaces

    def __enter__(self) -> None:
        self._originals: list[tuple[int, Any]] = []
        if threading.current_thread() is not threading.main_thread():
            return  # only the main thread may set handlers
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
        # Only a handler that is a Python function is replaced, not SIG_DFL or SIG_IGN.
        super().__init__(lambda number, frame: received.append(number), replaces=callable)

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self._received:
            signal.raise_signal(self._received[0])
