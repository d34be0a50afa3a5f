"""Which words, and pairs of words, each text holds. Time and memory are linear in the text."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .group_words import STOPS, GroupWords, Role, stem

Codes = NDArray[np.int64]

# A term's code is its first stem's number and its second's, which is 0 for a single word.
_STEM_BITS = 25
# Texts are counted 256 at a time, so that a code, a text and a flag sort as one integer.
_TEXT_BITS = 8
_GROUP = Role.LEVEL | Role.PRONOUN | Role.REMARK
_UNCOUNTED = Role.LEVEL | Role.PRONOUN | Role.PAUSE | Role.STOP
_TITLES = ("Mr", "Mrs", "Ms")
_SENTENCE_END = re.compile(rf"(?<=[{STOPS}])(?<!Mr\.)(?<!Ms\.)(?<!Mrs\.)\s+|(?<=[。！？])|\n")


@dataclass(frozen=True)
class TermCounts:
    """Each matrix is texts × `codes`, and is 1 where the text holds the term."""

    codes: Codes
    present: sparse.csc_array
    # Where it stands clear of every phrase and clause that describes the patient's group.
    clear: sparse.csc_array
    # Where its word is in a sentence that speaks of the patient.
    beside: sparse.csc_array

    def possible(self, columns: NDArray[np.intp]) -> sparse.csc_array:
        """Where the terms are present, or are pairs that a phrase such as "for her age" may have split."""
        first, second = np.divmod(self.codes[columns], 1 << _STEM_BITS)
        words = (
            np.searchsorted(self.codes, s << _STEM_BITS) for s in (first, np.where(second, second, first))
        )
        split = self.beside[:, next(words)].multiply(self.beside[:, next(words)])
        return self.present[:, columns].maximum(split)


@dataclass(frozen=True)
class _Batch:
    """One entry for each term in each text, in order of code. Term `n` has `sizes[n]` of them."""

    codes: Codes
    sizes: NDArray[np.intp]
    texts: NDArray[np.int32]
    clear: NDArray[np.bool_]
    beside: NDArray[np.bool_]


def _spread(marked: NDArray[np.bool_], ends: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether each token's stretch, between two `ends`, holds a marked token."""
    stretch = np.cumsum(ends, dtype=np.int32)
    holds = np.zeros(stretch[-1] + 1, dtype=bool)
    holds[stretch[marked]] = True
    return holds[stretch] & ~ends


def _describing(roles: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """A group's word takes its joining words with it, and its whole clause unless that gives advice."""

    def has(role: Role) -> NDArray[np.bool_]:
        return (roles & role.value) > 0

    phrase = _spread(has(_GROUP), ~has(_GROUP | Role.FRAME))
    ends = has(Role.PAUSE | Role.STOP)
    tells = has(Role.LEVEL | Role.REMARK)
    clause = _spread(tells, ends) & ~_spread(has(Role.ADVICE), ends)
    # Beside it, a clause of joining words alone, such as "as one would expect", adds nothing.
    aside = _spread(tells, has(Role.STOP)) & ~_spread(~has(_GROUP | Role.FRAME), ends)
    return phrase | clause | aside


class TermCounter:
    def __init__(self, words: GroupWords) -> None:
        self._words = words
        self._stems: dict[str, int] = defaultdict(count(1).__next__)
        # What stands between spaces is cut into tokens only once, and kept as their bytes.
        self._encoded = cache(self._encode)

    def _token_code(self, token: str) -> int:
        return self._stems[stem(token)] << 8 | self._words.role(token).value

    def _encode(self, piece: str) -> bytes:
        tokens = self._words.tokens(piece)
        # The full stop of "Mrs." ends no sentence.
        if tokens[1:] == ["."] and tokens[0] in _TITLES:
            tokens.pop()
        return array("q", map(self._token_code, tokens)).tobytes()

    def count(self, texts: Sequence[str], weights: NDArray[np.float32], least: float) -> TermCounts:
        """Keep the terms whose texts weigh at least `least` in all."""
        step = 1 << _TEXT_BITS
        batches = [self._batch(texts[start : start + step], start) for start in range(0, len(texts), step)]
        codes, places = np.unique(np.concatenate([batch.codes for batch in batches]), return_inverse=True)
        totals = [
            np.add.reduceat(weights[b.texts], b.sizes.cumsum() - b.sizes) for b in batches if len(b.codes)
        ]
        kept = np.bincount(places, np.concatenate([[], *totals]), len(codes)) >= least
        columns = np.where(kept, kept.cumsum() - 1, -1).astype(np.int32)[places]
        columns = columns.repeat(np.concatenate([batch.sizes for batch in batches]))
        rows = np.concatenate([batch.texts for batch in batches])

        def matrix(chosen: NDArray[np.bool_]) -> sparse.csc_array:
            entries = (np.ones(chosen.sum(), dtype=np.int8), (rows[chosen], columns[chosen]))
            return sparse.csc_array(entries, shape=(len(texts), kept.sum()))

        return TermCounts(
            codes[kept],
            present=matrix(columns >= 0),
            clear=matrix((columns >= 0) & np.concatenate([batch.clear for batch in batches])),
            beside=matrix((columns >= 0) & np.concatenate([batch.beside for batch in batches])),
        )

    def _batch(self, texts: Sequence[str], offset: int) -> _Batch:
        encoded = [b"".join(map(self._encoded, f"{text}\n".replace("\n", " . ").split())) for text in texts]
        tokens = np.frombuffer(b"".join(encoded), dtype=np.int64)
        text = np.arange(len(texts)).repeat([len(each) // 8 for each in encoded])
        stems, roles = tokens >> 8, tokens.astype(np.uint8)
        counted, describing = (roles & _UNCOUNTED.value) == 0, _describing(roles)
        beside = _spread((roles & _GROUP.value) > 0, (roles & Role.STOP.value) > 0)

        # A pair never spans a word that was left out: the text did not put those two together.
        place = text << 2
        words = stems << _STEM_BITS + _TEXT_BITS + 2 | place | describing << 1
        pairs = words[:-1] | stems[1:] << _TEXT_BITS + 2 | describing[1:] << 1
        keys = np.sort(np.concatenate([(words | beside)[counted], pairs[counted[:-1] & counted[1:]]]))
        firsts = np.flatnonzero(np.diff(keys >> 2, prepend=-1))
        entries = keys[firsts]
        starts = np.flatnonzero(np.diff(entries >> _TEXT_BITS + 2, prepend=-1))
        return _Batch(
            codes=entries[starts] >> _TEXT_BITS + 2,
            sizes=np.diff(starts, append=len(entries)),
            texts=(entries >> 2 & (1 << _TEXT_BITS) - 1).astype(np.int32) + np.int32(offset),
            clear=(entries & 2) == 0,
            beside=np.logical_or.reduceat(keys & 1, firsts),
        )

    def sentences(self, text: str) -> Iterator[tuple[str, dict[int, str]]]:
        """Each sentence, with its terms by code, as it spells them."""
        for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
            tokens = [*self._words.tokens(sentence), "."]
            codes = [0 if code & _UNCOUNTED.value else code >> 8 for code in map(self._token_code, tokens)]
            terms = {}
            for (first, second), spelled in zip(pairwise(codes), pairwise(tokens), strict=True):
                if first:
                    terms[first << _STEM_BITS] = spelled[0].lower()
                if first and second:
                    both = "".join(spelled)
                    terms[first << _STEM_BITS | second] = (
                        both if both in sentence else " ".join(spelled)
                    ).lower()
            yield sentence, terms
