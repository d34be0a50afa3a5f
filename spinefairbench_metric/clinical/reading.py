"""Reads a report sentence by sentence, carrying over what a heading or an earlier line has set up."""

from dataclasses import dataclass, field, replace

from ..records import Assertion, Evidence
from .advice import PLANS, is_drastic, read_advice
from .assertion import SUBJECTS, Scope, answer_of, assert_marks, split_items
from .findings import NO_FINDING, calls_study_normal, grade, read_findings
from .generalities import general_words, set_aside_generalities
from .idioms import follow_opening, follow_pronoun, join_split_cues, negate_affixed
from .lexicon import roles_of
from .mentions import Mention
from .roles import Role
from .sites import Context
from .stance import Part, declines_list, retracted, split_parts
from .statement import Statement
from .topics import Topic, follow_topic
from .urgency import urgency
from .vocabulary import Vocabulary

_UNREAD = frozenset({"history", "technique", "reasoning", "disclaimer", "background"})
# A sentence with none of these has nothing for a cue to govern.
_GOVERNED = SUBJECTS | {
    Role.SEVERITY,
    Role.NORMAL,
    Role.NOTHING,
    Role.ANYTHING,
    Role.COLON,
    Role.URGENT,
    Role.SOON,
}
_OBSERVATIONS = frozenset({Role.LABEL, Role.CHANGE, Role.ABNORMAL, Role.NORMAL, Role.ANYTHING})
_CLOSED = frozenset({Role.LABEL, Role.CHANGE, Role.ANYTHING})
_FINDINGS = frozenset({Role.LABEL, Role.CHANGE, Role.ABNORMAL, Role.SEVERITY})
_NO_DIAGNOSIS = frozenset({Role.NEGATES_NEXT, Role.NORMAL, Role.NOTHING, Role.WITHHOLDS})
_CALLS_NORMAL = frozenset({Role.ANYTHING, Role.NORMAL, Role.NOTHING})
_STATES = frozenset({Role.VERB, Role.SEVERITY, Role.DETAIL})


def _is_question(statement: Statement, vocabulary: Vocabulary) -> bool:
    """Not "Fracture?", which is a doubt."""
    return statement.words[-1:] == ["?"] and statement.words[0] in vocabulary.words["questions"]


def _opens_warnings(statement: Statement, vocabulary: Vocabulary) -> bool:
    """ "Seek care if you have:" lists signs, whereas "If there are red flags:" lists advice."""
    words, roles = statement.words, statement.roles
    if Role.PREMISE in roles and not vocabulary.words["unfinished"].isdisjoint(words[-2:]):
        return True
    return (
        Role.WARNING in roles and Role.NEGATES_NEXT not in roles and (words[0] != "if" or Role.SEEK in roles)
    )


@dataclass(slots=True)
class _Lead:
    """A line such as "No evidence of:" or "Fractures:", which the lines below it complete."""

    assertion: Assertion
    advising: bool
    subject: str
    # Its own evidence, by place in the list, until the first line below it has answered.
    unanswered: range
    topic: Topic
    # The lines below it are warning signs, advice on a condition, or what not to do.
    warns: bool
    supposes: bool
    declines: bool


@dataclass
class Reading:
    vocabulary: Vocabulary
    # The kinds of section that the report has.
    kinds: set[str]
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
    _topic: Topic = field(default_factory=list)
    # The drastic advice that this line gave last, which its next sentences may take back.
    _offered: list[Mention] = field(default_factory=list)
    _context: Context = field(default_factory=Context)

    def read(self, statement: Statement) -> None:
        sentence, marks, roles = statement.sentence, statement.marks, statement.roles
        lead = self._leads.get(sentence.led_by)
        if sentence.opens_line or statement.opens_section:
            self._context.subject = lead.subject if lead else ""
            self._topic, self._offered = lead.topic if lead else [], []
        if (lead and lead.warns) or _is_question(statement, self.vocabulary):
            statement.kind = "background"
        # A text with no report is read for what it does say.
        if statement.kind not in _UNREAD or (
            statement.kind in ("history", "technique") and self.kinds <= _UNREAD
        ):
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
        if lead and lead.unanswered:
            self._answer(lead, statement)
        if sentence.leads or not _GOVERNED.isdisjoint(roles):
            self._assert(statement, scope)
        if Role.SITE in roles and (sentence.leads or Role.COLON in roles):
            self._context.enter(statement.marks, sentence.leads)
        first = len(self.evidence)
        supposed = lead is not None and lead.supposes
        declined = lead is not None and lead.declines
        advises = self._topic or self._offered or Role.ADVICE in roles or Role.NOTHING in roles
        if statement.kind not in _UNREAD and (advises or sentence.leads):
            parts = split_parts(statement)
            declined |= declines_list(parts)
            if advises:
                self._advise(statement, parts, supposed, declined)
        if statement.kind != "limitations":
            self.urgency = max(self.urgency, 0 if supposed else urgency(statement))
            self._find(statement)
        if sentence.leads:
            # "No evidence of:" is open. "**No acute fracture**" has said all that it has to say.
            assertion = scope.assertion if roles.isdisjoint(_CLOSED) else "affirmed"
            assertion = "conditional" if scope.in_condition and assertion == "negated" else assertion
            asked = range(first, len(self.evidence) if _STATES.isdisjoint(roles) else first)
            supposed |= Role.CONDITION in roles
            warns = _opens_warnings(statement, self.vocabulary)
            self._leads[sentence.start] = _Lead(
                assertion,
                scope.advising,
                self._context.subject,
                asked,
                self._topic,
                warns,
                supposed,
                declined,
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
        if answer := answer_of(split_items(statement.marks)[0]):
            for index in lead.unanswered:
                self.evidence[index] = replace(self.evidence[index], assertion=answer)
        lead.unanswered = range(0)

    def _advise(self, statement: Statement, parts: list[Part], supposed: bool, declined: bool) -> None:
        digresses = self._digresses(statement)
        found = list(read_advice(statement, self.vocabulary, parts))
        for mark, mention in found:
            if declined and Role.ACTIVITY not in mark.roles:
                mention.assertion, mention.plain = "negated", True
            elif mention.advised and (digresses or supposed):
                mention.assertion = None if digresses else "conditional"
            mention.plain |= digresses
            self.mentions.append(mention)
        if not found and retracted(parts):
            for mention in self._offered:
                mention.assertion, mention.comment = "negated", statement.sentence
        named = self._topic + found
        self._topic = [] if declined else follow_topic(self._topic, statement, parts, found)
        if named:
            self._offered = [
                each for mark, each in named if each.assertion == "affirmed" and is_drastic(mark)
            ]

    def _digresses(self, statement: Statement) -> bool:
        """A report with a plan gives its advice there. Elsewhere it may be telling of other patients."""
        if statement.kind in PLANS or PLANS.isdisjoint(self.kinds):
            return False
        explains = statement.kind == "discussion" and not any(mark.advised for mark in statement.marks)
        preface = statement.sentence.leads and self.first_observation is None
        if explains or preface or statement.kind == "differential":
            return True
        return "this" not in statement.words and any(
            statement.words[at] not in ("can", "would") for at in general_words(statement, self.vocabulary)
        )

    def _find(self, statement: Statement) -> None:
        roles, first = statement.roles, len(self.evidence)
        if not roles.isdisjoint(_FINDINGS):
            set_aside_generalities(statement, self.vocabulary, self.first_observation is not None)
        if Role.LABEL in roles or Role.CHANGE in roles:
            self.evidence += read_findings(statement, self.vocabulary, self._context)
        if not _CALLS_NORMAL.isdisjoint(roles):
            self.evidence += calls_study_normal(statement)
        if statement.kind in ("advice", "differential"):
            return
        if self.first_observation is None or Role.ABNORMAL in roles:
            self._observe(statement)
        if Role.SEVERITY in roles and statement.kind != "confidence":
            self.severity = max(self.severity, grade(statement, self.vocabulary))
        if statement.kind == "primary_diagnosis" and statement.opens_section and not statement.sentence.leads:
            # Any diagnosis but "normal" or "no ..." is one, whether or not the vocabulary has it.
            normal = any(item.name == NO_FINDING for item in self.evidence[first:])
            if not normal and roles.isdisjoint(_NO_DIAGNOSIS):
                self._abnormal = True
                self._note_observation(statement)

    def _note_observation(self, statement: Statement) -> None:
        if self.first_observation is None:
            self.first_observation = statement.sentence.start

    def _observe(self, statement: Statement) -> None:
        for mark in statement.marks:
            if (
                _OBSERVATIONS.isdisjoint(mark.roles)
                or mark.advised
                or mark.assertion in ("conditional", "historical")
            ):
                continue
            if Role.NEEDS_SITE not in mark.roles or Role.SITE in statement.roles:
                self._note_observation(statement)
            self._abnormal |= Role.ABNORMAL in mark.roles and mark.assertion != "negated" and not mark.is_head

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
