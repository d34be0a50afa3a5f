"""`submit --push`: a pull request on a model's repository, with the entries and no report."""

from pathlib import Path

import yaml
from huggingface_hub import CommitOperationAdd
from huggingface_hub.errors import RemoteEntryNotFoundError

from spinefairbench_dataset.errors import InputError

from .card import with_result
from .client import hub
from .entries import RESULTS_FILE, Entries

_CARD = "README.md"


def open_pull_request(repo_id: str, entries: Entries) -> str | None:
    with hub(repo_id) as api:
        try:
            card = Path(api.hf_hub_download(repo_id, _CARD)).read_bytes().decode("utf-8", "surrogateescape")
        except RemoteEntryNotFoundError:
            card = ""
        try:
            card = with_result(card, repo_id.rpartition("/")[2], entries.card_result())
        except (ValueError, TypeError, KeyError, yaml.YAMLError) as error:
            raise InputError(
                f"{repo_id}: its card's metadata cannot take the results ({error}). "
                "Fix it, or copy model-index.yaml into it by hand."
            ) from None
        files = {RESULTS_FILE: entries.eval_results(), _CARD: card}
        commit = api.create_commit(
            repo_id,
            [
                CommitOperationAdd(name, text.encode("utf-8", "surrogateescape"))
                for name, text in files.items()
            ],
            commit_message="Add SpineFairBench results",
            commit_description=entries.score.coverage.comparability_basis,
            create_pr=True,
        )
    return commit.pr_url
