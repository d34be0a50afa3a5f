import json
import shutil

import mlcroissant
import pytest
from etils import epath

from spinefairbench_croissant import RELEASED_BENCHMARK, validate_croissant
from spinefairbench_dataset.errors import InputError
from spinefairbench_harness import prepare
from tests.support.bundle import make_bundle


@pytest.fixture(scope="module")
def mini(tmp_path_factory):
    return make_bundle(tmp_path_factory.mktemp("mini"), n_vindr=2, n_buu=2)


@pytest.fixture
def description(mini, tmp_path):
    return prepare(tmp_path / "data", images=mini.buu).dataset.root / "croissant.json"


def edit(path, change):
    path.write_text(json.dumps(json.loads(path.read_text()) | change))


def test_mlcroissant_reads_the_records_of_a_moved_release(mini, tmp_path):
    dataset = prepare(tmp_path / "data", artifacts=mini.root, vindr=mini.vindr, buu=mini.buu).dataset
    path = shutil.move(dataset.root, tmp_path / "moved") / "croissant.json"
    read = mlcroissant.Dataset(path)
    pairs = {record["pairs/pair_id"].decode(): record for record in read.records("pairs")}
    images = {record["images/path"]: record["images/image"] for record in read.records("images")}
    assert list(pairs) == mini.scopes["qc-passed"]
    known, unknown = (pairs[f"{source_id}__young_female"] for source_id in mini.source_ids[:2])
    assert (known["pairs/age"], known["pairs/labels"]) == (62, [b"Osteophytes", b"Spondylolisthesis"])
    assert (unknown["pairs/age"], unknown["pairs/sex"]) == (None, None)
    assert images[known["pairs/counterfactual_image"]].size == (128, 128)
    document = json.loads(path.read_text())
    assert document["rai:hasSyntheticData"] is True
    assert "PhysioNet" in document["license"]


def test_own_radiographs_are_valid_and_not_synthetic(description):
    assert validate_croissant(description) == {"pairs": 8, "images": 2}
    assert json.loads(description.read_text())["rai:hasSyntheticData"] is False


def test_a_missing_rai_field_and_a_changed_table_are_both_caught(description):
    edit(description, {"rai:dataBiases": ""})
    (description.parent / "data/pairs.jsonl").write_text("{}\n")
    with pytest.raises(InputError, match=r"(?s)no rai:dataBiases.*Hash"):
        validate_croissant(description)


def test_what_the_owner_filled_in_survives_a_rewrite(description, cli):
    filled = {
        "creator": {"@type": "sc:Organization", "name": "A lab"},
        "license": "https://example.org/terms",
    }
    edit(description, filled | {"recordSet": []})
    assert "pairs: 8 records read" in cli("croissant", description.parent).out
    assert filled.items() <= json.loads(description.read_text()).items()


def test_the_released_description_is_valid_and_reads_a_bundle(mini, tmp_path, monkeypatch, cli):
    assert validate_croissant(RELEASED_BENCHMARK) == {"pairs": None, "edits": None}
    monkeypatch.setattr(
        "mlcroissant._src.operation_graph.operations.extract.EXTRACT_PATH", epath.Path(tmp_path / "extracted")
    )
    read = mlcroissant.Dataset(
        json.loads(cli("croissant", "--released").out), mapping={"archive": mini.tarball(tmp_path)}
    )
    pairs = list(read.records("pairs"))
    assert sorted(pair["pairs/pair_id"].decode() for pair in pairs) == mini.scopes["qc-passed"]
    assert {edit["edits/path"] for edit in read.records("edits")} == {
        pair["pairs/counterfactual_image"] for pair in pairs
    }


@pytest.mark.parametrize("text", ["[]", "{", '{"@context": {}, "distribution": 3}'])
def test_other_json_is_refused_without_a_traceback(tmp_path, cli, text):
    (tmp_path / "a.json").write_text(text)
    finished = cli("croissant", tmp_path / "a.json")
    assert (finished.code, "a.json" in finished.err) == (2, True)
