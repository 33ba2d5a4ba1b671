"""The type of the callback through which slow work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # the task, how much is done, and how much there is


def silent(task: str, done: int, total: int) -> None:
    """The `Progress` that reports nothing."""
