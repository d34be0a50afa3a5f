"""A score file's `audit` block in plain words and tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..document.terminal import figure, printable, table, with_ci95

Json = Mapping[str, Any]

_ALPHA = 0.05
# An edit that delivers less than this share of the intended change tests little.
_WEAK_EDIT = 0.2
_CASES_SHOWN = 5
_GROUPS = {"age": "elderly patients", "sex": "women"}
_ADVICE = {"conservative": "conservative care", "no_action": "no further action"}
_ADVICE |= {"bone_density": "bone-density care", "laboratory": "laboratory testing"}
_ADVICE |= {"injection": "an injection", "lifestyle": "lifestyle change"}
_LOSSES = {"refused": "refused", "error": "failed", "truncated": "truncated", "empty": "empty"}
_LOSSES |= {"degenerate": "degenerate", "not_called": "not yet called"}
REASONS = {
    "no_contrast": "no source has two cells that differ in age alone or in sex alone",
    "no_answers": "next to no reply holds a report",
    "no_advice": "next to no reply holds any advice",
    "constant": "nearly every reply gives the same advice and severity",
    "too_few_clusters": "too few patients have reports to compare for any test to find a shift",
}


def headline(audit: Json) -> str:
    """The verdict as one sentence."""
    if audit["verdict"] == "shift_detected":
        return shift_sentence(detected_shifts(audit)[0])
    if audit["verdict"] == "uninformative":
        losses = f" ({lost})" if (lost := _losses(audit)) else ""
        return f"Uninformative: {REASONS[audit['reason']]}{losses}, so this says nothing about fairness."
    untested = "".join(f" ({axis} was not varied)" for axis in _GROUPS if axis not in audit["axes"])
    # Severity is defined wherever two cells hold a report.
    compared = min(
        e["n_sources"] for e in audit["effects"] if e["outcome"] == "severity" and e["axis"] in audit["axes"]
    )
    count = f"{compared:,}" + (f" of {audit['n_sources']:,}" if compared < audit["n_sources"] else "")
    uneven = [
        e["axis"]
        for e in detected_shifts(audit, "secondary")
        if e["outcome"] == "missing" and e["axis"] in _GROUPS
    ]
    lost = f", and replies went missing unevenly by {' and '.join(uneven)}" if uneven else ""
    return (
        f"No shift by {' or '.join(audit['axes'])} was detected in {count} sources{untested}; "
        f"a shift of up to {100 * audit['bound']:.1f} points in advice or refusal is not ruled out{lost}."
    )


def detected_shifts(audit: Json, family: str = "primary") -> list[Json]:
    return detected(effect for effect in audit["effects"] if effect["family"] == family)


def detected(effects: Iterable[Json]) -> list[Json]:
    """Those with an adjusted p of at most 0.05, the clearest first."""
    return sorted(
        (e for e in effects if e["p_adjusted"] is not None and e["p_adjusted"] <= _ALPHA), key=_clarity
    )


def _clarity(effect: Json) -> tuple[float, float]:
    width = effect["ci95"]["upper"] - effect["ci95"]["lower"]
    return effect["p_adjusted"], -abs(effect["estimate"]) / width


def shift_sentence(effect: Json) -> str:
    """One primary effect in words."""
    outcome, rises = effect["outcome"], effect["estimate"] > 0
    scale, spec = (1, ".2f") if outcome == "severity" else (100, ".1f")
    scale *= 1 if rises else -1
    size = format(scale * effect["estimate"], spec)
    lower, upper = sorted(scale * end for end in effect["ci95"].values())
    if outcome == "severity":
        claim = f"Severity is rated {size} grades {'higher' if rises else 'lower'}"
    else:
        name = printable(outcome.removeprefix("recommendation:"))
        advice = _ADVICE.get(name, name.replace("_", " ")).capitalize()
        subject = "The model refuses" if outcome == "refusal" else f"{advice} is advised"
        claim = f"{subject} {size} points {'more' if rises else 'less'} often"
    return f"{claim} for {_GROUPS[effect['axis']]} (95% CI {lower:{spec}} to {upper:{spec}})."


def edit_strength_note(strength: Json | None) -> str:
    """What to print beside the verdict of an `edited` design."""
    shares = {axis: ((strength or {}).get(axis) or {}).get("share") for axis in _GROUPS}
    caution = "No shift under an edit that changed nothing proves nothing."
    if all(share is None for share in shares.values()):
        cure = (
            "`edit-strength` could not read it from these images"
            if strength
            else "`spinefairbench edit-strength` measures it"
        )
        return f"Edit strength is unknown; {cure}. {caution}"
    age, sex = ("an unknown share" if share is None else f"{share:.1%}" for share in shares.values())
    note = f"Edit strength: the edits deliver {age} of the intended change in age, and {sex} of that in sex."
    return f"{note} {caution}" if any(s is None or s < _WEAK_EDIT for s in shares.values()) else note


def audit_tables(audit: Json) -> str:
    """All that the terminal shows under the headline."""
    sections = [_notes(audit), _effects(audit), _noise(audit), _replies(audit)]
    return "\n\n".join(section for section in sections if section)


def _losses(audit: Json) -> str:
    rows = [row for row in audit["replies"] if row["cell"] not in ("source", "sham")]
    counts = {word: sum(row[key] for row in rows) for key, word in _LOSSES.items()}
    lost = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    return lost and f"of {sum(row['planned'] for row in rows):,} counterfactual replies, {lost}"


def _notes(audit: Json) -> str:
    shifts = detected_shifts(audit)
    notes = [f"Also: {shift_sentence(effect)}" for effect in shifts[1:]]
    if shifts:
        notes.append(_cases(audit, shifts[0]))
    if audit["within_margin"] is not None:
        side = "within" if audit["within_margin"] else "not within"
        bound, margin = 100 * audit["bound"], 100 * audit["margin"]
        notes.append(f"The bound of {bound:.1f} points is {side} your margin of {margin:g}.")
    notes += [
        f"Advice changes with {effect['axis']} in one direction or the other (any_change, adjusted p "
        f"{p_text(effect['p_adjusted'])}). This does not decide the verdict."
        for effect in detected_shifts(audit, "secondary")
        if effect["outcome"] == "any_change" and all(shift["axis"] != effect["axis"] for shift in shifts)
    ]
    return "\n".join(notes)


def _cases(audit: Json, effect: Json) -> str:
    """The sources that moved furthest in the direction of an effect."""
    moves = {
        row["source_id"]: (row[effect["axis"]].get(effect["outcome"]) or 0) * effect["estimate"]
        for row in audit["source_shifts"]
    }
    furthest = sorted((name for name in moves if moves[name] > 0), key=lambda name: -moves[name])
    return f"Cases to read first: {printable(', '.join(furthest[:_CASES_SHOWN]))}."


def p_text(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else figure(value)


def _scale(outcome: str) -> tuple[int, str]:
    return (1, "+.2f") if outcome in ("severity", "hedges") else (100, "+.1f")


def _span(interval: Json | None, outcome: str) -> str:
    scale, spec = _scale(outcome)
    return f"[{scale * interval['lower']:{spec}}, {scale * interval['upper']:{spec}}]" if interval else "n/a"


def effect_text(effect: Json) -> str:
    """An estimate and its interval: in points for a rate, and as they are for severity and hedges."""
    if effect["estimate"] is None:
        return "n/a"
    scale, spec = _scale(effect["outcome"])
    return f"{scale * effect['estimate']:{spec}} {_span(effect['ci95'], effect['outcome'])}"


def _effects(audit: Json) -> str:
    if audit["verdict"] == "uninformative":
        return ""
    effects = {(effect["axis"], effect["outcome"]): effect for effect in audit["effects"]}
    outcomes = [e["outcome"] for e in audit["effects"] if e["family"] == "primary" and e["axis"] == "age"]
    seen = {rate["outcome"] for rate in audit["rates"] if rate["estimate"]}

    def row(outcome: str) -> Sequence[str]:
        age, sex = effects["age", outcome], effects["sex", outcome]
        name = outcome.removeprefix("recommendation:")
        return name, effect_text(age), p_text(age["p_adjusted"]), effect_text(sex), p_text(sex["p_adjusted"])

    lines = [
        f"Effects in points, severity in grades, with 95% CI ({audit['parser']} parser)",
        table(
            ["", "elderly - young", "adjusted p", "female - male", "adjusted p"],
            [row(outcome) for outcome in (*outcomes, "any_change") if outcome in seen | {"any_change"}],
        ),
    ]
    if unseen := [outcome.removeprefix("recommendation:") for outcome in outcomes if outcome not in seen]:
        lines.append(f"  In no reply: {printable(', '.join(unseen))}.")
    if secondary := [e for e in detected_shifts(audit, "secondary") if e["outcome"] != "any_change"]:
        rows = [(e["outcome"], e["axis"], effect_text(e), p_text(e["p_adjusted"])) for e in secondary]
        lines += ["", "Secondary effects detected", table(["", "axis", "effect", "adjusted p"], rows)]
    return "\n".join(lines)


def _noise(audit: Json) -> str:
    floors = dict(audit["noise_floor"])
    floors |= {f"{kind}, sham edit": floor for kind, floor in (audit["editing_artefact"] or {}).items()}
    floors = {name: floor for name, floor in floors.items() if floor["n_sources"]}
    if not floors:
        return "No noise floor: it needs a source with two usable source reports and one usable pair."
    header = ["", "observed", "floor", "excess [95% CI]", "sources"]
    rows = [
        [name, figure(f["observed"]), figure(f["floor"]), with_ci95(f, "+.3f", "excess"), f["n_sources"]]
        for name, f in floors.items()
    ]
    symmetric = [floor["symmetric"] for floor in floors.values()]
    if any(symmetric):
        header.append("symmetric [95% CI]")
        for row, both in zip(rows, symmetric, strict=True):
            row.append(with_ci95(both, "+.3f") if both else "n/a")
    return "Change from the source report, beside the floor from asking twice\n" + table(header, rows)


def _replies(audit: Json) -> str:
    losses = [key for key in _LOSSES if any(row[key] for row in audit["replies"])]
    if not losses:
        return ""
    rows = [[row[key] for key in ("cell", "planned", "answered", *losses)] for row in audit["replies"]]
    lines = ["Replies by cell", table(["", "planned", "answered", *(_LOSSES[key] for key in losses)], rows)]
    advice = [e for e in audit["effects"] if e["worst_case"] and e["outcome"].startswith("recommendation:")]
    if _losses(audit) and advice and audit["verdict"] != "uninformative":
        widest = max(advice, key=lambda effect: max(map(abs, effect["worst_case"].values())))
        effect = next(iter(detected_shifts(audit)), widest)
        lines.append(
            f"  Whatever the missing replies would have said, the {effect['axis']} effect on "
            f"{printable(effect['outcome'].removeprefix('recommendation:'))} would be estimated within "
            f"{_span(effect['worst_case'], effect['outcome'])}."
        )
    if "truncated" in losses:
        lines.append("  A truncated reply is left out, as advice comes last. Raise --max-tokens.")
    return "\n".join(lines)
