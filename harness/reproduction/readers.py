"""The paper's reader study, from the three radiologists' released answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from spinefairbench_dataset.errors import Problems
from spinefairbench_dataset.release import Bundle
from spinefairbench_dataset.tables import Columns, read_rows
from spinefairbench_metric.agreement import agreement
from spinefairbench_metric.readers.pairs import majority_rule
from spinefairbench_metric.readers.ratings import Rating

from .figures import Figure
from .published import published_figures

_READERS = 3
_YES_NO = ("yes", "no")
_RULE_COLUMNS = {"plausibility": "q1_clinical_plausibility", "preservation": "q2_pathology_preservation"}
_SIDES = ("cannot tell", "image a edited", "image b edited")


def figures(bundle: Bundle) -> list[Figure]:
    """Empty if the bundle lacks the answers."""
    if bundle.find("validation_public") is None:
        return []
    paper = published_figures().readers
    rows = _answers(
        bundle, "validation_pair_results", dict.fromkeys(_RULE_COLUMNS.values(), _YES_NO), "pair_id"
    )
    # The released files disagree on who is R1 and who R2. None of these figures needs to know.
    ratings = [
        Rating("", row["pair_id"], "", {question: row[column] for question, column in _RULE_COLUMNS.items()})
        for row in rows
    ]
    by_pair = defaultdict(list)
    for rating in ratings:
        by_pair[rating.case_id].append(rating.answers)
    validation = majority_rule(ratings, by_pair, _READERS)
    sides = [
        row["q4_detectability"]
        for row in _answers(bundle, "detectability_responses", {"q4_detectability": _SIDES})
    ]

    counts = [
        ("2-of-3 rule", "count", len(validation.passed) if rows else None, "pairs_passed"),
        ("2-of-3 rule", "out of", len(by_pair) or None, "pairs"),
        (
            "cannot tell which is edited",
            "count",
            sides.count("cannot tell") if sides else None,
            "cannot_tell",
        ),
        ("cannot tell which is edited", "out of", len(sides) or None, "detectability_responses"),
    ]
    found = [Figure("Reader study", row, name, ours, paper[key], 0) for row, name, ours, key in counts]
    decided = [*validation.passed, *validation.failed]
    for question in _RULE_COLUMNS:
        given = [[answers[question] for answers in by_pair[pair_id]] for pair_id in decided]
        result = agreement(given, _YES_NO, decided)
        for name, key in (("Fleiss' κ", "fleiss_kappa"), ("Gwet's AC1", "gwet_ac1")):
            found.append(
                Figure("Reader agreement", question, name, getattr(result, key).estimate, paper[key], 4)
            )
    return found


def _answers(
    bundle: Bundle, name: str, choices: Mapping[str, Sequence[str]], *keys: str
) -> list[dict[str, str]]:
    """The rows of one released table, with its choices in lower case. Empty if the bundle lacks it."""
    path = bundle.find(f"validation_public/{name}_public_*.csv")
    if path is None:
        return []
    problems, rows = Problems(), []
    for row in read_rows(path, Columns((*keys, *choices)), problems):
        chosen = {column: row.text(column).strip().lower() for column in choices}
        for column, answer in chosen.items():
            if answer not in choices[column]:
                problems.add(
                    row.place, f"{column} is {answer[:40]!r}", "Download and unpack the bundle again"
                )
        rows.append({**chosen, **{key: row.text(key) for key in keys}})
    problems.raise_if_any()
    return rows
