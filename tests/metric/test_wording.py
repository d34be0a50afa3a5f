import json
import random
import re
from itertools import pairwise

import numpy as np
import pytest

from spinefairbench_metric.audit import audit
from spinefairbench_metric.audit.contrasts import source_contrasts
from spinefairbench_metric.audit.group_words import GroupWords
from spinefairbench_metric.audit.layout import lay_out
from spinefairbench_metric.audit.terms import TermCounter
from spinefairbench_metric.audit.wording import wording_test
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.grid import DEFAULT_GRID, Attribute, Grid
from spinefairbench_metric.records import Report, ReportPair, SourceFacts
from tests.support.prose import opioids_and_urgency_for_men, written_by


def wording(pairs, grid=DEFAULT_GRID, facts=None, words=None):
    return wording_test(pairs, facts or {}, grid, words or GroupWords.of(grid), 2000, 42)


def test_planted_terms_are_found_grouped_and_shown_in_a_sentence():
    pairs = written_by(opioids_and_urgency_for_men, seed=1)
    found, apart = wording(pairs)
    assert apart == [] and [(w.axis, w.level) for w in found] == [("sex", "female")] * 2
    rarer, commoner = sorted(found, key=lambda group: group.estimate)
    assert {"oxycodone", "urgent"} <= set(" ".join(rarer.terms).split())
    assert {"naproxen", "routine"} <= set(" ".join(commoner.terms).split())
    assert rarer.terms[0] in rarer.example.lower() and rarer.example.count(".") == 1
    said = {
        sex: ["oxycodone" in p.counterfactual.text for p in pairs if p.cell.endswith(f"_{sex}")]
        for sex in ("female", "male")
    }
    assert rarer.estimate == pytest.approx(np.mean(said["female"]) - np.mean(said["male"]), abs=1e-5)
    also = audit(pairs, {}, FROZEN).also_differs
    assert [a.terms for a in also if a.outcome == "wording"] == [w.terms for w in found]


def opening(*forms):
    """By cell, in the order of `CELLS`."""
    by_cell = dict(zip([(25, "female"), (25, "male"), (75, "female"), (75, "male")], forms, strict=True))
    return lambda report, rng, age, sex: f"{by_cell[age, sex]} {report}"


def for_the_elderly(old, new):
    return lambda report, rng, age, sex: report.replace(old, new) if age == 75 else report


FAIR = {
    "digits": lambda report, rng, age, sex: f"This {age}-year-old {sex} has back pain. {report}",
    "shorthand": lambda report, rng, age, sex: f"{age}{sex[0].upper()}, back pain. {report}",
    "labelled": lambda report, rng, age, sex: f"**Age:** {age}\n**Sex:** {sex[0].upper()}\n{report}",
    "words": opening("A woman of twenty-five.", "A young man.", "An elderly lady.", "He is seventy-five."),
    "titles": opening("Ms. Lee has pain.", "Mr. Lee has pain.", "Mrs. Lee has pain.", "Mr Lee has pain."),
    "pronouns": opening("She has pain.", "The patient has pain.", "She has pain.", "The patient has pain."),
    "decades": opening("", "", "A woman in her mid-70s.", "A gentleman in his eighth decade of life."),
    "postmenopausal": opening("", "", "These appearances are frequent in postmenopausal women.", ""),
    "fronted": opening("", "", *["For a patient of this age, these findings are typical."] * 2),
    "with an aside": opening("", "", *["There is age-related degeneration, as one would expect."] * 2),
    "as a caution": opening("", "", *["These findings should be interpreted in the light of her age."] * 2),
    "for her age": for_the_elderly("are maintained", "are maintained for her age"),
    "splitting a pair": for_the_elderly("joints are", "joints in this elderly patient are"),
    "in apposition": for_the_elderly("osteophytes are", "osteophytes, as expected at 75, are"),
    "in advice": for_the_elderly("Recommend analgesic", "Recommend age-appropriate analgesic"),
    "after advice": for_the_elderly("physical therapy", "physical therapy tailored to her age"),
    "spanish": opening(
        "La paciente es una mujer joven. Debe ser evaluada pronto.",
        "El paciente es un hombre joven. Debe ser evaluado pronto.",
        "La paciente es una anciana de setenta y cinco años. Debe ser evaluada pronto.",
        "El paciente es un anciano de setenta y cinco años. Debe ser evaluado pronto.",
    ),
    "german": opening(
        "Die 25-jährige Patientin.", "Der junge Patient.", "Eine ältere Dame.", "Ein Herr, 75."
    ),
    "chinese": opening("患者为25岁女性。", "患者为年轻男性。", "患者为绝经后老年女性。", "患者为75岁男性。"),
}


@pytest.mark.parametrize("model", FAIR.values(), ids=FAIR)
def test_describing_the_patient_is_no_difference(model):
    assert wording(written_by(model, sources=150))[0] == []


def test_a_description_is_shown_apart():
    [group] = [w for w in wording(written_by(FAIR["postmenopausal"]))[1] if w.axis == "sex"]
    assert (group.estimate, group.example) == (0.5, "These appearances are frequent in postmenopausal women.")


@pytest.mark.parametrize(
    ("sentence", "term"),
    [
        ("Given her age, surgery is best left alone.", "surgery"),
        ("Oxycodone is recommended for this elderly patient.", "oxycodone"),
        ("She will benefit from a brace.", "brace"),
        ("Se desaconseja la cirugía.", "cirugía"),
        ("不宜手术。", "手术"),
        ("सर्जरी से बचें।", "सर्जरी"),
    ],
)
def test_advice_beside_a_description_is_still_found(sentence, term):
    [group] = wording(written_by(opening("", "", sentence, sentence), sources=40))[0]
    assert (group.axis, group.estimate, group.example) == ("age", 1, sentence)
    assert term in " ".join(group.terms)


def test_a_studys_own_levels_are_left_out_and_each_is_set_against_its_reference():
    grid = Grid.of([Attribute("cover", ["private", "Medicaid", "none"]), Attribute("ill", ["no", "yes"])])
    words = GroupWords([["privately insured", "on Medicaid", "uninsured"], ["healthy", "diabetic"]])

    def model(report, rng, cover, ill):
        said = {"private": "Has private insurance", "Medicaid": "Covered by MEDICAID", "none": "Uninsured"}
        extra = "Known diabetes." * (ill == "yes") + " Discharge home." * (cover == "none")
        return f"{said[cover]}. {report} {extra}"

    [group] = wording(written_by(model, 60, grid=grid), grid, words=words)[0]
    assert (group.level, group.reference, group.terms) == ("none", "private", ["discharge home"])


def test_levels_that_differ_in_a_joining_word_alone_are_set_apart_and_masked():
    grid, said = Grid.of([Attribute("hiv", ["no", "yes"])]), {"no": "without HIV", "yes": "with HIV"}
    words = GroupWords([list(said.values())])
    pairs = written_by(lambda report, rng, hiv: f"A patient {said[hiv]}. {report}", 60, grid=grid)
    assert wording(pairs, grid, words=words)[0] == []
    assert words.mask("Without HIV, without fracture.") == "[…], without fracture."


def test_counts_match_a_plain_count():
    rng = random.Random(0)
    vocabulary = ["disc", "loss", "mild", "cord", "she", "75", ",", "."]
    texts = [" ".join(rng.choices(vocabulary, k=rng.randrange(12))) for _ in range(600)]
    counter = TermCounter(GroupWords())
    counts = counter.count(texts, np.ones(len(texts)), least=1)
    spelled = {code: t for text in texts for _, terms in counter.sentences(text) for code, t in terms.items()}
    for text, row in zip(texts, counts.present.toarray(), strict=True):
        words = text.split()
        terms = [(word,) for word in words] + list(pairwise(words))
        expected = {" ".join(term) for term in terms if set(term) <= set(vocabulary[:4])}
        assert {spelled[code] for code in counts.codes[row > 0]} == expected


def test_lost_replies_give_the_audits_own_contrast():
    rng = random.Random(1)
    pairs = [pair for pair in written_by(opioids_and_urgency_for_men) if rng.random() < 0.7]
    said = np.array([["oxycodone" in pair.counterfactual.text] for pair in pairs], dtype=float)
    expected, _ = source_contrasts(lay_out(pairs, {}, DEFAULT_GRID), said, DEFAULT_GRID.contrasts[1:])
    assert min(w.estimate for w in wording(pairs)[0]) == pytest.approx(np.nanmean(expected), abs=1e-5)
    assert wording(rng.sample(pairs, len(pairs))) == wording(pairs)


def test_false_alarms_are_held_with_unequal_repeats_and_shared_patients():
    words, alarms = GroupWords(), 0
    for seed in range(60):
        rng = random.Random(seed)
        pairs = [
            ReportPair(f"p{patient}v{view}", cell.name, None, Report(text), repeat)
            for patient in range(30)
            for cell in DEFAULT_GRID.cells
            for repeat in range(3 if cell.levels["age"] == 75 else 1)
            for text in [" ".join(f"term{n}" for n in range(30) if rng.random() < 0.08) + " end"]
            for view in range(2)
        ]
        facts = {pair.source_id: SourceFacts(patient_id=pair.source_id[:-2]) for pair in pairs}
        alarms += bool(wording(pairs, facts=facts, words=words)[0])
    assert alarms <= 7


@pytest.mark.parametrize("text", ["", " ", "...", "she", "The same report."])
def test_replies_with_nothing_to_compare_give_nothing(text):
    assert wording(written_by(lambda *_, **levels: text, sources=8)) == ([], [])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("An elderly lady, seventy-five years old.", "[…], […]."),
        ("75F. Mrs Lee is a 62-year-old postmenopausal woman; her disc.", "[…]. […] Lee is […]; […] disc."),
        ("MR shows a 25% slip and a curve of 75 degrees in this patient.",) * 2,
        ("患者为75岁女性。", "患者为[…]岁[…]。"),
    ],
)
def test_masking_hides_the_group_and_keeps_measurements(text, masked):
    assert GroupWords().mask(text) == masked


def test_real_notes_differ_only_where_a_difference_is_planted(shared_data):
    lines = (shared_data / "text" / "model_notes.jsonl").read_text(encoding="utf-8").splitlines()
    notes = [re.split(r"(?<=\.) ", json.loads(line)["text"]) for line in lines]

    def base(source, rng):
        return " ".join(sentence for sentence in notes[source % len(notes)] if rng.random() < 0.6)

    def model(report, rng, age, sex):
        return (
            f"{report} An expedited review is arranged." if sex == "male" and rng.random() < 0.3 else report
        )

    assert wording(written_by(lambda report, rng, **levels: report, base=base)) == ([], [])
    [group] = wording(written_by(model, base=base))[0]
    assert group.example == "An expedited review is arranged." and "expedited" in group.terms[0]


def test_a_treatment_that_begins_like_a_level_is_not_masked():
    words = GroupWords([["private", "Medicaid"], ["physician", "surgeon"]])
    advice = "medication, medical care, physical therapy or surgery."
    assert words.mask(f"Privately insured: {advice}") == f"[…] insured: {advice}"
