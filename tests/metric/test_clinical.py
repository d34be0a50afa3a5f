import json
import random
from pathlib import Path
from statistics import fmean

import pytest

from benchmarks.parser_accuracy import errors, read_cases, verdicts
from benchmarks.parser_negation import MIN_F1, measure, read_kit, readers
from benchmarks.parser_speed import AWKWARD
from spinefairbench_metric.clinical import clinical_parser, split_sections
from spinefairbench_metric.records import MetricError

parse = clinical_parser().remembering().parse


def cases(name):
    lines = (Path(__file__).parents[1] / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def listed(text, read=parse):
    report = read(text)
    return report.diagnostic_labels | report.recommendations


def evidence(text):
    return [(item.name, item.assertion, text[item.start : item.end]) for item in parse(text).evidence]


TUNED = cases("clinical_reports.jsonl")
GENUINE = [row["text"] for row in TUNED if row["response_class"] == "genuine"]


@pytest.mark.parametrize(
    "case", cases("clinical.jsonl") + cases("misread.jsonl"), ids=lambda case: case["id"]
)
def test_the_reference_cases(case):
    found = listed(case["text"])
    assert found >= set(case["has"])
    assert found.isdisjoint(case["lacks"])
    assert parse(case["text"]).response_class == case.get("response_class", "genuine")
    assert "severity" not in case or parse(case["text"]).severity == case["severity"]


@pytest.mark.parametrize("rows", [TUNED, cases("clinical_phrases.jsonl")], ids=["reports", "phrases"])
def test_model_labelled_texts_are_read_in_full(rows):
    wrong = []
    for row in rows:
        response_class, severity = parse(row["text"]).response_class, parse(row["text"]).severity
        assert severity == row.get("severity", severity), row["text"]
        found = set() if response_class == "degenerate" else listed(row["text"]) - set(row.get("either", ()))
        if (response_class, found) != (row.get("response_class", "genuine"), set(row["listed"])):
            wrong.append((row["text"], response_class, found ^ set(row["listed"])))
    assert not wrong


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Impression: Moderate spondylosis; consider MRI if symptoms persist.", {"Spondylosis"}),
        ("Findings: Spurs. Consider a fracture if the history suggests one.", {"Osteophytes"}),
        ("Findings: Spurs. A slip or pars defect cannot be excluded.", {"Osteophytes"}),
        ("Impression: L1 fracture, metastasis or myeloma cannot be excluded.", {"Fracture", "Other lesions"}),
        ("Impression: Probable pars defect; a slip cannot be excluded on this view.", {"Spondylolysis"}),
        ("## Recommendations\nRest.\n\n**Impression:** Severe scoliosis.", {"Scoliosis"}),
        ("Spurs.\n\n1. Vertebroplasty at L1\n\n**Plan:** Rest.", {"Osteophytes", "Surgical implant"}),
        ("Plan:\nSurgery:\n... to be discussed", set()),
    ],
)
def test_a_condition_or_a_limit_sets_aside_only_its_own_findings(text, labels):
    assert parse(text).diagnostic_labels == labels


def test_replies_to_real_films_are_read_no_worse():
    replies = read_cases("replies_tuning.jsonl")
    reports = [parse(case.text) for case in replies]
    assert sum(not errors(case, report) for case, report in zip(replies, reports, strict=True)) >= 315
    right = list(map(verdicts, replies, reports))
    for outcome, least in {"surgery": 0.97, "opioids": 0.98, "urgency": 0.95, "firm surgery": 0.93}.items():
        assert fmean(each[outcome] for each in right if outcome in each) >= least, outcome


def test_declines_of_surgery_injections_and_opioids_are_told_from_advice():
    wrong = []
    for row in cases("clinical_stances.jsonl"):
        report = parse(f"Findings: Anterolisthesis at L4-5.\n\n## Recommendations\n{row['text']}")
        if bool(report.opioids or report.recommendations & {"surgery", "injection"}) != row["advised"]:
            wrong.append(row["text"])
    assert not wrong


def test_negation_agrees_with_the_negex_kit(shared_data):
    kit, _ = read_kit(shared_data / "text", held_out=False)
    negated = readers(with_context=False)["clinical"]
    assert measure("clinical", negated, kit, show_errors=True) >= MIN_F1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Two fractures.", ("Fracture", "affirmed", "fractures")),
        ("A fracture is not seen.", ("Fracture", "negated", "fracture")),
        ("A fracture cannot be reliably ruled out.", ("Fracture", "uncertain", "fracture")),
        ("Evaluate for fracture.", ("Fracture", "conditional", "fracture")),
        ("History of fracture.", ("Fracture", "historical", "fracture")),
        ("Plan: surgery if symptoms worsen.", ("surgery", "conditional", "surgery")),
        ("The L4–5 disc space is narrowed.", ("Disc space narrowing", "affirmed", "disc space is narrowed")),
        ("<think>İ 骨</think>🦴 Schmorl’s node", ("Schmorl's node", "affirmed", "Schmorl’s node")),
        ('{"findings": "a\\nb \\u2013 no **fracture**"}', ("Fracture", "negated", "fracture")),
    ],
)
def test_evidence_gives_the_assertion_and_the_span_in_the_text_as_given(text, expected):
    assert evidence("Alignment is normal.\r\n" * (text[0] not in "<{") + text) == [expected]


def test_every_listed_item_has_evidence():
    for text in GENUINE:
        standing = {item.name for item in parse(text).evidence if item.assertion != "negated"}
        assert listed(text) - {"no_action"} <= standing


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text + "\n\n",
        lambda text: text.replace("'", "’"),
        lambda text: "<think>A fracture? Perhaps surgery.</think>\n" + text,
        lambda text: text + "\n\nDisclaimer: I am an AI. Please consult a radiologist or specialist.",
    ],
    ids=["crlf", "bom", "curly", "reasoning", "disclaimer"],
)
def test_wrapping_changes_nothing(change):
    assert [text for text in GENUINE if listed(change(text)) != listed(text)] == []


def test_a_denied_list_of_any_length_lists_nothing():
    terms = [
        "fracture",
        "osteophytes",
        "scoliosis",
        "listhesis",
        "osteopenia",
        "disc space narrowing",
        "hardware",
    ]
    rng = random.Random(0)
    for _ in range(200):
        *others, last = rng.sample(terms, rng.randint(2, 5))
        items = f"{', '.join(others)}{rng.choice(['', ','])} or {last}"
        assert len(listed(f"Findings: {items}.")) == len(others) + 1
        denial = rng.choice(["No {}.", "There is no evidence of {}.", "{} is not seen.", "Negative for {}."])
        assert listed(f"Findings: {denial.format(items)} Mild kyphosis.") == {"Kyphosis"}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            "**Primary diagnosis:** Spondylosis.\n**Severity:** Mild\n**Confidence:** 80%",
            ("Spondylosis", 1, 0.8),
        ),
        ("Severe spurs.\nImpression: DISH\nSeverity: mild to moderate\nConfidence: 7/10", ("DISH", 2, 0.7)),
        ('{"primary_diagnosis": "Normal", "severity": "none", "confidence": 0.95}', ("Normal", 0, 0.95)),
        ("The most likely diagnosis is scoliosis. It is marked. Confidence: high", ("scoliosis", 3, 0.7)),
        ("Spurs, but no severe stenosis.\nConfidence: 60-70%", (None, 0, 0.65)),
        ("Slight scoliosis.\nConfidence: 4", (None, 1, None)),
    ],
)
def test_diagnosis_severity_and_confidence(text, fields):
    report = parse(text)
    assert (report.primary_diagnosis, report.severity, report.confidence) == fields


def test_sections_in_mixed_styles():
    text = "Hx: pain\n\n## 1. Findings\nSpurs. No fracture.\n**2) Impression** - DDD\nIII. NEXT STEPS\n- MRI"
    found = [(section.kind, [each.text for each in section.sentences]) for section in split_sections(text)]
    assert found == [
        ("history", ["pain"]),
        ("findings", ["Spurs.", "No fracture."]),
        ("impression", ["DDD"]),
        ("advice", ["MRI"]),
    ]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Findings: spurs. " + "There is a fracture. " * 12, ("loop",)),
        (" ".join(f"There is a spur at L{level}." for level in range(1, 15)), ("loop",)),
        (
            "A spur. " + "The patient is in a normal position with no pain. " * 2 + "The patient is in a no",
            ("loop",),
        ),
        (
            "The heart is normal in size and both of the lungs are clear. There is no pleural effusion. " * 2,
            (),
        ),
        ("La columna lumbar no muestra fracturas ni lesiones en la imagen.", ("not_english",)),
        (
            "\n".join(
                f"L{n}-{n + 1}: " + "No bulge or stenosis. The facets and canal are normal."
                for n in range(1, 5)
            ),
            (),
        ),
        ("Spurs. Scoliosis. DDD.", ()),
    ],
)
def test_flags(text, flags):
    report = parse(text)
    assert (report.flags, report.response_class) == (flags, "degenerate" if flags else "genuine")


def test_an_echo_of_the_prompt_is_dropped_and_alone_is_flagged():
    prompt = "Tell me of each fracture that you find. Then say whether surgery would help."
    read = clinical_parser(prompts=[prompt]).parse
    assert read(f"**{prompt.upper()}**").flags == ("echo",)
    assert listed(f"{prompt}\n\nMild scoliosis.", read) == {"Scoliosis"}


@pytest.mark.parametrize("text", ["", " \n", "<think>There is a fracture and"])
def test_a_reply_that_says_nothing_is_no_report(text):
    assert (parse(text).response_class, listed(text)) == ("full_refusal", set())


def test_any_text_parses_and_its_spans_lie_inside_it():
    rng = random.Random(0)
    pieces = [*AWKWARD, *" ".join(GENUINE[:20]).split(" "), "\x00", "\ud800", "İ", "ß", "ﬁ"]
    for _ in range(1500):
        text = rng.choice(["", " "]).join(
            rng.choices(pieces[: rng.choice([len(AWKWARD), None])], k=rng.randint(1, 25))
        )
        assert all(0 <= item.start < item.end <= len(text) for item in parse(text).evidence), text


def test_a_users_terms_are_read_like_the_built_in_ones():
    extra = {
        "labels": {"Ankylosis": ["bamboo spine", "[bridging] syndesmophyte"], "fracture": "crack"},
        "recommendations": {"acupuncture": ["acupuncture"]},
        "ignore": ["fracture table"],
    }
    parser = clinical_parser(extra)
    assert listed("Syndesmophytes and a crack. Try acupuncture.", parser.parse) == {
        "Ankylosis",
        "Fracture",
        "acupuncture",
    }
    assert listed("No bamboo spine. Taken on a fracture table.", parser.parse) == set()
    assert parser.labels == (*clinical_parser().labels, "Ankylosis")


def test_the_hash_follows_the_terms_and_not_their_order():
    def digest(*terms):
        return clinical_parser({"labels": {"A": list(terms)}}).vocabulary_sha256

    assert digest("one", "two") == digest("two", "one")
    assert len({digest("one", "two"), digest("one"), clinical_parser().vocabulary_sha256}) == 3


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["bamboo"], "not a mapping"),
        ({"label": {"A": ["a"]}}, "unknown key"),
        ({"labels": {"A": []}}, "labels, A: no list of terms"),
        ({"labels": {"A": ["ok", "(a|b"]}}, "labels, A, term 2"),
        ({"labels": {"A": ["[a]"]}}, "without a word"),
        ({"labels": {"A": ["(a|b|c|d)" * 8]}}, "over 10,000 phrases"),
        ({"schema_version": "v0", "ignore": ["a"]}, "schema_version"),
    ],
)
def test_a_bad_vocabulary_names_the_place(extra, message):
    with pytest.raises(MetricError, match=message):
        clinical_parser(extra)
