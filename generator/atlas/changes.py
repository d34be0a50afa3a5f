"""How a film changes with age and sex: maps over the atlas of its tone, its local contrast and its shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import interpolate

from spinefairbench_dataset.files import atomic_path

from ..prompts import Person
from ..warping import blur, positions, warp
from .contents import AtlasContents

# The sides of the tone's map, and of the others.
TONE_SIDE, SIDE = 128, 40
# As shares of the film's side. Each band of detail lies between one blur and the next.
_BLURS = (0.005, 0.01, 0.02, 0.04)
LAYERS = len(_BLURS) + 2
_YEARS = 50


def traits(people: Sequence[Person]) -> Tensor:
    """Rows of age, in the years between the cells, and femaleness."""
    return torch.tensor([(person.age / _YEARS, float(person.sex == "female")) for person in people])


def directions(moves: Tensor) -> Tensor:
    """Rows of change in `traits`, as older, younger, more female and more male.

    Each has its own maps, since taking a structure away is not the reverse of adding one.
    """
    return torch.stack([moves, -moves], dim=2).flatten(1).relu()


@dataclass(frozen=True)
class Changes:
    """Each map is directions × channels × side × side."""

    tone: Tensor
    gains: Tensor
    shift: Tensor

    def draft(self, films: Tensor, to_atlas: Tensor, moves: Tensor) -> tuple[Tensor, Tensor]:
        """The grey levels to add to each film, and the shift to apply after that.

        `to_atlas` leads from each place in a film to the same place in the atlas.
        """
        side, weights = films.shape[-1], directions(moves)
        tone, gains, shift = (
            torch.einsum("nd,dchw->nchw", weights, maps) for maps in (self.tone, self.gains, self.shift)
        )
        room, layers = _layers(films)
        bands, outlines = warp(gains, to_atlas).split(len(_BLURS), dim=1)
        # A band keeps between half and 1.8 times its contrast, so that no detail is erased.
        bands = 0.5 * bands.tanh() + 0.3 * bands.tanh().relu()
        change = room * warp(tone, _enlarged(to_atlas, side))
        change = change + (layers * _enlarged(torch.cat([bands, outlines], 1), side)).sum(1, keepdim=True)
        # Nothing crosses the frame, beyond which the film is unknown.
        return change, _enlarged(warp(shift, to_atlas), side) * (1 - positions(side, side) ** 8)


@dataclass(frozen=True)
class Atlas:
    """Of one projection."""

    templates: Sequence[Tensor]
    # The mean `traits` of its films, which stand in for a source's unknown ones.
    typical: Tensor
    changes: Changes


def save_atlases(path: Path, contents: AtlasContents, atlases: Sequence[Atlas]) -> None:
    tensors = {}
    for number, atlas in enumerate(atlases):
        templates = {f"template{level}": template for level, template in enumerate(atlas.templates)}
        for name, tensor in {**templates, "typical": atlas.typical, **vars(atlas.changes)}.items():
            tensors[f"{number}.{name}"] = tensor.detach().contiguous()
    with atomic_path(path) as temporary:
        save_file(tensors, temporary, contents.header())


def load_atlases(path: Path, contents: AtlasContents) -> dict[str, Atlas]:
    tensors, atlases = load_file(path), {}
    for number, name in enumerate(contents.projections):
        templates = [tensors[key] for key in sorted(tensors) if key.startswith(f"{number}.template")]
        typical, *maps = (tensors[f"{number}.{part}"] for part in ("typical", "tone", "gains", "shift"))
        atlases[name] = Atlas(templates, typical, Changes(*maps))
    return atlases


def _layers(films: Tensor) -> tuple[Tensor, Tensor]:
    """How far the tone can move, which is least near black and white; and the film's bands and outlines.

    Adding an outline thickens what is bright, such as a rib, and subtracting it thins that.
    """
    blurred = [films, *(blur(films, width) for width in _BLURS)]
    bands = [sharp - soft for sharp, soft in pairwise(blurred)]
    slopes = [
        torch.hypot(*torch.gradient(blurred[n], dim=(2, 3))) * films.shape[-1] * n / 256 for n in (1, 2)
    ]
    outlines = [slope - blur(slope, _BLURS[-1]) for slope in slopes]
    darkest, brightest = blurred[2].amin((2, 3), keepdim=True), blurred[2].amax((2, 3), keepdim=True)
    level = (blurred[2] - darkest) / (brightest - darkest).clamp(min=1)
    room = films.std((2, 3), keepdim=True) * (4 * level * (1 - level)).sqrt()
    return room, torch.cat([*bands, *outlines], 1)


def _enlarged(maps: Tensor, side: int) -> Tensor:
    return interpolate(maps, side, mode="bilinear")
