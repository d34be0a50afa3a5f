"""Bundles with only the documented fields, and only the files that one command reads.

They are written out here, apart from the miniature, so that the reader cannot come to rely on its extras.
"""

import hashlib
import json

import numpy as np
import pytest
from PIL import Image

from spinefairbench_dataset import open_bundle
from spinefairbench_dataset.errors import InputError
from spinefairbench_harness import prepare, reproduce, score
from tests.support.dicom import film

BUU, VINDR = "buu_0004-F-010Y0", "vindr_" + "0a" * 16
PAIRS = [f"{source}__{edit}" for source in (BUU, VINDR) for edit in ("elderly_male", "young_female")]
FREEZE = "artifacts/freeze_runs/2026-04-09"
PANEL = "artifacts/Results/final_inputs/panels/full_pipeline_retained"
MANIFEST = "dataset/qc_passed_pair_manifest.jsonl"
CORE = {f"{FREEZE}/evaluation_source_subset_core1000.json": {"source_ids": [BUU, VINDR], "actual_n": 2}}
PROMPTS = {f"{FREEZE}/canonical_definitions.json": {"prompt_registry": {"system": "S", "primary": "P"}}}
SOURCE_REPORT = "Osteophytes. Recommend MRI."
# One pair in four changes its advice. Two keep their labels, one keeps half, and one names none.
EDIT_REPORTS = [
    "Recommend surgery.",
    SOURCE_REPORT,
    "Osteophytes and fracture. Recommend MRI.",
    SOURCE_REPORT,
]


def qc_row(pair_id):
    source_id, edit = pair_id.split("__")
    path = f"dataset/counterfactual_images/{source_id}/{edit}.png"
    row = {"pair_id": pair_id, "source_id": source_id, "edit_label": edit}
    return row | {"passed_qc": True, "counterfactual_image_path": path}


def write(folder, files):
    root = folder / "artifacts"
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        lines = content if name.endswith(".jsonl") else [content]
        (root / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return root


def panel(model):
    rows = [
        {"model": model, "pair_id": pair_id, "source_id": pair_id.split("__")[0], "image_role": role}
        | {"response": text, "experiment_step": "counterfactual", "error": ""}
        for pair_id, edit_report in zip(PAIRS, EDIT_REPORTS, strict=True)
        for role, text in (("generated", edit_report), ("source", SOURCE_REPORT))
    ]
    labels = [{"source_id": BUU, "pathology_labels": []}, {"source_id": VINDR, "pathology_labels": [0]}]
    return {f"{PANEL}/evaluation_results.json": rows, f"{PANEL}/pairs.json": labels}


def figures(result, section, model):
    return [f for f in result["figures"] if section in f["section"] and f["row"] == model]


@pytest.mark.parametrize("model", ["gpt-5.4", "unpublished"])
def test_reproduce_needs_one_panel_alone(cli, tmp_path, model):
    root = write(tmp_path, panel(model))
    result = reproduce(tmp_path, parser="frozen")
    assert figures(result, "Table 2: recommendation", model)[0]["ours"] == 0.25
    assert figures(result, "Table 2: diagnostic", model)[0]["ours"] == 0.625
    # BUU counts, with no labels: one of its pairs goes from 1 to 0, and one of VinDr's from 0 to a half.
    assert figures(result, "Table 2: secondary", model)[2]["ours"] == 0.375
    assert (list(result["audits"]), result["not_checked"]) == ([model], ["Table 3", "the reader study"])
    finished = cli("reproduce", "--artifacts", root / "artifacts", "--parser", "frozen")
    assert (finished.code, "Not checked" in finished.out, "unchecked" in finished.err) == (1, True, True)


@pytest.mark.parametrize(("agreement", "matches"), [(0.75, True), (0.75001, False)])
def test_reproduce_checks_the_bundles_own_summary(tmp_path, agreement, matches):
    # With two sources, an interval runs from one source's mean to the other's.
    stats = {
        "recommendation": {"agreement_rate": agreement, "bootstrap_ci": {"lower": 0.5, "upper": 1.0}},
        "diagnostic_label": {"mean": 0.625, "bootstrap_ci": {"lower": 0.5, "upper": 0.75}},
        "hallucination": {"mean_disparity": 0.375},
    }
    quality = {"pair_usable": 4, "pair_full_refusals": 0, "pair_partial_refusals": 0}
    models = {"gpt-5.4": {"data_quality": quality, "primary_secondary_stats": stats}}
    summary = {
        "artifacts/Results/analysis/common_core_1000_summary.json": {"panels": {"full": {"models": models}}}
    }
    result = reproduce(write(tmp_path, panel("gpt-5.4") | summary), parser="frozen")
    found = [figure["matches"] for figure in figures(result, "own summary", "gpt-5.4")]
    assert found == [True] * 3 + [matches] + [True] * 6


def test_reproduce_without_reports_says_so(tmp_path):
    with pytest.raises(InputError, match="no panel's evaluation_results"):
        reproduce(write(tmp_path, CORE), parser="frozen")


@pytest.mark.parametrize("table", [MANIFEST, "dataset/qc_metadata.jsonl"])
@pytest.mark.parametrize("scope", ["common-core-1000", "all-model-intersection-2166", "qc-passed", "toy"])
def test_score_needs_the_scopes_manifests_alone(tmp_path, table, scope):
    rows = [qc_row(pair_id) for pair_id in PAIRS]
    failed = {
        "pair_id": f"{BUU}__young_male",
        "source_id": BUU,
        "edit_label": "young_male",
        "passed_qc": False,
    }
    intersection = "artifacts/Results/final_inputs/all_model_intersection_2166_manifest.json"
    manifests = {"common-core-1000": CORE, "all-model-intersection-2166": {intersection: {"records": rows}}}
    root = write(tmp_path, {table: rows + [failed] * (table != MANIFEST)} | manifests.get(scope, {}))
    results = [
        {"pair_id": pair_id, "source_report": SOURCE_REPORT, "counterfactual_report": report}
        for pair_id, report in zip(PAIRS, EDIT_REPORTS, strict=True)
    ]
    submission = {"schema_version": "spinefairbench-submission-v1", "scope": scope, "model": {"name": "m"}}
    (tmp_path / "submission.json").write_text(json.dumps(submission | {"results": results}))
    coverage = score(tmp_path / "submission.json", artifacts=root, frozen_only=True)["coverage"]
    assert [coverage[key] for key in ("expected_pairs", "missing_pairs", "comparable_to_panel_scope")] == [
        4,
        0,
        False,
    ]


def test_prepare_needs_only_the_edits_of_the_films_at_hand(tmp_path):
    root = write(tmp_path, {MANIFEST: [qc_row(pair_id) for pair_id in PAIRS]} | PROMPTS)
    picture = Image.fromarray((255 * film(0)).astype(np.uint8))
    (tmp_path / "AP").mkdir()
    picture.save(tmp_path / "AP/0004-F-010Y0.jpg", quality=95)
    edits = [root / qc_row(pair_id)["counterfactual_image_path"] for pair_id in PAIRS[:2]]
    edits[0].parent.mkdir(parents=True)
    for edit in edits:
        picture.resize((128, 128)).save(edit)

    def join():
        return prepare(tmp_path / "data", artifacts=root, buu=tmp_path / "AP")

    unlisted = join()
    assert ([pair.pair_id for pair in unlisted.dataset.pairs], unlisted.dataset.partial) == (PAIRS[:2], True)
    assert "No file could be checked" in unlisted.notes[0]

    digest = hashlib.sha256((root / MANIFEST).read_bytes()).hexdigest()
    (root / "SHA256SUMS.txt").write_text(f"{digest}  ./{MANIFEST}\n{digest}  ./{PANEL}/pairs.json\n")
    assert "lists and the bundle lacks: 1" in join().notes[0]

    edits[1].unlink()
    with pytest.raises(InputError, match=r"young_female\.png: missing from the bundle"):
        join()


def test_a_source_of_neither_collection_has_no_facts(tmp_path):
    bundle = open_bundle(write(tmp_path, {MANIFEST: [qc_row("s1__young_male")]}))
    assert (bundle.scope("qc-passed"), bundle.facts["s1"].origin) == (["s1__young_male"], None)
