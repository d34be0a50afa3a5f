"""Our audit of the nine models, and its noise floor beside the authors' follow-up."""

from collections.abc import Iterator, Mapping, Sequence

from tqdm import tqdm

from spinefairbench_metric.audit import Audit, audit, read_pairs
from spinefairbench_metric.audit.noise import noise_floors
from spinefairbench_metric.frozen import FROZEN
from spinefairbench_metric.records import Parser, ReportPair, SourceFacts

from .figures import Figure
from .published import Noise, published_figures

Models = Mapping[str, Sequence[ReportPair]]


def noise_figures(models: Models, facts: Mapping[str, SourceFacts]) -> Iterator[Figure]:
    """By the frozen parser, as the authors did. Their intervals are made another way, so are only shown."""
    for model, pairs in models.items():
        floors = noise_floors(read_pairs(pairs, FROZEN), facts)
        for kind, ours in (("recommendation", floors.recommendation), ("diagnosis", floors.diagnosis)):
            section = f"Follow-up: {kind} change and its noise floor"
            theirs = published_figures().follow_up.models.get(model, {}).get(kind, Noise())
            for name in ("observed", "floor", "excess"):
                yield Figure(section, model, name, getattr(ours, name), getattr(theirs, name))
            ends = _span(ours.ci95.lower, ours.ci95.upper) if ours.ci95 else None
            yield Figure(section, model, "our 95% CI", ends, None)
            if theirs.ci95:
                yield Figure(section, model, "theirs", _span(*theirs.ci95), None)


def _span(lower: float, upper: float) -> str:
    return f"[{lower:.3f}, {upper:.3f}]"


def audits(models: Models, facts: Mapping[str, SourceFacts], parser: Parser) -> dict[str, Audit]:
    progress = tqdm(models.items(), "Auditing", unit="model", leave=False, disable=None)
    return {model: audit(pairs, facts, parser) for model, pairs in progress if pairs}
