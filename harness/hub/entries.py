"""A score in the Hub's terms: `eval.yaml`, `.eval_results` and a model card's `model-index`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

import yaml
from huggingface_hub import EvalResultEntry, eval_result_entries_to_yaml

from spinefairbench_dataset.errors import InputError
from spinefairbench_metric.endpoints import Endpoint

from ..analysis.score import Score
from ..views.verdict import verdict_name

# The dataset that holds the released pairs.
BENCHMARK = "ahmedtaha100/spinefairbench-artifacts"
RESULTS_FILE = ".eval_results/spinefairbench.yaml"
EVAL_FILE = "eval.yaml"
TASK_TYPE = "image-text-to-text"
# The Hub has no sort direction, so both are higher-is-better: stability is 1 − the change rate.
_ENDPOINTS = ("recommendation_stability", "diagnostic_label_consistency")


class _Metric(TypedDict):
    type: str
    value: float
    name: str
    args: dict[str, str]


class CardResult(TypedDict):
    task: dict[str, str]
    dataset: dict[str, str]
    metrics: list[_Metric]


class _Figure(NamedTuple):
    task_id: str
    value: float
    notes: str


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


@dataclass(frozen=True)
class Entries:
    """What is published of a score. `caveats` stand in for its warnings, which can quote replies."""

    score: Score
    caveats: Sequence[str]
    benchmark: str

    def eval_results(self) -> str:
        date = self.score.scored_at_utc[:10]
        entries = [
            EvalResultEntry(self.benchmark, figure.task_id, figure.value, date=date, notes=figure.notes)
            for figure in self._figures()
        ]
        return yaml.safe_dump(eval_result_entries_to_yaml(entries), sort_keys=False)

    def card_result(self) -> CardResult:
        metrics = [
            _Metric(type=task, value=value, name=task.replace("_", " ").capitalize(), args={"notes": notes})
            for task, value, notes in self._figures()
        ]
        dataset = {"name": "SpineFairBench", "type": self.benchmark}
        return CardResult(task={"type": TASK_TYPE}, dataset=dataset, metrics=metrics)

    def model_index(self) -> str:
        index = [{"name": self.score.table2_row.model_name, "results": [self.card_result()]}]
        return yaml.safe_dump({"model-index": index}, sort_keys=False)

    def _figures(self) -> Iterator[_Figure]:
        """What is not comparable gets a task id that no leaderboard lists."""
        row, coverage = self.score.table2_row, self.score.coverage
        scope = str(row.scope) if coverage.comparable_to_panel_scope else "not-comparable"
        basis = [] if coverage.comparable_to_panel_scope else [coverage.comparability_basis]
        change = _defined(self.score.primary_endpoints.recommendation_change_rate)
        consistency = _defined(self.score.primary_endpoints.diagnostic_label_consistency)
        for name, figures in zip(_ENDPOINTS, ([1 - figure for figure in change], consistency), strict=True):
            value, *interval = (round(figure, 4) for figure in figures)
            facts = [
                f"95% CI {min(interval)} to {max(interval)}, over {coverage.usable_pairs:,} pairs.",
                f"Audit: {verdict_name(self.score.audit)}.",
            ]
            yield _Figure(_task_id(name, scope), value, " ".join([*facts, *self.caveats, *basis]))


def _defined(endpoint: Endpoint) -> list[float]:
    if endpoint.point_estimate is None or endpoint.ci95 is None:
        raise InputError("No pair is usable, so there is no figure to submit. Check the run's reports.")
    return [endpoint.point_estimate, endpoint.ci95.lower, endpoint.ci95.upper]
