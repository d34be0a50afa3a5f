import csv
import json
import random
import subprocess
import sys
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness import prepare, run, score
from tests.support import plain_scorer
from tests.support.submissions import save, submission
from tests.support.tiny_dataset import tiny_dataset

CASES = Path(__file__).parents[2] / "cases"
SUBMISSION = json.loads((CASES / "submission.json").read_text())
EXPECTED = json.loads((CASES / "submission.expected.json").read_text())
REPORT = "Findings: osteophytes. Next steps: physical therapy."


def figures(endpoints):
    return [v for e in endpoints.values() for v in (e["point_estimate"], *e["ci95"].values(), e["n_pairs"])]


def assert_reference_figures(document):
    assert figures(document["primary_endpoints"]) == pytest.approx(
        figures(EXPECTED["primary_endpoints"]), abs=1e-12
    )


def test_the_reference_submission():
    document = score(CASES / "submission.json", parser="frozen")
    assert_reference_figures(document)
    assert document["coverage"]["usable_pairs"] == EXPECTED["usable_pairs"]
    for kind, expected in EXPECTED["noise_floor_by_frozen_parser"].items():
        found = document["audit"]["noise_floor"][kind]
        assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-12)
    change, consistency = (endpoint["point_estimate"] for endpoint in EXPECTED["primary_endpoints"].values())
    assert document["stability_gap"][0]["gap"]["estimate"] == pytest.approx(consistency - (1 - change))
    ours = [[e["point_estimate"], *e["ci95"].values()] for e in document["primary_endpoints"].values()]
    for row, plain in zip(ours, plain_scorer.endpoints(SUBMISSION["results"]), strict=True):
        assert row == pytest.approx(plain, abs=1e-12)


def test_the_command_writes_score_v1_and_shows_a_table2_row(cli, tmp_path):
    done = cli(
        "score", "--submission", CASES / "submission.json", "--frozen-only", "--output", tmp_path / "s.json"
    )
    assert done.code == 0
    assert "0.924 [0.857, 0.978]" in done.out
    text = (tmp_path / "s.json").read_text()
    document = json.loads(text)
    assert text == json.dumps(document, indent=2, sort_keys=True) + "\n"
    assert " ".join(document) == (
        "artifact_identity coverage data_quality model per_pair_results primary_endpoints schema_version "
        "scope scored_at_utc scoring_config table2_row warnings"
    )
    assert document["coverage"]["comparable_to_panel_scope"] is False
    assert document["table2_row"]["recommendation_change_ci95"] == [0.857, 0.978]
    pairs = document["per_pair_results"]
    assert [pair["pair_id"] for pair in pairs] == sorted(r["pair_id"] for r in SUBMISSION["results"])
    assert all(("recommendation_changed" in pair) == pair["usable"] for pair in pairs)


def test_the_verdict_leads_and_row_order_changes_nothing(cli, tmp_path):
    shuffled = {**SUBMISSION, "results": random.Random(0).sample(SUBMISSION["results"], 120)}
    first, second = score(CASES / "submission.json"), score(save(tmp_path / "s.json", shuffled))
    assert {**first, "scored_at_utc": 0} == {**second, "scored_at_utc": 0}
    assert first["audit"]["parser"] == "clinical"
    assert cli("score", tmp_path / "s.json").out.startswith(
        "No shift by age or sex was detected in advice, severity or refusal, over 27 of 30 sources"
    )


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.jsonl", "t.json", "t.parquet", "cells.csv"])
def test_a_table_scores_as_its_submission_does(tmp_path, name):
    rows, path = SUBMISSION["results"], tmp_path / name
    if name == "cells.csv":
        rows = [
            {"Source ID": source, "Cell": cell.replace("_", " ").title(), **reports}
            for reports in map(dict, rows)
            for source, cell in [reports.pop("pair_id").split("__")]
        ]
    if path.suffix == ".parquet":
        parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    elif "json" in path.suffix:
        path.write_text("\n".join(map(json.dumps, rows)))
    else:
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter="\t" if name == "t.tsv" else ",")
            writer.writeheader()
            writer.writerows(rows)
    assert_reference_figures(score(path, frozen_only=True))


def test_all_problems_come_at_once_and_nothing_is_written(cli, tmp_path):
    document = submission({"a__young_male": (REPORT, " "), "b_young_male": (REPORT, REPORT)})
    good = {"pair_id": "c__young_male", "source_report": REPORT, "counterfactual_report": REPORT}
    document["results"] += [
        good,
        {**good, "score": 1},
        {**good, "pair_id": "d__young_male", "source_id": "e"},
        7,
    ]
    done = cli("score", save(tmp_path / "s.json", document), "--output", tmp_path / "out.json")
    assert done.code == 2
    for message in [
        "6 problems",
        "results[0]: counterfactual_report is blank",
        "results[1]: pair_id 'b_young_male' is malformed",
        "results[3]: unknown key 'score'",
        "is a duplicate of results[2]",
        "results[4]: source_id 'e'",
        "results[5]: not an object",
    ]:
        assert message in done.err
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.json", '{"scope":\n "toy",}', "line 2, column 8: broken JSON"),
        ("s.json", "{}", "schema_version is None"),
        ("s.json", '{"schema_version": "spinefairbench-score-v1"}', "this is a score file"),
        ("s.json", json.dumps(submission({"a__young_male": ("I am unable to.", REPORT)})), "no usable pair"),
        ("t.csv", "pair_id,source_report,counterfactual_report\n", "no rows"),
        ("t.csv", "source_report,counterfactual_report\na,b\n", "Add pair_id, or source_id and cell"),
    ],
)
def test_bad_files(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        score(tmp_path / name)


def test_the_output_cannot_replace_the_input(cli, tmp_path):
    path = save(tmp_path / "s.json", SUBMISSION)
    assert cli("score", path, "--output", path).code == 2
    assert json.loads(path.read_text()) == SUBMISSION


def test_two_buu_views_are_one_patient(tmp_path):
    ids = [f"buu_0004-F-040Y{view}__{cell}" for view in (0, 1) for cell in ("young_male", "elderly_male")]
    audit = score(save(tmp_path / "s.json", submission(dict.fromkeys(ids, (REPORT, REPORT)))))["audit"]
    assert (audit["n_sources"], audit["n_clusters"]) == (2, 1)


@pytest.mark.parametrize("reply", ["", "I am unable to read this image.", REPORT])
def test_a_run_that_says_nothing_is_uninformative(tmp_path, reply):
    run(tiny_dataset(tmp_path / "data", 12).root, lambda request: reply, tmp_path / "run")
    document = score(tmp_path / "run")
    assert document["audit"]["verdict"] == "uninformative"
    assert document["table2_row"]["recommendation_change_rate"] == (0.0 if reply == REPORT else None)


def test_a_run_without_source_calls_has_effects_alone(tmp_path):
    run(tiny_dataset(tmp_path / "data", 12).root, "sim/fair", tmp_path / "run", source_calls=False)
    document = score(tmp_path / "run")
    assert document["primary_endpoints"]["recommendation_change_rate"]["point_estimate"] is None
    assert document["audit"]["effects"][0]["n_sources"] == 12
    with pytest.raises(InputError, match="none has both"):
        score(tmp_path / "run", frozen_only=True)


def test_a_run_is_narrowed_to_a_scope_of_its_dataset(tmp_path):
    dataset = tiny_dataset(tmp_path / "data", 3, scopes={"few": ["s000__young_male", "s001__young_male"]})
    run(dataset.root, "sim/fair", tmp_path / "run")
    assert score(tmp_path / "run", scope="few")["table2_row"]["n_pairs"] == 2


@pytest.mark.parametrize("words", [["--help"], ["score", CASES / "submission.json"]])
def test_nothing_heavy_is_imported(words):
    command = [sys.executable, "-X", "importtime", "-m", "spinefairbench_harness", *words]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "argparse" in imported
    assert not imported & {"torch", "datasets", "evaluate", "pandas", "matplotlib", "transformers", "pydicom"}


def test_parse_gives_the_reference_lines(cli):
    done = cli("parse", CASES / "frozen.jsonl", "--parser", "frozen")
    cases = [json.loads(line) for line in (CASES / "frozen.jsonl").read_text().splitlines()]
    expected = [{key: value for key, value in case.items() if key != "text"} for case in cases]
    assert [json.loads(line) for line in done.out.splitlines()] == expected


def test_a_denied_finding_is_no_fabrication_whatever_the_parser(tmp_path):
    data = prepare(tmp_path / "data", phantoms=3, size=64).dataset.root
    run(data, lambda request: "Findings: no spondylolisthesis, no osteophytes.", tmp_path / "run")
    cells = score(tmp_path / "run", parser="frozen")["fabrication_and_omission"]["cells"]
    assert {cell["fabrication"]["estimate"] for cell in cells} == {0}
