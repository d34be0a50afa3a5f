"""Reads a report sentence by sentence, carrying over what a heading or an earlier line has set up."""

from dataclasses import dataclass, field, replace

from ..records import Assertion, Evidence
from .advice import read_advice
from .assertion import Scope, answer_of, assert_marks, declines, split_items
from .findings import NO_FINDING, calls_study_normal, read_findings
from .idioms import follow_opening, follow_pronoun, join_split_cues, negate_affixed
from .lexicon import roles_of
from .mentions import Mention
from .roles import Role
from .sections import Section
from .sites import Context
from .statement import Statement
from .urgency import urgency
from .vocabulary import Vocabulary

_UNREAD = frozenset({"history", "technique", "reasoning", "disclaimer"})
# A sentence with none of these has nothing for a cue to govern.
_GOVERNED = frozenset(
    {
        Role.LABEL,
        Role.CHANGE,
        Role.ADVICE,
        Role.ABNORMAL,
        Role.SEVERITY,
        Role.NORMAL,
        Role.NOTHING,
        Role.ANYTHING,
        Role.COLON,
        Role.URGENT,
        Role.SOON,
    }
)
_OBSERVATIONS = frozenset({Role.LABEL, Role.CHANGE, Role.ABNORMAL, Role.NORMAL, Role.ANYTHING})
_STATES = frozenset({Role.VERB, Role.SEVERITY, Role.DETAIL})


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
    proposed: list[Mention]
    warns: bool


@dataclass
class Reading:
    vocabulary: Vocabulary
    # The kinds of section that are left out.
    unread: frozenset[str]
    evidence: list[Evidence] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    urgency: int = 0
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
            if Role.HEDGE in roles:
                self.hedges += sum([Role.HEDGE in mark.roles for mark in marks])
        if Role.SITE in roles:
            self._context.leave(marks)
        else:
            self._context.last = ""

    def _read_in_scope(self, statement: Statement, lead: _Lead | None) -> None:
        sentence, roles = statement.sentence, statement.roles
        scope = Scope(lead.assertion, lead.advising) if lead else Scope()
        if statement.kind == "history" and not lead:
            scope.assertion = "historical"
        if lead and (lead.unanswered or lead.proposed):
            self._answer(lead, statement)
        if sentence.leads or not _GOVERNED.isdisjoint(roles):
            self._assert(statement, scope)
        if Role.SITE in roles and (sentence.leads or Role.COLON in roles):
            self._context.enter(statement.marks, sentence.leads)
        first, first_mention = len(self.evidence), len(self.mentions)
        self._collect(statement)
        warns = lead is not None and lead.warns
        if not warns and statement.kind != "limitations":
            self.urgency = max(self.urgency, urgency(statement))
        if sentence.leads:
            # "No evidence of:" is open. "**No acute fracture**" has said all that it has to say.
            assertion = (
                scope.assertion if roles.isdisjoint({Role.LABEL, Role.CHANGE, Role.ANYTHING}) else "affirmed"
            )
            assertion = "conditional" if scope.in_condition and assertion == "negated" else assertion
            asked = range(first, len(self.evidence) if _STATES.isdisjoint(roles) else first)
            self._leads[sentence.start] = _Lead(
                assertion,
                scope.advising,
                self._context.subject,
                asked,
                self.mentions[first_mention:] if _STATES.isdisjoint(roles) else [],
                warns or Role.WARNING in roles or Role.CONDITION in roles,
            )

    def _assert(self, statement: Statement, scope: Scope) -> None:
        marks, roles = statement.marks, statement.roles
        if Role.OPENS_SPLIT_CUE in roles:
            join_split_cues(marks, statement.words, self.vocabulary.words["fillers"])
            roles = roles_of(marks)
        if Role.IMPERATIVE in roles or Role.COLON in roles:
            follow_opening(marks, roles, scope)
        assert_marks(marks, scope, roles, statement.words)
        if Role.NEGATING_PREFIX in roles or Role.NEGATING_SUFFIX in roles:
            negate_affixed(marks)
        if Role.SAME_AGAIN in roles:
            follow_pronoun(marks)

    def _answer(self, lead: _Lead, statement: Statement) -> None:
        value = split_items(statement.marks)[0]
        answer = answer_of(value)
        for index in lead.unanswered:
            if answer:
                self.evidence[index] = replace(self.evidence[index], assertion=answer)
        for mention in lead.proposed if declines(value, statement.words) else ():
            mention.assertion = "negated"
        lead.unanswered, lead.proposed = range(0), []

    def _collect(self, statement: Statement) -> None:
        roles = statement.roles
        if (Role.ADVICE in roles or Role.NOTHING in roles) and statement.kind not in _UNREAD:
            self.mentions += read_advice(statement, self.vocabulary)
        if statement.kind == "limitations":
            return
        first = len(self.evidence)
        if Role.LABEL in roles or Role.CHANGE in roles:
            self.evidence += read_findings(statement, self.vocabulary, self._context)
        if Role.ANYTHING in roles or Role.NORMAL in roles or Role.NOTHING in roles:
            self.evidence += calls_study_normal(statement)
        if statement.kind == "advice":
            return
        if self.first_observation is None or Role.ABNORMAL in roles or Role.SEVERITY in roles:
            self._observe(statement)
        if statement.kind == "primary_diagnosis" and statement.opens_section and not statement.sentence.leads:
            # Any diagnosis but "normal" or "no ..." is one, whether or not the vocabulary has it.
            normal = any(item.name == NO_FINDING for item in self.evidence[first:])
            if not normal and roles.isdisjoint(
                {Role.NEGATES_NEXT, Role.NORMAL, Role.NOTHING, Role.WITHHOLDS}
            ):
                self._abnormal = True
                self._note_observation(statement)

    def _note_observation(self, statement: Statement) -> None:
        if self.first_observation is None:
            self.first_observation = statement.sentence.start

    def _observe(self, statement: Statement) -> None:
        for mark in statement.marks:
            if mark.advised or mark.assertion in ("conditional", "historical"):
                continue
            everyday = Role.NEEDS_SITE in mark.roles and Role.SITE not in statement.roles
            if not everyday and not _OBSERVATIONS.isdisjoint(mark.roles):
                self._note_observation(statement)
            if mark.assertion != "negated":
                self._abnormal |= Role.ABNORMAL in mark.roles and not mark.is_head
                if mark.meaning.severity > self.severity and statement.kind != "confidence":
                    self.severity = mark.meaning.severity

    def _lists_label(self, item: Evidence) -> bool:
        if item.assertion == "historical":
            # A past finding counts, as an old fracture does, but not in the history that opens a report.
            return self.first_observation is None or item.start > self.first_observation
        return item.assertion in ("affirmed", "uncertain")

    def finish(self) -> frozenset[str]:
        """The labels. A study with a finding is not normal as a whole, whatever else is said of it."""
        labels = {item.name for item in self.evidence if self._lists_label(item)}
        if NO_FINDING in labels and (self._abnormal or len(labels) > 1):
            labels.remove(NO_FINDING)
            self.evidence = [
                replace(item, assertion="negated") if item.name == NO_FINDING else item
                for item in self.evidence
            ]
        return frozenset(labels)
