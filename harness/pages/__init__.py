"""One offline page to hand to a reviewer."""

from .page import report

__all__ = ["report"]
