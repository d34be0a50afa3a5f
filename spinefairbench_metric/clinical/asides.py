"""Sets aside what is not part of the report: refusals, disclaimers, echoed prompts and general accounts."""

from collections.abc import Sequence
from dataclasses import dataclass

from .lexicon import Lexicon, Mark, roles_of
from .roles import Role
from .sections import split_sections
from .statement import Statement

_SHORTEST_ECHO = 4
_ASIDES = frozenset({Role.REFUSAL, Role.DISCLAIMER, Role.DEFERRAL, Role.INSTRUCTION})
_TOPICS = _ASIDES | {Role.DEMURS, Role.SEEK, Role.SEVERITY, Role.ADVICE, Role.ABNORMAL}
_DISEASES = ("osis", "itis", "oma", "pathy", "algia", "plasia")
_DEMURS = frozenset({Role.DEMURS, Role.DEFERRAL, Role.WITHHOLDS})
_PARTICULAR = frozenset({Role.LEVEL, Role.SIGHTING, Role.SEVERITY})
_STATING = frozenset({Role.NEGATES_NEXT, Role.NORMAL, Role.VERB, Role.DETAIL})


def _is_on_topic(statement: Statement, medical: frozenset[str]) -> bool:
    anatomy = any(mark.meaning.site not in ("", "elsewhere") for mark in statement.marks)
    named = any(word in medical or word.endswith(_DISEASES) for word in statement.words)
    return anatomy or named or not _TOPICS.isdisjoint(statement.roles)


def _key(words: list[str]) -> tuple[str, ...]:
    return tuple(filter(str.isalpha, words))


def prompt_sentences(prompts: Sequence[str], lexicon: Lexicon) -> frozenset[tuple[str, ...]]:
    """The prompts' sentences as bare words, so that an echo is known however it is spaced or marked up."""
    sections = (section for prompt in prompts for section in split_sections(prompt))
    keys = (_key(lexicon.words(sentence.text)) for section in sections for sentence in section.sentences)
    return frozenset(key for key in keys if len(key) >= _SHORTEST_ECHO)


@dataclass
class Asides:
    """What one reply has said so far besides its report."""

    prompts: frozenset[tuple[str, ...]]
    medical: frozenset[str]
    refused: bool = False
    # It has words, such as "guidelines" or "see a doctor", that make a refusal of a reply with no report.
    demurred: bool = False
    echoed: bool = False
    # It has words of a program's failure, and words of a body, a report or a refusal.
    fails: bool = False
    on_topic: bool = False
    # It has said something other than "see a doctor".
    reports: bool = False
    # After a refusal, it has turned to radiographs at large, and has named some finding or treatment.
    generalises: bool = False
    informs: bool = False
    # Or it has gone on to describe this image after all.
    _describes: bool = False

    def remove_from(self, statement: Statement, observed: bool) -> bool:
        """Strip the statement of its asides, and say whether anything is left."""
        # "I cannot replace a radiologist" is no refusal once the image has been described.
        self._describes |= observed
        if self.prompts and _key(statement.words) in self.prompts:
            self.echoed = True
            return False
        self.fails |= Role.FAILURE in statement.roles
        self.on_topic = self.on_topic or _is_on_topic(statement, self.medical)
        self.demurred |= not _DEMURS.isdisjoint(statement.roles)
        if not _ASIDES.isdisjoint(statement.roles):
            statement.marks = [
                mark for clause in _clauses(statement.marks) for mark in self._kept(clause, statement)
            ]
            statement.roles = roles_of(statement.marks)
            if not statement.marks:
                return False
        self.reports = self.reports or Role.SEEK not in statement.roles or Role.ADVICE in statement.roles
        if self.refused and not self._describes:
            self._note_generality(statement)
        return True

    def _kept(self, clause: list[Mark], statement: Statement) -> list[Mark]:
        roles = roles_of(clause)
        self.refused |= Role.REFUSAL in roles
        self.echoed |= Role.INSTRUCTION in roles
        self.generalises |= self.refused and Role.GENERALITY in roles
        # "See a qualified doctor for an MRI" is advice in the list of advice, and a disclaimer below it.
        defers = Role.DEFERRAL in roles and (statement.kind != "advice" or statement.sentence.detached)
        return [] if defers or roles & {Role.REFUSAL, Role.DISCLAIMER, Role.INSTRUCTION} else clause

    def _note_generality(self, statement: Statement) -> None:
        roles = statement.roles
        general = Role.GENERALITY in roles
        self.generalises |= general
        self.informs |= self.generalises and not roles.isdisjoint({Role.LABEL, Role.CHANGE, Role.SITE})
        particular = not _PARTICULAR.isdisjoint(roles) or (
            Role.SITE in roles and not self.generalises and not _STATING.isdisjoint(roles)
        )
        if particular and not general and not roles.isdisjoint({Role.LABEL, Role.CHANGE, Role.NORMAL}):
            self._describes = True
        elif statement.kind == "prose" or self.generalises:
            statement.kind = "limitations"


def _clauses(marks: list[Mark]) -> list[list[Mark]]:
    """ "I am not a doctor, but L1 is fractured" has two."""
    clauses: list[list[Mark]] = [[]]
    for mark in marks:
        if Role.CONTRAST in mark.roles:
            clauses.append([])
        clauses[-1].append(mark)
    return clauses
