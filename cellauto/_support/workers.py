"""Running tasks in order on this machine's cores, or on a Dask cluster."""

import itertools
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from cellauto._support.errors import CellautoError, RunError, warn, whole_number
from cellauto._support.threads import usable_cores
from cellauto._version import __version__

Task = TypeVar("Task")
Result = TypeVar("Result")

_PATIENCE = 2  # seconds, before looking whether a cluster has any workers
_WORTH_SHARING = 0.3  # seconds; starting workers takes about as long
GO_ON = "Run the same command to go on from where it stopped."


def parallel_map(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    workers: int | None = None,
    scheduler: str | None = None,
    threads: bool = False,
) -> Generator[Result, None, None]:
    """The results, in order. `work` must be pure, since a lost task may be run again.

    `threads` start at once, and suit brief tasks that spend their time in a kernel.
    """
    if scheduler:
        return _on_cluster(work, tasks, scheduler)
    count = usable_cores() if workers is None else whole_number(workers, "workers", 1, 1024)
    if threads:
        return _on_threads(work, iter(tasks), count)
    return _on_cores(work, iter(tasks), count, _WORTH_SHARING * (workers is None))


def _on_threads(
    work: Callable[[Task], Result], tasks: Iterator[Task], count: int
) -> Generator[Result, None, None]:
    yield from map(work, itertools.islice(tasks, 1))  # so that Ctrl-C can stop a compile
    pool = ThreadPoolExecutor(count)
    try:
        yield from _in_order(lambda task: pool.submit(work, task).result, tasks, lambda: 3 * count)
    finally:
        pool.shutdown(cancel_futures=True)


def _on_cores(
    work: Callable[[Task], Result], tasks: Iterator[Task], count: int, seconds_alone: float
) -> Generator[Result, None, None]:
    # The first tasks run here, so that kernels are compiled once and tiny jobs start no workers.
    deadline = time.monotonic() + seconds_alone
    for task in tasks:
        yield work(task)
        if count > 1 and time.monotonic() >= deadline:
            break
    if not (waiting := list(itertools.islice(tasks, 1))):
        return
    tasks = itertools.chain(waiting, tasks)
    if _is_daemon():
        yield from map(work, tasks)
        return
    try:
        _parcel(work)
    except CellautoError as error:
        warn(f"One process does all the work, because {error}")
        yield from map(work, tasks)
        return
    import loky  # whose workers, unlike Python's own, do not run the user's script again

    pool = loky.ProcessPoolExecutor(count, initializer=_follow, initargs=[os.getpid()], timeout=60)
    try:
        yield from _in_order(lambda task: pool.submit(work, task).result, tasks, lambda: 3 * count)
    except BrokenExecutor:
        raise RunError(f"a worker process died, perhaps for lack of memory. {GO_ON}") from None
    finally:
        pool.shutdown(kill_workers=True)


def _is_daemon() -> bool:
    """Whether this process may start no others, as in a worker of `multiprocessing.Pool`."""
    import multiprocessing

    return multiprocessing.current_process().daemon


def _parcel(work: Callable[..., Any]) -> bytes:
    import cloudpickle  # which takes lambdas too

    try:
        return bytes(cloudpickle.dumps(work))
    except Exception as error:
        raise CellautoError(
            f"a function cannot be sent to other processes ({error}). "
            "Keep open files, locks and the like out of it."
        ) from None


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it does."""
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
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CellautoError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        errand = _errand()

        def submit(task: Task) -> Callable[[], Result]:
            parcel = _parcel(partial(work, task))
            return partial(_collect, client.submit(errand, __version__, parcel, pure=False), client)

        try:
            yield from _in_order(submit, tasks, lambda: 4 * sum(client.nthreads().values()) + 4)
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            raise RunError(f"the cluster failed: {error}. {GO_ON}") from None


def _errand() -> Callable[[str, bytes], tuple[str | None, bytes]]:
    """What a worker runs. An inner function travels by value, so a scheduler needs no cellauto."""

    def errand(version: str, parcel: bytes) -> tuple[str | None, bytes]:
        try:
            import cellauto._version
        except ImportError:
            return None, b""
        found = cellauto.__version__
        return found, pickle.dumps(pickle.loads(parcel)()) if found == version else b""

    return errand


def _collect(future: Any, client: Any) -> Any:
    told = False
    while True:
        try:
            found, parcel = future.result(timeout=_PATIENCE)
            break
        except TimeoutError:
            if not told and (told := not client.nthreads()):
                address = client.scheduler.address
                warn(
                    f"the Dask scheduler has no workers, so this waits. Start one with "
                    f"`dask worker {address}`, or press Ctrl-C."
                )
    if found != __version__:
        raise RunError(
            f"a Dask worker has {f'cellauto {found}' if found else 'no cellauto'}, and this "
            f"is version {__version__}. Install the same version on every worker. {GO_ON}"
        )
    return pickle.loads(parcel)


def _in_order(
    submit: Callable[[Task], Callable[[], Result]], tasks: Iterable[Task], room: Callable[[], int]
) -> Iterator[Result]:
    """`submit` starts a task, and gives what waits for its result."""
    running: deque[Callable[[], Result]] = deque()
    for task in tasks:
        running.append(submit(task))
        while running and len(running) >= room():
            yield running.popleft()()
    while running:
        yield running.popleft()()
