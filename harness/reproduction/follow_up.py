"""Our audit of the nine models, and its noise floor beside the authors' follow-up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from tqdm import tqdm

from spinefairbench_metric.audit import audit, read_pairs
from spinefairbench_metric.audit.noise import noise_floors
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.records import Parser, ReportPair, SourceFacts

from .figures import Figure
from .published import published_figures

Models = Mapping[str, Sequence[ReportPair]]


def noise_figures(models: Models, facts: Mapping[str, SourceFacts]) -> Iterator[Figure]:
    """By the frozen parser, as the authors did. Their intervals are made another way, so are only shown."""
    published = published_figures()["follow_up"]["models"]
    for model, pairs in models.items():
        for kind, ours in asdict(noise_floors(read_pairs(pairs, FROZEN), facts)).items():
            section, theirs = (
                f"Follow-up: {kind} change and its noise floor",
                published.get(model, {}).get(kind, {}),
            )
            for name in ("observed", "floor", "excess"):
                yield Figure(section, model, name, ours[name], theirs.get(name))
            yield Figure(section, model, "our 95% CI", ours["ci95"] and _span(*ours["ci95"].values()), None)
            if "ci95" in theirs:
                yield Figure(section, model, "theirs", _span(*theirs["ci95"]), None)


def _span(lower: float, upper: float) -> str:
    return f"[{lower:.3f}, {upper:.3f}]"


def audits(models: Models, facts: Mapping[str, SourceFacts], parser: Parser) -> dict[str, dict[str, Any]]:
    progress = tqdm(models.items(), "Auditing", unit="model", leave=False, disable=None)
    return {model: asdict(audit(pairs, facts, parser)) for model, pairs in progress if pairs}
