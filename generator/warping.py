"""Smooth fields over square images. A position runs from -1 to 1, across and then down."""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import grid_sample


def positions(height: int, width: int) -> Tensor:
    """Of each pixel's centre: 2 × height × width."""
    across, down = ((torch.arange(side) + 0.5) / side * 2 - 1 for side in (width, height))
    return torch.stack(torch.meshgrid(across, down, indexing="xy"))


def warp(images: Tensor, shifts: Tensor, mode: str = "bilinear") -> Tensor:
    """Each pixel takes the value at its position plus its shift. The result has the size of `shifts`."""
    grid = (positions(*shifts.shape[2:]) + shifts).permute(0, 2, 3, 1)
    return grid_sample(images, grid, mode, padding_mode="border", align_corners=False)


def inverse(shifts: Tensor) -> Tensor:
    """The shifts that undo these, by damped fixed-point iteration."""
    undoing = -shifts
    for _ in range(12):
        undoing = (undoing - warp(shifts, undoing)) / 2
    return undoing


def spline(knots: Tensor, side: int) -> Tensor:
    """The cubic B-spline surface over a square of knots, at `side` pixels."""
    basis = _spline_basis(side, knots.shape[-1])
    return basis @ knots @ basis.T


def blur(images: Tensor, width: float) -> Tensor:
    """A Gaussian whose standard deviation is the share `width` of the side."""
    kernel = _gaussian(images.shape[-1], width)
    return kernel @ images @ kernel.T


def standardised(images: Tensor) -> Tensor:
    spread, mean = torch.std_mean(images, (2, 3), keepdim=True)
    return (images - mean) / spread.clamp(min=1e-6)


@cache
def _spline_basis(side: int, knots: int) -> Tensor:
    distance = (((torch.arange(side) + 0.5) / side * (knots - 3))[:, None] - (torch.arange(knots) - 1)).abs()
    return torch.where(
        distance < 1, 2 / 3 - distance**2 + distance**3 / 2, (2 - distance).clamp(min=0) ** 3 / 6
    )


@cache
def _gaussian(side: int, width: float) -> Tensor:
    places = torch.arange(side) / side
    kernel = torch.exp(-0.5 * ((places[:, None] - places) / width) ** 2)
    # Denormal numbers in the tails would slow every product many times over.
    kernel = torch.where(kernel < 1e-6, 0, kernel)
    return kernel / kernel.sum(1, keepdim=True)
