"""What an HTTP error means for a run: try again, stop, count a refusal, or fail the one call."""

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Literal

Kind = Literal["blocked", "truncated", "quota", "key", "model", "rate_limit", "transient", "call"]

_BLOCKED = re.compile(
    r"content_filter|content_policy_violation|invalid_prompt|content filtering policy|bio_policy|"
    r"input was flagged|flagged_input|moderation_blocked|data_inspection_failed"
)
_OUT_OF_TOKENS = re.compile(r"max_(completion_|output_)?tokens (or model output limit )?was reached")
# Not the words "exceeded your current quota": Google says those of a limit that passes within a minute.
_QUOTA = re.compile(
    r"insufficient_quota|billing_(hard_limit|not_active|error)|credit balance|API usage limits|"
    r"spend(ing)?[ _](cap|limit)|PerDay|limit: 0\b|"
    r"(?i:(no|out of|insufficient|not enough) (credit|balance|funds))"
)
_KEY = re.compile(r"API_KEY_INVALID|API key not valid|invalid_api_key")
_MODEL = re.compile(r"model_not_found|DeploymentNotFound|invalid model|pinned to", re.IGNORECASE)
_UNSUPPORTED = re.compile(
    r"unsupported|not support|deprecated|unrecognized|unknown (parameter|field|name)|unexpected|"
    r"not (permitted|allowed|enabled)|may only be|unavailable",
    re.IGNORECASE,
)
# A gateway gave up waiting, and the model behind it may have gone on.
_GATEWAY_TIMEOUTS = (504, 524)
# The status that an error's words stand for, where it came with 200 and names none.
_STATUS_BY_WORDS = {
    429: re.compile(r"rate[ _]limit|too many requests", re.IGNORECASE),
    503: re.compile(r"overloaded|server_error|unavailable|timed? ?out|try again", re.IGNORECASE),
}


@dataclass(frozen=True)
class Failure:
    """An error reply. `detail` is its whole body, as text."""

    status: int
    detail: str
    retry_after: float | None = None
    request_id: str | None = None
    # The model had begun to answer.
    may_be_billed: bool = False

    @classmethod
    def within(cls, status: int, body: str, request_id: str | None = None) -> "Failure | None":
        """The error that a reply holds, if any. Gateways send theirs with 200, beside a choice or in it."""
        if not 200 <= status < 300:
            return cls(status, body, None, request_id, status in _GATEWAY_TIMEOUTS)
        try:
            reply = json.loads(body)
            choices = reply.get("choices") or []
            error = reply.get("error") or (choices and choices[0].get("error"))
        except (ValueError, AttributeError, LookupError, TypeError, RecursionError):
            return None
        if not error:
            return None
        detail, begun = json.dumps(error, ensure_ascii=False), bool(choices or reply.get("usage"))
        code = str(error.get("code")) if isinstance(error, dict) else ""
        by_words = (status for status, words in _STATUS_BY_WORDS.items() if words.search(detail))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else next(by_words, 400)
        failure = cls(status, detail, None, request_id, begun)
        return replace(failure, status=502) if begun and failure.kind == "call" else failure

    @property
    def kind(self) -> Kind:
        if self.status in (408, 409) or self.status >= 500:
            return "rate_limit" if self.status == 529 else "transient"
        if self.status != 429 and _BLOCKED.search(self.detail):
            return "blocked"
        if self.status == 400 and _OUT_OF_TOKENS.search(self.detail):
            return "truncated"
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
