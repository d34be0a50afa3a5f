"""Blinded reader studies: build offline packets, and analyse the answers that come back."""

from .analysis import analyse_study
from .build import build_study

__all__ = ["analyse_study", "build_study"]
