"""`verify`: check a run's integrity."""

from pathlib import Path

from ..document import Document
from ..records import JsonObject, encode
from ..verification import CONTROLS
from ..verification.checks import Control, Verified
from ..verification.evidence import gather
from ..views.verification import verification_document
from .result import Shown


class Verification(Verified, Shown):
    @property
    def document(self) -> Document:
        return verification_document(self)

    def to_json(self) -> JsonObject:
        return dict(encode(self))


def verify(run: str | Path, dataset: str | Path | None = None) -> Verification:
    """Check a run folder, and change nothing. `dataset` is where its dataset is now, if it has moved."""
    evidence = gather(Path(run), Path(dataset) if dataset else None)
    controls = [Control.of(control.__name__, list(control(evidence))) for control in CONTROLS]
    passed = all(control.status != "fail" for control in controls)
    model, simulated = evidence.header.identity.model, evidence.header.simulated
    return Verification(str(run), model, simulated, controls, passed)
