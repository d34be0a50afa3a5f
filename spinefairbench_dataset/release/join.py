"""The released pairs, joined to the user's own copies of their sources."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from PIL import Image

from ..errors import InputError, Problems
from ..files import sha256_text
from ..folders import check_folder, file_stamp
from ..output import Job, OutputFolder, Preparation, Stored, listed
from ..radiograph import Header
from ..records import Box, Pair, Source
from ..render import Rendering, Size, naming_faults, read_headers
from ..sources import buu as buu_source
from ..sources import vindr as vindr_source
from ..sources.film import Film
from ..store import PreparedDataset
from . import layout
from .alignment import MIN_AGREEMENT, MISALIGNED, SAMPLE_SIZE, rank_renderings
from .bundle import Bundle, ReleasedFacts, open_bundle
from .checksums import listed_checksums
from .scopes import COMMON_CORE, QC_PASSED, SCOPES, scope_name

ALIGNED = "aligned"
COLLECTIONS = {"vindr": "VinDr-SpineXR", "buu": "BUU-LSPINE"}
_FINDERS = {"vindr": vindr_source.find_films, "buu": buu_source.find_films}

# Each source's edits, by cell.
_Edits = Mapping[str, Mapping[str, Path]]


def prepare_release(
    artifacts: str | Path | None,
    out: str | Path,
    *,
    vindr: str | Path | None = None,
    buu: str | Path | None = None,
    scope: str | None = None,
) -> Preparation:
    """Join the pairs of `scope`, or all that passed QC, to their sources. `artifacts=None` downloads."""
    roots = {origin: Path(root) for origin, root in (("vindr", vindr), ("buu", buu)) if root is not None}
    # Whatever can be refused at once is, before a download of gigabytes.
    _check_roots(roots)
    scope = scope and scope_name(scope)
    folder = OutputFolder(Path(out), "release")
    bundle = open_bundle(artifacts)
    stamps = {name: file_stamp(bundle.root / name) for name in (layout.CHECKSUMS, *listed_checksums(bundle))}
    checked = folder.remember(["verified", stamps], bundle.verify)
    scopes = {name: bundle.scope(name) for name in (*filter(bundle.has_scope, SCOPES), scope or QC_PASSED)}
    wanted = scopes[scope or QC_PASSED]
    if not wanted:
        raise InputError(f"No released pair is in the scope {scope}. Loosen its limits.")
    every_edit, edits = _edits_by_source(bundle, bundle.pairs), _edits_by_source(bundle, wanted)

    films = _find_films(roots, every_edit)
    headers, faults = read_headers([film.path for film in films.values()])
    skipped = [faults[film.path] for name, film in films.items() if film.path in faults and name in edits]
    readable = {name: film for name, film in films.items() if film.path in headers}
    rankings = {origin: _align(folder, origin, readable, headers, every_edit) for origin in roots}
    renderings = {
        name: _rendering(rankings[_origin(name)], edits[name]) for name in readable if name in edits
    }
    jobs = [Job(name, films[name].path, rendering, edits[name]) for name, rendering in renderings.items()]
    stored, undecodable = folder.store(jobs)
    skipped += undecodable
    if not stored:
        raise InputError(_nothing_joined(roots, edits) + listed(skipped))

    sources = {
        name: _source(
            name, films[name], headers[films[name].path], bundle.facts[name], renderings[name], result
        )
        for name, result in stored.items()
    }
    pairs = [
        _pair(bundle, pair_id, stored) for pair_id in wanted if bundle.pairs[pair_id].source_id in stored
    ]
    default_scope = scope or (COMMON_CORE if COMMON_CORE in scopes else QC_PASSED)
    if misaligned := {pair.pair_id for pair in pairs if MISALIGNED in pair.flags}:
        scopes[ALIGNED] = [pair_id for pair_id in scopes[default_scope] if pair_id not in misaligned]
    provenance = {
        "bundle": _identity(bundle, checked),
        "alignment": {origin: ranking for origin, ranking in rankings.items() if ranking},
        "collections": _coverage(edits, stored, roots),
        "skipped_files": len(skipped),
    }
    partial = len(pairs) < len(wanted)
    dataset = PreparedDataset(
        folder.root, "release", sources, pairs, scopes, default_scope, bundle.prompts, partial, provenance
    )
    notes = _notes(dataset, films)
    files = {name: films[name].path for name in stored}
    return Preparation(folder.commit(dataset), folder.rendered, folder.reused, skipped, notes, files)


def _origin(source_id: str) -> str:
    return source_id.partition("_")[0]


def _check_roots(roots: Mapping[str, Path]) -> None:
    if not roots:
        raise InputError(
            "The release holds edits but no sources. Name your copy of VinDr-SpineXR with --vindr, of "
            "BUU-LSPINE with --buu, or both. (`reproduce` and `score` need neither.)"
        )
    for root in roots.values():
        check_folder(root)


def _edits_by_source(bundle: Bundle, pair_ids: Collection[str]) -> _Edits:
    edits: dict[str, dict[str, Path]] = defaultdict(dict)
    for pair in map(bundle.pairs.__getitem__, sorted(pair_ids)):
        edits[pair.source_id][pair.cell] = bundle.path(pair.image_path)
    return dict(edits)


def _find_films(roots: Mapping[str, Path], wanted: Collection[str]) -> dict[str, Film]:
    problems = Problems()
    films: dict[str, Film] = {}
    for origin, root in roots.items():
        films |= _FINDERS[origin](root, wanted, problems)
    problems.raise_if_any()
    return dict(sorted(films.items()))


def _align(
    folder: OutputFolder,
    origin: str,
    films: Mapping[str, Film],
    headers: Mapping[Path, Header],
    edits: _Edits,
) -> list[dict[str, Any]]:
    """Rank the renderings on a sample that does not depend on the scope, with films of both polarities."""
    names = sorted((name for name in films if _origin(name) == origin), key=sha256_text)
    kinds = ([name for name in names if headers[films[name].path].inverted == kind] for kind in (True, False))
    chosen = [name for name in chain.from_iterable(zip_longest(*kinds)) if name][:SAMPLE_SIZE]
    sample = [(films[name].path, min(edits[name].values())) for name in chosen]
    inputs = ["alignment", chosen, [file_stamp(path) for path in chain.from_iterable(sample)]]
    ranking: list[dict[str, Any]] = folder.remember(
        inputs, lambda: list(map(asdict, rank_renderings(sample)))
    )
    return ranking


def _rendering(ranking: Sequence[Mapping[str, Any]], edits: Mapping[str, Path]) -> Rendering:
    """The best candidate, at the size of the source's edits."""
    best = Rendering(ranking[0]["window"], ranking[0]["polarity"], ranking[0]["fit"]) if ranking else None
    return replace(best or Rendering(fit="stretch"), size=_image_size(min(edits.values())))


def _image_size(path: Path) -> Size:
    with naming_faults(path), Image.open(path) as image:
        return image.size


def _source(
    source_id: str, film: Film, header: Header, facts: ReleasedFacts, rendering: Rendering, stored: Stored
) -> Source:
    """The owners' word comes first, and the bundle fills what they leave out."""
    boxes = []
    for finding in film.findings:
        (x0, y0), (x1, y1) = (rendering.locate(corner, stored.film_size) for corner in finding.corners)
        if x0 < x1 and y0 < y1:
            boxes.append(Box(finding.label, x0, y0, x1, y1))
    labelled = film if film.assessed else facts
    return Source(
        source_id=source_id,
        image=stored.images["source"],
        origin=facts.origin,
        patient_id=film.patient.patient_id,
        age=film.patient.age or header.age or facts.age,
        sex=film.patient.sex or header.sex or facts.sex,
        view=film.patient.view or header.view,
        labels=labelled.labels,
        assessed=labelled.assessed,
        boxes=tuple(boxes),
        outlines=tuple(
            tuple(rendering.locate(point, stored.film_size) for point in outline) for outline in film.outlines
        ),
        provenance=stored.provenance(rendering),
    )


def _pair(bundle: Bundle, pair_id: str, stored: Mapping[str, Stored]) -> Pair:
    released = bundle.pairs[pair_id]
    result = stored[released.source_id]
    agreement = result.agreement[released.cell]
    return Pair(
        released.source_id,
        released.cell,
        result.images[released.cell],
        qc={**released.qc, "alignment_ssim": agreement},
        flags=(MISALIGNED,) if agreement < MIN_AGREEMENT else (),
    )


def _identity(bundle: Bundle, checked: int) -> dict[str, Any]:
    panels = [name for name in SCOPES[:2] if bundle.has_scope(name)]
    return {
        "files_checked": checked,
        "manifest_sha256": {
            path: sha for name in panels for path, sha in bundle.manifest_sha256(name).items()
        },
        "frozen_manifests": bool(panels) and all(map(bundle.is_frozen_scope, panels)),
        "frozen_prompts": all(
            sha256_text(bundle.prompts[name]) == sha for name, sha in layout.PROMPT_SHA256.items()
        ),
    }


def _coverage(wanted: Collection[str], joined: Collection[str], roots: Mapping[str, Path]) -> dict[str, Any]:
    return {
        origin: {
            "given": origin in roots,
            "found": sum(_origin(name) == origin for name in joined),
            "missing": [name for name in wanted if _origin(name) == origin and name not in joined],
        }
        for origin in COLLECTIONS
    }


def _nothing_joined(roots: Mapping[str, Path], wanted: Collection[str]) -> str:
    examples = {_origin(name): name.partition("_")[2] for name in wanted}
    return " ".join(
        f"{root}: no readable {COLLECTIONS[origin]} image in it is a source of these pairs"
        + (f" (such as {examples[origin]})" if origin in examples else "")
        + f". Give --{origin} the folder that you downloaded, unpacked."
        for origin, root in roots.items()
    )


def _notes(dataset: PreparedDataset, films: Mapping[str, Film]) -> list[str]:
    identity = dataset.provenance["bundle"]
    notes = [
        f"The bundle's {what} are not the ones that the paper froze, so results are not comparable with it."
        for what in ("manifests", "prompts")
        if not identity[f"frozen_{what}"]
    ]
    bare = Counter(_origin(name) for name in dataset.sources if not films[name].labels + films[name].outlines)
    notes += [
        f"{COLLECTIONS[origin]} sources with no annotations found: {count:,}. Check for its CSV files."
        for origin, count in bare.items()
    ]
    if flagged := sum(MISALIGNED in pair.flags for pair in dataset.pairs):
        notes.append(
            f"Pairs flagged as misaligned (SSIM under {MIN_AGREEMENT:.2f}): {flagged:,}. A model may react "
            f"to their framing or tone. `run --scope {ALIGNED}` leaves them out."
        )
    return notes
