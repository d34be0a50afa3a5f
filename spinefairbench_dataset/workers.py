"""Decoding on every core, with only a few images in memory at once."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 16
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def in_workers(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[tuple[Job, Result | None]]:
    """Yield each job with its result, in order. None is a job that killed its process.

    Processes, because the JPEG 2000 decoder holds the interpreter's lock and a C decoder can abort on a
    damaged file. loky starts them safely from a script with no `__main__` guard, or from a notebook.
    """
    import loky

    count = min(loky.cpu_count(), MAX_WORKERS)
    waiting = deque(jobs)
    running: deque[tuple[Job, Future[Result]]] = deque()
    # After a crash, the jobs that were under way run one at a time, to find the one to blame.
    suspects = 0
    while waiting:
        pool = loky.ProcessPoolExecutor(
            count, env=_ONE_THREAD, initializer=_end_with, initargs=(os.getpid(),)
        )
        try:
            while waiting or running:
                while waiting and len(running) < (1 if suspects else 4 * count):
                    future = pool.submit(work, waiting[0])
                    running.append((waiting.popleft(), future))
                result = running[0][1].result()
                suspects = max(suspects - 1, 0)
                yield running.popleft()[0], result
        except loky.BrokenProcessPool:
            if len(running) == 1:
                yield running.popleft()[0], None
            elif not running:
                raise
            suspects = len(running)
            waiting.extendleft(job for job, _ in reversed(running))
            running.clear()
        finally:
            pool.shutdown(kill_workers=True)


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers, and they would wait for work for ever."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    # On Windows a worker's parent is a launcher, and its id outlives it.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
