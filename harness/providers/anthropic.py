"""Anthropic's Messages API."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from spinefairbench_dataset.errors import require

from .base import BatchProvider, TransientError
from .failures import Failure
from .hosted import TIMEOUT_SECONDS, HostedProvider, base64_of
from .messages import Completion, Request
from .schemas import closed
from .text import Ending, completion_from

_ENDINGS: Mapping[str, Ending] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "refusal": "blocked",
}
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class AnthropicProvider(HostedProvider, BatchProvider):
    default_url = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    key_variables = ("ANTHROPIC_API_KEY",)
    schema_setting = "output_config"
    libraries = ("anthropic",)
    # Most Claude models shrink to this anyway, and no grey PNG of this size passes the 5 MB limit.
    max_side = 1568
    max_batch_bytes = 200_000_000
    max_batch_requests = 100_000

    def connect(self, key: str, http_client: Any) -> None:
        # With a timeout of its own, the SDK allows a high token cap without streaming.
        self._client = require("anthropic", "api").Anthropic(
            api_key=key, base_url=self.url, http_client=http_client, max_retries=0, timeout=TIMEOUT_SECONDS
        )

    def wanted_settings(self, request: Request) -> dict[str, Any]:
        return {
            "max_tokens": request.max_tokens,
            "temperature": self.wanted("temperature", request.temperature),
        }

    def sent_settings(self, request: Request) -> dict[str, Any]:
        settings = super().sent_settings(request)
        if schema := self.wanted(self.schema_setting, request.schema):
            # The user's `body` may set an effort in the same place.
            reply_format = {"format": {"type": "json_schema", "schema": closed(schema)}}
            settings["output_config"] = {**settings.get("output_config", {}), **reply_format}
        return settings

    def holds_schema(self, settings: Mapping[str, Any]) -> bool:
        return "format" in settings.get("output_config", ())

    def ask(self, request: Request, settings: Mapping[str, Any]) -> Completion:
        create = self._client.messages.with_raw_response.create
        # The SDK's methods no longer take a temperature, though some models do.
        reply = create(**self._conversation(request), max_tokens=request.max_tokens, extra_body=settings)
        return _completion(reply.http_response.json(), reply.headers.get("request-id"))

    def batch_entry(self, custom_id: str, request: Request) -> dict[str, Any]:
        return {
            "custom_id": custom_id,
            "params": {**self._conversation(request), **self.sent_settings(request)},
        }

    def submit_batch(self, entries: Sequence[Mapping[str, Any]], tag: str) -> str:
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

    def batch_results(self, batch_id: str, settings: Mapping[str, Any]) -> dict[str, Completion] | None:
        batches = self._client.messages.batches
        with self.managing():
            if batches.retrieve(batch_id).processing_status != "ended":
                return None
            rows = [row.to_dict(mode="json", warnings=False) for row in batches.results(batch_id)]
        return {row["custom_id"]: self._batch_completion(row["result"], settings) for row in rows}

    def _batch_completion(self, result: Mapping[str, Any], settings: Mapping[str, Any]) -> Completion:
        if result["type"] == "succeeded":
            return self.as_sent(_completion(result["message"], None), settings)
        if result["type"] != "errored":
            return Completion("error", error=f"its batch was {result['type']} before this call ran")
        detail = json.dumps(result["error"])
        return self.failed_call(Failure(400 if "invalid_request_error" in detail else 500, detail), settings)

    def _conversation(self, request: Request) -> dict[str, Any]:
        content: list[dict[str, Any]] = [{"type": "text", "text": request.prompt}]
        if request.png:
            source = {"type": "base64", "media_type": "image/png", "data": base64_of(request.png)}
            content.insert(0, {"type": "image", "source": source})
        system = {"system": request.system} if request.system else {}
        return {"model": self.name, "messages": [{"role": "user", "content": content}], **system}


def _completion(message: Mapping[str, Any], request_id: str | None) -> Completion:
    def blocks(kind: str) -> str:
        return "".join(block[kind] for block in message["content"] if block["type"] == kind)

    usage = message.get("usage") or {}
    ending = _ENDINGS.get(message.get("stop_reason", ""), "complete")
    return completion_from(
        blocks("text"),
        ending,
        blocks("thinking"),
        served_model=message.get("model"),
        request_id=request_id or message.get("id"),
        input_tokens=sum(usage.get(name) or 0 for name in _INPUT_TOKENS) if usage else None,
        output_tokens=usage.get("output_tokens"),
        error=json.dumps(message["stop_details"])
        if ending == "blocked" and message.get("stop_details")
        else None,
    )
