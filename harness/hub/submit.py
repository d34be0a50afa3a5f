"""`submit`: a run as the authors' submission, with its entries for the Hub."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import CommitOperationAdd, ModelCard
from huggingface_hub.errors import RemoteEntryNotFoundError
from huggingface_hub.repocard_data import eval_results_to_model_index

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, read_json, write_json, write_text
from spinefairbench_dataset.release import SCOPES

from ..analysis.coverage import TOY, in_scope
from ..analysis.options import ScoreOptions
from ..analysis.score import score_reports
from ..reading.reports import ReportSet
from ..reading.run import read_run
from ..reading.submission import as_submission, read_submission
from ..records import encode
from ..study.prompts import LOCKED
from .client import hub
from .entries import BENCHMARK, RESULTS_FILE, card_results, eval_results_yaml

_SUBMISSION = "submission.json"
_CARD = "README.md"
_CARD_ENTRY = "model-index.yaml"


@dataclass(frozen=True)
class Submitted:
    """`score` is that of the submission as written. `pull_request` is its address, if one was opened."""

    files: list[Path]
    score: Mapping[str, Any]
    pull_request: str | None = None


def _declared_scope(reports: ReportSet) -> str:
    """The authors' scorer goes by the scope alone, so a run that broke their protocol must not claim one."""
    protocol = (
        reports.design == "edited" and reports.model.get("prompt_id") == LOCKED and not reports.simulated
    )
    return reports.scope if protocol and reports.scope in SCOPES else TOY


def _check_replaceable(path: Path, entries: Sequence[Path], model: str) -> None:
    """Only an earlier submission of the same model may be replaced, and its entries with it."""
    cure = "Choose another --output, or remove it."
    if not path.exists():
        if stray := next(filter(Path.exists, entries), None):
            raise InputError(f"{stray}: it exists, and belongs to no submission there. {cure}")
        return
    try:
        earlier = read_submission(path, read_json(path)).model_name
    except InputError:
        raise InputError(f"{path}: it exists, and is not a submission. {cure}") from None
    if earlier != model:
        raise InputError(f"{path}: it is the submission of another model, {earlier!r}. {cure}")


def submit(
    run: str | Path,
    output: str | Path = "submission",
    *,
    artifacts: str | Path | None = None,
    scope: str | None = None,
    allow_partial: bool = False,
    benchmark: str = BENCHMARK,
    push: str | None = None,
) -> Submitted:
    """Write a run's submission v1 and Hub entries, having validated the submission by scoring it.

    `output` is a folder, or `NAME.json`, whose entries go in `NAME.hub/`. `push` names a model
    repository in which to open a pull request; it gets the entries and no report.
    """
    path = Path(output) if Path(output).suffix.lower() == ".json" else Path(output, _SUBMISSION)
    check_output(path, [Path(run)])
    reports, _ = in_scope(read_run(run), artifacts, scope)
    folder = path.parent if path.name == _SUBMISSION else path.with_suffix(".hub")
    results_file, card_file = folder / RESULTS_FILE, folder / _CARD_ENTRY
    _check_replaceable(path, [results_file, card_file], reports.model_name)
    if push and reports.simulated:
        raise InputError(f"{run}: a simulated reader's results are not a model's. Leave out --push.")
    submission = as_submission(reports, _declared_scope(reports))
    if not submission["results"]:
        raise InputError(f"{run}: no pair has both its reports. Finish the run, with its source calls.")
    written = replace(read_submission(path, submission), warnings=reports.warnings, prompts=reports.prompts)
    score = encode(
        score_reports(written, ScoreOptions(artifacts=artifacts, allow_partial=allow_partial)).score
    )

    model_index = eval_results_to_model_index(score["model"]["name"], card_results(score, benchmark))
    entries = {
        results_file: eval_results_yaml(score, benchmark),
        card_file: yaml.safe_dump({"model-index": model_index}, sort_keys=False),
    }
    write_json(path, submission)
    for file, text in entries.items():
        write_text(file, text)
    return Submitted([path, *entries], score, _open_pull_request(push, score, benchmark) if push else None)


def _with_results(card: ModelCard, name: str, score: Mapping[str, Any], benchmark: str) -> str:
    """The card with our entries in place of any earlier ones of ours."""
    ours = card_results(score, benchmark)
    replaced = {(result.dataset_type, result.metric_type) for result in ours}
    others = [r for r in card.data["eval_results"] or [] if (r.dataset_type, r.metric_type) not in replaced]
    card.data["eval_results"] = [*others, *ours]
    card.data["model_name"] = card.data["model_name"] or name
    return str(card)


def _open_pull_request(repo_id: str, score: Mapping[str, Any], benchmark: str) -> str | None:
    with hub(repo_id) as api:
        try:
            card = ModelCard.load(Path(api.hf_hub_download(repo_id, _CARD)))
        except RemoteEntryNotFoundError:
            card = ModelCard("---\n{}\n---\n")
        except (ValueError, yaml.YAMLError) as error:
            raise InputError(f"{repo_id}: its card's metadata is broken. Fix it first: {error}") from None
        files = {
            RESULTS_FILE: eval_results_yaml(score, benchmark),
            _CARD: _with_results(card, repo_id.rpartition("/")[2], score, benchmark),
        }
        commit = api.create_commit(
            repo_id,
            [CommitOperationAdd(name, text.encode()) for name, text in files.items()],
            commit_message="Add SpineFairBench results",
            commit_description=score["coverage"]["comparability_basis"],
            create_pr=True,
        )
    return commit.pr_url
