"""What an HTTP error means for a run: try again, stop, count a refusal, or fail the one call."""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal

Kind = Literal["blocked", "quota", "key", "model", "rate_limit", "transient", "call"]

_BLOCKED = re.compile(r"content_filter|content_policy_violation|invalid_prompt|content filtering policy")
# Not the words "exceeded your current quota": Google says those of a limit that passes within a minute.
_QUOTA = re.compile(
    r"insufficient_quota|billing_(hard_limit|not_active|error)|credit balance|API usage limits|"
    r"spend(ing)?[ _](cap|limit)|PerDay|limit: 0\b"
)
_KEY = re.compile(r"API_KEY_INVALID|API key not valid|invalid_api_key")
_MODEL = re.compile(r"model_not_found|DeploymentNotFound|invalid model|pinned to", re.IGNORECASE)
_UNSUPPORTED = re.compile(
    r"unsupported|not support|deprecated|unrecognized|unknown (parameter|field|name)|unexpected|"
    r"not (permitted|allowed|enabled)|may only be|unavailable",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Failure:
    """An error reply. `detail` is its whole body, as text."""

    status: int
    detail: str
    retry_after: float | None = None
    request_id: str | None = None

    @property
    def kind(self) -> Kind:
        if self.status in (408, 409) or self.status >= 500:
            return "rate_limit" if self.status == 529 else "transient"
        if self.status != 429 and _BLOCKED.search(self.detail):
            return "blocked"
        if self.status == 402 or _QUOTA.search(self.detail):
            return "quota"
        if self.status == 429:
            return "rate_limit"
        if self.status in (404, 405) or self.status < 400 or _MODEL.search(self.detail):
            return "model"
        if self.status in (401, 403) or _KEY.search(self.detail):
            return "key"
        return "call"

    def rejects(self, setting: str) -> bool:
        """Whether the model takes no such setting, as opposed to finding its value out of range."""
        return self.names(setting) and bool(_UNSUPPORTED.search(self.detail))

    def names(self, setting: str) -> bool:
        return setting in self.detail.lower() and self.status in (400, 403, 422)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from a header in milliseconds, seconds or as a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0.0)
        except (KeyError, ValueError):
            continue
    try:
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0.0)
    except (KeyError, ValueError):
        return None
