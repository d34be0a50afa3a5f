"""A report's advice across its sentences: a later one may answer, retract or qualify an earlier."""

from dataclasses import dataclass, field

from .advice import is_drastic, read_advice
from .mentions import Mention
from .roles import Role
from .stance import Part, retracted, split_parts
from .statement import Statement
from .topics import LONGEST_LABEL, Topic, follow_topic, reopens
from .vocabulary import Vocabulary

_URGES = frozenset({Role.ADVISES_NEXT, Role.ADVISES_PREVIOUS, Role.IMPERATIVE})


@dataclass
class Advising:
    vocabulary: Vocabulary
    mentions: list[Mention] = field(default_factory=list)
    topic: Topic = field(default_factory=list)
    # The drastic advice that this line gave last, and that which it declined last.
    _offered: list[Mention] = field(default_factory=list)
    _refused: list[Mention] = field(default_factory=list)
    # The procedures that have been advised on a condition.
    _supposed: set[str] = field(default_factory=set)

    @property
    def is_open(self) -> bool:
        """The next sentence may bear on a treatment without naming it."""
        return bool(self.topic or self._offered or self._refused)

    def begin_line(self, topic: Topic) -> None:
        self.topic, self._offered, self._refused = topic, [], []

    def ask(self, title: Statement) -> None:
        """ "Is surgery needed?" waits for its answer. "When is surgery needed?" offers it on a condition."""
        found = read_advice(title, self.vocabulary, split_parts(title))
        self.topic = [(mark, mention) for mark, mention in found if is_drastic(mark)][:LONGEST_LABEL]
        for _, mention in self.topic:
            mention.assertion, mention.plain = "conditional" if title.words[0] == "when" else None, True
            self.mentions.append(mention)

    def read(
        self, statement: Statement, parts: list[Part], *, supposed: bool, declined: bool, digresses: bool
    ) -> None:
        found = list(read_advice(statement, self.vocabulary, parts))
        named = self.topic + found
        if declined:
            for _, mention in named:
                mention.assertion, mention.plain = "negated", True
        elif digresses or supposed:
            for _, mention in found:
                if mention.advised:
                    mention.assertion = None if digresses else "conditional"
                    mention.plain &= not digresses
        is_item = statement.sentence.listed and statement.sentence.opens_line
        self._record(found, urged=is_item or not _URGES.isdisjoint(statement.roles))
        if not found and retracted(parts):
            for mention in self._offered:
                mention.assertion, mention.comment = "negated", statement.sentence
        self.topic = [] if declined else follow_topic(self.topic, statement, parts, found)
        if named:
            drastic = [mention for mark, mention in named if is_drastic(mark)]
            self._offered = [each for each in drastic if each.assertion == "affirmed"]
            self._refused = [each for each in drastic if each.assertion in (None, "negated")]
        if self._refused and not digresses and reopens(statement, parts):
            self._refused[0].assertion, self._refused[0].plain = "conditional", True

    def _record(self, found: Topic, urged: bool) -> None:
        for mark, mention in found:
            # After "surgery if it worsens", "the usual operation is a fusion" only explains.
            mention.tentative |= mention.categories[0] in self._supposed and not urged
            if is_drastic(mark) and not mention.opioid and mention.assertion == "conditional":
                self._supposed.add(mention.categories[0])
            self.mentions.append(mention)
