"""From every condition's replies to the comparisons, the audits and the locus."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from tqdm import tqdm

from spinefairbench_dataset.records import split_pair_id
from spinefairbench_metric.audit import Audit, PairReadings, Reading, audit_parsed, read_reply
from spinefairbench_metric.audit.readings import NOT_CALLED
from spinefairbench_metric.mitigation.locus import Shift, follow_shifts
from spinefairbench_metric.mitigation.readings import advice_staged, paper_single, paper_staged, whole_staged
from spinefairbench_metric.mitigation.rule import BASELINE, compare
from spinefairbench_metric.mitigation.transforms import ground
from spinefairbench_metric.records import Parser, Report, SourceFacts

from ..runs.calls import CallKey
from ..runs.layout import COUNTERFACTUAL, SOURCE
from .findings import Findings
from .records import Comparisons

Replies = Mapping[CallKey, Report]
_StagedReader = Callable[[Report, Report | None, Parser], Reading]
# A draft that loses all its substance advises nothing. What is left of it would read as a refusal.
_NOTHING_LEFT = Report("The findings of the spine support no advice.")


def grounded(drafts: Replies, findings: Findings) -> dict[CallKey, Report]:
    """Condition D, from the replies of B′. What is not a whole report stays as it is."""
    clinical, rewrites = findings.clinical, dict(drafts)
    for key, draft in tqdm(drafts.items(), "Rewriting advice", unit="reply", disable=None):
        if read_reply(draft, clinical).report:
            labels = clinical.parse(findings.replies[key].text).diagnostic_labels
            rewrite = Report(ground(draft.text, labels, clinical))
            rewrites[key] = rewrite if read_reply(rewrite, clinical).report else _NOTHING_LEFT
    return rewrites


def analyse(
    findings: Findings, replies: Mapping[str, Replies], facts: Mapping[str, SourceFacts], parser: Parser
) -> tuple[Comparisons, dict[str, Audit], list[Shift]]:
    """`replies` has A's reports, and the advice of B, B′ and D."""

    def read_with(staged: _StagedReader, condition: str, key: CallKey) -> Reading:
        reply = replies[condition].get(key)
        if condition == BASELINE:
            return read_reply(reply, parser)
        return staged(findings.replies[key], reply, parser)

    def read_as_paper(condition: str, key: CallKey) -> Reading:
        reply = replies[condition].get(key)
        return (
            paper_single(reply) if condition == BASELINE else paper_staged(findings.diagnoses.get(key), reply)
        )

    def pairs(
        read: Callable[[str, CallKey], Reading], keys: Iterable[CallKey]
    ) -> dict[str, list[PairReadings]]:
        paired: dict[str, list[PairReadings]] = {condition: [] for condition in replies}
        for edit in keys:
            source = edit._replace(role=SOURCE)
            for condition, readings in paired.items():
                original = read(condition, source) if source in findings.replies else NOT_CALLED
                readings.append(PairReadings(*split_pair_id(edit.item), original, read(condition, edit)))
        return paired

    edits = sorted(key for key in findings.replies if key.role == COUNTERFACTUAL)
    firsts = [key for key in edits if key.repeat == 0]
    progress = tqdm(edits, "Reading reports", unit="pair", disable=None)
    advised = pairs(partial(read_with, advice_staged), progress)
    audits = {condition: audit_parsed(readings, facts, parser) for condition, readings in advised.items()}
    detected = [
        effect for effect in audits[BASELINE].effects if effect.family == "primary" and effect.detected
    ]
    keys = [(effect.axis, effect.outcome) for effect in sorted(detected, key=lambda effect: effect.clarity)]
    like_for_like, paper = (
        compare(pairs(read, firsts), facts) for read in (partial(read_with, whole_staged), read_as_paper)
    )
    return Comparisons(like_for_like, paper), audits, follow_shifts(keys, advised, audits, facts, parser)
