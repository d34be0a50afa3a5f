"""What each version of the stored formats holds must open for ever. Add samples; never change one."""

import json
import shutil
from pathlib import Path

import pytest

from spinefairbench_dataset import open_dataset
from spinefairbench_harness import run, score, verify


@pytest.fixture(params=sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda path: path.name)
def stored(request, tmp_path):
    """Two phantoms, a simulated run on one of them, and its frozen score, far from where they were made."""
    return shutil.copytree(request.param, tmp_path / "stored")


def test_a_dataset_opens_whole(stored):
    dataset = open_dataset(stored / "data")
    index = json.loads((stored / "data/dataset.json").read_text())
    assert len(dataset.pairs) == len(index["pairs"]) == 10
    for row in index["sources"]:
        source = dataset.sources[row["source_id"]]
        assert (source.age, source.sex, list(source.labels)) == (row["age"], row["sex"], row["labels"])
        assert dataset.path(source.image).is_file()


def test_a_run_scores_as_it_did(stored):
    then, now = json.loads((stored / "score.json").read_text()), score(stored / "run")
    for key in ("primary_endpoints", "per_pair_results", "data_quality", "table2_row"):
        assert now[key] == then[key]
    assert then.keys() <= now.keys()


def test_a_run_verifies_and_extends_without_a_call_made_again(stored):
    assert verify(stored / "run", dataset=stored / "data").passed
    ledger = stored / "run/replies.jsonl"
    before = ledger.read_bytes()
    assert run(stored / "data", "sim/fair", stored / "run").finished
    assert ledger.read_bytes().startswith(before)
    assert ledger.read_bytes().count(b"\n") == 20
