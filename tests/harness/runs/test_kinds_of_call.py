"""Calls with a schema for the reply, and calls for one token."""

import json

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness.runs import Plan, RunOptions, collect
from spinefairbench_harness.runs.calls import Call, CallKey
from tests.support.api_server import Say, error

KEY = CallKey("case", "role")
SCHEMA = {"type": "object", "properties": {"urgency": {"enum": ["routine", "urgent"]}}}
CLOSED = {**SCHEMA, "additionalProperties": False}
STRICT = {"name": "reply", "strict": True, "schema": {**CLOSED, "required": ["urgency"]}}


@pytest.fixture
def make(server, out):
    def one_call(provider, batch=False, **fields):
        options = RunOptions(f"{provider}/m", out, base_url=server.base_url(provider), batch=batch)
        return collect(Plan("plan", [Call(KEY, "Urgent?", **fields)]), options)

    return one_call


@pytest.mark.parametrize(
    ("provider", "batch", "sent"),
    [
        ("openai", False, {"type": "json_schema", "json_schema": STRICT}),
        ("openai", True, {"type": "json_schema", "json_schema": STRICT}),
        ("anthropic", False, {"format": {"type": "json_schema", "schema": CLOSED}}),
        ("anthropic", True, {"format": {"type": "json_schema", "schema": CLOSED}}),
        ("google", False, {"responseMimeType": "application/json", "responseJsonSchema": SCHEMA}),
    ],
)
def test_a_schema_is_sent_in_the_apis_own_form(server, make, provider, batch, sent):
    server.script = lambda call: Say('{"urgency": "urgent"}')
    assert make(provider, batch, schema=SCHEMA)[KEY].completion.schema_enforced
    assert json.dumps(sent)[1:-1] in json.dumps(server.calls[0].body)


@pytest.mark.parametrize("rejected", [True, False])
def test_a_schema_that_is_rejected_or_ignored_is_not_called_enforced(server, make, rejected):
    refusal = error(400, "'response_format' of type 'json_schema' is not supported with this model.")
    answer = Say("{}" if rejected else "It is urgent.")
    server.script = lambda call: refusal if rejected and "response_format" in call.body else answer
    completion = make("openai", schema=SCHEMA)[KEY].completion
    assert (completion.outcome, completion.schema_enforced) == ("complete", False)


def test_a_schema_is_part_of_a_call(server, make):
    make("openai", schema=SCHEMA)
    make("openai", schema=SCHEMA)
    for other in (CLOSED, None):
        with pytest.raises(InputError, match="schema changed"):
            make("openai", schema=other)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("provider", "batch", "cap"),
    [("openai", False, 1), ("openai", True, 1), ("google", False, 1), ("anthropic", False, 4096)],
)
def test_one_token_is_a_whole_answer(server, make, provider, batch, cap):
    server.script = lambda call: Say("Yes", "truncated")
    replies = make(provider, batch, one_token=True)
    settings = replies[KEY].completion.settings
    assert replies.status.outcomes == {"complete": 1}
    assert settings.get("max_tokens", settings.get("max_output_tokens")) == cap
    assert (20 in settings.values()) == (cap == 1)


@pytest.mark.parametrize(
    ("message", "settings"),
    [
        ("top_logprobs must be at most 5", {"max_tokens": 1, "logprobs": True, "top_logprobs": 5}),
        ("Unsupported parameter: 'logprobs'", {"max_tokens": 4096}),
    ],
)
def test_a_server_with_few_logprobs_or_none(server, make, message, settings):
    server.script = lambda call: error(400, message) if call.number == 0 else Say("Yes")
    assert make("openai", one_token=True)[KEY].completion.settings == settings
