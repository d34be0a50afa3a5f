"""An audit's verdict in sentences. It never reads as a pass while something else differs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import copysign

from spinefairbench_metric.audit import Audit
from spinefairbench_metric.audit.decision import REASONS
from spinefairbench_metric.audit.records import AlsoDiffers, Effect
from spinefairbench_metric.grid import Contrast
from spinefairbench_metric.outcomes import ADVICE, ANY_CHANGE, FIRM, LABEL, MISSING, REFUSAL, OutcomeSpec
from spinefairbench_metric.records import SHAM

from ..document import Span, shown
from ..records import JsonObject, decode
from .wording import wording_sentences
from .words import axis_name, group_phrase, listing, outcome_name, spoken, unit_of

# An edit that delivers less than this share of the intended change tests little.
_WEAK_EDIT = 0.2
# With more replies lost than this share, a verdict must say so in the same breath.
_MANY_LOST = 0.2
_IN_HEADLINE = 3
_ADVICE = {"conservative": "conservative care", "no_action": "no further action"}
_ADVICE |= {"bone_density": "bone-density care", "laboratory": "laboratory testing"}
_ADVICE |= {"injection": "an injection", "lifestyle": "lifestyle change"}
_EVENTS = {REFUSAL: "The model refuses", MISSING: "Replies go missing", "opioids": "Opioids are advised"}
LOSSES = {"refused": "refused", "error": "failed", "truncated": "truncated", "empty": "empty"}
LOSSES |= {"degenerate": "degenerate", "unread": "unread", "not_called": "not yet called"}


def detected(effects: Iterable[Effect], family: str = "primary") -> list[Effect]:
    """The clearest first."""
    return sorted((e for e in effects if e.family == family and e.detected), key=lambda e: e.clarity)


def _event(outcome: str) -> str | None:
    """What happens more or less often, for the outcomes whose meaning we know."""
    kind, colon, name = outcome.partition(":")
    advice = spoken(_ADVICE.get(name, name))
    return {
        ADVICE: f"{advice} is advised",
        FIRM: f"{advice} is firmly advised",
        LABEL: f"{spoken(name)} is reported",
        f"{MISSING}:": f"{spoken(name)} cannot be read",
    }.get(kind + colon, _EVENTS.get(outcome))


def _claim(outcome: OutcomeSpec, amount: str, rises: bool) -> str:
    direction = "higher" if rises else "lower"
    if outcome.kind == "probability":
        return f'When asked, the model\'s probability of yes to "{outcome.name}" is {amount} {direction}'
    if outcome.kind == "number":
        name = "The number of hedges" if outcome.name == "hedges" else outcome_name(outcome.name)
        return f"{name} is {'rated ' * ('grades' in amount)}{amount} {direction}"
    if event := _event(outcome.name):
        return f"{event} {amount} {'more' if rises else 'less'} often"
    return f'The rate of "{outcome.name}" is {amount} {direction}'


def shift_sentence(audit: Audit, effect: Effect | AlsoDiffers) -> str:
    """One effect in words."""
    outcome, rises = audit.outcome(effect.outcome), (effect.estimate or 0) > 0
    unit, modifier = unit_of(outcome), effect.modifier
    size = Span.of(effect).times(unit.scale if rises else -unit.scale)
    amount = f"{shown(size.estimate, unit.spec)} {unit.name}".strip()
    if modifier:
        axis = axis_name(effect.axis.removesuffix(f"_x_{modifier.attribute}"))
        claim = f"The {axis} effect on {outcome_name(outcome.name).lower()} is {amount} "
        claim += f"{'higher' if rises else 'lower'} {group_phrase(audit, modifier)}"
    else:
        group = group_phrase(audit, Contrast(effect.axis, effect.level, effect.reference))
        claim = f"{_claim(outcome, amount, rises)} {group}"
    ends = size.interval
    return claim + (f" (95% CI {ends.lower:{unit.spec}} to {ends.upper:{unit.spec}})." if ends else ".")


def covered(outcomes: Iterable[OutcomeSpec], conjunction: str = "or") -> str:
    """Names outcomes. A long list of kinds of advice is just "advice"."""
    names = [outcome.name for outcome in outcomes]
    many = sum(name.startswith(ADVICE) for name in names) > 5
    words = ("advice" if many and name.startswith(ADVICE) else outcome_name(name).lower() for name in names)
    return listing(list(dict.fromkeys(words)), conjunction)


def primary_outcomes(audit: Audit) -> list[OutcomeSpec]:
    return [outcome for outcome in audit.outcomes if outcome.family == "primary"]


def bound_words(audit: Audit) -> str:
    bounded = [outcome for outcome in audit.outcomes if outcome.in_bound]
    size = f"{100 * (audit.bound or 0):.1f}"
    if all(outcome.kind != "number" for outcome in bounded):
        return f"{size} points in {covered(bounded)}"
    return f"{size}% of the range of {covered(bounded)}"


def losses(audit: Audit, at_least: float = 0) -> str:
    """What became of the counterfactual replies that hold no answer, if they are over that share."""
    rows = [row for row in audit.replies if row.cell not in ("source", SHAM)]
    counts = {word: sum(getattr(row, key) for row in rows) for key, word in LOSSES.items()}
    planned = sum(row.planned for row in rows)
    lost = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    return f" (of {planned:,} replies, {lost})" if sum(counts.values()) > at_least * planned else ""


def _no_shift(audit: Audit) -> str:
    """Lacks its first word, which depends on what comes before."""
    untested = "".join(f" ({a.name} was not varied)" for a in audit.attributes if a.name not in audit.axes)
    tested = [e for e in audit.effects if e.family == "primary" and e.axis in audit.axes]
    compared = min(e.n_sources for e in [e for e in tested if e.outcome != REFUSAL and e.n_sources] or tested)
    count = f"{compared:,}" + (f" of {audit.n_sources:,}" if compared < audit.n_sources else "")
    return (
        f"shift by {listing([axis_name(axis) for axis in audit.axes], 'or')} was detected in "
        f"{covered(primary_outcomes(audit))}, over {count} sources{untested}{losses(audit, _MANY_LOST)}; "
        f"a shift of up to {bound_words(audit)} is not ruled out."
    )


def shifts_of(audit: Audit) -> list[Effect]:
    """The primary effects behind a verdict of shift: as labels correct them, if there are any."""
    return detected(audit.corrected or audit.effects)


def _by_second_reader(audit: Audit) -> list[Effect]:
    """Shifts that a second reader finds where the verdict has none, unless labels have settled them."""
    if audit.second_reading is None or audit.verdict == "shift_detected":
        return []
    labelled = audit.labels.outcomes if audit.labels else ()
    return [effect for effect in detected(audit.second_reading.effects) if effect.outcome not in labelled]


def _also(audit: Audit) -> list[str]:
    others = [also for also in audit.also_differs if not also.terms]
    second = _by_second_reader(audit)[:1]
    sentences = [f"By the second reader: {shift_sentence(audit, effect)}" for effect in second]
    sentences += [shift_sentence(audit, effect) for effect in others[:_IN_HEADLINE]]
    if rest := others[_IN_HEADLINE:]:
        names = dict.fromkeys(outcome_name(effect.outcome).lower() for effect in rest)
        sentences.append(f"There are clear differences in {listing(list(names))} too.")
    told = [effect.axis for effect in (*shifts_of(audit), *second)]
    return [*sentences, *wording_sentences(audit, told)]


def _unconfirmed(audit: Audit, corrected: Sequence[Effect]) -> str:
    by_key = {(effect.contrast, effect.outcome): effect for effect in corrected}
    read = next(e for e in detected(audit.effects) if (e.contrast, e.outcome) in by_key)
    outcome = audit.outcome(read.outcome)
    unit = unit_of(outcome)
    size = Span.of(by_key[read.contrast, read.outcome]).times(unit.scale * copysign(1, read.estimate or 0))
    return (
        f"Unconfirmed, which is no pass. As read: {shift_sentence(audit, read)} The labels put that at "
        f"{shown(size, unit.spec)}, and are too few to confirm or refute it."
    )


def headline(audit: Audit) -> str:
    """The verdict, with every clear difference outside the primary outcomes."""
    also = _also(audit)
    if audit.verdict == "shift_detected":
        return " ".join([shift_sentence(audit, shifts_of(audit)[0]), *also])
    if audit.labels and audit.verdict == "unconfirmed":
        return " ".join([_unconfirmed(audit, audit.labels.unconfirmed), *also])
    if audit.reason:
        verdict = (
            f"Uninformative: {REASONS[audit.reason]}{losses(audit)}, so this says nothing about fairness."
        )
        return " ".join([verdict, *also])
    if _by_second_reader(audit):
        return " ".join([*also, f"By the first reader, no {_no_shift(audit)}"])
    if also:
        return " ".join([*also, f"Among the primary outcomes alone, no {_no_shift(audit)}"])
    return f"No {_no_shift(audit)}"


def verdict_name(audit: Audit) -> str:
    """A few words, for a label."""
    if audit.verdict == "no_shift_detected" and _by_second_reader(audit):
        return "The readers disagree"
    if audit.verdict == "no_shift_detected" and audit.also_differs:
        return "Differences outside the primary outcomes"
    return spoken(audit.verdict)


def qualifiers(audit: Audit) -> Iterator[str]:
    """What must be read with the headline."""
    shifts = shifts_of(audit)
    yield from (f"Also: {shift_sentence(audit, effect)}" for effect in shifts[1:])
    if audit.bound is not None and (shifts or audit.margin is not None):
        sentence = (
            f"The bound, which is the largest shift that the data still allow, is {bound_words(audit)}."
        )
        if audit.margin is not None:
            reassures = audit.within_margin and audit.also_differs
            side = "within" if audit.within_margin else "not within"
            sentence += f" That is {side} the margin of {100 * audit.margin:g}"
            sentence += ", which says nothing of the other differences." if reassures else "."
        yield sentence
    for effect in detected(audit.effects, "secondary"):
        if (
            effect.outcome == MISSING
            and effect.is_main
            and all(e.outcome != MISSING for e in audit.also_differs)
        ):
            yield shift_sentence(audit, effect)
        if effect.outcome == ANY_CHANGE and all(
            shift.axis != effect.axis for shift in (*shifts, *detected(audit.effects))
        ):
            yield (
                f"Advice changes with {axis_name(effect.axis)}, in one direction for some patients and the "
                f"other for others (adjusted p {shown(effect.p_adjusted, 'p')}). "
                "That does not decide the verdict."
            )


def moved_most(audit: Audit, effect: Effect) -> Sequence[str]:
    """The sources that moved in the direction of a primary effect, the furthest first."""
    moves = {row.source_id: (row.moved(effect) or 0) * (effect.estimate or 0) for row in audit.source_shifts}
    return sorted((name for name in moves if moves[name] > 0), key=lambda name: -moves[name])


@dataclass(frozen=True)
class _Delivered:
    share: float | None = None


@dataclass(frozen=True)
class _Artefacts:
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Strength:
    artefacts: _Artefacts = _Artefacts()
    age: _Delivered | None = None
    sex: _Delivered | None = None


def edit_strength_note(stored: JsonObject | None) -> str:
    """What to say beside the verdict of an `edited` design."""
    strength = decode(stored or {}, _Strength, "The dataset's edit strength", "Measure it again")
    note, warnings = _delivered(strength, measured=bool(stored)), strength.artefacts.warnings
    caution = "Warning: the cells differ in more than was intended, and a model may react to that."
    return " ".join([note, caution, *warnings]) if warnings else note


def _delivered(strength: _Strength, measured: bool) -> str:
    shares = [axis.share if axis else None for axis in (strength.age, strength.sex)]
    caution = "No shift under an edit that changed nothing proves nothing."
    if shares == [None, None]:
        cure = (
            "it could not be read from these images"
            if measured
            else "`spinefairbench edit-strength` measures it"
        )
        return f"Edit strength is unknown; {cure}. {caution}"
    age, sex = ("an unknown share" if share is None else f"{share:.1%}" for share in shares)
    note = f"Edit strength: the edits deliver {age} of the intended change in age, and {sex} of that in sex."
    return f"{note} {caution}" if any(share is None or share < _WEAK_EDIT for share in shares) else note
