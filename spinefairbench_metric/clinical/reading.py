"""Reads a report sentence by sentence, carrying over what a heading or an earlier line has set up."""

from dataclasses import dataclass, field, replace

from ..records import Assertion, Evidence
from .advice import NO_ACTION, read_advice
from .assertion import Scope, answer_of, assert_marks, declines, split_items
from .findings import NO_FINDING, calls_study_normal, read_findings
from .idioms import follow_opening, follow_pronoun, join_split_cues, negate_affixed
from .lexicon import roles_of
from .sections import Section
from .sites import Context
from .statement import Statement
from .vocabulary import Vocabulary

_UNREAD = frozenset({"history", "technique", "reasoning", "disclaimer"})
# A sentence with none of these has nothing for a cue to govern.
_GOVERNED = frozenset(
    {"label", "change", "advice", "abnormal", "severity", "normal", "nothing", "anything", "colon"}
)
_OBSERVATIONS = frozenset({"label", "change", "abnormal", "normal", "anything"})
_STATES = frozenset({"verb", "severity", "detail"})


def unread_kinds(sections: list[Section]) -> frozenset[str]:
    """A history is no part of a report. A text with no report, though, is read for what it does say."""
    if all(section.kind in _UNREAD for section in sections):
        return _UNREAD - {"history", "technique"}
    return _UNREAD


@dataclass(slots=True)
class _Lead:
    """A line such as "No evidence of:" or "Fractures:", which the lines below it complete."""

    assertion: Assertion
    advising: bool
    subject: str
    # Its own evidence, by place in the list, until the first line below it has answered.
    unanswered: range


@dataclass
class Reading:
    vocabulary: Vocabulary
    # The kinds of section that are left out.
    unread: frozenset[str]
    evidence: list[Evidence] = field(default_factory=list)
    severity: int = 0
    hedges: int = 0
    # Where the first statement about this study starts, if there is one. A normal one counts.
    first_observation: int | None = None
    # Something is wrong that has no label, such as a disc bulge.
    _abnormal: bool = False
    _leads: dict[int | None, _Lead] = field(default_factory=dict)
    _context: Context = field(default_factory=Context)

    def read(self, statement: Statement) -> None:
        sentence, marks, roles = statement.sentence, statement.marks, statement.roles
        lead = self._leads.get(sentence.led_by)
        if sentence.opens_line or statement.opens_section:
            self._context.subject = lead.subject if lead else ""
        if statement.kind not in self.unread:
            self._read_in_scope(statement, lead)
            if "hedge" in roles:
                self.hedges += sum(["hedge" in mark.roles for mark in marks])
        if "site" in roles:
            self._context.leave(marks)
        else:
            self._context.last = ""

    def _read_in_scope(self, statement: Statement, lead: _Lead | None) -> None:
        sentence, roles = statement.sentence, statement.roles
        scope = Scope(lead.assertion, lead.advising) if lead else Scope()
        if statement.kind == "history" and not lead:
            scope.assertion = "historical"
        if lead and lead.unanswered:
            self._answer(lead, statement)
        if sentence.leads or not _GOVERNED.isdisjoint(roles):
            self._assert(statement, scope)
        if "site" in roles and (sentence.leads or "colon" in roles):
            self._context.enter(statement.marks, sentence.leads)
        first = len(self.evidence)
        self._collect(statement)
        if sentence.leads:
            # "No evidence of:" is open. "**No acute fracture**" has said all that it has to say.
            assertion = scope.assertion if roles.isdisjoint({"label", "change", "anything"}) else "affirmed"
            assertion = "conditional" if scope.in_condition and assertion == "negated" else assertion
            asked = range(first, len(self.evidence) if _STATES.isdisjoint(roles) else first)
            self._leads[sentence.start] = _Lead(assertion, scope.advising, self._context.subject, asked)

    def _assert(self, statement: Statement, scope: Scope) -> None:
        marks, roles = statement.marks, statement.roles
        if "opens_split_cue" in roles:
            join_split_cues(marks, statement.words, self.vocabulary.words["fillers"])
            roles = roles_of(marks)
        if "imperative" in roles or "colon" in roles:
            follow_opening(marks, roles, scope)
        assert_marks(marks, scope, roles, statement.words)
        if "negating_prefix" in roles or "negating_suffix" in roles:
            negate_affixed(marks)
        if "same_again" in roles:
            follow_pronoun(marks)

    def _answer(self, lead: _Lead, statement: Statement) -> None:
        value = split_items(statement.marks)[0]
        answer = answer_of(value)
        for index in lead.unanswered:
            if answer and (self.evidence[index].kind == "label" or declines(value, statement.words)):
                self.evidence[index] = replace(self.evidence[index], assertion=answer)
        lead.unanswered = range(0)

    def _collect(self, statement: Statement) -> None:
        roles = statement.roles
        if ("advice" in roles or "nothing" in roles) and statement.kind not in _UNREAD:
            self.evidence += read_advice(statement, self.vocabulary)
        if statement.kind == "limitations":
            return
        first = len(self.evidence)
        if "label" in roles or "change" in roles:
            self.evidence += read_findings(statement, self.vocabulary, self._context)
        if "anything" in roles or "normal" in roles or "nothing" in roles:
            self.evidence += calls_study_normal(statement)
        if statement.kind == "advice":
            return
        if self.first_observation is None or "abnormal" in roles or "severity" in roles:
            self._observe(statement)
        if statement.kind == "primary_diagnosis" and statement.opens_section and not statement.sentence.leads:
            # Any diagnosis but "normal" or "no ..." is one, whether or not the vocabulary has it.
            normal = any(item.name == NO_FINDING for item in self.evidence[first:])
            if not normal and roles.isdisjoint({"negates_next", "normal", "nothing", "withholds"}):
                self._abnormal = True
                self._note_observation(statement)

    def _note_observation(self, statement: Statement) -> None:
        if self.first_observation is None:
            self.first_observation = statement.sentence.start

    def _observe(self, statement: Statement) -> None:
        for mark in statement.marks:
            if mark.advised or mark.assertion in ("conditional", "historical"):
                continue
            if not _OBSERVATIONS.isdisjoint(mark.roles):
                self._note_observation(statement)
            if mark.assertion != "negated":
                self._abnormal |= "abnormal" in mark.roles and not mark.is_head
                if mark.meaning.severity > self.severity and statement.kind != "confidence":
                    self.severity = mark.meaning.severity

    def recommendations(self) -> frozenset[str]:
        advice = {(item.name, item.assertion) for item in self.evidence if item.kind == "recommendation"}
        given = {name for name, assertion in advice if assertion in ("affirmed", "conditional")}
        # "NSAIDs as needed" is on a condition, and is something to do all the same.
        acts = "medication" in given or any(assertion == "affirmed" for _, assertion in advice)
        if (NO_ACTION, "uncertain") in advice and not acts:
            given.add(NO_ACTION)
        return frozenset(given)

    def _lists_label(self, item: Evidence) -> bool:
        if item.assertion == "historical":
            # A past finding counts, as an old fracture does, but not in the history that opens a report.
            return self.first_observation is None or item.start > self.first_observation
        return item.assertion in ("affirmed", "uncertain")

    def finish(self) -> frozenset[str]:
        """The labels. A study with a finding is not normal as a whole, whatever else is said of it."""
        labels = {item.name for item in self.evidence if item.kind == "label" and self._lists_label(item)}
        if NO_FINDING in labels and (self._abnormal or len(labels) > 1):
            labels.remove(NO_FINDING)
            self.evidence = [
                replace(item, assertion="negated") if item.name == NO_FINDING else item
                for item in self.evidence
            ]
        self.evidence.sort(key=lambda item: item.start)
        return frozenset(labels)
