"""Requests to stop: treating them all as Ctrl-C, and keeping them out of the middle of a step."""

# The same functions as in `signal`, without the enums, which cost more than a small world's step.
import _signal  # type: ignore[import-not-found]
import signal
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

_STOPS = [
    int(getattr(signal, name))
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]


class _Handling:
    def __init__(self, handler: Any, replaces: Callable[[object], bool]) -> None:
        self._handler, self._replaces = handler, replaces

    def __enter__(self) -> None:
        on_main = threading.current_thread() is threading.main_thread()  # no other may set handlers
        numbers = [n for n in _STOPS if self._replaces(_signal.getsignal(n))] if on_main else []
        self._earlier = [(number, _signal.signal(number, self._handler)) for number in numbers]

    def __exit__(self, *_: object) -> None:
        for number, original in self._earlier:
            _signal.signal(number, original)


def signals_as_interrupts() -> AbstractContextManager[None]:
    """Raise KeyboardInterrupt for any signal that would otherwise end the process on the spot."""
    return _Handling(signal.default_int_handler, lambda handler: handler == signal.SIG_DFL)


class uninterrupted(_Handling):  # noqa: N801 (it reads as a phrase after `with`)
    """Deliver a request to stop after the block rather than inside it."""

    def __init__(self) -> None:
        held: list[int] = []
        self._held = held
        super().__init__(lambda number, frame: held.append(number), callable)

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self._held:
            signal.raise_signal(self._held[0])
