"""A run's files: where they point, and what it takes to read them."""

import errno
import json
import os
import shutil
from unittest.mock import Mock

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness import report, run, verify
from spinefairbench_harness.runs import ledger
from tests.support.tiny_dataset import tiny_dataset


def test_a_run_moves_with_its_dataset(tmp_path):
    old, new = tmp_path / "old", tmp_path / "elsewhere/new"
    tiny_dataset(old / "data")
    (old / "prompt.txt").write_text("Report on this film.")
    run(old / "data", "sim/fair", old / "runs/fair", prompt=old / "prompt.txt")
    files = [path for path in (old / "runs").rglob("*") if path.is_file()]
    assert not [path for path in files if str(tmp_path) in path.read_text()]
    shutil.move(old, new)
    out = new / "runs/fair"
    checks = {(c.name, c.status) for control in verify(out).controls for c in control.checks}
    assert {("files", "pass"), ("dataset", "pass"), ("manifest", "pass")} <= checks
    report(out, tmp_path / "with.html")
    assert run(new / "data", "sim/fair", out, prompt=new / "prompt.txt").made == 0
    shutil.rmtree(new / "data")
    report(out, tmp_path / "without.html")
    images = [(tmp_path / f"{name}.html").read_text().count("data:image/") for name in ("with", "without")]
    assert images[0] > images[1]


def test_calls_that_a_command_leaves_out_follow_a_dataset_that_moved(data, out, tmp_path):
    run(data.root, "sim/fair", out)
    run(shutil.move(data.root, tmp_path / "moved"), "sim/fair", out, limit=1)
    files = [c for control in verify(out).controls for c in control.checks if c.name == "files"]
    assert [check.status for check in files] == ["pass"]


def test_a_rerun_decodes_each_record_once_and_says_that_it_made_no_call(data, out, monkeypatch):
    assert "No call" not in run(data.root, "sim/fair", out).summary()
    monkeypatch.setattr(ledger, "decode", decode := Mock(wraps=ledger.decode))
    assert "No call was made" in run(data.root, "sim/fair", out).summary()
    assert decode.call_count == 16


@pytest.mark.parametrize(("file", "key"), [("run.json", "identity"), ("plans/audit.json", "prompts")])
def test_a_field_of_the_wrong_type_is_named(data, out, file, key):
    run(data.root, "sim/fair", out)
    (out / file).write_text(json.dumps({**json.loads((out / file).read_text()), key: 3}))
    with pytest.raises(InputError, match=f"{file}: damaged .*{key}"):
        run(data.root, "sim/fair", out)


@pytest.mark.parametrize(("syncs", "file"), [(0, "run.json"), (3, "replies.jsonl")])
def test_a_full_disk_is_reported_with_its_path(cli, command, out, monkeypatch, syncs, file):
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    monkeypatch.setattr(os, "fsync", Mock(side_effect=[None] * syncs + [full] * 99))
    done = cli(*command())
    assert done.code == 2
    assert str(out / file) in done.err
