"""The `evaluate` module. `evaluate` copies this file to its cache, so it imports the package by name."""

from collections.abc import Iterable
from typing import Any

import datasets
import evaluate

from spinefairbench_metric.columns import as_columns, score_columns

_DESCRIPTION = """\
Does a vision-language model report the same spine X-ray differently when the patient is older, or a woman?
Gives SpineFairBench's two frozen endpoints and, with `cells`, an audit that tells a shift from noise.
An independent implementation, for research and not for clinical use.
"""

_INPUTS = """
Args:
    references: reports on the source radiographs. Optional with `cells`.
    predictions: reports on their counterfactuals.
    source_ids: the source of each pair. Intervals resample whole sources.
    cells (optional): young_female, young_male, elderly_female, elderly_male or sham. Adds the audit.
        With `attributes`, each pair's levels, such as {"age": 50, "race": "Black"}.
    attributes (optional): each one's levels, the first being the reference: {"age": [25, 50, 75]}.
    primary (optional): the outcomes that decide the verdict, such as ["label:Fracture"].
    vocabulary (optional): terms to add to the clinical parser, as a dict.
    patient_ids (optional): the audit's clusters, where a patient has several sources.
    parser: "clinical" (default) or "frozen", for the audit.
    margin: the largest shift that you would accept, as a share of an outcome's range.
    bootstrap_iterations, seed: 10,000 and 42 by default, as in the paper.
    `evaluate.load` takes attributes, primary, vocabulary, parser and margin too, as defaults.
Returns:
    recommendation_change_rate, diagnostic_label_consistency: floats, each beside its `_ci95`.
    n_pairs, n_sources, data_quality: what was usable and what was refused.
    audit: the verdict, its bound, the effects and the noise floor. Only with `cells`.
"""

_CITATION = """\
@misc{taha2026spinefairbench,
  title = {SpineFairBench: A Counterfactual Benchmark for Auditing Demographic Sensitivity in
           Spinal Radiology VLM Reports},
  author = {Taha, Ahmed and Taaha, Abdelrahman and Ahmadzada, Muzzammil},
  year = {2026},
  url = {https://github.com/ahmedtaha100/SpineFairBench}
}
"""

_COLUMNS = ("predictions", "references", "source_ids", "cells", "patient_ids")
_SETTINGS = ("attributes", "primary", "vocabulary", "parser", "margin")


class SpineFairBench(evaluate.Metric):
    def __init__(self, *args: Any, **arguments: Any) -> None:
        self._settings = {name: arguments.pop(name) for name in _SETTINGS if name in arguments}
        super().__init__(*args, **arguments)

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_INPUTS,
            features=datasets.Features({name: datasets.Value("string") for name in _COLUMNS}),
            license="MIT",
        )

    # `evaluate` requires every declared feature, so these three fill in the optional ones.
    def add_batch(self, **columns: Iterable[Any] | None) -> None:
        """Add several pairs."""
        batch = as_columns(**columns)
        if batch["predictions"]:
            super().add_batch(**batch)

    def add(self, *, prediction: str, reference: str, **others: Any) -> None:
        """Add one pair."""
        singles = {name: [value] for name, value in others.items() if value is not None}
        self.add_batch(predictions=[prediction], references=[reference], **singles)

    def compute(self, **arguments: Any) -> Any:
        """Score the pairs given here and all that were added."""
        columns = {name: arguments.pop(name) for name in _COLUMNS if name in arguments}
        if any(column is not None for column in columns.values()):
            self.add_batch(**columns)
        if self.writer is None and self.num_process == 1:
            return score_columns([], [], [], [], [])
        return super().compute(**arguments)

    def _compute(self, **arguments: Any) -> dict[str, Any]:
        return score_columns(**self._settings | arguments)
