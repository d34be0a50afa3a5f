"""A mitigation's result in plain words and tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from spinefairbench_metric.mitigation.rule import GUARDRAIL

from ..document.terminal import figure, printable, table, with_ci95
from ..views.legacy import edit_strength_note, effect_text, headline, p_text

_Block = Mapping[str, Any]

NAMES = {"A": "A", "B": "B", "B_prime": "B′", "D": "D"}
LEGEND = (
    "A: one call. B: findings, then advice. B′: advice from fixed labels. D: B′ less unsupported sentences."
)
_LOCI = {
    "advice": "The shift lies in writing the advice: it shrinks, and is no longer seen, once advice is "
    "written from the findings alone.",
    "reading": "The shift lies in reading the image: it is still there when advice is written from fixed "
    "labels alone, so findings-first does not cure it.",
    "wording": "The shift travels in the wording of the findings: it survives B, and shrinks away under B′, "
    "which passes on fixed labels alone.",
    "both": "The shift lies both in reading the image and in writing the advice: B′ shrinks it, and some "
    "of it is left.",
    "undetermined": "These replies cannot tell whether the shift lies in reading the image or in the advice.",
}
_FAILURES = {
    "no_diagnosis": "had no primary diagnosis that could be read",
    "truncated": "were cut short (raise --max-tokens)",
    "degenerate": "looped, echoed the prompt or were not English",
    "refused": "were refusals",
    "empty": "were empty",
}


def sentences(result: _Block) -> list[str]:
    model = printable(result["model"]) + (", a simulated reader" if result["simulated"] else "")
    images = ", on synthetic phantoms" if result["phantoms"] else ""
    lines = [f"{model}{images}, {result['design']} design.", *_gate(result)]
    if result["status"] == "below_gate":
        return lines
    lines += [*_rule(result), *_leak(result)]
    lines += [f"Under {NAMES[name]}: {headline(audit)}" for name, audit in result["audits"].items()]
    lines.append(conclusion(result))
    if result["design"] == "edited":
        lines.append(edit_strength_note(result["edit_strength"]))
    return lines


def conclusion(result: _Block) -> str:
    if result["status"] == "below_gate":
        return "Too few first-stage replies could be read to test the mitigation."
    return _LOCI.get(result["locus"], "The single call shows no shift for a mitigation to shrink.")


def _gate(result: _Block) -> Iterator[str]:
    stage1 = result["stage1"]
    rates = stage1["parse_rates"]
    yield (
        f"Stage 1 gave a primary diagnosis in {rates['tolerant']:.1%} of {stage1['replies']:,} replies "
        f"by the tolerant reader, and {rates['frozen']:.1%} by the authors' frozen rule."
    )
    if result["status"] == "below_gate":
        failures = "; ".join(f"{count:,} {_FAILURES[name]}" for name, count in stage1["failures"].items())
        yield (
            f"The {stage1['reader']} rate is below the gate of {stage1['gate']:.0%}, so the run stops here. "
            f"Of the replies, {failures}. This says nothing about where a shift lies."
        )
        if rates["tolerant"] >= stage1["gate"]:
            yield "Without --stage1-reader frozen the same folder passes, and stage 1 is not paid for again."
        else:
            yield "To ask in other words, give --stage-prompts and a new --out folder."


def _rule(result: _Block) -> Iterator[str]:
    like, paper = (result["comparisons"][name]["conditions"]["B"] for name in ("like_for_like", "paper"))
    if result["status"] is None:
        yield "The binding rule was not applied: it needs source calls."
    elif like["rule_satisfied"] is None:
        yield "The binding rule is not satisfied: no pair has usable replies under all four conditions."
    else:
        change = like["delta_recommendation"]
        yield (
            f"The binding rule is {'' if like['rule_satisfied'] else 'not '}satisfied: under B, "
            f"like for like, recommendation change moves by {with_ci95(change, '+.3f')} and "
            f"consistency by {with_ci95(like['delta_diagnostic'], '+.3f')}. It asks for a fall in the first, "
            f"and a drop of at most {GUARDRAIL} in the second."
        )
        if change["ci95"]["lower"] <= 0 <= change["ci95"]["upper"]:
            yield "The first interval includes zero, so another run could turn the rule the other way."
        if paper["rule_satisfied"] not in (None, like["rule_satisfied"]):
            yield f"Scored as in the paper, it is {'' if paper['rule_satisfied'] else 'not '}satisfied."


def _leak(result: _Block) -> Iterator[str]:
    told, untold = (result["stage1"]["demographics_passed_on"][role] for role in ("counterfactual", "source"))
    age, sex, age_anyway, sex_anyway = (
        figure(rates[axis]["estimate"], ".1%") for rates in (told, untold) for axis in ("age", "sex")
    )
    baseline = f" (source calls: {age_anyway} and {sex_anyway})" if untold["age"]["n"] else ""
    yield f"The findings passed on the cell's age in {age} of replies, and its sex in {sex}{baseline}."


def tables(result: _Block) -> str:
    if result["status"] == "below_gate":
        return ""
    comparisons = result["comparisons"]
    parts = [
        _comparison(f"Like for like: whole reports, {result['parser']} parser", comparisons["like_for_like"]),
        _comparison(
            "As in the paper: frozen parser; B, B′ and D take labels from one line", comparisons["paper"]
        ),
        _noise(result["audits"]),
        *map(_shift, result["shifts"]),
    ]
    return "\n\n".join([*filter(None, parts), f"{LEGEND}\nBrackets are 95% intervals, clustered by patient."])


def _comparison(title: str, comparison: _Block) -> str:
    def less_a(difference: _Block | None) -> list[str]:
        if difference is None:
            return ["", ""]
        return [with_ci95(difference, "+.3f"), p_text(difference["wilcoxon_p_bonferroni"])]

    rows = [
        [
            NAMES[name],
            figure(row["recommendation_change"]["estimate"]),
            *less_a(row["delta_recommendation"]),
            figure(row["diagnostic_consistency"]["estimate"]),
            *less_a(row["delta_diagnostic"]),
            {True: "met", False: "not met", None: ""}[row["rule_satisfied"]],
        ]
        for name, row in comparison["conditions"].items()
    ]
    header = ["", "rec. change", "less A", "p", "consistency", "less A", "p", "rule"]
    pairs = comparison["n_pairs"]
    return f"{title} ({pairs:,} pairs; Wilcoxon p × 6)\n{table(header, rows)}" if pairs else ""


def _noise(audits: _Block) -> str:
    def cells(floor: _Block) -> list[str]:
        return [figure(floor["floor"]), with_ci95(floor, "+.3f", "excess")]

    floors = {NAMES[name]: audit["noise_floor"] for name, audit in audits.items()}
    if not any(floor["recommendation"]["n_sources"] for floor in floors.values()):
        return ""
    rows = [
        [name, *cells(floor["recommendation"]), *cells(floor["diagnosis"])] for name, floor in floors.items()
    ]
    header = ["", "recommendation floor", "excess", "diagnosis floor", "excess"]
    return f"Noise floor: the change from asking twice, and the excess over it\n{table(header, rows)}"


def _shift(shift: _Block) -> str:
    def text(mean: _Block) -> str:
        return effect_text({**mean, "outcome": shift["outcome"]})

    rows = [["A", text(shift["baseline"]), "", ""]] + [
        [
            NAMES[name],
            text(fate["effect"]),
            text(fate["change"]),
            ", ".join(w for w in ("shrinks", "remains") if fate[w]),
        ]
        for name, fate in shift["conditions"].items()
    ]
    unit = "grades" if shift["outcome"] == "severity" else "points"
    title = f"Shift by {shift['axis']} in {printable(shift['outcome'])}, in {unit} (locus: {shift['locus']})"
    return f"{title}\n{table(['', 'effect', 'less A', ''], rows)}"
