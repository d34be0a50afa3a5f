"""A run folder as pairs of reports. It can be scored without its dataset."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_json
from spinefairbench_dataset.records import split_pair_id
from spinefairbench_dataset.store import open_dataset, read_edit_strength
from spinefairbench_metric.records import ReportPair, SourceFacts

from ..records import decode, encode
from ..runs.calls import CallKey, Reply
from ..runs.layout import (
    AUDIT,
    COUNTERFACTUAL,
    PLANS,
    SOURCE,
    Header,
    PlannedCall,
    StoredPlan,
    plan_names,
    read_header,
    read_plan,
    read_planned_calls,
    read_replies,
    source_facts,
)
from ..study.lock import read_lock
from ..study.records import Study
from .reports import ReportSet, RunProvenance
from .study_run import with_study


def read_run(path: str | Path, plan: str = AUDIT, study: Study | None = None) -> ReportSet:
    """The reports of a run, finished or not. A failed call stays, as a report whose outcome is `error`.

    A run that `audit` made is read by its own study, unless another is given.
    """
    root = Path(path)
    header = read_header(root)
    if plan not in plan_names(root):
        held = ", ".join(plan_names(root)) or "none"
        raise InputError(
            f"{root}: it holds no {plan} plan (it has: {held}). Finish the command that made it, "
            "or name a folder that `run` wrote."
        )
    stored = read_plan(root, plan)
    context = stored.context
    replies = read_replies(root, plan)
    if not replies:
        raise InputError(f"{root}: no reply is stored yet. Run the same command to collect them.")
    provenance = _provenance(root, plan, header, stored, replies)
    pairs = _pairs(replies, read_planned_calls(root, plan) if provenance.calls_planned > len(replies) else ())
    facts = {pair.source_id: context.sources[pair.source_id] for pair in pairs}
    dataset_root = Path(context.dataset_root or root)
    strength = read_edit_strength(dataset_root, provenance.dataset) or context.edit_strength
    reports = ReportSet(
        path=root,
        model=_model(header.identity.model, provenance.prompt, provenance),
        scope=provenance.scope,
        pairs=pairs,
        facts=facts,
        design=provenance.design,
        simulated=header.simulated,
        prompts=sorted(
            {text for prompt in stored.prompts.values() for text in (prompt.system, prompt.prompt) if text}
        ),
        prompt_sha256=sha256_json(sorted(stored.prompts)),
        dataset_root=dataset_root if dataset_root.is_dir() else None,
        dataset_fingerprint=provenance.dataset,
        edit_strength=strength,
        provenance=provenance,
        warnings=[
            *context.warnings,
            *_warnings(provenance),
            *_stale(facts, dataset_root, provenance.dataset),
        ],
    )
    lock = read_lock(root) if plan == AUDIT else None
    if not (study or lock):
        return reports
    return with_study(reports, replies, context.sources, study, lock)


def _pairs(replies: Mapping[CallKey, Reply], planned: Iterable[PlannedCall]) -> list[ReportPair]:
    """A source that was begun has all its pairs, so that those not yet called count as missing."""
    begun = {split_pair_id(key.item)[0] for key in replies}
    waiting = [call.key for call in planned if split_pair_id(call.key.item)[0] in begun]
    pairs = []
    for item, repeat in sorted({(key.item, key.repeat) for key in (*replies, *waiting)}):
        source_id, cell = split_pair_id(item)
        source, edit = (replies.get(CallKey(item, role, repeat)) for role in (SOURCE, COUNTERFACTUAL))
        reports = (source.report if source else None, edit.report if edit else None)
        pairs.append(ReportPair(source_id, cell, *reports, repeat))
    return pairs


def _model(name: str, prompt_name: str, provenance: RunProvenance) -> dict[str, str]:
    model = {"name": name, "prompt_id": prompt_name, "inference_date_utc": provenance.last_reply_at[:10]}
    if provenance.served_models:
        model["version"] = ", ".join(provenance.served_models)
    return model


def _provenance(
    root: Path,
    plan: str,
    header: Header,
    stored: StoredPlan,
    replies: Mapping[CallKey, Reply],
) -> RunProvenance:
    answered = [reply for reply in replies.values() if reply.completion.outcome != "error"]
    sent = {json.dumps(reply.completion.settings, sort_keys=True) for reply in answered}
    costs = [reply.cost for reply in answered]
    with (root / PLANS / f"{plan}.jsonl").open("rb") as file:
        planned = sum(1 for _ in file)
    known = {
        **encode(header.identity),
        **stored.settings,
        "versions": header.versions,
        "repeats": 1 + max(key.repeat for key in replies),
        "calls_planned": planned,
        "outcomes": dict(Counter(reply.completion.outcome for reply in replies.values())),
        "served_models": sorted({name for reply in answered if (name := reply.completion.served_model)}),
        "settings_sent": [json.loads(settings) for settings in sorted(sent)],
        "first_reply_at": min(reply.received_at for reply in replies.values()),
        "last_reply_at": max(reply.received_at for reply in replies.values()),
        "cost": None if None in costs else sum(cost or 0.0 for cost in costs),
    }
    return decode(known, RunProvenance, root)


def _stale(facts: Mapping[str, SourceFacts], dataset_root: Path, fingerprint: str) -> Iterator[str]:
    with suppress(InputError):
        dataset = open_dataset(dataset_root)
        if dataset.fingerprint == fingerprint and any(
            replace(known, extra={}) != SourceFacts.from_json(source_facts(dataset.sources[name]))
            for name, known in facts.items()
        ):
            yield (
                "The dataset's patients, ages, sexes or labels have changed since the run, and the old ones "
                "were used. The same `run` command takes up the new ones, and makes no call again."
            )


def _warnings(provenance: RunProvenance) -> Iterator[str]:
    planned, outcomes = provenance.calls_planned, provenance.outcomes
    if unmade := planned - sum(outcomes.values()):
        yield f"The run is unfinished: {unmade:,} of {planned:,} calls have not been made."
    if failed := outcomes.get("error"):
        yield f"{failed:,} of {planned:,} calls failed and are not scored. The same command retries them."
    if len(provenance.served_models) > 1:
        yield f"The served model changed during the run: {', '.join(provenance.served_models)}."
