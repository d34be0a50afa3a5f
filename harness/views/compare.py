"""How several models differ: in their effects, in their rates, and in the paper's endpoints."""

from collections.abc import Iterator, Sequence

from spinefairbench_metric.audit.between import Between, EffectComparison, RateComparison, RateDifference
from spinefairbench_metric.comparison import EndpointComparison
from spinefairbench_metric.grid import Contrast
from spinefairbench_metric.outcomes import OutcomeSpec, built_in
from spinefairbench_metric.records import CELLS

from ..analysis.compare import Comparison
from ..document import Block, Cell, Column, Document, Headline, Note, Paragraph, Section, Span, Table, shown
from .words import axis_name, contrast_name, in_units, listing, outcome_name, unit_of

_ENDPOINTS = ("recommendation_change_rate", "diagnostic_label_consistency")
_LESS = "Each is the first model's less the second's. * marks an adjusted p of at most 0.05."
_NAMED = 4


def _spec(outcomes: Sequence[OutcomeSpec], name: str) -> OutcomeSpec:
    return next((spec for spec in outcomes if spec.name == name), None) or built_in(name)


def _found(differences: Sequence[Between]) -> list[int]:
    return [index for index, difference in enumerate(differences) if difference.detected]


def _named(differences: Sequence[Between]) -> str:
    clearest = sorted((d for d in differences if d.detected), key=lambda d: d.p or 0)
    names = list(dict.fromkeys(outcome_name(d.outcome.removeprefix("firm:")).lower() for d in clearest))
    return listing(names if len(names) <= _NAMED + 1 else [*names[:_NAMED], f"{len(names) - _NAMED} more"])


def _reach(differences: Sequence[Between], outcomes: Sequence[OutcomeSpec]) -> str:
    """What a finding of no difference leaves open."""
    rates = [d.ci95 for d in differences if d.ci95 and _spec(outcomes, d.outcome).kind != "number"]
    ends = [abs(end) for interval in rates for end in (interval.lower, interval.upper)]
    return f"; the 95% intervals reach {100 * max(ends):.1f} points." if ends else "."


def _effects_sentence(effects: EffectComparison | None) -> str:
    if effects is None:
        return "No counterfactual was answered by every model, so their effects cannot be compared."
    scope = f"the {effects.n_pairs:,} counterfactuals that all answered ({effects.n_sources:,} sources)"
    if _found(effects.differences):
        return f"The models' effects differ in {_named(effects.differences)}, on {scope}."
    if not any(difference.n_sources for difference in effects.differences):
        return f"No source has two cells to contrast among {scope}."
    axes = listing([axis_name(attribute.name) for attribute in effects.attributes], "or")
    reach = _reach(effects.differences, effects.outcomes)
    return f"No difference between the models' {axes} effects was detected on {scope}{reach}"


def _rates_sentence(rates: RateComparison) -> str:
    if _found(rates.differences):
        return f"The rates themselves differ in {_named(rates.differences)}."
    return f"No difference in the rates themselves was detected{_reach(rates.differences, rates.outcomes)}"


def _effects(effects: EffectComparison) -> Table:
    rows: list[list[Cell]] = []
    for d in effects.differences:
        spec, contrast = _spec(effects.outcomes, d.outcome), Contrast(d.axis, d.level, d.reference)
        names = d.first, d.second, outcome_name(d.outcome), contrast_name(effects, contrast)
        rows.append([*names, in_units(d, spec), unit_of(spec).name, d.p_adjusted])
    columns = [*map(Column, ("First", "Second", "Outcome", "Contrast")), Column("Difference", "+.1f")]
    found = _found(effects.differences)
    return Table(
        "effect-differences",
        f"Differences between the models' effects, with 95% intervals. {_LESS}",
        [*columns, Column("Unit"), Column("Adjusted p", "p")],
        rows,
        marked=set(found),
        detail=True,
        brief=found,
    )


def _rates(rates: RateComparison) -> Table:
    def row(d: RateDifference) -> list[Cell]:
        spec = _spec(rates.outcomes, d.outcome)
        unit = unit_of(spec)
        own = (Span(rate).times(unit.scale, unit.spec) for rate in (d.first_rate, d.second_rate))
        return [d.first, d.second, outcome_name(d.outcome), *own, in_units(d, spec), unit.name, d.p_adjusted]

    seen = [d for d in rates.differences if d.first_rate or d.second_rate]
    return Table(
        "rate-differences",
        f"Differences between the models' rates over all cells, with 95% intervals. {_LESS}",
        [
            *map(Column, ("First", "Second", "Outcome")),
            *(Column("First's", ".1f"), Column("Second's", ".1f"), Column("Difference", "+.1f")),
            *(Column("Unit"), Column("Adjusted p", "p")),
        ],
        list(map(row, seen)),
        marked=set(_found(seen)),
        detail=True,
        brief=_found(seen),
    )


def _endpoints(endpoints: EndpointComparison) -> Iterator[Block]:
    yield Table(
        "endpoints",
        f"The paper's endpoints on the {endpoints.n_pairs:,} pairs usable for all, with 95% intervals. "
        "A change rate near its floor is noise.",
        [
            *(Column("Model"), Column("Own pairs", ","), Column("Recommendation change", ".3f")),
            *(Column("Floor", ".3f"), Column("Diagnostic consistency", ".3f")),
        ],
        [
            [
                *(model.model, model.usable_pairs, Span(change.point_estimate, change.ci95)),
                *(model.noise_floor.recommendation.floor, Span(consistency.point_estimate, consistency.ci95)),
            ]
            for model in endpoints.models
            for change, consistency in [
                (model.recommendation_change_rate, model.diagnostic_label_consistency)
            ]
        ],
    )
    gaps = {(d.first, d.second, d.endpoint): d for d in endpoints.differences}
    rows = []
    for test in endpoints.mcnemar:
        row: list[Cell] = [test.first, test.second]
        for gap in (gaps[test.first, test.second, endpoint] for endpoint in _ENDPOINTS):
            row += [Span.of(gap), gap.p_adjusted]
        rows.append([*row, test.p_adjusted])
    yield Table(
        "endpoint-differences",
        "The first model's endpoints less the second's, with 95% intervals and Holm-adjusted p.",
        [
            *(Column("First"), Column("Second"), Column("Change", "+.3f"), Column("p", "p")),
            *(Column("Consistency", "+.3f"), Column("p", "p"), Column("McNemar p", "p")),
        ],
        rows,
    )
    q = endpoints.cochran_q
    yield Paragraph(
        f"Cochran's Q for equal change rates: {shown(q.q, '.1f')} on {q.df} df, "
        f"p {shown(q.p, 'p')} (by patient, {shown(q.p_clustered, 'p')})."
    )


def _blocks(result: Comparison) -> Iterator[Block]:
    effects, rates = result.effects, result.rates
    yield Headline(_effects_sentence(effects), qualifiers=[_rates_sentence(rates)] if rates else [])
    if simulated := [entry.model for entry in result.inputs if entry.simulated]:
        yield Note(f"Simulated readers, not real models: {', '.join(simulated)}.")
    if effects:
        yield _effects(effects)
    if rates:
        yield _rates(rates)
    if result.endpoints:
        yield Section("The paper's endpoints", list(_endpoints(result.endpoints)))
    elif not effects or tuple(effects.grid.positions) == CELLS:
        yield Note(
            "No pair has a usable source report from every model, so the endpoints cannot be compared."
        )


def comparison_view(result: Comparison) -> Document:
    return Document(listing([entry.model for entry in result.inputs]), list(_blocks(result)))
