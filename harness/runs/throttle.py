"""When to send: backoff after a fault, and fewer calls in flight under a rate limit."""

import random
import threading
import time

from ..providers.base import FatalError, TransientError
from ..providers.keys import without_keys

ATTEMPTS = 6
# Rate limits are mostly counted by the minute, so these attempts must span more than one.
RATE_LIMITED_ATTEMPTS = 10
FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 30.0
LONGEST_RETRY_AFTER = 900.0


def retry_delay(error: TransientError, attempt: int) -> float | None:
    """Seconds to wait after a failed attempt (the first is 1), or None to give up on the call."""
    if error.retry_after is not None and error.retry_after > LONGEST_RETRY_AFTER:
        raise FatalError(
            f"The provider asks for a wait of {error.retry_after / 60:,.0f} minutes "
            f"({without_keys(str(error))}). Run the same command after that."
        )
    if attempt >= (RATE_LIMITED_ATTEMPTS if error.rate_limited else ATTEMPTS):
        return None
    backoff = min(FIRST_BACKOFF * 2 ** (attempt - 1), LONGEST_BACKOFF) * random.uniform(0.75, 1.25)
    return max(backoff, error.retry_after or 0.0)


class Throttle:
    """A rate limit halves the calls in flight, and each round of successes adds one back."""

    def __init__(self, ceiling: int) -> None:
        self.limit = float(ceiling)
        self._ceiling = ceiling
        self._active = 0
        self._halved_at = self._resume_at = 0.0
        self._closed = False
        self._changed = threading.Condition()

    def enter(self) -> float | None:
        """Wait for a turn and return its start time; None once closed."""
        with self._changed:
            while not self._closed:
                pause = self._resume_at - time.monotonic()
                if pause <= 0 and self._active < int(self.limit):
                    self._active += 1
                    return time.monotonic()
                self._changed.wait(pause if pause > 0 else None)
            return None

    def leave(self, started: float, error: TransientError | None) -> None:
        with self._changed:
            self._active -= 1
            if error is None:
                self.limit = min(self._ceiling, self.limit + 1 / self.limit)
            elif error.rate_limited:
                now = time.monotonic()
                # Retry-After is about the account, so every call waits.
                self._resume_at = max(self._resume_at, now + min(error.retry_after or 0, LONGEST_RETRY_AFTER))
                # Calls that were already in flight report the same limit: halve once for them all.
                if started >= self._halved_at:
                    self.limit, self._halved_at = max(1.0, self.limit / 2), now
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
