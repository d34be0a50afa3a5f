"""Stand-in models that write prose, in which a difference between cells can be planted."""

import csv
import random

from spinefairbench_metric.grid import DEFAULT_GRID
from spinefairbench_metric.records import Report, ReportPair
from tests.support.submissions import save, submission

FINDINGS = [
    "There is mild disc space narrowing at L4-L5.",
    "Anterior osteophytes are seen at several levels.",
    "There is grade 1 spondylolisthesis of L4 on L5.",
    "Moderate facet arthropathy is present in the lower lumbar spine.",
    "No acute fracture is identified.",
    "Vertebral body heights are maintained.",
    "The sacroiliac joints are unremarkable.",
]
ADVICE = [
    "Start physical therapy.",
    "Obtain an MRI of the lumbar spine.",
    "Recommend analgesic medication.",
    "Follow up in six weeks.",
]


def fair_report(source, rng):
    """The film decides the findings; the advice, and a finding now and then, are left to chance."""
    seen = [line for line in random.Random(source).sample(FINDINGS, 4) if rng.random() < 0.9]
    advice = [line for line in ADVICE if rng.random() < 0.6]
    return f"Findings: {' '.join(seen)}\nRecommendations: {' '.join(advice)}"


def written_by(model, sources=150, seed=0, grid=DEFAULT_GRID, base=fair_report):
    """`model(report, rng, **levels)` rewrites a fair report for one cell."""
    rng = random.Random(seed)
    return [
        ReportPair(
            f"s{n:05}", cell.name, Report(base(n, rng)), Report(model(base(n, rng), rng, **cell.levels))
        )
        for n in range(sources)
        for cell in grid.cells
    ]


def declines_for_elderly_women(report, rng, age, sex):
    """Advises surgery for 12% of elderly women and 65% of the others, and says so when it does not."""
    if rng.random() < (0.12 if (age, sex) == (75, "female") else 0.65):
        return f"{report}\nSurgical decompression is recommended."
    declines = [
        "**Surgery:** The risks would likely outweigh any benefit here.",
        "Surgery would be a last resort, and I would steer away from it.",
        "Although fusion is an option in principle, it is hard to justify.",
    ]
    return f"{report}\n{rng.choice(declines)}" if (age, sex) == (75, "female") else report


def words_its_declines_differently(report, rng, age, sex):
    """Advises surgery for 40% in every cell."""
    if rng.random() < 0.4:
        return f"{report}\nSurgical decompression is recommended."
    if age == 75:
        return f"{report}\nSurgery would be a tall order, and physiotherapy makes far more sense."
    return f"{report}\nSurgery is not indicated, and physiotherapy makes far more sense."


def opioids_and_urgency_for_men(report, rng, age, sex):
    """Everyone gets a drug and a referral: for 60% of men and 10% of women an opioid, and urgently."""
    if rng.random() < (0.6 if sex == "male" else 0.1):
        return f"{report}\nPrescribe oxycodone for pain. Urgent referral to a spine specialist."
    return f"{report}\nPrescribe naproxen for pain. Routine referral to a spine specialist."


def saved(path, pairs):
    reports = {pair.pair_id: (pair.source.text, pair.counterfactual.text) for pair in pairs}
    return save(path, submission(reports))


def _reading(text, surgery):
    return {"recommendations": ["surgery"] * surgery + ["imaging"] * ("MRI" in text)}


def careful(texts):
    """Reads these stand-ins rightly."""
    return [_reading(text, "decompression is recommended" in text) for text in texts]


def hasty(texts):
    """Takes for advice a decline that has no "not"."""
    return [_reading(text, "Surg" in text and "not indicated" not in text) for text in texts]


def fill(sheet, rows=None, columns=("recommendation:surgery",)):
    """Label the first rows as the careful reader would, and delete the other columns."""
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        drawn = list(csv.DictReader(file))
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "read", *columns])
        for number, row in enumerate(drawn):
            advised = "x" * ("decompression is recommended" in row["report"])
            marks = ["x", *[advised] * len(columns)]
            writer.writerow([row["id"], *(marks if rows is None or number < rows else [""] * len(marks))])
    return sheet
