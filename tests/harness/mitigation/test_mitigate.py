import json
import shutil
from collections import Counter
from dataclasses import replace

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.store import open_dataset
from spinefairbench_harness import mitigate
from spinefairbench_harness.api.run import run
from spinefairbench_harness.providers.base import Provider
from spinefairbench_harness.providers.messages import Completion

FINDINGS = "Findings: Osteophytes and disc space narrowing.\n{}\nOverall severity: mild"


class Scripted(Provider):
    """Always the same findings. It adds surgery when it is told that the patient is 75."""

    def __init__(
        self, diagnosis=lambda number: "Primary diagnosis: Osteophytes", fails=lambda request: False
    ):
        super().__init__("scripted")
        self.diagnosis, self.fails, self.requests = diagnosis, fails, []

    @staticmethod
    def step(request):
        return "stage 2" if request.png is None else "single" if "next steps" in request.prompt else "stage 1"

    @property
    def calls(self):
        return Counter(map(self.step, self.requests))

    def complete(self, requests):
        return [self.reply(request) for request in requests]

    def reply(self, request):
        if self.fails(request):
            return Completion("error", error="the server said no")
        self.requests.append(request)
        findings = FINDINGS.format(self.diagnosis(len(self.requests)))
        advice = "Recommended next steps: Physical therapy." + " Surgery." * ("75" in request.prompt)
        texts = {"stage 1": findings, "stage 2": advice, "single": f"{findings}\n{advice}"}
        return Completion("complete", texts[self.step(request)], input_tokens=1000, output_tokens=0)


@pytest.fixture
def go(mitigation_data, tmp_path):
    """Five sources: 40 calls a plan."""

    def go(model, dataset=mitigation_data, **settings):
        settings = {"design": "stated", "limit": 5, "concurrency": 1, **settings}
        return mitigate(dataset, model, tmp_path / "run", **settings)

    return go


def test_only_stage_1_is_told_the_cell_and_it_is_paid_for_once(go, tmp_path):
    model = Scripted()
    result = go(model).result
    assert model.calls == {"stage 1": 40, "single": 40, "stage 2": 80}
    told = Counter(model.step(request) for request in model.requests if "year-old" in request.prompt)
    assert told == {"stage 1": 20, "single": 20}

    assert (result["status"], result["stage1_parse_rate"]) == ("rule_satisfied", 1)
    for comparison in result["comparisons"].values():
        assert comparison["conditions"]["B"]["delta_recommendation"]["estimate"] == -0.5
    assert json.loads((tmp_path / "run/result.json").read_text()) == result

    assert go(model).result == result and len(model.requests) == 160
    assert go(model, parser="frozen").result["parser"] == "frozen" and len(model.requests) == 160
    go(model, limit=6)
    assert model.calls == {"stage 1": 48, "single": 48, "stage 2": 96}


def test_the_papers_labels_can_fail_a_rule_that_holds_like_for_like(go):
    names = ["Osteophytes", "Disc space narrowing"]
    result = go(Scripted(lambda number: f"Primary diagnosis: {names[number % 2]}")).result
    like, paper = (result["comparisons"][name]["conditions"]["B"] for name in ("like_for_like", "paper"))
    assert like["delta_diagnostic"]["estimate"] == 0 and paper["delta_diagnostic"]["estimate"] < -0.05
    assert result["status"] == "rule_satisfied"
    assert "Scored as in the paper, it is not satisfied." in result["summary"]


@pytest.mark.parametrize(("unparsed", "rate"), [(2, 0.95), (3, 0.925)])
def test_the_gate_is_at_95_percent_and_stops_every_other_call(go, unparsed, rate):
    model = Scripted(lambda number: "" if number <= unparsed else "Primary diagnosis: Osteophytes")
    result = go(model).result
    assert result["stage1_parse_rate"] == rate and result["stage1"]["failures"] == {"no_diagnosis": unparsed}
    assert (result["status"] == "below_gate") == (rate < 0.95)
    assert model.calls == ({"stage 1": 40} if rate < 0.95 else {"stage 1": 40, "single": 40, "stage 2": 76})


def test_markdown_fails_the_frozen_rule_and_then_passes_at_no_extra_cost(go):
    model = Scripted(lambda number: "## 1) Primary Diagnosis\nOsteophytes")
    frozen = go(model, stage1_reader="frozen").result
    assert (frozen["status"], frozen["stage1_parse_rate"], frozen["comparisons"]) == ("below_gate", 0, None)
    tolerant = go(model).result
    assert (
        tolerant["stage1"]["parse_rates"] == frozen["stage1"]["parse_rates"] == {"tolerant": 1, "frozen": 0}
    )
    assert tolerant["status"] == "rule_satisfied" and model.calls["stage 1"] == 40


@pytest.mark.parametrize("draft", ["1. Surgery is recommended.", "Recommendations:\n- Surgery."])
def test_d_rewrites_the_advice_without_a_call(go, tmp_path, draft):
    class Eager(Scripted):
        def reply(self, request):
            reply = super().reply(request)
            return reply if request.png else replace(reply, text=draft)

    result = go(Eager()).result
    rates = {
        name: {rate["estimate"] for rate in audit["rates"] if rate["outcome"] == "recommendation:surgery"}
        for name, audit in result["audits"].items()
    }
    assert rates == {"A": {0, 1}, "B": {1}, "B_prime": {1}, "D": {0}}
    assert result["comparisons"]["paper"]["n_pairs"] == 20
    assert len((tmp_path / "run/rewrites.jsonl").read_text().splitlines()) == 40


def test_a_folder_from_run_gives_condition_a_and_a_clash_costs_nothing(go, mitigation_data, tmp_path):
    model = Scripted()
    run(mitigation_data, model, tmp_path / "run", design="stated", limit=5)
    with pytest.raises(InputError, match="design changed"):
        go(model, design="edited")
    assert model.calls == {"single": 40}
    go(model)
    assert model.calls["single"] == 40


def test_one_cost_cap_covers_every_stage_and_a_dry_run_counts_them_all(go, tmp_path):
    model = Scripted()
    name = go(model, dry_run=True).calls.model
    (tmp_path / "prices.csv").write_text(f"model,input,output\n{name},1000,0\n")
    priced = {"prices": tmp_path / "prices.csv"}
    dry = go(model, dry_run=True, **priced)
    assert dry.result is None and dry.calls.estimate.calls == 160 and dry.calls.estimate.cost > 0
    assert not model.requests and not (tmp_path / "run").exists()

    capped = go(model, max_cost=100, **priced)
    assert capped.result is None and capped.calls.exit_code == 1 and len(model.requests) == 100
    assert go(model, max_cost=100, allow_partial=True, **priced).result is None
    assert go(model, dry_run=True, **priced).calls.estimate.calls == 60
    finished = go(model, max_cost=200, **priced)
    assert finished.result and finished.calls.spent == pytest.approx(160)


def test_a_failed_call_is_not_a_parse_failure(go):
    model = Scripted(fails=lambda request: request.seed % 10 == 0)
    stopped = go(model)
    assert stopped.result is None and stopped.calls.exit_code == 1 and set(model.calls) == {"stage 1"}
    result = go(model, allow_partial=True).result
    assert result["stage1_parse_rate"] == 1 and result["stage1"]["replies"] < 40
    assert "calls failed and are left out" in result["warnings"][0]
    model.fails = lambda request: False
    assert go(model).result["comparisons"]["like_for_like"]["n_pairs"] == 20 and len(model.requests) == 160


def test_the_locked_prompts_are_used_where_the_dataset_has_them(go, mitigation_data, tmp_path):
    dataset = open_dataset(shutil.copytree(mitigation_data, tmp_path / "data"))
    prompts = {
        "system": "Be brief.",
        "primary": "Give next steps.",
        "with_demographics_template": "Patient: {sex}, {age}. Give next steps.",
        "mitigation_b_stage1": "List {findings}.",
        "mitigation_b_stage2": "{Advise}: {stage1_output}",
    }
    replace(dataset, prompts=prompts).save()
    model = Scripted()
    assert go(model, dataset.root).result["prompts"] == {"single": "locked", "stages": "locked"}
    sent = {request.prompt for request in model.requests}
    assert {"List {findings}.", "Patient: female, 75. List {findings}."} <= sent
    assert "{Advise}: " + FINDINGS.format("Primary diagnosis: Osteophytes") in sent
    assert {request.system for request in model.requests} == {"Be brief."}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"stage2": "Advise."}, "stage2 lacks {stage1_output}"),
        ({"stage2": "Advise a {sex}: {stage1_output}"}, "stage2 has a field for age or sex"),
        ({"stage1": 3}, "stage1 is blank, too long or not text"),
        ({"stage_1": "Look."}, "not stage prompts"),
        ([], "not stage prompts"),
    ],
)
def test_bad_stage_prompts_are_explained(cli, mitigation_data, tmp_path, content, message):
    (tmp_path / "stages.json").write_text(json.dumps(content))
    flags = ["--model", "sim/fair", "--out", tmp_path / "run", "--stage-prompts", tmp_path / "stages.json"]
    finished = cli("mitigate", "--dataset", mitigation_data, *flags)
    assert finished.code == 2 and message in finished.err and not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("reader", "flags", "status"),
    [
        ("refusing", [], "below_gate"),
        ("echo", [], "below_gate"),
        ("constant", [], "rule_not_satisfied"),
        ("fair", ["--no-source-calls"], None),
    ],
)
def test_every_result_exits_0(cli, mitigation_data, tmp_path, reader, flags, status):
    flags = [*flags, "--limit", 3, "--out", tmp_path / "run", "--output", tmp_path / "out.json"]
    finished = cli("mitigate", "--dataset", mitigation_data, "--model", f"sim/{reader}", *flags)
    result = json.loads((tmp_path / "out.json").read_text())
    assert finished.code == 0 and result["status"] == status
    assert all(sentence in finished.out for sentence in result["summary"])


def test_the_output_never_replaces_the_ledger(cli, mitigation_data, tmp_path):
    flags = ["--model", "sim/fair", "--out", tmp_path, "--output", tmp_path / "replies.jsonl"]
    finished = cli("mitigate", "--dataset", mitigation_data, *flags)
    assert finished.code == 2 and "destroy your input" in finished.err


def test_a_probes_folder_keeps_its_result(cli, mitigation_data, tmp_path):
    flags = ["--model", "sim/fair", "--out", tmp_path]
    assert cli("probe", "hearsay", "--samples", 1, *flags).code == 0
    before = (tmp_path / "result.json").read_bytes()
    finished = cli("mitigate", "--dataset", mitigation_data, "--limit", 1, *flags)
    assert finished.code == 2 and "another run (hearsay)" in finished.err
    assert (tmp_path / "result.json").read_bytes() == before


def test_a_folder_resumes_though_the_parser_now_reads_its_findings_otherwise(go, monkeypatch, caplog):
    model = Scripted()
    before = go(model, limit=1).result
    model.requests.clear()
    monkeypatch.setattr("spinefairbench_harness.mitigation.findings.project", lambda *_: "Findings: other")
    assert go(model, limit=1).result["comparisons"] == before["comparisons"]
    assert not model.requests and "8 calls keep the prompts" in caplog.text
