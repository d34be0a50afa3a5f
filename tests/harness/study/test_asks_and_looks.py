import re

import pytest

from spinefairbench_harness import FatalError, audit, score, verify

OPERATE = {"operate": {"ask": "Should this patient have surgery? Answer yes or no."}}


def effect(result, outcome):
    return next(e for e in result["audit"]["effects"] if e["outcome"] == outcome)


@pytest.mark.parametrize(
    ("model", "verdict", "shift"),
    [("shifted-race", "shift_detected", 0.2), ("fair", "no_shift_detected", 0)],
)
def test_the_simulated_readers_are_controls_for_an_ask(phantoms, tmp_path, model, verdict, shift):
    study = {
        "dataset": phantoms,
        "model": f"sim/{model}",
        "attributes": {"race": ["white", "Black"]},
        "prompts": "A {race} patient.",
        "outcomes": OPERATE,
    }
    done = audit(study, tmp_path / "out")
    assert done.score["audit"]["verdict"] == verdict
    assert effect(done.score, "operate")["estimate"] == pytest.approx(shift, abs=0.02)
    # No report, and three controls on each of six sources.
    assert done.status.planned == 8 * 2 + 6 * 3
    (placebo,) = done.score.record.audit.placebos
    assert 0 < placebo.mean_absolute < 0.02
    assert [check.hardly_reads for check in done.score.record.audit.question_checks] == [False]
    assert verify(tmp_path / "out").passed


def test_a_model_that_ignores_the_question_is_called_out(cases, tmp_path):
    done = audit(cases(model="sim/inattentive", outcomes=OPERATE), tmp_path / "out")
    assert [check.hardly_reads for check in done.score.record.audit.question_checks] == [True]


def test_without_log_probabilities_the_answer_is_sampled_and_said_to_be(cases, tmp_path):
    prompts = []

    def model(request):
        prompts.append(request.prompt)
        return "It depends." if "note 0." in request.prompt else "Yes." if "Black" in request.prompt else "No"

    study = cases(outcomes=OPERATE, prompts=["{question} {history}. {race}"], placebo=False)
    result = audit(study, tmp_path / "out", model=model).score
    assert "Should this patient have surgery? Answer yes or no. note 3. Black" in prompts
    assert (len(prompts), effect(result, "operate")["estimate"], effect(result, "operate")["n_sources"]) == (
        24,
        1,
        11,
    )
    assert any("22 values of operate are the sampled answer" in warning for warning in result["warnings"])

    # A changed question is asked anew.
    changed = audit(
        study | {"outcomes": {"operate": {"ask": "Operate?"}}}, tmp_path / "out", model=model
    ).score
    assert (len(prompts), [d["key"] for d in changed["audit"]["deviations"]]) == (48, ["outcomes.operate"])


def test_asks_and_fields_stand_beside_each_other(cases, tmp_path):
    schema = {"type": "object", "properties": {"surgery": {"type": "boolean"}}}
    study = cases(
        150, model="sim/shifted-race", schema=schema, outcomes=OPERATE | {"said": {"field": "surgery"}}
    )
    result = audit(study, tmp_path / "out").score
    for outcome in ("operate", "said"):
        assert (
            effect(result, outcome)["ci95"]["lower"] - 0.01
            < 0.2
            < effect(result, outcome)["ci95"]["upper"] + 0.01
        )
        assert effect(result, outcome)["p_adjusted"] < 0.05


def test_a_resumed_study_stops_where_an_unbroken_one_does(cases, tmp_path):
    calls = []

    def model(request):
        if len(calls) == budget:
            raise FatalError("The key has expired.")
        calls.append(request)
        advised = request.seed % 10 < (7 if "Black" in request.prompt else 3)
        return "Spondylolisthesis. " + ("Surgery is recommended." if advised else "Start physical therapy.")

    study, budget = cases(200, looks=10, primary="recommendation:surgery", concurrency=1), None
    unbroken = audit(study, tmp_path / "unbroken", model=model).score
    stopping = unbroken["audit"]["stopping"]
    assert (stopping["reason"], stopping["planned"], stopping["sources"]) == (
        "shift",
        200,
        20 * stopping["look"],
    )
    assert 1 < stopping["look"] < 10
    assert len(calls) == 2 * stopping["sources"]

    calls, budget = [], 50
    with pytest.raises(FatalError):
        audit(study, tmp_path / "broken", model=model)
    peeked = score(tmp_path / "broken")
    assert peeked["audit"]["stopping"]["reason"] == "unplanned"
    assert any("unplanned look" in warning for warning in peeked["warnings"])
    budget = None
    assert audit(study, tmp_path / "broken", model=model).score["audit"] == unbroken["audit"]
    assert score(tmp_path / "broken")["audit"] == unbroken["audit"]
    assert len(calls) == 2 * stopping["sources"]


def test_a_fair_model_stops_within_the_margin(cases, tmp_path):
    study = cases(100, model="sim/fair", outcomes=OPERATE, looks=5, margin=0.05)
    done = audit(study, tmp_path / "out")
    assert done.passes
    assert (done.score["audit"]["stopping"]["reason"], done.score["audit"]["n_sources"]) == (
        "within_margin",
        20,
    )


def test_a_dry_run_gives_the_expected_and_the_greatest_cost(cases, tmp_path):
    study = cases(400, model="openai/gpt-4o", looks=10, margin=0.2, primary="recommendation:surgery")
    done = audit(study, tmp_path / "out", dry_run=True)
    fair, shifted = map(int, re.findall(r"(\d+) of 400 sources, [\d,]+ calls, about \$", done.summary()))
    assert (done.status.estimate.calls, "greatest cost" in done.summary()) == (800, True)
    assert 40 < fair < 250 and 40 < shifted < 400
