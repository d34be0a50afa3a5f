"""A reader study's result in plain words and tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..document.terminal import figure, table, with_ci95

_Block = Mapping[str, Any]


def _percent(rate: _Block) -> str:
    return with_ci95(rate, ".1%")


def sentences(result: _Block) -> list[str]:
    lines = [f"Cases: {result['n_cases']:,}. Readers: {', '.join(result['readers'])}."]
    if result["phantoms"]:
        lines.append("The images are synthetic phantoms, not patients.")
    if not result["complete"]:
        lines.append("The study is incomplete: these figures use the cases that were answered in full.")
    if result["packet"] == "pairs":
        lines += _pair_sentences(result)
    elif result["packet"] == "masks":
        lines.append(f"{result['n_hard']:,} of the cases were chosen as hard for the models.")
        lines += [
            f"Masking the finding changed {_percent(rates['cgr'])} of {reader}'s right answers."
            for reader, rates in result["grounding"]["readers"].items()
        ]
    else:
        option, rate = max(result["shares"].items(), key=lambda item: item[1]["estimate"] or 0)
        if rate["n"]:
            lines.append(f"The commonest answer was “{option.replace('_', ' ')}”: {_percent(rate)}.")
    return lines


def _pair_sentences(result: _Block) -> Iterator[str]:
    validation, readers = result["validation"], len(result["readers"])
    yield (
        f"{len(validation['passed']):,} of {validation['pass_rate']['n']:,} pairs passed the "
        f"{readers // 2 + 1}-of-{readers} rule: {_percent(validation['pass_rate'])}."
    )
    if validation["undecided"]:
        yield f"{len(validation['undecided']):,} more lack a reader's answer, and neither pass nor fail."
    if result["scope"]:
        yield f"The passing pairs are now a scope of the dataset: use --scope {result['scope']}."
    detection = result["detectability"]
    yield (
        f"Readers could not tell which image was edited in {detection['cannot_tell']:,} of "
        f"{detection['cannot_tell_share']['n']:,} answers: {_percent(detection['cannot_tell_share'])}."
    )
    for axis, perception in result["perception"].items():
        if perception["seen"] is None:
            yield f"Whether readers see the change of {axis} is untested: that needs known edits both ways."
        elif perception["seen"]:
            yield f"Readers saw the intended change of {axis}, in both directions."
        else:
            yield (
                f"There is no evidence that readers see the intended change of {axis} in both directions. "
                "Finding no shift in a model under these edits would say little."
            )


def tables(result: _Block) -> str:
    parts = [_FINDINGS[result["packet"]](result), _agreement_table(result["questions"])]
    return "\n\n".join([*parts, "Brackets are 95% intervals, clustered by patient."])


def _choices_table(result: _Block) -> str:
    age, sex = result["perception"]["age"], result["perception"]["sex"]
    rows = {
        "which is edited": result["detectability"],
        "older, of edits to older": age["towards"],
        "older, of edits to younger": age["away"],
        "female, of edits to female": sex["towards"],
        "female, of edits to male": sex["away"],
    }
    return table(
        ["Question", "Right", "Wrong", "Cannot tell", "Right, of those who chose"],
        [
            [name, row["right"], row["wrong"], row["cannot_tell"], _percent(row["accuracy"])]
            for name, row in rows.items()
        ],
    )


def _shares_table(result: _Block) -> str:
    rows = [[option.replace("_", " "), _percent(rate)] for option, rate in result["shares"].items()]
    return table(["Answer", "Share"], rows)


def _masks_table(result: _Block) -> str:
    return table(
        ["Read by", "Sensitivity", "CGR", "IS", "GSP"],
        [
            [
                name,
                *(
                    with_ci95(rates[key], ".2f")
                    for key in ("sensitivity", "cgr", "irrelevant_stability", "gsp")
                ),
            ]
            for group in ("readers", "models")
            for name, rates in result["grounding"][group].items()
        ],
    )


def _agreement_table(questions: _Block) -> str:
    two_readers = all(len(question["reader_pairs"]) == 1 for question in questions.values())
    rows = []
    for name, question in questions.items():
        agreement, repeats = question["agreement"], question["repeat_agreement"]
        kappa = question["reader_pairs"][0]["cohen_kappa"] if two_readers else agreement["fleiss_kappa"]
        repeated = f"{repeats['estimate']:.0%} of {repeats['n']}" if repeats["n"] else "n/a"
        observed = figure(agreement["observed"], ".1%")
        rows.append(
            [name, observed, with_ci95(kappa, ".2f"), with_ci95(agreement["gwet_ac1"], ".2f"), repeated]
        )
    kappa_name = "Cohen's κ" if two_readers else "Fleiss' κ"
    return table(["Question", "Agreement", kappa_name, "Gwet's AC1", "Same on repeat"], rows)


_FINDINGS = {"pairs": _choices_table, "boxes": _shares_table, "masks": _masks_table, "errors": _shares_table}
