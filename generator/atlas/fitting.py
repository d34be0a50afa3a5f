"""Learn an atlas's changes: by least squares, and then by refining them against a teacher."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..prompts import PEOPLE
from ..warping import blur, inverse, spline, standardised, warp
from . import teacher
from .changes import LAYERS, SIDE, TONE_SIDE, Atlas, Changes, directions, traits
from .registration import Registration, register

# Maps this simple deliver about half of what they aim at, so they aim at twice the real difference.
_REACH = 2
# Of each film's own error. The rest of the loss asks only that edits be right on average.
_OWN_ERROR = 0.05
_DECAY = 0.1
_MEMORY = 0.9
# For each map: its channels, and the knots and scale of each B-spline that corrects it.
_SPLINES = {
    "tone": (1, ((19, 0.3), (67, 0.3))),
    "gains": (LAYERS, ((15, 1.0),)),
    "shift": (2, ((9, 0.05), (19, 0.03))),
}


@dataclass(frozen=True)
class Cohort:
    """Registered films of one projection, at the teacher's size."""

    films: Tensor
    traits: Tensor
    registration: Registration
    to_atlas: Tensor

    @classmethod
    def of(cls, films: Tensor, traits: Tensor, templates: Sequence[Tensor] | None = None) -> "Cohort":
        registration = register(films, templates)
        return cls(films, traits, registration, inverse(registration.shifts(SIDE)))


class Learner(nn.Module):
    """The least-squares changes, plus smooth corrections that start at zero."""

    def __init__(self, cohort: Cohort, design: Tensor) -> None:
        super().__init__()
        self._cohort, self._start = cohort, _least_squares(cohort, design)
        self.knots = nn.ModuleDict(
            {
                name: nn.ParameterList(torch.zeros(4, channels, side, side) for side, _ in splines)
                for name, (channels, splines) in _SPLINES.items()
            }
        )

    def changes(self) -> Changes:
        maps = {}
        for name, start in vars(self._start).items():
            splines = zip(self.knots[name].parameters(), _SPLINES[name][1], strict=True)
            corrections = sum(scale * spline(knots, start.shape[-1]) for knots, (_, scale) in splines)
            maps[name] = _REACH * (start + corrections)
        return Changes(**maps)

    @torch.no_grad()
    def atlas(self) -> Atlas:
        return Atlas(self._cohort.registration.templates, self._cohort.traits.mean(0), self.changes())

    def edit(self, cohort: Cohort, rows: Tensor, moves: Tensor) -> Tensor:
        """As `generate` edits, with the exposure held."""
        films = cohort.films[rows]
        change, shift = self.changes().draft(films, cohort.to_atlas[rows], moves)
        spread, mean = torch.std_mean(films, (2, 3), keepdim=True)
        return (standardised(warp(films + change, shift, "bicubic")) * spread + mean).clamp(0, 255)


class Matching(nn.Module):
    """The squared distance between the edits' mean effect on the teacher's features, and the real one.

    A batch is too small to give that mean, so a running regression on the four directions does.
    """

    gram: Tensor
    moments: Tensor

    def __init__(self, lesson: teacher.Lesson) -> None:
        super().__init__()
        self._lesson, self._wanted = lesson, _REACH * lesson.effects
        self.register_buffer("gram", 0.2 * torch.eye(4))
        self.register_buffer("moments", -self.gram @ _both_ways(self._wanted))

    def forward(self, learner: Learner, cohort: Cohort, size: int, generator: torch.Generator) -> Tensor:
        rows = torch.randint(len(cohort.films), (size,), generator=generator)
        cells = torch.randint(len(PEOPLE), (size,), generator=generator)
        moves = traits(list(PEOPLE.values()))[cells] - cohort.traits[rows]
        effects = self._lesson.look(learner.edit(cohort, rows, moves)) - self._lesson.seen[rows]
        errors, weights = effects - moves @ self._wanted, directions(moves)
        usual = weights @ torch.linalg.solve(self.gram + 1e-3 * torch.eye(4), self.moments)
        self.gram = torch.lerp(weights.T @ weights / size, self.gram, _MEMORY)
        self.moments = torch.lerp(weights.T @ errors.detach() / size, self.moments, _MEMORY)
        mismatch = (errors * (2 * usual + _OWN_ERROR * errors)).sum(1).mean() / self._wanted.square().sum(
            1
        ).mean()
        return mismatch + _DECAY * sum(knots.square().mean() for knots in learner.parameters())

    @torch.no_grad()
    def shortfall(self, learner: Learner, cohort: Cohort) -> float:
        """How far edits to the other sex and age miss the real effect, along it. 1 is no change at all."""
        ends = traits(list(PEOPLE.values()))
        moves = ends[torch.cdist(cohort.traits, ends).argmax(1)] - cohort.traits
        wanted, delivered = moves @ self._lesson.effects, torch.zeros(())
        for rows in torch.arange(len(moves)).split(16):
            effects = self._lesson.look(learner.edit(cohort, rows, moves[rows])) - self._lesson.look(
                cohort.films[rows]
            )
            delivered += (effects * wanted[rows]).sum()
        return abs(1 - float(delivered / wanted.square().sum()))


def _least_squares(cohort: Cohort, design: Tensor) -> Changes:
    weights, tone = torch.linalg.pinv(design)[:2], torch.zeros(2, 1, TONE_SIDE, TONE_SIDE)
    for rows in torch.arange(len(design)).split(64):
        registered = warp(standardised(cohort.films[rows]), cohort.registration.shifts(TONE_SIDE, rows))
        tone += torch.einsum("tn,nchw->tchw", weights[:, rows], registered)
    # To move a structure one way, each pixel takes its value from the other.
    shift = -torch.einsum("tn,nchw->tchw", weights, cohort.registration.shifts(SIDE))
    return Changes(_both_ways(blur(tone, 0.005)), torch.zeros(4, LAYERS, SIDE, SIDE), _both_ways(shift))


def _both_ways(by_trait: Tensor) -> Tensor:
    return torch.stack([by_trait, -by_trait], dim=1).flatten(0, 1)
