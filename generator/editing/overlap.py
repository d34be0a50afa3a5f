"""Read and write on other threads, so that the device never waits for a PNG."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Read = TypeVar("Read")
Edited = TypeVar("Edited")


def overlap(
    items: Iterable[Item],
    read: Callable[[Item], Read],
    edit: Callable[[Iterator[Read]], Iterator[Edited]],
    write: Callable[[Edited], object],
    *,
    threads: int,
    backlog: int,
) -> None:
    """`edit` runs on this thread. At most `backlog` items wait on each side of it, which bounds the memory.

    If `edit` fails or is interrupted, what it has finished is still written.
    """
    # Two pools, so that a read never queues behind the slower writes.
    with ThreadPoolExecutor(threads) as readers, ThreadPoolExecutor(threads) as writers:
        writing: deque[Future[object]] = deque()
        for edited in edit(_ahead((readers.submit(read, item) for item in items), backlog)):
            writing.append(writers.submit(write, edited))
            while writing and (len(writing) > backlog or writing[0].done()):
                writing.popleft().result()
        for future in writing:
            future.result()


def _ahead(futures: Iterator[Future[Read]], count: int) -> Iterator[Read]:
    started = deque(islice(futures, count))
    while started:
        started.extend(islice(futures, 1))
        yield started.popleft().result()
