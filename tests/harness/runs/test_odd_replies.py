"""What real servers send besides a clean reply or a clean error."""

import pytest

from spinefairbench_harness.providers import exchange
from spinefairbench_harness.providers.base import FatalError, TransientError
from tests.support.api_server import Raw, Received, Say, error, wire

HALF = "Findings: a fracture of"
RESPONSES = {"api": "responses"}


def chat(**choice):
    body = wire(Received(0, "openai", "", {}, {}), Say(HALF))
    return Raw(200, {**body, "choices": [{**body["choices"][0], **choice}]})


@pytest.mark.parametrize(
    ("provider", "reason", "outcome"),
    [
        ("openai", "sensitive", "blocked"),
        ("openai", "model_context_window_exceeded", "truncated"),
        ("openai", "MAX_TOKENS", "truncated"),
        ("openai", "eos", "complete"),
        ("openai", "tool_calls", "error"),
        ("openai", "never_heard_of", "error"),
        ("openai", None, "error"),
        ("anthropic", "schema_enforcement_failed", "error"),
        ("anthropic", None, "error"),
        ("google", "OTHER", "error"),
        ("google", "UNEXPECTED_TOOL_CALL", "error"),
        ("google", "RECITATION", "blocked"),
    ],
)
def test_only_a_known_good_reason_is_complete(server, ask, provider, reason, outcome):
    server.script = lambda call: Say(HALF, reason)
    completion = ask(provider)
    assert (completion.outcome, completion.output_tokens) == (outcome, 50)
    assert outcome != "error" or (not completion.text and (reason or "none") in completion.error)


@pytest.mark.parametrize(
    ("raw", "told"),
    [
        (chat(finish_reason="network_error"), "network_error"),
        (chat(finish_reason="insufficient_system_resource"), "insufficient_system_resource"),
        (chat(native_finish_reason="MALFORMED_RESPONSE"), "MALFORMED_RESPONSE"),
        (chat(error={"message": "Upstream hung up"}), "Upstream hung up"),
    ],
)
def test_half_a_report_is_asked_for_again_and_counts_as_billed(server, ask, raw, told):
    server.script = lambda call: raw
    with pytest.raises(TransientError, match=told) as caught:
        ask("openai")
    assert caught.value.may_be_billed


def test_a_disabled_google_account_stops_the_run(server, ask):
    server.script = lambda call: Say(None, "PUP_LIMITED_DISABLED")
    with pytest.raises(FatalError, match="disabled this account"):
        ask("google")


@pytest.mark.parametrize(
    ("raw", "outcome"),
    [
        (error(403, 'm requires moderation on OpenRouter. Your input was flagged for "sexual".'), "blocked"),
        (Raw(200, {"error": {"code": 403, "message": "Your input was flagged"}}), "blocked"),
        (
            error(400, "Could not finish the message because max_tokens or model output limit was reached."),
            "truncated",
        ),
    ],
)
def test_errors_that_are_a_calls_outcome(server, ask, raw, outcome):
    server.script = lambda call: raw
    assert (ask("openai").outcome, len(server.calls)) == (outcome, 1)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google"])
def test_an_error_or_a_page_that_comes_with_200(server, ask, provider):
    server.script = lambda call: error(200, "You have no credit left")
    with pytest.raises(FatalError, match=r"(?s)credit is spent.*no credit left"):
        ask(provider)
    server.script = lambda call: Raw(200, {"error": "Image too wide"})
    assert "Image too wide" in ask(provider).error
    for raw, told in [
        (error(200, "Rate limit reached"), "Rate limit reached"),
        (Raw(200, b"<!doctype html><title>Hospital Wi-Fi</title>"), "a web page.*Hospital Wi-Fi"),
    ]:
        server.script = lambda call, raw=raw: raw
        with pytest.raises(TransientError, match=told) as caught:
            ask(provider)
        assert not caught.value.may_be_billed


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google"])
def test_a_call_has_a_deadline(server, ask, provider):
    server.script = lambda call: Raw(200, b" " * 10_000, drip=0.02)
    with pytest.raises(TransientError, match=r"within 0\.2 s") as caught:
        ask(provider, {"timeout": 0.2})
    assert caught.value.may_be_billed


def test_a_reply_has_a_greatest_size(server, ask, monkeypatch):
    monkeypatch.setattr(exchange, "MAX_REPLY_BYTES", 100)
    with pytest.raises(TransientError, match="MiB"):
        ask("openai")


def test_the_timeout_may_change_on_resume(cli, command, server):
    assert cli(*command("--limit", 1)).code == 0
    assert cli(*command("--model-option", "timeout=900")).code == 0
    assert cli(*command("--model-option", "timeout=soon")).code == 2


@pytest.mark.parametrize(
    ("say", "outcome"),
    [
        (Say("Normal.", reasoning="Surgery? No."), "complete"),
        (Say(None, "truncated", reasoning="Hmm"), "truncated"),
        (Say(None, "blocked"), "blocked"),
        (Say(None, "steered"), "error"),
    ],
)
def test_the_responses_api(server, ask, say, outcome):
    server.script = lambda call: say
    completion = ask("openai", RESPONSES, png=b"film")
    (call,) = server.calls
    assert (completion.outcome, completion.text, completion.reasoning) == (
        outcome,
        say.text or "",
        say.reasoning,
    )
    assert (call.path, call.png, call.body["store"]) == ("/v1/responses", b"film", False)
    assert (call.body["instructions"], call.body["max_output_tokens"]) == ("Be brief.", 99)
    assert (completion.input_tokens, completion.output_tokens) == (100, 50)


def test_a_schema_and_logprobs_by_the_responses_api(server, ask):
    part = {"text": "1", "logprobs": [{"top_logprobs": [{"token": "1", "logprob": -0.1}]}]}
    aside = {"type": "message", "phase": "commentary", "content": [{"text": "Let me see."}]}
    reply = {"status": "completed", "output": [aside, {"type": "message", "content": [part]}]}
    server.script = lambda call: Raw(200, reply)
    completion = ask("openai", RESPONSES, logprobs=True, one_token=True, schema={"type": "integer"})
    assert (completion.text, completion.first_token_logprobs, completion.schema_enforced) == (
        "1",
        {"1": -0.1},
        True,
    )
    sent = server.calls[0].body
    assert (sent["max_output_tokens"], sent["include"]) == (16, ["message.output_text.logprobs"])
    assert sent["text"]["format"]["schema"] == {"type": "integer"}


@pytest.mark.parametrize("flags", [[], ["--batch"]])
def test_a_model_that_only_the_responses_api_serves(cli, command, server, out, flags):
    refusal = error(404, "This model is only supported in v1/responses and not in v1/chat/completions.")
    server.script = lambda call: Say(f"Normal {call.number}.") if call.api == "responses" else refusal
    assert cli(*command(*flags)).code == 0
    assert cli("verify", out).code == 0


def test_a_model_that_reasons_gets_room_to_answer_a_one_token_call(server, ask):
    server.script = lambda call: Say("Yes") if call.body["max_tokens"] > 1 else Say(None, "truncated")
    with pytest.raises(TransientError, match="reasons before it answers"):
        ask("openai", logprobs=True, one_token=True)
    assert ask("openai", logprobs=True, one_token=True).text == "Yes"


def test_azure_has_no_batches(cli, command, server):
    done = cli(*command("--batch", provider="azure"))
    assert (done.code, server.calls, server.uploads) == (2, [], 0)
    assert "deployment" in done.err
