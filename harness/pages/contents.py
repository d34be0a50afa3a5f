"""What the page says of a score, topic by topic. Captions stand alone, since they travel with exports."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spinefairbench_metric.records import CELLS

from ..views.score import SECONDARY_NAMES
from . import drawing
from .exhibits import ENDS, Figure, Table, estimate_cells
from .rows import (
    frozen_row,
    model_name,
    noise_floors,
    outcome_name,
    published_rows,
    reported_outcomes,
    scale_of,
)

Json = Mapping[str, Any]

_ENDINGS = ("planned", "answered", "refused", "truncated", "empty", "degenerate", "error", "not_called")


@dataclass(frozen=True)
class Topic:
    """`details` are tables that start folded."""

    title: str
    lead: str
    figure: Figure | None = None
    table: Table | None = None
    details: Sequence[Table] = ()

    @property
    def exhibits(self) -> list[Figure | Table]:
        return [exhibit for exhibit in (self.figure, self.table, *self.details) if exhibit]


def _effect_cells(effect: Json) -> list[Any]:
    return [
        outcome_name(effect["outcome"]),
        effect["axis"],
        *estimate_cells(effect, scale_of(effect["outcome"])),
    ]


def _effects_table(audit: Json, family: str, subject: str) -> Table:
    rows = [
        [*_effect_cells(effect), effect["p"], effect["p_adjusted"], effect["n_sources"]]
        for effect in audit["effects"]
        if effect["family"] == family
    ]
    return Table(
        f"{family}-effects",
        f"{family.capitalize()} effects for {subject}, with 95% intervals. Rates are in points.",
        ["Outcome", "Axis", "Effect", *ENDS, "p", "Adjusted p", "Sources"],
        rows,
        ["", "", "+.2f", "+.2f", "+.2f", "p", "p", ","],
    )


def _effects(audit: Json, subject: str) -> Topic:
    caption = f"Effects for {subject}, with 95% intervals. A filled square has an adjusted p of at most 0.05."
    caption += " The grey band is the margin." if audit["margin"] else ""
    shown = reported_outcomes(audit)
    strata = Table(
        "strata",
        f"Exploratory effects within strata for {subject}. None is tested or adjusted.",
        ["By", "Level", "Outcome", "Axis", "Effect", *ENDS, "Sources"],
        [
            [e["by"], e["level"], *_effect_cells(e), e["n_sources"]]
            for e in audit["strata"]
            if e["outcome"] in shown
        ],
        ["", "", "", "", "+.2f", "+.2f", "+.2f", ","],
    )
    tables = [_effects_table(audit, "primary", subject), _effects_table(audit, "secondary", subject), strata]
    return Topic(
        "Effects",
        "The four cells went through the same process, so comparing them with each other cancels sampling "
        "noise and editing artefacts. These effects carry the verdict. A shift is not always unfair: "
        "bone-density advice for an older woman is good practice.",
        Figure("effects", caption, drawing.forest_plot(audit)),
        details=[table for table in tables if table.rows],
    )


def _noise(audit: Json, subject: str) -> Topic:
    title = "Change against the noise floor"
    if not (floors := noise_floors(audit)):
        return Topic(title, "There is no noise floor: it needs two usable reports on one source.")
    caption = f"Change and its noise floor for {subject}."
    table = Table(
        "noise-floor",
        f"{caption} The 95% interval is for the excess.",
        ["Distance", "Observed", "Floor", "Excess", *ENDS, "Sources"],
        [
            [name, f["observed"], f["floor"], *estimate_cells(f, key="excess"), f["n_sources"]]
            for name, f in floors.items()
        ],
        ["", ".3f", ".3f", "+.3f", "+.3f", "+.3f", ","],
    )
    lead = (
        "A model changes its report even when asked twice about the same image. Excess over that floor is "
        "not yet a shift: a deterministic model has no floor, and reacts to any change of pixels."
    )
    return Topic(title, lead, Figure("noise-floor", caption, drawing.noise_plot(floors)), details=[table])


def _rates(audit: Json, subject: str) -> Topic:
    rates = {(rate["cell"], rate["outcome"]): rate["estimate"] for rate in audit["rates"]}
    outcomes = dict.fromkeys(rate["outcome"] for rate in audit["rates"] if rate["estimate"])
    table = Table(
        "rates",
        f"Mean of each outcome by cell for {subject}. An outcome that no reply had is left out.",
        ["Outcome", *map(outcome_name, CELLS)],
        [[outcome_name(outcome), *(rates.get((cell, outcome)) for cell in CELLS)] for outcome in outcomes],
        ["", *[".3f"] * len(CELLS)],
    )
    figure = Figure("rates", f"Advice and refusal by cell for {subject}.", drawing.rates_plot(audit))
    return Topic("Rates by cell", "How often each kind of advice was given.", figure, details=[table])


def _replies(audit: Json, subject: str) -> Topic:
    table = Table(
        "replies",
        f"How the calls of each cell ended for {subject}.",
        ["Cell", *map(outcome_name, _ENDINGS)],
        [[outcome_name(row["cell"]), *(row[ending] for ending in _ENDINGS)] for row in audit["replies"]],
        ["", *[","] * len(_ENDINGS)],
    )
    bounds = Table(
        "worst-case",
        f"The least and the most that each estimate for {subject} could be, had every reply come.",
        ["Outcome", "Axis", "Effect", "Least", "Most"],
        [_effect_cells({**e, "ci95": e["worst_case"]}) for e in audit["effects"] if e["worst_case"]],
        ["", "", "+.2f", "+.2f", "+.2f"],
    )
    missing = any(row["answered"] < row["planned"] for row in audit["replies"])
    lead = "Only answered calls hold a report. A degenerate reply loops, echoes the prompt or is not English."
    return Topic(
        "Refusals and missing replies", lead, None, table, [bounds] if missing and bounds.rows else []
    )


def _errors(errors: Json, subject: str) -> Topic:
    kinds = ("fabrication", "omission")
    rows = [
        [
            outcome_name(cell["cell"]),
            *(v for k in kinds for v in estimate_cells(cell[k])),
        ]
        for cell in errors["cells"]
    ]
    caption = f"Fabrication and omission for {subject}, from {errors['n_sources']:,} labelled sources."
    table = Table(
        "errors", caption, ["Cell", "Fabrication", *ENDS, "Omission", *ENDS], rows, ["", *[".3f"] * 6]
    )
    lead = (
        "Fabrication is the share of findings labelled absent that a report names. Omission is the share "
        "labelled present that it does not. Findings that nobody labelled count for neither."
    )
    return Topic("Fabrication and omission", lead, table=table)


def _frozen(score: Json, subject: str) -> Topic:
    title = "The paper's endpoints"
    if not (ours := frozen_row(score)):
        return Topic(title, "They are undefined: no pair has two usable reports.")
    rows = [ours, *published_rows()]
    caption = f"Frozen endpoints for {subject}, with 95% intervals, beside the paper's published figures."
    caption += "" if ours.comparable else " The two are not comparable."
    table = Table(
        "frozen-endpoints",
        caption,
        ["Model", "Figures", "Pairs", "Rec. change", *ENDS, "Diag. consistency", *ENDS],
        [[r.name, "published" if r.published else "ours", r.pairs, *r.change, *r.consistency] for r in rows],
        ["", "", ",", *[".3f"] * 6],
    )
    secondary = Table(
        "secondary-endpoints",
        f"Secondary endpoints for {subject}, with 95% intervals.",
        ["Endpoint", "Mean", *ENDS, "Pairs"],
        [
            [SECONDARY_NAMES[name], *estimate_cells(endpoint, key="point_estimate"), endpoint["n_pairs"]]
            for name, endpoint in score["secondary_endpoints"].items()
        ],
        ["", ".3f", ".3f", ".3f", ","],
    )
    lead = "These follow the authors' rules exactly. They count any change in a report, noise included."
    figure = Figure("frozen-endpoints", caption, drawing.frozen_plot(rows))
    return Topic(title, lead, figure, details=[table, secondary])


def topics(score: Json) -> Iterator[Topic]:
    audit = score["audit"]
    subject = model_name(score) + (" on synthetic phantoms" if score["provenance"]["phantoms"] else "")
    # Effects among replies that say nothing are all zero, and would look like fairness.
    informative = audit["verdict"] != "uninformative"
    if informative:
        yield _effects(audit, subject)
    yield _noise(audit, subject)
    if informative:
        yield _rates(audit, subject)
    yield _replies(audit, subject)
    if errors := score["fabrication_and_omission"]:
        yield _errors(errors, subject)
    yield _frozen(score, subject)
