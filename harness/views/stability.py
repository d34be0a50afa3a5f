"""The stability gap in words."""

from collections.abc import Iterator, Sequence

from spinefairbench_metric.stability import StabilityGap

from ..document import Block, Column, Note, Paragraph, Section, Span, Table
from ..reproduction.published import published_figures

_DISTANCES = {"paper": "The paper's", "jaccard": "Overlap on both", "exact": "Exact match on both"}


def stability_section(gaps: Sequence[StabilityGap], subject: str) -> Section:
    return Section("Stability gap", list(_blocks(gaps, subject)))


def _blocks(gaps: Sequence[StabilityGap], subject: str) -> Iterator[Block]:
    paper = published_figures()
    yield Paragraph(
        "The paper sets exact match of recommendations against overlap of diagnoses. By the frozen parser "
        f"its nine models have a median gap of {paper.stability_gap.median:+.3f}, which becomes "
        f"{paper.follow_up.median_stability_gap_by_jaccard:+.3f} with overlap on both.",
        detail=True,
    )
    figures = (Column(name, "+.3f") for name in ("Gap", "Floor", "Excess"))
    yield Table(
        "stability-gap",
        f"The stability gap for {subject}, with 95% intervals. Above 0, recommendations change more than "
        "diagnoses do. The floor is the same gap from asking twice about one image.",
        [Column("Distances, and parser"), *figures, Column("Pairs", ",")],
        [
            [name, Span.of(g.gap), g.floor.estimate, Span.of(g.excess), g.gap.n]
            for g in gaps
            for name in [f"{_DISTANCES[g.distances]}, {g.parser}"]
        ],
    )
    signs = {(g.parser, g.gap.estimate > 0) for g in gaps if g.gap.estimate}
    if len(signs) > len({parser for parser, _ in signs}):
        yield Note("The gap's sign depends on the distance, so it does not show which is less stable.")
