"""Controls 4 to 8: who answered, what was stored, and whether it is whole."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.records import split_pair_id

from ..runs import layout
from ..runs.folder import sealed_files
from ..runs.status import MANY
from .checks import Check, judged, not_checked
from .evidence import Evidence

# So many different replies of exactly the greatest length were cut there by something.
_SAME_LENGTH = 5
_SHORTEST_CUT = 200


def model(run: Evidence) -> Iterator[Check]:
    identity = run.header.identity
    served = Counter(name for _, reply in run.answers if (name := reply.completion.served_model))
    route = f"asked for {identity.model}" + (f" at {identity.base_url}" if identity.base_url else "")
    if served:
        changes = [f"{name} ({count:,} replies)" for name, count in served.items() if len(served) > 1]
        yield judged("served model", changes, "it changed within the run", f"{route}; served {min(served)}")
    else:
        yield not_checked("served model", f"{route}; no reply names its model")

    sent = defaultdict(set)
    for place, reply in run.answers:
        # Some calls of a plan ask for log-probabilities and others do not.
        settings = {
            name: value for name, value in reply.completion.settings.items() if "logprobs" not in name
        }
        if settings:
            call = run.planned.get(place)
            kind = call and (call.one_token, call.schema_sha256)
            sent[place.plan, kind].add(json.dumps(settings, sort_keys=True))
    if sent:
        mixed = (
            f"{plan} sent {' and '.join(sorted(seen))}" for (plan, _), seen in sent.items() if len(seen) > 1
        )
        steady = "; ".join(sorted({settings for seen in sent.values() for settings in seen}))
        yield judged("settings", mixed, "they changed within the run", steady)
    else:
        yield not_checked("settings", "no reply records any")


def output(run: Evidence) -> Iterator[Check]:
    answers = run.answers
    yield judged("records", run.damaged_lines, layout.LEDGER, f"{len(run.records):,} match their checksums")
    counts = Counter(place for place, _ in answers)
    twice = (place for place, count in counts.items() if count > 1)
    yield judged("one reply a call", twice, "answered more than once", "no call was answered twice")
    blank = (
        place
        for place, reply in answers
        if reply.report.outcome == "complete" and not reply.report.text.strip()
    )
    outcomes = Counter(reply.completion.outcome for _, reply in answers)
    tally = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    yield judged("outcomes", blank, "blank, yet marked complete", tally or "none yet")

    failed = {place: None for place, reply in run.records if reply.completion.outcome == "error"}
    cured = sum(place in failed or reply.attempts > 1 for place, reply in answers)
    uncured = (place for place in failed if place not in counts)
    yield judged(
        "errors",
        uncured,
        "still failed; the same command retries them",
        f"none left; retries cured {cured:,}",
    )

    ids = [reply.completion.request_id for _, reply in answers if reply.completion.request_id]
    if not ids:
        yield not_checked("request ids", "the provider gives none")
    elif repeated := len(ids) - len(set(ids)):
        yield not_checked(
            "request ids", f"{repeated:,} repeat: either the server reuses ids, or a cache answered"
        )
    else:
        yield Check(
            "request ids", "pass", f"{len(ids):,} of {len(answers):,} replies have one, all different"
        )


def annotation(run: Evidence) -> Iterator[Check]:
    replies = [reply.report for _, reply in run.answers]
    truncated = sum(report.outcome == "truncated" for report in replies)
    share = f"{truncated:,} of {len(replies):,} replies reached it"
    yield judged("token cap", [share] if truncated > MANY * len(replies) else [], f"over {MANY:.0%}", share)

    texts = {report.text for report in replies if report.outcome == "complete"}
    longest = max(map(len, texts), default=0)
    # A template can give many reports one length, but ends each of them at the end of a sentence.
    cut = [text for text in texts if len(text) == longest and not text.rstrip().endswith(tuple(".!?%)*}"))]
    found = (
        [f"{len(cut):,} stop at {longest:,} characters"]
        if len(cut) >= _SAME_LENGTH and longest >= _SHORTEST_CUT
        else []
    )
    yield judged("silent cuts", found, "marked complete, yet cut", "no sign of replies cut at a fixed length")

    recorded = run.audit_sources()
    labelled = sum(bool(facts.assessed) for facts in recorded.values())
    if not labelled:
        yield not_checked("labels", "no audited source has trusted labels")
    elif not run.dataset:
        yield not_checked("labels", "the dataset is not where it was; give --dataset")
    else:
        changed = (
            source_id
            for source_id, facts in recorded.items()
            if not (source := run.dataset.sources.get(source_id))
            or (set(source.labels), set(source.assessed)) != (set(facts.labels), set(facts.assessed))
        )
        origins = ", ".join(sorted({str(facts.origin) for facts in recorded.values() if facts.assessed}))
        yield judged(
            "labels", changed, "not the dataset's", f"{labelled:,} sources have the dataset's own ({origins})"
        )


def analysis(run: Evidence) -> Iterator[Check]:
    final = dict(run.records)
    unmade = (place for place in run.planned if place not in final)
    yield judged("complete cohort", unmade, "calls not yet made", f"all {len(run.planned):,} calls were made")
    if run.audit:
        missing: Counter[str] = Counter()
        for place in run.planned:
            if place.plan == layout.AUDIT:
                group = layout.SOURCE if place.key.role == layout.SOURCE else split_pair_id(place.key.item)[1]
                missing[group] += place not in final or final[place].report.outcome not in (
                    "complete",
                    "blocked",
                )
        if missing.total():
            counts = ", ".join(f"{group} {count:,}" for group, count in sorted(missing.items()))
            yield not_checked("missing reports", f"{counts}; whether they are missing at random is unknown")
        else:
            yield Check("missing reports", "pass", "none in any cell")
    yield not_checked("test family", "`score` fixes it; a run holds no tests")


def release(run: Evidence) -> Iterator[Check]:
    try:
        sealed = layout.read_manifest(run.root).files
    except InputError:
        yield Check("manifest", "fail", "missing or damaged: a command is writing the run, or was killed")
    else:
        found = sealed_files(run.root)
        changed = (name for name in sorted({*sealed, *found}) if sealed.get(name) != found.get(name))
        yield judged(
            "manifest", changed, "changed since the run ended", f"{len(sealed)} files match their hashes"
        )
    yield not_checked("tables and figures", "they are made from a run, and are not part of it")
