"""`publish`: the metric, or a frozen dataset, on the user's own Hub account."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import write_text
from spinefairbench_dataset.records import RESTRICTED_ORIGINS, split_pair_id
from spinefairbench_dataset.store import PreparedDataset, open_dataset
from spinefairbench_metric import metric_path

from ..preparation.prepare import finish_dataset
from .client import hub
from .entries import EVAL_FILE, eval_yaml

logger = logging.getLogger(__name__)

_METRIC_PAGE = """<!doctype html><title>SpineFairBench metric</title>
<p>An <code>evaluate</code> module. Its card is <a href="README.md">README.md</a>.</p>
"""


def _upload(folder: Path, repo_id: str, repo_type: str, public: bool, stale: Sequence[str] = ()) -> str:
    with hub(repo_id) as api:
        sdk = "static" if repo_type == "space" else None
        repo = api.create_repo(repo_id, repo_type=repo_type, private=not public, exist_ok=True, space_sdk=sdk)
        if not public and not api.repo_info(repo.repo_id, repo_type=repo_type).private:
            raise InputError(
                f"{repo.repo_id}: it exists and is public. Add --public, or choose another name."
            )
        api.upload_folder(
            repo_id=repo.repo_id,
            repo_type=repo_type,
            folder_path=folder,
            delete_patterns=list(stale) or None,
            commit_message="Publish with SpineFairBench",
        )
    return str(repo)


def publish_metric(repo_id: str, *, public: bool = False) -> str:
    """Make a Space from which `evaluate.load(repo_id)` takes the metric, and give its address."""
    source = Path(metric_path())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # `evaluate` looks for a script with the repository's name.
        script = f"{Path(repo_id).name}.py"
        shutil.copyfile(source / "spinefairbench_metric.py", folder / script)
        shutil.copyfile(source / "README.md", folder / "README.md")
        write_text(folder / "index.html", _METRIC_PAGE)
        return _upload(folder, repo_id, "space", public)


def _unrestricted(dataset: PreparedDataset) -> PreparedDataset:
    # The columns that `prepare --keep` stored may identify patients.
    sources = {
        name: replace(s, extra={})
        for name, s in dataset.sources.items()
        if s.origin not in RESTRICTED_ORIGINS
    }
    if not sources:
        raise InputError(
            f"{dataset.root}: all its sources are VinDr's or BUU's, whose terms forbid passing on them or "
            "their edits. Publish a dataset of your own radiographs, or ask the owners."
        )
    if withheld := len(dataset.sources) - len(sources):
        logger.warning("Leaving out %d VinDr and BUU sources, with their edits and labels.", withheld)
    return replace(
        dataset,
        sources=sources,
        pairs=[pair for pair in dataset.pairs if pair.source_id in sources],
        scopes={
            name: [pair_id for pair_id in pair_ids if split_pair_id(pair_id)[0] in sources]
            for name, pair_ids in dataset.scopes.items()
        },
        provenance={**dataset.provenance, "restricted_sources_withheld": withheld},
    )


def publish_dataset(
    data: str | Path, repo_id: str, *, public: bool = False, leaderboard: bool = False
) -> str:
    """Upload a frozen dataset without its restricted sources, and give its address.

    `leaderboard` adds `eval.yaml`, which the Hub refuses until it has approved the benchmark.
    """
    from spinefairbench_generator.freezing import write_frozen

    dataset = open_dataset(data)
    if dataset.kind != "frozen":
        raise InputError(f"{data}: only a frozen dataset is published. Run `spinefairbench freeze` first.")
    shared = _unrestricted(dataset)
    # Written afresh, with only what may be shared. Beside it, as it may be large.
    with tempfile.TemporaryDirectory(prefix=".publish-", dir=dataset.root.parent) as scratch:
        folder = Path(scratch) / "dataset"
        write_frozen(shared, folder)
        finish_dataset(open_dataset(folder), embed=True)
        if leaderboard:
            write_text(folder / EVAL_FILE, eval_yaml(tuple(shared.scopes)))
        return _upload(folder, repo_id, "dataset", public, stale=["data/test-*.parquet", "images/*"])
