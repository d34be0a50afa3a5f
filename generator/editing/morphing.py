"""An atlas's edit: register the source, and lay the changes of age and sex over it."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from ..atlas.changes import SIDE, Atlas, traits
from ..atlas.contents import projection
from ..atlas.registration import register
from ..warping import blur, inverse
from .recipe import Recipe
from .requests import Draft, Request

# The width over which an edit fades towards a mask, as a share of the film's side.
_FADE = 0.03


class AtlasEditor:
    def __init__(self, atlases: Mapping[str, Atlas], recipe: Recipe, resolution: int) -> None:
        self._atlases, self.recipe, self.resolution = atlases, recipe, resolution

    def draft(self, requests: Sequence[Request]) -> list[list[Draft]]:
        return [self._draft(request) for request in requests]

    def compile(self) -> None:
        """Nothing here is heavy enough."""

    @torch.no_grad()
    def _draft(self, request: Request) -> list[Draft]:
        atlas, recipe, count = self._atlases[projection(request.view)], self.recipe, len(request.targets)
        film = torch.from_numpy(np.array(request.image, np.float32))[None, None]
        to_atlas = inverse(register(film, atlas.templates).shifts(SIDE))
        moves = traits(request.targets) - (traits([request.own]) if request.own else atlas.typical)
        change, shift = atlas.changes.draft(
            film, to_atlas.expand(count, -1, -1, -1), moves * torch.tensor([recipe.age_gain, recipe.sex_gain])
        )
        if request.mask:
            # What moves beside a mask that holds still would tear at its edge.
            inside = torch.from_numpy(np.array(request.mask, np.float32)) / 255
            free = 1 - recipe.mask_blend * torch.maximum(inside, (2 * blur(inside, _FADE)).clamp(max=1))
            change, shift = change * free, shift * free
        return [
            Draft(levels, True, moved)
            for levels, moved in zip(change[:, 0].numpy(), shift.numpy(), strict=True)
        ]
