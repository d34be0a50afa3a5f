"""Write the pairs that passed QC as a checksummed dataset, with the paper's seeded subsets."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from spinefairbench_dataset.errors import InputError
from spinefairbench_dataset.files import sha256_file, sha256_text, write_json, write_text
from spinefairbench_dataset.records import SHAM, ImageFile, Pair
from spinefairbench_dataset.store import EDIT_STRENGTH, INDEX, PreparedDataset, open_dataset

from .pairs import as_dataset, check_unchanged, require_edits
from .strength.measure import strength_of_subset

CHECKSUMS = "SHA256SUMS.txt"
CORE = 1000


def freeze(
    data: str | Path | PreparedDataset,
    out: str | Path,
    *,
    evaluation: int = 2000,
    core: int | None = None,
    seed: int = 42,
    allow_no_lpips: bool = False,
) -> PreparedDataset:
    """Copy the pairs that passed `qc` to the new folder `out`. Failed pairs are dropped, never made again.

    Its scopes are `qc-passed`, `evaluation` (that many sources, drawn by `seed`) and `core` (drawn from
    those, and the default). `provenance["freeze"]["stages"]` counts what each stage left. A stored edit
    strength is worked out again for the pairs that are kept.
    """
    dataset, out = as_dataset(data), Path(out).resolve()
    core = min(CORE, evaluation) if core is None else core
    if not 1 <= core <= evaluation:
        raise InputError(
            f"The core ({core:,}) is drawn from the evaluation subset ({evaluation:,}). Make it no larger."
        )
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(
            f"{out}: it is not empty, and a frozen dataset is never written over. Choose a new --out."
        )
    candidates = [pair for edits in require_edits(dataset).values() for pair, _ in edits]
    kept = _passing(dataset.root, candidates, allow_no_lpips)
    # Ranking by hash keeps the subsets nested, and a source's rank the same whatever else was dropped.
    ranked = sorted(
        {pair.source_id for pair in kept}, key=lambda source_id: sha256_text(f"{seed}:{source_id}")
    )
    subsets = {
        "qc-passed": kept,
        "evaluation": _of_sources(kept, ranked[:evaluation]),
        "core": _of_sources(kept, ranked[:core]),
    }
    record = {
        "from_fingerprint": dataset.fingerprint,
        "seed": seed,
        "stages": _stages(dataset, {"generated": candidates, **subsets}),
        "dropped_pairs": sorted({pair.pair_id for pair in candidates} - {pair.pair_id for pair in kept}),
        "pairs_without_lpips": sum(pair.qc["passed"] is None for pair in kept),
    }
    frozen = replace(
        dataset,
        kind="frozen",
        sources={source_id: dataset.sources[source_id] for source_id in ranked},
        pairs=kept,
        scopes={name: [pair.pair_id for pair in pairs] for name, pairs in subsets.items()},
        default_scope="core",
        provenance={**dataset.provenance, "freeze": record},
    )
    write_frozen(frozen, out, strength_of_subset(frozen, dataset))
    return open_dataset(out)


def _passing(root: Path, candidates: Sequence[Pair], allow_no_lpips: bool) -> list[Pair]:
    if unmeasured := sum("passed" not in pair.qc for pair in candidates):
        raise InputError(
            f"{root}: {unmeasured:,} edits have had no QC. Run `spinefairbench qc {root}` first."
        )
    undecided = sum(pair.qc["passed"] is None for pair in candidates)
    if undecided and not allow_no_lpips:
        raise InputError(
            f"{root}: {undecided:,} edits have not met the LPIPS gate. "
            "Run `qc` again without --no-lpips, or pass --allow-no-lpips to keep them on two gates."
        )
    passing = [pair for pair in candidates if pair.qc["passed"] is not False]
    # A sham is a control for its source's pairs, so it does not stay without them.
    kept = _of_sources(passing, (pair.source_id for pair in passing if pair.cell != SHAM))
    if not kept:
        raise InputError(
            f"{root}: no pair passed QC. Try a gentler recipe; `spinefairbench sweep` helps to find one."
        )
    return kept


def _of_sources(pairs: Sequence[Pair], source_ids: Iterable[str]) -> list[Pair]:
    wanted = set(source_ids)
    return [pair for pair in pairs if pair.source_id in wanted]


def _stages(dataset: PreparedDataset, pairs_at: Mapping[str, Sequence[Pair]]) -> list[dict[str, Any]]:
    """The paper's Figure 3. Its first two counts exist only if `generate` made the pairs."""
    stages: list[dict[str, Any]] = []
    if masks := dataset.provenance.get("masks"):
        stages.append({"stage": "sources", "sources": masks["sources"], "pairs": None, "shams": None})
        left = masks["sources"] - len(masks["dropped_by_rule_1"])
        stages.append({"stage": "rule-1", "sources": left, "pairs": None, "shams": None})
    for stage, pairs in pairs_at.items():
        shams = sum(pair.cell == SHAM for pair in pairs)
        sources = len({pair.source_id for pair in pairs})
        stages.append({"stage": stage, "sources": sources, "pairs": len(pairs) - shams, "shams": shams})
    return stages


def write_frozen(frozen: PreparedDataset, out: Path, strength: Mapping[str, Any] | None = None) -> None:
    """Copy from `frozen.root`. The folder takes its name only once it is whole.

    Without `strength`, the stored edit strength goes along if it was measured on these very pairs.
    """
    of_sources = (image for source in frozen.sources.values() for image in (source.image, source.mask))
    images: list[ImageFile] = list(filter(None, [*of_sources, *(pair.image for pair in frozen.pairs)]))
    check_unchanged(frozen, images)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
        copy = replace(frozen, root=Path(scratch) / out.name)
        for image in tqdm(images, desc="Freezing", unit="image", disable=None):
            if not copy.path(image).resolve().is_relative_to(copy.root):
                raise InputError(
                    f"{frozen.root / INDEX}: {image.path} lies outside its folder. Make the dataset again."
                )
            copy.path(image).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(frozen.path(image), copy.path(image))
        copy.save()
        if strength := strength or frozen.edit_strength():
            write_json(copy.root / EDIT_STRENGTH, strength)
        hashes = {image.path: image.sha256 for image in images} | {INDEX: sha256_file(copy.root / INDEX)}
        write_text(copy.root / CHECKSUMS, "".join(f"{hashes[path]}  {path}\n" for path in sorted(hashes)))
        if out.exists():
            out.rmdir()
        copy.root.rename(out)
