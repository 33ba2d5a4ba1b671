"""Running tasks on this machine's cores or on a Dask cluster, with their results in order.

`parallel_map` is the entry point, and picks threads, processes or a cluster. Each keeps only a few
tasks under way at a time, so tasks may be generated lazily and results do not pile up.
"""

import itertools
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from cellauto._support.errors import CellautoError, RunError, warn, whole_number
from cellauto._support.threads import usable_cores
from cellauto._version import __version__

Task = TypeVar("Task")
Result = TypeVar("Result")

GO_ON = "Run the same command to go on from where it stopped."
_MOST_WORKERS = 1024
_SECONDS_TO_START_WORKERS = 0.3  # by default, a job runs in this process for so long first
_IDLE_SECONDS = 60  # after which a worker process ends
_TASKS_PER_WORKER = 3  # under way at once, so that no worker waits
_CONNECTION_SECONDS = 15
_SECONDS_BEFORE_ASKING = 2  # whether a cluster has any workers


def parallel_map(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    workers: int | None = None,
    scheduler: str | None = None,
    threads: bool = False,
) -> Generator[Result, None, None]:
    """Do some tasks on several workers, and yield their results in order.

    The workers are processes, by default one a core, or those of the Dask `scheduler` at that
    address. With `threads` they are threads, which start at once, and suit brief tasks that spend
    their time in a kernel. `work` must be pure, since a lost task may be run again.
    """
    if scheduler:
        return _on_cluster(work, tasks, scheduler)
    count = (
        usable_cores() if workers is None else whole_number(workers, "workers", 1, _MOST_WORKERS)
    )
    if threads:
        return _on_threads(work, iter(tasks), count)
    seconds_before_workers = _SECONDS_TO_START_WORKERS if workers is None else 0
    return _on_processes(work, iter(tasks), count, seconds_before_workers)


def _in_order(
    submit: Callable[[Task], Callable[[], Result]],
    tasks: Iterable[Task],
    max_running_tasks: Callable[[], int],
) -> Iterator[Result]:
    """Keep some tasks under way. `submit` starts one, and gives a function that waits for it."""
    running: deque[Callable[[], Result]] = deque()
    for task in tasks:
        running.append(submit(task))
        while running and len(running) >= max_running_tasks():
            yield running.popleft()()  # waits for the oldest task
    while running:
        yield running.popleft()()


def _on_pool(
    pool: Executor, work: Callable[[Task], Result], tasks: Iterable[Task], count: int
) -> Iterator[Result]:
    return _in_order(
        lambda task: pool.submit(work, task).result, tasks, lambda: _TASKS_PER_WORKER * count
    )


def _on_threads(
    work: Callable[[Task], Result], tasks: Iterator[Task], count: int
) -> Generator[Result, None, None]:
    # The first task runs on this thread, so that Ctrl-C can stop a kernel's compiling.
    yield from map(work, itertools.islice(tasks, 1))
    pool = ThreadPoolExecutor(count)
    try:
        yield from _on_pool(pool, work, tasks, count)
    finally:
        pool.shutdown(cancel_futures=True)


def _on_processes(
    work: Callable[[Task], Result], tasks: Iterator[Task], count: int, seconds_before_workers: float
) -> Generator[Result, None, None]:
    # The first tasks run here, so that kernels are compiled once and tiny jobs start no workers.
    deadline = time.monotonic() + seconds_before_workers
    for task in tasks:
        yield work(task)
        if count > 1 and time.monotonic() >= deadline:
            break
    # Peek at the next task, so as to start no workers if there is none.
    next_tasks = list(itertools.islice(tasks, 1))
    if not next_tasks:
        return
    tasks = itertools.chain(next_tasks, tasks)
    if not _can_use_processes(work):
        yield from map(work, tasks)
        return
    import loky  # whose workers, unlike Python's own, do not run the user's script again

    pool = loky.ProcessPoolExecutor(
        count, initializer=_end_with_parent, initargs=[os.getpid()], timeout=_IDLE_SECONDS
    )
    try:
        yield from _on_pool(pool, work, tasks, count)
    except BrokenExecutor:
        raise RunError(f"a worker process died, perhaps for lack of memory. {GO_ON}") from None
    finally:
        pool.shutdown(kill_workers=True)


def _can_use_processes(work: Callable[..., Any]) -> bool:
    import multiprocessing

    # A daemon, such as a worker of `multiprocessing.Pool`, may start no processes.
    if multiprocessing.current_process().daemon:
        return False
    try:
        _pickled(work)
    except CellautoError as error:
        warn(f"One process does all the work, because {error}")
        return False
    return True


def _pickled(work: Callable[..., Any]) -> bytes:
    import cloudpickle  # which takes lambdas too

    try:
        return bytes(cloudpickle.dumps(work))
    except Exception as error:
        raise CellautoError(
            f"a function cannot be sent to other processes ({error}). "
            "Keep open files, locks and the like out of it."
        ) from None


def _end_with_parent(parent: int) -> None:
    """Make a worker ignore Ctrl-C, and exit as soon as its parent is gone, even if killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(
    work: Callable[[Task], Result], tasks: Iterable[Task], address: str
) -> Generator[Result, None, None]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise CellautoError(
            "--scheduler needs Dask, the cluster extra. Run: pip install distributed"
        ) from None
    try:
        client = Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CellautoError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    run_pickled = _remote_runner()

    def submit(task: Task) -> Callable[[], Result]:
        future = client.submit(run_pickled, __version__, _pickled(partial(work, task)), pure=False)
        return partial(_wait_for_cluster, future, client)

    def max_running_tasks() -> int:
        threads: int = sum(client.nthreads().values())  # workers may come and go
        return 4 * (threads + 1)

    with client:
        try:
            yield from _in_order(submit, tasks, max_running_tasks)
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            raise RunError(f"the cluster failed: {error}. {GO_ON}") from None


def _remote_runner() -> Callable[[str, bytes], tuple[str | None, bytes]]:
    """The function that a Dask worker runs. It gives the worker's version, and a pickled result.

    An inner function is pickled whole, not by name, so the scheduler needs no cellauto.
    """

    def run_pickled(version: str, call: bytes) -> tuple[str | None, bytes]:
        try:
            import cellauto._version
        except ImportError:
            return None, b""
        if cellauto.__version__ != version:
            return cellauto.__version__, b""
        return version, pickle.dumps(pickle.loads(call)())

    return run_pickled


def _wait_for_cluster(future: Any, client: Any) -> Any:
    has_warned = False
    while True:
        try:
            version, result = future.result(timeout=_SECONDS_BEFORE_ASKING)
            break
        except TimeoutError:
            if not has_warned and not client.nthreads():
                has_warned = True
                warn(
                    f"the Dask scheduler has no workers, so this waits. Start one with "
                    f"`dask worker {client.scheduler.address}`, or press Ctrl-C."
                )
    if version != __version__:
        installed = f"cellauto {version}" if version else "no cellauto"
        raise RunError(
            f"a Dask worker has {installed}, and this is version {__version__}. "
            f"Install the same version on every worker. {GO_ON}"
        )
    return pickle.loads(result)
