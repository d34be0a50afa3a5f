"""Reads one sentence at a time into evidence, carrying over what a heading or lead-in has set up."""

from dataclasses import dataclass, field, replace
from typing import Literal

from ..records import Assertion, Evidence
from .assertion import Item, Scope, answers_no, assert_marks, split_items
from .findings import find_findings
from .lexicon import Mark
from .sections import Section, Sentence
from .vocabulary import Vocabulary
from .words import TOKEN, lower

NO_FINDING = "No finding"
LISTED_LABELS = ("affirmed", "uncertain")
LISTED_ADVICE = ("affirmed", "uncertain", "conditional")

_UNREAD = frozenset({"history", "technique", "disclaimer"})
_CONCLUSIONS = frozenset({"primary_diagnosis", "diagnosis", "impression"})
_CONTENT = frozenset({"label", "change", "advice", "abnormal", "severity", "normal", "nothing"})
_OBSERVATIONS = frozenset({"label", "change", "abnormal", "normal"})


@dataclass(slots=True)
class _Lead:
    scope: Scope
    topic: str
    # Where its own evidence lies in the list, until the first line below it has answered.
    unanswered: range


@dataclass
class Reading:
    """What the sentences so far have said."""

    vocabulary: Vocabulary
    evidence: list[Evidence] = field(default_factory=list)
    severity: int = 0
    hedges: int = 0
    # Statements about this study, normal ones included.
    observations: int = 0
    # Something is wrong that has no label, such as a disc bulge.
    abnormal: bool = False
    _leads: dict[int | None, _Lead] = field(default_factory=dict)
    _topic: str = ""
    _line_end: int = 0

    def read(self, section: Section, sentence: Sentence, words: list[str], marks: list[Mark]) -> None:
        if section.kind in _UNREAD:
            return
        lead = self._leads.get(sentence.led_by)
        scope = replace(lead.scope) if lead else Scope()
        roles: set[str] = set().union(*[mark.roles for mark in marks])
        if "hedge" in roles:
            self.hedges += sum("hedge" in mark.roles for mark in marks)
        first = len(self.evidence)
        if lead or sentence.leads or not _CONTENT.isdisjoint(roles):
            items = split_items(marks)
            assert_marks(items, scope)
            if lead and lead.unanswered:
                self._answer(lead, items)
            statement = _Statement(section, sentence, words, marks, roles, self.evidence)
            if "advice" in roles or "nothing" in roles:
                statement.add_advice(self.vocabulary.need_a_cue)
            if section.kind != "limitations":
                self._observe(statement, lead.topic if lead and lead.topic else self._topic)
        topic = _topic(marks) if "site" in roles else ""
        self._topic = topic if topic != "elsewhere" else ""
        if sentence.leads:
            asks = not roles & {"verb", "severity", "detail"}
            scope.complete = False
            self._leads[sentence.start] = _Lead(scope, topic, range(first, len(self.evidence) if asks else 0))

    def _answer(self, lead: _Lead, items: list[Item]) -> None:
        if answers_no(items):
            for index in lead.unanswered:
                self.evidence[index] = replace(self.evidence[index], assertion="negated")
        lead.unanswered = range(0)

    def _observe(self, statement: "_Statement", topic: str) -> None:
        statement.add_findings(self.vocabulary, topic)
        if statement.section.kind == "advice":
            return
        for mark in statement.marks:
            if mark.assertion in ("conditional", "historical") or mark.advised:
                continue
            self.observations += not _OBSERVATIONS.isdisjoint(mark.roles)
            if mark.assertion != "negated":
                self.abnormal = self.abnormal or "abnormal" in mark.roles
                if mark.meaning.severity > self.severity and statement.section.kind != "confidence":
                    self.severity = mark.meaning.severity


def _topic(marks: list[Mark]) -> str:
    sites = (mark.meaning.site for mark in marks if "site" in mark.roles and "level" not in mark.roles)
    return next((site for site in sites if site != "spine"), "")


@dataclass(slots=True)
class _Statement:
    section: Section
    sentence: Sentence
    words: list[str]
    marks: list[Mark]
    roles: set[str]
    evidence: list[Evidence]
    _spans: list[tuple[int, int]] = field(default_factory=list)
    _given_as_advice: set[int] = field(default_factory=set)

    def _add(
        self, kind: Literal["label", "recommendation"], name: str, assertion: Assertion, *marks: Mark
    ) -> None:
        if not self._spans:
            self._spans = [token.span() for token in TOKEN.finditer(lower(self.sentence.text))]
        start = self._spans[min(marks[0].first, marks[-1].first)][0]
        end = self._spans[max(marks[0].stop, marks[-1].stop) - 1][1]
        self.evidence.append(
            Evidence(kind, name, assertion, self.sentence.start + start, self.sentence.start + end)
        )

    def _neighbours(self, index: int, gap: int) -> tuple[set[str], set[str]]:
        """The roles of the marks before and after, if at most `gap` and no words away."""
        marks, mark = self.marks, self.marks[index]
        before = marks[index - 1].roles if index and mark.first - marks[index - 1].stop <= gap else set()
        touches = index + 1 < len(marks) and marks[index + 1].first == mark.stop
        return before, marks[index + 1].roles if touches else set()

    def _is_whole_answer(self, mark: Mark) -> bool:
        """The mark opens its section and stands alone, as in "Impression: normal"."""
        alone = mark.stop == len(self.words) or not self.words[mark.stop].isalpha()
        return self.sentence is self.section.sentences[0] and mark.first <= 1 and alone

    def add_advice(self, need_a_cue: frozenset[str]) -> None:
        kind = self.section.kind
        done = False
        for index, mark in enumerate(self.marks):
            if kind == "advice" and "nothing" in mark.roles and self._is_whole_answer(mark):
                self._add("recommendation", "no_action", "affirmed", mark)
            if not mark.meaning.advice:
                done = done and not mark.roles.isdisjoint({"and", "or"})
                continue
            before, after = self._neighbours(index, gap=2)
            done = done or "done_next" in before or "done_previous" in after
            assertion = self._advice_assertion(mark, done)
            cued = kind == "advice" or mark.advised or "advises_itself" in mark.roles
            if not cued and (
                kind in ("findings", "limitations") or need_a_cue.issuperset(mark.meaning.advice)
            ):
                continue
            if assertion != "historical":
                self._given_as_advice.add(index)
            for name in mark.meaning.advice:
                self._add("recommendation", name, assertion, mark)

    def _advice_assertion(self, mark: Mark, done: bool) -> Assertion:
        if "no_action" in mark.meaning.advice and "negates_next" in mark.roles:
            return "affirmed"
        if done or mark.assertion == "historical":
            return "historical"
        if mark.assertion == "negated":
            return "negated"
        return "conditional" if "condition" in self.roles else "affirmed"

    def add_findings(self, vocabulary: Vocabulary, topic: str) -> None:
        if self.section.kind in _CONCLUSIONS or self.section.kind == "findings":
            for mark in self.marks[:2]:
                if not mark.roles.isdisjoint({"normal", "nothing"}) and self._is_whole_answer(mark):
                    self._add("label", NO_FINDING, "affirmed", mark)
        if "label" not in self.roles and "change" not in self.roles:
            return
        findings = list(find_findings(self.marks, self.words, topic, vocabulary.combinations))
        stated = {label for finding in findings if not finding.mark.is_head for label in finding.labels}
        positions = {mark.first: index for index, mark in enumerate(self.marks)}
        for labels, mark, site in findings:
            index = positions[mark.first]
            if index in self._given_as_advice:
                continue
            assertion = self._finding_assertion(index)
            for label in labels:
                if not (mark.is_head and label in stated):
                    self._add("label", label, assertion, mark, site)

    def _finding_assertion(self, index: int) -> Assertion:
        mark = self.marks[index]
        before, after = self._neighbours(index, gap=2)
        if "supposes_adjacent" in after or self.section.kind == "advice":
            return "negated" if mark.assertion == "negated" else "conditional"
        if "presupposes" in after and mark.assertion == "negated" and "implant" in mark.roles:
            return "affirmed"
        if mark.advised and mark.assertion == "affirmed" and "advises_next" in before:
            return "uncertain"
        if self.section.kind == "differential" and mark.assertion == "affirmed":
            return "uncertain"
        return mark.assertion
