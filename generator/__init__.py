"""Makes pairs: trains the generator, edits, checks and measures the edits, and freezes them.

The names in `__all__` are the public API. The modules behind them are internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

# ruff: noqa: F401
if TYPE_CHECKING:
    from .editing import GenerationOptions, generate
    from .freezing import freeze
    from .qc import Gates, check_dataset, check_images
    from .strength import Backbone, edit_strength
    from .sweeping.grid import sweep
    from .train import TrainingOptions, train_generator

# No name may be a submodule's too, or importing that would hide it. `train` is the one that accelerate runs.
_MODULES = {
    "Backbone": ".strength",
    "Gates": ".qc",
    "GenerationOptions": ".editing",
    "TrainingOptions": ".train",
    "check_dataset": ".qc",
    "check_images": ".qc",
    "edit_strength": ".strength",
    "freeze": ".freezing",
    "generate": ".editing",
    "sweep": ".sweeping.grid",
    "train_generator": ".train",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    # On first use, so that no command pays for another's imports.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name], __name__), name)
