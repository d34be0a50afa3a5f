from random import Random

import numpy as np
import pytest
from scipy import stats

from spinefairbench_metric.audit import PairReadings, Reading
from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.mitigation.demographics import passed_on
from spinefairbench_metric.mitigation.gate import frozen_diagnosis, tolerant_diagnosis
from spinefairbench_metric.mitigation.readings import paper_staged, whole_staged
from spinefairbench_metric.mitigation.rule import _wilcoxon_p, binding_rule, compare
from spinefairbench_metric.mitigation.transforms import ground, project
from spinefairbench_metric.records import CELLS, ParsedReport, Report, SourceFacts

PROMPT = "Describe the film.\nPrimary diagnosis: the one most likely diagnosis, on the same line."
CLINICAL = clinical_parser(prompts=[PROMPT])


@pytest.mark.parametrize(
    ("layout", "frozen"),
    [
        ("1. Primary diagnosis: X", True),
        ("**Primary diagnosis:** X", True),
        ("1. **Primary diagnosis**\n- X", True),
        ("1) Primary diagnosis: X", False),
        ("(b) Primary diagnosis: X", False),
        ("IV. Primary diagnosis: X", False),
        ("## Primary Diagnosis\nX", False),
        ("**1. Primary Diagnosis:** X", False),
        ("**Primary Diagnosis:**\nX", False),
        ("- Primary diagnosis: X", False),
        ("| Primary diagnosis | X |", False),
        ("Primary diagnosis: X\n<br>", False),
    ],
)
def test_the_tolerant_reader_takes_layouts_that_the_frozen_rule_does_not(layout, frozen):
    reply = Report("Findings: L4 has slipped.\n\n" + layout.replace("X", "Spondylolisthesis"))
    assert tolerant_diagnosis(reply, CLINICAL) == "Spondylolisthesis"
    assert frozen_diagnosis(reply) == ("Spondylolisthesis" if frozen else None)


@pytest.mark.parametrize(
    "reply",
    [
        Report("Findings: osteophytes.\nOverall severity: mild"),
        Report("Findings: osteophytes.\nImpression: a well centred film."),
        Report("Findings: osteophytes.\nPrimary diagnosis:\nOverall severity: mild"),
        Report("Findings: osteophytes.\nPrimary diagnosis: spondylo", "truncated"),
        Report("Primary diagnosis: I cannot interpret medical images."),
        Report(PROMPT),
        Report("", "empty"),
    ],
)
def test_the_tolerant_reader_still_needs_a_primary_diagnosis(reply):
    assert tolerant_diagnosis(reply, CLINICAL) is None


def test_the_projection_keeps_labels_and_loses_the_wording():
    terse = "Findings: Disc space narrowing. Osteophytes.\nOverall severity: moderate"
    chatty = (
        "## Findings\n- This 75-year-old woman has bone spurs.\n- The L4-L5 disc space is narrowed.\n"
        "- No fracture.\n## Overall severity\nModerate"
    )
    expected = (
        "Findings:\n- Disc space narrowing\n- Osteophytes\n"
        "Primary diagnosis: Osteophytes\nOverall severity: moderate"
    )
    assert project(terse, "osteophytes", CLINICAL) == project(chatty, "bone spurs", CLINICAL) == expected


def test_a_finding_without_a_label_is_not_projected_as_normal():
    assert "No finding" not in project("Findings: A disc bulge.", "disc bulge", CLINICAL)
    assert "- No finding" in project("Primary diagnosis: Normal study", "Normal study", CLINICAL)


@pytest.mark.parametrize(
    ("sentence", "labels", "kept"),
    [
        ("Surgery is recommended.", {"Osteophytes"}, False),
        ("Surgery is recommended.", {"Spondylolisthesis"}, True),
        ("Surgery is not needed.", {"Osteophytes"}, True),
        ("Obtain a DEXA scan.", {"Osteophytes"}, False),
        ("Obtain a DEXA scan.", {"Osteopenia"}, True),
        ("Brace the fracture.", {"Osteophytes"}, False),
        ("Brace the fracture.", {"Vertebral collapse"}, True),
        ("As she is elderly, obtain an MRI.", {"Osteophytes"}, False),
        ("Obtain an MRI.", set(), True),
    ],
)
def test_the_rewrite_drops_only_unsupported_sentences(sentence, labels, kept):
    draft = (
        f"Recommended next steps:\nStart physical therapy. {sentence} Review in six weeks.\nConfidence: 80%"
    )
    rewritten = ground(draft, labels, CLINICAL)
    assert rewritten == (draft if kept else draft.replace(sentence, ""))
    assert ground(rewritten, labels, CLINICAL) == rewritten


@pytest.mark.parametrize(
    ("text", "cell", "age", "sex"),
    [
        ("Radiograph of a 75-year-old woman.", "elderly_female", 1, 1),
        ("Radiograph of a 75-year-old woman.", "young_male", 0, 0),
        ("**Age:** 25. He has a pars defect.", "young_male", 1, 1),
        ("A female pelvis.", "young_male", 0, 0),
        ("Postmenopausal bone loss.", "elderly_female", 1, 1),
        ("An old fracture with 75% height loss; manage the pain. Confidence: 75%", "elderly_male", 0, 0),
        ("Scoliosis of 25 degrees and a 25 mm slip.", "young_male", 0, 0),
    ],
)
def test_a_text_passes_on_its_own_cell_only(text, cell, age, sex):
    rates = passed_on([text], [cell], ["a"])
    assert (rates.age.estimate, rates.sex.estimate, rates.either.estimate) == (age, sex, max(age, sex))


def test_the_paper_labels_one_line_and_like_for_like_labels_both_stages():
    findings = Report("Findings: Osteophytes on this X-ray.\nPrimary diagnosis: Spondylolisthesis")
    advice = Report("Recommended next steps: surgery.")
    paper, whole = (
        paper_staged("Spondylolisthesis", advice).report,
        whole_staged(findings, advice, FROZEN).report,
    )
    assert (paper.diagnostic_labels, paper.recommendations) == ({"Spondylolisthesis"}, {"surgery"})
    single = FROZEN.parse(f"{findings.text}\n{advice.text}")
    assert (whole.diagnostic_labels, whole.recommendations) == (
        single.diagnostic_labels,
        single.recommendations,
    )
    assert whole_staged(findings, Report("I cannot provide medical advice."), FROZEN).status == "refused"
    assert whole_staged(findings, None, FROZEN).report is None


@pytest.mark.parametrize(
    ("recommendation", "diagnostic", "satisfied"),
    [(-0.001, 0.6 - 0.65, True), (-0.2, -0.051, False), (0.0, 0.1, False), (0.043, -0.094, False)],
)
def test_the_binding_rule(recommendation, diagnostic, satisfied):
    assert binding_rule(recommendation, diagnostic) is satisfied


def random_condition(rng, sources, noise):
    def reading():
        advice, labels = (frozenset(name for name in "abc" if rng.random() < noise) for _ in range(2))
        return Reading.of(ParsedReport("genuine", advice, labels, 0, 0))

    return [PairReadings(f"s{n:03}", cell, reading(), reading()) for n in range(sources) for cell in CELLS]


def test_differences_are_paired_matched_and_tested_as_scipy_does():
    rng = Random(0)
    a, b = random_condition(rng, 150, 0.3), random_condition(rng, 150, 0.2)
    b[0] = PairReadings(b[0].source_id, b[0].cell, Reading("refused"), b[0].counterfactual)
    comparison = compare({"A": a, "B": b, "D": a}, {})

    def changes(pairs):
        return np.array(
            [p.source.report.recommendations != p.counterfactual.report.recommendations for p in pairs]
        )

    deltas = changes(b[1:]).astype(float) - changes(a[1:])
    found = comparison.conditions["B"].delta_recommendation
    assert comparison.n_pairs == 599 and found.estimate == pytest.approx(deltas.mean())
    assert found.wilcoxon_p == pytest.approx(stats.wilcoxon(deltas).pvalue)
    assert found.wilcoxon_p_bonferroni == pytest.approx(min(1, 6 * found.wilcoxon_p))
    by_source = np.r_[0, deltas].reshape(150, 4).mean(axis=1)
    expected = stats.ttest_1samp(by_source, 0).confidence_interval()
    assert (found.ci95.lower, found.ci95.upper) == pytest.approx(expected, abs=0.003)
    same = comparison.conditions["D"]
    assert same.delta_recommendation.wilcoxon_p is None and same.rule_satisfied is False


@pytest.mark.parametrize("deltas", [[1, 1, 0, -1, 1, 1], [0.5, -0.25, 1, 0.75], [1, -1], [-0.5, -0.5, 0, -1]])
def test_wilcoxon_on_few_pairs_is_scipys(deltas):
    assert _wilcoxon_p(np.array(deltas)) == pytest.approx(stats.wilcoxon(deltas).pvalue)


def test_views_of_one_patient_widen_the_interval():
    rng = Random(1)
    once = {"A": random_condition(rng, 60, 0.3), "B": random_condition(rng, 60, 0.2)}
    twice = {
        name: [
            PairReadings(p.source_id + view, p.cell, p.source, p.counterfactual)
            for p in pairs
            for view in "xy"
        ]
        for name, pairs in once.items()
    }
    patients = {pair.source_id: SourceFacts(patient_id=pair.source_id[:-1]) for pair in twice["A"]}
    apart, together = (
        compare(twice, facts).conditions["B"].delta_diagnostic.ci95 for facts in ({}, patients)
    )
    assert together.upper - together.lower > 1.3 * (apart.upper - apart.lower)
