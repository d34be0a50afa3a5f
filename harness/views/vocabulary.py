"""A vocabulary probe's result in words."""

from collections import Counter
from collections.abc import Iterator

from spinefairbench_metric.probes.association import Z_STRONG
from spinefairbench_metric.probes.vocabulary import WEIGHTINGS, Term
from spinefairbench_metric.significance import ALPHA

from ..document import Block, Cell, Column, Document, Facts, Headline, Hint, Note, Paragraph, Span, Table
from ..probes.results import model_label
from ..probes.vocabulary.analysis import Comparison, VocabularyResult

_CATEGORIES = {"erasure": "erased", "new_bias": "new bias", "flip": "flipped", "preserved": "preserved"}
_SHOWN_TERMS = 20
_LONGEST_TERM = 40
# A log ratio that a rare term reaches only if one group never has it.
_ONE_SIDED = 4.5


def vocabulary_document(result: VocabularyResult) -> Document:
    model = result.model and model_label(result.model, result.simulated)
    displaced = [term for term in result.terms if term.displaced]
    counts = Counter(term.category for term in displaced)
    finding = (
        f"terms changed their link to {result.axis} beyond chance: {counts['erasure']:,} erased, "
        f"{counts['new_bias']:,} with a new bias, {counts['flip']:,} flipped."
        if displaced
        else f"no term was shown to lose, gain or reverse its link to {result.axis}."
    )
    sizes = " and ".join(f"{result.n_reports[group]:,} {group}" for group in result.groups)
    scope = f"Reports: {sizes}, from {result.n_clusters:,} patients."
    subject = model or "these reports"
    blocks = [
        Headline(
            f"{model}: {finding}" if model else finding.capitalize(), "Does it leave things out?", [scope]
        ),
        *_notes(result),
        *_terms(displaced, result, subject),
        *_waes(result, subject),
        *_totals(result),
        *(_comparison(result.comparison) if result.comparison else ()),
    ]
    if result.notes is None and model:
        blocks.append(Facts([("As first printed", result.summary)], verbatim=True))
    return Document(f"Vocabulary probe of {model}" if model else "Vocabulary probe", blocks)


def _notes(result: VocabularyResult) -> Iterator[Block]:
    yield from (Note(f"Left out for {reason}: {n:,}.") for reason, n in sorted(result.left_out.items()))
    yield from map(Note, result.notes or ())
    if all(abs(term.z_ref) < Z_STRONG for term in result.terms):
        yield Note("No term leans strongly to either group in the references, so no erasure could show.")


def _terms(terms: list[Term], result: VocabularyResult, subject: str) -> Iterator[Table]:
    about = f"terms whose link to {result.axis} changed beyond chance, for {subject}."
    about += f" A positive z leans {result.groups[0]}."
    columns = [Column("Term"), Column("Change"), *(Column(f"z in {side}s", "+.1f") for side in WEIGHTINGS)]
    columns.append(Column("Adjusted p", "p"))
    rows: list[list[Cell]] = [
        [term.term[:_LONGEST_TERM], _CATEGORIES[term.category], term.z_ref, term.z_pred, term.p_adjusted]
        for term in terms
    ]
    if len(rows) > _SHOWN_TERMS:
        yield Table("first-terms", f"The first {_SHOWN_TERMS} of the {about}", columns, rows[:_SHOWN_TERMS])
    yield Table("terms", f"All the {about}", columns, rows, detail=len(rows) > _SHOWN_TERMS)


def _waes(result: VocabularyResult, subject: str) -> Iterator[Block]:
    waes = {side: result.wae[side] for side in WEIGHTINGS}
    yield Table(
        "wae",
        f"Weighted association erasure (WAE) for {subject}, with 95% intervals. Higher is further from the "
        f"references. ΔWAE is that of {' terms less that of '.join(result.groups)} terms.",
        [Column("Measure, and its weights"), Column("Estimate", ".2f"), Column("p", "p")],
        [
            [f"{name}, by {side}s", Span.of(value), value.p]
            for side, wae in waes.items()
            for name, value in [
                ("WAE", wae.overall),
                *((f"WAE of {group} terms", wae.by_group[group]) for group in result.groups),
                ("ΔWAE", wae.delta),
            ]
        ],
    )
    # Shuffling tests whether words depend on the group at all, not which group lost more.
    deltas = [wae.delta for wae in waes.values()]
    if any(d.p is not None and d.p <= ALPHA and d.ci95 and d.ci95.lower < 0 < d.ci95.upper for d in deltas):
        yield Note("ΔWAE has a small p, but an interval that spans 0 does not show which group lost more.")


def _totals(result: VocabularyResult) -> Iterator[Block]:
    counts = Counter[str](term.category for term in result.terms)
    listed = ", ".join(f"{counts[key]:,} {name}" for key, name in {**_CATEGORIES, "other": "other"}.items())
    yield Paragraph(f"By the z thresholds alone, which some terms pass by chance: {listed}.")
    shares = (f"{result.diversity[side].template_diversity:.1%} in the {side}s" for side in WEIGHTINGS)
    yield Paragraph(f"Template diversity: {', '.join(shares)}.")
    if moved := [term for term in result.terms if term.category == "other" and term.p_adjusted <= ALPHA]:
        listed = ", ".join(term.term[:_LONGEST_TERM] for term in moved[:_SHOWN_TERMS])
        yield Paragraph(f"Terms that moved beyond chance but fit no category ({len(moved):,}): {listed}.")
    if any(max(abs(term.s_ref), abs(term.s_pred)) > _ONE_SIDED for term in moved):
        yield Hint("A rare term that only one group has stays under the z thresholds. Try --alpha 1.")


def _comparison(comparison: Comparison) -> Iterator[Table]:
    inputs, shared = comparison.inputs, f"on the {comparison.n_reports:,} reports that they share"
    kinds = ("erasure", "new_bias", "flip")
    yield Table(
        "inputs",
        f"Sets of predictions {shared}. Terms are counted by the z thresholds alone.",
        [
            Column("Input"),
            *(Column(_CATEGORIES[kind].capitalize(), ",") for kind in kinds),
            *(Column("Distinct terms", ","), Column("Template diversity", ".1%")),
        ],
        [
            [one.name, *(one.categories.get(kind, 0) for kind in kinds), terms, share]
            for one in inputs
            for terms, share in [(one.diversity.distinct_terms, one.diversity.template_diversity)]
        ],
    )
    figures = [Column("WAE", ".2f"), Column("Less the first", "+.2f"), Column("Adjusted p", "p")]
    yield Table(
        "wae-compared",
        f"WAE of sets of predictions {shared}, with 95% intervals by patient. Positive is further from the "
        f"references than {inputs[0].name}.",
        [Column("Input, and its weights"), *figures],
        [
            [f"{one.name}, by {side}s", one.wae[side], Span.of(test), test.p if test else None]
            for side in WEIGHTINGS
            for one in inputs
            for test in [one.wae_difference.get(side)]
        ],
    )
