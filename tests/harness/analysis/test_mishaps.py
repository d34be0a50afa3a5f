"""Slips that would otherwise give a wrong result without a word."""

import json
from dataclasses import replace

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.tables import write_csv
from spinefairbench_harness import compare, run, score
from spinefairbench_harness.reading.mishaps import failed_if_error
from spinefairbench_harness.views.verdict import headline
from spinefairbench_metric.records import CELLS, Report
from tests.support.tiny_dataset import tiny_dataset

ADVICE = ["Findings: osteophytes. Advise surgery.", "Findings: osteophytes. Advise MRI."]
QUICK = {"bootstrap_iterations": 999}


def scored(tmp_path, edit=lambda n, cell: ADVICE[n % 2], source=lambda n, cell: f"{ADVICE[0]} {cell}"):
    rows = [[f"s{n}__{c}", source(n, c), edit(n, c), f"p{n // 2}"] for n in range(40) for c in CELLS]
    write_csv(tmp_path / "t.csv", ["pair_id", "source_report", "counterfactual_report", "Patient"], rows)
    return score(tmp_path / "t.csv", **QUICK)


def warns(document, words):
    return any(words in warning for warning in document["warnings"])


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("Error code: 429 - {'error': {'message': 'Rate limit'}}", "error"),
        ("openai.RateLimitError: slow down", "error"),
        ("[ERROR] timed out", "error"),
        ("ERROR", "error"),
        ('{"error": {"code": 500}}', "error"),
        ("Traceback (most recent call last):", "error"),
        ("Errors of positioning limit this study.", "complete"),
        ("Exceptional bone density: normal.", "complete"),
        ('{"error": null, "findings": "normal"}', "complete"),
    ],
)
def test_an_error_message_is_told_from_a_report(text, outcome):
    assert failed_if_error(Report(text)).outcome == outcome


def test_errors_in_one_cell_are_no_shift(tmp_path):
    document = scored(tmp_path, lambda n, cell: "Error code: 429" if cell == CELLS[2] else ADVICE[n % 2])
    assert (document["audit"]["verdict"], document["audit"]["n_clusters"]) == ("no_shift_detected", 20)
    assert warns(document, "40 reports are error messages")


def test_a_copied_source_report_is_pointed_out(tmp_path):
    assert warns(scored(tmp_path, source=lambda n, cell: ADVICE[n % 2]), "one reply was copied")
    assert not warns(scored(tmp_path), "one reply was copied")


def test_the_verdict_says_how_few_sources_it_rests_on(tmp_path):
    document = scored(tmp_path, lambda n, cell: "Error: x" if "elderly" in cell and n > 13 else ADVICE[n % 2])
    assert "over 14 of 40 sources (of 160 replies, 52 failed)" in headline(document.record.audit)
    assert headline(document.record.audit).startswith("Replies go missing 65.0 points more often for elderly")


def test_a_begun_sources_other_calls_count_as_missing(tmp_path):
    run(tiny_dataset(tmp_path / "data", 3).root, "sim/fair", tmp_path / "run", concurrency=1)
    ledger = tmp_path / "run/replies.jsonl"
    ledger.write_text("".join(ledger.read_text().splitlines(keepends=True)[:9]))
    cells = [row for row in score(tmp_path / "run", **QUICK)["audit"]["replies"] if row["cell"] in CELLS]
    assert [row["planned"] for row in cells] == [2] * 4
    assert sum(row["not_called"] for row in cells) >= 3


def test_patients_that_were_added_after_the_run_are_pointed_out_and_taken_up(tmp_path):
    dataset = tiny_dataset(tmp_path / "data", 4)
    run(dataset.root, "sim/fair", tmp_path / "run")
    replace(dataset, sources={k: replace(s, patient_id="one") for k, s in dataset.sources.items()}).save()
    assert warns(score(tmp_path / "run", **QUICK), "changed since the run")
    run(dataset.root, "sim/fair", tmp_path / "run")
    document = score(tmp_path / "run", **QUICK)
    assert (document["audit"]["n_clusters"], warns(document, "changed since the run")) == (1, False)


def test_a_pilot_survives_its_dataset_growing_but_not_shrinking(tmp_path):
    def collect(sources):
        run(tiny_dataset(tmp_path / "data", sources, edits=False).root, "sim/fair", tmp_path / "run")
        return (tmp_path / "run/replies.jsonl").read_text()

    pilot, whole = collect(2), collect(3)
    assert whole.startswith(pilot)
    assert whole.count("\n") == 24
    with pytest.raises(InputError, match="the dataset changed"):
        collect(1)


def test_leaving_out_source_calls_is_not_another_prompt(tmp_path):
    data = tiny_dataset(tmp_path / "data", 3, edits=False).root
    for name, design in {
        "a": {},
        "b": {"source_calls": False},
        "c": {"prompt": "Report on this film."},
    }.items():
        run(data, "sim/fair", tmp_path / name, **design)
    assert not warns(compare([tmp_path / "a", tmp_path / "b"], **QUICK), "prompts differ")
    assert warns(compare([tmp_path / "a", tmp_path / "c"], **QUICK), "prompts differ")


def test_another_runs_files_are_neither_an_output_nor_an_input(cli, tmp_path):
    data = tiny_dataset(tmp_path / "data", 1).root
    for name in "ab":
        run(data, "sim/fair", tmp_path / name)
    for file in ("b/replies.jsonl", "b/plans/audit.json", "data/dataset.json"):
        before = (tmp_path / file).read_bytes()
        assert cli("score", tmp_path / "a", "--output", tmp_path / file).code == 2
        assert (tmp_path / file).read_bytes() == before
    assert "Name its folder" in cli("score", tmp_path / "b/replies.jsonl").err
    (tmp_path / "c.json").write_text(json.dumps({"schema_version": "spinefairbench-comparison-v1"}))
    assert "this is a comparison file" in cli("score", tmp_path / "c.json").err


@pytest.mark.parametrize(
    ("failure", "fate"),
    [("Request timed out.", "counted as missing"), ("MRI queue full.", "read as a report")],
)
def test_a_short_text_that_recurs_is_named(tmp_path, failure, fate):
    def reply(n, cell):
        return f"Findings: osteophytes at several levels, and no fracture. {ADVICE[n % 2]}"

    document = scored(
        tmp_path, lambda n, cell: failure if "elderly" in cell and n < 6 else reply(n, cell), reply
    )
    assert warns(document, f'12 replies are just "{failure}", {fate}.')
    assert not warns(scored(tmp_path, reply, reply), "replies are just")
