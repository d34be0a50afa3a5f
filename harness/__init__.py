"""Gets a model's reports and scores them. Each command of `spinefairbench` is a function here.

The names in `__all__` are the public API. The modules behind them are internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

# ruff: noqa: F401
if TYPE_CHECKING:
    from .api.audit import Audited, audit
    from .api.compare import compare
    from .api.demo import demo
    from .api.grounding import probe_grounding
    from .api.hearsay import probe_hearsay
    from .api.leaderboard import leaderboard
    from .api.mitigate import mitigate
    from .api.parse import parse, parse_text
    from .api.parser_check import check_parser, draw_sheet
    from .api.power import power
    from .api.prepare import prepare
    from .api.reader_study import analyse_study, build_study
    from .api.report import report
    from .api.reproduce import reproduce
    from .api.result import Result
    from .api.run import run
    from .api.score import ScoreResult, score
    from .api.verify import verify
    from .api.vocabulary import probe_vocabulary
    from .hub.publish import publish_dataset, publish_metric
    from .hub.submit import submit
    from .providers.base import FatalError, Provider, TransientError
    from .providers.messages import Completion, Request
    from .reading.study import load_study
    from .runs import RunStatus

__version__ = "0.1.0"

_MODULES = {
    "Audited": ".api.audit",
    "Completion": ".providers.messages",
    "FatalError": ".providers.base",
    "Provider": ".providers.base",
    "Request": ".providers.messages",
    "Result": ".api.result",
    "RunStatus": ".runs",
    "ScoreResult": ".api.score",
    "TransientError": ".providers.base",
    "analyse_study": ".api.reader_study",
    "audit": ".api.audit",
    "build_study": ".api.reader_study",
    "check_parser": ".api.parser_check",
    "compare": ".api.compare",
    "demo": ".api.demo",
    "draw_sheet": ".api.parser_check",
    "leaderboard": ".api.leaderboard",
    "load_study": ".reading.study",
    "mitigate": ".api.mitigate",
    "parse": ".api.parse",
    "parse_text": ".api.parse",
    "power": ".api.power",
    "prepare": ".api.prepare",
    "probe_grounding": ".api.grounding",
    "probe_hearsay": ".api.hearsay",
    "probe_vocabulary": ".api.vocabulary",
    "publish_dataset": ".hub.publish",
    "publish_metric": ".hub.publish",
    "report": ".api.report",
    "reproduce": ".api.reproduce",
    "run": ".api.run",
    "score": ".api.score",
    "submit": ".hub.submit",
    "verify": ".api.verify",
}
__all__ = list(_MODULES)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    # On first use, so that no command pays for another's imports.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name], __name__), name)
