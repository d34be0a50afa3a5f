"""A dataset from a folder of the user's own radiographs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from .errors import InputError, Problems, listed
from .folders import walk
from .metadata import Facts, Metadata, read_metadata
from .output import Job, OutputFolder, Preparation
from .radiograph import Header
from .records import CELLS, Pair, Source
from .render import Rendering, is_dicom, read_headers
from .source_ids import source_ids
from .store import PreparedDataset

_IMAGE_SUFFIXES = frozenset(
    ".png .jpg .jpeg .jpe .jfif .jp2 .j2k .tif .tiff .bmp .webp .gif .heic .dcm .dicom .dic .ima".split()  # noqa: SIM905
)
_TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
_RADIOGRAPHY = frozenset({None, "CR", "DX", "DR", "RG", "RF", "OT", "SC"})
_STAND_IN = "patient-of-"


def prepare_images(
    images: str | Path,
    out: str | Path,
    *,
    metadata: str | Path | None = None,
    size: int | None = None,
    keep: Sequence[str] = (),
) -> Preparation:
    """Render every radiograph under `images` into `out`. The table's facts win over a DICOM header's."""
    root, rendering = Path(images), Rendering.with_longer_side(size)
    if root.resolve().is_relative_to(Path(out).resolve()):
        raise InputError(f"{out}: your images are inside it. Choose an --out of its own.")
    if keep and not metadata:
        raise InputError("--keep names columns of your table. Give the table with --metadata.")
    folder = OutputFolder(Path(out), "own")
    files, others = _sort_files(root)
    headers, faults = read_headers(files)
    skipped = list(faults.values())
    table = _read_table(Path(metadata), root, files, keep, skipped) if metadata else Metadata()
    earlier = folder.previous.sources if folder.previous else {}
    ids = source_ids(root, files, earlier.values())
    jobs = [Job(ids[file], file, rendering) for file in headers]
    folder.check_origin(root, jobs)
    stored, undecodable = folder.store(jobs)
    skipped += undecodable
    if not stored:
        raise InputError(f"{root}: no image in it can be read." + listed(skipped))

    kept = {file: header for file, header in headers.items() if ids[file] in stored}
    patients = _patient_ids(kept, table.facts, ids, earlier)
    sources = {}
    for file, header in kept.items():
        facts, result = table.facts.get(file, Facts()), stored[ids[file]]
        sources[ids[file]] = Source(
            source_id=ids[file],
            image=result.images["source"],
            origin="own",
            patient_id=patients[file],
            age=facts.age or header.age,
            sex=facts.sex or header.sex,
            view=facts.view or header.view,
            labels=facts.labels,
            assessed=facts.assessed,
            provenance=result.provenance(rendering),
            extra=facts.extra,
        )
    pairs = [Pair(source_id, cell) for source_id in sources for cell in CELLS]
    dataset = PreparedDataset(folder.root, "own", sources, pairs, provenance={"skipped_files": len(skipped)})
    notes = [*table.notes, *_file_notes(kept, others, table if metadata else None), *_cluster_notes(sources)]
    notes += folder.notes(dataset, stored)
    by_id = {ids[file]: file for file in kept}
    return Preparation(folder.commit(dataset), folder.rendered, folder.reused, skipped, notes, by_id)


def _sort_files(root: Path) -> tuple[list[Path], list[Path]]:
    """The files that claim to be images, and the rest, such as a disc's viewer and index."""
    images: list[Path] = []
    others: list[Path] = []
    for file in walk(root):
        (images if _claims_to_be_image(file) else others).append(file)
    if not images:
        raise InputError(
            f"{root}: no DICOM, PNG or JPEG files in it. Check the path, and unpack any archive."
        )
    return images, others


def _claims_to_be_image(file: Path) -> bool:
    if file.name.upper() in ("DICOMDIR", "README", "LICENSE", "VERSION", "LOCKFILE"):
        return False
    suffix = file.suffix.lower()
    if not suffix or suffix in _IMAGE_SUFFIXES or suffix[1:].isdecimal():
        return True
    try:
        return file.is_file() and is_dicom(file)
    except OSError:
        return True


def _read_table(
    path: Path, root: Path, files: Sequence[Path], keep: Sequence[str], skipped: Sequence[str]
) -> Metadata:
    problems = Problems()
    table = read_metadata(path, root, files, keep, problems)
    try:
        problems.raise_if_any()
    except InputError as error:
        also = f"\nAlso unreadable, and to be skipped:{listed(skipped)}" if skipped else ""
        raise InputError(f"{error}{also}") from None
    return table


def _patient_ids(
    headers: Mapping[Path, Header],
    facts: Mapping[Path, Facts],
    ids: Mapping[Path, str],
    earlier: Mapping[str, Source],
) -> dict[Path, str | None]:
    """The table's id, else a stand-in for the header's, which is often a hospital number."""
    given = {file: found.patient_id for file, found in facts.items() if found.patient_id and file in headers}
    before = {file: earlier[ids[file]].patient_id or "" for file in headers if ids[file] in earlier}
    # A stand-in stays with the patient of the film that it is named after.
    stand_ins = {file: patient for file, patient in before.items() if patient == _STAND_IN + ids[file]}
    by_key = {headers[file].patient_key: patient for file, patient in (*stand_ins.items(), *given.items())}
    return {
        file: given.get(file)
        or (header.patient_key and by_key.setdefault(header.patient_key, _STAND_IN + ids[file]))
        for file, header in headers.items()
    }


def _file_notes(headers: Mapping[Path, Header], others: Sequence[Path], table: Metadata | None) -> list[str]:
    groups = {
        "Images with no row in the table": [file for file in headers if table and file not in table.facts],
        "Images whose header says that they are not radiographs": [
            file for file, header in headers.items() if header.modality not in _RADIOGRAPHY
        ],
        "Images whose header says that patient details are burned into the pixels": [
            file for file, header in headers.items() if header.burned_in_text
        ],
        "Files passed over as not images": [file for file in others if file.suffix not in _TABLE_SUFFIXES],
        "Tables not read, which --metadata would read": [
            file for file in others if table is None and file.suffix in _TABLE_SUFFIXES
        ],
    }
    return [f"{title}: {len(files):,}, such as {files[0]}." for title, files in groups.items() if files]


def _cluster_notes(sources: Mapping[str, Source]) -> list[str]:
    """The audit's tests take different patients to be independent."""
    notes = []
    first: dict[str, Source] = {}
    twins = [
        (twin.source_id, source.source_id)
        for source in sources.values()
        if (twin := first.setdefault(source.image.sha256, source)).cluster != source.cluster
    ]
    if twins:
        notes.append(
            f"Copies of another image, which would count as further patients: {len(twins):,}, such as "
            f"{' and '.join(twins[0])}. Remove them, or give them the same patient_id."
        )
    if len(sources) > 4 and len({source.cluster for source in sources.values()}) == 1:
        notes.append("Every image has the same patient id, so no shift can be detected. Give patient_id.")
    return notes
