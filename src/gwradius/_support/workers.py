"""One way to run independent tasks: in turn, on threads, in processes or on a dask cluster."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from typing import Any, TypeVar

from gwradius.errors import GwradiusError, is_on_command_line, on_command_line, option

Task = TypeVar("Task")
Result = TypeVar("Result")

_QUEUED_PER_WORKER = 3
_FOR_LIFE = ExitStack()
"""What a worker process enters, and never leaves."""


def all_cores() -> int:
    """Give the cores that this process may use: what ``--jobs`` defaults to."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    on_crash: Callable[[Task], Result] | None = None,
) -> Iterator[Result]:
    """Yield ``function(task)`` in the order of `tasks`, which may be endless.

    Only a few tasks a worker are in flight, so memory does not grow with their number. A lost
    worker's tasks run again, so a task must be safe to repeat. One that keeps killing its
    worker gives ``on_crash(task)``, or else an error.
    """
    if scheduler is not None:
        yield from _in_order(_Cluster(scheduler), function, tasks, on_crash)
    elif jobs == 1:
        yield from map(function, tasks)
    else:
        yield from _in_order(_Processes(jobs), function, tasks, on_crash)


def run_threads(
    function: Callable[[Task], Result], tasks: Iterable[Task], *, jobs: int
) -> Iterator[Result]:
    """Do what `run_tasks` does on threads, for kernels that release the GIL."""
    yield from (
        map(function, tasks) if jobs == 1 else _in_order(_Threads(jobs), function, tasks, None)
    )


def _in_order(
    workers: Any,
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    on_crash: Callable[[Task], Result] | None,
) -> Iterator[Result]:
    pending: deque[tuple[Task, Any]] = deque()

    def oldest() -> Result:
        task, future = pending.popleft()
        try:
            result: Result = workers.result(future, function, task)
        except workers.crash as error:
            if on_crash is None:
                raise GwradiusError(
                    "A worker process keeps dying, perhaps for lack of memory. Finished work is "
                    f"kept: run the same again, with a lower {option('jobs')}."
                ) from error
            return on_crash(task)
        return result

    with closing(workers):
        for task in tasks:
            pending.append((task, workers.submit(function, task)))
            while len(pending) >= _QUEUED_PER_WORKER * workers.count():
                yield oldest()
        while pending:
            yield oldest()


class _Threads:
    crash = ()

    def __init__(self, jobs: int) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._jobs, self._pool = jobs, ThreadPoolExecutor(jobs)

    def count(self) -> int:
        return self._jobs

    def submit(self, function: Callable[[Any], Any], task: Any) -> Any:
        try:
            return self._pool.submit(function, task)
        except RuntimeError as error:  # No room for a thread's stack.
            raise MemoryError from error

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def result(self, future: Any, function: Callable[[Any], Any], task: Any) -> Any:
        return future.result()


class _Processes:
    def __init__(self, jobs: int) -> None:
        from concurrent.futures import BrokenExecutor

        self.crash, self._jobs, self._pool = BrokenExecutor, jobs, _pool(jobs)

    def count(self) -> int:
        return self._jobs

    def submit(self, function: Callable[[Any], Any], task: Any) -> Any:
        try:
            return self._pool.submit(function, task)
        except self.crash:
            self.close()
            self._pool = _pool(self._jobs)
            return self._pool.submit(function, task)

    def result(self, future: Any, function: Callable[[Any], Any], task: Any) -> Any:
        try:
            return future.result()
        except self.crash:
            # One death fails every task in flight. Alone, only the guilty one fails again.
            with _pool(1) as alone:
                return alone.submit(function, task).result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _pool(jobs: int) -> Any:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A forked child would inherit the locks of numba's and the progress bar's threads.
    settings = (gc.get_threshold(), is_on_command_line())
    return ProcessPoolExecutor(jobs, get_context("spawn"), _follow_parent, settings)


def _follow_parent(gc_threshold: tuple[int, int, int], as_flags: bool) -> None:
    """Take on the parent's settings, leave Ctrl-C to it, and end this worker if it is killed."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(*gc_threshold)
    if as_flags:
        _FOR_LIFE.enter_context(on_command_line())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()


class _Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError as error:
            raise GwradiusError(
                "--scheduler needs dask. Install it with: pip install 'dask[distributed]'"
            ) from error
        self.crash: type[Exception] = KilledWorker
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise GwradiusError(f"No dask scheduler answers at {address}: {error}") from error

    def count(self) -> int:
        return sum(self._client.nthreads().values()) or 1

    def submit(self, function: Callable[[Any], Any], task: Any) -> Any:
        return self._client.submit(function, task, pure=False)

    def result(self, future: Any, function: Callable[[Any], Any], task: Any) -> Any:
        return future.result()  # The scheduler does its own retrying.

    def close(self) -> None:
        self._client.close()


Advance = Callable[[float], None]
Progress = Callable[[str, float], AbstractContextManager[Advance]]
"""Takes a step's name and size, and yields the function that advances it."""


def silent(name: str, total: float) -> AbstractContextManager[Advance]:
    """Give the `Progress` that shows nothing."""
    return nullcontext(lambda steps: None)
