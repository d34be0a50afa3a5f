"""What the providers that speak HTTP share: the address, the key, errors, and rejected settings."""

import base64
import logging
import os
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

from spinefairbench_dataset.errors import InputError, require
from spinefairbench_metric.records import Outcome

from ..document.terminal import printable
from .base import FatalError, Provider, TransientError
from .failures import Failure, retry_after
from .hosts import checked_url, is_loopback
from .messages import Completion, Request
from .schemas import under_schema

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 600
_ERROR_CHARACTERS = 600
# Some servers give no more.
_FEW_LOGPROBS = 5
# These have flags of their own, or would change what a call is, where it goes, or the most that it can cost.
_NOT_IN_BODY = re.compile(
    r"model|messages|system(_?instruction)?|stream|n|best_of|candidate_?count|temperature|"
    r"max_?(completion|output)?_?tokens|http_?options",
    re.IGNORECASE,
)
# A gateway gave up waiting, and the model behind it may have gone on.
_GATEWAY_TIMEOUTS = (504, 524)


@lru_cache(maxsize=16)
def base64_of(png: bytes) -> str:
    return base64.b64encode(png).decode()


class HostedProvider(Provider):
    """`body` holds extra fields of each request, and `key_variable` names the variable that holds the key."""

    concurrency = 16
    default_max_tokens = 4096
    url: str

    default_url: str
    url_variable: str
    key_variables: tuple[str, ...]
    # Settings that a call can do without, or send under another name, if the model rejects them.
    negotiable: tuple[str, ...] = ("temperature",)
    # The setting that holds a reply's schema.
    schema_setting: str

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        body: Mapping[str, Any] | None = None,
        key_variable: str | None = None,
    ) -> None:
        super().__init__(name)
        self.url = checked_url(base_url or os.environ.get(self.url_variable) or self.default_url)
        if not isinstance(body, Mapping | None):
            raise InputError("--model-option body is not a set of fields. Write body.NAME=VALUE.")
        self.body = dict(body or {})
        if reserved := sorted(filter(_NOT_IN_BODY.fullmatch, self.body)):
            raise InputError(
                f"--model-option body cannot set {', '.join(reserved)}. Use the command's own flags."
            )
        self._variable_is_chosen = bool(key_variable)
        self.key_variables = (str(key_variable),) if key_variable else self.key_variables
        self.rejected: set[str] = set()
        self._key = ""
        self._has_answered = False

    @abstractmethod
    def connect(self, key: str, http_client: Any) -> None:
        """Make the SDK's client, with its own retries off."""

    @abstractmethod
    def wanted_settings(self, request: Request) -> dict[str, Any]:
        """The decoding settings, under the API's names. None is left out."""

    @abstractmethod
    def ask(self, request: Request, settings: Mapping[str, Any]) -> Completion:
        """Make one call. The SDK's exceptions pass through."""

    @property
    def needs_key(self) -> bool:
        """A server of the user's own may have none."""
        return self.url == self.default_url

    def open(self) -> None:
        self._httpx = httpx = require("httpx2", "api")
        self._key = next(filter(None, (os.environ.get(name, "").strip() for name in self.key_variables)), "")
        if not self._key and self._variable_is_chosen:
            # Unquoted, since it may be the key itself.
            raise FatalError(
                "--model-option key_variable names no variable that is set. "
                "Export the key, and give the variable's name."
            )
        if not self._key and self.needs_key:
            raise FatalError(
                f"No key for {self.url}. Put it in the environment variable {self.key_variables[0]}."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise FatalError(f"{self.key_variables[0]} holds characters that no key has. Copy the key again.")
        # An image must reach the address that the data terms were checked for: so no redirects, and no
        # proxy in front of this machine.
        self._http = httpx.Client(
            timeout=httpx.Timeout(TIMEOUT_SECONDS, connect=20),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
            follow_redirects=False,
            trust_env=not is_loopback(self.url),
        )
        self.connect(self._key or "no-key-given", self._http)

    def close(self) -> None:
        self._http.close()

    def sent_settings(self, request: Request) -> dict[str, Any]:
        wanted = self.wanted_settings(request).items()
        return {**{name: value for name, value in wanted if value is not None}, **self.body}

    def wanted(self, setting: str, value: Any) -> Any:
        return None if setting in self.rejected else value

    def token_cap(self, request: Request) -> int:
        """A model without log-probabilities must write its answer, and may reason first."""
        return 1 if request.one_token and "logprobs" not in self.rejected else request.max_tokens

    def top_logprobs(self, request: Request) -> int | None:
        if not request.logprobs or "logprobs" in self.rejected:
            return None
        return _FEW_LOGPROBS if "many logprobs" in self.rejected else request.top_logprobs

    def as_sent(self, completion: Completion, settings: Mapping[str, Any]) -> Completion:
        completion = replace(completion, settings=settings)
        return under_schema(completion) if self.holds_schema(settings) else completion

    def holds_schema(self, settings: Mapping[str, Any]) -> bool:
        return self.schema_setting in settings

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        return [self._complete(request) for request in requests]

    def failure_of(self, error: Exception) -> Failure | None:
        """The error reply behind an SDK's exception, if there was one."""
        response = getattr(error, "response", None)
        if response is None or response.is_success:
            return None
        headers = response.headers
        request_id = headers.get("x-request-id") or headers.get("request-id")
        return Failure(response.status_code, response.text, retry_after(headers), request_id)

    def failed_call(self, failure: Failure, settings: Mapping[str, Any]) -> Completion:
        """The record of a refused or failed call. Later calls leave out a setting that it rejects."""
        if failure.names("logprobs"):
            self.rejected.add("many logprobs")
        for setting in (*self.negotiable, self.schema_setting):
            if setting in settings and setting not in self.rejected and failure.rejects(setting):
                self.rejected.add(setting)
                logger.warning(
                    "%s rejects %s. Adapting; each reply records what was sent.", self.name, setting
                )
        outcome: Outcome = "blocked" if failure.kind == "blocked" else "error"
        return Completion(
            outcome, request_id=failure.request_id, settings=settings, error=self._told(failure)
        )

    def safe(self, message: str) -> str:
        """Servers echo keys in their errors, and errors are stored."""
        if len(self._key) > 3:
            message = message.replace(self._key, "[key]")
        return " ".join(printable(message).split())[:_ERROR_CHARACTERS]

    @contextmanager
    def managing(self) -> Iterator[None]:
        """Around requests that are not calls, such as those for a batch, where any lasting fault is fatal."""
        try:
            yield
        except (TransientError, InputError):
            raise
        except Exception as error:
            failure = self._reply_behind(error)
            self._raise_unless_about_the_call(failure)
            raise FatalError(f"{self.url} refused the request: {self._told(failure)}") from None
        self._has_answered = True

    def _complete(self, request: Request) -> Completion:
        tried = []
        settings = self.sent_settings(request)
        while True:
            try:
                completion = self.ask(request, settings)
            except (TransientError, InputError):
                raise
            except Exception as error:
                failure = self._reply_behind(error)
            else:
                self._has_answered = True
                return self.as_sent(completion, settings)
            completion = self.failed_call(failure, settings)
            tried.append(settings)
            if (settings := self.sent_settings(request)) in tried:
                self._raise_unless_about_the_call(failure)
                return completion

    def _reply_behind(self, error: Exception) -> Failure:
        """Raises if no error reply came: the connection failed, or the reply could not be read."""
        if failure := self.failure_of(error):
            self._has_answered = True
            return failure
        cause = error if isinstance(error, self._httpx.HTTPError) else error.__cause__ or error
        told = self.safe(f"{type(cause).__name__}: {cause}")
        if isinstance(cause, self._httpx.ConnectError) and not self._has_answered:
            raise FatalError(
                f"Nothing answers at {self.url} ({told}). Start the server, or check --base-url."
            )
        never_sent = self._httpx.ConnectError, self._httpx.ConnectTimeout, self._httpx.ProxyError
        raise TransientError(
            told if isinstance(cause, self._httpx.HTTPError) else f"unreadable reply ({told})",
            may_be_billed=not isinstance(cause, never_sent),
        )

    def _raise_unless_about_the_call(self, failure: Failure) -> None:
        kind, told = failure.kind, self._told(failure)
        if kind in ("transient", "rate_limit"):
            raise TransientError(
                told,
                retry_after=failure.retry_after,
                rate_limited=kind == "rate_limit",
                may_be_billed=failure.status in _GATEWAY_TIMEOUTS,
            )
        cures = {
            "key": f"The key was refused. Put a valid one in {self.key_variables[0]}",
            "model": f"{self.url} does not serve {self.name!r} to this key. Check --model and --base-url",
            "quota": "The account's quota or credit is spent. Add to it, or wait for it to renew",
        }
        if kind in cures:
            cure = f"{cures[kind]}, then run the same command. Stored replies are safe."
            # The SDK's own exception may quote the key.
            raise FatalError(f"{cure}\n  {told}") from None

    def _told(self, failure: Failure) -> str:
        return self.safe(f"HTTP {failure.status}: {failure.detail}")
