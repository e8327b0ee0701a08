"""Worker processes, one for each core, that end with the command."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from kifu._errors import SetupError

T = TypeVar("T")

MOST_JOBS = 61
"""Windows can wait on no more."""


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_JOBS)


class _Pool(ProcessPoolExecutor):
    def submit(self, work: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if sys.platform == "win32":
            return super().submit(work, *args, **kwargs)
        # A worker inherits the mask, so Ctrl-C reaches only the command, even while it starts.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().submit(work, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def worker_pool(
    jobs: int, prepare: Callable[[], None] | None = None
) -> Iterator[ProcessPoolExecutor]:
    """A process starts only when there is work for it, and then calls `prepare`."""
    # Forking is unsafe once a progress bar or a log has started a thread.
    pool = _Pool(jobs, multiprocessing.get_context("spawn"), _start_worker, (prepare,))
    try:
        yield pool
    except BrokenExecutor:
        raise SetupError(
            "A worker process died, perhaps for want of memory. Try again with --jobs 1."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(prepare: Callable[[], None] | None) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    if prepare:
        prepare()
