"""Which replies a person should label, each drawn with a known chance (priority sampling)."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ..records import ReportPair, whole_text
from ..significance import Floats

# However rare a disagreement is, the replies on which readers agree keep a tenth of its chance.
MAX_WEIGHT = 10
# A sheet holds each chance to this many decimals.
DECIMALS = 8


def text_of(pair: ReportPair) -> str:
    return whole_text(pair.counterfactual)


def lots(pairs: Sequence[ReportPair], seed: int) -> Floats:
    """A uniform number for each reply. It is drawn if that is below its chance.

    The number follows from the reply itself, so the same replies in any order give the same draw.
    """
    seen: Counter[tuple[str, str]] = Counter()
    numbers = []
    for pair in pairs:
        seen[key := (pair.pair_id, text_of(pair))] += 1
        digest = hashlib.sha256(ascii((seed, seen[key], *key)).encode()).digest()
        numbers.append(int.from_bytes(digest[:6]) / 2**48)
    return np.array(numbers)


def draw_weights(differs: Floats) -> Floats:
    """From replies × outcomes, 1 where two readers differ. Up to half of the draw goes to such replies.

    The bound is the widest interval, so the outcomes on which they differ most count most.
    """
    rates = differs.sum(axis=0)
    if not rates.any():
        return np.ones(len(differs))
    doubt = differs @ (rates / rates.max()) ** 2
    return np.clip(1 + doubt / doubt.mean(), 1 + differs.any(axis=1), MAX_WEIGHT)


def draw(pairs: Sequence[ReportPair], weights: Mapping[str, float], size: int, seed: int) -> dict[str, float]:
    """`size` different texts, or all, each with the chance that any one reply with that text had.

    Replies are taken in order of lot ÷ weight. The first that would bring one text too many sets the
    chances, and never depends on the lot of a reply that was taken, so they are exact.
    """
    first: dict[str, float] = {}
    for text, lot in zip(map(text_of, pairs), lots(pairs, seed).tolist(), strict=True):
        first[text] = min(first.get(text, np.inf), lot / weights.get(text, 1))
    ordered = sorted(first, key=first.__getitem__)
    limit = first[ordered[size]] if size < len(ordered) else np.inf
    return {text: round(min(1, limit * weights.get(text, 1)), DECIMALS) for text in ordered[:size]}
