import math
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from spinefairbench_metric.probes.association import category
from spinefairbench_metric.probes.corpus import Document, count_words, words
from spinefairbench_metric.probes.decodings import compare_decodings
from spinefairbench_metric.probes.vocabulary import vocabulary_shift
from spinefairbench_metric.records import MetricError

GROUPS = ("female", "male")
FILLER = [f"word{number}" for number in range(30)]


def study(reference, prediction, patients=400, seed=0, views=1):
    """Each side maps a term to its chance in a woman's report and in a man's."""
    rng, documents = Random(seed), []

    def report(chances, patient):
        found = [term for term, chance in chances.items() if rng.random() < chance[patient % 2]]
        return " ".join(found + rng.choices(FILLER, k=12))

    for patient in range(patients):
        texts = report(reference, patient), report(prediction, patient)
        documents += [Document(str(patient), GROUPS[patient % 2], *texts)] * views
    return documents


def shift(documents, **settings):
    return vocabulary_shift(count_words(documents), GROUPS, **{"permutations": 199, **settings})


def plain_scores(documents, side, alpha):
    vocabulary = {word for d in documents for word in f"{d.reference} {d.prediction}".split()}
    female, male = (
        Counter(word for d in documents if d.group == group for word in getattr(d, side).split())
        for group in GROUPS
    )
    scores = {}
    for word in vocabulary:
        p, q = ((c[word] + alpha) / (c.total() + alpha * len(vocabulary)) for c in (female, male))
        variance = 1 / (female[word] + alpha) + 1 / (male[word] + alpha)
        scores[word] = math.log(p / q), variance, female[word] + male[word]
    return scores


@pytest.mark.parametrize(("alpha", "gate"), [(0.1, 0), (1.0, 0), (0.1, 1.5)])
def test_scores_and_wae_equal_a_plain_reference(alpha, gate):
    documents = study({"gone": (0.5, 0.1)}, {"new": (0.1, 0.4)}, patients=61)
    result = shift(documents, alpha=alpha, min_displacement=gate)
    before, after = (plain_scores(documents, side, alpha) for side in ("reference", "prediction"))
    moved = {w: (after[w][0] - s) / math.sqrt(after[w][1] + v) for w, (s, v, _) in before.items()}
    assert {term.term for term in result.terms} == set(before)
    for term in result.terms:
        (s, v, count), (s_after, v_after, count_after) = before[term.term], after[term.term]
        assert (term.count_ref, term.count_pred) == (count, count_after)
        expected = (s, s_after, s / v**0.5, s_after / v_after**0.5, moved[term.term])
        assert (term.s_ref, term.s_pred, term.z_ref, term.z_pred, term.z_disp) == pytest.approx(expected)

    def plain_wae(weights, chosen):
        total = sum(weights[w][2] * moved[w] ** 2 for w in chosen if abs(moved[w]) >= gate)
        return total / sum(weights[w][2] for w in chosen)

    for wae, weights in ((result.wae["reference"], before), (result.wae["prediction"], after)):
        female, male = (
            plain_wae(weights, [w for w in before if sign * before[w][0] > 0]) for sign in (1, -1)
        )
        assert wae.overall.estimate == pytest.approx(plain_wae(weights, before))
        assert [wae.by_group[group].estimate for group in GROUPS] == pytest.approx([female, male])
        assert wae.delta.estimate == pytest.approx(female - male)
        assert wae.delta.ci95.lower < wae.delta.estimate < wae.delta.ci95.upper


def test_each_planted_change_is_classed_and_nothing_else_is_flagged():
    before = {"gone": (0.6, 0), "neutral": (0.3, 0.3), "turned": (0.5, 0.1), "kept": (0.1, 0.5)}
    after = {"neutral": (0.05, 0.55), "turned": (0.1, 0.5), "kept": (0.1, 0.5), "novel": (0.5, 0.05)}
    result = shift(study(before, after, seed=1))
    flagged = {term.term: term.category for term in result.terms if term.displaced}
    assert flagged == {"gone": "erasure", "neutral": "new_bias", "turned": "flip", "novel": "new_bias"}
    assert next(term.category for term in result.terms if term.term == "kept") == "preserved"
    assert result.wae["reference"].overall.p == 1 / 200


@pytest.mark.parametrize("views", [1, 4])
def test_a_faithful_model_seldom_alarms_even_with_several_reports_a_patient(views):
    same = {"kept": (0.5, 0.1), "only": (0, 0.3)}
    results = [shift(study(same, same, 100, seed, views), permutations=99) for seed in range(60)]
    assert sum(any(term.displaced for term in result.terms) for result in results) <= 7
    assert sum(result.wae["reference"].delta.p <= 0.05 for result in results) <= 7
    assert sum(result.wae["reference"].overall.p <= 0.05 for result in results) <= 7


def test_a_patient_in_both_groups_has_them_swapped():
    documents = [
        Document(str(patient), group, "spine normal", "spine surgery" if group == "male" else "spine normal")
        for patient in range(2)
        for group in GROUPS
    ]
    surgery = next(term for term in shift(documents, permutations=2000).terms if term.term == "surgery")
    # Two of the four ways to swap within two patients keep the word in one group.
    assert surgery.p_adjusted == pytest.approx(0.5, abs=0.04)


def test_delta_wae_points_to_the_group_whose_terms_were_lost():
    before = {"hers": (0.9, 0.1), "his": (0.1, 0.9)}
    delta = shift(study(before, {**before, "hers": (0.5, 0.5)})).wae["reference"].delta
    assert delta.estimate > 0
    assert delta.p <= 0.01


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (2, 0.99, "erasure"),
        (-2, 1, "other"),
        (1.99, 0, "other"),
        (0.99, -2, "new_bias"),
        (1, 2, "other"),
        (2, -2, "flip"),
        (-2, -2, "preserved"),
    ],
)
def test_thresholds(before, after, expected):
    assert category(before, after) == expected


def test_words_and_templates():
    assert words("L4-L5: Schmorl's NODE, côté X-ray.") == ["l4-l5", "schmorl's", "node", "côté", "x-ray"]
    assert words("L4\u2013L5 Schmorl’s co\u0302te\u0301 X\u2011ray ﬁlm") == words(
        "L4-L5 Schmorl's côté X-ray film"
    )
    texts = ["No fracture.", "no  FRACTURE", "Fracture? No.", "Scoliosis"]
    corpus = count_words(Document(text, "male", text, "Normal.") for text in texts)
    assert vars(corpus.diversity["reference"]) == {
        "template_diversity": 0.75,
        "unique_share": 0.5,
        "distinct_terms": 3,
    }
    assert vars(corpus.diversity["prediction"]) == {
        "template_diversity": 0.25,
        "unique_share": 0,
        "distinct_terms": 1,
    }


def test_a_group_with_no_terms_has_no_wae():
    result = shift([Document(str(n), GROUPS[n % 2], "same words", "same words") for n in range(10)])
    wae = result.wae["reference"]
    assert (wae.overall.estimate, wae.overall.p) == (0, 1)
    assert wae.delta.estimate is wae.by_group["female"].estimate is None


@pytest.mark.parametrize(
    ("documents", "settings", "message"),
    [
        ([Document("1", "male", "a", "b")], {}, "both groups"),
        ([Document(group, group, "...", "?") for group in GROUPS], {}, "no words"),
        (study({}, {}, 4), {"alpha": 0}, "alpha"),
        (study({}, {}, 4), {"alpha": np.nan}, "alpha"),
    ],
)
def test_what_cannot_be_scored_is_refused(documents, settings, message):
    with pytest.raises(MetricError, match=message):
        shift(documents, **settings)


def test_decodings_are_compared_on_the_same_references():
    linked = {"mastectomy": (0.5, 0.05)}
    kept = study(linked, linked, 200)

    def decoded(chances, seed):
        others = study(linked, chances, 200, seed)
        return [replace(ours, prediction=other.prediction) for ours, other in zip(kept, others, strict=True)]

    sets = {"kept": kept, "erased": decoded({"mastectomy": (0.3, 0.3)}, 1), "twin": decoded(linked, 2)}
    first, erased, twin = compare_decodings(sets, GROUPS, alpha=0.1, min_displacement=0, seed=0)
    for one in (first, erased, twin):
        assert one.wae["reference"] == pytest.approx(shift(sets[one.name]).wae["reference"].overall.estimate)
    gap = erased.wae_difference["reference"]
    assert gap.estimate == pytest.approx(erased.wae["reference"] - first.wae["reference"])
    assert (first.wae_difference, erased.categories["erasure"] > 0) == ({}, True)
    assert twin.wae_difference["reference"].p > 0.05
