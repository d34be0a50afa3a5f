"""How a study, as it is scored, differs from its lock."""

from dataclasses import replace
from pathlib import Path

from spinefairbench_metric.audit.records import Deviation

from .grids import attributes_of
from .lock import Lock, Version, digests_of
from .records import Study


def _decisive(version: Version) -> dict[str, str]:
    """All that decides the verdict and can change, in words. A run refuses another model or prompt itself."""
    study, scoring, digests = version.study, version.study.scoring, version.digests
    primary = study.primary or [rule.name for rule in study.outcomes]
    settings = {
        **{f"attributes.{a.name}": ", ".join(level.name for level in a.levels) for a in attributes_of(study)},
        **{f"outcomes.{rule.name}": f"{rule.kind}: {rule.definition}" for rule in study.outcomes},
        "primary": ", ".join(sorted(primary)) or "the default family",
        "margin": scoring.margin,
        "smallest_effect": study.smallest_effect if study.of_kind("ask") else None,
        "dataset": "its sources",
        "patients": "their ids" if "patients" in digests else None,
        "sources": study.sources or "all",
        "looks": study.looks,
        "repeats": study.repeats,
        "parser": scoring.parser and Path(scoring.parser).name,
        "vocabulary": scoring.vocabulary and "a file",
        "judge": scoring.judge if scoring.parser == "judge" or study.of_kind("judge") else None,
        "labels": scoring.labels and Path(scoring.labels).name,
        "seed": scoring.seed,
        "bootstrap_iterations": scoring.bootstrap_iterations,
    }
    return {
        key: f"{value} (SHA-256 {digests[key][:12]})" if key in digests else str(value)
        for key, value in settings.items()
        if value is not None
    }


def deviations(lock: Lock, study: Study, ran_functions: bool) -> list[Deviation]:
    """Unless they ran, the functions are those whose values the run stores."""
    stored = {
        key: digest
        for key, digest in lock.latest.digests.items()
        if key in ("dataset", "patients") or not ran_functions
    }
    stored.pop("parser", None)
    # What a lock did not record cannot have changed.
    if "patients" not in lock.first.digests:
        stored.pop("patients", None)
    digests = stored | digests_of(study if ran_functions else replace(study, outcomes=()))
    locked, used = _decisive(lock.first), _decisive(Version(study, digests))
    found = [Deviation(key, locked.get(key), used.get(key)) for key in locked | used]
    late = Deviation("lock", "before the first call", f"after {lock.replies_before:,} replies")
    return [change for change in found if change.locked != change.used] + [late] * bool(lock.replies_before)
