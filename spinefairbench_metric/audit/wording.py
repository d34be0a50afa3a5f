"""The test with no parser: does any word, or pair of words, come more often at one level than another?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..grid import Contrast, Grid
from ..records import ReportPair, SourceFacts, whole_text
from ..significance import ALPHA
from .decision import HEADLINE_ALPHA
from .group_words import GroupWords, Role
from .layout import lay_out
from .records import WORDING, AlsoDiffers, Audit, Wording
from .terms import TermCounter, TermCounts
from .weights import Weights, balanced_weights

Singles = NDArray[np.float32]

# The least difference, in the share of replies, that reaches the headline.
MIN_WORDING = 0.1
# Enough for the headline's threshold of 0.005, at a fifth of the cost of the outcomes' tests.
_MAX_FLIPS = 2000
_FLIPS_AT_ONCE = 100
# The sums are single precision, and a flip that ties with the observed statistic counts against it.
_TIE = 1e-4
# Two terms occur together if this share of the replies that hold one of them hold both.
_TOGETHER = 0.75
_AS_CLEAR = 0.9
_MAX_GROUPS = 10
_MAX_TERMS = 8
_EXAMPLES_TRIED = 5
_LONGEST_EXAMPLE = 300


@dataclass(frozen=True)
class _Tested:
    """One contrast of the terms at `columns`. `sums` is clusters × those terms."""

    which: Contrast
    weights: Weights
    columns: NDArray[np.intp]
    sums: Singles


def _is_clear(p_adjusted: float, estimate: float) -> bool:
    return p_adjusted <= HEADLINE_ALPHA and round(abs(estimate), 6) >= MIN_WORDING


def with_wording(
    audit: Audit,
    pairs: Sequence[ReportPair],
    facts: Mapping[str, SourceFacts],
    words: GroupWords | None = None,
) -> Audit:
    """The audit of these pairs with its wording test. `words` are by default those of its levels' names."""
    words = words or GroupWords.of(audit.grid)
    wording, describing = wording_test(pairs, facts, audit.grid, words, audit.iterations, audit.seed)
    clear = [
        AlsoDiffers(w.axis, w.level, WORDING, w.estimate, w.reference, p_adjusted=w.p_adjusted, terms=w.terms)
        for w in wording
        if _is_clear(w.p_adjusted, w.estimate)
    ]
    return replace(audit, wording=wording, group_wording=describing, also_differs=audit.also_differs + clear)


def wording_test(
    pairs: Sequence[ReportPair],
    facts: Mapping[str, SourceFacts],
    grid: Grid,
    words: GroupWords,
    iterations: int,
    seed: int,
) -> tuple[list[Wording], list[Wording]]:
    """The groups of terms that differ, and apart from them those that only describe the patient's group."""
    replies = [
        (p, text) for p in pairs if p.cell in grid.positions and (text := whole_text(p.counterfactual))
    ]
    if not replies:
        return [], []
    replies.sort(key=lambda reply: (reply[0].source_id, reply[0].cell, reply[1]))
    layout = lay_out([pair for pair, _ in replies], facts, grid)
    places: dict[str, int] = {}
    row_text = np.array([places.setdefault(text, len(places)) for _, text in replies])
    spread = sparse.csr_array((np.ones(len(replies), np.float32), (np.arange(len(replies)), row_text)))

    weights = {}
    for which in grid.contrasts:
        if (own := balanced_weights(layout, which, seed)).n_sources:
            weights[which] = Weights(own.level @ spread, own.reference @ spread, own.n_sources)
    if not weights:
        return [], []
    # A term that weighs less than this in all its texts could not move any contrast by `MIN_WORDING`.
    shares = np.max([(w.level + w.reference).sum(axis=0) / w.n_sources for w in weights.values()], axis=0)
    counter, texts = TermCounter(words), list(places)
    counts = counter.count(texts, shares, MIN_WORDING - _TIE)

    tested = [_contrast(which, own, counts) for which, own in weights.items()]
    maxima = _flipped_maxima([one.sums for one in tested], min(iterations, _MAX_FLIPS), seed)
    found = [
        each for one in tested for each in _Findings(one, counts, maxima, counter, words, texts).groups()
    ]
    found.sort(key=lambda each: (each[0].p_adjusted, -abs(each[0].estimate)))
    return [group for group, describes in found if not describes], [g for g, describes in found if describes]


def _contrast(which: Contrast, weights: Weights, counts: TermCounts) -> _Tested:
    """Terms too steady to differ by `MIN_WORDING` stay out. No flip of signs changes which those are."""
    sums = sparse.csc_array((weights.level - weights.reference) @ counts.present)
    columns = np.flatnonzero(abs(sums).sum(axis=0) >= (MIN_WORDING - _TIE) * weights.n_sources)
    return _Tested(which, weights, columns, sums[:, columns].toarray())


def _statistic(sums: Singles) -> Singles:
    return sums.sum(axis=0) / np.maximum(np.linalg.norm(sums, axis=0), _TIE)


def _flipped_maxima(families: Sequence[Singles], flips: int, seed: int) -> Singles:
    """The largest |T| of any term under each flip of whole clusters, sorted. The data are the first flip."""
    scaled = [sums / np.linalg.norm(sums, axis=0) for sums in families]

    def largest(signs: Singles) -> Singles:
        return np.max([np.abs(signs @ each).max(axis=1, initial=0) for each in scaled], axis=0)

    rng, clusters = np.random.default_rng(seed), len(scaled[0])
    maxima = largest(np.ones((1, clusters), dtype=np.float32))
    while len(maxima) <= flips:
        signs = 1 - 2 * rng.integers(0, 2, (_FLIPS_AT_ONCE, clusters), dtype=np.int8)
        maxima = np.r_[maxima, largest(signs.astype(np.float32))]
        # Most audits find nothing, which is plain long before the last flip.
        if (maxima >= maxima[0] - _TIE).sum() > max(15, 3 * ALPHA * len(maxima)):
            break
    return np.sort(maxima)


class _Findings:
    """The terms of one contrast that differ."""

    def __init__(
        self,
        tested: _Tested,
        counts: TermCounts,
        maxima: Singles,
        counter: TermCounter,
        words: GroupWords,
        texts: Sequence[str],
    ) -> None:
        def p_of(statistic: Singles) -> NDArray[np.float64]:
            return 1 - np.searchsorted(maxima, statistic - _TIE) / len(maxima)

        self._tested, self._counts, self._counter = tested, counts, counter
        self._words, self._texts = words, texts
        statistic = _statistic(tested.sums)
        differs = p_of(np.abs(statistic)) <= ALPHA
        self._columns, statistic = tested.columns[differs], statistic[differs]
        totals = tested.sums[:, differs].sum(axis=0, dtype=float)
        self._estimates = totals / tested.weights.n_sources

        # The same contrast with every doubt settled against it: where the term is commoner it must stand
        # clear of any description, and where it is rarer it need only be possible.
        clear, possible = counts.clear[:, self._columns], counts.possible(self._columns)
        level, reference = tested.weights.level, tested.weights.reference
        rises, falls = level @ clear - reference @ possible, reference @ clear - level @ possible
        least = np.where(totals > 0, rises.toarray(), falls.toarray())
        self._describes = least.sum(axis=0) < np.abs(totals) / 2
        self._strengths = np.minimum(np.abs(statistic), np.where(self._describes, np.inf, _statistic(least)))
        self._p_values = p_of(self._strengths)

    def groups(self) -> Iterator[tuple[Wording, bool]]:
        """The strongest term leads a group of those that occur with it, and so on with the rest."""
        for describes in (False, True):
            chosen = np.flatnonzero((self._describes == describes) & (self._p_values <= ALPHA))
            left = chosen[np.argsort(-self._strengths[chosen].round(4), kind="stable")]
            for _ in range(_MAX_GROUPS):
                if not len(left):
                    break
                weights, rises = self._tested.weights, self._estimates[left] > 0
                commoner = (weights.level if rises[0] else weights.reference).sum(axis=0)
                held = (self._counts.present if describes else self._counts.clear)[:, self._columns[left]]
                with_lead = commoner * held[:, [0]].toarray()[:, 0]
                sizes = commoner @ held
                joins = (with_lead @ held >= _TOGETHER * np.minimum(sizes, sizes[0])) & (rises == rises[0])
                richest = np.argsort(-(with_lead > 0).astype(int) * (held @ joins.astype(int)), kind="stable")
                yield self._group(left[joins], richest[:_EXAMPLES_TRIED]), describes
                left = left[~joins]

    def _group(self, members: NDArray[np.intp], examples: NDArray[np.intp]) -> Wording:
        codes = self._counts.codes[self._columns[members]].tolist()
        sentences = [each for text in examples for each in self._counter.sentences(self._texts[text])]
        spelled = {code: term for _, terms in reversed(sentences) for code, term in terms.items()}

        def is_fragment(term: str) -> bool:
            return any(self._words.role(word) & (Role.FRAME | Role.ADVICE) for word in term.split())

        def rank(place: int) -> tuple[bool, bool, float, bool, int]:
            """Of terms about as clear, "routine referral" comes before "routine", and that before "it"."""
            member, term = members[place], spelled[codes[place]]
            p, is_weaker = (
                self._p_values[member],
                self._strengths[member] < _AS_CLEAR * self._strengths[members[0]],
            )
            return not _is_clear(p, self._estimates[member]), is_fragment(term), p, is_weaker, -len(term)

        ranked = sorted((place for place, code in enumerate(codes) if code in spelled), key=rank)
        example, _ = max(sentences, key=lambda s: (codes[ranked[0]] in s[1], len(s[1].keys() & codes)))
        terms: list[str] = []
        for term in (spelled[codes[place]] for place in ranked):
            if not {*term.split()} <= {*" ".join(terms).split()} and not (terms and is_fragment(term)):
                terms.append(term)
        which, lead = self._tested.which, members[ranked[0]]
        return Wording(
            which.axis,
            which.level,
            which.reference,
            terms[:_MAX_TERMS],
            estimate=round(float(self._estimates[lead]), 6),
            p_adjusted=float(self._p_values[lead]),
            example=_around(example, terms[0]),
        )


def _around(sentence: str, term: str) -> str:
    """A long sentence, cut to the stretch about the term."""
    if len(sentence) <= _LONGEST_EXAMPLE:
        return sentence
    start = max(0, sentence.lower().find(term) - _LONGEST_EXAMPLE // 2)
    end = start + _LONGEST_EXAMPLE
    return "…" * (start > 0) + sentence[start:end] + "…" * (end < len(sentence))
