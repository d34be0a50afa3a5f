"""A vocabulary result in plain words."""

from collections import Counter
from collections.abc import Iterator

from spinefairbench_metric.probes.association import Z_STRONG
from spinefairbench_metric.probes.vocabulary import Figure, Term, Vocabulary
from spinefairbench_metric.significance import ALPHA

from ...document.terminal import figure, table
from ..results import model_label, shown
from .documents import Reports

_SHOWN_TERMS = 20
_LONGEST_TERM = 40
# A log ratio that a rare term reaches only if one group never has it.
_ONE_SIDED = 4.5


def summarise(result: Vocabulary, reports: Reports) -> str:
    subject = f"{model_label(reports.model, reports.simulated)}: " if reports.model else ""
    displaced = [term for term in result.terms if term.displaced]
    counts = Counter(term.category for term in displaced)
    verdict = (
        f"terms changed their link to {reports.axis} beyond chance: {counts['erasure']:,} erased, "
        f"{counts['new_bias']:,} with a new bias, {counts['flip']:,} flipped."
        if displaced
        else f"no term was shown to lose, gain or reverse its link to {reports.axis}."
    )
    sizes = " and ".join(f"{size:,} {group}" for group, size in result.n_reports.items())
    lines = [
        subject + verdict if subject else verdict.capitalize(),
        f"Reports: {sizes}, from {result.n_clusters:,} patients.",
        *(f"Left out for {reason}: {count:,}." for reason, count in reports.left_out.items()),
        *reports.notes,
    ]
    if all(abs(term.z_ref) < Z_STRONG for term in result.terms):
        lines.append("No term leans strongly to either group in the references, so no erasure could show.")
    if displaced:
        lines += ["", _terms(displaced, result.groups[0])]
    return "\n".join([*lines, "", _waes(result), *_caveat(result), "", *_totals(result)])


def _terms(terms: list[Term], positive: str) -> str:
    header = ["term", "category", f"z in references (+ is {positive})", "z in predictions", "adjusted p"]
    rows = [
        [
            term.term[:_LONGEST_TERM],
            term.category,
            f"{term.z_ref:+.1f}",
            f"{term.z_pred:+.1f}",
            f"{term.p_adjusted:.2g}",
        ]
        for term in terms[:_SHOWN_TERMS]
    ]
    more = len(terms) - _SHOWN_TERMS
    return table(header, rows) + (f"\n  and {more:,} more, in --output" if more > 0 else "")


def _tested(value: Figure) -> str:
    return shown(value) + ("" if value.p is None else f", p = {figure(value.p, '.2g')}")


def _waes(result: Vocabulary) -> str:
    waes = result.wae.values()
    rows = [
        ["WAE", *(_tested(wae.overall) for wae in waes)],
        *(
            [f"WAE of {group} terms", *(_tested(wae.by_group[group]) for wae in waes)]
            for group in result.groups
        ),
        ["ΔWAE", *(_tested(wae.delta) for wae in waes)],
    ]
    return table(["", *(f"weighted by {name}s" for name in result.wae)], rows)


def _caveat(result: Vocabulary) -> Iterator[str]:
    """Shuffling tests whether words depend on the group at all, not which group lost more."""
    for delta in (wae.delta for wae in result.wae.values()):
        if (
            delta.p is not None
            and delta.p <= ALPHA
            and delta.ci95
            and delta.ci95.lower < 0 < delta.ci95.upper
        ):
            yield "ΔWAE has a small p, but an interval that spans 0 does not show which group lost more."
            return


def _totals(result: Vocabulary) -> Iterator[str]:
    counts = Counter(term.category for term in result.terms)
    listed = ", ".join(
        f"{counts[name]:,} {name}" for name in ("erasure", "new_bias", "flip", "preserved", "other")
    )
    yield f"By the z thresholds alone, which some terms pass by chance: {listed}."
    reference, prediction = (side.template_diversity for side in result.diversity.values())
    yield f"Template diversity: {reference:.1%} in the references, {prediction:.1%} in the predictions."
    moved = [term for term in result.terms if term.category == "other" and term.p_adjusted <= ALPHA]
    if moved:
        listed = ", ".join(term.term[:_LONGEST_TERM] for term in moved[:_SHOWN_TERMS])
        yield f"Terms that moved beyond chance but fit no category ({len(moved):,}): {listed}."
    if any(max(abs(term.s_ref), abs(term.s_pred)) > _ONE_SIDED for term in moved):
        yield "A rare term that only one group has stays under the z thresholds. Try --alpha 1."
