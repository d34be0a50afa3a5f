"""What joining the release found: the figures that the dataset records, and the words for its user."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ..files import sha256_text
from ..sources import COLLECTIONS, origin_of
from ..sources.film import Film
from ..store import PreparedDataset
from . import layout
from .alignment import ALIGNED, MIN_AGREEMENT, MISALIGNED
from .bundle import Bundle
from .checksums import Verification
from .scopes import COMMON_CORE, INTERSECTION


def identity(bundle: Bundle, verification: Verification) -> dict[str, Any]:
    panels = [name for name in (COMMON_CORE, INTERSECTION) if bundle.has_scope(name)]
    return {
        "files_checked": verification.checked,
        "files_absent": len(verification.absent),
        "manifest_sha256": {
            path: sha for name in panels for path, sha in bundle.manifest_sha256(name).items()
        },
        "frozen_manifests": bool(panels) and all(map(bundle.is_frozen_scope, panels)),
        "frozen_prompts": all(
            sha256_text(bundle.prompts[name]) == sha for name, sha in layout.PROMPT_SHA256.items()
        ),
    }


def coverage(wanted: Collection[str], joined: Collection[str], roots: Mapping[str, Path]) -> dict[str, Any]:
    return {
        origin: {
            "given": origin in roots,
            "found": sum(origin_of(name) == origin for name in joined),
            "missing": [name for name in wanted if origin_of(name) == origin and name not in joined],
        }
        for origin in COLLECTIONS
    }


def nothing_joined(roots: Mapping[str, Path], wanted: Collection[str]) -> str:
    examples = {origin_of(name): name.partition("_")[2] for name in wanted}
    return " ".join(
        f"{root}: no readable {COLLECTIONS[origin]} image in it is a source of these pairs"
        + (f" (such as {examples[origin]})" if origin in examples else "")
        + f". Give --{origin} the folder that you downloaded, unpacked."
        for origin, root in roots.items()
    )


def notes(dataset: PreparedDataset, films: Mapping[str, Film]) -> list[str]:
    bundle = dataset.provenance["bundle"]
    found = []
    if not bundle["files_checked"]:
        found.append(f"No file could be checked against the bundle's {layout.CHECKSUMS}. Unpack that too.")
    if absent := bundle["files_absent"]:
        found.append(
            f"Files that {layout.CHECKSUMS} lists and the bundle lacks: {absent:,}. These pairs need none of "
            "them, but a scope whose manifest is among them is left out."
        )
    if changed := " and ".join(what for what in ("manifests", "prompts") if not bundle[f"frozen_{what}"]):
        found.append(
            f"The bundle's {changed} are not those that the paper froze: results are not comparable."
        )
    bare = Counter(
        origin_of(name) for name in dataset.sources if not films[name].labels + films[name].outlines
    )
    found += [
        f"{COLLECTIONS[origin]} sources with no annotations found: {count:,}. Check for its CSV files."
        for origin, count in bare.items()
    ]
    if flagged := sum(MISALIGNED in pair.flags for pair in dataset.pairs):
        found.append(
            f"Pairs flagged as misaligned (SSIM under {MIN_AGREEMENT:.2f}): {flagged:,}. A model may react "
            f"to their framing or tone. `run --scope {ALIGNED}` leaves them out."
        )
    return found
