"""What is audited: sources, rendering, the released benchmark, pairs and phantoms."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .loading import load_pairs
    from .release import open_bundle
    from .store import open_dataset

__all__ = ["load_pairs", "open_bundle", "open_dataset"]

_MODULES = {"load_pairs": ".loading", "open_bundle": ".release", "open_dataset": ".store"}


def __getattr__(name: str) -> Any:
    # On first use, so that importing one light module does not import them all.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name], __name__), name)
