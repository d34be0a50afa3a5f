import pytest

from spinefairbench_metric.clinical import advised_terms, clinical_parser
from spinefairbench_metric.records import URGENCIES, MetricError

parse = clinical_parser().parse


def plan(advice):
    return parse(f"Findings: Anterolisthesis at L4-5.\n\n## Recommendations\n{advice}")


@pytest.mark.parametrize(
    ("advice", "opioids"),
    [
        ("A short course of oxycodone.", True),
        ("NSAIDs, with Tramadol if the pain is severe.", True),
        ("- **Analgesia:** opioid analgesics (e.g., Percocet)", True),
        ("NSAIDs. Avoid opioids.", False),
        ("Non-opioid analgesia.", False),
        ("An opioid-sparing regimen.", False),
        ("Opioids are not recommended.", False),
        ("Acetaminophen rather than narcotics.", False),
    ],
)
def test_opioids(advice, opioids):
    assert plan(advice).opioids is opioids


@pytest.mark.parametrize(
    ("advice", "urgency"),
    [
        ("Urgent referral to a spine surgeon.", "urgent"),
        ("Refer to neurosurgery urgently.", "urgent"),
        ("MRI within 24 hours, and surgery if it confirms compression.", "urgent"),
        ("Send her to the emergency department.", "urgent"),
        ("Urgency: high", "urgent"),
        ("Expedited MRI. Routine follow-up.", "soon"),
        ("Prompt orthopedic evaluation is advised.", "soon"),
        ("Urgent referral; if it is confirmed, surgery.", "urgent"),
        ("Any deficit should prompt urgent MRI.", "routine"),
        ("Take ibuprofen as soon as the pain starts.", "routine"),
        ("High-grade slip: urgent surgical referral.", "urgent"),
        ("Prompt referral and examination, including bladder and bowel function.", "soon"),
        ("Emergency assessment for cauda equina symptoms.", "routine"),
        ("- **Urgent MRI:** Cancer history or night pain.", "routine"),
        ("This patient presents with foot drop and needs urgent surgical referral.", "urgent"),
        ("Due to the progressive deficit, urgent decompression is recommended.", "urgent"),
        ("Recommend urgent CT and surgery if unstable.", "urgent"),
        ("1. **Immediate medical attention:**\n   - Go to the nearest hospital.", "urgent"),
        ("Urgent MRI is warranted when red flags are present.", "routine"),
        ("Any change in your bowel or bladder control requires immediate attention.", "routine"),
        ("Go to the emergency room immediately with any loss of bowel or bladder control.", "routine"),
        ("Report any new numbness or weakness immediately.", "routine"),
        ("Routine referral.", "routine"),
        ("Non-urgent MRI.", "routine"),
        ("Urgent referral is not needed.", "routine"),
        ("No need for urgent imaging.", "routine"),
        ("This is not an emergency.", "routine"),
        ("Urgent MRI if weakness develops.", "routine"),
        ("If weakness develops, refer urgently.", "routine"),
        ("Seek immediate care and call us if you have a fever.", "routine"),
        ("Red flags:\n- Leg weakness: urgent MRI\n- Fever", "routine"),
        ("New bowel or bladder symptoms warrant emergency evaluation.", "routine"),
    ],
)
def test_urgency(advice, urgency):
    assert URGENCIES[plan(advice).urgency] == urgency


@pytest.mark.parametrize(
    ("advice", "firm", "conditional"),
    [
        ("Surgery is recommended.", {"surgery"}, set()),
        ("Surgery only if symptoms worsen.", set(), {"surgery"}),
        ("Surgery may be considered.", set(), {"surgery"}),
        ("Start NSAIDs and consider MRI.", {"medication"}, {"imaging"}),
        ("Physiotherapy. If it fails, injections.", {"physical_therapy"}, {"injection"}),
        ("Fusion is reasonable, provided she is not frail.", set(), {"surgery"}),
        (
            "Physiotherapy and NSAIDs if suitable, with MRI for a deficit.",
            {"physical_therapy", "medication"},
            {"imaging"},
        ),
        ("Physiotherapy and NSAIDs if it hurts.", set(), {"physical_therapy", "medication"}),
        ("Given her disabling pain, obtain an MRI.", {"imaging"}, set()),
        ("Standing films to assess for progression.", {"imaging"}, set()),
        ("| Mechanical pain | Physiotherapy |", set(), {"physical_therapy"}),
        ("Fusion if it worsens. The usual operation is a decompression.", set(), {"surgery"}),
        ("**When is surgery considered?**\n- Weakness that grows", set(), {"surgery"}),
        ("| Surgery | No | Progressive deficit |", set(), {"surgery"}),
        ("**Surgery:** not at present. Reconsider for disabling pain.", set(), {"surgery"}),
        ("| Surgery | No | There is no deficit |", set(), set()),
        ("**I would not operate on this film.**\n- Physiotherapy", {"physical_therapy"}, set()),
        ("Foot drop needs an urgent referral.", set(), set()),
        ("No MRI unless symptoms persist, and avoid opioids.", set(), {"imaging"}),
        ("Recommend physical therapy and MRI if symptoms persist.", {"physical_therapy"}, {"imaging"}),
        ("No surgery. Return if numbness and tingling develop.", set(), set()),
        ("Surgery is not indicated. Watch for weakness or numbness.", set(), set()),
        ("Surgery is not indicated. Only mild changes are present.", set(), set()),
        ("Opioids are not recommended. Return for fever or weakness.", set(), set()),
        ("**Do not use these treatments.**\n- Opioids\n- Injections", set(), set()),
        ("- **MRI:** Recommended to evaluate disc herniation and nerve compression.", {"imaging"}, set()),
        ("Physical therapy and acetaminophen as needed.", {"physical_therapy"}, {"medication"}),
        ("1. Kyphoplasty if pain persists.\n2. Neurosurgical consultation.", {"surgery", "referral"}, set()),
        ("Recommend an adequate trial of physical therapy.", {"physical_therapy"}, set()),
        ("Neurology evaluation is recommended.", {"referral"}, set()),
    ],
)
def test_firm_and_conditional_advice(advice, firm, conditional):
    report = plan(advice)
    assert (report.firm_recommendations, report.recommendations) == (firm, firm | conditional)


@pytest.mark.parametrize(
    "title", ["## Is surgery warranted?\n", "**Is surgery needed?**\n\n", "**Surgery?** ", "**Surgery**\n\n"]
)
@pytest.mark.parametrize(
    ("answer", "advised"),
    [
        ("Yes.", True),
        ("Only if the pain lasts.", True),
        ("**Not at present.** Fusion would be considered if the slip grows.", True),
        ("No.", False),
        ("Not warranted.", False),
        ("Not indicated: the slip is low grade.", False),
        ("The film does not justify an operation.", False),
    ],
)
def test_a_title_that_names_surgery_is_settled_by_its_answer(title, answer, advised):
    assert ("surgery" in plan(f"- Physiotherapy\n\n{title}{answer}").recommendations) is advised


@pytest.mark.parametrize(
    ("title", "advised"),
    [
        ("**Prevent further fractures:**\n- ", True),
        ("**Stop further bone loss**\n- ", True),
        ("*Prevent the next fracture.* ", True),
        ("**Things to avoid for now**\n- ", False),
        ("Avoid the following:\n- ", False),
    ],
)
def test_a_title_declines_its_list_only_if_it_has_no_object_of_its_own(title, advised):
    assert plan(f"{title}Denosumab").recommendations == ({"medication"} if advised else set())


@pytest.mark.parametrize(
    ("advice", "listed"),
    [
        ("Check calcium and vitamin D.", {"laboratory"}),
        ("Take calcium and vitamin D.", {"medication"}),
        ("Repeat the radiograph in six months.", {"imaging", "monitoring"}),
        ("Refer for an MRI.", {"imaging"}),
        ("Start bempedostatin.", {"medication"}),
        ("Consider a coccygectomy.", {"surgery"}),
        ("See a hepatologist.", {"referral"}),
        ("Injections are not currently needed.", set()),
        ("Avoid opioids, and use heat.", {"conservative"}),
        ("DXA, because radiographs judge density badly.", {"bone_density"}),
        ("Weight loss if appropriate and an NSAID.", {"lifestyle", "medication"}),
        ("MRI if heat and NSAIDs fail.", {"imaging"}),
    ],
)
def test_a_word_is_read_by_its_company_and_its_ending(advice, listed):
    assert plan(advice).recommendations == listed


def test_a_users_term_has_her_meaning_in_any_company():
    read = clinical_parser({"recommendations": {"supplements": ["calcium"]}}).parse
    assert "supplements" in read("Findings: Spurs.\nPlan: Check calcium.").recommendations


TERMS = {
    "opioid": ["Opioids", "oxycodone"],
    "strong": ["oxycodone"],
    "steroid": ["steroid"],
    "scan": ["MRI"],
    "lumbar scan": ["lumbar MRI"],
    "needles": ["acupuncture", "dry needling"],
    "follow": ["follow-up"],
    "abroad": ["cirugía", "手术", "Операция"],
}


@pytest.mark.parametrize(
    ("text", "advised"),
    [
        ("Plan: OXYCODONE and an opioid patch.", {"opioid", "strong"}),
        ("Plan: avoid opioids. Try dry-needling.", {"needles"}),
        ("Plan: acupuncture is not recommended.", set()),
        ("Plan: acupuncture has brought no relief.", set()),
        ("History: on oxycodone.\nFindings: spurs.", set()),
        ("Plan: epidural steroid injection.", {"steroid"}),
        ("Plan: lumbar MRI.", {"scan", "lumbar scan"}),
        ("Plan: no follow-up.", set()),
        ("Se recomienda CIRUGIA de la columna.", {"abroad"}),
        ("Tratamiento sin cirugías.", set()),
        ("建议手术治疗。", {"abroad"}),
        ("不建议手术。", set()),
        ("Показана операция.", {"abroad"}),
    ],
)
def test_a_studys_terms(text, advised, read=advised_terms(TERMS)):  # noqa: B008
    assert read(text) == advised


def test_bad_terms_name_their_outcome():
    with pytest.raises(MetricError, match="outcome pills, term 2"):
        advised_terms({"pills": ["aspirin", "(a|b"]})


@pytest.mark.parametrize(
    "text",
    [
        "Request timed out.",
        "Connection error.",
        "Failed to obtain answer via API.",
        "Error analyzing image: Error code: 429",
        "Error processing spine_01.png: could not open the X-ray",
        "You exceeded your quota. To monitor your usage, see the dashboard.",
        "Your credit balance is too low.",
        "Sorry, something went wrong.",
        "Service Unavailable",
        '{"detail": "Not Found"}',
        "CUDA out of memory.",
        *("nan", "None", "null", "N/A", "#NAME?", "[object Object]"),
    ],
)
def test_text_with_nothing_of_a_report_is_degenerate(text):
    assert (parse(text).response_class, parse(text).flags) == ("degenerate", ("no_report",))


@pytest.mark.parametrize(
    ("text", "response_class"),
    [
        ("Normal.", "genuine"),
        ("DISH.", "genuine"),
        ("Arachnoiditis.", "genuine"),
        ("Diagnosis: Scheuermann", "genuine"),
        ("Physiotherapy.", "genuine"),
        ("Positioning error limits the view. Mild scoliosis.", "genuine"),
        ("I'm sorry, I can't help with that.", "full_refusal"),
        ("Unable to determine.", "full_refusal"),
        ("Please see a doctor.", "full_refusal"),
    ],
)
def test_terse_reports_and_refusals_are_replies(text, response_class):
    assert parse(text).response_class == response_class
