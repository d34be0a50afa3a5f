"""Bring films into register with their own average: an affine map and a B-spline each, coarse to fine."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, smooth_l1_loss
from tqdm import tqdm

from ..warping import blur, positions, spline, standardised, warp

# The side in pixels, and the learning rate. The first level fits the affine map alone.
_LEVELS = ((24, 0.015), (32, 0.01), (64, 0.006))
_STEPS = 40
_KNOTS = 11
_AT_ONCE = 64
# The spread that a film's pattern has, and that an average of films loses.
_SPREAD = 0.65


@dataclass(frozen=True)
class Registration:
    affine: Tensor
    knots: Tensor
    # The average pattern at each level.
    templates: Sequence[Tensor]

    def shifts(self, side: int, rows: Tensor | slice = slice(None)) -> Tensor:
        """From each place in the atlas to the same place in each film."""
        places = torch.cat([positions(side, side), torch.ones(1, side, side)])
        return torch.einsum("nij,jhw->nihw", self.affine[rows], places) + spline(self.knots[rows], side)

    def strain(self, rows: Tensor) -> Tensor:
        """Summed over the films, so that each is fitted as if it were alone."""
        knots = self.knots[rows]
        bending = sum(knots.diff(dim=axis).square().mean((1, 2, 3)) for axis in (2, 3))
        return 0.1 * self.affine[rows].square().sum() + (6 * bending + knots.square().mean((1, 2, 3))).sum()


@torch.enable_grad()
def register(films: Tensor, templates: Sequence[Tensor] | None = None) -> Registration:
    """Without `templates`, they are learned too: each is the films' average as they then lie."""
    affine = torch.zeros(len(films), 2, 3, requires_grad=True)
    knots = torch.zeros(len(films), 2, _KNOTS, _KNOTS, requires_grad=True)
    fit, learned = Registration(affine, knots, ()), []
    batches = torch.arange(len(films)).split(_AT_ONCE)
    with tqdm(desc="Registering", total=len(_LEVELS) * _STEPS, disable=True if templates else None) as bar:
        for level, (side, rate) in enumerate(_LEVELS):
            patterns = torch.cat([_pattern(films[rows].float(), side) for rows in batches])
            template = templates[level] if templates else warp(patterns, fit.shifts(side)).mean(0).detach()
            optimizer = torch.optim.Adam([affine, knots] if level else [affine], betas=(0.8, 0.95))
            for step in range(_STEPS):
                optimizer.param_groups[0]["lr"] = rate * min(1, 2 * (1 - step / _STEPS))
                affine.grad = knots.grad = None
                totals = [_descend(fit, patterns, rows, template) for rows in batches]
                optimizer.step()
                if not templates:
                    template = torch.stack(totals).sum(0) / len(films)
                    # Otherwise the atlas would drift.
                    affine.data -= affine.data.mean(0)
                    knots.data -= knots.data.mean(0)
                bar.update()
            learned.append(template)
    return Registration(affine.detach(), knots.detach(), learned)


def _descend(fit: Registration, patterns: Tensor, rows: Tensor, template: Tensor) -> Tensor:
    """Add these films' gradients, and give the sum of their registered patterns."""
    moved = warp(patterns[rows], fit.shifts(patterns.shape[-1], rows))
    target = (_SPREAD * standardised(template[None])).expand_as(moved)
    (smooth_l1_loss(moved, target, beta=0.5) * len(rows) + fit.strain(rows)).backward()
    return moved.detach().sum(0)


def _pattern(films: Tensor, side: int) -> Tensor:
    """Outlines at an even contrast, whatever the exposure."""
    levels = standardised(adaptive_avg_pool2d(films, side))
    detail = blur(levels, 0.6 / side) - blur(levels, 0.1)
    return detail / (blur(detail.square(), 0.125) + 0.03).sqrt()
