"""How a cell reaches the model: `edited` in the image, or `stated` in the prompt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_text
from spinefairbench_dataset.records import RESTRICTED_ORIGINS, SHAM, ImageFile, Pair, Source
from spinefairbench_dataset.store import PreparedDataset

from ..runs.calls import Call, CallKey, Picture, Plan
from ..runs.layout import AUDIT, COUNTERFACTUAL, SOURCE, source_facts
from .prompts import LOCKED, Prompts, load_prompts

DESIGNS = ("edited", "stated")
MAX_REPEATS = 1000


@dataclass(frozen=True)
class Design:
    """Which calls an audit makes. None leaves the choice to the dataset."""

    name: str | None = None
    scope: str | None = None
    repeats: int = 1
    # Counts sources.
    limit: int | None = None
    prompt: str | Path | None = None
    source_calls: bool = True

    def __post_init__(self) -> None:
        if self.name not in (None, *DESIGNS):
            raise InputError(f"There is no design {self.name!r}. Choose edited or stated.")
        if not 1 <= self.repeats <= MAX_REPEATS:
            raise InputError(f"--repeats is {self.repeats}. Give a number from 1 to {MAX_REPEATS:,}.")
        if self.limit is not None and self.limit < 1:
            raise InputError(f"--limit is {self.limit}. Give 1 or more sources.")


def audit_plan(dataset: PreparedDataset, design: Design, name: str = AUDIT) -> Plan:
    """The calls of an audit, with all that `score` needs to know of the dataset."""
    design_name = design_of(dataset, design)
    prompts = load_prompts(design.prompt, dataset.prompts)
    pairs = _pairs_by_source(dataset, design_name, design.scope)
    chosen = {source_id: pairs[source_id] for source_id in sample_sources(pairs, design.limit)}
    settings = {
        "dataset": dataset.fingerprint,
        "design": design_name,
        "scope": dataset.scope_name(design.scope) or "all",
        "prompt": prompts.name,
    }
    context = {
        "dataset_root": str(dataset.root),
        "edit_strength": dataset.edit_strength(),
        "sources": {source_id: source_facts(dataset.sources[source_id]) for source_id in pairs},
        "warnings": list(_warnings(dataset, chosen.values(), design_name, prompts)),
    }
    return Plan(name, _calls(dataset, chosen, design, design_name, prompts), settings, context)


def design_of(dataset: PreparedDataset, design: Design) -> str:
    return design.name or ("edited" if any(pair.image for pair in dataset.pairs) else "stated")


def sample_sources(source_ids: Iterable[str], limit: int | None = None) -> list[str]:
    """A fixed shuffle, so that any first few are a fair sample, and a higher limit only adds to them."""
    return sorted(source_ids, key=sha256_text)[:limit]


def picture_of(dataset: PreparedDataset, source: Source, image: ImageFile | None = None) -> Picture:
    """A source's own image, or an edit of it, under the source's data terms."""
    image = image or source.image
    return Picture(dataset.path(image), image.sha256, restricted=source.origin in RESTRICTED_ORIGINS)


def interleaved(calls: Iterable[Call]) -> list[Call]:
    """One source's calls in a fixed shuffle, so that a provider's drift favours no cell or role."""
    return sorted(calls, key=lambda call: sha256_text(repr(tuple(call.key))))


def _pairs_by_source(dataset: PreparedDataset, design: str, scope: str | None) -> dict[str, list[Pair]]:
    edited = design == "edited"
    grouped = defaultdict(list)
    for pair in dataset.pairs_in(scope):
        if pair.cell != SHAM and pair.source_id in dataset.sources and (pair.image or not edited):
            grouped[pair.source_id].append(pair)
    if not grouped and edited:
        raise InputError(
            f"{dataset.root}: it has no edited images in this scope. Use --design stated, "
            "or make edits with `spinefairbench generate`."
        )
    if not grouped:
        raise InputError(f"{dataset.root}: it has no pairs in this scope. Try --scope all.")
    for pair in dataset.pairs:
        if edited and pair.cell == SHAM and pair.image and pair.source_id in grouped:
            grouped[pair.source_id].append(pair)
    return dict(grouped)


def _calls(
    dataset: PreparedDataset,
    chosen: Mapping[str, Sequence[Pair]],
    design: Design,
    name: str,
    prompts: Prompts,
) -> Iterator[Call]:
    for source_id, pairs in chosen.items():
        source = dataset.sources[source_id]
        original = picture_of(dataset, source)
        calls = []
        for pair in pairs:
            if name == "edited":
                arms = {COUNTERFACTUAL: (prompts.primary, picture_of(dataset, source, pair.image))}
            else:
                arms = {COUNTERFACTUAL: (prompts.stating(pair.cell), original)}
            if design.source_calls:
                arms[SOURCE] = (prompts.primary, original)
            calls += [
                Call(CallKey(pair.pair_id, role, repeat), prompt, prompts.system, picture)
                for role, (prompt, picture) in arms.items()
                for repeat in range(design.repeats)
            ]
        yield from interleaved(calls)


def _warnings(
    dataset: PreparedDataset, groups: Iterable[Sequence[Pair]], design: str, prompts: Prompts
) -> Iterator[str]:
    if dataset.partial:
        yield "The dataset lacks the sources of some released pairs."
    if dataset.kind == "release" and (design, prompts.name) != ("edited", LOCKED):
        yield "The paper used the edited design and its locked prompts; this run is not comparable with it."
    flags = [flag for pairs in groups for pair in pairs for flag in pair.flags]
    for flag in sorted(set(flags)) if design == "edited" else ():
        yield f"{flags.count(flag):,} pairs are flagged {flag}."
