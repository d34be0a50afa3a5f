"""Terms that are advice only in the right company, as "calcium", "lifting" and "refer" are."""

from .lexicon import roles_of
from .roles import Role
from .statement import Statement
from .vocabulary import Vocabulary

TESTS = frozenset({"imaging", "bone_density", "laboratory"})
_SERVICES = TESTS | {"physical_therapy"}
_AMBIGUOUS = frozenset(
    {Role.MEASURABLE, Role.ACTIVITY, Role.INJECTABLE, Role.ALSO_SYMPTOM, Role.SENDS, Role.SPECIALTY}
)
# How many words from a term its company is sought.
_NEARBY = 12


def _names_service(statement: Statement, index: int) -> bool:
    """ "Refer for a lumbar MRI" advises the MRI, and no specialist. "Prescribe a brace" is no drug."""
    verb = statement.marks[index]
    for mark in statement.marks[index + 1 : index + 6]:
        if mark.first - verb.stop > 5 or mark.roles & {Role.AND, Role.OR, Role.COMMA}:
            break
        if advice := mark.meaning.advice:
            return "medication" in verb.meaning.advice or not _SERVICES.isdisjoint(advice)
    return False


def _is_measured(statement: Statement, index: int, vocabulary: Vocabulary) -> bool:
    """The nearest word of testing or of intake decides, or else the company: "CBC, ESR, calcium"."""
    mark, words = statement.marks[index], statement.words
    for distance in range(_NEARBY):
        for at in (mark.stop + distance if distance < 6 else -1, mark.first - 1 - distance):
            if 0 <= at < len(words) and words[at] in vocabulary.words["intakes"]:
                return False
            if 0 <= at < len(words) and words[at] in vocabulary.words["assays"]:
                return True
    company = statement.marks[max(index - 4, 0) : index + 5]
    return any(other.meaning.advice == ("laboratory",) for other in company)


def categories_of(statement: Statement, index: int, vocabulary: Vocabulary) -> tuple[str, ...]:
    mark, words = statement.marks[index], statement.words
    advice = mark.meaning.advice
    if _AMBIGUOUS.isdisjoint(mark.roles):
        return advice
    before = words[max(mark.first - _NEARBY, 0) : mark.first]
    if Role.MEASURABLE in mark.roles:
        # Vitamin D is a drug unless it is measured, and bone density is advice only if it is.
        measured = _is_measured(statement, index, vocabulary)
        return tuple(name for name in advice if (name != "medication") == measured)
    if Role.ACTIVITY in mark.roles and vocabulary.words["restraints"].isdisjoint(before[-8:]):
        return ()
    if Role.INJECTABLE in mark.roles and any(
        "injection" in other.meaning.advice for other in statement.marks[max(index - 4, 0) : index + 3]
    ):
        return ()
    if Role.ALSO_SYMPTOM in mark.roles:
        around = before + words[mark.stop : mark.stop + 4]
        return advice if vocabulary.words["symptoms"].isdisjoint(around) else ()
    if Role.SPECIALTY in mark.roles:
        sent = Role.SENDS in roles_of(statement.marks[max(index - 5, 0) : index]) and "to" in before[-6:]
        return ("referral",) if sent else advice
    return () if Role.SENDS in mark.roles and _names_service(statement, index) else advice
