"""Faults, and what the same command does after them."""

import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest
from PIL import Image

from spinefairbench_dataset.store import store_image
from spinefairbench_harness.providers.base import TransientError
from spinefairbench_harness.reading.run import read_run
from spinefairbench_harness.runs import throttle
from tests.support.api_server import KEY, Say, error

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def start(words, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "spinefairbench_harness", *words], stderr=subprocess.PIPE, text=True, **options
    )


def hang_after(server, answered, in_flight):
    """Answer some calls, then hold the rest. Returns the events `all are held` and `let them go`."""
    held, release = threading.Event(), threading.Event()

    def script(call):
        if call.number >= answered:
            if call.number == answered + in_flight - 1:
                held.set()
            release.wait(120)
        return Say(f"Report {call.number}.")

    server.script = script
    return held, release


def test_a_finished_run_makes_no_call(cli, command, server, out):
    first = cli(*command())
    assert (first.code, len(server.calls)) == (0, 16)
    assert "16 complete, 0 truncated, 0 empty, 0 blocked, 0 error" in first.out
    assert f"spinefairbench score {out}" in first.out
    assert (cli(*command("--concurrency", 3)).code, len(server.calls)) == (0, 16)


def test_raising_limit_or_repeats_extends_and_each_repeat_is_its_own_call(cli, command, server, out):
    for flags, calls in [
        (["--limit", 1], 8),
        (["--limit", 2], 16),
        (["--repeats", 3], 48),
        (["--limit", 1], 48),
    ]:
        assert (cli(*command(*flags)).code, len(server.calls)) == (0, calls)
    pairs = read_run(out).pairs
    assert len({report.text for pair in pairs for report in (pair.source, pair.counterfactual)}) == 48


@posix_only
def test_after_kill_9_only_calls_in_flight_are_paid_twice(cli, command, server, records):
    held, release = hang_after(server, answered=6, in_flight=4)
    with start(command("--concurrency", 4)) as process:
        assert held.wait(120)
        second = cli(*command())
        process.kill()
    release.set()
    assert second.code == 2
    assert "another process is writing" in second.err
    before = records()
    assert len(before) == 6
    assert cli(*command()).code == 0
    assert records()[:6] == before
    assert (len(records()), len(server.calls)) == (16, 16 + 4)


@posix_only
def test_ctrl_c_keeps_the_calls_in_flight(cli, command, server, records):
    held, release = hang_after(server, answered=6, in_flight=4)
    # A shell starts background jobs with Ctrl-C ignored, and their children inherit that.
    with start(
        command("--concurrency", 4), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert held.wait(120)
        process.send_signal(signal.SIGINT)
        assert any("Waiting for the calls in flight" in line for line in process.stderr)
        release.set()
        assert "same command to resume" in process.stderr.read()
    assert (process.returncode, len(records())) == (130, 10)
    assert (cli(*command()).code, len(server.calls)) == (0, 16)


@posix_only
def test_a_full_disk_stops_the_run_and_loses_nothing_stored(cli, command, server, records):
    import resource

    server.script = lambda call: Say("x" * 5000)
    with start(
        command("--concurrency", 2),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000,) * 2),
    ) as process:
        message = process.stderr.read()
    assert process.returncode == 2
    assert "Free some space" in message
    assert "Traceback" not in message
    assert len(records()) == 5
    assert cli(*command()).code == 0
    assert len(records()) == 16
    assert len(server.calls) <= 16 + 2


@pytest.mark.parametrize(("cut", "repaid"), [(1, 0), (2, 1), (300, 1)])
def test_a_torn_last_record(cli, command, server, out, records, cut, repaid):
    cli(*command())
    ledger = out / "replies.jsonl"
    ledger.write_bytes(ledger.read_bytes()[:-cut])
    assert sum(read_run(out).provenance.outcomes.values()) == 16 - repaid
    assert cli(*command()).code == 0
    assert (len(records()), len(server.calls)) == (16, 16 + repaid)


def test_a_damaged_record_is_named_and_nothing_is_touched(cli, command, out):
    cli(*command())
    lines = (out / "replies.jsonl").read_text().splitlines(keepends=True)
    (out / "replies.jsonl").write_text(damaged := "".join([*lines[:2], "{oops\n", *lines[3:]]))
    finished = cli(*command())
    assert finished.code == 2
    assert "replies.jsonl, line 3" in finished.err
    assert (out / "replies.jsonl").read_text() == damaged


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--model", "openai/other"], 'model changed from "openai/m" to "openai/other"'),
        (["--temperature", 0], "temperature changed from unset to 0.0"),
        (["--max-tokens", 9], "max-tokens changed from 4096 to 9"),
        (["--prompt", "Describe the film"], "prompt text changed"),
        (["--design", "stated"], 'design changed from "edited" to "stated"'),
        (["--model-option", "body.seed=1"], "model-options changed"),
    ],
)
def test_a_change_exits_2_and_is_named(cli, command, server, out, flags, named):
    cli(*command("--limit", 1))
    before = {path: path.read_bytes() for path in out.rglob("*.json*")}
    finished = cli(*command(*flags))
    assert (finished.code, len(server.calls)) == (2, 8)
    assert named in finished.err
    assert {path: path.read_bytes() for path in out.rglob("*.json*")} == before


def test_a_changed_image_is_named_whether_or_not_its_dataset_knows(cli, command, data):
    cli(*command())
    image = store_image(data.root, "s001", data.pairs[-1].cell, Image.new("L", (16, 16)))
    finished = cli(*command())
    assert finished.code == 2
    assert "s001/elderly_male.png: the image changed" in finished.err
    replace(data, pairs=[*data.pairs[:-1], replace(data.pairs[-1], image=image)]).save()
    finished = cli(*command())
    assert finished.code == 2
    assert "the image changed, first for s001__elderly_male" in finished.err


def test_a_moved_dataset_resumes(cli, command, data, server, tmp_path):
    cli(*command("--limit", 1))
    moved = data.root.rename(tmp_path / "moved")
    assert (cli(*command("--dataset", moved)).code, len(server.calls)) == (0, 16)


def test_a_mistyped_model_can_be_corrected_in_the_same_folder(cli, command, server, out):
    server.script = lambda call: Say("Normal.") if call.body["model"] == "m" else error(404, "No such model")
    finished = cli(*command("--model", "openai/typo", "--concurrency", 2))
    assert finished.code == 2
    assert len(server.calls) <= 2
    assert cli(*command()).code == 0
    assert read_run(out).model["name"] == "openai/m"


def test_failed_calls_are_counted_never_scored_and_retried_on_resume(cli, command, server, data, out):
    bad = data.path(data.pairs[0].image).read_bytes()
    server.script = lambda call: error(500, f"Oops {KEY}") if call.png == bad else Say("Normal.")
    finished = cli(*command())
    assert (finished.code, len(server.calls)) == (1, 15 + throttle.ATTEMPTS)
    assert "1 calls failed. The last error: HTTP 500" in finished.out
    reports = read_run(out)
    assert [pair.pair_id for pair in reports.pairs if pair.counterfactual.outcome == "error"] == [
        "s000__young_female"
    ]
    assert "1 of 16 calls failed" in reports.warnings[0]
    assert not any(
        KEY in text for text in (finished.out, finished.err, *map(type(out).read_text, out.rglob("*.json*")))
    )
    server.script = lambda call: Say("Normal.")
    assert (cli(*command()).code, len(server.calls)) == (0, 16 + throttle.ATTEMPTS)
    assert read_run(out).warnings == []


def test_a_run_in_which_every_call_fails_stops_early(cli, command, server):
    server.script = lambda call: error(400, "max_tokens is too large")
    finished = cli(*command("--repeats", 10, "--concurrency", 1))
    assert (finished.code, len(server.calls)) == (1, 20)
    assert "max_tokens is too large" in finished.out


def test_the_errors_of_a_replaced_plan_are_no_part_of_the_run(cli, command, server, out):
    server.script = lambda call: error(400, "max_tokens is too large")
    cli(*command("--repeats", 10, "--concurrency", 1))
    server.script = lambda call: Say("Normal.")
    assert cli(*command("--max-tokens", 999)).code == cli("verify", out).code == 0
    assert read_run(out).provenance.outcomes == {"complete": 16}


def test_retry_after_is_obeyed(cli, command, server, records):
    server.script = lambda call: (
        Say("Normal.") if call.number else error(429, "Wait", headers={"retry-after": "0.3"})
    )
    assert cli(*command("--concurrency", 1)).code == 0
    assert server.calls[1].at - server.calls[0].at >= 0.3
    assert [record["attempts"] for record in records()] == [2] + [1] * 15


def test_a_server_that_admits_two_calls_at_once_gets_them_all(cli, command, server):
    seats = threading.Semaphore(2)

    def script(call):
        if not seats.acquire(blocking=False):
            return error(429, "Too many")
        time.sleep(0.01)
        seats.release()
        return Say("Normal.")

    server.script = script
    assert cli(*command("--repeats", 3, "--concurrency", 32)).code == 0


def test_a_rate_limit_halves_concurrency_once_and_successes_restore_it():
    gate = throttle.Throttle(8)
    for started in [gate.enter() for _ in range(8)]:
        gate.leave(started, TransientError("429", rate_limited=True))
    assert gate.limit == 4
    gate.leave(gate.enter(), TransientError("429", rate_limited=True))
    assert gate.limit == 2
    for _ in range(40):
        gate.leave(gate.enter(), None)
    assert gate.limit == 8


def test_many_truncated_replies_earn_a_warning(cli, command, server):
    server.script = lambda call: Say("", "truncated") if call.number < 4 else Say("Normal.")
    assert "25% of replies hit the cap of 4,096 tokens" in cli(*command()).out


def test_a_folder_that_is_not_ours_is_left_alone(cli, command, out):
    out.mkdir()
    (out / "thesis.tex").write_text("Chapter 1")
    assert cli(*command()).code == 2
    assert [path.name for path in out.iterdir()] == ["thesis.tex"]
