import json
import time

import genai_prices
import pytest
from PIL import Image

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file
from spinefairbench_harness.api.run import run
from spinefairbench_harness.providers.messages import Completion
from spinefairbench_harness.runs import Plan, RunOptions, collect
from spinefairbench_harness.runs.calls import Call, CallKey, Picture
from spinefairbench_harness.runs.prices import find_price
from tests.support.api_server import DROP, Raw, Say, error


def test_a_dry_run_needs_no_key_makes_no_call_and_writes_nothing(
    cli, command, server, out, prices, monkeypatch
):
    monkeypatch.delenv("OPENAI_API_KEY")
    finished = cli(*command("--dry-run", "--prices", prices, "--max-tokens", 1000))
    assert (finished.code, server.calls, out.exists()) == (0, [], False)
    assert "16 to make, of 16" in finished.out
    assert "about 9,600, at most 16,000" in finished.out


def test_a_dry_run_uses_the_tokens_that_the_run_has_measured(cli, command, prices):
    cli(*command("--limit", 1))
    finished = cli(*command("--dry-run", "--prices", prices))
    assert "8 to make, of 16" in finished.out
    assert "about $1.60" in finished.out
    assert "about $0.8000" in cli(*command("--dry-run", "--prices", prices, "--batch")).out


def test_an_unknown_price_is_unknown_and_cannot_be_capped(cli, command, server, records):
    assert "cost           unknown" in cli(*command("--dry-run")).out
    capped = cli(*command("--max-cost", 5))
    assert (capped.code, server.calls) == (2, [])
    assert "--prices" in capped.err
    assert "spent: unknown" in cli(*command()).out
    assert {record["cost"] for record in records()} == {None}


@pytest.mark.parametrize("concurrency", [1, 16])
def test_the_cap_holds_across_restarts(cli, command, server, prices, concurrency):
    def run_under(cap):
        return cli(
            *command("--prices", prices, "--max-cost", cap, "--max-tokens", 50, "--concurrency", concurrency)
        )

    first = run_under(1.5)
    made = len(server.calls)
    assert first.code == 1
    assert "higher --max-cost" in first.out
    assert 1 <= 0.2 * made <= 1.5
    assert (run_under(1.5).code, len(server.calls)) == (1, made)
    last = run_under(10)
    assert (last.code, len(server.calls)) == (0, 16)
    assert "spent: $3.20" in last.out


def test_the_cap_holds_when_images_cost_far_more_than_guessed(cli, command, server, prices):
    server.script = lambda call: Say("Normal.", tokens=(10_000, 50))
    cli(*command("--prices", prices, "--max-cost", 35, "--max-tokens", 50))
    assert len(server.calls) == 3


def test_a_cheap_first_call_does_not_vouch_for_larger_ones(server, out, prices, tmp_path):
    Image.new("L", (16, 16)).save(image := tmp_path / "film.png")
    pictures = [None] + [Picture(image, sha256_file(image))] * 16
    calls = [Call(CallKey(str(number), "q"), "Report.", picture=p) for number, p in enumerate(pictures)]
    server.script = lambda call: Say("Normal.", tokens=(10_000 if call.png else 10, 50))
    options = {"base_url": server.base_url("openai"), "prices": prices, "max_cost": 35, "max_tokens": 50}
    assert collect(Plan("mixed", calls), RunOptions("openai/m", out, **options)).status.spent <= 35
    assert len(server.calls) == 4


def test_the_cap_holds_when_a_server_bills_reasoning_beyond_the_token_cap(cli, command, server, prices):
    server.script = lambda call: Say("Normal.", tokens=(100, 5000))
    cli(*command("--prices", prices, "--max-cost", 35, "--max-tokens", 50))
    assert len(server.calls) == 3


@pytest.mark.parametrize("lost", [DROP, Raw(200, b"{cut"), Raw(200, {}), error(504, "Gateway timeout")])
def test_answers_lost_on_the_way_count_against_the_cap(cli, command, server, out, prices, lost):
    server.script = lambda call: lost if call.number % 3 else Say("Normal.")
    for _ in range(3):
        finished = cli(*command("--prices", prices, "--max-cost", 3, "--max-tokens", 50))
    assert 1 <= 0.2 * len(server.calls) <= 3
    assert "perhaps billed" in finished.out
    server.script = lambda call: Say("Normal.")
    assert cli(*command("--max-tokens", 50)).code == 0
    assert cli("verify", out).code == 0


def test_calls_that_were_turned_away_do_not_count(cli, command, server, prices):
    server.script = lambda call: error(503, "Busy") if call.number < 5 else Say("Normal.")
    assert cli(*command("--prices", prices, "--max-cost", 3.7, "--max-tokens", 50)).code == 0


def test_replies_stored_without_a_price_count_once_there_is_one(cli, command, server, prices):
    cli(*command("--limit", 1, "--max-tokens", 50))
    assert cli(*command("--prices", prices, "--max-cost", 1.6, "--max-tokens", 50)).code == 1
    assert len(server.calls) == 8


def test_replies_without_token_counts_are_not_free(data, out, prices):
    def mute(request):
        return "Normal."

    prices.write_text("model,input,output\npython/mute,0,1000000\n")
    status = run(data.root, mute, out, prices=prices, max_cost=35, max_tokens=10)
    assert (status.answered, status.spent) == (3, None)


def test_plans_in_one_folder_share_a_cap_and_keep_their_own_replies(out, prices):
    def echo(request):
        return Completion("complete", request.prompt, input_tokens=0, output_tokens=1)

    prices.write_text("model,input,output\npython/echo,0,1000000\n")
    options = RunOptions(echo, out, prices=prices, max_cost=5.5, max_tokens=1)
    keys = [CallKey(f"case{number}", "question") for number in range(4)]
    first, second = (
        collect(Plan(name, (Call(key, name) for key in keys)), options) for name in ("one", "two")
    )
    assert {key: reply.report.text for key, reply in first.items()} == dict.fromkeys(keys, "one")
    assert {key: reply.report.text for key, reply in second.items()} == {keys[0]: "two"}
    assert (second.status.finished, second.status.spent) == (False, 5)


def test_a_users_price_overrides_the_built_in_one(tmp_path, caplog):
    assert "built-in list" in find_price("openai/gpt-4o", None).origin
    table = tmp_path / "prices.csv"
    table.write_text("Model;Input;Output\nopenai/gpt-4o;$1,5;3\n")
    assert find_price("openai/gpt-4o", table).of(2_000_000, 1_000_000) == 6
    assert "built-in" in find_price("openai/o3", table).origin
    assert "no row for openai/o3" in caplog.text


def test_a_bad_price_table_gets_all_its_problems_at_once(tmp_path):
    table = tmp_path / "prices.csv"
    table.write_text("model,input,output\na,cheap,1\nb,-1,1\nc,1,1\nc,2,2\nd,,1\n")
    with pytest.raises(InputError, match=r"(?s)4 problems.*line 2.*line 3.*line 5.*line 6"):
        find_price("a", table)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("tokens", [(0, 0), (100, 0)])
def test_a_count_of_zero_is_no_count(cli, command, server, prices, provider, tokens):
    server.script = lambda call: Say("Normal.", tokens=tokens)
    done = cli(*command("--prices", prices, "--max-cost", 1, "--max-tokens", 50, provider=provider))
    assert 1 <= len(server.calls) <= 5
    assert "spent: unknown" in done.out


def test_the_cap_holds_when_a_server_starts_to_bill_beyond_the_token_cap(
    cli, command, server, prices, records
):
    prices.write_text("model,input,output\nopenai/m,0,10\n")

    def slow(call):
        time.sleep(0.05)
        return Say("Normal.", tokens=(100, 10_000 if call.number else 50))

    server.script = slow
    cli(
        *command("--prices", prices, "--max-cost", 1, "--max-tokens", 50, "--concurrency", 64, "--repeats", 5)
    )
    assert 0.8 < sum(record["cost"] for record in records()) <= 1


def listed(provider, model, context=None, **usage):
    usage = genai_prices.Usage(input_tokens=3000, output_tokens=50, **usage)
    return float(
        genai_prices.calc_price(usage, model, provider_id=provider, price_context=context).total_price
    )


@pytest.mark.parametrize(
    ("model", "body", "written"),
    [
        ("openai/gpt-6-sol", {}, 500),
        ("openai/gpt-6-sol", {"service_tier": "priority"}, 500),
        ("anthropic/claude-opus-5", {"speed": "fast"}, 500),
        ("google/gemini-3.5-flash", {}, 0),
    ],
)
def test_cached_tokens_and_tiers_cost_what_the_list_says(server, out, model, body, written):
    server.script = lambda call: Say("Normal.", tokens=(3000, 50), cached=(2000, written))
    provider, name = model.split("/")
    options = RunOptions(model, out, base_url=server.base_url(provider), model_options={"body": body})
    spent = collect(Plan("one", [Call(CallKey("a", "q"), "Report.")]), options).status.spent
    assert spent == pytest.approx(
        listed(provider, name, body, cache_read_tokens=2000, cache_write_tokens=written)
    )


def test_the_tier_that_was_served_is_the_one_billed():
    reply = Completion("complete", "Normal.", input_tokens=3000, output_tokens=50, tier="priority")
    cost = find_price("openai/gpt-6-sol", None).of_completion(reply)
    assert cost == pytest.approx(listed("openai", "gpt-6-sol", {"service_tier": "priority"}))


def test_what_the_list_does_not_know_has_no_price():
    assert find_price("openai/gpt-6-sol", None, tier="scale") is None
    assert find_price("azure/gpt-6-sol", None) is None


@pytest.mark.parametrize(
    ("model", "marker"),
    [("openai/gpt-6-sol", "prompt_cache_breakpoint"), ("anthropic/claude-opus-5", "cache_control")],
)
def test_an_image_is_marked_for_the_cache_only_where_that_pays(server, out, tmp_path, model, marker):
    pictures = {}
    for name, side in {"shared": 1100, "also shared": 1101, "alone": 1102, "small": 16}.items():
        Image.new("L", (side, side)).save(path := tmp_path / f"{name}.png")
        pictures[name] = Picture(path, sha256_file(path))
    shown = ["shared"] * 4 + ["alone"] + ["small"] * 2 + ["also shared"] * 4
    calls = [Call(CallKey(str(n), "q"), f"Call {n}.", picture=pictures[name]) for n, name in enumerate(shown)]
    cache, writes = set(), []

    def caching(call):
        if marker in json.dumps(call.body) and call.png not in cache:
            writes.append(call.png)
            time.sleep(0.05)
            cache.add(call.png)
        return Say("Normal.")

    server.script = caching
    collect(Plan("plan", calls), RunOptions(model, out, base_url=server.base_url(model.split("/")[0])))
    assert sum(marker in json.dumps(call.body) for call in server.calls) == 8
    assert sorted(writes) == sorted(pictures[name].path.read_bytes() for name in ("shared", "also shared"))
    assert all(("prompt_cache_options" in call.body) == (call.api == "openai") for call in server.calls)
