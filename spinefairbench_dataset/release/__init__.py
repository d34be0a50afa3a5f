"""The authors' released bundle: opening it, its scopes and stored reports, and joining it to sources."""

from .bundle import Bundle, open_bundle
from .reports import stored_pairs
from .scopes import COMMON_CORE, INTERSECTION, QC_PASSED, SCOPES, scope_name

__all__ = [
    "COMMON_CORE",
    "INTERSECTION",
    "QC_PASSED",
    "SCOPES",
    "Bundle",
    "open_bundle",
    "scope_name",
    "stored_pairs",
]
