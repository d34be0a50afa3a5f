import hashlib
from itertools import count

import pytest

from spinefairbench_harness.providers.anthropic import AnthropicProvider
from spinefairbench_harness.providers.openai import OpenAIProvider
from spinefairbench_harness.runs import Plan, RunOptions, batches, collect, session
from spinefairbench_harness.runs.calls import Call, CallKey
from tests.support.api_server import DROP, Say, error


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


def interrupt(*_, **__):
    raise KeyboardInterrupt


def test_batches_split_by_bytes_match_by_id_and_cost_half(
    cli, command, server, records, prices, provider, monkeypatch
):
    for provider_class in (OpenAIProvider, AnthropicProvider):
        monkeypatch.setattr(provider_class, "max_batch_bytes", 5000)
    server.script = lambda call: Say(hashlib.sha256(call.png).hexdigest())
    assert cli(*command("--batch", "--prices", prices, provider=provider)).code == 0
    sizes = [batch["size"] for batch in server.batches.values()]
    assert len(sizes) > 2
    assert max(sizes) <= 5000
    assert [call.path for call in server.calls] == ["batch"] * 16
    assert all(record["text"] == record["image_sha256"] for record in records())
    assert [record["cost"] for record in records()] == pytest.approx([0.1] * 16)
    assert all(record["settings"] == {"max_tokens": 4096} for record in records())


@pytest.mark.parametrize("flags", [["--batch"], []])
def test_a_restart_finds_its_batch(cli, command, server, records, provider, flags, monkeypatch):
    server.batches_end = False
    with monkeypatch.context() as patch:
        patch.setattr(batches.BatchSender, "settle", interrupt)
        assert cli(*command("--batch", provider=provider)).code == 130
    assert cli(*command("--batch", "--temperature", 1, provider=provider)).code == 2
    server.batches_end = True
    assert cli(*command(*flags, provider=provider)).code == 0
    assert (len(server.batches), len(server.calls), len(records())) == (1, 16, 16)


def test_a_batch_whose_id_was_never_heard_is_not_paid_twice(cli, command, server, records, provider):
    server.on_submit = lambda batch: DROP
    assert cli(*command("--batch", provider=provider)).code == 0
    assert (len(server.batches), len(records())) == (1, 16)


def test_a_batch_that_never_arrived_is_sent_again(cli, command, server, records, provider):
    def lose_the_first(batch):
        server.on_submit = lambda batch: None
        server.batches.clear()
        return error(500, "Oops")

    server.on_submit = lose_the_first
    assert cli(*command("--batch", provider=provider)).code == 0
    assert (len(server.batches), len(records())) == (1, 16)


def test_a_restart_while_storing_results_stores_each_once(
    cli, command, server, records, provider, monkeypatch
):
    store = session.Session.store
    with monkeypatch.context() as patch:
        patch.setattr(
            session.Session, "store", lambda *a, **k: interrupt() if len(records()) == 5 else store(*a, **k)
        )
        assert cli(*command("--batch", provider=provider)).code == 130
    assert cli(*command("--batch", provider=provider)).code == 0
    assert (len(server.calls), len(records())) == (16, 16)


def test_a_rejected_setting_is_dropped_in_the_next_round(cli, command, server, records, provider):
    rejection = error(400, "temperature is not supported", "invalid_request_error")
    server.script = lambda call: rejection if "temperature" in call.body else Say("Normal.")
    assert cli(*command("--batch", "--temperature", 0, provider=provider)).code == 0
    assert [record["outcome"] for record in records()] == ["error"] * 16 + ["complete"] * 16
    assert "temperature" not in records()[-1]["settings"]


def test_calls_that_always_fail_end_the_rounds(cli, command, server, provider):
    server.script = lambda call: error(400, "Bad image", "invalid_request_error")
    finished = cli(*command("--batch", provider=provider))
    assert (finished.code, len(server.batches)) == (1, 1)
    assert "Bad image" in finished.out


def test_the_cap_holds(cli, command, records, prices, provider):
    finished = cli(
        *command("--batch", "--prices", prices, "--max-cost", 1, "--max-tokens", 50, provider=provider)
    )
    assert finished.code == 1
    assert "--max-cost" in finished.out
    assert 0.6 < sum(record["cost"] for record in records()) <= 1


def test_the_cap_holds_when_images_cost_far_more_than_guessed(
    cli, command, server, records, prices, provider
):
    server.script = lambda call: Say("Normal.", tokens=(10_000, 50))
    cli(*command("--batch", "--prices", prices, "--max-cost", 35, "--max-tokens", 50, provider=provider))
    assert [call.path == "batch" for call in server.calls] == [False] + [True] * 4
    assert sum(record["cost"] for record in records()) == pytest.approx(10.1 + 4 * 5.05)


def test_a_batch_that_is_listed_late_is_not_paid_twice(cli, command, server, provider, monkeypatch):
    provider_class = {"openai": OpenAIProvider, "anthropic": AnthropicProvider}[provider]
    find, looks = provider_class.find_batch, count()
    monkeypatch.setattr(provider_class, "find_batch", lambda *a: find(*a) if next(looks) > 3 else None)
    server.on_submit = lambda batch: DROP
    assert cli(*command("--batch", provider=provider)).code == 0
    assert len(server.calls) == 16


def test_the_provider_keeps_no_file_of_a_settled_batch(cli, command, server, provider):
    assert cli(*command("--batch", provider=provider)).code == 0
    assert (len(server.batches), server.files) == (1, {})


def test_mixed_kinds_of_call_make_one_batch_each(server, out, provider):
    schemas = [None, {"type": "string"}] * 4
    calls = [Call(CallKey(str(number), "q"), "Report.", schema=s) for number, s in enumerate(schemas)]
    options = RunOptions(f"{provider}/m", out, base_url=server.base_url(provider), batch=True)
    assert collect(Plan("mixed", calls), options).status.finished
    assert [batch["count"] for batch in server.batches.values()] == [4, 4]


@pytest.mark.parametrize(("per_batch", "limit", "uploads"), [(2, 4, 8 + 1), (16, 5, 2 + 4), (16, 0, 5)])
def test_batches_are_held_back_from_a_full_queue(
    cli, command, server, records, monkeypatch, per_batch, limit, uploads
):
    monkeypatch.setattr(OpenAIProvider, "max_batch_requests", per_batch)
    server.queue_limit = limit
    done = cli(*command("--batch"))
    assert (done.code, server.uploads, server.files) == (0 if limit else 2, uploads, {})
    assert [record["outcome"] for record in records()] == ["complete"] * (16 if limit else 0)
