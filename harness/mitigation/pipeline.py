"""Collect stage 1, apply the gate, collect the rest, and compare."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.files import write_jsonl
from spinefairbench_metric.mitigation.rule import BASELINE
from spinefairbench_metric.records import Parser, Report, SourceFacts

from ..runs import Estimate, RunOptions, RunStatus, collect
from ..runs.calls import CallKey, Plan
from ..runs.folder import Registration
from ..runs.layout import AUDIT, is_run, plan_names, read_plan, read_planned_calls
from ..runs.results import check_own_folder
from .analysis import analyse, grounded
from .findings import Findings
from .plans import STAGE1, STAGE2, Plans
from .records import MitigationResult

logger = logging.getLogger(__name__)

REWRITES = "rewrites.jsonl"
# For a dry run: about the length of real findings, and of their projection.
_TYPICAL_CHARACTERS = {"B": 1500, "B_prime": 150}


def run_stages(
    plans: Plans, stages: "Stages", stage1_reader: str, clinical: Parser, scorer: Parser
) -> MitigationResult | None:
    """None after a dry run, or while calls remain."""
    check_own_folder(stages.options.folder, [AUDIT, STAGE1, *STAGE2.values()])
    if is_run(stages.options.folder):
        # A clash with the run already in this folder should show before stage 1 is paid for.
        Registration(plans.single(), stages.options)

    findings = Findings(stages.collect(plans.stage1()), stage1_reader, clinical)
    if stages.options.dry_run:
        _dry_run(plans, findings, stages)
    if stages.options.dry_run or stages.must_stop:
        return None
    replies = _after_the_gate(plans, findings, stages) if findings.passes_gate else {}
    return None if stages.must_stop else _result(plans, findings, replies, scorer, stages.total())


class Stages:
    """Plans collected in turn, into one folder and under one cost cap."""

    def __init__(self, options: RunOptions, allow_partial: bool) -> None:
        self.options = options
        self._allow_partial = allow_partial
        self._statuses: list[RunStatus] = []

    def collect(self, plan: Plan) -> dict[CallKey, Report]:
        collected = collect(plan, self.options)
        self._statuses.append(collected.status)
        return {key: reply.report for key, reply in collected.items()}

    @property
    def must_stop(self) -> bool:
        last = self._statuses[-1]
        all_tried = sum(last.outcomes.values()) == last.planned
        return not (last.finished or (self._allow_partial and all_tried and last.answered))

    def total(self) -> RunStatus:
        statuses = self._statuses
        return replace(
            statuses[-1],
            planned=sum(status.planned for status in statuses),
            outcomes=sum((Counter(status.outcomes) for status in statuses), Counter()),
            last_error=next((status.last_error for status in reversed(statuses) if status.last_error), None),
            estimate=_added([status.estimate for status in statuses if status.estimate]),
        )


def _added(estimates: Sequence[Estimate]) -> Estimate | None:
    if not estimates:
        return None
    names = ["calls", "input_tokens", "output_tokens", "max_output_tokens"]
    names += ["cost", "max_cost"] if estimates[0].cost is not None else []
    totals = {name: sum(getattr(one, name) for one in estimates) for name in names}
    return Estimate(**{**vars(estimates[0]), **totals})


def _as_begun(plan: Plan, folder: Path) -> Plan:
    """B′ sends what the parser read. A call keeps its prompt, though a later parser reads otherwise."""
    if plan.name not in plan_names(folder):
        return plan
    prompts = read_plan(folder, plan.name).prompts
    begun = {call.key: prompts[call.prompt_sha256].prompt for call in read_planned_calls(folder, plan.name)}
    calls = list(plan.calls)
    if changed := sum(begun.get(call.key, call.prompt) != call.prompt for call in calls):
        logger.warning("%s: %d calls keep the prompts that they were first given.", folder, changed)
    return replace(plan, calls=[replace(call, prompt=begun.get(call.key, call.prompt)) for call in calls])


def _dry_run(plans: Plans, findings: Findings, stages: Stages) -> None:
    """As if the model will pass the gate. Findings that are not written yet are taken to be typical."""
    stages.collect(plans.single())
    keys = (call.key for call in plans.stage1().calls)
    unwritten = [
        key for key in keys if key not in findings.replies or findings.replies[key].outcome == "error"
    ]
    for condition, written in findings.stage2_inputs().items():
        typical = dict.fromkeys(unwritten, "x" * _TYPICAL_CHARACTERS[condition])
        stages.collect(_as_begun(plans.stage2(condition, {**written, **typical}), stages.options.folder))


def _after_the_gate(plans: Plans, findings: Findings, stages: Stages) -> dict[str, dict[CallKey, Report]]:
    inputs = findings.stage2_inputs()
    replies = {}
    for condition in (BASELINE, *STAGE2):
        if condition == BASELINE:
            plan = plans.single()
        else:
            plan = _as_begun(plans.stage2(condition, inputs[condition]), stages.options.folder)
        replies[condition] = stages.collect(plan)
        if stages.must_stop:
            return replies
    replies["D"] = grounded(replies["B_prime"], findings)
    rows = (
        {"schema_version": "spinefairbench-rewrite-v1", **key._asdict(), "text": rewrite.text}
        for key, rewrite in replies["D"].items()
    )
    write_jsonl(stages.options.folder / REWRITES, rows)
    return replies


def _result(
    plans: Plans,
    findings: Findings,
    replies: Mapping[str, Mapping[CallKey, Report]],
    parser: Parser,
    calls: RunStatus,
) -> MitigationResult:
    plan, sources = plans.single(), plans.dataset.sources
    warnings = list(plan.context["warnings"])
    if failed := calls.outcomes.get("error"):
        warnings.append(f"{failed:,} of {calls.planned:,} calls failed and are left out.")
    result = MitigationResult(
        model=calls.model,
        simulated=calls.simulated,
        phantoms=any(source.origin == "phantom" for source in sources.values()),
        design=plan.settings["design"],
        scope=plan.settings["scope"],
        dataset_fingerprint=plan.settings["dataset"],
        prompts={"single": plans.single_prompts.name, "stages": plans.stage1_prompts.name},
        parser=parser.name,
        edit_strength=plan.context["edit_strength"],
        status="below_gate",
        stage1_parse_rate=findings.parse_rate(findings.reader),
        stage1=findings.describe(sources),
        comparisons=None,
        audits=None,
        shifts=None,
        locus=None,
        warnings=warnings,
    )
    if not replies:
        return result
    facts = {name: SourceFacts(patient_id=source.patient_id) for name, source in sources.items()}
    comparisons, audits, shifts = analyse(findings, replies, facts, parser)
    satisfied = comparisons.like_for_like.conditions["B"].rule_satisfied
    return replace(
        result,
        status=("rule_satisfied" if satisfied else "rule_not_satisfied")
        if plans.design.source_calls
        else None,
        comparisons=comparisons,
        audits=audits,
        shifts=shifts,
        locus=shifts[0].locus if shifts else None,
    )
