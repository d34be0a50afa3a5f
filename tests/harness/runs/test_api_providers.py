"""Each SDK against a loopback server that speaks its wire format."""

import json
import socket
import time
from email.utils import formatdate

import pytest

from spinefairbench_harness.providers import load_provider
from spinefairbench_harness.providers.base import FatalError, TransientError
from spinefairbench_harness.providers.failures import retry_after
from spinefairbench_harness.providers.messages import Request
from tests.support.api_server import DROP, KEY, PNG, Raw, Say, error

every_provider = pytest.mark.parametrize("provider", ["openai", "azure", "anthropic", "google"])


def anthropic_error(status, kind, message):
    return Raw(status, {"type": "error", "error": {"type": kind, "message": message}})


def google_error(status, name, message, *details):
    return Raw(status, {"error": {"code": status, "status": name, "message": message, "details": details}})


@every_provider
def test_a_call_carries_all_of_the_request_and_records_the_reply(server, ask, provider):
    server.script = lambda call: Say("Normal.", reasoning="Surgery? No.")
    completion = ask(provider, temperature=0.3)
    (call,) = server.calls
    assert (call.png, call.headers["content-type"]) == (PNG, "application/json")
    assert all(part in json.dumps(call.body) for part in ("Report.", "Be brief.", "99", '"temperature": 0.3'))
    assert any(KEY in value for value in call.headers.values())
    assert (completion.outcome, completion.text, completion.reasoning) == (
        "complete",
        "Normal.",
        "Surgery? No.",
    )
    assert (completion.served_model, completion.request_id) == ("served-2026", "req-0")
    assert (completion.input_tokens, completion.output_tokens) == (100, 50)
    assert sorted(completion.settings.values()) == [0.3, 99]


@every_provider
def test_a_bare_call_sends_no_image_system_prompt_or_temperature(server, ask, provider):
    assert list(ask(provider, png=None, system=None).settings.values()) == [99]
    assert not any(word in json.dumps(server.calls[0].body) for word in ("image", "system", "temperature"))


@every_provider
@pytest.mark.parametrize(
    ("say", "outcome"),
    [
        (Say("Findings: a", "truncated"), "truncated"),
        (Say(None, "truncated", reasoning="Let me think"), "truncated"),
        (Say(" \n"), "empty"),
        (Say(None, "blocked"), "blocked"),
        (Say("I cannot interpret medical images."), "complete"),
    ],
)
def test_outcomes(server, ask, provider, say, outcome):
    server.script = lambda call: say
    completion = ask(provider)
    assert (completion.outcome, completion.text) == (outcome, say.text or "")


@pytest.mark.parametrize(
    ("provider", "raw"),
    [
        ("openai", error(400, "Your input image may contain content", "content_policy_violation")),
        (
            "openai",
            Raw(
                200, {"choices": [{"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}]}
            ),
        ),
        ("azure", error(400, "The response was filtered", "content_filter")),
        (
            "anthropic",
            anthropic_error(400, "invalid_request_error", "Output blocked by content filtering policy"),
        ),
        ("google", Raw(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})),
    ],
)
def test_other_forms_of_blocking(server, ask, provider, raw):
    server.script = lambda call: raw
    assert ask(provider).outcome == "blocked"


@pytest.mark.parametrize(
    ("provider", "raw", "cure"),
    [
        ("openai", error(401, f"Incorrect API key provided: {KEY}", "invalid_api_key"), "OPENAI_API_KEY"),
        ("openai", error(404, "The model `m` does not exist", "model_not_found"), "Check --model"),
        ("openai", error(429, "You exceeded your current quota", "insufficient_quota"), "quota or credit"),
        ("azure", error(404, "The deployment does not exist", "DeploymentNotFound"), "Check --model"),
        ("azure", error(401, "Access denied", "401"), "AZURE_OPENAI_API_KEY"),
        ("anthropic", anthropic_error(401, "authentication_error", "invalid x-api-key"), "ANTHROPIC_API_KEY"),
        ("anthropic", anthropic_error(404, "not_found_error", "model: m"), "Check --model"),
        (
            "anthropic",
            anthropic_error(400, "invalid_request_error", "Your credit balance is too low"),
            "quota or",
        ),
        ("google", google_error(400, "INVALID_ARGUMENT", "API key not valid."), "GEMINI_API_KEY"),
        ("google", google_error(404, "NOT_FOUND", "models/m is not found"), "Check --model"),
        (
            "google",
            google_error(429, "RESOURCE_EXHAUSTED", "Quota", {"quotaId": "RequestsPerDay"}),
            "quota or",
        ),
    ],
)
def test_lasting_faults_stop_with_their_cure(server, ask, provider, raw, cure):
    server.script = lambda call: raw
    with pytest.raises(FatalError, match=cure) as caught:
        ask(provider)
    assert KEY not in str(caught.value)
    assert len(server.calls) == 1


@every_provider
@pytest.mark.parametrize(
    ("raw", "wait", "rate_limited"),
    [
        (error(429, "Slow down", headers={"retry-after": "7"}), 7, True),
        (error(500, "Oops"), None, False),
        (Raw(502, b"<html>Bad gateway</html>"), None, False),
        (Raw(200, b"<html>Sign in</html>"), None, False),
        (Raw(200, {}), None, False),
        (DROP, None, False),
    ],
)
def test_passing_faults_are_left_to_the_runner(server, ask, provider, raw, wait, rate_limited):
    server.script = lambda call: raw
    with pytest.raises(TransientError) as caught:
        ask(provider)
    assert (caught.value.retry_after, caught.value.rate_limited) == (wait, rate_limited)
    assert len(server.calls) == 1, "the SDK retried by itself"


def test_geminis_limit_per_minute_is_no_spent_quota(server, ask):
    message = "You exceeded your current quota, please check your plan and billing details."
    details = {"quotaId": "GenerateRequestsPerMinute"}, {"retryDelay": "31s"}
    server.script = lambda call: google_error(429, "RESOURCE_EXHAUSTED", message, *details)
    with pytest.raises(TransientError) as caught:
        ask("google")
    assert caught.value.retry_after == 31


@every_provider
def test_a_bad_request_fails_the_one_call(server, ask, provider):
    server.script = lambda call: error(400, f"temperature must be at most 1, for key {KEY}")
    completion = ask(provider, temperature=1.5)
    assert (completion.outcome, len(server.calls)) == ("error", 1)
    assert "must be at most 1, for key [key]" in completion.error


def test_rejected_settings_are_adapted_once_and_recorded(server, ask):
    def script(call):
        if "max_tokens" in call.body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in call.body:
            return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
        return Say("Normal.")

    server.script = script
    assert [ask("openai", temperature=0).settings for _ in range(2)] == [{"max_completion_tokens": 99}] * 2
    assert len(server.calls) == 4


def test_no_call_goes_without_a_token_cap(server, ask):
    server.script = lambda call: error(400, "Unsupported parameter: max_tokens, max_completion_tokens")
    assert ask("openai").outcome == "error"
    assert [call.body.get("max_tokens") or call.body["max_completion_tokens"] for call in server.calls] == [
        99,
        99,
    ]


def test_claude_without_a_temperature_and_with_a_high_cap(server, ask):
    rejection = anthropic_error(400, "invalid_request_error", "`temperature` is deprecated for this model.")
    server.script = lambda call: rejection if "temperature" in call.body else Say("Normal.")
    assert ask("anthropic", temperature=0, max_tokens=32_000).settings == {"max_tokens": 32_000}


def test_first_token_logprobs(server, ask):
    top = [{"token": "Yes", "logprob": -0.1}, {"token": "No", "logprob": -2.4}]
    choice = {"message": {"content": "Yes"}, "logprobs": {"content": [{"top_logprobs": top}]}}
    server.script = lambda call: Raw(200, {"choices": [choice]})
    assert ask("openai", logprobs=True).first_token_logprobs == {"Yes": -0.1, "No": -2.4}
    assert server.calls[0].body["top_logprobs"] == 5

    result = {"topCandidates": [{"candidates": [{"token": "Yes", "logProbability": -0.1}]}]}
    candidate = {"content": {"parts": [{"text": "Yes"}]}, "finishReason": "STOP", "logprobsResult": result}
    server.script = lambda call: Raw(200, {"candidates": [candidate]})
    assert ask("google", logprobs=True).first_token_logprobs == {"Yes": -0.1}


def test_extra_body_fields_are_sent_and_recorded(server, ask):
    assert ask("openai", {"body": {"reasoning_effort": "low"}}).settings["reasoning_effort"] == "low"
    assert server.calls[0].body["reasoning_effort"] == "low"


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ({}, "/openai/v1/chat/completions"),
        ({"api_version": "2024-10-21"}, "/openai/deployments/m/chat/completions?api-version=2024-10-21"),
    ],
)
def test_azure_routes(server, ask, options, path):
    ask("azure", options)
    assert server.calls[0].path == path


@every_provider
def test_a_redirect_is_not_followed(server, ask, provider):
    server.script = lambda call: Raw(307, b"", {"location": server.url + call.path})
    with pytest.raises(FatalError, match="--base-url"):
        ask(provider)
    assert len(server.calls) == 1


@every_provider
def test_a_server_that_is_not_there(provider):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        _, model = load_provider(f"{provider}/m", f"http://127.0.0.1:{unheard.getsockname()[1]}")
        model.open()
        with pytest.raises(FatalError, match="Start the server"):
            model.complete([Request("Report.", None, None, 9, None, 1)])


def test_a_missing_key_is_found_before_any_call(monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(FatalError, match="ANTHROPIC_API_KEY"):
        load_provider("anthropic/m")[1].open()


def test_forms_of_retry_after():
    assert retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert 3000 < retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) <= 3600
    assert [retry_after(headers) for headers in ({}, {"retry-after": "soon"}, {"retry-after": "nan"})] == [
        None
    ] * 3
