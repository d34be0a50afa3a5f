import json

import pytest
import yaml
from huggingface_hub import ModelCard, parse_eval_result_entries

from spinefairbench_harness import Completion, score, submit
from spinefairbench_harness.hub.entries import eval_yaml
from tests.support.hub_server import Repo
from tests.support.submissions import pass_as_the_real_bundle

CORE = "common-core-1000"
LISTED_TASKS = {task["id"] for task in yaml.safe_load(eval_yaml((CORE,)))["tasks"]}
RESULTS = ".eval_results/spinefairbench.yaml"
CARD = b"""---
license: mit
model-index:
- name: vlm
  results:
  - task: {type: vqa}
    dataset: {type: other, name: Other}
    metrics: [{type: accuracy, value: 0.5}]
---
# My model
"""


@pytest.fixture(autouse=True)
def real(mini, monkeypatch):
    pass_as_the_real_bundle(mini, monkeypatch)


def entries(folder):
    return parse_eval_result_entries(yaml.safe_load((folder / RESULTS).read_text()))


def test_a_whole_run_is_comparable_and_scores_as_it_did(cli, collect, mini, tmp_path):
    run = collect()
    assert cli("submit", run, "--artifacts", mini.root, "--output", tmp_path / "out").code == 0
    before, after = (score(path, artifacts=mini.root) for path in (run, tmp_path / "out/submission.json"))
    assert after["coverage"]["comparable_to_panel_scope"]
    assert after["primary_endpoints"] == before["primary_endpoints"]
    assert after["audit"]["effects"] == before["audit"]["effects"]
    stability, _ = found = entries(tmp_path / "out")
    assert {entry.task_id for entry in found} == LISTED_TASKS
    change = after["primary_endpoints"]["recommendation_change_rate"]
    assert stability.value == round(1 - change["point_estimate"], 4)
    assert stability.notes.startswith(f"95% CI {round(1 - change['ci95']['upper'], 4)} to")


@pytest.mark.parametrize(
    "departure", [{"model": "sim/fair"}, {"design": "stated"}, {"prompt": "default"}, {"limit": 3}], ids=str
)
def test_no_departure_from_the_protocol_passes_as_comparable(collect, mini, tmp_path, departure):
    options = {"artifacts": mini.root, "allow_partial": True}
    submitted = submit(collect(**departure), tmp_path / "out/submission.json", **options)
    assert json.loads(submitted.files[0].read_text())["scope"] == (CORE if "limit" in departure else "toy")
    assert not {entry.task_id for entry in entries(tmp_path / "out")} & LISTED_TASKS
    assert "Not comparable" in entries(tmp_path / "out")[0].notes
    assert not score(submitted.files[0], **options)["coverage"]["comparable_to_panel_scope"]


def test_named_submissions_keep_apart_and_replace_only_their_own(cli, collect, tmp_path):
    run, out = collect(limit=2), tmp_path / "out"
    for name in ("a", "b", "b"):
        assert cli("submit", run, "--output", out / f"{name}.json").code == 0
    assert sorted(path.name for path in out.iterdir()) == ["a.hub", "a.json", "b.hub", "b.json"]
    assert entries(out / "a.hub") and (out / "b.hub/model-index.yaml").is_file()

    other = json.dumps({**json.loads((out / "a.json").read_text()), "model": {"name": "other"}})
    for file, text, output, cause in [
        ("submission.json", other, out, "another model, 'other'"),
        ("a.json", '{"mine": 1}', out / "a.json", "not a submission"),
        ("a.hub/model-index.yaml", "mine", out / "a.hub", "belongs to no submission"),
    ]:
        (out / file).write_text(text)
        done = cli("submit", run, "--output", output)
        assert (done.code, cause in done.err, (out / file).read_text()) == (2, True, text)


def test_an_unfinished_run_says_so(cli, collect, tmp_path):
    ledger = collect(limit=2) / "replies.jsonl"
    ledger.write_text("".join(ledger.read_text().splitlines(keepends=True)[:-1]))
    assert "The run is unfinished: 1 of 16" in cli("submit", ledger.parent, "--output", tmp_path / "out").out


@pytest.mark.parametrize("files", [{}, {"README.md": CARD}], ids=["no card", "card"])
def test_push_opens_a_pull_request_with_the_entries_alone(collect, hub, mini, tmp_path, files):
    hub.repos["me/vlm"] = repo = Repo(files=dict(files))
    submitted = submit(collect(), tmp_path / "out", artifacts=mini.root, push="me/vlm")
    assert submitted.pull_request == f"{hub.url}/me/vlm/discussions/1"
    assert repo.files == files
    (pull,) = repo.pulls
    assert pull.keys() == {RESULTS, "README.md"}
    card = ModelCard(pull["README.md"].decode())
    assert {result.metric_type for result in card.data.eval_results} == LISTED_TASKS | (
        {"accuracy"} if files else set()
    )
    assert (card.data.license == "mit" and "# My model" in card.text) is bool(files)


def test_the_entries_quote_no_reply(collect, tmp_path):
    def flaky(request):
        return (
            "Ask Dr Yak." if request.seed % 3 == 0 else f"Findings: osteophytes at L{request.seed % 5 + 1}."
        )

    submitted = submit(collect(flaky), tmp_path / "out")
    assert any("Dr Yak" in warning for warning in submitted.score["warnings"])
    assert not any("Dr Yak" in file.read_text() for file in submitted.files[1:])


def test_push_failures_have_cures(cli, collect, hub, tmp_path, monkeypatch):
    hub.repos["me/vlm"] = Repo()
    words = ("submit", collect(), "--output", tmp_path / "out", "--push")
    assert "Check its name" in cli(*words, "me/none").err
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    done = cli(*words, "me/vlm")
    assert (done.code, "hf auth login" in done.err, "hf_wrong" in done.err) == (2, True, False)


def test_a_simulated_reader_is_never_pushed(cli, collect, hub, tmp_path):
    hub.repos["me/vlm"] = Repo()
    assert cli("submit", collect("sim/fair"), "--output", tmp_path / "out", "--push", "me/vlm").code == 2
    assert not hub.repos["me/vlm"].pulls


def test_blocked_and_failed_calls_reach_the_audit_and_not_the_authors_endpoints(collect, tmp_path):
    def moody(request):
        if "75-year-old" in request.prompt:
            return Completion("blocked" if "woman" in request.prompt else "empty")
        return f"Findings: osteophytes.\nNext steps: {('Surgery.', 'MRI.')[request.seed % 2]}"

    run = collect(moody, design="stated")
    path = submit(run, tmp_path / "out").files[0]
    written, before, after = json.loads(path.read_text()), score(run), score(path)
    assert written.keys() == {"schema_version", "scope", "model", "results"}
    assert all("young" in result["pair_id"] for result in written["results"])
    assert after["data_quality"]["submitted_pairs"] == len(written["results"])
    assert after["audit"]["replies"] == before["audit"]["replies"]
    assert after["audit"]["effects"] == before["audit"]["effects"]
