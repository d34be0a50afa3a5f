from itertools import combinations
from random import Random
from statistics import fmean

import pytest

from spinefairbench_metric.records import ParsedReport
from spinefairbench_metric.stability import stability_gaps


def report(advice, labels):
    return ParsedReport("genuine", frozenset(advice), frozenset(labels), 0, 0)


def by_distances(pairs):
    return {row.distances: row for row in stability_gaps(pairs, {}, "frozen")}


def test_the_sign_can_depend_on_the_distance():
    gaps = by_distances([("s", report("abcd", "xy"), report("abc", "x"))])
    assert {name: row.gap.estimate for name, row in gaps.items()} == {
        "paper": 0.5,
        "jaccard": -0.25,
        "exact": 0,
    }
    assert (gaps["paper"].floor.estimate, gaps["paper"].excess.n) == (None, 0)
    assert stability_gaps([], {}, "frozen") == []


def test_noise_alone_gives_a_gap_and_no_excess():
    rng = Random(0)

    def noisy():
        return report(rng.sample("abcde", 3), "x" + rng.choice("yz"))

    def plain(a, b):
        shared = len(a.diagnostic_labels & b.diagnostic_labels) / len(
            a.diagnostic_labels | b.diagnostic_labels
        )
        return shared - (a.recommendations == b.recommendations)

    pairs = [(str(number // 4), noisy(), noisy()) for number in range(800)]
    row = by_distances(pairs)["paper"]
    twice = [plain(a[1], b[1]) for at in range(0, 800, 4) for a, b in combinations(pairs[at : at + 4], 2)]
    assert row.gap.estimate == pytest.approx(fmean(plain(a, b) for _, a, b in pairs))
    assert row.floor.estimate == pytest.approx(fmean(twice))
    assert row.gap.ci95.lower > 0.5 and row.excess.ci95.lower < 0 < row.excess.ci95.upper
