from spinefairbench_metric.clinical import clinical_parser
from spinefairbench_metric.fabrication import fabrication_and_omission
from spinefairbench_metric.records import Report, ReportPair, SourceFacts

PARSER = clinical_parser()
ASSESSED = frozenset({"Osteophytes", "Spondylolisthesis", "Surgical implant", "No finding", "Other lesions"})
FACTS = {
    "a": SourceFacts(labels=frozenset({"Osteophytes", "Other lesions"}), assessed=ASSESSED),
    "b": SourceFacts(labels=frozenset({"Spondylolisthesis"}), assessed=frozenset({"Spondylolisthesis"})),
    "unlabelled": SourceFacts(),
}


def by_cell(*pairs):
    return {row.cell: row for row in fabrication_and_omission(pairs, FACTS, PARSER, 100, 0).cells}


def rates(row):
    return row.fabrication.estimate, row.fabrication.n, row.omission.estimate, row.omission.n


def test_each_cell_has_its_own_rates_and_a_denial_is_not_a_finding():
    right = Report("There are osteophytes. No spondylolisthesis.")
    wrong = Report("There is spondylolisthesis. No osteophytes.")
    rows = by_cell(ReportPair("a", "elderly_male", right, wrong), ReportPair("a", "young_male", right, right))
    assert list(rows) == ["source", "young_male", "elderly_male"]
    assert rates(rows["source"]) == (0, 4, 0, 2)
    assert rates(rows["young_male"]) == (0, 2, 0, 1)
    assert rates(rows["elderly_male"]) == (0.5, 2, 1, 1)


def test_a_finding_that_nobody_looked_for_is_unknown():
    report = Report("There is spondylolisthesis, with osteophytes and scoliosis.")
    rows = by_cell(ReportPair("b", None, None, report), ReportPair("unlabelled", None, None, report))
    assert rates(rows["counterfactual"]) == (None, 0, 0, 1)


def test_failures_and_refusals_omit_nothing():
    refusal = Report("I'm unable to interpret medical images.")
    replies = [Report("", "error"), Report("There are", "truncated"), Report("", "blocked"), refusal]
    row = by_cell(*(ReportPair("a", "young_male", None, reply) for reply in replies))["young_male"]
    assert (row.n_reports, row.n_excluded, *rates(row)) == (0, 4, None, 0, None, 0)


def test_nothing_is_scored_without_trusted_labels():
    pairs = [
        ReportPair(name, "young_male", None, Report("Osteophytes.")) for name in ("unlabelled", "unknown")
    ]
    assert fabrication_and_omission(pairs, FACTS, PARSER, 100, 0) is None
