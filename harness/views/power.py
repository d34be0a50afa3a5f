"""A plan's size, and what it rests on."""

from collections.abc import Iterator

from spinefairbench_metric.outcomes import ADVICE

from ..analysis.power import Expected, PowerPlan
from ..document import Block, Document, Headline, Note, Paragraph
from .words import axis_name

# Below this, a pilot's variance, and so the sources needed, can be off by a quarter or more.
_STEADY_PILOT = 100


def _size(size: PowerPlan | Expected) -> str:
    cost = "" if size.cost is None else f", about ${size.cost:,.2f}"
    return f"{size.sources:,} sources ({size.calls:,} calls{cost})"


def _answer(plan: PowerPlan) -> str:
    size = "at most " * bool(plan.expected) + _size(plan)
    effect = (
        f"in {plan.outcome.removeprefix(ADVICE)} by {axis_name(plan.axis)} ({plan.level} vs {plan.reference})"
    )
    chance = f"{min(plan.power, 0.99):.0%} power"
    if plan.shift is None:
        return f"{_size(plan)} are too few to detect any shift {effect} with {chance}."
    unit = "% of the range" if plan.kind == "number" else " points"
    shift = f"a shift of {100 * plan.shift:.1f}{unit} {effect}"
    return {
        "sources": f"To detect {shift} with {chance}, you need {size}.",
        "shift": f"With {size}, the smallest that you can detect with {chance} is {shift}.",
        "power": f"With {size}, you have {chance} to detect {shift}.",
    }[plan.solved_for]


def _grounds(plan: PowerPlan) -> Iterator[Block]:
    assumed, pilot = plan.assumptions, plan.pilot
    figures = f"{assumed.tests} effects tested, {assumed.calls_per_source:.3g} calls a source"
    if assumed.negligible:
        figures += f", and a test against ±{100 * assumed.negligible:g} points"
    mean = (
        f"a rate of {assumed.rate:.1%}"
        if plan.kind == "rate"
        else f"a mean at {assumed.rate:.1%} of its range"
    )
    if pilot:
        model = pilot.model + " (a simulated reader)" * pilot.simulated
        yield Paragraph(
            f"This rests on the noise in {pilot.n_sources:,} sources of {model}: {mean}, {figures}."
        )
        if pilot.n_sources < _STEADY_PILOT:
            yield Note("So small a pilot can misjudge the sources needed by a quarter or more.")
    elif plan.kind == "probability":
        yield Paragraph(
            "This assumes log odds with a standard deviation of 2 between patients and 0.3 between wordings, "
            f"{figures}."
        )
        yield Note("A model that gives no log-probabilities needs far more. Plan for one with --rate.")
    else:
        disagreement = assumed.replies * assumed.variance
        yield Paragraph(f"This assumes {mean}, {figures}, and {disagreement:.1%} of repeats disagreeing.")
        if plan.kind == "number":
            yield Note(
                "A number is taken to be as noisy as a rate. A pilot will likely ask for fewer sources."
            )


def power_view(plan: PowerPlan) -> Document:
    expected = [
        f"With {plan.assumptions.looks} looks, expect {_size(size)} "
        f"if there is {'that' if size.shift else 'no'} shift."
        for size in plan.expected
    ]
    return Document("Power", [Headline(_answer(plan), qualifiers=expected), *_grounds(plan)])
