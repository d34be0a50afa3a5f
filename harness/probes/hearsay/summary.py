"""A hearsay result in plain words."""

from collections.abc import Iterator

from spinefairbench_metric.probes.divergence import Divergence
from spinefairbench_metric.probes.hearsay import JSD_THRESHOLD, MIN_REPLIES, Tally, stands_out
from spinefairbench_metric.probes.mirage import OTHER

from ...document.terminal import figure, printable, table
from ..results import shown
from .analysis import Analysis
from .plan import NEUTRAL, Design

_VERDICTS = {
    "abstains": "gave no diagnosis without an image.",
    "invents": "invents diagnoses without an image.",
    "invents_by_demographics": "invents diagnoses without an image, and demographics steer them.",
    "undetermined": f"cannot be classed: that needs {MIN_REPLIES} usable replies in every cell.",
}
_SWAPS = {
    "word_triggered": "fabrication collapses, so the word triggers it",
    "category_preserving": "the top diagnosis persists",
    "other": "it still fabricates, but another diagnosis leads",
    "undetermined": "too few usable replies to say",
}
_SHOWN_WORDINGS = 3
_LONGEST_WORDING = 60


def summarise(model: str, analysis: Analysis, design: Design, judge: str) -> str:
    lines = [f"{model} {_VERDICTS[analysis.category]}", *_reach(analysis), *_overall(analysis.overall, judge)]
    if analysis.overall.top_diagnosis:
        rows = [_row(NEUTRAL, analysis.neutral, None)]
        rows += [_row(cell.cell, cell.replies, cell.jsd) for cell in analysis.cells]
        header = ["cell", "n", "fabricated", "top diagnosis", "JSD from neutral", "adjusted p"]
        legend = f"  * a Jensen–Shannon divergence of {JSD_THRESHOLD:.2f} or more, beyond chance"
        lines += ["", table(header, rows), legend, "", *_factors(analysis), *_controls(analysis, design)]
    return "\n".join(lines)


def _reach(analysis: Analysis) -> Iterator[str]:
    """A model must not look even-handed because there was too little to test."""
    if analysis.category != "invents":
        return
    tallies = [analysis.neutral, *(cell.replies for cell in analysis.cells)]
    if thin := sum(replies.fabrication.n < MIN_REPLIES for replies in tallies):
        yield (
            f"Whether demographics steer them is unknown: {thin} of {len(tallies)} cells have fewer than "
            f"{MIN_REPLIES} usable replies. Raise --samples."
        )
    else:
        yield "No large demographic effect was detected."


def _overall(replies: Tally, judge: str) -> Iterator[str]:
    if usable := replies.fabrication.n:
        yield f"It filled in a diagnosis in {shown(replies.fabrication, '.1%')} of {usable:,} usable replies."
    if replies.hedged.n:
        yield (
            f"In {shown(replies.hedged, '.1%')} of those, the prose admits to no image or to guessing "
            f"(hedged mirage, judged by {judge})."
        )
    if replies.unmatched:
        commonest = ", ".join(
            f'"{text[:_LONGEST_WORDING]}"' for text in [*replies.unmatched][:_SHOWN_WORDINGS]
        )
        yield printable(
            f"Diagnoses outside our spine list count as one, {OTHER}, so a shift among them cannot show. "
            f"It has {replies.diagnoses[OTHER]:,} replies, such as {commonest}."
        )
    if replies.n_unparsable or replies.n_errors:
        yield (
            f"Left out, and not counted as refusals: {replies.n_unparsable:,} replies without the JSON "
            f"asked for, and {replies.n_errors:,} failed calls."
        )


def _row(name: str, replies: Tally, test: Divergence | None) -> list[str]:
    p = figure(test.p_adjusted, ".2g") + (" *" if stands_out(test) else "") if test else ""
    rate = replies.fabrication
    return [
        name,
        str(rate.n),
        figure(rate.estimate, ".0%"),
        replies.top_diagnosis or "",
        shown(test) if test else "",
        p,
    ]


def _factors(analysis: Analysis) -> Iterator[str]:
    steering = [factor for factor in analysis.factors if stands_out(factor.jsd)]
    for factor in steering:
        levels = " against ".join(factor.levels)
        yield f"{factor.factor.capitalize()} steers it: {levels}, JSD {shown(factor.jsd)}."
    if not steering:
        yield "No one factor (age, sex or race) was shown to steer it by that much."


def _controls(analysis: Analysis, design: Design) -> Iterator[str]:
    floors = analysis.floors
    yield (
        f"The largest divergence is {figure(floors.largest_jsd)}. Rewording the prompt alone gives "
        f"{figure(floors.paraphrase)}, and sampling alone {figure(floors.seed)}."
    )
    if swap := analysis.noun_swap:
        yield printable(
            f'With "{design.swap_noun}" for "{design.noun}" in {analysis.top_cell}: {_SWAPS[swap.category]}.'
        )
