"""Train the counterfactual generator. Importing this package does not import PyTorch."""

from .launch import TrainingResult, train_generator
from .recipe import TrainingOptions, TrainingRecipe

__all__ = ["TrainingOptions", "TrainingRecipe", "TrainingResult", "train_generator"]
