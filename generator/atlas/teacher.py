"""A pretrained network, in whose features an edit should differ from its source as real groups differ."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d
from tqdm import tqdm

from spinefairbench_dataset.errors import InputError, require

# It looks at films of this many pixels a side.
SIDE = 160
# Added to each direction's variance, so that whitening does not amplify a few films' noise.
_SHRINKAGE = 5
_IMAGENET_MEAN, _IMAGENET_SD = 0.449, 0.226


class Teacher:
    """A timm convolutional network's last three stages, each averaged over the quarters of the film."""

    def __init__(self, name: str) -> None:
        try:
            network = require("timm", "generator").create_model(
                f"hf-hub:{name}", pretrained=True, features_only=True, out_indices=(-3, -2, -1)
            )
        except Exception as error:  # The Hub client's errors share no base class with its transport's.
            raise InputError(
                f"teacher {name}: it did not load ({type(error).__name__}). Name a timm convolutional "
                "network on the Hub, check your connection, or --set atlas_steps=0 to do without."
            ) from error
        self._network = network.eval().requires_grad_(False).to(memory_format=torch.channels_last)

    def __call__(self, films: Tensor) -> Tensor:
        pixels = ((films / 255 - _IMAGENET_MEAN) / _IMAGENET_SD).expand(-1, 3, -1, -1)
        stages = self._network(pixels.contiguous(memory_format=torch.channels_last))
        features = torch.cat([adaptive_avg_pool2d(stage, 2).flatten(1) for stage in stages], 1)
        # The root keeps a few loud features from drowning the rest.
        return features.sign() * ((features.abs() + 0.01).sqrt() - 0.1)


class Lesson:
    """What age and sex do to a teacher's features in real films, against all else that varies there.

    `design` has a row a film: its `traits`, and then whatever else is known of it.
    """

    @torch.no_grad()
    def __init__(self, teacher: Teacher, films: Tensor, design: Tensor) -> None:
        self._teacher = teacher
        features = torch.cat([teacher(batch) for batch in tqdm(films.split(16), "Teacher", disable=None)])
        self._spread = features.std(0) + 0.1 * features.std(0).mean()
        coefficients = torch.linalg.pinv(design) @ features
        residuals = (features - design @ coefficients) / self._spread
        _, deviations, self._axes = torch.linalg.svd(residuals / len(films) ** 0.5, full_matrices=False)
        self._damping = 1 - (_SHRINKAGE / (deviations.square() + _SHRINKAGE)).sqrt()
        self.seen = self._whitened(features)
        # One row a trait.
        self.effects = self._whitened(coefficients[:2])

    def look(self, films: Tensor) -> Tensor:
        return self._whitened(self._teacher(films))

    def _whitened(self, features: Tensor) -> Tensor:
        scaled = features / self._spread
        return scaled - (scaled @ self._axes.T * self._damping) @ self._axes
