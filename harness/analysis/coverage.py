"""Which pairs a score should cover, which it does, and whether it can stand beside the paper's."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from spinefairbench_dataset.errors import InputError, Problems
from spinefairbench_metric.records import SHAM, SourceFacts

from ..reading.reports import ReportSet
from ..study.prompts import LOCKED

# The authors' name for whichever released pairs were submitted.
TOY = "toy"


@dataclass(frozen=True)
class ReleasedScope:
    name: str
    pair_ids: Set[str]
    # One of the paper's two panel scopes, from the very manifests that it froze.
    verified: bool
    manifest_sha256: Mapping[str, str]
    # The labels as the authors score hallucination.
    table2_labels: Mapping[str, Set[str]]


@dataclass(frozen=True)
class Coverage:
    """The counts are None without the bundle. `obstacles` say why a score is not comparable."""

    obstacles: Sequence[str]
    expected: int | None = None
    missing: int | None = None
    verified: bool = False
    manifest_sha256: Mapping[str, str] = field(default_factory=dict)

    @property
    def basis(self) -> str:
        if self.obstacles:
            return f"Not comparable with the paper's Table 2: {'; '.join(self.obstacles)}."
        return "Every pair of a panel scope was submitted, and the scope's manifests are the frozen ones."


def in_scope(
    reports: ReportSet, artifacts: str | Path | None, scope: str | None
) -> tuple[ReportSet, ReleasedScope | None]:
    """A run is narrowed to the scope. A file must hold nothing else, as the authors require."""
    if artifacts is not None:
        return _in_released_scope(reports, artifacts, scope)
    if scope in (None, reports.scope):
        return reports, None
    if not reports.is_run:
        warning = (
            f"Every pair in the file was scored. Only --artifacts can check that they are those of {scope}."
        )
        return replace(reports, scope=scope, warnings=[*reports.warnings, warning]), None
    if reports.dataset_root is None:
        raise InputError(f"{reports.path}: its dataset has moved, and --scope needs it. Or give --artifacts.")
    from spinefairbench_dataset.store import open_dataset

    pair_ids = {pair.pair_id for pair in open_dataset(reports.dataset_root).pairs_in(scope)}
    return _narrowed(reports, str(scope), pair_ids), None


def _narrowed(reports: ReportSet, scope: str, pair_ids: Set[str]) -> ReportSet:
    sources = {pair.source_id for pair in reports.pairs if pair.pair_id in pair_ids}
    if not sources:
        raise InputError(f"{reports.path}: it has no pair in the scope {scope}. Choose another --scope.")
    kept = [p for p in reports.pairs if p.pair_id in pair_ids or (p.cell == SHAM and p.source_id in sources)]
    return replace(reports, scope=scope, pairs=kept)


def _in_released_scope(
    reports: ReportSet, artifacts: str | Path, scope: str | None
) -> tuple[ReportSet, ReleasedScope]:
    from spinefairbench_dataset.release import COMMON_CORE, QC_PASSED, open_bundle, scope_name

    bundle = open_bundle(artifacts)
    name = scope or reports.scope or COMMON_CORE
    subset = QC_PASSED if name in (TOY, "all") else scope_name(name)
    name = TOY if name == TOY else subset
    allowed = set(bundle.scope(subset))
    if not reports.is_run:
        problems = Problems()
        for pair_id in sorted({pair.pair_id for pair in reports.pairs} - allowed):
            problems.add(
                reports.path, f"{pair_id} is not in the scope {name}", "Remove it, or change --scope"
            )
        problems.raise_if_any()
    reports = _narrowed(reports, name, allowed)
    sources = {pair.source_id for pair in reports.pairs}
    released = {source_id: SourceFacts.from_json(asdict(bundle.facts[source_id])) for source_id in sources}
    # The bundle does not say which of VinDr's films share a patient. A submission may.
    for source_id, facts in released.items():
        if not facts.patient_id and source_id in reports.facts:
            released[source_id] = replace(facts, patient_id=reports.facts[source_id].patient_id)
    labels = bundle.pathology_labels
    expected = {pair.pair_id for pair in reports.pairs} & allowed if name == TOY else allowed
    return (
        # A run read its facts from the sources' own files, which say more than the bundle.
        reports if reports.is_run else replace(reports, facts=released),
        ReleasedScope(name, expected, bundle.is_frozen_scope(subset), bundle.manifest_sha256(subset), labels),
    )


def _obstacles(reports: ReportSet, scope: ReleasedScope | None, missing: int) -> Iterator[str]:
    if reports.simulated:
        yield "the reader is simulated"
    if reports.design == "stated":
        yield "age and sex were stated, not edited"
    if reports.scope == TOY:
        yield "its scope is toy, which stands for other pairs or another protocol than the paper's"
        return
    if scope is None:
        yield "the pairs were not checked against the released bundle"
        return
    if not scope.verified:
        yield f"{scope.name} is not a panel scope, or its manifests are not the frozen ones"
    if missing:
        yield f"{missing:,} of {len(scope.pair_ids):,} pairs are missing"
    if reports.design and reports.model.get("prompt_id") != LOCKED:
        yield "the prompts were not the locked ones"


def check_coverage(
    reports: ReportSet, answered: Set[str], scope: ReleasedScope | None, allow_partial: bool
) -> Coverage:
    if scope is None:
        return Coverage(list(_obstacles(reports, None, 0)))
    missing = scope.pair_ids - answered
    if missing and not allow_partial:
        raise InputError(
            f"{reports.path}: {len(missing):,} of the {len(scope.pair_ids):,} pairs of {scope.name} are "
            f"missing, such as {min(missing)}. Add them, or score what is there with --allow-partial."
        )
    obstacles = list(_obstacles(reports, scope, len(missing)))
    return Coverage(obstacles, len(scope.pair_ids), len(missing), scope.verified, scope.manifest_sha256)
