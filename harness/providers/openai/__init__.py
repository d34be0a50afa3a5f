"""OpenAI's Chat Completions and Responses APIs, and any server that speaks one of them."""

import json
import logging
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

import msgspec

from spinefairbench_dataset.errors import InputError, require

from ..base import BatchProvider, FatalError, QueueFullError, TransientError
from ..failures import Failure
from ..hosted import TIMEOUT_SECONDS, HostedProvider
from ..messages import Completion, Request, Settings
from . import chat, responses

logger = logging.getLogger(__name__)

_BATCH_ENDED = ("completed", "failed", "expired", "cancelled")
_QUEUE_FULL = "token_limit_exceeded"
_RESPONSES_ONLY = re.compile(
    r"only supported in v1/responses|use the Responses API|chatCompletion operation does not work",
    re.IGNORECASE,
)


class _Response(msgspec.Struct):
    status_code: int
    body: object = None
    request_id: str | None = None


class _BatchRow(msgspec.Struct):
    custom_id: str
    response: _Response | None = None
    error: object = None


def _format_of(settings: Settings) -> ModuleType:
    return responses if "max_output_tokens" in settings else chat


class OpenAIProvider(HostedProvider, BatchProvider):
    """`api` is `chat` or `responses`. By default it is the first, unless the model has only the second."""

    default_url = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variables: tuple[str, ...] = ("OPENAI_API_KEY",)
    negotiable = ("max_tokens", "max_completion_tokens", "temperature", "logprobs", "prompt_cache")
    libraries = ("openai",)
    max_side = 2048
    max_batch_bytes = 190_000_000
    max_batch_requests = 50_000

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        body: Settings | None = None,
        key_variable: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
        api: str | None = None,
    ) -> None:
        super().__init__(name, base_url=base_url, body=body, key_variable=key_variable, timeout=timeout)
        if api not in (None, "chat", "responses"):
            raise InputError(f"--model-option api is {api!r}. Give chat or responses.")
        self._api = api
        self._uploads: dict[str, str] = {}

    def connect(self, key: str, http_client: Any) -> None:
        sdk = require("openai", "api")
        self.client = sdk.OpenAI(api_key=key, base_url=self.url, http_client=http_client, max_retries=0)

    def image_tokens(self, width: int, height: int) -> int:
        # Newer models count patches of 32 pixels; older ones charge 255 for the smallest image.
        return max(255, math.ceil(1.2 * min(math.ceil(width / 32) * math.ceil(height / 32), 2500)))

    def cap_names(self) -> list[str]:
        """By preference. Some compatible servers silently ignore the newer name, and then have no cap."""
        names = ["max_completion_tokens", "max_tokens"]
        return names if self.url == self.default_url else names[::-1]

    def wanted_settings(self, request: Request) -> Settings:
        cap, top, schema = self.token_cap(request), self.top_logprobs(request), self.schema(request)
        # Left to itself, a model that charges for cache writes would write every prompt.
        caching = None if request.cache_image is None else {"mode": "explicit"}
        shared = {
            "temperature": self.wanted("temperature", request.temperature),
            "top_logprobs": top,
            "prompt_cache_options": self.wanted("prompt_cache", caching),
        }
        if self._api == "responses":
            return {
                "max_output_tokens": max(cap, responses.FEWEST_TOKENS),
                **shared,
                "include": top and ["message.output_text.logprobs"],
                "text": schema and {"format": {"type": "json_schema", **chat.strict(schema)}},
            }
        first, second = self.cap_names()
        return {
            second if first in self.rejected else first: cap,
            **shared,
            "logprobs": top and True,
            "response_format": schema and {"type": "json_schema", "json_schema": chat.strict(schema)},
        }

    def adapt(self, failure: Failure, settings: Settings) -> None:
        if self._api is None and _RESPONSES_ONLY.search(failure.detail):
            logger.info("%s is served by the Responses API, so calls go there.", self.name)
            self._api = "responses"
        super().adapt(failure, settings)

    def ask(self, request: Request, settings: Settings) -> Completion:
        wire = _format_of(settings)
        reply = self.post(wire.ENDPOINT, {"model": self.name, **wire.body(request, settings)})
        return wire.completion(json.loads(reply.content), reply.headers.get("x-request-id"))

    def post(self, endpoint: str, body: Settings) -> Any:
        # The SDK's own encoding of an image takes half of a call's processor time.
        content = msgspec.json.encode(body, enc_hook=dict)
        return self.client.post(endpoint, content=content, cast_to=self._httpx.Response)

    def batch_entry(self, custom_id: str, request: Request) -> Settings:
        wire = _format_of(settings := self.sent_settings(request))
        body = {"model": self.name, **wire.body(request, settings)}
        return {"custom_id": custom_id, "method": "POST", "url": f"/v1{wire.ENDPOINT}", "body": body}

    def submit_batch(self, entries: Sequence[Settings], tag: str) -> str:
        content = b"".join(json.dumps(entry).encode() + b"\n" for entry in entries)
        with self.managing():
            self._uploads[tag] = self.client.files.create(file=(f"{tag}.jsonl", content), purpose="batch").id
        try:
            with self.managing():
                return self.client.batches.create(
                    input_file_id=self._uploads[tag],
                    endpoint=entries[0]["url"],
                    completion_window="24h",
                    metadata={"tag": tag},
                ).id
        except (FatalError, TransientError) as error:
            if _QUEUE_FULL in str(error):
                raise QueueFullError(str(error)) from None
            raise

    def is_admitted(self, batch_id: str) -> bool:
        return self._batch(batch_id).status != "validating"

    def find_batch(self, tag: str, count: int, since: float) -> str | None:
        with self.managing():
            for batch in self.client.batches.list(limit=100):
                if (batch.metadata or {}).get("tag") == tag:
                    return batch.id
                if batch.created_at < since:
                    break
        return None

    def batch_results(self, batch_id: str, settings: Settings) -> Mapping[str, Completion] | None:
        batch = self._batch(batch_id)
        if batch.status not in _BATCH_ENDED:
            return None
        for error in (batch.errors and batch.errors.data) or ():
            logger.warning("Batch %s %s: %s", batch_id, batch.status, self.safe(str(error.message)))
        with self.managing():
            files = filter(None, (batch.output_file_id, batch.error_file_id))
            rows = [row for file_id in files for row in self._rows(file_id)]
        return {row.custom_id: self._batch_completion(row, settings) for row in rows}

    def discard_batch(self, batch_id: str | None, tag: str) -> None:
        files = {self._uploads.pop(tag, None)}
        with self.managing():
            if batch_id:
                batch = self.client.batches.retrieve(batch_id)
                files |= {batch.input_file_id, batch.output_file_id, batch.error_file_id}
            for file_id in filter(None, files):
                with suppress(require("openai", "api").NotFoundError):
                    self.client.files.delete(file_id)

    def _batch(self, batch_id: str) -> Any:
        with self.managing():
            batch = self.client.batches.retrieve(batch_id)
        for error in (batch.errors and batch.errors.data) or ():
            if error.code == _QUEUE_FULL:
                raise QueueFullError(self.safe(str(error.message)))
        return batch

    def _rows(self, file_id: str) -> Iterator[_BatchRow]:
        lines = filter(bytes.strip, self.client.files.content(file_id).content.splitlines())
        return (msgspec.convert(json.loads(line), _BatchRow) for line in lines)

    def _batch_completion(self, row: _BatchRow, settings: Settings) -> Completion:
        if not (response := row.response):
            return Completion("error", error=self.safe(json.dumps(row.error)))
        if failure := Failure.within(response.status_code, json.dumps(response.body), response.request_id):
            return self.failed_call(failure, settings)
        read = _format_of(settings).completion
        return self.from_batch(lambda: read(response.body, response.request_id), settings)
