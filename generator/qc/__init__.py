"""The paper's three gates on how much an edit may change: SSIM, edge preservation and LPIPS."""

from .check import check_dataset, check_images
from .gates import Gates, Quality

__all__ = ["Gates", "Quality", "check_dataset", "check_images"]
