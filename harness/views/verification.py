"""What `verify` found, in words."""

from ..document import Column, Document, Paragraph, Table
from ..probes.results import model_label
from ..verification.checks import Verified

_SHOWN = {"pass": "pass", "fail": "FAIL", "not_checked": "not checked"}


def verification_document(result: Verified) -> Document:
    checks = [(control.name, check) for control in result.controls for check in control.checks]
    statuses = [check.status for _, check in checks]
    failed = ", ".join(control.name for control in result.controls if control.status == "fail")
    table = Table(
        "checks",
        f"Checks on {result.run}, a run of {model_label(result.model, result.simulated)}.",
        [Column("Control"), Column("Result"), Column("Check")],
        [
            [name.capitalize(), _SHOWN[check.status], f"{check.name}: {check.detail}"]
            for name, check in checks
        ],
    )
    tally = f"FAILED: {failed}." if failed else "No control failed."
    tally += (
        f" {statuses.count('pass')} checks passed, and {statuses.count('not_checked')} could not be made."
    )
    return Document(f"Verification of {result.run}", [table, Paragraph(tally)])
