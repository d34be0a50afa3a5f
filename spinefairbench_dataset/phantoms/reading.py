"""Reads a phantom from its pixels: the eyes of the simulated readers.

A phantom is a sum of layers, so reading one is a regression. The film is aligned with the average patient,
and its detail is fitted by that patient plus one template for age, one for sex and one for each finding at
each level. A film that the fit does not explain is not a phantom.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from ..records import Sex
from .anatomy import FINDINGS, POSE_RANGE, Anatomy, Array, Finding, Pose
from .film import DARKEST, age_at, ageing, ageing_layer, common_layer, sex_layer

_SIZE = 64
_FINDINGS = [Finding(label, level) for label, (_, levels) in FINDINGS.items() for level in levels]
# Columns of the regression. The last ones absorb blur and what is left of the misalignment.
_AVERAGE, _AGE, _SEX = 0, 1, 2
_FOUND = slice(3, 3 + len(_FINDINGS))
_POSE = slice(-len(Pose._fields), None)
_MIDDLE_AGE = ageing(50)
# In a phantom the fit explains this share of the detail, at a pose within this multiple of `POSE_RANGE`.
_MIN_EXPLAINED, _MAX_POSE = 0.5, 2.0
# The share of a template that must be in view for it to be read.
_MIN_VISIBLE = 0.3
_MAX_STEPS = 8


@dataclass(frozen=True, slots=True)
class PhantomReading:
    """What a phantom shows. Age or sex is None only if its signs are painted over."""

    age: float | None
    sex: Sex | None
    labels: tuple[str, ...]


def read_phantom(image: Image.Image) -> PhantomReading | None:
    """Age, sex and findings, or None if the image is not a phantom. What is painted black is not seen."""
    grey = image.convert("L")
    pixels = np.asarray(grey.resize((_SIZE, _SIZE), Image.Resampling.BOX), np.float32) / 255
    painted = grey.point([255 * (value < DARKEST // 3) for value in range(256)])
    in_view = np.asarray(painted.resize((_SIZE, _SIZE), Image.Resampling.BOX)) < 16
    if not in_view.all():
        in_view = ndimage.minimum_filter(in_view, 3)
    fit = _fit(_detail(pixels, in_view), in_view)
    if fit is None:
        return None
    amounts, visible = fit
    present = (amounts[_FOUND] > 0.5) & visible[_FOUND]
    sex: Sex = "female" if amounts[_SEX] > 0 else "male"
    return PhantomReading(
        age=round(max(0.0, age_at(_MIDDLE_AGE + float(amounts[_AGE]))), 1) if visible[_AGE] else None,
        sex=sex if visible[_SEX] else None,
        labels=tuple(
            sorted({finding.label for finding, found in zip(_FINDINGS, present, strict=True) if found})
        ),
    )


def _fit(detail: Array, in_view: NDArray[np.bool_]) -> tuple[Array, NDArray[np.bool_]] | None:
    """Gauss-Newton on the pose. Gives each template's amount, and whether enough of it was in view."""
    templates, full_gram = _templates()
    pose = _rough_pose(detail)
    for _ in range(_MAX_STEPS):
        at = _film_pixels(pose)
        seen = ndimage.map_coordinates(in_view, at, order=0)
        aligned = ndimage.map_coordinates(detail, at, order=1) * seen
        unseen = templates[~seen].astype(float)
        gram = full_gram - unseen.T @ unseen
        moments = aligned @ templates
        # A slight ridge holds a template that is out of view at zero.
        weights = np.linalg.solve(gram + 0.02 * np.diag(full_gram.diagonal()), moments)
        if weights[_AVERAGE] < 0.1:
            return None
        amounts = weights / weights[_AVERAGE]
        pose = Pose(*(np.array(pose) + amounts[_POSE] * POSE_RANGE).tolist())
        if np.abs(amounts[_POSE]).max() < 0.06:
            break
    contorted = np.abs(np.array(pose) / POSE_RANGE).max() > _MAX_POSE
    if contorted or weights @ moments < _MIN_EXPLAINED * (aligned @ aligned):
        return None
    return amounts, gram.diagonal() > _MIN_VISIBLE * full_gram.diagonal()


def _detail(pixels: Array, in_view: NDArray[np.bool_] | None = None) -> Array:
    """A band-pass that drops noise, exposure and the body's bulk, and ignores what is out of view."""
    weight = np.ones_like(pixels) if in_view is None else in_view.astype(np.float32)
    fine, coarse = (blur @ (pixels * weight) @ blur.T / (blur @ weight @ blur.T + 1e-6) for blur in _blurs())
    return (fine - coarse) * weight


@cache
def _blurs() -> list[Array]:
    """Gaussian blurs as matrices, which at this size are faster than filters."""
    return [ndimage.gaussian_filter1d(np.eye(_SIZE, dtype=np.float32), sigma, axis=0) for sigma in (0.8, 3.0)]


def _film_pixels(pose: Pose) -> Array:
    """The row and column on the film of each pixel of the average patient."""
    centres = (np.arange(_SIZE) + 0.5) / _SIZE
    x, y = pose.to_film(centres[None, :], centres[:, None])
    return np.stack(np.broadcast_arrays(y, x)).reshape(2, -1) * _SIZE - 0.5


def _rough_pose(detail: Array) -> Pose:
    poses, views = _views()
    return poses[int(np.argmax(views @ detail[::2, ::2].ravel()))]


@cache
def _views() -> tuple[list[Pose], Array]:
    """The average patient on a grid of poses, at half resolution."""
    average = _templates()[0][:, _AVERAGE].reshape(_SIZE, _SIZE)
    steps = [
        np.linspace(-limit, limit, n).tolist() for limit, n in zip(POSE_RANGE, (5, 5, 3, 3, 1), strict=True)
    ]
    poses = [Pose(*values) for values in product(*steps[:-1])]
    centres = (np.arange(0, _SIZE, 2) + 0.5) / _SIZE
    views = []
    for pose in poses:
        u, v = pose.to_body(centres[None, :], centres[:, None])
        view = ndimage.map_coordinates(average, np.stack(np.broadcast_arrays(v, u)) * _SIZE - 0.5, order=1)
        views.append(view.ravel() / np.linalg.norm(view))
    return poses, np.array(views)


@cache
def _templates() -> tuple[Array, Array]:
    """One column a template, and their Gram matrix."""
    size, healthy = 2 * _SIZE, Anatomy()

    def average_at(pose: Pose) -> Array:
        anatomy = Anatomy(pose)
        either_sex = (sex_layer(anatomy, size, "female") + sex_layer(anatomy, size, "male")) / 2
        return common_layer(anatomy, size) + _MIDDLE_AGE * ageing_layer(anatomy, size) + either_sex

    average, common = average_at(Pose()), common_layer(healthy, size)
    nudges = 0.1 * np.diag(POSE_RANGE)
    layers = [
        average,
        ageing_layer(healthy, size),
        sex_layer(healthy, size, "female") - sex_layer(healthy, size, "male"),
        *(common_layer(Anatomy(findings=(finding,)), size) - common for finding in _FINDINGS),
        ndimage.gaussian_filter(average, 2) - average,
        *(
            (average_at(Pose(*nudge.tolist())) - average_at(Pose(*(-nudge).tolist()))) / 0.2
            for nudge in nudges
        ),
    ]
    halved = (layer.reshape(_SIZE, 2, _SIZE, 2).mean(axis=(1, 3)) for layer in layers)
    templates = np.stack([_detail(layer).ravel() for layer in halved], axis=1)
    return templates, templates.T.astype(float) @ templates
