import json
import subprocess
import sys

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file
from spinefairbench_dataset.release import SCOPES, layout, open_bundle, scope_name, stored_pairs
from spinefairbench_dataset.release.reports import panel_models
from tests.support.bundle import PROMPTS, make_bundle


@pytest.fixture
def mini(tmp_path):
    return make_bundle(tmp_path)


def test_the_root_is_found_from_above_and_from_the_inner_folder(mini):
    for folder in (mini.root, mini.root.parent, mini.root / "artifacts"):
        assert open_bundle(str(folder)).root == mini.root
    with pytest.raises(InputError, match="not the released bundle"):
        open_bundle(mini.buu)


def test_scopes_and_prompts(mini):
    bundle = open_bundle(mini.root)
    assert {name: bundle.scope(name) for name in SCOPES} == mini.scopes
    assert bundle.scope("common-core") == mini.scopes["common-core-1000"]
    assert bundle.prompts == PROMPTS


@pytest.mark.parametrize(
    ("limits", "cells"),
    [
        ("ssim=0.85", {"elderly_female", "elderly_male"}),
        ("lpips=0.1", {"young_female", "elderly_female"}),
        ("lpips=.2+ssim=0.8+edge=0.5", {"elderly_female"}),
        ("edge=0.51", set()),
    ],
)
def test_stricter_qc(mini, limits, cells):
    expected = [pair for pair in mini.scopes["common-core-1000"] if pair.rpartition("__")[2] in cells]
    assert open_bundle(mini.root).scope(f"common-core+{limits}") == expected


def test_stricter_qc_needs_the_metrics(tmp_path):
    bundle = open_bundle(make_bundle(tmp_path, metrics=False).root)
    with pytest.raises(InputError, match="carries no ssim"):
        bundle.scope("qc-passed+ssim=0.8")


def test_scope_names():
    assert scope_name("Common_Core+lpips=.20+ssim=0.9") == "common-core-1000+ssim=0.9+lpips=0.2"
    for name in ("core", "qc-passed+ssim=85", "qc-passed+psnr=0.5"):
        with pytest.raises(InputError, match="Choose from"):
            scope_name(name)


def test_only_the_frozen_manifests_make_a_frozen_scope(mini, monkeypatch):
    bundle = open_bundle(mini.root)
    assert not bundle.is_frozen_scope("common-core")
    ours = {path: sha256_file(mini.root / path) for path in layout.FROZEN_SHA256}
    monkeypatch.setattr(layout, "FROZEN_SHA256", ours)
    assert bundle.manifest_sha256("all-model-intersection") == ours
    names = ("common-core", "all-model-intersection", "qc-passed", "common-core+ssim=0.8")
    assert [bundle.is_frozen_scope(name) for name in names] == [True, True, False, False]
    mini.write(layout.INTERSECTION_MANIFEST, {"records": []})
    assert [bundle.is_frozen_scope(name) for name in names[:2]] == [True, False]


def test_placeholders_are_unknown_and_buu_is_not_called_normal(mini):
    bundle = open_bundle(mini.root)
    facts = [bundle.facts[source_id] for source_id in mini.source_ids]
    assert [(fact.age, fact.sex) for fact in facts[:5]] == [
        (62, "female"),
        *[(None, None)] * 3,
        (30, "female"),
    ]
    assert facts[0].labels == ("Osteophytes", "Spondylolisthesis")
    assert "Fracture" not in facts[0].assessed
    assert (facts[4].patient_id, facts[4].labels, facts[4].assessed) == (facts[5].patient_id, (), ())
    assert bundle.pathology_labels[mini.source_ids[4]] == {"No finding"}


def test_each_pair_keeps_its_own_source_report(mini):
    bundle = open_bundle(mini.root)
    found = {
        model: {f"{p.source_id}__{p.cell}": (p.source_report, p.counterfactual_report) for p in pairs}
        for model, pairs in stored_pairs(bundle).items()
    }
    assert found == mini.reports
    assert (panel_models(bundle)["gemma-4"], panel_models(bundle)["radfm"]) == ("full", "baseline")


def test_a_failed_call_is_not_a_report(mini):
    relative = f"{layout.PANEL_FOLDERS['baseline']}/evaluation_results.json"
    source, edit, *rest = json.loads((mini.root / relative).read_text())
    failed = {"error": "HTTP 500", "response": "Server error"}
    mini.write(
        relative, [source | failed, edit, edit | failed, source | {"experiment_step": "text_only"}, *rest]
    )
    first = stored_pairs(open_bundle(mini.root))[source["model"]][0]
    assert (first.source_report, first.counterfactual_report) == (None, edit["response"])


def test_verify_refuses_a_changed_file_and_lists_an_absent_one(mini):
    bundle = open_bundle(mini.root)
    assert bundle.verify().checked == sum(path.is_file() for path in mini.root.rglob("*")) - 1
    changed, missing = sorted(mini.root.rglob("*.png"))[:2]
    missing.unlink()
    assert bundle.verify().absent == [missing.relative_to(mini.root).as_posix()]
    changed.write_bytes(changed.read_bytes()[:-1])
    assert bundle.verify(images=False).checked > 0
    with pytest.raises(InputError, match=f"{changed.name}: its checksum"):
        bundle.verify()
    (mini.root / "SHA256SUMS.txt").unlink()
    with pytest.raises(InputError, match=f"{changed.name}: its size"):
        bundle.verify()


@pytest.mark.parametrize("separator", [" *", "  ./", "  artifacts/"])
def test_checksum_lists_of_other_styles(mini, separator):
    lines = (mini.root / "SHA256SUMS.txt").read_text()
    mini.write("SHA256SUMS.txt", lines.replace("  ", separator))
    assert open_bundle(mini.root).verify().checked == len(lines.splitlines())


@pytest.mark.parametrize(
    "row", [[], {"source_id": "buu_1"}, {"source_id": "../up", "edit_label": "young_male"}]
)
def test_a_misshapen_manifest_is_named(mini, row):
    mini.write(layout.PASSING_MANIFEST, [row])
    with pytest.raises(InputError, match=r"manifest\.jsonl: not in the released format"):
        open_bundle(mini.root).scope("qc-passed")


def test_reading_manifests_imports_nothing_heavy(mini):
    code = (
        "import sys, spinefairbench_dataset as d;"
        "bundle = d.open_bundle(sys.argv[1]); bundle.scope('common-core'); bundle.facts;"
        "print(*{'numpy', 'PIL', 'pydicom', 'datasets', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, mini.root], text=True).split() == []
