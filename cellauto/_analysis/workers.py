"""Running tasks in order on this machine's cores, or on a Dask cluster."""

import itertools
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from functools import partial
from typing import Any, TypeVar

from cellauto._errors import CellautoError, RunError

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_ON_WINDOWS = 61  # processes in a pool
_GO_ON = "Run the same command to go on from where it stopped."


def on_cores(
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: int
) -> Iterator[Result]:
    tasks = iter(tasks)
    # The first task runs here, so that kernels are compiled once and tiny sweeps start no workers.
    yield from map(work, tasks if workers == 1 else itertools.islice(tasks, 1))
    workers = min(workers, _MOST_ON_WINDOWS) if os.name == "nt" else workers
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield from _in_order(lambda task: pool.submit(work, task), tasks, lambda: 3 * workers)
    except BrokenExecutor:
        raise RunError(f"a worker process died, perhaps for lack of memory. {_GO_ON}") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch(parent: Any) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()


def on_cluster(
    work: Callable[[Task], Result], tasks: Iterable[Task], address: str
) -> Iterator[Result]:
    """Dask reruns the tasks of a worker that dies. They are pure, so that is harmless."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise CellautoError(
            "--scheduler needs Dask, the cluster extra. Run: pip install distributed"
        ) from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CellautoError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            submit = partial(client.submit, work, pure=False)
            yield from _in_order(submit, tasks, lambda: 4 * sum(client.nthreads().values()) + 4)
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            raise RunError(
                f"the cluster failed: {error}. Every worker needs cellauto. {_GO_ON}"
            ) from None


def _in_order(
    submit: Callable[[Task], Any], tasks: Iterable[Task], room: Callable[[], int]
) -> Iterator[Any]:
    running: deque[Any] = deque()
    for task in tasks:
        running.append(submit(task))
        while len(running) >= room():
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
