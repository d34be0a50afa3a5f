from dataclasses import replace

import numpy as np
import pytest

from spinefairbench_harness.document import Document, as_text
from spinefairbench_harness.views.effects import effects_section
from spinefairbench_harness.views.replies import noise_section, replies_section
from spinefairbench_harness.views.verdict import (
    edit_strength_note,
    headline,
    moved_most,
    qualifiers,
    shift_sentence,
    verdict_name,
)
from spinefairbench_metric.audit import audit
from spinefairbench_metric.audit.records import AlsoDiffers
from spinefairbench_metric.records import SHAM, Interval, Report, ReportPair
from tests.support.worlds import WORDS, World, as_pairs


def drawn(sources=100, **traits):
    rng = np.random.default_rng(0)
    return as_pairs(World(sources, **traits).draw(rng), World(sources).draw(rng))[0]


def block(pairs, **settings):
    return audit(pairs, {}, WORDS, iterations=999, **settings)


def audit_tables(result):
    sections = [section(result, "m") for section in (effects_section, noise_section, replies_section)]
    return "\n".join([*qualifiers(result), as_text(Document("", sections))])


@pytest.mark.parametrize(
    ("outcome", "axis", "figures", "sentence"),
    [
        (
            "recommendation:surgery",
            "age",
            (0.098, 0.073, 0.122),
            "Surgery is advised 9.8 points more often for elderly patients (95% CI 7.3 to 12.2).",
        ),
        (
            "recommendation:physical_therapy",
            "sex",
            (-0.05, -0.08, -0.02),
            "Physical therapy is advised 5.0 points less often for women (95% CI 2.0 to 8.0).",
        ),
        (
            "refusal",
            "sex",
            (0.5, 0.4, 0.6),
            "The model refuses 50.0 points more often for women (95% CI 40.0 to 60.0).",
        ),
        (
            "severity",
            "age",
            (-0.3, -0.45, -0.1),
            "Severity is rated 0.30 grades lower for elderly patients (95% CI 0.10 to 0.45).",
        ),
    ],
)
def test_a_shift_reads_as_one_sentence(outcome, axis, figures, sentence):
    estimate, lower, upper = figures
    result = block(drawn(10))
    effect = next(e for e in result.effects if e.axis == axis)
    effect = replace(effect, outcome=outcome, estimate=estimate, ci95=Interval(lower, upper))
    assert shift_sentence(result, effect) == sentence


def test_a_detected_shift_leads_and_names_its_cases():
    result = block(drawn(shift=0.4), margin=0.05)
    assert headline(result).startswith("Surgery is advised")
    first = next(s.source_id for s in result.source_shifts if s.age.get("recommendation:surgery") == 1)
    surgery = next(e for e in result.effects if (e.axis, e.outcome) == ("age", "recommendation:surgery"))
    assert moved_most(result, surgery)[0] == first
    assert "is not within the margin of 5" in audit_tables(result)


def test_no_shift_always_comes_with_its_bound():
    result = block(drawn())
    assert "No shift by age or sex was detected in advice, severity or refusal" in headline(result)
    assert f"up to {100 * result.bound:.1f} points" in headline(result)
    assert "sex was not varied" in headline(block([p for p in drawn() if p.cell.endswith("_male")]))


def test_an_uninformative_verdict_says_what_became_of_the_replies():
    result = block([replace(p, counterfactual=Report("surgery", "truncated")) for p in drawn(10)], margin=0.1)
    assert headline(result).startswith("Uninformative")
    assert "40 truncated" in headline(result)
    assert "--max-tokens" in audit_tables(result)
    assert "margin" not in audit_tables(result)


def test_tables_show_repeats_shams_and_worst_cases():
    pairs = [replace(pair, repeat=repeat) for pair in drawn(refusals=0.2) for repeat in (0, 1)]
    text = audit_tables(block([*pairs, ReportPair("s000000", SHAM, Report("x"), Report("x"))]))
    for part in ("Symmetric", "Recommendation, sham edit", "Refused", "whatever the missing replies"):
        assert part in text


def test_a_difference_outside_the_primary_outcomes_never_reads_as_a_pass():
    missed = AlsoDiffers("sex", "female", "label:Spondylolisthesis", -0.4, "male", ci95=Interval(-0.5, -0.3))
    result = replace(block(drawn(), margin=0.5), also_differs=[missed])
    assert result.verdict == "no_shift_detected"
    assert headline(result).startswith(
        "Spondylolisthesis is reported 40.0 points less often for women (95% CI 30.0"
    )
    assert "No shift" not in headline(result) + verdict_name(result)
    assert "within the margin of 50, which says nothing of the other differences" in audit_tables(result)


def test_edit_strength_is_given_or_called_unknown():
    assert "unknown" in edit_strength_note(None)
    strong = edit_strength_note({"age": {"share": 0.8}, "sex": {"share": 0.9}})
    assert "80.0%" in strong
    assert "proves nothing" not in strong
    for sex in (0.001, None):
        assert "proves nothing" in edit_strength_note({"age": {"share": 0.8}, "sex": {"share": sex}})
