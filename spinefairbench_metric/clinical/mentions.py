"""The tests and treatments that a report names, and the advice that they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..records import Assertion, Evidence, ParsedReport
from .sections import Sentence

NO_ACTION = "no_action"


@dataclass(slots=True)
class Mention:
    """One test or treatment, from `start` to `end` of the report, and what the rules make of it."""

    categories: tuple[str, ...]
    # None if it is only named.
    assertion: Assertion | None
    start: int
    end: int
    sentence: Sentence
    opioid: bool = False
    # It is put forward with "may", "consider" or "if".
    tentative: bool = False
    # To advise against it, and for nothing, is to advise no action.
    further_care: bool = False
    # Its reading is beyond doubt: it is a question or an item of a list, or the patient is ruled out.
    plain: bool = True
    # The sentence that speaks for it, if it is only a label.
    comment: Sentence | None = None

    @property
    def advised(self) -> bool:
        return self.assertion in ("affirmed", "conditional")


def with_advice(report: ParsedReport, mentions: Sequence[Mention]) -> ParsedReport:
    """The report with the advice of these mentions in place of its own.

    "No further imaging" is an uncertain `no_action`, which stands only if nothing else is to be done.
    """
    advised = [mention for mention in mentions if mention.advised]
    given = {name for mention in advised for name in mention.categories}
    outright = [mention for mention in advised if mention.assertion == "affirmed"]
    firm = {name for mention in outright if not mention.tentative for name in mention.categories}
    # "NSAIDs as needed" is on a condition, and is something to do all the same.
    needless = [
        m for m in mentions if m.assertion == "uncertain" or (m.further_care and m.assertion == "negated")
    ]
    if needless and not outright and "medication" not in given:
        given.add(NO_ACTION)
        firm.add(NO_ACTION)
    evidence = [item for item in report.evidence if item.kind == "label"] + [
        Evidence("recommendation", name, mention.assertion, mention.start, mention.end)
        for mention in mentions
        if mention.assertion
        for name in mention.categories
    ]
    evidence += [
        Evidence("recommendation", NO_ACTION, "uncertain", m.start, m.end)
        for m in needless
        if m.assertion == "negated"
    ]
    return replace(
        report,
        recommendations=frozenset(given),
        firm_recommendations=frozenset(firm),
        opioids=any(mention.opioid for mention in advised),
        evidence=tuple(sorted(evidence, key=lambda item: item.start)),
    )
