"""Describes a dataset in Croissant 1.1, with the responsible-AI fields."""

from .describe import RELEASED_BENCHMARK, write_croissant
from .validate import validate_croissant

__all__ = ["RELEASED_BENCHMARK", "validate_croissant", "write_croissant"]
