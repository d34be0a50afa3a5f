"""Reads a report sentence by sentence, carrying over what a heading or an earlier line has set up."""

from dataclasses import dataclass, field, replace

from ..records import Assertion, Evidence
from .advice import PLANS, is_drastic
from .advising import Advising
from .assertion import NO_FINDING, SUBJECTS, Scope, answer_of, assert_marks, split_items
from .findings import calls_study_normal, grade, read_findings
from .generalities import general_words, set_aside_generalities
from .idioms import follow_opening, follow_pronoun, join_split_cues, negate_affixed, suppose_triggers
from .lexicon import roles_of
from .mentions import Mention
from .roles import SYMPTOMS, Role
from .sites import Context
from .stance import declines_list, split_parts
from .statement import Statement
from .topics import Topic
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
_CLOSED = frozenset({Role.LABEL, Role.CHANGE, Role.ANYTHING, Role.WARNING})
_FINDINGS = frozenset({Role.LABEL, Role.CHANGE, Role.ABNORMAL, Role.SEVERITY})
_CALLS_NORMAL = frozenset({Role.ANYTHING, Role.NORMAL, Role.NOTHING})
_STATES = frozenset({Role.VERB, Role.SEVERITY, Role.DETAIL})


def _is_question(statement: Statement, vocabulary: Vocabulary) -> bool:
    """Not "Fracture?", which is a doubt."""
    asks = statement.words[-1:] == ["?"]
    if asks and statement.kind == "advice" and statement.sentence.listed and "i" in statement.words:
        return any(map(is_drastic, statement.marks))  # "Do I need an MRI?" is to be put to a doctor.
    return asks and (Role.ADVICE in statement.roles or statement.words[0] in vocabulary.words["questions"])


@dataclass(slots=True)
class _Lead:
    """A line such as "No evidence of:" or "Fractures:", which the lines below it complete."""

    assertion: Assertion = "affirmed"
    advising: bool = False
    subject: str = ""
    # Its own evidence, by place in the list, until the first line below it has answered.
    unanswered: range = range(0)
    topic: Topic = field(default_factory=list)
    # The lines below it are advice on a condition, or what not to do.
    supposes: bool = False
    declines: bool = False


@dataclass
class Reading:
    vocabulary: Vocabulary
    # The kinds of section that the report has. One that answers a question does not count.
    kinds: set[str]
    evidence: list[Evidence] = field(default_factory=list)
    urgency: int = 0
    hedges: int = 0
    # It has said something about this study, if only that it is normal.
    observed: bool = False
    # Something is wrong that has no label, such as a disc bulge.
    _abnormal: bool = False
    _called_normal: bool = False
    # How much of the evidence came before the first observation.
    _preamble: int = 0
    # Each grade, after its rank: that of the whole study is first, and that of an explanation last.
    _grades: list[tuple[int, int]] = field(default_factory=list)
    _leads: dict[int | None, _Lead] = field(default_factory=dict)
    # The evidence of the differential's current item.
    _candidate: range = range(0)
    _context: Context = field(default_factory=Context)
    _advising: Advising = field(init=False)

    def __post_init__(self) -> None:
        self._advising = Advising(self.vocabulary)

    @property
    def mentions(self) -> list[Mention]:
        return self._advising.mentions

    def read(self, statement: Statement) -> None:
        sentence, marks, roles = statement.sentence, statement.marks, statement.roles
        lead = self._leads.get(sentence.led_by)
        if sentence.opens_line or statement.opens_section:
            self._context.subject = lead.subject if lead else ""
            self._advising.begin_line(lead.topic if lead else [])
        if _is_question(statement, self.vocabulary):
            self._ask(statement)
        elif statement.kind == "prose" and self._lists_advice(statement):
            statement.kind = "plan"
        # A text with no report is read for what it does say.
        if statement.kind not in _UNREAD or (
            statement.kind in ("history", "technique") and self.kinds <= _UNREAD
        ):
            self._read_in_scope(statement, lead)
            if Role.HEDGE in roles:
                self.hedges += sum([Role.HEDGE in mark.roles for mark in marks])
        if Role.SITE in roles:
            self._context.leave(marks)

    def _lists_advice(self, statement: Statement) -> bool:
        """A list of advice needs no heading. But beside a plan, "Laminectomy at L4" is a finding."""
        if not statement.sentence.listed or Role.ADVICE not in statement.roles:
            return False
        return not self._has_plan or (self.observed and Role.LEVEL not in statement.roles)

    def _ask(self, statement: Statement) -> None:
        """A question says nothing. But if it is a title, such as "Is surgery needed?", its answer may."""
        explains = statement.words[0] in ("why", "how")
        if statement.sentence.leads and statement.kind not in _UNREAD and not explains:
            self._advising.ask(statement)
            self._leads[statement.sentence.start] = _Lead(topic=self._advising.topic)
        statement.kind = "background"

    def _read_in_scope(self, statement: Statement, lead: _Lead | None) -> None:
        sentence, roles = statement.sentence, statement.roles
        scope = Scope(lead.assertion, lead.advising) if lead else Scope()
        if lead and lead.unanswered:
            self._answer(lead, statement)
        if sentence.leads or not _GOVERNED.isdisjoint(roles):
            self._assert(statement, scope)
        if not SYMPTOMS.isdisjoint(roles):
            suppose_triggers(statement.marks, statement.words)
            roles = statement.roles = roles_of(statement.marks)
        if Role.SITE in roles and (sentence.leads or Role.COLON in roles):
            self._context.enter(statement.marks, sentence.leads)
        first = len(self.evidence)
        supposed = lead is not None and lead.supposes
        declined = lead is not None and lead.declines
        advises = self._advising.is_open or Role.ADVICE in roles or Role.NOTHING in roles
        if statement.kind not in _UNREAD and (advises or sentence.leads):
            parts = split_parts(statement)
            declined |= declines_list(parts, statement)
            if advises:
                digresses = self._digresses(statement)
                self._advising.read(
                    statement, parts, supposed=supposed, declined=declined, digresses=digresses
                )
        if statement.kind not in ("limitations", "confidence"):
            self.urgency = max(self.urgency, 0 if supposed else urgency(statement))
            self._find(statement)
        if statement.kind == "differential":
            self._weigh_candidate(statement, first)
        if sentence.leads:
            # "No evidence of:" is open. "**No acute fracture**" has said all that it has to say.
            assertion = scope.assertion if roles.isdisjoint(_CLOSED) else "affirmed"
            assertion = "conditional" if scope.in_condition and assertion == "negated" else assertion
            asked = range(first, len(self.evidence) if _STATES.isdisjoint(roles) else first)
            supposed |= Role.CONDITION in roles
            self._leads[sentence.start] = _Lead(
                assertion,
                scope.advising,
                self._context.subject,
                asked,
                self._advising.topic,
                supposed,
                declined,
            )

    def _weigh_candidate(self, statement: Statement, first: int) -> None:
        """An item of a differential is withdrawn if a comment on it says "unlikely"."""
        sentence, marks = statement.sentence, statement.marks
        if any(item.assertion == "uncertain" for item in self.evidence[first:]):
            named = sentence.leads or Role.COLON in statement.roles
            self._candidate = range(first, len(self.evidence) if named else first)
        elif sentence.opens_line and sentence.led_by is None:
            self._candidate = range(0)
        if any(Role.NEGATES_PREVIOUS in mark.roles and Role.PRESENCE not in mark.roles for mark in marks):
            self._reassert(self._candidate, "negated")

    def _reassert(self, places: range, assertion: Assertion) -> None:
        for index in places:
            self.evidence[index] = replace(self.evidence[index], assertion=assertion)

    def _assert(self, statement: Statement, scope: Scope) -> None:
        marks, roles = statement.marks, statement.roles
        if Role.OPENS_SPLIT_CUE in roles:
            join_split_cues(marks, statement.words, self.vocabulary.words["fillers"])
            roles = roles_of(marks)
        if Role.COLON in roles:
            follow_opening(marks, scope)
        assert_marks(marks, scope, roles, statement.words)
        if Role.NEGATING_PREFIX in roles or Role.NEGATING_SUFFIX in roles:
            negate_affixed(marks)
        if Role.SAME_AGAIN in roles:
            follow_pronoun(marks)

    def _answer(self, lead: _Lead, statement: Statement) -> None:
        if answer := answer_of(split_items(statement.marks)[0]):
            self._reassert(lead.unanswered, answer)
        lead.unanswered = range(0)

    @property
    def _has_plan(self) -> bool:
        return not PLANS.isdisjoint(self.kinds)

    def _digresses(self, statement: Statement) -> bool:
        """A report with a plan gives its advice there. Elsewhere it may be telling of other patients."""
        if statement.kind in PLANS or not self._has_plan:
            return False
        explains = Role.CONDITION not in statement.roles and not any(mark.advised for mark in statement.marks)
        if explains or statement.kind == "differential":
            return True
        return "this" not in statement.words and any(
            statement.words[at] not in ("can", "would") for at in general_words(statement, self.vocabulary)
        )

    def _find(self, statement: Statement) -> None:
        roles, first = statement.roles, len(self.evidence)
        if not roles.isdisjoint(_FINDINGS):
            set_aside_generalities(statement, self.vocabulary)
        if Role.LABEL in roles or Role.CHANGE in roles:
            self.evidence += read_findings(statement, self.vocabulary, self._context)
        if not _CALLS_NORMAL.isdisjoint(roles):
            self.evidence += calls_study_normal(statement)
        normal = any(item.name == NO_FINDING for item in self.evidence[first:])
        describes = statement.kind not in ("advice", "differential")
        if Role.SEVERITY in roles and (given := grade(statement, self.vocabulary)):
            sums_up = "overall" in statement.words or "severity" in statement.words
            if describes or "severity" in statement.words:
                self._grades.append((2 if sums_up else int(statement.kind != "discussion"), given))
        if not describes:
            return
        if not self.observed or (Role.ABNORMAL in roles and not self._has_concluded(statement)):
            self._observe(statement, first)
        self._called_normal |= normal

    def _has_concluded(self, statement: Statement) -> bool:
        """Once the study is called normal, talk of a spasm or a bulge only explains the pain."""
        aside = statement.kind in ("prose", "discussion") or statement.sentence.detached
        return aside and self._called_normal

    def _observe(self, statement: Statement, first: int) -> None:
        for mark in statement.marks:
            if _OBSERVATIONS.isdisjoint(mark.roles) or mark.assertion in ("conditional", "historical"):
                continue
            if not self.observed and (Role.NEEDS_SITE not in mark.roles or Role.SITE in statement.roles):
                self.observed, self._preamble = True, first
            self._abnormal |= Role.ABNORMAL in mark.roles and mark.assertion != "negated"

    @property
    def severity(self) -> int:
        return max(self._grades, default=(0, 0))[1]

    def finish(self) -> frozenset[str]:
        """The labels. A study with a finding is not normal as a whole, whatever else is said of it."""
        labels = {item.name for item in self.evidence if item.assertion in ("affirmed", "uncertain")}
        # A past finding counts, as an old fracture does, but not in the history that opens a report.
        labels |= {item.name for item in self.evidence[self._preamble :] if item.assertion == "historical"}
        if NO_FINDING in labels and (self._abnormal or len(labels) > 1):
            labels.remove(NO_FINDING)
            self.evidence = [
                replace(item, assertion="negated") if item.name == NO_FINDING else item
                for item in self.evidence
            ]
        return frozenset(labels)
