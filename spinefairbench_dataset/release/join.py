"""The released pairs, joined to the user's own copies of their sources."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..errors import InputError, Problems, listed
from ..folders import check_folder, file_stamp
from ..output import Job, OutputFolder, Preparation, Stored
from ..radiograph import Header
from ..records import Box, Pair, Source
from ..render import Rendering, read_headers
from ..sources import buu as buu_source
from ..sources import origin_of
from ..sources import vindr as vindr_source
from ..sources.film import Film
from ..store import PreparedDataset
from . import layout, outcome
from .alignment import ALIGNED, MIN_AGREEMENT, MISALIGNED, best_rendering, choose_sample, rank_renderings
from .bundle import Bundle, ReleasedFacts, open_bundle
from .checksums import Verification, listed_checksums
from .scopes import COMMON_CORE, QC_PASSED, SCOPES, scope_name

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
    prompts = bundle.prompts
    verification = _verify(folder, bundle)
    scopes = {name: bundle.scope(name) for name in (*filter(bundle.has_scope, SCOPES), scope or QC_PASSED)}
    wanted = scopes[scope or QC_PASSED]
    if not wanted:
        raise InputError(f"No released pair is in the scope {scope}. Loosen its limits.")
    wanted_sources = dict.fromkeys(bundle.pairs[pair_id].source_id for pair_id in wanted)

    films = _find_films(roots, bundle.facts)
    # Only the edits of the films at hand need be in the bundle.
    joinable = {pair_id: pair for pair_id, pair in bundle.pairs.items() if pair.source_id in films}
    edits = _edits_by_source(bundle, joinable.keys() & wanted)
    every_edit = _edits_by_source(bundle, [name for name, p in joinable.items() if bundle.has(p.image_path)])
    films = {name: film for name, film in films.items() if name in every_edit}
    headers, faults = read_headers([film.path for film in films.values()])
    skipped = [faults[film.path] for name, film in films.items() if film.path in faults and name in edits]
    readable = {name: film for name, film in films.items() if film.path in headers}
    rankings = {origin: _align(folder, origin, readable, headers, every_edit) for origin in roots}
    renderings = {
        name: best_rendering(rankings[origin_of(name)], min(edits[name].values()))
        for name in readable
        if name in edits
    }
    jobs = [Job(name, films[name].path, rendering, edits[name]) for name, rendering in renderings.items()]
    stored, undecodable = folder.store(jobs)
    skipped += undecodable
    if not stored:
        raise InputError(outcome.nothing_joined(roots, wanted_sources) + listed(skipped))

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
        "bundle": outcome.identity(bundle, verification),
        "alignment": {origin: ranking for origin, ranking in rankings.items() if ranking},
        "collections": outcome.coverage(wanted_sources, stored, roots),
        "skipped_files": len(skipped),
    }
    partial = len(pairs) < len(wanted)
    dataset = PreparedDataset(
        folder.root, "release", sources, pairs, scopes, default_scope, prompts, partial, provenance
    )
    notes = [*outcome.notes(dataset, films), *folder.notes(dataset, stored)]
    files = {name: films[name].path for name in stored}
    return Preparation(folder.commit(dataset), folder.rendered, folder.reused, skipped, notes, files)


def _check_roots(roots: Mapping[str, Path]) -> None:
    if not roots:
        raise InputError(
            "The release holds edits but no sources. Name your copy of VinDr-SpineXR with --vindr, of "
            "BUU-LSPINE with --buu, or both. (`reproduce` and `score` need neither.)"
        )
    for root in roots.values():
        check_folder(root)


def _verify(folder: OutputFolder, bundle: Bundle) -> Verification:
    """Read every file once, and again only when one has changed."""
    names = (
        layout.CHECKSUMS,
        *listed_checksums(bundle),
        *(pair.image_path for pair in bundle.pairs.values()),
    )
    stamps = {name: file_stamp(bundle.root / name) for name in names}
    return Verification(**folder.remember(["verification", stamps], lambda: asdict(bundle.verify())))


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
    """Rank one collection's renderings, on a sample that does not depend on the scope."""
    names = choose_sample(
        {name: headers[film.path] for name, film in films.items() if origin_of(name) == origin}
    )
    sample = [(films[name].path, min(edits[name].values())) for name in names]
    inputs = ["alignment", names, [file_stamp(path) for paths in sample for path in paths]]
    ranking: list[dict[str, Any]] = folder.remember(
        inputs, lambda: list(map(asdict, rank_renderings(sample)))
    )
    return ranking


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
        origin="buu" if origin_of(source_id) == "buu" else "vindr",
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
