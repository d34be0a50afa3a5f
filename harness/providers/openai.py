"""OpenAI's Chat Completions API, and any server that speaks it."""

import json
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spinefairbench_dataset.errors import require

from .base import BatchProvider, TransientError
from .failures import Failure
from .hosted import HostedProvider, base64_of
from .messages import Completion, Request
from .schemas import closed
from .text import Ending, completion_from

logger = logging.getLogger(__name__)

_ENDINGS: Mapping[str, Ending] = {
    "length": "truncated",
    "model_length": "truncated",
    "content_filter": "blocked",
}
_BATCH_ENDPOINT = "/v1/chat/completions"
_BATCH_ENDED = ("completed", "failed", "expired", "cancelled")


class OpenAIProvider(HostedProvider, BatchProvider):
    default_url = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variables: tuple[str, ...] = ("OPENAI_API_KEY",)
    negotiable = ("max_tokens", "max_completion_tokens", "temperature", "logprobs")
    schema_setting = "response_format"
    libraries = ("openai",)
    max_side = 2048
    max_batch_bytes = 190_000_000
    max_batch_requests = 50_000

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

    def wanted_settings(self, request: Request) -> dict[str, Any]:
        first, second = self.cap_names()
        top, schema = self.top_logprobs(request), self.wanted(self.schema_setting, request.schema)
        return {
            second if first in self.rejected else first: self.token_cap(request),
            "temperature": self.wanted("temperature", request.temperature),
            "logprobs": top and True,
            "top_logprobs": top,
            "response_format": {"type": "json_schema", "json_schema": strict(schema)} if schema else None,
        }

    def ask(self, request: Request, settings: Mapping[str, Any]) -> Completion:
        create = self.client.chat.completions.with_raw_response.create
        # The SDK leaves `extra_body` as it is. Walking `messages` takes a fifth of a call's processor time.
        reply = create(
            model=self.name, messages=[], extra_body={**settings, "messages": messages_of(request)}
        )
        return _completion(json.loads(reply.content), reply.headers.get("x-request-id"))

    def batch_entry(self, custom_id: str, request: Request) -> dict[str, Any]:
        body = {"model": self.name, "messages": messages_of(request), **self.sent_settings(request)}
        return {"custom_id": custom_id, "method": "POST", "url": _BATCH_ENDPOINT, "body": body}

    def submit_batch(self, entries: Sequence[Mapping[str, Any]], tag: str) -> str:
        content = b"".join(json.dumps(entry).encode() + b"\n" for entry in entries)
        with self.managing():
            file = self.client.files.create(file=(f"{tag}.jsonl", content), purpose="batch")
            return self.client.batches.create(
                input_file_id=file.id,
                endpoint=_BATCH_ENDPOINT,
                completion_window="24h",
                metadata={"tag": tag},
            ).id

    def find_batch(self, tag: str, count: int, since: float) -> str | None:
        with self.managing():
            for batch in self.client.batches.list(limit=100):
                if (batch.metadata or {}).get("tag") == tag:
                    return batch.id
                if batch.created_at < since:
                    break
        return None

    def batch_results(self, batch_id: str, settings: Mapping[str, Any]) -> dict[str, Completion] | None:
        with self.managing():
            batch = self.client.batches.retrieve(batch_id)
            if batch.status not in _BATCH_ENDED:
                return None
            for error in (batch.errors and batch.errors.data) or ():
                logger.warning("Batch %s %s: %s", batch_id, batch.status, self.safe(str(error.message)))
            rows = [
                row for id_ in (batch.output_file_id, batch.error_file_id) if id_ for row in self._rows(id_)
            ]
        return {row["custom_id"]: self._batch_completion(row, settings) for row in rows}

    def _rows(self, file_id: str) -> Iterator[Any]:
        return map(json.loads, filter(bytes.strip, self.client.files.content(file_id).content.splitlines()))

    def _batch_completion(self, row: Mapping[str, Any], settings: Mapping[str, Any]) -> Completion:
        if not (response := row.get("response")):
            return Completion("error", error=self.safe(json.dumps(row.get("error"))))
        request_id = response.get("request_id")
        if response["status_code"] != 200:
            failure = Failure(response["status_code"], json.dumps(response["body"]), None, request_id)
            return self.failed_call(failure, settings)
        try:
            return self.as_sent(_completion(response["body"], request_id), settings)
        except TransientError as error:
            return Completion("error", error=str(error))


def strict(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    return {"name": "reply", "strict": True, "schema": closed(schema, all_required=True)}


def messages_of(request: Request) -> list[dict[str, Any]]:
    content: Any = request.prompt
    if request.png:
        image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{base64_of(request.png)}"}}
        content = [image, {"type": "text", "text": request.prompt}]
    system = [{"role": "system", "content": request.system}] if request.system else []
    return [*system, {"role": "user", "content": content}]


def _completion(body: Mapping[str, Any], request_id: str | None) -> Completion:
    choice = (body.get("choices") or [{}])[0]
    reason = choice.get("finish_reason") or ""
    if reason in ("error", "abort") or ("message" not in choice and reason != "content_filter"):
        raise TransientError("the reply holds no finished message", may_be_billed=True)
    message, usage = choice.get("message") or {}, body.get("usage") or {}
    text = message.get("content")
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part.get("type") == "text")
    input_tokens, output_tokens = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if input_tokens is not None and output_tokens is not None:
        # Some servers bill reasoning, but count it in the total alone.
        output_tokens = max(output_tokens, (usage.get("total_tokens") or 0) - input_tokens)
    first = ((choice.get("logprobs") or {}).get("content") or [{}])[0]
    return completion_from(
        text or message.get("refusal"),
        "blocked" if message.get("refusal") else _ENDINGS.get(reason, "complete"),
        message.get("reasoning") or message.get("reasoning_content"),
        served_model=body.get("model"),
        request_id=request_id or body.get("id"),
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        first_token_logprobs={top["token"]: top["logprob"] for top in first.get("top_logprobs") or ()}
        or None,
    )
