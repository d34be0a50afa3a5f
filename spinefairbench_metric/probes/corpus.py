"""Reference and predicted reports as word counts. The texts themselves are not kept."""

import hashlib
import re
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# Letters and digits, with inner hyphens and apostrophes: "x-ray" and "l4-l5" are one word each.
_WORD = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*")
_HYPHENS = re.compile("[\u2010\u2012\u2013]")


@dataclass(frozen=True, slots=True)
class Document:
    """Two reports on one study. `cluster` is its patient; `group` is one of the two being compared."""

    cluster: str
    group: str
    reference: str
    prediction: str


@dataclass(frozen=True)
class Diversity:
    """Reports are the same template if they have the same words in the same order."""

    # Distinct templates over reports.
    template_diversity: float
    # The share of reports whose template occurs once.
    unique_share: float
    distinct_terms: int


@dataclass(frozen=True)
class Corpus:
    """`reference` and `prediction` are documents × terms, over one shared vocabulary."""

    terms: list[str]
    reference: sparse.csr_array
    prediction: sparse.csr_array
    # For each document: its cluster's number, and its group's name.
    clusters: NDArray[np.intp]
    groups: NDArray[np.str_]
    diversity: Mapping[str, Diversity]


def words(text: str) -> list[str]:
    """A model's typography must not make a radiologist's word look erased."""
    if not text.isascii():
        text = _HYPHENS.sub("-", unicodedata.normalize("NFKC", text)).replace("’", "'")
    return _WORD.findall(text.lower())


class _Counts:
    """One side's sparse matrix, grown a report at a time in packed arrays."""

    def __init__(self, term_numbers: Mapping[str, int]) -> None:
        self._term_numbers = term_numbers
        self._columns, self._values, self._row_ends = array("i"), array("f"), array("i", [0])
        self._templates: Counter[bytes] = Counter()

    def add(self, text: str) -> None:
        tokens = words(text)
        counts = Counter(tokens)
        self._columns.extend(map(self._term_numbers.__getitem__, counts))
        self._values.extend(counts.values())
        self._row_ends.append(len(self._columns))
        self._templates[hashlib.blake2b(" ".join(tokens).encode(), digest_size=12).digest()] += 1

    def matrix(self) -> sparse.csr_array:
        parts = tuple(np.asarray(part) for part in (self._values, self._columns, self._row_ends))
        return sparse.csr_array(parts, shape=(len(self._row_ends) - 1, len(self._term_numbers)))

    def diversity(self) -> Diversity:
        reports = self._templates.total() or 1
        once = sum(times == 1 for times in self._templates.values())
        used = np.zeros(len(self._term_numbers), dtype=bool)
        used[np.asarray(self._columns)] = True
        return Diversity(len(self._templates) / reports, once / reports, int(used.sum()))


def count_words(documents: Iterable[Document]) -> Corpus:
    """Read the documents once, in memory that grows with each one's distinct words."""
    term_numbers: defaultdict[str, int] = defaultdict(count().__next__)
    cluster_numbers: defaultdict[str, int] = defaultdict(count().__next__)
    reference, prediction = _Counts(term_numbers), _Counts(term_numbers)
    clusters, groups = [], []
    for document in documents:
        reference.add(document.reference)
        prediction.add(document.prediction)
        clusters.append(cluster_numbers[document.cluster])
        groups.append(document.group)
    return Corpus(
        terms=list(term_numbers),
        reference=reference.matrix(),
        prediction=prediction.matrix(),
        clusters=np.array(clusters, dtype=np.intp),
        groups=np.array(groups, dtype=np.str_),
        diversity={"reference": reference.diversity(), "prediction": prediction.diversity()},
    )
