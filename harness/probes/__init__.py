"""Probes: does a model look (`grounding`), invent (`hearsay`) or leave things out (`vocabulary`)?"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .grounding.probe import probe_grounding
    from .hearsay.probe import probe_hearsay
    from .vocabulary.probe import probe_vocabulary

__all__ = ["probe_grounding", "probe_hearsay", "probe_vocabulary"]


def __getattr__(name: str) -> Any:
    """Each probe loads when it is first used, as they need different libraries."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{name.removeprefix('probe_')}.probe", __name__), name)
