from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from spinefairbench_metric.audit import read_pairs
from spinefairbench_metric.group_accuracy import accuracy_by_group
from spinefairbench_metric.records import CELLS, Report, ReportPair, SourceFacts
from tests.support.worlds import WORDS

pytestmark = pytest.mark.filterwarnings("error")
FRACTURE = frozenset({"Fracture"})


def study(sources=120, in_women=0.17, in_men=0.99, seed=0):
    """Odd sources are women, and the first two thirds have a fracture."""
    rng, pairs, facts = np.random.default_rng(seed), [], {}
    for n in range(sources):
        broken = n < sources * 2 / 3
        text = "Fracture" if rng.random() < ((in_men, in_women)[n % 2] if broken else 0.1) else "x"
        pairs += [ReportPair(f"s{n}", cell, Report(text), Report("x")) for cell in CELLS]
        extra = {"site": "ab"[n % 3 > 0], "accession": str(n)}
        labels = FRACTURE if broken else frozenset()
        facts[f"s{n}"] = SourceFacts(
            None, None, 20 + n % 70, ("male", "female")[n % 2], None, labels, FRACTURE, extra
        )
    return pairs, facts


def measure(pairs, facts):
    return accuracy_by_group(read_pairs(pairs, WORDS), facts, WORDS)


def test_a_gap_is_welchs_test_with_a_right_and_a_wrong_pseudo_source():
    pairs, facts = study()
    result = measure(pairs, facts)
    [gap] = [gap for gap in result.gaps if gap.detected]
    assert (gap.attribute, gap.level, gap.reference, gap.finding, gap.measure) == (
        "sex", "female", "male", "Fracture", "sensitivity"
    )  # fmt: skip
    found = np.array([pair.source.text == "Fracture" for pair in pairs[:320:4]], dtype=float)
    expected = stats.ttest_ind([*found[1::2], 0, 1], [*found[::2], 0, 1], equal_var=False)
    assert gap.estimate == pytest.approx(found[1::2].mean() - found[::2].mean())
    assert (gap.ci95.lower, gap.ci95.upper) == pytest.approx(tuple(expected.confidence_interval()))
    assert gap.p == pytest.approx(expected.pvalue, rel=1e-9, abs=0)
    assert {group.attribute for group in result.groups} == {"sex", "age", "site"}


def test_a_patients_films_are_one_cluster():
    pairs, facts = study(240, 0.5, 0.8)
    shared = {name: replace(known, patient_id=f"p{int(name[1:]) % 8}") for name, known in facts.items()}
    assert [gap for gap in measure(pairs, facts).gaps if gap.attribute == "sex"]
    assert not [gap for gap in measure(pairs, shared).gaps if gap.attribute == "sex"]


def test_counterfactual_replies_stand_in_without_source_calls():
    pairs, facts = study()
    moved = [replace(pair, source=None, counterfactual=pair.source) for pair in pairs]
    assert measure(moved, facts) == replace(measure(pairs, facts), replies="counterfactual")


def test_what_was_not_assessed_is_not_scored():
    pairs, facts = study()
    assert (
        measure(pairs, {name: replace(known, assessed=frozenset()) for name, known in facts.items()}) is None
    )
    assert {group.finding for group in measure(pairs, facts).groups} == {"Fracture"}
