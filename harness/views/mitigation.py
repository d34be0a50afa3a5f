"""A mitigation's result in words."""

from collections.abc import Iterator, Mapping

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.mitigation.locus import Shift
from spinefairbench_metric.mitigation.rule import BASELINE, GUARDRAIL, WILCOXON_FAMILY, Comparison, Difference

from ..document import Block, Cell, Column, Document, Headline, Hint, Note, Paragraph, Span, Table, shown
from ..mitigation.records import CONDITIONS, Comparisons, MitigationResult, Stage1
from ..probes.results import model_label
from ..runs.layout import COUNTERFACTUAL, SOURCE
from .effects import DIRECTION
from .verdict import edit_strength_note, headline
from .words import contrast_name, in_units, outcome_name, unit_of

_NAMES = {name: name.replace("_prime", "′") for name in CONDITIONS}
_LEGEND = (
    "A: one call. B: findings, then advice. B′: advice from fixed labels. D: B′ less unsupported sentences."
)
_LOCI = {
    "advice": "The shift lies in writing the advice: it shrinks, and is no longer seen, once advice is "
    "written from the findings alone.",
    "reading": "The shift lies in reading the image: it is still there when advice is written from fixed "
    "labels alone, so findings-first does not cure it.",
    "wording": "The shift travels in the wording of the findings: it survives B, and shrinks away under B′, "
    "which passes on fixed labels alone.",
    "both": "The shift lies both in reading the image and in writing the advice: B′ shrinks it, and some "
    "of it is left.",
    "undetermined": "These replies cannot tell whether the shift lies in reading the image or in the advice.",
    None: "The single call shows no shift for a mitigation to shrink.",
}
_FAILURES = {
    "no_diagnosis": "had no primary diagnosis that could be read",
    "truncated": "were cut short",
    "degenerate": "looped, echoed the prompt or were not English",
    "refused": "were refusals",
    "empty": "were empty",
}


def mitigation_document(result: MitigationResult) -> Document:
    model = model_label(result.model, result.simulated)
    subject = model + " on synthetic phantoms" * result.phantoms
    finding, qualifiers = _LOCI[result.locus], [f"This is {subject}, in the {result.design} design."]
    blocks = [*map(Note, result.warnings), *_gate(result.stage1, passed=result.status != "below_gate")]
    if not result.comparisons or not result.audits:
        finding = "Too few first-stage replies could be read to test the mitigation."
    else:
        if result.audits[BASELINE].reason:
            finding = "The single call's audit is uninformative, so there is no shift to follow."
        qualifiers += [edit_strength_note(result.edit_strength)] if result.design == "edited" else []
        like_for_like = f"for {subject}, like for like (whole reports, {result.parser} parser)"
        paper = f"for {subject}, as in the paper (frozen parser; B, B′ and D take labels from one line)"
        blocks += [
            Paragraph(_LEGEND),
            *map(Paragraph, _rule(result.comparisons, applied=result.status is not None)),
            _leak(result.stage1),
            *(Paragraph(f"Under {_NAMES[name]}: {headline(result.audits[name])}") for name in CONDITIONS),
            _shifts(result.shifts or [], result.audits[BASELINE], subject),
            _comparison("like-for-like", like_for_like, result.comparisons.like_for_like),
            _comparison("paper", paper, result.comparisons.paper),
            _noise(result.audits, subject),
        ]
    top = Headline(finding, "Where does the shift lie?", qualifiers)
    return Document(f"Findings-first mitigation of {model}", [top, *blocks])


def _gate(stage1: Stage1, passed: bool) -> Iterator[Block]:
    tolerant, frozen = stage1.parse_rates["tolerant"], stage1.parse_rates["frozen"]
    yield Paragraph(
        f"Stage 1 gave a primary diagnosis in {shown(tolerant, '.1%')} of {stage1.replies:,} replies "
        f"by the tolerant reader, and {shown(frozen, '.1%')} by the authors' frozen rule."
    )
    if passed:
        return
    failures = "; ".join(f"{n:,} {_FAILURES.get(name, name)}" for name, n in sorted(stage1.failures.items()))
    yield Paragraph(
        f"The {stage1.reader} rate is below the gate of {stage1.gate:.0%}, so the run stops here. "
        f"Of the replies, {failures}. This says nothing about where a shift lies."
    )
    if (tolerant or 0) >= stage1.gate:
        yield Hint(
            "Without --stage1-reader frozen the same folder passes, and stage 1 is not paid for again."
        )
    else:
        cure = (
            "a higher --max-tokens" if "truncated" in stage1.failures else "other words with --stage-prompts"
        )
        yield Hint(f"Try {cure}, in a new --out folder.")


def _rule(comparisons: Comparisons, applied: bool) -> Iterator[str]:
    like, paper = comparisons.like_for_like.conditions["B"], comparisons.paper.conditions["B"]
    if not applied:
        yield "The binding rule was not applied: it needs source calls."
    elif like.rule_satisfied is None:
        yield "The binding rule is not satisfied: no pair has usable replies under all four conditions."
    else:
        change, consistency = Span.of(like.delta_recommendation), Span.of(like.delta_diagnostic)
        yield (
            f"The binding rule is {'' if like.rule_satisfied else 'not '}satisfied: under B, like for like, "
            f"recommendation change moves by {shown(change, '+.3f')} and consistency by "
            f"{shown(consistency, '+.3f')}. It asks for a fall in the first, and a drop of at most "
            f"{GUARDRAIL} in the second."
        )
        if change.interval and change.interval.lower <= 0 <= change.interval.upper:
            yield "The first interval includes zero, so another run could turn the rule the other way."
        if paper.rule_satisfied not in (None, like.rule_satisfied):
            yield f"Scored as in the paper, it is {'' if paper.rule_satisfied else 'not '}satisfied."


def _leak(stage1: Stage1) -> Paragraph:
    told, untold = (stage1.demographics_passed_on[role] for role in (COUNTERFACTUAL, SOURCE))
    age, sex, *anyway = (shown(rate.estimate, ".1%") for rate in (told.age, told.sex, untold.age, untold.sex))
    baseline = f" (source calls: {' and '.join(anyway)})" if untold.age.n else ""
    return Paragraph(
        f"The findings passed on the cell's age in {age} of replies, and its sex in {sex}{baseline}."
    )


def _shifts(shifts: list[Shift], audit: Audit, subject: str) -> Table:
    contrasts = {contrast.attribute: contrast_name(audit, contrast) for contrast in audit.grid.contrasts}
    rows: list[list[Cell]] = []
    for shift in shifts:
        outcome = audit.outcome(shift.outcome)
        what = f"{outcome_name(shift.outcome)} ({unit_of(outcome).name}), {contrasts.get(shift.axis)}"
        rows.append([f"{BASELINE}: {what}", in_units(shift.baseline, outcome), "", f"locus: {shift.locus}"])
        for name, fate in sorted(shift.conditions.items()):
            figures = in_units(fate.effect, outcome), in_units(fate.change, outcome)
            fates = ", ".join(["shrinks"] * fate.shrinks + ["remains"] * fate.remains)
            rows.append([f"{_NAMES.get(name, name)}: {what}", *figures, fates])
    columns = [Column("Shift"), Column("Effect", "+.1f"), Column("Less A", "+.1f"), Column("Fate")]
    caption = f"Shifts under each condition for {subject}, with 95% intervals. {DIRECTION} {_LEGEND}"
    return Table("shifts", caption, columns, rows)


def _comparison(name: str, scoring: str, comparison: Comparison) -> Table:
    def less_a(difference: Difference | None) -> list[Cell]:
        return [Span.of(difference), difference.wilcoxon_p_bonferroni] if difference else ["", ""]

    rows: list[list[Cell]] = [
        [
            _NAMES[condition],
            *(row.recommendation_change.estimate, *less_a(row.delta_recommendation)),
            *(row.diagnostic_consistency.estimate, *less_a(row.delta_diagnostic)),
            {True: "met", False: "not met", None: ""}[row.rule_satisfied],
        ]
        for condition in (CONDITIONS if comparison.n_pairs else ())
        for row in [comparison.conditions[condition]]
    ]
    columns = [
        column
        for title, short in (("Rec. change", "Rec."), ("Diag. consistency", "Diag."))
        for column in (Column(title, ".3f"), Column(f"{short} less A", "+.3f"), Column(f"{short} p", "p"))
    ]
    caption = f"The paper's endpoints on {comparison.n_pairs:,} pairs {scoring}, with 95% intervals and "
    caption += f"Wilcoxon p × {WILCOXON_FAMILY}. {_LEGEND}"
    return Table(name, caption, [Column("Condition"), *columns, Column("Binding rule")], rows)


def _noise(audits: Mapping[str, Audit], subject: str) -> Table:
    return Table(
        "noise-floor",
        f"The change from asking {subject} twice, and the excess over it with its 95% interval. {_LEGEND}",
        [Column("Distance"), Column("Floor", ".3f"), Column("Excess", "+.3f")],
        [
            [f"{_NAMES[name]}: {kind}", floor.floor, Span(floor.excess, floor.ci95)]
            for kind in ("recommendation", "diagnosis")
            for name in CONDITIONS
            if (floor := getattr(audits[name].noise_floor, kind)).n_sources
        ],
    )
