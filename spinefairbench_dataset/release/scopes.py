"""The names of the released subsets, and the stricter QC limits that can follow one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..tables import fold_name

COMMON_CORE = "common-core-1000"
INTERSECTION = "all-model-intersection-2166"
EVALUATION = "evaluation-subset"
QC_PASSED = "qc-passed"
VALIDATED = "radiologist-validated"
SCOPES = (COMMON_CORE, INTERSECTION, EVALUATION, QC_PASSED, VALIDATED)
_SHORT_NAMES = {"common-core": COMMON_CORE, "all-model-intersection": INTERSECTION}

# A limit's name in a scope, and its metric's in `Pair.qc`.
_METRICS = {"ssim": "ssim", "edge": "edge_preservation", "lpips": "lpips"}
_LIMIT = re.compile(rf"({'|'.join(_METRICS)})=(0?\.\d+|[01](?:\.0*)?)")
# The rows' own keys for the metrics are unpublished, so any likely spelling is taken.
_METRIC_KEY = re.compile(rf"(?:qc_)?({'|'.join(_METRICS)})(?:_preservation)?(?:_score|_value|_distance)?")


@dataclass(frozen=True)
class Scope:
    """A released subset, less the pairs under an SSIM or edge limit, or over an LPIPS limit."""

    subset: str
    limits: Mapping[str, float]

    @classmethod
    def parse(cls, name: str) -> "Scope":
        """Read a name such as `common-core` or `qc-passed+ssim=0.85+lpips=0.2`."""
        subset, *rest = name.strip().lower().replace("_", "-").split("+")
        subset = _SHORT_NAMES.get(subset, subset)
        limits = [match for text in rest if (match := _LIMIT.fullmatch(text))]
        if subset not in SCOPES or len(limits) < len(rest):
            raise InputError(
                f"The release has no scope {name[:100]!r}. Choose from: {', '.join(SCOPES)}. "
                f"For stricter QC add limits from 0 to 1, as in {QC_PASSED}+ssim=0.85+edge=0.4+lpips=0.2."
            )
        return cls(subset, {match[1]: float(match[2]) for match in limits})

    @property
    def name(self) -> str:
        limits = (f"+{name}={self.limits[name]}" for name in _METRICS if name in self.limits)
        return self.subset + "".join(limits)

    def admits(self, pair_id: str, qc: Mapping[str, Any]) -> bool:
        if missing := [name for name in self.limits if _METRICS[name] not in qc]:
            raise InputError(
                f"The bundle's row for {pair_id} carries no {' or '.join(missing)} value, so the scope "
                f"{self.name} cannot be applied. Use {self.subset}."
            )
        return all(
            qc[name] <= limit if name == "lpips" else qc[_METRICS[name]] >= limit
            for name, limit in self.limits.items()
        )


def scope_name(name: str) -> str:
    """A scope's full name, which is the authors' own where they have one."""
    return Scope.parse(name).name


def qc_metrics(row: Mapping[str, Any]) -> dict[str, float]:
    """The QC metrics that a manifest's row carries, at its top level or one level down."""
    nested = (value for key, value in row.items() if isinstance(value, dict) and "threshold" not in key)
    return {
        _METRICS[match[1]]: float(value)
        for holder in (*nested, row)
        for key, value in holder.items()
        if type(value) in (int, float)
        and abs(value) < 1e6
        and (match := _METRIC_KEY.fullmatch(fold_name(key)))
    }
