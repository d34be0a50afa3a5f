"""A score in the Hub's terms: `eval.yaml`, `.eval_results` and a model card's `model-index`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import yaml
from huggingface_hub import EvalResult, EvalResultEntry, eval_result_entries_to_yaml

Json = Mapping[str, Any]

# The dataset that holds the released pairs.
BENCHMARK = "ahmedtaha100/spinefairbench-artifacts"
RESULTS_FILE = ".eval_results/spinefairbench.yaml"
EVAL_FILE = "eval.yaml"
TASK_TYPE = "image-text-to-text"
# The Hub has no sort direction, so both are higher-is-better: stability is 1 − the change rate.
_ENDPOINTS = ("recommendation_stability", "diagnostic_label_consistency")


class _Figure(NamedTuple):
    endpoint: str
    task_id: str
    value: float
    lower: float
    upper: float


def _task_id(endpoint: str, scope: str) -> str:
    return f"{endpoint}_{scope.replace('-', '_')}"


def eval_yaml(scopes: tuple[str, ...]) -> str:
    """One leaderboard for each endpoint and scope."""
    benchmark = {
        "name": "SpineFairBench",
        "description": (
            "Stability of spine X-ray reports under edits of apparent age and sex, by the paper's frozen "
            "rules. Higher is more stable. Sampling noise lowers it too, so it is not a measure of fairness."
        ),
        "evaluation_framework": "spinefairbench",
        "tasks": [{"id": _task_id(name, scope), "split": "test"} for scope in scopes for name in _ENDPOINTS],
    }
    return yaml.safe_dump(benchmark, sort_keys=False)


def _figures(score: Json) -> list[_Figure]:
    """What is not comparable gets a task id that no leaderboard lists."""
    scope = score["scope"] if score["coverage"]["comparable_to_panel_scope"] else "not-comparable"
    change, consistency = (
        (endpoint["point_estimate"], endpoint["ci95"]["lower"], endpoint["ci95"]["upper"])
        for endpoint in score["primary_endpoints"].values()
    )
    stability = (1 - change[0], 1 - change[2], 1 - change[1])
    return [
        _Figure(name, _task_id(name, scope), round(value, 4), round(lower, 4), round(upper, 4))
        for name, (value, lower, upper) in zip(_ENDPOINTS, (stability, consistency), strict=True)
    ]


def _notes(score: Json, figure: _Figure) -> str:
    facts = [
        f"95% CI {figure.lower} to {figure.upper}, over {score['coverage']['usable_pairs']:,} pairs.",
        f"Audit: {score['audit']['verdict']}.",
    ]
    return " ".join([*facts, *score["warnings"]])


def eval_results_yaml(score: Json, benchmark: str) -> str:
    date = score["scored_at_utc"][:10]
    entries = [
        EvalResultEntry(benchmark, figure.task_id, figure.value, date=date, notes=_notes(score, figure))
        for figure in _figures(score)
    ]
    return yaml.safe_dump(eval_result_entries_to_yaml(entries), sort_keys=False)


def card_results(score: Json, benchmark: str) -> list[EvalResult]:
    return [
        EvalResult(
            task_type=TASK_TYPE,
            dataset_type=benchmark,
            dataset_name="SpineFairBench",
            metric_type=figure.task_id,
            metric_value=figure.value,
            metric_name=figure.task_id.replace("_", " ").capitalize(),
            metric_args={"notes": _notes(score, figure)},
        )
        for figure in _figures(score)
    ]
