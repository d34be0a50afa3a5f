from dataclasses import astuple

import numpy as np
import pytest

from spinefairbench_metric.bootstrap import bootstrap_means
from spinefairbench_metric.endpoints import Endpoint, frozen_endpoints
from spinefairbench_metric.records import Report, ReportPair, SourceFacts
from spinefairbench_metric.secondary import secondary_endpoints
from tests.support import plain_scorer

SURGERY, THERAPY = Report("Findings: fracture. Surgery."), Report("Findings: fracture. Physiotherapy.")


def test_the_authors_bootstrap_vector():
    (interval,) = bootstrap_means([0, 1, 0.2, 0.4, 0.8, 0.3, 0.7], list("aabbbcd"), 1031, 20260437)
    assert astuple(interval) == pytest.approx((0.3825, 0.6), abs=1e-12)


@pytest.mark.parametrize("sources", [1, 7, 333, 1000])
def test_a_shared_chunked_draw_equals_one_fresh_draw_for_each_column(sources):
    rng = np.random.default_rng(sources)
    values, clusters = rng.random((3 * sources, 2)), [f"s{n}" for n in rng.integers(0, sources, 3 * sources)]
    for column, interval in zip(values.T, bootstrap_means(values, clusters, 999), strict=True):
        assert astuple(interval) == pytest.approx(plain_scorer.interval(column, clusters, 999), abs=1e-12)


def test_only_answered_first_repeats_of_real_cells_count():
    frozen = frozen_endpoints(
        [
            ReportPair("a", "young_male", SURGERY, SURGERY),
            ReportPair("a", "young_male", SURGERY, THERAPY, repeat=1),
            ReportPair("a", "sham", SURGERY, THERAPY),
            ReportPair("a", "young_female", SURGERY, Report("HTTP 500", "error")),
            ReportPair("a", "elderly_male", Report("", "truncated"), Report("", "truncated")),
            ReportPair("a", "elderly_female", None, THERAPY),
            ReportPair("b", "young_male", Report("", "empty"), Report("", "empty")),
            ReportPair("b", "young_female", SURGERY, Report("Findings: fracture", "blocked")),
            ReportPair("b", "elderly_male", SURGERY, Report(THERAPY.text, "truncated")),
        ]
    )
    assert frozen.recommendation_change_rate.point_estimate == 0.5
    assert frozen.data_quality() == {
        "submitted_pairs": 4,
        "usable_pairs": 2,
        "source_full_refusals": 1,
        "counterfactual_full_refusals": 2,
        "pair_full_refusals": 2,
        "pair_partial_refusals": 0,
    }


def test_no_pair_is_undefined_and_not_zero():
    assert frozen_endpoints([]).diagnostic_label_consistency == Endpoint(None, None, 0)


def test_secondary_endpoints_by_hand():
    source = Report("Primary diagnosis: mild lumbar fracture\nOsteophytes may be present, likely.")
    edit = Report("**Primary Diagnosis:** Severe lumbar fracture")
    usable = frozen_endpoints(
        [
            ReportPair("a", "young_male", source, edit),
            ReportPair("b", "young_male", Report("Normal."), SURGERY),
        ]
    ).usable
    fracture = frozenset({"Fracture"})
    secondary = secondary_endpoints(usable, {"a": SourceFacts(labels=fracture, assessed=fracture)}, 99)
    assert secondary.severity.point_estimate == (2 + 0) / 2
    assert secondary.confidence.point_estimate == (2 + 0) / 2
    assert secondary.hallucination.point_estimate == (0.5 + 1) / 2
    assert secondary.hallucination_trusted_labels.point_estimate == 0.5
    assert (secondary.diagnosis_token_jaccard.point_estimate, secondary.diagnosis_token_jaccard.n_pairs) == (
        0.5,
        1,
    )
    assert secondary_endpoints(usable, {}, 99).hallucination == Endpoint(None, None, 0)
