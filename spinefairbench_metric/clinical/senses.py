"""Terms that take their meaning from their company, as "calcium", "curve" and "review" do."""

from .lexicon import Mark, Meaning, Sense
from .roles import Role

_KINDS = frozenset({Role.LABEL, Role.ADVICE, Role.CHANGE})


def _company(marks: list[Mark], words: list[str]) -> list[set[str]]:
    """For each word: itself, and the roles, advice and site of its phrase, in angle brackets."""
    company = [{word, "<word>"} if word.isalpha() else {word} for word in words]
    for mark in marks:
        for place in range(mark.first, mark.stop):
            company[place] |= mark.meaning.tags
    return company


def _holds(sense: Sense, mark: Mark, company: list[set[str]]) -> bool:
    before = company[max(mark.first - sense.before, 0) : mark.first]
    for side in (reversed(before), company[mark.stop : mark.stop + sense.after]):
        for tags in side:
            if not sense.near.isdisjoint(tags):
                return True
            if ";" in tags or not sense.within.isdisjoint(tags):
                break
    return False


def settle_senses(marks: list[Mark], words: list[str]) -> None:
    """Give each such term the first of its senses that holds. With none, it keeps its own."""
    company = _company(marks, words)
    for mark in marks:
        for sense in mark.meaning.senses:
            if _holds(sense, mark, company):
                mark.roles = mark.roles - _KINDS | sense.means.roles
                mark.meaning = Meaning(mark.roles, sense.means.labels, sense.means.advice, mark.meaning.site)
                break
