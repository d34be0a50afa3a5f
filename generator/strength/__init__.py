"""Measure how much of the intended change in age and sex a dataset's edits deliver."""

from .estimators import Backbone, Estimator
from .judge import Judge
from .measure import edit_strength, measure_strength, store_strength

__all__ = ["Backbone", "Estimator", "Judge", "edit_strength", "measure_strength", "store_strength"]
