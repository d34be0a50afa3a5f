"""Anthropic's Messages API."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from spinefairbench_dataset.errors import require

from .base import BatchProvider, TransientError
from .endings import ended
from .failures import Failure
from .hosted import HostedProvider, base64_of
from .messages import Completion, Request, Settings
from .schemas import closed


class _Block(Struct):
    type: str
    text: str = ""
    thinking: str = ""


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    speed: str | None = None


class _Message(Struct):
    content: list[_Block]
    stop_reason: str | None = None
    stop_details: object = None
    id: str | None = None
    model: str | None = None
    usage: _Usage | None = None


class _Result(Struct):
    type: str
    message: object = None
    error: object = None


class AnthropicProvider(HostedProvider, BatchProvider):
    default_url = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    key_variables = ("ANTHROPIC_API_KEY",)
    marks_cache = True
    libraries = ("anthropic",)
    # Most Claude models shrink to this anyway, and no grey PNG of this size passes the 5 MB limit.
    max_side = 1568
    max_batch_bytes = 200_000_000
    max_batch_requests = 100_000

    def connect(self, key: str, http_client: Any) -> None:
        # With a timeout of its own, the SDK allows a high token cap without streaming.
        self._client = require("anthropic", "api").Anthropic(
            api_key=key, base_url=self.url, http_client=http_client, max_retries=0, timeout=self.timeout
        )

    def wanted_settings(self, request: Request) -> Settings:
        schema = self.schema(request)
        return {
            "max_tokens": request.max_tokens,
            "temperature": self.wanted("temperature", request.temperature),
            "output_config": schema and {"format": {"type": "json_schema", "schema": closed(schema)}},
        }

    def ask(self, request: Request, settings: Settings) -> Completion:
        create = self._client.messages.with_raw_response.create
        # The SDK's methods no longer take a temperature, though some models do.
        reply = create(**self._conversation(request), max_tokens=request.max_tokens, extra_body=settings)
        return _completion(reply.http_response.json(), reply.headers.get("request-id"))

    def batch_entry(self, custom_id: str, request: Request) -> Settings:
        return {
            "custom_id": custom_id,
            "params": {**self._conversation(request), **self.sent_settings(request)},
        }

    def submit_batch(self, entries: Sequence[Settings], tag: str) -> str:
        with self.managing():
            return self._client.messages.batches.create(requests=entries).id

    def find_batch(self, tag: str, count: int, since: float) -> str | None:
        """A batch carries no label here: only its results show whose it is."""
        batches = self._client.messages.batches
        undecided = False
        with self.managing():
            for batch in batches.list(limit=100):
                if batch.created_at.timestamp() < since:
                    break
                if sum(batch.request_counts.to_dict().values()) != count:
                    continue
                if batch.processing_status != "ended":
                    undecided = True
                elif any(row.custom_id.startswith(tag) for row in batches.results(batch.id)):
                    return batch.id
        if undecided:
            raise TransientError("a batch that may be this run's is still being processed")
        return None

    def batch_results(self, batch_id: str, settings: Settings) -> Mapping[str, Completion] | None:
        batches = self._client.messages.batches
        with self.managing():
            if batches.retrieve(batch_id).processing_status != "ended":
                return None
            rows = [row.to_dict(mode="json", warnings=False) for row in batches.results(batch_id)]
        return {row["custom_id"]: self._batch_completion(row["result"], settings) for row in rows}

    def discard_batch(self, batch_id: str | None, tag: str) -> None:
        if batch_id:
            with self.managing():
                self._client.messages.batches.delete(batch_id)

    def _batch_completion(self, row: object, settings: Settings) -> Completion:
        result = msgspec.convert(row, _Result)
        if result.type == "succeeded":
            return self.from_batch(lambda: _completion(result.message, None), settings)
        if result.type != "errored":
            return Completion("error", error=f"its batch was {result.type} before this call ran")
        detail = json.dumps(result.error)
        return self.failed_call(Failure(400 if "invalid_request_error" in detail else 500, detail), settings)

    def _conversation(self, request: Request) -> Settings:
        content: list[Settings] = [{"type": "text", "text": request.prompt}]
        if request.png:
            source = {"type": "base64", "media_type": "image/png", "data": base64_of(request.png)}
            marker = {"cache_control": {"type": "ephemeral"}} if request.cache_image else {}
            content.insert(0, {"type": "image", "source": source, **marker})
        system = {"system": request.system} if request.system else {}
        return {"model": self.name, "messages": [{"role": "user", "content": content}], **system}


def _completion(content: object, request_id: str | None) -> Completion:
    message = msgspec.convert(content, _Message, strict=False)
    usage = message.usage or _Usage()
    read, written = usage.cache_read_input_tokens, usage.cache_creation_input_tokens
    raw = Completion(
        "complete",
        "".join(block.text for block in message.content if block.type == "text"),
        "".join(block.thinking for block in message.content) or None,
        message.model,
        request_id or message.id,
        input_tokens=(usage.input_tokens or 0) + (read or 0) + (written or 0),
        output_tokens=usage.output_tokens,
        error=json.dumps(message.stop_details) if message.stop_details else None,
        cached_tokens=read,
        cache_write_tokens=written,
        tier=usage.speed,
    )
    return ended(raw, message.stop_reason)
