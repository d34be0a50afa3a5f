"""Does a vision-language model report the same spine X-ray differently by age or sex?

Every command is a function here, with its errors and the types that it returns. Each loads on first use.
For research, not for clinical use.
"""

import importlib
from typing import TYPE_CHECKING, Any

import spinefairbench_dataset
import spinefairbench_generator
import spinefairbench_harness
from spinefairbench_dataset.errors import InputError
from spinefairbench_harness import __version__ as __version__
from spinefairbench_metric import metric_path
from spinefairbench_metric.records import MetricError

# ruff: noqa: F401, F403
if TYPE_CHECKING:
    from spinefairbench_croissant import validate_croissant, write_croissant
    from spinefairbench_dataset import *
    from spinefairbench_dataset.output import Preparation
    from spinefairbench_dataset.release import Bundle
    from spinefairbench_dataset.store import PreparedDataset
    from spinefairbench_generator import *
    from spinefairbench_harness import *
    from spinefairbench_metric.records import ParsedReport

_MODULES = {
    **{
        name: package.__name__
        for package in (spinefairbench_dataset, spinefairbench_generator, spinefairbench_harness)
        for name in package.__all__
    },
    "Bundle": "spinefairbench_dataset.release",
    "ParsedReport": "spinefairbench_metric.records",
    "Preparation": "spinefairbench_dataset.output",
    "PreparedDataset": "spinefairbench_dataset.store",
    "validate_croissant": "spinefairbench_croissant",
    "write_croissant": "spinefairbench_croissant",
}
__all__ = sorted([*_MODULES, "InputError", "MetricError", "metric_path"])


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)
