"""One request and its reply over HTTP, within a deadline. A client's own timeouts restart at every byte."""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from spinefairbench_dataset.errors import require

from .base import TransientError
from .hosts import is_loopback
from .messages import Completion

MAX_REPLY_BYTES = 64 * 2**20


class Exchange(threading.Thread):
    """Makes a call in a thread that can be left behind, and keeps the raw response that the SDK got."""

    def __init__(self, ask: Callable[[], Completion], seconds: float) -> None:
        super().__init__(daemon=True)
        self.response: Any = None
        self._ask, self._seconds = ask, seconds
        self._deadline = time.monotonic() + seconds
        self._result: Completion | Exception | None = None

    def run(self) -> None:
        try:
            self._result = self._ask()
        except Exception as error:
            self._result = error

    def result(self) -> Completion | Exception:
        self.start()
        self.join(self._seconds)
        if self._result is None:
            raise self._too_late()
        return self._result

    def bounded(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        size = 0
        for chunk in chunks:
            if time.monotonic() > self._deadline:
                raise self._too_late()
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise TransientError(f"the reply is over {MAX_REPLY_BYTES >> 20} MiB", may_be_billed=True)
            yield chunk

    def _too_late(self) -> TransientError:
        cure = "For a slow server, add --model-option timeout=SECONDS"
        return TransientError(f"no whole reply within {self._seconds:g} s. {cure}", may_be_billed=True)


def http_client(url: str, seconds: float) -> Any:
    httpx = require("httpx2", "api")

    class BoundedStream(httpx.SyncByteStream):  # type: ignore[name-defined]
        def __init__(self, stream: Any, exchange: Exchange) -> None:
            self._chunks, self.close = exchange.bounded(iter(stream)), stream.close

        def __iter__(self) -> Iterator[bytes]:
            return self._chunks

    def watch(response: Any) -> None:
        if isinstance(exchange := threading.current_thread(), Exchange):
            response.stream = BoundedStream(response.stream, exchange)
            response.read()
            exchange.response = response

    # An image must reach the address that the data terms were checked for: so no redirects, and no
    # proxy in front of this machine.
    return httpx.Client(
        timeout=httpx.Timeout(seconds, connect=20),
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
        follow_redirects=False,
        trust_env=not is_loopback(url),
        event_hooks={"response": [watch]},
    )
