"""Edit each source into the four cells and its sham. Importing this package does not import PyTorch."""

from .launch import generate
from .recipe import GenerationOptions, Recipe

__all__ = ["GenerationOptions", "Recipe", "generate"]
