"""`audit`: from a study file to its score and its page."""

import logging
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Unpack

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import write_json

from ..analysis.cap import SharedCap
from ..analysis.expected import expected_sizes
from ..analysis.options import ScoreOptions
from ..analysis.score import look, score_reports
from ..analysis.study import with_options, with_study_options
from ..pages.page import write_scored
from ..providers import Model
from ..reading.inputs import load_reports
from ..reading.readers import Readers
from ..reading.reports import ReportSet
from ..reading.study import draft_study
from ..reading.study_run import FUNCTIONS, store_function_values
from ..records import JsonObject
from ..runs.collecting import collect
from ..runs.folder import Registration, check_ours, locked
from ..runs.options import RunOptions
from ..runs.status import RunStatus
from ..study.file import Draft, StudySource
from ..study.lock import read_lock, write_lock
from ..study.plans import Planner
from ..study.records import Scoring
from ..study.settling import settle
from ..views.study import expected_cost
from .keywords import AuditKeywords, spelled_out
from .score import ScoreResult

logger = logging.getLogger(__name__)

SCORE, PAGE = "score.json", "report.html"


@dataclass(frozen=True)
class Audited:
    """A dry run, a pilot and a run that was cut short have no `score` and no `page`."""

    status: RunStatus
    score: ScoreResult | None = None
    page: Path | None = None
    note: str | None = None

    @property
    def passes(self) -> bool:
        """What `--check` asks."""
        return self.status.finished and self.score is not None and self.score.passes

    def summary(self) -> str:
        """What the command prints."""
        parts = [self.status.summary(), self.note]
        if self.score:
            parts += [self.score.summary(), f"Wrote {self.status.folder / SCORE} and {self.page}."]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str | None:
        return self.score._repr_html_() if self.score else None


@spelled_out(RunOptions, ScoreOptions)
def audit(
    study: StudySource,
    out: str | Path,
    *,
    model: Model | None = None,
    limit: int | None = None,
    **options: Unpack[AuditKeywords],
) -> Audited:
    """Run a study, then write `score.json` and `report.html` in the folder `out`. The same call resumes.

    `study` is a YAML file, or the same as a dict. `model` and the other keywords, which are those of `run`
    and `score`, take the place of the study's. `limit` makes a pilot of that many sources, with no verdict.
    """
    if limit is not None and limit < 1:
        raise InputError(f"--limit is {limit}. Give 1 or more sources.")
    running = {field.name for field in fields(RunOptions)}
    draft = draft_study(study, options.get("parser"), options.get("vocabulary"))
    run = _run_options(draft, model, out, {k: v for k, v in options.items() if k in running})
    scoring = _score_options(draft, Path(out), {k: v for k, v in options.items() if k not in running})
    planner = settle(draft)
    assert run and scoring, "a study without them has a problem"
    planner = replace(planner, study=with_options(replace(planner.study, model=run.model_name), scoring))
    plan = planner.plan(sources=limit)
    logger.info(
        "Design: %s. %d sources, in %d cells.",
        plan.settings["design"],
        len(planner.order),
        len(planner.words),
    )
    for warning in plan.context["warnings"]:
        logger.warning(warning)
    if run.dry_run:
        status = collect(plan, run).status
        if limit or planner.study.looks == 1:
            return Audited(status)
        expected = expected_sizes(planner.study, planner.sizes)
        return Audited(status, note=expected_cost(status, expected, len(planner.order)))
    check_ours(run.folder)
    # The whole plan is checked against the folder first, so that a refused change never reaches the lock.
    Registration(plan, run)
    file = Path(study) if isinstance(study, str | Path) else None
    if limit and limit < len(planner.order):
        earlier = read_lock(run.folder)
        status, _ = _collected(planner, run, file, limit, max(limit, earlier.reached if earlier else 0))
        return Audited(status, note="A pilot has no verdict. The same command without --limit goes on.")
    return _carried_out(planner, run, scoring, file)


def _run_options(draft: Draft, model: Model | None, out: str | Path, given: JsonObject) -> RunOptions | None:
    study = draft.study
    for rule in study.of_kind("column"):
        cure = "Use another kind, or score that table with `score TABLE --study`"
        draft.at("outcomes", rule.name).fault("a column is for replies that were collected elsewhere", cure)
    if not (model := model or study.model):
        draft.at("model").fault("it names no model", "Add `model: PROVIDER/NAME`")
        return None
    chosen = {name: value for name, value in vars(study.run).items() if value is not None}
    chosen |= {name: value for name, value in given.items() if value is not None}
    try:
        options = RunOptions(model, out, **chosen)
        return options if options.provider else None
    except InputError as error:
        draft.at("model").tell(str(error))
        return None


def _score_options(draft: Draft, out: Path, given: JsonObject) -> ScoreOptions | None:
    """The readers are made once now, so that a mistyped judge is found before the reports are paid for."""
    if not (given.get("judge") or draft.study.scoring.judge):
        for rule in draft.study.of_kind("judge"):
            draft.at("outcomes", rule.name).fault("there is no judge to ask", "Add `judge: PROVIDER/NAME`")
    try:
        flags = {name: value for name, value in given.items() if value is not None}
        options = with_study_options(
            ScoreOptions(named=frozenset(flags), **{"judge": draft.study.scoring.judge, **flags}), draft.study
        )
        if not draft.root.problems:
            Readers(options, ReportSet(out, {}, None, ()))
    except InputError as error:
        draft.at("judge").tell(str(error))
        return None
    return options


def _collected(
    planner: Planner, run: RunOptions, file: Path | None, size: int, reached: int
) -> tuple[RunStatus, ReportSet | None]:
    """Make the calls of the first `size` sources. There are no reports if no call was answered."""
    with locked(run.folder):
        write_lock(run.folder, planner, file, reached)
        (run.folder / FUNCTIONS).unlink(missing_ok=True)
    status = collect(planner.plan(sources=size), run).status
    if not status.answered:
        return status, None
    # The options already hold the study's own, and some may be objects that it knows only by name.
    reports = load_reports(run.folder, replace(planner.study, scoring=Scoring()))
    store_function_values(run.folder, reports)
    return status, reports


def _carried_out(planner: Planner, run: RunOptions, scoring: ScoreOptions, file: Path | None) -> Audited:
    """A resumed study takes each look again, on that look's sources alone, and so stops at the same one."""
    made, cap = 0, SharedCap(run, scoring)
    for size in planner.sizes:
        status, reports = _collected(planner, cap.for_reports(), file, size, size)
        scoring = cap.for_judge(status.spent or 0)
        status = replace(status, made=(made := made + (status.made or 0)))
        if status.stopped or reports is None:
            for stale in (SCORE, PAGE):
                (run.folder / stale).unlink(missing_ok=True)
            return Audited(status)
        if size == len(planner.order) or look(reports, scoring).stops:
            break
        logger.info("No reason to stop at %d of %d sources.", size, len(planner.order))
    assert reports, "a study has a look"
    scored = score_reports(reports, scoring)
    score = ScoreResult(scored.score, scored)
    write_json(run.folder / SCORE, score)
    write_scored(scored, run.folder / PAGE)
    return Audited(status, score, run.folder / PAGE)
