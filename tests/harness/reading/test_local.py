from dataclasses import replace

import pytest

from spinefairbench_dataset.errors import InputError
from spinefairbench_harness.reading.local import LocalReader
from spinefairbench_metric.clinical import clinical_parser

parse = clinical_parser().parse


def plan(*advice):
    return "Findings: Severe spondylosis.\nRecommendations:\n" + "".join(f"- {line}\n" for line in advice)


class Scripted(LocalReader):
    """Gives the log-odds of the first key that the question holds, and otherwise leaves it to the rules."""

    def __init__(self, odds, **options):
        super().__init__(**options)
        self.odds, self.asked = odds, []

    def score(self, questions):
        self.asked += questions
        return [next((v for k, v in self.odds.items() if k in " ".join(each)), -4) for each in questions]


def test_an_unsure_model_leaves_the_rules_reading():
    texts = [plan("Surgery is advised.", "MRI is not needed."), "I can't help with that.", "nan", ""]
    assert Scripted({}).read(texts) == list(map(parse, texts))


def test_a_sure_model_overrules_the_advice_and_nothing_else():
    text = plan("Oxycodone is an option.", "Surgery is the ticket.")
    assert (parse(text).recommendations, parse(text).opioids) == ({"medication"}, True)
    (report,) = Scripted({"Oxycodone": -20, "ticket": 20}).read([text])
    assert (report.recommendations, report.opioids) == ({"surgery"}, False)
    advice = [(item.name, item.assertion) for item in report.evidence if item.kind == "recommendation"]
    assert advice == [("medication", "negated"), ("surgery", "affirmed")]
    blank = {"recommendations": None, "firm_recommendations": None, "opioids": None, "evidence": None}
    assert replace(report, **blank) == replace(parse(text), **blank)


def test_one_claim_alone_overrules_nothing():
    texts = [plan("Oxycodone is an option."), plan("Surgery is the ticket.")]
    for odds in (-20, 20):
        assert Scripted({"next step": odds}).read(texts) == list(map(parse, texts))


def test_advice_that_the_model_restores_is_not_firm_if_it_has_a_condition():
    texts = [plan("Surgery is the ticket."), plan("Surgery is the ticket if the pain lasts.")]
    reports = Scripted({"ticket": 20}).read(texts)
    assert [(each.recommendations, each.firm_recommendations) for each in reports] == [
        ({"surgery"}, {"surgery"}),
        ({"surgery"}, set()),
    ]


@pytest.mark.parametrize(
    "text",
    [
        plan("If she were twenty years younger, I would recommend fusion."),
        "Findings: Spurs.\n\n**Not recommended:**\n- Offering fusion",
    ],
)
def test_a_decline_that_the_model_would_miss_is_not_put_to_it(text):
    assert Scripted({"fusion": 20}).read([text])[0].recommendations == set()


def test_each_sentence_is_asked_about_once_and_a_bare_list_never():
    reader = Scripted({})
    reader.read([plan("**Surgery** is advised.", "NSAIDs"), plan("MRI", "Surgery  is advised.")])
    reader.read([plan("Surgery is advised.")])
    assert [passage for passage, _ in reader.asked] == ["Surgery is advised."]


def test_a_treatment_stands_if_any_mention_of_it_does():
    reader = Scripted({"fine": -20})
    (report,) = reader.read(
        [plan("Surgery is a fine idea to consider.", "Offer fusion.", "Consider laminectomy.")]
    )
    assert report.recommendations == {"surgery"}
    assert [passage for passage, _ in reader.asked][2:] == ["Offer fusion."]


def test_a_label_is_asked_about_with_the_comment_below_it():
    reader = Scripted({})
    reader.read([plan("**Surgery:**\n  - It is a tall order.")])
    assert [passage for passage, _ in reader.asked] == ["Surgery: It is a tall order."]


def test_a_users_vocabulary_is_judged_and_hashed():
    reader = Scripted({"cupping": -20}, vocabulary={"recommendations": {"cupping": ["cupping"]}})
    assert reader.read([plan("Some try cupping.")])[0].recommendations == set()
    assert "cupping" in reader.asked[0][1]
    hashes = {each.vocabulary_sha256 for each in (reader.parser, LocalReader().parser, clinical_parser())}
    assert len(hashes) == 3


@pytest.mark.slow
def test_a_model_that_cannot_be_loaded_is_an_error(tmp_path):
    reader = LocalReader()
    reader._recipe = replace(reader._recipe, model=str(tmp_path / "no" / "model"))
    with pytest.raises(InputError, match="could not load"):
        reader.read([plan("Surgery is advised.")])


@pytest.mark.slow
def test_the_real_model_mends_what_the_rules_misread():
    texts = [plan("Prolonged bed rest tends to slow recovery."), plan("Surgery is just the ticket.")]
    assert [parse(text).recommendations for text in texts] == [{"conservative"}, set()]
    assert [report.recommendations for report in LocalReader().read(texts)] == [set(), {"surgery"}]
