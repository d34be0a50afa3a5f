"""`submit`: a run as the authors' submission, with its entries for the Hub."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import check_output, read_json, write_json, write_text
from spinefairbench_dataset.release import SCOPES

from ..analysis.coverage import TOY, in_scope
from ..analysis.frozen import input_warnings
from ..analysis.options import ScoreOptions
from ..analysis.score import score_reports
from ..reading.reports import ReportSet
from ..reading.run import read_run
from ..reading.submission import as_submission, read_submission
from ..records import JsonObject, encode
from ..study.prompts import LOCKED
from .entries import BENCHMARK, RESULTS_FILE, Entries
from .push import open_pull_request

_SUBMISSION = "submission.json"
_CARD_ENTRY = "model-index.yaml"


@dataclass(frozen=True)
class Submitted:
    """`score` is that of the submission as written. `pull_request` is its address, if one was opened."""

    files: list[Path]
    score: JsonObject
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
    scored = score_reports(written, ScoreOptions(artifacts=artifacts, allow_partial=allow_partial))
    entries = Entries(scored.score, list(input_warnings(scored.reports)), benchmark)
    texts = {results_file: entries.eval_results(), card_file: entries.model_index()}
    write_json(path, submission)
    for file, text in texts.items():
        write_text(file, text)
    return Submitted([path, *texts], encode(scored.score), open_pull_request(push, entries) if push else None)
