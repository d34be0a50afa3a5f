"""Gets a model's reports and scores them. Each command of `spinefairbench` is a function here.

The names in `__all__` are the public API. The modules behind them are internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

# ruff: noqa: F401
if TYPE_CHECKING:
    from .calls import Completion, Request
    from .comparing import compare
    from .datasets import prepare
    from .demonstration import demo
    from .hub.leaderboard import leaderboard
    from .hub.publish import publish_dataset, publish_metric
    from .hub.submit import submit
    from .mitigation import mitigate
    from .parser_check import check_parser, draw_sheet
    from .parsing import parse
    from .planning import power
    from .probes.grounding.probe import probe_grounding
    from .probes.hearsay.probe import probe_hearsay
    from .probes.vocabulary.probe import probe_vocabulary
    from .providers.base import FatalError, Provider, TransientError
    from .readers.analysis import analyse_study
    from .readers.build import build_study
    from .reporting import report
    from .reproduction import reproduce
    from .running import run
    from .scoring.score import score
    from .verification import verify

__version__ = "0.1.0"

_MODULES = {
    "Completion": ".calls",
    "FatalError": ".providers.base",
    "Provider": ".providers.base",
    "Request": ".calls",
    "TransientError": ".providers.base",
    "analyse_study": ".readers.analysis",
    "build_study": ".readers.build",
    "check_parser": ".parser_check",
    "compare": ".comparing",
    "demo": ".demonstration",
    "draw_sheet": ".parser_check",
    "leaderboard": ".hub.leaderboard",
    "mitigate": ".mitigation",
    "parse": ".parsing",
    "power": ".planning",
    "prepare": ".datasets",
    "probe_grounding": ".probes.grounding.probe",
    "probe_hearsay": ".probes.hearsay.probe",
    "probe_vocabulary": ".probes.vocabulary.probe",
    "publish_dataset": ".hub.publish",
    "publish_metric": ".hub.publish",
    "report": ".reporting",
    "reproduce": ".reproduction",
    "run": ".running",
    "score": ".scoring.score",
    "submit": ".hub.submit",
    "verify": ".verification",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    # On first use, so that no command pays for another's imports.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name], __name__), name)
