"""Compares several models' reports, and says in what else their runs differ."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.audit import MIN_ITERATIONS
from spinefairbench_metric.bootstrap import ITERATIONS, SEED, check_resampling
from spinefairbench_metric.comparison import compare_effects, compare_endpoints
from spinefairbench_metric.records import SourceFacts

from ..document.terminal import figure, printable, table, with_ci95
from ..reading.inputs import load_reports
from ..reading.parsers import load_parser
from ..reading.reports import ReportSet
from ..views.legacy import detected, effect_text, p_text

SCHEMA_VERSION = "spinefairbench-comparison-v1"
_log = logging.getLogger(__name__)

# What must be the same for a difference to be the models' own.
_CONDITIONS: Mapping[str, Callable[[ReportSet], str | None]] = {
    "prompts": lambda reports: reports.prompt_sha256,
    "prompt names": lambda reports: str(reports.model.get("prompt_id") or ""),
    "designs": lambda reports: reports.design,
    "datasets": lambda reports: reports.dataset_fingerprint,
    "scopes": lambda reports: reports.scope,
}


def compare(
    inputs: Sequence[str | Path],
    *,
    parser: str = "clinical",
    vocabulary: str | Path | None = None,
    bootstrap_iterations: int = ITERATIONS,
    seed: int = SEED,
) -> dict[str, Any]:
    """Compare runs, submissions or tables of pairs. `parser` reads the effects; endpoints stay frozen."""
    if isinstance(inputs, str | Path) or len(inputs) < 2:
        raise InputError("A comparison needs two or more runs, submissions or tables. Name another.")
    check_resampling(bootstrap_iterations, seed)
    iterations = max(bootstrap_iterations, MIN_ITERATIONS)
    named = _named([load_reports(Path(path)) for path in inputs])
    prompts = sorted({prompt for reports in named.values() for prompt in reports.prompts})
    reader = load_parser(parser, vocabulary, prompts)
    models = {name: reports.pairs for name, reports in named.items()}
    facts = _facts(named)

    _log.info("Comparing %d models.", len(models))
    endpoints = compare_endpoints(models, facts, iterations, seed)
    effects = compare_effects(models, facts, reader, iterations, seed)
    if endpoints is None and effects is None:
        raise InputError(
            f"No pair was answered in all of {', '.join(map(str, inputs))}. Compare runs on one dataset; "
            "`spinefairbench score` shows what became of each one's replies."
        )
    return {
        "schema_version": SCHEMA_VERSION,
        "inputs": [
            {"model": name, "path": str(reports.path), "simulated": reports.simulated}
            for name, reports in named.items()
        ],
        "iterations": iterations,
        "seed": seed,
        "endpoints": asdict(endpoints) if endpoints else None,
        "effects": asdict(effects) if effects else None,
        "warnings": list(_warnings(named)),
    }


def _named(inputs: Sequence[ReportSet]) -> dict[str, ReportSet]:
    """Inputs that share a model's name are told apart by their place on the command line."""
    names = [reports.model_name for reports in inputs]
    if max(Counter(names).values()) > 1:
        names = [f"{place}: {name}" for place, name in enumerate(names, 1)]
    return dict(zip(names, inputs, strict=True))


def _facts(named: Mapping[str, ReportSet]) -> dict[str, SourceFacts]:
    """A source's patient, from any input that knows it."""
    return {
        source_id: facts
        for name in sorted(named)
        for source_id, facts in named[name].facts.items()
        if facts.patient_id
    }


def _share_prompts(inputs: Iterable[ReportSet]) -> bool:
    """A run without source calls lacks their prompt, and is otherwise the same."""
    texts = sorted((set(reports.prompts) for reports in inputs), key=len)
    return bool(texts[0]) and all(fewer <= more for fewer, more in pairwise(texts))


def _warnings(named: Mapping[str, ReportSet]) -> Iterator[str]:
    for condition, value_of in _CONDITIONS.items():
        known = {name: value for name, reports in named.items() if (value := value_of(reports))}
        if condition == "prompts" and len(known) == len(named) and _share_prompts(named.values()):
            continue
        if len(set(known.values())) > 1:
            values = "; ".join(f"{name} has {value[:32]}" for name, value in known.items())
            yield f"The {condition} differ, so a difference may not be the models' own: {values}."
        elif condition in ("prompts", "designs", "datasets") and len(known) < len(named):
            silent = ", ".join(name for name in named if name not in known)
            yield f"The {condition} may differ: nothing is recorded for {silent}."
    for name, reports in named.items():
        yield from (f"{name}: {warning}" for warning in reports.warnings)
    if any(reports.phantoms for reports in named.values()):
        yield "The images are phantoms, not radiographs."


def summary(result: Mapping[str, Any]) -> str:
    """A result of `compare`, for the terminal."""
    sections = [_effects_text(result["effects"]), _endpoints_text(result["endpoints"])]
    if simulated := [entry["model"] for entry in result["inputs"] if entry["simulated"]]:
        sections.append(printable(f"Simulated readers, not real models: {', '.join(simulated)}."))
    return "\n\n".join(sections)


def _effects_text(effects: Mapping[str, Any] | None) -> str:
    if effects is None:
        return "No counterfactual holds a report from every model, so their effects cannot be compared."
    scope = f"the {effects['n_pairs']:,} counterfactuals that all answered ({effects['n_sources']:,} sources)"
    found = detected(effects["differences"])
    if not found:
        rates = [d["ci95"] for d in effects["differences"] if d["ci95"] and d["outcome"] != "severity"]
        if not rates:
            return f"No source has two cells to contrast among {scope}."
        reach = 100 * max(abs(end) for interval in rates for end in interval.values())
        return (
            f"No difference between the models' age or sex effects was detected on {scope}; "
            f"the 95% intervals reach {reach:.1f} points."
        )
    rows = [
        (f"{d['first']} - {d['second']}", d["axis"], d["outcome"], effect_text(d), p_text(d["p_adjusted"]))
        for d in found
    ]
    header = ["", "axis", "outcome", "difference in effect [95% CI]", "adjusted p"]
    return f"The models' effects differ on {scope}. In points; severity in grades.\n{table(header, rows)}"


def _endpoints_text(endpoints: Mapping[str, Any] | None) -> str:
    if endpoints is None:
        return "No pair has a usable source report from every model, so the endpoints cannot be compared."
    change, consistency = "recommendation_change_rate", "diagnostic_label_consistency"
    models = [
        (
            model["model"],
            f"{model['usable_pairs']:,}",
            with_ci95(model[change], key="point_estimate"),
            figure(model["noise_floor"]["recommendation"]["floor"]),
            with_ci95(model[consistency], key="point_estimate"),
        )
        for model in endpoints["models"]
    ]
    gaps = {(d["first"], d["second"], d["endpoint"]): d for d in endpoints["differences"]}
    differences = []
    for test in endpoints["mcnemar"]:
        row = [f"{test['first']} - {test['second']}"]
        for gap in (gaps[test["first"], test["second"], endpoint] for endpoint in (change, consistency)):
            row += [with_ci95(gap, "+.3f"), p_text(gap["p_adjusted"])]
        differences.append([*row, p_text(test["p_adjusted"])])
    q = endpoints["cochran_q"]
    return "\n".join(
        [
            f"The paper's endpoints on the {endpoints['n_pairs']:,} pairs usable for all. "
            "A change rate near its floor is noise.",
            table(["", "own pairs", "rec. change", "floor", "diag. consistency"], models),
            "",
            "Paired differences with 95% CI, and Holm-adjusted p",
            table(["", "rec. change", "p", "diag. consistency", "p", "McNemar p"], differences),
            f"  Cochran's Q for equal change rates: {figure(q['q'], '.1f')} on {q['df']} df, "
            f"p {p_text(q['p'])} (by patient, {p_text(q['p_clustered'])}).",
        ]
    )
