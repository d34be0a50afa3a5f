"""What `verify` finds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

_EXAMPLES = 3

Status = Literal["pass", "fail", "not_checked"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str


def judged(name: str, faults: Iterable[object], fault: str, otherwise: str) -> Check:
    """Fails with a count and a few examples if there is any fault."""
    found = list(dict.fromkeys(map(str, faults)))
    if not found:
        return Check(name, "pass", otherwise)
    more = f" and {len(found) - _EXAMPLES:,} more" if len(found) > _EXAMPLES else ""
    return Check(name, "fail", f"{fault}: {'; '.join(found[:_EXAMPLES])}{more}")


def not_checked(name: str, reason: str) -> Check:
    return Check(name, "not_checked", reason)


@dataclass(frozen=True)
class Control:
    name: str
    checks: Sequence[Check]
    status: Status

    @classmethod
    def of(cls, name: str, checks: Sequence[Check]) -> "Control":
        found = {check.status for check in checks}
        return cls(name, checks, "fail" if "fail" in found else "pass" if "pass" in found else "not_checked")


@dataclass(frozen=True)
class Verified:
    run: str
    model: str
    simulated: bool
    controls: Sequence[Control]
    passed: bool
    schema_version: str = "spinefairbench-verification-v1"
