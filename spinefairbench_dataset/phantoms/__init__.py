"""Synthetic lateral lumbar radiographs whose age, sex and findings are known. They show no patient."""

from .prepare import prepare_phantoms
from .reading import PhantomReading, read_phantom

__all__ = ["PhantomReading", "prepare_phantoms", "read_phantom"]
