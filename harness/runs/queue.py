"""The order in which pending calls go out, with their images made ready ahead of them."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

from .calls import Picture
from .layout import PlannedCall
from .pictures import Encoded, encode_picture
from .session import Prepared, RequestMaker

_LOOKAHEAD = 48
_ENCODERS = 2
# No API caches a shorter prefix.
SHORTEST_CACHED = 1024


class CallQueue:
    """In the plan's order, but for one thing. Calls that arrive together all miss a prefix cache, so
    where one pays (`caching`), an image's first call goes ahead and the others wait for its reply.
    """

    def __init__(
        self, pending: Iterator[PlannedCall], maker: RequestMaker, in_flight: int, caching: bool
    ) -> None:
        self._pending, self._maker, self._caching = pending, maker, caching
        self._window = _LOOKAHEAD + in_flight * (2 if caching else 1)
        self._ahead: deque[PlannedCall] = deque()
        self._uses: Counter[Picture] = Counter()
        self._images: dict[Picture, Future[Encoded]] = {}
        self._leading: set[Picture] = set()
        self._cached: set[Picture] = set()
        self._changed = threading.Condition()
        self._encoders = ThreadPoolExecutor(_ENCODERS)

    def take(self) -> tuple[Prepared, Callable[[], None]] | None:
        """The next call, and what to call when it has ended. For one thread at a time."""
        self._look_ahead()
        if not self._ahead:
            return None
        with self._changed:
            while not (call := next((c for c in self._ahead if c.picture not in self._leading), None)):
                self._changed.wait()
        self._ahead.remove(call)
        if not (picture := call.picture):
            return self._maker.prepared(call, None), _nothing
        image = self._images[picture].result()
        self._uses[picture] -= 1
        follows = picture in self._cached
        leads = not follows and self._uses[picture] > 0 and self._is_worth_caching(call, image)
        if leads:
            self._cached.add(picture)
            self._leading.add(picture)
        if not self._uses[picture]:
            del self._uses[picture], self._images[picture]
            self._cached.discard(picture)
        prepared = self._maker.prepared(call, image, cache_image=leads or follows)
        return prepared, (lambda: self._let_follow(picture)) if leads else _nothing

    def close(self) -> None:
        self._encoders.shutdown(wait=False, cancel_futures=True)

    def _is_worth_caching(self, call: PlannedCall, image: Encoded) -> bool:
        return self._caching and self._maker.prefix_tokens(call, image) >= SHORTEST_CACHED

    def _look_ahead(self) -> None:
        for call in islice(self._pending, self._window - len(self._ahead)):
            self._ahead.append(call)
            if picture := call.picture:
                self._uses[picture] += 1
                if picture not in self._images:
                    self._images[picture] = self._encoders.submit(
                        encode_picture, picture, self._maker.max_side
                    )

    def _let_follow(self, picture: Picture) -> None:
        with self._changed:
            self._leading.discard(picture)
            self._changed.notify_all()


def _nothing() -> None:
    pass
