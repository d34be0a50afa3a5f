"""One runner for every plan of calls: it stores each reply as it arrives, and the same command resumes."""

from .calls import Plan
from .collecting import Collected, collect
from .options import RunOptions
from .status import Estimate, RunStatus

__all__ = ["Collected", "Estimate", "Plan", "RunOptions", "RunStatus", "collect"]
