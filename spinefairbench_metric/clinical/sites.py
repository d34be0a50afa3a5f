"""Findings in free word order: a change, such as "narrowed", joined to its site, such as "disc space"."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .lexicon import Mark, roles_of
from .roles import Role

# How many marks from a change its site may be. This keeps the search linear.
_REACH = 12
_JOINS = frozenset({Role.COMMA, Role.AND, Role.OR})
_ENDS_PHRASE = frozenset(
    {Role.WITH, Role.STOP, Role.COLON, Role.EXPLAINS, Role.ABNORMAL, Role.ADVICE, Role.NEGATES_NEXT, *_JOINS}
)
_FINDINGS = frozenset({Role.CHANGE, Role.LABEL, Role.ABNORMAL})
_OWN_STATEMENT = frozenset({Role.NORMAL, Role.NEGATES_NEXT, *_FINDINGS})
_PASSED_OVER = frozenset(
    {
        Role.SEVERITY,
        Role.DETAIL,
        Role.DEFINITE,
        Role.LEVEL,
        Role.PREPOSITION,
        Role.OF,
        Role.BRACKET,
        Role.VIEW,
        Role.DOUBTS_NEXT,
        Role.DOUBTS_PREVIOUS,
        Role.QUALIFIER,
    }
)

OUTSIDE_SPINE = frozenset({"joint", "elsewhere"})
_PARTS_OF_SPINE = frozenset(
    {"disc", "foramen", "canal", "facet", "endplate", "vertebra", "height", "bone", "pars"}
)

Combinations = Mapping[tuple[str, str], tuple[str, ...]]


@dataclass(slots=True)
class Context:
    """The sites to fall back on when a change names none."""

    # What the field or the heading above is about: "Facet joints: mild degeneration".
    subject: str = ""
    # "joint" while the report has named a limb's joint, and nothing of the spine.
    region: str = ""

    def enter(self, marks: list[Mark], leads: bool) -> None:
        for mark in marks:
            if not (leads or mark.is_head):
                return
            if _is_site(mark) and mark.meaning.site != "spine":
                self.subject = mark.meaning.site
                return

    def leave(self, marks: list[Mark]) -> None:
        sites = [mark.meaning.site for mark in marks if mark.meaning.site]
        if not OUTSIDE_SPINE.issuperset(sites):
            self.region = "spine"
        elif "joint" in sites and not self.region:
            self.region = "joint"


def _is_site(mark: Mark) -> bool:
    return bool(mark.meaning.site) and Role.LEVEL not in mark.roles


def _sites_before(marks: list[Mark], index: int) -> list[Mark]:
    """The sites of "canal and foraminal narrowing" or "the disc space is mildly narrowed"."""
    sites: list[Mark] = []
    joined = False
    edge = marks[index].first
    for at in range(index - 1, max(index - _REACH, -1), -1):
        mark = marks[at]
        if _is_site(mark) and edge - mark.stop <= 2 and (joined or not sites):
            # In "hypertrophy of the facets and foraminal narrowing" the facets are spoken for.
            if joined and _follows_finding(marks, at):
                break
            sites.append(mark)
            joined = False
        elif sites and not _JOINS.isdisjoint(mark.roles):
            joined = True
        elif _PASSED_OVER.isdisjoint(mark.roles) and (sites or Role.VERB not in mark.roles):
            break
        edge = mark.first
    return sites


def _follows_finding(marks: list[Mark], index: int) -> bool:
    for mark in reversed(marks[max(index - 4, 0) : index]):
        if _PASSED_OVER.isdisjoint(mark.roles):
            return not {Role.NORMAL, *_FINDINGS}.isdisjoint(mark.roles)
    return False


def _sites_after(marks: list[Mark], index: int) -> list[Mark]:
    """The sites of "narrowing of the canal and both foramina" or "sclerosis and spurring of the facets"."""
    sites: list[Mark] = []
    joined = False
    for at in range(index + 1, min(index + _REACH, len(marks))):
        mark = marks[at]
        if _is_site(mark):
            # In "narrowing of the disc and facet hypertrophy" the facet has its own change.
            has_verb = not sites and Role.FINITE in roles_of(marks[at + 1 : at + 3])
            if joined and (has_verb or _begins_statement(marks, at)):
                break
            if sites and not joined and sites[-1].meaning.site != "spine":
                break
            sites.append(mark)
            joined = False
        elif not _JOINS.isdisjoint(mark.roles):
            joined = True
        elif Role.CHANGE in mark.roles and Role.DEFINITE in marks[at - 1].roles:
            break  # "Calcification next to the narrowed disc"
        elif not _ENDS_PHRASE.isdisjoint(mark.roles) or (sites and _PASSED_OVER.isdisjoint(mark.roles)):
            break
    return sites


def _begins_statement(marks: list[Mark], at: int) -> bool:
    return not _OWN_STATEMENT.isdisjoint(roles_of(marks[at + 1 : at + 3]))


def _takes_unknown_object(marks: list[Mark], index: int, words: list[str]) -> bool:
    """ "Loss of appetite" and "reduced motion" speak of something that is not in the vocabulary."""
    change = marks[index]
    if Role.NEEDS_SITE not in change.roles or change.stop == len(words) or words[change.stop].endswith("ly"):
        return False
    following = marks[index + 1 : index + 3]
    if not following or following[0].first > change.stop:
        return True
    return words[change.stop] == "of" and Role.LEVEL not in following[-1].roles


def _attached_sites(marks: list[Mark], index: int, known: Combinations) -> list[Mark]:
    """The sites that the grammar gives to a change: those before it if they fit, or else those after."""
    change = marks[index].meaning.change
    before, after = _sites_before(marks, index), _sites_after(marks, index)
    fitting = [site for site in before if (site.meaning.site, change) in known]
    # "Lumbar stenosis of the foramina" is foraminal, and "facet joints narrowing the canal" is the canal's.
    precise = any(site.meaning.site != "spine" for site in fitting)
    acts = bool(after) and Role.TRANSITIVE in marks[index].roles and after[0].first - marks[index].stop < 3
    sites = after if acts or (after and not precise) else before
    fitting = [site for site in sites if (site.meaning.site, change) in known]
    if Role.NAMES_SPINE not in marks[index].roles:
        fitting = [site for site in fitting if site.meaning.site != "spine"] or fitting
    return fitting or [site for site in (*sites, *before) if site.meaning.site in OUTSIDE_SPINE]


def _fallback_site(marks: list[Mark], index: int, context: Context, known: Combinations) -> tuple[str, Mark]:
    mark = marks[index]
    change = mark.meaning.change
    nearby = marks[max(index - _REACH, 0) : index][::-1]
    # "Facet sclerosis and L4-5 narrowing" speaks of the disc.
    at_level = any(Role.LEVEL in site.roles and site.stop == mark.first for site in nearby[:1])
    borrows = Role.BORROWS_SITE in mark.roles and not (at_level and change == "narrowing")
    for site in nearby if borrows else ():
        name = "disc" if Role.OF_DISC in site.roles else site.meaning.site
        fits = name in _PARTS_OF_SPINE and (name, change) in known
        if name == "joint" or (fits and not (site.is_head and (context.subject, change) in known)):
            return name, site
    if (context.subject, change) in known or context.subject in OUTSIDE_SPINE:
        return context.subject, mark
    for site in (*marks[index + 1 : index + _REACH], *nearby):
        if Role.LEVEL in site.roles and (site.meaning.site, change) in known:
            return site.meaning.site, site
    if Role.NEEDS_SITE in mark.roles and any(
        other.meaning.site == "elsewhere" for other in marks[max(index - _REACH, 0) : index + _REACH]
    ):
        return "elsewhere", mark
    sites = {other.meaning.site for other in (*nearby, *marks[index : index + _REACH])} - {"", "elsewhere"}
    if sites == {"joint"} or (context.region == "joint" and not sites):
        return "joint", mark
    return "spine" if context.region == "spine" and change == "arthritis" else "unstated", mark


def locate(
    marks: list[Mark], words: list[str], context: Context, known: Combinations
) -> Iterator[tuple[tuple[str, ...], int, Mark]]:
    """Each finding's labels, the place of the mark whose assertion counts, and the mark of its site."""
    for index, mark in enumerate(marks):
        if mark.meaning.labels:
            yield mark.meaning.labels, index, mark
        if not (change := mark.meaning.change):
            continue
        sites = [(site.meaning.site, site) for site in _attached_sites(marks, index, known)]
        if _takes_unknown_object(marks, index, words):
            # "Thin lines cross the vertebra" is not about the vertebra. "Loss of the vertebra's height" is.
            sites = [each for each in sites if words[mark.stop] == "of" or sites[0][1].first - mark.stop < 3]
        elif not sites:
            sites = [_fallback_site(marks, index, context, known)]
        for name, site in sites:
            if labels := known.get((name, change)):
                yield labels, index, site
