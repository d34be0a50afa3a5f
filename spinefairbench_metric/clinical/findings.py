"""Findings in free word order: a change, such as "narrowed", joined to its site, such as "disc space"."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .lexicon import Mark

# How many marks from a change its site may be. This keeps the search linear.
_REACH = 12
_JOINS = frozenset({"comma", "and", "or"})
_ENDS_PHRASE = frozenset({"with", "stop", "colon", "explains", "abnormal", "advice", "negates_next", *_JOINS})
_FINDINGS = frozenset({"change", "label", "abnormal"})
_PASSED_OVER = frozenset({"severity", "detail", "definite", "level", "preposition", "of", "bracket"})

Combinations = Mapping[tuple[str, str], tuple[str, ...]]


class Finding(NamedTuple):
    labels: tuple[str, ...]
    # The mark whose assertion counts, and the other end of the words that show the finding.
    mark: Mark
    site: Mark


def _is_site(mark: Mark) -> bool:
    return "site" in mark.roles and "level" not in mark.roles


def _sites_before(marks: list[Mark], index: int) -> list[Mark]:
    """The sites of "canal and foraminal narrowing" or "the disc space is mildly narrowed"."""
    sites: list[Mark] = []
    joined = False
    edge = marks[index].first
    for at in range(index - 1, max(index - _REACH, -1), -1):
        mark = marks[at]
        if _is_site(mark) and edge - mark.stop <= 2 and (joined or not sites or edge == mark.stop):
            # In "hypertrophy of the facets and foraminal narrowing" the facets are spoken for.
            if joined and _follows_finding(marks, at):
                break
            sites.append(mark)
        elif sites and not _JOINS.isdisjoint(mark.roles):
            joined = True
        elif _PASSED_OVER.isdisjoint(mark.roles) and (sites or "verb" not in mark.roles):
            break
        edge = mark.first
    return sites


def _follows_finding(marks: list[Mark], index: int) -> bool:
    for mark in reversed(marks[max(index - 4, 0) : index]):
        if _PASSED_OVER.isdisjoint(mark.roles):
            return not {"normal", *_FINDINGS}.isdisjoint(mark.roles)
    return False


def _sites_after(marks: list[Mark], index: int) -> list[Mark]:
    """The sites of "narrowing of the canal and both foramina" or "sclerosis and spurring of the facets"."""
    sites: list[Mark] = []
    joined = False
    for at in range(index + 1, min(index + _REACH, len(marks))):
        mark = marks[at]
        following = marks[at + 1].roles if at + 1 < len(marks) else set()
        if _is_site(mark):
            # In "narrowing of the disc and facet hypertrophy" the facet has its own change.
            if joined and not {"verb", "normal", *_FINDINGS}.isdisjoint(following):
                break
            sites.append(mark)
        elif not _JOINS.isdisjoint(mark.roles):
            joined = True
            shares_site = "and" in mark.roles or "or" in mark.roles
            between_levels = "level" in following and "level" in marks[at - 1].roles
            if not sites and not between_levels and not (shares_site and not _FINDINGS.isdisjoint(following)):
                break
            joined = bool(sites)
        elif not _ENDS_PHRASE.isdisjoint(mark.roles) or (sites and _PASSED_OVER.isdisjoint(mark.roles)):
            break
    return sites


def _takes_unknown_object(marks: list[Mark], index: int, words: list[str]) -> bool:
    """ "Loss of appetite" and "reduced motion" speak of something that is not in the vocabulary."""
    change = marks[index]
    if "needs_site" not in change.roles or change.stop == len(words) or words[change.stop].endswith("ly"):
        return False
    following = marks[index + 1 : index + 3]
    if not following or following[0].first > change.stop:
        return True
    return words[change.stop] == "of" and "level" not in following[-1].roles


def _sites_of(
    marks: list[Mark], index: int, words: list[str], topic: str, known: Combinations
) -> list[tuple[str, Mark]]:
    change = marks[index]
    name = change.meaning.change
    before, after = _sites_before(marks, index), _sites_after(marks, index)
    if before and after and ("elsewhere" in (after[0].meaning.site, before[0].meaning.site)):
        touching = marks[index - 1] is before[0] and (before[0].meaning.site, name) in known
        before = before if touching and before[0].meaning.site != "spine" else []
    fitting = [site for site in before if (site.meaning.site, name) in known]
    if fitting and after and all(site.meaning.site == "spine" for site in fitting):
        fitting = []  # "Lumbar stenosis of the foramina" is foraminal.
    if attached := fitting or after or before:
        precise = [site for site in attached if site.meaning.site != "spine"]
        fits = [site for site in precise if (site.meaning.site, name) in known]
        chosen = fits if fits and "names_spine" not in change.roles else attached
        if any((site.meaning.site, name) in known or site.meaning.site == "elsewhere" for site in chosen):
            return [(site.meaning.site, site) for site in chosen]
    if _takes_unknown_object(marks, index, words):
        return []
    nearby = marks[max(index - _REACH, 0) : index][::-1]
    for site in nearby if "borrows_site" in change.roles else ():
        if _is_site(site) and site.meaning.site != "spine" and (site.meaning.site, name) in known:
            return [(site.meaning.site, site)]
    if (topic, name) in known or topic == "elsewhere":
        return [(topic, change)]
    for site in (*marks[index + 1 : index + _REACH], *nearby):
        if "level" in site.roles and (site.meaning.site, name) in known:
            return [(site.meaning.site, site)]
    return [("unstated", change)]


def find_findings(marks: list[Mark], words: list[str], topic: str, known: Combinations) -> Iterator[Finding]:
    """`topic` is the site that a heading or the sentence before has named."""
    for index, mark in enumerate(marks):
        if mark.meaning.labels:
            yield Finding(mark.meaning.labels, mark, mark)
        if mark.meaning.change:
            for site, site_mark in _sites_of(marks, index, words, topic, known):
                if labels := known.get((site, mark.meaning.change)):
                    yield Finding(labels, mark, site_mark)
