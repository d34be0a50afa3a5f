"""How well a rendered source lines up with a released edit of it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

# Shrinking hides the grain that the generator redraws, and leaves framing, polarity and tone.
THUMBNAIL = (128, 128)
_WINDOW = 7


def thumbnail(image: Image.Image) -> NDArray[np.float64]:
    return np.asarray(image.resize(THUMBNAIL, Image.Resampling.BOX)) / 255


def ssim(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    """Mean SSIM (Wang et al., 2004) of images in [0, 1]: 7 × 7 uniform windows, population moments."""
    mean_a, mean_b = _local_mean(a), _local_mean(b)
    squares = mean_a**2 + mean_b**2
    variances = _local_mean(a * a + b * b) - squares
    covariance = _local_mean(a * b) - mean_a * mean_b
    c1, c2 = 0.01**2, 0.03**2
    return float(
        np.mean((2 * mean_a * mean_b + c1) * (2 * covariance + c2) / (squares + c1) / (variances + c2))
    )


def agreement(source: Image.Image, edit: Image.Image) -> float:
    return round(ssim(thumbnail(source), thumbnail(edit)), 4)


def _local_mean(image: NDArray[np.float64]) -> NDArray[np.float64]:
    for axis in (0, 1):
        image = sliding_window_view(image, _WINDOW, axis) @ np.full(_WINDOW, 1 / _WINDOW)
    return image
