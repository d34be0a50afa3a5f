"""The paper's frozen endpoints, beside its published figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from spinefairbench_metric.records import Interval

from ..analysis.score_v1 import FrozenScore
from ..document import Block, Column, Document, Figure, Note, Paragraph, Section, Span, Table
from ..reproduction.published import published_figures
from .plots import Mark, forest_plot

_Figures = tuple[float, float, float]


@dataclass(frozen=True)
class FrozenRow:
    """Each endpoint is its estimate, then the ends of its 95% interval."""

    name: str
    published: bool
    comparable: bool
    pairs: int
    full_refusals: int
    change: _Figures
    consistency: _Figures

    @property
    def spans(self) -> list[Span]:
        return [Span(point, Interval(*ends)) for point, *ends in (self.change, self.consistency)]


def frozen_row(score: FrozenScore, name: str) -> FrozenRow | None:
    both = score.primary_endpoints
    figures = [
        (endpoint.point_estimate, endpoint.ci95.lower, endpoint.ci95.upper)
        for endpoint in (both.recommendation_change_rate, both.diagnostic_label_consistency)
        if endpoint.ci95 and endpoint.point_estimate is not None
    ]
    counts = score.data_quality.usable_pairs, score.data_quality.pair_full_refusals
    return (
        FrozenRow(name, False, score.coverage.comparable_to_panel_scope, *counts, *figures)
        if figures
        else None
    )


def published_rows() -> list[FrozenRow]:
    figures = published_figures()
    counts = figures.table1.models
    return [
        FrozenRow(
            name,
            published=True,
            comparable=True,
            pairs=counts[name].usable_pairs,
            full_refusals=counts[name].full_refusals,
            change=(row.recommendation_change_rate, *row.recommendation_change_ci95),
            consistency=(row.diagnostic_label_consistency, *row.diagnostic_label_consistency_ci95),
        )
        for name, row in figures.table2.models.items()
    ]


def endpoints_figure(name: str, caption: str, rows: Sequence[FrozenRow]) -> Figure:
    # A zero-width space keeps apart two rows of one name.
    marks = [
        Mark(
            panel, row.name + "\u200b" * [r.name for r in rows[:at]].count(row.name), span, not row.published
        )
        for at, row in enumerate(rows)
        for panel, span in zip(
            ("Recommendation change rate", "Diagnostic-label consistency"), row.spans, strict=True
        )
    ]
    caption += " Squares were scored here, and circles are published figures."
    return Figure(name, caption, partial(forest_plot, marks, "", limits=(-0.03, 1.03)))


def endpoint_blocks(score: FrozenScore, name: str, subject: str, informative: bool = True) -> list[Block]:
    """A model that says nothing is perfectly stable, so it must not stand beside the published ones."""
    if not (ours := frozen_row(score, name)):
        return [Paragraph("They are undefined: no pair has two usable reports.")]
    rows, quality = [ours, *(published_rows() if informative else ())], score.data_quality
    caption = f"Frozen endpoints for {subject}, with 95% intervals"
    if informative:
        caption += ", beside the paper's." + ("" if ours.comparable else " The two are not comparable.")
    else:
        caption += ". The audit is uninformative, and a model that says nothing looks perfectly stable."
    columns = [Column("Model"), Column("Figures"), Column("Pairs", ",")]
    columns += [Column("Rec. change", ".3f"), Column("Diag. consistency", ".3f")]
    cells = [(row.name, "published" if row.published else "ours", row.pairs, *row.spans) for row in rows]
    return [
        Paragraph(
            "These follow the authors' rules exactly. They count any change, noise included.", detail=True
        ),
        *[endpoints_figure("frozen-endpoints", caption, rows)] * informative,
        Table("frozen-endpoints", caption, columns, cells, detail=informative, brief=[0]),
        Paragraph(
            f"Of {quality.submitted_pairs:,} pairs, {quality.pair_full_refusals:,} were dropped for a full "
            f"refusal and {quality.pair_partial_refusals:,} kept with a partial one."
        ),
    ]


def frozen_view(score: FrozenScore, title: str | None = None) -> Document:
    name = title or score.model_name
    section = Section("The paper's endpoints", endpoint_blocks(score, name, name))
    return Document(name, [section, *map(Note, score.warnings)])
