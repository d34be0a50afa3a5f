from dataclasses import replace

import pytest
import yaml

from spinefairbench_dataset import open_dataset
from spinefairbench_generator import freeze
from tests.support.hub_server import Repo
from tests.support.tiny_dataset import tiny_dataset


def frozen(folder, origins):
    dataset = tiny_dataset(folder / "data", len(origins))
    sources = {
        s.source_id: replace(s, origin=o, extra={"history": "fell off a yak"})
        for s, o in zip(dataset.sources.values(), origins, strict=True)
    }
    pairs = [replace(pair, qc={"passed": True}) for pair in dataset.pairs]
    return freeze(replace(dataset, sources=sources, pairs=pairs), folder / "frozen")


def download(repo, folder):
    for name, content in repo.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def test_a_dataset_goes_without_any_trace_of_its_restricted_sources(cli, hub, tmp_path):
    from datasets import load_dataset

    dataset = frozen(tmp_path, ["own", "vindr", "buu"])
    hub.repos["me/pairs"] = repo = Repo(
        private=True, files={"data/test-old.parquet": b"", "notes.txt": b"kept"}
    )
    assert cli("publish", "dataset", dataset.root, "--repo", "me/pairs").code == 0
    everything = b"".join([*repo.files.values(), *map(str.encode, repo.files)])
    for source_id, kept in [("s000", True), ("s001", False), ("s002", False)]:
        assert (dataset.path(dataset.sources[source_id].image).read_bytes() in everything) is kept
        assert (source_id.encode() in everything) is kept
    assert str(tmp_path).encode() not in everything
    assert dataset.sources["s000"].extra and b"off a yak" not in everything
    assert repo.files.keys() & {"data/test-old.parquet", "notes.txt"} == {"notes.txt"}
    assert "eval.yaml" not in repo.files
    assert cli("publish", "dataset", dataset.root, "--repo", "me/pairs", "--leaderboard").code == 0
    assert yaml.safe_load(repo.files["eval.yaml"])["tasks"]
    copy = download(repo, tmp_path / "copy")
    assert list(open_dataset(copy).sources) == ["s000"]
    rows = load_dataset(str(copy), split="test", cache_dir=str(tmp_path / "rows"))
    assert [row["source_image"].size for row in rows] == [(16, 16)] * 4


@pytest.mark.parametrize(("origin", "message"), [("vindr", "terms forbid"), ("own", "exists and is public")])
def test_nothing_leaves_by_mistake(cli, hub, tmp_path, origin, message):
    hub.repos["me/pairs"] = repo = Repo(private=False)
    done = cli("publish", "dataset", frozen(tmp_path, [origin]).root, "--repo", "me/pairs")
    assert (done.code, repo.files) == (2, {})
    assert message in done.err


def test_the_published_metric_loads(cli, hub, tmp_path):
    import evaluate

    assert cli("publish", "metric", "--repo", "me/spine_metric", "--public").code == 0
    repo = hub.repos["me/spine_metric"]
    assert (repo.private, repo.created_with["type"], repo.created_with["sdk"]) == (False, "space", "static")
    metric = evaluate.load(str(download(repo, tmp_path / "spine_metric")), cache_dir=str(tmp_path))
    assert metric.compute(references=["MRI"], predictions=["Rest"], source_ids=["a"])["n_pairs"] == 1
