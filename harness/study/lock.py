"""The lock: a study as it stood before its first call. It records good faith, and is no proof."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from spinefairbench_dataset.files import (
    read_text,
    read_versioned,
    sha256_file,
    sha256_json,
    write_json,
)

from ..providers.keys import without_keys
from ..records import decode, encode
from ..runs.layout import LEDGER, STUDY_LOCK
from ..runs.ledger import read_ledger
from .functions import code_sha256, file_of
from .placeholders import fill
from .plans import Planner
from .records import Study

LOCK_VERSION = "spinefairbench-study-lock-v1"


@dataclass(frozen=True)
class Version:
    study: Study
    # The hashes of what it only names: `dataset`, `patients`, `vocabulary`, `parser`, and each function.
    digests: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Lock:
    schema_version: str = LOCK_VERSION
    # Of the study's file as it was locked, so that `sha256sum` can check a preregistered copy.
    sha256: str
    text: str | None
    locked_at: str
    # The replies that the folder held by then, from `run`.
    replies_before: int
    first: Version
    # These are the last `audit` command's.
    latest: Version
    # How many of its sources it set out to call: those up to its present look.
    reached: int
    # What was sent, with the levels filled in and no source's own fields.
    prompts: Sequence[str]
    # Each source's place in the study's prompts, from 0.
    wordings: Mapping[str, int]
    # The kept columns that prompts were filled from.
    kept: Sequence[str]


def digests_of(study: Study) -> dict[str, str]:
    digests = {f"outcomes.{rule.name}": code_sha256(rule.source) for rule in study.of_kind("function")}
    if vocabulary := study.scoring.vocabulary:
        digests["vocabulary"] = sha256_file(Path(vocabulary))
    if parser := file_of(study.scoring.parser or ""):
        digests["parser"] = sha256_file(parser)
    return digests


def read_lock(root: Path) -> Lock | None:
    path = root / STUDY_LOCK
    return decode(read_versioned(path, LOCK_VERSION), Lock, path) if path.is_file() else None


def write_lock(root: Path, planner: Planner, file: Path | None, reached: int) -> None:
    """Until a reply is stored nothing has been seen, so a study can still be corrected freely."""
    study = planner.study
    # A fingerprint leaves out the patients, which are the tests' clusters, and any sources that are skipped.
    patients = sha256_json(sorted(planner.cohort.patients.items()))
    now = Version(study, {"dataset": planner.cohort.fingerprint, "patients": patients, **digests_of(study)})
    replies = sum(entry.reply.completion.outcome != "error" for entry in read_ledger(root / LEDGER))
    earlier = read_lock(root) if replies else None
    lock = Lock(
        sha256=earlier.sha256 if earlier else sha256_file(file) if file else sha256_json(encode(study)),
        text=earlier.text if earlier else without_keys(read_text(file)) if file else None,
        locked_at=earlier.locked_at if earlier else datetime.now(UTC).isoformat(timespec="seconds"),
        replies_before=earlier.replies_before if earlier else replies,
        first=earlier.first if earlier else now,
        latest=now,
        reached=reached,
        prompts=sorted({fill(text, words) for text in planner.templates for words in planner.words.values()}),
        wordings=planner.wordings if len(study.prompts) > 1 else {},
        kept=planner.kept,
    )
    write_json(root / STUDY_LOCK, encode(lock))
