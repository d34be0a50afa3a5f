"""The built-in vocabulary, joined to a user's own."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..records import MetricError
from .lexicon import Lexicon, Meaning, Sense
from .mentions import NO_ACTION
from .plain import plain_text
from .roles import Role
from .wordlists import expand, phrases, wordlist
from .words import stem

SCHEMA_VERSION = "spinefairbench-vocabulary-v1"
_DATA_FILES = ("vocabulary", "cues", "stance", "senses", "headings", "spelling", "languages")
_MAX_TERM_CHARACTERS = 1_000
_MAX_PHRASES = 500_000
_SHOWN = 25

_Terms = dict[str, list[str]]


@dataclass(frozen=True)
class Vocabulary:
    lexicon: Lexicon
    labels: tuple[str, ...]
    recommendations: tuple[str, ...]
    # The labels that a change gives at a site.
    combinations: Mapping[tuple[str, str], tuple[str, ...]]
    # Recommendations whose terms also name this study or the patient's past.
    procedures: frozenset[str]
    # Lists of single words that rules look for around a term.
    words: Mapping[str, frozenset[str]]
    generalities: frozenset[str]
    sha256: str


class _UserVocabulary:
    """A user's file, checked. `problems` lists all that is wrong with it."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._phrases = 0

    def read(self, document: object) -> None:
        example = 'such as {"labels": {"Ankylosis": ["bamboo spine"]}}'
        if not isinstance(document, Mapping):
            raise MetricError(f"The vocabulary is not a mapping. Write one {example}.")
        for key in document.keys() - {"schema_version", "labels", "recommendations", "ignore"}:
            self._reject(f"{key!r:.60}", "unknown key", "Use labels, recommendations or ignore")
        if document.get("schema_version", SCHEMA_VERSION) != SCHEMA_VERSION:
            self._reject("schema_version", f"not {SCHEMA_VERSION!r}", "Correct it, or upgrade SpineFairBench")
        self.labels = self._categories("labels", document.get("labels") or {})
        self.recommendations = self._categories("recommendations", document.get("recommendations") or {})
        self.ignore = self.terms("ignore", document["ignore"]) if document.get("ignore") else []
        if not self.problems and not self._phrases:
            self._reject("top level", "no terms", f"Add some, {example}")
        self.raise_problems("The vocabulary")

    def raise_problems(self, subject: str) -> None:
        if count := len(self.problems):
            more = [f"and {count - _SHOWN:,} more."] * (count > _SHOWN)
            opening = f"{subject} has {count:,} problem{'s' * (count > 1)}:"
            raise MetricError("\n  ".join([opening, *self.problems[:_SHOWN], *more]))

    def _reject(self, place: str, cause: str, cure: str) -> None:
        self.problems.append(f"{place}: {cause}. {cure}.")

    def _categories(self, key: str, categories: object) -> _Terms:
        if not isinstance(categories, Mapping):
            self._reject(key, "not a mapping", "Give each category's name, then its list of terms")
            return {}
        # "fracture" extends Fracture, and "Physical therapy" physical_therapy.
        built_in = {name.casefold().replace("_", " "): name for name in wordlist("vocabulary")[key]}
        found: _Terms = {}
        for name, terms in categories.items():
            if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > 100:
                self._reject(f"{key}, {name!r:.60}", "not a name", "Use one line of 1 to 100 characters")
                continue
            category = built_in.get(name.strip().casefold().replace("_", " "), name.strip())
            found.setdefault(category, []).extend(self.terms(f"{key}, {name}", terms))
        return found

    def terms(self, place: str, terms: object) -> list[str]:
        terms = [terms] if isinstance(terms, str) else terms
        if not isinstance(terms, list | tuple) or not terms:
            self._reject(place, "no list of terms", 'Write one, such as ["bamboo spine", "syndesmophyte"]')
            return []
        found = []
        for number, term in enumerate(terms, 1):
            if self._phrases > _MAX_PHRASES:
                raise MetricError(f"The vocabulary stands for over {_MAX_PHRASES:,} phrases. Shorten it.")
            expanded = self._term(f"{place}, term {number}", term)
            self._phrases += len(expanded)
            found += expanded
        return found

    def _term(self, place: str, term: object) -> list[str]:
        if not isinstance(term, str) or len(term) > _MAX_TERM_CHARACTERS:
            cause = f"not text of at most {_MAX_TERM_CHARACTERS:,} characters"
            self._reject(place, cause, "Write a word or phrase in quotes")
            return []
        try:
            expanded = [plain_text(phrase) for phrase in expand(term)]
        except ValueError as error:
            self._reject(place, f"{term!r:.60} {error}", "Write (a|b) for a choice and [a] for an option")
            return []
        if "," in term:
            self._reject(place, f"{term!r:.60} holds a comma", "Make each term its own item of the list")
        elif not all(any(map(str.isalpha, phrase)) for phrase in expanded):
            self._reject(
                place, f"{term!r:.60} can match without a word", "Give it a word that is not optional"
            )
        return expanded


def _senses() -> Iterator[tuple[str, str, Sense]]:
    def company(listed: str) -> frozenset[str]:
        return frozenset(word if word[0] == "<" else stem(word) for word in phrases(listed))

    for entry in wordlist("senses").values():
        for each in entry["senses"]:
            names = tuple(phrases(each.get("means", "")))
            if set(names) <= wordlist("vocabulary")["labels"].keys():
                means = Meaning(frozenset([Role.LABEL] if names else []), labels=names)
            else:
                means = Meaning(frozenset([Role.ADVICE]), advice=names)
            reach = int(each.get("before", 0)), int(each.get("after", 0))
            sense = Sense(means, company(each["near"]), *reach, company(each.get("within", "")))
            yield from ((phrase, "sense", sense) for phrase in phrases(entry["terms"]))


def _entries(labels: _Terms, recommendations: _Terms, ignore: list[str]) -> Iterator[tuple[str, str, Any]]:
    data = wordlist("vocabulary")
    for role, named in (("label", labels), ("advice", recommendations)):
        yield from ((phrase, role, name) for name, terms in named.items() for phrase in terms)
    for role, key in (("site", "sites"), ("change", "changes")):
        yield from ((phrase, role, name) for name, terms in data[key].items() for phrase in phrases(terms))
    for level, terms in data["severity"].items():
        yield from ((phrase, "severity", int(level)) for phrase in phrases(terms))
    for role, terms in (*wordlist("cues").items(), *data["roles"].items()):
        yield from ((phrase, role, None) for phrase in phrases(terms))
    # "No treatment or follow-up" goes on to deny.
    for phrase in recommendations[NO_ACTION]:
        if not {"no", "not", "never"}.isdisjoint(phrase.split()):
            yield phrase, "negates_next", None
    yield from _senses()
    yield from ((phrase, "ignored", None) for phrase in ignore)
    # The notation itself uses these, so no data file can name them.
    yield from ((",", "comma", None), ("(", "bracket", None), (")", "bracket", None), (")", "closes", None))


def checked_terms(outcomes: Mapping[str, Sequence[str]]) -> _Terms:
    """The phrases that each of a study's lists of terms stands for."""
    user = _UserVocabulary()
    terms = {name: user.terms(f"outcome {name}", listed) for name, listed in outcomes.items()}
    user.raise_problems("The list of terms")
    return terms


def load_vocabulary(extra: Mapping[str, Any] | None = None, treatments: Sequence[str] = ()) -> Vocabulary:
    """The hash covers every word list and the user's file, but not its layout.

    `treatments` are a study's terms. They may be in any language, so its words for "no" come with them.
    """
    data = wordlist("vocabulary")
    labels = {name: phrases(terms) for name, terms in data["labels"].items()}
    recommendations = {name: phrases(terms) for name, terms in data["recommendations"].items()}
    recommendations["medication"] += phrases(data["roles"]["opioid"])
    hashed: list[Any] = [wordlist(name) for name in _DATA_FILES]
    ignore, own = [], list(treatments)
    if extra is not None:
        user = _UserVocabulary()
        user.read(extra)
        for ours, theirs in ((labels, user.labels), (recommendations, user.recommendations)):
            for name in sorted(theirs):
                ours.setdefault(name, []).extend(theirs[name])
                own += theirs[name]
            hashed.append({name: sorted(set(terms)) for name, terms in theirs.items()})
        ignore = sorted(set(user.ignore))
        hashed.append(ignore)

    combinations: dict[tuple[str, str], tuple[str, ...]] = {}
    for label, by_site in data["combinations"].items():
        for site, changes in by_site.items():
            for change in phrases(changes):
                combinations[site, change] = combinations.get((site, change), ()) + (label,) * bool(label)
    entries = list(_entries(labels, recommendations, ignore))
    # A user's term means what she says, in any company.
    entries += [(phrase, Role.SENSE, None) for phrase in own]
    if treatments:
        entries += [(phrase, Role.ADVICE, "term") for phrase in treatments]
        entries += [(word, Role.NEGATES_NEXT, None) for word in phrases(wordlist("languages")["negations"])]
    return Vocabulary(
        Lexicon(entries),
        tuple(labels),
        tuple(recommendations),
        combinations,
        frozenset(phrases(data["procedures"])),
        {name: frozenset(map(stem, phrases(words))) for name, words in data["words"].items()},
        frozenset(phrases(data["words"]["generalities"])),
        hashlib.sha256(json.dumps(hashed, sort_keys=True).encode()).hexdigest(),
    )
