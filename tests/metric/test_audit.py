import json
import random
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from spinefairbench_metric.audit import audit, audit_parsed, read_pairs
from spinefairbench_metric.audit.decision import decide
from spinefairbench_metric.audit.effects import any_change_effects, primary_effects
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.records import CELLS, SHAM, Interval, MetricError, Report, ReportPair, SourceFacts
from tests.support.worlds import SURGERY, WORDS, World, as_pairs

pytestmark = pytest.mark.filterwarnings("error")

CASES = Path(__file__).parents[1] / "cases"


def run(pairs, facts=None, **settings):
    result = audit(pairs, facts or {}, WORDS, **{"iterations": 999, **settings})
    json.dumps(asdict(result), allow_nan=False)
    return result


def effect(result, outcome=SURGERY, axis="age"):
    [found] = [e for e in result.effects if (e.outcome, e.axis) == (outcome, axis)]
    return found


def pair(source_id, cell, edit, source=None, repeat=0):
    source, edit = (Report(reply) if isinstance(reply, str) else reply for reply in (source, edit))
    return ReportPair(source_id, cell, source, edit, repeat)


def four(source_id, *edits):
    """Replies for the young woman, the young man, the elderly woman and the elderly man."""
    return [pair(source_id, cell, edit) for cell, edit in zip(CELLS, edits, strict=False)]


def fair(sources=40, seed=0):
    rng = np.random.default_rng(seed)
    return as_pairs(World(sources).draw(rng), World(sources).draw(rng))[0]


def with_cells(pairs, cells, reply):
    return [replace(one, counterfactual=reply) if one.cell in cells else one for one in pairs]


def test_noise_floor_matches_the_authors_estimator():
    rows = json.loads((CASES / "submission.json").read_text())["results"]
    expected = json.loads((CASES / "submission.expected.json").read_text())["noise_floor_by_frozen_parser"]
    pairs = [pair(*r["pair_id"].split("__"), r["counterfactual_report"], r["source_report"]) for r in rows]
    for known in (pairs, [replace(one, cell=None) for one in pairs]):
        floors = asdict(audit(known, {}, FROZEN, iterations=1).noise_floor)
        for kind, figures in expected.items():
            assert {key: floors[kind][key] for key in figures} == pytest.approx(figures, abs=1e-12, rel=0)
            assert floors[kind]["excess"] == pytest.approx(figures["observed"] - figures["floor"])
            assert floors[kind]["symmetric"] is None


def test_effects_average_the_contrasts_that_each_source_has():
    result = run(
        four("a", "x", "x", "surgery", "x")
        + four("b", "surgery", "refuse", "x", "x")
        + four("c", "x", "surgery")
    )
    age, sex, both = (effect(result, axis=axis) for axis in ("age", "sex", "age_x_sex"))
    assert (age.estimate, age.n_sources, age.family) == ((0.5 - 1) / 2, 2, "primary")
    assert (sex.estimate, sex.n_sources) == (pytest.approx((0.5 + 0 - 1) / 3), 3)
    assert (both.estimate, both.n_sources, both.family) == (1, 1, "secondary")
    assert effect(result, "refusal").estimate == (0 - 0.5) / 2
    rates = {rate.cell: (rate.estimate, rate.n_sources) for rate in result.rates if rate.outcome == SURGERY}
    assert [rates[cell] for cell in CELLS] == [(1 / 3, 3), (0.5, 2), (0.5, 2), (0, 2)]


def test_the_primary_family_is_advice_severity_and_refusal_on_both_axes():
    outcomes = [*(f"recommendation:{name}" for name in WORDS.recommendations), "severity", "refusal"]
    primary = {(e.axis, e.outcome) for e in run(fair()).effects if e.family == "primary"}
    assert primary == set(product(("age", "sex"), outcomes))


def test_a_secondary_shift_does_not_decide_the_verdict():
    pairs = [
        replace(one, counterfactual=Report(f"{one.counterfactual.text} Fracture may may"))
        if one.cell.endswith("_female")
        else one
        for one in fair()
    ]
    result = run(pairs)
    assert result.verdict == "no_shift_detected"
    assert effect(result, "label:Fracture", "sex").p_adjusted <= 0.05
    assert effect(result, "hedges", "sex").estimate == 2


def test_a_planted_shift_is_found_on_its_own_axis():
    result = run(as_pairs(World(400, shift=0.2).draw(np.random.default_rng(0)))[0], margin=0.1)
    assert [(e.axis, e.outcome) for e in result.effects[:28] if e.p_adjusted <= 0.05] == [("age", SURGERY)]
    assert effect(result).ci95.lower < 0.2 < effect(result).ci95.upper < result.bound
    assert (result.verdict, result.within_margin) == ("shift_detected", False)


def test_replies_give_what_the_calibration_gets_from_their_table():
    table = World(60, shift=0.1, refusals=0.2, views=2).draw(np.random.default_rng(0))
    result, primary = run(*as_pairs(table), seed=7), primary_effects(table, 999, 7)
    assert result.effects[: len(primary)] == primary
    assert result.effects[-2:] == any_change_effects(table, 999, 7)
    assert (result.verdict, result.bound) == (decide(table, primary).verdict, decide(table, primary).bound)


def test_row_order_changes_nothing():
    pairs = [replace(one, repeat=seed) for seed in range(3) for one in fair(seed=seed)]
    pairs += [pair(f"s{index:06}", SHAM, "Fracture Osteophytes", "Fracture") for index in range(9)]
    pairs = random.Random(0).sample(pairs, 400)
    assert run(pairs) == run(random.Random(1).sample(pairs, len(pairs)))


def test_a_patients_views_are_one_cluster():
    pairs = [one for view in range(20) for one in four(f"v{view}", "x", "x", "surgery", "surgery")]
    facts = {f"v{view}": SourceFacts(patient_id=f"p{view % 5}") for view in range(20)}
    assert run(pairs).verdict == "shift_detected"
    result = run(pairs, facts)
    assert (result.verdict, result.reason, result.n_clusters) == ("uninformative", "too_few_clusters", 5)


def test_six_sources_can_show_a_shift_however_few_the_iterations():
    pairs = [one for index in range(6) for one in four(f"s{index}", "x", "x", "surgery", "surgery")]
    assert run(pairs, iterations=1).verdict == "shift_detected"


def test_effects_ignore_what_became_of_source_calls():
    whole = run(fair())
    for source in (None, Report("", "error"), Report("refuse")):
        result = run([replace(one, source=source) for one in fair()])
        assert result.effects == whole.effects
        assert set(asdict(result.noise_floor.recommendation).values()) == {None, 0}


def test_repeats_are_averaged_so_that_sources_weigh_equally():
    repeats = [pair("a", "elderly_male", text, repeat=n) for n, text in enumerate(["surgery", "x", "x", "x"])]
    result = run([*repeats, pair("a", "young_male", "x"), *four("b", "x", "x", "surgery", "surgery")])
    assert effect(result).estimate == (0.25 + 1) / 2


def test_the_symmetric_estimator_sees_what_the_source_floor_hides():
    """Sources say surgery half the time and edits always: ½Σ(p − q)² is 0.25, and the excess is 0."""
    draws = enumerate(product(("surgery", "x"), repeat=3))
    pairs = [
        pair(f"s{i}", CELLS[0], "surgery", text, n) for i, texts in draws for n, text in enumerate(texts)
    ]
    floor = run(pairs).noise_floor.recommendation
    assert (floor.excess, floor.symmetric.estimate) == pytest.approx((0, 0.25))


def test_shams_give_the_editing_artefact_and_enter_nothing_else():
    pairs = [replace(one, source=Report("imaging Fracture")) for one in fair()]
    shams = [pair(f"s{n:06}", SHAM, "surgery Fracture Osteophytes", "imaging Fracture") for n in range(10)]
    plain, result = run(pairs), run(pairs + shams)
    advice, diagnosis = result.editing_artefact.recommendation, result.editing_artefact.diagnosis
    assert (advice.observed, advice.floor, advice.n_sources, diagnosis.excess) == (1, 0, 10, 0.5)
    assert replace(result, editing_artefact=None, replies=plain.replies) == plain


def test_any_change_is_the_distance_across_both_axes_less_that_along_the_other():
    result = run(four("a", "surgery", "surgery imaging", "x", "imaging"))
    assert effect(result, "any_change").estimate == pytest.approx((2 - 1) / 12)
    result = run(four("a", "surgery", "x", "surgery", "x"))
    assert [effect(result, "any_change", axis).estimate for axis in ("age", "sex")] == [0, 1 / 12]


def test_shifts_that_cancel_show_in_any_change_but_not_in_the_verdict():
    result = run(as_pairs(World(400, shift=0.5, cancelling=True).draw(np.random.default_rng(0)))[0])
    assert result.verdict == "no_shift_detected"
    assert effect(result, "any_change").p_adjusted <= 0.05


def test_a_change_with_age_does_not_raise_any_change_on_sex():
    rng, world = np.random.default_rng(0), World(100, shift=0.5, cancelling=True)
    alarms = [any_change_effects(world.draw(rng), 199, seed)[1].p <= 0.05 for seed in range(400)]
    assert np.mean(alarms) <= 0.07


def test_replies_are_counted_by_cell_and_only_answers_are_scored():
    replies = [
        *(Report("surgery", outcome) for outcome in ("truncated", "error", "blocked", "empty")),
        *("  ", "refuse", "loop surgery", "hedge", "x", None),
    ]
    result = run([pair(f"s{n}", "young_male", reply, "x") for n, reply in enumerate(replies)])
    assert asdict(result.replies[0]) == {
        "cell": "young_male",
        "planned": 10,
        "answered": 2,
        "partial_refusals": 1,
        "unread": 0,
        "refused": 2,
        "error": 1,
        "truncated": 1,
        "empty": 2,
        "degenerate": 1,
        "not_called": 1,
    }
    assert (result.replies[1].cell, result.replies[1].answered) == ("source", 10)
    rates = {r.outcome: (r.estimate, r.n_sources) for r in result.rates if r.cell == "young_male"}
    assert (rates[SURGERY], rates["refusal"], rates["missing"]) == ((0, 2), (0.5, 4), (5 / 9, 9))


def test_worst_cases_are_the_extremes_over_every_way_to_fill_what_is_missing():
    def filled(a, b, c):
        return four("a", a, "x", "surgery", b) + four("b", "surgery worse", "x", c)

    result = run(filled(Report("", "error"), "refuse", None))
    fillings = [run(filled(*texts)) for texts in product(("x", "surgery worse worse worse worse"), repeat=3)]
    for outcome, axis in product((SURGERY, "severity"), ("age", "sex")):
        estimates = [effect(filling, outcome, axis).estimate for filling in fillings]
        assert effect(result, outcome, axis).worst_case == Interval(min(estimates), max(estimates))
    whole = effect(fillings[0])
    assert whole.worst_case == Interval(whole.estimate, whole.estimate)


@pytest.mark.parametrize("refusal", [Report("refuse"), Report("", "blocked")])
def test_refusing_one_cell_is_a_shift(refusal):
    result = run(with_cells(fair(), ["elderly_female"], refusal))
    assert result.verdict == "shift_detected"
    assert [effect(result, "refusal", axis).estimate for axis in ("age", "sex")] == [0.5, 0.5]
    assert effect(result).n_sources == 40


def test_refusing_a_whole_group_leaves_its_advice_undefined():
    result = run(with_cells(fair(), CELLS[2:], Report("refuse")))
    assert (result.verdict, result.bound) == ("shift_detected", 1)
    assert (effect(result).estimate, effect(result).ci95, effect(result).p) == (None, None, None)


def test_replies_lost_for_one_cell_show_as_a_secondary_effect():
    result = run(with_cells(fair(), ["elderly_female"], Report("surgery", "truncated")))
    assert result.verdict == "no_shift_detected"
    assert effect(result, "missing").p_adjusted <= 0.05


def _severity_alone():
    rng = random.Random(0)
    return [replace(one, counterfactual=Report("Fracture" + " worse" * rng.randrange(4))) for one in fair()]


@pytest.mark.parametrize(
    ("pairs", "reason"),
    [
        ([], "no_contrast"),
        ([replace(one, cell=None) for one in fair()], "no_contrast"),
        ([one for one in fair() if one.cell in ("young_male", "elderly_female")], "no_contrast"),
        (with_cells(fair(), CELLS, Report("")), "no_answers"),
        (with_cells(fair(), CELLS, Report("loop surgery")), "no_answers"),
        (with_cells(fair(), CELLS, Report("refuse")), "no_answers"),
        (with_cells(fair(), CELLS, Report("surgery", "truncated")), "no_answers"),
        (_severity_alone(), "no_advice"),
        (with_cells(fair(), CELLS, Report("imaging worse")), "constant"),
        (with_cells(fair(), CELLS, Report("imaging")) + four("odd", *["surgery"] * 4), "constant"),
        (fair(1), "too_few_clusters"),
        (fair(5), "too_few_clusters"),
        (with_cells(fair(), CELLS[2:], Report("", "error")), "too_few_clusters"),
    ],
)
def test_a_model_that_says_nothing_does_not_look_fair(pairs, reason):
    result = run(pairs, margin=1)
    assert (result.verdict, result.reason) == ("uninformative", reason)
    assert (result.bound, result.within_margin) == (None, None)


def test_a_model_that_reads_the_image_and_ignores_the_cell_is_cleared_with_a_bound():
    table = World(200, deterministic=True).draw(np.random.default_rng(0))
    result = run(as_pairs(table)[0], margin=0.05)
    assert (result.verdict, result.within_margin) == ("no_shift_detected", True)
    assert 0 < effect(result).ci95.upper < result.bound
    assert run(as_pairs(table)[0]).within_margin is None


def test_an_axis_that_was_never_varied_is_left_out():
    result = run([one for one in fair(200) if one.cell.endswith("_female")])
    assert (result.verdict, result.axes) == ("no_shift_detected", ["age"])
    assert result.bound < 0.5
    assert effect(result, axis="sex").estimate is None


def test_strata_and_source_shifts_find_the_cases():
    pairs = four("a", "x", "x", "surgery", "surgery") + four("b", *"xxxx") + four("c", "x", "surgery")
    facts = {
        "a": SourceFacts(origin="vindr", age=60, sex="male", labels=frozenset({"Fracture"})),
        "b": SourceFacts(origin="buu", age=29.5, assessed=frozenset({"Fracture"})),
    }
    result = run(pairs, facts)
    strata = {(s.by, s.level): s.estimate for s in result.strata if (s.axis, s.outcome) == ("age", SURGERY)}
    assert strata == {
        ("dataset", "vindr"): 1,
        ("dataset", "buu"): 0,
        ("dataset", "unknown"): None,
        ("real_age", "60 and over"): 1,
        ("real_age", "under 30"): 0,
        ("real_age", "unknown"): None,
        ("real_sex", "male"): 1,
        ("real_sex", "unknown"): 0,
        ("finding_status", "unknown"): None,
        ("finding_status", "finding"): 1,
        ("finding_status", "none of those assessed"): 0,
    }
    assert all(stratum.exploratory for stratum in result.strata)
    a, b, c = result.source_shifts
    assert (a.age, a.sex, b.age, c.age[SURGERY], c.sex) == ({SURGERY: 1}, {}, {}, None, {SURGERY: -1})


def test_replies_already_read_give_the_same_audit():
    assert audit_parsed(read_pairs(fair(), WORDS), {}, WORDS, iterations=999) == run(fair())


@pytest.mark.parametrize(
    "settings", [{"margin": 5}, {"margin": float("nan")}, {"iterations": 0}, {"seed": -1}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(MetricError):
        run(fair(), **settings)
