"""Terms that name a finding only in the right company, as "curve", "kyphosis" and "broken" do."""

from itertools import takewhile

from .lexicon import Mark, roles_of
from .roles import Role
from .sites import OUTSIDE_SPINE, Context
from .statement import Statement
from .vocabulary import Vocabulary

_ENDS_CLAUSE = frozenset({Role.WITH, Role.STOP, Role.COMMA})
# How many marks or words from a term its company is sought.
_REACH = 10


def _clause_roles(marks: list[Mark], index: int) -> frozenset[Role]:
    before, after = marks[max(index - _REACH, 0) : index], marks[index + 1 : index + _REACH]
    sides = (
        takewhile(lambda mark: _ENDS_CLAUSE.isdisjoint(mark.roles), side) for side in (before[::-1], after)
    )
    return roles_of([mark for side in sides for mark in side])


def _is_near(statement: Statement, index: int, words: frozenset[str]) -> bool:
    mark = statement.marks[index]
    return not words.isdisjoint(statement.words[max(mark.first - _REACH, 0) : mark.stop + _REACH])


def _is_graded(statement: Statement, index: int) -> bool:
    """ "Mild kyphosis" and "slight thoracic curvature" are findings."""
    if statement.roles_before(index) and statement.marks[index - 1].meaning.site == "spine":
        index -= 1
    return Role.SEVERITY in statement.roles_before(index)


def _is_sideways_curve(statement: Statement, index: int, vocabulary: Vocabulary, context: Context) -> bool:
    nearby = statement.marks[max(index - _REACH, 0) : index + _REACH]
    sites = {mark.meaning.site for mark in nearby} - {""}
    of_spine = bool(sites - OUTSIDE_SPINE) if sites else context.region == "spine"
    sided = _is_near(statement, index, vocabulary.words["sides"]) or _is_graded(statement, index)
    return of_spine and sided and Role.NORMAL not in _clause_roles(statement.marks, index)


def _is_said_of_implant(statement: Statement, index: int) -> bool:
    """ "The wire is fractured" and "fracture of the upper screw" break no bone."""
    before = index - (Role.FINITE in statement.roles_before(index))
    stop = statement.marks[index].stop
    of_next = statement.words[stop : stop + 1] == ["of"]
    after = statement.roles_after(index + 1, gap=2) if of_next else statement.roles_after(index, gap=1)
    return Role.IMPLANT in statement.roles_before(before) | after


def is_something_else(
    statement: Statement, index: int, site: Mark, vocabulary: Vocabulary, context: Context
) -> bool:
    mark = statement.marks[index]
    roles, company = mark.roles, statement.roles
    if mark.meaning.change == "loss":
        # A vertebra that is "reduced" has collapsed only if the sentence speaks of its height.
        return site.meaning.site == "vertebra" and not _is_near(statement, index, vocabulary.words["heights"])
    if Role.NEEDS_SIDE in roles:
        return not _is_sideways_curve(statement, index, vocabulary, context)
    if Role.NEEDS_DIRECTION in roles:
        return not _is_near(statement, index, vocabulary.words["directions"])
    if Role.PHYSIOLOGICAL in roles:
        excessive = _is_graded(statement, index) or _is_near(statement, index, vocabulary.words["excess"])
        return Role.NORMAL in _clause_roles(statement.marks, index) and not excessive
    if Role.NAMES_CAUSE in roles:
        return Role.HAS_CAUSES in company and statement.roles_after(index).isdisjoint(
            {Role.SITE, Role.CHANGE}
        )
    if Role.PRESUPPOSES in roles and Role.IMPLANT in company:
        return _is_said_of_implant(statement, index)
    return False
