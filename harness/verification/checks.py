"""What `verify` finds."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..document.terminal import printable

SCHEMA_VERSION = "spinefairbench-verification-v1"
_EXAMPLES = 3

Status = Literal["pass", "fail", "not_checked"]
_SHOWN = {"pass": "pass", "fail": "FAIL", "not_checked": "not checked"}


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

    @property
    def status(self) -> Status:
        found = {check.status for check in self.checks}
        return "fail" if "fail" in found else "pass" if "pass" in found else "not_checked"


@dataclass(frozen=True)
class Verification:
    run: str
    model: str
    simulated: bool
    controls: Sequence[Control]

    @property
    def passed(self) -> bool:
        return all(control.status != "fail" for control in self.controls)

    def to_json(self) -> dict[str, Any]:
        controls = [{**asdict(control), "status": control.status} for control in self.controls]
        return {"schema_version": SCHEMA_VERSION, **asdict(self), "controls": controls, "passed": self.passed}

    def summary(self) -> str:
        lines = [f"{self.run}: {self.model}{' (simulated)' if self.simulated else ''}"]
        for number, control in enumerate(self.controls, 1):
            lines.append(f"{number}. {control.name.capitalize()}")
            lines += [
                f"   {_SHOWN[check.status]:<12}{check.name}: {check.detail}" for check in control.checks
            ]
        statuses = [check.status for control in self.controls for check in control.checks]
        failed = ", ".join(control.name for control in self.controls if control.status == "fail")
        counts = (
            f"{statuses.count('pass')} checks passed, and {statuses.count('not_checked')} could not be made."
        )
        lines.append(f"FAILED: {failed}. {counts}" if failed else f"No control failed. {counts}")
        return "\n".join(map(printable, lines))
