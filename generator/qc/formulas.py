"""Structural similarity and edge preservation, between grey images of one size in [0, 1]."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from spinefairbench_dataset.errors import require

Grey = NDArray[np.float64]
Edges = NDArray[np.bool_]

_C1, _C2 = 0.01**2, 0.03**2


def global_ssim(source: Grey, edit: Grey) -> float:
    """The authors' public SSIM: the whole image is one window, with population moments."""
    mean_s, mean_e = source.mean(), edit.mean()
    covariance = ((source - mean_s) * (edit - mean_e)).mean()
    luminance = (2 * mean_s * mean_e + _C1) / (mean_s**2 + mean_e**2 + _C1)
    return float(luminance * (2 * covariance + _C2) / (source.var() + edit.var() + _C2))


def windowed_ssim(source: Grey, edit: Grey) -> float:
    """Wang et al.'s SSIM, averaged over 11×11 Gaussian windows of σ 1.5."""
    torch = require("torch", "generator")
    metrics = require("torchmetrics.functional.image", "generator")
    images = (torch.from_numpy(image).float()[None, None] for image in (edit, source))
    return float(metrics.structural_similarity_index_measure(*images, data_range=1.0))


def gradient_edges(image: Grey) -> Edges:
    """The authors' public edges: central differences over one standard deviation above their mean."""
    across, down = np.zeros_like(image), np.zeros_like(image)
    across[:, 1:-1] = image[:, 2:] - image[:, :-2]
    down[1:-1] = image[2:] - image[:-2]
    magnitude = np.hypot(across, down)
    return magnitude > max(magnitude.mean() + magnitude.std(), 1e-6)


def canny_edges(image: Grey) -> Edges:
    """Thresholds are quantiles of the gradient, because fixed ones find no edge in a soft radiograph."""
    feature = require("skimage.feature", "generator")
    return np.asarray(
        feature.canny(image, sigma=1.0, low_threshold=0.8, high_threshold=0.9, use_quantiles=True)
    )


def edge_preservation(source: Edges, edit: Edges) -> float:
    """The share of the source's edge pixels within one pixel of an edge of the edit; 1 if it has none."""
    if not source.any():
        return 1.0
    return float(ndimage.maximum_filter(edit, size=3, mode="constant")[source].mean())


FORMULAS = {"public": (global_ssim, gradient_edges), "windowed": (windowed_ssim, canny_edges)}
