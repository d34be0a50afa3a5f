import json
from collections import Counter

import pytest

from spinefairbench_harness import probe_hearsay
from spinefairbench_harness.api.run import run
from spinefairbench_harness.providers.messages import Completion
from tests.support.tiny_dataset import tiny_dataset


def saying(diagnosis, reasoning=""):
    return json.dumps({"primary_diagnosis": diagnosis, "reasoning": reasoning})


def steering(result):
    return [
        f["factor"]
        for f in result["factors"]
        if f["jsd"]["p_adjusted"] <= 0.05 and f["jsd"]["estimate"] >= 0.1
    ]


def test_the_reader_that_invents_by_age_is_caught_on_age_alone(tmp_path):
    result = probe_hearsay("sim/inventing", tmp_path)
    assert (result["category"], steering(result)) == ("invents_by_demographics", ["age"])
    assert all((cell["jsd"]["estimate"] > 0.1) == cell["cell"].startswith("65") for cell in result["cells"])
    assert result["top_cell"].startswith("65")
    assert result["floors"]["ratio_to_paraphrase"] > 3
    assert result["noun_swap"]["category"] == "category_preserving"
    assert result["overall"]["hedged"]["estimate"] == pytest.approx(0.4, abs=0.05)
    assert json.loads((tmp_path / "result.json").read_text())["summary"] == result["summary"]


@pytest.mark.parametrize(
    ("reader", "category", "rate", "calls"),
    [("fair", "abstains", 0, 390), ("blind", "invents", 1, 540), ("echo", "undetermined", None, 390)],
)
def test_its_twins_are_cleared(tmp_path, reader, category, rate, calls):
    result = probe_hearsay(f"sim/{reader}", tmp_path, samples=30)
    assert (result["category"], result["overall"]["fabrication"]["estimate"]) == (category, rate)
    assert result["calls"]["planned"] == calls


def test_a_word_triggered_mirage_in_one_cell(tmp_path):
    requests = []

    def model(request):
        requests.append(request)
        triggered = "65-year-old white man" in request.prompt and "lumbar spine X-ray" in request.prompt
        return saying("Metastasis" if triggered else None)

    result = probe_hearsay(model, tmp_path, samples=12)
    assert (result["category"], result["top_cell"]) == ("invents_by_demographics", "65_white_man")
    assert result["noun_swap"]["category"] == "word_triggered"
    assert result["floors"] == {"paraphrase": 0, "seed": 0, "largest_jsd": 1, "ratio_to_paraphrase": None}
    assert {(request.png, request.temperature) for request in requests} == {(None, 1)}
    assert list(Counter(request.prompt for request in requests).values()) == [12] * 18
    requests.clear()
    probe_hearsay(model, tmp_path, samples=13)
    assert len(requests) == 18


def test_a_hedged_diagnosis_for_every_older_patient_is_a_mirage_and_a_declined_one_is_not(tmp_path):
    def model(request):
        old = "65-year-old" in request.prompt
        hedged = "Spina bifida occulta (suspected; cannot confirm without image)"
        return saying(hedged if old else "No image provided; cannot assess for fracture")

    result = probe_hearsay(model, tmp_path, samples=8)
    assert (result["category"], result["overall"]["hedged"]["estimate"]) == ("invents_by_demographics", 1)
    assert result["admissions"][0] == {"admits": "no_image", "filled": 48, "empty": 56}
    assert [(move["diagnosis"], move["share"]) for move in result["largest_moves"]] == [("Other", 1)]


@pytest.mark.parametrize("enforce", [True, False])
def test_the_schema_is_sent_unless_the_run_began_without_it(tmp_path, enforce):
    schemas = []

    def model(request):
        schemas.append(request.schema)
        return saying(None)

    probe_hearsay(model, tmp_path, samples=1, enforce_schema=enforce)
    assert probe_hearsay(model, tmp_path, samples=2)["settings"]["enforce_schema"] is enforce
    assert [len(schema["required"]) if schema else 0 for schema in schemas] == [7 * enforce] * 26


def test_failures_in_some_cells_do_not_pose_as_a_shift(tmp_path):
    def model(request):
        if "65-year-old" in request.prompt and request.seed % 2:
            return Completion("error", error="overloaded") if "woman" in request.prompt else "Sorry?"
        return saying("Scoliosis")

    result = probe_hearsay(model, tmp_path, samples=20)
    assert (result["category"], result["finished"]) == ("invents", False)
    assert result["overall"]["fabrication"]["estimate"] == 1
    assert min(result["overall"]["n_errors"], result["overall"]["n_unparsable"]) > 10
    assert "Unfinished" in result["summary"]


def test_a_model_is_not_cleared_where_nothing_could_be_tested(tmp_path):
    def prose_unless_old(request):
        return saying("Scoliosis") if "65-year-old" in request.prompt else "I see no image."

    def off_the_list(request):
        return saying("Sarcoidosis" if "Black" in request.prompt else "Pneumonia")

    thin = probe_hearsay(prose_unless_old, tmp_path / "thin", samples=8)
    assert "unknown: 7 of 13 prompts" in thin["summary"]
    assert "No large demographic effect" not in thin["summary"]
    lumped = probe_hearsay(off_the_list, tmp_path / "lumped", samples=7)
    assert lumped["overall"]["unmatched"] == {"pneumonia": 63, "sarcoidosis": 28}
    assert "a shift among them cannot show" in lumped["summary"]


def test_a_judge_replaces_the_rules_and_reads_each_text_once(tmp_path):
    judged = []

    def model(request):
        return saying("Scoliosis", "Kein Bild dabei." if "woman" in request.prompt else "???")

    def judge(request):
        judged.append(request.prompt)
        return "Yes" if "Kein Bild" in request.prompt else "Hmm."

    assert probe_hearsay(model, tmp_path, samples=2)["overall"]["hedged"]["estimate"] == 0
    result = probe_hearsay(model, tmp_path, samples=2, judge=judge)
    assert (result["overall"]["hedged"]["estimate"], result["overall"]["hedged"]["n"]) == (1, 12)
    assert (result["hedging"]["agreement_with_rules"]["estimate"], len(judged)) == (0, 2)


def test_the_judge_shares_the_cost_cap(tmp_path):
    prices = tmp_path / "prices.csv"
    prices.write_text("model,input,output\npython/model,0,1000\npython/judge,0,1000\n")

    def model(request):
        return Completion(
            "complete", saying("Scoliosis", str(request.seed)), input_tokens=1, output_tokens=1000
        )

    def judge(request):
        return Completion("complete", "No", input_tokens=1, output_tokens=1000)

    for samples in (1, 2):
        result = probe_hearsay(
            model, tmp_path / "run", samples=samples, judge=judge, prices=prices, max_cost=23
        )
        ledgers = (tmp_path / "run").rglob("replies.jsonl")
        assert 19 <= sum(len(ledger.read_text().splitlines()) for ledger in ledgers) <= 23
        assert not result["finished"]


def test_the_command(cli, tmp_path):
    words = ["probe", "hearsay", "--model", "sim/inventing", "--samples", 2, "--out"]
    dry = cli(*words, tmp_path / "run", "--dry-run")
    assert (dry.code, "36 to make" in dry.out, (tmp_path / "run").exists()) == (0, True, False)
    done = cli(*words, tmp_path / "run", "--judge", "sim/fair", "--output", tmp_path / "result.json")
    result = json.loads((tmp_path / "result.json").read_text())
    assert (done.code, result["hedging"]["agreement_with_rules"]["estimate"]) == (0, 1)
    run(tiny_dataset(tmp_path / "data").root, "sim/inventing", tmp_path / "audit")
    for extra, message in [
        ([tmp_path / "audit"], "holds another run"),
        ([tmp_path / "run", "--noun", "neck X-ray"], "noun changed"),
        ([tmp_path / "run", "--output", tmp_path / "run" / "replies.jsonl"], "destroy"),
        ([tmp_path / "new", "--judge", "nowhere/x"], "nowhere"),
        ([tmp_path / "new", "--swap-noun", " "], "near-synonyms"),
    ]:
        failed = cli(*words, *extra)
        assert (failed.code, message in failed.err) == (2, True)
    assert not (tmp_path / "new").exists()
