"""A loopback server that speaks the wire formats of OpenAI, Azure, Anthropic and Gemini, batches included."""

import base64
import json
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

KEY = "sk-test-0123456789"
KEY_VARIABLES = ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY")
FINISH_REASONS = {
    "openai": {"complete": "stop", "truncated": "length", "blocked": "content_filter"},
    "responses": {"complete": None, "truncated": "max_output_tokens", "blocked": "content_filter"},
    "anthropic": {"complete": "end_turn", "truncated": "max_tokens", "blocked": "refusal"},
    "google": {"complete": "STOP", "truncated": "MAX_TOKENS", "blocked": "SAFETY"},
}
PNG = b"\x89PNG" + bytes(range(256))
DROP = object()


@dataclass
class Received:
    """One call, as the server got it."""

    number: int
    api: str
    path: str
    headers: dict
    body: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def png(self):
        found = re.search(r'(?:base64,|"data": ")([\w+/=-]+)', json.dumps(self.body))
        return found and base64.urlsafe_b64decode(found[1])


@dataclass
class Say:
    """A successful reply, put in the wire format of whichever API was called."""

    text: str | None
    ending: str = "complete"
    reasoning: str | None = None
    model: str = "served-2026"
    tokens: tuple = (100, 50)
    # Of the input tokens: read from a cache, and written to it.
    cached: tuple = (0, 0)


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)
    # Seconds between the bytes of its body.
    drip: float = 0


def error(status, message, code=None, headers=None):
    return Raw(status, {"error": {"message": message, "type": code, "code": code}}, headers or {})


def wire(call, say):
    reason, (tokens_in, tokens_out) = FINISH_REASONS[call.api].get(say.ending, say.ending), say.tokens
    read, written = say.cached
    details = {"cached_tokens": read, "cache_write_tokens": written}
    if call.api == "responses":
        thought = [{"type": "reasoning", "summary": [{"type": "summary_text", "text": say.reasoning}]}]
        message = [{"type": "message", "content": [{"type": "output_text", "text": say.text}]}]
        return {
            "id": f"resp_{call.number}",
            "model": say.model,
            "error": None,
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": thought * bool(say.reasoning) + message * bool(say.text),
            "usage": {
                "input_tokens": tokens_in,
                "output_tokens": tokens_out,
                "input_tokens_details": details,
            },
        }
    if call.api == "openai":
        message = {"role": "assistant", "content": say.text, "reasoning_content": say.reasoning}
        return {
            "id": f"chatcmpl-{call.number}",
            "object": "chat.completion",
            "created": 1,
            "model": say.model,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {
                "prompt_tokens": tokens_in,
                "completion_tokens": tokens_out,
                "total_tokens": sum(say.tokens),
                "prompt_tokens_details": details,
            },
        }
    if call.api == "anthropic":
        thinking = (
            [{"type": "thinking", "thinking": say.reasoning, "signature": "x"}] if say.reasoning else []
        )
        return {
            "id": f"msg_{call.number}",
            "type": "message",
            "role": "assistant",
            "model": say.model,
            "content": thinking + ([{"type": "text", "text": say.text}] if say.text else []),
            "stop_reason": reason,
            "usage": {
                "input_tokens": tokens_in - read - written,
                "output_tokens": tokens_out,
                "cache_read_input_tokens": read,
                "cache_creation_input_tokens": written,
            },
        }
    thought = [{"text": say.reasoning, "thought": True}] if say.reasoning else []
    content = {"role": "model", "parts": thought + ([{"text": say.text}] if say.text else [])}
    usage = {"promptTokenCount": tokens_in, "candidatesTokenCount": tokens_out - tokens_out // 5}
    usage |= {"thoughtsTokenCount": tokens_out // 5, "cachedContentTokenCount": read}
    return {
        "candidates": [{"content": content, "finishReason": reason}],
        "usageMetadata": usage,
        "modelVersion": say.model,
        "responseId": f"req-{call.number}",
    }


class ApiServer(ThreadingHTTPServer):
    """Set `script` to a function from a `Received` to a `Say`, a `Raw` or `DROP`."""

    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = lambda call: Say(f"Report {call.number}.")
        self.calls = []
        self.batches = {}
        self.files = {}
        # Called with a new batch. What it returns, if anything, replaces the answer to the submission.
        self.on_submit = lambda batch: None
        self.batches_end = True
        # How many calls OpenAI's queue holds. They leave it when their results are fetched.
        self.queue_limit = None
        self.uploads = 0
        self._file_numbers = count()
        self._numbers = count()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Killed clients break their connections."""

    def base_url(self, provider):
        return f"{self.url}/v1" if provider == "openai" else self.url

    def answer(self, api, path, headers, body):
        call = Received(next(self._numbers), api, path, headers, body)
        self.calls.append(call)
        answer = self.script(call)
        if isinstance(answer, Say):
            name = "request-id" if api == "anthropic" else "x-request-id"
            return Raw(200, wire(call, answer), {name: f"req-{call.number}"})
        return answer

    def route(self, method, path, headers, content):
        if match := re.search(
            r"/(chat/completions|responses|messages|models/.+:generateContent)$", path.split("?")[0]
        ):
            api = {"c": "openai", "r": "responses", "me": "anthropic", "mo": "google"}[
                re.match("c|r|m.", match[1])[0]
            ]
            return self.answer(api, path, headers, json.loads(content))
        parts = path.split("?")[0].removeprefix("/v1/").split("/")
        match method, *parts:
            case "POST", "files":
                form = message_from_bytes(f"Content-Type: {headers['content-type']}\n\n".encode() + content)
                upload = next(part for part in form.get_payload() if part.get_filename())
                self.uploads += 1
                return Raw(200, {"id": self._file(upload.get_payload(decode=True)), "object": "file"})
            case "GET", "files", file_id, "content":
                return Raw(200, self.files[file_id])
            case "DELETE", "files", file_id if file_id in self.files:
                del self.files[file_id]
                return Raw(200, {"id": file_id, "deleted": True})
            case "DELETE", "messages", "batches", batch_id:
                del self.files[self.batches[batch_id]["output"]]
                return Raw(200, {"id": batch_id, "type": "message_batch_deleted"})
            case "POST", "batches":
                asked = json.loads(content)
                upload = self.files[asked["input_file_id"]]
                return self._submit("openai", list(map(json.loads, upload.splitlines())), len(upload), asked)
            case "POST", "messages", "batches":
                return self._submit("anthropic", json.loads(content)["requests"], len(content), {})
            case "GET", *_, "batches":
                listed = [self._described(batch) for batch in reversed(self.batches.values())]
                return Raw(200, {"object": "list", "data": listed, "has_more": False})
            case "GET", *_, "batches", batch_id if batch_id in self.batches:
                return Raw(200, self._described(self.batches[batch_id]))
        return error(404, f"no route {path}")

    def _file(self, content):
        self.files[file_id := f"file-{next(self._file_numbers)}"] = content
        return file_id

    def _submit(self, api, entries, size, asked):
        batch = {"id": f"batch_{len(self.batches)}", "api": api, "size": size, "count": len(entries)}
        batch |= {"metadata": asked.get("metadata"), "input": asked.get("input_file_id"), "at": time.time()}
        queued = sum(other["count"] for other in self.batches.values() if other.get("output") in self.files)
        self.batches[batch["id"]] = batch
        if self.queue_limit is not None and queued + len(entries) > self.queue_limit:
            return Raw(200, {"id": batch["id"], "status": "validating"})
        good, bad = [], []
        # Backwards, since the order of results is not promised.
        for entry in reversed(entries):
            assert re.fullmatch(r"[\w-]{1,64}", entry["custom_id"])
            assert entry.get("url") == asked.get("endpoint")
            raw = self.answer(
                "responses" if entry.get("url") == "/v1/responses" else api,
                "batch",
                {},
                entry.get("body") or entry["params"],
            )
            if api == "openai":
                response = {
                    "status_code": raw.status,
                    "request_id": raw.headers.get("x-request-id"),
                    "body": raw.body,
                }
                (good if raw.status == 200 else bad).append(
                    {"custom_id": entry["custom_id"], "response": response}
                )
            else:
                result = {"type": "succeeded", "message": raw.body}
                result = (
                    result
                    if raw.status == 200
                    else {"type": "errored", "error": {"type": "error", **raw.body}}
                )
                good.append({"custom_id": entry["custom_id"], "result": result})
        for name, rows in (("output", good), ("errors", bad)):
            content = "".join(json.dumps(row) + "\n" for row in rows).encode()
            batch[name] = self._file(content) if rows or name == "output" else None
        return self.on_submit(batch) or Raw(200, self._described(batch))

    def _described(self, batch):
        ended = self.batches_end
        if "output" not in batch:
            errors = {"data": [{"code": "token_limit_exceeded", "message": "Enqueued token limit reached."}]}
            return {"id": batch["id"], "status": "failed", "errors": errors, "input_file_id": batch["input"]}
        if batch["api"] == "openai":
            files = {"output_file_id": batch["output"], "error_file_id": batch["errors"]} if ended else {}
            status = "completed" if ended else "in_progress"
            return {
                "id": batch["id"],
                "status": status,
                "created_at": int(batch["at"]),
                "metadata": batch["metadata"],
                "input_file_id": batch["input"],
                **files,
            }
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        return {
            "id": batch["id"],
            "type": "message_batch",
            "processing_status": "ended" if ended else "in_progress",
            "created_at": datetime.fromtimestamp(batch["at"], UTC).isoformat(),
            "request_counts": {**counts, "succeeded" if ended else "processing": batch["count"]},
            "results_url": f"{self.url}/v1/files/{batch['output']}/content" if ended else None,
        }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.server.route(self.command, self.path, headers, content)
        if raw is DROP:
            self.close_connection = True
            return
        body = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(body),
            **raw.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in map(int.to_bytes, body) if raw.drip else [body]:
            self.wfile.write(piece)
            time.sleep(raw.drip)

    do_GET = do_DELETE = do_POST

    def log_message(self, *_):
        pass
