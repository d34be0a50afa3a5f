"""What the providers that speak HTTP share: the address, the key, errors, and rejected settings."""

import base64
import json
import logging
import os
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

import msgspec

from spinefairbench_dataset.errors import InputError, require
from spinefairbench_metric.records import Outcome

from ..document import printable
from .base import FatalError, Provider, TransientError
from .exchange import Exchange, http_client
from .failures import Failure, retry_after
from .hosts import checked_url
from .messages import Completion, Request, Settings
from .schemas import under_schema

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 600
_LONGEST_TIMEOUT = 86_400
_ERROR_CHARACTERS = 600
# Some servers give no more.
_FEW_LOGPROBS = 5
# These have flags of their own, or would change what a call is, where it goes, or the most that it can cost.
_NOT_IN_BODY = re.compile(
    r"model|messages|system(_?instruction)?|stream|n|best_of|candidate_?count|temperature|"
    r"max_?(completion|output)?_?tokens|http_?options|input|instructions|background",
    re.IGNORECASE,
)
_SCHEMA_SETTINGS = ("response_format", "json_schema", "output_config", "text.format", "json mode")
_STANDARD_TIERS = ("none", "auto", "default", "standard", "standard_only", "unspecified")
_WEB_PAGE = re.compile(r"\s*<")


@lru_cache(maxsize=16)
def base64_of(png: bytes) -> str:
    return base64.b64encode(png).decode()


class HostedProvider(Provider):
    """`body` holds extra fields of each request, `key_variable` names the variable that holds the key, and
    `timeout` is the most seconds that a call may take.
    """

    concurrency = 16
    default_max_tokens = 4096
    url: str

    default_url: str
    url_variable: str
    key_variables: tuple[str, ...]
    # Settings that a call can do without, or send under another name, if the model rejects them.
    negotiable: tuple[str, ...] = ("temperature",)
    operational = ("timeout",)

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        body: Settings | None = None,
        key_variable: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        super().__init__(name)
        self.url = checked_url(base_url or os.environ.get(self.url_variable) or self.default_url)
        if not isinstance(body, Mapping | None):
            raise InputError("--model-option body is not a set of fields. Write body.NAME=VALUE.")
        if not (isinstance(timeout, int | float) and 0 < timeout <= _LONGEST_TIMEOUT):
            raise InputError(
                f"--model-option timeout is {timeout!r}. Give seconds, up to {_LONGEST_TIMEOUT:,}."
            )
        self.timeout = timeout
        self.keeps_token_cap = self.needs_key
        self.body = dict(body or {})
        if reserved := sorted(filter(_NOT_IN_BODY.fullmatch, self.body)):
            raise InputError(
                f"--model-option body cannot set {', '.join(reserved)}. Use the command's own flags."
            )
        tiers = (str(self.body.get(name)).lower() for name in ("service_tier", "serviceTier", "speed"))
        self.tier = next((tier for tier in tiers if tier not in _STANDARD_TIERS), None)
        self._variable_is_chosen = bool(key_variable)
        self.key_variables = (str(key_variable),) if key_variable else self.key_variables
        self.rejected: set[str] = set()
        self._key = ""
        self._has_answered = False

    @abstractmethod
    def connect(self, key: str, http_client: Any) -> None:
        """Make the SDK's client, with its own retries off."""

    @abstractmethod
    def wanted_settings(self, request: Request) -> Settings:
        """The decoding settings, under the API's names. None is left out."""

    @abstractmethod
    def ask(self, request: Request, settings: Settings) -> Completion:
        """Make one call. The SDK's exceptions pass through."""

    @property
    def needs_key(self) -> bool:
        """A server of the user's own may have none."""
        return self.url == self.default_url

    def open(self) -> None:
        self._httpx = require("httpx2", "api")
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
        self._http = http_client(self.url, self.timeout)
        self.connect(self._key or "no-key-given", self._http)

    def close(self) -> None:
        self._http.close()

    def sent_settings(self, request: Request) -> Settings:
        settings = {name: value for name, value in self.wanted_settings(request).items() if value is not None}
        for name, value in self.body.items():
            # A schema shares its setting with others, such as Claude's effort.
            ours = settings.get(name)
            both = isinstance(ours, Mapping) and isinstance(value, Mapping)
            settings[name] = {**ours, **value} if both else value  # type: ignore[dict-item]
        return settings

    def wanted(self, setting: str, value: object) -> object:
        return None if setting in self.rejected else value

    def schema(self, request: Request) -> Settings | None:
        return None if "a schema" in self.rejected else request.schema or None

    def token_cap(self, request: Request) -> int:
        """A model without log-probabilities must write its answer, and may reason first."""
        return 1 if request.one_token and "logprobs" not in self.rejected else request.max_tokens

    def top_logprobs(self, request: Request) -> int | None:
        if not request.logprobs or "logprobs" in self.rejected:
            return None
        return _FEW_LOGPROBS if "many logprobs" in self.rejected else request.top_logprobs

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        return [self._complete(request) for request in requests]

    def failure_in(self, response: Any) -> Failure | None:
        headers = response.headers
        request_id = headers.get("x-request-id") or headers.get("request-id")
        failure = Failure.within(response.status_code, response.text, request_id)
        return failure and replace(failure, retry_after=retry_after(headers))

    def adapt(self, failure: Failure, settings: Settings) -> None:
        """Have later calls leave out a setting that the model rejects."""
        if failure.names("logprobs"):
            self.rejected.add("many logprobs")
        sent = (setting for setting in self.negotiable if any(setting in name for name in settings))
        rejected = set(filter(failure.rejects, sent))
        if _holds_schema(settings) and any(map(failure.rejects, _SCHEMA_SETTINGS)):
            rejected.add("a schema")
        for setting in sorted(rejected - self.rejected):
            self.rejected.add(setting)
            logger.warning("%s rejects %s. Adapting; each reply records what was sent.", self.name, setting)

    def failed_call(self, failure: Failure, settings: Settings) -> Completion:
        """The record of a refused or failed call."""
        self.adapt(failure, settings)
        outcome: Outcome = failure.kind if failure.kind in ("blocked", "truncated") else "error"
        return Completion(
            outcome, request_id=failure.request_id, settings=settings, error=self._told(failure)
        )

    def from_batch(self, read: Callable[[], Completion], settings: Settings) -> Completion:
        """One odd row must not keep the rest of its batch from being stored."""
        try:
            return _as_sent(read(), settings)
        except (TransientError, ValueError, msgspec.ValidationError) as error:
            return Completion("error", served_model=self.name, error=self.safe(str(error)))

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
            failure = self._failure(getattr(error, "response", None))
            if not failure:
                raise self._unanswered(error, None) from None
            self._raise_unless_about_the_call(failure)
            raise FatalError(f"{self.url} refused the request: {self._told(failure)}") from None
        self._has_answered = True

    def _complete(self, request: Request) -> Completion:
        tried = []
        settings = self.sent_settings(request)
        while isinstance(answer := self._attempt(request, settings), Failure):
            completion = self.failed_call(answer, settings)
            tried.append(settings)
            if (settings := self.sent_settings(request)) in tried:
                self._raise_unless_about_the_call(answer)
                break
        else:
            completion = _as_sent(answer, settings)
        if request.one_token and _only_thought(completion):
            self.rejected.add("logprobs")
            if self.sent_settings(request) != settings:
                cause = f"{self.name} reasons before it answers, so it will write its answers out"
                raise TransientError(cause, may_be_billed=True)
        return completion

    def _attempt(self, request: Request, settings: Settings) -> Completion | Failure:
        exchange = Exchange(lambda: self.ask(request, settings), self.timeout)
        result = exchange.result()
        if failure := self._failure(exchange.response):
            return failure
        if isinstance(result, TransientError | InputError):
            raise result
        if isinstance(result, Exception):
            raise self._unanswered(result, exchange.response)
        return result

    def _failure(self, response: Any) -> Failure | None:
        self._has_answered |= response is not None
        return None if response is None else self.failure_in(response)

    def _unanswered(self, error: Exception, response: Any) -> Exception:
        """What to raise if no error reply came: the connection failed, or the reply could not be read."""
        if response is not None and _WEB_PAGE.match(response.text):
            page = re.sub(r"<[^>]*>", " ", response.text[:20_000])
            cure = "Sign in to the network or proxy, or check --base-url"
            return TransientError(
                self.safe(f"{self.url} sent a web page, not a reply. {cure}. It says: {page}")
            )
        if response is not None:
            return TransientError(
                self.safe(f"unreadable reply ({error}): {response.text}"), may_be_billed=True
            )
        cause = error if isinstance(error, self._httpx.HTTPError) else error.__cause__ or error
        if isinstance(cause, TransientError):
            return cause
        told = self.safe(f"{type(cause).__name__}: {cause}")
        if isinstance(cause, self._httpx.ConnectError) and not self._has_answered:
            return FatalError(
                f"Nothing answers at {self.url} ({told}). Start the server, or check --base-url."
            )
        never_sent = self._httpx.ConnectError, self._httpx.ConnectTimeout, self._httpx.ProxyError
        return TransientError(told, may_be_billed=not isinstance(cause, never_sent))

    def _raise_unless_about_the_call(self, failure: Failure) -> None:
        kind, told = failure.kind, self._told(failure)
        if kind in ("transient", "rate_limit"):
            raise TransientError(
                told,
                retry_after=failure.retry_after,
                rate_limited=kind == "rate_limit",
                may_be_billed=failure.may_be_billed,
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


def _holds_schema(settings: Settings) -> bool:
    """Every API has these words in the name or the value of its setting."""
    return "json_schema" in json.dumps(settings)


def _as_sent(completion: Completion, settings: Settings) -> Completion:
    completion = replace(completion, settings=settings)
    return under_schema(completion) if _holds_schema(settings) else completion


def _only_thought(completion: Completion) -> bool:
    is_cut_blank = completion.outcome == "truncated" and not completion.text
    return is_cut_blank and bool(completion.reasoning or not completion.first_token_logprobs)
