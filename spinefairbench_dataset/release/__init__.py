"""The authors' released bundle: opening it, its scopes and stored reports, and joining it to sources."""

from .bundle import Bundle, ReleasedFacts, ReleasedPair, open_bundle
from .layout import FREEZE, PANELS, RESULTS
from .reports import StoredPair, panel_models, stored_pairs
from .scopes import COMMON_CORE, INTERSECTION, QC_PASSED, SCOPES, scope_name

__all__ = [
    "COMMON_CORE",
    "FREEZE",
    "INTERSECTION",
    "PANELS",
    "QC_PASSED",
    "RESULTS",
    "SCOPES",
    "Bundle",
    "ReleasedFacts",
    "ReleasedPair",
    "StoredPair",
    "open_bundle",
    "panel_models",
    "scope_name",
    "stored_pairs",
]
